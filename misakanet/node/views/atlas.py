"""The graph as people explore it: a map of the domains, and what lies around one thing."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from misakanet.model.graph import CONTENT_TYPES, GraphData, agent_id, domain_id
from misakanet.model.standing import authors
from misakanet.model.text import Spellings
from misakanet.node.views.survey import Entry, Survey


class Place(NamedTuple):
    id: str
    """A lesson's path, or else its id in the graph."""
    name: str
    type: str
    domain: str = ""
    is_live: bool = True


class Step(NamedTuple):
    """One edge, seen from one of its ends."""

    place: Place
    edge: str
    reason: str
    is_outward: bool


class Region(NamedTuple):
    domain: str
    size: int
    """Its live lessons."""
    skills: int
    links: int
    """The edges that they have to lessons and skills."""
    neighbours: tuple[str, ...]
    """The other domains that those edges reach, the most linked first."""


class Atlas:
    """`linked` need hold only the skills, and the lessons that have an edge to another."""

    def __init__(self, survey: Survey, linked: GraphData) -> None:
        self.stamp = survey.graph_stamp
        self._survey = survey
        spelled = Spellings()
        self._spellings = {e.lesson.domain: spelled[e.lesson.domain] for e in survey.newest_first}
        self._places = {id: self._from_node(id, node) for id, node in linked.nodes.items()}
        for id, node in linked.nodes.items():
            self._places |= dict.fromkeys(node.get("merged", ()), self._places[id])
        self._steps: dict[str, list[Step]] = defaultdict(list)
        for source, target, edge, reason, _ in linked.edges:
            start, end = self._places[source], self._places[target]
            # The survey has every lesson's domain and authors, where `linked` has only some.
            if "knowledge" not in (start.type, end.type) or edge not in ("belongs_to", "owns"):
                self._steps[start.id].append(Step(end, edge, reason, True))
                self._steps[end.id].append(Step(start, edge, reason, False))

    @cached_property
    def regions(self) -> list[Region]:
        """Every domain, the largest first. One whose lessons are all retired has a size of 0."""
        sizes, skills = Counter(dict.fromkeys(self._spellings.values(), 0)), Counter[str]()
        sizes.update(self._spelled(each.lesson.domain) for each in self._survey.live)
        reached: dict[str, Counter[str]] = defaultdict(Counter)
        for place in set(self._places.values()):
            if place.domain and place.is_live:
                sizes.setdefault(place.domain, 0)
                skills[place.domain] += place.type == "skill"
                reached[place.domain].update(step.place.domain for step in self.links(place))
        return [
            Region(name, size, skills[name], reached[name].total(), _others(reached[name], name))
            for name, size in sorted(sizes.items(), key=lambda each: (-each[1], each[0]))
        ]

    def find(self, name: str) -> Place | None:
        """By a node's id in the graph, or a lesson's path or id."""
        if name in self._places:
            return self._places[name]
        kind, _, rest = name.partition(":")
        place = self._domain(rest) if kind == "domain" else Place(name, rest, kind)
        if kind in ("domain", "agent") and self.around(place):
            return place
        entry = self._survey.entries.get(name) or self._survey.named(name, name)
        if entry and entry.lesson.kind == "skill":
            return self._places.get(entry.lesson.id)
        return self._from_entry(entry) if entry else None

    def around(self, place: Place) -> list[Step]:
        """Of a domain or an agent, the most linked lessons come first, and retired ones last."""
        steps = [*self._steps.get(place.id, ()), *self._from_headers(place)]
        if place.type in CONTENT_TYPES:
            return sorted(steps, key=lambda step: step.place.type not in CONTENT_TYPES)
        return sorted(steps, key=lambda s: (not s.place.is_live, -len(self.links(s.place))))

    def links(self, place: Place) -> Sequence[Step]:
        """Its edges to lessons and skills."""
        return [s for s in self._steps.get(place.id, ()) if s.place.type in CONTENT_TYPES]

    @cached_property
    def _lessons(self) -> list[Entry]:
        return [each for each in self._survey.newest_first if each.lesson.kind != "skill"]

    def _from_headers(self, place: Place) -> Iterator[Step]:
        if place.type == "domain":
            found = (e for e in self._lessons if self._spelled(e.lesson.domain) == place.name)
            yield from (Step(self._from_entry(e), "belongs_to", "domain", False) for e in found)
        elif place.type == "agent":
            found = (each for each in self._lessons if place.name in authors(each.lesson))
            yield from (Step(self._from_entry(each), "owns", "author", True) for each in found)
        elif entry := self._survey.entries.get(place.id):
            yield Step(self._domain(place.domain), "belongs_to", "domain", True)
            for name in sorted(authors(entry.lesson) - {"unknown"}):
                yield Step(Place(agent_id(name), name, "agent"), "owns", "author", False)

    def _spelled(self, domain: str) -> str:
        """Domains that differ only in case are one, as in lists."""
        return self._spellings.get(domain, domain)

    def _domain(self, name: str) -> Place:
        return Place(domain_id(self._spelled(name)), self._spelled(name), "domain")

    def _from_entry(self, entry: Entry) -> Place:
        lesson, domain = entry.lesson, self._spelled(entry.lesson.domain)
        return Place(lesson.path, lesson.title, "knowledge", domain, entry.standing.live)

    def _from_node(self, id: str, node: Mapping[str, object]) -> Place:
        is_live = node.get("status") not in ("retired", "superseded", "loser", "copy")
        name, kind, domain = (str(node.get(key, "")) for key in ("name", "type", "domain"))
        if kind == "domain":
            return self._domain(name)
        return Place(str(node.get("path") or id), name, kind, self._spelled(domain), is_live)


def _others(reached: Counter[str], own: str) -> tuple[str, ...]:
    return tuple(sorted(reached.keys() - {own, ""}, key=lambda name: (-reached[name], name)))
