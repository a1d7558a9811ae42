"""The Estimate tab: the effect that the graph and the table give, with its reason and checks."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256

import streamlit as st

from mbexplorer.api.column_plans import Coded, Dataset
from mbexplorer.api.editing import model_text
from mbexplorer.api.estimating import (
    EstimateQuestion,
    EstimateReport,
    RepeatedIds,
    check_selected,
    control_of,
    estimate_rows,
    from_upload,
    levels_in,
    model_effects,
    read_for_estimate,
    repeated_ids,
)
from mbexplorer.api.sampling import sample_download
from mbexplorer.api.saving import spreadsheet
from mbexplorer.errors import InputError
from mbexplorer.explain import estimate_tables as tables
from mbexplorer.explain.estimate import way_sentence
from mbexplorer.explain.estimate_checks import BALANCE, MISSING_VALUES, OVERLAP
from mbexplorer.explain.reproduction import GRAPH_FILE, SAMPLE_FILE
from mbexplorer.model.model import Model
from mbexplorer.render.estimate_picture import strategy_highlights, with_hidden_cause
from mbexplorer.render.estimate_plots import balance_plot, estimate_forest, overlap_plot
from mbexplorer.render.hidden_cause import HiddenCausePlot
from mbexplorer.render.report import STYLES, table_html
from mbexplorer.wording import TextTable
from mbexplorer_app import components
from mbexplorer_app.boundaries import cards
from mbexplorer_app.data import stage, studies
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.state import cache
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.shared import SharedTable
from mbexplorer_app.text import show, tag
from mbexplorer_app.widgets import controls
from mbexplorer_app.widgets.settings import Choice, Choices, Settings, Switch

VIEWS = {
    "answer": "Answer",
    "overlap": OVERLAP,
    "balance": BALANCE,
    "assumptions": "Assumptions",
    "hidden": "What if the graph is wrong?",
    "studies": "Repeated studies",
}
# The check that each view shows.
_CHECKS = {"overlap": OVERLAP, "balance": BALANCE, "assumptions": MISSING_VALUES}


class EstimateSettings(Settings, page="data.estimate"):
    view = Choice[str](VIEWS)
    own = Switch()
    given = Choices[str](lambda s: s.model.graph.varying)


def render(table: SharedTable, bar: ModelBar) -> None:
    st.html(STYLES)
    toggle = _toggle if EstimateSettings.own.value else None
    with (
        stage.beside_graph(table.model, bar, is_wide=True, toggle=toggle) as draw,
        st.container(key="estimate-panel", gap="xsmall"),
    ):
        model = table.model
        if not (model.treatments and model.outcome):
            raise InputError("Estimates need a treatment and an outcome. Choose them above.")
        roles = (*model.treatments, model.outcome)
        # A role with no column is refused by name. A latent one is left for the estimate to refuse.
        nodes = [n for n in model.graph.varying if n in table.matches or n in roles]
        keeps_levels = table.is_sampled or _edit(table, model.outcome).get("kind") == "categorical"
        row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
        with row:
            given = _ask_set([name for name in nodes if name not in roles])
            coded = _read(table, nodes, given)
            question = replace(_ask_levels(model, coded.datasets[0], not keeps_levels), given=given)
        job = partial(estimate_rows, keeps_levels=keeps_levels, ids=_ids(table))
        rows = coded.datasets[0] if table.is_sampled else coded
        found = table.run("Estimating", "estimate", question, job, model, rows, question)
        controls.set_private_choice("estimate-set", found.strategy.given)
        with row:
            _downloads(table, found)
        show(found.sentence, css="answer" + " doubtful" * (not found.valid))
        _show_view(table, found, draw)


def _read(table: SharedTable, nodes: Sequence[str], given: Sequence[str] | None) -> Coded:
    model = table.model
    if not table.is_sampled:
        left_out = [name for name, edit in table.columns.edits.items() if edit.get("role") == "out"]
        check_selected(model, table.columns.sources, left_out)
    # The estimate drops incomplete rows itself, to count them and compare them with the rest.
    roles = (*model.treatments, model.outcome)
    marked = [n for n in nodes if n in roles or _edit(table, n).get("gaps") == "drop"]
    question, read = EstimateQuestion(given=given), partial(table.coded, marked=marked)
    return cache.remembered(
        "estimate-rows", table.key(given), partial(read_for_estimate, model, question, nodes, read)
    )


def _ids(table: SharedTable) -> RepeatedIds | None:
    if table.file is None:
        return None
    find = partial(repeated_ids, table.columns.sources)
    return cache.remembered("estimate-ids", table.file.token, find)


def _toggle(name: str) -> None:
    held = EstimateSettings.given.value
    rest = tuple(each for each in held if each != name)
    EstimateSettings.given.store(rest if name in held else (*held, name))


def _ask_set(candidates: Sequence[str]) -> tuple[str, ...] | None:
    """The user's own set starts as the graph's, to take members out of or to add to."""
    settings = EstimateSettings

    def choose(is_own: bool) -> None:
        if is_own and not settings.own.value:
            settings.given.store(controls.private_choice("estimate-set", ()))
        settings.own.store(is_own)

    is_own = settings.own.value
    controls.draw_segments(
        "Adjust for",
        {False: "The graph's way", True: "My own set"},
        is_own,
        label_visibility="collapsed",
        **controls.bound(settings.own.key, is_own, choose),
    )
    if not is_own:
        return None
    with st.container(key="estimate-set", width="stretch"):
        return settings.given.among(candidates).multiselect_names(
            "Adjustment set", label_visibility="collapsed", placeholder="Adjusting for nothing"
        )


def _ask_levels(model: Model, data: Dataset, may_be_measured: bool) -> EstimateQuestion:
    y = str(model.outcome)
    arms = {name: levels for name in model.treatments if (levels := levels_in(data, name))}
    outcomes = levels_in(data, y, may_be_measured=may_be_measured)
    if not (arms or outcomes):
        return EstimateQuestion()
    treated, against = {}, {}
    with st.popover("Levels", key="estimate-levels"), st.container(width=320):
        for name, levels in arms.items():
            first = st.container()
            usual = control_of(levels)
            against[name] = _ask_level("Set against", name, levels, usual) or usual
            others = [each for each in levels if each != against[name]]
            with first:
                # Unless one is chosen, a last arm that is too small gives way to the next.
                if others[1:] and (own := _ask_level("The effect of", name, others, others[-1])):
                    treated[name] = own
        level = _ask_level("On the probability of", y, outcomes, outcomes[-1]) if outcomes else None
    return EstimateQuestion(against=against, treated=treated, level=level)


def _ask_level(label: str, name: str, levels: Sequence[str], default: str) -> str | None:
    """None until the user chooses. Levels may be an upload's, so a choice stays in the session."""
    key = f"estimate-level-{sha256(repr((label, name, levels)).encode()).hexdigest()[:8]}"
    chosen: str | None = controls.private_choice(key, None, levels)
    st.selectbox(
        label,
        levels,
        levels.index(chosen or default),
        format_func=partial("{} = {}".format, name),
        **controls.bound_private(key, chosen or default),
    )
    return chosen


