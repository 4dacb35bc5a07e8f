"""A command failed: point to the lessons for that error, and remember the failure."""

from typing import TYPE_CHECKING

from misakanet.agents.hook.debug import explain
from misakanet.agents.hook.memory import Session, Struggle, editing, transaction
from misakanet.agents.hook.pointers import HEADING, name_of, pointer
from misakanet.errors import MisakaError
from misakanet.failures.commands import Command, parse_command
from misakanet.failures.diagnosis import Failure, diagnose

if TYPE_CHECKING:
    from misakanet.agents.hook.gaps import Symptom
    from misakanet.node import Hit, Node

MOST_POINTERS = 3
# Lessons that are no longer pushed may stand before those that are.
_HITS_READ = 5


def on_failure(node: "Node", session_name: str, line: str, output: str) -> str:
    """The pointers for a command that is known to have failed, however often they were shown."""
    failure = diagnose(parse_command(line), output, failed=True)
    explain(*failure.explain())
    return point(node, session_name, failure, output, once=False) if failure.is_error else ""


def point(
    node: "Node",
    session_name: str,
    failure: Failure,
    output: str,
    *,
    call: tuple[str, str] = ("", ""),
    once: bool = True,
) -> str:
    """The pointers to show, or nothing. `call` is the host's id for the call, and who reports it.

    With `once`, a lesson that this session has been shown is not shown again.
    """
    hits = lessons_for(node, failure)
    try:
        fresh = _remember(session_name, failure, hits, output, call)
    except (MisakaError, OSError):
        # A full disk or a read-only home costs the memory, not the pointer.
        fresh = hits
    shown = fresh if once else hits
    if not shown:
        explain(
            f"silent: {'this session was told already' if hits else 'no lesson is sure to fit'}"
        )
        return ""
    return "\n".join([HEADING, *(pointer(hit, node.clock()) for hit in shown)])


def lessons_for(node: "Node", failure: Failure) -> list["Hit"]:
    found = node.search(
        failure.as_log(), top=_HITS_READ, semantic=False, wait=False, failure=failure
    )
    explain(*(f"{name_of(hit)}: {_verdict(hit)}: {hit.why}" for hit in found.hits))
    return found.pointers[:MOST_POINTERS]


def _verdict(hit: "Hit") -> str:
    if not hit.sure:
        return "likely, but not sure enough to say unasked" if hit.strong else "no match"
    return "a match, but nodes call it incorrect" if hit.trust.discredited else "a match"


def _remember(
    session_name: str, failure: Failure, hits: list["Hit"], output: str, call: tuple[str, str]
) -> list["Hit"]:
    """Note the failure, and return the hits that are new to the session."""
    symptom = None
    if not hits:
        from misakanet.agents.hook import gaps

        symptom = gaps.symptom_of(failure, output)
    with transaction() as database, editing(database, session_name) as session:
        if call[0] and any(seen == call[0] and by != call[1] for seen, by in session.calls):
            return []
        session.calls.append(list(call))
        if symptom:
            gaps.record_gap(database, symptom, failure.command.program)
        _note_struggle(session, failure.command, hits, symptom)
        fresh = [hit for hit in hits if hit.lesson.id not in session.shown]
        session.shown += [hit.lesson.id for hit in fresh]
        return fresh


def _note_struggle(
    session: Session, command: Command, hits: list["Hit"], symptom: "Symptom | None"
) -> None:
    if not command.steps:
        return
    struggle = next((s for s in session.struggles if command.repeats(s.fingerprint)), None)
    if struggle is None:
        struggle = Struggle(command.fingerprint())
        session.struggles.append(struggle)
    known = {lesson[0] for lesson in struggle.lessons}
    struggle.lessons += [
        [hit.lesson.id, name_of(hit)] for hit in hits if hit.lesson.id not in known
    ]
    if symptom:
        struggle.signatures = [*struggle.signatures, symptom.signature][-20:]
        # The error met most often is the one that was hard. Of equals, the first.
        if max(struggle.signatures, key=struggle.signatures.count) == symptom.signature:
            struggle.draft = [symptom.signature, *symptom.lines]
