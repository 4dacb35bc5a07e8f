"""The steps of examples/ci-workflow.yml, run as a runner would, against a real Gitea."""

import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
from uuid import uuid4

import pytest
import yaml

from misakanet import Node
from tests import gitea
from tests.agents.support import BODY, LOCKING_SCRIPT, TITLE
from tests.support import PROJECT, git, missing

RECIPE = PROJECT / "examples/ci-workflow.yml"
JOB = yaml.safe_load(RECIPE.read_text("utf-8"))["jobs"]["test"]
JOIN, TEST, SHARE = "Join the swarm", "Test", "Share the lesson that the job wrote"


class Runner:
    """Runs each job in a fresh home, at the same path. Only the cache lasts between jobs."""

    def __init__(self, folder, url, token):
        self.home, self.cache = folder / "runner", folder / "cache.tar"
        self.context = {"vars.KNOWLEDGE_URL": url, "secrets.KNOWLEDGE_TOKEN": token}

    def job(self, lesson="", **variables):
        """The exit code of each step. `log` and `summary` then hold what the job wrote."""
        shutil.rmtree(self.home, ignore_errors=True)
        work = self.home / "work"
        work.mkdir(parents=True)
        (work / "app.py").write_text(LOCKING_SCRIPT)
        (work / "Makefile").write_text(f"test:\n\t@{sys.executable} app.py\n")
        if lesson:
            (work / "new-lesson.md").write_text(lesson)
        (summary := self.home / "summary.md").touch()
        base = {k: v for k, v in os.environ.items() if not k.startswith("MAKE")} | variables
        base |= {"HOME": str(self.home), "GITHUB_STEP_SUMMARY": str(summary)}
        base["PATH"] = sysconfig.get_path("scripts") + os.pathsep + base["PATH"]
        codes, self.log = {}, ""
        for step in JOB["steps"]:
            if "cache/restore" in step.get("uses", "") and self.cache.exists():
                subprocess.run(["tar", "-xf", self.cache, "-C", self.home], check=True)
            elif "cache/save" in step.get("uses", "") and codes[JOIN] == 0:
                paths = [path.removeprefix("~/") for path in step["with"]["path"].split()]
                subprocess.run(["tar", "-cf", self.cache, "-C", self.home, *paths], check=True)
            # This misaka is installed already, and pip would need a registry.
            elif "run" in step and step["name"] != "Install misaka":
                env = base | self._filled(JOB["env"] | step.get("env", {}))
                command = ["bash", "-e", "-c", step["run"]]
                done = subprocess.run(command, env=env, cwd=work, capture_output=True, text=True)
                codes[step["name"]] = done.returncode
                self.log += done.stdout + done.stderr
        self.summary = summary.read_text("utf-8")
        return codes

    def _filled(self, env):
        return {
            name: re.sub(r"\$\{\{ (\S+) \}\}", lambda found: self.context[found[1]], value)
            for name, value in env.items()
        }

    def cached_bytes(self):
        with tarfile.open(self.cache) as cache:
            return b"".join(cache.extractfile(each).read() for each in cache if each.isfile())


@pytest.fixture
def repo(gitea_server):
    name = gitea_server.create_repo(f"kb-{uuid4().hex[:8]}")
    gitea_server.api("PATCH", f"/repos/{name}", {"private": True})
    return name


@pytest.fixture
def peer(gitea_server, repo, tmp_path):
    return Node.join(gitea_server.clone_url(repo), tmp_path / "peer", name="peer")


@pytest.fixture
def runner(gitea_server, repo, tmp_path):
    return Runner(tmp_path, f"{gitea_server.url}/{repo}.git", gitea_server.token)


def remote_down():
    """Git is sent to a port on loopback where nothing listens. The clone's URL stays the same."""
    closed = f"http://127.0.0.1:{gitea.free_port()}"
    return {"NO_PROXY": "", "no_proxy": "", "http_proxy": closed}


def test_actionlint_accepts_it():
    if not shutil.which("actionlint"):
        missing("actionlint")
    done = subprocess.run(["actionlint", RECIPE], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout


@pytest.mark.slow
def test_two_jobs_are_one_node_and_a_stale_cache_catches_up(peer, runner, gitea_server):
    assert runner.job("# Disk full\n\nPrune the images.") == {JOIN: 0, TEST: 2, SHARE: 0}
    assert runner.summary == ""
    lesson = peer.add(TITLE, BODY).lesson
    assert runner.job("# Clock skew\n\nRestart chrony.") == {JOIN: 0, TEST: 2, SHARE: 0}
    assert lesson.id[:8] in runner.summary and "Warning" not in runner.log
    peer.sync()
    authors = {each.title: each.source for each in peer.lessons()}
    assert authors == {"Disk full": "ci", "Clock skew": "ci", TITLE: "peer"}

    cached = runner.cached_bytes()
    assert b"busy_timeout" in cached and b"chrony" not in cached
    assert gitea_server.token.encode() not in cached and gitea_server.token not in runner.log


@pytest.mark.slow
def test_with_the_remote_down_the_cache_still_points_and_the_add_fails(peer, runner):
    lesson = peer.add(TITLE, BODY).lesson
    new = "# Disk full\n\nPrune the images."
    assert runner.job(new, **remote_down()) == {JOIN: 1, TEST: 2, SHARE: 3}
    assert runner.job() == {JOIN: 0, TEST: 2, SHARE: 0}
    assert runner.job(new, **remote_down()) == {JOIN: 1, TEST: 2, SHARE: 3}
    assert lesson.id[:8] in runner.summary and "on this machine only" in runner.log


@pytest.mark.slow
def test_a_cache_from_before_a_rewrite_follows_the_remote(peer, runner):
    before = git(peer.root, "rev-parse", "HEAD")
    peer.add(TITLE, BODY)
    runner.job()
    assert runner.summary
    git(peer.root, "push", "--force", "origin", f"{before}:main")
    assert runner.job() == {JOIN: 0, TEST: 2, SHARE: 0}
    assert runner.summary == ""
