"""Spots the sure cases among similar lessons: a copy, or one problem with a changed fix.

Similar wording cannot tell agreement from contradiction. So a reworded pair is left to people,
unless one forbids by name what the other advises.
"""

import re
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, pairwise, takewhile
from typing import Literal, NamedTuple

from misakanet.failures.comparison import failures_of, share_an_error
from misakanet.failures.known_errors import known_errors
from misakanet.failures.recorded_errors import recorded_errors
from misakanet.model.lesson import DEFAULT_DOMAIN, Lesson
from misakanet.model.sections import CAUSE, FIX, OTHER, PROBLEM, parse_sections
from misakanet.model.text import fold_case
from misakanet.orchestrator.rivalry import are_apart

NAME = "same-problem/3"

_SAME_PROBLEM = 0.85
_SAME_SUBJECT = 0.6
_SAME_TEXT = 0.9
_SAME_FIX = 0.8
_SAME_ADVICE = 0.6
_RELATED_TITLES = 0.3
_RELATED_FIXES = 0.1
_RELATED_SUBJECT = 0.2
_FEWEST_WORDS = 3
_SHORT_FIX_CHARS = 400
_SHORT_WORDS = 25
_CHARS_READ = 20_000

_WORD = re.compile(r"[0-9a-zß-ɏа-я]+(?:'t)?|[^\W_]")
_SENTENCE_END = re.compile(r"(?<=[.;!?])\s+|[。；！？\n]+")
_CLAUSE_END = re.compile(r"[,:，：]\s*|\s(?:-|—|->|=>)\s")
_CODE_NAME = re.compile(r"[A-Za-z]+(?:[-_.][A-Za-z]{2,})+|[a-z]+[A-Z][A-Za-z]+")
_BAN = re.compile(r"(?i)\b(?:never|do not|don't|must not|avoid)\b|不要|禁止|切勿")
_OFF = re.compile(r"(?i)\W{0,3}(?:to )?\W?(?:false|off)\b")
_FAILURE = re.compile(
    r"(?i:error|exception|\bfail|crash|refus|denied|reject|time[sd]? ?out|\bhang|panic|fatal"
    r"|\bbr(?:eak|oke)|\bcan(?:not|'t)|\b(?:does|do|did|will|wo)(?: not|n't)|not found|\bdies\b"
    r"|\bkilled|\bstuck|\blost\b|\bmissing)|\bE[A-Z]{4,}\b|\b[45]\d\d\b"
    r"|错|失败|异常|崩溃|超时|无法|拒绝|重置|卡[死住]|丢"
)
_NEGATIONS = frozenset(("not", "never", "no", "don't", "avoid", "without", "不", "别", "勿", "禁"))
_OPPOSITES = [
    pair.split("/")
    for pair in (
        *("on/off", "true/false", "enable/disable", "enabled/disabled", "yes/no", "always/never"),
        *("add/remove", "keep/remove", "keep/delete", "allow/deny", "use/avoid", "raise/lower"),
        *("increase/decrease", "increase/reduce", "upgrade/downgrade", "before/after"),
        *("set/unset", "install/uninstall", "开/关", "启/禁", "启/关", "大/小", "高/低", "增/减"),
    )
]
# What may differ between two statements of one problem.
_FILLER = frozenset(
    _WORD.findall("a an the is are was it our my we i and to of in for with when 的了是在会就都也")
)


@dataclass(frozen=True)
class Suspicion:
    kind: Literal["conflict", "copy"]
    score: float
    """From 0 to 1: how alike the two problems are, or for a copy, the two texts."""


class _Parts(NamedTuple):
    problem: tuple[str, ...]
    fix: tuple[str, ...]
    whole: tuple[str, ...]
    advised: frozenset[str] = frozenset()
    """The settings, flags and functions that a short fix says to use."""
    forbidden: frozenset[str] = frozenset()
    is_prose: bool = False
    """Whether no heading or label says which part is the problem."""
    states_failure: bool = False
    problem_text: str = ""


