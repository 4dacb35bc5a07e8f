"""Where a lesson applies: operating systems and tools' version ranges.

The header's `applies` is a list such as `["linux", "macos", "node>=18,<21"]`. Any one of its
systems will do, and every tool's range must hold. `written_on` is only a hint for the reader.
"""

import operator
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import fold_case, one_line

SYSTEMS = {"linux": "Linux", "wsl": "WSL", "macos": "macOS", "windows": "Windows"}
UNKNOWN = "unknown"
"""The system of a caller on another machine that did not name it."""
MAX_CONDITIONS = 16

_SYSTEM_ALIASES = {"mac": "macos", "osx": "macos", "darwin": "macos", "win": "windows"}
_SYSTEM_ALIASES |= {"win32": "windows", "wsl1": "wsl", "wsl2": "wsl"}
_TOOL_ALIASES = {"nodejs": "node", "node.js": "node", "python3": "python", "golang": "go"}
_SPELLINGS = {"node": r"node(?:\.?js)?", "rust": "rustc?", "java": "java|(?:open)?jdk"}
_COMPARE = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
_VERSION = r"[0-9]{1,9}(?:\.[0-9]{1,9}){0,3}"
_BOUND = lazy_pattern(rf" ?(>=|<=|==|!=|>|<|=)? ?v?({_VERSION})(?:\.[x*])?")
_TOOL = lazy_pattern(r"[a-z@][a-z0-9@/_.+#-]{0,63}")
# A comma starts a new condition unless a further bound of the same tool follows.
_SEPARATOR = lazy_pattern(r"[,;、](?! ?[<>=!])")
_LONGEST = 400
_TEXT_CHARS = 20_000

Version = tuple[int, ...]


class _Range(NamedTuple):
    tool: str
    bounds: tuple[tuple[str, Version], ...]

    def __str__(self) -> str:
        return self.tool + ",".join(sign + _dotted(limit) for sign, limit in self.bounds)

    def admits(self, version: Version) -> bool:
        """Versions are compared as far as both go, so `==3.11` and `<=3.11` admit 3.11.4."""
        for sign, limit in self.bounds:
            too_vague = len(version) < len(limit) and limit[: len(version)] == version
            if not too_vague and not _COMPARE[sign](version[: len(limit)], limit):
                return False
        return True


def parse_applies(values: Iterable[str]) -> list[str]:
    """Check conditions as a person typed them, and give the form that a header holds."""
    conditions: dict[str, None] = {}
    for value in values:
        for text in _split(value) if len(value) <= _LONGEST else [value]:
            condition = _parse(text)
            if condition is None:
                raise InvalidInput(
                    f"`{one_line(text, 60)}` does not say where a lesson applies. Give a system "
                    f"({', '.join(SYSTEMS)}) or a tool's versions, such as 'node>=18,<21'."
                )
            conditions[str(condition)] = None
        if len(conditions) > MAX_CONDITIONS:
            raise InvalidInput(
                f"A lesson takes at most {MAX_CONDITIONS} conditions. Put the rest in its text."
            )
    return list(conditions)


def parse_system(name: str) -> str:
    """A system as a caller typed it. Empty means unknown."""
    system = _parse(fold_case(name[:_LONGEST])) if name else UNKNOWN
    if not isinstance(system, str):
        raise InvalidInput(f"{one_line(name, 40)!r} is no system. Use {', '.join(SYSTEMS)}.")
    return system


def describe(header: Mapping[str, Any]) -> str:
    """A few words for a hit, such as `for WSL, node>=18`. Empty if the header says nothing."""
    systems, ranges, origin = setting_of(header)
    parts = [" or ".join(systems), *ranges] if systems else ranges
    text = "for " + ", ".join(parts) if parts else ""
    if origin:
        text = f"{text}, written on {origin}".removeprefix(", ")
    return one_line(text, 120)


