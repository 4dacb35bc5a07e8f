"""Change one value in a JSON text and leave every other byte as it was.

Parsing and dumping would re-indent a file that people keep in git, and respell its numbers.
Places are found in a copy of the text whose comments and trailing commas are blanked out.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from misakanet.agents.install import paragraphs
from misakanet.errors import InvalidInput

KeyPath = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_STRING = r'"(?:[^"\\]++|\\.)*+"?'
_COMMENT = re.compile(rf"({_STRING})|//[^\r\n]*|/\*.*?(?:\*/|\Z)", re.DOTALL)
_TRAILING_COMMA = re.compile(rf"({_STRING})|,(?=\s*+[]}}])", re.DOTALL)
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


@dataclass(frozen=True)
class _Item:
    key: str | int
    start: int
    value: int
    end: int


def parse(text: str, allows_comments: bool = False) -> dict[str, Any]:
    """The object in a host's file. A blank file counts as an empty object."""
    text = _plain(text) if allows_comments else text
    try:
        data = json.loads(text) if text.strip() else {}
    except json.JSONDecodeError as error:
        raise InvalidInput(f"it is not plain JSON ({error.msg}, line {error.lineno})") from None
    except (RecursionError, ValueError):
        raise InvalidInput("it nests too deep or holds too long a number") from None
    if not isinstance(data, dict):
        raise InvalidInput("it does not hold a JSON object")
    return data


def put(text: str, path: KeyPath, value: Any) -> str:
    """Set the value at `path`. Missing objects are made, and an index past the end appends."""
    if not _plain(text).strip():
        text = paragraphs.append(text if text.strip() else "", "{}")
    plain = _plain(text)
    opening = _skip(plain, 0)
    for depth, key in enumerate(path):
        items, closing = _items(plain, opening)
        item = _named(items, key)
        if item is None:
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _append(text, opening, items, closing, key, value)
        opening = item.value
    end = _DECODER.raw_decode(plain, opening)[1]
    return text[:opening] + _render(plain, value, _indent_at(text, opening)) + text[end:]


def remove(text: str, path: KeyPath) -> str:
    """Remove the value at `path`, and each container that this leaves with nothing in it."""
    bare, plain = _blanked(_COMMENT, text), _plain(text)
    opening = _skip(plain, 0)
    for key in path[:-1]:
        parent = _named(_items(plain, opening)[0], key)
        assert parent is not None
        opening = parent.value
    items, closing = _items(plain, opening)
    item = _named(items, path[-1])
    assert item is not None
    place, after = items.index(item), _skip(bare, item.end)
    if bare[after] == ",":
        text = text[:after] + text[after + 1 :]
    start = len(text[: item.start].rstrip(" \t\r\n"))
    if place == 0 and len(items) > 1:
        return text[: item.start] + text[_skip(text, item.end) :]
    rest = text[item.end :]
    # What follows must not end up inside the comment that stands before the item.
    if bare[start - 1] == " " and not rest.startswith(("\r", "\n")):
        start = item.start
    before = text[:start]
    if place and bare[after] != ",":
        comma = _skip(bare, items[place - 1].end)
        before = before[:comma] + before[comma + 1 :]
    edited = before + rest
    inside = edited[opening + 1 : closing - (len(plain) - len(edited))]
    if inside.strip():
        return edited
    if len(path) > 1:
        return remove(edited, path[:-1])
    return "" if edited == _plain(edited) else edited


def _append(
    text: str, opening: int, items: list[_Item], closing: int, key: str | int, value: Any
) -> str:
    name = json.dumps(key) + ": " if isinstance(key, str) else ""
    bare, newline = _blanked(_COMMENT, text), paragraphs.newline_of(text)
    # The new member goes after any comments, so that they stay beside what they are about.
    end = len(text[:closing].rstrip(" \t\r\n"))
    if not items:
        outer = _indent_at(text, opening)
        inner = outer + _step(bare)
        member = newline + inner + name + _render(bare, value, inner) + newline + outer
        return text[:end] + member + text[closing:]
    last = items[-1]
    if "\n" in text[opening : items[0].start] or "\n" in text[last.end : closing]:
        indent = _indent_at(text, last.start)
        member = newline + indent + name + _render(bare, value, indent)
    else:
        member = " " + name + json.dumps(value, ensure_ascii=False)
    if "," in bare[last.end : closing]:
        return text[:end] + member + "," + text[end:]
    return text[: last.end] + "," + text[last.end : end] + member + text[end:]


def _plain(text: str) -> str:
    return _blanked(_TRAILING_COMMA, _blanked(_COMMENT, text))


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """The text with spaces for each match that is not a string. Line ends stay."""
    return pattern.sub(lambda found: found[1] or re.sub(r"[^\r\n]", " ", found[0]), text)


def _items(text: str, opening: int) -> tuple[list[_Item], int]:
    """The members of the object or array that opens here, and where it closes."""
    items: list[_Item] = []
    at = _skip(text, opening + 1)
    while text[at] not in "]}":
        start = at
        key: str | int = len(items)
        if text[opening] == "{":
            key, at = _DECODER.raw_decode(text, at)
            at = _skip(text, _skip(text, at) + 1)
        items.append(_Item(key, start, at, _DECODER.raw_decode(text, at)[1]))
        at = _skip(text, items[-1].end)
        if text[at] == ",":
            at = _skip(text, at + 1)
    return items, at


def _named(items: list[_Item], key: str | int) -> _Item | None:
    # Of repeated keys, parsers keep the last.
    return next((item for item in reversed(items) if item.key == key), None)


def _render(text: str, value: Any, indent: str) -> str:
    rendered = json.dumps(value, indent=_step(text), ensure_ascii=False)
    return rendered.replace("\n", paragraphs.newline_of(text) + indent)


def _skip(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    found = _FIRST_INDENT.search(text)
    return found[1] if found else "  "
