"""Install and uninstall. Every file is read and checked before the first one is written."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.host_file import HostFile, read_host_file, refusing
from misakanet.agents.install.parts import Part, parts_of
from misakanet.agents.install.receipts import (
    Receipt,
    drop_receipt,
    load_receipt,
    receipt_for,
    save_receipt,
)
from misakanet.errors import InvalidInput


@dataclass(frozen=True)
class FileEdit:
    """What happens to one file."""

    part: Part
    file: HostFile
    text: str | None
    """The new text, or None for no file."""
    action: str
    """`added`, `updated`, `removed`, `unchanged`, or `kept` for another host."""
    receipt: Receipt | None = None

    @property
    def writes(self) -> bool:
        return self.action not in ("unchanged", "kept")

    def to_json(self) -> dict[str, Any]:
        return {"path": str(self.part.path), "part": self.part.label, "action": self.action}


def install(
    host: str, project: Path | None = None, options: Sequence[str] = (), *, dry_run: bool = False
) -> list[FileEdit]:
    """Add the MCP server, hooks and rules to a host, for one project or for the user."""
    changes = [plan_addition(part) for part in parts_of(host, project, options)]
    if not dry_run:
        apply_additions(changes)
    return changes


def uninstall(host: str, project: Path | None = None, *, dry_run: bool = False) -> list[FileEdit]:
    """Take out what `install` added, and nothing else."""
    others = [other for other in HOSTS if other != host and is_installed(other, project)]
    # Codex and Cursor read the same AGENTS.md, and CLAUDE.md is often a link to it.
    in_use = {os.path.realpath(part.path) for other in others for part in parts_of(other, project)}
    changes = [_plan_removal(part, in_use) for part in parts_of(host, project)]
    writes = [] if dry_run else [change for change in changes if change.writes]
    for change in writes:
        with refusing(change.part.path):
            change.file.write(change.text)
            drop_receipt(change.file.path)
    for change in writes:
        if change.receipt and change.receipt.made_folder:
            with suppress(OSError):
                change.file.path.parent.rmdir()
    return changes


def is_installed(host: str, project: Path | None) -> bool:
    """Whether any of the host's files makes it start misaka."""
    for part in parts_of(host, project):
        with suppress(InvalidInput, OSError):
            if part.commands(read_host_file(part.path).text):
                return True
    return False


def plan_addition(part: Part) -> FileEdit:
    with refusing(part.path):
        file = read_host_file(part.path)
        text = part.add(file.text)
        if text == file.text:
            return FileEdit(part, file, text, "unchanged")
        file.check_writable()
        if part.remove(file.text) != file.text:
            return FileEdit(part, file, text, "updated")
        return FileEdit(part, file, text, "added", receipt_for(file, part.remove(text)))


def apply_additions(changes: Sequence[FileEdit]) -> None:
    for change in changes:
        with refusing(change.part.path):
            if change.receipt:
                save_receipt(change.file.path, change.receipt)
            if change.writes:
                change.file.write(change.text)


def _plan_removal(part: Part, in_use: set[str]) -> FileEdit:
    with refusing(part.path):
        file = read_host_file(part.path)
        text = part.remove(file.text)
        if text == file.text:
            return FileEdit(part, file, text, "unchanged")
        if str(file.path) in in_use:
            return FileEdit(part, file, file.text, "kept")
        file.check_writable()
        receipt = load_receipt(file.path)
        return FileEdit(part, file, receipt.restore(text), "removed", receipt)
