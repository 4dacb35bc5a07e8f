"""Where a lesson stands once retirements, copies and verdicts are counted."""

from typing import NamedTuple

from misakanet.model.lesson import LessonInfo


class Standing(NamedTuple):
    state: str = "live"
    """`live`, `retired`, `superseded`, `loser` or `copy`."""
    leads_to: str = ""
    """The path of the live lesson that readers get instead."""
    case: str = ""
    """The pending case that it is in, or the one that it lost."""
    sources: int = 1
    """How many nodes wrote this same text."""

    @property
    def live(self) -> bool:
        return self.state == "live"

    @property
    def disputed(self) -> bool:
        return self.live and bool(self.case)


def own_standing(lesson: LessonInfo) -> Standing:
    """The standing of a lesson that no other lesson or event bears on."""
    return Standing("retired" if lesson.retired else "live", sources=len(authors(lesson)))


def authors(lesson: LessonInfo) -> set[str]:
    return {lesson.source, *lesson.also_by}
