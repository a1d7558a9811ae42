"""FindIMB as a scikit-learn classifier. It is imported on use, since scikit-learn is slow."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Self, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn import exceptions
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import r2_score

from mbexplorer import limits
from mbexplorer.api.findimb import (
    FitOptions,
    fit_frames,
    forecast_table,
    given_frames,
    units_frame,
    warn,
)
from mbexplorer.api.tables import TableSource
from mbexplorer.data.binning import Cuts
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.findings import Findings
from mbexplorer.estimation.findimb.posterior import Hypothesis
from mbexplorer.explain.cautions import column_warnings, effect_cautions
from mbexplorer.explain.findimb import Conclusion
from mbexplorer.explain.predictions import forecast_notes, predictions_frame
from mbexplorer.graph.mixed import unknown_name

T = TypeVar("T")
__all__ = ["FindIMB", "NotFittedError"]


def outcome_codes(findings: Findings, outcomes: NDArray[Any]) -> NDArray[np.intp]:
    """A class that no fitted row has is -1, since a fold may lack a rare one."""
    name, levels = findings.study.outcome, findings.study.outcomes

    def coded(values: Any) -> NDArray[np.intp]:
        frame = pd.DataFrame({name: values})
        [data] = findings.code(frame, "the outcomes", [name]).datasets
        return data.codes[name].astype(np.intp)

    def code_of(value: object) -> int:
        try:
            return levels.index(value) if value in levels else int(coded([value])[0])
        except InputError:
            return -1

    try:
        return coded(outcomes)
    except InputError:
        place, values = pd.factorize(outcomes)
        if place.min() < 0 or len(values) > limits.LEVELS:
            raise
        codes = np.array([code_of(value) for value in values], dtype=np.intp)
        if codes.max() < 0:
            raise
    unknown = (str(value) for value in values[codes < 0])
    warn(f"No fitted row has the outcome '{text}'. It counts as a miss." for text in unknown)
    return codes[place]


def as_given(findings: Findings, name: str, frames: Iterable[pd.DataFrame]) -> NDArray[Any]:
    """The column's levels: numbers or booleans if the frames held those, and else text."""
    levels = findings.study.observational.levels[name]
    values = (value for frame in frames if name in frame for value in frame[name].unique())
    given = {str(v).removesuffix(".0"): v for v in values if isinstance(v, Real | np.bool_)}
    if given.keys() >= set(levels):
        return np.array([given[level] for level in levels])
    return np.array(levels, dtype=object)


class NotFittedError(InputError, exceptions.NotFittedError):  # type: ignore[misc]
    """Both our error and scikit-learn's, so that code may catch either."""


