"""Intervals and comparisons for a probability whose posterior is a mixture of Betas.

Under one hypothesis, P(Y = y | do(x), stratum) has a Beta posterior. Averaging over hypotheses
mixes those, and the mixture has no closed-form quantiles.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import betainc, betaln, digamma, expit, ndtri, polygamma

from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Floats

_TOLERANCE = 1e-7
_MOST_STEPS = 80
# Log odds beyond this round to a probability of 1.
_EDGE = 36.0
# Where each arm's distribution is cut up, in standard deviations of its log odds.
_KNOTS = np.concatenate([[-14, -9, -6, -4.5], np.linspace(-3.5, 3.5, 29), [4.5, 6, 9, 14]])


def beta_parameters(hits: Ints, misses: Ints, prior: float, levels: int) -> tuple[Floats, Floats]:
    """One level's margin of a Dirichlet posterior, from its count and that of all the others."""
    return np.add(hits, prior, dtype=float), np.add(misses, prior * (levels - 1), dtype=float)


@dataclass(frozen=True, eq=False)
class BetaMixtures:
    """Component i is Beta(a[i], b[i]), and has `weights[i]` in mixture number `owner[i]`."""

    owner: Ints
    weights: Floats
    a: Floats
    b: Floats

    @classmethod
    def of(
        cls, owner: Ints, weights: Floats, hits: Ints, misses: Ints, prior: float, levels: int
    ) -> "BetaMixtures":
        """Equal components become one."""
        shape = [int(part.max()) + 1 for part in (owner, hits, misses)]
        place, keys = pd.factorize(np.ravel_multi_index((owner, hits, misses), shape))
        owner, hits, misses = np.unravel_index(keys, shape)
        weights = np.bincount(place, weights) / np.bincount(owner[place], weights)[owner]
        return cls(owner, weights, *beta_parameters(hits, misses, prior, levels))

    @property
    def mean(self) -> Floats:
        return np.bincount(self.owner, self.weights * self.a / (self.a + self.b)).astype(float)

    def interval(self, mass: float, tolerance: float = _TOLERANCE) -> tuple[Floats, Floats]:
        """The central credible interval of each mixture."""
        tail = (1 - mass) / 2
        return self.quantile(tail, tolerance), self.quantile(1 - tail, tolerance)

    def quantile(self, share: float, tolerance: float = _TOLERANCE) -> Floats:
        """Newton's method on the log odds, with bisection wherever it would overshoot."""
        owner, weights, a, b = self.owner, self.weights, self.a, self.b
        center, spread = digamma(a) - digamma(b), np.sqrt(_trigamma(a) + _trigamma(b))
        guess = np.bincount(owner, weights * (center + ndtri(share) * spread)).clip(-_EDGE, _EDGE)
        count, scale = len(guess), betaln(a, b)
        low, high = np.full(count, -_EDGE), np.full(count, _EDGE)
        is_open = np.ones(count, dtype=bool)
        for _ in range(_MOST_STEPS):
            at = guess[owner]
            excess = np.bincount(owner, weights * betainc(a, b, expit(at)), count) - share
            density = np.exp(a * at - (a + b) * np.logaddexp(0, at) - scale)
            slope = np.bincount(owner, weights * density, count)
            low, high = np.where(excess < 0, guess, low), np.where(excess > 0, guess, high)
            is_open &= (np.abs(excess) > tolerance) & (expit(high) - expit(low) > 1e-12)
            if not is_open.any():
                break
            step = guess - excess / np.maximum(slope, 1e-12)
            step = np.where((low < step) & (step < high), step, (low + high) / 2)
            guess = np.where(is_open, step, guess)
            kept = is_open[owner]
            owner, weights, a, b, scale = owner[kept], weights[kept], a[kept], b[kept], scale[kept]
        quantiles: Floats = expit(guess)
        return quantiles


def chance_of_being_highest(a: Floats, b: Floats) -> Floats:
    """For each row of independent Betas, the probability that each is the largest, within 0.001.

    It integrates each one's density times the others' distribution functions, on knots that
    are dense wherever any of them has mass.
    """
    center, spread = digamma(a) - digamma(b), np.sqrt(polygamma(1, a) + polygamma(1, b))
    knots = np.sort((center[..., None] + spread[..., None] * _KNOTS).reshape(len(a), 1, -1))
    # Near 1, the distance from 1 keeps digits that the probability itself would lose.
    upper = knots > 0
    a, b = a[..., None], b[..., None]
    tail = betainc(np.where(upper, b, a), np.where(upper, a, b), expit(-np.abs(knots)))
    return share_of_maximum(np.where(upper, 1 - tail, tail))


def share_of_maximum(below: Floats) -> Floats:
    """Each arm's chance of being highest, from distribution functions by row, arm and knot."""
    # Far in a tail, rounding could make a distribution function fall.
    below = np.maximum.accumulate(below, axis=-1)
    # In each step, the rise of the maximum's distribution is shared by the arms' relative rises.
    rise = np.diff(below.prod(axis=1, keepdims=True))
    relative = np.diff(below) / np.maximum(below[..., 1:] + below[..., :-1], 1e-300)
    chances = (rise * relative / np.maximum(relative.sum(axis=1, keepdims=True), 1e-300)).sum(-1)
    normalized: Floats = chances / chances.sum(axis=1, keepdims=True)
    return normalized


def _trigamma(x: Floats) -> Floats:
    """Within 2%, which is enough for a first guess. SciPy's is far slower."""
    return 1 / x**2 + 1 / (x + 0.5 + 1 / (10 * x + 10))
