"""The first index: by a search, by hooks alone, and of a million short lessons."""

import json
import os
import random
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from statistics import median

from benchmarks.helper_processes import Process, measure_with_workers, running, sampling
from benchmarks.processes import FLOOR, Cost, git, measure, misaka, table
from benchmarks.speed import Store, run_hook
from benchmarks.stores import Generator, short_lessons
from misakanet.failures.known_errors import QUOTED, known_errors

_PATIENCE_SECONDS = 600


def _spent(cost: Cost) -> str:
    return f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB"


def first_index(stores: list[Store], work: Path) -> None:
    def row(store: Store) -> list[str]:
        with tempfile.TemporaryDirectory(dir=work) as home:
            search = misaka(store.root, "search", "timeout")
            return [store.label, _spent(measure_with_workers(search, {"MISAKA_HOME": home}))]

    table(["Lessons", "First index, all processes"], map(row, stores))


def _error_with_a_lesson(store: Store) -> str:
    for lesson in store.generator.corpus:
        for error in known_errors(lesson).errors:
            if error.source == QUOTED and run_hook(store.root, error.lines[0]).output:
                return error.lines[0]
    raise SystemExit("No lesson of the corpus quotes an error. Give another with --corpus.")


def cold_hooks(generator: Generator, work: Path, size: int = 10_000) -> None:
    """A command fails twice a second on a machine with no cache, until a pointer comes."""
    store = Store(work, generator, size)
    error, builders = _error_with_a_lesson(store), set[int]()
    with tempfile.TemporaryDirectory(dir=work) as home:

        def look(processes: list[Process]) -> set[int]:
            named = [each for each in processes if home in each.command]
            found = {each.id for each in named if "misakanet.node.building" in each.command}
            # A process that is starting a worker shows as two for a moment.
            builders.update(e.id for e in named if e.id in found and e.parent not in found)
            return found

        ratios, start = [], time.monotonic()
        with sampling(look, 0.2):
            while not (cost := run_hook(store.root, error, {"MISAKA_HOME": home})).output:
                ratios.append((cost.seconds, cost.seconds / measure(FLOOR).seconds))
                if time.monotonic() - start > _PATIENCE_SECONDS:
                    raise SystemExit(f"No pointer came in {_PATIENCE_SECONDS} s.")
                time.sleep(0.5)
            waited = time.monotonic() - start
        while look(running()):
            time.sleep(0.2)

    def shown(runs: list[tuple[float, float]]) -> str:
        if not runs:
            return "-"
        seconds, ratio = map(median, zip(*runs, strict=True))
        return f"{seconds * 1000:,.0f} ms, {ratio:.1f}x"

    heads = ["First hook, to the floor", "During the build", "Slowest", "Builds", "First pointer"]
    times = map(shown, (ratios[:1], ratios[1:], sorted(ratios)[-1:]))
    table(["Lessons, no cache", *heads], [[store.label, *times, len(builders), f"{waited:.1f} s"]])


def _commit_to_new_remote(remote: Path, files: Iterator[tuple[str, str]]) -> None:
    """Straight into one pack, since `git add` would write another file for each lesson."""
    git(remote.parent, "init", "--quiet", "--bare", "--initial-branch=main", remote)
    command = ["git", "-C", remote, "-c", "pack.compression=0", "fast-import", "--quiet"]
    with subprocess.Popen([*command, "--depth=0"], stdin=subprocess.PIPE) as importer:
        assert importer.stdin
        importer.stdin.write(
            b"commit refs/heads/main\ncommitter bench <bench@example.invalid> 0 +0000\n"
            b"data 8\nGenerate\n"
        )
        for path, text in files:
            data = text.encode()
            importer.stdin.write(b"M 644 inline %s\ndata %d\n%s" % (path.encode(), len(data), data))
    if importer.returncode:
        raise SystemExit(f"git could not write {remote}.")


def million(work: Path, size: int = 1_000_000) -> None:
    """One store of short lessons. A million take about 6 GB of disk, which is freed afterwards."""
    with tempfile.TemporaryDirectory(dir=work) as scratch:
        root, remote = Path(scratch, "node"), Path(scratch, "remote.git")
        env, start = {"MISAKA_HOME": str(Path(scratch, "home"))}, time.monotonic()
        _commit_to_new_remote(remote, short_lessons(size))
        git(work, "-c", "checkout.workers=0", "clone", "--quiet", remote, root)
        generating = time.monotonic() - start

        def run(*words: str | Path) -> Cost:
            return measure(misaka(root, *words), env=env)

        def row(name: str, costs: list[Cost]) -> list[str]:
            seconds, peak = median(e.seconds for e in costs), max(e.megabytes for e in costs)
            return [name, f"{seconds:.2f}", f"{peak:.0f}"]

        def add() -> Cost:
            word = os.urandom(4).hex()
            body = f"The worker {word} timed out on start. Raise its limit."
            cost = run("add", "-t", f"Timeout {word}", "-d", "area-1", body, "--json")
            assert json.loads(cost.output)["delivery"] == "shared"
            return cost

        def rows() -> Iterator[list[str]]:
            yield ["Generating and cloning", f"{generating:.2f}", "-"]
            first = measure_with_workers(misaka(root, "search", "timeout"), env)
            yield row("First index, all processes", [first])
            samples = random.Random(0).sample(list(short_lessons(min(size, 1000))), 15)
            errors = [text.split("`")[1] for _, text in samples]
            yield row("The floor", [measure(FLOOR) for _ in errors])
            yield row("Search", [run("search", "--", error) for error in errors])
            yield row("Hook", [run_hook(root, error, env) for error in errors])
            yield row("`init`", [run("init", "--remote", remote)])
            yield row("First `add`, delivered", [add()])
            yield row("Later `add`, delivered", [add() for _ in range(3)])

        table([f"{size:,} short lessons", "Median s", "Peak MB"], rows())
