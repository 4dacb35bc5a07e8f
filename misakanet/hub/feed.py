"""The recent changes that a hub saw, in order, for clients that follow them."""

import json
import time
from typing import Any, NamedTuple

from misakanet.hub.store import Store

KEPT = 1000


class Entry(NamedTuple):
    """`type` is case.opened, case.resolved, lesson.arrived, feedback or sync."""

    id: int
    type: str
    data: dict[str, Any]


class Feed:
    """The last `KEPT` entries. Ids rise, with gaps, and survive a restart."""

    def __init__(self, store: Store) -> None:
        self._store = store

    @property
    def last_id(self) -> int:
        """Where a client that wants only new entries starts."""
        return int(self._store.rows("SELECT coalesce(max(id), 0) FROM feed")[0][0])

    def append(self, type: str, data: dict[str, Any]) -> Entry:
        return self.extend([(type, data)])[0]

    def extend(self, changes: list[tuple[str, dict[str, Any]]]) -> list[Entry]:
        with self._store.transaction():
            # Ids follow the clock, so a client can also resume on the hub that took over.
            first = max(self.last_id + 1, int(time.time() * 1000))
            entries = [Entry(first + n, *change) for n, change in enumerate(changes[-KEPT:])]
            for entry in entries:
                self._store.write(
                    "INSERT INTO feed VALUES (?, ?, ?)", *entry[:2], json.dumps(entry.data)
                )
            self._store.write(
                "DELETE FROM feed WHERE id NOT IN (SELECT id FROM feed ORDER BY id DESC LIMIT ?)",
                KEPT,
            )
        return entries

    def since(self, id: int) -> list[Entry]:
        """The entries after `id`, oldest first."""
        bounded = min(max(id, 0), 2**63 - 1)
        rows = self._store.rows("SELECT * FROM feed WHERE id > ? ORDER BY id", bounded)
        return [Entry(number, kind, json.loads(data)) for number, kind, data in rows]
