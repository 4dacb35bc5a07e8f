"""Merge commits with plumbing alone. The work tree is never involved, so nothing can wedge."""

from collections.abc import Container, Mapping
from pathlib import PurePosixPath

from misakanet.model import layout, limits
from misakanet.model.lesson import parse_lesson
from misakanet.model.text import decode, one_line
from misakanet.storage.git import objects
from misakanet.storage.git.objects import Entry
from misakanet.storage.git.repo import Blocked, Repo
from misakanet.sync.lesson_tree_merge import Draft, Shelf, merge_libraries

MERGE_SUBJECT = "Merge what other nodes shared"
"""Marks a commit of ours that holds no work of its own, and may be thrown away."""

_FEW = 1000

Files = dict[str, Entry | None]


def merge(repo: Repo, theirs: str, ours: str, node: str, sign: bool = True) -> str:
    """A commit that holds both. On a clash, `theirs` keeps the path."""
    if not ours or not theirs or ours == theirs:
        return ours or theirs
    bases = repo.merge_bases(theirs, ours)
    if theirs in bases or ours in bases:
        return ours if theirs in bases else theirs
    tree = merged_tree(repo, common_base(repo, bases, node), ours, theirs)
    return repo.commit_tree(tree, [theirs, ours], MERGE_SUBJECT, node, sign)


def common_base(repo: Repo, bases: list[str], node: str) -> str:
    """One commit for all of `bases`. It is never published, so the signer is spared it."""
    base = ""
    for each in bases:
        # Nodes that folded the same inboxes in different orders have several bases.
        base = merge(repo, base, each, node, sign=False)
    return base


def merged_tree(repo: Repo, base: str, ours: str, theirs: str) -> str:
    """The tree of `theirs`, with what changed from `base` to `ours` worked in."""
    return objects.edit_tree(repo, theirs, _TreeMerge(repo, base, ours, theirs).edits())


