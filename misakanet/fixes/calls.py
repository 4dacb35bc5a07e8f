"""One call by an agent, and what of it may be kept: nothing with a secret in it."""

from functools import lru_cache
from typing import NamedTuple

from misakanet.failures.commands import parse_command
from misakanet.failures.diagnosis import ENVIRONMENT, WRONG_PATH, Failure, diagnose
from misakanet.failures.recording import cleaned
from misakanet.failures.signs import is_mangled, may_hide_a_failure
from misakanet.fixes.credentials import without_settings_of_logins
from misakanet.fixes.faults import Fault, fault_of
from misakanet.fixes.invocations import Invocation, invocations_of
from misakanet.redaction.privacy import Identity
from misakanet.redaction.redact import redact

# Further than the shell parser reads, so that a secret at that point is still whole.
_COMMAND_CHARS = 12_000
_PATH_CHARS = 1000
_MOST_EDITS = 20


class Call(NamedTuple):
    """A shell command with its result, or else an edit of some files."""

    id: str = ""
    command: str = ""
    output: str = ""
    failed: bool | None = None
    """None when the host does not say."""
    edits: tuple[str, ...] = ()
    sandboxed: bool = True
    """False if the agent asked to leave its sandbox for this command."""


class Observed(NamedTuple):
    id: str = ""
    invocations: tuple[Invocation, ...] = ()
    edits: tuple[str, ...] = ()
    fault: Fault | None = None
    lines: frozenset[str] = frozenset()
    """What it printed, if it failed."""
    is_blocked: bool = False
    """Whether it failed before it could do its job. A failed test has done its job."""
    sandboxed: bool = True
    message: tuple[str, ...] = ()
    """What went wrong, if that is not the agent's own work."""


def failure_of(call: Call) -> Failure | None:
    """How the call's output reads. None for a plain success, which needs no shell parser."""
    if not (call.failed or may_hide_a_failure(call.command, call.output, call.failed)):
        return None
    return diagnose(parse_command(call.command), call.output, call.failed)


def observe(
    call: Call, failure: Failure | None, identity: Identity, follow: bool = False
) -> Observed:
    """With `follow`, an error in the agent's own work becomes a fault too."""
    invocations = _redacted_invocations(call.command[:_COMMAND_CHARS]) if call.command else ()
    edits = tuple(redact(path[:_PATH_CHARS])[0] for path in call.edits[:_MOST_EDITS])
    seen = Observed(call.id, invocations, edits, sandboxed=call.sandboxed)
    if not (failure and failure.is_error):
        # A command that fails in silence has not shown that it works.
        is_work = not all(each.only_looks for each in invocations)
        return seen._replace(is_blocked=bool(call.failed) and is_work)
    mangled = is_mangled(call.command, call.output)
    if failure.kind != ENVIRONMENT and not (follow or mangled):
        lines = frozenset((*failure.message, *failure.lines))
        return seen._replace(lines=lines, is_blocked=failure.reason == WRONG_PATH)
    text = cleaned(call.output, identity)[0]
    clean = failure if text == call.output else diagnose(failure.command, text, True)
    if not clean.message:
        return seen._replace(is_blocked=True)
    fault = fault_of(clean, invocations, bool(call.failed), mangled)
    return seen._replace(
        fault=fault if fault.reusable or follow else None,
        lines=frozenset((*clean.message, *clean.lines)),
        is_blocked=clean.kind == ENVIRONMENT or clean.reason == WRONG_PATH,
        message=clean.message if clean.kind == ENVIRONMENT else (),
    )


@lru_cache(maxsize=500)
def _redacted_invocations(command: str) -> tuple[Invocation, ...]:
    """Remembered, as agents run the same few commands over and over."""
    return tuple(map(without_settings_of_logins, invocations_of(redact(command)[0])))
