"""Trees and blobs, built and read without touching the work tree or its index."""

import hashlib
import os
import re
import struct
import zlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from misakanet.files import remove
from misakanet.storage.git.object_reader import GitObject
from misakanet.storage.git.repo import GitError, Repo
from misakanet.storage.git.trees import TREE_MODE, LeftToGit, TreeWalk
from misakanet.storage.git.trees import Entry as Entry
from misakanet.storage.git.trees import PathChange as PathChange

FILE_MODE = "100644"
RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
"""The options for `parse_raw`. The last keeps git from reading a .gitmodules that is broken."""
_BATCH_BYTES = 16 * 1024 * 1024
_BATCH_OBJECTS = 1000
_FEW = 20
"""Up to this many blobs or paths are looked up one by one."""
_PACK_KINDS = {"tree": 2, "blob": 3}


def empty_tree(repo: Repo) -> str:
    return _object_id(repo, "tree", b"")


def blob_id(repo: Repo, data: bytes) -> str:
    return _object_id(repo, "blob", data)


def _object_id(repo: Repo, kind: str, data: bytes) -> str:
    return _digest(repo, f"{kind} {len(data)}\0".encode() + data).hex()


def _digest(repo: Repo, data: bytes) -> bytes:
    return hashlib.new(repo.settings.get("extensions.objectformat", "sha1"), data).digest()


def diff(repo: Repo, old: str, new: str) -> list[PathChange]:
    """The files that differ between two trees or commits. An empty string is the empty tree."""
    if old == new:
        return []
    if old and new and repo.is_reading:
        with suppress(LeftToGit):
            return TreeWalk(repo).diff(old, new)
    write_out(repo)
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
    if 0 < len(paths) <= _FEW and repo.is_reading:
        with suppress(LeftToGit):
            return TreeWalk(repo).files(tree, paths)
    write_out(repo)
    entries = {}
    for line in filter(None, repo.run("ls-tree", "-r", "-z", tree, "--", *paths).split("\0")):
        summary, _, path = line.partition("\t")
        mode, _, blob = summary.split()
        entries[path] = Entry(mode, blob)
    return entries


def read_blobs(repo: Repo, blobs: Iterable[str], limit: int) -> Iterator[tuple[str, bytes]]:
    """Each blob's content, in bounded memory. Blobs over `limit` bytes are left out."""
    names = dict.fromkeys(blobs)
    for name in list(names) if len(names) <= _FEW and repo.is_reading else ():
        if found := repo.read(name, limit):
            del names[name]
            if found.kind == "blob" and found.size <= limit:
                yield found.id, found.data
    if not names:
        return
    write_out(repo)
    wanted = "".join(f"{name}\n" for name in names)
    listing = repo.run("cat-file", "--batch-check", input=wanted)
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
    name = f"{commit}:{path}"
    # The reader takes a name as one line of text, which not every path is.
    found = repo.read(name if name.isprintable() else repo.resolve(name), limit)
    return found.data if found and found.kind == "blob" else b""


@contextmanager
def written_together(repo: Repo) -> Iterator[None]:
    """The blobs and trees that are made within it reach git at its end, through one process.

    Until then only the functions of this module can read them. After an error they are dropped.
    """
    if repo.unwritten is not None:
        yield
        return
    repo.unwritten = {}
    try:
        with repo.reading():
            yield
        write_out(repo)
    finally:
        repo.unwritten = None


def _write(repo: Repo, kind: str, data: bytes) -> str:
    name = _object_id(repo, kind, data)
    with written_together(repo):
        assert repo.unwritten is not None
        repo.unwritten[name] = GitObject(name, kind, len(data), data)
        if len(repo.unwritten) > _BATCH_OBJECTS or _unwritten_bytes(repo) > _BATCH_BYTES:
            write_out(repo)
    return name


def _unwritten_bytes(repo: Repo) -> int:
    return sum(each.size for each in (repo.unwritten or {}).values())


def write_out(repo: Repo) -> None:
    """Give git the new objects now. It takes several kinds at once only as a pack."""
    if repo.unwritten:
        pack = struct.pack(">4sII", b"PACK", 2, len(repo.unwritten))
        pack += b"".join(map(_packed, repo.unwritten.values()))
        repo.run("unpack-objects", "-q", input=pack + _digest(repo, pack))
        repo.unwritten.clear()


def _packed(new: GitObject) -> bytes:
    """Its kind and its size, in bytes whose top bit says that another follows, and its content."""
    header, rest = bytearray([_PACK_KINDS[new.kind] << 4 | new.size & 15]), new.size >> 4
    while rest:
        header[-1] |= 128
        header.append(rest & 127)
        rest >>= 7
    return bytes(header) + zlib.compress(new.data, 0)


def write_blob(repo: Repo, data: bytes) -> Entry:
    return Entry(FILE_MODE, _write(repo, "blob", data))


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
    with written_together(repo):
        return _write(repo, "tree", _edited(repo, f"{base}^{{tree}}" if base else "", edits))


def _edited(repo: Repo, tree: str, edits: Mapping[tuple[bytes, ...], Entry | None]) -> bytes:
    """The content of a tree after `edits`. The new trees below it are written."""
    before = repo.read(tree) if tree else None
    if tree and not before:
        raise GitError(f"git cannot read {tree} in {repo.root}. Run `misaka doctor`.")
    width = len(empty_tree(repo)) // 2
    found = re.findall(rb"(?s)0*(\d+) ([^\0]*)\0(.{%d})" % width, before.data if before else b"")
    items: dict[bytes, tuple[bytes, bytes]] = {name: (mode, id_) for mode, name, id_ in found}
    below: dict[bytes, dict[tuple[bytes, ...], Entry | None]] = {}
    for (name, *rest), entry in edits.items():
        if rest:
            below.setdefault(name, {})[tuple(rest)] = entry
        elif entry:
            items[name] = (entry.mode.encode(), bytes.fromhex(entry.blob))
        elif name in items and items[name][0] != TREE_MODE:
            del items[name]
    for name, inner in below.items():
        mode, old = items.get(name, (b"", b""))
        if data := _edited(repo, old.hex() if mode == TREE_MODE else "", inner):
            items[name] = (TREE_MODE, bytes.fromhex(_write(repo, "tree", data)))
        elif mode == TREE_MODE:
            del items[name]
    names = sorted(items, key=lambda name: name + b"/" if items[name][0] == TREE_MODE else name)
    return b"".join(b"%s %s\0%s" % (items[name][0], name, items[name][1]) for name in names)


@contextmanager
def scratch_index(repo: Repo) -> Iterator[dict[str, str]]:
    """The environment that points git at an index of our own."""
    path = repo.scratch()
    try:
        yield {"GIT_INDEX_FILE": str(path)}
    finally:
        remove(path)
