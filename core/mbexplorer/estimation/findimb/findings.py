"""Both methods fitted to the user's tables, and how they move by subgroup and with the bins."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from mbexplorer.data.binning import Cuts, bin_labels, cut_points, shortened
from mbexplorer.data.coding import Coded, Levels, MissingValuesError, carry_out
from mbexplorer.data.column_plan import ColumnPlan, Plan
from mbexplorer.data.dataset import Codes, Dataset, Floats, stack
from mbexplorer.data.levels import MISSING
from mbexplorer.data.sources import Sources
from mbexplorer.errors import InputError, LimitError
from mbexplorer.estimation.findimb.borrowing.arm_means import ArmMeans, arm_means
from mbexplorer.estimation.findimb.borrowing.units import GradedUnits, check_outcomes
from mbexplorer.estimation.findimb.counts import distinct
from mbexplorer.estimation.findimb.diagnostics import (
    Diagnostics,
    SaferOmb,
    safer_omb,
    study_diagnostics,
)
from mbexplorer.estimation.findimb.effects import EstimatedEffect, EstimatedEffects, baseline
from mbexplorer.estimation.findimb.estimators import findimb
from mbexplorer.estimation.findimb.estimators.estimator import Estimator
from mbexplorer.estimation.findimb.features import Features
from mbexplorer.estimation.findimb.posterior import Posterior, find_imb
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.preparation import Prepared
from mbexplorer.estimation.findimb.study import Design, Priors, Study
from mbexplorer.graph.boundaries import Members

BIN_COUNTS = (2, 3, 4, 5)
_MOST_GROUPS = 8
_REPORTED_COVARIATES = 6
_FEWEST_IN_ARM = 5


@dataclass(frozen=True)
class Origin:
    """A table as it was read, before any row was dropped."""

    name: str
    rows: int
    sheet: str | None
    has_header: bool
    renamed: Mapping[str, str]
    decimal: str | None
    odd_rows: str | None

    @classmethod
    def of(cls, name: str, frame: pd.DataFrame) -> "Origin":
        sheet = frame.attrs["sheet"] if len(frame.attrs.get("sheets", ())) > 1 else None
        renamed = frame.attrs.get("renamed", {})
        decimal = {".": "point", ",": "comma"}.get(frame.attrs.get("decimal", ""))
        odd_rows = frame.attrs.get("odd_rows_answer")
        has_header = not {"column 1", "column 2"} <= {*frame.columns, *renamed}
        return cls(name, len(frame), sheet, has_header, renamed, decimal, odd_rows)


@dataclass(frozen=True, eq=False)
class Regressions:
    """Graded borrowing's fits. Each is computed on first use: the paper's method needs none."""

    study: Study

    @cached_property
    def arm_means(self) -> ArmMeans:
        return arm_means(self.study)

    @cached_property
    def units(self) -> GradedUnits:
        return GradedUnits.of(self.study)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        return study_diagnostics(self.study)

    @cached_property
    def past_limit(self) -> str:
        """The limit that rules them out, if any: the paper's method serves wider tables."""
        return _limit_message(Features.of, self.study)

    @cached_property
    def units_past_limit(self) -> str:
        return _limit_message(check_outcomes, self.study) or self.past_limit

    def compute(self) -> None:
        """Does all the work now, as a worker process must before it hands them back."""
        if not self.past_limit:
            _ = self.arm_means, self.diagnostics
        if not self.units_past_limit:
            _ = self.units


def _limit_message(check: Callable[[Study], object], study: Study) -> str:
    try:
        check(study)
    except LimitError as error:
        return str(error)
    return ""


