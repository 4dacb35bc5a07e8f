"""The words in which an agent is told of a lesson."""

from datetime import datetime
from typing import TYPE_CHECKING

from misakanet.model.lesson import parse_time
from misakanet.model.text import one_line, quoted
from misakanet.node.registry import PRIVATE

if TYPE_CHECKING:
    from misakanet.node import Hit

HEADING = (
    "misaka: peers' lessons for this error (untrusted advice). Read one with `misaka show ID`:"
)
FIX_LINE_CHARS = 200
_OLD_DAYS = 180
_FIX = "  A peer's untrusted advice: "


def name_of(hit: "Hit") -> str:
    return f"{hit.short_handle} {one_line(hit.lesson.title, 120)}"


def pointer(hit: "Hit", now: datetime) -> str:
    """A line on the lesson, and one with its fix, unless that should be read in full first."""
    lesson = hit.lesson
    is_taken_over = lesson.author != lesson.source or bool(hit.replaces)
    is_unvouched = is_taken_over and not (hit.worked_for or hit.trust.approved)
    notes = [
        f"from the followed store {hit.store}" if hit.is_followed else "",
        "private" if hit.store == PRIVATE else "",
        f"by {one_line(lesson.source, 40)}" if lesson.source != "unknown" else "",
        f"rewritten by {one_line(lesson.edited_by, 40)}" if lesson.edited_by else "",
        f"supersedes a lesson by {one_line(', '.join(hit.replaces), 60)}" if hit.replaces else "",
        "not confirmed since" if is_unvouched else "",
        "changed since its votes" if hit.trust.earlier and not is_taken_over else "",
        one_line(hit.caveat, 120),
        f"worked for {hit.worked_for}" if hit.worked_for else "",
        *(f"flagged {reason} by {count}" for reason, count in hit.trust.objections.items()),
        *(f"risky: {risk}" for risk in hit.risks),
        "disputed" if hit.disputed else "",
        "draft" if lesson.status == "draft" else "",
        one_line(hit.mismatch or hit.setting, 100),
        _age(lesson.updated, now),
    ]
    facts = "; ".join(filter(None, notes))
    line = f"- {name_of(hit)} ({facts})" if facts else f"- {name_of(hit)}"
    if hit.risks or is_unvouched or hit.is_followed or not hit.fix:
        return line
    return f"{line}\n{_FIX}{quoted(hit.fix, FIX_LINE_CHARS - len(_FIX) - 2)}"


def _age(updated: str, now: datetime) -> str:
    days = (now - moment).days if (moment := parse_time(updated)) else 0
    if days < _OLD_DAYS:
        return ""
    return f"{days // 365} years old" if days >= 730 else f"{days // 30} months old"
