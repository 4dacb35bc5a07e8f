"""One large build of a cache at a time, and starting it in the background for those who can't wait.

Run as a module, with a repo and its cache folder, this file is that background process.
"""

import os
import sqlite3
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from misakanet.storage.sqlite import open_database

_PAUSES = (5, 20, 80, 300, 1200, 3600)
"""The seconds from each start that did not finish to the next."""
_POLL_SECONDS = 0.05
_NICENESS = 5


class Build:
    """Its lock is SQLite's, which the system frees when its holder dies and which needs no import.

    The locked file lists the starts since a build last finished.
    """

    def __init__(self, root: Path, folder: Path) -> None:
        self._root, self._folder, self._file = root, folder, folder / "build.db"
        self._is_ours = False

    def is_running(self) -> bool:
        if not self._file.exists():
            return False
        try:
            with closing(sqlite3.connect(self._file, timeout=0)) as db:
                db.execute("PRAGMA schema_version")
        except sqlite3.Error as error:
            return _is_busy(error)
        return False

    @contextmanager
    def running(self) -> Iterator[None]:
        """Wait for any other build, and then be the one."""
        if self._is_ours:
            yield
            return
        # SQLite's own waiting cannot be ended by Ctrl-C, so it is kept short.
        while not (db := self._locked()):
            pass
        self._is_ours = True
        try:
            yield
            db.execute("DELETE FROM starts")
            db.commit()
        finally:
            self._is_ours = False
            db.close()

    def start(self) -> None:
        """Start the background process, unless one is at work, is starting, or has just failed."""
        if not (db := self._locked()):
            return
        with closing(db):
            starts, last = db.execute("SELECT count(*), max(time) FROM starts").fetchone()
            now = time.time()
            if starts and 0 <= now - last < _PAUSES[min(starts, len(_PAUSES)) - 1]:
                return
            # A clock that was set back must not leave a start in the future.
            db.execute("UPDATE starts SET time = min(time, ?)", (now,))
            db.execute("INSERT INTO starts VALUES (?)", (now,))
            db.commit()
        with suppress(OSError, RuntimeError):
            self._detach()

    def _detach(self) -> None:
        """It has none of our streams, since a host waits until those are closed."""
        import subprocess

        from misakanet.storage.python_process import start_module

        def start(flags: int) -> "subprocess.Popen[bytes]":
            return start_module(
                __name__,
                *map(str, (self._root, self._folder)),
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                start_new_session=True,
                creationflags=flags | getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0),
            )

        try:
            # On Windows, a host may end every process of the hook's job.
            process = start(getattr(subprocess, "CREATE_BREAKAWAY_FROM_JOB", 0))
        except PermissionError:
            process = start(0)
        threading.Thread(target=process.wait, daemon=True).start()

    def _locked(self) -> sqlite3.Connection | None:
        try:
            return open_database(self._file, _lock, _POLL_SECONDS)
        except sqlite3.OperationalError as error:
            if not _is_busy(error):
                raise
        return None


def _lock(db: sqlite3.Connection) -> None:
    db.execute("PRAGMA synchronous = OFF")
    db.execute("BEGIN EXCLUSIVE")
    db.execute("CREATE TABLE IF NOT EXISTS starts (time REAL)")


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode == sqlite3.SQLITE_BUSY


if __name__ == "__main__":
    from misakanet.node.cache import Cache

    if hasattr(os, "nice"):
        with suppress(OSError):
            os.nice(_NICENESS)
    Cache(Path(sys.argv[1]), Path(sys.argv[2])).build()
