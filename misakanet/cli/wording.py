"""Lessons in few words, the same in every command."""

import unicodedata
from datetime import UTC, datetime
from typing import TYPE_CHECKING

from misakanet.model.ids import short_id
from misakanet.model.lesson import LessonInfo, parse_time
from misakanet.model.standing import Standing
from misakanet.model.text import one_line

if TYPE_CHECKING:
    from misakanet.orchestrator.confidence import Trust


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def padded(text: str, columns: int) -> str:
    """`ljust` for a terminal, where a Chinese character takes two columns."""
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return text.ljust(columns - wide)


def brief(lesson: LessonInfo) -> str:
    return f"{short_id(lesson.id)}  {lesson.title}"


def age(timestamp: str) -> str:
    moment = parse_time(timestamp)
    if moment is None:
        return ""
    days = max(0, (datetime.now(UTC) - moment).days)
    for unit, length, from_days in (("year", 365, 730), ("month", 30, 60), ("day", 1, 1)):
        if days >= from_days:
            return f"{counted(days // length, unit)} ago"
    return "today"


def byline(lesson: LessonInfo, standing: Standing, trust: "Trust", *more: str) -> str:
    """Such as `database · by build-2 · worked for 3 nodes · 12 days ago`."""
    parts = (
        f"disputed in {standing.case}" if standing.disputed else "",
        "" if standing.live else standing.state,
        "draft" if lesson.status == "draft" else "",
        lesson.kind if lesson.kind != "lesson" else "",
        lesson.domain,
        f"by {one_line(lesson.source, 40)}" if lesson.source != "unknown" else "",
        f"edited by {lesson.edited_by}" if lesson.edited_by else "",
        f"worked for {counted(trust.worked_for, 'node')}" if trust.worked_for else "",
        *(f"flagged by {counted(n, 'node')} as {reason}" for reason, n in trust.objections.items()),
        "no longer pushed to agents" if trust.discredited else "",
        *more,
        age(lesson.updated),
    )
    return " · ".join(filter(None, parts))
