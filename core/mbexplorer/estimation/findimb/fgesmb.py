"""FGESMB: the outcome's Markov boundary by greedy search on the BD score (Paper 1, Section 4).

In a simulation it meets the same sets at one sample size after another. Each keeps its counts, so a
larger sample counts only its new rows.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial

import numpy as np
from scipy.special import gammaln

from mbexplorer import progress
from mbexplorer.data.counting import Ints, Stratifier
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.counts import OutcomeCounts
from mbexplorer.graph.boundaries import Members

# Counts below this are looked up, which is several times faster than ln Γ.
_TABULATED = 2**17
_CELLS_AT_ONCE = 48_000
_MOST_COUNTS = 2_000_000
_SETS_KEPT = 16
_KEYS_AT_ONCE = 32_768
# Scores this close may differ only by the order in which their terms were added.
_TIE = 1e-7
# A change must gain more than rounding error could.
_MIN_GAIN = 1e-9
Score = Callable[[Members], float]


def bd_score(counts: Ints, prior: float = 1.0) -> Floats:
    """Paper 1's Eq. S11 in logs. The last two axes of `counts` are strata and outcome levels.

    An empty stratum adds nothing, so only the configurations seen need be listed.
    """
    score: Floats = stratum_scores(counts, prior).sum(axis=-1)
    return score


def stratum_scores(counts: Ints, prior: float = 1.0) -> Floats:
    """Each stratum's term of the BD score."""
    # NumPy is slow to sum over so short an axis.
    by_level = [counts[..., level] for level in range(counts.shape[-1])]
    scores = -log_rising(prior * len(by_level), sum(by_level[1:], by_level[0]))
    for level in by_level:
        scores += log_rising(prior, level)
    return scores


