"""Add or remove one entry in a YAML text, and keep the rest, comments included.

Each edit is made in the text and then parsed, and is refused unless it means just what was asked.
"""

import json
from copy import deepcopy
from typing import Any

import yaml

from misakanet.agents.install import paragraphs
from misakanet.errors import InvalidInput

Keys = tuple[str, ...]


def parse(text: str) -> dict[str, Any]:
    try:
        data = yaml.safe_load(text.encode("utf-8", "replace"))
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        mark = getattr(error, "problem_mark", None)
        where = f" (line {mark.line + 1})" if mark else ""
        raise InvalidInput(f"it is not valid YAML{where}") from None
    if not isinstance(data, dict | None):
        raise InvalidInput("it does not hold a YAML mapping")
    return data or {}


def value_at(text: str, keys: Keys) -> Any:
    value: Any = parse(text)
    for depth, key in enumerate(keys):
        if not isinstance(value, dict | None):
            raise InvalidInput(f"its `{'.'.join(keys[:depth])}` is not a mapping")
        value = (value or {}).get(key)
    return value


def add(text: str, keys: Keys, entry: dict[str, Any] | list[str]) -> str:
    """Put a new key, or a new item, first in the collection at `keys`. Missing ones are made."""
    present = value_at(text, keys)
    joined: list[str] | dict[str, Any]
    if isinstance(entry, list) and isinstance(present, list | None):
        joined = entry + (present or [])
    elif isinstance(entry, dict) and isinstance(present, dict | None):
        joined = entry | (present or {})
    else:
        kind = "list" if isinstance(entry, list) else "mapping"
        raise InvalidInput(f"its `{'.'.join(keys)}` is not a {kind}")
    trail = _trail(text, keys)
    for key in reversed(keys[len(trail) :]):
        entry = {key: entry}
    return _checked(_inserted(text, trail, entry), _with(parse(text), keys, joined))


def remove(text: str, keys: Keys, name: str) -> str:
    """Take a key or an item out of the collection at `keys`, and that too if nothing is left."""
    present, trail = value_at(text, keys), _trail(text, keys)
    if len(trail) < len(keys):
        raise _too_intricate()
    is_last = len(present) == 1
    if is_last and not (trail and _has_comment(text, *trail[0])):
        return remove(text, keys[:-1], keys[-1]) if keys else _without_last(text)
    node = trail[-1][1] if trail else _compose(text)
    spans = [each if isinstance(each, tuple) else (each, each) for each in node.value]
    place = next((at for at, (first, _) in enumerate(spans) if first.value == name), None)
    if place is None:
        raise _too_intricate()
    start, end = spans[place][0].start_mark.index, _end(spans[place][1])
    if node.flow_style:
        if place + 1 < len(spans):
            edited = text[:start] + text[end:].partition(",")[2].lstrip(" ")
        else:
            edited = text[: _end(spans[place - 1][1]) if place else start] + text[end:]
    else:
        edited = _without_lines(text, start, end, is_paragraph=not keys)
    rest = deepcopy(present)
    rest.remove(name) if isinstance(rest, list) else rest.pop(name)
    return _checked(edited, _with(parse(text), keys, rest if rest or node.flow_style else None))


def _has_comment(text: str, key: yaml.Node, value: yaml.Node) -> bool:
    return "#" in text[key.start_mark.index : _line_end(text, _end(value))]


def _inserted(text: str, trail: list[tuple[yaml.Node, Any]], entry: Any) -> str:
    key, node = trail[-1] if trail else (None, _compose(text))
    if getattr(node, "flow_style", False):
        at = node.start_mark.index + 1
        return text[:at] + json.dumps(entry)[1:-1] + ", " * bool(node.value) + text[at:]
    lines = yaml.safe_dump(entry, allow_unicode=True, sort_keys=False, width=10**6).splitlines()
    if key is None:
        return paragraphs.append(text, "\n".join(lines))
    if isinstance(node, yaml.ScalarNode):
        # It is null, which may be spelt out.
        text = text[: key.end_mark.index] + ":" + text[node.end_mark.index :]
        column = key.start_mark.column + 2
    else:
        column = node.start_mark.column
    at, newline = _line_end(text, key.end_mark.index), paragraphs.newline_of(text)
    return text[:at] + "".join(newline + " " * column + line for line in lines) + text[at:]


def _without_last(text: str) -> str:
    root = _compose(text)
    start = root.start_mark.index
    return _checked(_without_lines(text, start, _end(root), is_paragraph=True), {})


def _without_lines(text: str, start: int, end: int, *, is_paragraph: bool) -> str:
    start, end = text.rfind("\n", 0, start) + 1, _line_end(text, end)
    if is_paragraph and (not start or text[:start].endswith(("\n\n", "\n\r\n"))):
        return paragraphs.cut(text, start, end)
    return text[:start].removesuffix("\n").removesuffix("\r") + text[end:]


def _trail(text: str, keys: Keys) -> list[tuple[yaml.Node, Any]]:
    """The key and the value at each step of `keys`, as far as they exist."""
    trail, node = [], _compose(text)
    for key in keys:
        pairs = node.value if isinstance(node, yaml.MappingNode) else []
        if not (pair := next((pair for pair in reversed(pairs) if pair[0].value == key), None)):
            break
        trail.append(pair)
        node = pair[1]
    return trail


def _compose(text: str) -> Any:
    # Each byte that is not UTF-8 becomes one question mark, so places stay the same.
    return yaml.compose(text.encode("utf-8", "replace").decode(), yaml.SafeLoader)


def _end(node: Any) -> int:
    """Where its last value ends. A block's own mark lies past the comments that follow it."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.index)


def _line_end(text: str, at: int) -> int:
    end = text.find("\n", at)
    return len(text) if end < 0 else end - text.endswith("\r", 0, end)


def _with(data: Any, keys: Keys, value: Any) -> Any:
    if not keys:
        return value
    return (data or {}) | {keys[0]: _with((data or {}).get(keys[0]), keys[1:], value)}


def _checked(text: str, expected: Any) -> str:
    try:
        if parse(text) == expected:
            return text
    except (InvalidInput, RecursionError):
        pass
    raise _too_intricate()


def _too_intricate() -> InvalidInput:
    return InvalidInput(
        "an edit would change other values too. The usual causes are anchors, merges, a `...` "
        "line and a missing line feed at its end"
    )
