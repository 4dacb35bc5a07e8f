"""A lesson as the ranker sees it: terms in reading order, in zones of falling weight."""

from itertools import chain
from typing import NamedTuple

from misakanet.failures.recorded_errors import recorded_errors
from misakanet.model.lesson import Lesson
from misakanet.model.sections import OTHER, PROBLEM, header_text, lines_by_role
from misakanet.search.analyzer import (
    analyze,
    analyze_joined,
    dictionary_words,
    index_terms,
    index_text,
)

_PROBLEM_CHARS = 1200
_OPENING_CHARS = 300
_ORDERED_TERMS = 5000
_TITLE_KEYS = ("alt_title", "name")
_LABEL_KEYS = ("subdomain", "keywords", "category", "categories")
_SUMMARY_KEYS = ("description", "summary", "when_to_use")
_PROBLEM_KEYS = ("triggers", "symptoms", "symptom", "error", "error_message")
_OTHER_KEYS = ("cause", "fix", "workaround", "resolution")


class Document(NamedTuple):
    """Each zone is terms between spaces, with a space at both ends.

    After the terms in reading order come two spaces, and then their other spellings.
    """

    title: str
    labels: str
    """Tags, domain and file name."""
    problem: str
    """The problem section, or else the opening. It is part of the body too."""
    body: str

    def to_bytes(self) -> bytes:
        return "\n".join(self).encode()

    @classmethod
    def from_bytes(cls, data: bytes) -> "Document":
        return cls(*data.decode().split("\n"))

    def weighted_terms(self) -> list[str]:
        """The terms to index. Repeating a zone gives it weight in a one-field BM25."""
        title, labels, problem, body = map(index_terms, self)
        return title * 3 + labels * 2 + problem + body

    def indexed(self) -> tuple[str, str]:
        """`weighted_terms` in any order, and the dictionary words, each as one text."""
        (title, labels, problem, body), runs = zip(*map(index_text, self), strict=True)
        text = " ".join((title, title, title, labels, labels, problem, body))
        return text, " ".join(dictionary_words(chain(*runs)))


def document_of(lesson: Lesson) -> Document:
    # A skill's description is in its body already.
    summaries = [text for text in _fields(lesson, _SUMMARY_KEYS) if text not in lesson.body]
    lines = [
        *((OTHER, text) for text in summaries),
        *((PROBLEM, each.message) for each in recorded_errors(lesson.header)),
        *lines_by_role(lesson),
        *((PROBLEM, text) for text in _fields(lesson, _PROBLEM_KEYS)),
        *((OTHER, text) for text in _fields(lesson, _OTHER_KEYS)),
    ]
    body = "\n".join([line for _, line in lines])
    problem = "\n".join([line for role, line in lines if role == PROBLEM]).strip()[:_PROBLEM_CHARS]
    labels = [*lesson.tags, lesson.domain, *_fields(lesson, _LABEL_KEYS)]
    other_titles = [text for text in _fields(lesson, _TITLE_KEYS) if text != lesson.title]
    slug = lesson.slug.replace("-", " ").replace("_", " ")
    problem = problem or body[:_OPENING_CHARS]
    # The body usually begins with the problem, whose words are then analysed only once.
    shared = problem.rfind(" ") + 1 if body.startswith(problem) else 0
    opening = analyze_joined(body[:shared])
    return Document(
        title=_zone(lesson.title, aside=" ".join(other_titles)),
        labels=_zone(" ".join(dict.fromkeys([*labels, *slug.split()]))),
        problem=_zone(problem[shared:], opening),
        body=_zone(body[shared:], opening),
    )


def _fields(lesson: Lesson, keys: tuple[str, ...]) -> list[str]:
    return [header_text(lesson, key) for key in keys if key in lesson.header]


def _zone(text: str, opening: tuple[str, str] = ("", ""), aside: str = "") -> str:
    """`opening` is the analysis of what comes before the text."""
    in_order, others = analyze_joined(text)
    in_order, others = opening[0] + in_order, f"{opening[1]} {others}"
    rest = [*chain(*analyze(aside)), *others.split()] if aside else others.split()
    # Far into a huge lesson, each term is kept once, so that ranking it stays quick.
    if len(in_order) > _ORDERED_TERMS and len(terms := in_order.split()) > _ORDERED_TERMS:
        in_order, rest = " ".join([*terms[:_ORDERED_TERMS], ""]), terms[_ORDERED_TERMS:] + rest
    return " ".join([f" {in_order}", *dict.fromkeys(rest), ""])
