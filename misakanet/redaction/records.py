"""Secrets whose name is in one field and whose value is in another."""

from collections.abc import Iterator

from misakanet.redaction.extent import Source, Value
from misakanet.redaction.names import Name
from misakanet.redaction.randomness import pattern
from misakanet.redaction.values import QUOTE, Place, Span

_REACH = 300
_NAME_FIELD = r"[a-z_]{0,12}(?:name|key)|id|type|variable|output|var|env|param(?:eter)?|label|k"
# What stands before a name that is itself a field's value. It may be the end of a path.
_NAMED = (
    rf"(?i)(?<![a-z])(?:{_NAME_FIELD}|-n|set)(?:{QUOTE})?(?:[ ]*[:=>][ ]*|[ ]+)"
    rf"(?:{QUOTE})?[\w/:.-]*$"
)
_VALUE_FIELD = (
    r"(?i)(?<![a-z_-])(?:--|-)?(?:(?:parameter|default|string|secret|current|option)[_-]?)?"
    rf"(?:value|val|default|content|body|secret-string)"
    rf"(?:(?:{QUOTE})?[ ]*[:=][ ]*|>|[ ]+)|<string>"
)
_RECORD_END = (
    r"(?i)[}¦]|/>|\n[ \t]*(?:- |\n|\[)|</(?:property|setting|entry|param\w*)>|valueFrom"
    rf"|(?<![a-z_])(?:name|key|parameterkey)(?:{QUOTE})?[ ]*[:=]|<(?:name|key)>"
)
_VALUE_THEN_NAME = (
    r"""(?i)value"?[ ]?[:=][ ]*(?=(?:"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+'|[^\s"']\S*+)[,\s]*+"""
    rf"""(?:"?\w+"?[ ]?[:=][ ]*"?\w*"?[,\s]++){{0,3}}"""
    rf""""?(?:{_NAME_FIELD})"?[ ]*[:=][ ]*["']?[\w/:.-]*$)"""
)
_CONTENT = r"""["'][^<>\n]{0,60}>([^<\n]{6,4000})</"""
_RECORD_START = r"(?s).*(?:[{}¦]|<(?=\w+ )|(?:^|\n)[ \t]*(?:- |\n))"


def value_in_record(source: Source, name: Name) -> Iterator[Span]:
    """The value field that belongs to a name, after it or before it."""
    text = source.text
    before = source.line_before(name.start, 60)
    is_named = bool(pattern(_NAMED).search(before))
    if is_named and (content := pattern(_CONTENT).match(text, name.end)):
        yield from _judged(source, name, Value(content[1], content.start(1)))
        return
    # A name may also open a record of its own, as in `"password": {"value": ...}`.
    opens = pattern(r"""["']?[ ]?[:=]?[ ]?(?:\{|\n(?=[ ]+[a-z]+:))""").match(text, name.end)
    if not (is_named or opens):
        return
    field = pattern(_VALUE_FIELD).search(text, name.end, name.end + _REACH)
    if field and not pattern(_RECORD_END).search(text, name.end, field.start() + 1):
        between = text[name.end : field.start()]
        if is_named or "{" in between or _is_nested(before, between):
            yield from _field(source, name, field.start(), field.end())
            return
    if is_named:
        earliest = max(0, name.start - _REACH)
        own = pattern(_VALUE_THEN_NAME).search(text, earliest, name.start)
        if own and not _follows_name(text[max(0, own.start() - 100) : own.start()]):
            yield from _judged(source, name, source.value_at(own.end()))


def _follows_name(before: str) -> bool:
    """Whether a value field belongs to the record before, whose name came first."""
    record = pattern(_RECORD_START).sub("", before)
    return bool(pattern(r"(?i)(?:name|key)\W{0,2}[:=]").search(record))


def _is_nested(before: str, between: str) -> bool:
    """Whether every line between is indented further than the name."""
    return all(len(line) - len(line.lstrip()) > len(before) for line in between.split("\n")[1:])


def _field(source: Source, name: Name, start: int, end: int) -> Iterator[Span]:
    text = source.text
    if text[end - 1] == " " and text[start] != "-" and not pattern("[:=]").search(text, start, end):
        return  # Only a word of a sentence.
    content = pattern(r"[^<\n]{1,4000}(?=<)").match(text, end) if text[end - 1] == ">" else None
    value = Value(content[0], end) if content else source.value_at(end)
    if value.quote or not text.startswith('"', start - 1):
        yield from _judged(source, name, value)


def _judged(source: Source, name: Name, value: Value) -> Iterator[Span]:
    kind, place = name.label
    if place > Place.TOKEN and kind != "password":
        place = Place.BESIDE
    if span := source.judged(value, place, kind):
        yield span
