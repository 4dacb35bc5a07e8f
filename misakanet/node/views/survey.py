"""Every lesson with its standing, votes and warnings, kept in memory for overviews and lists.

A survey is made from the one before it, so only what has changed since is read.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property, partial
from typing import Any, NamedTuple, TypeVar

from misakanet.model import reach
from misakanet.model.events import Event
from misakanet.model.lesson import Lesson, LessonInfo, format_time, parse_time
from misakanet.model.standing import Standing, own_standing
from misakanet.node.views.usage_log import UsageLog, usage_log
from misakanet.orchestrator.confidence import counted_votes
from misakanet.orchestrator.risky_advice import risks_of
from misakanet.orchestrator.usage import FAILURES_FOR_REVIEW, Usage
from misakanet.storage.catalog import Catalog

_CONCERNS = ("flagged", "failing", "expired", "risky")
_BATCH = 500
_MOST_ANSWERS = 12
_NOT_IN_THE_GRAPH = ("vote", "usage", "keep", "error_match", "subscription")

T = TypeVar("T")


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

    @cached_property
    def names(self) -> frozenset[str]:
        """The ids and revs by which an event may mean it."""
        return frozenset((self.lesson.version_id, *self.lesson.revs, *self.lesson.aliases))

    def concerns(self, today: date) -> tuple[str, ...]:
        """Which of `flagged`, `failing`, `expired` and `risky` call for a person."""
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
        return tuple(name for name, found in zip(_CONCERNS, holds, strict=True) if found)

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
    judges: frozenset[str] = frozenset()
    """The names that have done what only a person may."""
    graph_stamp: str = ""
    """As `stamp`, but votes and counts, which come far more often than the rest, leave it alone."""
    _answers: dict[Hashable, Any] = field(default_factory=dict, init=False, compare=False)

    def remembered(self, question: Hashable, answer: Callable[[], T]) -> T:
        """What was worked out from this survey, which never changes, holds as long as it does."""
        if len(answers := self._answers) > _MOST_ANSWERS:
            answers.clear()
        found: T | None = answers.get(question)
        if found is None:
            found = answers[question] = answer()
        return found

    @cached_property
    def live(self) -> list[Entry]:
        """The lessons and reference documents in use, newest first."""
        return [e for e in self.newest_first if e.standing.live and e.lesson.kind != "skill"]

    @cached_property
    def newest_first(self) -> list[Entry]:
        by_path = (self.entries[path] for path in sorted(self.entries))
        return sorted(by_path, key=lambda each: each.updated, reverse=True)

    @cached_property
    def _by_name(self) -> dict[str, Entry]:
        """By rev, id and alias. Of equal texts, the live one."""
        ordered = sorted(self.newest_first, key=lambda each: each.standing.live)
        return {name: each for each in ordered for name in each.names}

    def named(self, lesson_id: str, rev: str) -> Entry | None:
        """The lesson that an event means."""
        return self._by_name.get(rev) or self._by_name.get(lesson_id)


def lessons_alone(read: Callable[[Callable[[Catalog], Any]], Any]) -> Survey:
    """A start for `surveyed`. It `read`s in batches, so that a hub's searches run in between."""
    marks = read(Catalog.file_marks)
    paths, entries = list(marks), dict[str, Entry]()
    for start in range(0, len(paths), _BATCH):
        entries |= read(partial(_entries_at, paths=paths[start : start + _BATCH]))
    return Survey(entries=entries, lesson_marks={path: marks[path] for path in entries})


def surveyed(catalog: Catalog, earlier: Survey) -> Survey:
    stamp = catalog.stamp
    if earlier.stamp == stamp:
        return earlier
    marks, paths, standings = catalog.file_marks(), catalog.event_paths(), catalog.standings()
    # Events go only when a node is muted or undone, which is rare enough to start over.
    old = earlier if earlier.event_paths <= paths else Survey()
    events = catalog.events_at(paths - old.event_paths)
    has_counts = any(event.type == "usage" for event in events)
    usage = usage_log(catalog.events("usage")) if has_counts else old.usage

    changed = [path for path, mark in marks.items() if old.lesson_marks.get(path) != mark]
    entries = {path: old.entries[path] for path in marks if path in old.entries}
    entries |= _entries_at(catalog, changed)
    touched = {*changed, *(path for path, _ in standings.items() ^ old.standings.items())}
    names = _named_by(events) | usage.revs_unlike(old.usage)
    # A text that a merge moved to a sibling took its votes along.
    names |= {entries[path].lesson.alternative_of for path in changed if path in entries} - {""}
    if names:
        touched |= {path for path, each in entries.items() if not names.isdisjoint(each.names)}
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
    last_event = _latest(old.last_event, events)
    judges = old.judges | {e.node for e in events if e.type in ("verdict", "reopen", "keep")}
    is_same_graph = marks == old.lesson_marks and all(e.type in _NOT_IN_THE_GRAPH for e in events)
    graph_stamp = old.graph_stamp if old.stamp and is_same_graph else stamp
    return Survey(stamp, entries, usage, last_event, marks, standings, paths, judges, graph_stamp)


def _named_by(events: Iterable[Event]) -> set[str]:
    return {e[key] for e in events if e.type in ("vote", "keep") for key in ("id", "rev")}


def _entries_at(catalog: Catalog, paths: Sequence[str]) -> dict[str, Entry]:
    return {each.path: _read(catalog, each) for each in catalog.among("path", paths)}


def _read(catalog: Catalog, info: LessonInfo) -> Entry:
    whole = catalog.read(info.path) or Lesson(**vars(info))
    return Entry(
        info,
        own_standing(info),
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
