"""The errors that no lesson answered when they came."""

import sqlite3
import time
from collections.abc import Sequence
from typing import Any

from misakanet.failures.tokens import signature
from misakanet.model.text import one_line
from misakanet.storage.memory.database import trim

KEPT_DAYS = 90


def record(database: sqlite3.Connection, message: Sequence[str], program: str) -> None:
    """`message` is redacted already."""
    from misakanet.redaction.redact import redact

    now = time.time()
    program = one_line(redact(program)[0], 40)
    database.execute(
        "INSERT INTO gaps VALUES (?, ?, ?, ?, 1, ?, ?) "
        "ON CONFLICT (signature) DO UPDATE SET count = count + 1, last = excluded.last",
        (signature(message[0]), message[0], "\n".join(message[:4]), program, now, now),
    )
    database.execute("DELETE FROM gaps WHERE last < ?", (now - KEPT_DAYS * 86400,))
    trim(database, "gaps")


def recent(database: sqlite3.Connection) -> list[Any]:
    """Each one's error, excerpt, program, count, and first and last time."""
    return database.execute(
        "SELECT error, excerpt, program, count, first, last FROM gaps "
        "WHERE last >= ? ORDER BY count DESC, last DESC",
        (time.time() - KEPT_DAYS * 86400,),
    ).fetchall()


def clear(database: sqlite3.Connection) -> None:
    database.execute("DELETE FROM gaps")
