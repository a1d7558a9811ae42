"""What stands behind an estimate, in sentences: its assumptions, its checks, and hidden causes."""

from mbexplorer.data.spelling import as_number
from mbexplorer.estimation.observational.records import (
    ColumnContrast,
    TableEstimate,
)
from mbexplorer.estimation.observational.rows import FEWEST_IN_ARM, NOTABLE
from mbexplorer.explain.estimate import (
    SMALL_ARM,
    WEAK_F,
    arm_text,
    figure,
    group_text,
    quantity,
    share_text,
    span,
)
from mbexplorer.wording import counted, listing, number_text, shown_set

# The titles of the checks that have a table or a chart of their own.
OVERLAP, BALANCE, MISSING_VALUES = "Overlap", "Balance", "Missing values"


def assumptions(found: TableEstimate) -> list[str]:
    """What must hold for the estimate to be the effect."""
    if not found.valid:
        return []
    strategy, lead = found.strategy, found.effects[0]
    x, y = listing(strategy.treatments), strategy.outcome
    units = "The rows are independent units"
    if found.id_column:
        units = f"Rows that differ in {found.id_column} are independent units"
    listed = [
        "The graph is right: it lacks no edge, and no common cause of two of its nodes.",
        f"{units}, one unit's treatment does not affect another's outcome, and each column measures"
        " its node without error.",
    ]
    match lead.estimator:
        case "doubly robust" if strategy.given:
            listed.append(
                "Each unit could have had each treatment, and the regression for the treatment or"
                " that for the outcome is about right."
            )
        case "residual slope" if len(strategy.treatments) > 1:
            listed.append(
                f"Each treatment has one effect of its own on {y}, and these add up. Otherwise each"
                " is an average, in which units count by how freely that treatment varies."
            )
        case "residual slope":
            listed.append(
                f"Each unit of {x} adds the same to {quantity(found, lead)}. Otherwise the slope is"
                f" an average, in which units count by how freely their {x} varies."
            )
        case "formula":
            listed.append("Each combination of levels that the formula needs can occur.")
        case "linear formula":
            listed.append("Each variable is linear in its causes, which the graph does not say.")
    if strategy.instruments:
        listed.append(
            f"The effect of {x} is linear and the same for all, which the graph does not say. If it"
            f" differs, and the instrument pushes no unit's {x} the other way, the estimate is for"
            f" the units whose {x} the instrument changes."
        )
    if found.dropped:
        listed.append("The complete rows are like those that were dropped for missing values.")
    return listed


def checks(found: TableEstimate) -> dict[str, str]:
    """A sentence or two under the title of each check that applies."""
    listed = {
        "Each treatment": _slopes_text(found),
        OVERLAP: _overlap_text(found),
        BALANCE: _balance_text(found),
        "Other valid sets": "" if found.strategy.instruments else _agreement_text(found),
        "Instrument": _instrument_text(found),
        MISSING_VALUES: _dropped_text(found),
        "Repeated IDs": _ids_text(found),
        "Small arms": _small_arms_text(found),
        "Outcome": _codes_text(found),
    }
    return {title: text for title, text in listed.items() if text}


def _ids_text(found: TableEstimate) -> str:
    if not (found.id_column and (found.effects or found.associations)):
        return ""
    return (
        f"Several rows share a value of {found.id_column}. They may be alike, so the intervals"
        " are widened as far as that calls for. Every row still counts once in the estimate."
    )


def column_label(name: str, level: str | None) -> str:
    return name if level is None else f"{name} = {level}"


def _contrast_text(each: ColumnContrast) -> str:
    if each.level is None:
        mean, others = (
            f"{v:,.0f}" if 1e3 <= abs(v) < 1e15 else number_text(v)
            for v in (each.mean, each.others)
        )
        return f"{each.name} averages {mean} against {others}"
    return f"{each.name} = {each.level} in {each.mean:.0%} against {each.others:.0%}"


def _slopes_text(found: TableEstimate) -> str:
    if not (found.effects and (lead := found.effects[0]).slopes):
        return ""
    parts = (
        f"{figure(lead, own.estimate)} ({span(lead, own.interval)}) from {own.name}"
        for own in lead.slopes
    )
    return f"With the other treatments held fixed, the parts are {listing(parts)}."


def _both(found: TableEstimate) -> str:
    first, *others = found.treatments
    return f"both {'the treatments' if others else first} and {found.outcome}"


def _overlap_text(found: TableEstimate) -> str:
    if (overlap := found.overlap) is None or not found.strategy.given:
        return ""
    worst = max(overlap.arms, key=lambda arm: arm.lacking)
    lack = (
        f"{counted(worst.lacking, 'row')} ({share_text(worst.lacking / found.rows)})"
        f" {'has' if worst.lacking == 1 else 'have'} almost no chance of"
        f" {arm_text(found, worst.arm)}"
    )
    if found.population in ("everyone", "selected"):
        thin = min(overlap.arms, key=lambda arm: arm.effective_rows)
        if thin.effective_rows < SMALL_ARM:
            return (
                f"Counterparts are scarce: the {thin.rows:,} rows with {arm_text(found, thin.arm)}"
                f" are worth {thin.effective_rows:.0f} once weighted, and stand for everyone."
            )
        if not worst.lacking:
            return "Every row has counterparts under each treatment."
        return f"The arms overlap, though {lack}. The regression stands in for their counterparts."
    unlike = [each for each in overlap.profile if abs(each.difference) > NOTABLE][:3]
    profile = f" Beside the other rows, {listing(map(_contrast_text, unlike))}." if unlike else ""
    return (
        f"Overlap fails: {lack}. An effect on everyone would be an extrapolation, so the estimate"
        f" is for {group_text(found)}.{profile}"
    )


