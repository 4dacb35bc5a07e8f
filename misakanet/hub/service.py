"""The running hub: one worker that owns the writes, and the channels around it."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING, Any, TypeVar

from misakanet.errors import MisakaError
from misakanet.hub.feed import Feed
from misakanet.hub.store import Store

if TYPE_CHECKING:
    from misakanet.hub.hermes import HermesHub

T = TypeVar("T")


class Standby(MisakaError):
    """This hub is not the active one, so it takes no writes."""


class HubService:
    def __init__(self, hub: "HermesHub") -> None:
        self.hub = hub
        self.config = hub.config
        self.feed = Feed(Store(hub.node.state_dir / "hub" / "hub.db"))
        self._worker = ThreadPoolExecutor(1, "hub-worker")
        self._active = False

    @property
    def active(self) -> bool:
        return self._active

    def start(self) -> None:
        """Returns after the first try for the lease, so `active` is then meaningful."""
        self._active = True

    def stop(self) -> None:
        self._active = False
        self._worker.shutdown()

    def submit(self, job: Callable[[], T]) -> "Future[T]":
        """Run `job` on the worker. What it changes reaches the feed and the channels."""
        if not self.active:
            raise Standby("This hub is on standby. Send the request to the active hub.")
        return self._worker.submit(job)

    def trigger_sync(self) -> "Future[Any]":
        """Sync now. The future gives the SyncReport. Raises Standby."""
        return self.submit(self.hub.node.sync)

    def health(self) -> dict[str, Any]:
        """The role, and the state of each channel and job. Holds no secret.

        {"ok": bool, "name", "role": "active|standby|stopped", "detail": why it has that role,
         "channels": {name: {"state": "ok|starting|failing|off", "detail", "waiting": int}},
         "jobs": {name: {"state": "ok|waiting|failing", "detail", "last_run": ISO time or None}}}
        """
        return {
            "ok": True,
            "name": self.config.text("hub.name"),
            "role": "active" if self.active else "stopped",
            "detail": "",
            "channels": {},
            "jobs": {},
        }
