"""Two texts side by side, with the words that differ marked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import zip_longest
from typing import NamedTuple

from misakanet.model.text import printable
from misakanet.node.views.comparing import DIFF_LINES, compared_lines

CONTEXT_LINES = 3
# Matching is quadratic or worse, so a page matches only so many pairs of words.
_WORD_PAIRS = 400_000
_MAX_WORDS = 400
_ALIKE = 0.4
# Chinese and Japanese have no spaces, so each of their characters is a word.
_WORDS = re.compile(r"[^\W\u2e80-\u9fff]+|\s+|.")


class Piece(NamedTuple):
    text: str
    changed: bool = False


Line = tuple[Piece, ...]


@dataclass(frozen=True)
class Row:
    """A side is None where only the other side has a line."""

    left: Line | None
    right: Line | None
    same: bool = False


@dataclass(frozen=True)
class Block:
    rows: tuple[Row, ...]
    folded: bool = False
    """Equal lines far from any change, which the page keeps closed."""


@dataclass(frozen=True)
class Diff:
    blocks: tuple[Block, ...]
    cut: bool
    """Whether a text is longer than the `DIFF_LINES` compared."""


def side_by_side(left: str, right: str) -> Diff:
    ours, theirs = printable(left).split("\n"), printable(right).split("\n")
    cut = max(len(ours), len(theirs)) > DIFF_LINES
    ours, theirs = compared_lines(ours, theirs, lead=DIFF_LINES // 10)
    blocks: list[Block] = []
    budget = _WORD_PAIRS
    for kind, start, end, other_start, other_end in _matcher(ours, theirs, True).get_opcodes():
        if kind == "equal":
            blocks += _equal(ours[start:end])
            continue
        rows = []
        for one, other in zip_longest(ours[start:end], theirs[other_start:other_end]):
            words, other_words = _WORDS.findall(one or ""), _WORDS.findall(other or "")
            cost = len(words) * len(other_words)
            row = None
            if 0 < cost <= budget and max(len(words), len(other_words)) <= _MAX_WORDS:
                budget -= cost
                row = _marked(words, other_words)
            rows.append(row or Row(_whole(one), _whole(other)))
        blocks.append(Block(tuple(rows)))
    return Diff(tuple(blocks), cut)


def _matcher(one: Sequence[str], other: Sequence[str], quick: bool) -> "SequenceMatcher[str]":
    return SequenceMatcher(None, one, other, autojunk=quick)


def _whole(line: str | None) -> Line | None:
    return None if line is None else (Piece(line),)


def _equal(lines: list[str]) -> Iterator[Block]:
    rows = tuple(Row(_whole(line), _whole(line), same=True) for line in lines)
    if len(rows) <= CONTEXT_LINES * 4:
        yield Block(rows)
    else:
        yield Block(rows[:CONTEXT_LINES])
        yield Block(rows[CONTEXT_LINES:-CONTEXT_LINES], folded=True)
        yield Block(rows[-CONTEXT_LINES:])


def _marked(words: list[str], other_words: list[str]) -> Row | None:
    """None for lines so unlike that marks would be confetti."""
    left, right, shared = [], [], 0
    opcodes = _matcher(words, other_words, len(words) > _MAX_WORDS // 2).get_opcodes()
    for kind, start, end, other_start, other_end in opcodes:
        text = "".join(words[start:end])
        changed = kind != "equal" or (text.isspace() and start > 0)
        shared += 0 if changed else len(text)
        left.append(Piece(text, changed))
        right.append(Piece("".join(other_words[other_start:other_end]), changed))
    if shared < _ALIKE * min(len("".join(words)), len("".join(other_words))):
        return None
    return Row(_joined(left), _joined(right))


def _joined(pieces: list[Piece]) -> Line:
    """Neighbouring marks as one, so that a changed phrase reads as a phrase."""
    line: list[Piece] = []
    for piece in pieces:
        if line and line[-1].changed == piece.changed:
            line[-1] = Piece(line[-1].text + piece.text, piece.changed)
        elif piece.text:
            line.append(piece)
    return tuple(line)
