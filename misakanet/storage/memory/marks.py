"""Empty files that tell a hook, after a success, whether fixes.db is worth opening.

They only repeat what the database says. One that is left over costs a read, and nothing else.
"""

import os
import zlib
from collections.abc import Iterable
from contextlib import suppress

from misakanet.config.base_folders import base_folder
from misakanet.model.text import digest

OPEN_FAILURE, MET_FAULT = "open", "met"


def is_marked(kind: str, session: str) -> bool:
    if not are_kept():
        return os.path.exists(os.path.join(base_folder("state"), "fixes.db"))
    if os.path.exists(_file(kind, session)):
        return True
    return os.path.isdir(_earlier()) and os.path.exists(os.path.join(_earlier(), digest(session)))


def are_kept() -> bool:
    """False while fixes.db has only been used by a release that left no marks."""
    return os.path.isdir(_folder())


def start_keeping(digests: Iterable[str]) -> None:
    """Mark the sessions that such a release left with open failures. It kept only their hashes."""
    for name in digests:
        _touch(os.path.join(_earlier(), name))
    os.makedirs(_folder(), mode=0o700, exist_ok=True)


def mark(kind: str, session: str) -> None:
    _touch(_file(kind, session))


def unmark(kind: str, session: str) -> None:
    with suppress(OSError):
        os.unlink(_file(kind, session))


def drop_marks_before(moment: float) -> None:
    for folder in (_folder(), _earlier()):
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                if entry.stat().st_mtime < moment:
                    os.unlink(entry.path)
    with suppress(OSError):
        os.rmdir(_earlier())


def _touch(file: str) -> None:
    os.makedirs(os.path.dirname(file), mode=0o700, exist_ok=True)
    os.close(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600))
    os.utime(file)


def _earlier() -> str:
    return f"{_folder()}-earlier"


def _folder() -> str:
    return os.path.join(base_folder("state"), "marks")


def _file(kind: str, session: str) -> str:
    name = f"{kind}-{zlib.crc32(session.encode('utf-8', 'replace')):08x}"
    return os.path.join(_folder(), name)
