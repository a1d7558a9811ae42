"""An estimate as a report that prints on A4, and as the output of a notebook's cell."""

from base64 import b64encode
from collections.abc import Iterator
from html import escape

from mbexplorer.data.column_plan import Plan
from mbexplorer.estimation.findimb.findings import Origin
from mbexplorer.estimation.observational.records import TableEstimate
from mbexplorer.explain import estimate as sentences
from mbexplorer.explain import estimate_checks
from mbexplorer.explain import estimate_tables as tables
from mbexplorer.explain.columns import plan_table
from mbexplorer.explain.estimate_checks import BALANCE, MISSING_VALUES, OVERLAP
from mbexplorer.explain.formula import spell_query
from mbexplorer.explain.reproduction import (
    FRAME_FILES,
    GRAPH_FILE,
    SAMPLE_FILE,
    EstimateInputs,
    estimate_command,
)
from mbexplorer.graph.formula import spell
from mbexplorer.model.model import Model
from mbexplorer.render.estimate_picture import strategy_highlights
from mbexplorer.render.estimate_plots import balance_plot, estimate_forest, overlap_plot
from mbexplorer.render.hidden_cause import HiddenCausePlot
from mbexplorer.render.notebook import MOST_NODES, picture_output
from mbexplorer.render.picture import draw, draw_neighborhood, neighborhood
from mbexplorer.render.report import STYLES, render
from mbexplorer.render.svg import write_svg
from mbexplorer.version import VERSION
from mbexplorer.wording import TextTable, counted, listing, shown_set

# On paper, a larger graph is drawn only around the outcome.
_WHOLE_NODES = 40


def write_report(found: TableEstimate, model: Model, inputs: EstimateInputs) -> str:
    strategy, hidden = found.strategy, HiddenCausePlot.of(found)
    x, y = strategy.treatments, strategy.outcome
    formula = strategy.formula and f"{spell_query(x, y, ())} = {spell(strategy.formula, first=x)}"
    return render(
        "estimate.html",
        title=f"{listing(strategy.treatments)} on {strategy.outcome}",
        is_effect=found.valid,
        sentence=sentences.lead_sentence(found),
        forest=estimate_forest(found),
        remarks=tables.remarks(found),
        way=sentences.way_sentence(found, with_formula=False),
        formula=formula,
        picture=_picture(found, model),
        checks=estimate_checks.checks(found),
        plots={OVERLAP: overlap_plot(found), BALANCE: balance_plot(found)},
        tables={
            OVERLAP: tables.population_table(found),
            MISSING_VALUES: tables.dropped_table(found),
        },
        sensitivity=tables.sensitivity_sentences(found),
        contours=hidden and hidden.html(),
        methods=tables.method_sentences(found),
        assumptions=estimate_checks.assumptions(found),
        settings=dict(_settings(found, inputs.origin)),
        plan=inputs.plan and _plan(found, inputs.plan),
        notes=inputs.notes,
        advice=_advice(inputs.origin),
        command=estimate_command(found, inputs),
        graph_file=GRAPH_FILE,
        graph_text=inputs.graph_text,
    )


def _picture(found: TableEstimate, model: Model) -> dict[str, str] | None:
    strategy, size = found.strategy, len(model.graph.nodes)
    highlights, caption = strategy_highlights(strategy), ""
    if size <= _WHOLE_NODES:
        picture = draw(model, highlights)
    elif len({*neighborhood(model.graph, strategy.outcome), *strategy.columns}) <= MOST_NODES:
        picture = draw_neighborhood(model, strategy.outcome, highlights, also=strategy.columns)
        caption = f"These are {len(picture.nodes):,} of the graph's {size:,} nodes."
    else:
        return None
    svg = b64encode(write_svg(picture).encode(errors="replace")).decode()
    return {"source": f"data:image/svg+xml;base64,{svg}", "caption": caption}


def _settings(found: TableEstimate, origin: Origin | None) -> Iterator[tuple[str, str]]:
    strategy = found.strategy
    total = origin.rows if origin else found.rows + (found.dropped.rows if found.dropped else 0)
    yield "Data", f"{origin.name if origin else 'sampled from a model'}, {counted(total, 'row')}"
    yield (
        "Rows used",
        f"{found.rows:,}" + f", and {total - found.rows:,} dropped" * (total > found.rows),
    )
    yield "Treatment", ", ".join(strategy.treatments)
    yield "Outcome", strategy.outcome
    if strategy.instruments:
        yield "Instruments", shown_set(strategy.instruments)
    if found.method in ("adjustment", "instrument"):
        chooser = "the user" if strategy.is_own else "the graph"
        yield "Adjusted for", f"{shown_set(found.given)}, chosen by {chooser}"
    yield "Software", f"Markov Boundary Explorer {VERSION}"


def _plan(found: TableEstimate, plan: Plan) -> TextTable:
    """Only the columns that were read. The plan does not know what the estimate did with them."""
    strategy = found.strategy
    roles = dict.fromkeys(strategy.columns, "covariate" if strategy.given else "in the formula")
    roles |= dict.fromkeys(strategy.instruments, "instrument")
    roles |= dict.fromkeys(strategy.treatments, "treatment") | {strategy.outcome: "outcome"}
    used = [column for column in plan.used if column.name in roles]
    header, *lines = plan_table(Plan(tuple(used)))
    is_measured = any(each.outcome is None for each in found.effects or found.associations)
    for column, line in zip(used, lines, strict=True):
        line[1] = roles[column.name]
        if column.kind == "numeric" or (column.name == strategy.outcome and is_measured):
            line[2] = "numeric"
        line[3] = line[3] if column.gaps == "level" else "drop the rows"
    return TextTable("", header, lines)


def _advice(origin: Origin | None) -> str:
    advice = f"First save the graph below as {GRAPH_FILE}"
    if origin is None:
        return f"{advice}, and the sampled rows as {SAMPLE_FILE}."
    if origin.name in FRAME_FILES:
        return f"{advice}, and {origin.name} as {FRAME_FILES[origin.name]}, without row numbers."
    return f"{advice}."


def notebook_output(found: TableEstimate, model: Model) -> str:
    """Every style is for a class that begins with "imb-", so none reaches other cells."""
    facts = {"Why": sentences.way_sentence(found), **estimate_checks.checks(found)}
    if sensitivity := tables.sensitivity_sentences(found):
        facts["If the graph is wrong"] = " ".join(sensitivity)
    lead = f"<p><b>{escape(sentences.lead_sentence(found))}</b></p>"
    remarks = "".join(f"<p>{escape(remark)}</p>" for remark in tables.remarks(found))
    return (
        '<div class="tex2jax_ignore mathjax_ignore" style="max-width: 52rem">'
        f"<style>{STYLES.read_text(encoding='utf-8')}</style>{lead}{estimate_forest(found)}"
        f"{remarks}{picture_output(model, strategy_highlights(found.strategy), facts)}</div>"
    )
