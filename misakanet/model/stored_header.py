"""Split a file into header and body as every release of format 1 does.

Revs are hashes of this reading, and votes and verdicts name revs. So what it gives for a file must
never change. A better reading goes in `frontmatter`, which builds on it.
"""

import re
from typing import Any, NamedTuple

from misakanet.model import limits
from misakanet.model.patterns import lazy_pattern
from misakanet.model.structured import Malformed, TooComplex, json_prefix, load_json, load_yaml
from misakanet.model.text import printable

Header = dict[str, Any]

FIRST_KEYS = ("title", "domain", "source", "status", "tags", "created", "updated")
_KNOWN_KEYS = frozenset((*FIRST_KEYS, "id"))
_SKILL_KEYS = frozenset(("name", "description"))
_OPEN = lazy_pattern(r"---[ \t]*\n")
_CLOSE = lazy_pattern(r"^(?:---|\.\.\.)[ \t]*$", re.MULTILINE)
_JSON_OPEN = lazy_pattern(r"(---\s*)?(?=\{)")
_JSON_CLOSE = lazy_pattern(r"\s*---[ \t]*(?:\n|\Z)")
_FIELD = lazy_pattern(r"""[ \t{]*["']?([^\W\d][\w-]{0,63})["']?[ \t]*[:：](.*)""")


class Parts(NamedTuple):
    header: Header
    body: str
    warning: str = ""
    past_limit: bool = False


def split_stored(text: str) -> Parts:
    """Never raises: a header that cannot be read costs a warning, and stays in the body."""
    try:
        first = _leading_header(text)
        if first is None:
            return Parts({}, text)
        # `join` always writes these two, so a body that merely looks like a header stays a body.
        if "id" in first.header and "tags" in first.header:
            return first
        second = _leading_header(first.body)
    except TooComplex as error:
        return Parts({}, text, f"its header was ignored: {error}", past_limit=True)
    if second is None or "title" not in second.header:
        return first
    return Parts(_fill(first.header, second.header), second.body, first.warning or second.warning)


def _leading_header(text: str) -> Parts | None:
    text = text.lstrip()
    return _json_header(text) or _fenced_header(text)


def _json_header(text: str) -> Parts | None:
    opening = _JSON_OPEN.match(text)
    if not opening:
        return None
    try:
        header, end = json_prefix(text, opening.end())
    except Malformed:
        return None
    closing = _JSON_CLOSE.match(text, end)
    fenced = bool(opening[1] and closing)
    if not fenced and (not _KNOWN_KEYS & header.keys() or (opening[1] and _CLOSE.search(text))):
        return None
    if end > limits.HEADER_BYTES:
        return _too_large(text)
    return Parts(_unfold(header), text[closing.end() if closing else end :])


def _fenced_header(text: str) -> Parts | None:
    opening = _OPEN.match(text)
    closing = opening and _CLOSE.search(text, opening.end())
    if not opening or not closing:
        return None
    block, body = text[opening.end() : closing.start()], text[closing.end() :]
    if len(block) > limits.HEADER_BYTES:
        return _too_large(text)
    embedded: Header = {}
    lines = []
    for line in (printable(block) if "\x1b" in block else block).split("\n"):
        if line.startswith('{"') and (found := _json_object(line)) is not None:
            embedded = _fill(embedded, found)
        else:
            lines.append(line)
    warning = ""
    try:
        header = load_yaml("\n".join(lines)) or {}
    except Malformed as error:
        header = _by_line(lines)
        warning = f"its header is not valid ({error}), so it was read line by line"
        if not (_KNOWN_KEYS | _SKILL_KEYS) & (header.keys() | embedded.keys()):
            return Parts({}, text, f"its header is not valid ({error}), so it was read as text")
    if not isinstance(header, dict):
        # To YAML, `title：x` and `title:x` are prose, like the text between two horizontal rules.
        header = _by_line(lines)
        if "title" not in header or not _FIELD.match(block.lstrip()):
            return None
    return Parts(_fill(_unfold(header), embedded), body, warning)


def _too_large(text: str) -> Parts:
    size = limits.HEADER_BYTES // 1024
    return Parts({}, text, f"its header was ignored: it is over {size} KB", past_limit=True)


def _json_object(text: str) -> Header | None:
    try:
        value = load_json(text)
    except Malformed:
        return None
    return value if isinstance(value, dict) else None


def _by_line(lines: list[str]) -> Header:
    """Read `key: value` lines of a block that no parser accepts, such as `title: a: b`."""
    is_json = "".join(lines).lstrip().startswith("{")
    if is_json:
        # One field a line. A string's own quotes are escaped, so this never cuts one.
        block = "\n".join(lines).strip().removesuffix("}")
        lines = re.sub(r',[ \t]*+(?="[\w-]{1,64}"[ \t]*:)', ",\n", block).split("\n")
    fields: list[tuple[str, list[str]]] = []
    for line in lines:
        field = _FIELD.match(line)
        if field and (is_json or not line[0].isspace()):
            fields.append((field[1], [field[2].strip()]))
        elif fields and line.strip() != "}":
            fields[-1][1].append(line.replace("\t", "  "))
    header: Header = {}
    for key, parts in fields:
        raw = "\n".join(parts).strip(" ").rstrip()
        if is_json:
            if key in header:
                continue  # The same name again is a nested object's.
            raw = raw.removesuffix(",")
            raw += "]" if raw.startswith("[") and not raw.endswith("]") else ""
        try:
            header[key] = load_yaml(f"value: {raw}")["value"]
        except Malformed:
            quoted = len(raw) > 1 and raw[0] == raw[-1] and raw[0] in "\"'"
            header[key] = raw[1:-1] if quoted else raw
    return header


def _unfold(header: Header) -> Header:
    """Recover a JSON line that an old tool stored as the key `{"title"` and a string value."""
    for key in ("Title", "Domain", "Source", "Status", "Tags", "Created", "Updated"):
        for typed in (key, key.upper()):
            if typed in header:
                header.setdefault(key.lower(), header.pop(typed))
    for key in [key for key in header if key.startswith('{"')]:
        found = _json_object(f'{key}: "{header[key]}')
        if found is not None:
            del header[key]
            header = _fill(header, found)
    return header


def _fill(first: Header, second: Header) -> Header:
    """The first header decides; the second fills its gaps. A second title stays searchable."""
    merged = first | {key: value for key, value in second.items() if not first.get(key)}
    if second.get("title") and second["title"] != merged["title"]:
        merged.setdefault("alt_title", second["title"])
    return merged
