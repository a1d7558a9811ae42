"""What the average effects say, in sentences and tables."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from math import floor, log10

from mbexplorer.data.roles import is_control
from mbexplorer.estimation.findimb.borrowing.grading import BIAS_SIZES
from mbexplorer.estimation.findimb.diagnostics import ColumnSummary, LevelShare, arm_sizes
from mbexplorer.estimation.findimb.effects import EstimatedEffect, EstimatedEffects, averages
from mbexplorer.estimation.findimb.findings import Findings, binnings, leading_subgroups
from mbexplorer.estimation.findimb.predictions import DIRECTIONS, check_desired
from mbexplorer.explain.cautions import PRICE
from mbexplorer.wording import TextTable, counted, listing, percent, set_text

_MOST_LISTED = 4
PLAIN = "Trial, unadjusted"
SUBGROUPS_CAPTION = (
    "The effect in subgroups, by graded borrowing. Among many subgroups, some differ by chance."
)


@dataclass(frozen=True, eq=False)
class Conclusion:
    """About the `desired` level, or else the last. For a number, `desired` is a direction."""

    effects: EstimatedEffects
    desired: str | None = None

    def __post_init__(self) -> None:
        check_desired(self.effects.study, self.desired)

    @property
    def level(self) -> str | None:
        levels = self.effects.levels
        return self.desired if self.desired in levels else levels[-1]

    @cached_property
    def contrasts(self) -> dict[str, dict[str, EstimatedEffect]]:
        """By treatment and then by method."""
        return {arm: self.effects.by_method(arm, self.level) for arm in self.effects.compared}

    @property
    def quantity(self) -> str:
        outcome = self.effects.study.outcome
        if self.level is None:
            return f"the mean of {outcome}"
        return f"the probability of {outcome} = {self.level}"

    @property
    def unit(self) -> str:
        return "" if self.level is None else " percentage points"

    def number(self, value: float, sign: str = "+") -> str:
        """A probability in percentage points, with the digits that the trial can support."""
        scaled = round(value * (1 if self.level is None else 100), self._decimals) + 0.0
        return f"{scaled:{sign},.{self._decimals}f}".replace("-", "−")

    def span(self, effect: EstimatedEffect) -> str:
        return " to ".join(map(self.number, effect.interval))

    @property
    def interval_name(self) -> str:
        return f"{100 * self.effects.interval:g}% interval"

    @cached_property
    def plain(self) -> dict[str, EstimatedEffect]:
        """By treatment, the trial's unadjusted difference."""
        return {arm: self.effects.plain(arm, self.level) for arm in self.effects.compared}

    @property
    def plain_sentence(self) -> str:
        parts = (
            f"{self.number(effect.estimate)}{self.unit} ({self.span(effect)}) for {arm}"
            for arm, effect in self.plain.items()
        )
        return f"The trial's unadjusted difference is {listing(parts, _MOST_LISTED)}."

    def contrast_name(self, treatment: str) -> str:
        return f"{self.effects.study.treatment} = {treatment} against {self.effects.against}"

    @cached_property
    def _decimals(self) -> int:
        if self.level is not None:
            return 1
        variance = min(found["graded"].variance for found in self.contrasts.values())
        return max(0, 1 - floor(log10(variance) / 2))

    @property
    def sentence(self) -> str:
        """What to conclude, by graded borrowing, and what the records were worth."""
        effects, contrasts = self.effects, self.contrasts.values()
        clauses = [self._clause(found["graded"], not i) for i, found in enumerate(contrasts)]
        start = f"Against {effects.study.treatment} = {effects.against}, "
        return f"{start}{listing(clauses, _MOST_LISTED)}{self._worth}."

    def _clause(self, effect: EstimatedEffect, is_first: bool) -> str:
        name = f"{self.effects.study.treatment} = {effect.treatment}"
        quantity, unit = (self.quantity, self.unit) if is_first else ("it", "")
        interval = f"{self.interval_name} " * is_first
        if not effect.direction:
            size = f"{self.number(effect.estimate)}{unit}"
            return (
                f"{name} has no clear effect on {quantity} ({size}, {interval}{self.span(effect)})"
            )
        # The verb carries the sign, so none of the numbers after it has one.
        interval += " to ".join(self.number(end, "-") for end in sorted(map(abs, effect.interval)))
        verb = "raises" if effect.direction > 0 else "lowers"
        size = f"{self.number(abs(effect.estimate), '-')}{unit}"
        clause = f"{name} probably {verb} {quantity} by {size} ({interval})"
        if self.desired is None:
            return clause
        aim = DIRECTIONS[self.desired] if self.level is None else 1
        return f"{clause}, which makes it {'better' if aim == effect.direction else 'worse'}"

    @property
    def _worth(self) -> str:
        effects = self.effects
        if not effects.study.observational.rows:
            return ""
        gains = [_about(effects.rows_gained(arm, self.level)) for arm in self.contrasts]
        records = f"; the {counted(effects.study.observational.rows, 'record')}"
        if not max(gains):
            return f"{records} were worth no trial rows"
        least = f"{min(gains):,} to " * (min(gains) < max(gains))
        return f"{records} were worth about {least}{counted(max(gains), 'trial row')}"

    @property
    def remarks(self) -> list[str]:
        return list(filter(None, [self.disagreement, self.partial_borrowing, self.blind_spot]))

    @property
    def disagreement(self) -> str:
        """Empty if the methods agree."""
        faults = [
            f"for {arm}, " * (len(self.contrasts) > 1) + fault
            for arm, found in self.contrasts.items()
            for fault in self._faults(found)
        ]
        faults = faults if self.effects.study.observational.rows else []
        faults += (
            f"for {arm}, "
            * (len(self.contrasts) > 1)
            + "the trial's plain difference is clear, and adjusting for the covariates takes it"
            " away, so check that each was measured before the treatment"
            for arm, plain in self.plain.items()
            if plain.direction and self.contrasts[arm]["trial"].direction != plain.direction
        )
        if not faults:
            return ""
        return f"The methods disagree: {'; '.join(faults[:_MOST_LISTED])}."

    def _faults(self, found: dict[str, EstimatedEffect]) -> Iterator[str]:
        graded, (low, high) = found["graded"], found["trial"].interval
        names = {"observational": "the records alone", "findimb": "FindIMB"}
        others = {name: found[method] for method, name in names.items() if method in found}
        if far := [
            f"{self.number(effect.estimate)} from {name}"
            for name, effect in others.items()
            if not low <= effect.estimate <= high
        ]:
            yield f"the trial's own interval excludes {listing(far)}"
        for direction, change in ((1, "rise"), (-1, "fall")):
            bold = [name for name, effect in others.items() if effect.direction == direction]
            if bold and graded.direction != direction:
                yield f"a {change} looks clear to {listing(bold)}, but not to graded borrowing"
        if found["trial"].direction != graded.direction:
            if found["trial"].direction:
                yield "the trial alone finds a clear effect, which the records cast doubt on"
            else:
                yield "the trial alone finds no clear effect, so the conclusion needs the records"

    @property
    def partial_borrowing(self) -> str:
        """Empty unless the records lack one of the trial's arms."""
        effects, name = self.effects, self.effects.study.treatment
        lacking = [arm for arm in (effects.against, *self.contrasts) if arm not in effects.borrowed]
        if not lacking or not effects.borrowed:
            return ""
        which = f"{name} = {listing(effects.borrowed)}"
        who = (
            f"controls ({which})"
            if all(map(is_control, effects.borrowed))
            else f"rows with {which}"
        )
        return (
            f"Only {who} were borrowed. The records hold no one with {name} = {listing(lacking)},"
            " for which there is the trial alone."
        )

    @property
    def blind_spot(self) -> str:
        """The smallest bias that the trial could have detected. Empty with nothing borrowed."""
        effects = self.effects
        sizes = [
            effects.detectable_bias(a, self.level) for a in self.contrasts if effects.borrows(a)
        ]
        if not sizes:
            return ""
        if self.level is not None and max(sizes) >= 1:
            return "This trial is too small to have detected a bias of any size in the records."
        return (
            "The smallest bias in the records that this trial could have detected is"
            f" {self.number(max(sizes), '-')}{self.unit} (with 80% power at the 5% level)."
            " Agreement with the trial does not show that they are unbiased."
        )


