"""The knowledge graph as plain data, and the walk that finds what is related."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

NODE_TYPES = ("skill", "knowledge", "domain", "agent", "user")
CONTENT_TYPES = ("skill", "knowledge")


class Edge(NamedTuple):
    source: str
    target: str
    type: str
    reason: str = ""
    """What it was derived from, such as `link`, `verdict` or `manual`."""
    weight: float = 1.0


@dataclass(frozen=True)
class GraphData:
    nodes: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By id. Each has at least a `name` and a `type`."""
    edges: list[Edge] = field(default_factory=list)

    def among(self, ids: set[str]) -> "GraphData":
        """These nodes, and the edges between them."""
        nodes = {id: node for id, node in self.nodes.items() if id in ids}
        return GraphData(nodes, [edge for edge in self.edges if ids.issuperset(edge[:2])])


@dataclass(frozen=True)
class Related:
    """A node that a walk reached, and the edge by which it first did."""

    id: str
    name: str
    type: str
    edge: str
    reason: str
    direction: str
    """`out` if the edge points from `via` to this node, else `in`."""
    depth: int
    via: str
    path: str = ""
    status: str = ""

    def to_json(self) -> dict[str, Any]:
        return dict(vars(self))


def domain_id(name: str) -> str:
    return f"domain:{name}"


def agent_id(name: str) -> str:
    return f"agent:{name}"


def walk(
    start: str,
    depth: int,
    edges_at: Callable[[str], Iterable[Edge]],
    node_at: Callable[[str], dict[str, Any]],
) -> list[Related]:
    """Nearest first. It ends at a domain, agent or user, past which lies nearly everything."""
    found: dict[str, Related] = {}
    frontier, step = [start], 1
    while frontier and step <= depth:
        reached = []
        for here in frontier:
            for edge in sorted(edges_at(here), key=lambda edge: (edge.source != here, edge)):
                there, way = (edge.target, "out") if edge.source == here else (edge.source, "in")
                if there != start and there not in found:
                    node = node_at(there)
                    names = (there, node["name"], node["type"], edge.type, edge.reason)
                    extra = (str(node.get("path", "")), str(node.get("status", "")))
                    found[there] = Related(*names, way, step, here, *extra)
                    reached += [there] if node["type"] in CONTENT_TYPES else []
        frontier, step = reached, step + 1
    return sorted(found.values(), key=lambda each: (each.depth, each.type not in CONTENT_TYPES))
