"""Places each node's role and tags, and each edge's coefficient, where they cover nothing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from operator import itemgetter

import numpy as np

from mbexplorer.data.dataset import Floats
from mbexplorer.graph.mixed import EdgeKey
from mbexplorer.render.edges import curves
from mbexplorer.render.shapes import CHIP_HEIGHT, CORNER, Chip, EdgeLabel, EdgeShape, NodeShape
from mbexplorer.render.styles import Style
from mbexplorer.wording import number_text

# Below, above, to the sides, then the corners.
_DIRECTIONS = ((0, 1), (0, -1), (1, 0), (-1, 0), (1, 1), (-1, 1), (1, -1), (-1, -1))
_MOST_EDGES = 300
_ROOM = 5
_HALF_CHIP = CHIP_HEIGHT / 2
# Of covering a node or another caption, against 1 for each point of an edge.
_BOX_COST = 20

Placement = tuple[Chip, ...]


@lru_cache(maxsize=64)
def with_captions(
    nodes: tuple[NodeShape, ...], edges: tuple[EdgeShape, ...]
) -> tuple[NodeShape, ...]:
    passing = edges if len(edges) <= _MOST_EDGES else ()
    points = curves(nodes, passing, np.linspace(0, 1, 60)).reshape(-1, 2)
    # An obstacle is its center, its half width and half height, and the cost of covering it.
    boxes = [(n.x, n.y, n.width / 2 + n.halo, n.height / 2 + n.halo, _BOX_COST) for n in nodes]
    dots = np.hstack([points, np.tile((_ROOM, _ROOM, 1), (len(points), 1))])
    obstacles = np.vstack([np.array(boxes).reshape(-1, 5), dots]).T.copy()

    def least_cluttered(position: int, options: Iterable[Placement]) -> tuple[float, Placement]:
        x, y, across, down, costs = obstacles
        costs = costs.copy()
        costs[position] = 0
        scored = []
        for chips in options:
            at_x, at_y, half = _boxes(nodes[position], chips)[:3, :, None]
            covers = (np.abs(x - at_x) < across + half) & (np.abs(y - at_y) < down + _HALF_CHIP)
            if not (clutter := float((covers @ costs).sum())):
                return 0, chips
            scored.append((clutter, chips))
        return min(scored, key=itemgetter(0))

    placed = list(nodes)
    for position, node in enumerate(nodes):
        tagged = [style for style in reversed(node.styles) if style.tag]
        if not node.role and not tagged:
            continue
        # In a crowd, the rings' tags lie on the rings, inside which no edge is drawn.
        rings = [style for style in tagged if style.kind == "ring"]
        others = [style for style in tagged if style.kind != "ring"]
        clutter, chips = least_cluttered(position, _placements(node, tagged))
        if clutter and rings:
            chips = least_cluttered(position, _placements(node, others))[1]
            chips += least_cluttered(position, _on_rings(node, rings))[1]
        placed[position] = replace(node, chips=chips)
        obstacles = np.hstack([obstacles, _boxes(node, chips)])
    return tuple(placed)


def _boxes(node: NodeShape, chips: Placement) -> Floats:
    """The chips as obstacles, a column for each."""
    boxes = [(node.x + c.dx, node.y + c.dy, c.width / 2, _HALF_CHIP, _BOX_COST) for c in chips]
    return np.array(boxes).reshape(-1, 5).T


def _tag_width(style: Style) -> float:
    return 12 + 7.5 * len(style.tag)


def _on_rings(node: NodeShape, tagged: list[Style]) -> Iterator[Placement]:
    """Along the top or the bottom of the rings, or along both if the node is narrow."""
    is_wide = sum(map(_tag_width, tagged)) <= node.width + node.halo
    split = len(tagged) if is_wide else (len(tagged) + 1) // 2
    for side in (-1, 1):
        chips = []
        for row, down in ((tagged[:split], side), (tagged[split:], -side)):
            x = -sum(map(_tag_width, row)) / 2
            y = down * (node.height / 2 + max(node.halo - CHIP_HEIGHT / 2, 2))
            for style in row:
                chips.append(
                    Chip(style.tag, x + _tag_width(style) / 2, y, _tag_width(style), style.color)
                )
                x += _tag_width(style)
        yield tuple(chips)


def _placements(node: NodeShape, tagged: list[Style]) -> Iterator[Placement]:
    """A row for the role over a row of tags, on each side of the node in turn."""
    role = [(node.role, 7.2 * len(node.role), None)] if node.role else []
    tags = [(style.tag, _tag_width(style), style.color) for style in tagged]
    rows: list[Sequence[tuple[str, float, str | None]]] = [row for row in (role, tags) if row]
    widths = [sum(width for _, width, _ in row) for row in rows]
    height = CHIP_HEIGHT * len(rows)
    # The player gives any node a ring and a glow, so there is always room for those.
    margin = max(node.halo, 9) + 4
    for right, down in _DIRECTIONS:
        inset = 0.3 * (CORNER + margin) if right and down else 0
        top = down * (node.height / 2 + margin - inset + height / 2) - height / 2
        chips = []
        for i, (row, row_width) in enumerate(zip(rows, widths, strict=True)):
            x = right * (node.width / 2 + margin - inset + row_width / 2) - row_width / 2
            for text, width, color in row:
                y = top + CHIP_HEIGHT * (i + 0.5)
                chips.append(Chip(text, round(x + width / 2, 1), round(y, 1), width, color))
                x += width
        yield tuple(chips)


# Shares of the way along an edge, the best first.
_PLACES = np.array([0.5, 0.42, 0.58, 0.34, 0.66])
_COEFFICIENT_ROOM = 26
# In a larger tangle, every place is crowded.
_MOST_COEFFICIENTS = 200


def with_coefficients(
    nodes: Sequence[NodeShape], edges: Sequence[EdgeShape], values: Mapping[EdgeKey, float]
) -> tuple[EdgeShape, ...]:
    """An edge that `values` lacks gets a question mark."""
    is_small = 0 < len(edges) <= _MOST_COEFFICIENTS
    places = _places(nodes, edges) if is_small else [0.5] * len(edges)
    return tuple(
        replace(
            edge,
            coefficient=EdgeLabel(
                value or 0.0, "?" if value is None else number_text(value), place
            ),
        )
        for edge, place in zip(edges, places, strict=True)
        for value in [values.get((edge.start, edge.end, edge.bidirected))]
    )


def _places(nodes: Sequence[NodeShape], edges: Sequence[EdgeShape]) -> list[float]:
    at = {node.name: (node.x, node.y) for node in nodes}
    steps = np.r_[_PLACES, np.linspace(0, 1, 25)]
    lines = curves(nodes, edges, steps)
    places = []
    for index, line in enumerate(lines):
        others = np.r_[np.delete(lines, index, axis=0).reshape(-1, 2), [*at.values()]]
        room = np.linalg.norm(line[: len(_PLACES), None] - others, axis=-1).min(axis=1)
        places.append(float(_PLACES[room.clip(max=_COEFFICIENT_ROOM).argmax()]))
    return places
