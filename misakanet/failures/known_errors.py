"""The errors that a lesson is known to fix: those that it records, and those that it quotes."""

import json
import re
from collections.abc import Iterator
from itertools import filterfalse
from typing import NamedTuple

from misakanet.failures.excerpt import commands, output_lines, ranked_lines
from misakanet.failures.lines import LINE_CHARS
from misakanet.failures.recorded_errors import RecordedError, recorded_errors
from misakanet.failures.signs import is_complaint, is_sure, score, shows_trouble
from misakanet.model.lesson import Lesson
from misakanet.model.patterns import lazy_pattern
from misakanet.model.sections import CAUSE, FENCES, FIX, PROBLEM, section_lines

RECORDED, QUOTED, FRAGMENT = "records", "quotes", "mentions"

_MOST_ERRORS = 40
_MOST_LINES = 6
_BODY_CHARS = 100_000
_PLAIN_CHARS = 80
_OUTPUT_FENCES = ("", "text", "txt", "log", "console", "output", "plaintext", "shell-session")
_SPAN = lazy_pattern(r'``(.{6,400}?)``|`([^`]+)`|"([^"]+)"|“([^”]+)”|「([^」]+)」')
_MARKERS = lazy_pattern(r"(?:[-*+>|] +|\d{1,2}[.)] +)+")
_INTRODUCTION = lazy_pattern(r"`([^`]+)`[^`]*[:：]$")
_ERROR_START = lazy_pattern(
    r"(?<![\w`\"“「.])(?:[\w.]+(?:Error|Exception)|error|fatal|panic): ", re.ASCII
)
_ERROR_NAME_ENDS = ("rror: ", "Exception: ", "fatal: ", "panic: ")
# Each choice begins with a plain character, which lets the search skip ahead.
_SENTENCE_END = lazy_pattern(r"\.(?<=[^.\s]{2}\.) (?=[A-Z])|。|；|，(?=[^，]{8})")
_WORDS = lazy_pattern(r"[a-z\d_@]+(?:[+-]+[a-z\d_]*)*")
_SPACES_FOR_PUNCTUATION = bytes(
    byte if byte > 127 or chr(byte).isalnum() or chr(byte) in "_@+-" else 32 for byte in range(256)
)


class KnownError(NamedTuple):
    source: str
    """`RECORDED`, `QUOTED` for a whole message, or `FRAGMENT` for what may be a part of one."""
    lines: tuple[str, ...]
    """Best first."""
    command: str = ""
    central: bool = True
    """Whether it is the lesson's problem, and not something that it says on the way."""


class KnownErrors(NamedTuple):
    """A lesson's errors, and enough of its text to tell which of their names it is about."""

    errors: tuple[KnownError, ...]
    title: str = ""
    advice: frozenset[str] = frozenset()
    """The words of its errors that its cause or fix has too."""

    def to_bytes(self) -> bytes:
        return json.dumps([self.errors, self.title, sorted(self.advice)]).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "KnownErrors":
        errors, title, advice = json.loads(data)
        found = (KnownError(source, tuple(lines), *rest) for source, lines, *rest in errors)
        return cls(tuple(found), title, frozenset(advice))


def known_errors(lesson: Lesson) -> KnownErrors:
    found = [known for each in recorded_errors(lesson.header) if (known := as_known(each))]
    advice: list[str] = []
    found += _listed(lesson)
    found += _in_text(lesson.title, True, [])
    found += _in_body(lesson.body[:_BODY_CHARS], advice)
    errors = tuple(sorted(dict.fromkeys(found), key=lambda each: not each.central)[:_MOST_ERRORS])
    quoted = _encoded_words(" ".join([line for each in errors for line in each.lines]))
    shared = quoted and quoted & _encoded_words(" ".join(advice))
    return KnownErrors(errors, lesson.title, frozenset(map(bytes.decode, shared)))


def as_known(error: RecordedError) -> KnownError | None:
    lines = output_lines(error.message[: _MOST_LINES * LINE_CHARS])[:_MOST_LINES]
    return KnownError(RECORDED, tuple(lines), error.command[:LINE_CHARS]) if lines else None


def words_in(text: str) -> frozenset[str]:
    return frozenset(_WORDS.findall(text.lower()))


