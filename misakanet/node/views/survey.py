"""Every lesson with its standing, votes and warnings, kept in memory for overviews and lists.

A survey is made from the one before it, so only what has changed since is read.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

from misakanet.model import reach
from misakanet.model.events import Event
from misakanet.model.lesson import Lesson, LessonInfo, format_time, parse_time
from misakanet.model.standing import Standing, own_standing
from misakanet.node.views.usage_log import UsageLog, usage_log
from misakanet.orchestrator.confidence import counted_votes
from misakanet.orchestrator.risky_advice import risks_of
from misakanet.orchestrator.usage import FAILURES_FOR_REVIEW, Usage
from misakanet.storage.catalog import Catalog

CONCERNS = ("flagged", "failing", "expired", "risky")


class Flag(NamedTuple):
    node: str
    reason: str
    """`incorrect`, `stale` or `duplicate`."""
    note: str
    at: str
    id: str
    """Its event's id, by which `keep` answers it."""


@dataclass(frozen=True)
class Entry:
    lesson: LessonInfo
    standing: Standing = field(default_factory=Standing)
    flags: tuple[Flag, ...] = ()
    """Those on its present text that no person has answered."""
    confirmed: tuple[tuple[str, str], ...] = ()
    """Each other node that it worked for, and the day."""
    worked_for: int = 0
    """How many of those confirmed its present text."""
    usage: Usage = field(default_factory=Usage)
    """What came of the pointers to its present text."""
    risks: tuple[str, ...] = ()
    expires: date | None = None
    kept_at_failures: int | None = None
    """How often its present text had failed when a person last kept it. None if nobody has."""
    created: str = ""
    """The day, in ISO form. Empty if its header gives none that can be read."""
    updated: str = ""
    """As `format_time` writes it, so that it sorts."""
    is_added: bool = False
    """Whether `add` wrote it, which shows that its source is a node."""

    def concerns(self, today: date) -> tuple[str, ...]:
        """Which of `CONCERNS` call for a person."""
        failures, is_kept = self.usage.failing, self.kept_at_failures is not None
        if not (self.flags or failures or self.expires or self.risks):
            return ()
        if not self.standing.live or self.lesson.kind == "skill":
            return ()
        fails_anew = failures - (self.kept_at_failures or 0) >= FAILURES_FOR_REVIEW
        holds = (
            self.flags,
            self.usage.needs_review and fails_anew,
            self.expires and self.expires < today,
            self.risks and not is_kept,
        )
        return tuple(name for name, found in zip(CONCERNS, holds, strict=True) if found)

    def to_json(self) -> dict[str, Any]:
        return self.lesson.to_json() | {
            "edited_by": self.lesson.edited_by or None,
            "standing": self.standing.state,
            "case": self.standing.case or None,
            "flags": [each._asdict() for each in self.flags],
            "worked_for": self.worked_for,
            "usage": self.usage._asdict(),
            "risks": list(self.risks),
            "expires": self.expires.isoformat() if self.expires else None,
        }


@dataclass(frozen=True)
class Survey:
    stamp: str = ""
    entries: Mapping[str, Entry] = field(default_factory=dict)
    """By path."""
    usage: UsageLog = field(default_factory=UsageLog)
    last_event: Mapping[str, str] = field(default_factory=dict)
    """The time of each node's latest event."""
    lesson_marks: Mapping[str, int] = field(default_factory=dict)
    standings: Mapping[str, Standing] = field(default_factory=dict)
    event_paths: frozenset[str] = frozenset()

    @cached_property
    def newest_first(self) -> list[Entry]:
        by_path = (self.entries[path] for path in sorted(self.entries))
        return sorted(by_path, key=lambda each: each.updated, reverse=True)

    @cached_property
    def _by_name(self) -> dict[str, Entry]:
        """By rev, id and alias. Of equal texts, the live one."""
        ordered = sorted(self.newest_first, key=lambda each: each.standing.live)
        return {name: each for each in ordered for name in _names(each.lesson)}

    def named(self, lesson_id: str, rev: str) -> Entry | None:
        """The lesson that an event means."""
        return self._by_name.get(rev) or self._by_name.get(lesson_id)


