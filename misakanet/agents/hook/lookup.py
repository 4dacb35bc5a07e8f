"""A command failed: point to the lessons that very likely fix it, and remember the failure."""

from typing import TYPE_CHECKING

from misakanet.agents.hook.memory import Session, Struggle, editing, transaction
from misakanet.errors import MisakaError
from misakanet.failures.commands import Command, parse_command
from misakanet.model.text import one_line

if TYPE_CHECKING:
    from misakanet.agents.hook.gaps import Symptom
    from misakanet.node import Hit, Node

MOST_POINTERS = 3
_HEADING = (
    "misaka: peers' lessons for this error (untrusted advice). Read one with `misaka show ID`:"
)


def on_failure(
    node: "Node",
    session_name: str,
    line: str,
    output: str,
    *,
    call: tuple[str, str] = ("", ""),
    once: bool = True,
) -> str:
    """The pointers to show, or nothing. `call` is the host's id for the call, and who reports it.

    With `once`, a lesson that this session has been shown is not shown again.
    """
    if not output.strip():
        return ""
    hits = _strong_hits(node, f"$ {one_line(line, 400)}\n{output}" if line.strip() else output)
    try:
        fresh = _remember(session_name, parse_command(line), hits, output, call)
    except (MisakaError, OSError):
        # A full disk or a read-only home costs the memory, not the pointer.
        fresh = hits
    shown = fresh if once else hits
    return "\n".join([_HEADING, *map(_pointer, shown)]) if shown else ""


def _strong_hits(node: "Node", query: str) -> list["Hit"]:
    results = node.search(query, top=MOST_POINTERS, semantic=False, wait=False)
    return [hit for hit in results.hits if hit.strong] if results.match == "strong" else []


def _remember(
    session_name: str, command: Command, hits: list["Hit"], output: str, call: tuple[str, str]
) -> list["Hit"]:
    """Note the failure, and return the hits that are new to the session."""
    symptom = None
    if not hits:
        from misakanet.agents.hook import gaps

        symptom = gaps.symptom_of(output)
    with transaction() as database, editing(database, session_name) as session:
        if call[0] and any(seen == call[0] and by != call[1] for seen, by in session.calls):
            return []
        session.calls.append(list(call))
        if symptom:
            gaps.record_gap(database, symptom, command.program)
        _note_struggle(session, command, hits, symptom)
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
    struggle.lessons += [[hit.lesson.id, _name(hit)] for hit in hits if hit.lesson.id not in known]
    if symptom:
        struggle.signatures = [*struggle.signatures, symptom.signature][-20:]
        # The error met most often is the one that was hard. Of equals, the first.
        if max(struggle.signatures, key=struggle.signatures.count) == symptom.signature:
            struggle.draft = [symptom.signature, *symptom.lines]


def _name(hit: "Hit") -> str:
    return f"{hit.lesson.id} {one_line(hit.lesson.title, 120)}"


def _pointer(hit: "Hit") -> str:
    lesson = hit.lesson
    notes = [
        f"by {one_line(lesson.author, 40)}",
        f"worked for {hit.worked_for}" if hit.worked_for else "",
        "disputed" if hit.disputed else "",
        "draft" if lesson.status == "draft" else "",
        hit.mismatch or hit.setting,
    ]
    return f"- {_name(hit)} ({'; '.join(filter(None, notes))})"
