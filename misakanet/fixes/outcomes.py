"""What followed a pointer: whether it was read or tried, and whether the error went away."""

import re
from typing import NamedTuple

from misakanet.fixes.tracking import Attempt

LESSON, FIX, BRIEFING = "lesson", "fix", "briefing"
FIXED, FAILING = "fixed", "failing"
_KEPT_WORDS = 400
_WORD = r"[\w.@+-]*\w"


class Pointer(NamedTuple):
    kind: str
    subject: str
    """The id of the lesson or the fix."""
    fault: str
    advice: str = ""
    """The words of the lesson's fix, or the key of the remedy."""
    name: str = ""
    rev: str = ""
    read: bool = False
    tried: bool = False
    outcome: str = ""
    """`FIXED` or `FAILING`, once the job has run again after it was read or tried."""


def advice_words(text: str) -> str:
    return " ".join(list(dict.fromkeys(re.findall(_WORD, text.lower(), re.ASCII)))[:_KEPT_WORDS])


def follows(pointer: Pointer, attempt: Attempt) -> bool:
    """Whether the attempt did something that the pointer advises."""
    if pointer.kind != LESSON:
        return bool(attempt.remedy and attempt.remedy.key == pointer.advice)
    advised = set(pointer.advice.split())
    actions = (advice_words(" ".join(action)).split() for action in attempt.actions)
    return any(words and advised.issuperset(words) for words in actions)


def after(pointer: Pointer, attempt: Attempt) -> Pointer:
    """What was only read gets the credit or the blame for the next attempt, and no later one."""
    is_tried = follows(pointer, attempt)
    if pointer.outcome == FIXED or not (is_tried or (pointer.read and not pointer.outcome)):
        return pointer
    outcome = FIXED if attempt.worked else FAILING
    return pointer._replace(tried=pointer.tried or is_tried, outcome=outcome)
