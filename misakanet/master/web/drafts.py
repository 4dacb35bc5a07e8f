"""Holds what a person had typed, from their new sign-in until its redirect reaches the form."""

import threading
from urllib.parse import unquote, urlsplit

_MOST = 20


class Drafts:
    def __init__(self) -> None:
        self._held: dict[tuple[str, str], dict[str, str]] = {}
        self._lock = threading.Lock()

    def hold(self, grant_id: str, address: str, typed: dict[str, str]) -> None:
        with self._lock:
            self._held[grant_id, unquote(urlsplit(address).path)] = typed
            if len(self._held) > _MOST:
                del self._held[next(iter(self._held))]

    def take(self, grant_id: str, path: str) -> dict[str, str]:
        with self._lock:
            return self._held.pop((grant_id, path), {})
