"""Periodic jobs on one thread. A job that fails stops no other."""

import logging
import threading
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

import schedule

DEFAULT_INTERVAL_MINUTES = 30.0

_log = logging.getLogger(__name__)


@dataclass
class JobState:
    last_run: datetime | None = None
    error: str = ""
    """Why the last run failed. Empty if it did not."""


class SyncScheduler:
    def __init__(
        self,
        sync: Callable[[], object] | None = None,
        interval_minutes: float = DEFAULT_INTERVAL_MINUTES,
        retry_attempts: int = 0,
        retry_delay_seconds: float = 5.0,
    ) -> None:
        """`sync`, if given, becomes the job named `sync`. It fails by raising."""
        self.interval_minutes = interval_minutes
        self.jobs: dict[str, JobState] = {}
        self._schedule = schedule.Scheduler()
        self._stop = threading.Event()
        self._thread: threading.Thread | None = None
        if sync:
            self.every(interval_minutes * 60, "sync", sync, retry_attempts, retry_delay_seconds)

    def every(
        self,
        seconds: float,
        name: str,
        job: Callable[[], object],
        retry_attempts: int = 0,
        retry_delay_seconds: float = 5.0,
        at_once: bool = False,
    ) -> None:
        """Add a job, or replace the one of that name. It first runs `at_once` or when due."""
        state = self.jobs.setdefault(name, JobState())
        failures = 0

        def run() -> None:
            nonlocal failures
            # Caught here: a job that raises out of `schedule` reruns at every tick.
            try:
                job()
                state.error, failures = "", 0
            except Exception as error:
                state.error, failures = str(error) or type(error).__name__, failures + 1
                _log.debug("The job %s failed", name, exc_info=True)
            state.last_run = datetime.now(UTC)
            retrying = 0 < failures <= retry_attempts
            entry.interval = min(seconds, retry_delay_seconds) if retrying else seconds

        self._schedule.clear(name)
        entry = self._schedule.every(seconds).seconds.do(run).tag(name)  # type: ignore[arg-type]
        if at_once:
            entry.next_run = datetime.now()

    def run_pending(self) -> None:
        """Run the jobs that are due, on the caller's thread."""
        for entry in self._schedule.get_jobs():
            # `schedule` uses local wall time. If the clock was set back, don't wait that out.
            latest = datetime.now() + timedelta(seconds=entry.interval)
            entry.next_run = min(entry.next_run or latest, latest)
        self._schedule.run_pending()

    @property
    def running(self) -> bool:
        return bool(self._thread and self._thread.is_alive())

    def start(self) -> None:
        if not self.running:
            self._stop.clear()
            self._thread = threading.Thread(target=self._loop, name="misaka-jobs", daemon=True)
            self._thread.start()

    def stop(self, timeout: float | None = None) -> None:
        """Waits for the job that is running."""
        self._stop.set()
        if self._thread:
            self._thread.join(timeout)

    def _loop(self) -> None:
        while not self._stop.wait(0.1):
            self.run_pending()