class _TreeMerge:
    """Holds the three sides of each path that either side changed."""

    def __init__(self, repo: Repo, base: str, ours: str, theirs: str) -> None:
        self.repo = repo
        self.our_commit, self.their_commit = ours, theirs
        mine, others = (
            [c for c in objects.diff(repo, base, side) if not layout.is_generated(c.path)]
            for side in (ours, theirs)
        )
        self.base: Files = {change.path: change.old for change in (*mine, *others)}
        self.ours: Files = self.base | {change.path: change.new for change in mine}
        self.theirs: Files = self.base | {change.path: change.new for change in others}
        self.result: Files = {}

    def edits(self) -> Files:
        sides = (self.base, self.ours, self.theirs)
        contested = self._may_share_a_lesson()
        shelves = self._shelves(*(side if contested else {} for side in sides))
        lessons = {
            path
            for path in self.base
            if all(
                path in shelf or not side[path] for side, shelf in zip(sides, shelves, strict=True)
            )
        }
        for path in self.base:
            self.result.setdefault(path, None)
            if path not in lessons:
                self.result[path] = self._settle(path)
        if contested:
            base, ours, theirs = (_only(shelf, lessons) for shelf in shelves)
            for path, draft in merge_libraries(base, ours, theirs, self).items():
                self.result[path] = draft.entry or self._write(draft.text)
        self._part_files_from_folders()
        return {path: e for path, e in self.result.items() if e != self.theirs.get(path)}

    def is_taken(self, path: str) -> bool:
        if path in self.result:
            return bool(self.result[path])
        return bool(objects.list_tree(self.repo, self.their_commit, path))

    def untouched_siblings(self) -> Shelf:
        search = ("grep", "-lzF", "-e", "alternative_of", self.their_commit, "--")
        found = self.repo.attempt(*search, layout.LESSONS, layout.REFERENCE).out.split("\0")
        paths = {name.partition(":")[2] for name in found if name} - self.base.keys()
        files = objects.list_tree(self.repo, self.their_commit, *paths) if paths else {}
        return self._shelves(files)[0]

    def editor(self, path: str) -> str:
        trailer = "--format=%(trailers:key=Node,valueonly)"
        last = ("log", "-1", "--topo-order", "--no-merges", trailer)
        return one_line(self.repo.run(*last, self.our_commit, "--", path))

    def _may_share_a_lesson(self) -> bool:
        """Whether both sides may have changed one lesson. If not, none needs to be read."""
        mine, others = (
            {path for path in side if side[path] != self.base[path] and layout.is_lesson(path)}
            for side in (self.ours, self.theirs)
        )
        # Each may also have brought a deleted lesson back, at a path of its own. That costs only
        # a repeated id, which is not worth reading a whole import for.
        return bool(mine & others) or (bool(mine and others) and len(mine | others) <= _FEW)

    def _settle(self, path: str) -> Entry | None:
        """Merge one file by its path alone."""
        old, our, their = self.base[path], self.ours[path], self.theirs[path]
        if our in (old, their):
            return their
        if their == old:
            return our
        if not layout.is_knowledge(path):
            raise Blocked(
                f"both this clone and the remote changed {one_line(path)}, which is not a lesson. "
                "Merge that work with git, then run `misaka sync`"
            )
        if not our or not their:
            return our or their  # An edit outlives a deletion.
        if path == layout.GLOSSARY_FILE:
            texts = self._texts([old, our, their])
            before, mine, others = (texts.get(e, "").split("\n") for e in (old, our, their))
            dropped = set(before) - (set(mine) & set(others))
            lines = (line for line in dict.fromkeys(others + mine) if line and line not in dropped)
            return self._write("".join(f"{line}\n" for line in lines))
        if path not in layout.FILES and not layout.is_event(path):
            self._set_aside(path, our)
        return their

    def _part_files_from_folders(self) -> None:
        """One side may have made a file where the other made a folder. Git would drop one."""
        present = [path for path, entry in self.result.items() if entry]
        folders: set[str] = set()
        for path in present:
            while (path := path.rpartition("/")[0]) and path not in folders:
                folders.add(path)
        for path in sorted(folders.intersection(present)):
            if not layout.is_knowledge(path):
                raise Blocked(
                    f"{one_line(path)} is a file on one side and a folder on the other. "
                    "Merge that work with git, then run `misaka sync`"
                )
            if entry := self.result[path]:
                self._set_aside(path, entry)
            self.result[path] = None

    def _set_aside(self, path: str, entry: Entry) -> None:
        name = PurePosixPath(path)
        stem = f"{name.stem[:50]}-{entry.blob[:8]}"
        while self.is_taken(aside := str(name.with_stem(stem))) or aside in self.base:
            stem += "-2"
        self.result[aside] = entry

    def _shelves(self, *sides: Mapping[str, Entry | None]) -> list[Shelf]:
        """The files of each side that can be read as lessons."""
        wanted = [{p: entry for p, entry in side.items() if layout.is_lesson(p)} for side in sides]
        texts = self._texts([entry for side in wanted for entry in side.values()])
        return [
            {
                p: Draft(parse_lesson(p, texts[e]), texts[e], e)
                for p, e in side.items()
                if e in texts
            }
            for side in wanted
        ]

    def _texts(self, entries: list[Entry | None]) -> dict[Entry | None, str]:
        files = [entry for entry in entries if entry and entry.is_file]
        found = objects.read_blobs(self.repo, (each.blob for each in files), limits.LESSON_BYTES)
        texts = {blob: decode(data) for blob, data in found}
        return {entry: texts[entry.blob] for entry in files if entry.blob in texts}

    def _write(self, text: str) -> Entry:
        return objects.write_blob(self.repo, text.encode())


def _only(shelf: Shelf, paths: Container[str]) -> Shelf:
    return {path: draft for path, draft in shelf.items() if path in paths}
