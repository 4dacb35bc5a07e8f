"""What one node has changed, and what each of those files was before. `mute` and `undo` use it."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout, limits
from misakanet.model.events import parse_event
from misakanet.model.lesson import Lesson, label, normalise, parse_lesson
from misakanet.model.text import decode
from misakanet.storage.git import objects
from misakanet.storage.git.repo import Repo

_FORMAT = "--format=%x01%H%x02%P%x02%at %ct%x02%(trailers:key=Node,valueonly)%x02"


class Reversal(NamedTuple):
    path: str
    before: str | None
    """The file's text before the node changed it. None if the node made it."""
    is_built_on: bool = False
    """Whether another node has changed the text since, so that it must stay as it is."""
    commit: str = ""
    """The first of the commits that are taken back."""


class _Step(NamedTuple):
    """One commit's change to one file."""

    commit: str
    at: int
    node: str
    """Empty for a merge, a squash or a commit made by hand. The file itself then says who."""
    old: str
    new: str
    is_merge: bool


def reversals(
    repo: Repo, nodes: Collection[str], since: float = 0, spared: Collection[str] = ()
) -> list[Reversal]:
    """The files that these nodes have changed, each with what it was before.

    Changes from before `since`, and those of the `spared` commits, are left alone.
    """
    by_path = {
        path: steps
        for path, steps in _steps(repo).items()
        if any(step.node in nodes or not step.node for step in steps)
    }
    wanted = {blob for steps in by_path.values() for s in steps for blob in (s.old, s.new) if blob}
    texts = {b: decode(data) for b, data in objects.read_blobs(repo, wanted, limits.LESSON_BYTES)}
    # The newest step may be a deletion that a merge has overruled.
    head = objects.list_tree(repo, "HEAD", *layout.FOLDERS, *layout.FILES) if by_path else {}
    found = []
    for path, steps in by_path.items():
        names = {step.node for step in steps}
        mentioned = any(node in texts.get(step.new, "") for node in nodes for step in steps)
        if names.isdisjoint(nodes) and not mentioned:
            continue
        earliest, is_built_on, its_texts = None, False, set()
        for step in steps:
            old, new = texts.get(step.old), texts.get(step.new)
            is_recent = step.at >= since and step.commit not in spared
            if is_recent and _writer(path, step, old, new) in nodes:
                earliest = step
                its_texts |= set() if step.is_merge else {_body(path, new)}
            elif _matters(path, old, new):
                if earliest:
                    break
                is_built_on = True
        if earliest and (earliest.old in texts or not earliest.old):
            present = head[path].blob if path in head else ""
            before, now = texts.get(earliest.old), texts.get(present)
            if before and now:
                # A merge may have brought in a text that another node wrote at the same time.
                is_built_on |= _body(path, now) not in {*its_texts, _body(path, before)}
            is_undone = earliest.old == present or (is_built_on and not _matters(path, before, now))
            found += [] if is_undone else [Reversal(path, before, is_built_on, earliest.commit)]
    return sorted(found)


def _steps(repo: Repo) -> dict[str, list[_Step]]:
    """For each file of the knowledge, its changes, the newest first."""
    log = ("log", "--topo-order", "--full-history", "--no-notes", "-c", "--root", _FORMAT)
    output = repo.attempt(*log, *objects.RAW, "HEAD", "--", *layout.FOLDERS, *layout.FILES).out
    found: dict[str, list[_Step]] = {}
    for commit, parents, times, trailer, raw in _entries(output):
        names = trailer.split("\n") if " " not in parents else []
        node = names[0] if len(set(filter(None, names))) == 1 else ""
        at = max(map(int, times.split()), default=0)
        for path, old, new in objects.parse_raw(raw.lstrip("\0\n")):
            if not layout.is_generated(path):
                was, now = (entry.blob if entry else "" for entry in (old, new))
                found.setdefault(path, []).append(_Step(commit, at, node, was, now, " " in parents))
    return found


def _entries(output: str) -> Iterator[list[str]]:
    parts = (entry.split("\x02") for entry in output.split("\x01"))
    return (each for each in parts if len(each) == 5)


def _writer(path: str, step: _Step, old: str | None, new: str | None) -> str:
    if layout.is_event(path) and new:
        # An event speaks for its node, whoever committed it.
        with suppress(InvalidInput):
            return parse_event(path, new).node
    if step.node or not (new and layout.is_lesson(path)):
        return step.node
    after, before = parse_lesson(path, new), parse_lesson(path, old) if old else None
    if after.retired and not (before and before.retired):
        return label(after.header.get("retired_by"))
    return after.author if not before or before.rev != after.rev else ""


def _matters(path: str, old: str | None, new: str | None) -> bool:
    """A new title or tag, or the id that a vote writes down, makes it nobody else's text."""
    if not (old and new and layout.is_lesson(path)):
        return True
    return _gist(parse_lesson(path, old)) != _gist(parse_lesson(path, new))


def _body(path: str, text: str | None) -> str:
    return normalise(parse_lesson(path, text).body) if text and layout.is_lesson(path) else ""


def _gist(lesson: Lesson) -> tuple[str, bool]:
    return normalise(lesson.body), lesson.retired
