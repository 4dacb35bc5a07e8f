"""Whether a note is one that was imported before, and how its changes reach the lesson."""

import re
from dataclasses import replace

from misakanet.model.lesson import Lesson, parse_lesson, revision
from misakanet.sync.lesson_merge import merge_lessons

_SHARED_WORDS = 0.5
_KEPT_WORDS = 0.8
_WORD = re.compile(r"[0-9a-zß-ɏа-я]+|[^\W_]")


def reads_alike(a: Lesson, b: Lesson) -> bool:
    """Whether they have one title and text, whatever the forms of their headers."""
    return revision(a.title, a.body) == revision(b.title, b.body)


def shares_most_words(a: Lesson, b: Lesson) -> bool:
    x, y = _words(a.body), _words(b.body)
    return len(x & y) > _SHARED_WORDS * max(len(x), len(y))


def is_revision_of(note: Lesson, before: Lesson) -> bool:
    """Whether a file's new text is its old one after an edit, and not another note in its place."""
    if note.title_key == before.title_key or shares_most_words(before, note):
        return True
    old_title, new_title = _words(before.title), _words(note.title)
    old, new = _words(before.body), _words(note.body)
    is_expanded = len(old) > 4 and len(old & new) > _KEPT_WORDS * len(old)
    # A title that only gained or lost words still names the same subject.
    is_reworded = old_title and new_title and (old_title < new_title or new_title < old_title)
    return is_expanded or bool(is_reworded)


def _words(text: str) -> set[str]:
    return set(_WORD.findall(text.lower()))


def updated_text(before: str, note: str, present: Lesson, present_text: str) -> str | None:
    """The lesson's file with the note's changes. None if that would undo another's edit."""
    base, ours = (parse_lesson(present.path, text) for text in (before, note))
    if present_text == before and ours.id == present.id:
        return note
    base, ours = replace(base, id=present.id), replace(ours, id=present.id)
    if len({base.title, ours.title, present.title}) == 3:
        return None
    return merge_lessons(base, ours, present)
