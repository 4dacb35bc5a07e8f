"""Casting a vote on a lesson, saying whether it fits an error, and answering its flags."""

from collections.abc import Collection
from datetime import date
from typing import TYPE_CHECKING

from misakanet.failures.recorded_errors import RecordedError
from misakanet.model.events import VOTE_VALUES
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.node.plans.change import Change
from misakanet.node.plans.editing import check_unchanged
from misakanet.orchestrator.confidence import counted_votes, is_approved, is_author, may_approve
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_live, read_named

if TYPE_CHECKING:
    from misakanet.node.views.survey import Survey


def plan_vote(
    catalog: Catalog,
    name: str,
    value: str,
    note: str,
    node: str,
    error: RecordedError | None = None,
    expected_rev: str | None = None,
) -> tuple[Change, Lesson]:
    """`unrelated` is no vote: it speaks of the error, and costs the lesson no trust."""
    lesson = read_named(catalog, name)
    check_unchanged(lesson, expected_rev)
    change = Change(catalog.root, f"{'Confirm' if value == 'confirm' else 'Flag'}: {lesson.title}")
    approves = value == "confirm" and may_approve(node, lesson)
    if (approves and not is_approved(lesson, catalog.votes([lesson])[lesson.path])) or (
        value in VOTE_VALUES and would_count(catalog, lesson, node, value)
    ):
        cast(change, lesson, value, note)
    if error:
        match_error(change, catalog, lesson, node, error, value == "confirm", note)
    return change, lesson


def plan_keep(
    catalog: Catalog,
    survey: "Survey",
    name: str,
    note: str,
    judge: str,
    expected_rev: str | None,
    seen: Collection[str] | None,
    today: date,
) -> tuple[Change, Lesson]:
    """The event names the flags that it answers, so one that is on its way still counts."""
    lesson = read_live(catalog, name)
    check_unchanged(lesson, expected_rev)
    change, entry = Change(catalog.root, f"Keep: {lesson.title}"), survey.entries[lesson.path]
    flags = sorted(flag.id for flag in entry.flags if seen is None or flag.id in seen)
    if flags or {"failing", "risky"}.intersection(entry.concerns(today)):
        answer = {"flags": flags, "failing": entry.usage.failing, "judge": judge, "note": note}
        change.record([{"type": "keep", **change.name(lesson), **answer}])
    return change, lesson


def would_count(catalog: Catalog, lesson: LessonInfo, node: str, value: str) -> bool:
    """False for the author's own vote, and for a repeat of this node's vote on the same text."""
    last = counted_votes(lesson, catalog.votes([lesson])[lesson.path]).get(node)
    repeated = last is not None and (last["value"], last["rev"]) == (value, lesson.rev)
    return not repeated and not is_author(node, lesson)


def cast(change: Change, lesson: LessonInfo, value: str, note: str) -> None:
    change.record([{"type": "vote", **change.name(lesson), "value": value, "note": note}])


def match_error(
    change: Change,
    catalog: Catalog,
    lesson: LessonInfo,
    node: str,
    error: RecordedError,
    fits: bool,
    note: str = "",
) -> None:
    """Record whether the lesson fits this error, unless that only repeats the last word on it."""
    subject = (lesson.version_id, error.message)
    said = [e for e in catalog.events("error_match") if (e["id"], e["error"]) == subject]
    if not said or (said[-1].node, said[-1]["fits"]) != (node, fits):
        fields = {"fits": fits, "error": error.message, "command": error.command, "note": note}
        change.record([{"type": "error_match", **change.name(lesson), **fields}])
