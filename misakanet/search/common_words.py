"""The words that say little, as search terms."""

from functools import cache

from misakanet.failures.common_words import EMPTY, EMPTY_CHINESE, GENERIC, GENERIC_CHINESE
from misakanet.search.analyzer import GLUE, stem, stems


@cache
def empty_words() -> frozenset[str]:
    """Grammar and the wording of questions. They count only when a query has nothing else."""
    return frozenset(stems(EMPTY) + EMPTY_CHINESE.split()) | GLUE


@cache
def generic_words() -> frozenset[str]:
    """Words that any failure might print."""
    return frozenset(stems(GENERIC) + GENERIC_CHINESE.split())


def is_common(word: str) -> bool:
    term = stem(word)
    return term in empty_words() or term in generic_words()
