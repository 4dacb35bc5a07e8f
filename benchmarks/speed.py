"""How long searching and writing take as a store grows."""

import json
import os
import shutil
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from statistics import median, quantiles

from benchmarks.helper_processes import measure_with_workers
from benchmarks.processes import BARE_PYTHON, FLOOR, Cost, git, measure, misaka, table
from benchmarks.quality import DATA, read_rows
from benchmarks.stores import Generator, write
from misakanet import Node

_LARGEST_PLAIN = 10_000
_RUNS = 15


class Store:
    """A clone with a local remote and a built index. It is reused if it is already there."""

    def __init__(self, work: Path, generator: Generator, size: int) -> None:
        self.generator = generator
        self.size = max(size, len(generator.corpus))
        self.events = self.size // 2 if self.size >= 100_000 else 0
        self.label = f"{self.size:,}" + (f" + {self.events:,} events" if self.events else "")
        folder = work / str(self.size)
        self.root, self.remote, self.peer = folder / "node", folder / "remote.git", folder / "peer"
        if not (folder / "ready").exists():
            shutil.rmtree(folder, ignore_errors=True)
            self._build()
            (folder / "ready").touch()
        measure(misaka(self.root, "sync"))

    def _build(self) -> None:
        self.generator.write(self.root, self.size, self.events)
        git(self.root, "init", "--quiet", "--initial-branch=main")
        git(self.root, "add", "--all")
        git(self.root, "-c", "gc.autoDetach=false", "commit", "--quiet", "-m", "Generate")
        git(self.root, "clone", "--quiet", "--bare", ".", self.remote)
        measure(misaka(self.root, "init", "--remote", self.remote))
        git(self.root, "clone", "--quiet", self.remote, self.peer)

    def share_ten(self) -> None:
        """Ten lessons from another node, each in another domain."""
        git(self.peer, "pull", "--quiet", "--ff-only")
        first = 10**7 + 10 * int(git(self.peer, "rev-list", "--count", "HEAD"))
        files = dict(map(self.generator.lesson, range(first, first + 10)))
        for path, text in files.items():
            write(self.peer, path, text)
        git(self.peer, "add", "--", *files)
        git(self.peer, "commit", "--quiet", "-m", "Ten more")
        git(self.peer, "push", "--quiet")


def _beside(
    baseline: Sequence[str], runs: Sequence[Callable[[], Cost]]
) -> tuple[float, float, float]:
    """Median seconds, their ratio to the baseline run in between, and the peak megabytes."""
    pairs = [(run(), measure(baseline)) for run in runs]
    seconds = median(ours.seconds for ours, _ in pairs)
    floor = median(floor.seconds for _, floor in pairs)
    return seconds, seconds / floor, max(ours.megabytes for ours, _ in pairs)


def _search(store: Store, query: str, *options: str) -> Callable[[], Cost]:
    return lambda: measure(misaka(store.root, "search", *options, "--", query))


def run_hook(root: Path, error: str, env: dict[str, str] | None = None) -> Cost:
    event = {
        "session_id": os.urandom(8).hex(),
        "hook_event_name": "PostToolUseFailure",
        "tool_name": "Bash",
        "tool_input": {"command": "./run.sh"},
        "error": error,
    }
    if not error:
        event |= {"hook_event_name": "PostToolUse", "tool_response": {"stdout": "Done."}}
    return measure(misaka(root, "hook", "claude"), json.dumps(event), env)


def _hook(store: Store, error: str) -> Callable[[], Cost]:
    return lambda: run_hook(store.root, error)


