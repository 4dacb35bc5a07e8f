"""What a retirement writes in a lesson's header, and how it is undone."""

from datetime import datetime

from misakanet.model.lesson import RETIRED_STATUSES, Lesson, LessonInfo, format_time, label
from misakanet.node.plans.change import Change
from misakanet.storage.catalog import Catalog

_KEYS = ("retired_by", "retired_reason", "superseded_by", "status_before")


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


def follow_status(
    change: Change, catalog: Catalog, old: Lesson, new: Lesson, node: str, now: datetime
) -> Lesson:
    """An edit of the status retires or restores a lesson as fully as those commands do."""
    if new.retired == old.retired:
        return new
    if new.retired:
        return retire(change, catalog, new, node, now, "", None)
    return restore(change, new, now, new.status)


def restore(change: Change, lesson: Lesson, now: datetime, status: str = "") -> Lesson:
    header = {k: v for k, v in lesson.full_header().items() if k not in _KEYS}
    header["status"] = status or label(lesson.header.get("status_before")) or "published"
    header["updated"] = format_time(now)
    return change.put(lesson.path, header, lesson.body)