def pooled_scores(first: Ints, second: Ints, prior: float = 1.0) -> Floats:
    """The BD score of each table of `first` added to each of `second`, on the first two axes."""
    scores = np.zeros((len(first), len(second)))
    step = max(1, _CELLS_AT_ONCE // scores.size)
    levels = first.shape[-1]
    parts = (
        (1, prior, first.reshape(len(first), -1), second.reshape(len(second), -1)),
        (-1, prior * levels, first @ np.ones(levels, int), second @ np.ones(levels, int)),
    )
    for sign, start, one, other in parts:
        is_small = one.max(initial=0) + other.max(initial=0) < _TABULATED
        for at in range(0, one.shape[1], step):
            sums = one[:, None, at : at + step] + other[:, at : at + step]
            # Clipping changes nothing here, and spares NumPy its check of every index.
            terms = _table(start).take(sums, mode="clip") if is_small else log_rising(start, sums)
            scores += sign * (terms @ np.ones(terms.shape[-1]))
    return scores


def log_rising(start: float, counts: Ints) -> Floats:
    """ln Γ(start + counts) − ln Γ(start)."""
    if counts.max(initial=0) < _TABULATED:
        return _table(start).take(counts)
    return gammaln(start + counts) - gammaln(start)


@lru_cache(maxsize=16)
def _table(start: float) -> Floats:
    return gammaln(start + np.arange(_TABULATED)) - gammaln(start)


class _Tally:
    """For one set. A cell is a stratum with an outcome, and they are numbered as they first occur.

    `counts` has a row for each level of each covariate, and a column for each cell met so far.
    """

    def __init__(self, strata: Ints, outcomes: Ints, levels: int, width: int) -> None:
        keys = strata * levels + outcomes
        first = np.full(keys.max() + 1, len(keys))
        np.minimum.at(first, keys, np.arange(len(keys)))
        order = np.argsort(first)[: np.count_nonzero(first < len(keys))]
        numbers = np.zeros_like(first)
        numbers[order] = np.arange(len(order))
        self.cells, self.first_rows, self.strata = numbers[keys], first[order], order // levels
        self.rows, self.counts = 0, np.zeros((width, 0), dtype=np.intp)


class Additions:
    """The sizes that are asked for must not fall."""

    def __init__(self, data: Dataset, outcome: str, names: Sequence[str], prior: float) -> None:
        self._names, self._prior, self._outcomes = names, prior, len(data.levels[outcome])
        self._codes = np.array([data.codes[name] for name in names])
        self._starts = np.cumsum([0, *(len(data.levels[name]) for name in names)])
        stratifier, outcomes = Stratifier(data), data.codes[outcome].astype(np.intp)

        @lru_cache(maxsize=_SETS_KEPT)
        def tally(members: Members) -> _Tally:
            strata = stratifier.strata(members).keys
            return _Tally(strata, outcomes, self._outcomes, self._starts[-1])

        self._tally = tally

    def best(self, size: int, members: Members) -> Sequence[str]:
        """Those that raise the score most in the first `size` rows; if counts are many, all."""
        if not size or not self._names:
            return ()
        tally = self._tally(tuple(sorted(members)))
        cells = int(np.searchsorted(tally.first_rows, size))
        if cells * self._starts[-1] > _MOST_COUNTS:
            return self._names
        self._extend(tally, size, cells)
        order = np.argsort(tally.strata[:cells])
        starts = np.flatnonzero(np.diff(tally.strata[order], prepend=-1))
        totals = np.add.reduceat(tally.counts[:, order], starts, axis=1)
        by_level = log_rising(self._prior, tally.counts).sum(axis=1)
        by_level -= log_rising(self._prior * self._outcomes, totals).sum(axis=1)
        scores = np.add.reduceat(by_level, self._starts[:-1])
        scores[[name in members for name in self._names]] = -np.inf
        sizes = tally.counts[: self._starts[1]].sum(axis=0)
        present = log_rising(self._prior, sizes).sum()
        present -= log_rising(self._prior * self._outcomes, totals[: self._starts[1]].sum(0)).sum()
        is_best = (scores >= scores.max() - _TIE) & (scores > present + _TIE)
        return [self._names[i] for i in np.flatnonzero(is_best).tolist()]

    def _extend(self, tally: _Tally, size: int, cells: int) -> None:
        counts = np.zeros((self._starts[-1], cells), dtype=np.intp)
        counts[:, : tally.counts.shape[1]] = tally.counts
        new = slice(tally.rows, size)
        step = max(1, _KEYS_AT_ONCE // max(size - tally.rows, 1))
        # Narrow keys are quicker to compute.
        most = cells * int(np.diff(self._starts).max()) * step
        kind = np.uint16 if most < 2**16 else np.uint32
        own = tally.cells[new].astype(kind)
        for at in range(0, len(self._names), step):
            starts = self._starts[at : at + step + 1]
            keys = self._codes[at : at + step, new] + (starts[:-1, None] - starts[0]).astype(kind)
            keys *= kind(cells)
            keys += own
            part = counts[starts[0] : starts[-1]]
            part += np.bincount(keys.ravel(), minlength=part.size).reshape(part.shape)
        tally.rows, tally.counts = size, counts


def fgesmb(
    score: Score,
    treatment: str,
    covariates: Sequence[str],
    shortlist: Callable[[Members], Sequence[str]] | None = None,
) -> Members:
    """Add the best variable while that helps, then remove the worst. The treatment always stays.

    `shortlist` may save time by naming the few covariates among which the best addition is.
    """

    def climb(current: Members, moves: Callable[[Members], Iterator[Members]]) -> Members:
        best = score(current)
        while scored := [(score(move), move) for move in moves(current)]:
            progress.report()
            top, move = max(scored, key=lambda entry: entry[0])
            if top <= best + _MIN_GAIN:
                break
            best, current = top, move
        return current

    def additions(current: Members) -> Iterator[Members]:
        names = shortlist(current) if shortlist else covariates
        return ((*current, name) for name in sorted(names) if name not in current)

    def removals(current: Members) -> Iterator[Members]:
        return (current[:i] + current[i + 1 :] for i in range(1, len(current)))

    return tuple(sorted(climb(climb((treatment,), additions), removals)))


def learn_omb(
    data: Dataset, treatment: str, outcome: str, covariates: Sequence[str], prior: float = 1.0
) -> Members:
    return fgesmb(_scorer(data, outcome, prior), treatment, covariates)


def learn_ombs(
    data: Dataset,
    treatment: str,
    outcome: str,
    covariates: Sequence[str],
    prior: float,
    sizes: Sequence[int],
) -> Iterator[Members]:
    """What `learn_omb` finds in the table's first rows, at each of the rising `sizes`."""
    additions = Additions(data.head(sizes[-1]), outcome, covariates, prior)
    for size in sizes:
        score = _scorer(data.head(size), outcome, prior)
        yield fgesmb(score, treatment, covariates, partial(additions.best, size))


def _scorer(data: Dataset, outcome: str, prior: float) -> Score:
    counts = OutcomeCounts(data, outcome)
    return lambda members: float(bd_score(counts.once(members)[0], prior))