def surveyed(catalog: Catalog, earlier: Survey | None) -> Survey:
    stamp = catalog.stamp
    if earlier and earlier.stamp == stamp:
        return earlier
    marks, paths, standings = catalog.file_marks(), catalog.event_paths(), catalog.standings()
    # Events go only when a node is muted or undone, which is rare enough to start over.
    old = earlier if earlier and earlier.event_paths <= paths else Survey()
    events = catalog.events_at(paths - old.event_paths)
    has_counts = any(event.type == "usage" for event in events)
    usage = usage_log(catalog.events("usage")) if has_counts else old.usage

    changed = [path for path, mark in marks.items() if old.lesson_marks.get(path) != mark]
    entries = {path: old.entries[path] for path in marks if path in old.entries}
    entries |= {each.path: _read(catalog, each) for each in catalog.among("path", changed)}
    touched = {*changed, *(path for path, _ in standings.items() ^ old.standings.items())}
    names = _named_by(events) | usage.revs_unlike(old.usage)
    # A text that a merge moved to a sibling took its votes along.
    names |= {entries[path].lesson.alternative_of for path in changed if path in entries} - {""}
    if names:
        touched |= {path for path, each in entries.items() if names & _names(each.lesson)}
    due = [entries[path] for path in touched if path in entries]
    votes, keeps = catalog.votes([each.lesson for each in due]), catalog.events("keep")
    kept = {event["rev"]: event["failing"] for event in keeps}
    for entry in due:
        lesson = entry.lesson
        entries[lesson.path] = replace(
            _with_votes(entry, votes[lesson.path]),
            standing=standings.get(lesson.path) or own_standing(lesson),
            usage=usage.of(lesson.revs),
            kept_at_failures=max((kept[rev] for rev in lesson.revs if rev in kept), default=None),
        )
    return Survey(stamp, entries, usage, _latest(old.last_event, events), marks, standings, paths)


def _names(lesson: LessonInfo) -> set[str]:
    return {lesson.version_id, lesson.rev, lesson.former_rev or lesson.rev, *lesson.aliases}


def _named_by(events: Iterable[Event]) -> set[str]:
    return {e[key] for e in events if e.type in ("vote", "keep") for key in ("id", "rev")}


def _read(catalog: Catalog, info: LessonInfo) -> Entry:
    whole = catalog.read(info.path) or Lesson(**vars(info))
    return Entry(
        info,
        risks=risks_of(whole),
        expires=reach.expiry_in(whole.header),
        created=_sortable(info.created)[:10],
        updated=_sortable(info.updated),
        is_added="written_on" in whole.header,
    )


def _with_votes(entry: Entry, votes: Sequence[Event]) -> Entry:
    counted = counted_votes(entry.lesson, votes).values()
    present = [vote for vote in counted if vote["rev"] == entry.lesson.rev]
    flags = [
        Flag(vote.node, vote["value"], vote["note"], _sortable(vote["at"]), vote.id)
        for vote in present
        if vote["value"] != "confirm"
    ]
    confirmed = [(e.node, _sortable(e["at"])[:10]) for e in counted if e["value"] == "confirm"]
    return replace(
        entry,
        flags=tuple(sorted(flags)),
        confirmed=tuple(sorted(confirmed)),
        worked_for=len(present) - len(flags),
    )


def _latest(before: Mapping[str, str], events: Iterable[Event]) -> dict[str, str]:
    latest = dict(before)
    for event in events:
        latest[event.node] = max(latest.get(event.node, ""), _sortable(event["at"]))
    return latest


def _sortable(time: str) -> str:
    moment = parse_time(time)
    return format_time(moment) if moment and moment.year >= 1970 else ""
