"""What the index knows about a term: how rare it is, and what it may be a typo of."""

import math
import weakref
from collections.abc import Callable
from functools import lru_cache, partial

import tantivy

from misakanet.model.text import shared_length
from misakanet.search import weights
from misakanet.search.analyzer import is_unspaced, pairs, stem
from misakanet.search.common_words import empty_words, generic_words
from misakanet.search.stored import StoredLessons

TEXT = "text"
"""Stems and character pairs, with their counts."""
WORDS = "words"
"""The jieba words and single characters of unspaced text."""
FACETS = "facets"
"""What filters test."""
KINDS = frozenset(("lesson", "reference", "skill"))

_MOST_RECOUNTED = 2000


class Vocabulary:
    """Term statistics of one snapshot of the index."""

    def __init__(self, searcher: tantivy.Searcher, schema: tantivy.Schema) -> None:
        self.searcher, self._schema = searcher, schema
        self.stored = StoredLessons(searcher)
        self.size = searcher.num_docs
        self.entries = sum(searcher.doc_freq(FACETS, f"kind:{kind}") for kind in KINDS)
        """Unlike `size`, this counts replaced lessons until their segment is merged."""
        self.postings = lru_cache(maxsize=50_000)(searcher.doc_freq)
        # Its own bound methods would make a cycle, which keeps each replaced snapshot in memory.
        weak = weakref.proxy(self)
        self.frequency: Callable[[str, str], int] = (
            self.postings
            if self.entries == self.size
            else lru_cache(50_000)(partial(Vocabulary._live_postings, weak))
        )
        self.term_rarity = lru_cache(maxsize=50_000)(partial(Vocabulary._term_rarity, weak))
        self.corrections = lru_cache(maxsize=1000)(partial(Vocabulary._corrections, weak))

    def _live_postings(self, field: str, term: str) -> int:
        """Leaves out replaced lessons, so that scores don't depend on a node's history."""
        count = self.postings(field, term)
        if not 0 < count <= _MOST_RECOUNTED:
            return count * self.size // max(1, self.entries)
        query = tantivy.Query.term_query(self._schema, field, term, "basic")
        return int(self.searcher.search(query, 1).count)  # type: ignore[attr-defined]

    def keys(self, term: str) -> list[tuple[str, str]]:
        """The fields and entries of the index that a lesson with this term or phrase has."""
        found = []
        for word in term.split():
            if not is_unspaced(word):
                found.append((TEXT, word))
            elif len(word) == 1:
                found.append((WORDS, word))
            else:
                found += [(TEXT, pair) for pair in pairs(word)]
        return found

    def lessons_with(self, term: str) -> float:
        """How many lessons hold a term. For a phrase, an estimate."""
        counts = [self.frequency(*key) for key in self.keys(term)]
        least = min(self.size, *counts)
        return least / 3 if " " in term else least

    def is_word(self, characters: str) -> bool:
        return self.frequency(WORDS, characters) > 0

    def rarity(self, term: str, lessons: float, is_ordinary: bool = False) -> float:
        """Inverse document frequency, on one scale for stores of any size."""
        is_common = term in generic_words() or term in empty_words()
        prior = weights.PRIOR_LESSONS * (
            weights.GENERIC_SHARE if is_common else weights.ORDINARY_SHARE * is_ordinary
        )
        share = (min(lessons, self.size) + prior) / (self.size + weights.PRIOR_LESSONS)
        if share < weights.RAREST_SHARE:
            return -math.log(2 * weights.RAREST_SHARE) + 0.7 * (1 - share / weights.RAREST_SHARE)
        return max(0.05, -math.log(share + weights.RAREST_SHARE))

    def _term_rarity(self, term: str) -> float:
        return self.rarity(term, max(1, self.frequency(TEXT, term)))

    def _corrections(self, term: str) -> list[str]:
        """The most used term that is one slip of the hand away, or else the two run together."""
        near = [known for known, _ in self.searcher.terms_with_prefix(TEXT, term[:3])]
        for at in range(3):
            near.append(term[:at] + term[at + 1 :])
            near.append(term[:at] + term[at + 1] + term[at] + term[at + 2 :])
            for letter in "aeiou" + term[at - 1]:
                near += [term[:at] + letter + term[at:], term[:at] + letter + term[at + 1 :]]
        fits = [(self.frequency(TEXT, known), known) for known in near if _is_slip(term, known)]
        count, best = max(fits, default=(0, ""))
        if count:
            return [best]
        cuts = ((stem(term[:at]), term[at:]) for at in range(3, len(term) - 2))
        return [" ".join(cut) for cut in cuts if all(self.frequency(TEXT, part) for part in cut)]


def _is_slip(typed: str, known: str) -> bool:
    if len(known) < 4 or len(known) - len(typed) > 1 or len(typed) - len(known) > 5:
        return False
    at = shared_length(typed, known)
    if at == min(len(typed), len(known)):
        # A typo in the ending keeps the stemmer from removing it.
        return abs(len(typed) - len(known)) == 1 or len(known) >= 6
    return (
        typed[at + 1 :] in (known[at + 1 :], known[at:])
        or typed[at:] == known[at + 1 :]
        or typed[at:] == known[at + 1 : at + 2] + known[at] + known[at + 2 :]
    )
