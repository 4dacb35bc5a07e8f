"""Commit files: only the paths named, and only what passes the gate."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.files import is_confined
from misakanet.model import layout, limits
from misakanet.model.events import parse_event
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import decode, encodable
from misakanet.redaction.redact import redact
from misakanet.storage.git import objects, pending
from misakanet.storage.git.branches import movable_branch
from misakanet.storage.git.checkout import advance, correct_index, place_again
from misakanet.storage.git.gate import Held, objection_since
from misakanet.storage.git.index_page import with_index
from misakanet.storage.git.repo import Repo
from misakanet.storage.git.work_tree import differences

_MANY_DELETIONS = 10
_CONFLICT_MARKERS = lazy_pattern(r"^<{7} ", re.MULTILINE)
_FENCED = lazy_pattern(r"^```.*?^```", re.MULTILINE | re.DOTALL)


class HandEdits(NamedTuple):
    paths: list[str]
    held: list[Held]
    restored: list[str]
    excluded: list[str]
    stray: list[str]


def commit(repo: Repo, message: str, node: str, edited: Iterable[str] = ()) -> list[Held]:
    """Commit what is pending, and `edited`. Needs the `write` lock. Returns what was held back.

    Raises Blocked when the clone is in someone else's hands. The files then stay pending.
    """
    ours = {path for path in pending.waiting(repo) if os.path.lexists(repo.root / path)}
    by_hand = set(edited)
    held: list[Held] = []
    if paths := sorted(ours | by_hand):
        branch = movable_branch(repo)
        held = list(filter(None, (_inspect(repo, path) for path in paths)))
        entries = objects.store_files(repo, sorted(set(paths) - {each.path for each in held}))
        for path in [p for p, e in entries.items() if not e and os.path.isfile(repo.root / p)]:
            held.append(Held(path, 0, "has a name that git refuses. Rename it"))
            del entries[path]
        before = repo.resolve(f"{branch.tip}^{{tree}}") if branch.tip else objects.empty_tree(repo)
        with objects.written_together(repo):
            tree = objects.edit_tree(repo, branch.tip, entries)
            indexed = with_index(repo, tree) if tree != before else ""
        if indexed:
            # A message that was cut short may now look like a secret, and would never be pushed.
            subject = redact(message)[0]
            target = repo.commit_tree(indexed, [branch.tip], subject, node)
            by_hand -= {change.path for change in advance(repo, branch, target, on_disk=entries)}
        # These differed only in git's index, and would show as changed for ever.
        correct_index(repo, {path: entries[path] for path in by_hand & entries.keys()})
    pending.forget(repo)
    return held


def _inspect(repo: Repo, path: str) -> Held | None:
    file = repo.root / path
    if os.path.islink(file) or not is_confined(repo.root, path):
        return Held(path, 0, "is a link, which other nodes would not read. Use a real file")
    if not os.path.isfile(file):
        return None
    with file.open("rb") as stream:
        data = stream.read(min(file.stat().st_size, limits.LESSON_BYTES) + 1)
    return objection_since(repo, "HEAD", path, data)


def hand_edits(repo: Repo, allow_deletions: bool) -> HandEdits:
    """Sort what people changed into what to commit, hold back and put back."""
    changed, excluded, stray = differences(repo)
    tracked = (
        set(repo.attempt("ls-tree", "-r", "-z", "--name-only", "HEAD").out.split("\0"))
        if changed
        else set()
    )
    gone = {path for path in changed if not os.path.lexists(repo.root / path)}
    lessons = sum(map(layout.is_lesson, tracked))
    lost = sum(map(layout.is_lesson, gone)) - sum(
        map(layout.is_hand_editable, set(changed) - tracked)
    )
    # A folder that vanished is far more often an accident than a decision for the whole swarm.
    accident = not allow_deletions and (
        lost == lessons > 1 or _MANY_DELETIONS <= lost > lessons / 2
    )

    # Where case is ignored such twins share one file, so one of them looks edited into the other.
    ignores_case = repo.settings.get("core.ignorecase") == "true"
    spellings = Counter(map(str.lower, tracked if ignores_case else ()))

    edits = HandEdits([], [], [], excluded, stray)
    for path in changed:
        if layout.is_generated(path) or (layout.is_event(path) and path in gone):
            edits.restored.extend([path] if path in tracked else [])
        elif path in gone:
            if path in tracked and (accident or path == layout.SWARM_FILE):
                edits.restored.append(path)
            else:
                edits.paths.append(path)
        elif spellings[path.lower()] > 1:
            reason = "differs from another file only in case. Rename one of them, on Linux"
            edits.held.append(Held(path, 0, reason))
        elif _is_blank(repo, path):
            edits.restored.extend([path] if path in tracked else [])
        elif held := _unfit(repo, path):
            edits.held.append(held)
        else:
            edits.paths.append(path)
    return edits


def _is_blank(repo: Repo, path: str) -> bool:
    """What a power cut, or an editor on a full disk, leaves of a file."""
    if path == layout.GLOSSARY_FILE or not os.path.isfile(repo.root / path):
        return False
    with (repo.root / path).open("rb") as stream:
        return not stream.read(4096).strip(b"\0")


def _unfit(repo: Repo, path: str) -> Held | None:
    file = repo.root / path
    if path != encodable(path):
        return Held(encodable(path), 0, "has a name that is not UTF-8. Rename it")
    if not file.is_file() or file.stat().st_size > limits.LESSON_BYTES:
        return None  # The commit's own inspection words these.
    text = decode(file.read_bytes())
    if layout.is_event(path):
        try:
            parse_event(path, text)
        except InvalidInput as error:
            return Held(path, 0, f"is not a valid event: {error}. Undo the change")
    elif _CONFLICT_MARKERS.search(text) and _CONFLICT_MARKERS.search(_FENCED.sub("", text)):
        return Held(path, 0, "has git conflict markers outside a code block. Remove them")
    return None


def restore(repo: Repo, paths: list[str]) -> None:
    """Put files back as the last commit has them. Needs the `write` lock."""
    tracked = objects.list_tree(repo, "HEAD", *layout.FOLDERS, *layout.FILES) if paths else {}
    place_again(repo, {path: tracked[path] for path in paths if path in tracked})
