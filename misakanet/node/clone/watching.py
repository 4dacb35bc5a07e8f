"""`watch`: poll the remote, follow the folder, and report each change once."""

import threading
from collections.abc import Callable
from pathlib import Path

from misakanet.config import Config
from misakanet.errors import MisakaError
from misakanet.node.cache import Cache
from misakanet.node.results import News, SyncReport
from misakanet.storage.catalog import Catalog
from misakanet.storage.git.repo import is_clone
from misakanet.sync.sync_scheduler import SyncScheduler
from misakanet.sync.watcher import FolderWatcher

_TICK_SECONDS = 0.25


class Watch:
    def __init__(
        self,
        root: Path,
        config: Config,
        cache: Cache,
        read: Callable[..., list[News]],
        report: Callable[[News], None],
    ) -> None:
        self._root, self._config = root, config
        self._cache, self._read = cache, read
        self._report = report
        self._problem = ""
        self._cautions: tuple[str, ...] = ()
        self._stamp = ""
        self._lessons: dict[str, int] = {}
        self._cases: dict[str, str] = {}

    def run(
        self,
        sync: Callable[[], SyncReport],
        keep_up: Callable[[], SyncReport],
        interval: float,
        polling: bool,
        stop: threading.Event,
    ) -> None:
        config = self._config
        jobs = SyncScheduler(
            lambda: self._talk(sync),
            config.number("sync.interval_minutes"),
            config.integer("sync.retry_attempts"),
            config.number("sync.retry_delay_seconds"),
        )
        # The remote is polled on the scheduler's thread, so an outage delays no local change.
        jobs.every(interval, "poll", lambda: self._talk(keep_up), at_once=True)
        with FolderWatcher(self._root, polling) as folder:
            self._read(self._look, thorough=True)
            self._report(News("ready", f"Watching {self._root}"))
            jobs.start()
            try:
                while not stop.is_set():
                    if folder.wait(_TICK_SECONDS) and self._root.is_dir():
                        self._tell()
            finally:
                jobs.stop(timeout=5)

    def _tell(self) -> None:
        # The quick look comes first: in a large store the thorough one takes a moment.
        for thorough in (False, True):
            try:
                found = self._read(self._look, thorough)
            except MisakaError:  # The folder has just gone. The next poll says so.
                return
            for news in found:
                self._report(news)

    def _talk(self, exchange: Callable[[], SyncReport]) -> None:
        """Report a problem when it starts and when it ends, not at each try."""
        try:
            problem = self._heed(exchange()) if is_clone(self._root) else ""
        except (MisakaError, OSError) as error:
            problem = str(error)
        if bool(problem) != bool(self._problem):
            self._report(
                News("problem", problem) if problem else News("recovered", "In step again")
            )
        self._problem = problem
        if problem:
            raise MisakaError(problem)

    def _heed(self, report: SyncReport) -> str:
        """Pass on each new caution, and give the report's problem."""
        for caution in report.delivery.cautions:
            if caution not in self._cautions:
                self._report(News("warning", caution))
        self._cautions = report.delivery.cautions
        return report.problem

    def _look(self, catalog: Catalog) -> list[News]:
        """What changed since the last look."""
        self._cache.index(catalog)
        if catalog.stamp == self._stamp:
            return []
        first, stamp = not self._stamp, catalog.stamp
        lessons = catalog.fingerprints()
        changed = [] if first else [p for p in lessons if lessons[p] != self._lessons.get(p)]
        news = []
        for lesson in catalog.among("path", changed):
            kind = (
                "retired"
                if lesson.retired
                else "changed"
                if lesson.path in self._lessons
                else "new"
            )
            news.append(News(kind, f"by {lesson.author}", lesson))
        news += (News("removed", path) for path in sorted(self._lessons.keys() - lessons.keys()))
        cases = catalog.cases()
        for case in cases:
            if not first and self._cases.get(case.id) != case.status:
                news.append(News("case", f"{case.id} is {case.status}: {case.subject}"))
        self._stamp, self._lessons = stamp, lessons
        self._cases = {case.id: case.status for case in cases}
        return news
