"""Where nodes go. Coordinates have y pointing down, and a unit is 100 pixels at full size."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from mbexplorer.data.dataset import Floats
from mbexplorer.graph.bitsets import members, neighbors
from mbexplorer.graph.mixed import Graph, Point
from mbexplorer.render.edges import bent, edge_ends
from mbexplorer.render.labels import NODE_HEIGHT, RADIUS, node_size, node_sizes

_GAP = 0.3
_LEAST_ROW_HEIGHT = 0.72
_ROW_NODES = 16
_ROW_WIDTH = 16
# Past this many crossings of a layer by an edge, untangling takes seconds and shows nothing.
_UNTANGLE_LIMIT = 1500


def _width(name: str) -> float:
    return node_size(name)[0]


def tidy_layout(graph: Graph) -> dict[str, Point]:
    """Causes above their effects, with few crossings, in about the shape of a wide screen."""
    from scipy.optimize import isotonic_regression  # most models come with their positions

    layers = _layers(graph)
    row_height = min(max(6.4 / max(len(layers) - 1, 1), _LEAST_ROW_HEIGHT), 1.4)
    gap = _gap(layers) if len(graph.nodes) > 12 else 1.0
    packed = [sum(_width(name) + gap for name in layer) for layer in layers]
    width = max([*packed, min(1.9 * row_height * (len(layers) - 1), 1.2 * len(graph.nodes))])
    row_height = max(row_height, min(width / 2.4 / max(len(layers) - 1, 1), 3))
    xs = [x for layer in layers for x in layer.values()] or [0.0]
    scale = width / (max(xs) - min(xs) or 1)
    # A row with labels of several lines needs more room above and below it.
    extra = np.array([max(node_size(name)[1] for name in row) - NODE_HEIGHT for row in layers])
    steps = np.maximum(row_height, _LEAST_ROW_HEIGHT + 0.1 * (extra > 0) + extra)
    ys = steps.cumsum() - (steps + steps[:1]) / 2
    positions: dict[str, Point] = {}
    for y, layer in zip(ys.tolist(), layers, strict=True):
        names = sorted(layer, key=layer.__getitem__)
        widths = np.array([_width(name) + gap for name in names])
        offsets = widths.cumsum() - widths / 2
        wanted = np.array([(layer[name] - min(xs)) * scale for name in names])
        # The nearest places to the wanted ones at which neighbors do not touch.
        starts = isotonic_regression(wanted - offsets).x
        starts = starts.clip(0, max(width - widths.sum(), 0))
        for name, x in zip(names, starts + offsets, strict=True):
            positions[name] = round(float(x), 2), round(y, 2)
    return _cleared(graph, positions)


def _gap(layers: list[dict[str, float]]) -> float:
    """Between neighbors in a row: room for three rings each, if the rows are short enough."""
    room = min((_ROW_WIDTH - sum(map(_width, layer))) / len(layer) for layer in layers)
    return min(max(room, _GAP), 0.5)


def _cleared(graph: Graph, positions: dict[str, Point]) -> dict[str, Point]:
    points = np.array([positions[name] for name in graph.nodes])
    moved = cleared(graph, points).tolist()
    return {name: (x, y) for name, (x, y) in zip(graph.nodes, moved, strict=True)}


def _layers(graph: Graph) -> list[dict[str, float]]:
    """From the top down, each layer's nodes with their rough x."""
    depth = [0] * len(graph.nodes)
    for node in graph.causal_order:
        depth[node] = max((depth[parent] + 1 for parent in members(graph.parents[node])), default=0)
    edges = [(graph.index[a], graph.index[b]) for a, b in graph.directed] + _hangers(graph)
    layers: dict[float, dict[str, float]] = defaultdict(dict)
    joined = {node for edge in edges for node in edge}
    if sum(max(depth[b] - depth[a], 1) for a, b in edges) > _UNTANGLE_LIMIT:
        for node in sorted(joined):
            layers[depth[node]][graph.nodes[node]] = node
    elif edges:
        from fast_sugiyama import from_edges

        left = 0.0
        for placed, *_ in from_edges(edges, vertex_spacing=1):
            real = [(int(node), x, y) for node, (x, y) in placed if node in joined]
            low, top = min(x for _, x, _ in real), max(y for _, _, y in real)
            for node, x, y in real:
                layers[round(top - y)][graph.nodes[node]] = left + x - low
            left += max(x for _, x, _ in real) - low + 1
    most = max(_ROW_NODES, ceil(1.2 * sqrt(len(graph.nodes))))
    rows = [row for key in sorted(layers) for row in _dealt(layers[key], most)]
    loose = [graph.nodes[node] for node in _along_arcs(graph) if node not in joined]
    per_row = max([ceil(1.5 * sqrt(len(loose))), *map(len, rows), 1])
    span = max([x for row in rows for x in row.values()] + [1])
    for start in range(0, len(loose), per_row):
        chunk = loose[start : start + per_row]
        rows.append({name: span * (i + 0.5) / len(chunk) for i, name in enumerate(chunk)})
    return rows


