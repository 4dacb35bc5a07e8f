"""Our locks on a clone, and the recovery of git's lock files when they are provably ours."""

import json
import os
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from misakanet.storage.files import read_json
from misakanet.storage.repo import Blocked, Repo

_OUR_MARK = b"held by misaka\n"
_INDEX_PATIENCE = 2.0
_SCRATCH_LIFE = 3600


@contextmanager
def clone_lock(repo: Repo, name: str, timeout: float) -> Iterator[None]:
    """`write` guards commits and checkouts; `sync` guards the talk with the remote.

    They are separate so that a remote that hangs never delays saving a lesson. The operating
    system frees both when their holder dies.
    """
    from filelock import FileLock, Timeout

    repo.private.mkdir(exist_ok=True)
    lock = FileLock(repo.private / f"{name}.lock")
    try:
        lock.acquire(timeout=timeout, poll_interval=0.02)
    except Timeout:
        raise Blocked(
            f"another misaka process has kept {repo.root} busy for {timeout:g} s"
        ) from None
    try:
        _clear_leftovers(repo, name)
        yield
    finally:
        lock.release()


@contextmanager
def git_may_lock(repo: Repo, name: str, patterns: list[str], seconds: float = 3) -> Iterator[None]:
    """Note that our git child is about to take lock files that match `patterns`.

    If we die here, the next holder of the clone lock `name` removes those that were made in the
    `seconds` after this note, and no others.
    """
    note = repo.private / f"{name}.running"
    note.write_text(json.dumps({"patterns": patterns, "seconds": seconds}))
    try:
        yield
    except Exception:
        note.unlink(missing_ok=True)
        raise
    note.unlink(missing_ok=True)


def _clear_leftovers(repo: Repo, name: str) -> None:
    note = repo.private / f"{name}.running"
    if running := read_json(note, dict[str, Any]()):
        started = note.stat().st_mtime
        patterns, seconds = running["patterns"], running["seconds"]
        for folder in {repo.git_dir, repo.common_dir}:
            for lock in (found for pattern in patterns for found in folder.glob(pattern)):
                with suppress(FileNotFoundError):
                    if started <= lock.stat().st_mtime <= started + seconds:
                        lock.unlink()
        note.unlink()
    if name != "write":
        return
    if _is_ours(repo.git_dir / "index.lock"):
        (repo.git_dir / "index.lock").unlink()
    for leftover in (repo.private / "tmp").glob("*"):
        with suppress(OSError):
            if leftover.lstat().st_ctime < time.time() - _SCRATCH_LIFE:
                shutil.rmtree(leftover) if leftover.is_dir() else leftover.unlink()


@contextmanager
def index_lock(repo: Repo) -> Iterator[None]:
    """Hold git's own index.lock, marked as ours. Someone else's is waited for, never removed."""
    lock, claim = repo.git_dir / "index.lock", repo.scratch()
    claim.write_bytes(_OUR_MARK)
    deadline = time.monotonic() + _INDEX_PATIENCE
    try:
        while not _take(str(claim), str(lock)):
            if time.monotonic() > deadline:
                raise Blocked(
                    f"another program holds {lock}. If no git command is running, delete that file"
                )
            time.sleep(0.05)
    finally:
        claim.unlink()
    try:
        yield
    finally:
        lock.unlink(missing_ok=True)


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
