"""Planning how the columns of a table become a data set, from options or from a page's edits.

Both become a `ColumnChoices` for each column. `propose` adds the rest, and `carry_out` runs it.
"""

import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from numbers import Integral
from typing import Any, TypeVar

import pandas as pd

from mbexplorer.api.tables import TableOptions, TableSource, named_frames, texts
from mbexplorer.data.binning import Bins, Cuts, read_cuts
from mbexplorer.data.coding import Coded, MissingValuesError, carry_out
from mbexplorer.data.column_plan import (
    GAPS,
    ONE_TABLE_ONLY,
    ROLES,
    ColumnPlan,
    Gaps,
    Kind,
    Plan,
    Readings,
    Role,
)
from mbexplorer.data.dataset import Dataset
from mbexplorer.data.levels import ManyLevelsError
from mbexplorer.data.missing_codes import LikelyCodeError
from mbexplorer.data.proposal import BINS, ColumnChoices, propose
from mbexplorer.data.roles import clear_trial_level, guess_roles, indicator_counts
from mbexplorer.data.sources import Sources, UnmatchedNodeError
from mbexplorer.data.spelling import UnmatchedLevelsError, cell_text, loose, meaning, twins_of
from mbexplorer.errors import InputError
from mbexplorer.explain.columns import ColumnOverview, left_out_notes, overview
from mbexplorer.graph.mixed import unknown_name
from mbexplorer.wording import located

__all__ = [
    "GAPS",
    "ROLES",
    "Coded",
    "Dataset",
    "Edits",
    "Gaps",
    "LikelyCodeError",
    "ManyLevelsError",
    "MissingValuesError",
    "Plan",
    "PlannedTable",
    "Role",
    "Sources",
    "TablePlanner",
    "UnmatchedLevelsError",
    "UnmatchedNodeError",
    "coded_as_is",
    "plan_of",
    "sources_for",
    "tested_dataset",
    "to_datasets",
    "under_names",
]

T = TypeVar("T")


def to_datasets(
    frames: Mapping[str, pd.DataFrame],
    columns: Iterable[str] | None = None,
    options: TableOptions | None = None,
    roles: Mapping[str, Role] | None = None,
    *,
    needs_levels: bool = True,
) -> Coded:
    """A data set for each frame, of the `columns` or else of all. Messages name it by its key."""
    sources = Sources(frames)
    plan = plan_of(sources, columns, options or TableOptions(), roles or {})
    return carry_out(plan, sources, needs_levels=needs_levels)


def sources_for(source: TableSource, options: TableOptions, needed: Collection[str]) -> Sources:
    """The table of a job on a model, which has a column for each of the `needed` nodes.

    `options.rename` matches the nodes that no column is named after. The result's `matches` finds
    the columns of any other nodes.
    """
    if lost := [name for name in texts(options.leave_out) if name in needed]:
        raise InputError(f"'{lost[0]}' is a variable of the model, so it cannot be left out.")
    sources = Sources(named_frames({"the data": source}, options))
    sources.check_matched(needed)
    return sources


def under_names(coded: Coded, matches: Mapping[str, str]) -> Coded:
    """The same rows, in which each column of `matches` has the name of its node."""
    nodes = {column: node for node, column in matches.items()}

    def keyed(columns: Mapping[str, T]) -> dict[str, T]:
        return {nodes.get(name, name): column for name, column in columns.items()}

    datasets = [
        Dataset(
            keyed(data.levels),
            keyed(data.codes),
            keyed(data.numbers),
            keyed(data.binned),
            keyed(data.gap_codes),
            frozenset(nodes.get(name, name) for name in data.skipping),
        )
        for data in coded.datasets
    ]
    columns = (replace(c, name=nodes.get(c.name, c.name)) for c in coded.plan.columns)
    return replace(coded, datasets=datasets, plan=Plan(tuple(columns)))


