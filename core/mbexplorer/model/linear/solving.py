"""The normal distribution that linear equations imply, and regressions in it. All are exact."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.bitsets import members
from mbexplorer.graph.mixed import EdgeKey, Graph, Named, arrowhead_ends, as_names
from mbexplorer.model.linear.equations import LARGEST, Equations

# Less noise than this share of a variance is rounding error.
LEAST_NOISE = 1e-10


class ImpossibleCoefficientsError(InputError):
    """No distribution has these coefficients and variances."""


@dataclass(frozen=True, eq=False)
class Normal:
    """Each array follows `graph.nodes`.

    `totals[i, j]` is the effect of j on i, summed over all directed paths. `noise` holds the
    variances of the noises.
    """

    graph: Graph
    equations: Equations
    totals: Floats
    noise: Floats

    @cached_property
    def correlated(self) -> list[int]:
        """The nodes with a ↔, in causal order."""
        return [node for node in self.graph.causal_order if self.graph.siblings[node]]

    @cached_property
    def correlated_noise(self) -> Floats:
        """The covariance matrix of their noises."""
        place = {self.graph.nodes[node]: i for i, node in enumerate(self.correlated)}
        matrix = np.diag(self.noise[self.correlated])
        for a, b in self.graph.bidirected:
            value = self.equations.coefficients[a, b, True]
            matrix[place[a], place[b]] = matrix[place[b], place[a]] = value
        return matrix

    @cached_property
    def mixing(self) -> Floats:
        """Turns independent standard normals into the correlated noises."""
        return np.asarray(np.linalg.cholesky(self.correlated_noise), float)

    def loadings(self, names: Sequence[str]) -> Floats:
        """A row for each name: the variable as a sum of independent standard normals."""
        totals = self.totals[self._places(names)]
        loadings: Floats = totals * np.sqrt(self.noise)
        loadings[:, self.correlated] = totals[:, self.correlated] @ self.mixing
        return loadings

    def covariance(self, names: Sequence[str]) -> Floats:
        loadings = self.loadings(names)
        return loadings @ loadings.T

    def variances(self, names: Sequence[str]) -> Floats:
        return np.asarray(np.square(self.loadings(names)).sum(axis=1))

    def means(self, names: Sequence[str]) -> Floats:
        intercepts = [self.equations.intercepts.get(name, 0.0) for name in self.graph.nodes]
        return np.asarray(self.totals[self._places(names)] @ intercepts)

    def effect(self, x: str, y: str) -> float:
        return float(self.totals[tuple(self._places([y, x]))])

    def effects(self, treatments: Named, y: str) -> Floats:
        """The effect on `y` of one more unit of each treatment, while the others are held."""
        places = self._places(as_names(treatments))
        return joint_effects(self.totals, places, self._places([y])[0])

    def regression(self, y: str, on: Sequence[str]) -> Floats:
        """The coefficient of each of `on`."""
        # Least squares on the loadings loses half as many digits as the covariance matrix would.
        loadings = self.loadings([*on, y])
        sizes = np.linalg.norm(loadings[:-1], axis=1)
        return np.asarray(np.linalg.lstsq(loadings[:-1].T / sizes, loadings[-1])[0] / sizes)

    def randomized(self, treatments: Named) -> "Normal":
        """A trial, which draws each independently, with the mean and variance that it had."""
        old, x = self.equations, as_names(treatments)
        noise = dict(zip(self.graph.nodes, self.noise.tolist(), strict=True))
        equations = Equations(
            {
                edge: value
                for edge, value in old.coefficients.items()
                if set(x).isdisjoint(arrowhead_ends(edge))
            },
            noise | dict(zip(x, self.variances(x).tolist(), strict=True)),
            {**old.intercepts, **dict(zip(x, self.means(x).tolist(), strict=True))},
        )
        return solve(self.graph.without_edges_into(x), equations)

    def _places(self, names: Sequence[str]) -> list[int]:
        self.graph.mask(names)
        return [self.graph.index[name] for name in names]


def solve(graph: Graph, equations: Equations) -> Normal:
    """Raises ImpossibleCoefficientsError, which names the first variable at fault."""
    return _solve(graph, replace(equations, cases={}, made_up=frozenset()))


def impossibility(graph: Graph, equations: Equations) -> str:
    """Why no distribution has these numbers. Nothing if one does."""
    try:
        solve(graph, equations)
    except ImpossibleCoefficientsError as error:
        return str(error)
    return ""


def propagate(
    graph: Graph,
    coefficients: Mapping[EdgeKey, float | Floats],
    variances: Mapping[str, float],
    shape: tuple[int, ...] = (),
) -> tuple[Floats, Floats, Floats]:
    """`Normal`'s totals and noise, and the rest of each variable's variance. Nothing is checked.

    Coefficients may be arrays of this `shape`, for many models at once. It leads each result.
    """
    size = len(graph.nodes)
    totals = np.zeros((*shape, size, size))
    noise, explained = np.zeros((2, *shape, size))
    ends = np.array([[graph.index[end] for end in arc] for arc in graph.bidirected], int)
    first, second = ends.reshape(-1, 2).T
    shared = np.zeros((*shape, len(ends)))
    for place, (a, b) in enumerate(graph.bidirected):
        shared[..., place] = coefficients[a, b, True]
    with np.errstate(over="ignore", invalid="ignore"):
        for node in graph.causal_order:
            name, row = graph.nodes[node], totals[..., node, :]
            for parent in members(graph.parents[node]):
                weight = np.asarray(coefficients[graph.nodes[parent], name, False])
                row += weight[..., None] * totals[..., parent, :]
            row[..., node] = 1
            # The variable's own noise is still 0 here.
            covarying = 2 * (row[..., first] * row[..., second] * shared).sum(axis=-1)
            explained[..., node] = (row**2 * noise).sum(axis=-1) + covarying
            noise[..., node] = variances.get(name, 1 - explained[..., node])
    return totals, noise, explained


def joint_effects(totals: Floats, treatments: Sequence[int], outcome: int) -> Floats:
    """Each treatment's effect by the paths that meet no other, from the total effects.

    A path to the outcome has a last treatment, so the totals are these effects times the
    treatments' totals on each other. Leading axes hold many models at once.
    """
    among = totals[..., treatments, :][..., treatments]
    on_outcome = totals[..., outcome, treatments]
    return np.asarray(np.linalg.solve(among.swapaxes(-1, -2), on_outcome[..., None])[..., 0], float)


def qr_triangle(matrices: Floats) -> Floats:
    """R of the QR decomposition, which NumPy's annotations mistake for both factors."""
    return np.asarray(np.linalg.qr(matrices, mode="r"))


