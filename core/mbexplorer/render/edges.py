"""The curves of a picture's edges, bent so that none seems to touch a node that it only passes.

An edge is a cubic curve with two numbers, both shares of the distance between its ends. Its *bend*
bows it to the traveler's left. Its *twist* bows the first half to the left and the second to the
right, which lets it weave between nodes.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from mbexplorer.data.dataset import Floats
from mbexplorer.graph.mixed import EdgeKey, Graph, Point
from mbexplorer.render.labels import RADIUS, node_sizes
from mbexplorer.render.shapes import EdgeShape, NodeShape

Indices = NDArray[np.intp]


def _options(bends: list[float], twists: list[float]) -> Floats:
    def both_ways(values: list[float]) -> list[float]:
        return list(dict.fromkeys(sign * value for value in values for sign in (1, -1)))

    return np.array([(b, t) for t in both_ways(twists) for b in both_ways(bends)], dtype=float)


# An edge tries each further set of curves only while it still runs too near a node.
_ARROWS = (
    _options([0], [0]),
    _options([0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.38, 0.45], [0]),
    _options([0, 0.06, 0.12, 0.2, 0.28, 0.36, 0.46, 0.58], [0.12, 0.25, 0.4, 0.6]),
)
_ARCS = (
    _options([0.3, 0.45, 0.6], [0]),
    _options([0.12, 0.2, 0.3, 0.38, 0.52, 0.7], [0, 0.15, 0.3, 0.5]),
)
_CLEARANCE = 0.14
# An edge that comes closer than this seems to touch.
_TOUCHING = 0.04
# Edges times nodes. A larger graph is a tangle that bending does not help.
_EFFORT, _WEAVING_EFFORT = 30_000, 5_000
_ACROSS_A_NODE = np.linspace(-1, 1, 9)


@dataclass(frozen=True)
class Bends:
    """For the → edges and then the ↔ edges: bend and twist, and whether it touches a node."""

    curves: Floats
    touching: NDArray[np.bool_]


def edge_ends(graph: Graph) -> Indices:
    pairs = [(graph.index[a], graph.index[b]) for a, b in (*graph.directed, *graph.bidirected)]
    return np.array(pairs, dtype=np.intp).reshape(-1, 2)


def sideways(bend: Floats | float, twist: Floats | float, t: Floats) -> Floats:
    """How far left of the straight line the curve is, at `t` of the way along it."""
    return 2 * t * (1 - t) * (bend + 2 * twist * (1 - 2 * t))


def bent(graph: Graph, centers: Floats) -> Bends:
    ends, arrows = edge_ends(graph), len(graph.directed)
    curves, gaps = np.zeros((len(ends), 2)), np.full(len(ends), -np.inf)
    curves[arrows:] = _ARCS[0][0]
    effort = len(ends) * len(centers)
    if effort > _EFFORT:
        return Bends(curves, gaps < _TOUCHING)
    halves, costs = node_sizes(graph.nodes) / 2, np.full(len(ends), np.inf)
    for stages, edges in ((_ARROWS, np.arange(arrows)), (_ARCS, np.arange(arrows, len(ends)))):
        for options in stages if effort <= _WEAVING_EFFORT else stages[:-1]:
            # A weaving edge is harder to follow than one that passes close by.
            edges = edges[gaps[edges] < (2 * _TOUCHING if options is stages[-1] else _CLEARANCE)]
            if not len(edges):
                break
            gap, cost = _judged(centers, halves, ends[edges], options)
            if stages is _ARCS:
                cost += _arc_costs(centers, ends[edges], options, ends[:arrows], curves)
            best = np.arange(len(edges)), cost.argmin(axis=1)
            is_better = cost[best] < costs[edges]
            changed = edges[is_better]
            curves[changed] = options[best[1][is_better]]
            costs[changed], gaps[changed] = cost[best][is_better], gap[best][is_better]
    return Bends(curves, gaps < _TOUCHING)


def _judged(centers: Floats, halves: Floats, ends: Indices, options: Floats) -> tuple[Floats, ...]:
    """For each edge and each option: the gap to the nearest other node, and a cost."""
    start = centers[ends[:, 0]]
    step = centers[ends[:, 1]] - start
    left = step[:, ::-1] * (1, -1)
    squared = (step**2).sum(axis=1, keepdims=True).clip(1e-9)
    # Each node in each edge's own frame, where the edge runs from 0 to 1.
    along = (step @ centers.T - (step * start).sum(axis=1, keepdims=True)) / squared
    beside = (left @ centers.T - (left * start).sum(axis=1, keepdims=True)) / squared
    reach, breadth = (np.abs(axis) @ (halves + _CLEARANCE).T / squared for axis in (step, left))
    widest = (np.abs(options) @ (0.5, 0.39)).max()
    is_near = (np.abs(along - 0.5) < 0.5 + reach) & (np.abs(beside) < widest + breadth)
    is_near[np.arange(len(ends))[:, None], ends] = False
    edge, node = is_near.nonzero()
    # Axes: pair of an edge and a node, option, point of the curve beside that node.
    t = (along[is_near, None] + reach[is_near, None] * _ACROSS_A_NODE).clip(0, 1)[:, None]
    off = sideways(options[:, :1], options[:, 1:], t)
    distance = np.zeros(off.shape)
    for axis in (0, 1):
        origin, forward, side, core = (
            values[:, axis, None, None]
            for values in (start[edge] - centers[node], step[edge], left[edge], halves[node])
        )
        outside = np.abs(origin + t * forward + off * side) - (core - RADIUS)
        distance += np.maximum(outside, 0) ** 2
    pair_gaps = np.sqrt(distance.min(axis=2)) - RADIUS
    gaps = np.full((len(ends), len(options)), np.inf)
    costs = np.tile(np.abs(options).sum(axis=1), (len(ends), 1))
    if len(edge):
        passing, firsts = np.unique(edge, return_index=True)
        gaps[passing] = np.minimum.reduceat(pair_gaps, firsts)
        intrusions = 10 * (_CLEARANCE - pair_gaps).clip(0) + 3 * (pair_gaps < _TOUCHING)
        costs[passing] += np.add.reduceat(intrusions, firsts)
    return gaps, costs


def _arc_costs(
    centers: Floats, ends: Indices, options: Floats, arrows: Indices, curves: Floats
) -> Floats:
    """An arc bows away from the middle of the picture, upward if in doubt, and away from a → on
    the same pair."""
    a, b, bends = centers[ends[:, 0], None], centers[ends[:, 1], None], options[:, 0]
    apex = (a + b) / 2 + (b - a)[..., ::-1] * (1, -1) * bends[:, None] / 2
    outward = np.linalg.norm(apex - centers.mean(axis=0), axis=2)
    costs: Floats = 0.001 * apex[..., 1] - 0.02 * outward + 0.4 * (np.abs(bends) < 0.29)
    for order, sign in ((ends, 1), (ends[:, ::-1], -1)):
        arc, twin = (order[:, None] == arrows).all(axis=2).nonzero()
        costs[arc] += 10 * (np.abs(bends - sign * curves[twin, :1]) < 0.29)
    return costs


def curves(nodes: Sequence[NodeShape], edges: Sequence[EdgeShape], steps: Floats) -> Floats:
    """Points of the edges at `steps` from 0 to 1. Axes: edge, step, coordinate."""
    at = {node.name: (node.x, node.y) for node in nodes}
    table = np.array([(*at[e.start], *at[e.end], e.bend, e.twist) for e in edges]).reshape(-1, 1, 6)
    start, step, t = table[..., :2], table[..., 2:4] - table[..., :2], steps[:, None]
    off = sideways(table[..., 4:5], table[..., 5:], t)
    points: Floats = start + t * step + off * step[..., ::-1] * (1, -1)
    return points


def route(graph: Graph, positions: Mapping[str, Point]) -> dict[EdgeKey, tuple[float, float]]:
    """Each edge's bend and twist."""
    return _route(graph, tuple(positions[name] for name in graph.nodes))


@lru_cache(maxsize=64)
def _route(graph: Graph, points: tuple[Point, ...]) -> dict[EdgeKey, tuple[float, float]]:
    edges = [(a, b, False) for a, b in graph.directed] + [(a, b, True) for a, b in graph.bidirected]
    chosen = bent(graph, np.array(points, dtype=float).reshape(-1, 2)).curves.tolist()
    return {edge: (bend, twist) for edge, (bend, twist) in zip(edges, chosen, strict=True)}
