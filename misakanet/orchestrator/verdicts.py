"""Which verdicts are in force, and who lost by them."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations

from misakanet.model.events import Event
from misakanet.orchestrator.directory import Directory


@dataclass(frozen=True)
class Ruling:
    """One verdict, in terms of today's paths."""

    event: Event
    seen: frozenset[str]
    losers: frozenset[str]
    winner: str

    @property
    def stance(self) -> tuple[str, str]:
        return self.event["outcome"], self.winner


@dataclass(frozen=True)
class Rulings:
    in_force: list[Ruling]
    clashing: list[Ruling]
    """Made without knowledge of each other, and at odds. They have no effect."""
    undone: list[Ruling]


def weigh(events: Sequence[Event], directory: Directory) -> Rulings:
    """Sort the verdicts among `events`, which are in their logical order."""
    replaced = {
        verdict
        for event in events
        if event.type in ("verdict", "reopen")
        for verdict in event["supersedes"]
    }
    rulings = [_read(event, directory) for event in events if event.type == "verdict"]
    active = [ruling for ruling in rulings if ruling.event.id not in replaced]
    clashing = _at_odds(active)
    while circular := _circular([r for r in active if r.event.id not in clashing]):
        clashing |= circular
    # One disagreement reopens the whole case, so its other verdicts wait too.
    cases = {ruling.event["case"] for ruling in active if ruling.event.id in clashing}
    return Rulings(
        in_force=[ruling for ruling in active if ruling.event["case"] not in cases],
        clashing=[ruling for ruling in active if ruling.event["case"] in cases],
        undone=[ruling for ruling in rulings if ruling.event.id in replaced],
    )


def _read(event: Event, directory: Directory) -> Ruling:
    seen: set[str] = set()
    kept: set[str] = set()
    winner = ""
    for version in event["versions"]:
        paths = directory.with_copies(version["id"], version["rev"])
        seen |= paths
        if version["label"] == event["winner"]:
            found = directory.find(version["id"], version["rev"])
            kept, winner = paths, found.path if found else ""
    losers = set() if event["outcome"] == "both" else seen - kept
    return Ruling(event, frozenset(seen), frozenset(losers), winner)


def _at_odds(active: list[Ruling]) -> set[str]:
    touching: dict[str, list[Ruling]] = defaultdict(list)
    for ruling in active:
        for key in (ruling.event["case"], *ruling.seen):
            touching[key].append(ruling)
    clashing: set[str] = set()
    for rulings in touching.values():
        for a, b in combinations(rulings, 2):
            if _disagree(a, b):
                clashing |= {a.event.id, b.event.id}
    return clashing


def _disagree(a: Ruling, b: Ruling) -> bool:
    if a.event.id in b.event["parents"] or b.event.id in a.event["parents"]:
        return False
    if a.event["case"] == b.event["case"]:
        return a.stance != b.stance
    shared = a.seen & b.seen
    return len(shared) > 1 and a.losers & shared != b.losers & shared


def _circular(active: list[Ruling]) -> set[str]:
    """Verdicts such as A over B, B over C and C over A, which would leave no winner."""
    lost_by = {path: ruling for ruling in active for path in ruling.losers}
    cleared: set[str] = set()
    for start in sorted(lost_by):
        trail: list[str] = []
        path = start
        while path in lost_by and path not in cleared:
            if path in trail:
                return {lost_by[step].event.id for step in trail[trail.index(path) :]}
            trail.append(path)
            path = lost_by[path].winner
        cleared.update(trail)
    return set()
