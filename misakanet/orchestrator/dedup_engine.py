"""Spots the sure cases among similar lessons: a copy, or one problem with a changed fix.

Similar wording cannot tell agreement from contradiction, so reworded pairs are left to people.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass
from typing import Literal

from misakanet.model.lesson import Lesson
from misakanet.model.text import fold_case

NAME = "same-problem/1"


@dataclass(frozen=True)
class Suspicion:
    kind: Literal["conflict", "copy"]
    score: float
    """How alike the two problems are, from 0 to 1."""


def compare(a: Lesson, b: Lesson) -> Suspicion | None:
    if a.language != b.language or a.translated_from or b.translated_from:
        return None
    (problem_a, fix_a), (problem_b, fix_b) = _parts(a), _parts(b)
    score = _cosine(problem_a, problem_b)
    if score < 0.9 or len(problem_a) < 4 or not fix_a or not fix_b:
        return None
    if any(map(str.isdigit, set(a.title.split()) ^ set(b.title.split()))):
        return None
    return Suspicion("copy" if fix_a == fix_b else "conflict", round(score, 3))


def _parts(lesson: Lesson) -> tuple[list[str], list[str]]:
    text = re.sub(r"(?m)^#.*", "", lesson.body).strip()
    problem, *rest = re.split(r"\n|(?<=[.;]) |[。；]", text, maxsplit=1)
    return re.findall(r"[a-z0-9]+|\w", fold_case(problem)), fold_case(" ".join(rest)).split()


def _cosine(a: list[str], b: list[str]) -> float:
    x, y = Counter(a), Counter(b)
    norms = math.hypot(*x.values()) * math.hypot(*y.values())
    return sum(count * y[word] for word, count in x.items()) / norms if norms else 0.0
