"""Change one table in a TOML text and keep the rest, comments included."""

import re
import tomllib
from typing import Any

import tomlkit
from tomlkit.exceptions import TOMLKitError

from misakanet.agents.install import paragraphs
from misakanet.errors import InvalidInput

_NEXT_TABLE = re.compile(r"^[ \t]*\[", re.MULTILINE)
_VALUE_LINE = re.compile(r"^[ \t]*[^#\s][^\r\n]*", re.MULTILINE)


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise InvalidInput(f"it is not valid TOML ({error})") from None


def put(text: str, section: str, name: str, values: dict[str, Any]) -> str:
    """Set these keys of the table `section.name`, and keep its other keys."""
    expected = parse(text)
    known = name in expected.get(section, {})
    expected.setdefault(section, {}).setdefault(name, {}).update(values)
    if not known:
        lines = [f"[{section}.{name}]"]
        lines += [f"{key} = {_inline(value).as_string()}" for key, value in values.items()]
        appended = paragraphs.append(text, "\n".join(lines))
        if _means(appended, expected):
            return appended
    document = _document(text)
    if known:
        for key, value in values.items():
            document[section][name][key] = _inline(value)
    else:
        document[section][name] = _inline(values)
    return _checked(tomlkit.dumps(document), expected)


def remove(text: str, section: str, name: str) -> str:
    """Remove the table `section.name` and the tables inside it."""
    expected = parse(text)
    del expected[section][name]
    # By lines first, because tomlkit drops the comments that follow a table along with it.
    header = re.compile(rf'^[ \t]*\[ *{section} *\. *"?{name}"? *[\].]', re.MULTILINE)
    rest = text
    while found := header.search(rest):
        following = _NEXT_TABLE.search(rest, found.end())
        end = following.start() if following else len(rest)
        lines = list(_VALUE_LINE.finditer(rest, found.start(), end))
        rest = paragraphs.cut(rest, found.start(), lines[-1].end())
    if _means(rest, expected, section):
        return rest
    document = _document(text)
    del document[section][name]
    return _checked(tomlkit.dumps(document), expected, section)


def _inline(value: Any) -> Any:
    if not isinstance(value, dict):
        return tomlkit.item(value)
    table = tomlkit.inline_table()
    table.update({key: _inline(item) for key, item in value.items()})
    return table


def _document(text: str) -> Any:
    try:
        return tomlkit.parse(text)
    except TOMLKitError as error:
        raise InvalidInput(f"it cannot be edited safely ({error})") from None


def _means(text: str, expected: dict[str, Any], optional: str = "") -> bool:
    """Whether the text holds just the expected data. An empty `optional` table may be absent."""
    try:
        data = tomllib.loads(text)
    except ValueError:
        return False
    return (({optional: {}} if optional else {}) | data) == expected


def _checked(text: str, expected: dict[str, Any], optional: str = "") -> str:
    if not _means(text, expected, optional):
        raise InvalidInput("it cannot be edited without changing its other settings")
    return text
