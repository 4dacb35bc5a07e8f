"""A query as a list of concepts, each with the spellings that a lesson may use for it."""

from collections.abc import Iterator
from typing import NamedTuple

from misakanet.failures import excerpt
from misakanet.failures.tokens import VARIES
from misakanet.model import limits
from misakanet.model.patterns import lazy_pattern
from misakanet.search import weights
from misakanet.search.analyzer import forms, humps, is_unspaced, pairs, stem, stems, terms, words
from misakanet.search.common_words import empty_words, generic_words
from misakanet.search.glossary import Glossary
from misakanet.search.segment import segment
from misakanet.search.vocabulary import Vocabulary

_MOST_CONCEPTS = 80

_CHUNK = lazy_pattern(r"[^\s,;{}，。：；（）]+")
_VALUE = lazy_pattern(r"""^\W*['"`‘]\S*['"`’]\W*$|\w=""")


class Concept(NamedTuple):
    term: str
    weight: float
    """What a perfect match adds to a lesson's score."""
    spellings: dict[str, float]
    """Terms and phrases that stand for it, each with its share of the weight."""
    need: float
    """How much its absence speaks against a lesson: 0 for what is peculiar to one run."""


class Query(NamedTuple):
    concepts: dict[str, Concept]
    lines: list[list[str]]
    """The terms of the question, or of each telling line, in reading order."""
    is_log: bool
    as_title: str
    """How the title zone of a lesson with this very title begins."""


class _Word(NamedTuple):
    term: str
    emphasis: float
    need: float
    written: str = ""
    """Empty for a part or another spelling of a word."""


def parse(text: str, vocabulary: Vocabulary, glossary: Glossary) -> Query:
    is_log = excerpt.is_log(text)
    chosen: dict[str, _Word] = {}
    shared: dict[str, dict[str, float]] = {}
    lines = []
    for line, emphasis, telling in _weighted_lines(text) if is_log else [(text, 1.0, True)]:
        found = list(_words(line, emphasis, is_log, vocabulary, glossary))
        if telling:
            lines.append([word.term for word in found if word.written])
            shared = _shared_spellings(lines[-1], vocabulary, glossary) | shared
        meaningful = [word for word in found if word.term not in empty_words()]
        for word in meaningful if meaningful or is_log else found:
            if word.term not in chosen or word.emphasis > chosen[word.term].emphasis:
                chosen[word.term] = word if telling else word._replace(need=0.0)
    kept = sorted(chosen.values(), key=lambda word: -word.emphasis)[:_MOST_CONCEPTS]
    concepts = {
        word.term: _concept(word, shared.get(word.term, {}), vocabulary, glossary, is_log)
        for word in kept
    }
    as_title = " ".join(["", *terms(text), " "]) if len(text) <= limits.TITLE_CHARS else "\n"
    return Query(concepts, lines, is_log, as_title)


def _weighted_lines(log: str) -> Iterator[tuple[str, float, bool]]:
    telling = excerpt.telling_lines(log)
    for place, line in enumerate(telling):
        yield line, weights.LATER_LINE if place else 1.0, True
    for line in excerpt.commands(log)[:2]:
        yield line, weights.COMMAND, False
    for line in excerpt.context_lines(log):
        if line not in telling:
            yield line, weights.CONTEXT, False


def _words(
    line: str, emphasis: float, is_log: bool, vocabulary: Vocabulary, glossary: Glossary
) -> Iterator[_Word]:
    for chunk in _CHUNK.findall(line):
        varies = bool(VARIES.search(chunk))
        all_written = words(chunk)
        for written in all_written:
            if is_unspaced(written):
                for word in segment(written, vocabulary, glossary):
                    share = 1.0 if word[1:] or not written[1:] else weights.CHARACTER
                    yield _Word(word, emphasis * share, 1.0, word)
                continue
            share, need = 1.0, float(not varies)
            if is_log and written.isdigit():
                # Short numbers count lines and columns. Longer ones may be error codes.
                is_code = len(written) > 2 and not varies
                share, need = 1.0 if is_code else weights.SHORT_NUMBER, 0.0
            elif is_log and varies:
                # Of a path, the last name is the likeliest to be the same elsewhere.
                is_name = written is all_written[-1] and not written[0].isdigit()
                share = weights.NAMED_VALUE if is_name else weights.PARTICULAR
            elif is_log and _VALUE.search(chunk):
                share = weights.NAMED_VALUE
            yield from _forms(written, emphasis * share, need, is_log)


