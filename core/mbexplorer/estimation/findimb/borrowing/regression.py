"""A regression with shrinkage for one arm of one table: slopes, and a term for each stratum.

It is logistic for an event and linear for a number. The slopes share one normal prior and the
strata another, and the rows set both priors' variances (MacKay's updates). The posterior is
Laplace's approximation. scikit-learn's regressions give no posterior, which borrowing needs.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import numpy as np
from scipy.linalg import lapack
from scipy.special import expit

from mbexplorer.data.counting import Ints, Stratifier
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.counts import OutcomeCounts
from mbexplorer.estimation.findimb.features import Features, Matrix, blocks
from mbexplorer.estimation.findimb.fgesmb import bd_score, fgesmb
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.graph.boundaries import Members

# Variances are in log odds, or in the outcome's variance for a number.
_CONSTANT_VARIANCE = 9.0
_SLOPE_VARIANCE = 0.4
_STRATUM_VARIANCE = 0.4
_LARGEST_VARIANCE = 50.0
# The priors' own starting variances count as this many coefficients.
_HYPERPRIOR_WEIGHT = 3.0
# Past this many slopes, they are expected to share what so many would explain.
_STRONG_SLOPES = 10
_MOST_STEPS = 40
_LONGEST_STEP = 3.0
_TOLERANCE = 0.02
# A table this large is first fitted on every eighth row.
_MANY_ROWS = 4000
# So few strata are all kept, with no search.
_FEW_STRATA = 36
_MOST_STRATA = 2**40
_ROWS_PER_STRATUM = 10
# The groups in which residuals are compared hold at least so many rows on average.
_ROWS_PER_GROUP = 4
_COMPARED_ROWS = 20_000
# The allowance for unexplained variation is its estimate plus this many standard errors.
_CAUTION = 0.5


class Rows(NamedTuple):
    """`strata` holds each row's key."""

    matrix: Matrix
    strata: Ints


@dataclass(frozen=True, eq=False)
class Regression:
    """The arrays by stratum follow `keys`, and end in an entry for any stratum with no rows.

    Given the slopes β, a stratum's term is normal, and its mean falls by `leaning`·(β − `slopes`).
    The slopes' covariance is `root`ᵀ`root`.
    """

    slopes: Floats
    root: Floats
    keys: Ints
    terms: Floats
    term_variances: Floats
    leaning: Floats
    slope_prior: float
    stratum_prior: float
    noise: float
    freedom: float

    def places(self, strata: Ints) -> Ints:
        """Where each stratum stands in the arrays."""
        found = np.searchsorted(self.keys, strata)
        return np.where(np.append(self.keys, -1)[found] == strata, found, len(self.keys))

    def values(self, rows: Rows) -> Floats:
        """Log odds, or numbers."""
        values: Floats = self.terms[self.places(rows.strata)]
        for part, block in blocks(rows.matrix):
            values[part] += self.slopes @ block
        return values


