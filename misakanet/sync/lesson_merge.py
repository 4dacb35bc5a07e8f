"""Merge two versions of one lesson, whole. A line merge could make a fix that nobody wrote."""

from typing import Any

from misakanet.model import frontmatter
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import Lesson, normalise, split_tags
from misakanet.model.slug import slugify

_SETS = ("tags", "aliases", "also_by", "false_alarms")
_ABSENT: Any = object()


def merge_lessons(base: Lesson | None, ours: Lesson, theirs: Lesson) -> str | None:
    """The text of the one lesson that holds both sides' work, or None if they must stay two."""
    if base:
        body = _merge_bodies(base.body, ours.body, theirs.body)
    else:
        body = theirs.body if ours.rev == theirs.rev else None
    if body is None:
        return None
    before = base.full_header() if base else {}
    header = _merge_fields(before, ours.full_header(), theirs.full_header())
    # Events may name either side's id, and each side's writer keeps the credit.
    _keep_rest(header, "aliases", header["id"], {ours.id, theirs.id})
    if not base:
        _keep_rest(header, "also_by", theirs.source, {ours.source})
    return frontmatter.join(header, body)


def ids_of(lesson: Lesson) -> set[str]:
    return {lesson.id, *lesson.aliases}


def as_fork(ours: Lesson, theirs: Lesson, new_id: str, editor: str) -> str:
    """Our version of the lesson that `theirs` now is, as a lesson of its own."""
    shed = ("aliases", "also_by", "edited_by")
    header = {key: value for key, value in ours.full_header().items() if key not in shed}
    header |= {"id": new_id, "source": editor or ours.author, "alternative_of": theirs.id}
    return frontmatter.join(header, ours.body)


def as_rival(ours: Lesson, theirs: Lesson) -> str:
    """Our lesson, which wanted the path of another."""
    header = ours.full_header()
    # `C++ link error` and `C# link error` want one path, but are no rivals.
    if ours.title_key == theirs.title_key or slugify(ours.title) != slugify(theirs.title):
        header["alternative_of"] = theirs.id
    return frontmatter.join(header, ours.body)


def _keep_rest(header: Header, key: str, kept: str, others: set[str]) -> None:
    listed = split_tags(header.get(key))
    if kept in listed or others - {kept, *listed}:
        header[key] = sorted({*others, *listed} - {kept})


def _merge_bodies(base: str, ours: str, theirs: str) -> str | None:
    before, our_text, their_text = normalise(base), normalise(ours), normalise(theirs)
    if our_text in (before, their_text):
        return theirs
    if their_text == before:
        return ours
    if not (_extends(our_text, before) and _extends(their_text, before)):
        return None
    if _extends(their_text, our_text):
        return theirs
    if _extends(our_text, their_text):
        return ours
    return theirs + "\n" + "\n".join(ours.strip().split("\n")[before.count("\n") + 1 :])


def _extends(text: str, start: str) -> bool:
    return text.startswith(start + "\n")


def _merge_fields(base: Header, ours: Header, theirs: Header) -> Header:
    merged = {}
    for key in theirs | ours:
        old, our, their = (side.get(key, _ABSENT) for side in (base, ours, theirs))
        if their == old:
            value = our
        elif our in (old, their):
            value = their
        elif key in _SETS:
            value = list(dict.fromkeys(split_tags(their) + split_tags(our)))
        elif key == "errors" and isinstance(our, list) and isinstance(their, list):
            value = their + [entry for entry in our if entry not in their]
        elif key == "updated" and isinstance(our, str) and isinstance(their, str):
            value = max(our, their)
        else:
            value = their
        if value is not _ABSENT:
            merged[key] = value
    return merged
