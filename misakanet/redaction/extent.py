"""Find where a value ends. A generated password may hold any delimiter, so context decides."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

from misakanet.redaction.randomness import is_random, pattern, reads_as_words
from misakanet.redaction.values import JUDGED, QUOTE, Place, Span, is_secret

_STRING = (
    r"""(?<!\\)"((?:[^"\\\n]|\\.)*+)(?:"|$)|(?<![A-Za-z0-9\\])[bfr]?'([^'\n]*+)'|`([^`\n]++)`"""
)
_OPENING = rf"""(?:[bfru@$](?=["']))?("{{3}}(?!")|'{{3}}(?!')|{QUOTE}|[“‘「])"""
_CLOSING = {"“": "”", "‘": "’", "「": "」"}
_AFTER_STRING = r"""$|[\s,;:.)\]}>/|&*<+"'`\\]|[^\x00-\x7f]"""
_NEXT_SETTING = r"""(?:&amp;|[&;,])([A-Za-z_][\w.-]{0,30}(?: [A-Za-z]{2,12}){0,2})=|,["']\w+["']:"""
_CLOSING_TAG = r"</[a-zA-Z][a-z]{2}[\w:.-]*>|</[abp]>|</t[dh]>|<br ?/?>|\]\]>"
# No rule reads further than this from its cue to decide.
_BEHIND, _AHEAD = 400, 700
_REMEMBERED = 500
_BRACKETS = {")": "(", "]": "[", "}": "{", ">": "<"}


class Value(NamedTuple):
    text: str
    start: int
    quote: str = ""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


