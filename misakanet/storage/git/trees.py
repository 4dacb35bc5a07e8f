"""Compare and list trees by reading them, which for a small change is cheaper than a process.

Whatever is large, or not in the form that git itself writes, is left to git.
"""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from misakanet.storage.git.repo import Repo

TREE_MODE = b"40000"
_MODES = rb"40000|100644|100755|120000|160000"
_MOST_TREES = 128
_MOST_BYTES = 2 * 1024 * 1024


class Entry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class PathChange(NamedTuple):
    path: str
    old: Entry | None
    new: Entry | None


class LeftToGit(Exception):
    """A git command must answer this."""


class TreeWalk:
    """Answers one question, within a budget."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo
        self._trees_left, self._bytes_left = _MOST_TREES, _MOST_BYTES

    def diff(self, old: str, new: str) -> list[PathChange]:
        """As `git diff-tree -r`."""
        return list(self._changes(b"", f"{old}^{{tree}}", f"{new}^{{tree}}"))

    def files(self, tree: str, paths: Sequence[str]) -> dict[str, Entry]:
        """As `git ls-tree -r`: the files that are at or below these paths."""
        wanted = [tuple(path.encode("utf-8", "surrogateescape").split(b"/")) for path in paths]
        if any({b"", b".", b".."}.intersection(parts) for parts in wanted):
            raise LeftToGit
        return dict(self._below(b"", f"{tree}^{{tree}}", wanted))

    def _changes(self, folder: bytes, old: str, new: str) -> Iterator[PathChange]:
        before, after = self._entries(old), self._entries(new)
        for key in sorted({key for key, _ in before.items() ^ after.items()}):
            sides = [_entry(each[key]) if key in each else None for each in (before, after)]
            if key.endswith(b"/"):
                yield from self._changes(folder + key, *(e.blob if e else "" for e in sides))
            else:
                yield PathChange(_text(folder + key), *sides)

    def _below(
        self, folder: bytes, tree: str, wanted: list[tuple[bytes, ...]]
    ) -> Iterator[tuple[str, Entry]]:
        """An empty path among `wanted` stands for everything."""
        entries = self._entries(tree)
        named = {parts[0] + ending for parts in wanted if parts for ending in (b"", b"/")}
        for key in entries if () in wanted else sorted(named & entries.keys()):
            inner = [parts[1:] for parts in wanted if parts[:1] in ((), (key.rstrip(b"/"),))]
            if key.endswith(b"/"):
                yield from self._below(folder + key, _entry(entries[key]).blob, inner)
            elif () in inner:
                yield _text(folder + key), _entry(entries[key])

    def _entries(self, tree: str) -> dict[bytes, tuple[bytes, bytes]]:
        """Modes and ids, by name. A folder's name ends in a slash, which gives git's order."""
        if not tree:
            return {}
        found = self._repo.read(tree, self._bytes_left) if self._trees_left else None
        if not found or found.kind != "tree" or len(found.data) < found.size:
            raise LeftToGit
        self._trees_left -= 1
        self._bytes_left -= found.size
        width = len(found.id) // 2
        rows = re.findall(rb"(?s)(%s) ([^\0/]+)\0(.{%d})|.+" % (_MODES, width), found.data)
        entries = {name + b"/" * (mode == TREE_MODE): (mode, id_) for mode, name, id_ in rows}
        if b"" in entries or len(entries) < len(rows) or list(entries) != sorted(entries):
            raise LeftToGit
        return entries


def _entry(row: tuple[bytes, bytes]) -> Entry:
    return Entry(row[0].decode(), row[1].hex())


def _text(path: bytes) -> str:
    return path.decode("utf-8", "surrogateescape")
