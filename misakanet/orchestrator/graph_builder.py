"""The knowledge graph of some lessons and events, whatever their order and repetition."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from misakanet.model.case import Case
from misakanet.model.events import Event
from misakanet.model.graph import Edge, GraphData, agent_id, domain_id
from misakanet.model.lesson import LessonInfo, label
from misakanet.model.links import Link
from misakanet.model.skill import ID_CHARS
from misakanet.model.standing import Standing, authors, own_standing
from misakanet.orchestrator.event_targets import EventTargets
from misakanet.orchestrator.graph_edits import GraphEdits
from misakanet.orchestrator.link_targets import LinkTargets
from misakanet.orchestrator.skill_weights import (
    Usage,
    mean_score,
    pooled,
    usage_by_skill,
    without_repeats,
)
from misakanet.orchestrator.state import State

GRAPH_EVENTS = ("skill", "skill_remove", "agent", "feedback", "inventory", "link", "merge")

_LINK_EDGES = {"link": "related", "depends_on": "depends", "translated_from": "similar"}
_STANDING_EDGES = {
    "superseded": ("evolves", "superseded"),
    "loser": ("evolves", "verdict"),
    "copy": ("similar", "copy"),
}


def build_graph(
    lessons: Iterable[LessonInfo],
    links: Mapping[str, Sequence[Link]],
    events: Iterable[Event],
    state: State,
) -> GraphData:
    """`lessons` includes skill versions, `links` is by path, and `state` is their fold."""
    history = without_repeats(event for event in events if event.type in GRAPH_EVENTS)
    builder = _Builder(EventTargets(lessons), state.standings)
    usage = {label(skill, ID_CHARS): each for skill, each in usage_by_skill(history).items()}
    builder.add_skills(history, usage)
    builder.add_lessons()
    builder.add_agents(history)
    builder.add_outcomes(state.cases.values())
    builder.add_links(links)
    return builder.finish(history, usage)


class _Builder:
    def __init__(self, event_targets: EventTargets, standings: Mapping[str, Standing]) -> None:
        self.event_targets = event_targets
        self.standings = standings
        self.nodes: dict[str, dict[str, Any]] = {}
        self.edges: list[Edge] = []
        self.ids: dict[str, str] = {}
        """The node of each lesson and skill version, by path."""

    def add_skills(self, history: Sequence[Event], usage: Mapping[str, Usage]) -> None:
        submissions = {event.id: event for event in history if event.type == "skill"}
        versions = [each for each in self.event_targets.by_path.values() if each.kind == "skill"]
        # The version that counts names the skill. One that was removed or upgraded has no say.
        for state in ("live", "copy", "loser"):
            for version in (each for each in versions if self._standing(each).state == state):
                self.ids[version.path] = version.id
                if version.id not in self.nodes:
                    event = submissions.get(version.slug)
                    self._add_content(version.id, version, "skill", state == "loser")
                    self.nodes[version.id]["description"] = event["description"] if event else ""
                if state != "loser":
                    self._connect(self._agent(version.source), version.id, "owns", "author")
        for skill in filter(None, sorted(usage)):
            self.nodes.setdefault(skill, {"name": skill, "type": "skill", "status": "active"})
        for skill, used in sorted(usage.items()):
            for node in sorted(node for node, has in used.holders.items() if has):
                self._connect(self._agent(node), skill, "owns", "inventory")
            for event in used.feedback:
                self._agent(event.node)
                for other in event["related"]:
                    self._connect(skill, label(other, ID_CHARS), "related", "feedback")

    def add_lessons(self) -> None:
        for path, lesson in self.event_targets.by_path.items():
            if lesson.kind != "skill":
                # An id may be repeated, or be a skill's. The path is always the lesson's own.
                self.ids[path] = node = path if lesson.id in self.nodes else lesson.id
                self._add_content(node, lesson, "knowledge")
                state = self._standing(lesson).state
                status = lesson.status if state == "live" else state
                self.nodes[node] |= {"path": path, "rev": lesson.rev, "status": status}
                for author in sorted(authors(lesson) - {"unknown"}):
                    self._connect(self._agent(author), node, "owns", "author")

    def add_agents(self, history: Sequence[Event]) -> None:
        latest: dict[str, dict[str, Any]] = defaultdict(dict)
        for event in history:
            if event.type == "agent":
                latest[label(event["agent"])] |= event.data
        for name, data in latest.items():
            if not data["active"]:
                continue
            agent, profile = self._agent(name), data.get("user_profile")
            if isinstance(tools := data.get("tools"), list | dict):
                self.nodes[agent]["tools"] = sorted({_name(tool) for tool in tools} - {""})
            if profile:
                user = _name(profile, ("user_id", "id", "name")) or f"{name}'s user"
                self.nodes.setdefault(
                    f"user:{user}", {"name": _name(profile) or user, "type": "user"}
                )
                self._connect(f"user:{user}", agent, "owns", "profile")

    def add_outcomes(self, cases: Iterable[Case]) -> None:
        for path, node in self.ids.items():
            standing = self.standings.get(path)
            if standing and standing.state in _STANDING_EDGES:
                self._connect(
                    node, self.ids.get(standing.leads_to), *_STANDING_EDGES[standing.state]
                )
        for case in sorted(cases, key=lambda case: case.id):
            if case.pending or case.outcome == "both":
                reason = "disputed" if case.pending else "both"
                # All pairs, unless hundreds of stubs share one title.
                rivals = [self.ids.get(version.path) for version in case.versions]
                pairs = [(a, b) for at, a in enumerate(rivals[:20]) for b in rivals[at + 1 : 20]]
                for first, second in (*pairs, *pairwise(rivals[19:])):
                    self._connect(first, second, "related", reason)

    def add_links(self, links: Mapping[str, Sequence[Link]]) -> None:
        lessons = (each for each in self.event_targets.by_path.values() if each.kind != "skill")
        targets = LinkTargets(lessons if links else ())
        for path in sorted(links.keys() & self.ids.keys()):
            for link in sorted(links[path]):
                found = targets.find(path, link)
                other = self.ids[found.path] if found else self._skill(link.target)
                if link.reason == "supersedes":
                    self._connect(other, self.ids[path], "evolves", "superseded")
                else:
                    self._connect(self.ids[path], other, _LINK_EDGES[link.reason], link.reason)

    def finish(self, history: Sequence[Event], usage: Mapping[str, Usage]) -> GraphData:
        edits = GraphEdits(self.nodes, self.event_targets, self.ids)
        kept = edits.merges(history)
        edges = edits.links(history, kept)
        merged: dict[str, list[str]] = defaultdict(list)
        for node in sorted(kept):
            merged[kept[node]].append(node)
            del self.nodes[node]
        for node, names in merged.items():
            self.nodes[node]["merged"] = names
        for node, data in self.nodes.items():
            if data["type"] == "skill":
                used = pooled([usage.get(each, Usage()) for each in (node, *merged.get(node, ()))])
                data |= used.attributes()
                self._add_users_of(node, used)
        for edge in self.edges:
            source, target = kept.get(edge.source, edge.source), kept.get(edge.target, edge.target)
            if source != target:
                edges.setdefault((source, target, edge.type), Edge(source, target, *edge[2:]))
        return GraphData(dict(sorted(self.nodes.items())), sorted(edges.values()))

    def _add_users_of(self, skill: str, used: Usage) -> None:
        by_node: dict[str, list[Event]] = defaultdict(list)
        for event in used.feedback:
            by_node[agent_id(label(event.node))].append(event)
        for agent, reports in by_node.items():
            self.edges.append(Edge(agent, skill, "related", "feedback", mean_score(reports)))

    def _skill(self, name: str) -> str | None:
        return name if name in self.nodes and self.nodes[name]["type"] == "skill" else None

    def _standing(self, lesson: LessonInfo) -> Standing:
        return self.standings.get(lesson.path) or own_standing(lesson)

    def _add_content(self, node: str, lesson: LessonInfo, kind: str, lost: bool = False) -> None:
        self.nodes[node] = {
            "name": lesson.title,
            "type": kind,
            "domain": lesson.domain,
            "tags": list(lesson.tags),
            "status": "loser" if lost else "active",
        }
        domain = domain_id(lesson.domain)
        self.nodes.setdefault(domain, {"name": lesson.domain, "type": "domain"})
        self._connect(node, domain, "belongs_to", "domain")

    def _agent(self, name: str) -> str:
        node = agent_id(label(name))
        self.nodes.setdefault(node, {"name": label(name), "type": "agent"})
        return node

    def _connect(self, source: str | None, target: str | None, kind: str, reason: str) -> None:
        if source and target and source in self.nodes and target in self.nodes:
            self.edges.append(Edge(source, target, kind, reason))


def _name(value: Any, keys: tuple[str, ...] = ("name", "id", "user_id")) -> str:
    """A tool or a user, which a manifest gives as a string or as an object."""
    if isinstance(value, dict):
        return next((label(value[key]) for key in keys if value.get(key)), "")
    return label(value)
