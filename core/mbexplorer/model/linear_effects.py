"""A linear model's effects: by formula, path by path, over a grid and as a scatter plot."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from math import prod

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.graph.bitsets import closure, members, neighbors
from mbexplorer.graph.formula import Formula, Product, Ratio, Sum, Term
from mbexplorer.graph.mixed import EdgeKey, Graph, Named, arrowhead_ends, as_names
from mbexplorer.graph.paths import (
    BACKWARD,
    BIDIRECTED,
    FORWARD,
    JudgedPath,
    Path,
    connection,
    judge,
)
from mbexplorer.graph.separators import Listing, cut_short
from mbexplorer.model.linear.equations import Equations
from mbexplorer.model.linear.solving import (
    LEAST_NOISE,
    Normal,
    is_computable,
    joint_effects,
    propagate,
    qr_triangle,
    solve,
)
from mbexplorer.model.model import Model
from mbexplorer.model.sampling import sample

# Cells of the matrices that are held at one time.
_BATCH_CELLS = 4_000_000


def relevant_graph(model: Model, names: Sequence[str], edges: Sequence[EdgeKey]) -> Graph:
    """The part that bears on these variables, or on whether values of these edges are possible."""
    graph = model.graph
    moved = closure(
        graph.mask(name for edge in edges for name in arrowhead_ends(edge)), graph.children
    )
    bounded = moved & ~graph.mask(model.equations.variances)
    pairs = [*(edge[:2] for edge in edges), *graph.bidirected]
    ends = graph.mask(end for pair in pairs for end in pair)
    kept = set(graph.names(closure(graph.mask(names) | bounded | ends, graph.parents)))
    return Graph.of(kept, (edge for edge in graph.directed if edge[1] in kept), graph.bidirected)


def effects_at(
    model: Model, treatments: Named, y: str, given: Sequence[str], values: Mapping[EdgeKey, Floats]
) -> Floats:
    """Rows for the true, crude and adjusted effects, and a column for each place in `values`.

    Each is that of one more unit of every treatment. A column is NaN where the coefficients are
    impossible.
    """
    x, selected = as_names(treatments), sorted(model.selected)
    names = [y, *x, *selected, *(name for name in given if name not in selected)]
    graph = relevant_graph(model, names, [*values])
    count, size = len(next(iter(values.values()))), max(1, _BATCH_CELLS // len(graph.nodes) ** 2)
    batches = (
        {edge: column[start : start + size] for edge, column in values.items()}
        for start in range(0, count, size)
    )
    return np.hstack(
        [_batch(model, graph, names, len(x), len(selected), batch) for batch in batches]
    )


def _batch(
    model: Model,
    graph: Graph,
    names: Sequence[str],
    treatments: int,
    selected: int,
    values: Mapping[EdgeKey, Floats],
) -> Floats:
    """`names` are the outcome, the `treatments`, the `selected` variables and the given ones."""
    count = len(next(iter(values.values())))
    coefficients: dict[EdgeKey, float | Floats] = {**model.equations.coefficients, **values}
    variances = model.equations.variances
    totals, noise, explained = propagate(graph, coefficients, variances, (count,))
    least = [0 if name in variances else LEAST_NOISE for name in graph.nodes]
    possible = np.asarray(((noise > least) & is_computable(noise, explained)).all(axis=1))
    correlated = [node for node, others in enumerate(graph.siblings) if others]
    place = {graph.nodes[node]: i for i, node in enumerate(correlated)}
    spread = np.sqrt(np.where(possible[:, None], noise, 1))
    correlations = np.tile(np.eye(len(correlated)), (count, 1, 1))
    for a, b in graph.bidirected:
        value = coefficients[a, b, True] / spread[:, graph.index[a]] / spread[:, graph.index[b]]
        correlations[:, place[a], place[b]] = correlations[:, place[b], place[a]] = value
    possible &= (np.linalg.eigvalsh(correlations) > LEAST_NOISE).all(axis=1)
    rows = totals[:, [graph.index[name] for name in names]][possible]
    loadings = rows * spread[possible, None]
    loadings[..., correlated] = loadings[..., correlated] @ np.linalg.cholesky(
        correlations[possible]
    )

    def slope(end: int) -> Floats:
        # As in `Normal.regression`, the covariance matrix would lose twice as many digits.
        triangle = qr_triangle(loadings[:, :end][:, ::-1].transpose(0, 2, 1))
        own = slice(-1 - treatments, -1)
        slopes = np.linalg.solve(triangle[:, own, own], triangle[:, own, -1:])
        return np.asarray(slopes.sum(axis=(1, 2)), float)

    effects = np.full((3, count), np.nan)
    y, *x = (graph.index[name] for name in names[: 1 + treatments])
    true = joint_effects(totals[possible], x, y).sum(axis=-1)
    effects[:, possible] = true, slope(1 + treatments + selected), slope(len(names))
    return effects


def slopes_by_formula(normal: Normal, formula: Formula, x: Sequence[str], y: str) -> Floats:
    """How far the mean of `y` moves with a unit of each of `x`. The formula is P(y | do(x))."""
    matrix = _matrix(normal, formula, [y, *x, *sorted(formula.free - {*x, y})])
    return np.asarray(-matrix[0, 1 : 1 + len(x)] / matrix[0, 0])


def _matrix(normal: Normal, formula: Formula, axes: Sequence[str]) -> Floats:
    """The formula is proportional to exp(−v'Kv / 2), and this is K, with `axes` as its variables.

    A product adds the matrices, a ratio subtracts them, and a sum, which is an integral here, takes
    a Schur complement. `axes` include the free variables.
    """
    match formula:
        case Term(of, given):
            return _precision(normal, [*of, *given], axes) - _precision(normal, [*given], axes)
        case Ratio(above, below):
            return _matrix(normal, above, axes) - _matrix(normal, below, axes)
        case Product(factors):
            return sum((_matrix(normal, f, axes) for f in factors), np.zeros((len(axes),) * 2))
        case Sum(over, body):
            free = sorted(formula.free)
            wide, n = _matrix(normal, body, [*free, *over]), len(free)
            summed = wide[:n, :n] - wide[:n, n:] @ np.linalg.solve(wide[n:, n:], wide[n:, :n])
            return _placed(summed, free, axes)


def _precision(normal: Normal, names: Sequence[str], axes: Sequence[str]) -> Floats:
    return _placed(np.asarray(np.linalg.inv(normal.covariance(names)), float), names, axes)


def _placed(matrix: Floats, names: Sequence[str], axes: Sequence[str]) -> Floats:
    result, places = np.zeros((len(axes),) * 2), np.array([axes.index(n) for n in names], int)
    result[np.ix_(places, places)] = matrix
    return result


_OPENED_PATHS = 6


@dataclass(frozen=True)
class PathShare:
    """`value` is the product of the `coefficients` and the `scale`.

    The scale is the variance at the top of the path, or 1 at a ↔, over the treatment's variance.
    """

    path: Path
    coefficients: tuple[float, ...]
    scale: float

    @property
    def value(self) -> float:
        return prod(self.coefficients) * self.scale


@dataclass(frozen=True)
class Tracing:
    """The `paths`, `others` and `selection` add up to the `crude` effect.

    `others` is the share of the paths past the listed ones, or None if all are listed. A path
    through a selected node is `blocked`, and has no share. `selection` is what else selection does
    to the slope, as by the paths that it has `opened`.
    """

    paths: tuple[PathShare, ...]
    others: float | None
    selection: float | None
    crude: float
    blocked: tuple[JudgedPath, ...] = ()
    opened: tuple[JudgedPath, ...] = ()


def trace_paths(model: Model, x: str, y: str, crude: float) -> Tracing:
    """The causal paths come first, and the largest first among each kind."""
    normal, coefficients = _as_seen(model.normal), model.equations.coefficients
    variance = dict(zip(model.graph.nodes, normal.variances(model.graph.nodes), strict=True))

    def share(path: Path) -> PathShare:
        top = 1 if BIDIRECTED in path.arrows else variance[path.nodes[path.arrows.count(BACKWARD)]]
        return PathShare(path, tuple(coefficients[e] for e in path.edges), float(top / variance[x]))

    found = [share(path) for path in islice(_treks(normal.graph, x, y), limits.LISTED_SETS + 1)]
    listed = sorted(
        found[: limits.LISTED_SETS], key=lambda s: (not s.path.is_directed, -abs(s.value))
    )
    slope = float(normal.regression(y, [x])[0])
    others = slope - sum(s.value for s in listed) if len(found) > len(listed) else None
    if not model.selected:
        return Tracing(tuple(listed), others, None, crude)
    graph = model.graph
    treks = (judge(graph, path, ()) for path in islice(_treks(graph, x, y), limits.LISTED_SETS))
    blocked = tuple(judged for judged in treks if not judged.is_open)
    opened = tuple(p for p in connection(graph, x, y, (), _OPENED_PATHS).open if p.openers)
    return Tracing(tuple(listed), others, crude - slope, crude, blocked, opened)


def causal_shares(model: Model, x: Sequence[str], y: str) -> Listing[PathShare]:
    """The directed paths that meet no second treatment: edges first, and then the largest."""
    graph, coefficients = model.graph.without_edges_into(x), model.equations.coefficients
    edges = [Path((name, y), (FORWARD,)) for name in x if name in graph.parents_of(y)]
    longer = (path for name in x for path in _treks(graph, name, y) if len(path.nodes) > 2)
    found = cut_short(chain(edges, longer), limits.LISTED_SETS)
    shares = (PathShare(p, tuple(coefficients[e] for e in p.edges), 1) for p in found.items)
    ordered = sorted(shares, key=lambda share: (len(share.path.nodes) > 2, -abs(share.value)))
    return Listing(tuple(ordered), found.complete)


def _as_seen(normal: Normal) -> Normal:
    """A selected node is the same in all rows that are seen, so it passes nothing on."""
    graph, old = normal.graph, normal.equations
    if not graph.selected:
        return normal
    kept = {e: value for e, value in old.coefficients.items() if e[2] or e[0] not in graph.selected}
    noise = dict(zip(graph.nodes, normal.noise.tolist(), strict=True))
    cut = graph.without_edges_from(graph.selected)
    return solve(cut, Equations(kept, noise, old.intercepts))


def _treks(graph: Graph, x: str, y: str) -> Iterator[Path]:
    """The paths with no collider. No branch of the search is a dead end."""
    end = graph.index[y]
    stack: list[tuple[tuple[int, ...], tuple[str, ...]]] = [((graph.index[x],), ())]
    while stack:
        nodes, arrows = stack.pop()
        if (last := nodes[-1]) == end:
            yield Path(tuple(graph.nodes[node] for node in nodes), arrows)
            continue
        used = sum(1 << node for node in nodes)
        falling = closure(1 << end, graph.parents, ~used)
        steps = [(FORWARD, graph.children[last] & falling)]
        if not arrows or arrows[-1] == BACKWARD:
            tops = (falling | neighbors(falling, graph.siblings)) & ~used
            rising = closure(tops, graph.children, ~used)
            steps += [(BIDIRECTED, graph.siblings[last] & falling)]
            steps += [(BACKWARD, graph.parents[last] & rising)]
        for arrow, targets in reversed(steps):
            stack += (((*nodes, node), (*arrows, arrow)) for node in members(targets))


@dataclass(frozen=True)
class Coordinates:
    """`rest` is what is left when the regression on the given set is taken out, about the mean."""

    seen: Floats
    rest: Floats


def scatter(
    model: Model, x: str, y: str, given: Sequence[str], rows: int
) -> tuple[Coordinates, Coordinates]:
    """The seen points have the crude effect as their slope, and the rest the adjusted one."""
    held = sorted({*given, *model.selected})
    numbers = sample(model, rows, columns=[x, y, *held]).numbers
    centered = np.array([numbers[name] - numbers[name].mean() for name in held]).reshape(-1, rows)

    def coordinates(name: str) -> Coordinates:
        return Coordinates(
            numbers[name], numbers[name] - model.normal.regression(name, held) @ centered
        )

    return coordinates(x), coordinates(y)
