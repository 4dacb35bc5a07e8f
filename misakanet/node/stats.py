"""Evidence of what the lessons are worth: who wrote them, and whom they helped."""

from collections import Counter
from datetime import datetime, timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.model import reach
from misakanet.model.events import Event
from misakanet.model.lesson import LessonInfo, parse_time
from misakanet.node.workspace import Workspace
from misakanet.orchestrator.confidence import counted_votes
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.node.views.usage import Help, LessonUse

STALE_DAYS = 365


class Reuse(NamedTuple):
    lesson: LessonInfo
    confirmed_by: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        nodes = list(self.confirmed_by)
        return self.lesson.to_json() | {"worked_for": len(nodes), "confirmed_by": nodes}


class Doubt(NamedTuple):
    lesson: LessonInfo
    flags: tuple[tuple[str, str], ...]
    """Node and reason."""

    def to_json(self) -> dict[str, Any]:
        flags = [{"node": node, "reason": reason} for node, reason in self.flags]
        return self.lesson.to_json() | {"flags": flags}


class Contributor(NamedTuple):
    node: str
    lessons: int
    reuses: int
    """How often other nodes confirmed this node's lessons."""
    votes: int
    """How many lessons it confirmed or flagged."""


class _Statistics(NamedTuple):
    node: str
    lessons: int
    reused: list[Reuse]
    contributors: list[Contributor]
    flagged: list[Doubt]
    """Flagged on their present text."""
    stale: list[LessonInfo]
    """Flagged as stale, expired, or neither changed nor confirmed for a year."""


class Statistics(_Statistics):
    """Of the live lessons and reference documents. Each list has its most notable first."""

    imported: int = 0
    """How many of the lessons have a source that is no node, such as a web site, or have none."""
    helped: "Help | None" = None
    """What came of the pointers on this machine."""
    uses: "tuple[LessonUse, ...]" = ()
    """What came of each lesson's pointers, on every node that shares its counts."""
    gaps: tuple[dict[str, Any], ...] = ()
    """The errors with no lesson that nodes chose to report."""

    @property
    def for_review(self) -> "list[LessonUse]":
        """Often followed, and the error never went away."""
        return [each for each in self.uses if each.usage.needs_review]

    @property
    def reuses(self) -> int:
        return sum(len(each.confirmed_by) for each in self.reused)

    def to_json(self) -> dict[str, Any]:
        return {
            "node": self.node,
            "helped": self.helped.to_json() if self.helped else None,
            "uses": [each.to_json() for each in self.uses],
            "for_review": [each.to_json() for each in self.for_review],
            "gaps": list(self.gaps),
            "lessons": self.lessons,
            "imported": self.imported,
            "reuses": self.reuses,
            "reused": [each.to_json() for each in self.reused],
            "contributors": [each._asdict() for each in self.contributors],
            "flagged": [each.to_json() for each in self.flagged],
            "stale": [each.to_json() for each in self.stale],
        }


class Stats(Workspace):
    def stats(self) -> Statistics:
        """What pointers led to, which lessons were reused, and what needs another look."""
        from misakanet.node.views import usage
        from misakanet.storage.git.repo import Repo
        from misakanet.storage.git.writers import committing_nodes

        nodes = committing_nodes(Repo(self.root)) | {self.name}
        local = usage.local_usage(str(self.root), self.name)

        def count(catalog: Catalog) -> Statistics:
            live = [e for e in catalog.lessons() if e.kind != "skill" and catalog.standing(e).live]
            found = _statistics(catalog, live, self.name, nodes, self.clock())
            found.helped = usage.help_here()
            found.uses = tuple(usage.lesson_uses(catalog, live, self.name, local))
            found.gaps = tuple(usage.shared_gaps(catalog))
            return found

        return self._read(count)


def _statistics(
    catalog: Catalog, lessons: list[LessonInfo], node: str, nodes: set[str], now: datetime
) -> Statistics:
    all_votes = catalog.votes(lessons)
    reused, flagged, stale = [], [], []
    reuses, voted = Counter[str](), Counter[str]()
    for lesson in lessons:
        votes = sorted(counted_votes(lesson, all_votes[lesson.path]).items())
        confirms = {voter: vote for voter, vote in votes if vote["value"] == "confirm"}
        flags = {v: e["value"] for v, e in votes if v not in confirms and e["rev"] == lesson.rev}
        voted.update(voter for voter, _ in votes)
        reuses[lesson.source] += len(confirms)
        if confirms:
            reused.append(Reuse(lesson, tuple(confirms)))
        if flags:
            flagged.append(Doubt(lesson, tuple(flags.items())))
        whole = catalog.read(lesson.path) if lesson.restricted else None
        is_over = whole and reach.is_expired(whole.header, now)
        if is_over or "stale" in flags.values() or _is_old(lesson, list(confirms.values()), now):
            stale.append(lesson)
    nodes = nodes | {event.node for event in catalog.events()}
    nodes |= _adding_nodes(catalog, [each for each in lessons if each.source not in nodes])
    written = Counter(lesson.source for lesson in lessons if lesson.source in nodes)
    people = [
        Contributor(name, written[name], reuses[name], voted[name]) for name in written | voted
    ]
    found = Statistics(
        node,
        len(lessons),
        sorted(reused, key=lambda each: -len(each.confirmed_by)),
        sorted(people, key=lambda each: (-each.reuses, -each.lessons, -each.votes, each.node)),
        sorted(flagged, key=lambda each: -len(each.flags)),
        sorted(stale, key=lambda each: each.updated),
    )
    found.imported = len(lessons) - written.total()
    return found


def _adding_nodes(catalog: Catalog, lessons: list[LessonInfo]) -> set[str]:
    """The sources whose lessons `add` wrote. After a squash, no commit names them any more."""
    newest = {each.source: each.path for each in sorted(lessons, key=lambda each: each.created)}
    found = filter(None, map(catalog.read, newest.values()))
    return {lesson.source for lesson in found if "written_on" in lesson.header}


def _is_old(lesson: LessonInfo, confirms: list[Event], now: datetime) -> bool:
    dates = filter(None, map(parse_time, [lesson.updated, *(vote["at"] for vote in confirms)]))
    return now - max(dates, default=now) > timedelta(days=STALE_DAYS)
