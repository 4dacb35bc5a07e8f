"""Read the knowledge graph, and link or merge its nodes."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.events import EDGE_TYPES
from misakanet.model.text import one_line
from misakanet.node.results import Recorded
from misakanet.node.workspace import Workspace
from misakanet.storage.catalog.lookup import look_up

if TYPE_CHECKING:
    from misakanet.model.graph import Related
    from misakanet.node.plans.change import Change
    from misakanet.storage.knowledge_graph import KnowledgeGraph

DIRECTIONS = ("both", "out", "in")


class Graph(Workspace):
    def graph(self) -> "KnowledgeGraph":
        """The graph of the lessons and events as they are now.

        It is derived, so a change made to it directly lasts only until the next call. Use
        `graph_link` and `graph_merge`.
        """
        from misakanet.storage.graph_source import whole_graph
        from misakanet.storage.knowledge_graph import KnowledgeGraph

        stamp, graph = self.stamp, self._latest.graph
        if graph is None or graph.stamp != stamp:
            # A new object, as other threads may be reading the old one.
            graph = KnowledgeGraph() if graph else KnowledgeGraph(self._snapshot_path())
            if graph.stamp != stamp:
                graph.replace(self._read(whole_graph), stamp)
                graph.persist_path = self._snapshot_path()
                with suppress(OSError):
                    graph.save()
            self._latest.graph = graph
        return graph

    def graph_node(self, name: str) -> dict[str, Any]:
        """The node meant by a node's id, a skill, a lesson, or the name of a domain or an agent."""
        return self._node_in(self.graph(), name)

    def graph_related(self, name: str, depth: int = 1, direction: str = "both") -> "list[Related]":
        """What lies within `depth` edges of a node, nearest first."""
        if depth < 1 or direction not in DIRECTIONS:
            raise InvalidInput("Give a depth of 1 or more, and a direction of both, out or in.")
        graph = self.graph()
        return graph.related(self._node_in(graph, name)["id"], depth, direction)

    def related_lessons(self, name: str) -> "list[Related]":
        """The lessons and skills one edge from a lesson, live ones first. Builds no whole graph."""
        from misakanet.model.graph import CONTENT_TYPES, walk
        from misakanet.storage.graph_source import graph_around

        lesson = self._read(lambda catalog: look_up(catalog, name))
        part = self._read(lambda catalog: graph_around(catalog, lesson))
        own = lesson.path if lesson.path in part.nodes else lesson.id
        for id, node in part.nodes.items():
            own = id if {lesson.path, own} & {*node.get("merged", ())} else own
        edges = [edge for edge in part.edges if own in edge[:2]]
        found = walk(own, 1, lambda _: edges, part.nodes.__getitem__)
        set_aside = ("retired", "superseded", "loser", "copy", "deprecated")
        content = (each for each in found if each.type in CONTENT_TYPES)
        return sorted(content, key=lambda each: each.status in set_aside)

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

    def _snapshot_path(self) -> Path:
        """A relative path starts at the config file, so that it means one file from any folder."""
        if configured := self.config.text("storage.graph.persist_path"):
            base = self.config.path.parent if self.config.path else Path()
            return (base / os.path.expanduser(configured)).absolute()
        return self.cache_dir / "graph.json"

    def _node_in(self, graph: "KnowledgeGraph", name: str) -> dict[str, Any]:
        return graph.get_node(self._id_in(graph, name)) or {}

    def _id_in(self, graph: "KnowledgeGraph", name: str) -> str:
        """Before merges are followed."""
        if graph.get_node(name):
            return name
        # An exact name comes before a lesson whose id merely begins with it.
        names = [f"{kind}:{name}" for kind in ("domain", "agent")]
        with suppress(NotFound):
            if not any(map(graph.get_node, names)) or self._is_slug(name):
                lesson = self._read(lambda catalog: look_up(catalog, name))
                names = [lesson.path, lesson.id]
        if found := next(filter(graph.get_node, names), None):
            return found
        raise NotFound(
            f"Nothing in the graph is called {one_line(name, 80)!r}. Find its id with "
            "`misaka skill list` or `misaka search`; if it is new, run `misaka sync`."
        )

    def _is_slug(self, name: str) -> bool:
        return bool(self._read(lambda catalog: catalog.among("slug", [name])))


def _check_type(edge: str) -> None:
    if edge not in EDGE_TYPES:
        known = ", ".join(EDGE_TYPES)
        raise InvalidInput(f"{one_line(edge, 40)!r} is not a type of edge. Use one of: {known}.")