class Source:
    """A text, and where its quoted strings are."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._nested: dict[int, Source] = {}

    @cached_property
    def strings(self) -> list[tuple[int, int]]:
        """The start and end of what stands between each pair of quotes on a line."""
        found = pattern(_STRING, re.MULTILINE).finditer(self.text)
        return [each.span(each.lastindex or 0) for each in found]

    def string_at(self, position: int) -> tuple[int, int] | None:
        index = bisect_right(self.strings, (position, len(self.text))) - 1
        return self.strings[index] if index >= 0 and position <= self.strings[index][1] else None

    def string_end(self, position: int) -> int | None:
        """Where the innermost string around this position ends."""
        string = self.string_at(position)
        if not string:
            return None
        start, end = string
        if start not in self._nested:
            self._nested[start] = Source(self.text[start:end])
        inner = self._nested[start].string_at(position - start)
        is_closed = inner and start + inner[1] < end
        return start + inner[1] if inner and is_closed else end

    def near_each(
        self, cues: Iterable[re.Match[str]], find: Callable[[re.Match[str]], Iterable[Span]]
    ) -> Iterator[Span]:
        """What `find` gives for each cue that is not part of a secret itself.

        Logs repeat themselves, so a cue whose surroundings were just seen gets the same answer.
        """
        seen: dict[tuple[str, bool], list[Span]] = {}
        position = 0
        for cue in cues:
            at = cue.start()
            if at < position:
                continue
            around = self.text[at - _BEHIND : at + _AHEAD] if at >= _BEHIND else ""
            key = around, bool(self.strings and self.string_at(at))
            shifted = seen.get(key)
            if shifted is None:
                shifted = [_shifted(span, -at) for span in find(cue)]
                if len(seen) > _REMEMBERED:
                    seen.clear()
                if around and all(span.end < JUDGED for span in shifted):
                    seen[key] = shifted
            for span in shifted:
                position = max(position, at + span.end)
                yield _shifted(span, at)

    def line_before(self, position: int, reach: int = 200) -> str:
        return self.text[max(0, position - reach) : position].rpartition("\n")[2]

    def secret_at(self, start: int, place: Place, kind: str, length: int = 6) -> Span | None:
        """The value at `start`, if it is a secret in such a place."""
        return self.judged(self.value_at(start), place, kind, length)

    def judged(self, value: Value, place: Place, kind: str, length: int = 6) -> Span | None:
        if len(value.text) < length:
            return None
        # In Markdown, backticks hold code and the names of things as often as their values.
        quoted = value.quote not in ("", "`")
        if not is_secret(value.text, place, quoted=quoted, length=length):
            return None
        if len(value.text) > JUDGED // 2:
            start = value.start - len(value.quote)
            whole = self._quoted(start, len(self.text)) if value.quote else None
            value = whole or self.bare(value.start, len(self.text))
        return Span(value.start, past_wrapped_lines(self.text, value.start, value.end), kind)

    def value_at(self, start: int) -> Value:
        """The value at `start`, read only as far as is needed to judge it."""
        quoted = self._quoted(start, start + JUDGED)
        return quoted or self.bare(start, start + JUDGED)

    def _quoted(self, start: int, limit: int) -> Value | None:
        text = self.text
        opening = pattern(_OPENING).match(text, start)
        if not opening:
            return None
        quote, first = opening[1], opening.end()
        around = self.string_at(start)
        if around and around[1] == first - 1:
            if not pattern(r"[A-Za-z0-9]").match(text, first):
                return Value("", first, quote)  # That quote ends a string.
            around = None  # What seemed to open one was a stray quote.
        closing = _CLOSING.get(quote, quote)
        # A backslash is no escape between a shell's single quotes.
        escape = r"\\.|" if quote == '"' else r"''(?=\w)|\\'(?=\w)|" if quote == "'" else ""
        body = rf"(?:{escape}(?!{re.escape(closing)}).)*+"
        end = _end_of(body, text, first, limit)
        if end >= limit - 1 and limit < len(text):
            return Value(text[first:end], first, quote)
        if not text.startswith(closing, end):
            return None if len(quote) == 1 and not around else self.bare(first, limit)
        after = end + len(closing)
        rest = text[after : _end_of(r"[!-~]*", text, after, after + 40)]
        goes_on = not pattern(_AFTER_STRING).match(text, after) or (
            text[start - 1 : start] == "="
            and not pattern(r"""/?>|[,;&]\w+=|.*</""").match(rest)
            and is_random(rest, 8)
            and not reads_as_words(rest)
        )
        if goes_on and not around and " " not in text[first:end]:
            return None  # The quotes are two of a password's characters.
        return Value(text[first:end], first, quote)

    def bare(self, start: int, limit: int) -> Value:
        """The value with no quotes of its own that begins at `start`."""
        text = self.text
        string_end = self.string_end(start)
        inside = string_end is not None
        word = r"""(?:\\\\|(?!\\[nrt"])[!-~])*+""" if inside else r"[!-~]*+"
        value = text[start : _end_of(word, text, start, min(limit, string_end or limit))]
        if len(value) < 4:
            return Value(value, start)
        before = self.line_before(start)
        value = value[: self._next_setting(start, start + len(value), before) - start]
        if "<" in value or "]]" in value:
            value = pattern(_CLOSING_TAG).split(value, 1)[0]
        if start + len(value) == string_end and "=" in before[-1:]:
            return Value(value.removesuffix(";"), start)
        return Value(_trimmed(value, before), start)

    def _next_setting(self, start: int, end: int, before: str) -> int:
        """Where a query string or a connection string goes on to its next name."""
        for found in pattern(_NEXT_SETTING).finditer(self.text, start, end + 26):
            if found.start() >= end:
                break
            name, joiner = found[1] or "name", found[0][0]
            in_list = joiner in before or (joiner == "&" and "?" in before)
            ends_token = found.start() - start >= 16 and self.text[start : found.start()].isalnum()
            if reads_as_words(name) and (in_list or ends_token or len(name) > 3):
                return found.start()
        return end


def past_wrapped_lines(text: str, start: int, end: int) -> int:
    """Base64 is often wrapped, and each further line is as secret as the first."""
    if not pattern(r"[A-Za-z0-9+/]{60,76}").fullmatch(text, start, end):
        return end
    lines = rf"(?m)(?:\n[ \t]*+[A-Za-z0-9+/]{{{end - start}}}$)*+"
    end = _end_of(lines, text, end, len(text))
    last = pattern(r"(?m)\n[ \t]*+([A-Za-z0-9+/]{2,76}(=*))$").match(text, end)
    return last.end() if last and (last[2] or not reads_as_words(last[1])) else end


def _shifted(span: Span, by: int) -> Span:
    return Span(span.start + by, span.end + by, span.kind, span.json_number)


def _end_of(run: str, text: str, start: int, limit: int) -> int:
    found = pattern(run).match(text, start, limit)
    return found.end() if found else start


def _trimmed(value: str, before: str) -> str:
    """Without the punctuation of the sentence or the code around it."""
    if value.endswith("..."):
        return value
    is_setting = pattern(r"\s*(?:export |- )?[\w.-]+ ?[=:] ?").fullmatch(before)
    if value[-1:] in (",;" if is_setting else ".,;:|"):
        value = value[:-1]
    if "**" in before:
        value = value.removesuffix("**")
    for _ in range(3):
        opener = _BRACKETS.get(value[-1:])
        if not opener or before.count(opener) <= before.count(value[-1]):
            break
        if reads_as_words(value) and value.count(opener) >= value.count(value[-1]):
            break
        before, value = before + value[-1], value[:-1]
    return value
