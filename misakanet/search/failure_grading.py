"""Whether a lesson is about a failure: by the errors that it knows, and failing that by words."""

from collections.abc import Iterable
from typing import NamedTuple

from misakanet.failures.common_words import STOCK
from misakanet.failures.comparison import DIFFERENT, SAME, compare
from misakanet.failures.diagnosis import OWN_WORK, Failure
from misakanet.failures.known_errors import FRAGMENT, KnownErrors
from misakanet.failures.tokens import last_clause
from misakanet.failures.tools import HOSTS
from misakanet.failures.wordings import in_one_wording
from misakanet.search import weights
from misakanet.search.analyzer import is_unspaced, stems, terms
from misakanet.search.common_words import generic_words
from misakanet.search.document import Document
from misakanet.search.query import Query
from misakanet.search.ranking import Fit


class Grade(NamedTuple):
    strong: bool
    why: str
    closeness: tuple[int, float]
    sure: bool = False
    """Whether it is safe to tell an agent that has not asked."""


class FailureGrader:
    """One failure, laid out for grading many lessons."""

    def __init__(self, failure: Failure, query: Query) -> None:
        self._failure = failure
        self._tools = _terms(failure.tools)
        # No lesson is about the user's own script, and an interpreter runs anything.
        ran = failure.tools.intersection(failure.command.programs) - HOSTS
        self._knows_tool = any("." not in tool for tool in ran)
        main = query.lines[0] if query.lines else []
        lasting = {t for t in main if t in query.concepts and query.concepts[t].need == 1}
        # The one wording has no advice and no branch names.
        kept = " ".join(terms(in_one_wording(failure.message[0])))
        lasting = {term for term in lasting if term in kept}
        self._wanted = lasting - generic_words() - self._tools - set(stems(STOCK))
        self._cause = " ".join(terms(last_clause(failure.message[0])))
        self._spellings = [query.concepts[term].spellings for term in self._wanted]

    def grade(self, known: KnownErrors, document: Document, fit: Fit, likely: bool) -> Grade:
        """`likely` is what the formula for logs says of the words."""
        level, why, shared = compare(self._failure, known)
        near = (level, shared)
        if level >= SAME:
            return Grade(True, why, near, sure=True)
        wanted, met = len(self._wanted), len(self._wanted & fit.held.keys())
        has_all, is_own = likely and met == wanted > 0, self._failure.kind == OWN_WORK
        other = next((e for e in known.errors if e.central and e.source != FRAGMENT), None)
        if level == DIFFERENT and not has_all:
            return Grade(False, why, near)
        if other and not has_all:
            return Grade(False, f"it {other.source} another error, “{other.lines[0]}”", near)
        if not likely:
            return Grade(False, "it quotes no such error, and shares too few words", near)
        if is_own and not (has_all and met > 1):
            return Grade(False, "it quotes no such error, and this is the agent's own work", near)
        if self._knows_tool and not _names_any(document, self._tools):
            return Grade(False, "it shares words, but is not about the tool that failed", near)
        has = f"{met} of the message's {wanted} telling words" if wanted else "the message's words"
        why = f"it has {has}"
        if other or level or is_own:
            return Grade(True, f"{why}, but not this error", near)
        if not self._is_about_it(document):
            return Grade(True, f"{why}, but too few are in its title and problem", near)
        return Grade(True, why, near, sure=True)

    def _is_about_it(self, document: Document) -> bool:
        """A long lesson holds any few words by chance, so its title and problem must have them."""
        opening = "".join(document._replace(body=""))
        met = sum(
            any((each if is_unspaced(each) else f" {each} ") in opening for each in spellings)
            for spellings in self._spellings
        )
        names_tool = not self._tools or _names_any(document, self._tools)
        enough = max(weights.SURE_WORDS, weights.SURE_SHARE * len(self._wanted))
        repeats_cause = met > 1 and " " in self._cause and f" {self._cause} " in opening
        is_brief = len(document.body) < weights.BRIEF_CHARS and met == len(self._wanted) > 1
        return names_tool and (met >= enough or repeats_cause or is_brief)


def _terms(tools: Iterable[str]) -> set[str]:
    return {" ".join(stems(tool.replace("-", " "))) for tool in tools}


def _names_any(document: Document, tools: set[str]) -> bool:
    return any(f" {tool} " in zone for tool in tools for zone in document)
