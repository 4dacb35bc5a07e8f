"""Casting a vote on a lesson."""

from typing import TYPE_CHECKING

from misakanet.model.events import Event
from misakanet.model.lesson import LessonInfo
from misakanet.orchestrator.confidence import counted_votes, is_author
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.node.plans.change import Change


def would_count(catalog: Catalog, lesson: LessonInfo, node: str, value: str) -> bool:
    """Not if it is the author's own, or repeats this node's vote on the same text."""
    last = counted_votes(lesson, catalog.votes([lesson])[lesson.path]).get(node)
    repeated = last is not None and (last["value"], last["rev"]) == (value, lesson.rev)
    return not repeated and not is_author(node, lesson)


def cast(change: "Change", lesson: LessonInfo, value: str, note: str) -> None:
    change.record([{"type": "vote", **change.name(lesson), "value": value, "note": note}])


def describe_vote(vote: Event) -> str:
    """What the voter did, such as `flagged it as stale: NOTE`."""
    deed = "confirmed it" if vote["value"] == "confirm" else f"flagged it as {vote['value']}"
    return f"{deed}: {vote['note']}" if vote["note"] else deed
