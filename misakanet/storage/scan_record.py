"""What the conflict scan has seen and has still to do. It is a cache, so losing it costs time."""

import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from misakanet.model.text import digest
from misakanet.storage.sqlite import delete_database, open_database

_PATIENCE_SECONDS = 30.0
_SCHEMA = """
PRAGMA synchronous = NORMAL;
CREATE TABLE IF NOT EXISTS folders (folder TEXT PRIMARY KEY, digest TEXT) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS lessons (
    id INTEGER PRIMARY KEY, path TEXT UNIQUE, folder TEXT, mark TEXT);
CREATE INDEX IF NOT EXISTS lessons_by_folder ON lessons (folder);
CREATE TABLE IF NOT EXISTS queue (lesson INTEGER PRIMARY KEY, wide INTEGER);
CREATE TABLE IF NOT EXISTS met (
    lesson INTEGER, other INTEGER, PRIMARY KEY (lesson, other)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS met_by_other ON met (other);
CREATE TABLE IF NOT EXISTS pairs (
    first TEXT, second TEXT, PRIMARY KEY (first, second)) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS pairs_by_second ON pairs (second);
"""
_ID = "(SELECT id FROM lessons WHERE path = ?)"
_START_OVER_SHARE = 0.25
"""If this share of the lessons has changed, comparing all of them afresh is quicker."""


class Changes(NamedTuple):
    folders: Mapping[str, str]
    """The digest of every folder of the store."""
    marks: Mapping[str, Mapping[str, str]]
    """For each folder whose digest is not the recorded one, its lessons' marks by path."""


class Look(NamedTuple):
    """What came of comparing one lesson with its neighbours."""

    path: str
    met: Collection[str] = ()
    """The lessons that its search found. When one of them changes, it is compared again."""
    pairs: Collection[tuple[str, str]] = ()
    """Paths of lessons that the detector suspects."""


def record_file(folder: Path, basis: str) -> Path:
    """Each `basis` has a record of its own, and a new one replaces the others."""
    file = folder / f"scan-{digest(basis, _SCHEMA)}.db"
    for other in () if file.exists() else folder.glob("scan-*.db"):
        if other != file:
            delete_database(other)
    return file


class ScanRecord:
    """Several processes may share it. With no file it is in memory."""

    def __init__(self, file: Path | None) -> None:
        self._db = open_database(file, _SCHEMA, _PATIENCE_SECONDS)

    def close(self) -> None:
        self._db.close()

    def clear(self) -> None:
        with self._transaction() as db:
            for table in ("folders", "lessons", "queue", "met", "pairs"):
                db.execute(f"DELETE FROM {table}")

    def folders(self) -> dict[str, str]:
        return dict(self._db.execute("SELECT folder, digest FROM folders"))

    def take(self, changes: Changes, since: Mapping[str, str]) -> bool:
        """Queue what has changed. False if the recorded folders are no longer those `since`."""
        with self._transaction() as db:
            if self.folders() != since:
                return False
            changed = [
                path
                for folder in {*changes.marks, *(since.keys() - changes.folders.keys())}
                for path in self._mark(folder, changes.marks.get(folder, {}))
            ]
            db.execute("DELETE FROM folders")
            db.executemany("INSERT INTO folders VALUES (?, ?)", changes.folders.items())
            (known,) = db.execute("SELECT coalesce(max(id), 0) FROM lessons").fetchone()
            if len(changed) > max(1, _START_OVER_SHARE * known) or not since:
                db.execute("DELETE FROM pairs")
                db.execute("REPLACE INTO queue SELECT id, 0 FROM lessons")
            else:
                self._queue(changed)
            return True

    def _mark(self, folder: str, marks: Mapping[str, str]) -> list[str]:
        """Store a folder's marks, and give the paths that differ. One that is gone has none."""
        query = "SELECT path, mark FROM lessons WHERE folder = ? AND mark != ''"
        before = dict(self._db.execute(query, (folder,)))
        changed = sorted({path for path, _ in before.items() ^ marks.items()})
        self._db.executemany(
            "INSERT INTO lessons (path, folder, mark) VALUES (?, ?, ?) "
            "ON CONFLICT (path) DO UPDATE SET mark = excluded.mark",
            ((path, folder, marks.get(path, "")) for path in changed),
        )
        return changed

    def _queue(self, changed: list[str]) -> None:
        for statement in (
            "DELETE FROM pairs WHERE first = ?1 OR second = ?1",
            f"INSERT OR IGNORE INTO queue SELECT lesson, 0 FROM met WHERE other = {_ID}",
            "REPLACE INTO queue SELECT id, 1 FROM lessons WHERE path = ?",
        ):
            self._db.executemany(statement, ((path,) for path in changed))

    def backlog(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM queue").fetchone()[0])

    def waiting(self, limit: int) -> dict[str, bool]:
        """The next paths, each with whether the lessons that were compared earlier missed it."""
        query = "SELECT path, wide FROM queue JOIN lessons ON id = lesson ORDER BY lesson LIMIT ?"
        return {path: bool(wide) for path, wide in self._db.execute(query, (limit,))}

    def keep(self, looks: Iterable[Look], folders: Mapping[str, str]) -> None:
        """Take them off the queue, unless another scan has seen a later store than `folders`."""
        with self._transaction() as db:
            for look in looks if self.folders() == folders else ():
                db.execute(f"DELETE FROM queue WHERE lesson = {_ID}", (look.path,))
                db.execute(f"DELETE FROM met WHERE lesson = {_ID}", (look.path,))
                met = ((look.path, other) for other in look.met)
                db.executemany(f"INSERT OR IGNORE INTO met VALUES ({_ID}, {_ID})", met)
                db.executemany("REPLACE INTO pairs VALUES (?, ?)", map(sorted, look.pairs))

    def pairs(self) -> list[tuple[str, str]]:
        """Every suspected pair. It stays here with or without a case, which may yet be undone."""
        return self._db.execute("SELECT first, second FROM pairs").fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield self._db
