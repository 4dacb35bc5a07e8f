"""Lets a saved write wait briefly for the worker's next push, and not at all in an outage."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import CancelledError, Future

from misakanet.config import Config
from misakanet.errors import MisakaError
from misakanet.node import Delivery, SyncReport

# A remote that fails faster than this is asked again for each write, which notices its return.
_QUICK_SECONDS = 1.0
_SILENT = "the remote has not taken it yet, and the hub keeps trying"


def patience(config: Config) -> float:
    """How long anyone is kept waiting for the remote."""
    return min(config.number("hub.wait_seconds"), config.number("sync.timeout_seconds") / 3)


class Deliveries:
    """`submit` runs a job on the worker, and `push` is the job that delivers."""

    def __init__(
        self,
        submit: Callable[[Callable[[], SyncReport]], "Future[SyncReport]"],
        push: Callable[[], SyncReport],
    ) -> None:
        self.problem = ""
        """Why the last exchange left this clone and the remote apart."""
        self.is_stalled = False
        """Whether the next exchange is likely to be slow too."""
        self._submit, self._push = submit, push
        self._lock = threading.Lock()
        self._next: Future[SyncReport] | None = None
        self._running_since: float | None = None

    def watched(self, exchange: Callable[[], SyncReport]) -> SyncReport:
        """Run an exchange on the worker, and learn from it whether a write should wait."""
        started = self._running_since = time.monotonic()
        try:
            report = exchange()
        finally:
            self._running_since = None
        self.problem = report.fault
        self.is_stalled = bool(self.problem) and time.monotonic() - started > _QUICK_SECONDS
        return report

    def wait(self, seconds: float) -> Delivery:
        """Deliver what is committed by now. If that takes too long, it goes on without us."""
        since = self._running_since
        is_overdue = since is not None and time.monotonic() - since > seconds
        try:
            pushed = self._next_push()
            return pushed.result(0 if self.is_stalled or is_overdue else seconds).delivery
        except TimeoutError:
            self.is_stalled = True
            return Delivery("queued", self.problem or _SILENT)
        except (CancelledError, RuntimeError):
            return Delivery("queued", "the hub is stopping, and delivers it when it is back")
        except (MisakaError, OSError) as error:
            return Delivery("queued", str(error).rstrip("."))

    def _next_push(self) -> "Future[SyncReport]":
        """Writes share a push that has not begun. One that has may lack their commits."""

        def begin() -> SyncReport:
            with self._lock:
                self._next = None
            return self._push()

        with self._lock:
            self._next = self._next or self._submit(begin)
            return self._next