def _forms(written: str, emphasis: float, need: float, is_log: bool) -> Iterator[_Word]:
    in_order, others = forms(written)
    # In `requests.exceptions.ReadTimeout`, the packages say less than the class.
    is_class = is_log and "." in written and written.rpartition(".")[2][:1].isupper()
    for place, term in enumerate(in_order, 1):
        if is_class and place < len(in_order):
            yield _Word(term, emphasis * weights.PACKAGE_NAME, 0.0, written)
        else:
            share = 1.0 if is_class else len(in_order) ** -weights.COMPOUND_DECAY
            yield _Word(term, emphasis * share, need, written)
    for term in others:
        yield _Word(term, emphasis * weights.PART, 0.0)


def _shared_spellings(
    line: list[str], vocabulary: Vocabulary, glossary: Glossary
) -> dict[str, dict[str, float]]:
    """Spellings that stand for several words at once: a phrase's equals, or two words as one."""
    shared: dict[str, dict[str, float]] = {}
    for start, first in enumerate(line[:-1]):
        if is_unspaced(first) or is_unspaced(line[start + 1]):
            continue
        joined = stem(first + line[start + 1])
        if min(len(first), len(joined) - len(first)) > 1 and vocabulary.lessons_with(joined):
            for term in line[start : start + 2]:
                shared.setdefault(term, {})[joined] = weights.TRANSLATION
        for phrase in glossary.starting(first):
            parts = phrase.split()
            if parts[1:] and line[start : start + len(parts)] == parts:
                for term in parts:
                    shared.setdefault(term, {}).update(_equals(phrase, glossary))
    return shared


def _equals(term: str, glossary: Glossary) -> dict[str, float]:
    return {
        other: weights.SYNONYM if is_unspaced(other) == is_unspaced(term) else weights.TRANSLATION
        for other in glossary.equals(term)
    }


def _concept(
    word: _Word, shared: dict[str, float], vocabulary: Vocabulary, glossary: Glossary, is_log: bool
) -> Concept:
    term = word.term
    own = vocabulary.lessons_with(term)
    equals = _equals(term, glossary) if word.need else {}
    others = shared | equals
    if is_unspaced(term) and len(term) > 2:
        for pair in pairs(term):
            halves = {pair: 1.0} | _equals(pair, glossary)
            others = {half: share * weights.HALF_WORD for half, share in halves.items()} | others
    elif word.written.isalnum() and len(in_order := humps(word.written)) > 1:
        others[" ".join(stems(" ".join(in_order)))] = weights.TRANSLATION
    elif word.written and not (own or others or is_log) and len(term) > 4 and term.isalpha():
        others = dict.fromkeys(vocabulary.corrections(term), 1.0)
    counts = {other: vocabulary.lessons_with(other) for other in others}
    # A word is as common as it and its translations are together. Otherwise every word of the
    # store's smaller language would look rare.
    elsewhere = max(
        (n for other, n in counts.items() if others[other] > weights.SYNONYM), default=0
    )
    rarity = vocabulary.rarity(term, own + weights.JOINT * elsewhere, is_ordinary=bool(equals))
    spellings = {term: 1.0} if own else {}
    for other, count in counts.items():
        if count and other != term:
            spellings[other] = others[other] * min(1.0, vocabulary.rarity(other, count) / rarity)
    # A lesson about a failure need not repeat its boilerplate.
    need = word.need * (weights.BOILERPLATE_NEED if is_log and term in generic_words() else 1.0)
    return Concept(term, rarity * word.emphasis, spellings, need)
