"""The catalog's record of the search index: which one is current, and what it still lacks."""

import json
from typing import NamedTuple

from misakanet.storage.catalog.queries import Catalog

_LESSON_CHARS = 3000


class IndexState(NamedTuple):
    """Changes whenever the index does, which tells other processes to reload it."""

    version: str = ""
    folder: str = ""
    commits: str = "0"


class IndexQueue:
    """The methods that write need a transaction."""

    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._db = catalog, catalog.db

    @property
    def state(self) -> IndexState:
        return IndexState(*(self._catalog.meta("index") or "").split("/")[:3])

    def is_empty(self) -> bool:
        return not self._db.execute("SELECT 1 FROM unindexed LIMIT 1").fetchone()

    def is_more_work_than(self, lessons: int, from_scratch: bool) -> bool:
        """A long lesson counts as several."""
        first = f"SELECT path FROM {'lessons' if from_scratch else 'unindexed'} LIMIT ?"
        query = (
            f"SELECT total(max(1, coalesce(body_chars, 0) / {_LESSON_CHARS})) "
            f"FROM ({first}) LEFT JOIN parsed USING (path)"
        )
        return bool(self._db.execute(query, (lessons + 1,)).fetchone()[0] > lessons)

    def gone(self, paths: list[str]) -> list[str]:
        """Those that are no lessons any more."""
        query = "SELECT value FROM json_each(?) WHERE value NOT IN (SELECT path FROM lessons)"
        return [path for (path,) in self._db.execute(query, (json.dumps(paths),))]

    def count(self) -> int:
        return int(self._db.execute("SELECT count(*) FROM unindexed").fetchone()[0])

    def first(self, limit: int) -> list[str]:
        return [
            path for (path,) in self._db.execute("SELECT path FROM unindexed LIMIT ?", (limit,))
        ]

    def mark_indexed(self, paths: list[str]) -> IndexState:
        self._db.executemany("DELETE FROM unindexed WHERE path = ?", ((path,) for path in paths))
        state = self.state
        return self._save(state._replace(commits=str(int(state.commits) + 1)))

    def start_over(self, version: str, folder: str) -> None:
        """Name a new, empty index, and queue every lesson for it."""
        self._save(IndexState(version, folder))
        self._db.execute("REPLACE INTO unindexed SELECT path FROM lessons")

    def _save(self, state: IndexState) -> IndexState:
        self._db.execute("REPLACE INTO meta VALUES ('index', ?)", ("/".join(state),))
        return state
