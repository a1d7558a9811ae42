"""Estimating an average effect from a table, in the way that a graph allows."""

import json
import os
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from mbexplorer import progress
from mbexplorer.api.adjusting import analyze_adjustment
from mbexplorer.api.column_plans import plan_of, sources_for
from mbexplorer.api.editing import model_text
from mbexplorer.api.graphs import roles_of
from mbexplorer.api.models import load_model
from mbexplorer.api.tables import TableOptions, TableSource, UploadedTable, texts
from mbexplorer.data.coding import SKIPPED_GAPS, Coded, carry_out, without_unknowns
from mbexplorer.data.column_plan import ColumnPlan, Plan, Role
from mbexplorer.data.dataset import Dataset
from mbexplorer.data.levels import level_counts
from mbexplorer.data.roles import RepeatedIds, control_of, is_control, repeated_ids
from mbexplorer.data.sources import Sources
from mbexplorer.data.spelling import cell_text
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.findings import Origin
from mbexplorer.estimation.findimb.predictions import check_interval
from mbexplorer.estimation.observational.analysis import estimate_effect
from mbexplorer.estimation.observational.records import (
    ComparedEstimate,
    EffectEstimate,
    TableEstimate,
)
from mbexplorer.estimation.observational.rows import complete_in, taken, with_measured_outcome
from mbexplorer.estimation.observational.strategy import Strategy, choose_strategy
from mbexplorer.explain import estimate as sentences
from mbexplorer.explain import estimate_checks
from mbexplorer.explain.estimate_checks import MISSING_VALUES
from mbexplorer.explain.estimate_tables import (
    DETAILED,
    ESTIMATE_FILES,
    estimate_frames,
    estimate_json,
)
from mbexplorer.explain.reproduction import EstimateInputs
from mbexplorer.graph.adjustment import Adjustment
from mbexplorer.graph.boundaries import Members
from mbexplorer.graph.mixed import Named, unknown_name
from mbexplorer.io.files import protecting_inputs, write_folder
from mbexplorer.io.tables.csv_writing import write_frame
from mbexplorer.model.model import Model
from mbexplorer.model.provenance import graph_alone
from mbexplorer.wording import listing

__all__ = [
    "INTERVAL",
    "ComparedEstimate",
    "EffectEstimate",
    "EstimateQuestion",
    "EstimateReport",
    "RepeatedIds",
    "Strategy",
    "check_selected",
    "control_of",
    "estimate",
    "estimate_rows",
    "from_upload",
    "levels_in",
    "model_effects",
    "read_for_estimate",
    "repeated_ids",
]

INTERVAL = 0.95


@dataclass(frozen=True)
class EstimateQuestion:
    """What is asked of a model and a table. `estimate` describes each."""

    treatment: Named | None = None
    outcome: str | None = None
    given: str | Sequence[str] | None = None
    against: str | Mapping[str, str] | None = None
    interval: float = INTERVAL
    treated: str | Mapping[str, str] | None = None
    level: str | None = None


