"""Secrets that are told by what stands before them: a name, a flag or a header."""

import re
from collections.abc import Iterator

from misakanet.redaction.extent import Source, Value
from misakanet.redaction.logins import FIRST_COOKIE, cookies
from misakanet.redaction.named_values import after_scheme, secret_under
from misakanet.redaction.names import Name, cues, name_at
from misakanet.redaction.prose import CLOSING, beside, on_next_line
from misakanet.redaction.randomness import pattern
from misakanet.redaction.records import value_in_record
from misakanet.redaction.values import Place, Span, is_error_code

_TYPE = r"(?:(?::[ ]?|[ ])(?:&?(?:'static )?[sS]tr(?:ing)?|SecretStr|bytes|Optional\[str\])\??)?"
_SIGN = (
    r"(?P<sign>:=|=>(?=[ \"'])|[?+]?=(?!=[= ]|~ )|:-(?=\w)|:(?![:?])|[：＝→]|[<-][->](?= )|%3[dD])"
)
_GAP = r"(?:\*\*(?=[ `]))?[ \t]{0,40}"
_YAML_TAG = r"(?:(?:!!|&)[a-z_]{2,20}[ ](?=\S))?"
_ASSIGNED = rf"{CLOSING}{_TYPE}(?:\n(?=[ ]+= ))?[ \t]{{0,40}}{_SIGN}{_GAP}{_YAML_TAG}"
_ELEMENT = r"""(?:[ ][\w:]{1,30}="[^"\n]{0,60}"){0,3}>\s{0,40}(?:<!\[CDATA\[)?"""
_CONTENT = r"([^<\n]{1,4000}?)(?:\]\]>)?\s{0,40}</(?:\w+:)?([\w.-]+)"
_USER = r"[\w.@-]{1,40} / "
_DEFAULT = r"""["']?\$\{[A-Za-z_][\w.]{2,60}(?::?[-=]|:(?![?+]))"""
_WRAPPER = (
    r"""(?:new )?(?:[A-Z]?[a-z_]{2,}+(?:\.|::)?|\[\]){1,6}+\((?=b?["'][^\n]{6,200}["'][,).])"""
)
_COOKIE_NAME = r"""["']?[\w.-]{1,80}["']?: ?"""
_ANOTHER_LABEL = r"[A-Za-z_.-]{0,30}(?i:key|token|secret|password)[=:]"


def labelled(text: str) -> Iterator[Span]:
    return labelled_in(Source(text))


def labelled_in(source: Source) -> Iterator[Span]:
    def find(cue: re.Match[str]) -> list[Span]:
        name = name_at(source.text, cue)
        if not name:
            return []
        return list(_following(source, name)) or list(value_in_record(source, name))

    return source.near_each(cues(source.text), find)


def _following(source: Source, name: Name) -> Iterator[Span]:
    """The secrets that follow a name, in the first way that gives any."""
    text = source.text
    if assigned := pattern(_ASSIGNED).match(text, name.end):
        start = assigned.end()
        if name.label.kind == "cookie" and pattern(FIRST_COOKIE).match(text, start):
            yield from cookies(source, start)
        elif listed := list(_listed(source, name, start)):
            yield from listed
        elif span := _assigned(source, name, assigned) or on_next_line(source, name):
            yield span
    elif name.label.kind == "cookie" and pattern(rf" {FIRST_COOKIE}").match(text, name.end):
        yield from cookies(source, name.end + 1)
    elif span := _in_element(source, name) or beside(source, name) or on_next_line(source, name):
        yield span


def _assigned(source: Source, name: Name, assigned: re.Match[str]) -> Span | None:
    text, start = source.text, assigned.end()
    if assigned["closing"] in ('"', '\\\\"') and assigned["sign"] == ":":
        if number := pattern(r"-?[0-9][0-9.eE+-]{0,99}(?=\s*[,}\]]|\s|$)").match(text, start):
            return secret_under(source, name, Value(number[0], start), Place.STATED)
        if pattern(r"[\[{]|true|false|null").match(text, start):
            return None
    if user := pattern(_USER).match(text, start):
        start = user.end()
    if default := pattern(_DEFAULT).match(text, start):
        return secret_under(source, name, source.value_at(default.end()), Place.STATED)
    if wrapper := pattern(_WRAPPER).match(text, start):
        return secret_under(source, name, source.value_at(wrapper.end()), Place.BESIDE)
    value = source.value_at(start)
    if not value.quote and pattern(_ANOTHER_LABEL).match(value.text):
        return None  # It is judged in its turn.
    if len(value.text) < 6:
        return after_scheme(source, name, value.start)
    is_string = value.quote not in ("", "`")
    is_literal = is_string or (not value.quote and _is_setting(source, name, value))
    # Without quotes these are types, variables and errors' codes.
    is_type = assigned["sign"] == ":" and pattern(r"[A-Z][a-z]+").fullmatch(value.text)
    is_variable = pattern(r"[A-Za-z][a-z]+(?:[A-Z_][a-z]+)+").fullmatch(value.text)
    if (is_type or is_variable or is_error_code(value.text)) and not is_string:
        is_literal = is_literal and name.text.isupper()
    place = Place.LITERAL if is_literal else Place.STATED
    if text[name.end : value.start] == "= " and pattern(r" [^\s#]").match(text, value.end):
        place = Place.BESIDE  # To a shell the variable is empty, and this is the command.
    return after_scheme(source, name, value.start) or secret_under(source, name, value, place)


def _is_setting(source: Source, name: Name, value: Value) -> bool:
    """Whether an unquoted value is where only a literal can be: not in code, not in a sentence."""
    joint, before = source.text[name.end : value.start], source.line_before(name.start)
    if joint == "=" and (name.text.isupper() or name.text[0] == "-" or before[-1:] in tuple(";?&")):
        return True
    ends_line = source.text[value.end : value.end + 1] in ("", "\n")
    # In an INI file the sign has spaces. So it has in code, but there the value is a name.
    is_ini = name.text.isupper() and bool(pattern(r"[a-z\d-]{10,}").fullmatch(value.text))
    return (
        (joint == "=" or joint.strip() == ":" or is_ini) and ends_line and not before.strip(" \t-")
    )


def _listed(source: Source, name: Name, start: int) -> Iterator[Span]:
    """The strings of a list, such as `"api_keys": ["...", "..."]`, or of a map of cookies."""
    is_map = name.label.kind == "cookie" and source.text.startswith("{", start)
    item = r"""\s{0,40}""" + (_COOKIE_NAME if is_map else "") + r"""(?=["'])"""
    joint = (r"\{" if is_map else r"\[") + item
    while opening := pattern(joint).match(source.text, start):
        value = source.value_at(opening.end())
        span = secret_under(source, name, value, Place.TOKEN) if value.quote else None
        if span:
            yield span
        elif not is_map:
            return
        start, joint = (span or value).end + 1, "," + item


def _in_element(source: Source, name: Name) -> Span | None:
    opening = pattern(_ELEMENT).match(source.text, name.end)
    if not opening or not pattern(r"<(?:\w+:)?$").search(source.line_before(name.start, 12)):
        return None
    content = pattern(_CONTENT).match(source.text, opening.end())
    if not content or content[2] != name.text:
        return None
    return secret_under(source, name, Value(content[1], opening.end()), Place.LITERAL)