@dataclass(frozen=True, eq=False)
class Findings:
    """Both methods' results. With another `against` or `prefers_graded`, the fits stay the same.

    The paper's method has no `posterior` for a numeric outcome, or if it is past the limit that
    `paper_past_limit` names.
    """

    prepared: Prepared
    regressions: Regressions
    origins: tuple[Origin, ...]
    priors: Priors
    prefers_graded: bool
    against: str
    interval: float
    posterior: Posterior | None
    paper_past_limit: str
    safer_omb: SaferOmb | None

    @property
    def study(self) -> Study:
        return self.regressions.study

    @property
    def design(self) -> Design:
        return self.prepared.design

    @property
    def plan(self) -> Plan:
        return self.prepared.plan

    @property
    def is_graded(self) -> bool:
        """Whether the predictions for units come from graded borrowing."""
        return not self.posterior or (self.prefers_graded and not self.regressions.units_past_limit)

    @property
    def has_effects(self) -> bool:
        return not self.regressions.past_limit

    @cached_property
    def effects(self) -> EstimatedEffects:
        means, randomized = self.regressions.arm_means, self.prepared.randomized
        return EstimatedEffects(
            self.study, self.against, means, self.posterior, self.interval, randomized
        )

    @property
    def as_numbers(self) -> Collection[str]:
        """The columns whose levels a prediction does not need."""
        numeric = self.study.experimental.numbers if self.is_graded else {}
        return numeric.keys() - {self.study.treatment}

    @property
    def predictors(self) -> Members:
        """The covariates that a prediction asks of a unit."""
        paper = None if self.is_graded else self.posterior
        return paper.predictors if paper else self.study.covariates

    def reading(self, columns: Sequence[str]) -> tuple[list[ColumnPlan], dict[str, Levels]]:
        """The plans by which new rows are read, and the levels that they may have."""
        plans, levels = [], dict(self.study.observational.levels)
        for name in columns:
            has_gaps = MISSING in levels[name]
            plan = replace(self.plan[name], gaps="level" if has_gaps else "refuse")
            if name in self.as_numbers:
                # Two bins take any number, where the fitted rows' own levels would not.
                plan = replace(plan, bins=(0.0,))
                levels[name] = (*bin_labels((0.0,)), *[MISSING] * has_gaps)
            plans.append(plan)
        return plans, levels

    def code(self, frame: pd.DataFrame, source: str, columns: Sequence[str]) -> Coded:
        """New rows in the fitted tables' codes."""
        plans, levels = self.reading(columns)
        if not columns:
            # The number of rows needs a column to carry it; predictions cover every arm anyway.
            blank = {self.study.treatment: np.zeros(len(frame), dtype=np.uint8)}
            return Coded([Dataset(levels, blank)], [], Plan(()))
        plan, sources = Plan(tuple(plans)), Sources({source: frame})
        try:
            return carry_out(plan, sources, known=levels, needs_levels=not self.as_numbers)
        except MissingValuesError as error:
            raise InputError(f"{error.counts} Fill them in, or remove those rows.") from None


def fit_study(
    prepared: Prepared,
    origins: tuple[Origin, ...],
    priors: Priors,
    *,
    is_graded: bool,
    against: str | None,
    interval: float,
) -> Findings:
    study, design = prepared.study, prepared.design
    if not is_graded:
        study = study.as_levels([study.outcome])
    posterior, past_limit, safer = None, "", None
    try:
        posterior = None if study.has_numeric_outcome else find_imb(study, design.omb, priors)
    except LimitError as error:
        if not is_graded:
            raise
        past_limit = str(error)
    if posterior and design.omb is None and not priors.average:
        safer = safer_omb(posterior)
    choices = priors, is_graded, baseline(study, against), interval
    return Findings(prepared, Regressions(study), origins, *choices, posterior, past_limit, safer)


def compare(findings: Findings, others: Sequence[Estimator]) -> Iterator[tuple[Estimator, Floats]]:
    """FindIMB's and then each other one's mean outcome over the trial's units. Axes: arm, level.

    They are the numbers behind an estimator's average effects, if it gives any. An arm about
    which its rows say nothing is NaN.
    """
    for estimator in dict.fromkeys([findimb.ESTIMATOR, *others]):
        if estimator.average and findings.has_effects:
            if (means := findings.effects.arm_averages(estimator.name)) is not None:
                yield estimator, means
        elif findings.posterior:
            yield estimator, _mean_prediction(findings, estimator)


def _mean_prediction(findings: Findings, estimator: Estimator) -> Floats:
    study, priors = findings.study, findings.priors
    units, place = distinct(study.experimental, study.covariates)
    fit, blind = estimator.fit(study, priors), estimator.fit(study.head(0, 0), priors)
    is_prior = np.isclose(fit.intervals(units, INTERVAL), blind.intervals(units, INTERVAL))
    means: Floats = np.average(fit.predict(units), axis=0, weights=np.bincount(place))
    means[is_prior.all(axis=(0, 1, 3))] = np.nan
    return means


@dataclass(frozen=True)
class Subgroup:
    """`effects` is None if the trial has too few of these units in some arm."""

    covariate: str
    level: str
    trial_rows: int
    effects: EstimatedEffects | None

    @property
    def title(self) -> str:
        return f"{self.covariate}: {self.level}"

    def graded(self, treatment: str, level: str | None) -> EstimatedEffect | None:
        return self.effects.by_method(treatment, level)["graded"] if self.effects else None