def _balance_text(found: TableEstimate) -> str:
    if not found.balance:
        return ""
    before = max(found.balance, key=lambda each: abs(each.before))
    after = max(found.balance, key=lambda each: abs(each.after))
    verdict = (
        f"Under {NOTABLE} counts as balanced."
        if abs(after.after) < NOTABLE
        else f"That is over {NOTABLE}, so the estimate leans on the outcome's regression."
    )
    return (
        f"The arms differ by up to {abs(before.before):.2f} standard deviations before weighting"
        f" ({column_label(before.name, before.level)}), and by up to {abs(after.after):.2f} after"
        f" it ({column_label(after.name, after.level)}). {verdict}"
    )


def _p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.2g}"


def _agreement_text(found: TableEstimate) -> str:
    if (agreement := found.agreement) is None:
        return ""
    if not agreement.fails:
        return f"The other valid sets agree, as the graph says they must ({_p_text(agreement.p)})."
    slopes = ", or against one slope for all units" * (
        found.effects[0].estimator == "residual slope"
    )
    return (
        f"The graph says that {shown_set(agreement.given)} must give the same effect, and it does"
        f" not ({_p_text(agreement.p)}). That is evidence against the graph{slopes}."
    )


def _instrument_text(found: TableEstimate) -> str:
    if found.first_stage_f is None or not found.effects:
        return ""
    verdict = "weak" if found.first_stage_f < WEAK_F else "strong"
    text = (
        f"The first stage's F is {number_text(found.first_stage_f)}, which counts as {verdict}. The"
        " interval is Anderson and Rubin's, which holds for a weak instrument too."
    )
    if (agreement := found.agreement) and agreement.fails:
        text += (
            f" The instruments give different effects ({_p_text(agreement.p)}). That is evidence"
            " against the graph, or against one effect for all units."
        )
    elif agreement:
        text += f" The instruments agree with each other ({_p_text(agreement.p)})."
    return text


def _dropped_text(found: TableEstimate) -> str:
    if (dropped := found.dropped) is None:
        return ""
    where = listing(f"{count:,} in {name}" for name, count in dropped.gaps.items())
    total = dropped.rows + found.rows
    text = f"Dropped {dropped.rows:,} of {total:,} rows for missing values ({where})."
    if dropped.differing:
        how = listing(map(_contrast_text, dropped.differing[:3]))
        return (
            f"{text} They are unlike the rest: {how}."
            " So the complete rows may not stand for everyone."
        )
    return text + " Their other values do not differ clearly from the rest's." * bool(
        dropped.contrasts
    )


def _small_arms_text(found: TableEstimate) -> str:
    if not (found.small_arms and found.effects):
        return ""
    arms = listing(arm_text(found, arm) for arm in found.small_arms)
    return f"There is no estimate for {arms}, since an arm must be worth {FEWEST_IN_ARM} rows."


def _codes_text(found: TableEstimate) -> str:
    levels = {effect.outcome or "" for effect in found.effects}
    if len(levels) < 3 or None in map(as_number, levels):
        return ""
    return (
        f"The {len(levels)} numbers of {found.strategy.outcome} were read as levels. For the effect"
        " on its mean, say that it is numeric."
    )


def robustness_sentence(found: TableEstimate) -> str:
    if (fit := found.sensitivity.fit) is None:
        return ""
    lead = found.effects[0]
    unit = "" if lead.outcome is None else " points"
    text = (
        f"A hidden cause would have to explain {share_text(fit.robustness_value)} of the remaining"
        f" variance of {_both(found)} to bring the least-squares estimate,"
        f" {figure(lead, fit.estimate)}{unit}, to zero. That is the robustness value."
    )
    for strongest in fit.benchmarks[:1]:
        moved = fit.moved(strongest.treatment_share, strongest.outcome_share)
        text += f" One as strong as {strongest.name} could move it as far as"
        text += f" {figure(lead, moved)}{unit}."
    return text


def e_value_sentence(found: TableEstimate) -> str:
    sensitivity = found.sensitivity
    if sensitivity.e_value is None or sensitivity.interval_e_value is None:
        return ""
    interval = (
        "The interval holds a ratio of 1 already."
        if sensitivity.interval_e_value == 1
        else f"A ratio of {number_text(sensitivity.interval_e_value)} would take the interval to 1."
    )
    return (
        f"To explain the risk ratio away, a hidden cause would need a risk ratio of"
        f" {number_text(sensitivity.e_value)} with {_both(found)}."
        f" That is the E-value. {interval}"
    )
