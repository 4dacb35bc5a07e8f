"""What a write costs: its time and subprocesses, after a join, and in a long-lived server."""

import asyncio
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.aged import aged_store
from benchmarks.processes import MISAKA, Cost, git, measure, misaka, table
from benchmarks.speed import Store
from benchmarks.stores import Generator
from misakanet.model import frontmatter

_RUNS = 11
_AGED_LESSONS, _AGED_EVENTS = 10_000, 30_000
_MCP_ADDS, _MCP_STEP = 300, 50

_COUNTING = """
import sys
def note(event, _):
    if event == "subprocess.Popen":
        with open(log, "a") as stream:
            stream.write("started by misaka\\n")
log = sys.argv.pop(1)
sys.addaudithook(note)
from misakanet.cli.main import main
main()
"""
_WITH_PID = """
import os, sys
with open(sys.argv[1], "w") as stream:
    stream.write(str(os.getpid()))
os.execv(sys.argv[2], sys.argv[2:])
"""


class _Writer(NamedTuple):
    """A clone, and the environment that chooses the release which writes to it."""

    label: str
    root: Path
    env: dict[str, str]

    def add(self, *program: str, **env: str) -> Cost:
        word = os.urandom(4).hex()
        body = f"The worker {word} timed out on start. Raise its limit."
        command = misaka(self.root, "add", "-t", f"Timeout {word}", "-d", "area-1", body, "--json")
        cost = measure([*(program or command[:1]), *command[1:]], env=self.env | env)
        assert json.loads(cost.output)["delivery"] == "shared"
        return cost

    def subprocesses(self) -> tuple[int, int]:
        """Those that one `add` starts itself, and those with the commands that git runs."""
        with tempfile.NamedTemporaryFile("r") as log:
            self.add(sys.executable, "-P", "-c", _COUNTING, log.name, GIT_TRACE=log.name)
            said = log.read()
        ours = said.count("started by misaka\n")
        return ours, ours + said.count("trace: run_command: ")


@contextmanager
def _scratch(work: Path) -> Iterator[tuple[Path, dict[str, str]]]:
    """An empty folder, and the environment of a machine that has joined nothing."""
    with tempfile.TemporaryDirectory(dir=work, ignore_cleanup_errors=True) as name:
        yield Path(name), {"MISAKA_HOME": os.path.join(name, "home")}


def _join(remote: Path, root: Path, env: dict[str, str]) -> Cost:
    return measure([MISAKA, "--node", root.name, "join", str(remote), str(root)], env=env)


def adding(stores: list[Store], baseline: Path | None = None) -> None:
    """`baseline` is a checkout of another release. It writes to a copy of the smallest store."""
    writers = [_Writer(store.label, store.root, {}) for store in stores]
    with _scratch(stores[0].root.parent) as (folder, env):
        if baseline:
            shutil.copytree(baseline / "misakanet", folder / "release" / "misakanet")
            compileall.compile_dir(folder / "release", quiet=1)
            env |= {"PYTHONPATH": str(folder / "release")}
            git(folder, "clone", "--quiet", "--bare", stores[0].remote, "remote.git")
            _join(folder / "remote.git", folder / "node", env)
            writers.insert(0, _Writer(f"{stores[0].label}, baseline", folder / "node", env))
        for writer in writers:
            writer.add()  # The first one also fills caches.
        rounds = [[writer.add().seconds for writer in writers] for _ in range(_RUNS)]
        times = [median(each) for each in zip(*rounds, strict=True)]
        heads = ["`add` with delivery, ms", "To the first row", "Subprocesses", "With git's own"]
        rows = (
            [writer.label, f"{time * 1000:,.0f}", f"{time / times[0]:.2f}x", *writer.subprocesses()]
            for writer, time in zip(writers, times, strict=True)
        )
        table(["Lessons", *heads], rows)


def joining_aged(generator: Generator, work: Path) -> None:
    aged = aged_store(work, generator, _AGED_LESSONS, _AGED_EVENTS).with_name("remote.git")
    with _scratch(work) as (folder, env):
        remote = folder / "remote.git"
        git(folder, "clone", "--quiet", "--bare", aged, remote)
        commits = int(git(remote, "rev-list", "--count", "HEAD"))
        writer = _Writer("", folder / "node", env)
        costs = [_join(remote, writer.root, env), writer.add(), writer.add()]
    row = [f"{commits:,}", *(f"{cost.seconds:.2f} s, {cost.megabytes:.0f} MB" for cost in costs)]
    table([f"Commits, {_AGED_LESSONS:,} lessons", "`join`", "The first `add`", "The next"], [row])


def mcp_memory(generator: Generator, work: Path) -> None:
    """Lessons in Chinese also load a dictionary, so they are measured apart."""

    def row(name: str, lessons: Iterable[tuple[str, str]]) -> list[object]:
        with _scratch(work) as (folder, env):
            root, remote = folder / "node", folder / "remote.git"
            generator.write(root, len(generator.corpus))
            git(folder, "init", "--quiet", "--bare", "--initial-branch=main", remote)
            measure(misaka(root, "init", "--remote", remote), env=env)
            return [name, *asyncio.run(_sizes_while_adding(lessons, root, env))]

    mixed = [generator.lesson(number) for number in range(_MCP_ADDS)]
    latin = [(path, text.encode("ascii", "ignore").decode()) for path, text in mixed]
    heads = [f"{adds} adds" for adds in range(0, _MCP_ADDS + 1, _MCP_STEP)]
    rows = map(row, ("ASCII lessons", "The corpus's languages"), (latin, mixed))
    table(["`misaka mcp`, resident MB", *heads], rows)


async def _sizes_while_adding(
    lessons: Iterable[tuple[str, str]], root: Path, env: dict[str, str]
) -> list[int]:
    """The server's resident megabytes, at the start and after each step of adds."""
    from mcp import Client, StdioServerParameters

    pid_file = root.with_name("server.pid")
    arguments = ["-c", _WITH_PID, str(pid_file), *misaka(root, "mcp")]
    server = StdioServerParameters(command=sys.executable, args=arguments, env=os.environ | env)

    def resident() -> int:
        command = ["ps", "-o", "rss=", "-p", pid_file.read_text()]
        return round(int(subprocess.run(command, check=True, capture_output=True).stdout) / 1024)

    async with Client(server) as client:
        await client.call_tool("search", {"query": "timeout"})
        sizes = [resident()]
        for number, (_, text) in enumerate(lessons, 1):
            header, body, *_ = frontmatter.split(text)
            lesson = {"title": header["title"], "domain": header["domain"], "body": body}
            result = await client.call_tool("add", lesson)
            assert (result.structured_content or {}).get("delivery") == "shared", result.content
            if number % _MCP_STEP == 0:
                sizes.append(resident())
    return sizes
