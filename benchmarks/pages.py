"""The processor time of each page of the review page, on a large store with a year of history."""

import resource
import time
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import median
from subprocess import run as run_process
from urllib.parse import quote

from benchmarks.aged import aged_store
from benchmarks.processes import FLOOR, table
from benchmarks.stores import Generator
from misakanet import Node
from misakanet.config import Config
from misakanet.hub.hermes import HermesHub
from misakanet.hub.service import HubService

LESSONS, EVENTS = 10_000, 30_000
TARGET_SECONDS = 0.3
_RUNS = 7


class _PagesOnly(HubService):
    """Never started, so that no background job's time is counted as a page's."""

    takes_writes = True


def _processor_time(work: Callable[[], object]) -> float:
    """Of every thread here, and of the git processes that they start."""

    def used() -> float:
        children = resource.getrusage(resource.RUSAGE_CHILDREN)
        return time.process_time() + children.ru_utime + children.ru_stime

    before = used()
    work()
    return used() - before


def _addresses(node: Node, queries: Sequence[str]) -> dict[str, list[str]]:
    """Each run asks for another lesson, case or query, so that no answer is merely remembered."""
    lessons = node.lessons()
    paths = [quote(each.path) for each in lessons[:: len(lessons) // (_RUNS + 2)]]
    return {
        "Overview": [""],
        "Overview, a year": ["?days=365"],
        "Nodes": ["/nodes"],
        "Gaps": ["/gaps"],
        "Proposals": ["/proposals"],
        "Cases": ["/cases", "/cases?settled=1"],
        "A case": [f"/cases/{case.id}" for case in node.cases()[: _RUNS + 2]],
        "Lessons": [f"/search?page={number}" for number in range(1, _RUNS + 3)],
        "Lessons, filtered": ["/search?state=flagged", "/search?domain=area-3&author=node-3"],
        "Lessons, by a year's gain": ["/search?gain=shown&days=365&state=all"],
        "All tags": ["/all/tag"],
        "Search": [f"/search?q={quote(query[:1000])}" for query in queries[: _RUNS + 2]],
        "A lesson": [f"/show/{path}" for path in paths],
        "Editor": [f"/edit/{path}" for path in paths],
        "Map": ["/graph"],
        "Around a domain": [f"/graph?around=domain:area-{n}" for n in range(_RUNS + 2)],
        "Around a lesson": [f"/graph?around={path}" for path in paths],
        "Health": ["/health"],
    }


def run(generator: Generator, queries: Sequence[str], work: Path) -> None:
    import httpx

    from misakanet.master.server import serve

    root = aged_store(work, generator, LESSONS, EVENTS)
    node = Node(root, "hub", Config({"hub.port": 0}))
    node.search("build the catalog and the index")
    addresses = _addresses(node, queries)
    rows, slowest = [], 0.0
    with (
        serve(_PagesOnly(HermesHub(node=node))) as server,
        httpx.Client(base_url=server.url, timeout=600, trust_env=False) as client,
    ):
        client.get(server.login_link())

        def cost(address: str) -> float:
            return _processor_time(lambda: client.get(f"/ui{address}").raise_for_status())

        for name, choices in addresses.items():
            first, *later, last = (choices[at % len(choices)] for at in range(_RUNS + 2))
            cold, floor = cost(first), partial(run_process, FLOOR, check=True)
            pairs = [(cost(address), _processor_time(floor)) for address in later]
            warm, baseline = map(median, zip(*pairs, strict=True))
            node.add(f"Fault {time.time_ns()}", f"It needs setting {time.time_ns()}.", push=False)
            times = (cold, warm, max(ours for ours, _ in pairs), cost(last))
            slowest = max(slowest, warm)
            cells = [f"{1000 * each:,.0f} ms" for each in times]
            rows.append((name, *cells[:2], f"{warm / baseline:.1f}×", *cells[2:]))
    print(f"\n{LESSONS:,} lessons and {EVENTS:,} events.")
    table(("Page", "First", "Warm", "To the floor", "Slowest warm", "After a new lesson"), rows)
    verdict = "within" if slowest <= TARGET_SECONDS else "OVER"
    print(f"\nThe slowest page is {verdict} the target of {TARGET_SECONDS} s.")
