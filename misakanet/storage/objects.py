"""Trees and blobs, built and read without touching the work tree or its index."""

import hashlib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from misakanet.storage.repo import Repo

FILE_MODE = "100644"
_BATCH_BYTES = 16 * 1024 * 1024


class Entry(NamedTuple):
    mode: str
    blob: str

    @property
    def is_file(self) -> bool:
        return self.mode.startswith("100")


class Change(NamedTuple):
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


def diff(repo: Repo, old: str, new: str) -> list[Change]:
    """The files that differ between two trees or commits. An empty string is the empty tree."""
    if old == new:
        return []
    sides = (old or empty_tree(repo), new or empty_tree(repo))
    return parse_raw(repo.run("diff-tree", "-r", "-z", "--no-renames", *sides))


def parse_raw(output: str) -> list[Change]:
    """Read git's `--raw -z` format. Of a merge's parents, the first counts as old."""
    fields = output.split("\0")
    changes = []
    for summary, path in zip(fields[::2], fields[1::2], strict=False):
        words = summary.strip().lstrip(":").split()
        sides = len(words) // 2
        old, new = (Entry(words[i], words[sides + i]) for i in (0, sides - 1))
        changes.append(Change(path, *(e if int(e.mode) else None for e in (old, new))))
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


def write_blob(repo: Repo, data: bytes) -> Entry:
    return Entry(FILE_MODE, repo.run("hash-object", "-w", "--stdin", input=data))


def index_info(repo: Repo, entries: Mapping[str, Entry | None]) -> str:
    """Input for `git update-index -z --index-info`, removals first."""
    gone = Entry("0", "0" * len(empty_tree(repo)))
    ordered = sorted(entries.items(), key=lambda item: item[1] is not None)
    return "".join(f"{' '.join(entry or gone)}\t{path}\0" for path, entry in ordered)


def nul_separated(paths: Iterable[str]) -> str:
    return "".join(f"{path}\0" for path in paths)


def edit_tree(
    repo: Repo, base: str, entries: Mapping[str, Entry | None], from_disk: Sequence[str] = ()
) -> str:
    """The tree of `base` with `entries` set or removed, and `from_disk` as they now are on disk."""
    with scratch_index(repo) as env:
        repo.run("read-tree", base or "--empty", env=env)
        if entries:
            repo.run("update-index", "-z", "--index-info", input=index_info(repo, entries), env=env)
        if from_disk:
            update = ("update-index", "--add", "--remove", "--replace", "-z", "--stdin")
            repo.run(*update, input=nul_separated(from_disk), env=env)
        return repo.run("write-tree", env=env)


@contextmanager
def scratch_index(repo: Repo) -> Iterator[dict[str, str]]:
    """The environment that points git at an index of our own."""
    path = repo.scratch()
    try:
        yield {"GIT_INDEX_FILE": str(path)}
    finally:
        path.unlink(missing_ok=True)
