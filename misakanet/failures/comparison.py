"""Whether a failure is the same error as one that a lesson records or quotes."""

import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from misakanet.failures.alignment import Alignment, Tokens, align, keys_of
from misakanet.failures.commands import program_name
from misakanet.failures.common_words import NEVER_A_NAME
from misakanet.failures.diagnosis import ENVIRONMENT, Failure, diagnose_paste
from misakanet.failures.known_errors import FRAGMENT, RECORDED, KnownError, KnownErrors, words_in
from misakanet.failures.tokens import (
    CODE,
    NUMBER,
    PATH,
    UNSPACED,
    WORD,
    Token,
    is_common,
    tokens_of,
)
from misakanet.failures.tools import HOSTS

UNRELATED, DIFFERENT, SAME, EXACT = range(4)
"""`DIFFERENT` is a near miss, which speaks against the lesson. `EXACT` has the same names too."""

# Here the name is the news. Another missing module or file is another problem, with another fix.
_MISSING = (
    r"no module|cannot find (?:module|package)|undefined|no-such-file|command-not-found|denied"
    r"|refused|no attribute|cannot import name NAME from (?!partial)|KeyError|ENOENT|EACCES"
    r"|ECONNREF"
)
# Here it often is, so a lesson that names it is about that name alone.
_LOOKUP = (
    rf"{_MISSING}|not found|no such|no matching|not exist|not defined|not set|undeclared|unknown"
    r"|cannot (?:find|open|resolve|locate|load|connect)|unrecogni|invalid option|missing"
    r"|not installed|unexpected keyword|no member|not a function"
)
# Each setting that is missing needs a value of its own.
_UNSET = r"missing (?:\w+ ){0,2}(?:header|variable|parameter|field|key|setting)|not set|unbound"
_NEGATIONS = frozenset(("no", "not", "cannot", "never", "without"))
_STATES = _NEGATIONS | set(NEVER_A_NAME.split())
_LONG_MESSAGE = 6
# Each of these stands for a service: SSH, Docker, MySQL, Postgres, RabbitMQ, Redis and so on.
_SERVICE_PORTS = {str(port) for port in (22, 2375, 3306, 5432, 5672, 6379, 9092, 9200, 27017)}


class Comparison(NamedTuple):
    level: int
    why: str = ""
    shared: float = 0.0
    """How many words the two have in common, to order equal levels."""


class _Sides(NamedTuple):
    failure: Failure
    lesson: KnownErrors
    known: KnownError


def compare(failure: Failure, lesson: KnownErrors) -> Comparison:
    """The best that any of the lesson's errors does."""
    codes = _codes(token for line in failure.message for token in tokens_of(line))
    found = [_compare_error(_Sides(failure, lesson, known), codes) for known in lesson.errors]
    nearest_miss = max((each.shared for each in found if each.level == DIFFERENT), default=0)
    # A piece of a message proves nothing if the whole of it goes on otherwise.
    found = [
        each
        for each, known in zip(found, lesson.errors, strict=True)
        if known.source != FRAGMENT or each.level < SAME or each.shared > nearest_miss
    ]
    for code in codes.get("code", ()):
        # A compiler's or a database's own code names one error, however that is worded.
        if not code.isdigit() and code.lower() in words_in(lesson.title):
            found.append(Comparison(SAME, f"its title names {code}", 2.0))
    return _best(found)


def share_an_error(one: KnownErrors, other: KnownErrors) -> bool:
    """Whether two lessons are about the same error."""
    return any(compare(failure, other).level >= SAME for failure in failures_of(one))


def failures_of(lesson: KnownErrors) -> list[Failure]:
    """A lesson's main errors, as if they had just happened."""
    main = [each for each in lesson.errors if each.central and each.source != FRAGMENT]
    found = ((diagnose_paste("\n".join(each.lines), each.command), each) for each in main[:3])
    return [failure._replace(message=each.lines[:3]) for failure, each in found]


def _compare_error(sides: _Sides, codes: dict[str, set[str]]) -> Comparison:
    failure, _, known = sides
    if known.source == RECORDED and _repeats(failure, known):
        size = _size(each for each in tokens_of(known.lines[0]) if each.kind != NUMBER)
        return Comparison(EXACT, f"it records “{known.lines[0]}”", size)
    typed = _operands(word for step in failure.command.steps for word in _without_verb(step))
    results = []
    for ours, theirs in _pairs(failure, known):
        if not _may_agree(ours, theirs):
            results.append(Comparison(UNRELATED))
            continue
        tokens = tokens_of(ours, _known_operands(known))
        seen = tokens_of(theirs, typed)
        level, why, shared = _judge(tokens, align(tokens, seen), sides)
        if known.source == FRAGMENT and shared < 3 and _telling(seen) > 2 * shared:
            # So short a piece of so long a message may be the part that its neighbours share.
            level = UNRELATED
        if level and (veto := _other_code(tokens, codes)):
            level, why = DIFFERENT, veto
        reason = f"it {known.source} “{ours}”" + (f", but {why}" if why else "")
        results.append(Comparison(level, reason, shared))
    main, best = results[0], _best(results)
    # Where the two main lines differ, that they share a lesser one does not help.
    return main if main.level == DIFFERENT and best.shared < main.shared + 2 else best


