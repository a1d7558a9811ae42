"""Forest plots: estimates with their intervals on one axis, as rows for HTML to draw."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import ceil, floor, isfinite, log10
from typing import Any

from mbexplorer.estimation.findimb.effects import EstimatedEffect, averages
from mbexplorer.estimation.findimb.findings import Subgroup
from mbexplorer.explain.findimb import (
    PLAIN,
    SUBGROUPS_CAPTION,
    Conclusion,
    effect_caption,
    effect_text,
    shown_methods,
)
from mbexplorer.render.line_styles import estimator_style

# The slider's stops. The last stands for a bias so large that the records say nothing.
_SLIDER_SIZES = (*(step / 4 for step in range(16)), 4, 4.5, 5, 6, 7, 8, 10, 15, 20, 50)


@dataclass(frozen=True)
class ForestLine:
    """`places` are the interval's low end, the estimate and the high end, from 0 to 1."""

    label: str
    text: str
    places: tuple[float, ...] | None
    color: str
    is_leading: bool
    # The label's tooltip.
    meaning: str = ""


@dataclass(frozen=True)
class Forest:
    """`groups` hold the lines of each contrast. `ticks` are places with their labels."""

    caption: str
    groups: list[tuple[str, list[ForestLine]]]
    zero: float
    ticks: list[tuple[float, str]]


def round_step(rough: float) -> float:
    """The least step of 1, 2 or 5 times a power of ten that is no smaller."""
    power = 10.0 ** floor(log10(rough))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= rough)


class Axis:
    """Round ends that hold 0 and all the `values`. The ticks' labels are multiplied by `scale`."""

    def __init__(self, values: Iterable[float], scale: float = 1) -> None:
        ends = [0.0, *filter(isfinite, values)]
        step = round_step((max(ends) - min(ends)) / 4 or 1)
        first, last = floor(min(ends) / step), max(ceil(max(ends) / step), 1)
        self._low, self._width = first * step, (last - first) * step
        self.ticks = [
            (self.place(i * step), f"{i * step * scale:,.9g}".replace("-", "−"))
            for i in range(first, last + 1)
        ]

    def place(self, value: float) -> float:
        """From 0 to 1. An interval that has no end runs to the end of the axis."""
        return round(min(max((value - self._low) / self._width, 0), 1), 4)

    def forest(self, caption: str, groups: list[tuple[str, list[ForestLine]]]) -> Forest:
        return Forest(caption, groups, self.place(0), self.ticks)


class _TrialAxis(Axis):
    def __init__(self, conclusion: Conclusion, effects: Iterable[EstimatedEffect | None]) -> None:
        ends = (end for effect in effects if effect for end in effect.interval)
        super().__init__(ends, 1 if conclusion.level is None else 100)
        self._conclusion = conclusion

    def line(
        self,
        label: str,
        method: str,
        effect: EstimatedEffect | None,
        absent: str = "",
        leads: bool = False,
    ) -> ForestLine:
        values = (effect.interval[0], effect.estimate, effect.interval[1]) if effect else ()
        text = effect_text(self._conclusion, effect, absent)
        places = tuple(map(self.place, values)) or None
        return ForestLine(label, text, places, estimator_style(method).color, leads)


def methods_forest(conclusion: Conclusion) -> Forest:
    contrasts, methods = conclusion.contrasts, shown_methods(conclusion)
    shown = [found.get(m) for found in contrasts.values() for m in methods]
    axis = _TrialAxis(conclusion, [*conclusion.plain.values(), *shown])
    groups = [
        (
            conclusion.contrast_name(arm),
            [axis.line(PLAIN, "trial", conclusion.plain[arm])]
            + [
                axis.line(title, method, found.get(method), "they lack an arm", method == "graded")
                for method, title in methods.items()
            ],
        )
        for arm, found in contrasts.items()
    ]
    return axis.forest(effect_caption(conclusion), groups)


def subgroups_forest(conclusion: Conclusion, subgroups: Sequence[Subgroup]) -> Forest:
    found = {
        arm: [(f"{g.title} ({g.trial_rows:,})", g.graded(arm, conclusion.level)) for g in subgroups]
        + [(f"All ({conclusion.effects.study.experimental.rows:,})", methods["graded"])]
        for arm, methods in conclusion.contrasts.items()
    }
    axis = _TrialAxis(conclusion, (effect for lines in found.values() for _, effect in lines))
    groups = [
        (
            conclusion.contrast_name(arm),
            [
                axis.line(label, "graded", effect, "too few rows", i == len(subgroups))
                for i, (label, effect) in enumerate(lines)
            ],
        )
        for arm, lines in found.items()
    ]
    return axis.forest(f"{SUBGROUPS_CAPTION} The trial's rows are in parentheses.", groups)


def bias_stops(conclusion: Conclusion) -> list[dict[str, Any]]:
    """For each stop of the bias slider, its τ and a forest plot, all on one axis."""
    effects, level = conclusion.effects, conclusion.level
    contrasts = {arm: found for arm, found in conclusion.contrasts.items() if effects.borrows(arm)}
    assumed = [{a: effects.at_bias(size, a, level) for a in contrasts} for size in _SLIDER_SIZES]
    fixed = [found[method] for found in contrasts.values() for method in ("trial", "graded")]
    axis = _TrialAxis(
        conclusion, [*fixed, *(effect for stop in assumed for effect in stop.values())]
    )
    unit = max(effects.bias_unit(arm, level) for arm in contrasts)

    def lines(arm: str, effect: EstimatedEffect) -> list[ForestLine]:
        beside = (axis.line(averages()[m].title, m, contrasts[arm][m]) for m in ("graded", "trial"))
        return [axis.line("With this bias", "graded", effect, leads=True), *beside]

    return [
        {
            "size": size,
            "label": f"±{conclusion.number(size * unit, '-')}{conclusion.unit}" if size else "none",
            "forest": axis.forest(
                effect_caption(conclusion),
                [(conclusion.contrast_name(arm), lines(arm, e)) for arm, e in stop.items()],
            ),
        }
        for size, stop in zip(_SLIDER_SIZES, assumed, strict=True)
    ]
