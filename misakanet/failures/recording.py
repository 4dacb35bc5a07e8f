"""A failure as it may be stored: its message alone, without secrets or anything personal."""

from misakanet.failures.diagnosis import diagnose_paste
from misakanet.failures.excerpt import commands
from misakanet.failures.lines import shown_line_ends
from misakanet.failures.recorded_errors import RecordedError
from misakanet.model.text import encodable, one_line, printable, unix_lines
from misakanet.redaction.privacy import Identity, anonymise
from misakanet.redaction.redact import MARK, Redaction, redact_at

RECORDED_LINES = 3
_COMMAND_CHARS = 200
_READ_CHARS = 1_000_000


def record(output: str, command: str, identity: Identity) -> tuple[RecordedError, list[Redaction]]:
    """The error, and the secrets that were taken out of it. Its message is empty if it has none."""
    output, in_output = cleaned(output, identity, "error")
    command, in_command = cleaned(command, identity, "command")
    command = command or "".join(commands(output)[:1])
    message = "\n".join(diagnose_paste(output, command).message[:RECORDED_LINES])
    error = RecordedError(message, one_line(command, _COMMAND_CHARS))
    # A secret in a line that is left out is no news to the user.
    return error, (in_output if MARK in message else []) + in_command


def cleaned(text: str, identity: Identity, where: str = "") -> tuple[str, list[Redaction]]:
    """Call this before lines are picked and cut, as half a secret is no longer recognised."""
    if len(text) > _READ_CHARS:
        head, tail = text[: _READ_CHARS // 2], text[-_READ_CHARS // 2 :]
        text = head.rpartition("\n")[0] + "\n" + tail.partition("\n")[2]
    text = printable(unix_lines(shown_line_ends(encodable(text))))
    text, redactions = redact_at(text, where)
    return anonymise(text, identity), redactions
