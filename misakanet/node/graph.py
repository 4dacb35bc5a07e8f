"""Read the knowledge graph, and link or merge its nodes."""

import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from misakanet.errors import InvalidInput
from misakanet.model.events import EDGE_TYPES
from misakanet.model.text import one_line
from misakanet.node.results import Recorded
from misakanet.node.store_set import StoreSet
from misakanet.storage.catalog.lookup import look_up

if TYPE_CHECKING:
    from misakanet.model.graph import Related
    from misakanet.node.plans.change import Change
    from misakanet.node.plans.graph_edits import GraphPlans
    from misakanet.node.views.atlas import Atlas
    from misakanet.node.views.survey import Survey
    from misakanet.storage.catalog import Catalog
    from misakanet.storage.knowledge_graph import KnowledgeGraph

DIRECTIONS = ("both", "out", "in")


class Graph(StoreSet):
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

    def atlas(self) -> "Atlas":
        """The graph for exploring, by domain. It is far cheaper to keep up than `graph`."""
        from misakanet.node.views.atlas import Atlas
        from misakanet.storage.graph_source import linked_graph

        def update(catalog: "Catalog", survey: "Survey") -> Atlas:
            atlas = self._latest.atlas
            if not atlas or atlas.stamp != survey.graph_stamp:
                atlas = self._latest.atlas = Atlas(survey, linked_graph(catalog))
            return atlas

        return self._read_surveyed(update)

    def graph_node(self, name: str) -> dict[str, Any]:
        """The node meant by a node's id, a skill, a lesson, or the name of a domain or an agent."""
        from misakanet.node.views.graph_names import node_named

        return self._read(lambda catalog: node_named(catalog, self.graph(), name))

    def graph_related(self, name: str, depth: int = 1, direction: str = "both") -> "list[Related]":
        """What lies within `depth` edges of a node, nearest first."""
        if depth < 1 or direction not in DIRECTIONS:
            raise InvalidInput("Give a depth of 1 or more, and a direction of both, out or in.")
        graph, node = self._read(lambda _: (self.graph(), self.graph_node(name)))
        return graph.related(node["id"], depth, direction)

    def related_lessons(self, name: str) -> "list[Related]":
        """The lessons and skills one edge from a lesson, live ones first. Builds no whole graph."""
        from misakanet.model.graph import CONTENT_TYPES, walk
        from misakanet.storage.graph_source import graph_around

        store, name = self._holding(name)
        lesson, part = store._read(
            lambda catalog: (found := look_up(catalog, name), graph_around(catalog, found))
        )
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
        change = self._edit_graph(lambda plans: plans.link(source, target, type), push)
        return change.result(note="" if change.events else "They were already linked.")

    def graph_unlink(
        self, source: str, target: str, type: str | None = None, *, push: bool = True
    ) -> Recorded:
        """Remove what `graph_link` or a skill's similarity added: of one type, or of all."""
        _check_type(type or "related")
        return self._edit_graph(lambda plans: plans.unlink(source, target, type), push).result()

    def graph_merge(self, source: str, target: str, *, push: bool = True) -> Recorded:
        """The target takes over the edges and feedback of the source. Search still finds both."""
        change = self._edit_graph(lambda plans: plans.merge(source, target), push)
        return change.result(note="" if change.events else "They were already merged.")

    def graph_unmerge(self, source: str, *, push: bool = True) -> Recorded:
        """Make a node that was merged away its own again."""
        return self._edit_graph(lambda plans: plans.unmerge(source), push).result()

    def _edit_graph(self, plan: "Callable[[GraphPlans], Change]", push: bool) -> "Change":
        from misakanet.node.plans.graph_edits import GraphPlans

        return self._write(lambda catalog: (plan(GraphPlans(catalog, self.graph())), None), push)[0]

    def _snapshot_path(self) -> Path:
        """A relative path starts at the config file, so that it means one file from any folder."""
        if configured := self.config.text("storage.graph.persist_path"):
            base = self.config.path.parent if self.config.path else Path()
            return (base / os.path.expanduser(configured)).absolute()
        return self.cache_dir / "graph.json"


def _check_type(edge: str) -> None:
    if edge not in EDGE_TYPES:
        known = ", ".join(EDGE_TYPES)
        raise InvalidInput(f"{one_line(edge, 40)!r} is not a type of edge. Use one of: {known}.")