class Predicting(FitOptions):
    findings_: Findings
    classes_: NDArray[Any]
    _level_of_class: NDArray[np.intp]

    def predict_proba(
        self, units: TableSource | None = None, do: object = None, *, X: TableSource | None = None
    ) -> Floats:
        """Each unit's probability of each outcome under a treatment.

        Parameters
        ----------
        units, or X : DataFrame or path
            A row for each unit, such as a patient. Columns are found by name.
        do : optional
            The treatment to give to all. By default, each gets the one in its own row.

        Returns
        -------
        ndarray
            A row for each unit, and a column for each of `classes_`.
        """
        if self._findings.study.has_numeric_outcome:
            raise InputError(f"'{self.outcome}' is a number, so it has no classes. Use predict.")
        return self._expected(either(units, X, "X"), do)[:, self._level_of_class]

    def predict(
        self, units: TableSource | None = None, do: object = None, *, X: TableSource | None = None
    ) -> NDArray[Any]:
        """Each unit's most probable outcome. The parameters are those of `predict_proba`.

        Returns
        -------
        ndarray
            One of `classes_` for each unit. For a numeric outcome, its expected value.
        """
        if self._findings.study.has_numeric_outcome:
            return self._expected(either(units, X, "X"), do)[:, 0]
        likeliest = self.predict_proba(units, do, X=X).argmax(axis=1)
        classes: NDArray[Any] = self.classes_[likeliest]
        return classes

    def score(
        self,
        units: TableSource | None = None,
        outcomes: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        *,
        X: TableSource | None = None,
        y: ArrayLike | None = None,
    ) -> float:
        """The accuracy of `predict`.

        Parameters
        ----------
        units, or X : DataFrame or path
            A row for each unit, with the treatment that it got.
        outcomes, or y : array-like
            Each unit's outcome. They are read as in `fit`, so 1 and "1" are the same class.
        sample_weight : array-like, optional
            Each unit's weight.

        Returns
        -------
        float
            The share of the units whose outcome is predicted rightly. For a numeric outcome, R².
        """
        expected = self._expected(either(units, X, "X"), None)
        given = np.asarray(either(outcomes, y, "y"))
        if given.shape not in ((len(expected),), (len(expected), 1)):
            raise InputError(f"The outcomes must be one for each of the {len(expected):,} rows.")
        if self._findings.study.has_numeric_outcome:
            return float(r2_score(given.ravel(), expected[:, 0], sample_weight=sample_weight))
        likeliest = expected[:, self._level_of_class].argmax(axis=1)
        is_right = self._level_of_class[likeliest] == outcome_codes(self._findings, given.ravel())
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        return float(np.average(is_right, weights=weights))

    @property
    def _findings(self) -> Findings:
        if not hasattr(self, "findings_"):
            raise NotFittedError("This FindIMB is not fitted yet. Call fit first.")
        return self.findings_

    def _expected(self, units: TableSource, do: object) -> Floats:
        """For each unit under its treatment: each level's probability, or a number's mean."""
        findings = self._findings
        source, frame = units_frame(findings, units, self)
        if do is not None:
            frame = frame.assign(**{self.treatment: str(do)})
        coded = findings.code(frame, source, [self.treatment, *findings.predictors])
        warn(coded.notes)
        [rows] = coded.datasets
        fit = (
            findings.posterior
            if findings.posterior and not findings.is_graded
            else findings.regressions.units
        )
        own_arm: Floats = fit.predict(rows)[np.arange(rows.rows), rows.codes[self.treatment]]
        return own_arm


def either(ours: T | None, theirs: T | None, name: str) -> T:
    """An argument that may be passed by our name for it or by scikit-learn's."""
    if ours is not None and theirs is not None:
        raise TypeError(f"The argument {name} was given twice.")
    if (given := theirs if ours is None else ours) is None:
        raise TypeError(f"The argument {name} is missing.")
    return given


