"""Bring the catalog up to date with the work tree."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

from misakanet.model import layout
from misakanet.model.text import digest
from misakanet.storage.catalog.database import larger_cache, transaction
from misakanet.storage.catalog.folder_scan import (
    UNSETTLED,
    Mark,
    Statuses,
    changed_folders,
    checkout_signature,
)
from misakanet.storage.catalog.muting import apply_mutes
from misakanet.storage.catalog.queries import Catalog

Progress = Callable[[str, int, int], None]
"""Called with what is being done, how much of it is done, and the total."""
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
"""`map`, or one that uses other processes."""
LargeWork = Callable[[], AbstractContextManager[Mapper]]
"""Entered around large work, outside any transaction. It may raise Busy instead."""

SMALL_STORE = 3000
"""Up to this many files, every refresh looks at every file."""
SMALL_WORK = 1000
"""Up to this many lessons are read and indexed in about a second."""
_EVENTS_PER_LESSON = 10


class FolderChange(NamedTuple):
    folder: str
    mark: Mark | None
    """None if the folder is gone."""
    files: dict[str, str]
    """The signature of each file that must be read."""
    gone: list[str]

    @property
    def work(self) -> float:
        """How many lessons would take as long."""
        files = len(self.files) + len(self.gone)
        return files / _EVENTS_PER_LESSON if self.folder.startswith(layout.EVENTS) else files


def _in_this_process() -> AbstractContextManager[Mapper]:
    return nullcontext(map)


class Refresher:
    """Keeps one catalog up to date, remembering enough to make "nothing changed" cheap."""

    def __init__(self, catalog: Catalog) -> None:
        self.catalog = catalog
        self._quiet: tuple[object, ...] | None = None
        self._library: dict[str, Mark] = {}
        self._statuses: Statuses | None = None
        """Of a small store, as it was when `_quiet` was set."""

    def refresh(
        self,
        progress: Progress,
        thorough: bool = False,
        wait: bool = True,
        muted: Sequence[str] = (),
        large_work: LargeWork = _in_this_process,
    ) -> None:
        catalog, root = self.catalog, self.catalog.root
        if apply_mutes(catalog, muted, wait):
            self._quiet = None
        is_small = catalog.meta("files") <= SMALL_STORE
        thorough = thorough or is_small
        version, checkout = self._version(), checkout_signature(root)
        if self._quiet == (version, checkout) and self._statuses and self._statuses.still_hold():
            return
        # Events have a folder for each node and month, but come only by checkouts and commits.
        unmoved = not thorough and checkout and self._quiet == (version, checkout)
        if unmoved and not any(changed_folders(root, self._library, False, layout.LIBRARY)):
            return
        # A command that looks only once would not use them.
        self._statuses = Statuses() if is_small and self._quiet else None
        self._quiet = None
        known = self._known()
        changes, work = [], 0.0
        for change in self._changes(known, thorough, self._statuses):
            changes.append(change)
            if (work := work + change.work) > SMALL_WORK:
                break
        if work > SMALL_WORK:
            with large_work() as mapper, larger_cache(catalog.db):
                self._take(None, version, thorough, progress, mapper, wait)
        elif changes:
            self._take(changes, version, thorough, progress, map, wait)
        else:
            self._quiet = (version, checkout)
            self._library = {f: m for f, m in known.items() if not f.startswith(layout.EVENTS)}

    def _take(
        self,
        changes: list[FolderChange] | None,
        version: object,
        thorough: bool,
        progress: Progress,
        mapper: Mapper,
        wait: bool,
    ) -> None:
        """Long work is committed in steps, so that a run that is killed keeps them."""
        from misakanet.storage.catalog.intake import Intake

        steps = None
        while True:
            with transaction(self.catalog.db, wait):
                # Another process was first, and may know newer files.
                if changes is None or version != self._version():
                    version, steps = self._version(), None
                    changes = list(self._changes(self._known(), thorough))
                steps = steps or Intake(self.catalog).steps(changes, progress, mapper)
                if next(steps, True):
                    return

    def _changes(
        self, known: dict[str, Mark], thorough: bool, statuses: Statuses | None = None
    ) -> Iterator[FolderChange]:
        listings = changed_folders(self.catalog.root, known, thorough, statuses=statuses)
        for folder, mark, on_disk in listings:
            files = on_disk | self._stand_ins_in(folder)
            query = "SELECT name, signature FROM files WHERE folder = ?"
            before = dict(self.catalog.db.execute(query, (folder,)))
            unread = {
                name: signature
                for name, signature in files.items()
                if signature == UNSETTLED or before.get(name) != signature
            }
            yield FolderChange(folder, mark, unread, list(before.keys() - files.keys()))

    def _stand_ins_in(self, folder: str) -> dict[str, str]:
        """They are listed whether or not a muted node has deleted their files."""
        query = "SELECT path, text FROM stand_ins WHERE path > ? AND path < ?"
        bounds = (f"{folder}/", f"{folder}0")
        rows = self.catalog.db.execute(query, bounds) if self.catalog.muted else ()
        parts = ((path.rpartition("/"), text) for path, text in rows)
        return {name: digest(text) for (parent, _, name), text in parts if parent == folder}

    def _known(self) -> dict[str, Mark]:
        return {
            path: Mark(*mark) for path, *mark in self.catalog.db.execute("SELECT * FROM folders")
        }

    def _version(self) -> object:
        """Changes when another process writes to the cache."""
        return self.catalog.db.execute("PRAGMA data_version").fetchone()
