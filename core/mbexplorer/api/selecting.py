"""Selecting Markov boundaries from a table."""

import warnings
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mbexplorer import limits
from mbexplorer.api.column_plans import tested_dataset
from mbexplorer.api.tables import TableOptions, TableSource
from mbexplorer.data.dataset import Dataset
from mbexplorer.discovery.select import BoundaryFinder, possible_codes, resampled
from mbexplorer.errors import InputError
from mbexplorer.explain.select import (
    codes_notes,
    method_sentence,
    redundancy_notes,
    shortage_warning,
    too_few_for,
    untested_warning,
)
from mbexplorer.independence.catalog import TABLE_TEST, named_test
from mbexplorer.independence.power import shortage_of_rows
from mbexplorer.model.model import check_seed

__all__ = ["SelectedBoundary", "Selection", "select", "select_in"]


@dataclass(frozen=True)
class SelectedBoundary:
    """The Markov boundary that `mbexplorer.select` found for one column.

    Attributes
    ----------
    target : str
        The column whose boundary was sought.
    boundary : tuple of str
        The columns that were selected, sorted.
    warning : str or None
        A sentence that says so if the rows are too few, or a column could not be tested.
    stability : dict or None
        With a bootstrap, the share of resamples that selected each column. It lists the members,
        and every column that some resample selected.
    stand_ins : dict or None
        With a bootstrap, for each member that has any, the columns that could take its place.
    rows : int
        How many rows have a value in the target and in every member.

    Examples
    --------
    >>> import mbexplorer
    >>> table = mbexplorer.sample("asia", 5000)
    >>> [run] = mbexplorer.select(table.assign(twin=table["bronc"]), "smoke", bootstrap=10).runs
    >>> run.boundary, run.stability["lung"], run.stand_ins
    (('bronc', 'lung'), 1.0, {'bronc': ('twin',)})
    """

    target: str
    boundary: tuple[str, ...]
    warning: str | None = None
    stability: dict[str, float] | None = None
    stand_ins: dict[str, tuple[str, ...]] | None = None
    rows: int = 0


@dataclass(frozen=True)
class Selection:
    """What `mbexplorer.select` found, and how.

    Attributes
    ----------
    algorithm, test, df : str
        The method, by the names that `mbexplorer.trace` takes. Only the G-test has a `df`.
    alpha : float
        A test says "independent" when its p-value is larger than this.
    runs : tuple of SelectedBoundary
        One for each target, sorted by name.
    notes : tuple of str
        The columns that are constant, duplicate or collinear, or whose numbers may be codes.
    rows : int
        How many rows the table has.
    warning : str or None
        A sentence that says so if the rows are too few for any of the targets.
    method : str
        A sentence that says how the boundaries were found.

    Examples
    --------
    >>> import mbexplorer
    >>> found = mbexplorer.select(mbexplorer.sample("asia", 5000))
    >>> found.algorithm, found.test, found.df, found.alpha, len(found.runs)
    ('fbed-or', 'flexible', None, 0.002, 8)
    """

    algorithm: str
    test: str
    df: str | None
    alpha: float
    runs: tuple[SelectedBoundary, ...]
    notes: tuple[str, ...] = ()
    rows: int = 0

    @property
    def warning(self) -> str | None:
        short = [run.target for run in self.runs if run.warning]
        return self.runs[0].warning if len(self.runs) == 1 or not short else too_few_for(short)

    @property
    def method(self) -> str:
        complete = self.runs[0].rows if len(self.runs) == 1 else None
        return method_sentence(self.algorithm, self.test, self.alpha, self.rows, complete)


def select(
    data: TableSource,
    target: str | None = None,
    *,
    test: str = TABLE_TEST,
    bootstrap: int = 0,
    seed: int = 0,
    **table_options: Any,
) -> Selection:
    """Finds the Markov boundary of a column from a table, with no choices to make.

    The boundary is the smallest set of columns that leaves the others nothing to tell about the
    target. It is not a list of causes. Each test uses the rows that are complete in its own
    columns, so a missing value costs no more than that.

    Parameters
    ----------
    data : DataFrame or path
        A row for each case.
    target : str, optional
        The column whose boundary is wanted. By default, every column in turn.
    test : str
        "flexible" finds curves, interactions and changes in spread, among numbers and levels.
        "g" is the calibrated G-test, and "linear" sees only linear dependence.
    bootstrap : int
        Select again on this many resamples, to learn how stable each member is and which columns
        could stand in for it.
    seed : int
        The same seed gives the same resamples.
    **table_options
        How `data` is read: `leave_out`, `numeric`, `categorical`, `bins`, `missing`, `keep_level`,
        `recode`, `drop_missing`, `keep_missing`, `sheet`, `header`, `decimal` and `odd_rows`, as
        for `FindIMB`.

    Returns
    -------
    Selection
        The method that was used, and in `runs` a boundary for each target.

    Warns
    -----
    UserWarning
        If the rows are too few, or columns are constant, duplicate or collinear.

    Examples
    --------
    >>> import mbexplorer
    >>> table = mbexplorer.sample("asia", 5000)
    >>> mbexplorer.select(table, "smoke").runs[0].boundary
    ('bronc', 'lung')
    """
    result = select_in(data, target, test, bootstrap, seed, TableOptions(**table_options))
    for note in filter(None, [*result.notes, result.warning]):
        warnings.warn(note, stacklevel=2)
    return result


def select_in(
    source: TableSource | Dataset,
    target: str | None = None,
    test: str = TABLE_TEST,
    bootstrap: int = 0,
    seed: int = 0,
    options: TableOptions | None = None,
) -> Selection:
    """`select` without its warnings, which a page shows beside the result."""
    data = tested_dataset(source, options, None, target, named_test(test).needs_levels)
    if not isinstance(bootstrap, int | np.integer) or bootstrap < 0:
        raise InputError("The number of resamples must be a whole number from 0 up.")
    limits.check_limit(bootstrap, limits.RESAMPLES, "resamples")
    check_seed(seed)
    finder = BoundaryFinder(data, test)
    targets = sorted(data.names) if target is None else [target]
    runs = [_selected(finder, name) for name in targets]
    if bootstrap:
        counts = resampled(data, test, targets, bootstrap, seed)
        runs = [
            replace(
                run,
                stability={n: count[n] / bootstrap for n in sorted({*count, *run.boundary})},
                stand_ins=finder.stand_ins(run.target, run.boundary),
            )
            for run, count in zip(runs, counts, strict=True)
        ]
    used = finder.data_test
    df = used.df_rule if used.df_rules else None
    notes = (*redundancy_notes(used.redundancy()), *codes_notes(possible_codes(data, used.name)))
    return Selection(finder.algorithm, used.name, df, used.alpha, tuple(runs), notes, data.rows)


def _selected(finder: BoundaryFinder, target: str) -> SelectedBoundary:
    boundary = finder.boundary(target)
    if shortage := shortage_of_rows(finder.data_test, target, boundary):
        warning: str | None = shortage_warning(shortage)
    else:
        warning = untested_warning(finder.untested(target, boundary))
    complete = finder.data_test.on(target, [], boundary)
    return SelectedBoundary(target, boundary, warning, rows=complete.rows if complete else 0)
