"""The first page, and the lists that only it leads to: nodes, gaps and proposals."""

from typing import Annotated

from fastapi import APIRouter, Query, Request
from starlette.responses import RedirectResponse, Response

from misakanet.master.routes.common import TheSite
from misakanet.master.web.chart import chart, periods
from misakanet.master.web.paging import Number, paged
from misakanet.master.web.rendering import page, url
from misakanet.master.web.session import Visitor
from misakanet.node.views.gains import MAX_DAYS

router = APIRouter()
Days = Annotated[int, Query(ge=1, le=MAX_DAYS)]


@router.get("")
def overview(
    request: Request,
    caller: Visitor,
    site: TheSite,
    days: Days = 30,
    settled: bool = False,
    number: Number = 1,
) -> Response:
    if settled or "page" in request.query_params:  # The list of cases was once the first page.
        return RedirectResponse(url("cases", settled=int(settled), page=number), 303)
    found = caller.node.overview(days)
    columns = periods(found.by_day)
    return page(
        request,
        "overview",
        overview=found,
        columns=columns,
        pointers=chart(columns, ("shown", "followed", "fixed"), nested=True),
        lessons=chart(columns, ("added", "reused"), nested=False),
        hub_is_well=site.service.health()["ok"],
        all_days=MAX_DAYS,
    )


@router.get("/nodes")
def nodes(request: Request, caller: Visitor, number: Number = 1) -> Response:
    return page(request, "nodes", nodes=paged(caller.node.members(), number), all_days=MAX_DAYS)


@router.get("/gaps")
def gaps(request: Request, caller: Visitor, number: Number = 1) -> Response:
    return page(request, "gaps", gaps=paged(caller.node.shared_gaps(), number))


@router.get("/proposals")
def proposals(request: Request, caller: Visitor, number: Number = 1) -> Response:
    return page(request, "proposals", proposals=paged(caller.node.proposals(), number))
