"""What the conflict scan costs, by hand and in a hub, and whether a hub's searches feel it."""

import io
import os
import queue
import shutil
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from itertools import count
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.aged import aged_store
from benchmarks.pages import EVENTS, LESSONS
from benchmarks.processes import git, measure, misaka, table
from benchmarks.stores import Generator
from misakanet import Node
from misakanet.config import Config
from misakanet.hub.hermes import HermesHub
from misakanet.hub.service import HubService
from misakanet.node.results import Scanned

TARGET_SEARCHES = 10
_RUNS = 7
_QUERIES = 40
_PATIENCE_SECONDS = 600

Row = tuple[str, float, float]
"""What was measured, its seconds, and those of the search beside it."""


class _SteppedNode(Node):
    """The hub's scan job waits here for its turn, so that it is timed apart from other work."""

    def __init__(self, root: Path, config: Config) -> None:
        super().__init__(root, "hub", config)
        self.turns = threading.Semaphore(0)
        self.times: queue.Queue[float] = queue.Queue()

    def scan(self, **options: Any) -> Scanned:
        self.turns.acquire()
        start = _clock()
        scanned = super().scan(**options)
        self.times.put(_clock() - start)
        return scanned


def _clock() -> float:
    return time.thread_time() if os.environ.get("BENCH_CPU") else time.perf_counter()


def _seconds(work: Callable[[], object], clock: Callable[[], float] = _clock) -> float:
    start = clock()
    work()
    return clock() - start


@contextmanager
def _own_clone(generator: Generator, work: Path) -> Iterator[Path]:
    """It has a remote of its own, so that the aged store stays as other parts expect it."""
    remote, folder = (
        aged_store(work, generator, LESSONS, EVENTS).parent / "remote.git",
        work / "scan",
    )
    shutil.rmtree(folder, ignore_errors=True)
    git(work, "clone", "--quiet", "--bare", remote, folder / "remote.git")
    git(folder, "clone", "--quiet", "remote.git", "node")
    cache = Node(folder / "node").cache_dir
    shutil.rmtree(cache, ignore_errors=True)
    try:
        yield folder / "node"
    finally:
        for each in (folder, cache):
            shutil.rmtree(each, ignore_errors=True)


def _by_hand(root: Path, lessons: Iterator[str], queries: Sequence[str]) -> list[Row]:
    node, scan = Node(root), misaka(root, "cases", "scan")
    node.search("build the catalog and the index")
    first = measure(scan).seconds
    searches, after_one, unchanged = [], [], []
    for query in queries[:: max(1, len(queries) // _RUNS)][:_RUNS]:
        node.add_document(next(lessons))
        after_one.append(measure(scan).seconds)
        unchanged.append(measure(scan).seconds)
        searches.append(measure(misaka(root, "search", "--", query)).seconds)
    return [
        ("`cases scan`, the first", first, median(searches)),
        ("`cases scan`, after one new lesson", median(after_one), median(searches)),
        ("`cases scan`, with nothing new", median(unchanged), median(searches)),
    ]


def _in_hub(
    root: Path, lessons: Iterator[str], queries: Sequence[str]
) -> tuple[Row, list[float], list[float]]:
    """Also gives the latencies of searches over HTTP: when idle, and during a full scan."""
    import httpx

    from misakanet.master.server import serve

    settings = {"hub.port": 0, "hub.scan_minutes": 0.005, "hub.poll_seconds": 3600}
    node = _SteppedNode(root, Config(settings))
    service = HubService(HermesHub(node=node))
    token = measure(misaka(root, "hub", "token", "issue")).output.strip()
    headers = {"Authorization": f"Bearer {token}"}

    def add_one() -> None:
        service.write(lambda: node.add_document(next(lessons)))
        # The worker tidies up after a write, and may queue one more round of that.
        for _ in range(3):
            service.submit(lambda: None).result()

    def latencies() -> list[float]:
        def ask(query: str) -> None:
            client.get("/search", params={"q": query[:1000], "top": 5}).raise_for_status()

        return [_seconds(partial(ask, query), time.perf_counter) for query in queries * 3]

    service.start()
    try:
        with (
            serve(service) as server,
            httpx.Client(
                base_url=server.url, headers=headers, timeout=60, trust_env=False
            ) as client,
        ):
            scans = []
            for _ in range(_RUNS + 1):
                add_one()
                node.turns.release()
                scans.append(node.times.get(timeout=_PATIENCE_SECONDS))
            searches = [_seconds(partial(node.search, query, top=5)) for query in queries]
            add_one()
            latencies()
            idle = latencies()
            for record in node.cache_dir.glob("scan-*"):
                record.unlink()
            node.turns.release()
            busy = latencies()
            if not (node.times.empty() and any(node.cache_dir.glob("scan-*"))):
                raise SystemExit("The full scan did not run for as long as the searches beside it.")
    finally:
        service.stop()
    return ("The hub's job, after one new lesson", median(scans[1:]), median(searches)), idle, busy


def run(generator: Generator, queries: Sequence[str], work: Path) -> None:
    queries = list(queries[:: max(1, len(queries) // _QUERIES)])
    lessons = (generator.lesson(number)[1] for number in count(LESSONS))
    with _own_clone(generator, work) as root:
        rows = _by_hand(root, lessons, queries)
        with redirect_stdout(io.StringIO()):  # The hub announces each open case there.
            in_hub, idle, busy = _in_hub(root, lessons, queries)
    print(f"\n{LESSONS:,} lessons and {EVENTS:,} events.")
    table(
        ("Scan", "ms", "A search, ms", "In searches"),
        (
            (name, f"{1000 * ours:,.0f}", f"{1000 * search:,.1f}", f"{ours / search:,.1f}x")
            for name, ours, search in (*rows, in_hub)
        ),
    )
    print("\nA command is set beside a whole `misaka search`, and the job beside one in the hub.")
    summaries: dict[str, Callable[[list[float]], float]] = {
        "Median": median,
        "95th percentile": lambda times: quantiles(times, n=20)[-1],
        "Slowest": max,
    }
    latencies = []
    for name, summary in summaries.items():
        before, during = 1000 * summary(idle), 1000 * summary(busy)
        latencies.append((name, f"{before:.1f}", f"{during:.1f}", f"{during / before:.1f}x"))
    table(("The hub's search over HTTP", "Idle, ms", "During a full scan, ms", "Ratio"), latencies)
    slowest = max(ours / search for _, ours, search in (rows[1], in_hub))
    verdict = "within" if slowest <= TARGET_SEARCHES else "OVER"
    print(f"\nA scan after one new lesson is {verdict} the target of {TARGET_SEARCHES} searches.")
