"""What `link` and `merge` events do to a graph's nodes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from misakanet.model.events import Event
from misakanet.model.graph import Edge
from misakanet.orchestrator.event_targets import EventTargets


@dataclass(frozen=True)
class GraphEdits:
    nodes: Mapping[str, dict[str, Any]]
    event_targets: EventTargets
    ids: Mapping[str, str]
    """The node of each lesson and skill version, by path."""

    def merges(self, history: Sequence[Event]) -> dict[str, str]:
        """Maps each node that is merged away to the one kept. A later opposite merge is void."""
        into: dict[str, str] = {}

        def end(node: str) -> str:
            while node in into:
                node = into[node]
            return node

        for event in history:
            source, target = self._ends(event) if event.type == "merge" else (None, None)
            alike = source and target and self.nodes[source]["type"] == self.nodes[target]["type"]
            if source and event.data.get("undo"):
                into.pop(source, None)
            elif source and target and alike and end(source) != end(target):
                into[end(source)] = end(target)
        return {node: end(node) for node in into}

    def links(
        self, history: Sequence[Event], kept: Mapping[str, str]
    ) -> dict[tuple[str, str, str], Edge]:
        """The edges that `link` events made and did not undo."""
        edges = {}
        for event in history:
            source, target = self._ends(event) if event.type == "link" else (None, None)
            if source and target and kept.get(source, source) != kept.get(target, target):
                key = (kept.get(source, source), kept.get(target, target), event["edge"])
                detected = event["edge"] == "similar" and not event.data.get("manual")
                edges[key] = Edge(*key, "similarity" if detected else "manual")
                if event.data.get("undo"):
                    del edges[key]
        return edges

    def _ends(self, event: Event) -> tuple[str | None, str | None]:
        return self._end(event, "source"), self._end(event, "target")

    def _end(self, event: Event, end: str) -> str | None:
        """An event gives a lesson's rev with its id, which finds it after a move or a merge."""
        name, rev = event[end], event.text(f"{end}_rev")
        if not rev and name in self.nodes:
            return str(name)
        lesson = self.event_targets.find(name, rev)
        return self.ids.get(lesson.path) if lesson else None
