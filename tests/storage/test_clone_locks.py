"""A clone's lock is the one that earlier releases take through filelock."""

import pytest
from filelock import FileLock, Timeout

from misakanet.storage.git.locks import clone_lock
from misakanet.storage.git.repo import Blocked, Repo


def test_it_excludes_filelock_and_is_excluded_by_it(tmp_path):
    repo = Repo(tmp_path)
    repo.create()
    theirs = FileLock(repo.private / "sync.lock", timeout=0)
    for _ in range(2):  # The first time, there is no file yet.
        with clone_lock(repo, "sync", 1), pytest.raises(Timeout):
            theirs.acquire()
        with theirs, pytest.raises(Blocked, match="busy"), clone_lock(repo, "sync", 0):
            pass
