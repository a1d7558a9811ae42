"""The regressions behind `estimate`: linear terms, and the curves and products that the rows show.

Each row is predicted by a fit that left it out. That is cross-fitting with a fold for every row,
which needs no random split: it is exact for least squares, and one Newton step for log odds.
Arrays have a row for each feature or term, and a column for each row of the table.
"""

import warnings
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtri, expit, ndtri

from mbexplorer import progress
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Floats
from mbexplorer.estimation.findimb.features import Matrix
from mbexplorer.independence.basis import product_scores, spline_knots

Mask = NDArray[np.bool_]

# Terms are searched for, and coefficients fitted, on at most so many rows and cells.
SEARCHED_ROWS, FITTED_ROWS, _MOST_CELLS = 30_000, 100_000, 16_000_000
_ROUNDS, _MOST_FOUND, _MOST_FACTORS, _PRODUCTS_TRIED, _MOST_DEGREE = 6, 150, 200, 40, 3
# Each spline holds the one before it. None follows the outermost rows, which could bend it at will.
_KNOTS, _WILD_ROWS = (1, 3, 7, 15), 8
# A row that all but fits itself is left out only in part, since the rest cannot predict it.
_MOST_LEVERAGE = 0.5
# A term joins at this p. A jump's place is searched for, so it must show more.
_TERM_P, _JUMP_P = 0.002, 0.0001
_ROWS_PER_TERM, _CASES_PER_TERM, _MOST_CODES = 10, 5, 500
# Ridge penalties. The first hardly shrinks, and the others are tried if cases are scarce.
_LINEAR_PENALTY, _PENALTIES, _SCARCE = 1e-4, (0.1, 1.0, 10.0), 10


class Shape(NamedTuple):
    """A function of one feature. A bump is a cubic B-spline, and is flat beyond its knots."""

    feature: int
    kind: Literal["line", "rank", "jump", "bump", "value"] = "line"
    knots: tuple[float, ...] = ()
    place: int = 0


# A product of shapes.
Regressor = tuple[Shape, ...]


def lines(features: Iterable[int]) -> list[Regressor]:
    return [(Shape(feature),) for feature in features]


def evaluate(terms: Sequence[Regressor], block: Floats | Matrix) -> Floats:
    @lru_cache(maxsize=1)
    def bumps(feature: int, knots: tuple[float, ...]) -> Floats:
        from scipy.interpolate import BSpline  # slow to import

        splines = BSpline(np.pad(knots, 3, mode="edge"), np.eye(len(knots) + 2), 3)
        return np.asarray(splines(np.clip(block[feature].astype(float), knots[0], knots[-1])).T)

    values = np.ones((len(terms), block.shape[1]))
    for row, term in zip(values, terms, strict=True):
        for feature, kind, knots, place in term:
            if kind == "bump":
                row *= bumps(feature, knots)[place]
            elif kind == "jump":
                row *= block[feature] > np.float64(knots[0])
            elif kind == "value":
                row *= block[feature] == np.float64(knots[0])
            elif kind == "rank":
                scores = ndtri((np.arange(len(knots)) + 0.5) / len(knots))
                row *= np.interp(block[feature], knots, scores / 2)
            else:
                row *= block[feature]
    return values


def without(terms: Iterable[Regressor], features: Collection[int]) -> list[Regressor]:
    """The terms less their factors in these features. What is then linear is left out."""
    rest = (tuple(shape for shape in term if shape.feature not in features) for term in terms)
    return [term for term in rest if len(term) > 1 or (term and term[0].kind != "line")]


def joined(*groups: Iterable[Regressor]) -> list[Regressor]:
    return list(dict.fromkeys(chain(*groups)))