def compare(a: Lesson, b: Lesson) -> Suspicion | None:
    """What, if anything, is surely wrong with keeping both."""
    suspicion = _compare_texts(a, b, same_error=False)
    if_same_error = suspicion
    if not suspicion and (recorded_errors(a.header) or recorded_errors(b.header)):
        if_same_error = _compare_texts(a, b, same_error=True)
    # Errors cost more to compare than words, so they are read only where they could decide.
    if not if_same_error:
        return None
    errors = known_errors(a), known_errors(b)
    if share_an_error(*errors) or share_an_error(*errors[::-1]):
        return if_same_error
    if all(map(failures_of, errors)):
        return None
    return (
        None if suspicion and suspicion.kind == "conflict" and _are_strangers(a, b) else suspicion
    )


def signature() -> str:
    """Changes with the detector's name and with any of its thresholds."""
    return repr([NAME, *(each for each in globals().values() if isinstance(each, int | float))])


def deciding_parts(lesson: Lesson) -> list[str]:
    """The passages that a rival may share with a lesson, though the rest of the two differs."""
    parts = _parts(lesson.body)
    errors = (line for error in known_errors(lesson).errors for line in error.lines)
    found = (
        parts.problem_text or lesson.title,
        " ".join(sorted(parts.advised | parts.forbidden)),
        "\n".join(errors),
    )
    return [text for text in found if text]


def _are_strangers(a: Lesson, b: Lesson) -> bool:
    """Whether they are filed under two domains, and neither titles nor tags tie them."""
    domains = {fold_case(a.domain), fold_case(b.domain)} - {DEFAULT_DOMAIN}
    titles_alike = _likeness(_words(a.title), _words(b.title), pairs=False) >= _SAME_SUBJECT
    return len(domains) == 2 and not titles_alike and set(a.tags).isdisjoint(b.tags)


def _compare_texts(a: Lesson, b: Lesson, same_error: bool) -> Suspicion | None:
    """One error may have several fixes, so `same_error` makes rivals only of opposite ones."""
    if a.language != b.language or _translates(a, b) or _translates(b, a):
        return None
    titles = _words(a.title), _words(b.title)
    if _are_numbered_apart(*titles):
        return None
    x, y = _parts(a.body), _parts(b.body)
    is_bare = not (x.problem and y.problem)
    if is_bare:
        # A bare fix, such as "Turn keepalive on", leaves the problem to its title.
        x, y = _Parts(titles[0], x.whole, x.whole), _Parts(titles[1], y.whole, y.whole)
    if not x.fix or not y.fix or _are_about_other_things(titles, x, y):
        return None
    if same_error:
        is_banned = x.advised & y.forbidden or y.advised & x.forbidden
        is_opposed = _are_opposed(x.fix, y.fix) and _exclude_each_other(x.fix, y.fix, apart=True)
        return Suspicion("conflict", 1.0) if is_banned or is_opposed else None
    overlap = _likeness(x.problem, y.problem, pairs=False)
    # Two fixes for one named problem are rivals. Elsewhere they must rule each other out.
    may_both_hold = _are_tips(titles, x, y) or (titles[0] == titles[1] and are_apart(a, b))
    are_compatible = may_both_hold and not _exclude_each_other(x.fix, y.fix, are_apart(a, b))
    if _are_opposed(x.whole, y.whole) and not are_compatible:
        alike = _likeness(x.whole, y.whole, pairs=False)
        # Without a stated problem, a small sign of one subject has to do.
        if (overlap >= _SAME_SUBJECT and alike >= 0.5) or (
            alike >= 0.65 and is_bare and _share_a_subject(titles, x.whole)
        ):
            return Suspicion("conflict", round(max(overlap, alike), 3))
    if x.advised & y.forbidden or y.advised & x.forbidden:
        subject = _likeness(titles[0] + x.problem, titles[1] + y.problem, pairs=False)
        if subject >= _RELATED_SUBJECT:
            return Suspicion("conflict", round(subject, 3))
    problem = _likeness(x.problem, y.problem)
    whole = _likeness(x.whole, y.whole)
    if problem >= _SAME_PROBLEM and len(x.problem) >= _FEWEST_WORDS:
        if _is_changed(x.fix, y.fix):
            # One writer may open every lesson alike, so something else must tie the two.
            is_tied = _likeness(x.fix, y.fix, pairs=False) >= _RELATED_FIXES
            if not are_compatible and (is_tied or _share_a_subject(titles, x.problem)):
                return Suspicion("conflict", round(problem, 3))
            return None
        whole = max(whole, min(problem, _likeness(x.fix, y.fix)))
    # Stubs share all their text, which has nothing to do with their titles.
    if whole >= _SAME_TEXT and _share_a_subject(titles, x.problem if not is_bare else x.whole):
        return Suspicion("copy", round(whole, 3))
    return None


