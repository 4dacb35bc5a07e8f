"""A query as a list of concepts, each with the spellings that a lesson may use for it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from misakanet.search import excerpt
from misakanet.search.analyzer import forms, humps, is_unspaced, pairs, stem, stems, words
from misakanet.search.common_words import empty_words
from misakanet.search.glossary import Glossary
from misakanet.search.segment import segment
from misakanet.search.vocabulary import Vocabulary

_MOST_CONCEPTS = 80
_TRANSLATION = 0.9
_SYNONYM = 0.6
_TYPO = 0.8
_PART = 0.35
_CHARACTER = 0.4
_INCIDENTAL = 0.4
_COMMAND = 0.7
_CONTEXT = 0.35
_LATER_LINE = 0.75
_JOINT = 0.5

# What differs between two runs of one failure: paths, addresses, hashes and plain numbers.
_PARTICULAR = re.compile(r"[/\\].*[/\\.]|^\W*[/~]|@|\d[.:]\d|[0-9a-f]{7}\d|^\W*\d+[a-z]{0,2}\W*$")
_QUOTED = re.compile(r"""^\W*['"`‘]\S*['"`’]\W*$|\w=|\.\w{1,4}[:(]\d""")


class Concept(NamedTuple):
    term: str
    weight: float
    """What a perfect match adds to a lesson's score."""
    spellings: dict[str, float]
    """Terms and phrases that stand for it, each with its share of the weight."""
    essential: bool
    """False for what may be peculiar to this run, so that a right lesson can lack it."""


class Query(NamedTuple):
    concepts: dict[str, Concept]
    lines: list[list[str]]
    """The terms of the question, or of each telling line, in reading order."""
    is_log: bool


class _Word(NamedTuple):
    term: str
    emphasis: float
    essential: bool
    written: str = ""


def parse(text: str, vocabulary: Vocabulary, glossary: Glossary) -> Query:
    is_log = excerpt.is_log(text)
    concepts: dict[str, Concept] = {}
    lines = []
    for line, emphasis, telling in _weighted_lines(text) if is_log else [(text, 1.0, True)]:
        found = list(_words(line, emphasis, is_log, vocabulary, glossary))
        terms = [word.term for word in found if word.written]
        if telling:
            lines.append(terms)
        shared = _shared_spellings(terms, vocabulary, glossary, is_log)
        wordy = any(word.term not in empty_words() for word in found)
        for word in found:
            if (wordy or is_log) and word.term in empty_words():
                continue
            known = concepts.get(word.term)
            if known is None and len(concepts) >= _MOST_CONCEPTS:
                continue
            if known is None or (word.essential and not known.essential and telling):
                word = word if telling else word._replace(essential=False)
                others = shared.get(word.term, {})
                concepts[word.term] = _concept(word, others, vocabulary, glossary, is_log)
    return Query(concepts, lines, is_log)


def _weighted_lines(log: str) -> Iterator[tuple[str, float, bool]]:
    telling = excerpt.telling_lines(log)
    for place, line in enumerate(telling):
        yield line, _LATER_LINE if place else 1.0, True
    for line in excerpt.commands(log)[:2]:
        yield line, _COMMAND, not telling
    for line in excerpt.context_lines(log):
        if line not in telling:
            yield line, _CONTEXT, False


def _words(
    line: str, emphasis: float, is_log: bool, vocabulary: Vocabulary, glossary: Glossary
) -> Iterator[_Word]:
    """The line's words in order. Those with nothing `written` are other spellings and parts."""
    for chunk in line.split():
        particular = bool(_PARTICULAR.search(chunk) or (is_log and _QUOTED.search(chunk)))
        for written in words(chunk):
            if is_unspaced(written):
                for word in segment(written, vocabulary, glossary):
                    share = 1.0 if word[1:] or not written[1:] else _CHARACTER
                    yield _Word(word, emphasis * share, True, word)
                continue
            weight = emphasis * (_INCIDENTAL if particular and is_log else 1.0)
            if is_log and written.isdigit():
                # Short numbers count lines and columns. Longer ones may be error codes.
                weight = emphasis * (0.8 if len(written) > 2 else 0.1)
            in_order, others = forms(written)
            share = max(1, len(in_order)) ** -0.3
            for place, term in enumerate(in_order, 1):
                is_package = is_log and "." in written and place < len(in_order)
                yield _Word(term, weight * share, not particular and not is_package, written)
            for term in others if in_order or line.strip() == written else ():
                yield _Word(term, weight * _PART, False)


def _shared_spellings(
    terms: list[str], vocabulary: Vocabulary, glossary: Glossary, is_log: bool
) -> dict[str, dict[str, float]]:
    """Spellings that stand for several words at once: a phrase's equals, or two words as one."""
    shared: dict[str, dict[str, float]] = {}
    for start, first in enumerate(terms[:-1]):
        if is_unspaced(first):
            continue
        joined = stem(first + terms[start + 1])
        if len(joined) > len(first) + 1 and vocabulary.lessons_with(joined):
            for term in terms[start : start + 2]:
                shared.setdefault(term, {})[joined] = _TRANSLATION
        for phrase in glossary.starting(first):
            parts = phrase.split()
            if parts[1:] and terms[start : start + len(parts)] == parts:
                for term in parts:
                    shared.setdefault(term, {}).update(_equals(phrase, glossary))
    return shared


def _equals(term: str, glossary: Glossary) -> dict[str, float]:
    return {
        other: _SYNONYM if is_unspaced(other) == is_unspaced(term) else _TRANSLATION
        for other in glossary.equals(term)
    }


def _concept(
    word: _Word, shared: dict[str, float], vocabulary: Vocabulary, glossary: Glossary, is_log: bool
) -> Concept:
    term = word.term
    own = vocabulary.lessons_with(term)
    others = shared | (_equals(term, glossary) if word.written else {})
    if is_unspaced(term) and len(term) > 2:
        for pair in pairs(term):
            parts = {pair: 1.0} | _equals(pair, glossary)
            others = {part: share * 0.5 for part, share in parts.items()} | others
    elif word.written.isalnum() and (parts_in_order := humps(word.written)):
        others[" ".join(stems(" ".join(parts_in_order)))] = _TRANSLATION
    elif not (own or others or is_log) and len(term) > 4 and term.isalpha() and term.isascii():
        others[vocabulary.correction(term)] = _TYPO
    counts = {other: vocabulary.lessons_with(other) for other in others if other}
    # A word is as common as it and its translations are together. Otherwise every word of the
    # store's smaller language would look rare.
    elsewhere = max((n for other, n in counts.items() if others[other] > _SYNONYM), default=0)
    rarity = vocabulary.rarity(term, own + _JOINT * elsewhere)
    spellings = {term: 1.0} if own else {}
    for other, count in counts.items():
        if count and other != term:
            spellings[other] = others[other] * min(1.0, vocabulary.rarity(other, count) / rarity)
    return Concept(term, rarity * word.emphasis, spellings, word.essential)
