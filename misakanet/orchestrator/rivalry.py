"""Which live lessons disagree, grouped so that each disagreement is one case."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from misakanet.model.events import Event
from misakanet.model.lesson import LessonInfo
from misakanet.orchestrator.event_targets import EventTargets
from misakanet.orchestrator.verdicts import Rulings

# When one disagreement shows in several ways, the first of these names its case.
_KINDS = ("title", "fork", "skill", "dispute", "conflict", "copy")


@dataclass(frozen=True)
class Rivalry:
    kind: str
    key: str
    members: frozenset[str]
    """Paths of live lessons."""


def open_rivalries(
    event_targets: EventTargets,
    events: Sequence[Event],
    rulings: Rulings,
    live: Mapping[str, str],
    deadlocks: Iterable[Rivalry],
) -> list[list[Rivalry]]:
    """Unsettled rivalries, grouped where they share a lesson.

    `live` maps each path in play to itself or, for a copy, to the lesson that stands for it.
    """
    judged: dict[str, set[str]] = defaultdict(set)
    for ruling in rulings.in_force:
        for path in ruling.seen:
            judged[path].add(ruling.event.id)
    found = (
        *_structural([event_targets.by_path[path] for path in live], event_targets),
        *_raised(events, rulings, event_targets),
        *deadlocks,
    )
    unsettled = []
    for rivalry in found:
        members = {live[path] for path in rivalry.members if path in live}
        unjudged = frozenset(
            path
            for path in members
            if any(other != path and not judged[path] & judged[other] for other in members)
        )
        if unjudged:
            unsettled.append(replace(rivalry, members=unjudged))
    return _connected(sorted(unsettled, key=lambda each: (_KINDS.index(each.kind), each.key)))


def _structural(lessons: Iterable[LessonInfo], event_targets: EventTargets) -> Iterator[Rivalry]:
    groups: dict[tuple[str, str], set[str]] = defaultdict(set)
    namesakes: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
    for lesson in lessons:
        if lesson.kind == "skill":
            groups["skill", lesson.id].add(lesson.path)
            continue
        # Keyed by language, since a translation is no rival.
        if not lesson.translated_from:
            key = f"{lesson.kind}/{lesson.language}/{lesson.title_key}"
            key += f"/{lesson.project}" if lesson.project else ""
            namesakes[key][lesson.topic].add(lesson.path)
        if lesson.alternative_of:
            origin = event_targets.find(lesson.alternative_of)
            root = origin.id if origin else lesson.alternative_of
            forks = groups["fork", f"{lesson.language}/{root}"]
            forks.add(lesson.path)
            if origin and origin.language == lesson.language:
                forks.add(origin.path)
    yield from (Rivalry(kind, key, frozenset(paths)) for (kind, key), paths in groups.items())
    for key, topics in namesakes.items():
        # One title under two topics names two things. A lesson with no topic may be about either.
        for topic in sorted(topics):
            yield Rivalry("title", key, frozenset(topics[topic] | topics.get("", set())))


def are_apart(a: LessonInfo, b: LessonInfo) -> bool:
    """Whether they are filed under two topics, so that a shared title makes no case."""
    return bool(a.topic and b.topic) and a.topic != b.topic


def _raised(
    events: Sequence[Event], rulings: Rulings, event_targets: EventTargets
) -> Iterator[Rivalry]:
    for event in events:
        if event.type == "dispute":
            found = (event_targets.find(named["id"], named["rev"]) for named in event["lessons"])
            key = "+".join(sorted(named["id"] for named in event["lessons"]))
            yield Rivalry(_kind(event), key, frozenset(each.path for each in found if each))
    settled = {ruling.event["case"] for ruling in rulings.in_force}
    for ruling in (*rulings.clashing, *rulings.undone):
        if ruling.event["case"] not in settled:
            yield Rivalry(_kind(ruling.event), ruling.event["case"], ruling.seen)


def _kind(event: Event) -> str:
    return str(event["kind"]) if event["kind"] in _KINDS else "dispute"


def _connected(rivalries: list[Rivalry]) -> list[list[Rivalry]]:
    leader: dict[str, str] = {}

    def find(path: str) -> str:
        while leader.setdefault(path, path) != path:
            leader[path] = leader[leader[path]]
            path = leader[path]
        return path

    for rivalry in rivalries:
        first, *others = rivalry.members
        for path in others:
            leader[find(path)] = find(first)
    groups: dict[str, list[Rivalry]] = defaultdict(list)
    for rivalry in rivalries:
        groups[find(min(rivalry.members))].append(rivalry)
    return list(groups.values())