def _are_tips(titles: tuple[tuple[str, ...], ...], x: _Parts, y: _Parts) -> bool:
    """Whether the openings only set the scene: they name no failure, or each title is its fix."""
    if not (x.is_prose and y.is_prose):
        return False
    first, second = set(titles[0]) - _FILLER, set(titles[1]) - _FILLER
    named_by_fixes = first & set(x.fix) - set(y.whole) and second & set(y.fix) - set(x.whole)
    return bool(named_by_fixes) or not (x.states_failure and y.states_failure)


def _exclude_each_other(a: tuple[str, ...], b: tuple[str, ...], apart: bool) -> bool:
    """Whether two fixes say opposite things of one thing, or give it two values.

    Under two topics another value is expected, as in `go clean` and `gem clean`.
    """
    alike = _likeness(a, b, pairs=False)
    if _are_opposed(a, b) and alike >= _RELATED_TITLES:
        return True
    if _negated(a) & set(b) - _negated(b) or _negated(b) & set(a) - _negated(a):
        return not apart
    return alike >= _SAME_ADVICE and not apart


def _negated(words: tuple[str, ...]) -> set[str]:
    """What directly follows each negation, such as `pool` in "do not use the pool"."""
    kept = [word for word in words if word not in _FILLER and word not in ("use", "要", "用")]
    return {word for before, word in pairwise(kept) if before in _NEGATIONS}


def _share_a_subject(titles: tuple[tuple[str, ...], ...], text: tuple[str, ...]) -> bool:
    """Whether the titles are alike, or one of them is about the text."""
    is_about_text = any(len(set(title) & set(text) - _FILLER) >= 2 for title in titles)
    return is_about_text or _likeness(titles[0], titles[1], pairs=False) >= _RELATED_TITLES


def _translates(a: Lesson, b: Lesson) -> bool:
    return bool(a.translated_from) and (b.id == a.translated_from or b.slug in a.translated_from)


