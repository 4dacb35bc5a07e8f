"""Trees and blobs, built and read without touching the work tree or its index."""

import hashlib
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from typing import NamedTuple

from misakanet.files import remove
from misakanet.storage.git.repo import GitError, Repo

FILE_MODE = "100644"
RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
"""The options for `parse_raw`. The last keeps git from reading a .gitmodules that is broken."""
_TREE_MODE = b"40000"
_BATCH_BYTES = 16 * 1024 * 1024

Reader = Callable[[str], bytes]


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


def empty_tree(repo: Repo) -> str:
    return _object_id(repo, "tree", b"")


def blob_id(repo: Repo, data: bytes) -> str:
    return _object_id(repo, "blob", data)


def _object_id(repo: Repo, kind: str, data: bytes) -> str:
    algorithm = repo.settings.get("extensions.objectformat", "sha1")
    return hashlib.new(algorithm, f"{kind} {len(data)}\0".encode() + data).hexdigest()


def diff(repo: Repo, old: str, new: str) -> list[PathChange]:
    """The files that differ between two trees or commits. An empty string is the empty tree."""
    if old == new:
        return []
    sides = (old or empty_tree(repo), new or empty_tree(repo))
    return parse_raw(repo.run("diff-tree", "-r", *RAW, *sides, "--"))


def parse_raw(output: str) -> list[PathChange]:
    """Read git's `--raw -z` format. Of a merge's parents, the first counts as old."""
    fields = output.split("\0")
    changes = []
    for summary, path in zip(fields[::2], fields[1::2], strict=False):
        words = summary.strip().lstrip(":").split()
        sides = len(words) // 2
        old, new = (Entry(words[i], words[sides + i]) for i in (0, sides - 1))
        changes.append(PathChange(path, *(e if int(e.mode) else None for e in (old, new))))
    return changes


def list_tree(repo: Repo, tree: str, *paths: str) -> dict[str, Entry]:
    entries = {}
    for line in filter(None, repo.run("ls-tree", "-r", "-z", tree, "--", *paths).split("\0")):
        summary, _, path = line.partition("\t")
        mode, _, blob = summary.split()
        entries[path] = Entry(mode, blob)
    return entries


def read_blobs(repo: Repo, blobs: Iterable[str], limit: int) -> Iterator[tuple[str, bytes]]:
    """Each blob's content, in bounded memory. Blobs over `limit` bytes are left out."""
    wanted = "".join(f"{blob}\n" for blob in dict.fromkeys(blobs))
    listing = repo.run("cat-file", "--batch-check", input=wanted) if wanted else ""
    batch: list[str] = []
    total = 0
    for blob, kind, *size in map(str.split, listing.splitlines()):
        if kind == "blob" and int(size[0]) <= limit:
            batch.append(blob)
            total += int(size[0])
        if total > _BATCH_BYTES:
            yield from _read_batch(repo, batch)
            batch, total = [], 0
    if batch:
        yield from _read_batch(repo, batch)


def _read_batch(repo: Repo, blobs: list[str]) -> Iterator[tuple[str, bytes]]:
    data = repo.checked(repo.attempt("cat-file", "--batch", input="\n".join(blobs) + "\n")).data
    position = 0
    for blob in blobs:
        start = data.index(b"\n", position) + 1
        size = int(data[position:start].split()[2])
        yield blob, data[start : start + size]
        position = start + size + 1


def read_file_at(repo: Repo, commit: str, path: str, limit: int) -> bytes:
    """At most `limit` bytes of a file in a commit, however large it is. Empty if there is none."""
    with repo.dialogue("cat-file", "blob", f"{commit}:{path}") as process:
        return process.stdout.read(limit) if process.stdout else b""


@contextmanager
def reader(repo: Repo) -> Iterator[Reader]:
    """A function that gives an object's content, for objects that are only known one by one."""
    with repo.dialogue("cat-file", "--batch") as process:

        def read(name: str) -> bytes:
            assert process.stdin and process.stdout
            with suppress(BrokenPipeError):
                process.stdin.write(f"{name}\n".encode())
                process.stdin.flush()
            size = process.stdout.readline().rpartition(b" ")[2].strip()
            if size.isdigit() and len(data := process.stdout.read(int(size) + 1)) > int(size):
                return data[:-1]
            raise GitError(f"git cannot read {name} in {repo.root}. Run `misaka doctor`.")

        yield read


