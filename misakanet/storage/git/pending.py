"""Save the files of one write, all or none, and remember them until they are committed."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

from misakanet.errors import MisakaError
from misakanet.files import (
    delete,
    is_confined,
    move_whole,
    read_json,
    remove,
    write_atomic,
    write_json,
)
from misakanet.model import layout
from misakanet.model.text import one_line
from misakanet.storage.git.repo import Repo

_FSYNC_UP_TO = 50
_STAGE = "saving"
_PLAN = "plan.json"


def save(repo: Repo, files: Mapping[str, str | bytes], also: Iterable[str] = ()) -> None:
    """Write files and note them, and `also`, for the next commit. Needs the `write` lock.

    They are made aside first. Once the plan is there too, even a kill cannot stop any of them.
    """
    for path in files:
        if not is_confined(repo.root, path) or os.path.isdir(repo.root / path):
            raise MisakaError(
                f"Cannot write {one_line(path)}: a link, a file or a folder is in its way. "
                "Remove that from the repo and retry."
            )
    stage = repo.private / _STAGE
    finish_saving(repo)
    try:
        for number, text in enumerate(files.values()):
            write_atomic(stage / str(number), text, durable=len(files) <= _FSYNC_UP_TO)
        write_json(repo.private / layout.PENDING, sorted({*waiting(repo), *files, *also}))
        if len(files) > 1:
            write_json(stage / _PLAN, list(files))
        for number, path in enumerate(files):
            move_whole(stage / str(number), repo.root / path)
    except Exception:
        remove(stage)
        raise
    remove(stage)


def finish_saving(repo: Repo) -> None:
    """Complete a save that was cut short. Needs the `write` lock."""
    stage = repo.private / _STAGE
    for number, path in enumerate(read_json(stage / _PLAN, list[Any]())):
        source, target = stage / str(number), repo.root / path
        if source.exists() and is_confined(repo.root, path):
            edited_since = target.exists() and target.stat().st_mtime > source.stat().st_mtime
            if not edited_since:
                move_whole(source, target)
    remove(stage)


def waiting(repo: Repo) -> list[str]:
    """What we saved but have not committed."""
    return read_json(repo.private / layout.PENDING, list[str]())


def forget(repo: Repo) -> None:
    delete(repo.private / layout.PENDING)
