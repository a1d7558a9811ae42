"""Whether a given set leaves so little of a column that "independent" shows nothing.

A test sees only what the set leaves of each column. If that is a share s of the variance, N rows
count as N·s. What matters is the part of the column that goes with the other one: a set may settle
the one level that makes the difference, and none of the rest.
"""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, chndtr

from mbexplorer.data.counting import Strata
from mbexplorer.data.dataset import Floats
from mbexplorer.independence.basis import Basis, Variable, standardized, whitened
from mbexplorer.independence.covariance import NEGLIGIBLE
from mbexplorer.independence.diagnosis import GOOD_POWER


def is_too_little(
    variable: Variable,
    other: Variable,
    residuals: Callable[[Floats], Floats],
    least_rows: float,
    alpha: float,
) -> bool:
    """What is left of levels lies in a few rows, and those must not be too few. What is left of a
    number lies in all of them, so less will do if the pair's own dependence would show in it."""
    own = _features(variable)
    directions, correlations, _ = np.linalg.svd(own @ _features(other).T, full_matrices=False)
    left = residuals(directions[:, :1].T @ own)
    rows = left.size * float(np.sum(left**2))
    if rows >= least_rows or not variable.is_number:
        return rows < least_rows
    explained, df = float(correlations[0]) ** 2, other.tested_width
    signal = rows * explained / max(1 - explained, NEGLIGIBLE)
    return 1 - float(chndtr(chdtri(df, alpha), df, signal)) < GOOD_POWER


def within(strata: Strata, features: Floats) -> Floats:
    """Each feature, less its mean in each stratum."""
    keys, sizes = strata.keys, np.maximum(np.bincount(strata.keys), 1)
    means = [(np.bincount(keys, each) / sizes).take(keys) for each in features]
    return np.asarray(features - np.array(means))


def least_share_within(strata: Strata, codes: NDArray[np.integer]) -> float:
    """The least share of its variance that the strata leave to any scoring of the levels.

    It is 0, which bounds it, if their table would be too large.
    """
    levels = int(codes.max()) + 1
    cells = strata.split(codes, levels)
    if cells.is_sparse:
        return 0.0
    counts = np.bincount(cells.keys, minlength=cells.size).reshape(-1, levels)
    margins = np.maximum(np.outer(counts.sum(axis=1), counts.sum(axis=0)), 1)
    # The largest singular value is 1, and belongs to the constant.
    correlations = np.linalg.svd(counts / np.sqrt(margins), compute_uv=False)
    return 1 - float(correlations[1]) ** 2 if len(correlations) > 1 else 1.0


def least_share_after(basis: Basis, variable: Variable) -> float:
    """Likewise, after a regression."""
    return 1 - float(np.linalg.norm(_features(variable) @ basis.terms.T, 2)) ** 2


def _features(variable: Variable) -> Floats:
    return whitened(standardized(variable.tested()))[0]
