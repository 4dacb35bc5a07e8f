"""kill -9 at seeded moments, and at the worst ones. `python -m tests.crashes` runs many more."""

import os
import signal
import subprocess

import pytest

from misakanet.storage.git import pending
from tests.crashes import victim
from tests.crashes.trials import SCENES, survive
from tests.support import MISAKA, git, settle, wait_for

pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs process groups")
needs_proc = pytest.mark.skipif(not os.path.isdir("/proc/self"), reason="finds children in /proc")


@pytest.mark.slow
@pytest.mark.parametrize("kind", SCENES)
def test_after_a_kill_the_next_command_works_and_nothing_is_lost(kind, tmp_path, monkeypatch):
    monkeypatch.setenv("MISAKA_CONFIG", "")  # Some scenes set it; this has it undone.
    assert survive(kind, 2, tmp_path, seed=0).total() == 2


class Stalled:
    """An add whose git has stopped while it holds the lock on a ref."""

    def __init__(self, node, git_dir, ref):
        self.signal, self.hook = git_dir / "stalled", git_dir / "hooks/reference-transaction"
        self.hook.write_text(
            f'#!/bin/sh\n[ "$1" = prepared ] && grep -q " {ref}$" || exit 0\n'
            f"echo $PPID > '{self.signal}.new'; mv '{self.signal}.new' '{self.signal}'\n"
            f"while [ -e '{self.signal}' ]; do sleep 0.05; done\n"
        )
        self.hook.chmod(0o755)
        command = [*MISAKA, "--repo", node.root, "--node", node.name, "add", "-t", "Cut", "Short."]
        self.process = subprocess.Popen(command, start_new_session=True)
        self.lock = git_dir / f"{ref}.lock"
        wait_for(self.signal.exists, 120)
        self.git = int(self.signal.read_text())
        self.hook.unlink()
        assert self.lock.exists()

    def go_on(self):
        self.signal.unlink()
        self.process.wait()


def titles(node):
    return sorted(each.title for each in node.lessons())


@pytest.mark.slow
@needs_proc
@pytest.mark.parametrize("where", ["branch", "tracking ref", "remote"])
def test_the_lock_of_our_own_dead_git_is_cleared(swarm, where):
    a = swarm.join("a")
    ref = "refs/remotes/origin/main" if where == "tracking ref" else "refs/heads/main"
    add = Stalled(a, swarm.remote if where == "remote" else a.root / ".git", ref)
    victim.kill(add.process.pid, everything=True)
    add.go_on()
    assert add.lock.exists()
    assert a.add("Next", "Text.").delivery.state == "shared"
    assert "lessons/general/next.md" in swarm.remote_files() and not add.lock.exists()
    settle(a)
    assert titles(a) == ["Cut", "Next"]


@pytest.mark.slow
def test_so_is_the_lock_of_a_git_that_was_killed_while_we_lived(swarm):
    a = swarm.join("a")
    add = Stalled(a, a.root / ".git", "refs/heads/main")
    os.kill(add.git, signal.SIGKILL)
    add.go_on()
    assert not add.lock.exists()
    settle(a)
    assert "lessons/general/cut.md" in swarm.remote_files()


@pytest.mark.slow
def test_a_lock_that_someone_takes_just_after_our_kill_is_left(swarm):
    a = swarm.join("a")
    add = Stalled(a, a.root / ".git", "refs/heads/main")
    victim.kill(add.process.pid, everything=False)
    # Our git lives on a little after it has let go of the lock.
    add.hook.write_text('#!/bin/sh\n[ "$1" = committed ] && sleep 0.3\nexit 0\n')
    add.hook.chmod(0o755)
    add.go_on()
    wait_for(lambda: not add.lock.exists())
    (a.root / ".git/index.lock").unlink()  # Ours. Theirs takes its place.
    theirs = [add.lock, a.root / ".git/index.lock"]
    for lock in theirs:
        lock.touch()
    assert a.add("Next", "Text.").delivery.state == "queued"
    for lock in theirs:
        lock.unlink()
    settle(a)
    assert titles(a) == ["Cut", "Next"]


def test_a_write_of_several_files_is_finished_whole(swarm, monkeypatch):
    a = swarm.join("a")
    old = a.add("Old advice", "Turn it on.").lesson
    move = pending.move_whole

    def die_after_one(source, target):
        move(source, target)
        raise SystemExit

    with monkeypatch.context() as patch, pytest.raises(SystemExit):
        patch.setattr(pending, "move_whole", die_after_one)
        a.add("New advice", "Turn it off.", supersedes=old.id)
    settle(a)
    assert titles(swarm.join("b")) == ["New advice"]


def test_files_that_a_power_cut_left_empty_are_put_back_not_published(swarm):
    a = swarm.join("a")
    paths = [a.add(title, "Whole text.").lesson.path for title in ("One", "Two")]
    (a.root / paths[0]).write_bytes(b"")
    (a.root / paths[1]).write_bytes(bytes(200))
    before = git(swarm.remote, "rev-parse", "main")
    assert "left empty" in a.sync().notes[0]
    assert git(swarm.remote, "rev-parse", "main") == before
    assert titles(a) == ["One", "Two"]
