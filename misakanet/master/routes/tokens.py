"""Tokens and the audit log."""

from fastapi import APIRouter, Request
from pydantic import BaseModel, Field

from misakanet.errors import InvalidInput
from misakanet.master.middleware import client_of
from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json, Limit, Master, TheSite
from misakanet.master.token_manager import AGENT, MASTER

router = APIRouter(tags=["tokens"])


class Exchange(BaseModel):
    secret: str = Field(description="The hub's shared secret.")
    agent: str | None = Field(None, description="Ask for this agent's token, not a master's.")
    name: str = Field(MASTER, description="The name on a master's verdicts.")


class Revocation(BaseModel):
    id: str | None = Field(None, description="Without `id` or `all`, the token that was sent.")
    all: bool = False


@router.post("/auth/token", response_model=shapes.IssuedToken)
def issue_token(request: Request, site: TheSite, body: Exchange) -> Json:
    """Exchange the shared secret for a token."""
    role, name = (MASTER, body.name) if body.agent is None else (AGENT, body.agent)
    token, grant = site.access.by_secret(body.secret, client_of(request), role, name)
    return grant.to_json() | {"token": token}


@router.get("/auth/whoami")
def whoami(caller: Anyone) -> Json:
    """The role, name and expiry of the token that was sent."""
    return caller.grant.to_json()


@router.get("/auth/tokens")
def list_tokens(caller: Master, site: TheSite) -> Json:
    """The live tokens, by id. Master only."""
    return {"tokens": [grant.to_json() for grant in site.access.tokens.active()]}


@router.post("/auth/revoke")
def revoke_token(caller: Anyone, site: TheSite, body: Revocation) -> Json:
    """Revoke one token or all. An agent may revoke only the one that it sent."""
    grant, tokens = caller.grant, site.access.tokens
    wanted = grant.id if body.id is None else body.id
    if body.all or wanted != grant.id:
        grant.require_master()
    if body.all and body.id is not None:
        raise InvalidInput("Give `id` or `all`, not both.")
    if body.all:
        return {"revoked": tokens.revoke_all(by=grant.actor)}
    tokens.revoke(wanted, by=grant.actor)
    return {"revoked": 1}


@router.get("/audit")
def read_audit_log(caller: Master, limit: Limit = 100) -> Json:
    """The newest entries of the audit log, oldest first. Master only."""
    return {"entries": caller.audit.entries(limit)}
