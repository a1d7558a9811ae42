"""FindIMB's results on the user's tables as HTML: pieces for the page, and the report."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import pandas as pd

from mbexplorer.data.spelling import cell_text, loose
from mbexplorer.estimation.findimb.findings import Findings, leading_subgroups
from mbexplorer.estimation.findimb.forecast import Forecast
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.predictions import NO_BEST
from mbexplorer.explain.cautions import (
    PRICE,
    column_warnings,
    effect_cautions,
    no_posterior,
    study_notes,
)
from mbexplorer.explain.columns import plan_table
from mbexplorer.explain.findimb import (
    Conclusion,
    arms_table,
    bias_table,
    bins_table,
    overlap_table,
    short,
)
from mbexplorer.explain.predictions import (
    POOLING_CAVEAT,
    aim_text,
    forecast_notes,
    outside_text,
    posterior_sentence,
    shown_hypotheses,
)
from mbexplorer.explain.reproduction import FRAME_FILES, command
from mbexplorer.render.forest import methods_forest, subgroups_forest
from mbexplorer.render.report import forest_html, render
from mbexplorer.version import VERSION
from mbexplorer.wording import TextTable, counted, listing, set_text

_BARS = 6
# A unit with no more columns than this shows them all.
_LABEL_COLUMNS = 5
_LONGEST_LABEL = 60
# With more arms than this, a unit's estimates wrap in one cell.
_ARM_COLUMNS = 3
# What fits across A4 paper beside the best treatment, and what an arm takes, in characters.
_PAGE_WIDTH = 86
_ARM_WIDTH = 18
REPORTED_ROWS = 1000
_TRIAL_UNITS = 10


def posterior_html(posterior: Posterior, bars: int = _BARS) -> str:
    hypotheses = shown_hypotheses(posterior)
    bars += len(hypotheses) == bars + 1
    shown, others = hypotheses[:bars], hypotheses[bars:]
    rest = sum(p for *_, p in others)
    return render(
        "posterior.html",
        shown=shown,
        others=counted(len(others), "other"),
        rest=rest if others else None,
    )


def forecast_html(forecast: Forecast, most_rows: int, level: str | None = None) -> str:
    """Under each treatment, a number's mean, or the probability of the desired or last level."""
    study, found = forecast.findings.study, forecast.predictions
    level = level or found.desired or study.outcomes[-1]
    is_number = study.has_numeric_outcome
    column = 0 if is_number else study.outcomes.index(level)
    start, end = (found.low.min(), found.high.max()) if is_number else (0, 1)
    text = short if is_number else "{:.2f}".format
    labels = _labels(forecast, most_rows)
    is_wrapped = len(study.arms) > _ARM_COLUMNS
    room = _PAGE_WIDTH - _ARM_WIDTH * min(len(study.arms), _ARM_COLUMNS)
    header, cells = _fitted(labels, room, forecast)
    rows = []
    for row, unit in enumerate(islice(forecast.rows(), most_rows)):
        line: dict[str, Any] = {"labels": cells[row], "lacks": forecast.gaps.get(row), "best": None}
        if unit is not None:
            parts = (part[unit, :, column].tolist() for part in (found.mean, found.low, found.high))
            line["arms"] = [
                [(text(value), (value - start) / (end - start)) for value in arm]
                for arm in zip(*parts, strict=True)
            ]
            line["outside"] = outside_text(forecast.outside[unit]) if forecast.outside else ""
            if (
                level == found.desired
                and found.best is not None
                and found.sure is not None
                and found.best[unit] != NO_BEST
            ):
                line |= {"best": found.best[unit], "sure": found.sure[unit]}
        rows.append(line)
    return render(
        "forecast.html",
        study=study,
        level=f"{level} {study.outcome}" if is_number else level,
        is_graded=forecast.findings.is_graded,
        aim=aim_text(study, level),
        is_desired=level == found.desired,
        is_wrapped=is_wrapped,
        interval=f"{100 * found.interval:g}%",
        header=header,
        rows=rows,
        total=len(forecast.labels),
        unshown=counted(forecast.labels.shape[1] - labels.shape[1], "other column")
        if forecast.labels.shape[1] > labels.shape[1]
        else "",
    )


def _labels(forecast: Forecast, most_rows: int) -> pd.DataFrame:
    """As typed. Of new units' many columns, only the first, often an ID, and the predictors."""
    labels = forecast.labels.iloc[:most_rows].astype(object)
    if forecast.is_by_stratum:
        return labels.map(lambda cell: cell if isinstance(cell, str) else f"{cell:,}")
    if forecast.source and labels.shape[1] > _LABEL_COLUMNS:
        used = set(map(loose, forecast.findings.predictors))
        labels = labels.iloc[:, [i for i, n in enumerate(labels) if not i or loose(n) in used]]
    return labels.fillna("").map(_cut_short)


def _cut_short(cell: object) -> str:
    text = cell_text(cell)
    return text if len(text) <= _LONGEST_LABEL else f"{text[: _LONGEST_LABEL - 1]}…"


