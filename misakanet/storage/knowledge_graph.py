"""The knowledge graph, on NetworkX."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import networkx as nx

from misakanet.errors import InvalidInput
from misakanet.model.events import EDGE_TYPES
from misakanet.model.graph import NODE_TYPES, Edge, GraphData, Related, domain_id, walk
from misakanet.model.structured import plain
from misakanet.storage import graph_snapshot


class KnowledgeGraph:
    """Skills, lessons, domains, agents and users, and how they relate.

    With a `persist_path`, it starts from the snapshot there and saves every change. `graph` is the
    DiGraph. One pair of nodes may relate in several ways: its edge's `type` is the first, and
    `relations` holds them all.
    """

    def __init__(self, persist_path: str | os.PathLike[str] | None = None) -> None:
        self.graph: nx.DiGraph[str] = nx.DiGraph()
        self.persist_path = Path(persist_path).expanduser() if persist_path else None
        self.stamp = ""
        """Names the state of the repo that it was built from. Empty after any other change."""
        if self.persist_path:
            self.replace(*graph_snapshot.load(self.persist_path))

    def replace(self, data: GraphData, stamp: str = "") -> None:
        """Take `data` as the whole content, without saving."""
        self.graph = nx.DiGraph()
        self.graph.add_nodes_from(data.nodes.items())
        for edge in data.edges:
            self._connect(edge)
        self.stamp = stamp

    def save(self) -> None:
        if self.persist_path:
            graph_snapshot.save(self.persist_path, self.data(), self.stamp)

    def add_node(
        self, id: str, name: str, type: str, metadata: Mapping[str, Any] | None = None
    ) -> bool:
        """False, and no change, if the id is taken."""
        _require("node", type, NODE_TYPES)
        if not isinstance(id, str) or not id:
            raise InvalidInput("A graph node needs an id. Give it a non-empty string.")
        if id in self.graph:
            return False
        self.graph.add_nodes_from([(id, _attributes(metadata) | {"name": str(name), "type": type})])
        self._changed()
        return True

    def add_skill_node(self, id: str, name: str, metadata: Mapping[str, Any] | None = None) -> bool:
        return self.add_node(id, name, "skill", metadata)

    def add_edge(
        self, source_id: str, target_id: str, edge_type: str = "related", weight: float = 1.0
    ) -> bool:
        """False, and no change, unless both are nodes and they differ."""
        _require("edge", edge_type, EDGE_TYPES)
        if not self._are_two_nodes(source_id, target_id):
            return False
        self._connect(Edge(source_id, target_id, edge_type, "manual", float(weight)))
        self._changed()
        return True

    def merge_skill_nodes(
        self, source_id: str, target_id: str, metadata: Mapping[str, Any] | None = None
    ) -> bool:
        """Keep the target, and give it every edge of the source. False unless both are nodes."""
        if not self._are_two_nodes(source_id, target_id):
            return False
        update, edges = _attributes(metadata), list(self._edges_at(source_id))
        source, target = self.graph.nodes[source_id], self.graph.nodes[target_id]
        merged = sorted({source_id, *source.get("merged", ()), *target.get("merged", ())})
        target.update(source | target | update | {"merged": merged})
        self.graph.remove_node(source_id)
        for edge in edges:
            start, end = (target_id if each == source_id else each for each in edge[:2])
            if start != end and edge.type not in self._relations(start, end):
                self._connect(edge._replace(source=start, target=end))
        self._changed()
        return True

    def get_node(self, id: str) -> dict[str, Any] | None:
        """The node with this id, or the one that it was merged into."""
        found = self._find(id)
        return None if found is None else {"id": found, **self.graph.nodes[found]}

    def get_skill_related(self, id: str, depth: int = 1) -> list[dict[str, str]]:
        """What `depth` steps along outgoing edges reach, nearest first."""
        if id not in self.graph:
            return []
        steps = nx.single_source_shortest_path_length(self.graph, id, cutoff=depth)
        nodes = self.graph.nodes
        return [
            {"id": other, "name": nodes[other]["name"], "type": nodes[other]["type"]}
            for other in sorted(steps, key=lambda other: (steps[other], other))[1:]
        ]

    def related(self, id: str, depth: int = 1, direction: str = "both") -> list[Related]:
        """Like `get_skill_related`, but along `out`, `in` or `both` edges, and naming each."""
        start = self._find(id)
        if start is None:
            return []
        nodes = self.graph.nodes
        return walk(start, depth, lambda here: self._edges_at(here, direction), nodes.__getitem__)

    def relations(self, source_id: str, target_id: str) -> dict[str, str]:
        """Each type of edge from one node to the other, with what it was derived from."""
        found = self._relations(source_id, target_id)
        return {kind: reason for kind, (reason, _) in found.items()}

    def get_domain_skills(self, domain: str) -> list[dict[str, Any]]:
        hub = self._find(domain_id(domain))
        return [
            {"id": id, **node}
            for id, node in sorted(self.graph.nodes.items())
            if node["type"] == "skill"
            and (node.get("domain") == domain or (hub and "belongs_to" in self._relations(id, hub)))
        ]

    def stats(self) -> dict[str, Any]:
        """Counts. Each relation between two nodes is one edge."""
        nodes = Counter(node["type"] for _, node in self.graph.nodes(data=True))
        edges = Counter(
            kind for *_, edge in self.graph.edges(data=True) for kind in edge["relations"]
        )
        return {
            "nodes": nodes.total(),
            "edges": edges.total(),
            "node_types": dict(sorted(nodes.items())),
            "edge_types": dict(sorted(edges.items())),
        }

    def data(self) -> GraphData:
        edges = (edge for id in self.graph for edge in self._edges_at(id, "out"))
        return GraphData(dict(sorted(self.graph.nodes.items())), sorted(edges))

    def to_json(self) -> dict[str, Any]:
        return graph_snapshot.node_link(self.data())

    def _find(self, id: str) -> str | None:
        if id in self.graph:
            return id
        nodes = self.graph.nodes(data=True)
        return next((other for other, node in nodes if id in node.get("merged", ())), None)

    def _are_two_nodes(self, first: str, second: str) -> bool:
        return first != second and first in self.graph and second in self.graph

    def _relations(self, source: str, target: str) -> dict[str, tuple[str, float]]:
        edge = self.graph.get_edge_data(source, target)
        return edge["relations"] if edge else {}

    def _edges_at(self, id: str, direction: str = "both") -> Iterator[Edge]:
        outgoing = ((id, other) for other in self.graph.successors(id) if direction != "in")
        incoming = ((other, id) for other in self.graph.predecessors(id) if direction != "out")
        for source, target in (*outgoing, *incoming):
            for kind, details in self._relations(source, target).items():
                yield Edge(source, target, kind, *details)

    def _connect(self, edge: Edge) -> None:
        relations = self._relations(edge.source, edge.target)
        relations[edge.type] = (edge.reason, edge.weight)
        first = min(relations, key=EDGE_TYPES.index)
        self.graph.add_edge(*edge[:2], type=first, weight=relations[first][1], relations=relations)

    def _changed(self) -> None:
        self.stamp = ""
        try:
            self.save()
        except OSError as error:
            raise InvalidInput(
                f"Cannot save the graph at {self.persist_path}: {error.strerror}. "
                "Give a persist_path that can be written."
            ) from None


def _attributes(metadata: Mapping[str, Any] | None) -> dict[str, Any]:
    """Metadata as it will read after a restart. It cannot change what a node is."""
    given = plain(dict(metadata or {}))
    kept = {key: value for key, value in given.items() if key not in ("id", "type", "merged")}
    return kept | ({"name": str(kept["name"])} if "name" in kept else {})


def _require(what: str, value: str, allowed: tuple[str, ...]) -> None:
    if value not in allowed:
        raise InvalidInput(f"{value!r} is not a type of {what}. Use one of: {', '.join(allowed)}.")
