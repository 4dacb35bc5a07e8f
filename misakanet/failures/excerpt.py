"""The few lines of a command's output that say what went wrong."""

import re
from collections.abc import Sequence

from misakanet.failures.lines import LINE_CHARS, clean_lines, is_one_line, without_prefixes
from misakanet.failures.signs import is_complaint, names_an_error, score
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import printable

_SHORT_CHARS = 400
_PROSE_CHARS = 1200
_MOST_LINES = 6
_PROMPT = lazy_pattern(r"(?:\(\S+\) )?(?:\S+@\S+ ?[$#%]|[$%❯]|>>>|PS \S+>|[A-Z]:\\\S*>) +(\S.*)")
_MESSAGE_FORM = r"[:：].*(?:[:：]| ['\"`‘“])|not found$"
_DIGITS = str.maketrans("", "", "0123456789")


def telling_lines(output: str) -> list[str]:
    """The lines that name the failure, best first."""
    return [line for _, line in ranked_lines(output_lines(output))]


def output_lines(output: str) -> list[str]:
    """The clean lines, without those of the prompt."""
    if is_one_line(output):
        line = without_prefixes(output)
        return [line] if line and not _PROMPT.match(line[:LINE_CHARS]) else []
    return [line for line in clean_lines(output) if not command_in(line)]


def ranked_lines(lines: Sequence[str]) -> list[tuple[float, str]]:
    """The best lines with their scores. With no sign of a failure, the last ones and the first."""
    scored: dict[str, tuple[float, str]] = {}
    plain = []
    lead = 0.0
    for place, line in enumerate(lines):
        worth = score(line)
        if worth >= 0 and lead:
            worth = max(worth, lead)
        # "panicked at src/main.rs:4:5:" and its like leave the message to the next line.
        lead = worth if worth > 1 and line.endswith(":") and line.count(" ") < 5 else 0.0
        if worth > 0:
            # Of equals, the later one: Python and Java print the cause last.
            scored[line.translate(_DIGITS)] = (worth - bool(lead) + place / len(lines) / 2, line)
        elif worth == 0:
            plain.append(line)
    if scored:
        return sorted(scored.values(), reverse=True)[:_MOST_LINES]
    plain = plain or list(lines)
    return [(0.0, line) for line in dict.fromkeys([*plain[:-4:-1], *plain[:1]])]


def focus(query: str) -> str:
    """A short query as it is. Of a log, the command and the telling lines."""
    if len(query) <= _SHORT_CHARS and query.count("\n") < 3:
        return query
    if len(query) <= _PROSE_CHARS and not is_log(query):
        return query
    return "\n".join([*(f"$ {line}" for line in commands(query)[:1]), *telling_lines(query)])


def is_log(query: str) -> bool:
    """Whether a query is a program's output, and not a person's question."""
    text = query.strip()
    if "\n" in text or len(text) > _PROSE_CHARS or names_an_error(text) or command_in(text):
        return True
    # A person may write `pip: install fails`, but hardly a second colon or a quoted name.
    has_form = (":" in text or "：" in text) and re.search(_MESSAGE_FORM, text)
    return bool(has_form) and is_complaint(text)


def commands(output: str) -> list[str]:
    """The commands behind the prompts near the start of a pasted session."""
    lines = printable(output[:4000]).split("\n")
    return [
        found[:LINE_CHARS]
        for line in lines
        if (found := command_in(line.strip())) and not line.startswith(">>>")
    ]


def command_in(line: str) -> str:
    found = _PROMPT.match(line[:LINE_CHARS])
    return found[1] if found else ""


def context_lines(output: str) -> list[str]:
    """The last lines of the output that hold words and are no stack frames."""
    lines = output_lines(output[-3000:])
    return list(dict.fromkeys(line for line in lines if score(line) >= 0))[-8:]
