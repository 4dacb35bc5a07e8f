"""Who did what through the hub: one JSON line each, kept for `master.audit_log_days`."""

import json
import os
import time
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from misakanet.config import Config
from misakanet.config.private_files import OWNER_ONLY, changing, private_file
from misakanet.files import write_atomic
from misakanet.model.text import one_line

_DAY = 86400
_DETAIL_CHARS = 300


def timestamp(seconds: float) -> str:
    """ISO 8601 in UTC, which sorts as text."""
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class AuditLog:
    def __init__(self, config: Config, clock: Callable[[], float] = time.time) -> None:
        self.path = private_file("audit.jsonl")
        self._kept_seconds = config.number("master.audit_log_days") * _DAY
        self._clock = clock

    def record(self, action: str, actor: str, **details: str | int | bool) -> None:
        """Append one entry. Pass ids and names, never a secret or a lesson's text."""
        entry = {
            "timestamp": timestamp(self._clock()),
            "action": action,
            "actor": one_line(actor, _DETAIL_CHARS),
            "details": {
                key: one_line(value, _DETAIL_CHARS) if isinstance(value, str) else value
                for key, value in details.items()
            },
        }
        with changing(self.path):
            flags = os.O_RDWR | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
            with open(os.open(self.path, flags, OWNER_ONLY), "r+b") as stream:
                first = stream.readline()
                stream.seek(-1 if first else 0, os.SEEK_END)
                # A crash can leave half a line, which must not swallow this one.
                torn = stream.read(1) not in (b"", b"\n")
                stream.write(b"\n" * torn + _line(entry))
            oldest = _parse(first)
            if first and (oldest is None or oldest["timestamp"] < self._cutoff()):
                write_atomic(self.path, b"".join(map(_line, self.entries())), OWNER_ONLY)

    def entries(self, limit: int | None = None) -> list[dict[str, Any]]:
        """The entries still kept, oldest first. With `limit`, only the newest ones."""
        try:
            lines = self.path.read_bytes().splitlines()
        except FileNotFoundError:
            return []
        cutoff = self._cutoff()
        kept = [entry for entry in map(_parse, lines) if entry and entry["timestamp"] >= cutoff]
        return kept[-limit:] if limit else kept

    def _cutoff(self) -> str:
        return timestamp(max(0, self._clock() - self._kept_seconds))


def _line(entry: dict[str, Any]) -> bytes:
    return json.dumps(entry, ensure_ascii=False).encode() + b"\n"


def _parse(line: bytes) -> dict[str, Any] | None:
    try:
        entry = json.loads(line)
    except ValueError:
        return None
    shape = {"timestamp": str, "action": str, "actor": str, "details": dict}
    fits = isinstance(entry, dict) and all(isinstance(entry.get(k), t) for k, t in shape.items())
    return entry if fits else None
