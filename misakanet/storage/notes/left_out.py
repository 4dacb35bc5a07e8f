"""Why a file was not imported."""

from pathlib import Path
from typing import NamedTuple

from misakanet.model.text import encodable, one_line

CAUSES = {
    "refused": "refused",
    "image": "a linked image that cannot be kept",
    "ignored": "ignored by git",
    "contents": "only a table of contents",
    "template": "an empty template",
    "outside": "not a lesson of that knowledge repo",
    "archived": "in _archive",
    "hidden": "hidden",
    "packages": "part of installed packages",
    "link": "a symbolic link",
    "store": "already in this knowledge repo",
    "other": "neither Markdown nor a linked image",
}
"""By the name that --json gives. Those that most need a look come first."""


class LeftOut(NamedTuple):
    path: str
    """A folder's ends with `/`."""
    cause: str
    """A key of `CAUSES`."""
    reason: str
    """A sentence that names the path."""
    files: int = 1


def left_out(path: Path, cause: str, reason: str = "", files: int | None = None) -> LeftOut:
    """With `files`, the path is a folder that holds so many."""
    shown = one_line(encodable(str(path))) + ("" if files is None else "/")
    reason = encodable(reason) or f"{shown} is {CAUSES[cause]}."
    return LeftOut(shown, cause, reason, 1 if files is None else files)
