"""The reference ranker: rank-bm25 over jieba words, with no index. It is the baseline."""

import logging
import math
import warnings
from collections import Counter
from collections.abc import Iterable
from functools import cache
from typing import Any

from misakanet.errors import MissingExtra
from misakanet.failures.excerpt import focus
from misakanet.model.lesson import Lesson
from misakanet.model.text import encodable, fold_case
from misakanet.search.common_words import is_common
from misakanet.search.engine import Filters, Match

_STRONG_SHARE = 0.75


class PlainEngine:
    """Reads every lesson each time it is made."""

    def __init__(self, lessons: Iterable[Lesson]) -> None:
        _, okapi = _libraries()
        self._lessons = list(lessons)
        texts = [_words(" ".join([one.title, *one.tags, one.body])) for one in self._lessons]
        self._bm25 = okapi(texts) if any(texts) else None
        if self._bm25:
            # Okapi's own idf is zero or less for any match in a store of one or two.
            counts = Counter(word for text in texts for word in set(text))
            self._bm25.idf = {word: self._idf(count) for word, count in counts.items()}

    def _idf(self, count: int) -> float:
        return math.log(1 + (len(self._lessons) - count + 0.5) / (count + 0.5))

    def rank(self, query: str, limit: int, filters: Filters) -> list[Match]:
        if self._bm25 is None:
            return []
        words = _words(focus(query))
        scores = self._bm25.get_scores(words)
        found = [
            at for at, one in enumerate(self._lessons) if scores[at] > 0 and filters.allows(one)
        ]
        found.sort(key=lambda at: (-scores[at], self._lessons[at].path))
        telling = {w: self._bm25.idf.get(w, self._idf(0)) for w in words if not is_common(w)}
        matches = []
        for at in found[: max(limit, 0)]:
            met = sum(idf for word, idf in telling.items() if word in self._bm25.doc_freqs[at])
            strong = met > _STRONG_SHARE * sum(telling.values())
            matches.append(Match(self._lessons[at].path, float(scores[at]), strong))
        return matches


def _words(text: str) -> list[str]:
    tokenizer, _ = _libraries()
    words = tokenizer.cut_for_search(fold_case(encodable(text)))
    return [word for word in words if any(map(str.isalnum, word))]


@cache
def _libraries() -> tuple[Any, Any]:
    try:
        with warnings.catch_warnings(action="ignore"):
            import jieba
            from rank_bm25 import BM25Okapi
    except ImportError:
        raise MissingExtra("The plain engine", "plain") from None
    jieba.setLogLevel(logging.CRITICAL)
    tokenizer = jieba.Tokenizer()
    # `initialize` would unmarshal a cache from the shared temp folder, and is hardly faster.
    tokenizer.FREQ, tokenizer.total = tokenizer.gen_pfdict(tokenizer.get_dict_file())
    tokenizer.initialized = True
    return tokenizer, BM25Okapi
