"""Two columns that tell of a target only together, as in y = a·b or an exclusive or.

Neither joins a boundary alone. One matrix product scores every pair against what the boundary
leaves of the target, and the test then judges the best few, with α divided among all the pairs.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from mbexplorer.data.counting import Ints, Stratifier
from mbexplorer.data.dataset import Dataset
from mbexplorer.independence.basis import Basis, Variable
from mbexplorer.independence.data_test import DataTest
from mbexplorer.independence.leftover import within
from mbexplorer.independence.residual_products import best_scale
from mbexplorer.independence.verdict import Given

Singles = NDArray[np.float32]

# The scores only choose which pairs to test, so they can do with some of the rows and levels.
_SCORED_ROWS, _MOST_FEATURES, _MOST_LEVELS, _MOST_TARGET_LEVELS = 4_000, 4_000, 12, 6
_TESTED_PAIRS = 3
# A level rarer than this is scored as if it were this common, or two rows could make a best pair.
_RARE = 0.05


class PairSearch:
    def __init__(self, test: DataTest) -> None:
        self._test = test

    def __call__(self, x: str, candidates: Sequence[str], given: Given) -> tuple[str, str] | None:
        test, (features, places) = self._test, self._features
        names = [name for name in candidates if len(places[name])]
        if len(names) < 2:
            return None
        widths = np.array([len(places[name]) for name in names])
        chosen = features[np.concatenate([places[name] for name in names])]
        squares = np.zeros((len(chosen), len(chosen)), np.float32)
        residuals = self._residuals(x, given)
        for residual in residuals:
            squares += ((chosen * residual) @ chosen.T) ** 2
        starts = widths.cumsum() - widths
        sums = np.add.reduceat(np.add.reduceat(squares, starts, axis=0), starts, axis=1)
        # Fisher's normal form of χ², so that pairs of few and of many levels compare.
        df = np.outer(widths, widths) * max(len(residuals), 1)
        scores = np.triu(np.sqrt(2 * sums) - np.sqrt(2 * df - 1), 1).ravel()
        best = np.argpartition(-scores, _TESTED_PAIRS)[:_TESTED_PAIRS]
        level = test.alpha / (len(names) * (len(names) - 1))
        for at in sorted(best[scores[best] > 0].tolist(), key=lambda at: (-scores[at], at)):
            a, b = (names[position] for position in divmod(at, len(names)))
            lengths = [
                (block**2).sum(axis=0) for block in (features[places[a]], features[places[b]])
            ]
            variance = max((residuals**2 @ (lengths[0] * lengths[1])).sum() / df.flat[at], 1)
            # Chance alone gives most tables a pair with a score as high as this.
            if chdtrc(df.flat[at], sums.flat[at] / variance) * len(names) ** 2 > 2:
                continue
            first = test(x, a, tuple(sorted((*given, b))))
            if first.dependent:
                second = test(x, b, tuple(sorted((*given, a))))
                if second.dependent and min(first.log_p, second.log_p) <= np.log(level):
                    return a, b
        return None

    @cached_property
    def _data(self) -> Dataset:
        data = self._test.data
        if data.rows <= _SCORED_ROWS:
            return data
        # Not every k-th row, which in a designed experiment could all share a level.
        return data.take(np.sort(np.random.default_rng(0).choice(data.rows, _SCORED_ROWS, False)))

    @cached_property
    def _features(self) -> tuple[Singles, dict[str, Ints]]:
        """Centered features that are 0 where a value is missing, and which are each column's."""
        data, blocks, places, start = self._data, [], {}, 0
        most = int(np.clip(_MOST_FEATURES // len(data.names), 1, _MOST_LEVELS))
        for name in data.names:
            variable = Variable(data, name)
            block = variable.scores()[: 1 if variable.is_number else most]
            gaps = data.missing(name) if name in data.skipping else None
            if gaps is not None:
                block[:, gaps] = 0 if gaps.all() else block[:, ~gaps].mean(axis=1, keepdims=True)
            block -= block.mean(axis=1, keepdims=True)
            block /= np.sqrt(np.maximum(block.var(axis=1, keepdims=True), _RARE))
            blocks.append(block.astype(np.float32))
            places[name] = np.arange(start, start := start + len(block))
        return np.concatenate(blocks), places

    def _residuals(self, x: str, given: Given) -> Singles:
        """Of length 1, and 0 in the rows that are not complete."""
        data = self._data.select([x, *given]).unbinned(given)
        is_complete = np.ones(data.rows, bool)
        for name in (*data.skipping.intersection([x]), *given):
            if (gaps := data.missing(name)) is not None:
                is_complete &= ~gaps
        data = data if is_complete.all() else data.take(is_complete)
        if not data.rows or not (target := Variable(data, x)).width:
            return np.empty((0, len(is_complete)), np.float32)
        if data.numbers:
            basis = Basis.of([Variable(data, name) for name in given], data.rows)
            left = best_scale([target], basis)[1][0, :_MOST_TARGET_LEVELS]
        else:
            left = within(Stratifier(data).strata(given), target.values()[:_MOST_TARGET_LEVELS])
        residuals = np.zeros((len(left), len(is_complete)), np.float32)
        residuals[:, is_complete] = left / np.sqrt(np.vecdot(left, left) + 1e-6)[:, None]
        return residuals
