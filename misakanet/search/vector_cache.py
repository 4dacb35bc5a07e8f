"""Vectors by rev, in SQLite. Nothing here fails: at worst the vectors are computed again."""

import sqlite3
import zlib
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

from misakanet.storage.sqlite import transaction_on

_SCHEMA = "CREATE TABLE IF NOT EXISTS vectors (rev TEXT PRIMARY KEY, data, crc)"


class VectorCache:
    def __init__(self, path: Path, width: int) -> None:
        self._path, self._width = path, width

    def load(self, revs: set[str]) -> dict[str, Any]:
        """The intact vectors of those revs that are cached."""
        import numpy as np

        found = {}
        with suppress(OSError, sqlite3.Error), self._open(write=False) as db:
            for rev in revs:
                for data, check in db.execute(
                    "SELECT data, crc FROM vectors WHERE rev = ?", (rev,)
                ):
                    if isinstance(data, bytes) and zlib.crc32(data) == check:
                        found[rev] = np.frombuffer(data, np.float32).reshape(-1, self._width)
        return found

    def save(self, vectors: dict[str, Any]) -> None:
        blobs = {rev: rows.astype("float32").tobytes() for rev, rows in vectors.items()}
        rows = [(rev, data, zlib.crc32(data)) for rev, data in blobs.items()]
        with suppress(OSError, sqlite3.Error), self._open() as db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def prune(self, live: set[str]) -> None:
        """Drop the vectors of old revs, once they are most of the cache."""
        with suppress(OSError, sqlite3.Error), self._open() as db:
            dead = [row for row in db.execute("SELECT rev FROM vectors") if row[0] not in live]
            if len(dead) > len(live):
                db.executemany("DELETE FROM vectors WHERE rev = ?", dead)

    def _open(self, write: bool = True) -> AbstractContextManager[sqlite3.Connection]:
        return transaction_on(self._path, _SCHEMA, timeout=10, write=write)
