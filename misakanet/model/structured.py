"""JSON and YAML from untrusted files, within the limits on depth and size."""

import json
import re
from functools import cache
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.model import limits
from misakanet.model.text import encodable


class Malformed(InvalidInput):
    """The text is not valid JSON or YAML."""


class TooComplex(InvalidInput):
    """The text is valid, but nests or expands past a limit."""

    def __init__(self) -> None:
        super().__init__(
            f"it nests deeper than {limits.NESTING_DEPTH} levels "
            f"or expands to more than {limits.YAML_VALUES:,} values"
        )


_JSON = json.JSONDecoder(strict=False, parse_constant=str)


def plain(value: Any, depth: int = 0) -> Any:
    """A copy of `value` that JSON and UTF-8 can hold."""
    if isinstance(value, str):
        return encodable(value)
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if abs(value) < float("inf") else str(value)
    if depth >= limits.NESTING_DEPTH:
        raise TooComplex
    if isinstance(value, dict):
        return {encodable(str(key)): plain(item, depth + 1) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item, depth + 1) for item in value]
    return encodable(str(value))


def json_prefix(text: str, start: int = 0) -> tuple[Any, int]:
    """The JSON value that begins at `start`, and where it ends."""
    try:
        value, end = _JSON.raw_decode(text, start)
    except RecursionError:
        raise TooComplex from None
    except ValueError as error:
        raise Malformed(str(error)) from None
    return plain(value), end


def load_json(text: str) -> Any:
    value, end = json_prefix(text, len(text) - len(text.lstrip()))
    if text[end:].strip():
        raise Malformed(f"unexpected text after the JSON value, at character {end}")
    return value


def load_yaml(text: str) -> Any:
    """Parse YAML. `no`, `1.10`, `007` and dates stay the text that was typed."""
    import yaml

    text = _with_plain_spaces(text)
    try:
        _check_size(text)
        return plain(yaml.load(text, _loader()))
    except yaml.MarkedYAMLError as error:
        # Only the position: the line itself may hold a secret.
        where = f" at line {error.problem_mark.line + 1}" if error.problem_mark else ""
        line = text.split("\n")[error.problem_mark.line :][:1] if error.problem_mark else []
        tabbed = line and re.match(r" *\t", line[0])
        problem = "it mixes tabs and spaces to indent" if tabbed else error.problem
        raise Malformed(f"{problem}{where}") from None
    except (yaml.YAMLError, ValueError, KeyError, IndexError, AttributeError):
        raise Malformed("it holds a character or a tagged value that YAML cannot read") from None


def load_toml(text: str) -> dict[str, Any]:
    """Parse TOML. Dates become text."""
    import tomllib

    try:
        return dict(plain(tomllib.loads(text)))
    except RecursionError:
        raise TooComplex from None
    except ValueError as error:
        # Only the position: the line itself may hold a secret.
        where = re.search(r"at line \d+", str(error))
        raise Malformed(f"TOML cannot read it {where[0] if where else 'to its end'}") from None


def load(text: str) -> Any:
    """Parse a JSON or YAML file, also as it comes when pasted from a chat or a web page."""
    lines = text.strip().split("\n")
    if lines[0].startswith("```") and lines[-1] == "```":
        text = "\n".join(["", *lines[1:-1]])  # Errors keep their line numbers.
    uncommented = re.sub(r"(?m)^[ \t]*//.*", "", text)
    try:
        return load_json(uncommented)
    except Malformed as json_error:
        is_json = uncommented.lstrip().startswith(("{", "["))
        try:
            # As YAML, JSON may also have `#` comments and trailing commas.
            return load_yaml(uncommented if is_json else text)
        except Malformed as yaml_error:
            raise json_error if is_json else yaml_error from None


def _with_plain_spaces(text: str) -> str:
    """YAML takes only spaces as indentation and after a key. Editors and web pages give others."""
    if "\t" in text and not re.search(r"(?m)^ +[^\s]", text):
        # With no line indented by spaces, a tab's width cannot change the meaning.
        text = re.sub(
            r"(?m)^\t+(?=[ ]*(?:-|[^\s:]{1,100}:))", lambda tabs: "  " * len(tabs[0]), text
        )
    if "\xa0" in text or "\u3000" in text:
        start = r"(?m)^[ \xa0\u3000-]*+(?:[\w.-]++:[ \xa0\u3000]*)?"
        text = re.sub(start, lambda found: re.sub("[\xa0\u3000]", " ", found[0]), text)
    return text


def _check_size(text: str) -> None:
    """Measure what the document would expand to, before anything is built."""
    import yaml

    total = 0
    sizes: dict[str | None, int] = {}
    opened: list[tuple[str | None, int]] = []
    for event in yaml.parse(text, _loader()):
        if isinstance(event, yaml.AliasEvent):
            total += sizes.get(event.anchor, limits.YAML_VALUES)
        elif isinstance(event, yaml.ScalarEvent):
            # An alias of a long string costs its length each time that it is written out.
            sizes[event.anchor] = 1 + len(event.value) // 256
            total += sizes[event.anchor]
        elif isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, total))
            total += 1
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = total - before
        if total > limits.YAML_VALUES or len(opened) > limits.NESTING_DEPTH:
            raise TooComplex


@cache
def _loader() -> Any:
    import yaml

    base = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
    loader: Any = type("Loader", (base,), {"yaml_implicit_resolvers": {}})
    for tag, pattern in (
        ("null", r"~|null|Null|NULL|"),
        ("bool", r"true|false"),
        ("int", r"0|-?[1-9][0-9]{0,17}"),
        ("float", r"-?(?:0|[1-9][0-9]{0,6})\.[0-9]{0,3}[1-9]"),
        ("merge", r"<<"),
    ):
        loader.add_implicit_resolver(
            f"tag:yaml.org,2002:{tag}", re.compile(f"(?:{pattern})$"), None
        )
    return loader
