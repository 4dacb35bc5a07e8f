"""The persistent BM25 index. tantivy finds the candidates, and ranking.py orders them."""

import math
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import tantivy

from misakanet.errors import MisakaError
from misakanet.model.lesson import DEFAULT_DOMAIN, Lesson
from misakanet.model.text import encodable, fold_case
from misakanet.search import weights
from misakanet.search.analyzer import analyze, index_terms, is_unspaced
from misakanet.search.common_words import empty_words, generic_words
from misakanet.search.document import Document, document_of
from misakanet.search.engine import Filters, Match
from misakanet.search.glossary import Glossary, load_glossary
from misakanet.search.grading import is_strong
from misakanet.search.query import Query, parse
from misakanet.search.ranking import Fit, Scorer
from misakanet.search.vocabulary import FACETS, KINDS, TEXT, WORDS, Vocabulary

if TYPE_CHECKING:
    from misakanet.failures.diagnosis import Failure

VERSION = "4"
"""Changes whenever the schema or the analysis does."""

_WRITER_BYTES = 64_000_000
_CANDIDATES = 30
_SMALL_STORE = 100
"""Up to this size every match is scored, so that tantivy's order of ties cannot show."""
_SEARCH_POSTINGS = 120_000
_SIMILAR_POSTINGS = 20_000
_SIMILAR_TERMS = 60

_UNWRITABLE = ("ReadOnlyFilesystem", "Read-only", "StorageFull", "No space", "LockBusy")
# Windows words its errors in the user's language, so its codes for a file in use are listed.
_IN_USE = ("(os error 5)", "(os error 32)", "code: 32,") if sys.platform == "win32" else ()
_DENIED = ("PermissionDenied", "denied", *_IN_USE)

Boosts = dict[tuple[str, str], float]


class _Candidate(NamedTuple):
    path: str
    fit: Fit
    document: Document
    errors: bytes


class Entry(NamedTuple):
    """A lesson, analysed for the index. Any process can make one."""

    path: str
    zones: bytes
    errors: bytes
    text: str
    words: str
    facets: list[str]


class IndexDamaged(MisakaError):
    """The index cannot be read. It is only a cache: delete it and build it again."""


