"""Flagged lessons as messages: a title and body for the webhook, and a card for the app."""

import shlex
from collections.abc import Sequence
from typing import Any, NamedTuple

from misakanet.hub.notify.cards import DIGEST_LINES, left_out
from misakanet.hub.notify.notice_snapshot import flags_mark
from misakanet.hub.words import Words
from misakanet.model.ids import short_id
from misakanet.model.text import one_line
from misakanet.node.views.survey import Entry, Flag
from misakanet.sync import feishu_cards as parts
from misakanet.sync.channel import clip

ANSWER, SHOW = "answer_flags", "show_flagged"
"""The actions of these cards' buttons."""

_FLAGS = 10
_TEXT_BYTES = 4000


class Ending(NamedTuple):
    how: str
    """`retire`, `keep`, `edit`, or `withdraw` if too few flags remain."""
    by: str = ""
    note: str = ""


def answer_name(choice: str, words: Words) -> str:
    return words("Retire it") if choice == "retire" else words("Keep it")


def flagged_message(entry: Entry, text: str, words: Words, page: str) -> dict[str, Any]:
    lesson, name = entry.lesson, shlex.quote(one_line(short_id(entry.lesson.id), 100))
    title = words(
        "Flagged by {count} nodes: {subject}",
        count=len(entry.flags),
        subject=one_line(lesson.title, 120),
    )
    heading = words(
        "{lesson} · by {source} · worked for {count}",
        lesson=name,
        source=one_line(lesson.source, 60),
        count=entry.worked_for,
    )
    flags = [_flag_line(flag, words) for flag in entry.flags[:_FLAGS]]
    flags += left_out(len(entry.flags) - _FLAGS, words)
    value = {"action": ANSWER, "lesson_id": lesson.id, "seen": flags_mark(entry)}
    effects = words(
        "Retiring takes it out of search, and can be undone. Keeping it sets these flags aside."
    )
    elements = [
        parts.text(heading, quiet=True),
        parts.text("\n".join(flags)),
        parts.rule(),
        parts.text(clip(text, _TEXT_BYTES)),
        parts.rule(),
        *(parts.button(answer_name(c, words), value | {"choice": c}) for c in ("retire", "keep")),
        parts.text(effects, quiet=True),
        *_link(page, words),
    ]
    commands = words("Retire: misaka retire {lesson}\nKeep: misaka keep {lesson}", lesson=name)
    return {
        "title": title,
        "body": "\n".join(filter(None, (heading, *flags, commands, page))),
        "card": parts.card(title, elements, "red"),
        "pointer": "\n".join(filter(None, (f"misaka show {name}", page))),
    }


def ended_message(
    lesson_id: str, subject: str, ending: Ending, words: Words, page: str
) -> dict[str, Any]:
    subject, name = one_line(subject, 120), shlex.quote(one_line(short_id(lesson_id), 100))
    title = {
        "retire": words("Retired: {subject}", subject=subject),
        "keep": words("Kept: {subject}", subject=subject),
        "edit": words("Rewritten: {subject}", subject=subject),
        "withdraw": words("Too few flags remain: {subject}", subject=subject),
    }[ending.how]
    lines = [name]
    if ending.by:
        lines.append(words("By: {name}", name=one_line(ending.by, 100)))
    if ending.note:
        lines.append(words("Notes: {notes}", notes=one_line(ending.note, 500)))
    if ending.how == "retire" and ending.by:
        lines.append(words("To undo it: misaka restore {lesson}", lesson=name))
    card = parts.card(title, [parts.text("\n".join(lines)), *_link(page, words)], "green")
    return {"title": title, "body": "\n".join(lines), "card": card}


def flagged_digest(rows: Sequence[tuple[str, str]], words: Words, *, new: bool) -> dict[str, Any]:
    """`rows` holds each lesson's id and title. A button asks for a lesson's card."""
    if new:
        title = words("Flagged lessons that need an answer: {count}", count=len(rows))
    else:
        title = words("Flagged lessons that were answered: {count}", count=len(rows))
    lines, elements = [], []
    for lesson_id, subject in rows[:DIGEST_LINES]:
        lines.append(f"{one_line(short_id(lesson_id), 40)}  {one_line(subject, 80)}")
        elements.append(parts.text(lines[-1]))
        if new:
            label = words("Open: {subject}", subject=one_line(subject, 30))
            elements.append(parts.button(label, {"action": SHOW, "lesson_id": lesson_id}))
    more = left_out(len(rows) - DIGEST_LINES, words)
    hint = words("For those that are left, mention the bot and say: flagged")
    elements.append(parts.text("\n".join([*more, hint]), quiet=True))
    card = parts.card(title, elements, "red" if new else "green")
    return {"title": title, "body": "\n".join(lines + more), "card": card, "digest": True}


def _flag_line(flag: Flag, words: Words) -> str:
    reasons = {
        "incorrect": words("{name}: it is incorrect", name=one_line(flag.node, 60)),
        "stale": words("{name}: it is out of date", name=one_line(flag.node, 60)),
        "duplicate": words("{name}: it is a duplicate", name=one_line(flag.node, 60)),
    }
    return " · ".join(filter(None, (reasons[flag.reason], one_line(flag.note, 200))))


def _link(page: str, words: Words) -> list[parts.Card]:
    return [parts.link(words("Open in the browser"), page)] if page else []