def _fitted(
    labels: pd.DataFrame, room: int, forecast: Forecast
) -> tuple[list[str], list[list[Any]]]:
    """The header and the cells. Columns that would crowd the predictions out share one cell.

    That cell is a list of names with values. A unit's row number and ID, and a stratum's two
    counts, keep their own.
    """
    header, cells = list(map(str, labels)), labels.to_numpy().tolist()
    widths = (
        max(map(len, [*n.split(), *values, ""])) + 2
        for n, *values in zip(header, *cells, strict=True)
    )
    is_strata = forecast.is_by_stratum
    naming = 1 if forecast.source else len(header) - len(forecast.findings.predictors)
    shared = slice(0, len(header) - 2) if is_strata else slice(naming, None)
    if sum(widths) > room and len(names := header[shared]) > 1:
        header[shared] = ["Covariates" if is_strata else "Details"]
        for row in cells:
            row[shared] = [list(zip(names, row[shared], strict=True))]
    return header, cells


def write_report(findings: Findings, forecasts: Sequence[Forecast]) -> str:
    posterior, study, desired = findings.posterior, findings.study, forecasts[0].predictions.desired
    header, *plan = plan_table(findings.plan)
    notes = [
        *findings.prepared.reading_notes,
        *study_notes(findings),
        *(n for f in forecasts for n in forecast_notes(f)),
    ]
    units = forecasts[-1].source
    return render(
        "findimb.html",
        findings=findings,
        warnings=column_warnings(findings),
        cautions=effect_cautions(findings),
        price=PRICE,
        pooling_caveat=POOLING_CAVEAT,
        **_effects(findings, desired),
        summary=posterior_sentence(posterior) if posterior else no_posterior(findings),
        bars=posterior and posterior_html(posterior, 20),
        outside_omb=[n for n in study.covariates if posterior and n not in posterior.predictors],
        unbinned=listing(_unbinned(findings)),
        tables=[table for forecast in forecasts for table in _predictions(forecast)],
        settings=dict(_settings(findings, desired)),
        plan=TextTable("", header, plan),
        notes=list(dict.fromkeys(notes)),
        advice=_advice(findings, units),
        command=command(findings, desired, forecasts[-1].origin),
    )


def _effects(findings: Findings, desired: str | None) -> dict[str, object]:
    if not findings.has_effects:
        return {"conclusion": None}
    conclusion, groups = Conclusion(findings.effects, desired), leading_subgroups(findings)
    return {
        "conclusion": conclusion,
        "forest": forest_html(methods_forest(conclusion)),
        "subgroups": groups and forest_html(subgroups_forest(conclusion, groups)),
        "limits": [
            arms_table(findings),
            overlap_table(findings),
            bias_table(conclusion),
            bins_table(findings, conclusion),
        ],
    }


def _unbinned(findings: Findings) -> list[str]:
    """The covariates that the column plan shows with cut points, but that kept their numbers."""
    study, cuts = findings.study, findings.prepared.cuts if findings.posterior else {}
    return [
        name for name in study.covariates if name in cuts and name in study.experimental.numbers
    ]


def _predictions(forecast: Forecast) -> Iterator[tuple[str, str]]:
    study = forecast.findings.study
    title = forecast.source or ("each stratum" if forecast.is_by_stratum else "the trial's units")
    rows = REPORTED_ROWS if forecast.source or forecast.is_by_stratum else _TRIAL_UNITS
    first = forecast.predictions.desired or study.outcomes[-1]
    has_more = len(study.outcomes) > 2 and not study.has_numeric_outcome
    for level in dict.fromkeys([first, *study.outcomes * has_more]):
        yield title, forecast_html(forecast, rows, level)


def _settings(findings: Findings, desired: str | None) -> Iterator[tuple[str, str]]:
    study, priors = findings.study, findings.priors
    used = study.observational.rows, study.experimental.rows
    for title, source, rows in zip(
        ("Observational", "Trial"), findings.prepared.sources, used, strict=True
    ):
        yield f"{title} data", f"{source}, {counted(rows, 'row')}"
    kept = used if len(findings.origins) == 2 else [sum(used)]
    dropped = [
        f"{origin.rows - rows:,} of {origin.rows:,} in {origin.name}"
        for origin, rows in zip(findings.origins, kept, strict=True)
    ]
    yield "Rows dropped", listing(dropped)
    yield "Treatment", f"{study.treatment}: {', '.join(study.arms)}"
    levels = "a number" if study.has_numeric_outcome else ", ".join(study.outcomes)
    yield "Outcome", f"{study.outcome}: {levels}"
    yield "Desired outcome", desired or "not chosen, so no treatment is ranked"
    yield "Covariates", ", ".join(study.covariates) or "none"
    if findings.posterior:
        yield "OMB", f"{set_text(findings.posterior.omb)}, {_omb_origin(findings)}"
        yield "Dirichlet prior", f"{priors.dirichlet:g}"
        yield "Prior on causal", f"{priors.causal:g}"
    yield "Software", f"Markov Boundary Explorer {VERSION}"


def _omb_origin(findings: Findings) -> str:
    if findings.priors.average:
        return "the most probable of all those averaged (Eq. 6)"
    if findings.design.omb is not None:
        return "fixed by the user (Eq. 7)"
    if not findings.study.observational.rows:
        return "since there are no rows to learn it from"
    return "learned by FGESMB (Eq. 7)"


def _advice(findings: Findings, units: str | None) -> str:
    """What the command cannot do by itself."""
    names = [*(origin.name for origin in findings.origins), units]
    frames = [f"{name} as {FRAME_FILES[name]}" for name in names if name in FRAME_FILES]
    advice = [f"First save {listing(frames)}, without row numbers."] * bool(frames)
    if len({origin.has_header for origin in findings.origins}) > 1:
        advice.append("First give both tables the same header row.")
    return " ".join(advice)
