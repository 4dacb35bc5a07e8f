"""Bring files of a commit to the work tree: each one whole, and none outside it."""

import errno
import os
from contextlib import suppress
from pathlib import Path

from misakanet.files import delete, is_confined, is_plain, move_whole, remove
from misakanet.model import layout
from misakanet.storage.git import objects
from misakanet.storage.git.objects import Entry, PathChange, nul_separated
from misakanet.storage.git.repo import Repo

_SUBMODULE = "160000"
_BAD_NAME = (errno.ENAMETOOLONG, errno.EINVAL, errno.EILSEQ, errno.ENOENT)
_BY_HAND_BYTES = 256 * 1024 * 1024


def place(repo: Repo, changes: list[PathChange], index: dict[str, str]) -> set[str]:
    """`index` already has the changes. Returns the paths that were not placed, and never can be.

    A link or a submodule among the knowledge is one: nothing reads it, and an editor or an agent
    that followed it would leave the repo.
    """
    arriving = {path: new for path, _, new in changes if new}
    wanted = {
        path: new
        for path, new in arriving.items()
        if is_plain(path) and (new.is_file or not layout.is_knowledge(path))
    }
    stage = repo.scratch()
    try:
        if wanted:
            _stage(repo, stage, wanted, index)
        for path, old, _ in changes:
            if path not in wanted and not (old and old.mode == _SUBMODULE):
                _remove(repo.root, path)
        return arriving.keys() - {path for path in wanted if _move_in(repo.root, stage, path)}
    finally:
        remove(stage)


def _stage(repo: Repo, stage: Path, entries: dict[str, Entry], index: dict[str, str]) -> None:
    command = ("checkout-index", "--force", "-z", "--stdin", f"--prefix={stage.as_posix()}/")
    if not repo.attempt(*command, input=nul_separated(entries), env=index).code:
        return
    # One bad name, link or attribute stops git, and it does not say which. A full disk does too,
    # leaving half a file. Written by hand, each failure has its own errno.
    remove(stage)
    accepted = objects.list_index(repo, index)
    paths: dict[str, list[str]] = {}
    for path, entry in entries.items():
        if path in accepted and entry.mode != _SUBMODULE:
            paths.setdefault(entry.blob, []).append(path)
    for blob, data in objects.read_blobs(repo, paths, _BY_HAND_BYTES):
        for path in paths[blob]:
            if is_confined(stage, path) and not os.path.lexists(stage / path):
                _write(stage / path, entries[path], data)


def _write(file: Path, entry: Entry, data: bytes) -> None:
    try:
        os.makedirs(file.parent, exist_ok=True)
        if entry.is_file:
            file.touch(0o777 if entry.mode.endswith("755") else 0o666)
            file.write_bytes(data)
        else:
            with suppress(ValueError):  # Its target has a NUL in it.
                file.symlink_to(os.fsdecode(data))
    except OSError as error:
        if error.errno not in _BAD_NAME:
            raise


def _move_in(root: Path, stage: Path, path: str) -> bool:
    source, target = stage / path, root / path
    if not (is_confined(root, path) and is_confined(stage, path) and os.path.lexists(source)):
        return False
    if target.is_dir() and not target.is_symlink():
        if source.is_dir() and not source.is_symlink():
            return True
        if any(target.iterdir()):
            return False
        target.rmdir()
    move_whole(source, target)
    return True


def _remove(root: Path, path: str) -> None:
    if not is_confined(root, path):
        return
    if os.path.islink(root / path) or os.path.isfile(root / path):
        delete(root / path)
    with suppress(OSError):
        for folder in Path(path).parents[:-1]:
            (root / folder).rmdir()
