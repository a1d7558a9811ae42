"""What a reader must know beside FindIMB's answer on their own tables."""

from collections.abc import Iterator

from mbexplorer.data.column_plan import Plan
from mbexplorer.data.levels import FEW_LEVELS
from mbexplorer.estimation.findimb.diagnostics import Diagnostics, SaferOmb
from mbexplorer.estimation.findimb.findings import Findings
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.preparation import level_mismatch
from mbexplorer.estimation.findimb.screening import CHANGED, TELLS
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.wording import counted, listing, set_text

# By normal theory, for an effect. A test computes both figures.
PRICE = (
    "Graded borrowing has a price: a bias of one or two standard errors is partly absorbed. At"
    " worst its error is 1.3 times the trial's, and its 90% interval covers about 77% of the time."
)


def column_warnings(findings: Findings) -> list[str]:
    """About the columns behind the answer. They stand right below it."""
    warnings = []
    if changed := [repr(c.name) for c in findings.plan.columns if c.reason == CHANGED]:
        warnings.append(
            f"Not adjusted for {listing(changed)}, in which the trial's arms differ far beyond"
            " chance. Either the treatment changed that, or the arms were not drawn alike. Put"
            " a column back only if it was measured before the treatment."
        )
    if telling := [repr(c.name) for c in findings.plan.columns if c.reason == TELLS]:
        warnings.append(
            f"Not adjusted for {listing(telling)}, from which every row's outcome follows. Put"
            " a column back only if it was measured before the treatment."
        )
    if findings.design.is_censored:
        warnings.append(
            f"Censoring is not modeled: '{findings.study.outcome}' counts as it stood when each"
            " unit's follow-up ended. Arms or tables that were followed for different times cannot"
            " be compared in this way."
        )
    return warnings


def no_effects(findings: Findings) -> str:
    return f"No average effects are given. {findings.regressions.past_limit}"


def no_posterior(findings: Findings) -> str:
    if findings.paper_past_limit:
        return f"FindIMB is left out. {findings.paper_past_limit}"
    return f"FindIMB needs levels, so it is left out. To see it, bin '{findings.study.outcome}'."


def effect_cautions(findings: Findings) -> list[str]:
    """What makes the average effects and graded borrowing rough, or why there are none."""
    if not findings.has_effects:
        return [no_effects(findings)]
    return list(_effect_cautions(findings.study, findings.regressions.diagnostics))


def _effect_cautions(study: Study, found: Diagnostics) -> Iterator[str]:
    if tiny := [
        f"{study.treatment} = {arm} has {counted(size, 'row')} in the {table}"
        for table, arm, size in found.tiny_arms
    ]:
        yield f"{listing(tiny)}. Intervals from so few rows are rough, and may be too narrow."
    if found.regressors is not None:
        yield (
            f"Of the {len(study.covariates):,} covariates, the regressions use the"
            f" {found.regressors} that go most with the outcome or the treatment."
        )
    if found.are_slopes_shrunk:
        yield (
            f"The covariates take {counted(found.slopes, 'slope')}, which is many for a trial arm"
            f" of {counted(found.smallest_arm, 'row')}. The slopes were shrunk toward 0, so the"
            " trial's estimate is only partly adjusted for them."
        )
    if found.arms_with_one_outcome:
        yield (
            f"Every trial row with {study.treatment} = {listing(found.arms_with_one_outcome)} has"
            " its arm's same outcome. The intervals allow for one more row that differs, and are"
            " rough."
        )
    if found.separating:
        yield (
            f"In the trial, {listing(map(repr, found.separating))} tells every row's outcome"
            " (perfect separation). Check that it was measured before the treatment."
        )
    if found.unlike:
        yield (
            f"The records are unlike the trial in {listing(map(repr, found.unlike))}. Their"
            " estimate for the trial's units leans on the regression, and FindIMB assumes one"
            " population."
        )
    if strays := [f"{each.trial_outside:.0%} in '{each.covariate}'" for each in found.outside]:
        yield f"Some of the trial's units lie outside all the records: {listing(strays)}."


def study_notes(findings: Findings) -> Iterator[str]:
    """About the two tables and the OMB."""
    prepared, study = findings.prepared, findings.study
    if len(others := prepared.observational_levels) > 1:
        column = findings.design.trial_column
        yield f"In column '{column}', {listing(map(repr, others))} were all taken as observational."
    yield from _oddities(study, findings.plan)
    is_recoded = prepared.study.has_numeric_outcome and not study.has_numeric_outcome
    if is_recoded and study.outcome not in prepared.cuts:
        yield (
            f"Each number of the outcome '{study.outcome}' is a level of its own. Graded"
            " borrowing would take it as a number, and bins would make the levels fewer."
        )
    if findings.posterior:
        yield from _passed_over(findings.posterior)
        if findings.safer_omb:
            yield _safer_omb(findings.posterior, findings.safer_omb)
    if findings.prefers_graded and not findings.is_graded:
        yield f"The predictions are FindIMB's. {findings.regressions.units_past_limit}"


def _oddities(study: Study, plan: Plan) -> Iterator[str]:
    """What is allowed, but is more often a slip."""
    if not study.observational.rows:
        yield "There are no observational rows, so the OMB cannot be learned from them."
        return
    yield from _unshared(study, plan)
    name = study.treatment
    tried = study.experimental.seen(name)
    if untried := [repr(level) for level in study.observational.seen(name) if level not in tried]:
        yield (
            f"No trial row has {name} = {listing(untried)}. What is predicted for it rests on"
            " the observational rows and the prior alone, so it is never called the best."
        )


def _unshared(study: Study, plan: Plan) -> Iterator[str]:
    """A small trial often lacks a rare level. If both kinds of row lack one, suspect a spelling."""
    lacking: list[str] = []
    for column in plan.used:
        if (name := column.name) not in study.observational.codes:
            continue
        observed, tried = set(study.observational.seen(name)), set(study.experimental.seen(name))
        are_numbers = column.kind != "categorical"
        if not observed & tried or (observed - tried and tried - observed and not are_numbers):
            yield level_mismatch(study, name)
        elif not are_numbers:
            # The treatments that the trial lacks have a note of their own.
            sides = {"observational": observed - tried} if name != study.treatment else {}
            lacking += (
                f"{name} = {level} ({side})"
                for side, own in (sides | {"trial": tried - observed}).items()
                for level in sorted(own)
            )
    if lacking:
        yield f"Some levels occur in one kind of row only: {listing(lacking, 12)}."


def _passed_over(posterior: Posterior) -> Iterator[str]:
    """The score charges for every stratum, so even a confounder with many levels is left out."""
    study = posterior.study
    for name in study.covariates:
        levels = len(study.observational.levels[name])
        if levels > FEW_LEVELS and name not in posterior.omb:
            yield (
                f"'{name}' is not in the OMB, perhaps only because it has {levels} levels. If it"
                " affects the treatment and the outcome, these results are biased. Bin it or"
                " group its levels."
            )


def _safer_omb(posterior: Posterior, safer: SaferOmb) -> str:
    study = posterior.study
    rows = counted(study.observational.rows, "observational row")
    why = f"it was picked from {len(study.covariates):,} covariates with only {rows}"
    if safer.strata:
        why = f"its {len(posterior.omb)} variables cut {rows} into {safer.strata:,} strata"
    return (
        f"The learned OMB is more than the rows can support: {why}, so it probably holds noise."
        f" The stricter search of `select` finds {set_text(safer.members)}."
        " Fix the OMB to that set in its place."
    )
