"""Find the graph node that a name means: a node's id, a skill, a lesson, a domain or an agent."""

from contextlib import suppress
from typing import TYPE_CHECKING, Any

from misakanet.errors import NotFound
from misakanet.model.text import one_line
from misakanet.storage.catalog import Catalog
from misakanet.storage.catalog.lookup import look_up

if TYPE_CHECKING:
    from misakanet.storage.knowledge_graph import KnowledgeGraph


def node_named(catalog: Catalog, graph: "KnowledgeGraph", name: str) -> dict[str, Any]:
    return graph.get_node(id_named(catalog, graph, name)) or {}


def id_named(catalog: Catalog, graph: "KnowledgeGraph", name: str) -> str:
    """The node's own id, also if it has been merged into another."""
    if graph.get_node(name):
        return name
    # An exact name comes before a lesson whose id merely begins with it.
    names = [f"{kind}:{name}" for kind in ("domain", "agent")]
    with suppress(NotFound):
        if not any(map(graph.get_node, names)) or catalog.among("slug", [name]):
            lesson = look_up(catalog, name)
            names = [lesson.path, lesson.id]
    if found := next(filter(graph.get_node, names), None):
        return found
    raise NotFound(
        f"Nothing in the graph is called {one_line(name, 80)!r}. Find its id with "
        "`misaka skill list` or `misaka search`; if it is new, run `misaka sync`."
    )
