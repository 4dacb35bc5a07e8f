"""The knowledge graph, and the feedback that weighs its skills."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel

from misakanet.errors import NotFound
from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json
from misakanet.model.text import one_line

router = APIRouter(tags=["graph"])


class Feedback(BaseModel):
    skill: str
    result: Literal["success", "partial", "failure"]
    scenario: str
    tags: list[str] = []
    related: list[str] = []
    session: str = ""


@router.get("/graph/stats")
def graph_stats(caller: Anyone) -> Json:
    return caller.node.graph().stats()


@router.get("/graph/skill")
def graph_skill(caller: Anyone, id: str, depth: Annotated[int, Query(ge=1, le=10)] = 1) -> Json:
    """A node, and what its outgoing edges reach."""
    graph = caller.node.graph()
    node = graph.get_node(id)
    if node is None:
        raise NotFound(f"The graph has no {one_line(id, 80)!r}. See GET /skills.")
    return {"skill": node, "related": graph.get_skill_related(node["id"], depth)}


@router.get("/graph/domain/{domain:path}")
def graph_domain(caller: Anyone, domain: str) -> Json:
    """The skills of one domain."""
    skills = caller.node.graph().get_domain_skills(domain)
    return {"domain": domain, "count": len(skills), "skills": skills}


@router.post("/feedback", response_model=shapes.Written)
def feedback(caller: Anyone, body: Feedback) -> Json:
    """Report how a skill did. A repeat within one `session` is dropped."""
    fields = body.model_dump()
    return caller.contribute("skill.feedback", lambda node: node.feedback(**fields)).to_json()
