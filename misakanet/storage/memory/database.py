"""Open fixes.db, bring its schema up to date, and keep it within its bounds.

It is SQLite because hooks run side by side, and a lock library is too slow to import.
"""

import json
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from misakanet.config import state_dir
from misakanet.errors import MisakaError
from misakanet.storage.sqlite import delete_database, transaction_on

VERSION = 1
_SCHEMA = """
CREATE TABLE sessions (id TEXT PRIMARY KEY, seen REAL, state TEXT);
CREATE INDEX sessions_by_time ON sessions (seen);
CREATE TABLE gaps (
    signature TEXT PRIMARY KEY, error TEXT, excerpt TEXT, program TEXT,
    count INTEGER, first REAL, last REAL
);
CREATE TABLE faults (id TEXT PRIMARY KEY, shape TEXT, is_fixed INTEGER, last REAL, data TEXT);
CREATE INDEX faults_by_shape ON faults (shape);
CREATE TABLE sightings (
    fault TEXT REFERENCES faults ON DELETE CASCADE, session TEXT, project TEXT, repo TEXT,
    at REAL, disputes TEXT DEFAULT '', PRIMARY KEY (fault, session)
);
CREATE INDEX sightings_by_session ON sightings (session);
CREATE TABLE counted (id TEXT PRIMARY KEY, session TEXT);
CREATE TABLE pointers (
    session TEXT, repo TEXT, node TEXT, at REAL, kind TEXT, subject TEXT, fault TEXT,
    advice TEXT, name TEXT, rev TEXT, read INTEGER, tried INTEGER, outcome TEXT,
    PRIMARY KEY (session, fault, kind, subject)
);
CREATE TABLE transcripts (id TEXT PRIMARY KEY, state TEXT)
"""
# Each table's most rows, and which of them are kept.
BOUNDS = {
    "sessions": (2000, "seen DESC"),
    "gaps": (2000, "last DESC"),
    "faults": (3000, "is_fixed DESC, last DESC"),
    "sightings": (50_000, "at DESC"),
    "counted": (100_000, "rowid DESC"),
    "pointers": (30_000, "at DESC"),
    "transcripts": (50_000, "rowid DESC"),
}


def memory_file() -> Path:
    return state_dir() / "fixes.db"


def has_memory() -> bool:
    return memory_file().exists() or _earlier_file().exists()


def damaged_copy() -> Path:
    return state_dir() / "fixes.damaged.db"


@contextmanager
def transaction(write: bool = True) -> Iterator[sqlite3.Connection]:
    path = memory_file()
    try:
        with transaction_on(path, _prepare, 5, write, _set_aside) as database:
            yield database
    except sqlite3.Error as error:
        raise MisakaError(
            f"Cannot use {path}: {error}. Check the disk and the file's owner, and retry."
        ) from None


def trim(database: sqlite3.Connection, *tables: str) -> None:
    for table in tables:
        most, order = BOUNDS[table]
        if database.execute(f"SELECT count(*) FROM {table}").fetchone()[0] > most:
            # A tenth goes at once, so that a full table is not sorted for every row.
            rows = f"SELECT rowid FROM {table} ORDER BY {order} LIMIT -1 OFFSET {most * 9 // 10}"
            database.execute(f"DELETE FROM {table} WHERE rowid IN ({rows})")


def _prepare(database: sqlite3.Connection) -> None:
    database.executescript(
        "PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON; PRAGMA foreign_keys = ON"
    )
    if _version(database) == VERSION:
        return
    with database:
        database.execute("BEGIN IMMEDIATE")
        if _version(database) > VERSION:
            raise MisakaError(f"{memory_file()} is from a later release. Upgrade misaka to use it.")
        if _version(database) == VERSION:
            return
        for statement in _SCHEMA.split(";"):
            database.execute(statement)
        is_copied = _copy_earlier(database)
        database.execute(f"PRAGMA user_version = {VERSION}")
    if is_copied:
        delete_database(_earlier_file())


def _version(database: sqlite3.Connection) -> int:
    return int(database.execute("PRAGMA user_version").fetchone()[0])


def _earlier_file() -> Path:
    return state_dir() / "failures.db"


def _copy_earlier(database: sqlite3.Connection) -> bool:
    """Take over the gaps of failures.db, and what its sessions were told. A damaged one stays."""
    if not _earlier_file().is_file():
        return False
    try:
        with closing(sqlite3.connect(_earlier_file(), timeout=5)) as earlier:
            gaps = earlier.execute("SELECT * FROM gaps").fetchall()
            sessions = earlier.execute("SELECT id, seen, state FROM sessions").fetchall()
    except sqlite3.DatabaseError:
        return False
    database.executemany("INSERT INTO gaps VALUES (?, ?, ?, ?, ?, ?, ?)", gaps)
    for name, seen, state in sessions:
        with suppress(ValueError, KeyError, TypeError):
            kept = {key: json.loads(state)[key] for key in ("shown", "asked", "calls")}
            database.execute(
                "INSERT INTO sessions VALUES (?, ?, ?)", (name, seen, json.dumps(kept))
            )
    return True


def _set_aside(path: Path) -> None:
    """No other copy of the fixes exists, so a damaged file is kept for repair."""
    with suppress(OSError):
        os.replace(path, damaged_copy())
    delete_database(path)
