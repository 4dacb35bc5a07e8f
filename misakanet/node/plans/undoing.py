"""The plan that takes one node's changes back. It reads git, so a mute hides nothing from it."""

from collections.abc import Collection
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import layout
from misakanet.model.events import parse_event
from misakanet.model.lesson import format_time, parse_lesson
from misakanet.node.plans.change import Change
from misakanet.redaction.false_alarms import FalseAlarms, declared
from misakanet.storage.git.authorship import reversals
from misakanet.storage.git.repo import Repo, is_clone
from misakanet.storage.lesson_files import read_file, read_lesson

KEEP = "keep"


class Undoing(NamedTuple):
    action: str
    """`restore` a file's earlier text, `retire` a new lesson, or `withdraw` an event.

    Or `keep` a text that another node has changed since, which a person should then read.
    """
    path: str
    subject: str


def plan_undo(
    root: Path, by: str, since: float, spared: Collection[str], node: str, now: datetime
) -> tuple[Change, tuple[Undoing, ...]]:
    change, done = Change(root, f"Undo what {by} changed"), []
    for path, before, is_built_on in (
        reversals(Repo(root), [by], since, spared) if is_clone(root) else ()
    ):
        if is_built_on:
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
        elif layout.is_lesson(path) and (lesson := read_lesson(root, path)) and not lesson.retired:
            retirement = {"status": "deprecated", "retired_by": node, "updated": format_time(now)}
            reason = {"retired_reason": f"What {by} changed was undone."}
            change.put(path, lesson.full_header() | retirement | reason, lesson.body)
            done.append(Undoing("retire", path, lesson.title))
    return change, tuple(sorted(done))


def _kind_of(root: Path, path: str) -> str:
    with suppress(InvalidInput):
        event = parse_event(path, read_file(root, path))
        return " ".join(filter(None, (event.type, event.text("value"), event.text("id"))))
    return ""
