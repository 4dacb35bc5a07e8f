"""Install and uninstall. Every file is read and checked before the first one is written."""

import os
import shutil
from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial, reduce
from pathlib import Path
from typing import Any

from misakanet.agents.hosts import HOSTS
from misakanet.agents.install.host_file import HostFile, read_host_file, refusing
from misakanet.agents.install.parts import Part, earlier_parts, parts_of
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
    """What happens to one part. Where two share a file, `text` is the result of both."""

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
    host: str,
    project: Path | None = None,
    options: Sequence[str] = (),
    *,
    dry_run: bool = False,
    planned: Collection[Path] = (),
) -> list[FileEdit]:
    """Add the MCP server, hooks and rules to a host, for one project or for the user."""
    if not (parts := parts_of(host, project, options, planned)):
        raise InvalidInput(
            f"{HOSTS[host].title} has no settings for one project. "
            f"Run `misaka install {host}` without --project."
        )
    changes = _by_file(parts, _plan_additions)
    if not dry_run:
        apply_additions(changes)
    return changes


def uninstall(
    host: str,
    project: Path | None = None,
    *,
    dry_run: bool = False,
    along_with: Collection[str] = (),
) -> list[FileEdit]:
    """Take out what `install` added, and nothing else. The hosts `along_with` are leaving too."""
    staying = (other for other in HOSTS if other not in (host, *along_with))
    others = [other for other in staying if is_installed(other, project)]
    # Several hosts read the same AGENTS.md, and CLAUDE.md is often a link to it.
    in_use = {os.path.realpath(part.path) for other in others for part in parts_of(other, project)}
    earlier = earlier_parts(host, project)
    planned = _by_file(parts_of(host, project) + earlier, partial(_plan_removals, in_use))
    changes = [change for change in planned if change.writes or change.part not in earlier]
    writes = [] if dry_run else [change for change in changes if change.writes]
    for change in writes:
        with refusing(change.part.path):
            change.file.write(change.text)
            drop_receipt(change.file.path)
    for change in writes:
        _remove_folders(change)
    return changes


def is_installed(host: str, project: Path | None) -> bool:
    """Whether any file that is the host's alone makes it start misaka."""
    shared = {HOSTS[other].files(project).server for other in HOSTS if other != host}
    return any(_starts_misaka(part) for part in parts_of(host, project) if part.path not in shared)


def _starts_misaka(part: Part) -> bool:
    text = ""
    try:
        text = read_host_file(part.path).text
        return bool(part.commands(text))
    except (InvalidInput, OSError):
        # A file that was broken after the install still counts, so that the user hears of it.
        return "misaka" in text


def present_hosts(project: Path | None = None) -> list[str]:
    """The hosts on this machine that can be connected, for the user or for a project."""
    found = [
        name
        for name, host in HOSTS.items()
        if (host.has_project_files or not project)
        and (host.folder().is_dir() or any(map(shutil.which, host.programs)))
    ]
    # Claude Code goes last in a project, as it can share a rule block that is in AGENTS.md by then.
    return sorted(found, key=lambda name: bool(project) and name == "claude")


def plan_addition(part: Part) -> FileEdit:
    return _by_file([part], _plan_additions)[0]


def apply_additions(changes: Sequence[FileEdit]) -> None:
    for change in changes:
        with refusing(change.part.path):
            if change.receipt:
                save_receipt(change.file.path, change.receipt)
            if change.writes:
                change.file.write(change.text)


def _by_file(
    parts: list[Part], plan: Callable[[HostFile, list[Part]], list[FileEdit]]
) -> list[FileEdit]:
    """Plan each file once, with all of its parts. The edits come in the order of `parts`."""
    sharing: dict[str, list[Part]] = {}
    for part in parts:
        sharing.setdefault(os.path.realpath(part.path), []).append(part)
    changes = []
    for group in sharing.values():
        with refusing(group[0].path):
            file = read_host_file(group[0].path)
            changes += (planned := plan(file, group))
            if any(change.writes for change in planned):
                file.check_writable()
    return sorted(changes, key=lambda change: parts.index(change.part))


def _plan_additions(file: HostFile, parts: list[Part]) -> list[FileEdit]:
    text, actions = file.text, []
    for part in parts:
        before, text = text, part.add(text)
        was_there = part.remove(before) != before
        actions.append("unchanged" if text == before else "updated" if was_there else "added")
    receipt = None
    if set(actions) == {"added"}:
        receipt = receipt_for(file, reduce(lambda rest, part: part.remove(rest), parts, text))
    return [
        FileEdit(part, file, text, action, receipt)
        for part, action in zip(parts, actions, strict=True)
    ]


def _plan_removals(in_use: set[str], file: HostFile, parts: list[Part]) -> list[FileEdit]:
    text, changes = file.text, []
    found = "kept" if str(file.path) in in_use else "removed"
    for part in parts:
        before, text = text, part.remove(text)
        changes.append(FileEdit(part, file, file.text, "unchanged" if text == before else found))
    if not any(change.writes for change in changes):
        return changes
    receipt = load_receipt(file.path)
    return [replace(each, text=receipt.restore(text), receipt=receipt) for each in changes]


def _remove_folders(change: FileEdit) -> None:
    """Those that `install` made for this file, if they are empty now."""
    path = change.file.path
    with suppress(OSError):
        # Python caches a plugin that it has loaded beside the file.
        if path.suffix == ".py":
            for cached in path.parent.glob(f"__pycache__/{path.stem}.*.pyc"):
                cached.unlink()
            (path.parent / "__pycache__").rmdir()
    with suppress(OSError):
        for folder in path.parents[: change.receipt.made_folder if change.receipt else 0]:
            if folder.exists():
                folder.rmdir()