class FindIMB(Predicting, ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Learns P(outcome | do(treatment), covariates) from a trial and observational rows.

    It weighs hypotheses about which covariates predict the outcome once the treatment is set
    (the interventional Markov boundary, or IMB), and about whether the observational rows may be
    pooled with the trial's. That is the paper's method. Predictions are by graded borrowing, which
    is more cautious. Anything that was changed in reading the tables is reported as a warning.

    Parameters
    ----------
    treatment, outcome : str
        The column that the trial randomized, and the column to predict.
    borrow : {"graded", "paper"}
        Whether predictions come from graded borrowing (see docs/borrowing.md), which takes numeric
        covariates and outcomes as they are, or from the paper's method.
    against : optional
        The treatment that `effects_` sets the others against. By default, the one that is named
        like a control, such as "placebo", or else the trial's first level.
    interval : float
        The probability that each interval holds.
    covariates : sequence of str, optional
        Columns that were measured before the treatment. By default, all other shared columns
        except IDs, dates, free text and those that differ between the trial's arms.
    leave_out, keep_column : sequence of str
        Columns that are not covariates, and columns that are though they do not look so.
    rename : mapping, optional
        New names for columns, so that those of the two tables match.
    omb : sequence of str, optional
        Fixes the observational Markov boundary (OMB) instead of learning it.
    average : bool
        Averages over all possible OMBs (the paper's Eq. 6) instead of committing to one (Eq. 7).
    dirichlet : float
        The prior count of each outcome in each stratum.
    causal_prior : float
        The prior weight of a causal hypothesis. Each other hypothesis has 1 minus it.
    bins : mapping, optional
        For each numeric column to cut, a number of equally full bins or the cut points.
    drop_missing, keep_missing : bool
        Drops rows with a missing value, or makes a covariate's missing values a level.
        `keep_missing` may also name the covariates to do that for.
    numeric, categorical : sequence of str
        Columns of measurements, and columns whose values are levels. By default the cells decide.
    missing : sequence
        Values that mean "missing" in any column, such as -99.
    keep_level : mapping, optional
        For a column, the marks such as "NA" or codes such as 999 that are real values of it.
    recode : mapping, optional
        For a column, a mapping from old values to new ones, which renames, merges or matches them.
    sheet : str or sequence of str, optional
        The sheet to read from a workbook, or one for each table, and then one for the units.
    header : bool
        Whether a file's first row names its columns. If not, they are "column 1" and so on.
    decimal : {"point", "comma"} or sequence, optional
        The decimal separator, where 1,234 leaves it open. One for all tables, or one for each.
    odd_rows : {"skip", "keep"} or sequence, optional
        What to do with rows that may be units or totals. One answer for all tables, or for each.
    trial_column, trial_level : optional
        For one table with both kinds of row: the column that tells them apart, and what it
        holds in a trial row, which may be "" for an empty cell.

    Attributes
    ----------
    effects_ : DataFrame
        Average effects with their intervals, by the trial alone, the observational rows alone,
        FindIMB and graded borrowing.
    differences_ : DataFrame
        The plain differences between the trial's arms, adjusted for nothing.
    omb_ : tuple of str
        The OMB, with the treatment in it. For a numeric outcome the paper's method is not run, and
        this and the next three are None or empty.
    hypotheses_ : tuple of Hypothesis
        The most probable comes first.
    pooling_ : float
        The probability that the observational rows may be pooled with the trial's.
    inclusion_ : dict
        Each covariate's probability of being in the IMB.
    classes_, treatments_ : ndarray
        The levels of the outcome, sorted as scikit-learn sorts them, and those of the treatment.
    cuts_ : mapping
        The cut points of each binned column.
    feature_names_in_, n_features_in_
        The first table's columns other than the outcome, and their number.

    Examples
    --------
    >>> from mbexplorer import FindIMB, sample
    >>> records = sample("confounder", 5000)
    >>> trial = sample("confounder", 200, randomize="X")
    >>> fitted = FindIMB("X", "Y").fit(records, trial)
    >>> fitted.omb_
    ('X', 'Z')
    >>> fitted.pooling_ > 0.9
    True
    >>> fitted.predict_proba(trial.head(3), do=1).shape
    (3, 2)
    >>> list(fitted.effects_.query("outcome == '1'")["method"])
    ['trial', 'observational', 'findimb', 'graded']
    """

    omb_: tuple[str, ...] | None
    hypotheses_: tuple[Hypothesis, ...]
    pooling_: float | None
    inclusion_: dict[str, float]
    cuts_: Mapping[str, Cuts]
    treatments_: NDArray[Any]
    feature_names_in_: NDArray[Any]
    n_features_in_: int

    def set_params(self, **params: Any) -> Self:
        """As in scikit-learn, but an unknown name is an `InputError`."""
        known = self.get_params()
        for name in params:
            if name not in known:
                raise unknown_name(name, known, "parameter")
        super().set_params(**params)
        return self

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = False
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags

    def fit(
        self,
        observational: TableSource | None = None,
        experimental: TableSource | ArrayLike | None = None,
        *,
        X: TableSource | None = None,
        y: ArrayLike | None = None,
    ) -> Self:
        """Weighs the hypotheses on two tables, or with `trial_column` on one.

        Parameters
        ----------
        observational : DataFrame or path
            The observational rows. With `trial_column`, the table with both kinds of row.
        experimental : DataFrame, path or array-like, optional
            The trial's rows. With `trial_column`, each row's outcome, if the table lacks it.
        X, y
            scikit-learn's names for the same two arguments.

        Returns
        -------
        FindIMB
            This estimator, fitted.
        """
        second = None if experimental is None and y is None else either(experimental, y, "y")
        frames = given_frames(self, either(observational, X, "X"), second)
        self.findings_ = findings = fit_frames(self, frames)
        self.omb_, self.hypotheses_, self.pooling_, self.inclusion_ = None, (), None, {}
        if posterior := findings.posterior:
            self.omb_, self.hypotheses_ = posterior.omb, posterior.hypotheses
            self.pooling_, self.inclusion_ = posterior.pooling, posterior.inclusion
        warn(column_warnings(findings))
        if findings.is_graded:
            warn(effect_cautions(findings))
        self.cuts_ = findings.prepared.cuts
        self.treatments_ = as_given(findings, self.treatment, frames.values())
        # scikit-learn's metrics assume this order, in which "Yes" comes before "no".
        is_number = findings.study.has_numeric_outcome
        classes = np.array([]) if is_number else as_given(findings, self.outcome, frames.values())
        self.classes_, self._level_of_class = np.unique(classes, return_index=True)
        names = [str(name) for name in next(iter(frames.values())) if name != self.outcome]
        self.feature_names_in_, self.n_features_in_ = np.array(names, dtype=object), len(names)
        return self

    @property
    def effects_(self) -> pd.DataFrame:
        """A method has no row for a treatment that its rows lack. It is computed on first use."""
        return self._findings.effects.to_frame()

    @property
    def differences_(self) -> pd.DataFrame:
        """It has the columns of `effects_`, and "plain" as the method."""
        return pd.DataFrame([effect.record() for effect in self._findings.effects.differences()])

    def conclusion(self, desired: object = None) -> str:
        """What the average effects say, and what the data cannot show.

        Parameters
        ----------
        desired : optional
            The outcome to aim for; for a number, "higher" or "lower". Without it, no treatment is
            called better.

        Returns
        -------
        str
            A few sentences, each on a line.
        """
        found = Conclusion(self._findings.effects, None if desired is None else str(desired))
        lead = [found.sentence, *column_warnings(self._findings), found.plain_sentence]
        return "\n".join([*lead, *found.remarks, *effect_cautions(self._findings)])

    def predict_table(
        self,
        units: TableSource | None = None,
        desired: object = None,
        interval: float | None = None,
    ) -> pd.DataFrame:
        """The probabilities under every treatment, their intervals, and the best treatment.

        Parameters
        ----------
        units : DataFrame or path, optional
            By default, each stratum: each combination of covariates that the fitted rows hold.
            If a covariate is numeric or the strata are very many, each of the trial's rows.
        desired : optional
            The outcome that the best treatment makes most probable. For a numeric outcome it is
            "higher" or "lower". Without it, the table names no best treatment.
        interval : float, optional
            The probability that a credible interval holds, if it is not the estimator's own.

        Returns
        -------
        DataFrame
            The units' own columns and then the predictions, which are NaN for a unit that lacks
            a covariate that they need.
        """
        forecast = forecast_table(self._findings, units, desired, interval, reading=self)
        warn(forecast_notes(forecast))
        return predictions_frame(forecast)

    def report(self, units: TableSource | None = None, desired: object = None) -> str:
        """The results and the settings, for a reader.

        Parameters
        ----------
        units : DataFrame or path, optional
            Units to predict for, after the strata.
        desired : optional
            The outcome to aim for. Without it, the report names no best treatment.

        Returns
        -------
        str
            A stand-alone HTML page.
        """
        from mbexplorer.render.findimb_report import write_report

        tables = [None] if units is None else [None, units]
        forecasts = [
            forecast_table(self._findings, table, desired, reading=self) for table in tables
        ]
        warn(forecast_notes(forecasts[-1]))
        return write_report(self._findings, forecasts)
