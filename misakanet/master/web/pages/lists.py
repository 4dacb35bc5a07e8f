"""Finding lessons: by searching, and by domain, tag, author and state."""

from datetime import date
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request
from pydantic import BaseModel, Field
from starlette.responses import Response

from misakanet.master.web.paging import paged
from misakanet.master.web.rendering import page
from misakanet.master.web.session import Visitor
from misakanet.node.browsing import STATES
from misakanet.node.views.gains import MAX_DAYS

router = APIRouter()
MOST_RESULTS = 100
NAMES_PER_PAGE = 200
_NOT_IN_SEARCH = ("retired", "set_aside", "all")


class Choice(BaseModel):
    q: str = ""
    state: str = "live"
    domain: str = ""
    tag: str = ""
    author: str = ""
    kind: str = ""
    gain: str = ""
    days: int = Field(30, ge=1, le=MAX_DAYS)
    until: date | None = None
    page: int = Field(1, ge=1)

    @property
    def query(self) -> dict[str, object]:
        """What a link to another page of this list must say."""
        return self.model_dump(exclude_defaults=True, exclude={"page"})

    @property
    def filters(self) -> dict[str, Any]:
        return self.model_dump(exclude={"q", "page"})


@router.get("/search")
def lessons(request: Request, caller: Visitor, choice: Annotated[Choice, Query()]) -> Response:
    node, results, hits = caller.node, None, {}
    if choice.q.strip():
        results = node.search(
            choice.q,
            top=MOST_RESULTS,
            domain=choice.domain,
            tags=[choice.tag],
            kinds=filter(None, [choice.kind]),
            include_all=choice.state in _NOT_IN_SEARCH,
        )
        hits = {hit.lesson.path: hit for hit in results.hits}
    listing = node.browse(**choice.filters, among=hits if results else None)
    amounts = {
        each.lesson.path: getattr(listing.gains[each.lesson.path], choice.gain)
        for each in (listing.entries if choice.gain else ())
    }
    return page(
        request,
        "lessons",
        choice=choice,
        entries=paged(listing.entries, choice.page),
        counts=listing.counts,
        states=STATES,
        amounts=amounts,
        results=results,
        hits=hits,
        is_cut=len(hits) == MOST_RESULTS,
        today=node.clock().date(),
    )


@router.get("/all/{facet}")
def names(
    request: Request,
    caller: Visitor,
    facet: Literal["domain", "tag", "author"],
    choice: Annotated[Choice, Query()],
) -> Response:
    counts = caller.node.browse(**choice.filters).counts[facet]
    listed = sorted(counts.items(), key=lambda each: each[0].casefold())
    return page(
        request,
        "names",
        facet=facet,
        choice=choice,
        names=paged(listed, choice.page, NAMES_PER_PAGE),
    )
