"""Lists of lessons by domain, tag, author and state, and all that is known of one lesson."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from misakanet.errors import InvalidInput
from misakanet.model import reach
from misakanet.model.lesson import LessonInfo
from misakanet.model.text import Spellings, one_line
from misakanet.node.workspace import Workspace
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import look_up

if TYPE_CHECKING:
    from misakanet.node.views.gains import Gain
    from misakanet.node.views.survey import Entry

STATES = (
    "live",
    "disputed",
    "flagged",
    "failing",
    "expired",
    "risky",
    "draft",
    "retired",
    "set_aside",
    "all",
)
"""A lesson may be in several. One that lost a case, or repeats another, is `set_aside`."""
GAINS = ("shown", "followed", "fixed", "added", "reused", "helped")
"""`helped` is `fixed` and `reused` together."""
FACETS = ("state", "domain", "tag", "author", "kind")
_NOT_LIVE = {"retired": "retired", "superseded": "retired"}


@dataclass(frozen=True)
class Listing:
    entries: "Sequence[Entry]"
    counts: Mapping[str, Counter[str]]
    """For each of `FACETS`, how many lessons each value would give with the other filters kept."""
    gains: "Mapping[str, Gain]"
    """By path. Empty unless the list was chosen by a gain."""


class ErrorMatch(NamedTuple):
    """What nodes last said of a lesson and one error."""

    error: str
    command: str
    fits: bool
    nodes: tuple[str, ...]


class Browsing(Workspace):
    """Of the store that this node writes to, and no other."""

    def browse(
        self,
        *,
        state: str = "live",
        domain: str = "",
        tag: str = "",
        author: str = "",
        kind: str = "",
        gain: str = "",
        days: int = 30,
        until: date | None = None,
        among: Iterable[str] | None = None,
    ) -> Listing:
        """The lessons that pass every filter, newest first. `kind` can ask for skills.

        With a `gain`, the lessons and skills that had it in the `days` that end with `until`, the
        most first. With `among`, those at these paths, in that order.
        """
        from misakanet.node.views.gains import gains_in

        for name, value, known in (("state", state, STATES), ("gain", gain or "shown", GAINS)):
            if value not in known:
                raise InvalidInput(f"{one_line(value, 40)!r} is no {name}. Use {', '.join(known)}.")
        survey, today = self._survey(), self.clock().date()
        entries = survey.newest_first
        if among is not None:
            entries = [survey.entries[path] for path in among if path in survey.entries]
        gains = gains_in(survey, days, until or today).by_path if gain else {}
        if gain:
            amounts = {path: getattr(each, gain) for path, each in gains.items()}
            entries = [each for each in entries if amounts.get(each.lesson.path)]
            entries.sort(key=lambda each: -amounts[each.lesson.path])

        spelled = Spellings()
        wanted = (state, domain and spelled[domain], tag and spelled[tag], author, kind)
        filters = [(at, value) for at, value in enumerate(wanted) if value]
        seen: list[list[str]] = [[] for _ in FACETS]
        listed = []
        for entry in entries:
            lesson = entry.lesson
            values: tuple[Collection[str], ...] = (
                _states(entry, today),
                (spelled[lesson.domain],),
                {spelled[each] for each in lesson.tags},
                (lesson.source,),
                (lesson.kind,),
            )
            missed = [at for at, value in filters if value not in values[at]]
            if lesson.kind == "skill" and not (kind or gain) and among is None:
                missed.append(FACETS.index("kind"))
            if not missed:
                listed.append(entry)
                for found, its_own in zip(seen, values, strict=True):
                    found += its_own
            elif len(missed) == 1:
                seen[missed[0]] += values[missed[0]]
        return Listing(listed, dict(zip(FACETS, map(Counter, seen), strict=True)), gains)

    def domains(self) -> list[str]:
        """Those that have a live lesson."""
        return sorted({each.lesson.domain for each in self._survey().live})

    def entry(self, name: str) -> "Entry":
        """One lesson with its unanswered flags, and what came of the pointers to it."""
        return self._read_surveyed(
            lambda catalog, survey: survey.entries[look_up(catalog, name).path]
        )

    def error_matches(self, name: str) -> list[ErrorMatch]:
        """The errors that nodes said a lesson also fixes, and then those it is unrelated to."""
        from misakanet.node.views.history import about

        events = self._read(lambda catalog: about(catalog, look_up(catalog, name), "error_match"))
        found: dict[tuple[bool, str], ErrorMatch] = {}
        for event in {(each.node, each["error"]): each for each in events}.values():
            first = ErrorMatch(event["error"], event["command"], event["fits"], ())
            match = found.setdefault(key := (not first.fits, first.error), first)
            found[key] = match._replace(nodes=(*match.nodes, event.node))
        return [found[key] for key in sorted(found)]

    def expired(self) -> list[LessonInfo]:
        """The lessons, live or not, whose last day has passed."""

        def find(catalog: Catalog) -> list[LessonInfo]:
            dated = (catalog.read(each.path) for each in catalog.lessons() if each.restricted)
            return [each for each in dated if each and reach.is_expired(each.header, self.clock())]

        return self._read(find)

    def link_targets(self, path: str, targets: Iterable[str]) -> dict[str, LessonInfo]:
        """The lessons that links in the file at `path` lead to. A dead link is left out."""
        from misakanet.storage.graph_source import link_targets

        wanted = list(targets)
        return self._read(lambda catalog: link_targets(catalog, path, wanted)) if wanted else {}


def _states(entry: "Entry", today: date) -> tuple[str, ...]:
    if not entry.standing.live:
        return ("all", _NOT_LIVE.get(entry.standing.state, "set_aside"))
    disputed = ("disputed",) if entry.standing.case else ()
    draft = ("draft",) if entry.lesson.status == "draft" else ()
    return ("all", "live", *disputed, *draft, *entry.concerns(today))
