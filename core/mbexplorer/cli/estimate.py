"""The command that estimates an effect from a graph and a table."""

from pathlib import Path
from typing import Annotated

import typer

from mbexplorer.api import estimating
from mbexplorer.api.estimating import INTERVAL, EffectEstimate, EstimateReport
from mbexplorer.api.models import load_model
from mbexplorer.api.tables import TableOptions
from mbexplorer.cli.adjust import read_arm
from mbexplorer.cli.models import TreatmentsOption
from mbexplorer.cli.output import JsonFlag, ModelArgument, print_json, print_table
from mbexplorer.cli.tables import Texts, reads_tables, repeated
from mbexplorer.explain import estimate as sentences
from mbexplorer.explain import estimate_checks
from mbexplorer.explain.estimate_tables import estimate_json, lines_of


@reads_tables
def estimate(
    source: ModelArgument,
    data: Annotated[str, typer.Option(metavar="FILE", help="The table.")],
    treatment: TreatmentsOption = None,
    outcome: Annotated[str | None, typer.Option(help="By default, the model's.")] = None,
    given: Annotated[
        Texts, repeated("NAME", "A member of your own set to adjust for, or '' for none")
    ] = None,
    against: Annotated[
        Texts, repeated("LEVEL", "The level to compare against, or NAME=LEVEL for one treatment")
    ] = None,
    treated: Annotated[
        Texts, repeated("LEVEL", "The level whose effect leads, or NAME=LEVEL for one treatment")
    ] = None,
    level: Annotated[
        str | None, typer.Option(metavar="TEXT", help="The outcome's level; by default its last.")
    ] = None,
    interval: Annotated[float, typer.Option(metavar="P", help="The intervals' mass.")] = INTERVAL,
    out: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write report.html, and the results as CSV and JSON."),
    ] = None,
    as_json: JsonFlag = False,
    *,
    table: TableOptions,
) -> None:
    """Estimate the effect from a table, in the way that the graph allows."""
    model = load_model(source)
    names = treatment or model.treatments
    own = None if given is None else list(filter(None, given))
    found = estimating.estimate(
        model,
        data,
        treatment,
        outcome,
        own,
        against=read_arm(against, names),
        treated=read_arm(treated, names),
        level=level,
        interval=interval,
        **vars(table),
    )
    if out is not None:
        found.save(out)
    if as_json:
        print_json(estimate_json(found))
        return
    print(found.sentence, found.reason, sep="\n\n")
    for effect in found.effects:
        _print_effect(found, effect)
    checks = (f"{title}: {text}" for title, text in found.checks.items())
    hidden = estimate_checks.robustness_sentence(found), estimate_checks.e_value_sentence(found)
    assumed = "".join(f"\n- {each}" for each in found.assumptions)
    for text in (
        sentences.crude_sentence(found),
        *checks,
        *hidden,
        assumed and f"Assumed:{assumed}",
    ):
        if text:
            print(f"\n{text}")


def _print_effect(found: EstimateReport, effect: EffectEstimate) -> None:
    unit = "" if effect.outcome is None else ", in percentage points"
    kind = "Effect" if found.valid else "Association"
    print(f"\n{kind} of {sentences.effect_label(found, effect)}{unit}")
    lines = [(sentences.line_label(e), e.estimate, e.interval) for e in lines_of(effect, found)]
    rows = (
        [
            label,
            *(
                text.replace("−", "-")
                for text in (sentences.figure(effect, value), sentences.span(effect, ends))
            ),
        ]
        for label, value, ends in lines
    )
    print_table(["Method", "Estimate", sentences.interval_name(found)], rows)
    if ratio := sentences.ratio_sentence(found, effect):
        print(ratio)
