"""Lays a neighbourhood out as a tree, from left to right.

Each edge ends on a row of its own, so no two lines cross and no two arrows meet. A force layout
gives neither that nor room for titles.
"""

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from misakanet.model.text import one_line
from misakanet.node.views.atlas import Atlas, Place, Step

BOX_HEIGHT = 28
WIDTH = 1040
MOST_TWIGS = 4
_ROW, _PADDING = 38, 11
_LETTER = 7.4
"""The width of an average Latin letter. A Chinese one is twice that."""
_LEVEL = 84
"""How much of an edge is level, to carry its arrow and its name."""
_COLUMNS = {2: ((0, 260), (440, 600)), 3: ((0, 170), (320, 310), (760, 280))}
"""By the number of columns, each one's left edge and width."""


class Branch(NamedTuple):
    step: Step
    twigs: Sequence[Step]
    """What lies one edge further."""
    more: int
    """How many such there are beyond `twigs`."""


class Box(NamedTuple):
    place: Place
    label: str
    x: int
    y: int
    width: int


class Line(NamedTuple):
    step: Step
    d: str
    arrow: str
    x: int
    y: int
    """Where its name is centred."""


class Picture(NamedTuple):
    boxes: list[Box]
    lines: list[Line]
    cut: list[tuple[Box, int]]
    """The places with edges that are not drawn, and how many."""
    height: int


def branches(atlas: Atlas, centre: Place, steps: Sequence[Step]) -> list[Branch]:
    """An edge between two of the steps' places is given once, from its source."""
    near = {step.place.id for step in steps}
    found = []
    for step in steps:
        further = [
            each
            for each in (atlas.links(step.place) if step.place.domain else ())
            if each.place.id != centre.id and (each.is_outward or each.place.id not in near)
        ]
        found.append(Branch(step, further[:MOST_TWIGS], len(further[MOST_TWIGS:])))
    return found


def draw(centre: Place, tree: Sequence[Branch]) -> Picture:
    columns = _COLUMNS[3 if any(branch.twigs for branch in tree) else 2]

    def box(place: Place, column: int, row: float) -> Box:
        x, width = columns[column]
        return Box(place, _fitted(place.name, width), x, round(10 + row * _ROW), width)

    heights = [max(1, len(branch.twigs) + bool(branch.more)) for branch in tree]
    rows = max(1, sum(heights))
    # In a tall picture, a centre that stood halfway would be out of sight.
    root = box(centre, 0, min((rows - 1) / 2, 6))
    boxes, lines, cut, top = [root], [], [], 0
    for branch, height in zip(tree, heights, strict=True):
        near = box(branch.step.place, 1, top + max(0, len(branch.twigs) - 1) / 2)
        boxes.append(near)
        lines.append(_line(branch.step, root, near))
        for row, twig in enumerate(branch.twigs, top):
            boxes.append(box(twig.place, 2, row))
            lines.append(_line(twig, near, boxes[-1]))
        if branch.more:
            cut.append((box(branch.step.place, 2, top + len(branch.twigs)), branch.more))
        top += height
    return Picture(boxes, lines, cut, 10 + rows * _ROW)


def _line(step: Step, start: Box, end: Box) -> Line:
    left, level = start.x + start.width, end.x - _LEVEL
    begins, ends, bend = start.y + BOX_HEIGHT // 2, end.y + BOX_HEIGHT // 2, (left + level) // 2
    curve = f"M{left} {begins}C{bend} {begins} {bend} {ends} {level} {ends}H{end.x}"
    arrow = f"M{end.x} {ends}l-8 -4v8z" if step.is_outward else f"M{level} {ends}l8 -4v8z"
    return Line(step, curve, arrow, level + _LEVEL // 2, ends - 9)


def _fitted(name: str, width: int) -> str:
    """SVG neither wraps nor cuts text."""
    name, used = one_line(name), 0.0
    for count, letter in enumerate(name):
        is_wide = unicodedata.east_asian_width(letter) in "WF"
        used += _LETTER * (1.9 if is_wide else 1.3 if letter.isupper() or letter in "mw" else 1)
        if used > width - 2 * _PADDING:
            return name[: count - 1].rstrip() + "…"
    return name