def _encoded_words(text: str) -> set[bytes]:
    """`words_in`, for a long text. Most of its words are plain, and need no pattern."""
    pieces = set(text.lower().encode("utf-8", "replace").translate(_SPACES_FOR_PUNCTUATION).split())
    mixed = list(filterfalse(bytes.isalnum, pieces))
    pieces.difference_update(mixed)
    pieces.update(map(str.encode, _WORDS.findall(b" ".join(mixed).decode())))
    return pieces


def _listed(lesson: Lesson) -> Iterator[KnownError]:
    """What other tools' headers list. A symptom may be a message, or a part of one."""
    for key in filter(lesson.header.get, ("symptoms", "symptom", "error", "error_message")):
        for known in filter(None, map(as_known, recorded_errors(lesson.header, key))):
            yield known._replace(source=QUOTED if is_complaint(known.lines[0]) else FRAGMENT)


def _in_body(body: str, advice: list[str]) -> Iterator[KnownError]:
    """The body's errors. Its other text goes to `advice`, except for a problem section's."""
    block: list[str] = []
    fence, command = None, ""
    for role, line, text, is_heading in section_lines(body):
        if not text and fence is None:
            continue
        central = role in ("", PROBLEM)
        if text.startswith(FENCES):
            if fence is not None:
                yield from _in_block(block, central, fence in _OUTPUT_FENCES, command)
            block, fence = [], text.lstrip("`~ ").lower() if fence is None else None
        elif fence is not None:
            block.append(line)
            if role in (CAUSE, FIX):
                advice.append(text)
        else:
            # "`make` fails:" names the command of the block that follows.
            found = _INTRODUCTION.search(text) if text[-1] in ":：" else None
            command = found[1] if found else ""
            own = advice if role != PROBLEM else []
            yield from _in_text(text.lstrip("# ") if is_heading else text, central, own)
    yield from _in_block(block, True, fence in _OUTPUT_FENCES, command)


def _in_block(
    block: list[str], central: bool, is_output: bool, command: str
) -> Iterator[KnownError]:
    text = "\n".join(block)
    typed = commands(text)
    if not shows_trouble(text) and not (central and (is_output or typed)):
        return
    if central and (is_output or typed):
        lines = output_lines(text)
    else:
        # In code, only a line that reads as output counts. It often stands in a comment.
        bare = (line.lstrip("#/ \t") for line in block if ": " in line or "：" in line)
        lines = [line for line in output_lines("\n".join(bare)) if is_complaint(line)]
    ranked = ranked_lines(lines)
    if ranked and (ranked[0][0] > 0 or typed or command):
        best = tuple(line for _, line in ranked)
        yield KnownError(QUOTED, best, typed[0] if typed else command, central)


def _in_text(text: str, central: bool, rest: list[str]) -> list[KnownError]:
    """The errors in a line of prose. What is left of it goes to `rest`."""
    text = text[: 2 * LINE_CHARS]
    text = (text[markers.end() :] if (markers := _MARKERS.match(text)) else text).replace("**", "")
    found = []
    unmarked = _unmarked(text, central) if central or is_sure(text) else None
    may_quote = "`" in text or '"' in text or "“" in text or "「" in text
    for groups in _SPAN.findall(text) if may_quote else ():
        span = "".join(groups)
        is_phrase = " " in span.strip() or not span.isascii()
        if is_phrase and (central or shows_trouble(span)) and (lines := output_lines(span)):
            troubled = score(lines[0]) > 0
            source = QUOTED if is_complaint(lines[0]) else FRAGMENT
            found.append(KnownError(source, (lines[0],), "", central and troubled))
            text = text.replace(span, " ") if troubled else text
    if unmarked:
        found.append(unmarked)
    rest.append(text.replace(unmarked.lines[0], " ") if unmarked else text)
    return found


def _unmarked(text: str, central: bool) -> KnownError | None:
    """A message with nothing to mark it as one. It ends with its sentence, where advice begins."""
    names_one = ": " in text and any(map(text.__contains__, _ERROR_NAME_ENDS))
    found = _ERROR_START.search(text) if names_one else None
    start = found.start() if found and not is_sure(text) else 0
    line = "".join(output_lines(_SENTENCE_END.split(text[start:], maxsplit=1)[0])[:1])
    if line and is_complaint(line):
        return KnownError(FRAGMENT if start else QUOTED, (line,), "", central)
    return KnownError(FRAGMENT, (line,), "", False) if 0 < len(line) <= _PLAIN_CHARS else None
