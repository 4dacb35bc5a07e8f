"""What nodes have said of a lesson and an error: that it fixes it too, or that it is unrelated."""

from dataclasses import replace
from typing import NamedTuple

from misakanet.failures.comparison import EXACT, SAME, compare
from misakanet.failures.diagnosis import Failure
from misakanet.failures.known_errors import KnownErrors, as_known, words_in
from misakanet.failures.recorded_errors import RecordedError
from misakanet.model.events import Event
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import one_line
from misakanet.search import weights
from misakanet.search.engine import Filters, Match
from misakanet.storage.catalog import Catalog


class _Word(NamedTuple):
    """One node's word on one lesson, and how near its error is to the failure at hand."""

    closeness: tuple[int, float]
    event: Event


def with_error_matches(
    catalog: Catalog, events: list[Event], failure: Failure, matches: list[Match], filters: Filters
) -> list[Match]:
    """The matches, with lessons added and ruled out. `events` are in their logical order."""
    by_path = {match.path: match for match in matches}
    best = max((match.score for match in matches), default=1.0)
    for lesson, word in _rulings(catalog, events, failure):
        said = f"{one_line(word.event.node, 40)} said that it"
        error = one_line(word.event["error"], 200)
        if word.event["fits"] and filters.allows(lesson):
            own = by_path.get(lesson.path, Match(lesson.path, 0.0))
            score = max(own.score, best * (1.1 if word.closeness[0] == EXACT else 0.9))
            by_path[lesson.path] = Match(
                lesson.path, score, True, f"{said} fixes “{error}”", word.closeness, True
            )
        elif not word.event["fits"]:
            for path in _leading_to(catalog, lesson, list(by_path)):
                match = by_path[path]
                if word.closeness[0] == EXACT or word.closeness >= match.closeness:
                    why = f"{said} is unrelated to “{error}”"
                    score = match.score * weights.UNRELATED
                    by_path[path] = replace(match, score=score, strong=False, sure=False, why=why)
    return sorted(by_path.values(), key=lambda match: (-match.score, match.path))


def _rulings(
    catalog: Catalog, events: list[Event], failure: Failure
) -> list[tuple[LessonInfo, _Word]]:
    """For each lesson, the word that counts. The nearest errors decide, by their majority."""
    seen = words_in(" ".join(failure.message))
    lessons: dict[str, LessonInfo] = {}
    latest: dict[str, dict[str, _Word]] = {}
    for event in events:
        words = words_in(event["error"])
        if event["error"].isascii() and len(words & seen) * 3 < min(len(words), len(seen)):
            continue
        known = as_known(RecordedError(event["error"], event["command"]))
        for lesson in catalog.named([event["id"].partition("@")[0]]) if known else ():
            level, _, shared = compare(
                failure, KnownErrors((known,) if known else (), lesson.title)
            )
            by_node = latest.setdefault(lesson.path, {})
            before = by_node.get(event.node)
            if level >= SAME and (not before or (level, shared) >= before.closeness):
                lessons[lesson.path], by_node[event.node] = lesson, _Word((level, shared), event)
    return [(lesson, _decisive(list(latest[path].values()))) for path, lesson in lessons.items()]


def _decisive(words: list[_Word]) -> _Word:
    """Of equally many for and against, the later."""
    nearest = [word for word in words if word.closeness == max(each.closeness for each in words)]
    sides = [word.event["fits"] for word in nearest]
    return max(nearest, key=lambda word: (sides.count(word.event["fits"]), word.event.order))


def _leading_to(catalog: Catalog, lesson: LessonInfo, paths: list[str]) -> list[str]:
    """The lesson's own path, and those of the losers and copies whose readers get it."""
    found = catalog.among("path", paths)
    return [e.path for e in found if lesson.path in (e.path, catalog.standing(e).leads_to)]
