"""One `git cat-file --batch` that answers many questions, each of which would cost a process."""

import re
import subprocess
from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

_HEADER = re.compile(rb"([0-9a-f]{40,64}) (blob|tree|commit|tag) (\d+)\n")
_ONE_PARENT = re.compile(
    rb"tree [0-9a-f]+\nparent ([0-9a-f]+)\nauthor [^\n\0]*\ncommitter [^\n\0]*\n"
    rb"(?:gpgsig[^\n]*\n(?: [^\n]*\n)*)*\n([^\0]*)"
)


class GitObject(NamedTuple):
    id: str
    kind: str
    size: int
    data: bytes
    """Shorter than `size` if it was read with a limit."""


class PlainCommit(NamedTuple):
    """A commit with one parent, and with no header that changes how git shows it."""

    parent: str
    message: str


def plain_commit(found: GitObject | None) -> PlainCommit | None:
    if not found or found.kind != "commit" or len(found.data) < found.size:
        return None
    if not (parts := _ONE_PARENT.fullmatch(found.data)):
        return None
    return PlainCommit(*(each.decode("utf-8", "surrogateescape") for each in parts.groups()))


class ObjectReader:
    """Git is started at the first question. It reads a ref anew each time that one is named."""

    def __init__(self, start: Callable[[], "subprocess.Popen[bytes]"]) -> None:
        self._start = start
        self._process: subprocess.Popen[bytes] | None = None

    def read(self, name: str, limit: int | None = None) -> GitObject | None:
        """None if there is no such object, or if git could not say."""
        if not name.isprintable():
            return None
        process = self._process = self._process or self._start()
        assert process.stdin and process.stdout
        is_in_step = False
        try:
            with suppress(OSError):  # Git has ended, so its answer is empty.
                process.stdin.write(f"{name}\n".encode())
                process.stdin.flush()
            line = process.stdout.readline()
            if not (header := _HEADER.fullmatch(line)):
                is_in_step = line.endswith(b" missing\n")
                return None
            size = int(header[3])
            wanted = size if limit is None else min(size, limit)
            if len(data := process.stdout.read(wanted)) < wanted:
                return None
            is_in_step = wanted == size and process.stdout.read(1) == b"\n"
            return GitObject(header[1].decode(), header[2].decode(), size, data)
        finally:
            if not is_in_step:  # What is left of this answer would be taken for the next.
                self.close()

    def close(self) -> None:
        """A later question starts git again."""
        if process := self._process:
            self._process = None
            with suppress(OSError), process:
                process.kill()
