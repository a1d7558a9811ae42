"""Conditional probability tables, and the recipes that fill them."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod, sqrt
from threading import Lock
from zlib import crc32

import numpy as np
from cachetools import LRUCache, cached
from numpy.typing import NDArray

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Variable, label

# Files round their probabilities: three times 0.333 must pass.
SUM_TOLERANCE = 0.0011


def check_table_size(variable: Variable, shape: Sequence[int]) -> None:
    what = f"cells in one probability table, which '{label(variable)}' would need"
    # An axis of one level counts as two, which also bounds the number of axes.
    limits.check_limit(prod(max(size, 2) for size in shape), limits.TABLE_CELLS, what)


@dataclass(frozen=True, eq=False)
class Table:
    """P(variable | parents). `values` has an axis per parent, then the variable's own.

    A table that was fitted to data has `cases`: how many stand behind each of its `rows`. One that
    is `made_up` was neither given nor fitted for this model: it is random, or left from another.

    A variable that a fit cut into bins has a `residual_bias`: about how many standard errors
    of bias can pass through it, because its numbers still matter within a bin.
    """

    parents: tuple[Variable, ...]
    values: Floats
    cases: NDArray[np.intp] | None = None
    made_up: bool = False
    residual_bias: float = 0.0

    def __post_init__(self) -> None:
        self.values.flags.writeable = False

    def __eq__(self, other: object) -> bool:
        return self is other or (
            isinstance(other, Table)
            and (self.parents, self.made_up) == (other.parents, other.made_up)
            and self.residual_bias == other.residual_bias
            and np.array_equal(self.values, other.values)
            and np.array_equal(np.asarray(self.cases), np.asarray(other.cases))
        )

    @property
    def rows(self) -> Floats:
        """One row per configuration of the parents, the last parent changing fastest."""
        return self.values.reshape(-1, self.values.shape[-1])

    @property
    def idle_parents(self) -> list[Variable]:
        """The parents whose level makes no difference to any row."""
        return [p for at, p in enumerate(self.parents) if not np.ptp(self.values, axis=at).any()]


def check_probabilities(
    variable: Variable, table: Table, parent_levels: Sequence[Sequence[str]]
) -> None:
    """Refuse a table with a row that is not a distribution, and name that row."""
    rows = table.rows
    in_range = (rows.min(axis=1) >= 0) & (rows.max(axis=1) <= 1 + SUM_TOLERANCE)
    sums = np.where(in_range[:, None], rows, 0).sum(axis=1)
    faulty = np.flatnonzero(np.abs(sums - 1) > SUM_TOLERANCE)
    if not faulty.size:
        return
    row = faulty[0]
    at = zip(table.parents, parent_levels, np.unravel_index(row, table.values.shape[:-1] or 1))  # noqa: B905
    condition = ", ".join(f"{label(parent)} = {levels[i]}" for parent, levels, i in at)
    subject = f"The probabilities of '{label(variable)}'" + (condition and f" given {condition}")
    fault = f"sum to {sums[row]:.6g}, not 1" if in_range[row] else "must be numbers from 0 to 1"
    raise InputError(f"{subject} {fault}.")


def normalized(rows: Floats) -> Floats:
    """Each row scaled to sum to 1. Empty cells count as 0, and a row of zeros becomes even."""
    filled = np.nan_to_num(rows).clip(min=0)
    filled[filled.sum(axis=1) == 0] = 1
    result: Floats = filled / filled.sum(axis=1, keepdims=True)
    return result


# Exact inference asks for each table once for every question. This holds a million numbers.
@cached(LRUCache(1 << 20, getsizeof=lambda table: 100 + table.values.size), lock=Lock())
def seeded_table(
    variable: Variable,
    parents: tuple[Variable, ...],
    shape: tuple[int, ...],
    seed: int,
    strength: float,
) -> Table:
    """Seeded by name, so that an edit elsewhere in the graph leaves this table alone."""
    rng = np.random.default_rng([seed, crc32(label(variable).encode())])
    return Table(parents, random_values(shape, rng, strength), made_up=True)


def random_values(shape: Sequence[int], rng: "np.random.Generator", strength: float) -> Floats:
    """A logistic table in which every parent has an effect of about the same, visible, size.

    Rows drawn independently would often hide an edge. At strength 1, a lone binary parent
    gives a binary child an odds ratio between 9 and 25.
    """

    def spread(levels: int) -> Floats:
        return np.linspace(-1, 1, levels)[np.argsort(rng.random(levels))]

    *parent_sizes, size = shape
    logits = np.broadcast_to(0.5 * rng.random(size), shape).copy()
    # Many parents at full strength would push most rows to 0 or 1.
    scale = strength / sqrt(max(1, len(parent_sizes) / 3))
    for axis, parent_size in enumerate(parent_sizes):
        effect = scale * (0.55 + 0.25 * rng.random()) * np.outer(spread(parent_size), spread(size))
        logits += effect.reshape(parent_size, *[1] * (len(parent_sizes) - axis - 1), size)
    weights = np.exp(logits - logits.max(axis=-1, keepdims=True))
    values: Floats = weights / weights.sum(axis=-1, keepdims=True)
    return values


def noisy_and_values(parent_count: int, alpha: float, leak: float = 0.0) -> Floats:
    """Binary: on with probability `alpha` when all parents are on, else with `leak`."""
    on = np.full([2] * parent_count, leak, dtype=float)
    on[(1,) * parent_count] = alpha
    return np.stack([1 - on, on], axis=-1)


def noisy_or_values(parent_count: int, alpha: float, leak: float = 0.0) -> Floats:
    """Binary: each parent that is on turns it on with probability `alpha`; so does the leak."""
    parents_on = np.bitwise_count(np.arange(2**parent_count)).reshape([2] * parent_count)
    off = (1 - leak) * (1 - alpha) ** parents_on.astype(float)
    return np.stack([off, 1 - off], axis=-1)


def conditional(table: Floats) -> Floats:
    """The last axis given the others."""
    totals = table.sum(axis=-1, keepdims=True)
    result: Floats = np.divide(table, totals, out=np.full_like(table, np.nan), where=totals > 0)
    return result
