"""The graph's file: node-link JSON, which `networkx.node_link_graph` reads."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from misakanet.files import write_atomic
from misakanet.model.events import EDGE_TYPES
from misakanet.model.graph import Edge, GraphData

_START = b'{"directed": true, "multigraph": true, "graph": '
_END = b"]}\n"


def node_link(data: GraphData, stamp: str = "") -> dict[str, Any]:
    """One entry under `edges` for each relation, so two nodes may have several."""
    return {
        "directed": True,
        "multigraph": True,
        "graph": {"stamp": stamp} if stamp else {},
        "nodes": [{"id": id, **node} for id, node in data.nodes.items()],
        "edges": [edge._asdict() for edge in data.edges],
    }


def load(path: Path) -> tuple[GraphData, str]:
    """The graph and its stamp. Empty if the file is absent or damaged."""
    try:
        return _parse(json.loads(_location(path).read_bytes()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        return GraphData(), ""


def save(path: Path, data: GraphData, stamp: str) -> None:
    path = _location(path)
    with suppress(FileNotFoundError):
        start, end = _ends(path)
        if start and not (start.startswith(_START) and end.endswith(_END)):
            # Damaged, or someone else's: either way not ours to destroy.
            os.replace(path, path.with_name(f"{path.name}.bak"))
    text = json.dumps(node_link(data, stamp), ensure_ascii=False) + "\n"
    # A stamped graph can be rebuilt, so it need not wait for the disk.
    write_atomic(path, text.encode("utf-8", "replace"), durable=not stamp)


def _location(path: Path) -> Path:
    """`path`, or a file beside it if the original tool left a pickle there.

    Unpickling runs whatever the file says, so a pickle is neither read nor replaced.
    """
    beside = path.with_name(f"{path.name}.json")
    try:
        start, end = _ends(path)
    except FileNotFoundError:
        return beside if beside.exists() else path
    is_pickle = start.startswith(b"\x80") or (start.startswith((b"c", b"(")) and end.endswith(b"."))
    return beside if is_pickle else path


def _ends(path: Path) -> tuple[bytes, bytes]:
    with open(path, "rb") as stream:
        start = stream.read(len(_START))
        stream.seek(max(0, os.fstat(stream.fileno()).st_size - len(_END)))
        return start, stream.read()


def _parse(document: Any) -> tuple[GraphData, str]:
    nodes = {node.pop("id"): node for node in document["nodes"]}
    edges = [
        Edge(
            e["source"], e["target"], e["type"], str(e.get("reason", "")), float(e.get("weight", 1))
        )
        for e in document["edges"]
    ]
    for id, node in nodes.items():
        texts = [id, node["name"], node["type"], *node.get("merged", ())]
        if not all(isinstance(text, str) for text in texts):
            raise ValueError("a node is not valid")
    if not all(e.source in nodes and e.target in nodes and e.type in EDGE_TYPES for e in edges):
        raise ValueError("an edge is not valid")
    return GraphData(nodes, edges), str(document["graph"].get("stamp", ""))
