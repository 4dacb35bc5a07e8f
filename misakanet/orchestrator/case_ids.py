"""Give rivalries and verdicts their case ids and version labels."""

import re
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from itertools import count

from misakanet.model import limits
from misakanet.model.case import Case, Version
from misakanet.model.events import Event
from misakanet.model.lesson import LessonInfo, label
from misakanet.model.text import digest
from misakanet.orchestrator.event_targets import EventTargets, seniority
from misakanet.orchestrator.rivalry import Rivalry
from misakanet.orchestrator.verdicts import Ruling, Rulings

_LABEL = re.compile(r"v[1-9]\d{0,5}")


def build_cases(
    event_targets: EventTargets,
    events: Sequence[Event],
    rulings: Rulings,
    live: Mapping[str, str],
    groups: Sequence[list[Rivalry]],
) -> dict[str, Case]:
    by_case: dict[str, list[Ruling]] = defaultdict(list)
    for ruling in rulings.in_force:
        by_case[ruling.event["case"]].append(ruling)
    cases = {case_id: _resolved(agreed, event_targets) for case_id, agreed in by_case.items()}

    # Announcements and undone verdicts have shown people an id and labels. Those must hold.
    shown: dict[str, list[tuple[str, str]]] = defaultdict(list)
    shown_with: dict[str, set[str]] = defaultdict(set)
    for event in events:
        if event.type in ("announce", "verdict") and event["case"] not in cases:
            for version in event["versions"]:
                found = event_targets.find(version["id"], version["rev"])
                path = live.get(found.path, "") if found else ""
                shown[event["case"]].append((version["label"], path))
                shown_with[path].add(event["case"])
    age = {case_id: position for position, case_id in enumerate(shown)}
    touching: dict[str, list[Ruling]] = defaultdict(list)
    for ruling in (*rulings.in_force, *rulings.clashing, *rulings.undone):
        for path in ruling.seen:
            touching[path].append(ruling)
    in_force = {ruling.event.id for ruling in rulings.in_force}
    clashing = {ruling.event.id for ruling in rulings.clashing}

    clashing_in: dict[str, set[str]] = defaultdict(set)
    for ruling in rulings.clashing:
        clashing_in[ruling.event["case"]].add(ruling.event.id)

    def shown_as(group: list[Rivalry]) -> list[str]:
        paths = _paths(group)
        found = {case_id for path in paths for case_id in shown_with[path]} - cases.keys()
        same = (each for each in found if len(paths & {path for _, path in shown[each]}) > 1)
        return sorted(same, key=age.__getitem__)

    # Those that people know go first, or a newer rivalry on the same subject would take their id.
    for group in sorted(groups, key=lambda group: not shown_as(group)):
        paths, known = _paths(group), shown_as(group)
        case_id, *aliases = dict.fromkeys([*known, *(_case_id(each, cases) for each in group)])
        lessons = sorted((event_targets.by_path[path] for path in paths), key=seniority)
        past = {each.event.id: each for path in paths for each in touching[path]}
        kinds = [rivalry.kind for rivalry in group]
        cases[case_id] = Case(
            id=case_id,
            kind="fork" if "fork" in kinds else kinds[0],
            subject=lessons[0].id if kinds[0] == "skill" else lessons[0].title,
            versions=_labelled(lessons, shown.get(case_id, [])),
            reopened=any(each.event["case"] in known for each in past.values()),
            # A clash under this id blocks a new verdict even if its own lessons are long gone.
            verdicts=tuple(sorted(past.keys() & clashing | clashing_in[case_id])),
            earlier=tuple(sorted(past.keys() & in_force)),
            aliases=tuple(aliases),
        )
    return dict(sorted(cases.items()))


def _paths(group: list[Rivalry]) -> set[str]:
    return {path for rivalry in group for path in rivalry.members}


def _case_id(rivalry: Rivalry, taken: Container[str]) -> str:
    """Each new round on a subject takes its id from the round before."""
    case_id = ""
    while not case_id or case_id in taken:
        case_id = "ARB-" + digest(rivalry.kind, rivalry.key, case_id, length=10)
    return case_id


def _labelled(lessons: list[LessonInfo], shown: list[tuple[str, str]]) -> tuple[Version, ...]:
    labels: dict[str, str] = {}
    used: set[str] = set()
    for name, path in shown:
        if name not in used and _LABEL.fullmatch(name):
            used.add(name)
            labels.setdefault(path, name)
    free = (name for number in count(1) if (name := f"v{number}") not in used)
    versions = (
        Version(
            labels.get(each.path) or next(free),
            each.version_id,
            each.rev,
            each.author,
            each.title,
            each.path,
        )
        for each in lessons
    )
    return tuple(sorted(versions, key=lambda version: int(version.label[1:])))


def _resolved(agreed: list[Ruling], event_targets: EventTargets) -> Case:
    event = max(agreed, key=lambda ruling: len(ruling.seen)).event
    versions = []
    for seen in event["versions"]:
        found = event_targets.find(seen["id"], seen["rev"])
        versions.append(
            Version(
                label(seen["label"]),
                label(seen["id"], limits.TITLE_CHARS),
                label(seen["rev"]),
                label(seen["source"], limits.TITLE_CHARS),
                title=found.title if found else "",
                path=found.path if found else "",
                changed=bool(found and seen["rev"] not in found.revs),
            )
        )
    return Case(
        id=event["case"],
        kind=label(event["kind"]),
        subject=label(event["subject"], limits.TITLE_CHARS),
        versions=tuple(versions),
        status="resolved",
        outcome=event["outcome"],
        winner=label(event["winner"]),
        judge=label(event.text("judge") or event.node),
        notes=event["notes"],
        resolved_at=label(event["at"]),
        verdicts=tuple(sorted(ruling.event.id for ruling in agreed)),
    )
