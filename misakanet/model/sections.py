"""Which part of a lesson states the problem, and which the fix."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from misakanet.model.lesson import Lesson
from misakanet.model.patterns import lazy_pattern

PROBLEM, CAUSE, FIX, OTHER = "problem", "cause", "fix", "other"

# The first role with a word in the heading wins.
_HEADING_WORDS = (
    (OTHER, "verif valid related reference 验证 关联 相关 参考"),
    (CAUSE, "cause why causa ursache причин 根因 原因 원인"),
    (
        FIX,
        "fix solution workaround resolution remedy answer soluç soluc lösung решение çözüm "
        "修复 解决 解法 方案 正确 做法 处理 先试 更新 対処 解決 해결 समाधान الحل",
    ),
    (
        PROBLEM,
        "problem problè symptom error issue background context scenario failure reproduc "
        "проблем sorun 问题 背景 现象 症状 报错 场景 遇到 問題 문제 समस्या المشكلة",
    ),
)
_ROLES = [
    (role, f" {word}" if word.isascii() else word)
    for role, words in _HEADING_WORDS
    for word in words.split()
]
_HEADER_ROLES = {"problem": PROBLEM, "root_cause": CAUSE, "solution": FIX}
_LABEL = lazy_pattern(r"[-*\s]{0,6}([^:：*`.,]{2,14})\**[:：]\**\s*(.*)")
FENCES = ("```", "~~~")


class Line(NamedTuple):
    role: str
    """Empty before the first heading or label that names a role."""
    text: str
    """As written, but without a label such as `Fix:`."""
    is_heading: bool = False


def parse_sections(body: str) -> Iterator[Line]:
    """Each line of a lesson's body, with the role of its section."""
    return (Line(role, line, is_heading) for role, line, _, is_heading in section_lines(body))


# Indexing asks twice in a row: for a lesson's words, and for its errors.
@lru_cache(maxsize=1)
def section_lines(body: str) -> Sequence[tuple[str, str, str, bool]]:
    """`parse_sections` as plain tuples: the role, the line, the line stripped, and `is_heading`."""
    found = []
    role, depth, fenced = "", 0, False
    for line in body.split("\n"):
        text = line.strip()
        if not text:
            pass
        elif text[0] in "`~" and text.startswith(FENCES):
            fenced = not fenced
        elif fenced:
            pass
        elif text[0] == "#":
            level = len(text) - len(text.lstrip("#"))
            is_title = level == 1 and not role and len(text) > 16
            named = "" if is_title else _role_of(text[:60])
            # A deeper heading belongs to its section, except that a problem ends at its fix.
            ends_problem = role == PROBLEM and named in (CAUSE, FIX)
            if level <= depth or (named and not depth) or ends_problem:
                role, depth = named or OTHER, level if named else 0
            # A short heading that names a role says nothing more, so it is left out.
            if not (named and len(text) <= (16 if text.isascii() else 8)):
                found.append((role, line, text, True))
            continue
        elif not depth and (label := _LABEL.match(text)):
            named = _role_of(label[1])
            if named in (FIX, CAUSE) and len(label[1].split()) <= 2:
                role, line, text = named, label[2], label[2].strip()
        found.append((role, line, text, False))
    return found


def lines_by_role(lesson: Lesson, with_header: bool = True) -> Iterator[tuple[str, str]]:
    """The role and text of each line that is not blank, and then of the header's own sections."""
    found = [(role, text) for role, _, text, _ in section_lines(lesson.body) if text]
    for key, role in _HEADER_ROLES.items():
        if with_header and key in lesson.header and (text := header_text(lesson, key)):
            found.append((role, text))
    return iter(found)


@lru_cache(maxsize=2000)
def _role_of(heading: str) -> str:
    text = " " + heading.lower().replace("#", " ").replace("*", " ")
    return next((role for role, word in _ROLES if word in text), "")


def header_text(lesson: Lesson, key: str) -> str:
    """The text under a header key, however it is nested."""
    return " ".join(_texts(lesson.header.get(key)))


def _texts(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for item in value.values() if isinstance(value, dict) else value:
            # To YAML, the list item `- KeyError: port` is a mapping.
            if isinstance(value, list) and isinstance(item, dict) and len(item) == 1:
                yield f"{next(iter(item))}:"
            yield from _texts(item)
