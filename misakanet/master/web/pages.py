"""The pages: cases, lessons, the graph and health."""

from collections import Counter
from collections.abc import Sequence
from typing import Annotated, Generic, NamedTuple, TypeVar

from fastapi import APIRouter, Query, Request
from starlette.responses import RedirectResponse, Response

from misakanet.errors import CaseClosed, StaleVerdict
from misakanet.master.routes.common import TheSite
from misakanet.master.web.diff import side_by_side
from misakanet.master.web.picture import PHONE, draw
from misakanet.master.web.rendering import page, url
from misakanet.master.web.session import Field, Submitter, Visitor
from misakanet.model import applies
from misakanet.model.text import unix_lines
from misakanet.node import Recorded

router = APIRouter()
T = TypeVar("T")
PER_PAGE = 30
RIVALS_PER_PAGE = 5
Number = Annotated[int, Query(alias="page", ge=1)]


class Slice(NamedTuple, Generic[T]):
    items: Sequence[T]
    total: int
    number: int
    last: int


def _slice(items: Sequence[T], number: int, size: int = PER_PAGE) -> Slice[T]:
    last = max(1, -(-len(items) // size))
    number = min(number, last)
    return Slice(items[(number - 1) * size : number * size], len(items), number, last)


@router.get("")
def cases(request: Request, caller: Visitor, settled: bool = False, number: Number = 1) -> Response:
    every = caller.node.cases(include_resolved=True)
    pending = [case for case in every if case.pending]
    done = sorted((c for c in every if not c.pending), key=lambda c: c.resolved_at, reverse=True)
    return page(
        request,
        "cases",
        cases=_slice(done if settled else pending, number),
        settled=settled,
        open_count=len(pending),
        settled_count=len(done),
    )


@router.get("/cases/{name}")
def case(
    request: Request, caller: Visitor, site: TheSite, name: str, number: Number = 1, saved: str = ""
) -> Response:
    comparison = caller.node.compare(name)
    versions, texts = comparison.case.versions, comparison.texts
    rivals = _slice(versions[1:], number, RIVALS_PER_PAGE)
    ids = {version.id for version in versions}
    disputes = [
        event
        for event in caller.node.events("dispute")
        if event["note"] and {each["id"] for each in event["lessons"]} <= ids
    ]
    waiting = [each for each in caller.node.cases() if each.id != comparison.case.id]
    return page(
        request,
        "case",
        case=comparison.case,
        comparison=comparison,
        rivals=rivals,
        diffs=[(v, side_by_side(texts[versions[0].label], texts[v.label])) for v in rivals.items],
        disputes=disputes,
        saved=saved,
        following=waiting[0] if waiting else None,
        active=site.service.takes_writes,
    )


@router.post("/cases/{name}/resolve")
def resolve(
    caller: Submitter, name: str, winner: Field, seen: Field, notes: Field = ""
) -> Response:
    try:
        return _back_to(caller.resolve(name, winner, unix_lines(notes), seen.split()))
    except CaseClosed:
        return RedirectResponse(url("cases", name, saved="late"), 303)
    except StaleVerdict:
        return RedirectResponse(url("cases", name, saved="stale"), 303)


@router.post("/cases/{name}/reopen")
def reopen(caller: Submitter, name: str) -> Response:
    return _back_to(caller.reopen(name))


def _back_to(result: Recorded) -> Response:
    where = url("cases", result.case.id, saved=result.delivery.state) if result.case else url()
    return RedirectResponse(where, 303)


@router.get("/search")
def search(
    request: Request, caller: Visitor, q: str = "", domain: str = "", number: Number = 1
) -> Response:
    lessons = caller.node.lessons(kinds=())
    recent = [each for each in lessons if not domain or each.domain == domain]
    recent.sort(key=lambda each: each.updated, reverse=True)
    return page(
        request,
        "search",
        query=q,
        domain=domain,
        domains=sorted({each.domain for each in lessons}),
        results=caller.node.search(q, top=PER_PAGE, domain=domain) if q.strip() else None,
        recent=_slice(recent, number),
    )


@router.get("/show/{name:path}")
def show(request: Request, caller: Visitor, name: str, at: str = "") -> Response:
    shown = caller.node.show(name)
    path = shown.lesson.path
    return page(
        request,
        "lesson",
        shown=shown,
        lesson=caller.node.lesson_at(path, at) if at else shown.lesson,
        at=at,
        setting=applies.describe(shown.lesson.header),
        history=caller.node.history(path),
        related=caller.node.related_lessons(path),
    )


@router.get("/graph")
def graph(request: Request, caller: Visitor, around: str = "") -> Response:
    whole = caller.node.graph()
    focus = whole.get_node(around) if around else None
    data, centre = whole.data(), focus["id"] if focus else ""
    picture, small = draw(data, centre), draw(data, centre, PHONE)
    return page(request, "graph", picture=picture, small=small, focus=focus, stats=whole.stats())


@router.get("/health")
def health(request: Request, caller: Visitor, site: TheSite, saved: str = "") -> Response:
    lessons = caller.node.lessons(kinds=())
    latest: dict[str, str] = {}
    for who, when in (
        *((each.author, each.updated) for each in lessons),
        *((event.node, event["at"]) for event in caller.node.events()),
    ):
        latest[who] = max(latest.get(who, ""), when)
    return page(
        request,
        "health",
        health=site.service.health(),
        status=caller.node.status(),
        nodes=_slice(sorted(latest.items(), key=lambda item: item[1], reverse=True), 1),
        written=Counter(each.author for each in lessons),
        audit=caller.audit.entries(6)[::-1] if caller.grant.is_master else [],
        saved=saved,
    )


@router.post("/sync")
def sync(caller: Submitter, site: TheSite) -> Response:
    report = caller.sync(site.sync)
    return RedirectResponse(url("health", saved="behind" if report.problem else "synced"), 303)
