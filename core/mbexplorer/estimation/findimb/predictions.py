"""What a fitted study says about each unit: probabilities, intervals and the best treatment."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from mbexplorer import limits, progress
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats, stack
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.borrowing.units import GradedUnits
from mbexplorer.estimation.findimb.counts import distinct
from mbexplorer.estimation.findimb.mixtures import (
    BetaMixtures,
    beta_parameters,
    chance_of_being_highest,
)
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.graph.mixed import unknown_name

INTERVAL = 0.9
MOST_ARMS = 20
NO_BEST = -1
# What may be desired of a numeric outcome.
DIRECTIONS = {"higher": 1, "lower": -1}
# Hypotheses that together have less than this cannot move an interval visibly.
_NEGLIGIBLE = 1e-6
_CELLS_AT_ONCE = 2_000_000
_UNITS_AT_ONCE = 2000


@dataclass(frozen=True, eq=False)
class Predictions:
    """`mean`, `low` and `high` have the axes unit, arm and outcome level.

    `best` is the arm with the highest mean for the `desired` outcome, and `sure` is the
    posterior probability that this arm's true probability is the highest. Without a desired
    outcome no arm is the best, and both are None. Only arms with evidence are compared. For a unit
    that has fewer than two, `best` is `NO_BEST` and `sure` is NaN.
    """

    mean: Floats
    low: Floats
    high: Floats
    best: Ints | None
    sure: Floats | None
    desired: str | None
    interval: float


def check_desired(study: Study, desired: str | None) -> None:
    if desired is None:
        return
    if not study.has_numeric_outcome and desired not in study.outcomes:
        raise unknown_name(desired, study.outcomes, f"level of '{study.outcome}'")
    if study.has_numeric_outcome and desired not in DIRECTIONS:
        raise InputError(
            f"'{study.outcome}' is a number, so what is desired is 'higher' or 'lower'."
        )


def check_interval(interval: float) -> None:
    if not 0 < interval < 1:
        raise InputError("An interval's probability must lie between 0 and 1, as 0.9 does.")


def _tried(study: Study) -> Ints:
    """Of a treatment that the trial lacks, nothing is known but what the records claim."""
    return np.unique(study.experimental.codes[study.treatment]).astype(np.intp)


def _check(study: Study, units: Dataset, desired: str | None, interval: float) -> None:
    check_desired(study, desired)
    check_interval(interval)
    limits.check_limit(len(study.arms), MOST_ARMS, "treatments to compare")
    levels = 1 if study.has_numeric_outcome else len(study.outcomes)
    cells = units.rows * len(study.arms) * levels
    limits.check_limit(cells, limits.INFERENCE_CELLS, "predicted probabilities")


def predict_graded(
    fit: GradedUnits, units: Dataset, desired: str | None = None, interval: float = INTERVAL
) -> Predictions:
    """For a numeric outcome, the predictions are means, and `desired` is one of `DIRECTIONS`."""
    study = fit.layout.study
    _check(study, units, desired, interval)
    mean, low, high = fit.ranges(units, interval)
    if desired is None:
        return Predictions(mean, low, high, None, None, None, interval)
    is_number = study.has_numeric_outcome
    goal, sign = (0, DIRECTIONS[desired]) if is_number else (study.outcomes.index(desired), 1)
    tried = _tried(study)
    best = (sign * mean[:, tried, goal]).argmax(axis=1)
    sure = fit.chances_of_being_highest(units, goal, sign, tried)[np.arange(units.rows), best]
    return Predictions(mean, low, high, tried[best], sure, desired, interval)


def predict(
    posterior: Posterior, units: Dataset, desired: str | None = None, interval: float = INTERVAL
) -> Predictions:
    outcomes, arms = posterior.study.outcomes, len(posterior.study.arms)
    _check(posterior.study, units, desired, interval)
    goal = None if desired is None else outcomes.index(desired)
    prior = posterior.priors.dirichlet
    kinds, place = distinct(units, posterior.predictors)
    mean = posterior.predict(kinds)
    low, high, chances = np.empty_like(mean), np.empty_like(mean), np.empty(mean.shape[:2])
    has_evidence = np.isin(np.arange(arms), _tried(posterior.study)) & np.ones(chances.shape, bool)
    likely = posterior.likely(_NEGLIGIBLE)
    batch = int(np.clip(_CELLS_AT_ONCE // (len(likely) * arms * len(outcomes)), 1, _UNITS_AT_ONCE))
    for start in range(0, kinds.rows, batch):
        progress.report(start / kinds.rows)
        rows = slice(start, start + batch)
        ordered, counted = zip(*posterior.counts(kinds.take(rows), likely), strict=True)
        weights, counts = np.array([h.posterior for h in ordered]), np.array(counted)
        low[rows], high[rows] = credible_intervals(weights, counts, prior, interval)
        if goal is not None:
            # Where an arm has no row like the unit, its prediction is the bare prior.
            has_evidence[rows] &= np.tensordot(weights, counts.any(axis=-1), 1) > 0.5
            chances[rows] = _chances(weights, counts, prior, goal, has_evidence[rows])
    if goal is None:
        return Predictions(mean[place], low[place], high[place], None, None, None, interval)
    best = np.where(has_evidence, mean[..., goal], -1).argmax(axis=1)
    sure, is_open = chances[np.arange(kinds.rows), best], has_evidence.sum(axis=1) < 2
    best[is_open], sure[is_open] = NO_BEST, np.nan
    return Predictions(
        mean[place], low[place], high[place], best[place], sure[place], desired, interval
    )


def seen_strata(study: Study, names: Sequence[str]) -> tuple[Dataset, Ints]:
    """Each configuration of these covariates that occurs; and its observed and trial rows."""
    both = stack([study.observational, study.experimental])
    strata, place = distinct(both, names)
    parts = np.split(place, [study.observational.rows])
    return strata, np.stack([np.bincount(part, minlength=strata.rows) for part in parts], axis=1)


def credible_intervals(
    weights: Floats, counts: Ints, prior: float, mass: float
) -> tuple[Floats, Floats]:
    """The axes of `counts` are hypothesis, unit, arm and outcome level."""
    levels = counts.shape[-1]
    misses = counts.sum(axis=-1, keepdims=True) - counts
    # Of two levels, one's interval is the other's mirror.
    hits, misses = (part[..., int(levels == 2) :] for part in (counts, misses))
    cells = hits[0].size
    owner = np.tile(np.arange(cells), len(weights))
    mixtures = BetaMixtures.of(
        owner, weights.repeat(cells), hits.ravel(), misses.ravel(), prior, levels
    )
    low, high = (end.reshape(hits.shape[1:]) for end in mixtures.interval(mass))
    if levels == 2:
        return np.concatenate([1 - high, low], axis=-1), np.concatenate([1 - low, high], axis=-1)
    return low, high


def _chances(
    weights: Floats, counts: Ints, prior: float, goal: int, has_evidence: NDArray[np.bool_]
) -> Floats:
    """For each unit and arm, the probability that it is the best of those that have evidence."""
    chances = np.zeros(has_evidence.shape)
    for arms in np.unique(has_evidence, axis=0):
        if arms.sum() > 1:
            units = (has_evidence == arms).all(axis=1)
            own = counts[:, units][:, :, arms]
            chances[np.ix_(units, arms)] = _chances_among(weights, own, prior, goal)
    return chances


def _chances_among(weights: Floats, counts: Ints, prior: float, goal: int) -> Floats:
    hypotheses, units, arms, levels = counts.shape
    hits = counts[..., goal].reshape(-1, arms)
    misses = counts.sum(axis=-1).reshape(-1, arms) - hits
    # Most hypotheses give most units the same few counts.
    place = np.zeros(len(hits), dtype=np.intp)
    for column in (*hits.T, *misses.T):
        keys = place * (column.max() + 1) + column
        _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    chances = np.concatenate(
        [
            chance_of_being_highest(*beta_parameters(hits[rows], misses[rows], prior, levels))
            for rows in np.array_split(first, min(len(first), 1 + len(first) * arms**2 // 20_000))
        ]
    )
    return np.tensordot(weights / weights.sum(), chances[place].reshape(hypotheses, units, arms), 1)
