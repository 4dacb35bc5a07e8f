"""A limit on wrong guesses, per client address."""

import math
import threading
import time
from collections import deque
from collections.abc import Callable

from misakanet.errors import MisakaError
from misakanet.model.text import digest

WINDOW_SECONDS = 300
_ALL_CLIENTS_FACTOR = 10


class Throttled(MisakaError):
    """Too many wrong guesses came from this client."""

    def __init__(self, seconds: int) -> None:
        super().__init__(f"Too many failed logins. Try again in {seconds} seconds.")
        self.seconds = seconds


class Throttle:
    """Allows `limit` failures per client in a window, and ten times that from all clients."""

    def __init__(self, limit: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._limit = limit
        self._clock = clock
        self._failures: deque[tuple[float, str, str]] = deque()
        self.lock = threading.RLock()
        """Hold it from `check` to `fail`, or parallel guesses would all pass the check."""

    def check(self, client: str) -> None:
        """Raises Throttled if this client must wait."""
        with self.lock:
            now = self._clock()
            while self._failures and self._failures[0][0] <= now - WINDOW_SECONDS:
                self._failures.popleft()
            own = [failure for failure in self._failures if failure[1] == client]
            if len(own) >= self._limit:
                oldest = own[0][0]
            elif len(self._failures) >= self._limit * _ALL_CLIENTS_FACTOR:
                oldest = self._failures[0][0]
            else:
                return
        raise Throttled(math.ceil(oldest + WINDOW_SECONDS - now))

    def fail(self, client: str, guess: str = "") -> bool:
        """Count a failure, and say whether it was new. A given `guess` counts only once."""
        mark = digest(guess) if guess else ""
        with self.lock:
            if mark and any(failure[1:] == (client, mark) for failure in self._failures):
                return False
            self._failures.append((self._clock(), client, mark))
            return True
