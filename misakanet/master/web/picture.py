"""Lays part of the graph out in three columns: domains, lessons and skills, agents.

Columns keep every label readable, which a force layout does not.
"""

import unicodedata
from collections import Counter, defaultdict
from typing import NamedTuple

from misakanet.model.graph import CONTENT_TYPES, Edge, GraphData
from misakanet.model.text import one_line

MAX_ROWS = 40
BOX_HEIGHT = 26
_ROW, _TOP, _PADDING = 34, 30, 12
_LETTER = 6.9
"""The width of an average Latin letter. A Chinese one is twice that."""


class Layout(NamedTuple):
    width: int
    columns: dict[str, tuple[int, int]]
    """Each column's left edge and width."""


WIDE = Layout(1000, {"domain": (0, 150), "content": (270, 410), "agent": (850, 150)})
PHONE = Layout(360, {"domain": (0, 88), "content": (106, 226)})


class Box(NamedTuple):
    id: str
    type: str
    name: str
    label: str
    path: str
    x: int
    y: int
    width: int


class Curve(NamedTuple):
    d: str
    title: str
    is_link: bool
    """Between two lessons or skills, and so drawn with an arrow."""


class Picture(NamedTuple):
    layout: Layout
    boxes: list[Box]
    curves: list[Curve]
    height: int
    shown: int
    total: int
    """How many lessons and skills there were to show."""


def draw(graph: GraphData, around: str = "", layout: Layout = WIDE) -> Picture:
    """The best-connected lessons and skills, or those next to the node `around`."""
    nodes = graph.nodes
    content = {id for id, node in nodes.items() if node["type"] in CONTENT_TYPES}
    links = Counter(end for edge in graph.edges if {*edge[:2]} <= content for end in edge[:2])
    wanted = content
    if around:
        wanted = content & {around, *(end for e in graph.edges if around in e[:2] for end in e[:2])}
    rows = sorted(wanted, key=lambda id: (id != around, -links[id], id))[:MAX_ROWS]
    rows.sort(key=lambda id: (str(nodes[id].get("domain", "")), nodes[id]["name"], id))
    row_of: dict[str, float] = {id: number for number, id in enumerate(rows)}

    beside: dict[str, list[float]] = defaultdict(list)
    for edge in graph.edges:
        for here, there in (edge[:2], edge[1::-1]):
            if here in row_of and there not in content:
                beside[there].append(row_of[here])
    domains = {id: at for id, at in beside.items() if nodes[id]["type"] == "domain"}
    agents = {id: at for id, at in beside.items() if id not in domains}
    columns = {"domain": _spread(domains), "content": row_of, "agent": _spread(agents)}

    boxes = {}
    for column, (x, width) in layout.columns.items():
        for id, row in columns[column].items():
            name, path = str(nodes[id]["name"]), str(nodes[id].get("path", ""))
            y = round(_TOP + row * _ROW)
            boxes[id] = Box(id, nodes[id]["type"], name, _fitted(name, width), path, x, y, width)
    curves = [
        _curve(edge, boxes[edge.source], boxes[edge.target], layout.width)
        for edge in graph.edges
        if edge.source in boxes and edge.target in boxes and row_of.keys() & edge[:2]
    ]
    height = max((box.y for box in boxes.values()), default=0) + _ROW
    curves.sort(key=lambda curve: curve.is_link)
    return Picture(layout, list(boxes.values()), curves, height, len(rows), len(wanted))


def _spread(neighbours: dict[str, list[float]]) -> dict[str, float]:
    """Each node level with the middle of its neighbours, as far as the others leave room."""
    busiest = sorted(neighbours, key=lambda id: (-len(neighbours[id]), id))[:MAX_ROWS]
    ideal = {id: sum(neighbours[id]) / len(neighbours[id]) for id in busiest}
    bottom = max([len(ideal) - 1, *(max(neighbours[id]) for id in busiest)])
    rows, free = {}, 0.0
    for number, id in enumerate(sorted(ideal, key=lambda id: (ideal[id], id)), 1):
        rows[id] = min(max(ideal[id], free), bottom - (len(ideal) - number))
        free = rows[id] + 1
    return rows


def _curve(edge: Edge, source: Box, target: Box, right_edge: int) -> Curve:
    title = f"{source.name} → {target.name}: {edge.type}"
    if source.x == target.x:
        x, start, end = source.x + source.width, source.y + 9, target.y + 17
        bend = x + min(110, right_edge - x, 26 + abs(end - start) // 5)
        return Curve(f"M{x} {start}C{bend} {start} {bend} {end} {x + 2} {end}", title, True)
    left, right = sorted((source, target), key=lambda box: box.x)
    x, start, end = left.x + left.width, left.y + BOX_HEIGHT // 2, right.y + BOX_HEIGHT // 2
    middle = (x + right.x) // 2
    return Curve(f"M{x} {start}C{middle} {start} {middle} {end} {right.x} {end}", title, False)


def _fitted(name: str, width: int) -> str:
    """SVG neither wraps nor cuts text."""
    name, used = one_line(name), 0.0
    for count, letter in enumerate(name):
        is_wide = unicodedata.east_asian_width(letter) in "WF"
        used += _LETTER * (2 if is_wide else 1.3 if letter.isupper() else 1)
        if used > width - 2 * _PADDING:
            return name[: count - 1].rstrip() + "…"
    return name
