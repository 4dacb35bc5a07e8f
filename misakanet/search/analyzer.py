"""Text to terms, alike for lessons and queries.

A spaced word becomes its stem. A run of Chinese, Japanese, Korean or Thai stays whole here: the
index holds its character pairs, and the query side cuts it into words.
"""

import re
from collections.abc import Iterable
from functools import cache, lru_cache
from itertools import filterfalse
from operator import add

import tantivy

from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import compatible_form

_LONGEST_WORD = 80
_MOST_KEPT = 60_000
_LONGEST_KEPT = 32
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
    return _word_pattern(False).findall(compatible_form(text).replace("’", "'"))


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


def forms(word: str) -> tuple[Terms, Terms]:
    """A word's terms in reading order, and its other spellings.

    `read_timeout` reads as two terms and is also spelled as one. `ReadTimeout` is the reverse.
    """
    if is_unspaced(word):
        return (word,), ()
    return _spaced_forms(word[:_LONGEST_WORD])


@lru_cache(maxsize=20_000)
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


class _Pieces(dict[str, str]):
    """The terms of what stands between two spaces, such as `(timeout),`. A space follows each, and
    other spellings stand between two newlines.

    Looking a piece up spares the search for its words. Long pieces and unspaced sentences seldom
    come again, so they are not kept.
    """

    def __missing__(self, piece: str) -> str:
        found = ""
        for word in words(piece):
            if word >= _FIRST_UNSPACED and is_unspaced(word):
                found += f"{word} "
            else:
                in_order, others = _spaced_forms(word[:_LONGEST_WORD])
                found += " ".join((*in_order, "\n" + " ".join(others) + "\n" if others else ""))
        if len(piece) <= (_LONGEST_KEPT if piece.isascii() else 3):
            if len(self) >= _MOST_KEPT:
                self.clear()
            self[piece] = found
        return found


_PIECES = _Pieces()


def analyze_joined(text: str) -> tuple[str, str]:
    """`analyze` as two texts. A space ends the first, and other spellings may repeat."""
    parts = "".join(map(_PIECES.__getitem__, text.split())).split("\n")
    return "".join(parts[::2]), " ".join(parts[1::2])


def analyze(text: str) -> tuple[list[str], list[str]]:
    """The terms of a text in reading order, and once each, their other spellings."""
    in_order, others = analyze_joined(text)
    return in_order.split(), list(dict.fromkeys(others.split()))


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


def index_text(text: str) -> tuple[str, list[str]]:
    """`index_terms` in any order and joined, which is quicker, and the text's unspaced runs."""
    if text.isascii():
        return text, []
    every = text.split()
    found, runs = list(filter(str.isascii, every)), []
    for term in filterfalse(str.isascii, every):
        if is_run := is_unspaced(term):
            runs.append(term)
        if not is_run or len(term) == 1:
            found.append(term)
    return " ".join([*found, _all_pairs(runs)]), runs


def _all_pairs(runs: list[str]) -> str:
    """The character pairs of these runs, with a space after each. It makes no object for a pair."""
    firsts, seconds = "".join([run[:-1] for run in runs]), "".join([run[1:] for run in runs])
    data = bytearray(" ".encode("utf-32-le") * 3 * len(firsts))
    characters = memoryview(data).cast("I")
    characters[0::3] = memoryview(firsts.encode("utf-32-le")).cast("I")
    characters[1::3] = memoryview(seconds.encode("utf-32-le")).cast("I")
    return data.decode("utf-32-le")


def dictionary_words(runs: Iterable[str]) -> set[str]:
    """The characters and the jieba words in some unspaced runs."""
    if not (text := " ".join(set(runs))):
        return set()
    import rjieba

    return {*text, *rjieba.cut_for_search(text, False)} - {" "}