def sample_of(order: Ints, groups: Iterable[Mask], most: int, width: int) -> Ints:
    """Rows of the groups, by `order`. Each has an equal share, so that a rare one is kept whole."""
    own = [order[group[order]] for group in groups]
    room, taken = min(most, max(_MOST_CELLS // max(width, 1), 10 * width)), []
    for place, rows in enumerate(sorted(own, key=len)):
        taken.append(rows[: room // (len(own) - place)])
        room -= len(taken[-1])
    return np.concatenate(taken)


@dataclass(frozen=True, eq=False)
class RidgeFit:
    """`terms` begins with the constant. `inverse` is that of the penalized Hessian.

    For each fitted row, `pulls` is its residual over one less its leverage: leaving the row out
    lowers the coefficients by `inverse` times its terms times that.
    """

    terms: Sequence[Regressor]
    is_event: bool
    coefficients: Floats
    inverse: Floats
    pulls: Floats
    held_out_loss: float

    def mean(self, values: Floats) -> Floats:
        return np.asarray(expit(values)) if self.is_event else values


def fit_ridge(
    terms: Sequence[Regressor],
    block: Floats | Matrix,
    target: Floats,
    is_event: bool,
    free: Collection[int] = (),
    penalty: float | None = None,
) -> RidgeFit:
    """The lines of the `free` features are hardly penalized."""
    terms = [(), *terms]
    values = evaluate(terms, block)
    scales = np.array([10.0 if term in lines(free) else 1.0 for term in terms])
    penalties: Sequence[float] = [penalty or _LINEAR_PENALTY]
    if is_event and penalty is None:
        is_scarce = min(target.sum(), (1 - target).sum()) < _SCARCE * len(terms)
        penalties = _PENALTIES if is_scarce else _PENALTIES[:1]
    fits = (_fit(terms, values, scales, target, is_event, each) for each in penalties)
    return min(fits, key=lambda fit: fit.held_out_loss)


def _fit(
    terms: Sequence[Regressor],
    values: Floats,
    scales: Floats,
    target: Floats,
    is_event: bool,
    penalty: float,
) -> RidgeFit:
    progress.report()
    coefficients = _coefficients(values * scales[:, None], target, is_event, penalty) * scales
    fitted = coefficients @ values
    chances = expit(fitted)
    weights = chances * (1 - chances) if is_event else np.ones(len(target))
    ridge = np.append(1e-9, penalty / scales[1:] ** 2)
    inverse = np.asarray(np.linalg.inv((values * weights) @ values.T + np.diag(ridge)), np.float64)
    spreads = np.einsum("ij,ij->j", inverse @ values, values)
    leverage = np.minimum(weights * spreads, _MOST_LEVERAGE)
    pulls = (target - (chances if is_event else fitted)) / (1 - leverage)
    held_out = fitted - spreads * pulls
    losses = np.logaddexp(0, held_out) - target * held_out if is_event else pulls**2
    return RidgeFit(terms, is_event, coefficients, inverse, pulls, float(losses.sum()))


def _coefficients(values: Floats, target: Floats, is_event: bool, penalty: float) -> Floats:
    if len(values) == 1 or not np.ptp(target):
        share = np.clip(target.mean(), 1e-9, 1 - 1e-9)
        constant = np.log(share / (1 - share)) if is_event else target.mean()
        return np.append(constant, np.zeros(len(values) - 1))
    from sklearn.linear_model import LogisticRegression, Ridge

    model = Ridge(penalty, solver="cholesky", copy_X=False)
    if is_event:
        model = LogisticRegression(C=1 / penalty, solver="newton-cholesky", tol=1e-8, max_iter=50)
    # Levels that separate the cases make it warn, and the check of overlap tells of those.
    with warnings.catch_warnings(action="ignore"):
        model.fit(values[1:].T, target)
    return np.append(model.intercept_, model.coef_)


class TermSearch:
    """Finds the curves, jumps, codes and products that a regression on some rows lacks.

    The first features after the constant are numbers, and only they can be curved.
    `numbers` says of each whether it may be a code.
    """

    def __init__(self, block: Matrix, numbers: Sequence[bool]) -> None:
        self._block, self._rows, self._may_be_code = block, block.shape[1], numbers
        self._orders = {k + 1: np.argsort(block[k + 1]) for k in range(len(numbers))}

    def terms_for(
        self,
        target: Floats,
        is_event: bool,
        factors: Sequence[int],
        linear: Sequence[int] = (),
    ) -> list[Regressor]:
        """Terms in the `factors`, beyond the lines of those and of the `linear` features."""
        cases = min(target.sum(), (1 - target).sum()) / _CASES_PER_TERM if is_event else np.inf
        start = lines([*factors, *linear])
        most = _MOST_FOUND + max(map(len, self._value_starts.values()), default=0)
        room = min(min(self._rows / _ROWS_PER_TERM, cases) - len(start) / 2, most)
        found: list[Regressor] = []
        for _ in range(_ROUNDS if factors else 0):
            if len(found) + 1 > room:
                break
            fit = fit_ridge(
                [*start, *found], self._block, target, is_event, (), 0.1 * is_event or None
            )
            values = evaluate(fit.terms, self._block)
            fitted = fit.mean(fit.coefficients @ values)
            if (noise := float(np.std(target - fitted))) <= 1e-5 * np.std(target):
                break
            roots = np.sqrt(fitted * (1 - fitted) + 1e-6) if is_event else np.ones(self._rows)
            scores = _ScoreTests(values, roots, (target - fitted) / (roots if is_event else noise))
            groups = [
                *self._curves_shown(scores),
                *self._jumps(target - fitted),
                *self._codes((target - fitted) / noise),
                *self._products((target - fitted) / noise, factors, found),
            ]
            if not (new := scores.forward(groups, self._block, room - len(found))):
                break
            found += new
        return found

    @cached_property
    def _curves(self) -> list[tuple[list[list[Regressor]], Matrix]]:
        """For each number, the groups of terms that could follow its curve, and their values."""
        curves = []
        for feature, order in self._orders.items():
            ordered = np.asarray(self._block[feature][order], float)
            quantiles = np.quantile(ordered, (np.arange(50) + 0.5) / 50)
            groups: list[list[Regressor]] = [[(Shape(feature), Shape(feature))]]
            if np.all(np.diff(quantiles) > 0):
                groups.append([(Shape(feature, "rank", tuple(quantiles.tolist())),)])
            inner = ordered[_WILD_ROWS:-_WILD_ROWS]
            for count in (count for count in _KNOTS if 30 * (count + 3) <= self._rows):
                knots = tuple(spline_knots(inner, count).tolist())
                places = range(1, len(knots) + 2) if len(knots) > 1 else ()
                groups.append([(Shape(feature, "bump", knots, place),) for place in places])
            groups = list(filter(None, groups))
            curves.append((groups, evaluate([*chain(*groups)], self._block).astype(np.float32)))
        return curves

    def _curves_shown(self, scores: "_ScoreTests") -> Iterator["_Candidate"]:
        """A first test of one number at a time, which keeps the joint test small."""
        for groups, values in self._curves:
            progress.report()
            candidates = [_Candidate(group, _TERM_P) for group in groups]
            gains = scores.gains(candidates, values)
            yield from (each for each, gain in zip(candidates, gains, strict=True) if gain > 0)

    def _jumps(self, residuals: Floats) -> Iterator["_Candidate"]:
        for feature, order in self._orders.items():
            ordered, sums = self._block[feature][order], residuals[order].cumsum()
            if len(ends := np.flatnonzero(np.diff(ordered[9:-9])) + 9):
                end = ends[np.argmax(sums[ends] ** 2 / ((ends + 1) * (self._rows - ends - 1.0)))]
                cut = (float(ordered[end]) + float(ordered[end + 1])) / 2
                yield _Candidate([(Shape(feature, "jump", (cut,)),)], _JUMP_P)

    @cached_property
    def _value_starts(self) -> dict[int, Ints]:
        """For each number whose values repeat enough to be codes, where each begins in order."""
        most = min(_MOST_CODES, self._rows / _ROWS_PER_TERM)
        starts = {
            feature: np.flatnonzero(np.diff(self._block[feature][order], prepend=-np.inf))
            for feature, order in self._orders.items()
            if self._may_be_code[feature - 1]
        }
        return {feature: own for feature, own in starts.items() if 2 < len(own) <= most}

    def _codes(self, residuals: Floats) -> Iterator["_Candidate"]:
        """A term for each value of a number whose neighboring values differ as no curve would.

        It is then a code, such as a site's, and a curve through it would leave confounding behind.
        """
        for feature, starts in self._value_starts.items():
            order, sizes = self._orders[feature], np.diff(starts, append=self._rows)
            steps = np.diff(np.add.reduceat(residuals[order], starts) / sizes)
            roughness = np.mean(steps**2 / (1 / sizes[1:] + 1 / sizes[:-1]))
            # Two steps in a row share a mean.
            freedom = 2 * len(steps) / 3
            if roughness * freedom > chdtri(freedom, _TERM_P):
                values = self._block[feature][order[starts]].tolist()
                yield _Candidate([(Shape(feature, "value", (at,)),) for at in values], _TERM_P)

    def _products(
        self, residuals: Floats, features: Sequence[int], found: Sequence[Regressor]
    ) -> Iterator["_Candidate"]:
        simple = [term for term in found if term[0].kind not in ("bump", "value")]
        simple = [term for term in simple if len(term) < _MOST_DEGREE]
        # The last features are the treatment's, whose products matter most.
        factors = [*simple, *lines(features[::-1])][:_MOST_FACTORS]
        values = evaluate(factors, self._block)
        scores = product_scores(residuals, values - values.mean(axis=1, keepdims=True))
        p = min(_TERM_P, 0.2 / scores.size)
        strongest = np.argsort(-scores, axis=None, kind="stable")[:_PRODUCTS_TRIED]
        for first, second in zip(*np.unravel_index(strongest, scores.shape), strict=True):
            term = tuple(sorted(factors[first] + factors[second]))
            if scores[first, second] > 1 and len(term) <= _MOST_DEGREE:
                yield _Candidate([term], p)


class _Candidate(NamedTuple):
    """Terms that join together, if their test gives less than `p`."""

    terms: list[Regressor]
    p: float


class _ScoreTests:
    """Tests of more terms, beside a fit's `values`. `roots` are the roots of the rows' weights."""

    def __init__(self, values: Floats, roots: Floats, residuals: Floats) -> None:
        weighted = values * roots
        sizes, directions = np.linalg.eigh(weighted @ weighted.T)
        kept = sizes > 1e-11 * sizes[-1]
        self._basis = (directions[:, kept] / np.sqrt(sizes[kept])).T @ weighted
        self._roots, self._residuals = roots, residuals

    def gains(self, candidates: Sequence[_Candidate], values: Floats | Matrix) -> list[float]:
        """By how much each candidate's χ² passes what it must reach."""
        gram, floors, noise = self._moments(values)
        return [
            _gain(gram, floors, noise, places, each.p)[0]
            for each, places in zip(candidates, _places(candidates), strict=True)
        ]

    def forward(self, candidates: list[_Candidate], block: Matrix, room: float) -> list[Regressor]:
        """Adds the best candidate, tests the rest beside it, and so on."""
        terms = [term for each in candidates for term in each.terms]
        gram, floors, noise = self._moments(evaluate(terms, block))
        waiting, taken = list(zip(candidates, _places(candidates), strict=True)), list[int]()
        while waiting:
            tested = [(_gain(gram, floors, noise, at, each.p), each, at) for each, at in waiting]
            tested = [
                each for each in tested if each[0][0] > 0 and len(taken) + len(each[0][1]) <= room
            ]
            if not tested:
                break
            (_, new), best, _ = max(tested, key=lambda each: each[0][0])
            for place in new:
                gram = gram - np.outer(gram[place], gram[place] / gram[place, place])
            taken += new
            waiting = [(each, at) for _, each, at in tested if each is not best]
        return [terms[place] for place in taken]

    def _moments(self, values: Floats | Matrix) -> tuple[Floats, Floats, Floats]:
        """The Gram matrix of what the fit leaves of each term, with the residuals last.

        Also the size below which a term is nothing new, and the noise where each term is large.
        """
        left = np.vstack([values * self._roots, self._residuals])
        floors = 1e-8 * np.vecdot(left, left) + 1e-12
        left -= left @ self._basis.T @ self._basis
        gram = left @ left.T
        noise = np.square(left, out=left) @ self._residuals**2 / (gram.diagonal() + 1e-30)
        return gram, floors, noise


def _places(candidates: Sequence[_Candidate]) -> Iterator[list[int]]:
    start = 0
    for each in candidates:
        yield list(range(start, start := start + len(each.terms)))


def _gain(
    gram: Floats, floors: Floats, noise: Floats, places: list[int], p: float
) -> tuple[float, list[int]]:
    """The χ² beyond the critical value, and those of the `places` that the others do not span."""
    own, new, statistic = gram[np.ix_([*places, -1], [*places, -1])], [], 0.0
    for k, place in enumerate(places):
        if own[k, k] > floors[place]:
            statistic += own[k, -1] ** 2 / own[k, k]
            own = own - np.outer(own[k], own[k] / own[k, k])
            new.append(place)
    if not new:
        return 0.0, new
    # One wild row, or a spread that grows, must not pass for a curve.
    return statistic / max(float(noise[new].mean()), 1) - float(chdtri(len(new), p)), new
