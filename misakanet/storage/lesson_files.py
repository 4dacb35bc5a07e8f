"""Lesson files in the work tree."""

import os
import stat
from collections.abc import Container
from pathlib import Path

from misakanet.errors import InvalidInput
from misakanet.files import is_confined
from misakanet.model import frontmatter, layout, limits
from misakanet.model.events import parse_event
from misakanet.model.lesson import Lesson, parse_lesson
from misakanet.model.skill import skill_lesson
from misakanet.model.slug import slugify, with_suffix
from misakanet.model.text import decode, digest


def read_file(root: Path, path: str) -> str:
    """A lesson or event file's text. Raises InvalidInput for one that must be skipped."""
    file = os.path.join(root, path)
    try:
        status = os.lstat(file)
        if not stat.S_ISREG(status.st_mode):
            raise InvalidInput("it is not a regular file")
        if status.st_size > limits.LESSON_BYTES:
            raise InvalidInput("it is over 1 MB")
        with open(file, "rb", buffering=0) as stream:
            return decode(stream.read())
    except OSError as error:
        raise InvalidInput(f"it cannot be read: {error.strerror}") from None


def read_lesson(root: Path, path: str) -> Lesson | None:
    """The lesson or skill version at `path` as it is now. None if it is gone or unreadable."""
    try:
        text = read_file(root, path)
        if layout.is_event(path):
            return skill_lesson(parse_event(path, text), path)
    except InvalidInput:
        return None
    return parse_lesson(path, text)


def render(header: frontmatter.Header, body: str) -> str:
    """A lesson's file. Raises InvalidInput past the limits."""
    text = frontmatter.join(header, body)
    if len(text.encode()) > limits.LESSON_BYTES:
        raise InvalidInput("The lesson would be over 1 MB. Shorten it, or split it in two.")
    if frontmatter.split(text).past_limit:
        raise InvalidInput("The lesson's header would be over 64 KB. Move that text to the body.")
    return text


def new_path(root: Path, top: str, domain: str, title: str, lesson_id: str) -> str:
    """A free path for a new lesson."""
    folder = slugify(domain)
    if not is_confined(root, f"{top}/{folder}/x"):
        folder = f"{folder}-{digest(lesson_id, length=6)}"
    return free_path(root, f"{top}/{folder}/{slugify(title)}.md", lesson_id)


def free_path(root: Path, path: str, seed: str, taken: Container[str] = ()) -> str:
    """`path` or, if that is in use, a sibling named after `seed`."""
    candidate = path
    while candidate in taken or os.path.lexists(root / candidate):
        seed = digest(seed, length=6)
        candidate = with_suffix(path, seed)
    return candidate
