"""What a hub must remember across a crash, in one SQLite file beside its clone."""

import json
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

from misakanet.errors import MisakaError
from misakanet.storage.sqlite import open_database

T = TypeVar("T")

_SCHEMA = """
CREATE TABLE IF NOT EXISTS memory (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS feed (id INTEGER PRIMARY KEY, type TEXT NOT NULL, data TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS inbox (
    key TEXT PRIMARY KEY, data TEXT NOT NULL, created REAL NOT NULL, done INTEGER DEFAULT 0);
CREATE TABLE IF NOT EXISTS outbox (
    key TEXT PRIMARY KEY, channel TEXT NOT NULL, data TEXT NOT NULL, created REAL NOT NULL,
    state TEXT DEFAULT 'waiting', attempts INTEGER DEFAULT 0, receipt TEXT DEFAULT '');
"""


class Store:
    """Safe to share between threads. A write is on disk when its call returns."""

    def __init__(self, path: Path) -> None:
        self._lock = threading.RLock()
        try:
            self._db = open_database(path, _SCHEMA, timeout=30, discard=_set_aside)
        except (OSError, sqlite3.Error) as error:
            raise MisakaError(
                f"Cannot open the hub's state in {path}: {error}. Check the folder and the disk."
            ) from None

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Everything inside is stored, or none of it."""
        with self._lock:
            if self._db.in_transaction:
                yield
                return
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield

    def rows(self, query: str, *values: Any) -> list[Any]:
        with self._lock:
            return self._db.execute(query, values).fetchall()

    def write(self, statement: str, *values: Any) -> int:
        """Returns the number of rows changed."""
        with self._lock:
            return self._db.execute(statement, values).rowcount

    def recall(self, key: str, default: T) -> T:
        found = self.rows("SELECT value FROM memory WHERE key = ?", key)
        value: T = json.loads(found[0][0]) if found else default
        return value

    def remember(self, key: str, value: Any) -> None:
        self.write("INSERT OR REPLACE INTO memory VALUES (?, ?)", key, json.dumps(value))


def _set_aside(path: Path) -> None:
    """Git holds everything that was decided, so a hub can start again from nothing."""
    path.replace(path.with_suffix(".damaged"))
