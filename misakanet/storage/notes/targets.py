"""The path in the repo that an imported file asks for."""

import os
from collections.abc import Sequence

from misakanet.model import layout
from misakanet.model.slug import portable
from misakanet.model.text import encodable
from misakanet.redaction.redact import redact


def note_target(top: str, parts: Sequence[str]) -> str:
    """`parts` is the path below the imported folder. Names that no lesson may have are changed."""
    stem = _name(os.path.splitext(parts[-1])[0])
    stem = stem if layout.is_lesson_name(f"{stem}.md") else f"{stem}-lesson"
    return "/".join((top, *map(_folder, parts[:-1]), f"{stem}.md"))


def image_target(top: str, parts: Sequence[str]) -> str:
    stem, suffix = os.path.splitext(parts[-1])
    return "/".join((top, *map(_folder, parts[:-1]), _name(stem) + suffix))


def _folder(name: str) -> str:
    name = _name(name)
    return f"{name}-notes" if layout.is_skipped_folder(name) else name


def _name(name: str) -> str:
    return portable(redact(encodable(name))[0].lstrip(".") or "_")