def coded_as_is(data: Dataset, roles: Mapping[str, Role]) -> Coded:
    """The columns of `roles`, from rows that need no reading, such as a model's sample."""
    columns = (
        ColumnPlan(name, role, "numeric" if name in data.numbers else "categorical")
        for name, role in roles.items()
    )
    return Coded([data.select(list(roles))], [], Plan(tuple(columns)))


def tested_dataset(
    source: TableSource | Dataset,
    options: TableOptions | None,
    columns: Iterable[str] | None,
    target: str | None,
    needs_levels: bool,
) -> Dataset:
    """The data set that `trace`, `select` or `implied` tests on. A page gives one ready-made.

    `columns` are a model's variables, and by default all are read. Whatever was changed on the way
    comes as warnings, which leave out the bins unless the test `needs_levels`.
    """
    if isinstance(source, Dataset):
        return source
    options = options or TableOptions()
    nodes = [] if columns is None else list(columns)
    sources = sources_for(source, options, nodes)
    names = sources.names if columns is None else nodes
    roles: dict[str, Role] = {name: "target" for name in names if name == target}
    plan = plan_of(sources, None if columns is None else names, options, roles)
    coded = carry_out(plan.for_tests(), sources, needs_levels=needs_levels)
    for note in (*left_out_notes(coded.plan), *coded.notes):
        warnings.warn(note, stacklevel=3)
    return coded.datasets[0]


def plan_of(
    sources: Sources,
    columns: Iterable[str] | None,
    options: TableOptions,
    roles: Mapping[str, Role],
) -> Plan:
    """The columns of `roles`, and the other `columns` as covariates. All the rest are left out.

    Without `columns`, it takes all that the tables share, except IDs, dates and free text.
    """
    others: Role | None = None if columns is None else "covariate"
    used: dict[str, Role | None] = dict.fromkeys(
        sources.shared if columns is None else columns, others
    )
    for name, role in roles.items():
        # A role may name its column in another case than the table does.
        if columns is None and name not in used:
            used = {other: own for other, own in used.items() if loose(other) != loose(name)}
        used[name] = role
    row_names = [n for frame in sources.frames.values() for n in frame.attrs.get("left_out", ())]
    known = {*sources.names, *used, *row_names}
    kept = options.keep_missing if isinstance(options.keep_missing, Sequence) else ()
    # A name that columns share leaves them all out.
    left_out = [
        each
        for name in texts(options.leave_out)
        for each in ([] if name in known else twins_of(name, sources.names)) or [name]
    ]
    lists = (left_out, options.numeric, options.categorical, kept)
    for name in chain(*map(texts, (*lists, options.bins, options.keep_level, options.recode))):
        if name not in known:
            raise unknown_name(name, sources.names, "column")
    for name in left_out:
        if name in roles:
            raise InputError(f"'{name}' is the {ROLES[roles[name]]}, so it cannot be left out.")
        used.pop(name, None)
    plan = propose(
        sources, {name: _choices_from_options(options, name, role) for name, role in used.items()}
    )
    found = {sources.label(source, name).strip() for source in sources.frames for name in used}
    for column in plan.used:
        _check_readings(sources, replace(column, readings=_own_readings(options, column.name)))
    lone = set(sources.names).difference(sources.shared, left_out)
    rest = (
        ColumnPlan(name, "out", reason=ONE_TABLE_ONLY * (columns is None and name in lone))
        for name in sources.names
        if name not in found
    )
    return Plan((*plan.columns, *rest))


def _choices_from_options(options: TableOptions, name: str, role: Role | None) -> ColumnChoices:
    bins = _bins((options.bins or {}).get(name))
    kind: Kind | None = "numeric" if name in texts(options.numeric) else None
    if name in texts(options.categorical):
        if kind or bins is not None:
            raise InputError(f"Column '{name}' cannot be categorical, and also numeric or binned.")
        kind = "categorical"
    gaps: Gaps = "drop" if options.drop_missing else "refuse"
    keeps = options.keep_missing
    is_kept = name in texts(keeps) if isinstance(keeps, Sequence) else keeps
    if is_kept and role in (None, "covariate", "target"):
        gaps = "level"
    readings = dict.fromkeys(texts(options.missing), "") | dict(_own_readings(options, name))
    return ColumnChoices(role, kind, bins, gaps, tuple(readings.items()))


