"""FindIMB's posterior and the predictions for units, as sentences, tables and JSON."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from mbexplorer.data.dataset import Floats
from mbexplorer.data.spelling import cell_text, loose
from mbexplorer.estimation.findimb.effects import EstimatedEffects
from mbexplorer.estimation.findimb.estimators.estimator import Estimator
from mbexplorer.estimation.findimb.findings import Findings
from mbexplorer.estimation.findimb.forecast import Forecast, complete_rows
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.predictions import NO_BEST
from mbexplorer.estimation.findimb.preparation import ROW
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.explain.cautions import column_warnings, no_effects
from mbexplorer.explain.findimb import Conclusion, short, summary_text
from mbexplorer.graph.boundaries import Members
from mbexplorer.wording import TextTable, counted, listing, percent, set_text

Averages = Sequence[tuple[Estimator, Floats]]

_PRINTED_TRIAL_UNITS = 10
_NO_BEST = (
    "Where fewer than two of the trial's treatments have any row like the unit, none is called"
    " the best."
)
_SEPARATED = (
    "In an arm of one table, the covariates tell every row's outcome (perfect separation)."
    " Only shrinkage keeps the predictions from 0 and 1, so their intervals are rough."
)


def aim_text(study: Study, desired: str | None) -> str:
    """As in "Y = alive" or "lower Y"."""
    if study.has_numeric_outcome:
        return f"{desired} {study.outcome}"
    return f"{study.outcome} = {desired}"


def outside_text(outside: Mapping[str, list[str]]) -> str:
    """The tables that have no row like a unit, and in what, as in "trial: age"."""
    return "; ".join(f"{table}: {', '.join(names)}" for table, names in outside.items())


def forecast_notes(forecast: Forecast) -> list[str]:
    findings, best, notes = forecast.findings, forecast.predictions.best, [*forecast.reading_notes]
    if not findings.is_graded:
        return notes + [_NO_BEST] * bool(best is not None and (best == NO_BEST).any())
    notes += [_SEPARATED] * findings.regressions.units.is_separated
    if forecast.source and (strays := sum(map(bool, forecast.outside))):
        notes.append(
            f"{forecast.source}: For {counted(strays, 'row')}, a covariate lies outside the trial"
            " or the records. What that table predicts there is extrapolated."
        )
    return notes


def predictions_frame(forecast: Forecast) -> pd.DataFrame:
    """The labels, and beside them the predictions."""
    study, found = forecast.findings.study, forecast.predictions
    share = f"{100 * found.interval:g}%"
    columns: dict[str, object] = {}
    for arm, level in np.ndindex(found.mean.shape[1:]):
        event = f"{study.outcome} = {study.outcomes[level]}"
        start = f"E({study.outcome}" if study.has_numeric_outcome else f"P({event}"
        name = f"{start} | do({study.treatment} = {study.arms[arm]}))"
        columns[name] = found.mean[:, arm, level]
        columns[f"{name} {share} low"] = found.low[:, arm, level]
        columns[f"{name} {share} high"] = found.high[:, arm, level]
    if found.best is not None:
        best = np.array([*study.arms, None], dtype=object)[found.best]  # NO_BEST is the last
        columns[f"best {study.treatment} for {aim_text(study, found.desired)}"] = best
        columns["P(it is best)"] = found.sure
    if forecast.outside:
        columns["outside"] = list(map(outside_text, forecast.outside))
    every = range(len(forecast.labels))
    values = pd.DataFrame(columns, pd.Index(complete_rows(len(every), forecast.gaps))).reindex(
        every
    )
    # A file of earlier predictions has these columns already.
    labels = forecast.labels.drop(columns=list(columns), errors="ignore")
    return pd.concat([labels, values.set_axis(labels.index)], axis=1)


def best_sentence(forecast: Forecast) -> str:
    """For how many units each treatment is the best. Empty without a desired outcome."""
    study, found = forecast.findings.study, forecast.predictions
    if found.best is None:
        return ""
    counts = np.bincount(found.best[found.best != NO_BEST], minlength=len(study.arms))
    shares = [f"{study.arms[a]} for {counts[a]:,}" for a in np.argsort(-counts) if counts[a]]
    whose = "strata" if forecast.is_by_stratum else "units"
    return (
        f"Of {len(found.best):,} {whose}, the treatment that is predicted to be best for"
        f" {aim_text(study, found.desired)} is {listing(shares) or 'unknown for all'}."
    )


RESULT_FILES = ("predictions.csv", "effects.csv", "posteriors.csv")


def result_tables(forecast: Forecast) -> dict[str, Callable[[], pd.DataFrame]]:
    """The maker of each table that can be saved, by the name of its file."""
    findings = forecast.findings
    tables: dict[str, Callable[[], pd.DataFrame]] = {
        "predictions.csv": partial(predictions_frame, forecast)
    }
    if findings.has_effects:
        tables["effects.csv"] = partial(_effects_frame, findings.effects)
    if findings.posterior:
        tables["posteriors.csv"] = partial(posterior_frame, findings.posterior)
    return tables


def _effects_frame(effects: EstimatedEffects) -> pd.DataFrame:
    frame = effects.to_frame()
    low, high = zip(*frame.pop("interval"), strict=True)
    share = f"{100 * effects.interval:g}%"
    return frame.assign(**{f"{share} low": low, f"{share} high": high})


def posterior_frame(posterior: Posterior) -> pd.DataFrame:
    rows = [
        (set_text(h.set), "yes" if h.causal else "no", h.posterior) for h in posterior.hypotheses
    ]
    return pd.DataFrame(rows, columns=["IMB", "causal", "posterior"])


def shown_hypotheses(posterior: Posterior) -> list[tuple[Members, bool | None, float]]:
    """Each set, whether it is causal, and its probability, in falling order.

    With no observational rows "causal" claims nothing, so it is None and each set stands once.
    """
    if posterior.study.observational.rows:
        return [(h.set, h.causal, h.posterior) for h in posterior.hypotheses]
    totals: dict[Members, float] = defaultdict(float)
    for hypothesis in posterior.hypotheses:
        totals[hypothesis.set] += hypothesis.posterior
    return sorted(((members, None, p) for members, p in totals.items()), key=lambda h: -h[2])


def claim_text(members: Members, causal: bool) -> str:
    return f"{set_text(members)}, {'causal' if causal else 'not causal'}"


POOLING_CAVEAT = "“May be pooled” says that the trial found no bias, and not that there is none."


def posterior_sentence(posterior: Posterior) -> str:
    if not posterior.study.observational.rows:
        used = "" if posterior.predictors else ", and use no covariate"
        return f"There are no observational rows. The predictions rest on the trial alone{used}."
    leader = posterior.hypotheses[0]
    return (
        f"FindIMB favors {claim_text(leader.set, leader.causal)}"
        f" ({percent(leader.posterior)}). The probability that the observational rows may be"
        f" pooled with the trial's is {percent(posterior.pooling)}."
    )


def posterior_table(posterior: Posterior, most: int) -> TextTable:
    hypotheses, has_records = shown_hypotheses(posterior), bool(posterior.study.observational.rows)
    rows = [["IMB", "Causal", "Posterior"]]
    for members, causal, p in hypotheses[:most]:
        rows.append([set_text(members), "yes" if causal else "no", f"{p:.6f}"])
    if rest := hypotheses[most:]:
        rows.append([counted(len(rest), "other"), "", f"{sum(p for *_, p in rest):.6f}"])
    rows = rows if has_records else [[members, p] for members, _, p in rows]
    lines = f"OMB {set_text(posterior.omb)}", posterior_sentence(posterior)
    return TextTable("\n".join([*lines, *[POOLING_CAVEAT] * has_records]), rows[0], rows[1:])


def predictions_table(forecast: Forecast) -> TextTable:
    """A row for each unit and treatment. Of the trial's own units, only the first few."""
    findings, found, labels = forecast.findings, forecast.predictions, _printed_labels(forecast)
    study, is_ranked = findings.study, found.desired is not None
    header = [*map(str, labels), f"do({study.treatment})", *_outcome_headers(study)]
    header += ["Best"] * is_ranked
    most = None if forecast.source or forecast.is_by_stratum else _PRINTED_TRIAL_UNITS

    def cells(unit: dict[str, Any], arm: str) -> Iterator[str]:
        if study.has_numeric_outcome:
            yield "{} ({} to {})".format(*map(short, [unit["means"][arm], *unit["intervals"][arm]]))
            return
        for level, p in unit["probabilities"][arm].items():
            yield "{:.3f} ({:.3f} to {:.3f})".format(p, *unit["intervals"][arm][level])

    rows = []
    typed = labels.iloc[:most].astype(object).fillna("").map(cell_text).to_numpy().tolist()
    for start, unit in zip(typed, _units(forecast), strict=False):
        if "missing" in unit:
            start += ["", f"lacks {listing(unit['missing'])}"]
            rows.append(start + [""] * (len(header) - len(start)))
            continue
        for arm in study.arms:
            best = f"{percent(unit['sure'])} sure" if arm == unit["best"] else ""
            rows.append([*start, arm, *cells(unit, arm), *[best] * is_ranked])
    caption = "These predictions are by graded borrowing. " * findings.is_graded
    caption += f"Intervals are {100 * found.interval:g}% credible."
    if is_ranked:
        caption += f" The best treatment is the likeliest to give {aim_text(study, found.desired)}."
    if most and forecast.units.rows > most:
        caption += f" These are the first {most} of the trial's units."
    return TextTable(caption, header, rows)


