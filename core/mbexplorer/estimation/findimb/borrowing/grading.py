"""The rule that combines the trial's estimate of a quantity with the observational rows'.

The trial gives t ~ N(θ, V), and the observational rows o ~ N(θ + b, U). Their bias b is
N(0, τ²V): τ is its typical size, in the trial's standard errors. The data weigh each τ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri, softmax

from mbexplorer.data.dataset import Floats
from mbexplorer.estimation.findimb.mixtures import share_of_maximum

_TOLERANCE = 1e-7
_MOST_STEPS = 60
# Where each distribution is cut up, in its standard deviations.
_KNOTS = np.array([-8, -4, -2.8, -2, -1.4, -0.9, -0.45, 0, 0.45, 0.9, 1.4, 2, 2.8, 4, 8])
BIAS_SIZES = (0.0, 1.0, 2.0, 4.0, 10.0)


@dataclass(frozen=True, eq=False)
class Normals:
    """The three arrays have one shape, and their last axis runs over a mixture's components."""

    weights: Floats
    means: Floats
    variances: Floats

    @classmethod
    def single(cls, mean: Floats, variance: Floats) -> "Normals":
        return cls(np.ones_like(mean)[..., None], mean[..., None], variance[..., None])

    def __getitem__(self, index: int | slice | tuple[int | slice, ...]) -> "Normals":
        return Normals(self.weights[index], self.means[index], self.variances[index])

    def __add__(self, other: "Normals") -> "Normals":
        """The sum of two independent quantities."""
        parts = (
            self.weights[..., None] * other.weights[..., None, :],
            self.means[..., None] + other.means[..., None, :],
            self.variances[..., None] + other.variances[..., None, :],
        )
        return Normals(*(part.reshape(*part.shape[:-2], -1) for part in parts))

    @property
    def mean(self) -> Floats:
        return np.asarray((self.weights * self.means).sum(axis=-1))

    @property
    def variance(self) -> Floats:
        spread = self.variances + (self.means - self.mean[..., None]) ** 2
        return np.asarray((self.weights * spread).sum(axis=-1))

    def below(self, value: Floats | float) -> Floats:
        """The probability of lying below the value."""
        scores = (np.asarray(value)[..., None] - self.means) / np.sqrt(self.variances)
        return np.asarray((self.weights * ndtr(scores)).sum(axis=-1))

    def chances_of_being_highest(self) -> Floats:
        """Of the mixtures along the last axis, which are independent; within about 0.002."""
        knots = self.mean[..., None] + np.sqrt(self.variance)[..., None] * _KNOTS
        knots = np.sort(knots.reshape(*knots.shape[:-2], 1, -1))
        below = np.stack([self.below(knot) for knot in np.moveaxis(knots, -1, 0)], axis=-1)
        return share_of_maximum(below)

    def interval(self, mass: float) -> tuple[Floats, Floats]:
        """The central interval that holds this probability."""
        return self.quantile((1 - mass) / 2), self.quantile((1 + mass) / 2)

    def quantile(self, share: float) -> Floats:
        """Newton's method, with bisection wherever it would overshoot."""
        weights, means, variances = (
            part.reshape(-1, part.shape[-1]) for part in (self.weights, self.means, self.variances)
        )
        spreads = np.sqrt(variances)
        own = means + ndtri(share) * spreads
        low, high = own.min(axis=1), own.max(axis=1)
        guess = np.ravel(self.mean + ndtri(share) * np.sqrt(self.variance))
        guess, open_ = guess.clip(low, high), np.arange(len(guess))
        for _ in range(_MOST_STEPS):
            scores = (guess[open_, None] - means[open_]) / spreads[open_]
            excess = (weights[open_] * ndtr(scores)).sum(axis=1) - share
            slope = (weights[open_] * np.exp(-(scores**2) / 2) / spreads[open_]).sum(axis=1)
            is_open = np.abs(excess) > _TOLERANCE
            open_, excess, slope = open_[is_open], excess[is_open], slope[is_open]
            if not open_.size:
                break
            at = guess[open_]
            low[open_[excess < 0]], high[open_[excess > 0]] = at[excess < 0], at[excess > 0]
            step = at - excess * np.sqrt(2 * np.pi) / np.maximum(slope, 1e-200)
            is_inside = (low[open_] < step) & (step < high[open_])
            guess[open_] = np.where(is_inside, step, (low[open_] + high[open_]) / 2)
        return guess.reshape(self.means.shape[:-1])


class Estimate(NamedTuple):
    """Independent quantities. One that the table says nothing about has an infinite variance."""

    value: Floats
    variance: Floats


def grade(trial: Estimate, observed: Estimate, sizes: Sequence[float] = BIAS_SIZES) -> Normals:
    """The posterior of θ, with a component for each τ. Quantities on the last axis share one τ."""
    (t, v), (o, u) = ((part[..., None] for part in estimate) for estimate in (trial, observed))
    is_shared = np.isfinite(v) & np.isfinite(u)
    known = np.where(is_shared, v, 0)
    gap = np.where(is_shared, o - t, 0)
    spread = np.where(is_shared, (1 + np.square(sizes)) * known + u, 1)
    weights = softmax(-(np.log(spread) + gap**2 / spread).sum(axis=-2, keepdims=True) / 2, axis=-1)
    pull = known / spread
    return Normals(np.broadcast_to(weights, pull.shape), t + pull * gap, v * (1 - pull))
