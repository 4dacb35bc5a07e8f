"""Cuts unspaced query text into words without loading jieba's dictionary.

The words that jieba found in the lessons are in the index, and the glossary knows more.
"""

from misakanet.search.common_words import empty_words, generic_words
from misakanet.search.glossary import Glossary
from misakanet.search.vocabulary import TEXT, Vocabulary

_LONGEST_WORD = 4


def segment(run: str, vocabulary: Vocabulary, glossary: Glossary) -> list[str]:
    """The cheapest cut. A known word costs less than its characters do one by one."""
    best: list[tuple[float, list[str]]] = [(0.0, [])] * (len(run) + 1)
    for start in reversed(range(len(run))):
        costs = {run[start]: 0.8 if run[start] in empty_words() else 1.2}
        for end in range(start + 2, min(start + _LONGEST_WORD, len(run)) + 1):
            word = run[start:end]
            if word in empty_words() or word in generic_words():
                costs[word] = 0.95
            elif vocabulary.is_word(word):
                costs[word] = 1.0 if len(word) == 2 else 1.95
            elif len(word) == 2 and empty_words().isdisjoint(word):
                costs[word] = 1.7 if vocabulary.frequency(TEXT, word) else 2.3
        for word in glossary.starting(run[start]):
            if run.startswith(word, start):
                costs[word] = min(costs.get(word, 9), 0.9 if word[1:] else 1.1)
        cost, word = min((cost + best[start + len(word)][0], word) for word, cost in costs.items())
        best[start] = (cost, [word, *best[start + len(word)][1]])
    return best[0][1]
