"""Lay two lines side by side, and find what they share and where they part."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import takewhile
from typing import NamedTuple

from misakanet.failures.tokens import CODE, NUMBER, PATH, WORD, Token
from misakanet.failures.wordings import PLACEHOLDER

Tokens = Sequence[Token]


class Alignment(NamedTuple):
    shared: list[Token]
    renamed: list[tuple[Token, Token]]
    """Each name of the known line, with the other name that stands in its place."""
    clashes: list[tuple[list[Token], list[Token]]]
    """The known line's words and the seen line's, where both have words and these differ."""
    lacking: list[Token]
    """The known line's words that the seen line has nothing for."""
    wrapper: list[Token]
    """Its words in the clauses before the shared part."""
    added: list[Token]
    """The seen line's further words inside a clause that both have."""


def align(known: Tokens, seen: Tokens) -> Alignment:
    """Clauses before and after the shared part are wrappers and advice, and need not agree.

    A clause after it is the exception, if both lines have one: that is where a cause is given.
    """
    found = Alignment([], [], [], [], [], [])
    matcher = SequenceMatcher(None, keys_of(known), keys_of(seen), autojunk=False)
    for tag, start, end, other_start, other_end in matcher.get_opcodes():
        ours, theirs = list(known[start:end]), list(seen[other_start:other_end])
        if tag == "equal":
            found.shared.extend(token for token in ours if token.kind != NUMBER)
            continue
        has_words = any(token.kind == WORD for token in found.shared)
        if not has_words:
            cut = _clause_start(ours, known[end : end + 1])
            found.wrapper.extend(_words(ours[:cut]))
            theirs = theirs[_clause_start(theirs, seen[other_end : other_end + 1]) :]
            ours, theirs = ours[cut:], theirs if ours[cut:] else []
        _compare(ours, theirs, found, is_last=end == len(known) and other_end == len(seen))
    return found


def keys_of(tokens: Tokens) -> list[str]:
    """What must be equal for two tokens to be the same."""
    return ["#" if each.kind == NUMBER else _key(each) for each in tokens]


def _key(token: Token) -> str:
    """A file is the same in any folder."""
    if token.kind != PATH:
        return token.text
    return token.text.replace("\\", "/").rstrip("/").rpartition("/")[2]


def _clause_start(tokens: Tokens, following: Tokens) -> int:
    """Where the clause begins that runs on into the shared part. A name before a colon is in it."""
    if following and following[0].opens:
        return len(tokens) - bool(tokens and _is_variable(tokens[-1]) and tokens[-1].opens)
    return max((at for at, token in enumerate(tokens) if token.opens), default=0)


def _compare(ours: list[Token], theirs: list[Token], found: Alignment, is_last: bool) -> None:
    ours, theirs = ([each for each in side if each.kind != CODE] for side in (ours, theirs))
    while ours and theirs and _are_names(ours[0], theirs[0]):
        found.renamed.append((ours.pop(0), theirs.pop(0)))
    while ours and theirs and not is_last and _are_names(ours[-1], theirs[-1]):
        found.renamed.append((ours.pop(), theirs.pop()))
    if len(ours) == len(theirs) == 1 and theirs[0].is_typed and ours[0].is_telling:
        # The lesson may not give the command that would show its word to be a name.
        found.renamed.append((ours.pop(), theirs.pop()))
    our_words, their_words = _words(ours), _words(theirs)
    if our_words and (their_words or (theirs and not ours[0].opens)):
        found.clashes.append((our_words, their_words or theirs))
    elif our_words:
        found.lacking.extend(our_words)
    elif their_words and ours and not theirs[0].opens:
        found.clashes.append((ours, their_words))
    else:
        added = _words(list(takewhile(lambda token: not token.opens, theirs)))
        # A message may go on to say where and when.
        found.added.extend(each for each in added if each.is_telling or not is_last)


def _are_names(one: Token, other: Token) -> bool:
    return one.text == PLACEHOLDER or (_is_variable(one) and _is_variable(other))


def _is_variable(token: Token) -> bool:
    return token.kind not in (WORD, CODE) or token.may_be_name


def _words(tokens: Tokens) -> list[Token]:
    return [token for token in tokens if not _is_variable(token) and token.kind == WORD]
