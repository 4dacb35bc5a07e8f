from concurrent.futures import ThreadPoolExecutor

import pytest

from misakanet.config.keys import DEFAULTS
from misakanet.storage.git.repo import Repo
from misakanet.sync import lease as module
from misakanet.sync.lease import BRANCH, REF, Lease, Terms
from tests.support import git
from tests.sync.setups import hook, script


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


def refs(swarm):
    return git(swarm.remote, "for-each-ref", "--format=%(refname)").split()


def only_branches(swarm):
    rule = 'case $ref in refs/heads/*) ;; *) echo "no custom refs"; exit 1;; esac'
    return hook(swarm, f"while read old new ref; do {rule}; done")


def run_for(seconds, lease, clock):
    """As the hub's thread does. Yields after each turn."""
    end = clock.now + seconds
    while clock.now < end:
        lease.keep_up()
        yield
        clock.now += lease.pace


@pytest.mark.parametrize("verdict", [0, 1], ids=["held", "refused"])
def test_by_default_an_idle_hub_pushes_at_most_once_a_minute(lease, clock, swarm, verdict):
    a = lease("a", DEFAULTS["hub.lease_seconds"])
    a.step()
    if verdict:
        a.release()
    hook(swarm, f"echo x >> '{swarm.folder}/pushes'; exit {verdict}")

    held = {a.held for _ in run_for(300, a, clock)}

    assert held == {not verdict}
    assert len((swarm.folder / "pushes").read_text().split()) in (4, 5)


def test_a_standby_with_a_shorter_term_waits_out_the_holders(lease, clock):
    """Earlier releases default to 60 s, which is as long as this one leaves between renewals."""
    a, b = lease("a", 180), lease("b", 60)
    assert stepped(a, b) == [True, False]
    clock.now += 140
    assert (a.held, *stepped(b)) == (True, False)
    clock.now += 40
    assert (a.held, *stepped(b)) == (False, True)


def test_a_lease_that_cannot_be_read_is_not_taken_early(lease, clock, swarm):
    a, b = lease("a", 180), lease("b", 60)
    a.step()
    broken = script(swarm.folder / "broken", "exit 1")
    config = swarm.folder / "home.gitconfig"
    config.write_text(f"[uploadpack]\n packObjectsHook = {broken}\n")
    serving = f"GIT_CONFIG_GLOBAL={config} git-upload-pack"
    git(swarm.folder / "b", "config", "remote.origin.uploadpack", serving)

    b.step()
    clock.now += 100

    assert (a.held, *stepped(b)) == (True, False)
    assert "cannot read the lease" in b.detail


def test_a_holder_sees_between_renewals_that_it_was_deposed(lease, clock, swarm):
    a, b = lease("a", 180), lease("b")
    a.step()
    git(swarm.remote, "update-ref", "-d", REF)
    b.step()

    clock.now += a.pace
    a.keep_up()

    assert (a.held, a.is_taken, a.detail) == (False, True, "b holds the lease")


def test_a_host_that_refuses_custom_refs_gets_the_lease_on_a_branch(lease, clock, swarm):
    only_branches(swarm)
    leases = [lease(name) for name in "abc"]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(Lease.step, leases))
    (holder,) = (each for each in leases if each.held)
    others = [each for each in leases if each is not holder]

    for _ in range(3):
        assert stepped(holder, *others) == [True, False, False]
        clock.now += 45
    clock.now += 15

    assert stepped(*others, holder) == [True, False, False]
    assert refs(swarm) == [BRANCH]
    assert "[skip ci]" in git(swarm.remote, "log", BRANCH)
    for name in "abc":
        git(swarm.folder / name, "fsck")


def test_a_hub_that_may_use_the_ref_respects_one_on_the_branch(lease, swarm):
    rule = only_branches(swarm)
    a, b = lease("a"), lease("b")
    a.step()
    rule.unlink()
    assert (stepped(b, a), refs(swarm)) == ([False, True], [BRANCH])


def test_first_claims_in_both_places_at_once_leave_one_holder(lease, clock, swarm):
    a, b = lease("a"), lease("b")
    rule = only_branches(swarm)
    a.step()
    rule.unlink()
    # The branch appears between b's look and b's push.
    ours = git(swarm.remote, "rev-parse", BRANCH)
    git(swarm.remote, "update-ref", "-d", BRANCH)
    late = script(swarm.remote / "hooks/post-receive", f"git update-ref {BRANCH} {ours}")

    assert (*stepped(b), a.held) == (False, True)
    late.unlink()
    a.keep_up()
    assert stepped(a, b) == [False, False]
    clock.now += 60

    assert (stepped(a, b), refs(swarm)) == ([True, False], [REF])
