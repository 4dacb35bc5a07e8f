"""What the routes ask FastAPI for."""

from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.security import HTTPBearer

from misakanet.master.auth.caller import Caller
from misakanet.master.middleware import caller_of
from misakanet.master.site import Site

Json = dict[str, Any]
# The middleware has checked the token already. This only puts the scheme into the OpenAPI document.
_BEARER = HTTPBearer(auto_error=False, description="From `misaka hub token issue`.")


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def _anyone(request: Request, site: TheSite, _: Annotated[object, Depends(_BEARER)]) -> Caller:
    return caller_of(request, site)


Anyone = Annotated[Caller, Depends(_anyone)]


async def _master(caller: Anyone) -> Caller:
    """Refuses an agent before its request's fields are looked at."""
    caller.grant.require_master()
    return caller


Master = Annotated[Caller, Depends(_master)]
Limit = Annotated[int, Query(ge=1, le=1000)]
