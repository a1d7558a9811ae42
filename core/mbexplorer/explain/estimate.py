"""What `estimate` found, in sentences: the answer, and the way to it."""

from collections.abc import Iterator, Mapping
from math import floor, log10
from typing import NamedTuple

from mbexplorer.estimation.observational.differences import FEW_CASES
from mbexplorer.estimation.observational.records import (
    ComparedEstimate,
    EffectEstimate,
    EstimatorName,
    Interval,
    Setting,
    Shortfall,
    TableEstimate,
)
from mbexplorer.estimation.observational.rows import FEWEST_IN_ARM
from mbexplorer.estimation.observational.strategy import Strategy
from mbexplorer.explain.adjustment import flaw_sentence
from mbexplorer.graph.controls import check_set
from mbexplorer.graph.formula import spell
from mbexplorer.wording import counted, listing, number_text, shown_names, shown_set


class EstimatorWords(NamedTuple):
    title: str
    description: str


ESTIMATORS: dict[EstimatorName, EstimatorWords] = {
    "crude": EstimatorWords("Crude", "The crude difference or slope adjusts for nothing."),
    "doubly robust": EstimatorWords(
        "Doubly robust",
        "The doubly robust estimate (augmented inverse probability weighting) joins a"
        " regression of the outcome with one of the treatment. Its interval comes from its"
        " influence function.",
    ),
    "standardization": EstimatorWords(
        "Standardization",
        "Standardization uses the outcome's regression alone.",
    ),
    "weighting": EstimatorWords("Weighting", "Weighting uses the treatment's regression alone."),
    "residual slope": EstimatorWords(
        "Residual slope",
        "The residual slope is that of the outcome on the treatment, once the covariates are"
        " regressed out of both. Its interval allows for unequal spread.",
    ),
    "least squares": EstimatorWords(
        "Least squares",
        "Least squares takes each covariate to act linearly.",
    ),
    "formula": EstimatorWords(
        "Formula",
        "The formula is worked out on the table's frequencies, with a bootstrap interval.",
    ),
    "linear formula": EstimatorWords(
        "Formula, linear",
        "The formula is worked out on the table's covariances.",
    ),
    "two-stage least squares": EstimatorWords(
        "Two-stage least squares",
        "Two-stage least squares uses only that part of the treatment which the instruments"
        " move. Its interval is Anderson and Rubin's.",
    ),
    "curved two-stage least squares": EstimatorWords(
        "Two-stage, with curves",
        "Its version with curves lets the covariates bend.",
    ),
}

# The customary line between a weak instrument and a strong one.
WEAK_F = 10
# Past these, the leading sentence tells of dropped rows, a small arm and imbalance.
_MANY_DROPPED, SMALL_ARM, _UNBALANCED = 0.1, 20, 0.25
_MANY_LACKING = 0.02
_LONGEST_FORMULA = 300


def setting_text(setting: Setting) -> str:
    """A level, or as in "A0 = 1, A1 = 1". It is empty for a number."""
    if not isinstance(setting, Mapping):
        return setting or ""
    return ", ".join(f"{name} = {level}" for name, level in setting.items() if level is not None)


def arm_text(found: TableEstimate, setting: Setting) -> str:
    text = setting_text(setting)
    return text if isinstance(setting, Mapping) else f"{found.strategy.treatments[0]} = {text}"


def _change(found: TableEstimate, effect: EffectEstimate) -> str:
    """As in "qsmk = 1 rather than 0", or "one more unit of dose"."""
    treatments, setting = found.strategy.treatments, effect.treatment
    levels = setting if isinstance(setting, Mapping) else {treatments[0]: setting}
    numeric = [name for name, level in levels.items() if level is None]
    each = "each of " * (len(numeric) > 1)
    parts = [f"one more unit of {each}{listing(numeric)}"] if numeric else []
    if setting_text(setting):
        parts.insert(0, f"{arm_text(found, setting)} rather than {setting_text(effect.against)}")
    return " plus ".join(parts)


