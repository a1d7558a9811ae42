"""Fitting a model to a table."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from mbexplorer.api import models
from mbexplorer.api.column_plans import plan_of, sources_for
from mbexplorer.api.models import load_model
from mbexplorer.api.tables import TableOptions, TableSource
from mbexplorer.data.coding import Coded, carry_out
from mbexplorer.explain.fitting import binned_outcome_note, fit_notes
from mbexplorer.explain.provenance import shortcomings
from mbexplorer.model.fitting import (
    column_roles,
    fit_model,
    kind_to_fit,
    obstacles_to_linear,
)
from mbexplorer.model.model import Kind, Model
from mbexplorer.model.provenance import describe_obstacles

__all__ = ["FitResult", "column_roles", "describe_obstacles", "fit", "fit_rows", "fit_source"]


@dataclass(frozen=True)
class FitResult:
    """`reading` says how the table was read, and `notes` what the fit assumed and changed."""

    model: Model
    rows: int
    reading: Sequence[str]
    notes: Sequence[str]


def fit(
    model: Model | str, data: TableSource, *, kind: Kind | None = None, **table_options: Any
) -> models.Model:
    """Estimate a model's probabilities, or a linear model's coefficients, from a table.

    A variable can be fitted when it and all of its causes are measured. The fitted model gives
    no effect or sample that depends on any other variable's numbers.

    Parameters
    ----------
    model : Model or str
        A model, an example's name or a file's path. Its graph stays as it is.
    data : DataFrame or path
        Observational rows, with a column for each variable that can be fitted and for its causes.
    kind : {"categorical", "linear"}, optional
        By default the model's own. A graph with no levels or numbers of its own is fitted as linear
        if its outcome is a measurement, and every other column holds numbers or has two levels.
    **table_options
        How `data` is read: `numeric`, `categorical`, `bins`, `missing`, `keep_level`, `recode`,
        `drop_missing`, `keep_missing`, `leave_out`, `sheet`, `header`, `decimal` and `odd_rows`, as
        for `FindIMB`.

    Returns
    -------
    Model
        The same graph, with the table's levels and the maximum-likelihood probabilities, or with
        the least-squares coefficients, intercepts and noise variances.

    Warns
    -----
    UserWarning
        Of each variable that cannot be fitted, of rows that rest on fewer than 10 cases, and of
        bins or straight lines that are too crude to give the treatment's effect.

    Examples
    --------
    >>> import mbexplorer
    >>> import pandas as pd
    >>> days = pd.DataFrame({"rain": ["no", "yes"] * 20, "mud": ["no", "yes", "no", "no"] * 10})
    >>> fitted = mbexplorer.fit(mbexplorer.parse_model("rain -> mud"), days)
    >>> fitted.to_networkx().nodes["mud"]["probabilities"].tolist()
    [[1.0, 0.0], [0.5, 0.5]]
    """
    return load_model(fit_source(load_model(model), data, TableOptions(**table_options), kind))


def fit_source(
    model: Model, source: TableSource, options: TableOptions, kind: Kind | None = None
) -> Model:
    roles = column_roles(model)
    sources = sources_for(source, options, roles)
    coded = carry_out(plan_of(sources, roles, options, roles), sources)
    result = fit_rows(model, coded, kind)
    for note in (*result.reading, *result.notes, *shortcomings(result.model)):
        warnings.warn(note, stacklevel=3)
    return result.model


def fit_rows(model: Model, coded: Coded, kind: Kind | None = None) -> FitResult:
    """The fit that the page, the command and `fit` all make, once the table has been read."""
    [data] = coded.datasets
    fitted = fit_model(model.as_kind(kind or kind_to_fit(model, data)), data)
    notes = fit_notes(fitted)
    if not kind and model.outcome and (categories := obstacles_to_linear(model, data)):
        notes.append(binned_outcome_note(model.outcome, categories))
    reading = coded.number_notes if fitted.model.is_linear else coded.notes
    return FitResult(fitted.model, data.rows, reading, notes)
