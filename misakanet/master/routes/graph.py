"""The knowledge graph."""

from typing import Annotated

from fastapi import APIRouter, Query

from misakanet.errors import NotFound
from misakanet.master.routes.common import Anyone, Json
from misakanet.model.text import one_line

router = APIRouter(prefix="/graph", tags=["graph"])


@router.get("/stats")
def graph_stats(caller: Anyone) -> Json:
    return caller.node.graph().stats()


@router.get("/skill")
def graph_skill(caller: Anyone, id: str, depth: Annotated[int, Query(ge=1, le=10)] = 1) -> Json:
    """A node, and what its outgoing edges reach."""
    graph = caller.node.graph()
    node = graph.get_node(id)
    if node is None:
        raise NotFound(f"The graph has no {one_line(id, 80)!r}. See GET /skills.")
    return {"skill": node, "related": graph.get_skill_related(node["id"], depth)}


@router.get("/domain/{domain:path}")
def graph_domain(caller: Anyone, domain: str) -> Json:
    """The skills of one domain."""
    skills = caller.node.graph().get_domain_skills(domain)
    return {"domain": domain, "count": len(skills), "skills": skills}
