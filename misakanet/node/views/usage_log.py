"""The nodes' running totals, turned into totals for each text and growth for each day."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from misakanet.model.events import USAGE_COUNTS, Event
from misakanet.model.lesson import parse_time
from misakanet.orchestrator.usage import Usage, greatest, latest_gaps, total

_NO_USE = Usage()


class Growth(NamedTuple):
    """How one node's counts for one text grew, on the day that it reported them."""

    day: str
    id: str
    rev: str
    shown: int
    followed: int
    fixed: int


class SharedGap(NamedTuple):
    """An error that nodes keep meeting, and have no lesson for."""

    error: str
    program: str
    times: int
    nodes: tuple[str, ...]

    def to_json(self) -> dict[str, Any]:
        return {
            "error": self.error,
            "program": self.program,
            "count": self.times,
            "nodes": list(self.nodes),
        }


@dataclass(frozen=True)
class UsageLog:
    by_rev: Mapping[str, Usage] = field(default_factory=dict)
    growth: Sequence[Growth] = ()
    gaps: tuple[SharedGap, ...] = ()
    """The most frequent first."""

    def of(self, revs: Iterable[str]) -> Usage:
        found = [self.by_rev[rev] for rev in revs if rev in self.by_rev]
        return total(found) if found else _NO_USE

    def revs_unlike(self, other: "UsageLog") -> set[str]:
        if other is self:
            return set()
        return {rev for rev, _ in self.by_rev.items() ^ other.by_rev.items()}


def followed(usage: Usage) -> int:
    """The fewest pointers that can have been read or tried. One pointer may have been both."""
    return max(usage.read, usage.tried, usage.fixed + usage.failing)


def usage_log(events: Sequence[Event]) -> UsageLog:
    """`events` are the usage events, in their logical order."""
    highest: dict[tuple[str, str, str], Usage] = {}
    growth = []
    for event in events:
        moment = parse_time(event["day"])
        day = moment.date().isoformat() if moment else ""
        for row in event["lessons"]:
            key = (event.node, row["id"], row["rev"])
            old = highest.get(key, _NO_USE)
            new = highest[key] = greatest(old, Usage(*(row[name] for name in USAGE_COUNTS)))
            grown = (new.shown - old.shown, followed(new) - followed(old), new.fixed - old.fixed)
            if any(grown):
                growth.append(Growth(day, row["id"], row["rev"], *grown))
    by_rev = defaultdict(list)
    for (_, _, rev), usage in highest.items():
        by_rev[rev].append(usage)
    return UsageLog({rev: total(each) for rev, each in by_rev.items()}, growth, _gaps(events))


def _gaps(events: Iterable[Event]) -> tuple[SharedGap, ...]:
    """The same error from several nodes is one gap."""
    from misakanet.failures.tokens import signature

    found: dict[str, SharedGap] = {}
    for node, gaps in sorted(latest_gaps(events).items()):
        for gap in gaps:
            key = signature(gap["error"]) or gap["error"]
            first = found.get(key) or SharedGap(gap["error"], gap["program"], 0, ())
            nodes = tuple(dict.fromkeys((*first.nodes, node)))
            found[key] = first._replace(times=first.times + max(0, gap["count"]), nodes=nodes)
    return tuple(sorted(found.values(), key=lambda gap: (-gap.times, gap.error)))