def fit(rows: Rows, outcomes: Floats, is_event: bool, has_strata: bool) -> Regression:
    """The rows must be sorted by stratum."""
    matrix, count = rows.matrix, len(outcomes)
    is_first = np.diff(rows.strata, prepend=-1) > 0
    keys, places = rows.strata[is_first], np.cumsum(is_first) - 1
    usual = np.array(
        [
            _SLOPE_VARIANCE * min(1, _STRONG_SLOPES / len(matrix)),
            _STRATUM_VARIANCE if has_strata else 1e-12,
        ]
    ) * (1 if is_event else 0.25)
    slopes, terms, priors, noise = np.zeros(len(matrix)), np.zeros(len(keys) + 1), usual, 1.0
    if count > _MANY_ROWS:
        rough = fit(Rows(matrix[:, ::8], rows.strata[::8]), outcomes[::8], is_event, has_strata)
        slopes, terms = rough.slopes, rough.terms[rough.places(np.append(keys, -2))]
        priors, noise = np.array([rough.slope_prior, rough.stratum_prior]), rough.noise
    for _ in range(_MOST_STEPS):
        sums = _Sums(len(matrix), len(terms))
        for part, block in blocks(matrix):
            fitted = slopes @ block + terms[places[part]]
            fitted = expit(fitted) if is_event else fitted
            weights = fitted * (1 - fitted) if is_event else np.full(len(fitted), 1 / noise)
            sums.add(block, places[part], weights, (outcomes[part] - fitted) / noise)
        precisions = np.append(1 / _CONSTANT_VARIANCE, np.full(len(matrix) - 1, 1 / priors[0]))
        # The strata are eliminated first, since their block of the Hessian is diagonal.
        variances = 1 / (sums.crossed[0] + 1 / priors[1])
        leaning, pulls = sums.crossed * variances, sums.by_stratum - terms / priors[1]
        root = _inverse_root(sums.gram + np.diag(precisions) - leaning @ sums.crossed.T)
        slope_step = root.T @ (root @ (sums.by_feature - precisions * slopes - leaning @ pulls))
        term_step = variances * pulls - slope_step @ leaning
        longest = max(np.abs(slope_step).max(), np.abs(term_step).max())
        damping = _LONGEST_STEP / max(longest, _LONGEST_STEP) if is_event else 1
        slopes, terms = slopes + damping * slope_step, terms + damping * term_step

        left = [np.square(root[:, 1:]).sum(), variances.sum() + np.square(root @ leaning).sum()]
        learned = np.array([len(matrix) - 1, len(terms)]) - left / priors
        squares = np.array([slopes[1:] @ slopes[1:], terms @ terms])
        before = np.append(priors, noise)
        priors = (_HYPERPRIOR_WEIGHT * usual + squares) / (_HYPERPRIOR_WEIGHT + learned)
        priors, freedom = np.minimum(priors, _LARGEST_VARIANCE), 1 + learned.sum()
        if not is_event:
            noise = (1 + sums.squares * noise**2) / (1 + max(count - freedom, 0))
        if max(longest, np.abs(np.log(np.append(priors, noise) / before)).max() / 5) < _TOLERANCE:
            break
    slope_prior, stratum_prior = priors
    return Regression(
        slopes, root, keys, terms, variances, leaning, slope_prior, stratum_prior, noise, freedom
    )


class _Sums:
    """The gradient and the Hessian of the log likelihood, gathered block by block."""

    def __init__(self, features: int, strata: int) -> None:
        self.gram, self.crossed = np.zeros((features, features)), np.zeros((features, strata))
        self.by_feature, self.by_stratum = np.zeros(features), np.zeros(strata)
        self.squares = 0.0

    def add(self, block: Floats, places: Ints, weights: Floats, residuals: Floats) -> None:
        starts = np.searchsorted(places, np.arange(places[0], places[-1] + 1))
        strata, roots = slice(places[0], places[-1] + 1), np.sqrt(weights)
        self.by_feature += block @ residuals
        self.by_stratum[strata] += np.add.reduceat(residuals, starts)
        self.squares += float(residuals @ residuals)
        block *= roots
        self.gram += block @ block.T
        block *= roots
        self.crossed[:, strata] += np.add.reduceat(block, starts, axis=1)


def _inverse_root(precision: Floats) -> Floats:
    """L⁻¹, where LLᵀ is the precision."""
    inverse: Floats = lapack.dtrtri(np.linalg.cholesky(precision), lower=1)[0]
    return inverse


def stratifying(study: Study, data: Dataset) -> Members:
    """The categorical covariates whose combinations get terms: FGESMB's, within the rows' means."""
    names = [name for name in study.covariates if name not in data.numbers]

    def size(members: Sequence[str]) -> int:
        return prod(len(data.levels[name]) for name in members)

    if size(names) <= _FEW_STRATA:
        return tuple(names)
    counts = OutcomeCounts(data, study.outcome)

    def score(members: Members) -> float:
        table = counts.once(members)[0]
        is_sparse = len(members) > 1 and (
            size(members) > _MOST_STRATA
            or np.count_nonzero(table.any(axis=1)) * _ROWS_PER_STRATUM > data.rows
        )
        return -np.inf if is_sparse else float(bd_score(table))

    return tuple(n for n in fgesmb(score, study.treatment, names) if n != study.treatment)


