"""Least squares on what the covariates leave: slopes, instruments and hidden confounding."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import chdtrc, fdtri

from mbexplorer.data.dataset import Floats
from mbexplorer.estimation.findimb.features import Features, Matrix, blocks, center_and_spread
from mbexplorer.estimation.observational.differences import Measured
from mbexplorer.estimation.observational.records import (
    CovariateStrength,
    Interval,
    LeastSquaresFit,
    Shortfall,
    ShortfallError,
)
from mbexplorer.estimation.observational.regressions import (
    SEARCHED_ROWS,
    Mask,
    Regressor,
    Shape,
    TermSearch,
    evaluate,
    joined,
    lines,
    sample_of,
)
from mbexplorer.estimation.observational.rows import AskedRows
from mbexplorer.graph.boundaries import Members

# Less than this share of a column's variance is the rounding error of single precision.
_NOTHING_LEFT = 1e-9
_ANGLES = 2000
_PLAINLY = 1e-5


class TreatmentColumns(NamedTuple):
    """The treatments as regressors. Each of `contrasts` turns their coefficients into an effect."""

    values: Floats
    contrasts: Floats

    @classmethod
    def of(cls, asked: AskedRows) -> "TreatmentColumns":
        data, values, contrasts = asked.data, [], []
        settings = asked.settings[:-1]
        if asked.has_arms:
            rest = ~np.logical_or.reduce(asked.arms)
            values = [*asked.arms[:-1], *([rest] if rest.any() else [])]
            return cls(np.array(values, float), np.eye(len(settings), len(values)))
        for name, base in asked.baseline.items():
            if base is None:
                center, spread = center_and_spread(data.numbers[name])
                values.append((data.numbers[name] - center) / spread)
                contrasts.append([1 / spread] * len(settings))
            for code, level in enumerate(() if base is None else data.levels[name]):
                if level != base:
                    values.append(data.codes[name] == code)
                    contrasts.append([float(at[name] == level) for at in settings])
        return cls(np.array(values, float), np.array(contrasts).T)


def own_contrasts(asked: AskedRows, joint: Floats) -> Iterator[tuple[str, Floats]]:
    """Each treatment's part of the contrast of several, of which some are numbers."""
    counts = [
        1 if at is None else len(asked.data.levels[n]) - 1 for n, at in asked.baseline.items()
    ]
    owners = np.repeat(np.arange(len(counts)), counts)
    for place, name in enumerate(asked.baseline):
        if (own := joint * (owners == place)).any():
            yield name, own


class Covariates:
    """A set's features, and the terms in them that some columns call for."""

    def __init__(self, asked: AskedRows, given: Members, rows: Mask | None = None) -> None:
        self._asked, self.given = asked, given
        self.features = Features.among(given, asked.data)
        self.matrix: Matrix = self.features.matrix(asked.data)
        if rows is not None:
            self.matrix = self.matrix[:, rows]

    def curves_for(self, targets: Floats, beside: Floats | None = None) -> list[Regressor]:
        """The terms that any of the targets needs, in a regression that also has `beside`."""
        count = self.features.count
        numbers = [self._asked.may_be_code(name) for name in self.features.numbers]
        searched = [self._asked.searched]
        rows = sample_of(self._asked.order, searched, SEARCHED_ROWS, 25 * len(numbers) + count)
        block = self.matrix[:, rows]
        if beside is not None:
            block = np.vstack([block, beside[:, rows]], dtype=np.float32)
        search, extra = TermSearch(block, numbers), range(count, len(block))
        found = joined(
            *(search.terms_for(own[rows], False, range(1, count), extra) for own in targets)
        )
        # A spline is flat at its ends, and least squares has no weights to make up for that.
        curved = sorted({term[0].feature for term in found if term[0].kind == "bump"})
        return joined(found, [(Shape(feature), Shape(feature)) for feature in curved])

    def shows_curves(self, targets: Floats) -> bool:
        """Whether lines are plainly too little for some target. The search alone errs too often."""
        for target in targets:
            if curves := self.curves_for(target[None]):
                plain, curved = (self.left(target[None], terms) for terms in ((), curves))
                if _is_better(plain.residuals[0], curved.residuals[0], len(curves)):
                    return True
        return False

    def bends(self, treatments: Floats, outcomes: Floats, curves: Sequence[Regressor]) -> bool:
        """Whether the outcome follows the treatments' squares or cubes, beyond their lines."""
        left = self.left(np.vstack([treatments, outcomes]), curves)
        powers = np.vstack([treatments, treatments**2, treatments**3])
        try:
            wider = self.left(np.vstack([powers, outcomes]), curves)
        except ShortfallError:
            return False
        plain, curved = (
            own[-1] - np.linalg.lstsq(own[:-1].T, own[-1], rcond=1e-6)[0] @ own[:-1]
            for own in (left.residuals, wider.residuals)
        )
        return _is_better(plain, curved, 2 * len(treatments))

    def left(self, columns: Floats, curves: Sequence[Regressor] = ()) -> "Leftovers":
        """What a regression on the lines and these curves leaves of each column."""
        terms = [(), *lines(range(1, self.features.count)), *curves]
        gram = np.zeros((len(terms) + len(columns),) * 2)
        for part, block in blocks(self.matrix):
            values = np.vstack([evaluate(terms, block), columns[:, part]])
            gram += values @ values.T
        whiten = _whitening(gram[: len(terms), : len(terms)])
        if columns.shape[1] < 2 * (len(whiten) + len(columns)):
            raise ShortfallError(Shortfall("few rows", self.given, count=columns.shape[1]))
        slopes = gram[len(terms) :, : len(terms)] @ whiten.T
        residuals, leverage = np.empty_like(columns), np.empty(columns.shape[1])
        for part, block in blocks(self.matrix):
            white = whiten @ evaluate(terms, block)
            residuals[:, part] = columns[:, part] - slopes @ white
            leverage[part] = np.einsum("ij,ij->j", white, white)
        owners = ["", *self.features.owners]
        holders = [{owners[shape.feature] for shape in term} for term in terms]
        return Leftovers(residuals, leverage, columns.shape[1] - len(whiten), gram, holders)


