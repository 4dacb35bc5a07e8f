"""Which verdicts are in force, and who lost by them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations

from misakanet.model.events import Event
from misakanet.orchestrator.event_targets import EventTargets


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


def weigh(events: Sequence[Event], event_targets: EventTargets) -> Rulings:
    """Sort the verdicts among `events`, which are in their logical order."""
    replaced = {
        verdict
        for event in events
        if event.type in ("verdict", "reopen")
        for verdict in event["supersedes"]
    }
    rulings = [_read(event, event_targets) for event in events if event.type == "verdict"]
    active = [ruling for ruling in rulings if ruling.event.id not in replaced]
    # One disagreement reopens the whole case, so its other verdicts wait too.
    cases = _at_odds(active)
    while circular := _circular([r for r in active if r.event["case"] not in cases]):
        cases |= circular
    return Rulings(
        in_force=[ruling for ruling in active if ruling.event["case"] not in cases],
        clashing=[ruling for ruling in active if ruling.event["case"] in cases],
        undone=[ruling for ruling in rulings if ruling.event.id in replaced],
    )


def _read(event: Event, event_targets: EventTargets) -> Ruling:
    kept: set[str] = set()
    beaten: set[str] = set()
    winner = ""
    for version in event["versions"]:
        found = event_targets.find(version["id"], version["rev"])
        if not found:
            continue
        won = event["outcome"] in ("winner", "duplicate") and version["label"] == event["winner"]
        winner = found.path if won else winner
        # A verdict follows a lesson through its edits. Of other lessons, it favours those that
        # equal a kept one as it is now, and condemns only a text that the judge saw.
        if won or event["outcome"] == "both":
            kept |= event_targets.with_text(found.rev)
        else:
            beaten |= {found.path, *event_targets.with_text(version["rev"])}
    return Ruling(event, frozenset(kept | beaten), frozenset(beaten - kept), winner)


def _at_odds(active: list[Ruling]) -> set[str]:
    """The cases whose verdicts contradict another."""
    touching: dict[str, list[Ruling]] = defaultdict(list)
    for ruling in active:
        for key in (ruling.event["case"], *ruling.seen):
            touching[key].append(ruling)
    clashing: set[str] = set()
    for rulings in touching.values():
        for a, b in combinations(rulings, 2):
            if _disagree(a, b):
                clashing |= {a.event["case"], b.event["case"]}
    return clashing


def _disagree(a: Ruling, b: Ruling) -> bool:
    if a.event.id in b.event["parents"] or b.event.id in a.event["parents"]:
        return False
    if a.event["case"] == b.event["case"]:
        return a.stance != b.stance
    shared = a.seen & b.seen
    return len(shared) > 1 and a.losers & shared != b.losers & shared


def _circular(active: list[Ruling]) -> set[str]:
    """The cases of verdicts such as A over B, B over C and C over A, which leave no winner."""
    lost_by = {path: ruling for ruling in active for path in ruling.losers}
    found = circles({path: ruling.winner for path, ruling in lost_by.items()})
    return {lost_by[path].event["case"] for circle in found for path in circle}


def circles(leads: Mapping[str, str]) -> Iterator[list[str]]:
    """The chains of paths that lead back to their own start."""
    reached_from: dict[str, str] = {}
    for start in sorted(leads):
        trail, path = [], start
        while path in leads and path not in reached_from:
            reached_from[path] = start
            trail.append(path)
            path = leads[path]
        if path in trail:
            yield trail[trail.index(path) :]
