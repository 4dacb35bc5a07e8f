"""Scores one lesson against a query: BM25 over concepts and zones, and a bonus for word order."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from misakanet.search.analyzer import is_unspaced
from misakanet.search.document import Document
from misakanet.search.query import Query

_TITLE = 3.0
_LABELS = 2.0
_PROBLEM = 1.5
_SATURATION = 1.6
_LENGTH_EFFECT = 0.6
_USUAL_CHARS = 1500
_PHRASE = 0.3
_LOG_PHRASE = 0.5


class Fit(NamedTuple):
    """How a lesson meets a query."""

    score: float
    held: dict[str, float]
    """For each concept that the lesson holds, the share of its best spelling."""
    stressed: dict[str, float]
    """Likewise, but scaled by how much of the lesson is about it."""
    adjacent: set[tuple[str, str]]
    """Neighbours in the query that are neighbours in the lesson too."""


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
        self._phrases = [(term, set(term.split())) for term in spaced if " " in term]
        self._words = {word for term in spaced for word in term.split()}
        self._neighbours = {pair: _phrase(*pair) for line in query.lines for pair in pairwise(line)}

    def fit(self, document: Document) -> Fit:
        concepts = self._query.concepts
        held: dict[str, float] = {}
        amounts: dict[str, float] = {}
        for spelling, count in self._counts(document).items():
            for term, share in self._meanings.get(spelling, ()):
                amounts[term] = amounts.get(term, 0) + count * share
                if share > held.get(term, 0):
                    held[term] = share
        stressed = {term: held[term] * n / (n + _SATURATION) for term, n in amounts.items()}
        score = sum(concepts[term].weight * stress for term, stress in stressed.items())
        adjacent = set()
        bonus = _LOG_PHRASE if self._query.is_log else _PHRASE
        for pair, phrase in self._neighbours.items():
            first, second = pair
            if (first in held or first not in concepts) and (
                second in held or second not in concepts
            ):
                if phrase in document.title or phrase in document.body:
                    adjacent.add(pair)
                    if first in held and second in held:
                        score += bonus * min(concepts[first].weight, concepts[second].weight)
        return Fit(score, held, stressed, adjacent)

    def _counts(self, document: Document) -> dict[str, float]:
        """How often the lesson uses each spelling, weighted by zone."""
        length = 1 - _LENGTH_EFFECT + _LENGTH_EFFECT * len(document.body) / _USUAL_CHARS
        counts: dict[str, float] = {}
        for zone, weight in zip(document, (_TITLE, _LABELS, _PROBLEM, 1 / length), strict=True):
            found = Counter(filter(self._words.__contains__, zone.split()))
            for phrase, parts in self._phrases:
                if parts <= found.keys() and (count := zone.count(f" {phrase} ")):
                    found[phrase] = count
            if not zone.isascii():
                for run in filter(zone.__contains__, self._runs):
                    found[run] = zone.count(run)
            for spelling, count in found.items():
                counts[spelling] = counts.get(spelling, 0) + count * weight
        return counts


def _phrase(first: str, second: str) -> str:
    """Two terms as they would stand in a zone."""
    left, right = ("" if is_unspaced(term) else " " for term in (first, second))
    return f"{left}{first}{left or right}{second}{right}"