def _about(count: int) -> int:
    """To two digits."""
    return int(float(f"{count:.2g}"))


def effect_text(
    conclusion: Conclusion, effect: EstimatedEffect | None, absent: str = "no data"
) -> str:
    return f"{conclusion.number(effect.estimate)} ({conclusion.span(effect)})" if effect else absent


def effect_caption(conclusion: Conclusion) -> str:
    unit = f", in{conclusion.unit}" if conclusion.unit else ""
    return f"Average effect on {conclusion.quantity}{unit} ({conclusion.interval_name})"


def shown_methods(conclusion: Conclusion) -> dict[str, str]:
    """With no observational rows, there is only the trial to show."""
    effects = conclusion.effects
    titles = {name: average.title for name, average in averages().items()}
    if not effects.study.observational.rows:
        return {"trial": titles["trial"]}
    return {name: title for name, title in titles.items() if effects.arm_averages(name) is not None}


def effects_table(conclusion: Conclusion) -> TextTable:
    rows = [[PLAIN, *(effect_text(conclusion, effect) for effect in conclusion.plain.values())]]
    rows += [
        [title, *(effect_text(conclusion, found.get(m)) for found in conclusion.contrasts.values())]
        for m, title in shown_methods(conclusion).items()
    ]
    header = ["Method", *map(conclusion.contrast_name, conclusion.contrasts)]
    return TextTable(effect_caption(conclusion), header, rows)


