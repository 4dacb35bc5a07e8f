"""The conflict scan: compare what has changed since the last one, and keep the progress."""

import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing, suppress
from functools import partial
from typing import TypeVar

from misakanet.errors import InvalidInput
from misakanet.model import layout
from misakanet.node.cache import Cache
from misakanet.node.plans import scanning
from misakanet.node.plans.scanning import Suspect
from misakanet.orchestrator import dedup_engine
from misakanet.search.index import VERSION
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lesson_marks import LessonMarks
from misakanet.storage.lesson_files import read_file
from misakanet.storage.scan_record import Changes, Look, ScanRecord, record_file
from misakanet.storage.sqlite import delete_database
from misakanet.version import __version__

T = TypeVar("T")

_AT_A_TIME = 100
"""Lessons compared between two saves of the progress."""
_QUICK = 10
"""A server compares up to this many lessons itself, since starting a process costs more."""


def new_suspects(shared: Cache, full: bool, check: Callable[[], None] | None) -> list[Suspect]:
    """The suspicious pairs that no case holds yet. `check` is as in `Node.scan`."""
    # Only one thread at a time can use a cache, so searches would wait for the shared one.
    cache = shared if shared.in_memory else Cache(shared.root, shared.folder)
    cache.progress = shared.progress

    def scan(record: ScanRecord) -> list[Suspect]:
        return _Scanner(cache, record, check).run(full)

    try:
        for _ in range(2):
            with suppress(OSError):
                file = record_file(cache.folder, _basis(cache))
                try:
                    with closing(ScanRecord(file)) as record:
                        return scan(record)
                except sqlite3.Error:
                    delete_database(file)
        with closing(ScanRecord(None)) as record:
            return scan(record)
    finally:
        if cache is not shared:
            cache.close()


def _basis(cache: Cache) -> str:
    """All that a scan's result depends on besides the lessons."""
    glossary = ""
    with suppress(InvalidInput):
        glossary = read_file(cache.root, layout.GLOSSARY_FILE)
    return "\n".join((__version__, VERSION, dedup_engine.signature(), glossary))


class _Scanner:
    """The record is used only outside `Cache.use`, which would blame its faults on the catalog."""

    def __init__(self, cache: Cache, record: ScanRecord, check: Callable[[], None] | None) -> None:
        self._cache, self._record, self._check = cache, record, check
        self._stamp = ""
        self._folders: Mapping[str, str] = {}

    def run(self, full: bool) -> list[Suspect]:
        if full:
            self._record.clear()
        self._queue_changes(thorough=full)
        if self._check and self._record.backlog() + len(self._unopened()) > _QUICK:
            from misakanet.node.scan_process import suspects_from_child

            if (found := suspects_from_child(self._cache, self._check)) is not None:
                return found
        self._work_off_queue()
        return self._confirmed()

    def _queue_changes(self, thorough: bool = False) -> None:
        while True:
            recorded = self._record.folders()
            self._stamp, changes = self._cache.use(partial(self._changes, recorded), thorough)
            self._folders = changes.folders
            if changes.folders == recorded or self._record.take(changes, recorded):
                return

    def _changes(self, recorded: Mapping[str, str], catalog: Catalog) -> tuple[str, Changes]:
        if (stamp := catalog.stamp) == self._stamp and recorded == self._folders:
            return stamp, Changes(recorded, {})
        marks = LessonMarks(catalog)
        changed = (name for name, digest in marks.folders.items() if recorded.get(name) != digest)
        return stamp, Changes(marks.folders, {name: marks.in_folder(name) for name in changed})

    def _work_off_queue(self) -> None:
        done = 0
        while waiting := self._record.waiting(_AT_A_TIME):
            self._cache.progress("Comparing", done, done + self._record.backlog())
            stamp, looks = self._use(partial(self._look, waiting))
            self._record.keep(looks, self._folders)
            done += len(looks)
            # What changed meanwhile joins the queue, even if it was in this batch.
            if stamp != self._stamp or self._record.folders() != self._folders:
                self._queue_changes()
        self._cache.progress("Comparing", done, done)

    def _look(self, waiting: Mapping[str, bool], catalog: Catalog) -> tuple[str, list[Look]]:
        index = self._cache.index(catalog)
        looks = [scanning.look_at(catalog, index, path, wide) for path, wide in waiting.items()]
        return catalog.stamp, looks

    def _unopened(self) -> list[tuple[str, str]]:
        pairs = self._record.pairs()
        return pairs and self._use(lambda catalog: scanning.without_a_case(catalog, pairs))

    def _confirmed(self) -> list[Suspect]:
        """The record only nominates. Each pair is judged on the lessons as they are now."""
        unopened = set(map(frozenset, self._unopened()))
        paths = sorted({path for pair in unopened for path in pair})
        found: dict[frozenset[str], Suspect] = {}
        for start in range(0, len(paths), _AT_A_TIME):
            for suspect in self._use(partial(self._suspects, paths[start : start + _AT_A_TIME])):
                found.setdefault(frozenset(suspect.paths), suspect)
        return [suspect for pair, suspect in found.items() if pair in unopened]

    def _suspects(self, paths: list[str], catalog: Catalog) -> list[Suspect]:
        index = self._cache.index(catalog)
        return [each for path in paths for each in scanning.suspects_of(catalog, index, path)]

    def _use(self, task: Callable[[Catalog], T]) -> T:
        if self._check:
            self._check()
        return self._cache.use(task)