def is_computable(noise: Floats, explained: Floats) -> NDArray[np.bool_]:
    """Whether each variance is of an ordinary size, and its noise is not lost in rounding."""
    return (explained < LARGEST**2) & (explained * LEAST_NOISE**2 < noise)


@lru_cache(maxsize=4)
def _solve(graph: Graph, equations: Equations) -> Normal:
    totals, noise, explained = propagate(graph, equations.coefficients, equations.variances)
    computable = is_computable(noise, explained)
    for node in graph.causal_order:
        name = graph.nodes[node]
        if name not in equations.variances and noise[node] <= LEAST_NOISE:
            raise ImpossibleCoefficientsError(
                f"The coefficients into '{name}' are too large: they give it a variance of"
                f" {explained[node]:.3g} before any noise, and its variance is to be 1. Make them"
                f" smaller, or give '{name}' a noise variance."
            )
        if not computable[node]:
            raise ImpossibleCoefficientsError(
                f"The coefficients into '{name}' are too large beside its noise to compute with."
            )
    normal = Normal(graph, equations, totals, noise)
    _check_correlations(normal)
    return normal


def _check_correlations(normal: Normal) -> None:
    spread = np.sqrt(normal.noise[normal.correlated])
    matrix = normal.correlated_noise / np.outer(spread, spread) - LEAST_NOISE * np.eye(len(spread))

    def fails(last: int) -> bool:
        try:
            np.linalg.cholesky(matrix[: last + 1, : last + 1])
        except np.linalg.LinAlgError:
            return True
        return False

    if spread.size and fails(len(spread)):
        node = normal.correlated[bisect_left(range(len(spread)), True, key=fails)]
        raise ImpossibleCoefficientsError(
            f"The coefficients of the ↔ at '{normal.graph.nodes[node]}' are too large: its noise"
            f" has a variance of {normal.noise[node]:.3g}, and cannot covary so much with the"
            " others. Make them smaller."
        )