def _edit(table: SharedTable, node: str) -> Mapping[str, object]:
    """What the user has said of the node's column on the Columns tab."""
    return {} if table.is_sampled else table.columns.edits.get(table.matches.get(node, ""), {})


def _as_placed(table: SharedTable, found: EstimateReport) -> EstimateReport:
    """A result is remembered by its graph, whose nodes may have been moved since."""
    return replace(found, model=replace(found.model, positions=table.model.positions))


def _downloads(table: SharedTable, found: EstimateReport) -> None:
    found = _as_placed(table, found)
    if table.file is not None:
        found = from_upload(found, table.file, table.chosen)
    files: dict[str, Callable[[], str | bytes]] = {
        name: partial(_for_excel, write) if name.endswith(".csv") else write
        for name, write in found.files().items()
    }
    files[GRAPH_FILE] = partial(model_text, found.model)
    if table.is_sampled:
        files[SAMPLE_FILE] = lambda: b"".join(sample_download(table.model, table.size, table.seed))
    with st.popover("Report", icon=":material/download:", key="estimate-files"):
        for name, write in files.items():
            stem, _, kind = name.partition(".")
            label = f"{stem.title()} ({kind if name == GRAPH_FILE else kind.upper()})"
            st.download_button(label, write, name, on_click="ignore", width="stretch")


