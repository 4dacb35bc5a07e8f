"""A lesson's nearest others, and which of them look like rivals."""

from collections.abc import Iterator
from typing import Any

from misakanet.failures.comparison import SAME, failures_of
from misakanet.failures.known_errors import known_errors
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.node.plans.change import Change
from misakanet.orchestrator import dedup_engine
from misakanet.orchestrator.dedup_engine import Suspicion
from misakanet.orchestrator.rivalry import are_apart
from misakanet.search import weights
from misakanet.search.engine import Filters, Match
from misakanet.search.index import TextIndex
from misakanet.storage.catalog import Catalog

_COMPARED = 5


def nearest(catalog: Catalog, index: TextIndex, lesson: Lesson) -> list[LessonInfo]:
    """Live lessons, nearest first."""
    return live_among(catalog, matches_by_words(index, lesson), lesson)


def with_same_error(catalog: Catalog, index: TextIndex, lesson: Lesson) -> list[LessonInfo]:
    """The live lessons that record or quote an error of this one."""
    return live_among(catalog, matches_by_error(index, lesson), lesson)


def matches_by_words(index: TextIndex, lesson: Lesson) -> list[Match]:
    return index.similar(lesson, _COMPARED + 3)


def matches_by_error(index: TextIndex, lesson: Lesson) -> list[Match]:
    return [
        match
        for failure in failures_of(known_errors(lesson))
        for match in index.rank(failure.as_log(), _COMPARED, Filters(), failure)
        if match.closeness[0] >= SAME
    ]


def is_near(catalog: Catalog, index: TextIndex, lesson: Lesson, other: LessonInfo) -> bool:
    """Whether it is worth a writer's look. Even the nearest lesson may be far."""
    whole = catalog.read(other.path)
    return whole is not None and index.likeness(lesson, whole) >= weights.NEAR


def live_among(
    catalog: Catalog, matches: list[Match], lesson: Lesson, limit: int = _COMPARED
) -> list[LessonInfo]:
    """The first other lessons. One that is not live stands for the lesson that replaced it."""
    found: dict[str, LessonInfo] = {}
    for match in matches:
        if len(found) == limit:
            break
        other = catalog.at(match.path)
        if other and not (standing := catalog.standing(other)).live:
            other = catalog.at(standing.leads_to)
        if other and other.path != lesson.path and other.kind != "skill":
            found.setdefault(other.path, other)
    return list(found.values())


def suspects(
    catalog: Catalog, lesson: Lesson, others: list[LessonInfo]
) -> Iterator[tuple[Lesson, Suspicion]]:
    for info in others:
        other = None if are_related(info, lesson) else catalog.read(info.path)
        if other and (suspicion := dedup_engine.compare(lesson, other)):
            yield other, suspicion


def are_related(a: LessonInfo, b: LessonInfo) -> bool:
    """Whether they are no case, or are one already: translations, shared titles and forks."""
    return (
        (a.title_key == b.title_key and not are_apart(a, b))
        or a.language != b.language
        or a.project != b.project
        or b.id == a.alternative_of
        or a.id == b.alternative_of
    )


def dispute(
    change: Change, a: LessonInfo, b: LessonInfo, note: str = "", suspicion: Suspicion | None = None
) -> dict[str, Any]:
    """The event that opens a case. It names the detector, so a new one orphans no verdict."""
    event = {"type": "dispute", "lessons": [change.name(a), change.name(b)], "note": note}
    if suspicion is None:
        return event | {"kind": "dispute"}
    score = round(suspicion.score, 3)
    return event | {"kind": suspicion.kind, "detector": dedup_engine.NAME, "score": score}
