"""Which lesson each imported note became, and the text that it had then.

It names paths of this machine, so it is kept inside the clone's `.git` and is never shared.
"""

import os
import sqlite3
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from misakanet.model import limits
from misakanet.model.text import decode
from misakanet.storage.git import objects
from misakanet.storage.git.repo import Repo, is_clone
from misakanet.storage.sqlite import open_database

COMMIT_PREFIX = "Import "

_SCHEMA = """
CREATE TABLE IF NOT EXISTS notes (file BLOB, wanted TEXT, path TEXT, id TEXT, text TEXT);
CREATE INDEX IF NOT EXISTS notes_by_file ON notes (file);
CREATE INDEX IF NOT EXISTS notes_by_path ON notes (path);
"""


class Entry(NamedTuple):
    wanted: str
    """The path that the note, or this section of it, asked for."""
    path: str
    id: str
    text: str


class ImportLog:
    """Losing it loses no lesson: git's history then shows what this node imported."""

    def __init__(self, repo: Repo, node: str, read_only: bool) -> None:
        self._repo, self._node, self._read_only = repo, node, read_only
        file = repo.private / "imports.db"
        try:
            self._db = open_database(None if read_only and not file.exists() else file, _SCHEMA, 5)
        except (sqlite3.Error, OSError):
            self._db = open_database(None, _SCHEMA, 0)
        self._unsaved: dict[bytes, list[Entry]] = {}

    def entries(self, file: Path) -> list[Entry]:
        return [Entry(*row[1:]) for row in self._rows("file", os.fsencode(file))]

    def has_several_notes(self, path: str) -> bool:
        """Whether more than one note that still exists was imported as this lesson."""
        return sum(os.path.exists(row[0]) for row in self._rows("path", path)) > 1

    def abandoned_text(self, path: str) -> str | None:
        """What was imported to `path` from a note that is no longer known, as after a move."""
        if rows := self._rows("path", path):
            is_known = any(os.path.exists(row[0]) for row in rows)
            return None if is_known else Entry(*rows[-1][1:]).text
        found = self._history("--format=%H %s%x00%(trailers:key=Node,valueonly)", "--", path)
        for line in found.split("\n"):
            subject, _, node = line.partition("\0")
            commit, _, subject = subject.partition(" ")
            if subject.startswith(COMMIT_PREFIX) and node == self._node:
                return decode(objects.read_file_at(self._repo, commit, path, limits.LESSON_BYTES))
        return None

    def was_ever_at(self, path: str, text: str) -> bool:
        """Whether any commit had this text at that path."""
        if not is_clone(self._repo.root):
            return False
        blob = objects.blob_id(self._repo, text.encode())
        return bool(self._history("-1", "--format=%H", f"--find-object={blob}", "--", path))

    def put(self, file: Path, entries: Iterable[Entry]) -> None:
        """Replace what is known of a note, at the next `save`."""
        self._unsaved[os.fsencode(file)] = list(entries)

    def save(self) -> None:
        """Call once the lessons are on disk, so that it never claims more than the repo holds."""
        unsaved, self._unsaved = self._unsaved, {}
        if self._read_only:
            return
        with suppress(sqlite3.Error), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            self._db.executemany("DELETE FROM notes WHERE file = ?", ((file,) for file in unsaved))
            rows = ((file, *entry) for file, entries in unsaved.items() for entry in entries)
            self._db.executemany("INSERT INTO notes VALUES (?, ?, ?, ?, ?)", rows)

    def close(self) -> None:
        self._db.close()

    def _rows(self, column: str, value: str | bytes) -> list[sqlite3.Row]:
        with suppress(sqlite3.Error):
            return self._db.execute(f"SELECT * FROM notes WHERE {column} = ?", (value,)).fetchall()
        return []

    def _history(self, *options: str) -> str:
        return self._repo.attempt("log", *options).out if is_clone(self._repo.root) else ""
