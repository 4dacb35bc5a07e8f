"""What a lesson says about other lessons: in its header, and by Markdown or [[wiki]] link."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from misakanet.model import limits
from misakanet.model.lesson import Lesson, label
from misakanet.model.slug import slugify

_MAX_LINKS = 200
_LISTS = ("see_also", "see-also", "related", "related_lessons", "depends_on", "supersedes")
_CODE = r"(?ms)^[ \t]*(```|~~~).*?(?:^[ \t]*\1|\Z)|`[^`\n]{1,500}`"
_LINK = (
    r"\[\[([^\[\]|#\n]{1,300})[^\[\]\n]{0,300}+\]\]"
    r"|\](?:\(|:)[ ]?(?:<([^<>\n#]{1,300}\.md)|([^\s()<>#?\[\]]{1,600}\.md))(?![\w.])"
)


class Link(NamedTuple):
    reason: str
    """`link`, `translated_from`, `depends_on` or `supersedes`."""
    target: str
    """As it was written: a path, a slug, an id or a title."""
    key: str
    """`link_key(target)`, by which a lesson finds the links that may mean it."""


def link_key(name: str) -> str:
    return slugify(stem(name))


def stem(name: str) -> str:
    return name.rpartition("/")[2].removesuffix(".md")


def links_of(lesson: Lesson) -> list[Link]:
    found = dict.fromkeys(
        (reason, label(target, limits.TITLE_CHARS)) for reason, target in _mentions(lesson)
    )
    named = [(reason, target) for reason, target in found if target][:_MAX_LINKS]
    return [Link(reason, target, link_key(target)) for reason, target in named]


def _mentions(lesson: Lesson) -> Iterator[tuple[str, str]]:
    if lesson.translated_from:
        yield "translated_from", lesson.translated_from
    for key in _LISTS:
        if value := lesson.header.get(key):
            reason = key if key in ("depends_on", "supersedes") else "link"
            for item in value if isinstance(value, list) else re.split("[,，\n]", str(value)):
                # YAML reads an unquoted `[[name]]` as a list in a list, which `label` opens.
                text = label(item, limits.TITLE_CHARS)
                yield from ((reason, target) for target in _targets(text) or [text])
    if "[[" in lesson.body or ".md" in lesson.body:
        yield from (("link", target) for target in _targets(re.sub(_CODE, " ", lesson.body)))


def _targets(text: str) -> list[str]:
    targets = []
    for wiki, bracketed, plain in re.findall(_LINK, text):
        if "%" in plain:
            from urllib.parse import unquote

            plain = unquote(plain)
        if "://" not in (target := wiki or bracketed or plain):
            targets.append(target)
    return targets
