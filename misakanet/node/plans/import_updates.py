"""Whether a note is one that was imported before, and how its changes reach the lesson."""

import re
from dataclasses import replace

from misakanet.model.lesson import Lesson, parse_lesson, revision
from misakanet.sync.lesson_merge import merge_lessons

_SHARED_WORDS = 0.5
_WORD = re.compile(r"[0-9a-zß-ɏа-я]+|[^\W_]")


def reads_alike(a: Lesson, b: Lesson) -> bool:
    """Whether they have one title and text, whatever the forms of their headers."""
    return revision(a.title, a.body) == revision(b.title, b.body)


def shares_most_words(a: Lesson, b: Lesson) -> bool:
    x, y = (set(_WORD.findall(each.body.lower())) for each in (a, b))
    return len(x & y) > _SHARED_WORDS * max(len(x), len(y))


def updated_text(before: str, note: str, present: Lesson, present_text: str) -> str | None:
    """The lesson's file with the note's changes. None if that would undo another's edit."""
    base, ours = (parse_lesson(present.path, text) for text in (before, note))
    if present_text == before and ours.id == present.id:
        return note
    base, ours = replace(base, id=present.id), replace(ours, id=present.id)
    if len({base.title, ours.title, present.title}) == 3:
        return None
    return merge_lessons(base, ours, present)
