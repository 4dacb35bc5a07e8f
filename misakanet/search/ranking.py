"""Scores one lesson against a query: BM25 over concepts and zones, and a bonus for word order."""

from itertools import pairwise
from typing import NamedTuple

from misakanet.search import weights
from misakanet.search.analyzer import is_unspaced
from misakanet.search.common_words import generic_words
from misakanet.search.query import Query
from misakanet.search.stored import Stored


class Fit(NamedTuple):
    """How a lesson meets a query."""

    score: float
    held: dict[str, float]
    """For each concept that the lesson holds, the share of its best spelling."""
    stressed: dict[str, float]
    """Likewise, but scaled by how much of the lesson is about it."""
    quoted: set[str]
    """The terms that have the same neighbour in the lesson as in the query."""
    verbatim: bool
    """Whether the query is the lesson's title, or its most telling line is quoted whole."""


class Scorer:
    """A query, laid out for scoring many lessons."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._meanings: dict[str, list[tuple[str, float]]] = {}
        for concept in query.concepts.values():
            for spelling, share in concept.spellings.items():
                self._meanings.setdefault(spelling, []).append((concept.term, share))
        self._runs = [term for term in self._meanings if is_unspaced(term)]
        spaced = [term for term in self._meanings if not is_unspaced(term)]
        self._phrases = [((term, f" {term} "), set(term.split())) for term in spaced if " " in term]
        self._wanted = {word for term in spaced for word in term.split()}
        # In one order, so that every node adds the same numbers alike.
        self._words = sorted(self._wanted)
        self._message = _message(query)
        self._neighbours = [
            ({term for term in pair if term in query.concepts}, _phrase(*pair))
            for pair in dict.fromkeys(pair for line in query.lines for pair in pairwise(line))
        ]

    def fit(self, lesson: Stored) -> Fit:
        concepts, document = self._query.concepts, lesson.document
        counts = self._counts(lesson)
        held: dict[str, float] = {}
        amounts: dict[str, float] = {}
        for spelling, count in counts.items():
            for term, share in self._meanings.get(spelling, ()):
                amounts[term] = amounts.get(term, 0) + count * share
                if share > held.get(term, 0):
                    held[term] = share
        stressed = {term: held[term] * n / (n + weights.SATURATION) for term, n in amounts.items()}
        score = sum([concepts[term].weight * stress for term, stress in stressed.items()])
        quoted: set[str] = set()
        bonus = weights.LOG_PHRASE if self._query.is_log else weights.PHRASE
        present = counts.keys()
        for needed, phrase in self._neighbours:
            if (
                needed
                and needed <= present
                and (phrase in document.title or phrase in document.body)
            ):
                quoted |= needed
                if len(needed) == 2:
                    score += bonus * min(concepts[term].weight for term in needed)
        verbatim = document.title.startswith(self._query.as_title) or (
            bool(self._message) and self._message <= quoted
        )
        return Fit(score * (weights.VERBATIM if verbatim else 1), held, stressed, quoted, verbatim)

    def _counts(self, lesson: Stored) -> dict[str, float]:
        """How often the lesson uses each spelling, weighted by zone."""
        title, labels, problem, body = lesson.document
        length = 1 - weights.LENGTH_EFFECT + weights.LENGTH_EFFECT * len(body) / weights.USUAL_CHARS
        shares = (weights.TITLE, weights.LABELS, weights.PROBLEM, 1 / max(length, weights.SHORTEST))
        counts: dict[str, float] = {}
        for zone, weight in zip(lesson.counts(self._wanted), shares, strict=True):
            for word in filter(zone.__contains__, self._words):
                counts[word] = counts.get(word, 0) + zone[word] * weight
        present, whole = counts.keys(), lesson.whole
        sought = [spelled for spelled, parts in self._phrases if parts <= present]
        if not whole.isascii():
            # Looking for one character is many times faster than looking for two.
            sought += [(run, run) for run in self._runs if run[0] in whole and run[-1] in whole]
        for spelling, text in sought:
            if text in whole:
                counts[spelling] = (
                    title.count(text) * shares[0]
                    + labels.count(text) * shares[1]
                    + problem.count(text) * shares[2]
                    + body.count(text) * shares[3]
                )
        return counts


def _message(query: Query) -> set[str]:
    """The lasting terms of a log's most telling line, unless any failure could print them."""
    line = query.lines[0] if query.is_log and query.lines else []
    terms = {term for term in line if term in query.concepts and query.concepts[term].need}
    return terms if len(terms) > 1 and terms - generic_words() else set()


def _phrase(first: str, second: str) -> str:
    """Two terms as they would stand in a zone."""
    left, right = ("" if is_unspaced(term) else " " for term in (first, second))
    return f"{left}{first}{left or right}{second}{right}"
