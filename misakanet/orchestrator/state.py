"""The fold: from lessons and events to standings, cases and each node's record.

The result depends on neither the order nor the repetition of its input. A lesson that shares its
title with no other, points at none and is named by no event changes nothing here, so a caller may
leave such lessons out.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from misakanet.model.case import Case
from misakanet.model.events import FOLDED_TYPES, Event, in_order
from misakanet.model.lesson import LessonInfo, path_id
from misakanet.model.standing import Standing, authors, own_standing
from misakanet.orchestrator.directory import Directory
from misakanet.orchestrator.docket import build_cases
from misakanet.orchestrator.skill_history import current_events
from misakanet.orchestrator.verdicts import Rulings, weigh


@dataclass(frozen=True)
class State:
    standings: dict[str, Standing]
    """By path, where it differs from the lesson's own standing."""
    cases: dict[str, Case]
    records: dict[str, tuple[int, int]]
    """Wins and losses, by node."""


def fold(lessons: Iterable[LessonInfo], events: Iterable[Event]) -> State:
    directory = Directory(lessons)
    history = in_order(event for event in events if event.type in FOLDED_TYPES)
    rulings = weigh(history, directory)

    standings = {path: own_standing(lesson) for path, lesson in directory.by_path.items()}
    standings |= _superseded(directory)
    standings |= _replaced_skills(directory, history)
    for ruling in rulings.in_force:
        state = "copy" if ruling.event["outcome"] == "duplicate" else "loser"
        for path in ruling.losers:
            standings[path] = Standing(state, ruling.winner, ruling.event["case"])

    live = _fold_copies(directory, standings)
    _follow_leads(directory, standings)
    cases = build_cases(directory, history, rulings, live)
    for case in cases.values():
        for version in case.versions if case.pending else ():
            standings[version.path] = standings[version.path]._replace(case=case.id)
    special = {
        path: standing
        for path, standing in standings.items()
        if standing != own_standing(directory.by_path[path])
    }
    return State(special, cases, _records(rulings))


def _superseded(directory: Directory) -> dict[str, Standing]:
    standings = {}
    for path, lesson in directory.by_path.items():
        if lesson.retired and (name := lesson.superseded_by):
            heir = directory.by_path.get(name) or directory.find(name)
            if heir := heir or directory.find(path_id(name)):
                standings[path] = Standing("superseded", heir.path)
    return standings


def _replaced_skills(directory: Directory, history: Sequence[Event]) -> dict[str, Standing]:
    current = {event.id for event in current_events(history)}
    skills = [lesson for lesson in directory.by_path.values() if lesson.kind == "skill"]
    heirs = {skill.id: skill.path for skill in skills if skill.slug in current}
    return {
        skill.path: Standing(
            "superseded" if skill.id in heirs else "retired", heirs.get(skill.id, "")
        )
        for skill in skills
        if skill.slug not in current
    }


def _fold_copies(directory: Directory, standings: dict[str, Standing]) -> dict[str, str]:
    """Let the senior of equal texts stand for the rest. Maps each to the one that stands for it."""
    first: dict[tuple[str, str], str] = {}
    live = {}
    for path, lesson in directory.by_path.items():
        if standings[path].live:
            live[path] = first.setdefault((lesson.kind, lesson.rev), path)
            if live[path] != path:
                standings[path] = Standing("copy", live[path])
    return live


def _follow_leads(directory: Directory, standings: dict[str, Standing]) -> None:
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
            writers[standings[path].leads_to or path] |= authors(directory.by_path[path])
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
