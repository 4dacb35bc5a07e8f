"""The swarm at a glance."""

from typing import Annotated

from fastapi import APIRouter, Query

from misakanet.master.routes.common import Anyone, Json
from misakanet.node.views.gains import MAX_DAYS

router = APIRouter(tags=["hub"])


@router.get("/overview")
def overview(caller: Anyone, days: Annotated[int, Query(ge=1, le=MAX_DAYS)] = 30) -> Json:
    """What needs a person, what the swarm gained in the last `days`, and its nodes."""
    return caller.node.overview(days).to_json()