def _dealt(layer: dict[str, float], most: int) -> list[dict[str, float]]:
    """A layer that is too wide for a screen, dealt out over several rows."""
    names, count = sorted(layer, key=layer.__getitem__), ceil(len(layer) / most)
    return [{name: layer[name] for name in names[row::count]} for row in range(count)]


def _hangers(graph: Graph) -> list[tuple[int, int]]:
    """Stand-in → edges that put a node with only ↔ edges above the placed nodes that it joins."""
    placed = graph.mask(end for edge in graph.directed for end in edge)
    edges: list[tuple[int, int]] = []
    while nearest := neighbors(placed, graph.siblings) & ~placed:
        edges += [(a, b) for a in members(nearest) for b in members(graph.siblings[a] & placed)]
        placed |= nearest
    return edges


def _along_arcs(graph: Graph) -> Iterator[int]:
    """Every node, with each chain of ↔ edges in order from one of its ends."""
    seen = 0
    for start in sorted(range(len(graph.nodes)), key=lambda n: graph.siblings[n].bit_count()):
        frontier = 1 << start & ~seen
        while frontier:
            yield from members(frontier)
            seen |= frontier
            frontier = neighbors(frontier, graph.siblings) & ~seen


def complete_layout(graph: Graph, known: Mapping[str, Point]) -> dict[str, Point]:
    """A place for every node. Placed nodes stay; the others go in rows below them."""
    if not known:
        return tidy_layout(graph)
    positions = dict(known)
    xs, ys = zip(*known.values(), strict=True)
    x, y = min(xs), max(ys) + 1
    for name in graph.nodes:
        if name not in positions:
            if x > max(*xs, min(xs) + 6):
                x, y = min(xs), y + 1
            positions[name] = round(x + (_width(name) - NODE_HEIGHT) / 2, 2), round(y, 2)
            x += _width(name) + 2 * _GAP
    return positions


# In a larger graph no place is free, and the search takes too long.
_MOST_NODES, _MOST_EDGES = 40, 90
# Staying comes first, so that it wins a tie.
_SLIDES = np.array([0, *(sign * step for step in (0.3, 0.6, 1, 1.5, 2.2) for sign in (1, -1))])
_ROUNDS = 4
# A corner's radius, and room for three rings.
_CLEARANCE = 0.45
_TOUCHING = 0.6
# Room for two arrowheads.
_SHORTEST_EDGE = 0.3
_STEPS = np.linspace(0, 1, 21)[:, None]
# The last resort is to spread the nodes out, across and down, which makes every label smaller.
_SPREADS = ((1.06, 1), (1.12, 1), (1.12, 1.08), (1.2, 1.08), (1.3, 1.1), (1.4, 1.2))
_REPAIR_SLIDES = (0.15, -0.15, 0.35, -0.35, 0.7, -0.7)
_MOST_REPAIRS = 50