def stratum_keys(data: Dataset, members: Members) -> Ints:
    keys = np.zeros(data.rows, dtype=np.intp)
    for name in members:
        keys = keys * len(data.levels[name]) + data.codes[name]
    return keys


@dataclass(frozen=True, eq=False)
class TableFit:
    """`events` and `sizes` count each stratum's rows, in the order of the regression's arrays."""

    regression: Regression
    events: Floats
    sizes: Floats
    unexplained: float
    is_separated: bool


def fit_table(
    data: Dataset, rows: Rows, outcomes: Floats, is_event: bool, features: Features, by: Members
) -> TableFit:
    """`data`, `rows` and `outcomes` are of one arm, sorted by the strata of `by`."""
    regression = fit(rows, outcomes, is_event, bool(by))
    places, size = regression.places(rows.strata), len(regression.terms)
    fitted = regression.values(rows)
    fitted = expit(fitted) if is_event else fitted
    residuals = outcomes - fitted
    unexplained = 0.0
    if others := [name for name in _by_strength(features, regression) if name not in by]:
        some = slice(None, None, 1 + data.rows // _COMPARED_ROWS)
        groups = _groups(data.take(some), [*by, *others], len(by))
        slope = float((fitted * (1 - fitted)).sum() + 0.25) / (data.rows + 1) if is_event else 1.0
        shared = _shared_variance(residuals[some], groups, regression.freedom / (data.rows + 1))
        unexplained = min(shared / slope**2, 1.0)
    is_mixed = is_event and min(outcomes.sum(), (1 - outcomes).sum()) >= 5
    return TableFit(
        regression,
        np.bincount(places, outcomes, size).astype(float),
        np.bincount(places, minlength=size).astype(float),
        unexplained,
        bool(is_mixed and np.abs(residuals).max() < 0.5),
    )


def _by_strength(features: Features, regression: Regression) -> list[str]:
    owners = features.owners
    return list(dict.fromkeys(owners[i] for i in np.argsort(-np.abs(regression.slopes[1:]))))


def _groups(data: Dataset, names: Sequence[str], fixed: int) -> Ints:
    """Rows that are alike in as many of the covariates as leaves them company."""
    stratifier = Stratifier(data)
    groups = stratifier.strata(names[:fixed]).packed()
    for name in names[fixed:]:
        if name in data.numbers:
            known = np.nan_to_num(data.numbers[name])
            cuts = np.quantile(known, [1 / 3, 2 / 3]) if data.rows else np.zeros(2)
            finer = groups.split(np.searchsorted(cuts, known), 3).packed()
        else:
            finer = stratifier.split(groups, name).packed()
        if finer.size * _ROWS_PER_GROUP > data.rows:
            break
        groups = finer
    return groups.keys


def _shared_variance(residuals: Floats, groups: Ints, spent: float) -> float:
    """The covariance of two residuals in one group: what the group has that the fit lacks.

    Fitting makes residuals cancel, by the share `spent` of the rows' degrees of freedom.
    """
    sizes = np.bincount(groups)
    if not (paired := sizes > 1).any():
        return np.inf
    sums, squares = (np.bincount(groups, part)[paired] for part in (residuals, residuals**2))
    sizes, noise = sizes[paired], float(np.mean(residuals**2))
    estimate = ((sums**2 - squares) / (sizes - 1)).sum() / sizes.sum() + spent * noise
    error = noise * np.sqrt((2 * sizes / (sizes - 1)).sum()) / sizes.sum()
    return float(max(estimate, 0) + _CAUTION * error)
