"""Vectors by rev, in SQLite. Nothing here fails: at worst the vectors are computed again."""

import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

_BUSY_SECONDS = 10


class VectorCache:
    def __init__(self, path: Path, width: int) -> None:
        self._path, self._width = path, width

    def load(self, revs: set[str]) -> dict[str, Any]:
        """The intact vectors of those revs that are cached."""
        import numpy as np

        found = {}
        try:
            for rev, data, check in self._rows(revs):
                if isinstance(data, bytes) and zlib.crc32(data) == check:
                    found[rev] = np.frombuffer(data, np.float32).reshape(-1, self._width)
        except (OSError, sqlite3.OperationalError):
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._path.unlink()
            return {}
        return found

    def _rows(self, revs: set[str]) -> Iterator[tuple[str, Any, Any]]:
        with closing(self._connect()) as db:
            for rev in revs:
                yield from db.execute("SELECT * FROM vectors WHERE rev = ?", (rev,))

    def save(self, vectors: dict[str, Any]) -> None:
        blobs = {rev: rows.astype("float32").tobytes() for rev, rows in vectors.items()}
        rows = [(rev, data, zlib.crc32(data)) for rev, data in blobs.items()]
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as db, db:
            db.executemany("INSERT OR REPLACE INTO vectors VALUES (?, ?, ?)", rows)

    def prune(self, live: set[str]) -> None:
        """Drop the vectors of old revs, once they are most of the cache."""
        with suppress(OSError, sqlite3.Error), closing(self._connect()) as db, db:
            dead = [row for row in db.execute("SELECT rev FROM vectors") if row[0] not in live]
            if len(dead) > len(live):
                db.executemany("DELETE FROM vectors WHERE rev = ?", dead)

    def _connect(self) -> sqlite3.Connection:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        db = sqlite3.connect(self._path, timeout=_BUSY_SECONDS)
        try:
            db.execute("CREATE TABLE IF NOT EXISTS vectors (rev TEXT PRIMARY KEY, data, crc)")
        except sqlite3.Error:
            db.close()
            raise
        return db
