"""Whether this hub is the active one: a file lock on its clone, then the lease on the remote."""

import logging
import os
import socket
import threading
from pathlib import Path

from filelock import FileLock, Timeout

from misakanet.errors import MisakaError
from misakanet.hub.context import Context
from misakanet.model.text import digest
from misakanet.storage.git.branches import remote_name
from misakanet.storage.git.repo import Repo, is_clone
from misakanet.sync.lease import Lease, Terms
from misakanet.sync.remote import Fence

log = logging.getLogger(__name__)

_LOCK = "running.lock"
_SHORTEST_TIMEOUT = 5.0


def runs_here(folder: Path) -> bool:
    """Whether a hub process is using this state folder."""
    if not (folder / _LOCK).exists():
        return False
    try:
        with FileLock(folder / _LOCK, timeout=0):
            return False
    except Timeout:
        return True


class Role:
    """Call `step` every `pace` seconds."""

    def __init__(self, root: Path, folder: Path, context: Context) -> None:
        self.lease: Lease | None = None
        self.tried = threading.Event()
        """Set once the first step has ended."""
        self._root, self._context = root, context
        self._lock = FileLock(folder / _LOCK, thread_local=False)
        self._stepping = threading.Lock()
        self._alone = self._problem = ""

    @property
    def owns_clone(self) -> bool:
        """A hub without this lock must do nothing, since another process is using its queues."""
        return self._lock.is_locked

    @property
    def active(self) -> bool:
        lease = self.lease
        return bool(self._alone) or (lease is not None and lease.held)

    @property
    def blocked(self) -> bool:
        """Whether this hub is on standby because of a fault, and not because of another hub."""
        lease = self.lease
        return not self.active and bool(self._problem or (lease and lease.blocked))

    @property
    def has_rival(self) -> bool:
        """Whether another hub had this clone or the lease at the last look, which succeeded."""
        lease = self.lease
        return not self.owns_clone or bool(lease and lease.is_taken and not self.blocked)

    @property
    def detail(self) -> str:
        if not self.owns_clone:
            return "another hub is running on this clone"
        lease = self.lease
        return self._problem or self._alone or (lease.detail if lease else "starting")

    @property
    def fence(self) -> Fence | None:
        lease = self.lease
        return lease.fence if lease and lease.held else None

    @property
    def pace(self) -> float:
        if not self.tried.is_set():
            return 0.0
        lease = self.lease
        return lease.pace if lease else 1.0 if not self.owns_clone else 5.0

    def lock_clone(self) -> bool:
        try:
            if not self.owns_clone:
                self._lock.acquire(timeout=0.5)  # `hub status` takes it for a moment.
        except Timeout:
            pass
        except OSError as error:
            self._problem = str(error).rstrip(".")
        return self.owns_clone

    def step(self) -> None:
        with self._stepping:
            try:
                if self.lock_clone():
                    self._hold()
                    self._problem = ""
            except (MisakaError, OSError) as error:
                self._problem = str(error).rstrip(".")
            finally:
                self.tried.set()

    def resign(self) -> None:
        with self._stepping:
            if self.blocked:
                self.lease = None  # It has run out, and the remote would only keep us waiting.
            try:
                self._drop_lease()
            except (MisakaError, OSError) as error:
                log.warning("The lease was not released, and will run out instead: %s", error)
            self._alone = ""
            self._lock.release(force=True)

    def _hold(self) -> None:
        config = self._context.config
        # A new Repo each time, so that a remote that is added or removed later is noticed.
        repo = Repo(self._root) if is_clone(self._root) else None
        remote = remote_name(repo) if repo else ""
        if not repo or not remote or not config.flag("hub.lease"):
            self._alone = "hub.lease is off" if remote else "no remote, so no other hub"
            self._drop_lease()
            return
        seconds = config.number("hub.lease_seconds")
        terms = Terms(self._holder(), f"{config.text('hub.name')} on {_host()}", seconds)
        # A push that hangs must end in time for another try within the term.
        timeout = min(config.number("sync.timeout_seconds"), max(seconds / 6, _SHORTEST_TIMEOUT))
        lease = self.lease = self.lease or Lease(repo, remote, terms, timeout)
        lease.terms = terms
        lease.keep_up()
        self._alone = ""

    def _drop_lease(self) -> None:
        lease, self.lease = self.lease, None
        if lease:
            lease.release()

    def _holder(self) -> str:
        """The hub's id. It survives a restart, and differs for a copy on another machine."""
        store = self._context.store
        if not (salt := store.recall("holder", "")):
            store.remember("holder", salt := os.urandom(8).hex())
        return digest(salt, _host(), str(self._root))


def _host() -> str:
    return socket.gethostname().partition(".")[0]
