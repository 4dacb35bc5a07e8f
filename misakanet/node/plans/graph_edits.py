"""Plans that link, unlink, merge and unmerge the graph's nodes."""

from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.ids import short_id
from misakanet.node.plans.change import Change
from misakanet.node.views.graph_names import id_named, node_named
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import read_named

if TYPE_CHECKING:
    from misakanet.storage.knowledge_graph import KnowledgeGraph

Ends = tuple[dict[str, Any], dict[str, Any]]


class GraphPlans:
    def __init__(self, catalog: Catalog, graph: "KnowledgeGraph") -> None:
        self._catalog, self._graph = catalog, graph

    def link(self, source: str, target: str, type: str) -> Change:
        ends = self._ends(source, target)
        if ends[0]["id"] == ends[1]["id"]:
            raise _same_node(ends)
        is_new = self._graph.relations(ends[0]["id"], ends[1]["id"]).get(type) != "manual"
        return self._change("Link", ends, [{"type": "link", "edge": type, "manual": True}] * is_new)

    def unlink(self, source: str, target: str, type: str | None) -> Change:
        ends = self._ends(source, target)
        events = [
            {"type": "link", "edge": edge, "undo": True}
            for edge, reason in self._graph.relations(ends[0]["id"], ends[1]["id"]).items()
            if type in (None, edge) and reason in ("manual", "similarity")
        ]
        if not events:
            first, second = (short_id(end["id"]) for end in ends)
            raise NotFound(
                f"No such link leads from {first} to {second}. Check the "
                "direction; an edge that comes from a lesson goes when the lesson is edited."
            )
        return self._change("Unlink", ends, events)

    def merge(self, source: str, target: str) -> Change:
        ends = self._ends(source, target)
        if ends[0]["type"] != ends[1]["type"]:
            kinds = f"{ends[0]['type']} and {ends[1]['type']}"
            raise InvalidInput(f"Nodes of types {kinds} cannot merge. Use `misaka graph link`.")
        is_new = ends[0]["id"] != ends[1]["id"]
        if not is_new and (source == target or "merged" not in ends[0]):
            raise _same_node(ends)
        return self._change("Merge", ends, [{"type": "merge"}] * is_new)

    def unmerge(self, source: str) -> Change:
        id = id_named(self._catalog, self._graph, source)
        kept = node_named(self._catalog, self._graph, id)
        if kept["id"] == id:
            raise InvalidInput(
                f"{short_id(id)} was not merged into another node. Name the one that was."
            )
        return self._change("Unmerge", ({"id": id}, kept), [{"type": "merge", "undo": True}])

    def _ends(self, source: str, target: str) -> Ends:
        catalog, graph = self._catalog, self._graph
        return node_named(catalog, graph, source), node_named(catalog, graph, target)

    def _change(self, verb: str, ends: Ends, events: list[dict[str, Any]]) -> Change:
        first, second = (short_id(end["id"]) for end in ends)
        change = Change(self._catalog.root, f"{verb} {first} and {second}")
        named = {}
        for end, node in zip(("source", "target"), ends, strict=True):
            named[end] = node["id"]
            if events and node.get("type") == "knowledge" and node["id"] != node["path"]:
                named[f"{end}_rev"] = change.name(read_named(self._catalog, node["path"]))["rev"]
        change.record(event | named for event in events)
        return change


def _same_node(ends: Ends) -> InvalidInput:
    return InvalidInput(f"Both names mean {short_id(ends[0]['id'])}. Name two different nodes.")
