"""The command that gives the same results again, however they were first asked for."""

import re
import shlex
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from mbexplorer.data.binning import cut_text
from mbexplorer.data.column_plan import ColumnPlan, Plan
from mbexplorer.data.levels import MISSING
from mbexplorer.data.spelling import loose
from mbexplorer.estimation.findimb.effects import baseline
from mbexplorer.estimation.findimb.findings import Findings, Origin
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.study import PAPER_PRIORS
from mbexplorer.estimation.observational.records import TableEstimate

# What the API calls a DataFrame, and the file that the command expects it in.
FRAME_FILES = {
    "the observational table": "records.csv",
    "the experimental table": "trial.csv",
    "the table": "table.csv",
    "the data": "table.csv",
    "the table to predict": "units.csv",
}
GRAPH_FILE, SAMPLE_FILE = "graph.dagitty", "sample.csv"
_FEW_NUMBERS = 5

Option = tuple[str, ...]


def command(findings: Findings, desired: str | None, units: Origin | None) -> list[str]:
    """Its words for a POSIX shell, each option with its value."""
    options = [
        *_tables(findings),
        *_readings([*findings.origins, *filter(None, [units])]),
        *_method(findings),
        *_columns(findings),
    ]
    options += [("--desired", desired)] if desired is not None else []
    options += [("--predict", file_of(units.name))] if units is not None else []
    return ["mbexplorer findimb", *map(shlex.join, options), "--out results"]


def file_of(source: str) -> str:
    """Without the words that tell two tables of one name apart."""
    return FRAME_FILES.get(source) or re.sub(r" \(as the \w+ table\)$", "", source)


def _tables(findings: Findings) -> Iterator[Option]:
    design, origins = findings.design, findings.origins
    flags = ("--observational", "--experimental") if design.trial_column is None else ("--data",)
    yield from ((flag, file_of(origin.name)) for flag, origin in zip(flags, origins, strict=True))
    if design.trial_column is not None:
        yield "--trial-column", design.trial_column
        yield "--trial-level", str(design.trial_level)
    yield from _names(origins)
    yield "--treatment", design.treatment
    yield "--outcome", design.outcome


def _names(origins: Sequence[Origin]) -> Iterator[Option]:
    if not any(origin.has_header for origin in origins):
        yield ("--no-header",)
    renamed = {old: new for origin in origins for old, new in origin.renamed.items()}
    yield from (("--rename", f"{old}={new}") for old, new in renamed.items())


def _readings(origins: Sequence[Origin]) -> Iterator[Option]:
    """The options that take a value for each table in turn."""
    answers = {
        "--sheet": [origin.sheet for origin in origins],
        "--decimal": [origin.decimal for origin in origins],
        "--odd-rows": [origin.odd_rows for origin in origins],
    }
    for option, values in answers.items():
        yield from ((option, value or "") for value in values if any(values))


def _method(findings: Findings) -> Iterator[Option]:
    study, priors = findings.study, findings.priors
    if not findings.is_graded:
        yield "--borrow", "paper"
    if findings.against != baseline(study, None):
        yield "--against", findings.against
    if findings.interval != INTERVAL:
        yield "--interval", repr(findings.interval)
    if priors.average:
        yield ("--average",)
    if priors.dirichlet != PAPER_PRIORS.dirichlet:
        yield "--dirichlet", repr(priors.dirichlet)
    if priors.causal != PAPER_PRIORS.causal:
        yield "--causal-prior", repr(priors.causal)
    if (omb := findings.design.omb) is not None:
        yield from (("--omb", name) for name in omb or [study.treatment])
        yield from (("--covariate", name) for name in study.covariates if name not in omb)