@dataclass(frozen=True, kw_only=True, repr=False)
class EstimateReport(TableEstimate):
    """What `estimate` found. The first of `effects` leads, and the checks are about it.

    Attributes
    ----------
    sentence : str
        The answer, with any doubt about it, or why there is none.
    method : {"adjustment", "formula", "instrument"} or None
        None if the graph allows no way, or the rows are not enough for it.
    given : tuple of str
        The set that was adjusted for.
    valid : bool
        False if there is no estimate, or if your own set makes the numbers mere associations.
    reason : str
        Why the graph leads to this method, or else what would have to be measured.
    rows : int
        The complete rows, which were used.
    population : str
        Whom the effect is for: "everyone", or the "selected" units. Where overlap fails, it is the
        "treated", the "untreated", or the rows that have "overlap".
    effects : tuple
        Each is `treatment` minus `against`, in the risk of the level `outcome`, or in the mean if
        that is None. It has an `estimate`, an `interval`, the `crude` difference, a risk `ratio` if
        there is one, and the other estimators and valid sets `beside` it. For a numeric treatment
        the levels are None, and the estimate is a slope. For several they are dictionaries.
    associations : tuple
        If there are no `effects`, the crude differences in the same form.
    sensitivity
        Its `robustness_value` and `e_value` say how strong a hidden cause must be to explain the
        effect away. Each is None where it does not apply.
    checks : dict
        A sentence on each of overlap, balance, other valid sets, the instrument and missing values.
        Their numbers are in `overlap`, `balance`, `agreement`, `first_stage_f` and `dropped`.
    assumptions : tuple of str
    notes : tuple of str
        How the table was read.

    Examples
    --------
    >>> import mbexplorer
    >>> found = mbexplorer.estimate("bow", mbexplorer.sample("bow", 500))
    >>> found.method, found.effects, len(found.associations)
    (None, (), 1)
    """

    sentence: str
    reason: str
    assumptions: tuple[str, ...]
    checks: Mapping[str, str]
    notes: tuple[str, ...]
    question: EstimateQuestion
    # The graph that was asked, with its roles and positions.
    model: Model
    # None for rows that were not read from a table.
    plan: Plan | None = None
    origin: Origin | None = None
    # The files that were read.
    inputs: tuple[Path, ...] = ()

    def __repr__(self) -> str:
        return f"<EstimateReport: {self.sentence}>"

    def _repr_html_(self) -> str:
        from mbexplorer.render.estimate_report import notebook_output

        return notebook_output(self, self.model)

    def report(self) -> str:
        """A stand-alone HTML page that prints on A4.

        It has the answer, the graph with the reason, the checks and their plots, the assumptions,
        the rows that were used, and a command that gives the same again.
        """
        from mbexplorer.render.estimate_report import write_report

        # The levels are stated, since their default order is lost when rows are saved as text.
        lead = next(iter(self.effects or self.associations), None)
        asked, names = self.question, self.strategy.treatments
        treated, against = (
            (lead.treatment, lead.against) if lead else (asked.treated, asked.against)
        )
        levels = (
            _by_name(treated, names),
            _by_name(against, names),
            lead.outcome if lead else asked.level,
        )
        inputs = EstimateInputs(model_text(self.model), self.plan, self.origin, self.notes, *levels)
        return write_report(self, self.model, inputs)

    def files(self) -> dict[str, Callable[[], str]]:
        """The writer of each file that `save` makes, by its name."""
        as_json = partial(json.dumps, estimate_json(self), ensure_ascii=False, indent=2)
        tables = {n: partial(write_frame, frame) for n, frame in estimate_frames(self).items()}
        return {"report.html": self.report, **tables, "estimate.json": as_json}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write report.html, effects.csv, balance.csv and estimate.json into a folder.

        A table that would be empty is not written. No file that was read is overwritten.
        """
        with protecting_inputs() as inputs:
            inputs += self.inputs
            files = {name: write() for name, write in self.files().items()}
            write_folder(Path(folder), files, ESTIMATE_FILES)


def estimate(
    model: Model | str,
    data: TableSource,
    treatment: Named | None = None,
    outcome: str | None = None,
    given: str | Iterable[str] | None = None,
    *,
    against: str | Mapping[str, str] | None = None,
    treated: str | Mapping[str, str] | None = None,
    level: str | None = None,
    interval: float = INTERVAL,
    **table_options: Any,
) -> EstimateReport:
    """Estimate the average effect of a treatment from a table, in the way that the graph allows.

    That is by an adjustment set if one is valid, else by a formula such as the front door, else
    by an instrument. With none of these there is no estimate. Only the model's graph is used.

    Parameters
    ----------
    model : Model or str
        A model, an example's name or a file's path.
    data : DataFrame or path
        Observational rows. A node with no column counts as latent. A row that lacks a value which
        the estimate needs is dropped.
    treatment : str or iterable of str, optional
        By default the model's own. Several are set at once.
    outcome : str, optional
        By default the model's own.
    given : str or iterable of str, optional
        Your own set to adjust for. If it is not valid, the result is called an association.
    against : str or dict, optional
        The level that the others are set against, or each treatment's by its name. By default it is
        the level that is named like a control, such as "placebo" or "no", or else the first.
    treated : str or dict, optional
        The level whose effect leads, or each treatment's by its name. By default, the last.
    level : str, optional
        The outcome's level whose risk leads. By default, its last.
    interval : float, default 0.95
        The share of such studies in which the interval would hold the effect.
    **table_options
        How `data` is read, as for `select`. `rename` matches a column to a node of another name.

    Returns
    -------
    EstimateReport

    Warns
    -----
    UserWarning
        Of whatever was changed in reading the table, and of dropped rows.

    Examples
    --------
    Quitting smoking adds weight, and more than the crude difference shows.

    >>> import mbexplorer
    >>> found = mbexplorer.estimate("nhefs", "nhefs")
    >>> [effect] = found.effects
    >>> found.method, round(effect.crude, 1), 3.1 < effect.estimate < 3.7
    ('adjustment', 2.5, True)
    """
    inputs = tuple(Path(f).absolute() for f in (model, data) if isinstance(f, str | os.PathLike))
    model, options = load_model(model), TableOptions(**table_options)
    own = given if given is None or isinstance(given, str) else tuple(given)
    question = EstimateQuestion(treatment, outcome, own, against, interval, treated, level)
    treatments, y, members = _checked(model, question)
    sources = sources_for(data, options, [*treatments, y, *(members or ())])
    left_out = texts(options.leave_out)
    check_selected(model, sources, left_out)
    matches = sources.matches(model.graph.varying)
    columns = [node for node, column in matches.items() if column not in left_out]
    coded = read_for_estimate(model, question, columns, partial(_read, sources, options))
    keeps_levels, ids = y in texts(options.categorical), repeated_ids(sources)
    found = estimate_rows(model, coded, question, keeps_levels=keeps_levels, ids=ids)
    for note in filter(None, (*found.notes, found.checks.get(MISSING_VALUES))):
        warnings.warn(note, stacklevel=2)
    return replace(found, origin=Origin.of(*next(iter(sources.frames.items()))), inputs=inputs)


def check_selected(model: Model, sources: Sources, left_out: Collection[str]) -> None:
    """Refuse a table in which a selected node's own column says no for some rows."""
    for node, column in sources.matches(model.graph.selected).items():
        levels = level_counts(sources.cells(column), ColumnPlan(column, has_missing_texts=True))
        if column not in left_out and len(levels) == 2 and any(map(is_control, levels)):
            raise InputError(
                f"The graph says that every row was selected by '{node}', but its column holds"
                f" both {listing(levels)}. Keep only the selected rows in the table, or make the"
                " node an ordinary one. If they all were selected, leave the column out."
            )


