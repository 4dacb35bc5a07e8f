"""Pipes, exit codes, and a git that is slow or hangs."""

import pytest

from misakanet.storage.git.repo import TIMED_OUT
from tests.windows.wine import on_drive

pytestmark = pytest.mark.slow

HELPERS = """\
import os, sys, time

def talk():
    for _ in range(40):
        print("Receiving objects", file=sys.stderr, flush=True)
        time.sleep(0.1)
    print("done")

def hang():
    # Wine's taskkill does not end a process's children, so this one leaves by itself.
    for _ in range(200):
        time.sleep(0.1 * os.path.exists(".git/index.lock"))
"""
IS_PIPED = "from misakanet.cli.write import is_piped; print(is_piped())"


@pytest.fixture
def helpers(windows, tmp_path):
    """A folder on PATH, for programs that git starts."""
    (folder := tmp_path / "bin").mkdir()
    (folder / "helpers.py").write_text(HELPERS)
    for name in ("WINEPATH", "PYTHONPATH"):
        windows.env[name] += f";{on_drive(folder)}"
    return folder


def test_a_git_that_reports_progress_may_outlast_the_timeout(windows, node, helpers):
    def talk(root):
        from pathlib import Path

        from misakanet.storage.git.repo import Repo

        result = Repo(Path(root)).network("talk", timeout=3, env={"GIT_TRACE": "1"})
        return [result.code, result.out.strip()]

    windows.program(helpers, "git-talk", "helpers:talk")
    assert windows.call(talk, on_drive(node.root)) == [0, "done"]


def test_a_silent_git_is_ended_and_its_lock_removed(windows, node, helpers):
    def commit(root):
        from pathlib import Path

        from misakanet.storage.git.dead_locks import run_locking
        from misakanet.storage.git.repo import Repo

        repo = Repo(Path(root))
        settings = ("-c", "core.editor=hang", "-c", "user.name=a", "-c", "user.email=a@b.invalid")
        locks = {repo.git_dir: ["index.lock"]}
        return run_locking(repo, "write", locks, *settings, "commit", "-a", timeout=3).code

    windows.program(helpers, "hang", "helpers:hang")
    (node.root / "swarm.yaml").write_text("format: 1\n")
    assert windows.call(commit, on_drive(node.root)) == TIMED_OUT
    assert not (node.root / ".git/index.lock").exists()


def test_stdin_counts_as_piped_once_it_holds_something_and_nul_as_no_terminal(windows):
    def ask(is_piped):
        import sys
        from subprocess import DEVNULL, PIPE, Popen

        def answer(code, stdin, text=b""):
            with Popen([sys.executable, "-c", code], stdin=stdin, stdout=PIPE) as child:
                if text:
                    child.stdin.write(text)
                    child.stdin.flush()
                return child.stdout.read().decode().strip()

        on_terminal = is_piped.replace("is_piped", "on_terminal")
        return [
            answer(is_piped, PIPE, b"text"),
            answer(is_piped, PIPE),
            answer(on_terminal, DEVNULL),
        ]

    assert windows.call(ask, IS_PIPED) == ["True", "False", "False"]


def test_run_keeps_the_bytes_and_the_code_of_a_crash(windows):
    def run(code):
        import subprocess
        import sys

        command = [sys.executable, "-m", "misakanet", "run", sys.executable, "-c", code]
        done = subprocess.run(command, capture_output=True)
        return [done.returncode, list(done.stdout)]

    crash = "import os; os.write(1, bytes([10, 26, 255, 13, 10])); os._exit(0xC0000005 - 2**32)"
    assert windows.call(run, crash) == [0xC0000005, [10, 26, 255, 13, 10]]


def test_a_reader_that_leaves_is_no_error(windows):
    def print_to_nobody():
        import os
        import subprocess
        import sys

        reader, writer = os.pipe()
        os.close(reader)
        command = [sys.executable, "-m", "misakanet", "--version"]
        return subprocess.run(command, stdout=writer, stderr=subprocess.PIPE, text=True).stderr

    assert windows.call(print_to_nobody) == ""