def cleared(graph: Graph, points: Floats) -> Floats:
    """Places at which every edge can bend clear of the nodes that it passes, if any are found."""
    edges = len(graph.directed) + len(graph.bidirected)
    if not edges or len(graph.nodes) > _MOST_NODES or edges > _MOST_EDGES:
        return points
    # A node is a rectangle, its core, grown by RADIUS on all sides.
    cores = node_sizes(graph.nodes) / 2 - RADIUS
    nudged = _nudged(graph, points, cores)
    fewest, best = edges + 1, nudged
    for spread in ((1, 1), *_SPREADS):
        touching, places = _repaired(graph, (nudged * spread).round(2), cores)
        if touching < fewest:
            fewest, best = touching, places
        # In a tangle, spreading would only shrink the labels.
        if not touching or touching > 4:
            break
    return best


def _repaired(graph: Graph, at: Floats, cores: Floats) -> tuple[int, Floats]:
    """Slides the ends of the edges that still touch a node. Also gives how many are left."""
    ends, touching = edge_ends(graph), bent(graph, at).touching
    moves = [(node, slide) for slide in _REPAIR_SLIDES for node in np.unique(ends[touching])]
    for node, slide in moves[:_MOST_REPAIRS]:
        if node not in ends[touching]:
            continue
        moved = at.copy()
        moved[node, 0] = round(at[node, 0] + slide, 2)
        before, after = np.delete(
            _gaps(np.array([at[node], moved[node]]), at, cores + cores[node]), node, axis=1
        ).min(axis=1)
        if after >= min(before, 2 * _CLEARANCE):
            now = bent(graph, moved).touching
            if now.sum() < touching.sum():
                at, touching = moved, now
    return int(touching.sum()), at


def _nudged(graph: Graph, points: Floats, cores: Floats) -> Floats:
    """Each node in turn takes the best of a few places in its row."""
    count, ends = len(graph.nodes), edge_ends(graph)
    needed = np.full((count, count), 2 * _CLEARANCE)
    needed[*ends.T] = needed[*ends.T[::-1]] = 2 * _CLEARANCE + _SHORTEST_EDGE
    # A ↔ is an arc, which bends around what is in its way.
    arrows = ends[: len(graph.directed)]
    at = points.copy()

    def costs(node: int, places: Floats) -> Floats:
        """Of the terms that depend on where this node is."""
        apart = _gaps(places, at, cores + cores[node])
        apart[:, node] = np.inf
        is_own = (arrows == node).any(axis=1)
        passing = _lines(at[arrows[~is_own, 0]], at[arrows[~is_own, 1]])
        in_the_way = _CLEARANCE - _gaps(passing, places, cores[node]).min(axis=1)
        partners = arrows[is_own].sum(axis=1) - node
        own = _lines(places[:, None], at[partners])
        crossing = _CLEARANCE - _gaps(own, at, cores).min(axis=2)
        crossing[..., node] = crossing[:, np.arange(len(partners)), partners] = 0
        total: Floats = (
            100 * (apart < _TOUCHING).sum(axis=1)
            + 2 * (needed[node] - apart).clip(0).sum(axis=1)
            + in_the_way.clip(0).sum(axis=0)
            + crossing.clip(0).sum(axis=(1, 2))
            + 0.02 * np.abs(places[:, 0] - points[node, 0])
        )
        return total

    # Growing wider makes everything smaller, unless the picture is narrower than a screen.
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    spare = max(1.5 * (bottom - top) - (right - left), 12 - (right - left), 0) / 2
    for _ in range(_ROUNDS):
        before = at.copy()
        for node in range(count):
            xs = (at[node, 0] + _SLIDES).clip(left - spare, right + spare)
            places = np.column_stack([xs, np.full_like(xs, at[node, 1])])
            at[node] = places[costs(node, places).argmin()]
        if (at == before).all():
            break
    return at


def _lines(starts: Floats, ends: Floats) -> Floats:
    """Points along each line. The last two axes: step, coordinate."""
    return starts[..., None, :] * (1 - _STEPS) + ends[..., None, :] * _STEPS


def _gaps(points: Floats, centers: Floats, cores: Floats) -> Floats:
    """From each point to the core of each node, which is the last axis."""
    dx, dy = (
        np.maximum(np.abs(points[..., axis, None] - centers[:, axis]) - cores[..., axis], 0)
        for axis in (0, 1)
    )
    gaps: Floats = np.sqrt(dx * dx + dy * dy)
    return gaps


