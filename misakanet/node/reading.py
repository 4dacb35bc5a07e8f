"""Search, show, list and history. None of these uses the network or changes the repo."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from misakanet.errors import InvalidInput, MisakaError
from misakanet.failures.excerpt import focus, is_log
from misakanet.model import layout
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.model.text import encodable, one_line
from misakanet.node.input_checks import tag_list
from misakanet.node.store_set import StoreSet
from misakanet.search.caveats import Here
from misakanet.search.engine import Engine, Filters
from misakanet.search.finder import Hit, Results, find, trust_in
from misakanet.search.merging import merged
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_named

if TYPE_CHECKING:
    from misakanet.failures.diagnosis import Failure
    from misakanet.node.results import Revision, Shown
    from misakanet.storage.git.file_log import FileLog

ENGINES = ("index", "plain")
MAX_RESULTS = 1000
_ECHOED_CHARS = 10_000
_WARNINGS_NAMED = 3


class Reading(StoreSet):
    def search(
        self,
        query: str,
        *,
        top: int = 10,
        domain: str = "",
        tags: Iterable[str] | str = (),
        kinds: Iterable[str] = (),
        scope: str = "",
        include_all: bool = False,
        hide_drafts: bool = False,
        semantic: bool | None = None,
        engine: str | Engine = "index",
        wait: bool = True,
        failure: "Failure | None" = None,
    ) -> Results:
        """Find the lessons that fit a question, an error or a whole log.

        `include_all` also returns retired lessons, losers and copies as themselves. `hide_drafts`
        leaves drafts out unless nothing else matches. `semantic` defaults to the config.
        With `wait` off, an index that another process is building is searched as far as it has
        come. A log is graded as the `failure` that it shows, which by default is read from it.
        """
        if not 1 <= top <= MAX_RESULTS:
            raise InvalidInput(f"Ask for 1 to {MAX_RESULTS} results.")
        if isinstance(engine, str) and engine not in ENGINES:
            raise InvalidInput(f"There is no engine {engine!r}. Use {' or '.join(ENGINES)}.")
        if failure is None and is_log(query):
            from misakanet.failures.diagnosis import diagnose_paste

            failure = diagnose_paste(encodable(query))
        query = encodable(query if len(query) <= _ECHOED_CHARS else focus(query))
        filters = Filters(encodable(domain), tag_list(tags), tuple(kinds), scope)
        with_vectors = self.config.flag("search.semantic") if semantic is None else semantic

        here = Here(self.folder, self.clock())

        def ask(store: Self) -> tuple[list[Hit], list[str]]:
            def run(catalog: Catalog) -> tuple[list[Hit], list[str]]:
                notes: list[str] = []
                ranker = store._engine(catalog, engine, with_vectors, wait, notes)
                choice = (top, filters, include_all, hide_drafts)
                hits = find(
                    catalog, ranker, query, *choice, self.clock(), self.system, failure, here
                )
                for hit in hits:
                    hit.store, hit.is_followed = store.store, store._is_followed
                # The reader cannot mend a followed store's files.
                paths = {hit.lesson.path for hit in hits}
                return hits, [*([] if store._is_followed else _warnings(catalog, paths)), *notes]

            return store._read(run, wait=wait)

        left_out: list[str] = []
        answers = [ask(self)]
        # An engine of the caller's own knows only this store.
        if isinstance(engine, str):
            answers += [answer for _, answer in self._ask_others(ask, left_out)]
        hits = [hit.with_snippet(query) for hit in merged((each for each, _ in answers), top)]
        notes = dict.fromkeys(note for _, each in answers for note in each)
        results = Results(query, hits, (*notes, *left_out))
        results.failure = failure
        return results

    def _engine(
        self, catalog: Catalog, engine: str | Engine, semantic: bool, wait: bool, notes: list[str]
    ) -> Engine:
        if not isinstance(engine, str):
            return engine
        if engine == "plain":
            from misakanet.search.plain import PlainEngine

            return PlainEngine(
                filter(None, (catalog.read(each.path) for each in catalog.lessons()))
            )
        index = self._cache.index(catalog, wait)
        if semantic:
            try:
                return self._cache.semantic(catalog, self.config.text("search.model"))
            except MisakaError as error:
                notes.append(f"Searched by words alone (BM25). {error}")
        return index

    def show(self, name: str) -> "Shown":
        """One lesson in full. `name` is an id, a unique id prefix, a slug or a path."""
        from misakanet.node.results import Shown

        store, name = self._holding(name)

        def describe(catalog: Catalog) -> Shown:
            lesson = read_named(catalog, name)
            standing = catalog.standing(lesson)
            trust = trust_in(catalog, [lesson], self.clock())[lesson.path]
            shown = Shown(lesson, standing, trust, catalog.at(standing.leads_to))
            shown.store, shown.caveat = (
                store.store,
                Here(self.folder, self.clock()).caveat(lesson).remark,
            )
            return shown

        return store._read(describe)

    def lessons(
        self,
        *,
        include_all: bool = False,
        domain: str = "",
        tags: Iterable[str] | str = (),
        kinds: Iterable[str] = ("lesson", "reference"),
    ) -> list[LessonInfo]:
        """The live lessons, by path. `include_all` adds retired ones, losers and copies."""
        filters = Filters(domain, tag_list(tags), tuple(kinds))
        return self._read(
            lambda catalog: [
                each
                for each in catalog.lessons()
                if filters.allows(each) and (include_all or catalog.standing(each).live)
            ]
        )

    def file_warnings(self) -> list[str]:
        """The first few files that were skipped or only partly understood. `doctor` has all."""
        return self._read(_warnings)

    def history(self, name: str) -> "list[Revision]":
        """A lesson's commits, votes and verdicts, newest first."""
        from misakanet.node.views.history import history

        store, name = self._holding(name)
        log = store._file_log()
        return store._read(lambda catalog: history(catalog, log, read_named(catalog, name)))

    def lesson_at(self, name: str, commit: str) -> Lesson:
        """A lesson as it was at a commit of its history."""
        from misakanet.node.views.history import lesson_at
        from misakanet.storage.git.repo import Repo

        store, name = self._holding(name)
        lesson = store._read(lambda catalog: read_named(catalog, name))
        return lesson_at(Repo(store.root), store._file_log(), lesson, commit)

    def _file_log(self) -> "FileLog":
        from misakanet.storage.git.file_log import file_log
        from misakanet.storage.git.repo import Repo

        log = self._latest.file_log = file_log(Repo(self.root), self._latest.file_log)
        return log


def _warnings(catalog: Catalog, shown: set[str] | None = None) -> list[str]:
    """With `shown`, a lesson that could be read after all is named only if it is among those."""
    found = [
        f"{one_line(path)}: {message}"
        for path, message in catalog.warnings()
        if not layout.is_event(path) and (shown is None or path in shown or not catalog.at(path))
    ]
    more = [f"{len(found) - _WARNINGS_NAMED} more files have warnings. See `misaka doctor`."]
    return found[:_WARNINGS_NAMED] + (more if found[_WARNINGS_NAMED:] else [])
