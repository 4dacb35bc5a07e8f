"""Merge commits with plumbing alone. The work tree is never involved, so nothing can wedge."""

from functools import cached_property
from pathlib import PurePosixPath

from misakanet.model import layout, limits
from misakanet.model.lesson import Lesson, parse_lesson
from misakanet.model.text import decode, one_line
from misakanet.storage import objects
from misakanet.storage.objects import Entry
from misakanet.storage.repo import Blocked, Repo
from misakanet.sync.lesson_merge import is_same_lesson, make_sibling, merge_lessons

MERGE_SUBJECT = "Merge what other nodes shared"
"""Marks a commit of ours that holds no work of its own, and may be thrown away."""

Files = dict[str, Entry | None]


def merge(repo: Repo, theirs: str, ours: str, node: str) -> str:
    """A commit that holds both. On a clash, `theirs` keeps the path."""
    if not ours or not theirs or ours == theirs:
        return ours or theirs
    bases = repo.merge_bases(theirs, ours)
    if theirs in bases or ours in bases:
        return ours if theirs in bases else theirs
    base = ""
    for each in sorted(bases):
        # Nodes that folded the same inboxes in different orders have several bases.
        base = merge(repo, base, each, node)
    return repo.commit_tree(
        merged_tree(repo, base, ours, theirs), [theirs, ours], MERGE_SUBJECT, node
    )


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
        self.remote = dict(self.theirs)
        self.origin: dict[str, str] = {}
        """For a lesson that was moved, its earlier path."""

    def edits(self) -> Files:
        for path in [path for path in self.base if self._clashes(path)]:
            self._follow_moves(path)
        result: Files = {}
        siblings: Files = {}
        for path, old in self.base.items():
            if self._clashes(path):
                result[path] = self._settle(path, siblings)
            else:
                result[path] = self.theirs[path] if self.ours[path] == old else self.ours[path]
        there = objects.list_tree(self.repo, self.their_commit, *siblings) if siblings else {}
        for path, entry in siblings.items():
            # One that exists is from an earlier merge of the same text, perhaps edited since.
            if not result.get(path, there.get(path)):
                result[path] = entry
        return {path: entry for path, entry in result.items() if entry != self.remote.get(path)}

    def _clashes(self, path: str) -> bool:
        old, our, their = self.base[path], self.ours[path], self.theirs[path]
        return old not in (our, their) and (our != their or our is None)

    def _follow_moves(self, path: str) -> None:
        """If a side moved the lesson, line the other side's version up at its new path."""
        before = self._lesson(path, self.base[path])
        if before is None:
            return
        ours, theirs = (self._successor(side, path, before) for side in (self.ours, self.theirs))
        target = ours if theirs == path else theirs
        if not ours or not theirs or target == path:
            return
        moves = ((self.base, path), (self.ours, ours), (self.theirs, theirs))
        if all(source == target or side[target] is None for side, source in moves):
            for side, source in moves:
                side[source], side[target] = None, side[source]
            self.origin[target] = path

    def _successor(self, side: Files, path: str, before: Lesson) -> str:
        now = self._lesson(path, side[path])
        if now and is_same_lesson(now, before):
            return path
        for added, lesson in self._added[side is self.ours].items():
            if is_same_lesson(lesson, before) or (not now and lesson.rev == before.rev):
                return added
        return path if side[path] else ""

    @cached_property
    def _added(self) -> dict[bool, dict[str, Lesson]]:
        """The lessons at new paths: ours under True, theirs under False."""
        added: dict[bool, dict[str, Lesson]] = {}
        for side in (self.ours, self.theirs):
            paths = {
                entry.blob: path
                for path, entry in side.items()
                if entry and not self.base[path] and layout.is_lesson(path)
            }
            blobs = objects.read_blobs(self.repo, paths, limits.LESSON_BYTES)
            added[side is self.ours] = {
                paths[b]: parse_lesson(paths[b], decode(d)) for b, d in blobs
            }
        return added

    def _settle(self, path: str, siblings: Files) -> Entry | None:
        our, their = self.ours[path], self.theirs[path]
        if our != their and not layout.is_knowledge(path):
            raise Blocked(
                f"both this clone and the remote changed {one_line(path)}, which is not a lesson. "
                "Merge that work with git, then run `misaka sync`"
            )
        if not our or not their:
            return our or their  # An edit outlives a deletion.
        if path == layout.GLOSSARY_FILE:
            lines = dict.fromkeys(f"{self._text(their) or ''}\n{self._text(our) or ''}".split("\n"))
            return objects.write_blob(self.repo, "".join(f"{x}\n" for x in lines if x).encode())
        if path in layout.FILES or layout.is_event(path):
            return their
        # Parsed at the earlier path, since that gives the id of a file that has none.
        named = self.origin.get(path, path)
        base, ours, theirs = (self._lesson(named, each) for each in (self.base[path], our, their))
        if not ours or not theirs:
            name = PurePosixPath(path)
            siblings[str(name.with_stem(f"{name.stem[:50]}-{our.blob[:8]}"))] = our
            return their
        text = merge_lessons(base, ours, theirs)
        if text is not None and len(text.encode()) <= limits.LESSON_BYTES:
            return objects.write_blob(self.repo, text.encode())
        sibling = make_sibling(ours, theirs, path, self._editor(named, path))
        siblings[sibling.path] = objects.write_blob(self.repo, sibling.text.encode())
        return their

    def _editor(self, *paths: str) -> str:
        """The node that last changed our side, which a hand edit records nowhere else."""
        trailer = "--format=%(trailers:key=Node,valueonly)"
        return one_line(
            self.repo.run("log", "-1", "--no-merges", trailer, self.our_commit, "--", *paths)
        )

    def _text(self, entry: Entry | None) -> str | None:
        blobs = [entry.blob] if entry and entry.is_file else []
        found = objects.read_blobs(self.repo, blobs, limits.LESSON_BYTES)
        return next((decode(data) for _, data in found), None)

    def _lesson(self, path: str, entry: Entry | None) -> Lesson | None:
        text = self._text(entry) if layout.is_lesson(path) else None
        return None if text is None else parse_lesson(path, text)
