"""From the user's tables and their column plan to a study."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from mbexplorer.data.binning import Cuts
from mbexplorer.data.coding import carry_out
from mbexplorer.data.column_plan import ColumnPlan, Plan
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.data.proposal import LOOKS_LIKE_ID, is_named_id
from mbexplorer.data.roles import indicator_counts
from mbexplorer.data.sources import Sources
from mbexplorer.data.spelling import (
    UnmatchedLevelsError,
    as_number,
    cell_text,
    likely_matches,
    loose,
)
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.double_counting import (
    check_distinct_ids,
    check_distinct_rows,
    check_one_row_each,
)
from mbexplorer.estimation.findimb.screening import trial_rows
from mbexplorer.estimation.findimb.study import Design, Study
from mbexplorer.wording import listing

ROW = "Row"


@dataclass(frozen=True, eq=False)
class Prepared:
    """`sources` name the observational table and the trial's."""

    study: Study
    design: Design
    sources: tuple[str, str]
    plan: Plan
    reading_notes: Sequence[str]
    # With one table, the values of its trial column that were taken as observational.
    observational_levels: Sequence[str]
    # The numbers behind each column that has bins: the observational rows', then the trial's.
    measured: Mapping[str, tuple[Floats, Floats]]
    # The trial's rows as its file has them: their numbers, their ID if any, and the covariates.
    trial_labels: pd.DataFrame
    # The treatment and the outcome in all the trial's rows, also those that lack a covariate.
    randomized: Dataset

    @property
    def cuts(self) -> Mapping[str, Cuts]:
        return self.plan.cuts


def prepare(sources: Sources, plan: Plan, design: Design, *, needs_levels: bool) -> Prepared:
    """`sources` are the observational table and then the trial's, or one table with both."""
    coded = carry_out(plan, sources, needs_levels=needs_levels)
    tables = [table.unbinned(table.names) for table in coded.datasets]
    rows = [_complete_rows(sources, plan, table) for table in range(len(tables))]
    first, last = next(iter(sources.frames)), next(reversed(list(sources.frames)))
    others: list[str] = []
    if (indicator := design.trial_column) is None:
        names = first, last
    else:
        in_trial = trial_rows(sources, plan, design)[rows[0]]
        both = tables[0].select([name for name in tables[0].names if name != indicator])
        tables, rows = (
            [both.take(~in_trial), both.take(in_trial)],
            [rows[0][~in_trial], rows[0][in_trial]],
        )
        trial_rows_have = f"{indicator} = {design.trial_level}"
        names = f"{first} (the other rows)", f"{first} (the rows with {trial_rows_have})"
        levels = indicator_counts(sources.cells(indicator), plan[indicator])
        others = [level for level in levels if level != design.trial_level]
    observed, trial = tables
    measured = {
        name: (observed.numbers[name], trial.numbers[name])
        for name in coded.plan.cuts
        if name != design.treatment
    }
    study = Study(observed, trial, design.treatment, design.outcome).as_levels(coded.binned[0])
    gapped = [c.name for c in plan.used if c.gaps == "drop" and _has_gaps(sources, c)]
    _check(study, names, gapped)
    check_distinct_rows(study)
    ids = [_ids(sources.frames[source], plan) for source in (first, last)]
    for source, own_rows in zip((first, last), rows, strict=True):
        check_one_row_each(sources.frames[source], own_rows, source)
    _check_ids(study, ids, rows)
    typed = {name: sources.series(name)[-1] for name in study.covariates}
    # A column that only counts the rows says no more than their numbers.
    named = sorted(
        ids[1].items(), key=lambda pair: _as_text(pair[1].head(3)).tolist() == list("123")
    )
    labels = _labels(dict(named[:1]) | typed, rows[1])
    randomized = _randomized(sources, coded.plan, design, study)
    return Prepared(
        study, design, names, coded.plan, coded.notes, others, measured, labels, randomized
    )


def _randomized(sources: Sources, plan: Plan, design: Design, study: Study) -> Dataset:
    kept = study.experimental.select([design.treatment, design.outcome])
    if all(column.gaps != "drop" for column in plan.used if column.role == "covariate"):
        return kept
    leading = Plan(tuple(plan[name] for name in design.roles))
    every = carry_out(leading, sources).datasets[-1]
    in_trial = trial_rows(sources, plan, design)[_complete_rows(sources, leading, -1)]
    codes = {}
    for name in kept.names:
        code_of = {level: code for code, level in enumerate(kept.levels[name])}
        # A number keeps its value, and needs no level.
        unknown = 0 if name in kept.numbers else -1
        known = np.array([code_of.get(level, unknown) for level in every.levels[name]])
        codes[name] = known[every.codes[name]]
        in_trial &= codes[name] >= 0
    numbers = {name: every.numbers[name] for name in kept.numbers}
    return Dataset(kept.levels, {n: c.astype(np.uint8) for n, c in codes.items()}, numbers).take(
        in_trial
    )


