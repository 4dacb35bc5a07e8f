"""The fold: from lessons and events to standings, cases and each node's record.

The result depends on neither the order nor the repetition of its input. A lesson that shares its
title with no other, points at none and is named by no event changes nothing here, so a caller may
leave such lessons out.
"""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from dataclasses import dataclass

from misakanet.model.case import Case
from misakanet.model.events import FOLDED_TYPES, Event, in_order
from misakanet.model.lesson import LessonInfo, path_id
from misakanet.model.standing import Standing, authors, own_standing
from misakanet.orchestrator.case_ids import build_cases
from misakanet.orchestrator.event_targets import EventTargets
from misakanet.orchestrator.rivalry import Rivalry, open_rivalries
from misakanet.orchestrator.skill_history import current_events
from misakanet.orchestrator.verdicts import Rulings, circles, weigh


@dataclass(frozen=True)
class State:
    standings: dict[str, Standing]
    """By path, where it differs from the lesson's own standing."""
    cases: dict[str, Case]
    records: dict[str, tuple[int, int]]
    """Wins and losses, by node."""


def fold(lessons: Iterable[LessonInfo], events: Iterable[Event]) -> State:
    event_targets = EventTargets(lessons)
    history = in_order(event for event in events if event.type in FOLDED_TYPES)
    rulings = weigh(history, event_targets)

    standings = {path: own_standing(lesson) for path, lesson in event_targets.by_path.items()}
    standings |= _superseded(event_targets)
    beaten = {path for ruling in rulings.in_force for path in ruling.losers}
    standings |= _replaced_skills(event_targets, history, beaten)
    for ruling in rulings.in_force:
        state = "copy" if ruling.event["outcome"] == "duplicate" else "loser"
        for path in ruling.losers:
            standings[path] = Standing(state, ruling.winner, ruling.event["case"])

    deadlocks = _break_circles(event_targets, standings)
    live = _fold_copies(event_targets, standings)
    _follow_leads(event_targets, standings)
    rivalries = open_rivalries(event_targets, history, rulings, live, deadlocks)
    cases = build_cases(event_targets, history, rulings, live, rivalries)
    for case in cases.values():
        for version in case.versions if case.pending else ():
            standings[version.path] = standings[version.path]._replace(case=case.id)
    special = {
        path: standing
        for path, standing in standings.items()
        if standing != own_standing(event_targets.by_path[path])
    }
    return State(special, cases, _records(rulings))


def _superseded(event_targets: EventTargets) -> dict[str, Standing]:
    standings = {}
    for path, lesson in event_targets.by_path.items():
        if lesson.retired and (name := lesson.superseded_by):
            heir = event_targets.by_path.get(name) or event_targets.find(name)
            if heir := heir or event_targets.find(path_id(name)):
                standings[path] = Standing("superseded", heir.path)
    return standings


def _replaced_skills(
    event_targets: EventTargets, history: Sequence[Event], beaten: Container[str]
) -> dict[str, Standing]:
    current = {event.id for event in current_events(history)}
    skills = [lesson for lesson in event_targets.by_path.values() if lesson.kind == "skill"]
    candidates = [skill for skill in skills if skill.slug in current]
    # The last one counts: at best the same text, and at worst a version that lost a verdict.
    candidates.sort(key=lambda skill: skill.path not in beaten)
    heirs = {name: skill.path for skill in candidates for name in (skill.id, skill.version_id)}
    return {
        skill.path: Standing("superseded", heirs.get(skill.version_id) or heirs[skill.id])
        if skill.id in heirs
        else Standing("retired")
        for skill in skills
        if skill.slug not in current
    }


def _break_circles(event_targets: EventTargets, standings: dict[str, Standing]) -> list[Rivalry]:
    """Nodes that each retired a lesson for the other would leave none. They stay, as rivals."""
    deadlocks = []
    for circle in list(circles({path: each.leads_to for path, each in standings.items()})):
        lessons = [event_targets.by_path[path] for path in circle]
        for lesson in lessons:
            replaced = standings[lesson.path].state == "superseded"
            if replaced and lesson.kind != "skill" and len(circle) > 1:
                standings[lesson.path] = Standing()
        key = "+".join(sorted(lesson.id for lesson in lessons))
        deadlocks.append(Rivalry("dispute", key, frozenset(circle)))
    return deadlocks


def _fold_copies(event_targets: EventTargets, standings: dict[str, Standing]) -> dict[str, str]:
    """Let the senior of equal texts stand for the rest. Maps each to the one that stands for it."""
    first: dict[tuple[str, str], str] = {}
    live = {}
    for path, lesson in event_targets.by_path.items():
        if standings[path].live:
            live[path] = first.setdefault((lesson.kind, lesson.rev), path)
            if live[path] != path:
                standings[path] = Standing("copy", live[path])
    return live


def _follow_leads(event_targets: EventTargets, standings: dict[str, Standing]) -> None:
    """Point each lesson at the live end of its chain, and credit that one with its copies."""
    writers: dict[str, set[str]] = defaultdict(set)
    ends = {}
    for path in standings:
        end, visited = path, set()
        while end and not standings[end].live and end not in visited:
            visited.add(end)
            end = standings[end].leads_to
        ends[path] = end if end and standings[end].live else ""
        if standings[path].state in ("live", "copy"):
            writers[standings[path].leads_to or path] |= authors(event_targets.by_path[path])
    for path, standing in standings.items():
        if standing.live:
            standings[path] = standing._replace(sources=len(writers[path]))
        else:
            standings[path] = standing._replace(leads_to=ends[path])


def _records(rulings: Rulings) -> dict[str, tuple[int, int]]:
    wins: set[tuple[str, str]] = set()
    losses: set[tuple[str, str]] = set()
    for ruling in rulings.in_force:
        event = ruling.event
        sources = {version["label"]: version["source"] for version in event["versions"]}
        # A node that only beat itself has proved nothing.
        if event["outcome"] in ("winner", "neither"):
            victor = sources.get(event["winner"])
            beaten = set(sources.values()) - {victor}
            losses |= {(source, event["case"]) for source in beaten}
            if victor is not None and beaten:
                wins.add((victor, event["case"]))
    won, lost = Counter(node for node, _ in wins), Counter(node for node, _ in losses)
    return {node: (won[node], lost[node]) for node in sorted(won | lost)}
