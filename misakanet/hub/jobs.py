"""The hub's periodic work. Slow jobs have their own thread, so they delay no other."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from contextlib import suppress
from datetime import UTC, datetime
from functools import partial
from typing import Any, TypeVar

from misakanet.errors import MisakaError
from misakanet.hub.context import Context
from misakanet.hub.hermes import HermesHub
from misakanet.hub.issue_intake import IssueIntake
from misakanet.hub.role import Role
from misakanet.hub.worker import Worker
from misakanet.model.lesson import format_time
from misakanet.redaction.redact import redact
from misakanet.sync.issues.tracker import Tracker
from misakanet.sync.sync_scheduler import JobState, SyncScheduler

log = logging.getLogger(__name__)

T = TypeVar("T")

_POLLS_PER_PROPOSALS = 4


class _Interrupted(Exception):
    """The hub is stopping, or is no longer active. The job has not failed."""


class Jobs:
    def __init__(self, hub: HermesHub, context: Context, role: Role, worker: Worker) -> None:
        self._node, self._context, self._role, self._worker = hub.node, context, role, worker
        self._git = hub.sync_scheduler
        self._issues, self._scans = SyncScheduler(), SyncScheduler()
        self._stopping = threading.Event()
        self._intake: IssueIntake | None = None
        self._scanned = ""
        self._work: dict[str, Callable[[], None]] = {
            "sync": partial(self._exchange, full=True),
            "poll": partial(self._exchange, full=False),
            "decide": self._decide,
            "issues": self._take_issues,
            "scan": self._scan,
            "digest": self._send_digest,
        }
        self._states = {name: JobState() for name in self._work}

    def plan(self, *, at_once: bool = True) -> None:
        """Schedule every job by the config in force."""
        config = self._context.config
        self._intake = None
        if config.text("issues.repo"):
            tracker = Tracker(config, self._stopping.wait)
            write = partial(self._write, tidy=False)
            self._intake = IssueIntake(self._node, self._context, tracker, write, self._check)
        retries = config.integer("sync.retry_attempts"), config.number("sync.retry_delay_seconds")
        self._git.interval_minutes = config.number("sync.interval_minutes")
        period = self._git.interval_minutes * 60
        self._git.every(period, "sync", self._job("sync"), *retries, at_once=at_once)
        self._git.every(config.number("hub.poll_seconds"), "poll", self._job("poll"))
        for scheduler, seconds, name in (
            (self._git, config.number("hub.poll_seconds"), "decide"),
            (self._git, config.number("hub.poll_seconds"), "digest"),
            (self._issues, config.number("issues.poll_seconds"), "issues"),
            (self._scans, config.number("hub.scan_minutes") * 60, "scan"),
        ):
            scheduler.every(seconds, name, self._job(name), at_once=at_once)
        # For the overview. It has no state in `health`, where `poll` reports the same remote.
        seconds = _POLLS_PER_PROPOSALS * config.number("hub.poll_seconds")
        self._issues.every(seconds, "proposals", self._node.fetch_proposals, at_once=at_once)

    def start(self) -> None:
        for scheduler in (self._git, self._issues, self._scans):
            scheduler.start()

    def stop(self) -> None:
        self._stopping.set()
        for scheduler in (self._git, self._issues, self._scans):
            scheduler.stop(timeout=2)

    def run_all(self) -> None:
        """Each job once, in an order that lets later ones see what earlier ones did."""
        for name in ("sync", "issues", "scan", "decide", "digest"):
            with suppress(Exception):  # It is logged, and shown by `health`.
                self._job(name)()

    def health(self) -> dict[str, dict[str, Any]]:
        is_on = {"issues": self._intake, "digest": self._worker.weekly.channels}
        return {
            name: {
                "state": "failing" if job.error else "ok" if job.last_run else "waiting",
                "detail": job.error,
                "last_run": format_time(job.last_run) if job.last_run else None,
            }
            for name, job in self._states.items()
            if is_on.get(name, True)
        }

    def _job(self, name: str) -> Callable[[], None]:
        """Logs a problem when it starts, changes or ends, not at each try."""

        def run() -> None:
            before = self._states[name].error
            try:
                self._work[name]()
            except (_Interrupted, CancelledError):
                if self._stopping.is_set() or not self._role.active:
                    self._states[name] = JobState(self._states[name].last_run)
                return
            except Exception as error:
                problem = redact(str(error) or type(error).__name__)[0]
                self._states[name] = JobState(datetime.now(UTC), problem)
                if problem != before:
                    log.error("%s: %s", name, problem, exc_info=not isinstance(error, MisakaError))
                raise
            self._states[name] = JobState(datetime.now(UTC))
            if before:
                log.info("%s: working again", name)

        return run

    def _check(self) -> None:
        if self._stopping.is_set() or not (self._role.active and self._worker.in_charge):
            raise _Interrupted

    def _write(self, job: Callable[[], T], *, tidy: bool = True, active: bool = True) -> T:
        if active:
            self._check()
        try:
            pending = self._worker.submit(job, tidy=tidy)
        except RuntimeError:
            raise _Interrupted from None
        return pending.result()

    def _exchange(self, *, full: bool) -> None:
        """A standby syncs too, so that its pages are current and its own writes are delivered."""
        report = self._write(lambda: self._worker.exchange(full=full), active=False)
        if full:
            self._context.requests.prune()
            self._context.outbox.prune()
        if report.fault:
            raise MisakaError(f"{report.fault}.")

    def _decide(self) -> None:
        self._write(self._node.decide)

    def _send_digest(self) -> None:
        self._check()
        if self._worker.weekly.is_due():
            self._write(self._worker.send_weekly_digest)
        self._worker.weekly.check()

    def _take_issues(self) -> None:
        if intake := self._intake:
            self._check()
            self._node.send_queued_issues()
            try:
                intake.poll()
            finally:
                self._worker.nudge()

    def _scan(self) -> None:
        self._check()
        if (stamp := self._node.stamp) != self._scanned:
            # Not on the worker: a first scan may take minutes, and a click must not wait.
            if self._node.scan(push=False, check=self._check).delivery:
                self._exchange(full=False)
            self._scanned = stamp
