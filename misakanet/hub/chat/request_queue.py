"""Requests from chat, stored before they are answered and kept until they are carried out."""

import json
import time
from dataclasses import asdict, dataclass

from misakanet.hub.store import Store

# Feishu repeats an event for up to seven hours.
_REMEMBER_SECONDS = 7 * 86400


@dataclass(frozen=True, kw_only=True)
class Request:
    key: str
    case: str
    """A case's id or, if the topic is `flagged`, a lesson's."""
    user: str
    chat: str
    choice: str = ""
    """Empty when the request is for the card."""
    seen: str = ""
    notes: str = ""
    topic: str = "case"


class RequestQueue:
    def __init__(self, store: Store) -> None:
        self._store = store

    def knows(self, key: str) -> bool:
        return bool(self._store.rows("SELECT 1 FROM inbox WHERE key = ?", key))

    def put(self, request: Request) -> None:
        values = request.key, json.dumps(asdict(request)), time.time()
        self._store.write("INSERT OR IGNORE INTO inbox VALUES (?, ?, ?, 0)", *values)

    def waiting(self) -> list[Request]:
        rows = self._store.rows("SELECT data FROM inbox WHERE NOT done ORDER BY rowid")
        return [Request(**json.loads(data)) for (data,) in rows]

    def done(self, key: str) -> None:
        self._store.write("INSERT OR REPLACE INTO inbox VALUES (?, '{}', ?, 1)", key, time.time())

    def prune(self) -> None:
        cutoff = time.time() - _REMEMBER_SECONDS
        self._store.write("DELETE FROM inbox WHERE done AND created < ?", cutoff)
