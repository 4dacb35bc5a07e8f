"""The catalog and the search index of one repo: kept fresh, and rebuilt when damaged."""

import os
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, nullcontext, suppress
from json import JSONDecodeError
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from misakanet.files import patiently, remove
from misakanet.model import layout
from misakanet.node.building import Build
from misakanet.node.registry import read_registry
from misakanet.search.glossary import load_glossary
from misakanet.search.index import VERSION, Entry, IndexDamaged, TextIndex
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.database import Busy, connect, transaction
from misakanet.storage.catalog.index_queue import IndexQueue, IndexState
from misakanet.storage.catalog.refresh import SMALL_WORK, Mapper, Progress, Refresher
from misakanet.storage.sqlite import delete_database

if TYPE_CHECKING:
    from misakanet.search.semantic import SemanticEngine

T = TypeVar("T")

_CATALOG = "catalog.db"
_BATCH = 20_000
"""Lessons in one commit of the index. A killed build resumes from the last.

tantivy merges eight segments of like size. These are too large to be merged with single lessons.
"""
_FAULTS = (sqlite3.DatabaseError, IndexDamaged, OSError, UnicodeError, JSONDecodeError)
_MEMORY_SECONDS = 300.0
"""How long the cache stays in memory before the disk is tried again."""


def _silent(label: str, done: int, total: int) -> None:
    """Report no progress."""


