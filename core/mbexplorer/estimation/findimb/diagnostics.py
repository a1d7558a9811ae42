"""What limits a study: how far its two tables overlap, its arms, and more unknowns than rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mbexplorer.data.counting import Stratifier
from mbexplorer.data.dataset import Dataset
from mbexplorer.discovery.select import boundary_of
from mbexplorer.estimation.findimb.borrowing.arm_means import ROWS_PER_TERM
from mbexplorer.estimation.findimb.features import MOST_REGRESSORS, Features, center_and_spread
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.graph.boundaries import Members

# A standardized difference from which two groups are commonly called unlike (Stuart 2010).
UNLIKE = 0.25
_TINY_ARM = 20
_NOTABLY_OUTSIDE = 0.05
_ROWS_PER_STRATUM = 10
_ROWS_PER_CANDIDATE = 10


@dataclass(frozen=True)
class NumberSummary:
    mean: float
    low: float
    high: float


@dataclass(frozen=True)
class LevelShare:
    level: str
    share: float


ColumnSummary = NumberSummary | LevelShare | None


@dataclass(frozen=True)
class Overlap:
    """`trial` and `records` sum the covariate up in each table, or are None if it is all missing.

    `difference` is of the means, in standard deviations; for levels, of the one that differs most.
    `trial_outside` is the share of the trial's rows outside the records' range or levels.
    """

    covariate: str
    trial: ColumnSummary
    records: ColumnSummary
    difference: float
    trial_outside: float
    records_outside: float


@dataclass(frozen=True)
class Diagnostics:
    """What makes the average effects rough. Each list is empty if there is no such fault."""

    overlaps: list[Overlap]
    # The table, the arm and its number of rows.
    tiny_arms: list[tuple[str, str, int]]
    slopes: int
    smallest_arm: int
    # How many covariates the regressions use, if they had to choose.
    regressors: int | None
    arms_with_one_outcome: list[str]
    separating: list[str]
    unlike: list[str]
    outside: list[Overlap]

    @property
    def are_slopes_shrunk(self) -> bool:
        return self.smallest_arm < ROWS_PER_TERM * self.slopes


def study_diagnostics(study: Study) -> Diagnostics:
    sizes, features, found = arm_sizes(study), Features.of(study), overlaps(study)
    trial, outcome = study.experimental, study.outcome
    values = trial.numbers.get(outcome, trial.codes[outcome])
    arms = {arm: trial.codes[study.treatment] == code for code, arm in enumerate(study.arms)}
    uniform = [arm for arm, rows in arms.items() if rows.sum() > 1 and not np.ptp(values[rows])]
    candidates = () if uniform or study.has_numeric_outcome else study.covariates
    # In a small table, chance alone makes large differences.
    chance = 3.5 * np.sqrt((1 / np.maximum(sizes.sum(), 1)).sum())
    return Diagnostics(
        found,
        [
            (str(table), str(arm), size)
            for table in sizes
            for arm, size in sizes[table].items()
            if 0 < size < _TINY_ARM
        ],
        features.terms,
        sizes["trial"][sizes["trial"] > 0].min(),
        len(set(features.owners)) if len(study.covariates) > MOST_REGRESSORS else None,
        uniform,
        [name for name in candidates if _separates(trial, name, outcome)],
        [each.covariate for each in found if abs(each.difference) > max(UNLIKE, chance)],
        [each for each in found if each.trial_outside > _NOTABLY_OUTSIDE],
    )


def _separates(data: Dataset, name: str, outcome: str) -> bool:
    """Whether each level has one outcome, or each outcome its own range of numbers."""
    outcomes = data.codes[outcome]
    values = data.numbers.get(name, data.codes[name])
    order = np.argsort(values, kind="stable")
    changes, ties = np.diff(outcomes[order]) != 0, np.diff(values[order]) == 0
    if (changes & ties).any() or not changes.any() or data.rows < _TINY_ARM:
        return False
    if name in data.numbers:
        return bool(changes.sum() < len(np.unique(outcomes)))
    return bool(len(np.unique(values)) * ROWS_PER_TERM <= data.rows)


@dataclass(frozen=True)
class SaferOmb:
    """A smaller set in place of the OMB. `strata` are the OMB's, if they are why it is doubted."""

    members: Members
    strata: int | None


