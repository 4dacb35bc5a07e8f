"""The running hub: one worker that talks to the remote, and the channels around it."""

import logging
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any, TypeVar

from misakanet.config import Config
from misakanet.config.secret_store import with_secrets
from misakanet.errors import MisakaError
from misakanet.files import write_json
from misakanet.hub.chat.event_handler import EventHandler
from misakanet.hub.context import Context
from misakanet.hub.deliveries import patience
from misakanet.hub.feed import Feed
from misakanet.hub.health import STATUS_FILE, channel_states, state_folder
from misakanet.hub.hermes import HermesHub
from misakanet.hub.jobs import Jobs
from misakanet.hub.notify.channels import build_channels, check_config
from misakanet.hub.reloader import Reloader
from misakanet.hub.role import Role
from misakanet.hub.worker import Worker
from misakanet.node import SyncReport
from misakanet.sync.feishu_api import FeishuApp
from misakanet.sync.feishu_ws_client import FeishuListener

log = logging.getLogger(__name__)

T = TypeVar("T")

_TICK_SECONDS = 0.25
_DRAIN_SECONDS = 60.0


class Standby(MisakaError):
    """This hub is not the active one, so it leaves the request to that."""


class HubService:
    """Start it once and stop it once. Raises MisakaError for a config that a hub cannot use."""

    def __init__(self, hub: HermesHub) -> None:
        self.hub = hub
        self._folder = state_folder(hub.node)
        config = hub.node.config = with_secrets(hub.config)
        check_config(config)
        self._context = context = Context(self._folder, config, build_channels(config))
        self.feed = Feed(context.store)
        self._role = Role(hub.node.root, self._folder, context)
        self._worker = Worker(hub.node, context, self._role, self.feed)
        self._jobs = Jobs(hub, context, self._role, self._worker)
        self._reloader = Reloader(config.path, self._apply)
        self._listener: FeishuListener | None = None
        self._stopping = threading.Event()
        self._threads: list[threading.Thread] = []
        self._opened = self._leading = False
        self._logged = self._written = ""

    @property
    def config(self) -> Config:
        return self._context.config

    @property
    def active(self) -> bool:
        return self._role.active and not self._stopping.is_set()

    @property
    def takes_writes(self) -> bool:
        """Any clone may save a write, so only a hub that knows of an active one turns it away."""
        return not (self._role.has_rival or self._stopping.is_set())

    def start(self) -> None:
        """Returns after the first try for the lease, unless the remote leaves that unanswered."""
        self.hub.node.status()  # A repo that is not there is an error now, not a failing job.
        self.hub.node.deliver_by = self._worker.deliver
        self._role.lock_clone()
        self._keep_lease()
        self._role.tried.wait(patience(self.config))
        self._follow_role()
        self._every("hub-upkeep", self._upkeep, lambda: _TICK_SECONDS)

    def stop(self) -> None:
        """Finish the write in hand, record what was sent, and hand the lease back."""
        if self._stopping.is_set():
            return
        self._stopping.set()
        for thread in self._threads:
            thread.join()
        if self._listener:
            self._listener.stop()
        self._jobs.stop()
        self._context.close_channels()
        # In an outage that would wait behind each push in turn. The outbox keeps the record.
        if self._opened and not self._worker.deliveries.is_stalled:
            self._worker.submit(self._worker.tend, tidy=False).result()
        self._worker.stop()
        self._role.resign()

    def run_once(self) -> dict[str, Any]:
        """Do every job once, send what can be sent, and stop. Returns the health at the end."""
        try:
            self.hub.node.status()
            if self._win_or_yield():
                self._keep_lease()
                self._open()
                self._worker.submit(self._worker.take_charge).result()
                self._jobs.plan()
                self._jobs.run_all()
                self._drain()
            return self.health()
        finally:
            self.stop()

    def submit(self, job: Callable[[], T]) -> "Future[T]":
        """Run `job` on the worker. What it changes reaches the feed and the channels."""
        try:
            if self.active:
                return self._worker.submit(job)
        except RuntimeError:
            pass
        raise self._refusal()

    def write(self, work: Callable[[], T]) -> T:
        """Save on the caller's thread, as the worker may be waiting for the remote."""
        if not self.takes_writes:
            raise self._refusal()
        try:
            return work()
        finally:
            self._worker.nudge()

    def _refusal(self) -> Standby:
        if self._stopping.is_set():
            return Standby("This hub is stopping. Retry when it is back.")
        step = "Use the active hub" if self._role.has_rival else "Retry when that is mended"
        return Standby(f"This hub is on standby: {self._role.detail}. {step}.")

    def trigger_sync(self) -> "Future[SyncReport]":
        """Sync now. Raises Standby."""
        return self.submit(lambda: self._worker.exchange(full=True))

    def reload(self) -> None:
        """Read the config and the stored secrets again, even if the file is unchanged."""
        self._reloader.force()

    def health(self) -> dict[str, Any]:
        """The role, and the state of each channel and job. Holds no secret.

        {"ok": bool, "name", "role": "active|standby|stopped", "detail": why it has that role,
         "takes_writes": bool,
         "channels": {name: {"state": "ok|starting|failing|off", "detail", "waiting": int}},
         "jobs": {name: {"state": "ok|waiting|failing", "detail", "last_run": UTC time or None}}}
        """
        jobs = self._jobs.health()
        problems = {"config": self._reloader.problem, "cases": self._worker.problem}
        for name, problem in problems.items():
            jobs[name] = {
                "state": "failing" if problem else "ok",
                "detail": problem,
                "last_run": None,
            }
        channels = channel_states(self._context, self._listener, jobs.get("issues"), self.active)
        failing = any(each["state"] == "failing" for each in (*jobs.values(), *channels.values()))
        stopped = self._stopping.is_set()
        return {
            "ok": not (failing or stopped or self._role.blocked),
            "name": self.config.text("hub.name"),
            "role": "stopped" if stopped else "active" if self.active else "standby",
            "detail": "" if stopped else self._role.detail,
            "takes_writes": self.takes_writes,
            "channels": channels,
            "jobs": jobs,
        }

    def _keep_lease(self) -> None:
        self._every("hub-lease", self._role.step, lambda: self._role.pace)

    def _every(self, name: str, task: Callable[[], None], pace: Callable[[], float]) -> None:
        thread = threading.Thread(target=self._repeat, args=(task, pace), name=name, daemon=True)
        self._threads.append(thread)
        thread.start()

    def _repeat(self, task: Callable[[], None], pace: Callable[[], float]) -> None:
        while not self._stopping.wait(pace()):
            try:
                task()
            except Exception:
                log.exception("The hub's upkeep failed, and will be tried again")
                self._stopping.wait(5)

    def _upkeep(self) -> None:
        self._reloader.check()
        self._follow_role()
        wanted = FeishuApp.from_config(self.config) if self._in_charge() else None
        if self._listener and self._listener.app != wanted:
            self._listener.stop()
            self._listener = None
        if wanted and not self._listener:
            self._listener = FeishuListener(
                wanted, EventHandler(self._context, self._worker.nudge).handle
            )
            self._listener.start()
        if self._opened and (text := repr(health := self.health())) != self._written:
            write_json(self._folder / STATUS_FILE, health | {"pid": os.getpid()})
            self._written = text

    def _follow_role(self) -> None:
        active = self._role.active
        if self._role.owns_clone and not self._opened:
            self._open()
            self._jobs.plan(at_once=not active)  # An active hub first takes charge.
            self._jobs.start()
        if active and not self._leading:
            self._worker.submit(self._worker.take_charge).add_done_callback(
                lambda _: self._jobs.plan()
            )
        self._leading = active
        if not active:
            self._worker.in_charge = False
        line = "Active." if active else f"On standby: {self._role.detail}."
        if self._role.blocked:
            line += " Writes are still saved, and delivered when the remote takes them."
        if line != self._logged:
            log.log(logging.WARNING if self._role.blocked else logging.INFO, "%s", line)
        self._logged = line

    def _open(self) -> None:
        self._opened = True
        (self._folder / STATUS_FILE).unlink(missing_ok=True)
        # Look before the first sync, so that only what it brings is announced as new.
        self._worker.submit(lambda: self._worker.changes.look(announce=False), tidy=False)
        self._context.open_channels(self._in_charge, self._worker.nudge)

    def _in_charge(self) -> bool:
        return self.active and self._worker.in_charge

    def _apply(self, loaded: Config) -> None:
        config, context = with_secrets(loaded), self._context
        check_config(config)
        channels, changed = (
            build_channels(config),
            _channel_keys(config) != _channel_keys(self.config),
        )
        context.config = self.hub.node.config = config
        # Senders are otherwise kept, since they hold the pause that a service asked for.
        if changed:
            context.channels = channels
        if self._opened:
            if changed:
                context.open_channels(self._in_charge, self._worker.nudge)
            self._jobs.plan()

    def _win_or_yield(self) -> bool:
        """Wait out another hub's lease, as only time shows whether that hub is still alive."""
        role = self._role
        while True:
            role.step()
            if role.active or role.blocked or not role.lease or role.lease.rival_is_alive:
                return role.active
            time.sleep(min(role.pace, 1.0))

    def _drain(self) -> None:
        context, deadline = self._context, time.monotonic() + _DRAIN_SECONDS
        while True:
            self._worker.submit(self._worker.tend, tidy=False).result()
            left = deadline - time.monotonic()
            # The second look covers a channel that went down since `tend` chose the audience.
            if left < 0 or not context.busy(left):
                self._worker.submit(self._worker.tend, tidy=False).result()
                if left < 0 or not context.busy(left):
                    return
            time.sleep(0.1)


def _channel_keys(config: Config) -> dict[str, Any]:
    kept = ("feishu.arbiters", "feishu.digest_over")
    values = config.values.items()
    return {
        k: v
        for k, v in values
        if k.startswith(("feishu.", "notifiers", "hub.language")) and k not in kept
    }