def _printed_labels(forecast: Forecast) -> pd.DataFrame:
    """Each unit's number, and its covariates as they were typed."""
    labels = forecast.labels
    if not (forecast.source or forecast.is_by_stratum):
        return labels
    used = set(map(loose, forecast.findings.predictors))
    labels = labels.iloc[:, [place for place, name in enumerate(labels) if loose(name) in used]]
    first = "Stratum" if forecast.is_by_stratum else ROW
    labels.insert(0, first, np.arange(1, len(labels) + 1), allow_duplicates=True)
    return labels


def averages_table(study: Study, averages: Averages) -> TextTable:
    text = short if study.has_numeric_outcome else "{:.3f}".format
    rows = [
        [(each.average or each).title, arm, *("no data" if np.isnan(v) else text(v) for v in row)]
        for each, means in averages
        for arm, row in zip(study.arms, means.tolist(), strict=True)
    ]
    header = ["Estimator", f"do({study.treatment})", *_outcome_headers(study)]
    return TextTable("Each estimator's mean outcome, over the trial's rows:", header, rows)


def _outcome_headers(study: Study) -> list[str]:
    if study.has_numeric_outcome:
        return [f"Mean {study.outcome}"]
    return [f"P({study.outcome} = {level})" for level in study.outcomes]


