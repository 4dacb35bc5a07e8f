"""What followed the pointers to each lesson, over all nodes. It has no bearing on trust.

An event holds a node's running totals, so one that is lost, repeated or late changes nothing.
"""

from collections.abc import Iterable
from typing import Any, NamedTuple

from misakanet.model.events import USAGE_COUNTS, Event, in_order

FAILURES_FOR_REVIEW = 3

Text = tuple[str, str]
"""A lesson's id and rev."""


class Usage(NamedTuple):
    shown: int = 0
    read: int = 0
    tried: int = 0
    fixed: int = 0
    """How often the error went away after it was read or tried."""
    failing: int = 0
    """How often the error stayed."""

    @property
    def needs_review(self) -> bool:
        return self.failing >= FAILURES_FOR_REVIEW and not self.fixed

    def exceeds(self, other: "Usage | None") -> bool:
        return other is None or greatest(self, other) != other


def greatest(one: Usage, other: Usage) -> Usage:
    return Usage(*map(max, one, other))


def total(usages: Iterable[Usage]) -> Usage:
    return Usage(*map(sum, zip(*usages, strict=True)))


def usage_by_node(events: Iterable[Event]) -> dict[str, dict[Text, Usage]]:
    found: dict[str, dict[Text, Usage]] = {}
    for event in events:
        counts = found.setdefault(event.node, {})
        for row in event["lessons"]:
            text = row["id"], row["rev"]
            counts[text] = greatest(
                counts.get(text, Usage()), Usage(*(row[k] for k in USAGE_COUNTS))
            )
    return found


def latest_gaps(events: Iterable[Event]) -> dict[str, list[dict[str, Any]]]:
    """Each node's last word on the errors that it has no lesson for."""
    return {event.node: event["gaps"] for event in in_order(events)}