def read_for_estimate(
    model: Model,
    question: EstimateQuestion,
    columns: Sequence[str],
    read: Callable[[Mapping[str, Role]], Coded],
) -> Coded:
    """`read` takes columns with their roles. One that the way does not need may be unreadable."""
    treatments, outcome, given = _checked(model, question)
    roles: dict[str, Role] = {outcome: "outcome", **dict.fromkeys(treatments, "exposure")}

    def only(names: Iterable[str]) -> Coded:
        return without_unknowns(read({name: roles.get(name, "covariate") for name in names}))

    try:
        return only(columns)
    except InputError:
        needed = choose_strategy(model.graph, treatments, outcome, columns, given).columns
        only(needed)
    faults = {}
    for name in (name for name in columns if name not in needed):
        try:
            only([name])
        except InputError as error:
            faults[name] = f"The estimate does without '{name}', which cannot be read. {error}"
    coded = only(name for name in columns if name not in faults)
    return replace(coded, notes=[*coded.notes, *faults.values()])


def estimate_rows(
    model: Model,
    rows: Coded | Dataset,
    question: EstimateQuestion | None = None,
    *,
    checks: bool = True,
    keeps_levels: bool = False,
    ids: RepeatedIds | None = None,
) -> EstimateReport:
    """The job behind `estimate`, the command and the page. Columns have their nodes' names.

    Without `checks` it is quicker, for repeated studies. An outcome with a few numbers such as 44,
    52 and 84 is taken for a measurement, unless the user said that it `keeps_levels`.
    """
    question = question or EstimateQuestion()
    treatments, outcome, given = _checked(model, question)
    data = rows if isinstance(rows, Dataset) else rows.datasets[0]
    data.select([*treatments, outcome, *(given or ())])
    level = None if question.level is None else cell_text(question.level)
    if not (keeps_levels or level or isinstance(rows, Dataset)):
        data = with_measured_outcome(data, outcome)
    against, treated = (_by_name(each, treatments) for each in (question.against, question.treated))
    found = estimate_effect(
        model.graph,
        data,
        treatments,
        outcome,
        given,
        against,
        question.interval,
        treated=treated,
        level=level,
        checks=checks,
        ids=ids,
    )
    notes = [] if isinstance(rows, Dataset) else rows.number_notes
    return EstimateReport(
        **vars(found),
        sentence=sentences.lead_sentence(found),
        reason=sentences.way_sentence(found),
        assumptions=tuple(estimate_checks.assumptions(found)),
        checks=estimate_checks.checks(found),
        notes=tuple(note for note in notes if not note.endswith(SKIPPED_GAPS)),
        question=question,
        model=replace(graph_alone(model), treatments=treatments, outcome=outcome),
        plan=None if isinstance(rows, Dataset) else rows.plan,
    )


