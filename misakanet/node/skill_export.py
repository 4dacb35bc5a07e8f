"""Write skills into the folders from which agent hosts load them."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from misakanet.errors import InvalidInput
from misakanet.files import is_temporary, read_text, write_atomic
from misakanet.model import limits
from misakanet.model.skill_file import folder_name, is_copy, render_skill
from misakanet.node.results import Shown


@dataclass(frozen=True)
class Exported:
    id: str
    path: Path
    action: str
    """`added`, `updated`, `unchanged` or `skipped`."""
    reason: str = ""
    """Why it was skipped."""
    risks: tuple[str, ...] = ()

    def to_json(self) -> dict[str, Any]:
        return vars(self) | {"path": str(self.path), "risks": list(self.risks)}


def export_skill(shown: Shown, folder: Path, *, is_chosen: bool, dry_run: bool) -> Exported:
    """`is_chosen` says that the user named this very version."""
    skill = shown.lesson
    path, text = folder / folder_name(skill.id) / "SKILL.md", render_skill(skill)
    present = _text(path)
    if reason := _objection(shown, is_chosen) or _obstacle(path, present, skill.id):
        return Exported(skill.id, path, "skipped", reason)
    action = "unchanged" if present == text else "updated" if present else "added"
    if action != "unchanged" and not dry_run:
        write_atomic(path, text)
    return Exported(skill.id, path, action, risks=shown.risks)


def _objection(shown: Shown, is_chosen: bool) -> str:
    if is_chosen:
        return ""
    if not shown.standing.live:
        return "it was withdrawn or replaced. See `misaka skill list`"
    if shown.standing.disputed:
        return "it has rival versions. Settle its case, or name one as ID@REV"
    return ""


def _obstacle(path: Path, present: str, skill_id: str) -> str:
    folder = path.parent
    if folder.is_symlink() or path.is_symlink():
        return f"{folder} leads elsewhere through a link. Move it away first"
    # An export that was killed may have left its temporary file.
    is_empty = folder.is_dir() and all(is_temporary(each.name) for each in folder.iterdir())
    is_free = is_empty or not os.path.lexists(folder)
    if is_free or is_copy(present, skill_id):
        return ""
    return f"{folder} holds another skill, or one that was edited. Move it away first"


def _text(path: Path) -> str:
    try:
        return read_text(path, 2 * limits.LESSON_BYTES) if path.is_file() else ""
    except InvalidInput:
        return ""