def safer_omb(posterior: Posterior) -> SaferOmb | None:
    """`select`'s boundary, if the OMB is more than the rows can support."""
    study, omb = posterior.study, posterior.omb
    # The OMB is a set of columns with levels, so its rival is too.
    records = study.as_levels(study.covariates).observational
    strata = Stratifier(records).strata(omb).packed().size
    is_sparse = strata * _ROWS_PER_STRATUM > records.rows
    # Among very many covariates some fit by chance, even where the strata stay full.
    is_wide = len(study.covariates) * _ROWS_PER_CANDIDATE > records.rows
    if len(omb) < 2 or not (is_sparse or is_wide):
        return None
    members = tuple(sorted({study.treatment, *boundary_of(records, study.outcome)}))
    return SaferOmb(members, strata if is_sparse else None) if len(members) < len(omb) else None


def outside(units: Dataset, table: Dataset, name: str) -> NDArray[np.bool_]:
    """Which units have a number beyond the table's range, or a level that it lacks."""
    if name not in table.numbers:
        seen = np.bincount(table.codes[name], minlength=len(table.levels[name]))
        return np.asarray(seen[units.codes[name]] == 0)
    known, numbers = table.numbers[name], units.numbers[name]
    low, high = np.nanmin(known, initial=np.inf), np.nanmax(known, initial=-np.inf)
    return np.asarray((numbers < low) | (numbers > high))


def extrapolated(study: Study, units: Dataset, names: Sequence[str]) -> list[dict[str, list[str]]]:
    """For each unit, the tables that have no row like it, with the covariates in which."""
    found: list[dict[str, list[str]]] = [{} for _ in range(units.rows)]
    for title, table in (("trial", study.experimental), ("records", study.observational)):
        for name in names if table.rows else ():
            for unit in np.flatnonzero(outside(units, table, name)).tolist():
                found[unit].setdefault(title, []).append(name)
    return found


def overlaps(study: Study) -> list[Overlap]:
    """The covariates that differ most come first. With no observational rows there are none."""
    trial, records = study.experimental, study.observational
    found = [
        Overlap(
            name,
            *(_numbers if name in trial.numbers else _levels)(trial, records, name),
            float(outside(trial, records, name).mean()),
            float(outside(records, trial, name).mean()),
        )
        for name in (study.covariates if records.rows else ())
    ]
    return sorted(found, key=lambda overlap: -abs(overlap.difference))


def arm_sizes(study: Study) -> pd.DataFrame:
    """The rows of each table, with a row for each treatment."""
    tables = {"trial": study.experimental, "records": study.observational}
    sizes = {
        title: np.bincount(table.codes[study.treatment], minlength=len(study.arms))
        for title, table in tables.items()
    }
    return pd.DataFrame(sizes, index=list(study.arms))


def _numbers(
    trial: Dataset, records: Dataset, name: str
) -> tuple[ColumnSummary, ColumnSummary, float]:
    summaries: list[ColumnSummary] = []
    means, spreads = [], []
    for table in (trial, records):
        values = table.numbers[name][~np.isnan(table.numbers[name])]
        if not values.size:
            summaries.append(None)
            continue
        mean, spread = center_and_spread(values)
        summaries.append(NumberSummary(mean, values.min(), values.max()))
        means.append(mean)
        spreads.append(spread if values.min() < values.max() else 0)
    pooled = float(np.hypot.reduce(spreads)) / np.sqrt(2) if len(means) == 2 else 0
    return summaries[0], summaries[1], float((means[0] - means[1]) / pooled) if pooled else 0.0


def _levels(
    trial: Dataset, records: Dataset, name: str
) -> tuple[ColumnSummary, ColumnSummary, float]:
    levels = trial.levels[name]
    one, other = (
        np.bincount(t.codes[name], minlength=len(levels)) / t.rows for t in (trial, records)
    )
    spread = np.sqrt((one * (1 - one) + other * (1 - other)) / 2)
    differences = (one - other) / np.maximum(spread, 0.05)
    at = 1 if len(levels) == 2 else int(np.abs(differences).argmax())
    summaries = [LevelShare(levels[at], shares[at]) for shares in (one, other)]
    return summaries[0], summaries[1], float(differences[at])
