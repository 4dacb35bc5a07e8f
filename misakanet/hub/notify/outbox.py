"""Messages waiting to leave. They survive a restart."""

import json
import time
from dataclasses import dataclass
from typing import Any

from misakanet.hub.store import Store

# These messages are made again from git when needed, and only the active hub sends one.
CASE_PREFIX, FLAGGED_PREFIX, WEEKLY_PREFIX = "case/", "flagged/", "weekly/"
_WAIT_DAYS = 7
_REMEMBER_DAYS = 30


@dataclass(frozen=True)
class Message:
    key: str
    """A second message with this key is dropped."""
    channel: str
    data: dict[str, Any]
    """`title` and `body`. For Feishu also `card`, `chat`, `replace`, and a `pointer` to send if
    the text is refused. `records` are the events to write once it is sent."""
    attempts: int = 0
    receipt: str = ""


class Outbox:
    """A message is waiting, then sent, then done: its announcement is recorded in git."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._in_flight: set[str] = set()

    def put(self, message: Message) -> bool:
        values = message.key, message.channel, json.dumps(message.data), time.time()
        statement = "INSERT OR IGNORE INTO outbox (key, channel, data, created) VALUES (?, ?, ?, ?)"
        return bool(self._store.write(statement, *values))

    def knows(self, key: str) -> bool:
        return bool(self._store.rows("SELECT 1 FROM outbox WHERE key = ?", key))

    def take(self, channel: str, *, active: bool) -> Message | None:
        """The next one to try. One that keeps failing goes behind the others."""
        with self._store.transaction():
            found = self._select(
                "state = 'waiting' AND channel = ? "
                "AND (? OR substr(key, 1, instr(key, '/')) NOT IN (?, ?, ?)) "
                "ORDER BY attempts, rowid LIMIT 1",
                channel,
                active,
                *(CASE_PREFIX, FLAGGED_PREFIX, WEEKLY_PREFIX),
            )
            # A sender that a reload replaced may still be sending it.
            found = [message for message in found if message.key not in self._in_flight]
            self._in_flight.update(message.key for message in found)
        return found[0] if found else None

    def sent(self, message: Message, receipt: str) -> None:
        state = "sent" if message.data.get("records") else "done"
        self._land(message, "state = ?, receipt = ?", state, receipt)

    def failed(self, message: Message, *, counts: bool = True) -> None:
        self._land(message, "attempts = attempts + ?", int(counts))

    def done(self, message: Message) -> None:
        self._land(message, "state = 'done', data = '{}'")

    def cancel(self, message: Message) -> bool:
        """Withdraw a message. False if it is too late."""
        with self._store.transaction():
            return message.key not in self._in_flight and bool(
                self._store.write(
                    "DELETE FROM outbox WHERE key = ? AND state = 'waiting'", message.key
                )
            )

    def reroute(self, message: Message, channel: str) -> None:
        with self._store.transaction():
            if self.cancel(message):
                self.put(Message(message.key, channel, message.data))

    def unfinished(self, channel: str) -> list[Message]:
        """Waiting, or sent and not yet recorded."""
        return self._select("state != 'done' AND channel = ? ORDER BY rowid", channel)

    def unrecorded(self) -> list[Message]:
        return self._select("state = 'sent' ORDER BY rowid")

    def waiting(self, channel: str) -> int:
        query = "SELECT count(*) FROM outbox WHERE state = 'waiting' AND channel = ?"
        return int(self._store.rows(query, channel)[0][0])

    def recent(self, prefix: str, seconds: float) -> int:
        """How many messages whose keys start so were queued lately."""
        query = "SELECT count(*) FROM outbox WHERE substr(key, 1, ?) = ? AND created > ?"
        return int(self._store.rows(query, len(prefix), prefix, time.time() - seconds)[0][0])

    def prune(self) -> None:
        self._store.write(
            "DELETE FROM outbox WHERE (state = 'waiting' AND created < ?) "
            "OR (state = 'done' AND created < ?)",
            *(time.time() - days * 86400 for days in (_WAIT_DAYS, _REMEMBER_DAYS)),
        )

    def _land(self, message: Message, change: str, *values: Any) -> None:
        with self._store.transaction():
            self._in_flight.discard(message.key)
            self._store.write(f"UPDATE outbox SET {change} WHERE key = ?", *values, message.key)

    def _select(self, condition: str, *values: Any) -> list[Message]:
        query = f"SELECT key, channel, data, attempts, receipt FROM outbox WHERE {condition}"
        rows = self._store.rows(query, *values)
        return [Message(row[0], row[1], json.loads(row[2]), *row[3:]) for row in rows]
