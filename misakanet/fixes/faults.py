"""A failure that may come again: what it is known by, and which programs may be behind it."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from misakanet.failures.commands import program_name
from misakanet.failures.diagnosis import ENVIRONMENT, Failure
from misakanet.failures.signs import is_complaint, score, speaker_of
from misakanet.failures.tokens import CODE, NAME, NUMBER, PATH, WORD, Token, tokens_of
from misakanet.failures.tools import SHELLS
from misakanet.failures.wordings import in_one_wording
from misakanet.fixes.invocations import Invocation, is_flag, unquoted
from misakanet.model.text import digest

USAGE, MISSING, PASSING, LOOKUP, SLIP, QUOTING = (
    "usage",
    "missing",
    "passing",
    "lookup",
    "slip",
    "quoting",
)
"""The kinds of fault. Each allows other changes to count as its fix."""

MESSAGE_LINES = 3
_MOST_SUSPECTS = 4
_TERSE_LINES = 3

# The first that fits the main line names the kind.
_KINDS = (
    (QUOTING, r"unquoted glob"),
    (
        MISSING,
        r"command-not-found|no module named|cannot find (?:module|package)|executable file not"
        r"|is not installed|cannot load such file",
    ),
    (
        USAGE,
        r"(?:unknown|unrecogni[sz]ed|invalid|unexpected|unsupported|bad|no such) (?:\w+ )?"
        r"(?:flag|option|argument|(?:sub)?command|switch|field|choice|task|primary|linter)"
        r"|accepts (?:at most )?\d|too many arg|deprecated|no longer supported|has been removed"
        r"|flag provided but|is not a \S+ command|missing script|script not found|no task "
        r"|no rule to make target|requires an argument|required flag|invalid command code"
        r"|cannot be used (?:with|together)|mutually exclusive|extra characters|undefined label",
    ),
    (
        SLIP,
        r"syntax error|parse error|cannot parse|failed to parse|unmatched|unexpected eof"
        r"|^jq: error|bad substitution|import cycle|circular import|^yaml: line \d",
    ),
    (
        PASSING,
        r"time[d ]?\s?out|temporar|try again|connect|network|resolve host|name resolution|dns"
        r"|lookup \S+:? |enotfound|eai_again|getaddrinfo|unreachable|rate limit|too many requests"
        r"|\b(?:50[234]|429|401)\b|\block(?:ed)?\b|busy|permission-denied|eperm|eacces|read-only"
        r"|sandbox|unavailable|broken pipe|\beof\b|handshake|failed to fetch|fetch failed",
    ),
    (
        LOOKUP,
        r"no-such-file|not found|no such|not exist|cannot (?:find|access|stat)|\b404\b"
        r"|(?:^|: )no \w",
    ),
)
_MISSING_NAME = (
    r"(?i)([^\s:]+): command-not-found"
    r"|(?:no module named|cannot find (?:module|package)) ['\"]?([^\s'\"]+)"
)
_wording = lru_cache(maxsize=100)(in_one_wording)
_SUMMARY = r"(?:error|fatal): (?:could not|failed to) (?:[^:(]|\([^)]*\))*"
_MANGLED = "the shell puts a backslash before each exclamation mark"


class Fault(NamedTuple):
    id: str
    """Equal each time that this error comes from this program, in any project."""
    shapes: tuple[str, ...]
    """One for each line, without its names. Equal for errors that are worded alike."""
    kind: str
    """Empty if it is of no known kind."""
    message: tuple[str, ...]
    suspects: tuple[Invocation, ...]
    """The steps of the command that may have failed."""
    programs: tuple[str, ...]
    """All that the command started."""
    reusable: bool
    """False for the agent's own work. That is followed only to see whether a lesson helped."""

    @property
    def program(self) -> str:
        return self.suspects[-1].program if self.suspects else ""

    @property
    def names(self) -> frozenset[str]:
        """What the main line is about, such as a module, a flag or a port."""
        tokens = tokens_of(self.message[0])
        found = {each.text for each in tokens if each.kind == NAME}
        return frozenset(filter(None, (*found, _missing(self.message[0]))))

    def mentions(self, word: str) -> bool:
        """Whether the message names this word of a command."""
        text = _wording(self.message[0])
        word = unquoted(word).partition("=")[0] if is_flag(word) else unquoted(word)
        parts = [word] if " " in word else word.split(",")
        if re.fullmatch(r"-[A-Za-z]{2,4}", word):
            # Of `-oP`, a program names only the letter that it refuses.
            parts += [f"-{letter}" for letter in word[1:]]
        found = (part for part in parts if part and part in text)
        return any(re.search(rf"(?<![\w/-]){re.escape(part)}(?![\w/-])", text) for part in found)

    def is_like(self, other: "Fault") -> bool:
        return self.id == other.id or self.shapes[0] in other.shapes


def paths_in(line: str) -> tuple[str, ...]:
    return tuple(each.text for each in tokens_of(line) if each.kind == PATH)


