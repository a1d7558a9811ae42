"""The Experiments page: both papers' tables and figures, ours beside theirs, and sweeps."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.experiments import FIGURES, SweepRun, downloads, run_behind
from mbexplorer.api.methods import own_references
from mbexplorer.experiments.explain import display_table, finding, legend
from mbexplorer.experiments.jobs import Experiment
from mbexplorer.experiments.league import League
from mbexplorer.experiments.plots import CONFIG, plot
from mbexplorer.experiments.results import MEASURES, Results
from mbexplorer.experiments.sweeps import ORACLE, TABLE_SIZES, Sweep
from mbexplorer_app import components, text
from mbexplorer_app.experiments import choosing
from mbexplorer_app.experiments.choosing import bring_in, own_model
from mbexplorer_app.experiments.rerunning import Rerun
from mbexplorer_app.experiments.settings import OWN_MODEL, ExperimentSettings
from mbexplorer_app.frame import navigation
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.frame.navigation import switch_to
from mbexplorer_app.state.workspace import workspace


def render() -> None:
    with ModelBar(of_model=False) as bar:
        experiment = choosing.ask(bar.row)
    rerun = Rerun(experiment)
    status = st.container(horizontal=True, vertical_alignment="center", key="experiment-status")
    with status:
        progress = rerun.show_status()
        if rerun.results and isinstance(experiment, Sweep) and OWN_MODEL in experiment.models:
            choosing.own_model_download()
    if rerun.results:
        _show_results(experiment, rerun.results, status)
    rerun.advance(progress)


def _show_results(experiment: Experiment, results: Results, status: DeltaGenerator) -> None:
    if isinstance(experiment, League):
        with status:
            results = choosing.ask_league_part(experiment, results)
    text.show(finding(results), css="answer")
    left, right = st.columns([53, 47] if results.name in FIGURES else [60, 40], gap="medium")
    with left:
        header, lines = display_table(results)
        action = "Open" if isinstance(experiment, Sweep) else None
        data: dict[str, object] = {
            "id": results.command,
            "header": header,
            "lines": lines,
            "action": action,
        }
        data["isStacked"] = isinstance(experiment, League)
        components.mount("result-table", data, "result-table/result-table")
        text.show(_note(experiment, results), css="muted")
    with right:
        has_measures = isinstance(experiment, Sweep) and not isinstance(experiment, League)
        measure = _ask_measure(results) if has_measures else None
        height = {"sweep": 330, "league": 480}.get(results.name, 420 if action else 470)
        scale = navigation.type_scale()
        figure = plot(results, measure, scale)
        st.plotly_chart(figure, height=round(height * scale), config=CONFIG)
    with status:
        _downloads(results, measure)
    sent = components.news("result-table")
    if sent.get("table") == results.command and isinstance(experiment, Sweep):
        _open_traces(experiment, run_behind(experiment, results, sent["line"]))


def _note(experiment: Experiment, results: Results) -> str:
    note = legend(results)
    if isinstance(experiment, Sweep) and OWN_MODEL in experiment.models:
        note += f" Here “{OWN_MODEL}” is “{own_model()[0]}”."
    if isinstance(experiment, League):
        return f"{note} Open shows the first seed of the first model and size."
    if isinstance(experiment, Sweep) and experiment.seeds > 1 and set(experiment.sizes) != {ORACLE}:
        note += " Open shows a row's first seed on Traces, so its numbers differ from these means."
    return note


def _ask_measure(results: Results) -> str:
    is_oracle = results.name in TABLE_SIZES and TABLE_SIZES[results.name] == ORACLE
    options = dict(list(MEASURES.items())[2 * is_oracle :])
    return ExperimentSettings.measure.among(options).segments("Plot", label_visibility="collapsed")


def _downloads(results: Results, measure: str | None) -> None:
    titles = "Runs (CSV)", "Means (CSV)", "Figure (HTML)"
    with st.popover("Download"):
        for title, (name, content) in zip(titles, downloads(results, measure).items(), strict=True):
            st.download_button(title, content, name, on_click="ignore", width="stretch")
        st.caption("The camera over the plot saves it as SVG.")


def _open_traces(sweep: Sweep, run: SweepRun) -> None:
    work, before, options = workspace(), workspace().snapshot, run.options
    bring_in(run.model)
    remarks = []
    if before.belongs_on_shelf and before.version.label.line != work.current.label.line:
        remarks.append(f"“{before.name}” is on the shelf.")
    own_names = {reference: name for name, reference in own_references().items()}
    algorithm = own_names.get(run.algorithm, run.algorithm)
    settings: dict[str, object] = {"view": "all", "algorithm": algorithm, "test": "oracle"}
    if run.rows != ORACLE:
        settings |= {
            "test": f"{options.test}-test",
            "rows": run.rows,
            "rank": options.rank,
            "skip": options.skip,
            "df": options.df,
            "alpha": options.alpha,
        }
        if sweep.seeds > 1:
            remarks.append(
                f"This is seed 0 alone. The row on Experiments is the mean of seeds 0 to"
                f" {sweep.seeds - 1}, so its numbers differ. Change the seed under More."
            )
    if remarks:
        work.tell(" ".join(reversed(remarks)))
    work.open_view("traces", settings)
    switch_to("traces")
