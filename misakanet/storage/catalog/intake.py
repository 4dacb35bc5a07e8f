"""Write what changed in the work tree into the catalog."""

import json
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice
from typing import TYPE_CHECKING

from misakanet.model.events import FOLDED_TYPES
from misakanet.storage.catalog.queries import AMONG, Catalog
from misakanet.storage.catalog.rows import File, Rows, rows_of

if TYPE_CHECKING:
    from misakanet.storage.catalog.refresh import FolderChange, Mapper, Progress

_FILES_PER_JOB = 200
_SECONDS_PER_COMMIT = 2.0
_READING_PER_FOLD = 20
"""Each commit may need a fold, so reading goes on this many times as long as the last one took."""


class Intake:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._db = catalog, catalog.db
        self._growth: Counter[str] = Counter()
        self._needs_fold = False

    def steps(
        self, changes: "Sequence[FolderChange]", progress: "Progress", mapper: "Mapper"
    ) -> Iterator[None]:
        """Needs a transaction. It yields wherever that may be committed and another begun."""
        catalog, db = self._catalog, self._db
        # A folder with no mark is listed again, so a run that is killed leaves none out.
        db.executemany("REPLACE INTO folders VALUES (?, '', '')", ((e.folder,) for e in changes))
        for change in changes:
            self._remove(change.folder, change.gone)
        total, done = sum(len(change.files) for change in changes), 0
        due = time.monotonic() + _SECONDS_PER_COMMIT
        for rows in mapper(partial(rows_of, catalog.root, catalog.muted), self._jobs(changes)):
            self._forget(rows.outdated)
            self._store(rows)
            done += len(rows.tables["files"])
            progress("Reading lessons", done, total)
            if (start := time.monotonic()) > due and done < total:
                self._settle()
                took = time.monotonic() - start
                yield
                due = time.monotonic() + max(_SECONDS_PER_COMMIT, _READING_PER_FOLD * took)
        for folder, mark, _, _ in changes:
            if mark:
                db.execute("REPLACE INTO folders VALUES (?, ?, ?)", (folder, *mark))
            else:
                db.execute("DELETE FROM folders WHERE path = ?", (folder,))
        self._settle()

    def _jobs(self, changes: "Sequence[FolderChange]") -> Iterator[list[File]]:
        files = (file for change in changes for file in self._files(change))
        while job := list(islice(files, _FILES_PER_JOB)):
            yield job

    def _files(self, change: "FolderChange") -> Iterator[File]:
        folder = change.folder
        query = f"SELECT name, content FROM files WHERE folder = ? AND name {AMONG}"
        contents = dict(self._db.execute(query, (folder, json.dumps(list(change.files)))))
        for name, signature in change.files.items():
            stand_in = self._catalog.stand_in(f"{folder}/{name}")
            yield File(folder, name, signature, contents.get(name), stand_in)

    def _remove(self, folder: str, names: Sequence[str]) -> None:
        if not names:
            return
        self._forget([f"{folder}/{name}" for name in names])
        query = f"DELETE FROM files WHERE folder = ? AND name {AMONG}"
        self._growth["files"] -= self._db.execute(query, (folder, json.dumps(names))).rowcount

    def _forget(self, paths: list[str]) -> None:
        """Delete what these files gave."""
        if not paths:
            return
        lessons, listed = self._catalog.among("path", paths), (json.dumps(paths),)
        types = self._db.execute(f"SELECT DISTINCT type FROM events WHERE path {AMONG}", listed)
        self._needs_fold |= any(kind in FOLDED_TYPES for (kind,) in types.fetchall())
        for table in ("lessons", "parsed", "aliases", "links", "events", "warnings"):
            self._db.execute(f"DELETE FROM {table} WHERE path {AMONG}", listed)
        self._growth["lessons"] -= len(lessons)
        gone = Rows()
        gone.has_news = True
        for lesson in lessons:
            gone.note_change(lesson)
        self._store(gone)

    def _store(self, rows: Rows) -> None:
        self._needs_fold = self._needs_fold or self._bears_on_others(rows)
        for table, values in rows.tables.items():
            if values:
                marks = ", ".join("?" * len(values[0]))
                self._db.executemany(f"REPLACE INTO {table} VALUES ({marks})", values)
        self._growth["lessons"] += len(rows.tables["lessons"])
        self._growth["files"] += rows.new_files
        self._growth["generation"] |= rows.has_news

    def _bears_on_others(self, rows: Rows) -> bool:
        """Call while these lessons have no rows. Most bear on no other, and need no fold."""
        return (
            rows.needs_fold
            or len(set(rows.titles)) < len(rows.titles)
            or self._any("lessons", "title_key", rows.titles)
            or self._any("watched", "name", rows.names)
        )

    def _any(self, table: str, column: str, values: list[str]) -> bool:
        query = f"SELECT 1 FROM {table} WHERE {column} {AMONG} LIMIT 1"
        return bool(values and self._db.execute(query, (json.dumps(values),)).fetchall())

    def _settle(self) -> None:
        """Make the fold and the counts agree with the rows so far."""
        if self._needs_fold:
            from misakanet.storage.catalog.refold import refold

            refold(self._catalog)
        for key, amount in self._growth.items():
            self._db.execute("UPDATE meta SET value = value + ? WHERE key = ?", (amount, key))
        self._growth.clear()
        self._needs_fold = False
