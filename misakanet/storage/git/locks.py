"""Our locks on a clone, and git's index.lock while we hold it."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from misakanet.files import delete, is_temporary, remove
from misakanet.storage.git.dead_locks import clear_dead_locks
from misakanet.storage.git.repo import Blocked, Repo

_OUR_MARK = b"held by misaka\n"
_INDEX_PATIENCE = 2.0
_SCRATCH_LIFE = 3600


@contextmanager
def clone_lock(repo: Repo, name: str, timeout: float) -> Iterator[None]:
    """`write` guards commits and checkouts; `sync` guards the talk with the remote.

    They are separate so that a remote that hangs never delays saving a lesson. The operating
    system frees both when their holder dies.
    """
    repo.private.mkdir(exist_ok=True)
    file = repo.private / f"{name}.lock"
    with ExitStack() as held:
        if not _lock_at_once(file, held):
            from filelock import FileLock, Timeout

            try:
                held.enter_context(FileLock(file).acquire(timeout=timeout, poll_interval=0.02))
            except Timeout:
                raise Blocked(
                    f"another misaka process has kept {repo.root} busy for {timeout:g} s"
                ) from None
        clear_dead_locks(repo, name)
        if name == "write":
            _sweep(repo)
        yield


def _lock_at_once(file: Path, held: ExitStack) -> bool:
    """Take the lock that filelock takes, if it is free. Importing that is a tenth of a write."""
    if sys.platform != "win32":
        import fcntl

        with suppress(OSError), ExitStack() as trial:
            descriptor = os.open(file, os.O_RDWR | os.O_NOFOLLOW)
            trial.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            trial.callback(fcntl.flock, descriptor, fcntl.LOCK_UN)
            # Some releases of filelock delete the file as they let go.
            if os.path.samestat(os.fstat(descriptor), file.stat()):
                held.push(trial.pop_all())
                return True
    return False


def _sweep(repo: Repo) -> None:
    if _is_ours(repo.git_dir / "index.lock"):
        delete(repo.git_dir / "index.lock")
    for name in filter(is_temporary, os.listdir(repo.root)):
        remove(repo.root / name)
    # A process that talks to the remote does not hold this lock, and may be using newer ones.
    for leftover in (*repo.private.glob("tmp/*"), *repo.private.glob(".misaka-*")):
        with suppress(OSError):
            if leftover.lstat().st_ctime < time.time() - _SCRATCH_LIFE:
                remove(leftover)


@contextmanager
def index_lock(repo: Repo) -> Iterator[None]:
    """Hold git's own index.lock, marked as ours. Someone else's is waited for, never removed."""
    lock, claim = repo.git_dir / "index.lock", repo.scratch()
    deadline = time.monotonic() + _INDEX_PATIENCE
    try:
        claim.write_bytes(_OUR_MARK)
        while not _take(str(claim), str(lock)):
            if time.monotonic() > deadline:
                raise Blocked(
                    f"another program holds {lock}. If no git command is running, delete that file"
                )
            time.sleep(0.05)
    finally:
        remove(claim)
    try:
        yield
    finally:
        delete(lock)


def _take(claim: str, lock: str) -> bool:
    try:
        try:
            os.link(claim, lock)  # The lock appears with its mark already in it.
        except FileExistsError:
            raise
        except OSError:  # A file system without hard links.
            with open(lock, "xb") as stream:
                stream.write(_OUR_MARK)
    except FileExistsError:
        return False
    return True


def foreign_locks(repo: Repo) -> list[Path]:
    """Git's lock files that we will not clear by ourselves."""
    found = [*repo.git_dir.glob("*.lock"), *repo.common_dir.glob("refs/**/*.lock")]
    return [lock for lock in found if not _is_ours(lock)]


def _is_ours(lock: Path) -> bool:
    with suppress(OSError):
        return lock.stat().st_size == len(_OUR_MARK) and lock.read_bytes() == _OUR_MARK
    return False