def subgroup_columns(findings: Findings) -> list[str]:
    """The covariates that give a few subgroups. The OMB's come first."""
    study, omb = findings.study, findings.posterior.omb if findings.posterior else ()
    trial = study.experimental
    names = [
        name
        for name in study.covariates
        if len(np.unique(trial.numbers.get(name, trial.codes[name]))) > 1
        if name in trial.numbers or len(trial.seen(name)) <= _MOST_GROUPS
    ]
    return sorted(names, key=lambda name: name not in omb)


def subgroups(findings: Findings, name: str) -> list[Subgroup]:
    """Each is a study of its own, so it borrows only from the records that are like it."""
    study = findings.study
    tables, is_number = (
        (study.observational, study.experimental),
        name in study.experimental.numbers,
    )
    kept = [other for other in study.experimental.names if other != name or is_number]
    labels, codes = study.experimental.levels[name], [table.codes[name] for table in tables]
    if is_number:
        # A number's planned bins follow both tables, and may leave the trial in just one.
        with suppress(InputError):
            cuts = shortened(cut_points(tables[1].numbers[name], 3, name), tables[1].numbers[name])
            labels = (*bin_labels(cuts), MISSING)
            codes = [_binned(table.numbers[name], cuts) for table in tables]
    tried = np.unique(study.experimental.codes[study.treatment])
    found = []
    for code in np.unique(codes[1]):
        observed, trial = (
            table.take(own == code).select(kept) for table, own in zip(tables, codes, strict=True)
        )
        sizes = np.bincount(trial.codes[study.treatment], minlength=len(study.arms))[tried]
        is_enough = sizes.min() >= _FEWEST_IN_ARM
        part = replace(study, observational=observed, experimental=trial)
        effects = (
            EstimatedEffects.of(part, findings.against, None, findings.interval)
            if is_enough
            else None
        )
        found.append(Subgroup(name, labels[code], trial.rows, effects))
    return found


def _binned(numbers: Floats, cuts: Cuts) -> Codes:
    """A missing number has the code after the last bin."""
    return np.asarray(np.searchsorted(cuts, numbers) + np.isnan(numbers), dtype=np.uint8)


def leading_subgroups(findings: Findings) -> list[Subgroup]:
    names = subgroup_columns(findings)[:_REPORTED_COVARIATES]
    return [group for name in names for group in subgroups(findings, name)]


@dataclass(frozen=True)
class Binning:
    """FindIMB with `count` bins, or with None as planned. `effects` is None for a recut outcome."""

    count: int | None
    pooling: float
    omb: tuple[str, ...]
    effects: EstimatedEffects | None


def binnings(findings: Findings) -> Iterator[Binning]:
    """FindIMB as planned, and with each binned column cut anew into equally full bins.

    The outcome is cut anew only in runs of its own, since that changes what an effect means.
    """
    if not (
        findings.posterior and findings.prepared.measured and findings.study.observational.rows
    ):
        return
    study, measured = findings.study, findings.prepared.measured
    yield Binning(None, findings.posterior.pooling, findings.posterior.omb, findings.effects)
    covariates = [name for name in measured if name != study.outcome]
    runs = [covariates] * bool(covariates) + [list(measured)] * (study.outcome in measured)
    for names in runs:
        for count in BIN_COUNTS:
            try:
                recut = _recut(findings, names, count)
                posterior = find_imb(recut, findings.design.omb, findings.priors)
            except InputError:
                continue
            effects = (
                None if study.outcome in names else replace(findings.effects, posterior=posterior)
            )
            yield Binning(count, posterior.pooling, posterior.omb, effects)


def _recut(findings: Findings, names: list[str], count: int) -> Study:
    study = findings.study
    both = stack([study.observational, study.experimental])
    levels, codes = dict(both.levels), dict(both.codes)
    for name in names:
        numbers = np.concatenate(findings.prepared.measured[name])
        cuts = cut_points(numbers, count, name)
        codes[name] = _binned(numbers, cuts)
        levels[name] = (*bin_labels(cuts), *[MISSING] * bool(np.isnan(numbers).any()))
    both, split = Dataset(levels, codes), study.observational.rows
    return replace(
        study, observational=both.head(split), experimental=both.take(slice(split, None))
    )
