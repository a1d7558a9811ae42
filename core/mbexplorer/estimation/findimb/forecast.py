"""Predictions for the strata of a study, for its trial's units, or for new units."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from mbexplorer.data.coding import unusable_rows
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset
from mbexplorer.estimation.findimb.diagnostics import extrapolated
from mbexplorer.estimation.findimb.findings import Findings, Origin
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.predictions import (
    Predictions,
    predict,
    predict_graded,
    seen_strata,
)

_SIZES = ["observational rows", "trial rows"]
_MOST_STRATA = 200


@dataclass(frozen=True, eq=False)
class Forecast:
    """Predictions for `units`, with the columns that name them for a reader.

    `source` is the table that they came from, or None for the strata of the fitted rows.
    `labels` has all its rows. `gaps` gives the covariates that a row lacks, by the row's position.
    Such a row is not among the `units`, and has no prediction. Under graded borrowing, `outside`
    says of each unit which table has no row like it.
    """

    findings: Findings
    units: Dataset
    labels: pd.DataFrame
    predictions: Predictions
    source: str | None
    reading_notes: Sequence[str] = ()
    gaps: Mapping[int, list[str]] = field(default_factory=dict)
    outside: Sequence[Mapping[str, list[str]]] = ()
    origin: Origin | None = None

    @property
    def posterior(self) -> Posterior | None:
        return self.findings.posterior

    @property
    def is_by_stratum(self) -> bool:
        """Whether the labels are each stratum's levels, and then its rows in the two tables."""
        return self.source is None and list(self.labels)[-2:] == _SIZES

    def rows(self) -> Iterator[int | None]:
        """For each row of `labels`, its position among the `units` if it has one."""
        units = iter(range(self.units.rows))
        return (None if row in self.gaps else next(units) for row in range(len(self.labels)))


def forecast_strata(
    findings: Findings, desired: str | None = None, interval: float | None = None
) -> Forecast:
    """For each stratum. Under graded borrowing, if those are many, for each unit of the trial."""
    study, names = findings.study, findings.predictors
    has_numbers = findings.is_graded and any(n in study.experimental.numbers for n in names)
    units, rows = seen_strata(study, () if has_numbers else names)
    if has_numbers or (findings.is_graded and units.rows > _MOST_STRATA):
        units, labels = study.experimental, findings.prepared.trial_labels
    else:
        named = {name: np.array(units.levels[name], object)[units.codes[name]] for name in names}
        sizes = pd.DataFrame(rows, columns=_SIZES)
        labels = pd.concat([pd.DataFrame(named, index=sizes.index), sizes], axis=1)
    return _forecast(findings, units, labels, None, desired, interval)


def _forecast(
    findings: Findings,
    units: Dataset,
    labels: pd.DataFrame,
    source: str | None,
    desired: str | None,
    interval: float | None,
) -> Forecast:
    interval = findings.interval if interval is None else interval
    if not findings.is_graded and findings.posterior:
        predictions = predict(findings.posterior, units, desired, interval)
        return Forecast(findings, units, labels, predictions, source)
    predictions = predict_graded(findings.regressions.units, units, desired, interval)
    outside = extrapolated(findings.study, units, findings.predictors)
    return Forecast(findings, units, labels, predictions, source, outside=outside)


def forecast_units(
    findings: Findings,
    frame: pd.DataFrame,
    source: str,
    desired: str | None = None,
    interval: float | None = None,
) -> Forecast:
    """Every column of the frame is kept as a label, so that an ID stays with its row."""
    unusable = unusable_rows(frame, source, *findings.reading(findings.predictors))
    gaps = unusable.gaps
    coded = findings.code(frame.iloc[complete_rows(len(frame), gaps)], source, findings.predictors)
    [units] = coded.datasets
    notes = [*coded.notes, *unusable.notes]
    labels = frame.reset_index() if frame.attrs.get("left_out") else frame  # with its row names
    forecast = _forecast(findings, units, labels, source, desired, interval)
    return replace(forecast, reading_notes=notes, gaps=gaps, origin=Origin.of(source, frame))


def complete_rows(rows: int, gaps: Mapping[int, list[str]]) -> Ints:
    return np.delete(np.arange(rows), list(gaps))