def levels_in(data: Dataset, name: str, *, may_be_measured: bool = False) -> tuple[str, ...]:
    """The levels that a question can name. A number has none, nor has a latent node.

    An outcome `may_be_measured`, as in `estimate_rows`.
    """
    if name not in data.names:
        return ()
    data = with_measured_outcome(data, name) if may_be_measured else data
    return (
        () if name in data.numbers else taken(data, [name], complete_in(data, [name])).levels[name]
    )


def from_upload(
    found: EstimateReport, table: UploadedTable, matched: Mapping[str, str]
) -> EstimateReport:
    """With what a report says of its table. `matched` has the user's own columns for nodes."""
    origin = Origin.of(table.name, table.frame)
    renamed = {**origin.renamed, **{column: node for node, column in matched.items()}}
    return replace(found, origin=replace(origin, renamed=renamed))


def model_effects(model: Model, found: EstimateReport) -> list[float | None]:
    """For rows that were sampled from the model, its exact values of the effects, on everyone.

    Each takes an inference, so those past the first few are None, like any that has no value.
    """
    strategy = found.strategy

    def exact(effect: EffectEstimate) -> float | None:
        progress.report()
        levels: dict[str, Any] = {}
        if not model.is_linear:
            levels = {
                "treated": effect.treatment,
                "untreated": effect.against,
                "level": effect.outcome,
            }
        with suppress(InputError):
            roles = strategy.treatments, strategy.outcome
            analysis = analyze_adjustment(model, *roles, (), random_numbers=True, **levels)
            if true := analysis.numbers_with(()).true:
                return true.difference
        return None

    effects = found.effects or found.associations
    return [exact(effect) if k < DETAILED else None for k, effect in enumerate(effects)]


def _checked(model: Model, question: EstimateQuestion) -> tuple[Members, str, Members | None]:
    check_interval(question.interval)
    treatments, outcome = roles_of(model, question.treatment, question.outcome)
    adjustment, given = Adjustment(model.graph, treatments, outcome), question.given
    if given is None:
        return treatments, outcome, None
    members = adjustment.tried([given] if isinstance(given, str) else given)
    return treatments, outcome, model.graph.names(members)


def _by_name(levels: object, treatments: Members) -> dict[str, str]:
    if levels is None:
        return {}
    if not isinstance(levels, Mapping):
        return dict.fromkeys(treatments, cell_text(levels))
    for name in levels.keys() - set(treatments):
        raise unknown_name(name, treatments, "treatment")
    return {name: cell_text(level) for name, level in levels.items() if level is not None}


def _read(sources: Sources, options: TableOptions, roles: Mapping[str, Role]) -> Coded:
    """Rows with gaps are kept, to be counted."""
    plan = plan_of(sources, roles, replace(options, drop_missing=False), roles).for_tests()
    return carry_out(plan, sources, needs_levels=False)
