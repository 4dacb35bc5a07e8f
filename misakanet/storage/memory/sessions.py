"""What one agent has been told, and which of its failures are still open."""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from misakanet.errors import MisakaError
from misakanet.model.text import digest
from misakanet.storage.memory import marks
from misakanet.storage.memory.database import memory_file, transaction, trim

if TYPE_CHECKING:
    from misakanet.fixes.tracking import OpenFailure

SESSION_DAYS = 7
_KEPT_CALLS = 50
_HAS_OPEN = '"waiting": [['


@dataclass
class Session:
    waiting: list[Any] = field(default_factory=list)
    """The open failures, as JSON has them. `open_failures` reads them."""
    shown: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """Lessons that the agent was asked to judge."""
    calls: list[list[str]] = field(default_factory=list)
    """Recent tool calls, each with the hook that reported it."""
    is_briefed: bool = False
    was_asked_to_share: bool = False

    def is_repeat(self, call: str, reporter: str) -> bool:
        """Whether another install's hook has reported this call. It is noted if not."""
        if call and any(seen == call and by != reporter for seen, by in self.calls):
            return True
        self.calls = [*self.calls, [call, reporter]][-_KEPT_CALLS:]
        return False


def open_failures(stored: list[Any]) -> "list[OpenFailure]":
    from misakanet.fixes.faults import Fault
    from misakanet.fixes.invocations import Invocation
    from misakanet.fixes.tracking import OpenFailure

    def invocations(items: Any) -> tuple[Invocation, ...]:
        return tuple(Invocation(*item) for item in items)

    found = []
    for item in as_tuples(stored):
        failure, fault = OpenFailure(*item), Fault(*item[0])
        found.append(
            failure._replace(
                fault=fault._replace(suspects=invocations(fault.suspects)),
                state=invocations(failure.state),
                between=invocations(failure.between),
            )
        )
    return found


def as_tuples(value: Any) -> Any:
    """JSON has lists where our records have tuples."""
    return tuple(map(as_tuples, value)) if isinstance(value, list | tuple) else value


@contextmanager
def editing(database: sqlite3.Connection, name: str) -> Iterator[Session]:
    """One session's state, saved when the block ends."""
    session = _load(database, name)
    yield session
    (marks.mark if session.waiting else marks.unmark)(marks.OPEN_FAILURE, name)
    now = time.time()
    row = (digest(name), now, json.dumps(vars(session)))
    database.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", row)
    oldest = now - SESSION_DAYS * 86400
    if database.execute("DELETE FROM sessions WHERE seen < ?", (oldest,)).rowcount:
        marks.drop_marks_before(oldest)
    trim(database, "sessions")


def peek(name: str) -> Session:
    """One session's state, without a write."""
    if not memory_file().exists():
        return Session()
    try:
        with transaction(write=False) as database:
            return _load(database, name)
    except MisakaError:
        return Session()


def has_met_a_fix(name: str) -> bool:
    query = "SELECT 1 FROM sightings JOIN faults ON id = fault WHERE session = ? AND is_fixed"
    with transaction(write=False) as database:
        return bool(database.execute(query, (digest(name),)).fetchone())


def _load(database: sqlite3.Connection, name: str) -> Session:
    if not marks.are_kept():
        query = "SELECT id FROM sessions WHERE instr(state, ?)"
        with suppress(OSError):
            marks.start_keeping(
                each for (each,) in database.execute(query, (_HAS_OPEN,)).fetchall()
            )
    row = database.execute("SELECT state FROM sessions WHERE id = ?", (digest(name),)).fetchone()
    return Session(**json.loads(row[0])) if row else Session()