def _columns(findings: Findings) -> Iterator[Option]:
    plan = findings.plan
    # The command finds again whatever was left out for a reason.
    yield from (("--leave-out", c.name) for c in plan.columns if c.role == "out" and not c.reason)
    if findings.design.omb is None:
        yield from (("--keep-column", name) for name in sorted(findings.design.kept))
    if any(column.gaps == "drop" for column in plan.used):
        yield ("--drop-missing",)
    for column in plan.used:
        yield from _kind(column, findings.study.experimental.levels.get(column.name, ()))
    yield from _cells(plan)


def _cells(plan: Plan) -> Iterator[Option]:
    lost = [{text for text, to in column.readings if not to} for column in plan.used]
    everywhere = set.intersection(*lost)
    yield from (("--missing", text) for text in sorted(everywhere))
    for column in plan.used:
        for text, to in column.readings:
            if text == to:
                yield "--keep-level", f"{column.name}={text}"
            elif text not in everywhere:
                yield "--recode", f"{column.name}:{text}={to}"


def _kind(column: ColumnPlan, levels: tuple[str, ...]) -> Iterator[Option]:
    """Only what the command would not decide alike by itself."""
    has_few = len(set(levels) - {MISSING}) <= _FEW_NUMBERS
    if column.kind == "categorical" and not has_few:
        yield "--categorical", column.name
    if column.kind == "numeric" and (has_few or column.bins):
        yield "--numeric", column.name
    if isinstance(column.bins, tuple):
        yield "--cuts", f"{column.name}={';'.join(map(cut_text, column.bins))}"
    if column.gaps == "level" and MISSING in levels:
        yield "--keep-missing-in", column.name


@dataclass(frozen=True)
class EstimateInputs:
    """What went into an estimate. Sampled rows have no `plan` and no `origin`."""

    graph_text: str
    plan: Plan | None
    origin: Origin | None
    notes: tuple[str, ...]
    treated: Mapping[str, str]
    against: Mapping[str, str]
    level: str | None


def estimate_command(found: TableEstimate, inputs: EstimateInputs) -> list[str]:
    """It reads the graph from GRAPH_FILE, and rows that came from no table from SAMPLE_FILE."""
    strategy, plan, origin = found.strategy, inputs.plan, inputs.origin
    options: list[Option] = [("--data", file_of(origin.name) if origin else SAMPLE_FILE)]
    options += [*_names([origin]), *_readings([origin])] if origin else []
    options += [*(("--treatment", x) for x in strategy.treatments), ("--outcome", strategy.outcome)]
    options += [("--given", name) for name in strategy.given or [""] if strategy.is_own]
    for option, levels in (("--treated", inputs.treated), ("--against", inputs.against)):
        options += [(option, f"{name}={level}") for name, level in levels.items()]
    options += [("--level", str(inputs.level))] if inputs.level is not None else []
    options += [("--interval", repr(found.mass)), *(_planned(found, plan) if plan else ())]
    return [f"mbexplorer estimate {GRAPH_FILE}", *map(shlex.join, options), "--out results"]


def _planned(found: TableEstimate, plan: Plan) -> Iterator[Option]:
    """The kind of each column that matters is stated, since a guess may change with the version."""
    strategy = found.strategy
    absent = set(map(loose, (*strategy.absent, *strategy.graph.selected)))
    yield from (("--leave-out", c.name) for c in plan.columns if loose(c.name) in absent)
    read = {*strategy.columns, *(name for other in strategy.others for name in other)}
    # An outcome with a few numbers is planned as levels, and may yet be taken for a measurement.
    is_measured = any(each.outcome is None for each in found.effects or found.associations)
    for column in (column for column in plan.used if column.name in read):
        if column.kind == "binned" and isinstance(column.bins, tuple):
            yield "--cuts", f"{column.name}={';'.join(map(cut_text, column.bins))}"
        elif column.kind == "numeric":
            yield "--numeric", column.name
        elif not (column.name == strategy.outcome and is_measured):
            yield "--categorical", column.name
        if column.gaps == "level":
            yield "--keep-missing-in", column.name
    yield from _cells(plan)
