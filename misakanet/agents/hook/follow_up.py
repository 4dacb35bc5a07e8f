"""Follow what an agent does after a failure: learn the fix, and see what a pointer was worth."""

import re
import sqlite3
import time
from contextlib import suppress
from typing import TYPE_CHECKING

from misakanet.agents.hosts.host import HostEvent
from misakanet.errors import MisakaError
from misakanet.failures.commands import parse_command
from misakanet.storage.memory import marks, pointers
from misakanet.storage.memory.database import memory_file, transaction
from misakanet.storage.memory.sessions import Session, editing, open_failures, peek

if TYPE_CHECKING:
    from misakanet.fixes.calls import Call, Observed
    from misakanet.fixes.outcomes import Pointer
    from misakanet.fixes.tracking import Attempt
    from misakanet.storage.memory.fixes import Occasion

_MOST_VOTES = 3


def call_in(event: HostEvent) -> "Call":
    from misakanet.fixes.calls import Call

    return Call(event.call, event.command, event.output, event.failed, event.edits, event.sandboxed)


def on_other_call(event: HostEvent, reporter: str = "") -> str:
    """For a call that shows no error. It matters only while a failure is open."""
    if not peek(event.session).waiting:
        return ""
    from misakanet.config import load_config
    from misakanet.config.system import current_identity
    from misakanet.fixes.calls import observe
    from misakanet.storage.memory.fixes import Occasion

    if not load_config().flag("fixes.record"):
        return ""
    seen = observe(call_in(event), None, current_identity())
    with transaction() as database, editing(database, event.session) as session:
        if session.is_repeat(event.key, reporter):
            return ""
        occasion = Occasion(event.parent_session, "", "", time.time())
        return take(database, session, event.session, seen, occasion)


def on_misaka_command(event: HostEvent) -> str:
    """Note a read here too, as in a sandbox the command itself cannot write to our state."""
    steps = parse_command(event.command).steps
    shows = [step for step in steps if step[0] == "misaka" and "show" in step]
    names = [step[-1] for step in shows if step[-1] != "show"]
    # A step leaves numbers out, and about one short id in forty has only digits.
    names += re.findall(r"\bshow +(?:--json +)?(\d+)\b", event.command) if shows else []
    if names and not event.failed and memory_file().exists():
        with suppress(MisakaError), transaction() as database:
            for name in names:
                pointers.note_read(database, name, event.session)
    return ""


def take(
    database: sqlite3.Connection,
    session: Session,
    name: str,
    seen: "Observed",
    occasion: "Occasion",
) -> str:
    """Feed one call to the step function, and store what it shows. Gives any request for a vote."""
    from misakanet.fixes.tracking import step
    from misakanet.storage.memory.fixes import FixTable

    table = FixTable(database)
    done = step(open_failures(session.waiting), seen, occasion.project)
    # Without a session's id, the next call may be another agent's.
    session.waiting = list(done.waiting) if name else []
    table.record(done, occasion)
    if seen.fault:
        marks.mark(marks.MET_FAULT, occasion.session)
        pointers.note_met(database, name, seen.fault.id)
    to_judge = []
    for attempt in done.attempts:
        lessons = _settle(database, name, attempt)
        for lesson in lessons if attempt.worked else ():
            to_judge.append(lesson)
            if lesson.outcome == "failing":
                table.note_dispute(attempt.failure, occasion.session, lesson.subject)
    return _ask_for_vote(session, to_judge)


def _settle(database: sqlite3.Connection, name: str, attempt: "Attempt") -> "list[Pointer]":
    """Bring the pointers for this error up to date. Gives the lessons that were read or tried."""
    from misakanet.fixes.outcomes import BRIEFING, LESSON, after

    earlier = pointers.about(database, name, attempt.failure.fault.id)
    settled = [after(each, attempt) for each in earlier if each.kind != BRIEFING]
    for each in settled:
        pointers.save(database, name, each)
    return [each for each in settled if each.kind == LESSON and (each.read or each.tried)]


def _ask_for_vote(session: Session, lessons: "list[Pointer]") -> str:
    names = {each.subject: each.name for each in lessons if each.subject not in session.asked}
    if not (asked := list(names)[:_MOST_VOTES]):
        return ""
    session.asked += asked
    return "\n".join(
        [
            "misaka: the command works now. If you followed a lesson below, tell your peers: "
            "call the `confirm` tool if it helped, or `flag` with the reason stale or incorrect. "
            "If it was about another error, `flag` it as unrelated, with the output as `error`. "
            "In a shell: `misaka confirm ID`, `misaka flag ID --reason REASON`.",
            *(f"- {names[lesson]}" for lesson in asked),
        ]
    )