def findings_json(forecast: Forecast, averages: Averages) -> dict[str, Any]:
    findings, posterior = forecast.findings, forecast.posterior
    found: dict[str, Any] = {
        "omb": posterior and posterior.omb,
        "hypotheses": [vars(each) for each in posterior.hypotheses] if posterior else [],
        "pooling": posterior and posterior.pooling,
        "inclusion": posterior.inclusion if posterior else {},
        "desired": forecast.predictions.desired,
        "predictions": list(_units(forecast)),
        "borrow": "graded" if findings.is_graded else "paper",
        "selected": findings.safer_omb and findings.safer_omb.members,
        **_effects_json(findings, forecast.predictions.desired),
    }
    if averages:
        found["averages"] = {
            estimator.name: _by_arm(
                findings.study, [None if np.isnan(row).any() else row for row in means.tolist()]
            )
            for estimator, means in averages
        }
    return found


def _effects_json(findings: Findings, desired: str | None) -> dict[str, Any]:
    if not findings.has_effects:
        return {
            "sentence": no_effects(findings),
            "effects": [],
            "differences": [],
            "borrowing": [],
            "overlap": [],
        }
    effects = findings.effects
    borrowing = [
        {
            "treatment": arm,
            "against": effects.against,
            "outcome": level,
            "rows_gained": effects.rows_gained(arm, level),
            "detectable_bias": effects.detectable_bias(arm, level) or None,
        }
        for arm in effects.compared
        for level in effects.levels
    ]
    return {
        "sentence": " ".join([Conclusion(effects, desired).sentence, *column_warnings(findings)]),
        "effects": [effect.record() for effect in effects],
        "differences": [effect.record() for effect in effects.differences()],
        "borrowing": borrowing,
        "overlap": [
            vars(each) | {"trial": summary_text(each.trial), "records": summary_text(each.records)}
            for each in findings.regressions.diagnostics.overlaps
        ],
    }


def _by_arm(study: Study, values: Sequence[Any]) -> dict[str, Any]:
    """Each arm's value by outcome level, or its one value if the outcome is a number."""

    def by_level(row: Sequence[object]) -> object:
        return row[0] if study.has_numeric_outcome else dict(zip(study.outcomes, row, strict=True))

    return {arm: row and by_level(row) for arm, row in zip(study.arms, values, strict=True)}


def _units(forecast: Forecast) -> Iterator[dict[str, Any]]:
    study, units, found = forecast.findings.study, forecast.units, forecast.predictions
    predictors, as_numbers = forecast.findings.predictors, forecast.findings.as_numbers
    is_number = study.has_numeric_outcome

    def value(name: str, unit: int) -> str | float | None:
        if name not in as_numbers:
            return units.levels[name][int(units.codes[name][unit])]
        return None if np.isnan(number := float(units.numbers[name][unit])) else number

    keys = ["covariates", "means" if is_number else "probabilities", "intervals", "best", "sure"]
    names = _names(forecast)
    intervals = np.stack([found.low, found.high], axis=-1)
    for row, unit in enumerate(forecast.rows()):
        if unit is None:
            yield dict.fromkeys(keys) | {"missing": forecast.gaps[row]}
            continue
        best = NO_BEST if found.best is None else found.best[unit]
        values = (
            {name: value(name, unit) for name in predictors},
            _by_arm(study, found.mean[unit].tolist()),
            _by_arm(study, intervals[unit].tolist()),
            None if best == NO_BEST else study.arms[best],
            None if best == NO_BEST or found.sure is None else float(found.sure[unit]),
        )
        outside = {"outside": outside_text(forecast.outside[unit])} if forecast.outside else {}
        yield dict(zip(keys, values, strict=True)) | outside | names[row]


def _names(forecast: Forecast) -> list[dict[str, Any]]:
    """For one of the trial's units, its row in the file and its ID."""
    labels, covariates = forecast.labels, len(forecast.findings.predictors)
    if forecast.source or forecast.is_by_stratum:
        return [{}] * len(labels)
    named = labels.iloc[:, : labels.shape[1] - covariates].astype(object).fillna("")
    return [
        {"row": row, "id": cell_text(rest[0]) if rest else None}
        for row, *rest in named.to_numpy().tolist()
    ]
