"""Empty files that tell a hook, after a success, whether fixes.db is worth opening.

They only repeat what the database says. One that is left over costs a read, and nothing else.
"""

import os
import zlib
from contextlib import suppress

from misakanet.config.base_folders import base_folder

OPEN_FAILURE, MET_FAULT = "open", "met"


def is_marked(kind: str, session: str) -> bool:
    return os.path.exists(_file(kind, session))


def mark(kind: str, session: str) -> None:
    os.makedirs(_folder(), mode=0o700, exist_ok=True)
    os.close(os.open(file := _file(kind, session), os.O_WRONLY | os.O_CREAT, 0o600))
    os.utime(file)


def unmark(kind: str, session: str) -> None:
    with suppress(OSError):
        os.unlink(_file(kind, session))


def drop_marks_before(moment: float) -> None:
    with suppress(OSError), os.scandir(_folder()) as entries:
        for entry in entries:
            if entry.stat().st_mtime < moment:
                os.unlink(entry.path)


def _folder() -> str:
    return os.path.join(base_folder("state"), "marks")


def _file(kind: str, session: str) -> str:
    name = f"{kind}-{zlib.crc32(session.encode('utf-8', 'replace')):08x}"
    return os.path.join(_folder(), name)
