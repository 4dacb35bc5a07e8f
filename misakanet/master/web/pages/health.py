"""How the hub itself is doing."""

from fastapi import APIRouter, Request
from starlette.responses import RedirectResponse, Response

from misakanet.master.routes.common import TheSite
from misakanet.master.web.forms import Posted, answer
from misakanet.master.web.rendering import page, url
from misakanet.master.web.session import Visitor

router = APIRouter()


@router.get("/health")
def health(request: Request, caller: Visitor, site: TheSite) -> Response:
    overview = caller.node.overview(days=1)
    return page(
        request,
        "health",
        health=site.service.health(),
        status=caller.node.status(with_edits=False),
        waiting=sum(overview.needs.values()),
        nodes=len(overview.nodes),
        audit=caller.audit.entries(10)[::-1] if caller.grant.is_master else [],
    )


@router.post("/sync")
def sync(request: Request, form: Posted, caller: Visitor, site: TheSite) -> Response:
    def work() -> Response:
        report = caller.sync(site.sync)
        if not report.delivery.warning:
            caller.node.fetch_proposals()
        did = "behind" if report.fault else "in_review" if report.problem else "synced"
        return RedirectResponse(url("health", did=did), 303)

    return answer(request, form, work, lambda: health(request, caller, site))
