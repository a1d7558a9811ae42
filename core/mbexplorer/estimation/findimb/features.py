"""Covariates as the columns of a regression, the same for both tables and for new units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc

from mbexplorer import limits, progress
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.data.levels import MISSING
from mbexplorer.estimation.findimb.study import Study

# Axes: feature, row. Single precision halves the memory, and sums are taken in double.
Matrix = NDArray[np.float32]

MOST_FEATURES = 2000
# A regression's time grows with the square of its covariates, so a wider table is screened.
MOST_REGRESSORS = 200
_NOTABLE = 0.01
_MOST_CELLS = 200_000_000
# So many rows stay in the processor's cache, which keeps the time linear in the rows.
_BLOCK = 4096


@dataclass(frozen=True)
class Features:
    """The first feature is the constant 1. Each of the others is about 1 from low to high.

    `numbers` gives each numeric covariate's center and scale, and `indicators` the levels of
    the others. Where one of the `gapped` numbers is missing, it is at its center and is marked.
    """

    numbers: Mapping[str, tuple[float, float]]
    indicators: Mapping[str, tuple[int, ...]]
    gapped: tuple[str, ...]

    @classmethod
    def of(cls, study: Study) -> "Features":
        return cls.among(regressors(study), study.experimental, study.observational)

    @classmethod
    def among(cls, names: Sequence[str], *tables: Dataset) -> "Features":
        numbers, indicators, gapped = {}, {}, []
        for name in names:
            levels = tables[0].levels[name]
            if name not in tables[0].numbers:
                indicators[name] = tuple(range(len(levels) <= 2, len(levels)))
                continue
            center, spread = center_and_spread(*(table.numbers[name] for table in tables))
            numbers[name] = center, 2 * spread
            gapped += [name] * (MISSING in levels)
        features = cls(numbers, indicators, tuple(gapped))
        what = "numeric covariates and levels of the others in a regression"
        limits.check_limit(features.count - 1, MOST_FEATURES, what)
        rows = max(table.rows for table in tables)
        limits.check_limit(rows * features.count, _MOST_CELLS, "cells in a regression")
        return features

    @property
    def owners(self) -> list[str]:
        """The covariate behind each feature after the first."""
        levels = (name for name, codes in self.indicators.items() for _ in codes)
        return [*self.numbers, *levels, *self.gapped]

    @property
    def count(self) -> int:
        return 1 + len(self.owners)

    @property
    def terms(self) -> int:
        """How many slopes there are to learn: of several indicators, the rest imply one."""
        return self.count - 1 - sum(len(codes) > 1 for codes in self.indicators.values())

    def matrix(self, data: Dataset) -> Matrix:
        matrix = np.ones((self.count, data.rows), dtype=np.float32)
        features = iter(matrix[1:])
        for name, (center, scale) in self.numbers.items():
            scaled = (data.numbers[name] - center) / scale
            next(features)[:] = np.where(np.isnan(scaled), 0, scaled)
        for name, codes in self.indicators.items():
            share = np.float32(1 / len(data.levels[name]))
            for code in codes:
                np.subtract(data.codes[name] == code, share, out=next(features))
        for name in self.gapped:
            next(features)[:] = np.isnan(data.numbers[name])
        return matrix


def regressors(study: Study) -> Sequence[str]:
    """All covariates, or of very many those that go with the outcome or the treatment.

    The records choose freely, since their choice cannot bias the trial's estimate. The trial adds
    only what is beyond doubt among so many, since a chance find would make its intervals narrow.
    """
    names = study.covariates
    if len(names) <= MOST_REGRESSORS:
        return names
    records, trial = study.observational, study.experimental
    in_records = np.minimum(
        *(_p_values(records, names, n) for n in (study.outcome, study.treatment))
    )
    doubt = np.minimum(in_records, _p_values(trial, names, study.outcome) * len(names))
    strongest = np.argsort(doubt, kind="stable")[:MOST_REGRESSORS]
    return [names[place] for place in sorted(strongest) if doubt[place] < _NOTABLE]


def _p_values(data: Dataset, names: Sequence[str], target: str) -> Floats:
    """Score tests of each column against the target: the rows times the squared correlations."""
    if data.rows < 2 or not np.ptp(data.numbers.get(target, data.codes[target])):
        return np.ones(len(names))
    columns = data.matrix(target)
    basis = np.linalg.qr(columns - columns.mean(axis=0))[0].T.copy()
    explained, slopes = np.zeros(len(names)), np.ones(len(names))
    for place, name in enumerate(names):
        progress.report()
        if name in data.numbers:
            known = data.numbers[name]
            center, spread = center_and_spread(known)
            scaled = np.nan_to_num((known - center) / spread)
            explained[place] = np.square(basis @ scaled).sum() / max(float(scaled @ scaled), 1)
        else:
            sizes = np.bincount(data.codes[name])
            sums = np.array([np.bincount(data.codes[name], row) for row in basis])
            explained[place] = (np.square(sums) / np.maximum(sizes, 1)).sum()
            slopes[place] = max(int(np.count_nonzero(sizes)) - 1, 1)
    return np.asarray(chdtrc(slopes * len(basis), data.rows * explained))


def center_and_spread(*columns: Floats) -> tuple[float, float]:
    """The mean and standard deviation of the first column that varies, or else of all together."""
    for column in (*columns, None):
        values = np.concatenate(columns) if column is None else column
        values = values[~np.isnan(values)]
        if values.size and values.min() < values.max():
            # Squares of very large or very small numbers would leave the range of a float.
            unit = float(np.abs(values).max())
            return unit * float((values / unit).mean()), unit * float((values / unit).std())
    return float(values[0]) if values.size else 0.0, 1.0


def blocks(matrix: Matrix) -> Iterator[tuple[slice, Floats]]:
    for start in range(0, matrix.shape[1], _BLOCK):
        progress.report()
        rows = slice(start, start + _BLOCK)
        yield rows, matrix[:, rows].astype(float)
