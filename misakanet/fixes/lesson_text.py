"""A fix, written out as a lesson for other machines."""

import re
from typing import NamedTuple

from misakanet.fixes.fix import Fix
from misakanet.model.sections import CAUSE, FIX, PROBLEM, parse_sections
from misakanet.model.text import one_line
from misakanet.redaction.privacy import Identity, anonymise

_TITLE_CHARS = 110


class LessonText(NamedTuple):
    title: str
    body: str
    error: str
    command: str


def lesson_text(fix: Fix, title: str, given: str, identity: Identity) -> LessonText:
    """`given` is the cause, or a text with sections of its own. Those that it lacks are added."""
    roles = {line.role for line in parse_sections(given)}
    error = "\n".join(fix.message)
    quoted = "\n".join(f"    {line}" for line in (f"$ {fix.command}", *fix.message))
    cause = (
        given
        if not given or given.startswith("#") or CAUSE in roles
        else f"## Root cause\n\n{given}"
    )
    parts = (
        "" if PROBLEM in roles else f"## Problem\n\n{quoted}",
        cause,
        "" if FIX in roles else f"## Fix\n\n{fix.fix}.",
    )
    texts = (title, "\n\n".join(filter(None, parts)), error, fix.command)
    identity = identity.with_names_in("\n".join(texts))
    title, body, error, command = (anonymise(text, identity) for text in texts)
    return LessonText(title or _title(error.partition("\n")[0], command), body, error, command)


def _title(error: str, command: str) -> str:
    program = next((word for word in command.split() if "=" not in word), "")
    program = program.rpartition("/")[2]
    text = re.sub(r"(?i)^(?:error|fatal|(?:\S*sh|\(eval\))(?::? ?(?:line )?\d+)?): ", "", error)
    names_it = program in re.split(r"[: ]+", text)
    return one_line(text if names_it else f"{program}: {text}", _TITLE_CHARS)
