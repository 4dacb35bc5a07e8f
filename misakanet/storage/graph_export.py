"""The graph in forms that other tools read."""

import json
import re
from collections.abc import Callable
from typing import Any

from misakanet.model.graph import GraphData
from misakanet.model.text import one_line, printable
from misakanet.storage.graph_snapshot import node_link

_SHAPES = {
    "skill": '(["{}"])',
    "domain": '{{{{"{}"}}}}',
    "agent": '(("{}"))',
    "user": '(("{}"))',
}


def to_json(data: GraphData) -> str:
    return json.dumps(node_link(data), ensure_ascii=False, indent=1) + "\n"


def to_graphml(data: GraphData) -> str:
    import networkx as nx

    graph: nx.MultiDiGraph[str] = nx.MultiDiGraph()
    for id, node in data.nodes.items():
        values = {_xml(key): _xml(value) for key, value in node.items() if value is not None}
        # Gephi, Cytoscape and yEd show `label`.
        graph.add_nodes_from([(_xml(id), values | {"label": values["name"]})])
    for number, (source, target, kind, reason, weight) in enumerate(data.edges):
        graph.add_edge(
            _xml(source), _xml(target), f"e{number}", type=kind, reason=reason, weight=weight
        )
    lines = nx.generate_graphml(graph, named_key_ids=False)
    return "\n".join(['<?xml version="1.0" encoding="UTF-8"?>', *lines, ""])


def to_mermaid(data: GraphData) -> str:
    names = {id: f"n{number}" for number, id in enumerate(data.nodes)}
    lines = ["flowchart LR"]
    for id, node in data.nodes.items():
        shape = _SHAPES.get(node["type"], '["{}"]')
        lines.append(f"  {names[id]}{shape.format(_mermaid(node['name']) or names[id])}")
    lines += [
        f"  {names[edge.source]} -->|{edge.type}| {names[edge.target]}" for edge in data.edges
    ]
    return "\n".join(lines) + "\n"


FORMATS: dict[str, Callable[[GraphData], str]] = {
    "json": to_json,
    "graphml": to_graphml,
    "mermaid": to_mermaid,
}


def _xml(value: Any) -> Any:
    """GraphML has no lists, and XML no control characters."""
    if isinstance(value, int | float):
        return value
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return re.sub("[\ufffe\uffff]", "", printable(text))


def _mermaid(text: str) -> str:
    """Mermaid reads HTML, Markdown, icons and directives in a label, so punctuation is coded."""
    return re.sub(r"[!-+/:-@\[-`{-~]", lambda found: f"#{ord(found[0])};", one_line(text, 80))
