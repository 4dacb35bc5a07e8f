"""Which heading of a body, if any, is its title."""

import re

from misakanet.model import limits
from misakanet.model.patterns import lazy_pattern
from misakanet.model.text import one_line

_HEADING = lazy_pattern(r"\A(?:[^\n`]*\n){0,5}?#{1,2}[ \t]+(\S.*)")
_TILDE_FENCE = lazy_pattern(r"(?m)^[ \t]*~~~")
_SECTION_NAME = (
    r"(?:(?:the|a|an|and|root|quick) )*"
    r"(?:(?:problem|symptom|error|issue|cause|solution|workaround|resolution|answer|question"
    r"|background|context|scenario|situation|summary|overview|description|introduction|intro"
    r"|statement|message|detail|note|step|goal|impact|verification)s?"
    r"|lesson|rule|fix|fixes|why|tl dr|tldr|what happened|what went wrong|to reproduce"
    r"|problème|problema|проблема|sorun|문제|समस्या|المشكلة)"
    r"|问题|問題|背景|现象|症状|报错|错误|场景|原因|根因|修复|解决|方案|方法|描述|信息|概述|概要|简介|摘要|验证"
)
_SECTION_HEADING = rf"(?:(?:{_SECTION_NAME}) ?){{1,4}}"


def first_heading(body: str) -> str:
    """Whatever looks like a heading in the first lines. Revs depend on it, so it cannot change."""
    found = _HEADING.match(body[:4000])
    return one_line(found[1], limits.TITLE_CHARS) if found else ""


def heading_of(body: str) -> str:
    """The heading that opens a body, unless it is a comment in code or only names a section."""
    heading = first_heading(_TILDE_FENCE.split(body[:4000], maxsplit=1)[0])
    return "" if names_a_section(heading) else heading


def names_a_section(heading: str) -> bool:
    """Whether it could head a part of any note, as `Problem` or `1. Root cause` could."""
    unnumbered = re.sub(r"^\W*(?:\d\d?|[一二三四五])[.)、]", "", heading.lower())
    words = " ".join(re.sub(r"[^\w\u0900-\u097f]", " ", unnumbered).split())
    return 0 < len(words) <= 40 and bool(re.fullmatch(_SECTION_HEADING, words))
