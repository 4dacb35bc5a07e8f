"""Whether a lesson very likely answers a query, or only shares words with it.

The two formulas are logistic regressions, which benchmarks/fit_grader.py fits. They judge each
lesson alone, because a lead over the next hit would vanish whenever that is a translation.
"""

from collections.abc import Iterable
from math import log, log1p

from misakanet.search import weights
from misakanet.search.common_words import generic_words
from misakanet.search.query import Concept, Query
from misakanet.search.ranking import Fit


def is_strong(query: Query, fit: Fit, store_size: int) -> bool:
    found = evidence(query, fit)
    if isinstance(found, bool):
        return found
    coefficients, bar = (
        (weights.LOG_COEFFICIENTS, weights.LOG_BAR)
        if query.is_log
        else (weights.QUESTION_COEFFICIENTS, weights.QUESTION_BAR)
    )
    total = sum(each * feature for each, feature in zip(coefficients, found, strict=True))
    return total > bar + weights.CHANCE * log(max(1, store_size / 500))


def evidence(query: Query, fit: Fit) -> bool | tuple[float, ...]:
    """The grade if a rule settles it, and otherwise the features for the query's formula."""
    specific = [query.concepts[term] for term in fit.held if term not in generic_words()]
    if not specific or not any(query.lines):
        return False
    concepts = _concepts(query, (term for line in query.lines for term in line))
    stress = sum(c.weight * fit.stressed.get(c.term, 0) for c in concepts)
    if not query.is_log:
        return stress / _asked(concepts, fit), log1p(fit.score)
    if any(_is_quoted(_concepts(query, line), fit) for line in query.lines):
        return True
    if not _meets_the_message(concepts, fit):
        return False
    asked = _asked(concepts, fit, weights.WORST_MISS)
    quoted = sum(c.weight for c in concepts if c.term in fit.quoted)
    topic = sum(c.weight * fit.stressed[c.term] ** 2 for c in specific)
    return stress / asked, quoted / asked, log1p(topic)


def _meets_the_message(concepts: list[Concept], fit: Fit) -> bool:
    """Whether the lesson has some of what sets this failure apart, and not only its library."""
    specific = [c for c in concepts if c.term not in generic_words()]
    message = {c.term for c in specific if c.need == 1}
    met = sum(c.weight for c in specific if c.term in fit.held)
    return met >= weights.LEAST_SPECIFIC and not (message and message.isdisjoint(fit.held))


def _is_quoted(line: list[Concept], fit: Fit) -> bool:
    """Whether the lesson holds this line nearly word for word, and the line says something."""
    quoted = [c for c in line if c.term in fit.quoted]
    telling = sum(c.weight for c in quoted if c.term not in generic_words())
    share = sum(c.weight for c in quoted) / _asked(line, fit, weights.WORST_MISS)
    return telling >= weights.QUOTED_WEIGHT and share >= weights.QUOTED_SHARE


def _concepts(query: Query, terms: Iterable[str]) -> list[Concept]:
    return [query.concepts[term] for term in dict.fromkeys(terms) if term in query.concepts]


def _asked(concepts: list[Concept], fit: Fit, worst_miss: float = 10.0) -> float:
    """The weight that the lesson meets, and the weight that it ought to meet and doesn't."""
    total = 0.01
    for concept in concepts:
        met = min(1.0, fit.held.get(concept.term, 0) / 0.9)
        total += concept.weight * met + min(concept.weight, worst_miss) * concept.need * (1 - met)
    return total
