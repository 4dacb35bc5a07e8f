"""Reading the knowledge graph, and finding the node that a name means."""

import os
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput, NotFound
from misakanet.model.text import one_line
from misakanet.node.workspace import Workspace
from misakanet.storage.lookup import look_up

if TYPE_CHECKING:
    from misakanet.model.graph import Related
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
