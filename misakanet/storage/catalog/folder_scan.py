"""Notice which folders of the work tree have changed."""

import os
import stat
import time
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from misakanet.model import layout
from misakanet.model.text import encodable

UNSETTLED = "?"
"""Stands for a time so recent that a second change could leave it the same."""
_MAX_DEPTH = 32


class Mark(NamedTuple):
    """What we remember of a folder."""

    time: str
    digest: str


class Listing(NamedTuple):
    folder: str
    mark: Mark | None
    """None if the folder is gone."""
    files: dict[str, str]
    """Each file's name, and a signature that changes when it does."""


class Statuses(dict[bytes, tuple[int, int, int] | None]):
    """The times and size of each path that a scan met, or None for one that was not there.

    Checking these again takes a third of the time of another scan.
    """

    def note(self, path: str, status: os.stat_result | None) -> None:
        seen = status and (status.st_mtime_ns, status.st_ctime_ns, status.st_size)
        self[os.fsencode(path)] = seen

    def still_hold(self) -> bool:
        for path, before in self.items():
            try:
                now = os.lstat(path)
            except OSError:
                if before:
                    return False
            else:
                if before != (now.st_mtime_ns, now.st_ctime_ns, now.st_size):
                    return False
        return True


def changed_folders(
    root: Path,
    known: Mapping[str, Mark],
    thorough: bool,
    tops: tuple[str, ...] = layout.FOLDERS,
    statuses: Statuses | None = None,
) -> Iterator[Listing]:
    """List each folder that differs from what is `known`.

    Git, editors and we replace files by rename, which shows in the folder's own time. Only a
    `thorough` scan also looks at each file, and so sees one that was rewritten in place.
    """
    base = f"{root}{os.sep}"
    queue = sorted({*tops, *known}, reverse=True)
    queued = set(queue)
    gone: set[str] = set()
    while queue:
        folder = queue.pop()
        try:
            status = os.lstat(base + folder)
            if not stat.S_ISDIR(status.st_mode) or folder.rpartition("/")[0] in gone:
                raise NotADirectoryError
            moment = _signature(status, time.time_ns())
            if not thorough and folder in known and known[folder].time == moment != UNSETTLED:
                continue
            if statuses is not None:
                statuses.note(base + folder, status)
            files, children = _list(base, folder, statuses)
        except OSError:
            if statuses is not None:
                statuses.note(base + folder, None)
            gone.add(folder)
            if folder in known:
                yield Listing(folder, None, {})
            continue
        queue += [child for child in children if child not in queued]
        queued.update(children)
        summary = repr(files).encode()
        mark = Mark(moment, f"{zlib.crc32(summary)}-{zlib.adler32(summary)}")
        if mark != known.get(folder) or UNSETTLED in (moment, *files.values()):
            yield Listing(folder, mark, files)


def checkout_signature(root: Path) -> str:
    """Changes with each commit or checkout. Empty if it cannot vouch for the work tree."""
    try:
        signature = _signature(os.stat(f"{root}/.git/index"), time.time_ns())
    except OSError:
        return ""
    uncommitted = os.path.exists(f"{root}/.git/{layout.PRIVATE}/{layout.PENDING}")
    return "" if uncommitted or signature == UNSETTLED else signature


def _list(base: str, folder: str, statuses: Statuses | None) -> tuple[dict[str, str], list[str]]:
    files, children = {}, []
    holds_events = folder.partition("/")[0] == layout.EVENTS
    now = time.time_ns()
    with os.scandir(base + folder) as entries:
        for entry in entries:
            name = entry.name
            if name[0] == "." or name != encodable(name):
                continue
            if entry.is_dir(follow_symlinks=False):
                skipped = layout.is_skipped_folder(name) and not holds_events
                if not skipped and folder.count("/") < _MAX_DEPTH:
                    children.append(f"{folder}/{name}")
            elif name.endswith(".json") if holds_events else layout.is_lesson_name(name):
                try:
                    status = entry.stat(follow_symlinks=False)
                except FileNotFoundError:
                    continue
                files[name] = _signature(status, now)
                if statuses is not None:
                    statuses.note(entry.path, status)
    return files, children


def _signature(status: os.stat_result, now: int) -> str:
    modified = status.st_mtime_ns
    tick = 20_000_000 if modified % 1_000_000_000 else 2_000_000_000
    if -tick < now - modified < tick:
        return UNSETTLED
    return f"{modified}:{status.st_ctime_ns}:{status.st_size}"