class Cache:
    def __init__(self, root: Path, folder: Path) -> None:
        self.root = root
        self.folder = folder
        self.progress: Progress = _silent
        self.in_memory = False
        self._disk_failed_at = 0.0
        self._lock = threading.RLock()
        self._build = Build(root, folder)
        self._is_behind = self._hands_over = False
        self._active: Catalog | None = None
        self._refresher: Refresher | None = None
        self._inode = 0
        self._index: TextIndex | None = None
        self._index_state = IndexState()
        self._glossary_state: object = None
        self._semantic: tuple[TextIndex, str, SemanticEngine] | None = None
        self._embedded = ""

    def use(
        self,
        task: Callable[[Catalog], T],
        thorough: bool = False,
        wait: bool = True,
        hand_over: bool = False,
    ) -> T:
        """Run a task that only reads, on a fresh catalog. It is run again after any repair.

        With `wait` off, the task sees what another process has built so far. With `hand_over` as
        well, large work is left to a background process.
        """
        with self._lock:
            if self._active:
                return task(self._active)
            self._hands_over = hand_over
            if self.in_memory and time.monotonic() - self._disk_failed_at >= _MEMORY_SECONDS:
                self._try_the_disk_again(wait)
            for remedy in (self._close, self._discard, self._give_up_on_disk):
                try:
                    return self._run(task, thorough, wait)
                except _FAULTS:
                    remedy()
            return self._run(task, thorough, wait)

    def _run(self, task: Callable[[Catalog], T], thorough: bool, wait: bool) -> T:
        refresher = self._open()
        catalog = refresher.catalog
        self._is_behind = not (wait or self.in_memory) and self._build.is_running()
        muted = read_registry().muted
        catalog.muted = frozenset(muted)  # Also with no refresh, or their files would be read.
        if not self._is_behind:
            with suppress(Busy):
                refresher.refresh(self.progress, thorough, wait, muted, lambda: self._large(wait))
        self._active = catalog
        try:
            return task(catalog)
        finally:
            self._active = None

    @contextmanager
    def _large(self, wait: bool) -> Iterator[Mapper]:
        """Around large work, which other processes share. Raises Busy if it was handed over."""
        if self._hands_over and not (wait or self.in_memory):
            self._is_behind = True
            self._build.start()
            raise Busy
        from misakanet.storage.workers import Workers

        with nullcontext() if self.in_memory else self._build.running(), Workers() as workers:
            yield workers.map

    def is_ready(self, catalog: Catalog) -> bool:
        """False while a large build has yet to finish. Call inside `use`, with `wait` off."""
        self.index(catalog, wait=False)
        return not self._is_behind

    def build(self) -> None:
        """Bring the cache on disk up to date, as the background process. Raises if that fails."""
        with self._lock, self._build.running():
            for remedy in (self._close, self._discard):
                try:
                    self._run(self.index, False, True)
                    return
                except _FAULTS:
                    remedy()
            self._run(self.index, False, True)

    def _open(self) -> Refresher:
        file = self.folder / _CATALOG
        if self._refresher and not self.in_memory and file.stat().st_ino != self._inode:
            self._close()  # Another process has rebuilt it.
        if not self._refresher:
            self._refresher = Refresher(
                Catalog(self.root, connect(None if self.in_memory else file))
            )
            self._inode = 0 if self.in_memory else file.stat().st_ino
        return self._refresher

    def close(self) -> None:
        """Let go of its files. They are opened again at the next use."""
        with self._lock:
            self._close()

    def _close(self) -> None:
        if self._refresher:
            self._refresher.catalog.db.close()
        self._refresher = self._index = None

    def _discard(self) -> None:
        self._close()
        delete_database(self.folder / _CATALOG)

    def _give_up_on_disk(self) -> None:
        self._close()
        self.in_memory, self._disk_failed_at = True, time.monotonic()

    def _try_the_disk_again(self, wait: bool) -> None:
        """What is in memory is dropped only once the disk has served as well."""
        trial = Cache(self.root, self.folder)
        trial.progress = self.progress
        for remedy in (trial._discard, trial._close):
            try:
                trial._run(trial.index, False, wait)
            except _FAULTS:
                remedy()
            else:
                trial._close()
                self._close()
                self.in_memory = False
                return
        self._disk_failed_at = time.monotonic()

    def index(self, catalog: Catalog, wait: bool = True) -> TextIndex:
        """The search index, caught up with the catalog. Call inside `use`."""
        index = patiently(lambda: self._caught_up(catalog, wait)) or TextIndex(None)
        self._attach_glossary(index)
        return index

    def _caught_up(self, catalog: Catalog, wait: bool) -> TextIndex | None:
        queue, index = IndexQueue(catalog), self._opened(catalog)
        if self._is_behind and not wait:
            return index
        done, mapper = 0, None
        with suppress(Busy), ExitStack() as stack:
            while not index or not queue.is_empty() or index.count() != catalog.meta("lessons"):
                from_scratch = not index or queue.is_empty()
                if not mapper and queue.is_more_work_than(SMALL_WORK, from_scratch):
                    mapper = stack.enter_context(self._large(wait))
                with transaction(catalog.db, wait):
                    index, done = self._catch_up(catalog, done, mapper or map)
        return index

    def _opened(self, catalog: Catalog) -> TextIndex | None:
        state = IndexQueue(catalog).state
        if state.version != VERSION:
            return None
        if not self._index or self._index_state.folder != state.folder:
            self._index = TextIndex(None if self.in_memory else self.folder / state.folder)
            self._glossary_state = None
        elif state != self._index_state:
            self._index.reload()
        self._index_state = state
        return self._index

    def _catch_up(
        self, catalog: Catalog, done: int, mapper: Mapper
    ) -> tuple[TextIndex | None, int]:
        from misakanet.node.indexing import entries

        queue, index = IndexQueue(catalog), self._opened(catalog)
        if not index or (queue.is_empty() and index.count() != catalog.meta("lessons")):
            if done:
                raise IndexDamaged("The search index does not match the lessons.")
            self._start_over(catalog)
            return self._opened(catalog), 0
        left, paths = queue.count(), queue.first(_BATCH)

        def reported() -> Iterator[Entry]:
            for position, entry in enumerate(entries(catalog, paths, mapper), done):
                self.progress("Indexing", position, done + left)
                yield entry

        if paths:
            index.write(reported(), queue.gone(paths))
            self._index_state = queue.mark_indexed(paths)
            self.progress("Indexing", done + len(paths), done + left)
        return index, done + len(paths)

    def _start_over(self, catalog: Catalog) -> None:
        for old in () if self.in_memory else self.folder.glob("index-*"):
            remove(old)
        IndexQueue(catalog).start_over(VERSION, f"index-{os.urandom(4).hex()}")

    def _attach_glossary(self, index: TextIndex) -> None:
        file = self.root / layout.GLOSSARY_FILE
        try:
            status = file.lstat()
            state: object = (status.st_mtime_ns, status.st_size)
        except OSError:
            state = None
        if state != self._glossary_state:
            index.glossary, self._glossary_state = load_glossary(file), state

    def semantic(self, catalog: Catalog, model: str) -> "SemanticEngine":
        """The engine that adds vectors, kept loaded. Raises MisakaError if it cannot be had."""
        from misakanet.search.semantic import SemanticEngine

        index = self.index(catalog)
        if not self._semantic or self._semantic[:2] != (index, model):
            vectors = self.folder / "vectors"
            engine = SemanticEngine(
                index, model, vectors, catalog.lessons, catalog.read, self.progress
            )
            self._semantic, self._embedded = (index, model, engine), ""
        if self._embedded != (stamp := catalog.stamp):
            self._semantic[2].refresh()
            self._embedded = stamp
        return self._semantic[2]