def write_blob(repo: Repo, data: bytes) -> Entry:
    return Entry(FILE_MODE, repo.run("hash-object", "-w", "--stdin", input=data))


def index_info(repo: Repo, entries: Mapping[str, Entry | None]) -> str:
    """Input for `git update-index -z --index-info`, removals first."""
    gone = Entry("0", "0" * len(empty_tree(repo)))
    ordered = sorted(entries.items(), key=lambda item: item[1] is not None)
    return "".join(f"{' '.join(entry or gone)}\t{path}\0" for path, entry in ordered)


def nul_separated(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)


def store_files(repo: Repo, paths: Sequence[str]) -> dict[str, Entry | None]:
    """Store work tree files as blobs. None stands for one that is gone, or that git refuses."""
    stored: dict[str, Entry | None] = dict.fromkeys(paths)
    if present := [path for path in paths if os.path.isfile(repo.root / path)]:
        with scratch_index(repo) as env:
            repo.run(
                "update-index", "--add", "-z", "--stdin", input=nul_separated(present), env=env
            )
            stored |= list_index(repo, env)
    return stored


def list_index(repo: Repo, env: Mapping[str, str]) -> dict[str, Entry]:
    lines = filter(None, repo.run("ls-files", "--stage", "-z", env=env).split("\0"))
    fields = (line.partition("\t") for line in lines)
    return {path: Entry(*summary.split()[:2]) for summary, _, path in fields}


def edit_tree(repo: Repo, base: str, entries: Mapping[str, Entry | None]) -> str:
    """The tree of `base` with `entries` set or removed.

    Only the folders on their way are read. An index would have to hold the whole tree, and git
    refuses to make one if any node has pushed a name such as `..`.
    """
    edits = {
        tuple(path.encode("utf-8", "surrogateescape").split(b"/")): entry
        for path, entry in entries.items()
    }
    made: list[bytes] = []
    with reader(repo) as read:
        root = _edited(repo, read, f"{base}^{{tree}}" if base else "", edits, made)
    folder = repo.scratch()
    folder.mkdir()
    try:
        files = [folder / str(number) for number in range(len(made) + 1)]
        for file, data in zip(files, (*made, root), strict=True):
            file.write_bytes(data)
        command = ("hash-object", "-w", "-t", "tree", "--literally", "--stdin-paths")
        return repo.run(*command, input="".join(f"{file}\n" for file in files)).split()[-1]
    finally:
        remove(folder)


def _edited(
    repo: Repo,
    read: Reader,
    tree: str,
    edits: Mapping[tuple[bytes, ...], Entry | None],
    made: list[bytes],
) -> bytes:
    """The content of a tree after `edits`. The new trees below it are added to `made`."""
    width = len(empty_tree(repo)) // 2
    found = re.findall(rb"(?s)0*(\d+) ([^\0]*)\0(.{%d})" % width, read(tree) if tree else b"")
    items: dict[bytes, tuple[bytes, bytes]] = {name: (mode, id_) for mode, name, id_ in found}
    below: dict[bytes, dict[tuple[bytes, ...], Entry | None]] = {}
    for (name, *rest), entry in edits.items():
        if rest:
            below.setdefault(name, {})[tuple(rest)] = entry
        elif entry:
            items[name] = (entry.mode.encode(), bytes.fromhex(entry.blob))
        elif name in items and items[name][0] != _TREE_MODE:
            del items[name]
    for name, inner in below.items():
        mode, old = items.get(name, (b"", b""))
        if data := _edited(repo, read, old.hex() if mode == _TREE_MODE else "", inner, made):
            made.append(data)
            items[name] = (_TREE_MODE, bytes.fromhex(_object_id(repo, "tree", data)))
        elif mode == _TREE_MODE:
            del items[name]
    names = sorted(items, key=lambda name: name + b"/" if items[name][0] == _TREE_MODE else name)
    return b"".join(b"%s %s\0%s" % (items[name][0], name, items[name][1]) for name in names)


@contextmanager
def scratch_index(repo: Repo) -> Iterator[dict[str, str]]:
    """The environment that points git at an index of our own."""
    path = repo.scratch()
    try:
        yield {"GIT_INDEX_FILE": str(path)}
    finally:
        remove(path)
