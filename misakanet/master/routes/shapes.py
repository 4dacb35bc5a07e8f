"""The answers that the OpenAPI document describes. Each may have further fields."""

from typing import Literal

from pydantic import BaseModel, ConfigDict


class Answer(BaseModel):
    model_config = ConfigDict(extra="allow")


class Failure(Answer):
    status: Literal["error"]
    message: str


class Written(Answer):
    delivery: Literal["shared", "queued", "local"]
    reason: str


class Lesson(Answer):
    id: str
    rev: str
    path: str
    title: str
    domain: str
    tags: list[str]
    source: str
    status: str
    created: str
    updated: str


class WholeLesson(Lesson):
    body: str


class Redaction(Answer):
    where: str
    line: int
    kind: str


class SavedLesson(Lesson, Written):
    redacted: int
    redactions: list[Redaction]
    similar: list[Lesson]


class Lessons(Answer):
    total: int
    lessons: list[Lesson]


class Hit(Lesson):
    score: float
    confidence: float
    disputed: bool
    snippet: str


class Results(Answer):
    query: str
    match: Literal["strong", "weak", "none"]
    results: list[Hit]


class Version(Answer):
    label: str
    id: str
    rev: str
    source: str
    confidence: float


class Case(Answer):
    id: str
    kind: str
    status: Literal["pending", "resolved"]
    subject: str
    versions: list[Version]


class Cases(Answer):
    pending_count: int
    pending_cases: list[Case]


class ManifestReport(Written):
    agent_id: str
    processed: int
    added: int
    merged: int
    linked: int
    conflicts: int
    errors: list[dict[str, str]]


class IssuedToken(Answer):
    token: str
    id: str
    role: Literal["master", "agent"]
    name: str
    expires: str
