"""Empty files that tell a hook, after a success, whether fixes.db is worth opening.

They only repeat what the database says. One that is left over costs a read, and nothing else.
"""

import os
import time
import zlib
from contextlib import suppress

from misakanet.config.base_folders import base_folder

OPEN_FAILURE, MET_FAULT = "open", "met"
SESSION_DAYS = 7


def is_marked(kind: str, session: str) -> bool:
    return os.path.exists(_file(kind, session))


def mark(kind: str, session: str) -> None:
    """Also drops the marks of sessions that are over."""
    folder = os.path.dirname(file := _file(kind, session))
    if os.path.exists(file):
        os.utime(file)
        return
    os.makedirs(folder, mode=0o700, exist_ok=True)
    for name in os.listdir(folder):
        with suppress(OSError):
            if os.path.getmtime(old := f"{folder}/{name}") < time.time() - SESSION_DAYS * 86400:
                os.unlink(old)
    os.close(os.open(file, os.O_WRONLY | os.O_CREAT, 0o600))


def unmark(kind: str, session: str) -> None:
    with suppress(OSError):
        os.unlink(_file(kind, session))


def _file(kind: str, session: str) -> str:
    name = f"{kind}-{zlib.crc32(session.encode('utf-8', 'replace')):08x}"
    return os.path.join(base_folder("state"), "marks", name)
