"""Each time that an agent was told of a lesson or a fix, and what followed."""

import sqlite3
import time
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from misakanet.model.text import digest
from misakanet.storage.memory.database import trim

if TYPE_CHECKING:
    from misakanet.fixes.outcomes import Pointer

_READ_WITHIN_SECONDS = 3600
_OPEN_SECONDS = 7 * 86400
_COUNTS = "count(*), sum(read), sum(tried), sum(outcome = 'fixed'), sum(outcome = 'failing')"


def add(
    database: sqlite3.Connection, session: str, repo: str, node: str, pointers: "Iterable[Pointer]"
) -> None:
    now = time.time()
    rows = [(digest(session), repo, node, now, *pointer) for pointer in pointers]
    if rows:
        database.executemany(f"INSERT OR IGNORE INTO pointers VALUES ({', '.join('?' * 13)})", rows)
        # Only the counts matter once the session is over.
        old = "UPDATE pointers SET advice = '', name = '' WHERE at < ? AND advice != ''"
        database.execute(old, (now - _OPEN_SECONDS,))
        trim(database, "pointers")


def about(database: sqlite3.Connection, session: str, fault: str) -> "list[Pointer]":
    from misakanet.fixes.outcomes import Pointer

    query = f"SELECT {', '.join(Pointer._fields)} FROM pointers WHERE session = ? AND fault = ?"
    return [Pointer(*row) for row in database.execute(query, (digest(session), fault))]


def save(database: sqlite3.Connection, session: str, pointer: "Pointer") -> None:
    database.execute(
        "UPDATE pointers SET tried = ?, outcome = ? "
        "WHERE session = ? AND fault = ? AND kind = ? AND subject = ?",
        (
            pointer.tried,
            pointer.outcome,
            digest(session),
            pointer.fault,
            pointer.kind,
            pointer.subject,
        ),
    )


def note_met(database: sqlite3.Connection, session: str, fault: str) -> None:
    """The fault came up, though the session may have been warned of it."""
    database.execute(
        "UPDATE pointers SET outcome = 'failing' "
        "WHERE session = ? AND fault = ? AND kind = 'briefing'",
        (digest(session), fault),
    )


def note_read(database: sqlite3.Connection, prefix: str, session: str | None = None) -> None:
    """Where the session is not known, it is taken to be the last that was pointed there."""
    database.execute(
        "UPDATE pointers SET read = 1 WHERE rowid = (SELECT rowid FROM pointers "
        "WHERE kind != 'briefing' AND substr(subject, 1, :length) = :prefix "
        "AND (session = :session OR (:session IS NULL AND at > :since)) ORDER BY at DESC)",
        {
            "length": len(prefix),
            "prefix": prefix,
            "session": None if session is None else digest(session),
            "since": time.time() - _READ_WITHIN_SECONDS,
        },
    )


def totals(database: sqlite3.Connection) -> list[Any]:
    """For each kind: its first time, and then the counts."""
    return database.execute(
        f"SELECT kind, min(at), {_COUNTS} FROM pointers GROUP BY kind"
    ).fetchall()


def errors_fixed(database: sqlite3.Connection) -> int:
    """One error counts once, however many pointers it had."""
    found = "SELECT DISTINCT session, fault FROM pointers WHERE outcome = 'fixed'"
    return int(database.execute(f"SELECT count(*) FROM ({found})").fetchone()[0])


def by_lesson(database: sqlite3.Connection, repo: str, node: str) -> list[Any]:
    """For each text of a lesson: its id, its rev, and then the counts."""
    return database.execute(
        f"SELECT subject, rev, {_COUNTS} FROM pointers "
        "WHERE kind = 'lesson' AND repo = ? AND node = ? GROUP BY subject, rev",
        (repo, node),
    ).fetchall()
