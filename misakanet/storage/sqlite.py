"""Opening a small SQLite file of local state that can be started afresh."""

import sqlite3
from collections.abc import Callable
from pathlib import Path


def open_state(
    path: Path, schema: str, timeout: float, discard: Callable[[Path], object]
) -> sqlite3.Connection:
    """An owner-only database that commits each statement. `discard` removes a damaged file."""
    try:
        return _connect(path, schema, timeout)
    except sqlite3.OperationalError:
        raise  # Busy, read-only or out of space: the file itself is sound.
    except sqlite3.DatabaseError:
        discard(path)
        return _connect(path, schema, timeout)


def _connect(path: Path, schema: str, timeout: float) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    if not path.exists():
        path.touch(0o600)
    database = sqlite3.connect(path, timeout=timeout, isolation_level=None, check_same_thread=False)
    try:
        database.executescript(schema)
    except sqlite3.Error:
        database.close()
        raise
    return database
