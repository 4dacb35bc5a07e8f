"""Agents, their subscriptions and their skills."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json, Master

router = APIRouter(tags=["agents"])


class Agent(BaseModel):
    agent_id: str | None = Field(None, description="Only a master may name another than itself.")


class Subscription(Agent):
    domain: str


class NamedSkill(BaseModel):
    skill_id: str


class Message(BaseModel):
    type: Literal["SKILL_MANIFEST"]
    sender: str | None = None
    payload: Json


@router.get("/agents")
def list_agents(caller: Anyone) -> Json:
    agents = caller.node.agents()
    return {"count": len(agents), "agents": agents}


@router.post("/register", response_model=shapes.Written)
def register(caller: Anyone, body: Agent) -> Json:
    name = caller.grant.acting_as(body.agent_id)
    return caller.register(name).to_json() | {"status": "registered", "agent_id": name}


@router.post("/unregister", response_model=shapes.Written)
def unregister(caller: Anyone, body: Agent) -> Json:
    name = caller.grant.acting_as(body.agent_id)
    return caller.unregister(name).to_json() | {"status": "unregistered", "agent_id": name}


@router.get("/subscriptions/{agent:path}")
def list_subscriptions(caller: Anyone, agent: str) -> Json:
    return {"agent_id": agent, "subscriptions": caller.node.subscriptions().domains(agent)}


@router.post("/subscribe", response_model=shapes.Written)
def subscribe(caller: Anyone, body: Subscription) -> Json:
    """Follow a domain. `*` is all of them."""
    name = caller.grant.acting_as(body.agent_id)
    result = caller.contribute("subscribe", lambda node: node.subscribe(body.domain), name)
    return result.to_json() | {"status": "subscribed"} | list_subscriptions(caller, name)


@router.post("/unsubscribe", response_model=shapes.Written)
def unsubscribe(caller: Anyone, body: Subscription) -> Json:
    name = caller.grant.acting_as(body.agent_id)
    result = caller.contribute("unsubscribe", lambda node: node.unsubscribe(body.domain), name)
    return result.to_json() | {"status": "unsubscribed"} | list_subscriptions(caller, name)


@router.post("/inbox")
def read_inbox(caller: Anyone) -> Json:
    """What is new for the token's name. It is then marked as read."""
    return {"items": [news.to_json() for news in caller.node.inbox(acknowledge=True)]}


@router.get("/skills")
def list_skills(caller: Anyone) -> Json:
    skills = [skill.to_json() | {"name": skill.title} for skill in caller.node.skills()]
    return {"count": len(skills), "skills": skills}


@router.post("/skills/remove", response_model=shapes.Written)
def remove_skill(caller: Master, body: NamedSkill) -> Json:
    """Withdraw every version of a skill. Master only."""
    result = caller.remove_skill(body.skill_id).to_json()
    return result | {"status": "removed", "skill_id": result["id"]}


@router.post("/message", response_model=shapes.ManifestReport)
def submit_manifest(caller: Anyone, body: Message) -> Json:
    """Take in an agent's skills. A bad entry is listed under `errors`; the rest count."""
    return caller.submit_manifest(body.payload, body.sender).to_json() | {"status": "ok"}