def subgroups_table(findings: Findings, conclusion: Conclusion) -> TextTable:
    rows = []
    for group in leading_subgroups(findings):
        cells = (
            effect_text(conclusion, group.graded(arm, conclusion.level), "too few rows")
            for arm in conclusion.contrasts
        )
        rows.append([group.title, f"{group.trial_rows:,}", *cells])
    header = ["Subgroup", "Trial rows", *map(conclusion.contrast_name, conclusion.contrasts)]
    return TextTable(SUBGROUPS_CAPTION, header, rows)


def arms_table(findings: Findings) -> TextTable:
    sizes = arm_sizes(findings.study)
    rows = [
        [str(arm), *(f"{size:,}" if size else "none" for size in row)]
        for arm, row in sizes.iterrows()
    ]
    header = [findings.study.treatment, "Trial", "Records"]
    return TextTable("The rows used in each arm.", header, rows)


def short(number: float) -> str:
    """Three digits, or all of a whole part that has more."""
    return (f"{number:,.0f}" if 100 <= abs(number) < 1e12 else f"{number:.3g}").replace("-", "−")


def summary_text(summary: ColumnSummary) -> str:
    if isinstance(summary, LevelShare):
        return f"{summary.share:.0%} are {summary.level}"
    if summary is None:
        return "all missing"
    return f"mean {short(summary.mean)} ({short(summary.low)} to {short(summary.high)})"


def overlap_table(findings: Findings) -> TextTable:
    def share(part: float) -> str:
        return percent(part) if part else "none"

    rows = [
        [
            *(
                o.covariate,
                summary_text(o.trial),
                summary_text(o.records),
                f"{abs(o.difference):.2f}",
            ),
            *(share(o.trial_outside), share(o.records_outside)),
        ]
        for o in findings.regressions.diagnostics.overlaps
    ]
    caption = (
        "Each covariate in the two tables, the most unlike first. The gap is in standard"
        " deviations. A row is outside if the other table lacks its level or never reaches its"
        " number."
    )
    header = ["Covariate", "Trial", "Records", "Gap", "Trial outside", "Records outside"]
    return TextTable(caption, header, rows)


def bias_table(conclusion: Conclusion) -> TextTable:
    effects, level = conclusion.effects, conclusion.level
    rows = [
        [
            *(f"{size:g}", percent(weight)),
            *(
                effect_text(conclusion, effects.at_bias(size, a, level))
                for a in conclusion.contrasts
            ),
        ]
        for size, weight in zip(BIAS_SIZES, effects.bias_weights(level), strict=True)
        if effects.borrowed
    ]
    caption = (
        "The effect for each assumed size τ of the records' bias, in the trial's standard errors."
        f" The answer averages these by the weights that the data give them. {PRICE}"
    )
    header = ["τ", "Weight", *map(conclusion.contrast_name, conclusion.contrasts)]
    return TextTable(caption, header, rows)


def bins_table(findings: Findings, conclusion: Conclusion) -> TextTable:
    rows, poolings = [], []
    for binning in binnings(findings):
        found = (
            binning.effects.by_method(arm, conclusion.level)["findimb"] if binning.effects else None
            for arm in conclusion.contrasts
        )
        bins = "as planned" if binning.count is None else str(binning.count)
        rows.append(
            [
                bins + ("" if binning.effects else ", the outcome too"),
                *(set_text(binning.omb), percent(binning.pooling)),
                *(effect_text(conclusion, effect, "another outcome") for effect in found),
            ]
        )
        poolings.append(binning.pooling)
    binned = listing(findings.prepared.measured)
    low, high = (percent(end(poolings, default=0), in_words=True) for end in (min, max))
    caption = (
        f"FindIMB with other numbers of equally full bins for {binned}."
        f" “May be pooled” {f'stays at {low}' if low == high else f'runs from {low} to {high}'}."
    )
    header = ["Bins", "OMB", "May be pooled", *map(conclusion.contrast_name, conclusion.contrasts)]
    return TextTable(caption, header, rows)
