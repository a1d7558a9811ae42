"""The forest, overlap and balance plots of an estimate, as HTML for the page and the report."""

from collections.abc import Sequence
from itertools import pairwise

from mbexplorer.estimation.observational.records import (
    ArmOverlap,
    ComparedEstimate,
    EffectEstimate,
    TableEstimate,
)
from mbexplorer.estimation.observational.rows import NOTABLE
from mbexplorer.explain import estimate_tables as tables
from mbexplorer.explain.estimate import ESTIMATORS, arm_text, effect_label, figure, line_label, span
from mbexplorer.explain.estimate_checks import column_label
from mbexplorer.render import styles
from mbexplorer.render.forest import Axis, ForestLine
from mbexplorer.render.report import forest_html, render
from mbexplorer.wording import counted

# The Effect panel gives the three effects the same colors.
_MODEL, _CRUDE, _ADJUSTED = styles.IMB.color, styles.OMB.color, styles.GIVEN.color
_MOST_BALANCED = 40


def estimate_forest(found: TableEstimate, own: Sequence[float | None] = ()) -> str:
    """`own` has the model's own value of each effect, if the rows were sampled from it."""
    if not (effects := found.effects or found.associations):
        return ""
    lines = [
        tables.lines_of(effect, found)[: None if len(effects) <= tables.DETAILED or not k else 1]
        for k, effect in enumerate(effects)
    ]
    ends = [end for group in lines for line in group for end in (line.estimate, *line.interval)]
    scale = 1 if effects[0].outcome is None else 100
    axis = Axis([*ends, *(value for value in own if value is not None)], scale)

    def drawn(effect: EffectEstimate, line: ComparedEstimate, leads: bool) -> ForestLine:
        text = f"{figure(effect, line.estimate)} ({span(effect, line.interval)})"
        places = tuple(map(axis.place, (line.interval[0], line.estimate, line.interval[1])))
        color = _CRUDE if tables.is_association(found, line) else _ADJUSTED
        return ForestLine(
            line_label(line), text, places, color, leads, ESTIMATORS[line.estimator].description
        )

    groups = []
    for k, (effect, group) in enumerate(zip(effects, lines, strict=True)):
        shown = [drawn(effect, line, not place) for place, line in enumerate(group)]
        if own and (value := own[k]) is not None:
            label = "The model's own" + ", on everyone" * (not tables.is_for_everyone(found))
            places = (axis.place(value),) * 3
            shown.insert(1, ForestLine(label, figure(effect, value), places, _MODEL, False))
        groups.append((effect_label(found, effect) if effects[1:] else "", shown))
    return forest_html(axis.forest(tables.forest_caption(found), groups))


def overlap_plot(found: TableEstimate) -> str:
    """With nothing to adjust for, all rows have one propensity, and there is nothing to draw."""
    if found.overlap is None or not found.given:
        return ""
    edges, arms = found.overlap.edges, found.overlap.arms

    def strip(arm: ArmOverlap) -> dict[str, object]:
        tallest = max(arm.counts) or 1
        used = f", {arm.used:,} used" * (arm.used != arm.rows)
        worth = f"worth {arm.effective_rows:,.0f} once weighted"
        return {
            "label": arm_text(found, arm.arm),
            "detail": f"{counted(arm.rows, 'row')}{used}, {worth}",
            "color": styles.GRAY if arm is arms[-1] else styles.PURPLE,
            "bars": [
                (f"{counted(count, 'row')} from {low:.3g} to {high:.3g}", count / tallest)
                for count, (low, high) in zip(arm.counts, pairwise(edges), strict=True)
            ],
        }

    ticks = [(k / 4, f"{edges[0] + (edges[-1] - edges[0]) * k / 4:.3g}") for k in range(5)]
    caption = tables.overlap_caption(found)
    return render("overlap.html", caption=caption, arms=list(map(strip, arms)), ticks=ticks)


def balance_plot(found: TableEstimate) -> str:
    if not found.balance:
        return ""
    ranked = sorted(found.balance, key=lambda each: -max(abs(each.before), abs(each.after)))
    shown = ranked[:_MOST_BALANCED]
    axis = Axis([-NOTABLE, NOTABLE, *(v for each in shown for v in (each.before, each.after))])
    cut = f" These are the {len(shown)} largest of {len(ranked):,}." * (len(ranked) > len(shown))
    return render(
        "balance.html",
        caption=tables.BALANCE_CAPTION + cut,
        zero=axis.place(0),
        band=(axis.place(-NOTABLE), axis.place(NOTABLE)),
        colors=(_CRUDE, _ADJUSTED),
        ticks=axis.ticks,
        lines=[
            (
                column_label(each.name, each.level),
                axis.place(each.before),
                axis.place(each.after),
                f"{tables.signed(each.before)} → {tables.signed(each.after)}",
            )
            for each in shown
        ],
    )
