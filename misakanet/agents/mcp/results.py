"""The tools' results. They hold only what an agent acts on, as each word costs it context."""

from typing import Literal, NotRequired

from typing_extensions import TypedDict

from misakanet.model.lesson import LessonInfo


class Brief(TypedDict):
    id: str
    title: str
    source: str


class Hit(Brief):
    store: str
    kind: str
    status: str
    snippet: str
    confidence: float
    worked_for: int
    disputed: bool
    setting: NotRequired[str]
    warning: NotRequired[str]


class Found(TypedDict):
    match: Literal["strong", "weak", "none"]
    note: str
    results: list[Hit]


class Shown(Brief):
    note: str
    edited_by: NotRequired[str]
    rev: str
    domain: str
    tags: list[str]
    status: str
    updated: str
    standing: str
    disputed: bool
    confidence: float
    worked_for: int
    flags: list[str]
    setting: str
    body: str
    errors: NotRequired[list[str]]
    next_offset: NotRequired[int]


class Written(TypedDict):
    id: str
    outcome: str
    delivery: str
    redacted: int
    note: str


class Added(Written):
    title: str
    path: str
    similar: list[Brief]


class Item(TypedDict):
    kind: str
    id: str
    title: str
    message: str


class InboxItems(TypedDict):
    unread: int
    note: str
    items: list[Item]


class Status(TypedDict):
    node: str
    remote: str | None
    lessons: int
    skills: int
    pending_cases: int
    undelivered: int
    last_sync: str | None
    note: str


def brief(lesson: LessonInfo) -> Brief:
    return Brief(id=lesson.id, title=lesson.title, source=lesson.source)


def sentences(*parts: object) -> str:
    """Join the parts that are not empty."""
    return " ".join(str(part) for part in parts if part)
