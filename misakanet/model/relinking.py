"""Point a note's links at the places that its images and other notes get in the repo."""

import re
from collections.abc import Callable
from urllib.parse import quote, unquote

from misakanet.model.outline import unfenced

Relocate = Callable[[str, bool], str | None]
"""From a linked path, and whether it is a `![[wiki]]` embed, to its new path. None keeps it."""

_LINK = re.compile(
    r"(?P<code>`[^`]{1,500}`)"
    r"|!\[\[(?P<embed>[^\[\]|#]{1,300})(?:\|[^\[\]]{0,300})?\]\]"
    r"|\]\((?P<inline><[^<>]{1,600}>|(?:[^()\"]|\([^()]{0,99}\)){1,600}?)(?= [\"']|\))"
    r"|^ {0,3}\[[^\[\]]{1,300}\]:[ \t]*(?P<defined><[^<>]{1,600}>|\S+)"
    r"|(?i:\bsrc=)[\"'](?P<html>[^\"']{1,600})"
)
_URL = re.compile(r"(?i)[a-z][a-z0-9+.-]+:|//")


def relink(body: str, relocate: Relocate) -> str:
    """Code and links to the web stay as they are."""
    if "]" not in body and "src=" not in body.lower():
        return body
    lines = body.split("\n")
    for number, line in unfenced(lines):
        lines[number] = _LINK.sub(lambda found: _relinked(found, relocate), line)
    return "\n".join(lines)


def _relinked(found: re.Match[str], relocate: Relocate) -> str:
    kind = found.lastgroup or "code"
    typed = found[kind].strip(" <>")
    if kind == "code" or _URL.match(typed):
        return found[0]
    path, *suffix = re.split("([#?])", typed, maxsplit=1)
    moved = path and relocate(unquote(path).replace("\\", "/"), kind == "embed")
    if not moved:
        return found[0]
    link = "".join(char if char.isalnum() else quote(char) for char in moved) + "".join(suffix)
    if kind == "embed":
        return f"![{typed.rpartition('/')[2]}]({link})"
    return found[0][: found.start(kind) - found.start()] + link
