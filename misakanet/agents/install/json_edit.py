"""Change one value in a JSON text and leave every other byte as it was.

Parsing and dumping would re-indent a file that people keep in git, and respell its numbers.
"""

import json
import re
from dataclasses import dataclass
from typing import Any

from misakanet.agents.install.paragraphs import newline_of
from misakanet.errors import InvalidInput

KeyPath = tuple[str | int, ...]

_DECODER = json.JSONDecoder()
_SPACE = re.compile(r"[ \t\r\n]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


@dataclass(frozen=True)
class _Item:
    key: str | int
    start: int
    value: int
    end: int


def parse(text: str) -> dict[str, Any]:
    """The object in a host's file. A blank file counts as an empty object."""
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
    text = text if text.strip() else "{}\n"
    opening = _skip(text, 0)
    for depth, key in enumerate(path):
        items, closing = _items(text, opening)
        item = _named(items, key)
        if item is None:
            for inner in reversed(path[depth + 1 :]):
                value = {inner: value} if isinstance(inner, str) else [value]
            return _append(text, opening, items, closing, key, value)
        opening = item.value
    end = _DECODER.raw_decode(text, opening)[1]
    return text[:opening] + _render(text, value, _indent_at(text, opening)) + text[end:]


def remove(text: str, path: KeyPath) -> str:
    """Remove the value at `path`, and each container that this leaves empty."""
    if not path:
        return ""
    opening = _skip(text, 0)
    for key in path[:-1]:
        parent = _named(_items(text, opening)[0], key)
        assert parent is not None
        opening = parent.value
    items = _items(text, opening)[0]
    item = _named(items, path[-1])
    assert item is not None
    if len(items) == 1:
        return remove(text, path[:-1])
    place = items.index(item)
    if place:
        return text[: items[place - 1].end] + text[item.end :]
    return text[: item.start] + text[items[1].start :]


def _append(
    text: str, opening: int, items: list[_Item], closing: int, key: str | int, value: Any
) -> str:
    name = json.dumps(key) + ": " if isinstance(key, str) else ""
    if not items:
        outer = _indent_at(text, opening)
        inner, newline = outer + _step(text), newline_of(text)
        member = newline + inner + name + _render(text, value, inner) + newline + outer
        return text[: opening + 1] + member + text[closing:]
    last = items[-1]
    if "\n" in text[opening : items[0].start]:
        indent = _indent_at(text, last.start)
        member = newline_of(text) + indent + name + _render(text, value, indent)
    else:
        member = " " + name + json.dumps(value, ensure_ascii=False)
    return text[: last.end] + "," + member + text[last.end :]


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
    return rendered.replace("\n", newline_of(text) + indent)


def _skip(text: str, at: int) -> int:
    found = _SPACE.match(text, at)
    return found.end() if found else at


def _indent_at(text: str, at: int) -> str:
    line = text[text.rfind("\n", 0, at) + 1 : at]
    return line[: len(line) - len(line.lstrip(" \t"))]


def _step(text: str) -> str:
    found = _FIRST_INDENT.search(text)
    return found[1] if found else "  "