def fault_of(
    failure: Failure, invocations: Sequence[Invocation], failed: bool, is_mangled: bool
) -> Fault:
    """`is_mangled` says that the output quotes a `\\!` which the command did not have."""
    message = failure.message[:MESSAGE_LINES]
    is_terse = failed and len(failure.lines) < _TERSE_LINES and len(failure.command.steps) == 1
    is_terse = is_terse and len(re.findall(r"\b[a-z]{2,}\b", message[-1])) > 2
    if is_terse and not score(message[0]):
        # With no sign to go by, a program that says little says it first, after any progress.
        said = [line for line in failure.message if not re.match(r"[A-Z][a-z]+ing\b", line)]
        message = tuple(said[-1:]) or failure.message[-1:]
    if len(message) > 1 and re.fullmatch(_SUMMARY, message[0]):
        # That a step failed says little, and another line says why.
        message = (message[1], message[0], *message[2:])
    wording = _wording(message[0]).lower()
    kind = next((kind for kind, pattern in _KINDS if re.search(pattern, wording)), "")
    programs = tuple(dict.fromkeys(each.program for each in invocations))
    fault = Fault("", tuple(map(_shape, message)), kind, message, (), programs, False)
    if is_mangled:
        suspects = tuple(each for each in invocations if any("!" in word for word in each.words))
        key = digest(_MANGLED)
        return Fault(
            key, (key,), QUOTING, message, suspects[-_MOST_SUSPECTS:], programs, bool(suspects)
        )
    suspects = _suspects(fault, invocations)
    says_so = kind or is_complaint(message[0]) or is_terse or (failed and score(message[0]) > 1)
    is_slip = kind == SLIP or (kind == QUOTING and _globs_files(fault, suspects))
    # A line in capitals alone is the head of a table.
    is_error = bool(says_so) and not (
        message[0].isascii() and message[0].isupper() and not kind and ":" not in message[0]
    )
    reusable = failure.kind == ENVIRONMENT and is_error and bool(suspects) and not is_slip
    fault = fault._replace(suspects=suspects, reusable=reusable)
    return fault._replace(id=_key(fault))


def _globs_files(fault: Fault, suspects: Sequence[Invocation]) -> bool:
    """Whether the pattern that matched nothing was meant for the shell, as in `ls docs/*.md`."""
    pattern = fault.message[0].rpartition(" ")[2]
    is_for_a_flag = pattern.startswith("-") or any(
        word == pattern and re.fullmatch(r"-\w{4,}|--.+|-g", before)
        for each in suspects
        for before, word in pairwise(each.words)
    )
    return "*" in pattern and not is_for_a_flag


def _missing(line: str) -> str:
    """The program or module that it says is not there."""
    found = re.search(_MISSING_NAME, _wording(line))
    return (found[1] or found[2]).lower() if found else ""


def _speaker(line: str) -> str:
    name = program_name(speaker_of(_wording(line)))
    return "" if name in SHELLS or name in ("error", "fatal") else name


def _suspects(fault: Fault, invocations: Sequence[Invocation]) -> tuple[Invocation, ...]:
    steps = [each for each in invocations if not each.is_idle and not each.changes_shell]
    workers = [each for each in steps if not each.only_looks and not each.written]
    speaker = _speaker(fault.message[0])
    flagged = [each for each in steps if any(is_flag(w) and fault.mentions(w) for w in each.words)]
    choices = (
        [each for each in flagged if each.program == speaker],
        [each for each in steps if speaker in (each.program, *each.prefix[:1])],
        [each for each in steps if speaker in each.words[1:3]],
        flagged,
        [each for each in steps if "/" in each.words[0] and fault.mentions(each.words[0])],
        [each for each in steps if fault.kind == QUOTING and fault.message[0].endswith(each.words)],
        [each for each in workers if not each.is_filter],
        [each for each in steps if not each.is_filter],
    )
    return tuple(next((found for found in choices if found), steps)[-_MOST_SUSPECTS:])


def _key(fault: Fault) -> str:
    line = _wording(fault.message[0])
    if name := _missing(line):
        return digest(_shape(line), name)
    tokens = [each for each in _tokens(line) if each.kind not in (NUMBER, PATH)]
    telling = sum(each.is_telling or each.kind == NAME for each in tokens)
    # A message that many programs print is another fault for each of them.
    stands_alone = fault.kind in (MISSING, QUOTING) or (fault.kind != USAGE and telling >= 3)
    program = "" if stands_alone else fault.program
    typed = {word.lower() for each in fault.suspects for word in each.operands[1:]}
    words = (
        each.text for each in tokens if fault.kind in (USAGE, MISSING) or each.text not in typed
    )
    return digest(_speaker(line) or program, *words)


def _shape(line: str) -> str:
    if _missing(line):
        return digest(MISSING, "program" if "command-not-found" in _wording(line) else "")
    return digest(*(each.text for each in _tokens(line) if each.kind in (WORD, CODE)))


def _tokens(line: str) -> tuple[Token, ...]:
    """Without the program's own name, which it gives as it was started: `cat` or `/bin/cat`."""
    line = _wording(line)
    return tokens_of(line.removeprefix(speaker_of(line)) if _speaker(line) else line)