def _for_excel(write: Callable[[], str]) -> bytes:
    return spreadsheet(write())


def _show_view(table: SharedTable, found: EstimateReport, draw: stage.Draw) -> None:
    offered = {
        "answer": True,
        "overlap": OVERLAP in found.checks,
        "balance": BALANCE in found.checks,
        "assumptions": found.assumptions or found.dropped,
        "hidden": found.valid,
        "studies": table.is_sampled and len(table.model.treatments) == 1,
    }
    views = {view: title for view, title in VIEWS.items() if offered[view]}
    view = "answer"
    if len(views) > 1:
        view = EstimateSettings.view.among(views).segments("View", label_visibility="collapsed")
    if view == "studies":
        studies.render(table, draw, found.question)
        return
    if view == "hidden":
        _hidden_cause(table, found, draw)
        return
    draw(strategy_highlights(found.strategy))
    if view == "answer":
        _answer(table, found)
        return
    if view == "assumptions":
        show(tag("ul", *(tag("li", each) for each in found.assumptions)))
    if _CHECKS[view] in found.checks:
        show(found.checks[_CHECKS[view]])
    if view == "overlap":
        _plot(overlap_plot(found), tables.population_table(found))
    elif view == "balance":
        _plot(balance_plot(found))
    else:
        _plot("", tables.dropped_table(found))


def _plot(html: str, table: TextTable | None = None) -> None:
    for part in filter(None, [html, table and table.rows and table_html(table)]):
        st.html(part)


def _answer(table: SharedTable, found: EstimateReport) -> None:
    own: list[float | None] = []
    if table.is_sampled:
        model = table.model
        own = table.run(
            "Finding the model's effect", "own", found.question, model_effects, model, found
        )
    if own and own[0] is not None:
        show(tables.model_effect_sentence(found, own[0]))
    # Many contrasts would push the reason out of sight.
    if is_long := len(found.effects or found.associations) > 1:
        _reason(found)
    _plot(estimate_forest(found, own))
    for remark in tables.remarks(found):
        show(remark)
    if not is_long:
        _reason(found)
    for title, text in found.checks.items():
        if title not in (OVERLAP, BALANCE):
            show(tag("b", f"{title}: "), text)
    uploads.show_notes(found.notes)


def _reason(found: EstimateReport) -> None:
    show(tag("b", "Why: "), way_sentence(found, with_formula=False))
    if formula := found.strategy.formula:
        cards.formula(found.strategy.treatments, found.strategy.outcome, (), formula)


def _hidden_cause(table: SharedTable, found: EstimateReport, draw: stage.Draw) -> None:
    sentences = tables.sensitivity_sentences(found)
    if (plot := HiddenCausePlot.of(found)) is None:
        draw(strategy_highlights(found.strategy))
        show(" ".join(sentences))
        return
    supposed, highlights, cause = with_hidden_cause(_as_placed(table, found).model, found)
    draw(highlights, supposed, caption=sentences)
    data = cache.remembered("estimate-sliders", [found], partial(plot.sliders, cause))
    styles = {"styles": STYLES.read_text(encoding="utf-8")}
    components.mount("hidden-cause", data | styles, "hidden-cause/hidden-cause")
