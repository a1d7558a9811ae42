"""What `estimate` found, as tables and plain data, and the captions of its plots."""

from dataclasses import asdict, is_dataclass
from typing import Any

import pandas as pd

from mbexplorer.estimation.observational.records import (
    ColumnContrast,
    ComparedEstimate,
    EffectEstimate,
    TableEstimate,
)
from mbexplorer.estimation.observational.rows import NOTABLE
from mbexplorer.explain.estimate import (
    ESTIMATORS,
    arm_text,
    effect_label,
    figure,
    interval_name,
    ratio_sentence,
    setting_text,
    span,
)
from mbexplorer.explain.estimate_checks import column_label, e_value_sentence, robustness_sentence
from mbexplorer.wording import TextTable, number_text, set_text

ESTIMATE_FILES = ("effects.csv", "balance.csv")
BALANCE_CAPTION = (
    f"The difference between the arms, in standard deviations. The band reaches ±{NOTABLE}."
)
CONTOURS_CAPTION = "Each line is one value of the estimate. In the shade its sign is reversed."
MARKS_CAPTION = "◆ is a measured covariate."
# By the side of zero on which the moved interval lies: the estimate's own, neither, the other.
# The last is for a straight line that has run past what a probability allows.
VERDICTS = (
    "The sign holds.",
    "The interval holds zero.",
    "The sign is reversed.",
    "No probability can change that much.",
)
# With more effects than this, only the first has its other estimators beside it.
DETAILED = 4
_MOST_CONTRASTS = 12
_JSON_KEYS = (
    *("method", "given", "valid", "rows", "population", "sentence", "reason", "effects"),
    *("associations", "sensitivity", "assumptions", "checks", "overlap", "balance", "dropped"),
    *("agreement", "first_stage_f", "treatments", "outcome", "instruments"),
)


def unit_of(effect: EffectEstimate) -> str:
    return "" if effect.outcome is None else " percentage points"


def forest_caption(found: TableEstimate) -> str:
    lead = (found.effects or found.associations)[0]
    kind = "Effect on" if found.valid else "Association, not an effect, with"
    unit = f", in{unit_of(lead)}" if unit_of(lead) else ""
    return f"{kind} {found.strategy.outcome}{unit} ({interval_name(found)})"


def lines_of(effect: EffectEstimate, found: TableEstimate) -> list[ComparedEstimate]:
    """The effect itself, and then all that stands beside it."""
    own = ComparedEstimate(effect.estimator, found.given, effect.estimate, effect.interval)
    return [own, *effect.beside]


def is_for_everyone(found: TableEstimate) -> bool:
    return found.population == "everyone"


def model_effect_sentence(found: TableEstimate, value: float) -> str:
    """For rows that were sampled from the model, whose effect on everyone is `value`."""
    lead = (found.effects or found.associations)[0]
    start = f"The model's own effect is {figure(lead, value)}{unit_of(lead)}"
    if not found.effects:
        return f"{start}, which its rows cannot tell."
    if not is_for_everyone(found):
        return f"{start}. That is for everyone, and the estimate is not."
    holds = lead.interval[0] <= value <= lead.interval[1]
    return f"{start}, which the interval {'holds' if holds else 'misses'}."


def overlap_caption(found: TableEstimate) -> str:
    return (
        f"Each row's chance of {arm_text(found, found.effects[0].treatment)}, judged from its"
        " covariates (the propensity). Each arm has its own scale."
    )


def moved_text(found: TableEstimate, estimate: float, interval: tuple[float, float]) -> str:
    lead = found.effects[0]
    return f"{figure(lead, estimate)}{unit_of(lead)} ({span(lead, interval)})."


def sensitivity_sentences(found: TableEstimate) -> list[str]:
    """The robustness value and the E-value, or why there are none. An association needs neither."""
    if not found.valid:
        return []
    if found.method != "adjustment":
        return [
            "The robustness value and the E-value hold for an adjustment set, and do not apply to"
            f" this {found.method}. An edge that the graph lacks could still bias the estimate."
        ]
    no_fit = "These rows are too few, or fit too exactly, for a robustness value."
    return list(filter(None, [robustness_sentence(found) or no_fit, e_value_sentence(found)]))


