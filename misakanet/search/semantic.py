"""Search by meaning: sentence vectors, added to the text index's scores."""

import threading
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from misakanet.failures.excerpt import focus, is_log
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.model.text import digest
from misakanet.search import weights
from misakanet.search.embedding import PASSAGE_VERSION, embed, load_model, passages
from misakanet.search.engine import Filters, Match
from misakanet.search.index import TextIndex
from misakanet.search.vector_cache import VectorCache

_BATCH = 32
_CANDIDATES = 50


class _Table(NamedTuple):
    lessons: list[LessonInfo]
    row_of: dict[str, int]
    vectors: Any
    """One row for each passage, lesson by lesson."""
    starts: Any
    """Where each lesson's rows begin."""


class SemanticEngine:
    """Call `refresh` before the first search, and whenever lessons have changed."""

    def __init__(
        self,
        text: TextIndex,
        model: str,
        cache: Path,
        lessons: Callable[[], Iterable[LessonInfo]],
        read: Callable[[str], Lesson | None],
        progress: Callable[[str, int, int], None],
    ) -> None:
        self._text, self._lessons, self._read, self._progress = text, lessons, read, progress
        self._model = load_model(model)
        # The vector of a fixed text tells when a folder or a name holds another model than before.
        probe = embed(self._model, ["probe"])[0]
        name = digest(
            model, PASSAGE_VERSION, str(len(probe)), "".join(str(int(x > 0)) for x in probe[:32])
        )
        self._cache = VectorCache(cache / f"{name}.sqlite", len(probe))
        self._by_rev: dict[str, Any] = {}
        self._table = _Table([], {}, None, None)
        self._refreshing = threading.Lock()

    def refresh(self) -> None:
        """Embed the revs that are not cached yet. Each batch is saved, so a break loses little."""
        import numpy as np

        with self._refreshing:
            lessons = list(self._lessons())
            by_rev = self._by_rev
            by_rev |= self._cache.load({one.rev for one in lessons} - by_rev.keys())
            missing = list({one.rev: one for one in lessons if one.rev not in by_rev}.values())
            for done in range(0, len(missing), _BATCH):
                self._progress("Embedding lessons", done, len(missing))
                by_rev |= self._embed(missing[done : done + _BATCH])
            if missing:
                self._progress("Embedding lessons", len(missing), len(missing))
                self._cache.prune({one.rev for one in lessons})
            lessons = [one for one in lessons if one.rev in by_rev]
            blocks = [by_rev[one.rev] for one in lessons]
            starts = np.cumsum([0, *map(len, blocks)])
            vectors = np.concatenate(blocks, dtype=np.float32) if blocks else np.zeros(0)
            self._by_rev = {
                one.rev: vectors[starts[at] : starts[at + 1]] for at, one in enumerate(lessons)
            }
            row_of = {one.path: at for at, one in enumerate(lessons)}
            self._table = _Table(lessons, row_of, vectors, starts[:-1])

    def _embed(self, batch: list[LessonInfo]) -> dict[str, Any]:
        lessons = (self._read(info.path) for info in batch)
        texts = {lesson.rev: passages(lesson) for lesson in lessons if lesson}
        vectors = embed(self._model, [text for group in texts.values() for text in group])
        found = {}
        for rev, group in texts.items():
            found[rev], vectors = vectors[: len(group)], vectors[len(group) :]
        self._cache.save(found)
        return found

    def rank(self, query: str, limit: int, filters: Filters) -> list[Match]:
        import numpy as np

        table = self._table
        by_text = {m.path: m for m in self._text.rank(query, max(limit, _CANDIDATES), filters)}
        asked = focus(query)
        if not table.lessons or not any(map(str.isalpha, asked)):
            return list(by_text.values())[: max(limit, 0)]
        cosines = np.maximum.reduceat(table.vectors @ embed(self._model, [asked])[0], table.starts)
        paths = list(by_text)
        for at in np.argsort(-cosines):
            if cosines[at] < weights.RELATED_COSINE or len(paths) >= len(by_text) + max(
                limit, _CANDIDATES
            ):
                break
            if table.lessons[at].path not in by_text and filters.allows(table.lessons[at]):
                paths.append(table.lessons[at].path)
        best_text = max([weights.FAIR_TEXT_SCORE, *(match.score for match in by_text.values())])
        from_log = is_log(query)
        matches = []
        for path in paths:
            text = by_text.get(path, Match(path, 0.0))
            cosine = max(0.0, float(cosines[table.row_of[path]])) if path in table.row_of else 0.0
            score = text.score / best_text + cosine * (
                weights.MEANING_IN_LOGS if from_log else weights.MEANING
            )
            # Any two logs are near in meaning, and so are two faults of one kind: words must agree.
            vouched = (
                cosine > weights.SURE_COSINE
                and text.score >= weights.FAIR_TEXT_SCORE
                and not from_log
            )
            matches.append(replace(text, score=score, strong=text.strong or vouched))
        return sorted(matches, key=lambda match: (-match.score, match.path))[: max(limit, 0)]