def quantity(found: TableEstimate, effect: EffectEstimate) -> str:
    outcome = found.strategy.outcome
    if effect.outcome is None:
        return f"the mean of {outcome}"
    return f"the probability of {outcome} = {effect.outcome}"


def effect_label(found: TableEstimate, effect: EffectEstimate) -> str:
    return f"{_change(found, effect)}, on {quantity(found, effect)}"


def line_label(line: ComparedEstimate) -> str:
    if not line.is_other_set:
        return ESTIMATORS[line.estimator].title
    return f"Given {shown_set(line.given) if line.given else 'nothing'}"


def figure(effect: EffectEstimate, value: float, sign: str = "+") -> str:
    """With the digits that the interval supports. A probability is in percentage points."""
    scale = 1 if effect.outcome is None else 100
    width = scale * (effect.interval[1] - effect.interval[0])
    width = max(width, abs(scale * effect.estimate) / 1000) or 1
    decimals = max(2 - floor(log10(2 * width)), 0)
    if decimals > 8 or abs(value) >= 1e15:
        return f"{scale * value:{sign}.3g}".replace("-", "−")
    rounded = round(scale * value, decimals) + 0.0
    return f"{rounded:{sign if rounded else ''},.{decimals}f}".replace("-", "−")


def span(effect: EffectEstimate, interval: Interval) -> str:
    return " to ".join(figure(effect, end) for end in interval)


def interval_name(found: TableEstimate) -> str:
    return f"{100 * found.mass:g}% interval"


def _amount(found: TableEstimate, effect: EffectEstimate) -> str:
    unit = "" if effect.outcome is None else " percentage points"
    interval = f"{interval_name(found)} {span(effect, effect.interval)}"
    return f"{figure(effect, effect.estimate)}{unit} ({interval})"


def _association(found: TableEstimate, effect: EffectEstimate) -> str:
    return (
        f"{_change(found, effect)} goes with a difference in {quantity(found, effect)} of"
        f" {_amount(found, effect)}"
    )


def share_text(share: float) -> str:
    return f"{100 * share:.{0 if share >= 0.095 else 1}f}%" if share >= 0.0005 else "under 0.1%"


def group_text(found: TableEstimate) -> str:
    """Whom the effect is for. It is empty for everyone."""
    selected = shown_names(found.strategy.graph.selected)
    if found.population == "selected":
        return f"the units that are selected by {selected}"
    if found.population == "everyone" or found.overlap is None:
        return ""
    rows = f"the {found.overlap.population_rows:,} rows"
    if found.population == "overlap":
        return f"{rows} that had a fair chance of each treatment"
    arm = found.overlap.arms[0 if found.population == "treated" else -1].arm
    return f"{rows} with {arm_text(found, arm)}"


def lead_sentence(found: TableEstimate) -> str:
    """The answer in one sentence, with any doubt about it."""
    strategy = found.strategy
    if not found.effects:
        return f"There is no estimate, since {_why_none(found)}."
    lead, rows = found.effects[0], counted(found.rows, "row")
    if strategy.flaws:
        given = f"given {shown_set(strategy.given)}" if strategy.given else "given the empty set"
        return (
            f"In {rows}, {given}, {_association(found, lead)}, which is"
            f" an association and not the effect, since that set is not valid: see the path"
            f" {strategy.flaws[0].path.path}."
        )
    claim = f"{_change(found, lead)} changes {quantity(found, lead)} by {_amount(found, lead)}"
    if found.population not in ("everyone", "selected"):
        claim = f"among {group_text(found)}, {claim}, while the effect on everyone is unknown,"
        claim += " since the rest lack counterparts"
    elif found.population == "selected":
        claim = f"among {group_text(found)}, who may differ from the rest, {claim}"
    if strategy.method == "instrument":
        claim += f", if that effect is the same for all ({_instruments(strategy)})"
    elif lead.estimator == "linear formula":
        claim += ", if all effects are linear"
    doubts = listing(_doubts(found))
    return f"By the graph and {rows}, {claim}{f'; but {doubts}' if doubts else ''}."


