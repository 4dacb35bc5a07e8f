"""Whether a lesson very likely answers a query, or only shares words with it.

The two formulas are logistic regressions on the tuning queries, in stores of 1 to 370 lessons.
They look at one lesson alone, since a margin over the next would vanish beside a translation.
"""

from collections.abc import Iterable
from math import log, log1p

from misakanet.search.common_words import generic_words
from misakanet.search.query import Concept, Query
from misakanet.search.ranking import Fit

# A word that no lesson has is often a name or an ornament, so its absence counts only so far.
_WORST_MISS = 4.0
_LEAST_SPECIFIC = 2.5
_QUOTED_SHARE = 0.8
_QUOTED_WEIGHT = 5.0


def is_strong(query: Query, fit: Fit, store_size: int) -> bool:
    specific = [query.concepts[term] for term in fit.held if term not in generic_words()]
    if not specific or not any(query.lines):
        return False
    concepts = _concepts(query, (term for line in query.lines for term in line))
    stress = sum(c.weight * fit.stressed.get(c.term, 0) for c in concepts)
    # The more lessons there are, the better the best chance match is.
    luck = 0.15 * log(max(1, store_size / 500))
    if not query.is_log:
        return 10.8 * stress / _asked(concepts, fit) + 4.6 * log1p(fit.score) > 13.2 + luck
    if any(_is_quoted(_concepts(query, line), fit) for line in query.lines):
        return True
    if not _meets_the_message(concepts, fit):
        return False
    asked = _asked(concepts, fit, _WORST_MISS)
    quoted = sum(c.weight for c in concepts if c.term in fit.quoted)
    topic = sum(c.weight * fit.stressed[c.term] ** 2 for c in specific)
    return (8.8 * stress + 3.9 * quoted) / asked + 3.3 * log1p(topic) > 10.3 + luck


def _meets_the_message(concepts: list[Concept], fit: Fit) -> bool:
    """Whether the lesson has some of what sets this failure apart, and not only its library."""
    specific = [c for c in concepts if c.term not in generic_words()]
    message = {c.term for c in specific if c.need == 1}
    met = sum(c.weight for c in specific if c.term in fit.held)
    return met >= _LEAST_SPECIFIC and not (message and message.isdisjoint(fit.held))


def _is_quoted(line: list[Concept], fit: Fit) -> bool:
    """Whether the lesson holds this line nearly word for word, and the line says something."""
    quoted = [c for c in line if c.term in fit.quoted]
    telling = sum(c.weight for c in quoted if c.term not in generic_words())
    share = sum(c.weight for c in quoted) / _asked(line, fit, _WORST_MISS)
    return telling >= _QUOTED_WEIGHT and share >= _QUOTED_SHARE


def _concepts(query: Query, terms: Iterable[str]) -> list[Concept]:
    return [query.concepts[term] for term in dict.fromkeys(terms) if term in query.concepts]


def _asked(concepts: list[Concept], fit: Fit, worst_miss: float = 10.0) -> float:
    """The weight that the lesson meets, and the weight that it ought to meet and doesn't."""
    total = 0.01
    for concept in concepts:
        met = min(1.0, fit.held.get(concept.term, 0) / 0.9)
        total += concept.weight * met + min(concept.weight, worst_miss) * concept.need * (1 - met)
    return total