class TextIndex:
    """Lessons by their words, in `folder` or else in memory. One process writes at a time."""

    def __init__(self, folder: Path | None) -> None:
        self.glossary: Glossary = load_glossary(None)
        self._folder = folder
        self._schema = _schema()
        if folder is not None:
            folder.mkdir(parents=True, exist_ok=True)
            if not (folder / "meta.json").exists() and any(folder.glob("*.idx")):
                raise self._damaged("meta.json is missing")
        with self._guard():
            self._index = tantivy.Index(self._schema, None if folder is None else str(folder))
            # By default a thread would reopen the index behind our back.
            self._index.config_reader("manual")
            self._vocabulary = Vocabulary(self._index.searcher(), self._schema)

    def update(self, added: Iterable[Lesson], removed: Iterable[str]) -> None:
        """Remove paths, then add or replace lessons, all in one commit."""
        self.write(map(entry_of, added), removed)

    def write(self, added: Iterable[Entry], removed: Iterable[str]) -> None:
        """`update`, for lessons that are analysed already."""
        with self._guard():
            writer = self._index.writer(_WRITER_BYTES, 1)
            # A killed writer leaves files whose names this commit may need.
            writer.garbage_collect_files()
        try:
            self.reload()
            searcher, written = self._vocabulary.searcher, set()
            for path in removed:
                with self._guard():
                    writer.delete_documents_by_term("path", _path_key(path))
            for entry in added:
                key = _path_key(entry.path)
                with self._guard():
                    # Each deletion is tried on every segment, which a first build need not pay for.
                    if key in written or searcher.doc_freq("path", key):
                        writer.delete_documents_by_term("path", key)
                    writer.add_document(_stored(key, entry))
                written.add(key)
            with self._guard():
                writer.commit()
        finally:
            # Also frees the writer's lock, which a traceback would otherwise keep alive.
            with self._guard():
                writer.wait_merging_threads()
        self.reload()

    def reload(self) -> None:
        """See what other processes have committed."""
        with self._guard():
            self._index.reload()
            self._vocabulary = Vocabulary(self._index.searcher(), self._schema)

    def count(self) -> int:
        return self._vocabulary.size

    def rank(
        self, query: str, limit: int, filters: Filters, failure: "Failure | None" = None
    ) -> list[Match]:
        """A log is graded as the `failure` that it shows. Without one, that is read from it."""
        if not self.count():
            return []
        parsed, found = self._candidates(query, limit, filters)
        best = found[0].fit.score if found else 0.0
        matches = [
            Match(path, fit.score, fit.verbatim or self._is_likely(parsed, fit, best))
            for path, fit, _, _ in found
        ]
        if failure or parsed.is_log:
            matches = self._as_failure(query, failure, parsed, found, matches)
        return matches[: max(limit, 0)]

    def _is_likely(self, query: Query, fit: Fit, best: float) -> bool:
        return fit.score >= best * weights.STRONG_SHARE and is_strong(query, fit, self.count())

    def _as_failure(
        self,
        log: str,
        failure: "Failure | None",
        query: Query,
        found: list[_Candidate],
        by_words: list[Match],
    ) -> list[Match]:
        """The matches, graded anew by the errors that each lesson knows."""
        from misakanet.failures.comparison import SAME
        from misakanet.failures.diagnosis import diagnose_paste
        from misakanet.failures.known_errors import KnownErrors
        from misakanet.search.failure_grading import FailureGrader

        if not (failure := failure or diagnose_paste(log)).is_error:
            return by_words
        grader = FailureGrader(failure, query)
        matches: list[Match] = []
        for (path, fit, document, errors), match in zip(found, by_words, strict=True):
            if not document.title.startswith(query.as_title):
                with self._guard():
                    known = KnownErrors.from_bytes(errors)
                grade = grader.grade(known, document, fit, match.strong)
                # One that knows the error passes all that only share words, but no strong first.
                lift = grade.closeness[0] >= SAME or (grade.strong and not matches)
                match = Match(path, fit.score + lift * by_words[0].score, *grade)
            matches.append(match)
        return sorted(matches, key=lambda match: (-match.score, match.path))

    def fits(self, query: str, limit: int, filters: Filters) -> tuple[Query, list[tuple[str, Fit]]]:
        """The parsed query, and the paths of the lessons that fit it best, each with its fit."""
        parsed, found = self._candidates(query, limit, filters)
        return parsed, [(each.path, each.fit) for each in found[: max(limit, 0)]]

    def _candidates(
        self, query: str, limit: int, filters: Filters
    ) -> tuple[Query, list[_Candidate]]:
        vocabulary = self._vocabulary
        with self._guard():
            parsed = parse(encodable(query), vocabulary, self.glossary)
            boosts = _search_boosts(parsed, vocabulary)
            wanted = self._any_of(boosts, vocabulary, _SEARCH_POSTINGS)
            depth = vocabulary.size if vocabulary.size <= _SMALL_STORE else _CANDIDATES
            allowed = self._narrowed(wanted, filters, vocabulary)
            best = _best(vocabulary, allowed, max(limit, depth))
            found = [vocabulary.stored.at(address) for _, address in best]
        scorer = Scorer(parsed)
        candidates = []
        for each in found:
            if (fit := scorer.fit(each)).score > 0:
                candidates.append(_Candidate(_path_from(each.key), fit, each.document, each.errors))
        return parsed, sorted(candidates, key=lambda each: (-each.fit.score, each.path))

    def similar(self, lesson: Lesson, limit: int) -> list[Match]:
        """The other lessons that share most of this one's telling words."""
        vocabulary = self._vocabulary
        with self._guard():
            words = self._telling_words(lesson).items()
            boosts = {(TEXT, term): w for term, w in words if vocabulary.frequency(TEXT, term)}
            best = sorted(boosts, key=boosts.__getitem__, reverse=True)[:_SIMILAR_TERMS]
            wanted = self._any_of({key: boosts[key] for key in best}, vocabulary, _SIMILAR_POSTINGS)
            found = _top(vocabulary, wanted, limit + 1)
        # A domain helps to order the neighbours, but alone it makes none.
        telling = {term for _, term in best} - _zone_terms(lesson.domain)
        return [
            Match(path, score)
            for score, path, entry in found
            if path != lesson.path and _holds_any(entry, telling)
        ][:limit]

    def likeness(self, one: Lesson, other: Lesson) -> float:
        """From 0 to 1: the cosine of their telling words. One word, in no title, is chance."""
        with self._guard():
            a, b = (self._telling_words(lesson) for lesson in (one, other))
        shared = (a.keys() & b.keys()) - _zone_terms(DEFAULT_DOMAIN)
        telling = shared - generic_words()
        if len(telling) < 2 and telling.isdisjoint(_zone_terms(f"{one.title} {other.title}")):
            return 0.0
        length = math.hypot(*a.values()) * math.hypot(*b.values())
        return sum(a[term] * b[term] for term in shared) / length

    def _telling_words(self, lesson: Lesson) -> dict[str, float]:
        """Its most used terms, each weighted by its rarity in the store."""
        vocabulary = self._vocabulary
        counts = Counter(document_of(lesson).weighted_terms()).most_common(300)
        rarity, empty = vocabulary.term_rarity, empty_words()
        return {term: rarity(term) * n / (n + 1.5) for term, n in counts if term not in empty}

    def _any_of(self, boosts: Boosts, vocabulary: Vocabulary, postings: int) -> tantivy.Query:
        """Lessons with any of the weightiest terms. Time goes with the postings that are read."""
        clauses: list[tuple[tantivy.Occur, tantivy.Query]] = []
        for key in sorted(boosts, key=boosts.__getitem__, reverse=True):
            count = vocabulary.frequency(*key)
            if not count or (count > postings and len(clauses) >= 2):
                continue
            postings -= count
            # tantivy multiplies by its own idf, and the weight already holds ours.
            idf = math.log((vocabulary.entries + 1) / (vocabulary.postings(*key) + 0.5))
            term = tantivy.Query.term_query(self._schema, *key, "freq")
            boosted = tantivy.Query.boost_query(term, boosts[key] / max(idf, 0.01))
            clauses.append((tantivy.Occur.Should, boosted))
        return tantivy.Query.boolean_query(clauses)

    def _narrowed(
        self, wanted: tantivy.Query, filters: Filters, vocabulary: Vocabulary
    ) -> tantivy.Query:
        groups = [[facet] for facet in _facets(filters.domain, filters.tags, filters.scope)]
        # A filter that removes nothing would still keep tantivy from skipping poor matches.
        unwanted = KINDS.difference(filters.kinds)
        if filters.kinds and any(vocabulary.frequency(FACETS, f"kind:{k}") for k in unwanted):
            groups.append([f"kind:{kind}" for kind in filters.kinds])
        for group in groups:
            allowed = tantivy.Query.term_set_query(self._schema, FACETS, group)
            wanted = wanted.and_must_match(tantivy.Query.const_score_query(allowed, 0.0))
        return wanted

    @contextmanager
    def _guard(self) -> Iterator[None]:
        """Turns tantivy's failures, which are ValueErrors and panics, into ours."""
        try:
            yield
        except BaseException as error:
            if not isinstance(error, ValueError) and type(error).__name__ != "PanicException":
                raise
            text = str(error)
            message = f"Cannot write the search index in {self._folder}: {text}"
            if any(sign in text for sign in _DENIED):
                raise PermissionError(message) from None
            if any(sign in text for sign in _UNWRITABLE):
                raise OSError(message) from None
            raise self._damaged(text[:200]) from None

    def _damaged(self, cause: str) -> IndexDamaged:
        return IndexDamaged(f"The search index is damaged ({cause}). Delete {self._folder}.")


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_text_field("path", stored=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("zones", stored=True)
    builder.add_bytes_field("errors", stored=True)
    builder.add_text_field(FACETS, tokenizer_name="raw", index_option="basic")
    builder.add_text_field(TEXT, tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field(WORDS, tokenizer_name="whitespace", index_option="freq")
    # An index of another version then has another schema, and tantivy refuses to open it.
    builder.add_boolean_field(f"version_{VERSION}")
    return builder.build()


def _path_key(path: str) -> str:
    # A file name that is not UTF-8 holds surrogates, which tantivy refuses.
    return path.encode("utf-8", "surrogatepass").decode("latin-1")


def _path_from(key: str) -> str:
    return key.encode("latin-1").decode("utf-8", "surrogatepass")


def _facets(domain: str, tags: Iterable[str], scope: str) -> list[str]:
    labels = [("domain", domain), ("scope", scope), *(("tag", tag) for tag in tags)]
    return [f"{name}:{encodable(fold_case(value))}" for name, value in labels if value]


def entry_of(lesson: Lesson) -> Entry:
    from misakanet.failures.known_errors import known_errors

    document = document_of(lesson)
    return Entry(
        lesson.path,
        document.to_bytes(),
        known_errors(lesson).to_bytes(),
        *document.indexed(),
        [f"kind:{lesson.kind}", *_facets(lesson.domain, lesson.tags, lesson.scope)],
    )


def _stored(key: str, entry: Entry) -> tantivy.Document:
    stored = tantivy.Document()
    stored.add_text("path", key)
    stored.add_bytes("zones", entry.zones)
    stored.add_bytes("errors", entry.errors)
    stored.add_text(TEXT, entry.text)
    stored.add_text(WORDS, entry.words)
    for facet in entry.facets:
        stored.add_text(FACETS, facet)
    return stored


def _zone_terms(text: str) -> set[str]:
    return set(index_terms(" ".join(chain(*analyze(text)))))


def _holds_any(entry: tantivy.Document, wanted: set[str]) -> bool:
    zones = Document.from_bytes(entry["zones"][0])
    # Most neighbours hold a term as it stands, which is found without cutting their text up.
    spelled = (term if is_unspaced(term) and len(term) == 2 else f" {term} " for term in wanted)
    if any(text in zones.body for text in spelled):
        return True
    return not all(wanted.isdisjoint(index_terms(zone)) for zone in zones)


def _search_boosts(query: Query, vocabulary: Vocabulary) -> Boosts:
    boosts: Boosts = {}
    for concept in query.concepts.values():
        for spelling, share in concept.spellings.items():
            keys = vocabulary.keys(spelling)
            for key in keys:
                boosts[key] = max(boosts.get(key, 0), concept.weight * share**2 / len(keys))
    return boosts


def _best(
    vocabulary: Vocabulary, wanted: tantivy.Query, limit: int
) -> list[tuple[float, tantivy.DocAddress]]:
    most = max(1, min(limit, vocabulary.size))
    return vocabulary.searcher.search(wanted, most, count=False).hits


def _top(
    vocabulary: Vocabulary, wanted: tantivy.Query, limit: int
) -> list[tuple[float, str, tantivy.Document]]:
    searcher = vocabulary.searcher
    hits = _best(vocabulary, wanted, limit)
    entries = [(score, searcher.doc(address)) for score, address in hits]
    return [(s, _path_from(entry["path"][0]), entry) for s, entry in entries]