def _instruments(strategy: Strategy) -> str:
    plural = "s" * (len(strategy.instruments) > 1)
    return f"by the instrument{plural} {shown_names(strategy.instruments)}"


def _doubts(found: TableEstimate) -> Iterator[str]:
    strategy, dropped = found.strategy, found.dropped
    if found.agreement and found.agreement.fails:
        what = "the instruments" if strategy.instruments else "valid sets"
        yield f"{what} disagree, which is evidence against the graph"
    if not strategy.adjustment.causal:
        yield "the graph has no causal path here, and so itself says that the effect is 0"
    if found.coarse:
        yield f"bins or a level for missing values in {shown_names(found.coarse)} leave some bias"
    if found.first_stage_f is not None and found.first_stage_f < WEAK_F:
        yield "the instrument is weak, so trust only the interval"
    if dropped and (
        dropped.differing or dropped.rows > _MANY_DROPPED * (dropped.rows + found.rows)
    ):
        unlike = ", unlike the rest," * bool(dropped.differing)
        yield f"{counted(dropped.rows, 'row')}{unlike} had to be dropped for missing values"
    if found.overlap and (size := min(a.effective_rows for a in found.overlap.arms)) < SMALL_ARM:
        yield f"one arm is worth only {counted(round(size), 'row')}"
    elif found.fewest_events is not None and found.fewest_events < FEW_CASES:
        cases = f"only {counted(found.fewest_events, 'case')}" if found.fewest_events else "no case"
        yield f"one arm has {cases} of the rarer outcome"
    elif uneven := {each.name for each in found.balance if abs(each.after) > _UNBALANCED}:
        yield f"weighting leaves the arms unlike in {shown_names(uneven, 3)}"
    if found.overlap and found.population in ("everyone", "selected"):
        share = max(arm.lacking for arm in found.overlap.arms) / found.rows
        if share > _MANY_LACKING:
            yield f"{share_text(share)} of the rows lack counterparts, and are extrapolated to"
    if found.is_curved:
        yield "the effect is curved, and this slope is only an average"


def _why_none(found: TableEstimate) -> str:
    strategy = found.strategy
    x, y = listing(strategy.treatments), strategy.outcome
    if strategy.method is not None and found.shortfall:
        return _shortfall_text(found, found.shortfall)
    if not strategy.adjustment.causal:
        return (
            f"the graph has no causal path from {x} to {y}: it says by itself that the effect is 0,"
            " and no set lets the rows check that"
        )
    if strategy.graph.selected:
        return f"the selected rows cannot give the effect of {x} on {y} by any set or instrument"
    unseen = " from this table's columns" if strategy.absent else ""
    return f"no set, formula or instrument gives the effect of {x} on {y}{unseen}"


def _shortfall_text(found: TableEstimate, shortfall: Shortfall) -> str:
    names, count = shown_names(shortfall.names), shortfall.count
    x = listing(found.strategy.treatments)
    match shortfall.cause:
        case "one value":
            return f"{names} is the same in all {counted(found.rows, 'complete row')}"
        case "small arm":
            return (
                f"{arm_text(found, shortfall.arm)} has {counted(count, 'complete row')}, and an arm"
                f" needs {FEWEST_IN_ARM}"
            )
        case "thin arm":
            return (
                f"the rows with {arm_text(found, shortfall.arm)} are worth only {count} once they"
                f" are weighted to adjust for {names}, and an arm needs {FEWEST_IN_ARM}"
            )
        case "few rows":
            purpose = f" to adjust for {names}" if names else ""
            return f"the table has too few complete rows ({count:,}){purpose}"
        case "no overlap" | "determined":
            cause = names or "the other treatments"
            return (
                f"{x} follows all but exactly from {cause}, so there are no rows that are alike in"
                " that and differ in treatment"
            )
        case "needs levels":
            return (
                f"the formula can take numbers, here {names}, only if all its columns are numbers"
                " or have two levels, and all follow straight lines, which these rows do not"
            )
        case "empty stratum":
            return f"the formula needs combinations of {names} that no row has"
        case "many levels":
            who = "an instrument" if count == 2 else "an estimate"
            return f"{names} has more than the {count} levels that {who} can serve"
        case "weak instrument":
            return (
                f"{names} moves {x} too little to bound the effect (the first stage's F is"
                f" {number_text(found.first_stage_f or 0, 2)})"
            )


