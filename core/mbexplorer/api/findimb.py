"""FindIMB and graded borrowing on the user's tables: the job, its predictions and its files."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mbexplorer.api.column_plans import plan_of
from mbexplorer.api.tables import TableOptions, TableSource, named_frame, named_frames, texts
from mbexplorer.data.column_plan import Plan, Role
from mbexplorer.data.sources import Sources, check_has_rows, renamed
from mbexplorer.data.spelling import cell_text
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS, estimator_named
from mbexplorer.estimation.findimb.findings import (
    Findings,
    Origin,
    compare,
    fit_study,
    subgroup_columns,
    subgroups,
)
from mbexplorer.estimation.findimb.forecast import Forecast, forecast_strata, forecast_units
from mbexplorer.estimation.findimb.predictions import DIRECTIONS, INTERVAL, check_interval
from mbexplorer.estimation.findimb.preparation import prepare
from mbexplorer.estimation.findimb.screening import LaterColumnError, UnclearIndicatorError, settled
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Design, Priors
from mbexplorer.explain.cautions import study_notes
from mbexplorer.explain.columns import left_out_notes
from mbexplorer.explain.predictions import RESULT_FILES, Averages, result_tables
from mbexplorer.io.files import write_folder
from mbexplorer.io.tables.csv_writing import write_frame

__all__ = [
    "BORROWING",
    "DIRECTIONS",
    "ESTIMATORS",
    "Findings",
    "FitOptions",
    "Forecast",
    "LaterColumnError",
    "Priors",
    "UnclearIndicatorError",
    "estimator_averages",
    "findimb",
    "findimb_computed",
    "fit_frames",
    "forecast_frame",
    "forecast_table",
    "given_frames",
    "result_files",
    "save_forecast",
    "subgroup_columns",
    "subgroups",
]

BORROWING = {"graded": "Graded borrowing", "paper": "FindIMB"}


@dataclass(eq=False, repr=False)
class FitOptions(TableOptions):
    """The parameters of `FindIMB`, whose docstring describes them."""

    treatment: str
    outcome: str
    _: KW_ONLY
    borrow: str | None = "graded"
    against: object = None
    interval: float = INTERVAL
    covariates: Sequence[str] | None = None
    keep_column: Sequence[str] = ()
    omb: Sequence[str] | None = None
    average: bool = PAPER_PRIORS.average
    dirichlet: float = PAPER_PRIORS.dirichlet
    causal_prior: float = PAPER_PRIORS.causal
    trial_column: str | None = None
    trial_level: object = None


def design_of(options: FitOptions) -> Design:
    level = None if options.trial_level is None else cell_text(options.trial_level)
    omb = None if options.omb is None else tuple(texts(options.omb))
    kept = frozenset([*texts(options.covariates), *texts(options.keep_column), *(omb or ())])
    design = Design(options.treatment, options.outcome, options.trial_column, level, omb)
    return replace(design, kept=kept.difference(design.roles, texts(options.leave_out)))


def findimb(sources: Sources, plan: Plan, options: FitOptions) -> Findings:
    """FindIMB on your data, for the page, the command and the class alike.

    The page brings the plan that its user has edited, and the others make one from the options.
    """
    borrow = options.borrow or FitOptions.borrow
    if borrow not in BORROWING:
        raise InputError(f"Borrow by 'graded' or by 'paper', not by '{borrow}'.")
    is_graded, outcome = borrow == "graded", plan[options.outcome]
    is_continuous = outcome.kind == "numeric" and outcome.bins
    if is_continuous and not is_graded and outcome.name not in (options.bins or {}):
        raise InputError(
            f"The outcome '{outcome.name}' is continuous, and the paper's method needs levels. Use"
            " graded borrowing, which is the default and takes it as it is, or cut it into bins"
            " (--bins or --cuts, or bins=)."
        )
    check_interval(options.interval)
    check_has_rows(sources.frames)
    priors = Priors(options.dirichlet, options.causal_prior, options.average)
    plan, design = settled(sources, plan, design_of(options))
    return fit_study(
        prepare(sources, plan, design, needs_levels=not is_graded),
        tuple(Origin.of(name, frame) for name, frame in sources.frames.items()),
        priors,
        is_graded=is_graded,
        against=next(iter(texts(options.against)), None),
        interval=options.interval,
    )


def findimb_computed(sources: Sources, plan: Plan, options: FitOptions) -> Findings:
    """The same with nothing left to compute, for a worker process."""
    findings = findimb(sources, plan, options)
    findings.regressions.compute()
    return findings


def fit_frames(options: FitOptions, frames: Mapping[str, pd.DataFrame]) -> Findings:
    sources, design = Sources(frames), design_of(options)
    is_listed = options.covariates is not None or options.omb is not None
    named = [*texts(options.covariates), *texts(options.omb)] if is_listed else None
    kept: dict[str, Role] = dict.fromkeys(texts(options.keep_column), "covariate")
    plan = plan_of(sources, named, options, kept | design.roles)
    findings = findimb(sources, plan, options)
    warn([*left_out_notes(plan), *findings.prepared.reading_notes, *study_notes(findings)])
    return findings


def forecast_table(
    findings: Findings,
    units: TableSource | None,
    desired: object,
    interval: float | None = None,
    *,
    reading: TableOptions | None = None,
) -> Forecast:
    """For the units, or else each stratum. Without `desired` it names no best treatment."""
    level = None if desired is None else str(desired)
    if units is None:
        return forecast_strata(findings, level, interval)
    source, frame = units_frame(findings, units, reading or TableOptions())
    return forecast_units(findings, frame, source, level, interval)


def forecast_frame(
    findings: Findings, frame: pd.DataFrame, name: str, desired: str | None
) -> Forecast:
    """For a table that is read already, whose columns may be named as in either fitted one."""
    return forecast_units(findings, renamed(frame, findings.origins[-1].renamed), name, desired)


def estimator_averages(findings: Findings, names: Iterable[str]) -> Averages:
    """FindIMB's mean outcome under each treatment beside these estimators', if any are named."""
    others = [estimator_named(name) for name in dict.fromkeys(names)]
    return list(compare(findings, others)) if others else []


def result_files(forecasts: Sequence[Forecast]) -> dict[str, Callable[[], str]]:
    """The writer of each file, by its name. The CSV has the last forecast, and the report all."""
    from mbexplorer.render.findimb_report import write_report

    def as_csv(make: Callable[[], pd.DataFrame]) -> str:
        return write_frame(make())

    tables = {name: partial(as_csv, make) for name, make in result_tables(forecasts[-1]).items()}
    return {"report.html": partial(write_report, forecasts[0].findings, forecasts), **tables}


def save_forecast(forecast: Forecast, folder: Path) -> None:
    desired = forecast.predictions.desired
    strata = [forecast_table(forecast.findings, None, desired)] if forecast.source else []
    files = {name: write() for name, write in result_files([*strata, forecast]).items()}
    write_folder(folder, files, RESULT_FILES)


def units_frame(
    findings: Findings, units: TableSource, reading: TableOptions
) -> tuple[str, pd.DataFrame]:
    fitted = len(findings.origins)
    own = reading.of_table(fitted, fitted, may_predict=True)
    name, frame = named_frame(units, "the table to predict", *own)
    return name, renamed(frame, reading.rename)


def given_frames(options: FitOptions, first: TableSource, second: Any) -> dict[str, pd.DataFrame]:
    if options.trial_column is not None and np.shape(second)[1:] == (1,):
        second = np.ravel(second)
    is_table = isinstance(second, pd.DataFrame | str | os.PathLike)
    if is_table == (options.trial_column is not None):
        raise InputError(
            "Give either two tables, the observational one and the trial's, or one table"
            " and the column that tells their rows apart."
        )
    if is_table:
        both = {"the observational table": first, "the experimental table": second}
        return named_frames(both, options, may_predict=True)
    [(name, frame)] = named_frames({"the table": first}, options, may_predict=True).items()
    if second is None:
        return {name: frame}
    if np.shape(second) != (len(frame),):
        raise InputError(f"The outcomes must be one for each of the {len(frame):,} rows.")
    return {name: frame.assign(**{options.outcome: np.asarray(second)})}


def warn(notes: Iterable[str]) -> None:
    for note in notes:
        warnings.warn(note, stacklevel=4)
