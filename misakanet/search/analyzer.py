"""Text to terms, alike for lessons and queries.

A spaced word becomes its stem. A run of Chinese, Japanese, Korean or Thai stays whole here: the
index holds its character pairs, and the query side cuts it into words.
"""

import re
import unicodedata
from functools import cache, lru_cache
from itertools import chain
from operator import add

import tantivy

from misakanet.model.patterns import lazy_pattern

_LONGEST_WORD = 80
_FIRST_UNSPACED = "\u0e00"
_ASCII = "0-9A-Za-z"
# Compiling a class takes time in line with its size, so the Han range is never spelled out.
_SPACED = _ASCII + "\xc0-\xd6\xd8-\xf6\xf8-\u058f\u0620-\u0669\u0900-\u0963\u1e00-\u1eff"
_WORD = r"[{0}]+(?:[-_.'][{0}]+)*(?:\+\+|(?<=\b[CcFf])#)?"
_SEPARATOR = lazy_pattern(r"[-_.]")
_HUMP = lazy_pattern(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[0-9]+")
_VERSION = lazy_pattern(r"v?(\d+(?:\.\d+)+)")
# Left out of sequences, so that "the database is locked" reads as "database locked".
GLUE = frozenset(("a", "an", "the", "is", "are", "was", "were", "be", "been", "to", "of"))
_CONTRACTIONS = {"can't": "can_not", "cannot": "can_not", "won't": "will_not"}

Terms = tuple[str, ...]


def words(text: str) -> list[str]:
    """Words and identifiers as written, and runs of unspaced script."""
    if text.isascii():
        return _word_pattern(True).findall(text)
    return _word_pattern(False).findall(unicodedata.normalize("NFKC", text).replace("’", "'"))


@cache
def _word_pattern(ascii_only: bool) -> re.Pattern[str]:
    if ascii_only:
        return re.compile(_WORD.format(_ASCII))
    unspaced = "[^\\W\x00-\u058f\u0620-\u0669\u0900-\u0963\u1e00-\u1eff]+"
    return re.compile(f"{_WORD.format(_SPACED)}|{unspaced}|[\U0001f300-\U0001faff]")


def is_unspaced(term: str) -> bool:
    return term >= _FIRST_UNSPACED and not "\u1e00" <= term < "\u1f00"


@cache
def _stemmer() -> tantivy.TextAnalyzer:
    builder = tantivy.TextAnalyzerBuilder(tantivy.Tokenizer.whitespace())
    return (
        builder.filter(tantivy.Filter.ascii_fold())
        .filter(tantivy.Filter.stemmer("english"))
        .build()
    )


def stems(text: str) -> list[str]:
    """The stem of each word between spaces."""
    return _stemmer().analyze(text.casefold())


def stem(word: str) -> str:
    return "".join(stems(word))


@lru_cache(maxsize=50_000)
def forms(word: str) -> tuple[Terms, Terms]:
    """A word's terms in reading order, and its other spellings.

    `read_timeout` reads as two terms and is also spelled as one. `ReadTimeout` is the reverse.
    """
    if is_unspaced(word):
        return (word,), ()
    return _spaced_forms(word[:_LONGEST_WORD])


def _spaced_forms(word: str) -> tuple[Terms, Terms]:
    lower = word.lower()
    if word.isalpha() and word[1:] == lower[1:] and lower not in GLUE and lower != "cannot":
        return tuple(stems(word)), ()
    if lower in GLUE:
        return (), (lower,)
    if lower in _CONTRACTIONS or "'" in word:
        spelled = _CONTRACTIONS.get(lower) or lower.replace("n't", "_not").removesuffix("'s")
        return _spaced_forms(spelled.replace("'", "_"))[0] if spelled else (), ()
    if version := _VERSION.fullmatch(lower):
        numbers = version[1].split(".")
        return (version[1],), (".".join(numbers[:2]),) if numbers[2:] else ()
    parts = [part for part in _SEPARATOR.split(word) if part]
    others = [hump for part in parts for hump in humps(part)]
    others += (_SEPARATOR.sub("", name) for name in word.split(".") if _SEPARATOR.search(name))
    if "." in word:
        others += _VERSION.findall(lower)
        others.append("".join(parts))
    in_order = stems(" ".join(part for part in parts if part.lower() not in GLUE))
    return tuple(in_order), tuple(stems(" ".join(others))) if others else ()


def humps(name: str) -> list[str]:
    """The words inside `camelCase` or `name123`. Nothing for a plain word or a hash."""
    found = _HUMP.findall(name) if name.isascii() else []
    if len(found) < 2 or sum(hump.isdigit() for hump in found) > 2:
        return []
    return [hump for hump in found if len(hump) > 1]


def analyze(text: str) -> tuple[list[str], list[str]]:
    """The terms of a text in reading order, and once each, their other spellings."""
    found = list(map(forms, words(text)))
    in_order = list(chain.from_iterable([pair[0] for pair in found]))
    return in_order, list(dict.fromkeys(chain.from_iterable([pair[1] for pair in found])))


def terms(text: str) -> list[str]:
    return [term for word in words(text) for term in forms(word)[0]]


def pairs(run: str) -> list[str]:
    """The overlapping character pairs of an unspaced run."""
    return list(map(add, run, run[1:])) or [run]


def index_terms(text: str) -> list[str]:
    """Terms joined by spaces, as the index holds them: each unspaced run as its pairs."""
    if text.isascii():
        return text.split()
    found: list[str] = []
    for term in text.split():
        if term >= _FIRST_UNSPACED and is_unspaced(term):
            found += pairs(term)
        else:
            found.append(term)
    return found


def dictionary_words(text: str) -> list[str]:
    """The characters and the jieba words in a text's unspaced runs, once each."""
    runs = "" if text.isascii() else " ".join(filter(is_unspaced, text.split()))
    if not runs:
        return []
    import rjieba

    return sorted({*runs, *rjieba.cut_for_search(runs, False)} - {" "})