# One line of a failure meets every error of every candidate.
_line_words = lru_cache(maxsize=500)(words_in)


def _may_agree(ours: str, theirs: str) -> bool:
    """A first look, which spares most pairs their alignment."""
    if not (ours.isascii() and theirs.isascii()):
        return ours.isascii() == theirs.isascii() or bool(words_in(ours) & words_in(theirs))
    one, other = _line_words(ours), _line_words(theirs)
    return len(one & other) >= (1 if min(len(one), len(other)) < 5 else 2)


def _repeats(failure: Failure, known: KnownError) -> bool:
    """Whether this is the recorded failure itself, however little its message says."""
    ran = {program_name(word) for word in known.command.split()}
    if ran and failure.command.programs and ran.isdisjoint(failure.command.programs):
        return False
    seen = {tuple(keys_of(tokens_of(line))) for line in failure.message}
    return all(tuple(keys_of(tokens_of(line))) in seen for line in known.lines)


def _pairs(failure: Failure, known: KnownError) -> Iterator[tuple[str, str]]:
    """The main line of either, with each line of the other. The two main lines come first."""
    yield from ((known.lines[0], line) for line in failure.message)
    yield from ((line, failure.message[0]) for line in known.lines[1:])
    wanted = words_in(known.lines[0])
    if known.central and failure.kind == ENVIRONMENT and len(wanted) > 3:
        near = (line for line in failure.lines if len(wanted & words_in(line)) * 2 > len(wanted))
        yield from ((known.lines[0], line) for line in near)


def _judge(tokens: Tokens, found: Alignment, sides: _Sides) -> Comparison:
    """First the constant words must agree, then the names, and then the line must say enough."""
    known, speaker = sides.known, _speaker(tokens)
    shared = _size(each for each in found.shared if each is not speaker)
    if len(found.shared) < min(2, len(tokens)) or all(each.is_name for each in found.shared):
        return Comparison(UNRELATED)
    against = DIFFERENT if known.central else UNRELATED
    if why := _other_words(found, shared, sides):
        is_near = shared >= max(2, _size(found.lacking + found.wrapper))
        return Comparison(against if is_near else UNRELATED, why, shared)
    names = (each for each in tokens if (each.is_name or each.may_be_name) and each is not speaker)
    absent = [each for each in names if each not in found.shared]
    wording = " ".join(each.text if each.kind in (WORD, CODE) else "NAME" for each in tokens)
    if re.search(_LOOKUP, wording) and (why := _other_name(absent, found, sides)):
        return Comparison(against, why, shared)
    renamed = [ours for ours, _ in found.renamed if ours in absent and ours.kind != PATH]
    if renamed and re.search(_UNSET, wording):
        return Comparison(against, f"that is about {renamed[0].text}, and this is not", shared)
    needs_name = bool(absent and re.search(_MISSING, wording))
    if not _says_enough(found, speaker, bool(absent), needs_name, sides):
        return Comparison(against if absent else UNRELATED, "many errors say that", shared)
    is_exact = known.source != FRAGMENT and not (absent or found.lacking or found.clashes)
    is_exact = is_exact and not any(theirs.is_typed for _, theirs in found.renamed)
    return Comparison(EXACT if is_exact else SAME, "", shared)


def _other_words(found: Alignment, shared: float, sides: _Sides) -> str:
    """Why the constant words do not agree, if they don't."""
    is_fragment = sides.known.source == FRAGMENT
    if found.clashes:
        differing = [token.text for ours, theirs in found.clashes for token in (*ours, *theirs)]
        # One word of a long message may vary, unless it is what the lesson is about.
        about = words_in(sides.lesson.title) | sides.lesson.advice | _STATES
        if len(differing) > 2 or shared < _LONG_MESSAGE or not about.isdisjoint(differing):
            ours, theirs = found.clashes[0]
            return f"this says “{_text(theirs)}” for “{_text(ours)}”"
    lacking, telling = found.wrapper + found.lacking, _telling(found.shared)
    is_cut_short = _size(found.lacking) > 1 and shared < _LONG_MESSAGE
    if is_cut_short or _telling(lacking) > (0 if is_fragment and telling < 4 else telling):
        return f"this lacks “{_text(lacking)}”"
    negated = any(each.text in _NEGATIONS for each in found.added + found.lacking[:1])
    if negated or (not is_fragment and _size(found.added) * 2 >= shared):
        return f"only one says “{_text(found.added or found.lacking)}”"
    return ""


