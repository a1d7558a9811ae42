"""Graded borrowing for units' predictions.

In each arm, a unit's prediction is the trial population's average plus the unit's distance from
it. Each table estimates both, and each is graded by itself. So a bias that all units share is
judged with the whole trial's power, and a bias in one stratum cannot hide among the others.

Each table is fitted by itself, so a fit at one size serves every size of the other table.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from mbexplorer import limits, progress
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.borrowing.arm_means import outcome_columns
from mbexplorer.estimation.findimb.borrowing.grading import Estimate, Normals, grade
from mbexplorer.estimation.findimb.borrowing.regression import (
    Rows,
    TableFit,
    fit_table,
    stratifying,
    stratum_keys,
)
from mbexplorer.estimation.findimb.features import Features, center_and_spread
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.graph.boundaries import Members

MOST_OUTCOMES = 20
_PREDICTIONS_AT_ONCE = 4096


class Population(NamedTuple):
    """The trial's mean features, and the share of its rows in each stratum."""

    features: Floats
    strata: Ints
    shares: Floats


class Reading(NamedTuple):
    """What a table says of some units. Each array ends in the axes unit, arm and modeled level."""

    average: Floats
    average_variance: Floats
    distance: Floats
    distance_variance: Floats
    unexplained: Floats
    arm_size: Floats
    events: Floats
    size: Floats


class Ranges(NamedTuple):
    """Each array ends in the axes unit, arm and outcome level, of which a number has one."""

    mean: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, eq=False)
class Layout:
    """What the regressions of both tables have in common."""

    study: Study
    features: Features
    by: Members

    @cached_property
    def scale(self) -> tuple[float, float]:
        """A numeric outcome's center and spread."""
        tables = self.study.experimental, self.study.observational
        return center_and_spread(*(table.numbers[self.study.outcome] for table in tables))

    def rows(self, data: Dataset) -> Rows:
        return Rows(self.features.matrix(data), stratum_keys(data, self.by))

    def population(self, trial: Dataset) -> Population:
        matrix, keys = self.rows(trial)
        strata, counts = np.unique(keys, return_counts=True)
        if not trial.rows:
            return Population(np.eye(len(matrix))[0], strata, counts.astype(float))
        return Population(matrix.mean(axis=1, dtype=float), strata, counts / trial.rows)

    def fit(self, table: Dataset) -> list[list[TableFit]]:
        """By arm and modeled level. Of two levels only the last is modeled."""
        study, fits = self.study, []
        order = np.argsort(stratum_keys(table, self.by), kind="stable")
        for arm in range(len(study.arms)):
            data = table.take(order[table.codes[study.treatment][order] == arm])
            rows, outcomes = self.rows(data), outcome_columns(study, data)
            is_event = not study.has_numeric_outcome
            if not is_event:
                outcomes = (outcomes - self.scale[0]) / self.scale[1]
            modeled = outcomes[len(outcomes) == 2 :]
            fits.append(
                [fit_table(data, rows, y, is_event, self.features, self.by) for y in modeled]
            )
        return fits


def read(fits: Sequence[Sequence[TableFit]], units: Rows, population: Population) -> Reading:
    found = np.empty((len(Reading._fields), len(units.strata), len(fits), len(fits[0])))
    # A stratum's share of the population, which makes its term part of the average too.
    own_share = (units.strata[:, None] == population.strata) @ population.shares
    for arm, level in np.ndindex(found.shape[2:]):
        fit = fits[arm][level]
        model = fit.regression
        own, all_, shares = (
            model.places(units.strata),
            model.places(population.strata),
            population.shares,
        )
        average = model.slopes @ population.features + model.terms[all_] @ shares
        center = model.root @ (population.features - model.leaning[:, all_] @ shares)
        offsets = model.root @ (units.matrix - model.leaning[:, own]) - center[:, None]
        from_strata = model.term_variances[all_] @ shares**2
        from_own = model.term_variances[own] * (1 - 2 * own_share)
        parts = (
            average,
            center @ center + from_strata,
            model.slopes @ units.matrix + model.terms[own] - average,
            np.maximum(np.square(offsets).sum(axis=0) + from_strata + from_own, 1e-12),
            fit.unexplained,
            fit.sizes.sum(),
            fit.events[own],
            fit.sizes[own],
        )
        for field, part in zip(found, parts, strict=True):
            field[:, arm, level] = np.asarray(part)
    return Reading(*found)


def combine(trial: Reading, observed: Reading) -> Normals:
    """Each prediction's posterior, in log odds or in the outcome's standard deviations."""

    def graded(value: str) -> Normals:
        t, v, o, u = (
            getattr(reading, name)[..., None]
            for reading in (trial, observed)
            for name in (value, f"{value}_variance")
        )
        u = np.where(observed.arm_size[..., None] > 0, u, np.inf)
        found = grade(Estimate(t, v), Estimate(o, u))
        return Normals(*(part[..., 0, :] for part in vars(found).values()))

    is_larger = observed.arm_size > trial.arm_size
    unexplained = np.where(is_larger, observed.unexplained, trial.unexplained)
    return graded("average") + Normals.single(0 * unexplained, unexplained) + graded("distance")


