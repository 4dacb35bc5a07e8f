"""Run every rule over a text, as it will be printed and as its strings will be read."""

from collections.abc import Iterator

from misakanet.redaction.calls import call_arguments
from misakanet.redaction.commands import arguments
from misakanet.redaction.encoded import encoded, secret_data
from misakanet.redaction.extent import Source
from misakanet.redaction.labels import labelled_in
from misakanet.redaction.links import secrets_in_links
from misakanet.redaction.logins import logins_in
from misakanet.redaction.randomness import pattern
from misakanet.redaction.shapes import private_keys, tokens
from misakanet.redaction.tables import columns
from misakanet.redaction.values import MARK, Span
from misakanet.redaction.views import as_printed, unescaped, without_entities

_DEPTH = 2
"""How many layers of escaping or encoding are undone."""
_JSON_START = r"""\s{0,80}[\[{]\s{0,80}["\[{]"""
_JSON_SCALAR = r"(?:(-?\d[\d.eE+-]*+)|null|true|false)(?=\s{0,80}[,}\]]|$)|[\[{]"


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are. Overlapping findings become one, named by the most exact rule."""
    if len(text) < 7:
        return []
    source = Source(text)
    merged: list[Span] = []
    fitted = (_within_string(source, span) for span in _found(source, _DEPTH))
    for span in sorted(fitted, key=lambda span: span.start):
        if merged and span.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(span.end, merged[-1].end))
        # What holds nothing but marks is redacted already.
        elif span.start < span.end and text[span.start : span.end].replace(MARK, ""):
            merged.append(span)
    return merged


def _found(source: Source, depth: int) -> Iterator[Span]:
    if printed := as_printed(source.text):
        # An escape code may be all that parts a token from the word before it.
        yield from tokens(source.text)
        yield from map(printed.original, _by_rules(Source(printed.text), depth))
    else:
        yield from _by_rules(source, depth)


def _by_rules(source: Source, depth: int) -> Iterator[Span]:
    if "\xa0" in source.text:
        source = Source(source.text.replace("\xa0", " "))
    text = source.text
    yield from private_keys(text)
    yield from tokens(text)
    yield from columns(text)
    if depth:
        yield from encoded(text, lambda inner: any(_found(Source(inner), depth - 1)))
    for rule in (logins_in, labelled_in, arguments, call_arguments, secret_data):
        yield from rule(source)
    yield from secrets_in_links(text)
    if depth and "&quot;:" in text:
        plain = without_entities(text)
        yield from map(plain.original, _found(Source(plain.text), depth - 1))
    if depth and "\\" in text and (inner := unescaped(text, source.strings)):
        yield from map(inner.original, _found(Source(inner.text), depth - 1))


def _within_string(source: Source, span: Span) -> Span:
    """Take neither the quote that ends a string nor half of an escape, so that JSON stays valid."""
    text, (start, end) = source.text, span[:2]
    string = source.string_at(start)
    if not string and text.startswith('"', start) and _is_in_json(text, start):
        start += 1
        string = source.string_at(start)
    if not string:
        return _as_json_number(text, span)
    if text[string[0] - 1] != '"' or not text.startswith('"', string[1]):
        return span
    end = min(end, string[1])
    if cut := pattern(r"(?<!\\)(?:\\\\)*+(\\(?:u[0-9a-fA-F]{0,3})?)$").search(
        text[max(string[0], start - 200) : start]
    ):
        escape = start - len(cut[1])
        start = escape + (6 if text[escape + 1] == "u" else 2)
    if start < end and (end - start - len(text[start:end].rstrip("\\"))) % 2:
        end += 1
    return span._replace(start=start, end=end)


def _as_json_number(text: str, span: Span) -> Span:
    """Between the strings of JSON only a number can be a secret, and its mark needs quotes."""
    scalar = pattern(_JSON_SCALAR).match(text, span.start)
    if not scalar or not _is_in_json(text, span.start):
        return span
    return span._replace(end=scalar.end() if scalar[1] else span.start, json_number=True)


def _is_in_json(text: str, start: int) -> bool:
    before = text[max(0, start - 200) : start].rstrip()
    is_item = before.endswith((":", ",", "[")) and pattern(_JSON_START).match(text)
    return bool(is_item) or before.endswith('":')
