from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet.storage.git.repo import Repo
from misakanet.sync import lease as module
from misakanet.sync.lease import REF, Lease, Terms
from tests.support import git


class Clock:
    now = 1000.0

    def monotonic(self):
        return self.now


@pytest.fixture
def clock(monkeypatch):
    monkeypatch.setattr(module, "time", clock := Clock())
    return clock


@pytest.fixture
def lease(swarm, clock):
    def make(name, seconds=60):
        if not (swarm.folder / name).exists():
            git(swarm.folder, "clone", swarm.remote, name)
        return Lease(Repo(swarm.folder / name), "origin", Terms(name, name, seconds), 60)

    return make


def stepped(*leases):
    for each in leases:
        each.step()
    return [each.held for each in leases]


def test_of_hubs_that_start_together_one_wins(lease):
    leases = [lease(name) for name in "abcd"]
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(Lease.step, leases))
    assert sum(each.held for each in leases) == 1
    assert not any(each.blocked for each in leases)


def test_a_renewed_lease_is_never_taken_and_leaves_nothing_behind(lease, clock, swarm):
    a, b = lease("a"), lease("b")
    for _ in range(6):
        assert stepped(a, b) == [True, False]
        clock.now += 45
    assert b.detail == "a holds the lease"
    assert git(swarm.remote, "rev-list", "--count", REF) == "1"
    assert all(int(git(swarm.folder / name, "count-objects").split()[0]) <= 2 for name in "ab")


def test_the_holder_stands_down_before_a_standby_takes_over(lease, clock):
    a, b = lease("a"), lease("b", seconds=5)
    assert stepped(a, b) == [True, False]

    clock.now += 59
    assert (a.held, *stepped(b)) == (False, False)
    clock.now += 1
    assert stepped(b, a) == [True, False]


def test_a_released_lease_or_our_own_is_taken_at_once(lease):
    assert stepped(lease("a")) == [True]
    restarted, b = lease("a"), lease("b")
    assert stepped(restarted, b) == [True, False]

    restarted.release()

    assert (restarted.held, *stepped(b)) == (False, True)


def test_a_hub_that_cannot_reach_the_remote_stands_down_and_comes_back(lease, clock, swarm):
    a = lease("a")
    a.step()
    with swarm.offline():
        clock.now += 15
        assert stepped(a) == [True]
        clock.now += 45
        assert stepped(a) == [False]
        assert a.detail.startswith("cannot reach origin")
    assert stepped(a) == [True]


def test_a_remote_that_refuses_the_ref_is_quoted(lease, swarm):
    hook = swarm.remote / "hooks" / "pre-receive"
    hook.write_text("#!/bin/sh\necho only branches here >&2\nexit 1\n")
    hook.chmod(0o755)
    a = lease("a")
    assert stepped(a) == [False]
    assert a.blocked and "only branches here" in a.detail


def test_someone_elses_lock_on_the_ref_is_named_and_left_alone(lease, swarm):
    lock = swarm.remote / f"{REF}.lock"
    lock.parent.mkdir()
    lock.touch()
    a = lease("a")
    assert stepped(a, a) == [False, False]
    assert a.blocked and "hub-lease.lock" in a.detail and lock.exists()