def probabilities(trial: Reading, observed: Reading, mass: float | None) -> Ranges:
    """Without a `mass`, the intervals are not computed."""
    posterior = combine(trial, observed)
    # MacKay's approximation to the mean of a logistic function of a normal.
    flattened = posterior.means / np.sqrt(1 + np.pi * posterior.variances / 8)
    mean = (posterior.weights * expit(flattened)).sum(axis=-1)
    low, high = (mean, mean) if mass is None else map(expit, posterior.interval(mass))
    # As in Jeffreys' interval, what no row like the unit has shown may be impossible.
    events, size = trial.events + observed.events, trial.size + observed.size
    low, high = np.where(events == 0, 0, low), np.where(events == size, 1, high)
    if mean.shape[-1] == 1:
        pairs = (1 - mean, mean), (1 - high, low), (1 - low, high)
        mean, low, high = (np.concatenate(pair, axis=-1) for pair in pairs)
    mean = mean / mean.sum(axis=-1, keepdims=True)
    return Ranges(mean, np.minimum(low, mean), np.maximum(high, mean))


def check_outcomes(study: Study) -> None:
    if not study.has_numeric_outcome:
        what = "levels of an outcome under graded borrowing"
        limits.check_limit(len(study.outcomes), MOST_OUTCOMES, what)


@dataclass(frozen=True, eq=False)
class GradedUnits:
    layout: Layout
    population: Population
    trial: list[list[TableFit]]
    observed: list[list[TableFit]]

    @classmethod
    def of(cls, study: Study) -> "GradedUnits":
        check_outcomes(study)
        tables = study.experimental, study.observational
        larger = max(tables, key=lambda table: table.rows)
        layout = Layout(study, Features.of(study), stratifying(study, larger))
        return cls(layout, layout.population(study.experimental), *map(layout.fit, tables))

    @property
    def is_separated(self) -> bool:
        """Whether in some arm of a table the covariates tell every row's outcome."""
        return any(fit.is_separated for arm in (*self.trial, *self.observed) for fit in arm)

    def predict(self, units: Dataset) -> Floats:
        return self.ranges(units, None).mean

    def intervals(self, units: Dataset, mass: float) -> tuple[Floats, Floats]:
        return self.ranges(units, mass)[1:]

    def ranges(self, units: Dataset, mass: float | None) -> Ranges:
        parts = [self._ranges(*pair, mass) for pair in self._readings(units)]
        return Ranges(*map(np.concatenate, zip(*parts, strict=True)))

    def chances_of_being_highest(
        self, units: Dataset, level: int, sign: int = 1, arms: Ints | None = None
    ) -> Floats:
        """For each unit and each of the `arms`, or all. With a `sign` of −1, of being lowest."""
        if len(self.layout.study.outcomes) == 2 and not self.layout.study.has_numeric_outcome:
            level, sign = 0, 1 if level else -1
        found = []
        for pair in self._readings(units):
            posterior = combine(*pair)[:, :, level]
            if arms is not None:
                posterior = Normals(*(part[:, arms] for part in vars(posterior).values()))
            found.append(
                replace(posterior, means=sign * posterior.means).chances_of_being_highest()
            )
        return np.concatenate(found)

    def _readings(self, units: Dataset) -> list[tuple[Reading, Reading]]:
        batch = max(1, _PREDICTIONS_AT_ONCE // (len(self.trial) * len(self.trial[0])))
        parts = (units.take(slice(at, at + batch)) for at in range(0, max(units.rows, 1), batch))
        return [
            (read(self.trial, rows, self.population), read(self.observed, rows, self.population))
            for rows in map(self.layout.rows, parts)
        ]

    def _ranges(self, trial: Reading, observed: Reading, mass: float | None) -> Ranges:
        progress.report()
        if not self.layout.study.has_numeric_outcome:
            return probabilities(trial, observed, mass)
        posterior, (center, spread) = combine(trial, observed), self.layout.scale
        ends = (posterior.mean,) * 2 if mass is None else posterior.interval(mass)
        return Ranges(*(center + spread * part for part in (posterior.mean, *ends)))


class GrowingSamples:
    """The covariates must have levels: a number's scale would depend on the rows."""

    def __init__(self, study: Study) -> None:
        check_outcomes(study)
        features, tables = Features.of(study), (study.experimental, study.observational)

        @cache
        def strata(table: int, rows: int) -> Members:
            return stratifying(study, tables[table].head(rows))

        @cache
        def population(by: Members, rows: int) -> Population:
            return Layout(study, features, by).population(study.experimental.head(rows))

        @cache
        def fits(by: Members, table: int, rows: int) -> list[list[TableFit]]:
            return Layout(study, features, by).fit(tables[table].head(rows))

        def at(observed: int, trial: int) -> GradedUnits:
            by = strata(1, observed) if observed > trial else strata(0, trial)
            parts = population(by, trial), fits(by, 0, trial), fits(by, 1, observed)
            return GradedUnits(Layout(study, features, by), *parts)

        self.at = at

    def grid(
        self, units: Dataset, observed_sizes: Sequence[int], trial_sizes: Sequence[int], mass: float
    ) -> Floats:
        """Axes: observational size, trial size, unit, arm, outcome level, and (mean, low, high)."""
        rows, of_trial, found = {}, {}, []
        for observed in observed_sizes:
            pairs = []
            for trial in trial_sizes:
                fit = self.at(observed, trial)
                if (by := fit.layout.by) not in rows:
                    rows[by] = fit.layout.rows(units)
                if (by, trial) not in of_trial:
                    of_trial[by, trial] = read(fit.trial, rows[by], fit.population)
                pairs.append((of_trial[by, trial], read(fit.observed, rows[by], fit.population)))
            one, other = (Reading(*fields) for fields in np.moveaxis(np.array(pairs), 0, 2))
            found.append(np.stack(probabilities(one, other, mass), axis=-1))
        return np.array(found)
