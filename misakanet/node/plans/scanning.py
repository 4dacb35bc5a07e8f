"""Run the detector over the whole store: one index lookup a lesson, never all pairs."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from misakanet.failures.recorded_errors import recorded_errors
from misakanet.model.lesson import LessonInfo
from misakanet.node.cache import Cache
from misakanet.node.plans import neighbours
from misakanet.node.plans.change import Change
from misakanet.orchestrator.dedup_engine import Suspicion
from misakanet.storage.catalog import Catalog

_AT_A_TIME = 100
"""Lessons compared under one hold of the cache, so that searches can run in between."""


class Suspect(NamedTuple):
    first: LessonInfo
    second: LessonInfo
    suspicion: Suspicion


def new_suspects(cache: Cache, read: Callable[[Callable[[Catalog], Any]], Any]) -> list[Suspect]:
    """The suspicious pairs that no case holds yet."""
    paths: list[str] = read(_live_paths)
    found: dict[frozenset[str], Suspect] = {}
    for start in range(0, len(paths), _AT_A_TIME):
        cache.progress("Comparing", start, len(paths))
        for suspect in read(partial(_compare, cache, paths[start : start + _AT_A_TIME])):
            found.setdefault(frozenset((suspect.first.path, suspect.second.path)), suspect)
    cache.progress("Comparing", len(paths), len(paths))
    return list(read(partial(_without_a_case, list(found.values()))))


def plan_suspects(catalog: Catalog, found: list[Suspect]) -> tuple[Change, set[str]]:
    """Also gives the paths of the lessons involved."""
    fresh = _without_a_case(found, catalog)
    change = Change(catalog.root, f"Suspect {len(fresh)} pairs of lessons")
    change.record(
        neighbours.dispute(change, a, b, suspicion=suspicion) for a, b, suspicion in fresh
    )
    return change, {lesson.path for suspect in fresh for lesson in (suspect.first, suspect.second)}


def _live_paths(catalog: Catalog) -> list[str]:
    return [e.path for e in catalog.lessons() if e.kind != "skill" and catalog.standing(e).live]


def _compare(cache: Cache, paths: list[str], catalog: Catalog) -> list[Suspect]:
    index, infos = cache.index(catalog), {each.path: each for each in catalog.among("path", paths)}
    found = []
    for lesson in filter(None, map(catalog.read, infos)):
        near = {each.path: each for each in neighbours.nearest(catalog, index, lesson)}
        if recorded_errors(lesson.header):
            near |= {e.path: e for e in neighbours.with_same_error(catalog, index, lesson)}
        for other, suspicion in neighbours.suspects(catalog, lesson, list(near.values())):
            found.append(Suspect(infos[lesson.path], near[other.path], suspicion))
    return found


def _without_a_case(found: list[Suspect], catalog: Catalog) -> list[Suspect]:
    cases: dict[str, set[str]] = {}
    for case in catalog.cases():
        for version in case.versions:
            cases.setdefault(version.path, set()).add(case.id)
    return [
        each
        for each in found
        if cases.get(each.first.path, set()).isdisjoint(cases.get(each.second.path, ()))
    ]
