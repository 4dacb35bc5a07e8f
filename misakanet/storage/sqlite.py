"""Open and repair a SQLite file. Git holds the truth, so the repair is to start the file again."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

Schema = str | Callable[[sqlite3.Connection], None]
"""A script that is safe to repeat, or a function that sets a new connection up."""


def delete_database(path: Path) -> None:
    """If it cannot go, as on Windows while another process has it open, its journal stays too."""
    with suppress(OSError):
        for ending in ("", "-journal", "-wal", "-shm"):
            path.with_name(path.name + ending).unlink(missing_ok=True)


def open_database(
    path: Path | None,
    schema: Schema,
    timeout: float,
    discard: Callable[[Path], object] = delete_database,
) -> sqlite3.Connection:
    """An owner-only database that commits each statement, or with no path, one in memory.

    A damaged file is given to `discard`, and a new one is made.
    """
    try:
        return _connect(path, schema, timeout)
    except sqlite3.Error as error:
        if not (path and _is_damage(error)):
            raise
        discard(path)
        return _connect(path, schema, timeout)


@contextmanager
def transaction_on(
    path: Path | None,
    schema: Schema,
    timeout: float,
    write: bool = True,
    discard: Callable[[Path], object] = delete_database,
) -> Iterator[sqlite3.Connection]:
    """Open a database for one transaction. Damage discards it, and the error is raised."""
    try:
        with closing(open_database(path, schema, timeout, discard)) as database, database:
            database.execute("BEGIN IMMEDIATE" if write else "BEGIN")
            yield database
    except sqlite3.Error as error:
        if path and _is_damage(error):
            discard(path)
        raise


def _is_damage(error: sqlite3.Error) -> bool:
    """Its subclasses mean that the file is busy, read-only or full, or that a query is wrong."""
    return type(error) is sqlite3.DatabaseError


def _connect(path: Path | None, schema: Schema, timeout: float) -> sqlite3.Connection:
    if path and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True, mode=0o700)
        path.touch(0o600)
    database = sqlite3.connect(
        path or ":memory:", timeout=timeout, isolation_level=None, check_same_thread=False
    )
    try:
        if isinstance(schema, str):
            database.executescript(schema)
        else:
            schema(database)
    except BaseException:
        database.close()
        raise
    return database