def setting_of(header: Mapping[str, Any]) -> tuple[list[str], list[str], str]:
    """The names of its systems, its tools' versions and, if it names no system, its writer's."""
    systems, ranges = _read(header)
    written = header.get("written_on")
    origin = _parse(fold_case(written[:20])) if isinstance(written, str) else None
    writers = SYSTEMS[origin] if isinstance(origin, str) and not systems else ""
    return [SYSTEMS[name] for name in systems], list(map(str, ranges)), writers


def mismatch(header: Mapping[str, Any], os: str, text: str) -> str:
    """Why the lesson does not fit a machine running `os` that printed `text`. Empty if it may.

    Versions come from `text` alone: a shared file never gets to name a command to run.
    """
    systems, ranges = _read(header)
    fits = os == UNKNOWN or os in systems or (os == "wsl" and "linux" in systems)
    if systems and not fits:
        wanted = " or ".join(SYSTEMS[name] for name in systems)
        return f"for {wanted}, and this is {SYSTEMS.get(os, os)}"
    for wanted_range in ranges:
        seen = _versions(wanted_range.tool, text)
        if seen and not any(map(wanted_range.admits, seen)):
            return f"for {wanted_range}, and this is {wanted_range.tool} {_dotted(seen[0])}"
    return ""


def _split(value: str) -> list[str]:
    text = fold_case(value).replace("≥", ">=").replace("≤", "<=")
    return [part.strip() for part in _SEPARATOR.split(text) if part.strip()]


def _parse(text: str) -> str | _Range | None:
    system = _SYSTEM_ALIASES.get(text, text)
    if system in SYSTEMS:
        return system
    tool = _TOOL.match(text)
    if not tool or len(text) > _LONGEST:
        return None
    bounds: list[tuple[str, Version]] = []
    at = tool.end()
    while at < len(text):
        bound = _BOUND.match(text, at + (text[at] == "," and bool(bounds)))
        if not bound or (bounds and not bound[1]):
            return None
        bounds.append((bound[1] if bound[1] in _COMPARE else "==", _numbers(bound[2])))
        at = bound.end()
    return _Range(_TOOL_ALIASES.get(tool[0], tool[0]), tuple(bounds)) if bounds else None


def _read(header: Mapping[str, Any]) -> tuple[list[str], list[_Range]]:
    """The conditions in a header. Whatever else a shared file holds there is skipped."""
    value = header.get("applies")
    if not value:
        return [], []
    items = value[:MAX_CONDITIONS] if isinstance(value, list | tuple) else [value]
    texts = [item for item in items if isinstance(item, str) and len(item) <= _LONGEST]
    # Joined, because YAML reads `[node>=18,<21]` as two items.
    parsed = list(dict.fromkeys(map(_parse, _split(",".join(texts)))))[:MAX_CONDITIONS]
    return (
        [item for item in parsed if isinstance(item, str)],
        [item for item in parsed if isinstance(item, _Range)],
    )


def _versions(tool: str, text: str) -> list[Version]:
    """Versions of a tool that the text shows: `Node.js v20.1.0`, `python3.11/`, `vite@5.0`."""
    if len(text) > _TEXT_CHARS:
        text = text[: _TEXT_CHARS // 2] + "\n" + text[-_TEXT_CHARS // 2 :]
    name = _SPELLINGS.get(tool, re.escape(tool))
    # A number with no dot is more often a count or an exit code, unless a `v` or `@` marks it.
    pattern = (
        rf"(?<![\w-])(?:{name})(?:[ /@:_-]|==|: )?(?:version:? \"?)?v?"
        rf"((?<=[v@]){_VERSION}|(?=[0-9]+\.[0-9]){_VERSION})"
    )
    return [_numbers(found) for found in re.findall(pattern, text, re.IGNORECASE)]


def _numbers(text: str) -> Version:
    return tuple(map(int, text.split(".")))


def _dotted(version: Version) -> str:
    return ".".join(map(str, version))
