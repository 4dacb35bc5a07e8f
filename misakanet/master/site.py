"""What the HTTP faces share: the running hub, and the way in to it."""

import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from typing import TypeVar

from misakanet.config import Config
from misakanet.hub.service import HubService, Standby
from misakanet.master.auth.access import Access
from misakanet.master.auth.caller import Caller
from misakanet.master.token_manager import Grant
from misakanet.model.applies import parse_system
from misakanet.node import SyncReport

T = TypeVar("T")


class Site:
    def __init__(self, service: HubService) -> None:
        self.service = service
        self.access = Access(lambda: service.config)
        self.stopping = threading.Event()
        """Set at shutdown, so that open streams end by themselves."""

    @property
    def config(self) -> Config:
        return self.service.config

    def caller(self, grant: Grant, system: str = "") -> Caller:
        audit = self.access.tokens.audit
        return Caller(self.service.hub, grant, audit, self.write, parse_system(system))

    def write(self, work: Callable[[], T], /) -> T:
        """Save `work` now. Raises Standby while another hub is known to be active."""
        return self.service.write(work)

    def sync(self) -> SyncReport:
        try:
            return self.service.trigger_sync().result()
        except CancelledError:
            raise Standby("The hub stopped before it did this. Send it again.") from None