# What a 1366 × 768 screen leaves for the graph.
_CANVAS = np.array([8.2, 4.0])
# Between neighbors, across and down: room for rings and for an arrow.
_ROOM = np.array([0.5, 0.42])
# How much more x is scaled than y. No distortion comes first, so that it wins a tie.
_STRETCHES = 1.12 ** np.array(sorted(range(-6, 14), key=abs))
_NEIGHBORS = 8
_MOST_TO_PART = 200


def to_scale(positions: Mapping[str, Point], *, always: bool = False) -> dict[str, Point]:
    """Unless `always`, a drawing that is about right for the canvas stays exactly as it is."""
    from scipy.spatial import KDTree

    if len(positions) < 2:
        return dict(positions)
    points, sizes = np.array(list(positions.values()), dtype=float), node_sizes(positions)
    distances, nearest = KDTree(points).query(points, min(_NEIGHBORS, len(points)))
    typical = float(np.median(np.asarray(distances)[:, 1]))
    if typical < 1e-6:
        return {}
    wanted = 0.8 + float(sizes[:, 0].mean())
    fitted = _fitted((points - points.min(axis=0)) / typical, sizes, np.asarray(nearest)[:, 1:])
    is_about_right = wanted / 2.2 <= typical <= 3 * wanted
    if not always and is_about_right and 1.4 * _zoom(points, sizes) >= _zoom(fitted, sizes):
        return dict(positions)
    scaled = _parted(fitted, sizes).clip(max=1e8).round(2).tolist()
    return {name: (x, y) for name, (x, y) in zip(positions, scaled, strict=True)}


def _zoom(points: Floats, sizes: Floats) -> float:
    """The share of its full size at which the canvas shows this drawing."""
    extent = (points + sizes / 2).max(axis=0) - (points - sizes / 2).min(axis=0)
    return min(float((_CANVAS / extent).min()), 1)


def _fitted(points: Floats, sizes: Floats, nearest: NDArray[np.intp]) -> Floats:
    """Stretched so that the labels are as large as can be. The typical distance was 1."""
    apart = np.abs(points[nearest] - points[:, None]).clip(1e-9)
    needed = (sizes[nearest] + sizes[:, None]) / 2 + _ROOM

    def tightest(stretch: float) -> Floats:
        factors = (needed / (apart * (stretch, 1))).min(axis=2).max(axis=1)
        # A few close pairs must not blow up the whole drawing. They are parted afterward.
        factor = min(factors.max(), 1.3 * np.median(factors))
        return np.array([stretch * factor, factor])

    def merit(factors: Floats) -> float:
        distortion = abs(np.log(factors[0] / factors[1]))
        return float(np.log(_zoom(points * factors, sizes)) - 0.15 * distortion)

    tight = points * max(map(tightest, _STRETCHES), key=merit)
    # What room is left over goes to the edges.
    spare = (_CANVAS / _zoom(tight, sizes) - sizes.max(axis=0)) / np.ptp(tight, axis=0).clip(1e-9)
    roomy: Floats = tight * spare.clip(1, min(1.25 * max(spare.min(), 1), 1.8))
    return roomy


def _parted(points: Floats, sizes: Floats) -> Floats:
    """Pushes nodes that nearly touch apart, each pair along the axis where that takes least."""
    if len(points) > _MOST_TO_PART:
        return points
    needed = (sizes + sizes[:, None]) / 2 + 0.8 * _ROOM
    order = np.arange(len(points))
    for _ in range(60):
        offsets = points[:, None] - points
        lack = needed - np.abs(offsets)
        is_close = (lack > 0.01).all(axis=2) & (order[:, None] != order)
        if not is_close.any():
            break
        away = np.sign(offsets + 1e-9 * (order[:, None] - order)[..., None])
        is_easier = lack.argmin(axis=2)[..., None] == (0, 1)
        points = points + (away * lack * is_easier * is_close[..., None]).sum(axis=1) / 2
    return points
