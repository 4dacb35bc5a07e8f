"""A lesson that was moved by hand is committed at both ends at once.

With one end alone, other nodes would see it twice or not at all, and their edits would not follow.
"""

import os
from collections.abc import Iterable

from misakanet.model import layout, limits
from misakanet.model.lesson import Lesson, parse_lesson
from misakanet.model.text import decode
from misakanet.storage.git import objects
from misakanet.storage.git.checkout import LocalChanges
from misakanet.storage.git.commits import hand_edits
from misakanet.storage.git.repo import Repo
from misakanet.storage.lesson_files import read_lesson


def other_ends(repo: Repo, paths: Iterable[str]) -> set[str]:
    """Where lessons were moved from or to, to reach or leave `paths`. Call before writing those."""
    own = set(filter(layout.is_lesson, paths))
    names = _arrived_or_left(repo, own)
    if not any(names.values()):
        return set()  # As for most writes, which are spared a look at every file.
    changed = set(filter(layout.is_lesson, hand_edits(repo, allow_deletions=True).paths))
    names |= _arrived_or_left(repo, changed - own)
    found, reached = set(own), own
    while reached:
        moved = {name for path in reached for name in names[path]}
        reached = {path for path in names.keys() - found if names[path] & moved}
        found |= reached
    return found - own


def require_no_hand_move(repo: Repo, tip: str, target: str) -> None:
    """Raises LocalChanges if a checkout would put back a lesson that now lives at another path."""
    replaced = (change.path for change in objects.diff(repo, tip, target) if change.old)
    gone = [path for path in replaced if not os.path.lexists(repo.root / path)]
    if moved := other_ends(repo, gone):
        raise LocalChanges(sorted(moved))


def _arrived_or_left(repo: Repo, paths: set[str]) -> dict[str, set[str]]:
    """For each path, what names the lesson that only HEAD, or only the disk, has there."""
    if not paths or not repo.resolve("HEAD"):
        return {}
    # Many paths, as of an import, would not fit on a command line.
    tracked = objects.list_tree(repo, "HEAD", *(paths if len(paths) < 50 else layout.FOLDERS))
    blobs = {path: tracked[path].blob for path in paths & tracked.keys()}
    texts = dict(objects.read_blobs(repo, blobs.values(), limits.LESSON_BYTES))
    names = {}
    for path in paths:
        data = texts.get(blobs.get(path, ""))
        old = None if data is None else parse_lesson(path, decode(data))
        new = read_lesson(repo.root, path)
        stayed = old and new and old.id == new.id
        names[path] = set() if stayed else _names(old) | _names(new)
    return names


def _names(lesson: Lesson | None) -> set[str]:
    """A file with no id of its own is known by its text."""
    return {lesson.id if lesson.header.get("id") else lesson.rev} if lesson else set()