def _own_readings(options: TableOptions, name: str) -> Readings:
    kept = [(text, text) for text in texts((options.keep_level or {}).get(name))]
    recoded = (options.recode or {}).get(name, {}).items()
    return (*kept, *((_text(old), _text(new)) for old, new in recoded))


def _text(value: object) -> str:
    return "" if value is None else cell_text(value)


def _bins(bins: Bins | None) -> int | Cuts | None:
    if isinstance(bins, int | Integral):
        return int(bins)
    return None if bins is None else tuple(bins)


def _check_readings(sources: Sources, column: ColumnPlan) -> None:
    """A text that no cell holds is a slip, which would leave the real one as it is."""
    if column.readings:
        cells = sources.cells(column.name)
        held = [
            *cells.tally(column),
            *cells.label_codes.values(),
            *(code.label for code in cells.no_answers.values()),
            *(text for part in cells.parts for text in part.spelled.texts),
        ]
        meanings = set(map(meaning, held))
        for text, _ in column.readings:
            if text and meaning(text) not in meanings:
                raise unknown_name(text, held, f"level of '{column.name}'")


# By column: any of role, kind, bins, cuts (as typed), gaps, readings and trialLevel.
Edits = Mapping[str, Mapping[str, Any]]


@dataclass(frozen=True, eq=False)
class PlannedTable:
    """`coded` is None if the plan cannot be carried out, and `failure` then says why.

    `guessed` are the columns that have a leading role only by a guess, and `kept` those that the
    user made covariates. `indicator_counts` are the rows with each value of the trial indicator.
    """

    plan: Plan
    coded: Coded | None
    failure: str | None
    guessed: list[ColumnPlan]
    kept: frozenset[str]
    indicator_counts: dict[str, int]
    trial_level: str | None
    rows: list[dict[str, Any]]

    def notes_for(self, needs_levels: bool) -> list[str]:
        """The notes that matter to a method, which may take numbers as they are."""
        if self.coded is None:
            return []
        return self.coded.notes if needs_levels else self.coded.number_notes


