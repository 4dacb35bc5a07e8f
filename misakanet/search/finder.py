"""From an engine's matches to an answer: verdicts, trust, drafts, setting and translations."""

import math
from datetime import datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from misakanet.model import applies
from misakanet.model.ids import short_id
from misakanet.model.lesson import Lesson, LessonInfo
from misakanet.model.standing import Standing
from misakanet.orchestrator.confidence import ConfidenceModel, Trust
from misakanet.orchestrator.risky_advice import risks_of
from misakanet.search import weights
from misakanet.search.caveats import Here
from misakanet.search.engine import Engine, Filters, Match
from misakanet.search.index import TextIndex
from misakanet.search.snippet import fix_line, snippet
from misakanet.storage.catalog import Catalog

if TYPE_CHECKING:
    from misakanet.failures.diagnosis import Failure

_FEWEST_CANDIDATES = 20
_MOST_CANDIDATES = 5000


class _Hit(NamedTuple):
    lesson: LessonInfo
    score: float
    strong: bool
    standing: Standing
    trust: Trust
    factors: dict[str, float]
    """The score is their product."""
    snippet: str = ""
    setting: str = ""
    """Where the lesson says that it applies."""
    mismatch: str = ""
    """Why that is not here."""
    via: LessonInfo | None = None
    """The loser or superseded lesson whose words matched."""
    translations: tuple[LessonInfo, ...] = ()


class Hit(_Hit):
    why: str = ""
    """For a failure, what it matched, or what spoke against it."""
    sure: bool = False
    """Whether it fits the failure well enough to tell an agent that has not asked."""
    whole: Lesson | None = None
    """The lesson with its text."""
    store: str = ""
    is_followed: bool = False
    is_shadowed: bool = False
    """Whether a store that comes first has another lesson whose id is shown the same."""
    caveat: str = ""
    """Such as that it has expired, is for another project, or cites a file that is gone."""
    replaces: tuple[str, ...] = ()
    """The other nodes whose lessons it has superseded."""

    @property
    def handle(self) -> str:
        """What to call it in a command."""
        return f"{self.store}:{self.lesson.id}" if self.is_shadowed else self.lesson.id

    @property
    def short_handle(self) -> str:
        """The handle as people and agents read it."""
        return self.handle.removesuffix(self.lesson.id) + short_id(self.lesson.id)

    def changed(self, **fields: Any) -> "Hit":
        """`_replace`, which alone would drop the attributes."""
        other = self._replace(**fields)
        vars(other).update(vars(self))
        return other

    def with_snippet(self, query: str) -> "Hit":
        return self.changed(snippet=snippet(self.whole, query)) if self.whole else self

    @cached_property
    def risks(self) -> tuple[str, ...]:
        return risks_of(self.whole) if self.whole else ()

    @cached_property
    def fix(self) -> str:
        """The start of its fix."""
        return fix_line(self.whole) if self.whole else ""

    @property
    def confidence(self) -> float:
        return self.trust.confidence

    @property
    def disputed(self) -> bool:
        return self.standing.disputed

    @property
    def worked_for(self) -> int:
        return self.trust.worked_for

    def to_json(self) -> dict[str, Any]:
        return self.lesson.to_json() | {
            "store": self.store,
            "caveat": self.caveat,
            "replaces": list(self.replaces),
            "score": float(f"{self.score:.5g}"),
            "confidence": self.confidence,
            "disputed": self.disputed,
            "snippet": self.snippet,
            "strong": self.strong,
            "worked_for": self.worked_for,
            "flags": self.trust.objections,
            "discredited": self.trust.discredited,
            "risks": list(self.risks),
            "why": self.why,
            "standing": self.standing.state,
            "case": self.standing.case or None,
            "setting": self.setting,
            "mismatch": self.mismatch,
            "via": self.via.id if self.via else None,
            "translations": [each.to_json() for each in self.translations],
            "explain": {k: round(v, 4) for k, v in self.factors.items()} | self.trust.to_json(),
        }


class _Results(NamedTuple):
    query: str
    hits: list[Hit]
    notes: tuple[str, ...] = ()


class Results(_Results):
    failure: "Failure | None" = None
    """How the query was read, if it is a command's output."""

    @property
    def pointers(self) -> list[Hit]:
        """The hits to tell an agent of, unasked."""
        return [hit for hit in self.hits if hit.sure and not hit.trust.discredited]

    @property
    def match(self) -> str:
        return "none" if not self.hits else "strong" if self.hits[0].strong else "weak"

    def to_json(self) -> dict[str, Any]:
        results = [hit.to_json() for hit in self.hits]
        failure = {"failure": self.failure.to_json()} if self.failure else {}
        return {"query": self.query, "match": self.match, "results": results} | failure