def _is_better(before: Floats, after: Floats, terms: int) -> bool:
    """Whether so many more terms made the residuals smaller beyond doubt, whatever their spread."""
    gained = np.square(before - after)
    noise = max(float(gained @ after**2) / (float(gained.sum()) + 1e-30), float(np.mean(after**2)))
    return bool(chdtrc(terms, gained.sum() / (noise + _NOTHING_LEFT)) < _PLAINLY)


def _whitening(gram: Floats) -> Floats:
    """Makes the terms orthonormal, less the directions in which they do not vary."""
    norms = np.sqrt(gram.diagonal()) + 1e-30
    sizes, directions = np.linalg.eigh(gram / np.outer(norms, norms))
    kept = sizes > 1e-10
    return np.asarray((directions[:, kept] / np.sqrt(sizes[kept])).T / norms)


@dataclass(frozen=True, eq=False)
class Leftovers:
    """`gram` is of the terms and then the columns. `holders` are the covariates in each term."""

    residuals: Floats
    leverage: Floats
    freedom: int
    gram: Floats
    holders: Sequence[set[str]]

    def varies(self, count: int) -> bool:
        """Whether each of the first columns varies apart from the covariates and the others."""
        own = self.residuals[:count]
        sizes = np.sqrt(self.gram.diagonal()[len(self.holders) :][:count]) + 1e-30
        return bool(np.linalg.eigvalsh(own @ own.T / np.outer(sizes, sizes))[0] > _NOTHING_LEFT)

    def slope(self, contrast: Floats, target: int, mass: float) -> Measured:
        """A contrast of the first columns' coefficients for another, with robust (HC3) errors."""
        regressors, outcomes = self.residuals[: len(contrast)], self.residuals[target]
        solved = np.linalg.solve(regressors @ regressors.T, regressors)
        errors = outcomes - (solved @ outcomes) @ regressors
        free = np.maximum(1 - self.leverage - np.einsum("ij,ij->j", solved, regressors), 1e-3)
        weights = contrast @ solved
        freedom = self.freedom - len(contrast)
        return Measured.of(float(weights @ outcomes), weights * errors / free, freedom, mass)

    def classical(self, contrast: Floats, given: Members, unit: float) -> LeastSquaresFit | None:
        """The fit of the last column on the others, with each covariate as a benchmark."""
        count, terms = len(contrast), len(self.holders)
        # In these coordinates the contrast is the first coefficient.
        size = float(np.abs(contrast).max())
        others = np.linalg.svd(contrast[None] / size)[2][1:]
        change = np.eye(len(self.gram))
        change[terms:-1, terms:-1] = np.linalg.inv(np.vstack([contrast / size, others])).T
        gram, pair = change @ self.gram @ change.T, [terms, len(self.gram) - 1]

        def left_without(name: str | None) -> tuple[float, float, float]:
            """The treatment's sum of squares, the slope, and the outcome's sum beyond the slope."""
            held = [k for k, own in enumerate(self.holders) if name not in own]
            held += range(terms + 1, terms + count)
            explained = _whitening(gram[np.ix_(held, held)]) @ gram[np.ix_(held, pair)]
            (xx, xy), (_, yy) = gram[np.ix_(pair, pair)] - explained.T @ explained
            return float(xx), float(xy / xx), float(yy - xy**2 / xx)

        (xx, slope, yy), freedom = left_without(None), self.freedom - count
        if yy <= _NOTHING_LEFT * gram[-1, -1]:
            return None
        benchmarks = []
        for name in given if len(given) * len(gram) ** 3 < 1e10 else ():
            wider_xx, _, wider_yy = left_without(name)
            if found := _as_strong_as(name, max(1 - xx / wider_xx, 0), max(1 - yy / wider_yy, 0)):
                benchmarks.append(found)
        benchmarks.sort(
            key=lambda b: -b.outcome_share * b.treatment_share / (1 - b.treatment_share)
        )
        error = sqrt(yy / freedom / xx)
        return LeastSquaresFit(slope * unit * size, error * unit * size, freedom, tuple(benchmarks))


