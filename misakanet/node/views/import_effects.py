"""What an import does beyond its files: the cases that it opens, and what search will not show."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from misakanet.model.case import Case
from misakanet.model.events import FOLDED_TYPES
from misakanet.model.lesson import LessonInfo
from misakanet.model.standing import own_standing
from misakanet.orchestrator.state import fold
from misakanet.storage.catalog import Catalog


class Effects(NamedTuple):
    cases: tuple[Case, ...]
    not_live: tuple[tuple[str, str], ...]
    """Each path, and its state."""


def effects(catalog: Catalog, paths: Collection[str], before: Iterable[Case]) -> Effects:
    """Of the files at `paths`, which have been written. `before` holds the earlier cases."""
    states = [(each.path, catalog.standing(each).state) for each in catalog.among("path", paths)]
    return _effects(catalog.cases(), before, states)


def foreseen_effects(catalog: Catalog, planned: Sequence[LessonInfo]) -> Effects:
    """Of lessons that have not been written."""
    lessons = {each.path: each for each in (*catalog.lessons(), *planned)}
    state = fold(lessons.values(), catalog.events(*FOLDED_TYPES))
    states = [(e.path, state.standings.get(e.path, own_standing(e)).state) for e in planned]
    return _effects(state.cases.values(), catalog.cases(), sorted(states))


def _effects(now: Iterable[Case], before: Iterable[Case], states: list[tuple[str, str]]) -> Effects:
    def sides(case: Case) -> frozenset[str]:
        return frozenset(version.path for version in case.versions)

    known, own = {sides(case) for case in before if case.pending}, {path for path, _ in states}
    opened = (e for e in now if e.pending and sides(e) & own and sides(e) not in known)
    return Effects(tuple(opened), tuple(each for each in states if each[1] != "live"))
