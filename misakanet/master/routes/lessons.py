"""Search, read, add and vote on lessons."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from misakanet.master.routes import shapes
from misakanet.master.routes.common import Anyone, Json, Limit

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
    source: str | None = Field(None, description="The author. Only a master may name another.")


class Remark(BaseModel):
    id: str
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
    caller: Anyone, domain: str = "", offset: Annotated[int, Query(ge=0)] = 0, limit: Limit = 100
) -> Json:
    """One page of the live lessons, by path."""
    lessons = caller.node.lessons(domain=domain)
    page = lessons[offset : offset + limit]
    return {"total": len(lessons), "lessons": [each.to_json() for each in page]}


@router.post("/lessons", response_model=shapes.SavedLesson)
def add_lesson(caller: Anyone, body: NewLesson) -> Json:
    """Save a lesson under the token's name. `delivery` says whether the remote has it."""
    fields: Json = body.model_dump(exclude={"source"})
    return caller.contribute("lesson.add", lambda node: node.add(**fields), body.source).to_json()


@router.get("/lessons/{name:path}", response_model=shapes.WholeLesson)
def show_lesson(caller: Anyone, name: str, history: bool = False) -> Json:
    """One lesson, by id, id prefix, slug or path."""
    shown = caller.node.show(name).to_json()
    if history:
        shown["history"] = [step.to_json() for step in caller.node.history(name)]
    return shown


@router.post("/confirm", response_model=shapes.Written)
def confirm(caller: Anyone, body: Confirmation) -> Json:
    """Say that a lesson worked."""
    fields = body.model_dump(exclude={"id"})
    return caller.contribute("lesson.confirm", lambda n: n.confirm(body.id, **fields)).to_json()


@router.post("/flag", response_model=shapes.Written)
def flag(caller: Anyone, body: Flag) -> Json:
    """Say that a lesson is stale, incorrect or a duplicate, or unrelated to an `error`."""
    fields = body.model_dump(exclude={"id"})
    return caller.contribute("lesson.flag", lambda node: node.flag(body.id, **fields)).to_json()


@router.post("/dispute", response_model=shapes.Written)
def dispute(caller: Anyone, body: Dispute) -> Json:
    """Open a case between two lessons."""
    rivals = (body.id, body.other, body.note)
    return caller.contribute("lesson.dispute", lambda node: node.dispute(*rivals)).to_json()