def _spread(queries: list[str]) -> list[str]:
    return [queries[n * len(queries) // _RUNS] for n in range(_RUNS)] if queries else []


def searching(stores: list[Store], queries: list[str]) -> None:
    chinese = [q for q in queries if any("\u4e00" <= char <= "\u9fff" for char in q)]
    english = [q for q in queries if q not in chinese]
    pasted = [q for q in queries if "\n" in q] or english

    def rows() -> Iterator[list[str]]:
        for store in stores:
            plain = [_search(store, q, "--engine", "plain") for q in queries[:1]]
            for name, runs in {
                "search, English": [_search(store, q) for q in _spread(english)],
                "search, Chinese": [_search(store, q) for q in _spread(chinese)],
                "hook, failure": [_hook(store, q) for q in _spread(pasted)],
                "hook, success": [_hook(store, "")] * _RUNS,
                "--engine plain": plain if store.size <= _LARGEST_PLAIN else [],
            }.items():
                if runs:
                    seconds, ratio, peak = _beside(
                        BARE_PYTHON if "success" in name else FLOOR, runs
                    )
                    yield [
                        store.label,
                        name,
                        f"{seconds * 1000:,.0f}",
                        f"{ratio:.1f}x",
                        f"{peak:.0f}",
                    ]

    print("\nThe baseline is `python -c pass` for a success, and otherwise the floor.")
    table(["Lessons", "Whole process", "ms", "To the baseline", "Peak MB"], rows())


def _search_times(root: Path, earlier: list[str], queries: list[str]) -> list[float]:
    clock = time.process_time if os.environ.get("BENCH_CPU") else time.perf_counter
    node, times = Node(root), []
    for query in earlier:
        node.search(query, top=5)
    for query in queries * (2 if len(queries) < 2 else 1):
        start = clock()
        node.search(query, top=5)
        times.append((clock() - start) * 1000)
    return times


def serving(stores: list[Store], queries: list[str]) -> None:
    """In a process that has just started, and in one that has answered other queries."""
    others = {row["query"] for row in read_rows(DATA / "queries-tuning.jsonl")} - set(queries)

    def row(store: Store) -> list[str]:
        cells = [store.label]
        for earlier in (["warm up"], sorted(others)):
            # A process of its own, so that no cache has met these queries.
            with ProcessPoolExecutor(1, get_context("spawn")) as process:
                times = process.submit(_search_times, store.root, earlier, queries).result()
            cells.append(f"{median(times):.1f}, {quantiles(times, n=20)[-1]:.1f}")
        return cells

    heads = ["Search in a new server: median ms, 95th percentile", "After other queries"]
    table(["Lessons", *heads], map(row, stores))


def pulling(stores: list[Store], queries: list[str]) -> None:
    def row(store: Store) -> list[str]:
        usual, after_sync, after_git, syncs = [], [], [], []
        for query in _spread(queries)[::3]:
            search = _search(store, query)
            store.share_ten()
            syncs.append(measure(misaka(store.root, "sync")).seconds)
            after_sync.append(search().seconds)
            store.share_ten()
            git(store.root, "pull", "--quiet", "--ff-only")
            after_git.append(search().seconds)
            search()
            usual.append(search().seconds)
        ratios = (f"{median(each) / median(usual):.1f}x" for each in (after_sync, after_git))
        return [store.label, *ratios, f"{median(syncs) * 1000:,.0f}"]

    heads = ["First search after `misaka sync`", "After a plain `git pull`", "That sync, ms"]
    table(["Lessons, pulling 10", *heads], map(row, stores))


def growing(stores: list[Store], work: Path) -> None:
    def row(store: Store) -> list[str]:
        scratch = work / "scratch"
        shutil.rmtree(scratch, ignore_errors=True)
        env, copy = {"MISAKA_HOME": str(scratch / "home")}, scratch / "copy"
        measure(misaka(copy, "init"), env=env)
        costs = [
            measure_with_workers(misaka(store.root, "search", "timeout"), env=env),
            measure_with_workers(misaka(copy, "import", store.root), env=env),
            measure(misaka(copy, "cases", "scan"), env=env),
        ]
        shutil.rmtree(scratch, ignore_errors=True)
        return [store.label, *(f"{cost.seconds:.1f} s, {cost.megabytes:.0f} MB" for cost in costs)]

    table(["Lessons", "First index", "`import`, with its index", "`cases scan`"], map(row, stores))
