"""A command failed: point to the lessons and the earlier fix for that error."""

from typing import TYPE_CHECKING

from misakanet.agents.hook.debug import explain
from misakanet.agents.hook.pointers import HEADING, name_of, pointer
from misakanet.agents.hosts.host import HostEvent
from misakanet.errors import MisakaError
from misakanet.failures.commands import parse_command
from misakanet.failures.diagnosis import ENVIRONMENT, Failure, diagnose
from misakanet.failures.signs import is_mangled
from misakanet.storage.memory.marks import OPEN_FAILURE, is_marked

if TYPE_CHECKING:
    from misakanet.node import Hit
    from misakanet.node.reading import Reading

MOST_POINTERS = 3
# Lessons that are no longer pushed may stand before those that are.
_HITS_READ = 5


def on_failure(node: "Reading", session_name: str, line: str, output: str, folder: str = "") -> str:
    """The pointers for a command that is known to have failed, however often they were shown."""
    event = HostEvent("", session_name, command=line, output=output, failed=True, folder=folder)
    failure = diagnose(parse_command(line), output, failed=True)
    explain(*failure.explain())
    return point(node, event, failure, once=False) if failure.is_error else ""


def point(
    node: "Reading", event: HostEvent, failure: Failure, reporter: str = "", *, once: bool = True
) -> str:
    """What to show, or nothing. With `once`, a session is not shown the same thing again."""
    node.folder = event.folder
    hits = lessons_for(node, failure)
    if not (hits or _may_be_remembered(event, failure)):
        explain("silent: no lesson is sure to fit, and the agent's own work is not remembered")
        return ""
    from misakanet.agents.hook.fix_words import reminder
    from misakanet.agents.hook.remembering import remember

    try:
        hits, recalled, request = remember(node, event, failure, hits, reporter, once)
    except (MisakaError, OSError) as error:
        # A full disk or a read-only home costs the memory, not the pointer.
        explain(f"not remembered: {error}")
        recalled, request = None, ""
    lines = [HEADING, *(pointer(hit, node.clock()) for hit in hits)] if hits else []
    text = "\n".join(filter(None, (*lines, recalled and reminder(recalled), request)))
    if not text:
        explain("silent: no lesson or fix is sure to fit, or this session was told already")
    return text


def _may_be_remembered(event: HostEvent, failure: Failure) -> bool:
    """Most failures are tests and typos, and need not pay for loading the redactor."""
    is_a_fault = failure.kind == ENVIRONMENT or is_mangled(event.command, event.output)
    return is_a_fault or is_marked(OPEN_FAILURE, event.session)


def lessons_for(node: "Reading", failure: Failure) -> list["Hit"]:
    found = node.search(
        failure.as_log(), top=_HITS_READ, semantic=False, wait=False, failure=failure
    )
    explain(*(f"{name_of(hit)}: {_verdict(hit)}: {hit.why}" for hit in found.hits))
    return found.pointers[:MOST_POINTERS]


def _verdict(hit: "Hit") -> str:
    if not hit.sure:
        return "likely, but not sure enough to say unasked" if hit.strong else "no match"
    return "a match, but nodes call it incorrect" if hit.trust.discredited else "a match"
