"""What this machine remembers about failures. It is redacted, private and never shared.

It is in SQLite because hooks run side by side, and a lock library is too slow to import.
"""

import json
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import asdict, dataclass, field
from pathlib import Path

from misakanet.config import state_dir
from misakanet.errors import MisakaError
from misakanet.model.text import digest
from misakanet.storage.sqlite import transaction_on

SESSION_DAYS = 7
_KEPT_PER_SESSION = 50

_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA secure_delete = ON;
CREATE TABLE IF NOT EXISTS sessions (id TEXT PRIMARY KEY, seen REAL, state TEXT);
CREATE TABLE IF NOT EXISTS gaps (
    signature TEXT PRIMARY KEY, error TEXT, excerpt TEXT, program TEXT,
    count INTEGER, first REAL, last REAL
);
"""


@dataclass
class Struggle:
    """A command that has failed and not yet worked."""

    fingerprint: list[list[str]]
    signatures: list[str] = field(default_factory=list)
    """One for each failure that printed an error."""
    draft: list[str] = field(default_factory=list)
    """The signature of the error to offer for a new lesson, then its lines."""
    lessons: list[list[str]] = field(default_factory=list)
    """Each lesson that matched: its id, and its name as it was shown."""


@dataclass
class Session:
    struggles: list[Struggle] = field(default_factory=list)
    shown: list[str] = field(default_factory=list)
    asked: list[str] = field(default_factory=list)
    """Lessons that the agent was asked to judge."""
    drafted: list[str] = field(default_factory=list)
    calls: list[list[str]] = field(default_factory=list)
    """Recent tool calls, each with the hook that reported it."""


def memory_file() -> Path:
    return state_dir() / "failures.db"


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    path = memory_file()
    try:
        with transaction_on(path, _SCHEMA, timeout=5) as database:
            yield database
    except sqlite3.Error as error:
        raise MisakaError(f"Cannot use {path}: {error}. Retry, or delete that file.") from None


@contextmanager
def editing(database: sqlite3.Connection, name: str) -> Iterator[Session]:
    """One session's state, saved when the block ends."""
    session = _load(database, name)
    yield session
    del session.struggles[:-_KEPT_PER_SESSION], session.calls[:-_KEPT_PER_SESSION]
    now = time.time()
    row = (digest(name), now, json.dumps(asdict(session)))
    database.execute("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?)", row)
    database.execute("DELETE FROM sessions WHERE seen < ?", (now - SESSION_DAYS * 86400,))


def peek(name: str) -> Session:
    """One session's state, without a write or a lock."""
    if not memory_file().exists():
        return Session()
    try:
        with closing(sqlite3.connect(memory_file(), timeout=2)) as database:
            return _load(database, name)
    except sqlite3.Error:
        return Session()


def _load(database: sqlite3.Connection, name: str) -> Session:
    row = database.execute("SELECT state FROM sessions WHERE id = ?", (digest(name),)).fetchone()
    try:
        state = json.loads(row[0]) if row else {}
        struggles = [Struggle(**item) for item in state.pop("struggles", [])]
        return Session(struggles, **state)
    except (ValueError, TypeError):
        return Session()
