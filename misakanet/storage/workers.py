"""Other processes that share a large job. Run as a module, this file is one of them.

`multiprocessing` will not do here. Its `fork` is unsafe in a server with threads, its `spawn` runs
the user's script again, and its workers outlive a parent that is killed. These end with their pipe.
"""

import gc
import os
import pickle
import subprocess
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Self, TypeVar

from misakanet.storage.python_process import start_module
from misakanet.version import __version__

T = TypeVar("T")
R = TypeVar("R")

MOST_WORKERS = 4
"""The parent stores what they give, and cannot keep up with more."""
_JOBS_AHEAD = 4


def usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


class Workers:
    """A job that a worker fails at is done in this process, so any error is raised here."""

    def __init__(self) -> None:
        self._processes: list[subprocess.Popen[bytes]] = []
        self._idle: SimpleQueue[subprocess.Popen[bytes]] = SimpleQueue()
        self._threads = ThreadPoolExecutor(MOST_WORKERS)

    def __enter__(self) -> Self:
        cores = usable_cores()
        with suppress(OSError):
            for _ in range(min(cores, MOST_WORKERS) if cores > 1 else 0):
                process = start_module(__name__, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
                self._processes.append(process)
                self._idle.put(process)
        return self

    def __exit__(self, *_: object) -> None:
        for process in self._processes:
            process.kill()
        self._threads.shutdown(cancel_futures=True)
        for process in self._processes:
            with suppress(OSError), process:
                pass

    def map(self, function: Callable[[T], R], jobs: Iterable[T]) -> Iterator[R]:
        """The results in order. `function` and the jobs must be fit to pickle."""
        waiting: deque[tuple[T, Future[bytes] | None]] = deque()

        def oldest() -> R:
            job, future = waiting.popleft()
            answer = future.result() if future else b""
            return pickle.loads(answer) if answer else function(job)

        for job in jobs:
            waiting.append((job, self._submit(function, job)))
            if len(waiting) > _JOBS_AHEAD * len(self._processes):
                yield oldest()
        while waiting:
            yield oldest()

    def _submit(self, function: Callable[[T], R], job: T) -> "Future[bytes] | None":
        if self._processes:
            # No thread starts at the limit of threads, or while the interpreter shuts down.
            with suppress(RuntimeError):
                return self._threads.submit(self._ask, pickle.dumps((__version__, function, job)))
        return None

    def _ask(self, request: bytes) -> bytes:
        process = self._idle.get()
        assert process.stdin and process.stdout
        try:
            _send(process.stdin, request)
            if not (answer := _receive(process.stdout)):
                process.stdin.close()
                process.kill()
            return answer
        except (OSError, ValueError):  # A pipe that we have closed raises ValueError.
            return b""
        finally:
            self._idle.put(process)


def _send(stream: IO[bytes], message: bytes) -> None:
    stream.write(b"%016d" % len(message) + message)
    stream.flush()


def _receive(stream: IO[bytes]) -> bytes:
    """Empty once the other process is gone, or has printed something of its own."""
    if not (head := stream.read(16)).isdigit():
        return b""
    message = stream.read(int(head))
    return message if len(message) == int(head) else b""


def _serve() -> None:
    gc.set_threshold(50_000)  # Parsing makes many small objects and hardly any cycles.
    while request := _receive(sys.stdin.buffer):
        version, function, job = pickle.loads(request)
        if version != __version__:  # The package was upgraded while the parent ran.
            return
        _send(sys.stdout.buffer, pickle.dumps(function(job)))


if __name__ == "__main__":
    _serve()
