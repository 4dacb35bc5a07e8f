"""Search, read, write, retire and vote on lessons."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json, Limit, Master
from misakanet.node.browsing import STATES

router = APIRouter(tags=["lessons"])


class Search(BaseModel):
    query: str
    top: int = Field(10, ge=1, le=100)
    domain: str = ""
    tags: list[str] = []


class WithError(BaseModel):
    error: str | None = Field(None, description="A failed command's whole output.")
    command: str | None = Field(None, description="The command that printed it.")


class NewLesson(WithError):
    title: str
    body: str
    domain: str | None = None
    tags: list[str] | str | None = None
    status: str | None = None
    applies: list[str] | None = None
    reference: bool = False
    disputes: str | None = None
    supersedes: str | None = None
    expires: str | None = None
    dry_run: bool = Field(False, description="Answer with what would be saved, and save nothing.")
    source: str | None = Field(None, description="The author. Only a master may name another.")


class Named(BaseModel):
    id: str
    rev: str | None = Field(
        None, description="The `rev` or `edition` that was read. A changed lesson gives 409."
    )

    def options(self) -> Json:
        """The other fields, as the keywords of a method of Node."""
        return self.model_dump(exclude={"id", "rev"}) | {"expected_rev": self.rev}


class Edit(Named, WithError):
    """A field that is left out stays as it is."""

    title: str | None = None
    body: str | None = None
    domain: str | None = None
    tags: list[str] | str | None = None
    status: str | None = None
    applies: list[str] | None = None
    expires: str | None = None
    dry_run: bool = Field(False, description="Answer with what would be saved, and save nothing.")


class Retirement(Named):
    reason: str = ""
    by: str | None = Field(None, description="The lesson to read instead.")


class Remark(Named):
    note: str = ""


class Confirmation(Remark, WithError):
    pass


class Flag(Confirmation):
    reason: Literal["stale", "incorrect", "duplicate", "unrelated"]


class Dispute(Remark):
    other: str


@router.get("/search", response_model=shapes.Results)
def search(
    caller: Anyone,
    q: str,
    top: Annotated[int, Query(ge=1, le=100)] = 10,
    domain: str = "",
    tag: Annotated[list[str] | None, Query()] = None,
) -> Json:
    """Find lessons, as `misaka search` does."""
    return search_long(caller, Search(query=q, top=top, domain=domain, tags=tag or []))


@router.post("/search", response_model=shapes.Results)
def search_long(caller: Anyone, body: Search) -> Json:
    """The same, for a traceback or log that is too long for a URL."""
    found = caller.node.search(body.query, top=body.top, domain=body.domain, tags=body.tags)
    return found.to_json()


@router.get("/lessons", response_model=shapes.Lessons)
def list_lessons(
    caller: Anyone,
    domain: str = "",
    offset: Annotated[int, Query(ge=0)] = 0,
    limit: Limit = 100,
    tag: str = "",
    author: str = "",
    state: Annotated[str, Query(json_schema_extra={"enum": list(STATES)})] = "live",
    counts: bool = False,
) -> Json:
    """One page of the lessons, by path. `counts` adds how many each other filter would give."""
    listing = caller.node.browse(state=state, domain=domain, tag=tag, author=author)
    entries = sorted(listing.entries, key=lambda each: each.lesson.path)
    page = [each.to_json() for each in entries[offset : offset + limit]]
    facets = {facet: dict(found.most_common(limit)) for facet, found in listing.counts.items()}
    return {"total": len(entries), "lessons": page} | ({"counts": facets} if counts else {})


@router.post("/lessons", response_model=shapes.SavedLesson)
def add_lesson(caller: Anyone, body: NewLesson) -> Json:
    """Save a lesson under the token's name. `delivery` says whether the remote has it."""
    fields: Json = body.model_dump(exclude={"source"})
    if body.dry_run:
        return caller.node.as_node(caller.grant.acting_as(body.source)).add(**fields).to_json()
    return caller.contribute("lesson.add", lambda node: node.add(**fields), body.source).to_json()


@router.get("/lessons/{name:path}", response_model=shapes.WholeLesson)
def show_lesson(caller: Anyone, name: str, history: bool = False) -> Json:
    """One lesson, by id, id prefix, slug or path."""
    shown = caller.node.show(name).to_json()
    if history:
        shown["history"] = [step.to_json() for step in caller.node.history(name)]
    return shown


@router.post("/edit", response_model=shapes.SavedLesson)
def edit(caller: Anyone, body: Edit) -> Json:
    """Replace a lesson's text or fields. With `dry_run`, the answer has the `body` too."""
    if body.dry_run:
        saved = caller.node.edit(body.id, **body.options())
        return saved.to_json() | {"body": saved.lesson.body}
    return caller.contribute("lesson.edit", lambda n: n.edit(body.id, **body.options())).to_json()


@router.post("/retire", response_model=shapes.SavedLesson)
def retire(caller: Anyone, body: Retirement) -> Json:
    """Take a lesson out of search. Its file stays."""
    fields = body.options()
    return caller.contribute("lesson.retire", lambda n: n.retire(body.id, **fields)).to_json()


@router.post("/restore", response_model=shapes.SavedLesson)
def restore(caller: Anyone, body: Named) -> Json:
    """Undo a retirement."""
    fields = body.options()
    return caller.contribute("lesson.restore", lambda n: n.restore(body.id, **fields)).to_json()


@router.post("/keep", response_model=shapes.Written)
def keep(caller: Master, body: Remark) -> Json:
    """Say that a flagged, failing or risky lesson stays as it is. Master only."""
    return caller.administer("lesson.keep", lambda n: n.keep(body.id, **body.options())).to_json()


@router.post("/confirm", response_model=shapes.Written)
def confirm(caller: Anyone, body: Confirmation) -> Json:
    """Say that a lesson worked."""
    fields = body.options()
    return caller.contribute("lesson.confirm", lambda n: n.confirm(body.id, **fields)).to_json()


@router.post("/flag", response_model=shapes.Written)
def flag(caller: Anyone, body: Flag) -> Json:
    """Say that a lesson is stale, incorrect or a duplicate, or unrelated to an `error`."""
    fields = body.options()
    return caller.contribute("lesson.flag", lambda node: node.flag(body.id, **fields)).to_json()


@router.post("/dispute", response_model=shapes.Written)
def dispute(caller: Anyone, body: Dispute) -> Json:
    """Open a case between two lessons."""
    rivals = (body.id, body.other, body.note)
    return caller.contribute(
        "lesson.dispute", lambda node: node.dispute(*rivals, expected_rev=body.rev)
    ).to_json()