def remarks(found: TableEstimate) -> list[str]:
    """The risk ratios, each under its contrast if there are several."""
    ratios = [(e, text) for e in found.effects[:DETAILED] if (text := ratio_sentence(found, e))]
    return [f"For {effect_label(found, e)}: " * bool(found.effects[1:]) + t for e, t in ratios]


def method_sentences(found: TableEstimate) -> list[str]:
    """What each line of the forest plot is."""
    shown = (line for e in found.effects or found.associations for line in lines_of(e, found))
    return [
        ESTIMATORS[name].description for name in dict.fromkeys(line.estimator for line in shown)
    ]


def dropped_table(found: TableEstimate) -> TextTable:
    contrasts = found.dropped.contrasts if found.dropped else ()
    return _contrasts("The dropped rows beside the rest", ("Dropped", "Kept"), contrasts)


def population_table(found: TableEstimate) -> TextTable:
    profile = found.overlap.profile if found.overlap else ()
    return _contrasts("The rows that the estimate is for", ("These", "The others"), profile)


def _contrasts(
    caption: str, groups: tuple[str, str], contrasts: tuple[ColumnContrast, ...]
) -> TextTable:
    def cell(each: ColumnContrast, mean: float) -> str:
        if each.level is not None:
            return f"{mean:.0%}"
        return f"{mean:,.0f}".replace("-", "−") if 1e3 <= abs(mean) < 1e15 else number_text(mean)

    rows = [
        [column_label(c.name, c.level), cell(c, c.mean), cell(c, c.others), signed(c.difference)]
        for c in contrasts[:_MOST_CONTRASTS]
    ]
    cut = f", in the {len(rows)} ways that differ most" * (len(contrasts) > len(rows))
    header = ["Mean or share", *groups, "Difference, in standard deviations"]
    return TextTable(f"{caption}{cut}.", header, rows)


def signed(difference: float) -> str:
    return f"{round(difference, 2) + 0.0:+.2f}".replace("-", "−")


def estimate_frames(found: TableEstimate) -> dict[str, pd.DataFrame]:
    """Each table that can be saved, by the name of its file."""
    share = f"{100 * found.mass:g}%"
    effects = [
        {
            "treatment": setting_text(effect.treatment),
            "against": setting_text(effect.against),
            "outcome": effect.outcome,
            "kind": _kind(found, line, not place),
            "estimator": line.estimator,
            "given": set_text(line.given),
            "estimate": line.estimate,
            f"{share} low": line.interval[0],
            f"{share} high": line.interval[1],
        }
        for effect in found.effects or found.associations
        for place, line in enumerate(lines_of(effect, found))
    ]
    tables = zip(ESTIMATE_FILES, (effects, list(map(asdict, found.balance))), strict=True)
    return {name: pd.DataFrame(rows) for name, rows in tables if rows}


def _kind(found: TableEstimate, line: ComparedEstimate, leads: bool) -> str:
    if leads:
        return "effect" if found.valid else "association"
    if line.is_other_set:
        return "other valid set"
    return "association" if is_association(found, line) else "other estimator"


def is_association(found: TableEstimate, line: ComparedEstimate) -> bool:
    """Beside an instrument, least squares is what the hidden cause has biased."""
    is_biased = found.method == "instrument" and line.estimator == "least squares"
    return not found.valid or is_biased or line.estimator == "crude"


def estimate_json(found: TableEstimate) -> dict[str, Any]:
    """`found` is the API's report, which has the sentences too."""
    return {key: _plain(getattr(found, key)) for key in _JSON_KEYS}


def _plain(value: Any) -> Any:
    if isinstance(value, tuple):
        return list(map(_plain, value))
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else value
