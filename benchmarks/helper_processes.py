"""Watch the processes that a command starts beside itself: its workers, and background builds."""

import os
import subprocess
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from benchmarks.processes import Cost, measure


class Process(NamedTuple):
    id: int
    parent: int
    megabytes: float
    command: str


def running() -> list[Process]:
    listing = ["ps", "-A", "-ww", "-o", "pid=,ppid=,rss=,args="]
    lines = subprocess.run(listing, check=True, capture_output=True).stdout.splitlines()
    rows = (line.split(None, 3) for line in lines)
    return [Process(int(a), int(b), int(c) / 1024, os.fsdecode(d)) for a, b, c, d in rows]


@contextmanager
def sampling(look: Callable[[list[Process]], object], seconds: float) -> Iterator[None]:
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(seconds):
            look(running())

    (thread := threading.Thread(target=loop)).start()
    try:
        yield
    finally:
        stop.set()
        thread.join()


def measure_with_workers(command: Sequence[str], env: dict[str, str] | None = None) -> Cost:
    """`measure`, with the workers' peak memory added. Pages that they share count for each."""
    sums = [0.0]

    def look(processes: list[Process]) -> None:
        parents = {each.id: each.parent for each in processes}

        def is_ours(process: int) -> bool:
            return process == os.getpid() or (process > 1 and is_ours(parents.get(process, 0)))

        workers = [each for each in processes if "misakanet.storage.workers" in each.command]
        sums.append(sum(each.megabytes for each in workers if is_ours(each.id)))

    with sampling(look, 0.5):
        cost = measure(command, env=env)
    return cost._replace(megabytes=cost.megabytes + max(sums))
