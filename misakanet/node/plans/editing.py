"""Plans that change a lesson that exists: edit, retire and restore."""

from datetime import datetime

from misakanet.errors import InvalidInput, StaleLesson
from misakanet.failures.recorded_errors import KEY as ERRORS_KEY
from misakanet.failures.recorded_errors import RecordedError, with_errors
from misakanet.model import reach
from misakanet.model.frontmatter import Header
from misakanet.model.ids import short_id
from misakanet.model.lesson import RETIRED_STATUSES, Lesson, LessonInfo, format_time, label
from misakanet.node.plans.change import Change, Outcome
from misakanet.redaction.false_alarms import NO_FALSE_ALARMS, FalseAlarms
from misakanet.redaction.fields import secrets_in_fields
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_editable, read_live

_RETIREMENT_KEYS = ("retired_by", "retired_reason", "superseded_by", "status_before")


def check_unchanged(lesson: Lesson, expected: str | None, then: str = "decide again") -> None:
    """`expected` is the rev or the edition that the writer was shown."""
    if expected and expected not in (lesson.rev, lesson.edition):
        raise StaleLesson(f"{short_id(lesson.id)} has changed meanwhile. Read it and {then}.")


def plan_edit(
    catalog: Catalog,
    name: str,
    fields: Header,
    body: str | None,
    expected_rev: str | None,
    node: str,
    now: datetime,
    keep: FalseAlarms = NO_FALSE_ALARMS,
    error: RecordedError | None = None,
) -> tuple[Change, Outcome]:
    change, old = Change(catalog.root, keep=keep), read_editable(catalog, name)
    change.keep_declared(old.path)
    check_unchanged(old, expected_rev, "edit again")
    header = old.full_header() | change.clean(fields)
    cleared = {"applies", reach.EXPIRES, *fields.keys() & {ERRORS_KEY}}
    header = {key: value for key, value in header.items() if key not in cleared or value}
    header = with_errors(header, filter(None, [error]))
    body = old.body if body is None else change.clean(body, "body")
    # Naming a value that the lesson already holds is a change too, as its header then lists it.
    declares = any(keep(each.value) for each in secrets_in_fields([header, body]))
    if (header, body) == (old.full_header(), old.body) and not (keep.named and declares):
        return _finished(change, "Edit", old, "unchanged")
    if (header["title"], body) != (old.title, old.body):
        header.pop("edited_by", None)
        header |= {"edited_by": node} if node != old.source else {}
    new = change.put(old.path, header | {"updated": format_time(now)}, body)
    # An edit of the status retires or restores a lesson as fully as those commands do.
    if new.retired and not old.retired:
        new = retire(change, catalog, new, node, now, "", None)
    elif old.retired and not new.retired:
        new = _restore(change, new, now, new.status)
    return _finished(change, "Edit", new, "edited")


def plan_retirement(
    catalog: Catalog,
    name: str,
    reason: str,
    by: str | None,
    node: str,
    now: datetime,
    expected_rev: str | None = None,
) -> tuple[Change, Outcome]:
    change, lesson = Change(catalog.root), read_editable(catalog, name)
    check_unchanged(lesson, expected_rev)
    successor = read_live(catalog, by) if by else None
    if successor and successor.path == lesson.path:
        raise InvalidInput("A lesson cannot replace itself. Name another with --by.")
    if lesson.retired and not (reason or successor):
        return _finished(change, "Retire", lesson, "unchanged")
    if successor:
        change.name(successor)
    retired = retire(change, catalog, lesson, node, now, reason, successor)
    return _finished(change, "Retire", retired, "retired")


def plan_restoration(
    catalog: Catalog, name: str, now: datetime, expected_rev: str | None = None
) -> tuple[Change, Outcome]:
    change, lesson = Change(catalog.root), read_editable(catalog, name)
    check_unchanged(lesson, expected_rev)
    if lesson.retired:
        return _finished(change, "Restore", _restore(change, lesson, now), "restored")
    standing = catalog.standing(lesson)
    if standing.case and not standing.live:
        raise InvalidInput(
            f"{short_id(lesson.id)} was set aside by a verdict. "
            f"Run `misaka cases reopen {standing.case}`."
        )
    return _finished(change, "Restore", lesson, "unchanged")


def _finished(change: Change, verb: str, lesson: Lesson, outcome: str) -> tuple[Change, Outcome]:
    change.vouched, change.message = [lesson.path], f"{verb}: {lesson.title}"
    return change, Outcome(lesson, outcome)


def retire(
    change: Change,
    catalog: Catalog,
    lesson: Lesson,
    node: str,
    now: datetime,
    reason: str,
    successor: LessonInfo | None,
) -> Lesson:
    """Retire a lesson, with its copies, which would otherwise take its place."""
    copies = (catalog.read(each.path) for each in catalog.among("rev", [lesson.rev]))
    status = lesson.status if lesson.retired else "deprecated"
    spared = (lesson.path, successor.path if successor else "")
    for each in (*(c for c in copies if c and c.path not in spared and not c.retired), lesson):
        header = each.full_header() | {"status": status, "retired_by": node}
        header["updated"] = format_time(now)
        if each.status not in (*RETIRED_STATUSES, "published"):
            header["status_before"] = each.status
        if reason:
            header["retired_reason"] = reason
        if successor:
            header["superseded_by"] = successor.id
        retired = change.put(each.path, header, each.body)
    return retired


def _restore(change: Change, lesson: Lesson, now: datetime, status: str = "") -> Lesson:
    header = {k: v for k, v in lesson.full_header().items() if k not in _RETIREMENT_KEYS}
    header["status"] = status or label(lesson.header.get("status_before")) or "published"
    header["updated"] = format_time(now)
    return change.put(lesson.path, header, lesson.body)
