"""The links and merges that people make in the knowledge graph."""

from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.events import EDGE_TYPES
from misakanet.model.text import one_line
from misakanet.node.graph import Graph
from misakanet.node.results import Recorded

if TYPE_CHECKING:
    from misakanet.node.change import Change


class GraphEditing(Graph):
    def graph_link(
        self, source: str, target: str, type: str = "related", *, push: bool = True
    ) -> Recorded:
        """Add an edge, for every node."""
        _check_type(type)
        with self._change(push) as change:
            graph = self.graph()
            ends = self._node_in(graph, source), self._node_in(graph, target)
            if ends[0]["id"] == ends[1]["id"]:
                raise InvalidInput(f"Both names mean {ends[0]['id']}. Name two different nodes.")
            if graph.relations(ends[0]["id"], ends[1]["id"]).get(type) != "manual":
                self._record(change, "Link", ends, type="link", edge=type, manual=True)
        return change.result(note="" if change.events else "They were already linked.")

    def graph_unlink(
        self, source: str, target: str, type: str | None = None, *, push: bool = True
    ) -> Recorded:
        """Remove what `graph_link` or a skill's similarity added: of one type, or of all."""
        _check_type(type or "related")
        with self._change(push) as change:
            graph = self.graph()
            ends = self._node_in(graph, source), self._node_in(graph, target)
            for edge, reason in graph.relations(ends[0]["id"], ends[1]["id"]).items():
                if type in (None, edge) and reason in ("manual", "similarity"):
                    self._record(change, "Unlink", ends, type="link", edge=edge, undo=True)
            if not change.events:
                raise NotFound(
                    f"No such link leads from {ends[0]['id']} to {ends[1]['id']}. Check the "
                    "direction; an edge that comes from a lesson goes when the lesson is edited."
                )
        return change.result()

    def graph_merge(self, source: str, target: str, *, push: bool = True) -> Recorded:
        """The target takes over the edges and feedback of the source. Search still finds both."""
        with self._change(push) as change:
            graph = self.graph()
            ends = self._node_in(graph, source), self._node_in(graph, target)
            if ends[0]["type"] != ends[1]["type"]:
                kinds = f"{ends[0]['type']} and {ends[1]['type']}"
                raise InvalidInput(f"Nodes of types {kinds} cannot merge. Use `misaka graph link`.")
            if ends[0]["id"] != ends[1]["id"]:
                self._record(change, "Merge", ends, type="merge")
            elif source == target or "merged" not in ends[0]:
                raise InvalidInput(f"Both names mean {ends[0]['id']}. Name two different nodes.")
        return change.result(note="" if change.events else "They were already merged.")

    def graph_unmerge(self, source: str, *, push: bool = True) -> Recorded:
        """Make a node that was merged away its own again."""
        with self._change(push) as change:
            graph = self.graph()
            id = self._id_in(graph, source)
            kept = self._node_in(graph, id)
            if kept["id"] == id:
                raise InvalidInput(f"{id} was not merged into another node. Name the one that was.")
            self._record(change, "Unmerge", ({"id": id}, kept), type="merge", undo=True)
        return change.result()

    def _record(
        self, change: "Change", verb: str, ends: tuple[dict[str, Any], ...], **fields: Any
    ) -> None:
        for end, node in zip(("source", "target"), ends, strict=True):
            fields[end] = node["id"]
            if node.get("type") == "knowledge" and node["id"] != node["path"]:
                fields[f"{end}_rev"] = change.name(self._lesson(node["path"]))["rev"]
        change.message = f"{verb} {fields['source']} and {fields['target']}"
        change.record([fields])


def _check_type(edge: str) -> None:
    if edge not in EDGE_TYPES:
        known = ", ".join(EDGE_TYPES)
        raise InvalidInput(f"{one_line(edge, 40)!r} is not a type of edge. Use one of: {known}.")
