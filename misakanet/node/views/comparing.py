"""Cases as a judge sees them: with each version's confidence, text and difference."""

import difflib
from dataclasses import replace
from datetime import datetime

from misakanet.model.case import Case
from misakanet.model.text import shared_length
from misakanet.node.results import Comparison
from misakanet.orchestrator.arbitration_queue import ArbitrationQueue
from misakanet.orchestrator.confidence import Trust
from misakanet.orchestrator.strategies import Decision, recommend
from misakanet.search.finder import trust_in
from misakanet.storage.catalog import Catalog

DIFF_LINES = 1000
"""difflib is quadratic, so only this many lines past the common start are compared."""


def list_cases(catalog: Catalog, include_resolved: bool, now: datetime | None) -> list[Case]:
    """With no time given, the versions have no confidence."""
    cases = ArbitrationQueue(catalog.cases()).cases(include_resolved)
    return _with_confidence(catalog, cases, now) if now else cases


def case_named(catalog: Catalog, name: str, now: datetime) -> Case:
    return _with_confidence(catalog, [ArbitrationQueue(catalog.cases()).get(name)], now)[0]


def _with_confidence(catalog: Catalog, cases: list[Case], now: datetime) -> list[Case]:
    trust = _trust(catalog, cases, now)
    return [
        replace(
            case,
            versions=tuple(
                replace(each, confidence=trust[each.path].confidence)
                if each.path in trust
                else each
                for each in case.versions
            ),
        )
        for case in cases
    ]


def compare(catalog: Catalog, name: str, now: datetime) -> Comparison:
    case = case_named(catalog, name, now)
    by_path = _trust(catalog, [case], now)
    trust = {each.label: by_path[each.path] for each in case.versions if each.path in by_path}
    lessons = {each.label: catalog.read(each.path) if each.path else None for each in case.versions}
    texts = {label: lesson.body if lesson else "" for label, lesson in lessons.items()}
    first, *later = texts or [""]
    diffs = {label: _difference(first, texts[first], label, texts[label]) for label in later}
    advice = recommend(case, trust) if case.pending and len(trust) > 1 else Decision("", "")
    return Comparison(case, texts, trust, diffs, *advice)


def compared_lines(one: list[str], other: list[str], lead: int) -> tuple[list[str], list[str]]:
    """Both texts whole or, if one is long, from `lead` lines before their first difference."""
    if max(len(one), len(other)) <= DIFF_LINES:
        return one, other
    start = max(0, shared_length(one, other) - lead)
    return one[start : start + DIFF_LINES], other[start : start + DIFF_LINES]


def _trust(catalog: Catalog, cases: list[Case], now: datetime) -> dict[str, Trust]:
    paths = {version.path for case in cases for version in case.versions}
    return trust_in(catalog, catalog.among("path", paths), now)


def _difference(old_label: str, old: str, new_label: str, new: str) -> str:
    before, after = compared_lines(old.split("\n"), new.split("\n"), lead=2)
    return "\n".join(difflib.unified_diff(before, after, old_label, new_label, lineterm="", n=2))
