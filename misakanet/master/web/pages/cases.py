"""Cases: the lists, the comparison, and the verdict."""

import re

from fastapi import APIRouter, Request
from starlette.responses import Response

from misakanet.errors import CaseClosed, NotFound, StaleVerdict
from misakanet.master.auth.caller import Caller
from misakanet.master.web.diff import side_by_side
from misakanet.master.web.forms import Posted, answer, done
from misakanet.master.web.paging import Number, paged
from misakanet.master.web.rendering import page
from misakanet.master.web.session import Visitor

router = APIRouter()
RIVALS_PER_PAGE = 5
_WHOLE_ID = re.compile("ARB-[0-9a-f]{10}")
_CHANGED = "This case has changed since you opened it, so nothing was saved. Look at it again."


@router.get("/cases")
def cases(request: Request, caller: Visitor, settled: bool = False, number: Number = 1) -> Response:
    every = caller.node.cases(include_resolved=True, with_confidence=False)
    pending = [case for case in every if case.pending]
    closed = sorted((c for c in every if not c.pending), key=lambda c: c.resolved_at, reverse=True)
    return page(
        request,
        "cases",
        cases=paged(closed if settled else pending, number),
        settled=settled,
        open_count=len(pending),
        settled_count=len(closed),
    )


@router.get("/cases/{name}")
def case(request: Request, caller: Visitor, name: str, number: Number = 1) -> Response:
    node = caller.node
    try:
        comparison = node.compare(name)
    except NotFound:
        if not _WHOLE_ID.fullmatch(name):
            raise
        return _ended(request, caller, name)
    found, texts = comparison.case, comparison.texts
    first, rivals = found.versions[0], paged(found.versions[1:], number, RIVALS_PER_PAGE)
    ids = {version.id for version in found.versions}
    disputes = [
        event
        for event in node.events("dispute")
        if event["note"] and {each["id"] for each in event["lessons"]} <= ids
    ]
    steps = node.case_history(found)
    return page(
        request,
        "case",
        case=found,
        comparison=comparison,
        rivals=rivals,
        lessons={v.label: node.show(v.path).lesson for v in (first, *rivals.items) if v.path},
        diffs=[(v, side_by_side(texts[first.label], texts[v.label])) for v in rivals.items],
        disputes=disputes,
        earlier=steps if found.pending else steps[1:],
        following=next((c for c in node.cases(with_confidence=False) if c.id != found.id), None),
    )


def _ended(request: Request, caller: Caller, name: str) -> Response:
    """A case is derived from its live versions, so it ends when they stop being rivals."""
    versions = caller.node.last_shown(name)
    shown = {each.label: caller.node.show(each.path) for each in versions if each.path}
    if request.method == "POST":
        request.state.refusal = CaseClosed("This case has ended, so nothing was saved.")
    response = page(request, "case_ended", name=name, versions=versions, shown=shown)
    if request.method == "GET" and not versions:
        response.status_code = 410
    return response


@router.post("/cases/{name}/resolve")
def resolve(request: Request, form: Posted, caller: Visitor, name: str) -> Response:
    def work() -> Response:
        caller.grant.require_master()
        found, seen = caller.node.case(name), form["seen"].split()
        try:
            # With a version gone, the buttons no longer do what the page said.
            if found.pending and set(seen) != {version.rev for version in found.versions}:
                raise StaleVerdict
            result = caller.resolve(name, form["winner"], form["notes"], seen)
        except CaseClosed:
            raise CaseClosed("This case was already settled, so nothing changed.") from None
        except StaleVerdict:
            raise StaleVerdict(_CHANGED) from None
        return done(result, "", "cases", found.id)

    return answer(request, form, work, lambda: case(request, caller, name))


@router.post("/cases/{name}/reopen")
def reopen(request: Request, form: Posted, caller: Visitor, name: str) -> Response:
    def work() -> Response:
        try:
            result = caller.reopen(name, form["seen"].split() if "seen" in form else None)
        except StaleVerdict:
            raise StaleVerdict(_CHANGED) from None
        return done(result, "reopened", "cases", result.case.id if result.case else name)

    return answer(request, form, work, lambda: case(request, caller, name))
