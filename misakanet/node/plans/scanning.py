"""Run the detector on a lesson and its neighbours, never on all pairs, and open the cases.

A pair becomes a case if the detector suspects it and one of the two finds the other among its
nearest. `look_at` collects the pairs that may be such, and `suspects_of` decides.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from misakanet.failures.recorded_errors import recorded_errors
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.node.plans import neighbours
from misakanet.node.plans.change import Change
from misakanet.orchestrator.dedup_engine import Suspicion, compare, deciding_parts
from misakanet.search.engine import Match
from misakanet.search.index import TextIndex
from misakanet.storage.catalog import Catalog
from misakanet.storage.scan_record import Look

_WIDE = 16
"""How many lessons each search of a wide look takes."""
_SMALL_STORE = 100
"""Up to this size every look is wide, since each new lesson reorders the others' neighbours."""


class Suspect(NamedTuple):
    paths: tuple[str, str]
    revs: tuple[str, str]
    suspicion: Suspicion


def look_at(catalog: Catalog, index: TextIndex, path: str, wide: bool) -> Look:
    """A `wide` look also seeks the lessons that would find this one, though it finds others."""
    if not (lesson := _lesson_at(catalog, path)):
        return Look(path)
    met: set[str] = set()
    rivals: list[Lesson] = []
    if (standing := catalog.standing(lesson)).live:
        near, met = _neighbours(catalog, index, lesson)
        rivals += (other for other, _ in neighbours.suspects(catalog, lesson, near))
    # A search that meets a replaced lesson compares with what replaced it.
    heir = lesson if standing.live else _lesson_at(catalog, standing.leads_to)
    if not heir:
        return Look(path)
    if wide or rivals or index.count() <= _SMALL_STORE:
        rivals += _suspected_either_way(catalog, heir, _wide_matches(index, lesson))
    return Look(path, met, {(heir.path, other.path) for other in rivals})


def suspects_of(catalog: Catalog, index: TextIndex, path: str) -> list[Suspect]:
    """What the detector says of a live lesson and each of its nearest."""
    lesson = _lesson_at(catalog, path)
    if not lesson or not catalog.standing(lesson).live:
        return []
    near, _ = _neighbours(catalog, index, lesson)
    return [
        Suspect((path, other.path), (lesson.rev, other.rev), suspicion)
        for other, suspicion in neighbours.suspects(catalog, lesson, near)
    ]


def without_a_case(catalog: Catalog, pairs: Iterable[tuple[str, str]]) -> list[tuple[str, str]]:
    cases: dict[str, set[str]] = {}
    for case in catalog.cases():
        for version in case.versions:
            cases.setdefault(version.path, set()).add(case.id)
    return [(a, b) for a, b in pairs if cases.get(a, set()).isdisjoint(cases.get(b, ()))]


def plan_suspects(catalog: Catalog, found: list[Suspect]) -> tuple[Change, set[str]]:
    """Also gives the paths of the lessons involved. A pair that has since changed is left out."""
    unopened = set(without_a_case(catalog, (suspect.paths for suspect in found)))
    infos = catalog.among("path", {path for pair in unopened for path in pair})
    live = {(each.path, each.rev): each for each in infos if catalog.standing(each).live}
    # Verdicts that agree show as one case, which may omit a pair that one of them has settled.
    # Raising that pair opens nothing, so every scan would raise it again.
    raised = {
        frozenset((named["id"], named["rev"]) for named in event["lessons"])
        for event in catalog.events("dispute")
    }
    fresh = []
    for paths, revs, suspicion in found:
        a, b = map(live.get, zip(paths, revs, strict=True))
        if a and b and paths in unopened and {(a.id, a.rev), (b.id, b.rev)} not in raised:
            fresh.append((a, b, suspicion))
    change = Change(catalog.root, f"Suspect {len(fresh)} pairs of lessons")
    change.record(neighbours.dispute(change, a, b, suspicion=why) for a, b, why in fresh)
    return change, {lesson.path for a, b, _ in fresh for lesson in (a, b)}


def _lesson_at(catalog: Catalog, path: str) -> Lesson | None:
    """None for a skill, and for a file that the catalog leaves out, such as a muted node's."""
    info = catalog.at(path)
    return catalog.read(path) if info and info.kind != "skill" else None


def _neighbours(
    catalog: Catalog, index: TextIndex, lesson: Lesson
) -> tuple[list[LessonInfo], set[str]]:
    """The lessons to compare it with, and the paths of all that bore on that choice."""
    searches = [neighbours.matches_by_words(index, lesson)]
    if recorded_errors(lesson.header):
        searches.append(neighbours.matches_by_error(index, lesson))
    near = {e.path: e for each in searches for e in neighbours.live_among(catalog, each, lesson)}
    return list(near.values()), {*near, *(match.path for each in searches for match in each)}


def _wide_matches(index: TextIndex, lesson: Lesson) -> list[Match]:
    """A long lesson's own search is led by its bulk, so each deciding part is sought alone too."""
    bare = replace(lesson, title="", path="", tags=(), domain="", header={})
    parts = (replace(bare, body=text) for text in deciding_parts(lesson))
    return [match for each in (lesson, *parts) for match in index.similar(each, _WIDE)]


def _suspected_either_way(
    catalog: Catalog, lesson: Lesson, matches: list[Match]
) -> Iterator[Lesson]:
    """The detector's answer can depend on which of the two is asked about."""
    for info in neighbours.live_among(catalog, matches, lesson, len(matches)):
        other = None if neighbours.are_related(info, lesson) else catalog.read(info.path)
        if other and (compare(lesson, other) or compare(other, lesson)):
            yield other