def _other_name(absent: list[Token], found: Alignment, sides: _Sides) -> str:
    """Why a name that the failure lacks matters, if it does."""
    for ours in absent:
        theirs = dict(found.renamed).get(ours)
        if _is_about(theirs, sides) if theirs else ours.text in sides.failure.tools:
            continue
        if _is_about(ours, sides) or (theirs and not _look_alike(ours, theirs)):
            return f"that is about {ours.text}, and this is not"
    return ""


def _says_enough(
    found: Alignment, speaker: Token | None, renamed: bool, needs_name: bool, sides: _Sides
) -> bool:
    """Whether what the two lines share sets this error apart from others."""
    failure, lesson, known = sides
    words = [each for each in found.shared if not each.is_name and each is not speaker]
    named = sum(e.is_name and e is not speaker and not is_common(e.text) for e in found.shared)
    # Enough common words in one order are a message of their own.
    telling = _telling(words) + max(0, _size(words) - 2) // 2
    is_complete = not found.lacking and not _telling(found.wrapper)
    if telling and telling + named >= (2 if known.central and is_complete else 3):
        return True
    if not is_complete or (known.source == FRAGMENT and not known.central):
        return False
    is_own = failure.kind != ENVIRONMENT
    if not renamed and (named or (telling and not is_own)):
        return True
    if not known.central or (is_own and not renamed):
        return False
    # What is left is common, and counts only from the tool that the lesson is about.
    in_title = words_in(lesson.title) - HOSTS
    if needs_name:
        return speaker in found.shared and speaker is not None and speaker.text in in_title
    ran = {program_name(word) for word in known.command.split()[:1]} - HOSTS
    if speaker and (other := dict(found.renamed).get(speaker)) and other.kind == WORD:
        return other.text in in_title
    return speaker in found.shared or not failure.tools.isdisjoint(in_title | ran)


def _other_code(tokens: Tokens, seen: dict[str, set[str]]) -> str:
    for family, values in _codes(tokens).items():
        if family in seen and values.isdisjoint(seen[family]):
            return f"this has {family} {min(seen[family])}, not {min(values)}"
    return ""


def _codes(tokens: Iterable[Token]) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for token in tokens:
        if token.kind == CODE:
            family, _, value = token.text.partition(" ")
            found.setdefault(family, set()).add(value)
    return found


def _speaker(line: Tokens) -> Token | None:
    """The program or file that a line begins with. `jq: command not found` begins with neither."""
    if len(line) < 2 or line[0].kind == CODE or not line[1].opens:
        return None
    is_subject = line[1].text in ("command-not-found", "permission-denied", "no-such-file")
    return None if is_subject else line[0]


def _is_about(name: Token, sides: _Sides) -> bool:
    """A fix may repeat the command's operands and the project's paths only as an example."""
    _, lesson, known = sides
    if name.kind == PATH:
        file = re.split(r"[/\\]", name.text.rstrip("/"))[-1]
        return len(file) > 2 and file in lesson.title.lower()
    words = words_in(re.sub(r"\.(?:so|h|hpp|dll|dylib)\b.*", "", name.text))
    is_example = name.text in _operands(known.command.split()[1:]) and name.text[0] != "-"
    return bool(words) and (
        words <= words_in(lesson.title) or (words <= lesson.advice and not is_example)
    )


def _look_alike(ours: Token, theirs: Token) -> bool:
    """A module that is a file is missing for another reason than one that is a package."""
    if ours.text in _SERVICE_PORTS and theirs.text in _SERVICE_PORTS:
        return False
    kinds = (ours.kind, theirs.kind)
    is_file = [each.kind == PATH or bool(re.search(r".[./]", each.text)) for each in (ours, theirs)]
    return PATH not in kinds or WORD in kinds or all(is_file)


def _known_operands(known: KnownError) -> frozenset[str]:
    return _operands(_without_verb([word for word in known.command.split() if word[0] != "-"]))


def _without_verb(step: Iterable[str]) -> list[str]:
    """The operands of a step. In `git tag v1` the first is a verb, and no name."""
    operands = list(step)[1:]
    return operands[1:] or operands


def _operands(words: Iterable[str]) -> frozenset[str]:
    return frozenset(word.lower().strip("'\"") for word in words if len(word) < 200)


def _best(found: list[Comparison]) -> Comparison:
    return max(found, key=lambda each: (each.level, each.shared), default=Comparison(UNRELATED))


def _size(tokens: Iterable[Token]) -> float:
    """Two Chinese characters make about one word."""
    return sum(0.5 if each.text >= UNSPACED else 1.0 for each in tokens)


def _telling(tokens: Iterable[Token]) -> float:
    """A compound, such as `offset-naive`, says more than one word does."""
    telling = [each for each in tokens if each.is_telling]
    return _size(telling) + sum(0.5 for each in telling if each.kind == WORD and "-" in each.text)


def _text(tokens: list[Token]) -> str:
    return " ".join(each.text for each in tokens[:8])
