"""Many nodes adding at once, and how soon a watching node has a lesson."""

import json
import shutil
import subprocess
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from benchmarks.processes import git, measure, misaka, table
from misakanet import Node
from tests import gitea

_WATCH_INTERVAL = "1"


def run(work: Path, sizes: list[int]) -> None:
    work = work / "swarm"
    shutil.rmtree(work, ignore_errors=True)
    work.mkdir()

    def local(name: str) -> str:
        git(work, "init", "--quiet", "--bare", "--initial-branch=main", f"{name}.git")
        return str(work / f"{name}.git")

    with ExitStack() as stack:
        hosts: dict[str, Callable[[str], str]] = {"local": local}
        if gitea.installed():
            server = stack.enter_context(gitea.running(work / "gitea"))
            hosts["Gitea"] = lambda name: server.clone_url(server.create_repo(name))
        else:
            print("\nGitea is not on PATH, so only a local remote is measured.")
        heads = ["Shared", "Most pushes", "By inbox", "Slowest add, s", "Join and fold, s"]
        table(
            ["Remote", "Nodes", *heads, "Joiner finds", "Inboxes left"],
            (
                [host, size, *_burst(work / f"{host}-{size}", remote(f"burst-{size}"), size)]
                for host, remote in hosts.items()
                for size in sizes
            ),
        )
        table(
            [
                "Remote",
                f"From the start of `add` to a hit on `watch --interval {_WATCH_INTERVAL}`, s",
            ],
            (
                [host, f"{median(_latencies(work / f'{host}-watch', remote('watch'))):.1f}"]
                for host, remote in hosts.items()
            ),
        )


def _burst(folder: Path, url: str, size: int) -> list[object]:
    roots = [Node.join(url, folder / f"n{number}").root for number in range(size)]

    def add(root: Path) -> tuple[bool, int, float]:
        trace = root.with_suffix(".trace")
        command = misaka(root, "add", "-t", f"Lesson of {root.name}", f"Fix {root.name}.", "--json")
        cost = measure(command, env={"GIT_TRACE": str(trace)})
        pushes = trace.read_text().count("built-in: git push")
        return json.loads(cost.output)["delivery"] == "shared", pushes, cost.seconds

    def inboxes() -> int:
        return len(git(folder, "ls-remote", url, "refs/heads/misaka/inbox/*").splitlines())

    with ThreadPoolExecutor(size) as pool:
        shared, pushes, seconds = zip(*pool.map(add, roots), strict=True)
    waiting = inboxes()
    joined = measure(misaka(folder / "late", "join", url, "--json"))
    times = (f"{max(seconds):.1f}", f"{joined.seconds:.1f}")
    return [
        sum(shared),
        max(pushes),
        waiting,
        *times,
        json.loads(joined.output)["lessons"],
        inboxes(),
    ]


def _latencies(folder: Path, url: str) -> Iterator[float]:
    writer, reader = (Node.join(url, folder / name) for name in ("writer", "reader"))
    command = misaka(reader.root, "watch", "--interval", _WATCH_INTERVAL)
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as watcher:
        try:
            assert watcher.stderr and b"Watching" in watcher.stderr.readline()
            for number in range(7):
                time.sleep(number / 7)  # So that the adds fall at different points of the interval.
                start, word = time.perf_counter(), f"walrus{number}"
                measure(misaka(writer.root, "add", "-t", word, "Feed it."))
                while word not in [hit.lesson.title for hit in reader.search(word).hits]:
                    assert time.perf_counter() - start < 60, "the lesson never arrived"
                    time.sleep(0.02)
                yield time.perf_counter() - start
        finally:
            watcher.terminate()
