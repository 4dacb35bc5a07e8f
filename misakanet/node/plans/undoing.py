"""The plan that takes one node's changes back. It reads git, so a mute hides nothing from it."""

from collections.abc import Callable, Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout, limits
from misakanet.model.events import parse_event
from misakanet.model.lesson import format_time, parse_lesson
from misakanet.model.text import decode
from misakanet.node.plans.change import Change
from misakanet.redaction.false_alarms import FalseAlarms, declared
from misakanet.storage.git.authorship import Reversal, reversals
from misakanet.storage.git.objects import read_file_at
from misakanet.storage.git.repo import Repo, is_clone
from misakanet.storage.git.work_tree import differences
from misakanet.storage.lesson_files import read_file, read_lesson

KEEP = "keep"


class Undoing(NamedTuple):
    action: str
    """`restore` a file's earlier text, `retire` a new lesson, or `withdraw` an event or a move.

    Or `keep` a text that someone else has changed since, which a person should then read.
    """
    path: str
    subject: str


def plan_undo(
    root: Path,
    by: str,
    since: float,
    spared: Collection[str],
    node: str,
    now: datetime,
    paths_of: Callable[[str], list[str]] = lambda lesson_id: [],
) -> tuple[Change, tuple[Undoing, ...]]:
    """`paths_of` gives the files that have a lesson's id."""
    change, done = Change(root, f"Undo what {by} changed"), []
    found = reversals(Repo(root), [by], since, spared) if is_clone(root) else []
    # Git has no copy of a hand edit that is not yet committed.
    edited = {path for paths in differences(Repo(root)) for path in paths} if found else set()
    added = {each.path for each in found if each.before is None and not each.is_built_on} - edited
    moves = _moves(root, found, added, edited, paths_of)
    for path, before, is_built_on, _ in found:
        if path in moves and (moves[path] not in added or path in edited):
            continue  # It was not lost, and putting it back would give two files one id.
        if is_built_on or (before is not None and path in edited):
            if (lesson := read_lesson(root, path)) and not lesson.retired:
                done.append(Undoing(KEEP, path, lesson.title))
        elif before is not None:
            change.keep |= FalseAlarms(frozenset(declared(before)))
            change.put_text(path, before)
            subject = parse_lesson(path, before).title if layout.is_lesson(path) else ""
            done.append(Undoing("restore", path, subject))
        elif layout.is_event(path):
            # Every release stops counting an event whose file is gone, and git still has it.
            change.removed.append(path)
            done.append(Undoing("withdraw", path, _kind_of(root, path)))
        elif path in added and any(to == path and old not in edited for old, to in moves.items()):
            change.removed.append(path)
            done.append(Undoing("withdraw", path, "a move"))
        elif layout.is_lesson(path) and (lesson := read_lesson(root, path)) and not lesson.retired:
            retirement = {"status": "deprecated", "retired_by": node, "updated": format_time(now)}
            reason = {"retired_reason": f"What {by} changed was undone."}
            change.put(path, lesson.full_header() | retirement | reason, lesson.body)
            done.append(Undoing("retire", path, lesson.title))
    return change, tuple(sorted(done))


def _moves(
    root: Path,
    found: list[Reversal],
    added: set[str],
    edited: set[str],
    paths_of: Callable[[str], list[str]],
) -> dict[str, str]:
    """For each lesson that would be put back, the other file that it has become."""
    lessons = (read_lesson(root, path) for path in sorted(added) if layout.is_lesson(path))
    by_id = {lesson.id: lesson.path for lesson in lessons if lesson}
    moves: dict[str, str] = {}
    made = {each.path for each in found if each.before is None}
    put_back = {each.path for each in found if each.before is not None and not each.is_built_on}
    for path, before, _, commit in found:
        if before is None or path not in put_back or not layout.is_lesson(path):
            continue
        if (root / path).exists():
            continue
        name = parse_lesson(path, before).id
        for other in filter(None, (by_id.get(name), *paths_of(name))):
            # A file that was written over gets its own text back. A copy was there all along.
            is_its_own = (other in put_back and other not in edited) or (
                other not in made and _id_before(root, commit, other) == name
            )
            if other != path and not is_its_own:
                moves.setdefault(path, other)
    return moves


def _id_before(root: Path, commit: str, path: str) -> str:
    data = read_file_at(Repo(root), f"{commit}^", path, limits.LESSON_BYTES)
    return parse_lesson(path, decode(data)).id if data else ""


def _kind_of(root: Path, path: str) -> str:
    with suppress(InvalidInput):
        event = parse_event(path, read_file(root, path))
        return " ".join(filter(None, (event.type, event.text("value"), event.text("id"))))
    return ""