def find(
    catalog: Catalog,
    engine: Engine,
    query: str,
    top: int,
    filters: Filters,
    include_all: bool,
    hide_drafts: bool,
    now: datetime,
    system: str,
    failure: "Failure | None",
    here: Here,
) -> list[Hit]:
    """The hits have no snippets yet, as most are dropped when several stores are searched."""
    limit = max(_FEWEST_CANDIDATES, 2 * top)
    while True:
        matches = _matches(catalog, engine, query, limit, filters, failure)
        hits, grades = _weighed(catalog, matches, query, filters, include_all, now, system, here)
        hits = hits if include_all else _fold_translations(hits)
        wanted = [hit for hit in hits if not (hide_drafts and hit.lesson.status == "draft")]
        # Retired lessons and copies may have crowded the live ones out.
        if len(wanted) >= top or len(matches) < limit or limit >= _MOST_CANDIDATES:
            break
        limit *= 4
    shown = []
    for hit in (wanted or hits)[:top]:
        if lesson := catalog.read(hit.lesson.path):
            described = applies.describe(lesson.header)
            hit = hit._replace(setting=described)
            versions = [grades[each.path] for each in (hit.lesson, *hit.translations)]
            decisive = max(versions, key=lambda match: (match.sure, match.strong))
            hit.caveat, rules_out = here.caveat(lesson)
            hit.why, hit.sure = decisive.why, decisive.sure and not rules_out
            hit.whole = lesson
            earlier = {each.source for each in catalog.superseded_for(lesson.path)}
            hit.replaces = tuple(sorted(earlier - {lesson.source}))
            shown.append(hit)
    return shown


def _matches(
    catalog: Catalog,
    engine: Engine,
    query: str,
    limit: int,
    filters: Filters,
    failure: "Failure | None",
) -> list[Match]:
    if isinstance(engine, TextIndex):
        matches = engine.rank(query, limit, filters, failure)
    else:
        matches = engine.rank(query, limit, filters)
    # One line of an error may look like a question, and nodes may have spoken of it all the same.
    if not (events := catalog.events("error_match")):
        return matches
    from misakanet.failures.diagnosis import diagnose_paste
    from misakanet.search.error_matches import with_error_matches

    failure = failure or diagnose_paste(query)
    return (
        with_error_matches(catalog, events, failure, matches, filters)
        if failure.is_error
        else matches
    )


def trust_in(catalog: Catalog, lessons: list[LessonInfo], now: datetime) -> dict[str, Trust]:
    """By path."""
    model, votes = ConfidenceModel(catalog.records()), catalog.votes(lessons)
    standings = catalog.standings_of(lessons)
    return {
        each.path: model.assess(each, now, standings[each.path].sources, votes[each.path])
        for each in lessons
    }


def _weighed(
    catalog: Catalog,
    matches: list[Match],
    query: str,
    filters: Filters,
    include_all: bool,
    now: datetime,
    system: str,
    here: Here,
) -> tuple[list[Hit], dict[str, Match]]:
    """The hits, and for each one's path the match that led to it."""
    matched = {each.path: each for each in catalog.among("path", [m.path for m in matches])}
    standings = catalog.standings_of(list(matched.values()))
    found: dict[str, tuple[Match, LessonInfo, Standing, LessonInfo | None]] = {}
    for match in matches:
        lesson, via = matched.get(match.path), None
        if lesson is None:
            continue
        standing = standings[lesson.path]
        if not standing.live and not include_all:
            # Whoever searches in a loser's words has the winner's problem.
            via = lesson if standing.state != "copy" and lesson.kind != "skill" else None
            lesson = catalog.at(standing.leads_to) if standing.leads_to else None
            if lesson is None or not filters.allows(lesson):
                continue
            standing = catalog.standing(lesson)
        found.setdefault(lesson.path, (match, lesson, standing, via))

    trusts = trust_in(catalog, [lesson for _, lesson, _, _ in found.values()], now)
    hits = []
    for match, lesson, standing, via in found.values():
        whole = catalog.read(lesson.path) if lesson.restricted else None
        mismatch = applies.mismatch(whole.header, system, query) if whole else ""
        is_ruled_out = bool(whole and here.caveat(whole).rules_out)
        strong = match.strong and not is_ruled_out
        factors = {
            "text": match.score,
            "trust": trusts[lesson.path].rank_weight,
            "status": weights.DRAFT if lesson.status == "draft" or not standing.live else 1.0,
            "setting": weights.OTHER_SETTING if mismatch or is_ruled_out else 1.0,
            "match": 1.0 if strong else weights.WEAK_MATCH,
        }
        score = math.prod(factors.values())
        trust = trusts[lesson.path]
        hits.append(
            Hit(lesson, score, strong, standing, trust, factors, mismatch=mismatch, via=via)
        )
    hits.sort(key=lambda hit: (-hit.score, hit.lesson.path))
    return hits, {path: match for path, (match, *_) in found.items()}


def _fold_translations(hits: list[Hit]) -> list[Hit]:
    """One hit for a lesson and its translations: the one that matched best."""
    folded: list[Hit] = []
    place: dict[str, int] = {}
    for hit in hits:
        lesson = hit.lesson
        names = [
            name for name in (lesson.translated_from, lesson.path, lesson.id, lesson.slug) if name
        ]
        known = next((place[name] for name in names if name in place), None)
        if known is None or folded[known].lesson.language == lesson.language or hit.disputed:
            known = len(folded)
            folded.append(hit)
        else:
            first = folded[known]
            folded[known] = first._replace(
                translations=(*first.translations, lesson), strong=first.strong or hit.strong
            )
        for name in names:
            place.setdefault(name, known)
    return folded