def _are_numbered_apart(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether two titles differ in a number on each side, like "lesson 1" and "lesson 2"."""
    return all(any(map(_has_digit, own)) for own in (set(a) - set(b), set(b) - set(a)))


def _are_about_other_things(titles: tuple[tuple[str, ...], ...], x: _Parts, y: _Parts) -> bool:
    """Whether this is one template filled in twice, as for two services or two error codes."""
    own_x, own_y = set(x.problem) - set(y.whole), set(y.problem) - set(x.whole)
    if any(map(_has_digit, own_x)) and any(map(_has_digit, own_y)):
        return True
    named_x, named_y = set(titles[0]) - set(titles[1]), set(titles[1]) - set(titles[0])
    if own_x & named_x - _FILLER and own_y & named_y - _FILLER:
        return not _are_opposed(x.fix, y.fix)
    if not 0 < len(named_x) == len(named_y) <= len(titles[0]) / 2 or _are_opposed(x.fix, y.fix):
        return False
    # One title with another name in it. Each text has its own name, or both are the same stub.
    rest_x, rest_y = set(x.whole) - set(y.whole), set(y.whole) - set(x.whole)
    return bool(rest_x & named_x and rest_y & named_y) or (
        x.whole == y.whole and len(x.whole) < _SHORT_WORDS
    )


def _has_digit(word: str) -> bool:
    return any(map(str.isdigit, word))


def _is_changed(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    """Whether two fixes say different things. One that only adds to the other does not."""
    if _are_opposed(a, b):
        return True
    if _is_within(a, b) or _is_within(b, a):
        return False
    if len(a) < _SHORT_WORDS or _likeness(a, b) < _SAME_FIX:
        return True
    return any(map(_has_digit, set(a) - set(b))) and any(map(_has_digit, set(b) - set(a)))


def _is_within(part: tuple[str, ...], whole: tuple[str, ...]) -> bool:
    """Whether `whole` only adds to `part`. A negation put before a word is no mere addition."""
    rest = iter(whole)
    for word in part:
        if word not in _FILLER:
            skipped = list(takewhile(word.__ne__, chain(rest, [""])))
            if "" in skipped or not _NEGATIONS.isdisjoint(skipped[-3:]):
                return False
    return True


def _are_opposed(a: tuple[str, ...], b: tuple[str, ...]) -> bool:
    own_a, own_b = set(a) - set(b), set(b) - set(a)
    if any({yes, no} & own_a and {yes, no} & own_b for yes, no in _OPPOSITES):
        return True
    rest = (own_a | own_b) - _NEGATIONS - _FILLER - {"do", "要"}
    return bool(own_a & _NEGATIONS) != bool(own_b & _NEGATIONS) and not rest


def _likeness(a: tuple[str, ...], b: tuple[str, ...], pairs: bool = True) -> float:
    """The cosine of two sets of words and word pairs."""
    x, y = _features(a, pairs), _features(b, pairs)
    return float(len(x & y) / (len(x) * len(y)) ** 0.5) if x and y else 0.0


@lru_cache(maxsize=32)
def _features(words: tuple[str, ...], pairs: bool) -> frozenset[object]:
    kept = [word for word in words if word not in _FILLER]
    return frozenset(chain(kept, pairwise(kept) if pairs else ()))


def _words(text: str) -> tuple[str, ...]:
    return tuple(_WORD.findall(fold_case(text)))


@lru_cache(maxsize=256)
def _parts(body: str) -> _Parts:
    """Split by its sections. Without any, the first sentence is the problem."""
    sections: dict[str, list[str]] = {"": [], PROBLEM: [], FIX: [], OTHER: []}
    for line in parse_sections(body[:_CHARS_READ]):
        if not line.is_heading:
            sections[OTHER if line.role == CAUSE else line.role].append(line.text)
    opening, problem, fix, other = ("\n".join(lines).strip() for lines in sections.values())
    whole = _words(f"{opening} {problem} {fix} {other}")
    is_prose = not (problem or fix or other)
    if not fix and not (other and (problem or opening)):
        problem, fix = _split_prose(problem or opening or other)
        opening = ""
    stated, advice = _words(problem or opening), _words(fix or other)
    fails = bool(_FAILURE.search(problem))
    return _Parts(stated, advice, whole, *_stances(fix), is_prose, fails, problem or opening)


def _stances(fix: str) -> tuple[frozenset[str], frozenset[str]]:
    """The names in code that a fix advises, and those that it forbids or switches off."""
    if len(fix) > _SHORT_FIX_CHARS:
        return frozenset(), frozenset()
    advised: set[str] = set()
    forbidden: set[str] = set()
    for sentence in _SENTENCE_END.split(fix):
        ban = _BAN.search(sentence)
        for name in _CODE_NAME.finditer(sentence):
            is_banned = bool(ban and ban.start() < name.start())
            is_off = bool(_OFF.match(sentence, name.end()))
            (forbidden if is_banned != is_off else advised).add(name[0].lower())
    return frozenset(advised - forbidden), frozenset(forbidden - advised)


def _split_prose(text: str) -> tuple[str, str]:
    lines = text.split("\n")
    if quoted := _quoted_lines(lines):
        return "\n".join(lines[:quoted]), "\n".join(lines[quoted:])
    for boundary in (_SENTENCE_END, _CLAUSE_END):
        pieces = boundary.split(text, maxsplit=1)
        if pieces[1:] and pieces[1].strip():
            return pieces[0], pieces[1]
    return "", text


def _quoted_lines(lines: list[str]) -> int:
    """How many lines go to an opening that quotes a command's output, if it does."""
    fenced = False
    for count, line in enumerate(lines):
        fenced ^= line.startswith("```")
        leads_on = not line or line.endswith((":", "：")) or line.startswith(("$ ", " ", "\t"))
        if not fenced and not leads_on:
            return count + 1 if count else 0
    return 0
