"""Casting a vote on a lesson."""

from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.node.plans.change import Change
from misakanet.orchestrator.confidence import counted_votes, is_author
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_named


def plan_vote(
    catalog: Catalog, name: str, value: str, note: str, node: str
) -> tuple[Change, Lesson]:
    lesson = read_named(catalog, name)
    change = Change(catalog.root, f"{'Confirm' if value == 'confirm' else 'Flag'}: {lesson.title}")
    if would_count(catalog, lesson, node, value):
        cast(change, lesson, value, note)
    return change, lesson


def would_count(catalog: Catalog, lesson: LessonInfo, node: str, value: str) -> bool:
    """False for the author's own vote, and for a repeat of this node's vote on the same text."""
    last = counted_votes(lesson, catalog.votes([lesson])[lesson.path]).get(node)
    repeated = last is not None and (last["value"], last["rev"]) == (value, lesson.rev)
    return not repeated and not is_author(node, lesson)


def cast(change: Change, lesson: LessonInfo, value: str, note: str) -> None:
    change.record([{"type": "vote", **change.name(lesson), "value": value, "note": note}])