def crude_sentence(found: TableEstimate) -> str:
    """With no estimate, what the rows show all the same."""
    if not found.associations:
        return ""
    return f"As an association only, {_association(found, found.associations[0])}."


def ratio_sentence(found: TableEstimate, effect: EffectEstimate) -> str:
    if effect.ratio is None or effect.ratio_interval is None or effect.means is None:
        return ""
    low, high = map(number_text, effect.ratio_interval)
    treated, untreated = (f"{number_text(100 * risk)}%" for risk in effect.means)
    return (
        f"The risk is {treated} against {untreated}, a risk ratio of {number_text(effect.ratio)}"
        f" ({interval_name(found)} {low} to {high})."
    )


def way_sentence(found: TableEstimate, *, with_formula: bool = True) -> str:
    """Why the graph leads to this way, or to none."""
    strategy = found.strategy
    parts = list(
        _why_set(strategy)
        if strategy.method == "adjustment"
        else _why_no_set(strategy, with_formula)
    )
    if strategy.spared:
        parts.append(f"It does without {shown_names(strategy.spared)}, which many rows lack.")
    if strategy.absent:
        verb = (
            "has no column, and so counts"
            if len(strategy.absent) == 1
            else "have no columns, and so count"
        )
        parts.append(f"{shown_names(strategy.absent)} {verb} as latent.")
    return " ".join(parts)


def _why_set(strategy: Strategy) -> Iterator[str]:
    given = shown_set(strategy.given)
    if strategy.flaws:
        yield f"The set {given} is not valid."
        yield from map(flaw_sentence, strategy.flaws[:2])
        return
    if not strategy.given:
        yield "No path biases the effect, so no adjustment is needed."
    elif paths := strategy.blocked:
        yield (
            f"Adjusting for {given} blocks every path that would bias the effect, such as"
            f" {paths[0].path}, and no causal path."
        )
    else:
        yield f"Adjusting for {given} opens no path that would bias the effect."
    if strategy.given and strategy.is_optimal:
        yield "It is the optimal set, which gives the narrowest interval."
    if strategy.among_selected:
        yield (
            f"Selection on {shown_names(strategy.graph.selected)} changes who is seen, so the rows"
            " give the effect among the selected units only."
        )


def _why_no_set(strategy: Strategy, with_formula: bool) -> Iterator[str]:
    x, y = listing(strategy.treatments), strategy.outcome
    yield "No set of the table's columns is valid."
    if strategy.obstacle:
        if strategy.obstacle.kind == "collider":
            yield from map(flaw_sentence, check_set(strategy.adjustment, ()).flaws[:1])
        yield flaw_sentence(strategy.obstacle)
    if formula := strategy.formula:
        text = spell(formula, first=strategy.treatments)
        shown = f": {text}" if with_formula and len(text) < _LONGEST_FORMULA else ""
        yield f"A formula gives the effect all the same{shown}."
        return
    if strategy.instruments:
        given = f"Given {shown_set(strategy.given)}, " if strategy.given else ""
        verb = "is" if len(strategy.instruments) == 1 else "are"
        yield (
            f"{given}{shown_names(strategy.instruments)} {verb} tied to {x}, as by"
            f" {strategy.instrument_paths[0].path}, and to {y} only through {x}'s effect."
        )
        return
    if hedge := strategy.hedge:
        yield f"The hedge on {shown_set(hedge.outer)} rules out every formula."
    if strategy.wanted:
        yield f"Measuring {', or else '.join(map(shown_names, strategy.wanted))} would give a way."
    elif strategy.wanted_causes:
        edges = listing(f"{a} ↔ {b}" for a, b in strategy.wanted_causes)
        yield f"The hidden cause behind {edges} would have to be measured."
    elif strategy.graph.selected:
        yield "Rows from outside the selection would be needed."
