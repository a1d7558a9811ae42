"""G with calibrated degrees of freedom: the mean that G has under independence.

The G-test compares G with a χ² distribution whose mean is df. On a sparse table, G's true mean is
far from df. docs/traces.md has the measurements behind the thresholds for doubting a test.

Given the margins of a stratum of n rows, the count k of the cell whose row holds r and whose column
holds c is hypergeometric with mean m = rc/n. The cell adds 2 (E[k ln k] − m ln m) to the mean of G.
"""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, chdtri, gammaln

from mbexplorer.data.counting import DistinctRows, Ints
from mbexplorer.data.dataset import Floats
from mbexplorer.independence.cross_tables import CrossTables
from mbexplorer.independence.verdict import Given

# From this expected count on, two terms of a series give a cell's share of the mean.
_LARGE_COUNT = 30
# How many cells are worked on at a time, which bounds the memory.
_MOST_CELLS, _BLOCK = 2_000_000, 20_000


class Calibration:
    def __init__(self, rows: DistinctRows, tables: CrossTables) -> None:
        self._rows, self._tables = rows, tables

    def __call__(self, x: str, candidates: Sequence[str], given: Given) -> tuple[Floats, Floats]:
        """For each candidate, G and its mean under independence."""
        rows = self._rows
        by_zx = rows.crossed(given, x)
        cells, r = rows.tally(by_zx)
        z = cells // len(rows.data.levels[x])
        # A stratum in which x is constant adds nothing to either.
        varies = np.bincount(z)[z] > 1
        cells, r, z = cells[varies], r[varies], z[varies]
        if not len(cells) or not candidates:
            return np.zeros(len(candidates)), np.zeros(len(candidates))
        is_first = np.ones(len(z), dtype=bool)
        is_first[1:] = z[1:] != z[:-1]
        z_starts = is_first.nonzero()[0]
        n = np.add.reduceat(r, z_starts)
        k_ln_k = self._rows.n_ln_n
        shared = k_ln_k[n].sum() - k_ln_k[r].sum()
        g, means = [], []
        for names in self._batches(candidates, len(cells)):
            table, starts = self._tables(by_zx, cells, names)
            c = np.add.reduceat(table, z_starts, dtype=np.intp)
            by_level = k_ln_k.take(table).sum(axis=0) - k_ln_k.take(c).sum(axis=0)
            g.append(2 * (np.add.reduceat(by_level, starts) + shared))
            means.append(np.add.reduceat(self._means(n, r, z_starts, c), starts))
        return np.maximum(np.concatenate(g), 0), np.concatenate(means)

    def of_table(self, table: Ints) -> tuple[float, float]:
        """The same for one small table of counts by stratum, x and y, in far fewer steps."""
        table = table[table.any(axis=(1, 2))]
        r, c = table.sum(axis=2), table.sum(axis=1)
        n = r.sum(axis=1)
        k_ln_k = self._rows.n_ln_n.take
        g = k_ln_k(table).sum() - k_ln_k(r).sum() - k_ln_k(c).sum() + k_ln_k(n).sum()
        r_varies, c_varies = (total * (n[:, None] - total) > 0 for total in (r, c))
        z, x, y = (r_varies[:, :, None] & c_varies[:, None]).nonzero()
        if not len(z):
            return 0.0, 0.0
        return max(2 * float(g), 0.0), float(self._shares(n[z], r[z, x], c[z, y]).sum())

    def _batches(self, names: Sequence[str], height: int) -> Iterator[Sequence[str]]:
        size = max(1, _MOST_CELLS // (height * self._most_levels))
        return (names[start : start + size] for start in range(0, len(names), size))

    def _means(self, n: Ints, r: Ints, z_starts: Ints, c: Ints) -> Floats:
        """What each column of `c` adds to the mean. A stratum's equal totals share the work."""
        ends = (n + 1).cumsum()
        offsets = ends - n - 1
        keys = c + offsets[:, None]
        occurs = np.zeros(ends[-1], dtype=bool)
        occurs[keys] = True
        # A level that no row of a stratum has adds nothing, and nor does one that all have.
        occurs[offsets] = occurs[ends - 1] = False
        distinct = occurs.nonzero()[0]
        z = ends.searchsorted(distinct, "right")
        heights = np.add.reduceat(np.ones_like(r), z_starts)[z]
        column, row = _ranges(z_starts[z], heights)
        shares = self._shares(n[z][column], r[row], (distinct - offsets[z])[column])
        by_key = np.bincount(distinct[column], shares, len(occurs))
        return np.asarray(by_key.take(keys).sum(axis=0), float)

    def _shares(self, n: Ints, r: Ints, c: Ints) -> Floats:
        """What each cell adds to the mean, from the totals of its stratum, row and column."""
        m = r * c / n
        # A large cell adds its variance over its expected count.
        shares: Floats = (n - r) * (n - c) / (n * (n - 1.0))
        small = (m < _LARGE_COUNT).nonzero()[0]
        for start in range(0, len(small), _BLOCK):
            at = small[start : start + _BLOCK]
            mean = m[at]
            shares[at] = 2 * (self._mean_k_ln_k(n[at], r[at], c[at], mean) - mean * np.log(mean))
        return shares

    def _mean_k_ln_k(self, n: Ints, r: Ints, c: Ints, m: Floats) -> Floats:
        # Left out are 0 and 1, counts that cannot occur, and those too far above m to matter.
        rest = n - r - c
        low = np.maximum(-rest, 2)
        high = np.minimum(np.minimum(r, c), (m + 6 * np.sqrt(m) + 6).astype(np.intp))
        spans = np.maximum(high - low + 1, 0)
        cell, k = _ranges(low, spans)
        ln_factorial = self._ln_factorial.take
        margins = ln_factorial(r) + ln_factorial(n - r) + ln_factorial(c) + ln_factorial(n - c)
        terms = (margins - ln_factorial(n)).take(cell)
        terms += self._ln_weight.take(k)
        for total, step in ((r, np.subtract), (c, np.subtract), (rest, np.add)):
            count = total.take(cell)
            terms -= ln_factorial(step(count, k, out=count))
        return np.asarray(np.bincount(cell, np.exp(terms, out=terms), len(n)), float)

    @cached_property
    def _ln_weight(self) -> Floats:
        """ln(k ln k / k!), from k = 2 on."""
        k_ln_k = self._rows.n_ln_n[: 4 * _LARGE_COUNT]
        return np.asarray(np.log(np.maximum(k_ln_k, 1)) - self._ln_factorial[: len(k_ln_k)])

    @cached_property
    def _most_levels(self) -> int:
        return max(map(len, self._rows.data.levels.values()))

    @cached_property
    def _ln_factorial(self) -> Floats:
        return np.asarray(gammaln(np.arange(1.0, self._rows.total + 2)))


def _ranges(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    """Runs of consecutive numbers, end to end: for each number its run, and the number."""
    run = np.arange(len(starts)).repeat(lengths)
    return run, np.arange(len(run)) - (lengths.cumsum() - lengths - starts).take(run)


# A dependence is doubted if such a table would show a false one this many times as often as α.
INFLATION = 2
# An independence is doubted if, judged by G's true mean, its p is this many times below α.
DEFLATION = 10
# Or if the strata hold fewer rows than this on average, so that no dependence could show.
ROWS_PER_STRATUM = 3
# No table has a larger mean of G for each degree of freedom than two rows in a 2 × 2: 4 ln 2.
_MOST_MEAN_PER_DF = 2.78


def may_be_misled(g: float, df: float, independent: bool, alpha: float) -> bool:
    """False where no table at all could make `is_misled` true, which saves counting one."""
    if independent:
        return bool(chdtrc(1, g) < alpha / DEFLATION)
    return bool(chdtrc(_MOST_MEAN_PER_DF * df, g) > alpha)


def is_misled(g: float, df: float, independent: bool, alpha: float, mean: float) -> bool:
    """Whether the answer turns, and by a wide margin, when G is judged by its true `mean`."""
    mean = max(mean, 1)
    p = chdtrc(mean, g)
    if independent:
        return bool(p < alpha / DEFLATION)
    false_alarms = chdtrc(mean, float(chdtri(df, alpha)))
    return bool(p > alpha and false_alarms > min(INFLATION * alpha, (1 + alpha) / 2))