class TablePlanner:
    """Holds what has been counted in one set of tables, so that an edit is quick."""

    def __init__(
        self, frames: Mapping[str, pd.DataFrame], leading: Sequence[Role], for_tests: bool = False
    ) -> None:
        self.sources, self._for_tests = Sources(frames), for_tests
        self._guesses = guess_roles(self.sources, leading) if leading else {}
        self._needs_indicator = "indicator" in leading
        self._overviews: dict[ColumnPlan, ColumnOverview] = {}

    @cached_property
    def likely_target(self) -> str | None:
        guess = guess_roles(self.sources, ["target"]).get("target")
        return guess.name if guess else None

    def planned(
        self, edits: Edits, fixed: Mapping[str, Role] | None = None, *, complete: bool = False
    ) -> PlannedTable:
        """With `fixed`, those columns have those roles, and the others are left out.

        For a job that needs `complete` rows, those that a test would skip are dropped.
        """
        shared, failures = self.sources.shared, list[str]()
        roles: dict[str, Role] = dict.fromkeys(shared, "out")
        roles = self._roles(edits) if fixed is None else roles | dict(fixed)
        choices = {
            name: _choices_from_edits(name, roles.get(name), edits, failures) for name in shared
        }
        plan = self._proposed(choices)
        if complete:
            dropping = (replace(c, gaps="drop") if c.gaps == "skip" else c for c in plan.columns)
            plan = Plan(tuple(dropping))
        lone = (name for name in self.sources.names if name not in choices)
        plan = Plan(
            (*plan.columns, *(ColumnPlan(name, "out", reason=ONE_TABLE_ONLY) for name in lone))
        )
        indicator, counts, trial_level = plan.named("indicator"), {}, None
        if indicator is not None:
            counts = indicator_counts(self.sources.cells(indicator), plan[indicator])
            stated = edits.get(indicator, {}).get("trialLevel")
            trial_level = stated if stated in counts else clear_trial_level(indicator, list(counts))
        kept = frozenset(name for name, role in roles.items() if role == "covariate")
        coded = None
        try:
            if fixed is None and (trial_level or not self._needs_indicator):
                plan = self._screened(plan, trial_level, kept)
            coded = None if failures else carry_out(plan, self.sources)
        except InputError as error:
            failures.append(str(error))
        plan = coded.plan if coded else plan
        doubtful = {guess.name for guess in self._guesses.values() if not guess.is_certain}
        guessed = [
            column
            for column in plan.used
            if column.name in doubtful and column.role != "covariate"
            if fixed is None and not edits.get(column.name, {}).get("role")
        ]
        rows = [self._row(column, choices.get(column.name)) for column in plan.columns]
        for row in rows:
            if row["name"] == indicator:
                row |= {"levels": list(counts.items()), "trialLevel": trial_level}
        failure = next(iter(failures), None)
        return PlannedTable(plan, coded, failure, guessed, kept, counts, trial_level, rows)

    def _screened(self, plan: Plan, trial_level: str | None, kept: frozenset[str]) -> Plan:
        """Leaves out what FindIMB would: the columns that the treatment seems to have changed."""
        treatment, outcome = plan.named("treatment"), plan.named("outcome")
        if not (treatment and outcome):
            return plan
        # No other job should wait for FindIMB's libraries.
        from mbexplorer.estimation.findimb.screening import without_changed
        from mbexplorer.estimation.findimb.study import Design

        design = Design(treatment, outcome, plan.named("indicator"), trial_level, kept=kept)
        return without_changed(self.sources, plan, design)

    def _proposed(self, choices: Mapping[str, ColumnChoices]) -> Plan:
        plan = propose(self.sources, choices, settles_gaps=not self._for_tests)
        return plan.for_tests() if self._for_tests else plan

    def _roles(self, edits: Edits) -> dict[str, Role]:
        """A proposed role stands until the user gives it to another column."""
        shared = set(self.sources.shared)
        stated = {n: edit["role"] for n, edit in edits.items() if edit.get("role") and n in shared}
        proposed = {
            g.name: role for role, g in self._guesses.items() if role not in stated.values()
        }
        return proposed | stated

    def _row(self, column: ColumnPlan, chosen: ColumnChoices | None) -> dict[str, Any]:
        row: dict[str, Any] = {"name": column.name, "role": column.role, "reason": column.reason}
        if chosen is None:
            return row
        if column.role == "out":
            as_used = {column.name: replace(chosen, role="covariate")}
            [column] = self._proposed(as_used).columns
        if column not in self._overviews:
            self._overviews[column] = overview(self.sources.cells(column.name), column)
        bins = chosen.bins if isinstance(chosen.bins, int) else column.bins and BINS
        seen = self._overviews[column]
        return row | {"kind": column.kind, "gaps": column.gaps, "bins": bins, "overview": seen}


def _choices_from_edits(
    name: str, role: Role | None, edits: Edits, failures: list[str]
) -> ColumnChoices:
    edit = edits.get(name, {})
    kind: Kind | None = "categorical" if role == "indicator" else edit.get("kind")
    bins = edit.get("bins")
    if edit.get("cuts") and kind != "categorical" and role != "out":
        try:
            with located(f"Column '{name}'"):
                bins = read_cuts(edit["cuts"])
        except InputError as error:
            failures.append(str(error))
    gaps: Gaps | None = edit.get("gaps")
    if role in ("treatment", "exposure", "outcome") and gaps != "skip":
        gaps = "drop"
    return ColumnChoices(
        role, kind, bins, gaps, tuple((old, new) for old, new in edit.get("readings", ()))
    )
