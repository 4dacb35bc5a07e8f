"""A failure as it may be stored: its message alone, without secrets or anything personal."""

import re
from typing import Any

from misakanet.failures.diagnosis import diagnose_paste
from misakanet.failures.excerpt import commands
from misakanet.failures.lines import shown_line_ends
from misakanet.failures.recorded_errors import KEY, RecordedError
from misakanet.model.frontmatter import Header
from misakanet.model.text import encodable, one_line, printable, unix_lines
from misakanet.redaction.privacy import Identity, anonymise
from misakanet.redaction.redact import MARK, Redaction, redact_at

RECORDED_LINES = 3
_COMMAND_CHARS = 200
_READ_CHARS = 1_000_000


def record(output: str, command: str, identity: Identity) -> tuple[RecordedError, list[Redaction]]:
    """The error, and the secrets that were taken out of it. Its message is empty if it has none."""
    # The command may be the only place that shows a word to be a user's name, or the output.
    identity = identity.with_names_in(f"{command[:_READ_CHARS]}\n{output[-_READ_CHARS:]}")
    output, in_output = cleaned(output, identity, "error")
    command, in_command = cleaned(command, identity, "command")
    command = command or "".join(commands(output)[:1])
    lines = diagnose_paste(output, command).message[:RECORDED_LINES]
    # An exit code alone would match every failure of that command.
    message = "\n".join(line for line in lines if not _is_bare(line))
    error = RecordedError(message, one_line(command, _COMMAND_CHARS))
    # A secret in a line that is left out is no news to the user.
    return error, (in_output if MARK in message else []) + in_command


def _is_bare(line: str) -> bool:
    return not any(map(str.isalpha, re.sub(r"(?i)exit (?:code|status)", "", line)))


def with_errors_anonymised(header: Header, identity: Identity) -> Header:
    """For a header that comes with errors of its own."""
    return header | {KEY: _anonymised(header[KEY], identity)} if KEY in header else header


def _anonymised(value: Any, identity: Identity) -> Any:
    if isinstance(value, dict):
        return {key: _anonymised(item, identity) for key, item in value.items()}
    if isinstance(value, list):
        return [_anonymised(item, identity) for item in value]
    return anonymise(value, identity) if isinstance(value, str) else value


def cleaned(text: str, identity: Identity, where: str = "") -> tuple[str, list[Redaction]]:
    """Call this before lines are picked and cut, as half a secret is no longer recognised."""
    if len(text) > _READ_CHARS:
        head, tail = text[: _READ_CHARS // 2], text[-_READ_CHARS // 2 :]
        text = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
    text = printable(unix_lines(shown_line_ends(encodable(text))))
    text, redactions = redact_at(text, where)
    return anonymise(text, identity), redactions
