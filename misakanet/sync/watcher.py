"""Tell when the knowledge files change on disk."""

import os
import threading
from pathlib import Path
from types import TracebackType

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import BaseObserver
from watchdog.observers.polling import PollingObserver

from misakanet.model import layout

_SETTLE_SECONDS = 0.05
_POLL_SECONDS = 2.0
# Not `opened` or `closed`: reading a lesson to index it would set the watcher off again.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileCreatedEvent,
    events.FileModifiedEvent,
    events.FileDeletedEvent,
    events.FileMovedEvent,
    events.DirCreatedEvent,
    events.DirDeletedEvent,
    events.DirMovedEvent,
]
_SILENT_FILE_SYSTEMS = ("9p", "drvfs", "cifs", "smb3", "nfs", "nfs4", "vboxsf", "fuse.sshfs")


class FolderWatcher(events.FileSystemEventHandler):
    """Watches through the system's events, or by polling where those do not work."""

    def __init__(self, root: Path, polling: bool = False) -> None:
        self.root = root
        self.polling = polling or _is_silent(root)
        self._changed = threading.Event()
        self._observer: BaseObserver | None = None
        self._watched: dict[Path, int] = {}

    def __enter__(self) -> "FolderWatcher":
        self._watch()
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self._unwatch()

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if Path(os.fsdecode(event.src_path)) in self._watched:
            self._watched = {}  # A recreated folder may well get the same inode.
        self._changed.set()

    def wait(self, seconds: float) -> bool:
        """Whether something changed within that time. A burst of changes counts once."""
        # A watch on a folder that was removed and made again is deaf, yet looks alive.
        if self._watched != self._folders() or not (self._observer and self._observer.is_alive()):
            self._watch()
            return True
        if not self._changed.wait(seconds):
            return False
        for _ in range(20):
            self._changed.clear()
            if not self._changed.wait(_SETTLE_SECONDS):
                break
        return True

    def _folders(self) -> dict[Path, int]:
        found = {}
        for folder in (self.root / name for name in layout.FOLDERS):
            try:
                found[folder] = folder.lstat().st_ino
            except OSError:
                continue
        return found

    def _watch(self) -> None:
        self._unwatch()
        self._watched = self._folders()
        observer = PollingObserver(timeout=_POLL_SECONDS) if self.polling else Observer()
        try:
            for folder in self._watched:
                observer.schedule(self, str(folder), recursive=True, event_filter=_CHANGES)
            observer.start()
        except OSError as error:
            observer.unschedule_all()
            # Out of inotify watches, unless the folder has just vanished again.
            self.polling = self.polling or not isinstance(error, FileNotFoundError)
            threading.Event().wait(_SETTLE_SECONDS)
            return
        self._observer = observer

    def _unwatch(self) -> None:
        if self._observer:
            self._observer.stop()
            self._observer.join()
            self._observer = None


def _is_silent(root: Path) -> bool:
    """Whether `root` is on a file system that sends no events, such as /mnt/c in WSL."""
    try:
        mounts = [
            line.split() for line in Path("/proc/mounts").read_text("utf-8", "replace").splitlines()
        ]
    except OSError:
        return False
    holding = [(len(mount[1]), mount[2]) for mount in mounts if root.is_relative_to(mount[1])]
    return bool(holding) and max(holding)[1] in _SILENT_FILE_SYSTEMS
