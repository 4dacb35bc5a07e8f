"""Merge two versions of one lesson, whole. A line merge could make a fix that nobody wrote."""

from typing import Any, NamedTuple

from misakanet.model import frontmatter
from misakanet.model.frontmatter import Header
from misakanet.model.lesson import Lesson, fork_id, normalise, split_tags
from misakanet.model.slug import slugify, with_suffix

_SETS = ("tags", "aliases", "also_by")
_ABSENT: Any = object()


class Sibling(NamedTuple):
    path: str
    text: str


def merge_lessons(base: Lesson | None, ours: Lesson, theirs: Lesson) -> str | None:
    """The text of the one lesson that holds both sides' work, or None if they must stay two."""
    if base is None or not is_same_lesson(ours, theirs):
        return _unite(ours, theirs) if ours.rev == theirs.rev else None
    body = _merge_bodies(base.body, ours.body, theirs.body)
    if body is None:
        return None
    return frontmatter.join(
        _merge_fields(base.full_header(), ours.full_header(), theirs.full_header()), body
    )


def is_same_lesson(a: Lesson, b: Lesson) -> bool:
    return bool({a.id, *a.aliases} & {b.id, *b.aliases})


def make_sibling(ours: Lesson, theirs: Lesson, path: str, editor: str) -> Sibling:
    """Our text as a lesson of its own. Its id and path follow from it, so a retry makes no more."""
    derived = fork_id(ours.id, ours.rev)
    header = ours.full_header()
    if is_same_lesson(ours, theirs):
        header = {k: v for k, v in header.items() if k not in ("aliases", "also_by", "edited_by")}
        header |= {"id": derived, "source": editor or ours.author}
    if not _only_slugs_collide(ours, theirs):
        header["alternative_of"] = theirs.id
    return Sibling(with_suffix(path, derived[:8]), frontmatter.join(header, ours.body))


def _only_slugs_collide(ours: Lesson, theirs: Lesson) -> bool:
    """`C++ link error` and `C# link error` want one path, but are no rivals."""
    return (
        not is_same_lesson(ours, theirs)
        and ours.title_key != theirs.title_key
        and slugify(ours.title) == slugify(theirs.title)
    )


def _unite(ours: Lesson, theirs: Lesson) -> str:
    header = _merge_fields({}, ours.full_header(), theirs.full_header())
    for key, values, kept in (
        ("aliases", {ours.id, *ours.aliases, *theirs.aliases}, theirs.id),
        ("also_by", {ours.source, *ours.also_by, *theirs.also_by}, theirs.source),
    ):
        if values - {kept}:
            header[key] = sorted(values - {kept})
    return frontmatter.join(header, theirs.body)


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
        elif key == "updated" and isinstance(our, str) and isinstance(their, str):
            value = max(our, their)
        else:
            value = their
        if value is not _ABSENT:
            merged[key] = value
    return merged