def _complete_rows(sources: Sources, plan: Plan, table: int) -> Ints:
    """The places in its table of the rows that were not dropped."""
    is_kept = np.ones(len(list(sources.frames.values())[table]), dtype=bool)
    for column in plan.used:
        part = sources.cells(column.name).parts[table]
        if column.gaps == "drop" and part.gaps(column):
            is_kept &= ~part.blank(column)
    return np.flatnonzero(is_kept)


def _ids(frame: pd.DataFrame, plan: Plan) -> dict[str, "pd.Series[Any]"]:
    """The table's columns that name its rows. Row names come last."""
    reasons = {loose(c.name): c.reason for c in plan.columns if c.role == "out"}
    ids = {
        str(label).strip(): column
        for label, column in frame.items()
        if loose(label) in reasons
        if reasons[loose(label)] == LOOKS_LIKE_ID or is_named_id(str(label), or_number=True)
        # The ID of a site or a family stands for many rows.
        if column.nunique() > len(column) / 2
    }
    if frame.attrs.get("left_out"):
        ids[str(frame.index.name or "Name")] = frame.index.to_series()
    return ids


def _check_ids(
    study: Study, ids: Sequence[Mapping[str, "pd.Series[Any]"]], rows: Sequence[Ints]
) -> None:
    of_records = {loose(name): column for name, column in ids[0].items()}
    for name, of_trial in ids[1].items():
        if loose(name) in of_records:
            pair = of_records[loose(name)].iloc[rows[0]], of_trial.iloc[rows[1]]
            check_distinct_ids(study, name, *map(_as_text, pair))


def _as_text(column: "pd.Series[Any]") -> "pd.Series[str]":
    return (
        column.astype(object).map(cell_text, na_action="ignore").fillna("").astype(str).str.strip()
    )


def _labels(columns: Mapping[str, "pd.Series[Any]"], rows: Ints) -> pd.DataFrame:
    labels = pd.DataFrame(
        {name: column.iloc[rows].array for name, column in columns.items()}, range(len(rows))
    )
    labels.insert(0, ROW, pd.Series(rows + 1), allow_duplicates=True)
    return labels


def _has_gaps(sources: Sources, column: ColumnPlan) -> bool:
    return any(part.gaps(column) for part in sources.cells(column.name).parts)


def _check(study: Study, names: tuple[str, str], gapped: Sequence[str]) -> None:
    """Rows have been dropped for lack of a value in the `gapped` columns."""
    left = f" that has a value for {listing(map(repr, gapped))}" if gapped else ""
    if not study.experimental.rows:
        raise InputError(f"{names[1]}: The trial has no rows.")
    if len(arms := study.experimental.seen(study.treatment)) == 1:
        raise InputError(
            f"{names[1]}: The trial has only one arm: every row{left} has {study.treatment} ="
            f" {arms[0]}. Comparing treatments takes two arms or more."
        )
    if len(study.outcomes) == 1:
        raise InputError(
            f"Every row{left} has {study.outcome} = {study.outcomes[0]}, so there is nothing to"
            " predict."
        )
    for name in (study.treatment, study.outcome) * bool(study.observational.rows):
        if not set(study.observational.seen(name)) & set(study.experimental.seen(name)):
            raise UnmatchedLevelsError(level_mismatch(study, name))
        if name not in study.experimental.numbers:
            _check_codes(study, name)


def _check_codes(study: Study, name: str) -> None:
    """Levels that only partly match are mostly one thing coded in two ways, as 0/1 and 1/2 are."""
    observed, tried = study.observational.seen(name), study.experimental.seen(name)
    if len(observed) != len(tried) or set(observed) == set(tried):
        return
    numbers = np.array([[as_number(level) for level in own] for own in (observed, tried)], float)
    if np.ptp(np.sort(numbers[0]) - np.sort(numbers[1])) == 0:
        raise InputError(
            f"Column '{name}' holds {listing(observed)} in the observational rows, and"
            f" {listing(tried)} in the trial's, so one code may stand for two different things."
            " Write it with the same codes, or with words, in both tables."
        )
    if name == study.outcome and len(tried) == 2:
        raise UnmatchedLevelsError(level_mismatch(study, name))


def level_mismatch(study: Study, name: str) -> str:
    observed, tried = study.observational.seen(name), study.experimental.seen(name)
    shared = set(observed) & set(tried)
    first, second = (listing(repr(n) for n in own if n not in shared) for own in (observed, tried))
    fault = "has levels that are not shared" if shared else "has no level in common"
    matches = [f"'{old}' with '{new}'" for old, new in likely_matches(observed, tried).items()]
    return (
        f"Column '{name}' {fault}: the observational rows hold {first}, and the trial's {second}."
        f" If they mean the same, match them{f' ({listing(matches)})' if matches else ''}."
    )
