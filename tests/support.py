"""Real git repos and the real command, for tests."""

import json
import os
import subprocess
import sys
import time
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

PROJECT = Path(__file__).resolve().parent.parent
MISAKA = [sys.executable, "-m", "misakanet"]
TOKEN = "ghp" + "_" + "Zk3Qv8Lr1Tn6Yb2Wc9Hd4Js7Xm5Pf0GaEu1R"


def git(folder, *args):
    """Run git as a person would, and return its output."""
    identity = ["-c", "user.name=tester", "-c", "user.email=tester@example.invalid"]
    command = ["git", "-C", str(folder), "-c", "core.quotepath=false", *identity, *map(str, args)]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def misaka(*args, node=None, stdin="", expect=0, env=None, cwd=None):
    """Run the command in its own process, on `node`'s clone if one is given."""
    options = ["--repo", str(node.root), "--node", node.name] if node else []
    done = subprocess.run(
        [*MISAKA, *options, *map(str, args)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | (env or {}),
        cwd=cwd,
        timeout=180,
    )
    assert "Traceback (most recent call last)" not in done.stderr, done.stderr
    assert expect is None or done.returncode == expect, done.stdout + done.stderr
    return done


def misaka_json(*args, **options):
    return json.loads(misaka(*args, "--json", **options).stdout)


def settle(*nodes):
    """Sync in turn until all agree, and check that each clone is clean."""
    for node in (*nodes, *nodes[:-1]):
        assert node.sync().problem == ""
    assert len({git(node.root, "rev-parse", "HEAD") for node in nodes}) == 1
    for node in nodes:
        assert git(node.root, "status", "--porcelain") == ""


def report_usage(node, days_ago, lesson, gaps=(), **counts):
    """Record a node's running totals, as its sync would."""
    day = f"{datetime.now(UTC) - timedelta(days=days_ago):%Y-%m-%d}"
    row = dict.fromkeys(("shown", "read", "tried", "fixed", "failing"), 0) | counts
    row |= {"id": lesson.id, "rev": lesson.rev}
    node.record([{"type": "usage", "day": day, "lessons": [row], "gaps": list(gaps)}])


def wait_for(condition, seconds=60):
    """Poll until `condition()` is true, and return its value."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return value


def missing(what):
    """Skip a test that needs a program or model that isn't here. In CI, fail it."""
    if os.environ.get("FULL_TESTS"):
        pytest.fail(f"{what} is required when FULL_TESTS is set")
    pytest.skip(f"{what} is not installed")


def take_branch(clone, branch, how, deletes=True):
    """Merge, squash or rebase a branch into main, as a git host does. False if they clash."""
    git(clone, "fetch", "--prune", "origin")
    git(clone, "checkout", "-f", "-B", "main", "origin/main")
    theirs = f"origin/{branch}"
    steps = {
        "merge": [("merge", "--no-ff", "-m", "Merge pull request", theirs)],
        "squash": [("merge", "--squash", theirs), ("commit", "--allow-empty", "-m", "Lessons")],
        "rebase": [("checkout", "-B", "main", theirs), ("rebase", "-f", "origin/main")],
    }
    try:
        for step in steps[how]:
            git(clone, *step)
    except AssertionError:
        if (clone / ".git/rebase-merge").exists():
            git(clone, "rebase", "--abort")
        git(clone, "reset", "--hard", "origin/main")
        return False
    git(clone, "push", "origin", "main", *[f":{branch}"] * deletes)
    return True


class Swarm:
    def __init__(self, folder):
        self.folder = folder
        self.remote = folder / "remote.git"
        folder.mkdir(parents=True)
        git(folder, "init", "--bare", "--initial-branch=main", self.remote)

    def join(self, name):
        from misakanet import Node

        return Node.join(str(self.remote), self.folder / name, name=name)

    def remote_files(self):
        return git(self.remote, "ls-tree", "-r", "--name-only", "main").splitlines()

    def remote_history(self):
        """Every message and every version of every file that the remote holds."""
        return git(self.remote, "log", "--all", "--patch", "--text", "-m")

    @contextmanager
    def offline(self):
        away = self.remote.with_name("away.git")
        self.remote.rename(away)
        try:
            yield
        finally:
            away.rename(self.remote)
