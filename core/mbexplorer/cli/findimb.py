"""The command that runs FindIMB on the user's tables."""

from pathlib import Path
from typing import Annotated

import typer

from mbexplorer.api.findimb import (
    ESTIMATORS,
    FitOptions,
    Forecast,
    LaterColumnError,
    UnclearIndicatorError,
    estimator_averages,
    fit_frames,
    forecast_table,
    given_frames,
    save_forecast,
)
from mbexplorer.api.tables import TableOptions
from mbexplorer.cli.output import JsonFlag, print_json, print_table, warn
from mbexplorer.cli.tables import Texts, reads_tables, repeated
from mbexplorer.errors import InputError
from mbexplorer.explain.cautions import column_warnings, effect_cautions, no_posterior
from mbexplorer.explain.findimb import (
    Conclusion,
    bias_table,
    bins_table,
    effects_table,
    overlap_table,
    subgroups_table,
)
from mbexplorer.explain.predictions import (
    Averages,
    averages_table,
    best_sentence,
    findings_json,
    forecast_notes,
    posterior_table,
    predictions_table,
)
from mbexplorer.wording import TextTable

EstimatorsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help=f"Also run one of {', '.join(ESTIMATORS)}; repeatable."),
]


def _file(help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar="FILE", help=help)
    return option


Text = str | None

_MORE = "--details adds subgroups, overlap and predictions, and --out DIR writes a report."


@reads_tables
def findimb(
    treatment: Annotated[str, typer.Option(help="The column that the trial randomized.")],
    outcome: Annotated[str, typer.Option(help="The column to predict.")],
    observational: Annotated[Text, _file("The observed rows.")] = None,
    experimental: Annotated[Text, _file("The trial's rows.")] = None,
    data: Annotated[Text, _file("Both kinds of row in one table, instead of two.")] = None,
    trial_column: Annotated[Text, typer.Option(help="With --data: tells the kinds apart.")] = None,
    trial_level: Annotated[Text, typer.Option(help="What it holds in a trial row.")] = None,
    borrow: Annotated[
        Text,
        typer.Option(
            metavar="graded|paper", help="Predict by graded borrowing, or as the paper does."
        ),
    ] = FitOptions.borrow,
    against: Annotated[
        Text, typer.Option(metavar="LEVEL", help="The treatment that effects are set against.")
    ] = None,
    interval: Annotated[
        float, typer.Option(metavar="P", help="The probability that each interval holds.")
    ] = FitOptions.interval,
    keep_column: Annotated[
        Texts, repeated("NAME", "A covariate to use though it would be left out or asked about")
    ] = None,
    covariate: Annotated[
        Texts, repeated("NAME", "Use only these columns, measured before the treatment")
    ] = None,
    omb: Annotated[Texts, repeated("NAME", "Fix the OMB instead of learning it")] = None,
    average: Annotated[
        bool, typer.Option("--average", help="Average over OMBs (Eq. 6), not one (Eq. 7).")
    ] = False,
    dirichlet: Annotated[
        float, typer.Option(help="The prior count in each cell.")
    ] = FitOptions.dirichlet,
    causal_prior: Annotated[
        float, typer.Option(help="A set's prior of being causal.")
    ] = FitOptions.causal_prior,
    predict: Annotated[Text, _file("Units to predict for. By default, each stratum seen.")] = None,
    desired: Annotated[
        Text,
        typer.Option(metavar="LEVEL", help="The outcome to aim for; of a number, higher or lower."),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write report.html, and the results as CSV."),
    ] = None,
    details: Annotated[
        bool, typer.Option("--details", help="Also print subgroups, overlap, bias and predictions.")
    ] = False,
    estimator: EstimatorsOption = None,
    as_json: JsonFlag = False,
    *,
    table: TableOptions,
) -> None:
    """Estimate average effects, weigh which set is the IMB, and predict under each treatment.

    Covariates must be measured before the treatment.
    """
    two, one = (observational, experimental), (data, trial_column)
    if not ((all(two) and not any(one) and trial_level is None) or (all(one) and not any(two))):
        raise InputError(
            "Give --observational and --experimental, or --data, --trial-column and --trial-level."
        )
    options = FitOptions(
        treatment,
        outcome,
        borrow=borrow,
        against=against,
        interval=interval,
        covariates=covariate,
        keep_column=keep_column or (),
        omb=omb,
        average=average,
        dirichlet=dirichlet,
        causal_prior=causal_prior,
        trial_column=trial_column,
        trial_level=trial_level,
        **vars(table),
    )
    try:
        frames = given_frames(options, str(observational or data), experimental)
        findings = fit_frames(options, frames)
    except LaterColumnError as error:
        raise InputError(f"{error} See --leave-out and --keep-column.") from None
    except UnclearIndicatorError as error:
        raise InputError(f"{error} See --trial-level.") from None
    forecast = forecast_table(findings, predict, desired, reading=table)
    averages = estimator_averages(findings, estimator or ())
    in_answer = column_warnings(findings) * as_json
    for note in (*in_answer, *effect_cautions(findings), *forecast_notes(forecast)):
        warn(note)
    if out is not None:
        save_forecast(forecast, out)
    if as_json:
        print_json(findings_json(forecast, averages))
    else:
        _print_answer(forecast, averages, details)


def _print_answer(forecast: Forecast, averages: Averages, details: bool) -> None:
    """The answer comes first. Longer tables are printed only if they were asked for."""
    findings, parts = forecast.findings, list[str | TextTable]()
    if findings.has_effects:
        conclusion = Conclusion(findings.effects, forecast.predictions.desired)
        parts += ["\n".join([conclusion.sentence, *column_warnings(findings)])]
        parts += [effects_table(conclusion), "\n".join(conclusion.remarks)]
        if details:
            overlap = overlap_table(findings)
            parts += [
                subgroups_table(findings, conclusion),
                overlap._replace(rows=overlap.rows[:10]),
            ]
            parts += [bias_table(conclusion), bins_table(findings, conclusion)]
    if findings.posterior:
        parts.append(posterior_table(findings.posterior, 10 if details else 3))
    else:
        parts.append(no_posterior(findings))
    if details or forecast.source or not findings.is_graded:
        parts.append(predictions_table(forecast))
    else:
        parts.append(f"{best_sentence(forecast)}\n{_MORE}".lstrip())
    parts.append(averages_table(findings.study, averages))
    shown = (part for part in parts if (part if isinstance(part, str) else part.rows))
    for place, part in enumerate(shown):
        print("\n" * bool(place) + (part if isinstance(part, str) else f"{part.caption}\n"))
        if isinstance(part, TextTable):
            print_table(part.header, part.rows)
