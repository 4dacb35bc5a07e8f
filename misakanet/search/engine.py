"""The small interface that every search strategy implements."""

from dataclasses import dataclass, field
from typing import Protocol

from misakanet.model.lesson import LessonInfo
from misakanet.model.text import fold_case


@dataclass(frozen=True)
class Filters:
    """Narrows a search. An empty field allows everything."""

    domain: str = ""
    tags: tuple[str, ...] = ()
    kinds: tuple[str, ...] = ()
    scope: str = ""

    def allows(self, lesson: LessonInfo) -> bool:
        return (
            (not self.domain or fold_case(self.domain) == fold_case(lesson.domain))
            and set(map(fold_case, self.tags)) <= set(map(fold_case, lesson.tags))
            and (not self.kinds or lesson.kind in self.kinds)
            and (not self.scope or self.scope == lesson.scope)
        )


@dataclass(frozen=True)
class Match:
    """How well one lesson's text fits a query. Trust and status are weighed in later."""

    path: str
    score: float
    """Above zero. Comparable only within one search."""
    strong: bool = False
    """Whether this lesson very likely answers the query."""
    why: str = field(default="", compare=False)
    """What decided that, for a failure."""
    closeness: tuple[int, float] = field(default=(0, 0.0), compare=False)
    """How near the lesson's own errors come to the failure: a level, and the words shared."""
    sure: bool = field(default=False, compare=False)
    """Whether it is safe to tell an agent that has not asked."""


class Engine(Protocol):
    def rank(self, query: str, limit: int, filters: Filters) -> list[Match]:
        """The best matches, best first. The query is text, never syntax."""
