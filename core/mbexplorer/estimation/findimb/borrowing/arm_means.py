"""The mean outcome under each treatment, by a regression in each arm of one table.

Each regression is read at the trial's mean covariates, which in the trial is Lin's (2013)
estimator. The variances are robust (HC2), so the regression need not be the true one.
"""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import eigh

from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.borrowing.grading import BIAS_SIZES, Estimate, Normals, grade
from mbexplorer.estimation.findimb.features import Features, Matrix, blocks, center_and_spread
from mbexplorer.estimation.findimb.study import Study

# With fewer rows than this for each slope, least squares adds more noise than it removes.
ROWS_PER_TERM = 5
_PENALTIES = np.geomspace(0.1, 1e5, 13)
_FEWEST_TO_ADJUST = 5


class ArmMeans(NamedTuple):
    """The axes of each estimate are outcome level, of which a number has one, and arm."""

    trial: Estimate
    observed: Estimate

    def graded(self, sizes: Sequence[float] = BIAS_SIZES) -> Normals:
        found = grade(self.trial, self.observed, sizes)
        if len(self.trial.value) < 3:
            return found
        # Each level was graded by itself. The least certain ones make up the sum to 1.
        doubt = np.nan_to_num(self.trial.variance, posinf=1)
        shift = (1 - found.mean.sum(axis=0)) * doubt / doubt.sum(axis=0)
        return replace(found, means=found.means + shift[..., None])


def arm_means(study: Study) -> ArmMeans:
    features = Features.of(study)
    target = features.matrix(study.experimental).mean(axis=1, dtype=float)
    tables = study.experimental, study.observational

    def least_variance(rows: int) -> float:
        """An arm whose few outcomes agree is not certain: one more row might have differed."""
        if not study.has_numeric_outcome:
            return 1 / (rows + 1) ** 2
        _, spread = center_and_spread(*(table.numbers[study.outcome] for table in tables))
        return spread**2 / rows**3

    def of_table(table: Dataset) -> Estimate:
        shape = (1 if study.has_numeric_outcome else len(study.outcomes), len(study.arms))
        values, variances = np.zeros(shape), np.full(shape, np.inf)
        for arm in np.unique(table.codes[study.treatment]):
            rows = table.take(np.flatnonzero(table.codes[study.treatment] == arm))
            outcomes = outcome_columns(study, rows)
            matrix = features.matrix(rows)
            penalty = _penalty(matrix, outcomes, features.terms)
            values[:, arm], variance = _mean_at(target, matrix, outcomes, penalty)
            variances[:, arm] = np.maximum(variance, least_variance(rows.rows))
        return Estimate(values, variances)

    return ArmMeans(*map(of_table, tables))


def outcome_columns(study: Study, rows: Dataset) -> Floats:
    """The numbers, or an indicator of each level. Axes: level, row."""
    if study.has_numeric_outcome:
        return rows.numbers[study.outcome][None]
    return np.asarray(np.arange(len(study.outcomes))[:, None] == rows.codes[study.outcome], float)


def _penalty(matrix: Matrix, outcomes: Floats, terms: int) -> float:
    """0 if the rows are enough, and else the ridge penalty that best predicts a row left out."""
    rows = matrix.shape[1]
    if rows >= ROWS_PER_TERM * terms:
        return 0.0
    if rows < _FEWEST_TO_ADJUST:
        return np.inf
    from sklearn.linear_model import RidgeCV

    return float(RidgeCV(_PENALTIES).fit(matrix[1:].T.astype(float), outcomes.T).alpha_)


def _mean_at(target: Floats, matrix: Matrix, outcomes: Floats, penalty: float) -> Estimate:
    """The estimate is a weighted sum of the outcomes, so its variance is a sum over the rows."""
    rows, center = matrix.shape[1], matrix.mean(axis=1, dtype=float)[:, None]
    mean = outcomes.mean(axis=1, keepdims=True)
    gram, moments = np.zeros((len(matrix), len(matrix))), np.zeros((len(outcomes), len(matrix)))
    for part, block in blocks(matrix):
        block -= center
        gram += block @ block.T
        moments += (outcomes[:, part] - mean) @ block.T
    sizes, directions = eigh(gram)
    # Constant and collinear features leave directions in which the rows do not vary.
    varies = sizes > 1e-10 * max(sizes[-1], 1)
    whiten = (directions[:, varies] / np.sqrt(sizes[varies] + penalty)).T
    slopes, offset = moments @ whiten.T, whiten @ (target - center[:, 0])
    variance = np.zeros(len(outcomes))
    for part, block in blocks(matrix):
        white = whiten @ (block - center)
        squares = (outcomes[:, part] - mean - slopes @ white) ** 2
        free = 1 - 1 / rows - np.einsum("ij,ij->j", white, white)
        # A row that is fitted exactly, as the only one of its level is, shows no noise of its own.
        noise = np.where(
            free > 1e-6, squares / np.maximum(free, 1e-6), outcomes.var(axis=1, keepdims=True)
        )
        variance += noise @ (1 / rows + offset @ white) ** 2
    return Estimate(mean[:, 0] + slopes @ offset, variance)