def _as_strong_as(name: str, of_treatment: float, of_outcome: float) -> CovariateStrength | None:
    """Cinelli and Hazlett's bound, from a covariate's partial R². None if nothing can match it."""
    if (treatment_share := of_treatment / max(1 - of_treatment, 1e-12)) >= 1:
        return None
    growth = (1 + treatment_share) ** 2 / (1 - treatment_share**2)
    outcome_share = min(growth * of_outcome / max(1 - of_outcome, 1e-12), 1.0)
    return CovariateStrength(name, treatment_share, outcome_share)


def e_value(ratio: float) -> float:
    """VanderWeele and Ding (2017)."""
    ratio = max(ratio, 1 / ratio)
    return ratio + sqrt(ratio * (ratio - 1))


class TwoStages(NamedTuple):
    """The `slope` is None if the instruments are too weak to bound it.

    `strength` is the first stage's classical F. `agreement` is Hansen's p, of several instruments.
    """

    slope: Measured | None
    strength: float
    agreement: float | None


def two_stages(left: Leftovers, count: int, target: int, mass: float) -> TwoStages:
    """The first `count` columns are the instruments', and the next is the treatment."""
    instruments, x, y = left.residuals[:count], left.residuals[count], left.residuals[target]
    sizes = np.sqrt(left.gram.diagonal()[len(left.holders) :][:count])[:, None] + 1e-30
    shares, directions = np.linalg.eigh(instruments @ instruments.T / (sizes * sizes.T))
    if not (kept := shares > _NOTHING_LEFT).any():
        return TwoStages(None, 0.0, None)
    z = (directions[:, kept] / np.sqrt(shares[kept])).T @ (instruments / sizes)
    first, reduced, freedom = z @ x, z @ y, left.freedom - len(z)
    x_errors, y_errors = x - first @ z, y - reduced @ z
    explained = float(first @ first)
    strength = (
        explained / len(z) / max(float(x_errors @ x_errors) / freedom, 1e-12 * explained, 1e-30)
    )
    if explained <= _NOTHING_LEFT * float(x @ x):
        return TwoStages(None, strength, None)
    value = float(first @ reduced) / explained
    influence = (first @ z) * (y - value * x) / explained * sqrt(len(x) / (left.freedom - 1))
    wald = Measured.of(value, influence, freedom, mass)

    z /= np.sqrt(np.maximum(1 - left.leverage - np.einsum("ij,ij->j", z, z), 1e-3))
    zx, zy = z * x_errors, z * y_errors
    xx, xy, yy = zx @ zx.T, zx @ zy.T, zy @ zy.T

    def statistic(angles: Floats) -> Floats:
        """Anderson and Rubin's, with robust variances, at slopes of which ±π/2 is infinite."""
        cos = np.cos(angles)[:, None, None]
        sin = value * cos + max(wald.error, 1e-9) * np.sin(angles)[:, None, None]
        moments = cos * reduced[:, None] - sin * first[:, None]
        variances = cos**2 * yy - cos * sin * (xy + xy.T) + sin**2 * xx + 1e-24 * np.eye(len(z))
        return np.asarray((moments * np.linalg.solve(variances, moments)).sum(axis=(1, 2)))

    critical = len(z) * float(fdtri(len(z), freedom, mass))
    angles = np.linspace(-np.pi / 2, np.pi / 2, _ANGLES // len(z) * 2 + 1)
    statistics = np.concatenate([statistic(part) for part in np.array_split(angles, len(z))])
    agreement = float(chdtrc(len(z) - 1, statistics.min())) if len(z) > 1 else None
    if min(statistics[0], statistics[-1]) <= critical:
        return TwoStages(None, strength, agreement)
    ends: list[float] = []
    if len(inside := np.flatnonzero(statistics <= critical)):
        for place, step in ((inside[0], -1), (inside[-1], 1)):
            near, far = angles[place], angles[place + step]
            for _ in range(40):
                middle = (near + far) / 2
                near, far = (
                    (middle, far)
                    if statistic(np.array([middle]))[0] <= critical
                    else (near, middle)
                )
            ends.append(value + max(wald.error, 1e-9) * float(np.tan(near)))
    # Instruments that half disagree leave few slopes standing, which is no sign of precision.
    ends += wald.interval if len(z) > 1 else [value]
    interval: Interval = (min(ends), max(ends))
    return TwoStages(wald._replace(interval=interval), strength, agreement)
