"""The Select tab: the Markov boundary of one column, with no choices to make."""

import streamlit as st

from mbexplorer.api.graphs import markov_boundary
from mbexplorer.api.learning import LearnedGraph
from mbexplorer.api.methods import TABLE_TEST, TESTS
from mbexplorer.api.selecting import SelectedBoundary, Selection, select_in
from mbexplorer.explain.select import NOT_CAUSES, stability_rows, stand_in_sentences
from mbexplorer.render import styles
from mbexplorer.wording import counted, shown_set
from mbexplorer_app import text
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.frame.navigation import switch_to
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.shared import SharedTable, TableSettings
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.traces import own_table, run_controls
from mbexplorer_app.traces.runs import Subject
from mbexplorer_app.traces.settings import TraceSettings
from mbexplorer_app.widgets import controls
from mbexplorer_app.widgets.settings import Choice, Settings

RESAMPLES = (0, 20, 50, 200)


# The target and a table's test are those of Traces, which can open the run. Links store this key.
class SelectSettings(Settings, page="traces"):
    resamples = Choice[int]({count: str(count or "None") for count in RESAMPLES})


def render(table: SharedTable, _: ModelBar) -> None:
    coded = table.coded(target=None if table.is_sampled else table.target)
    subject = Subject(table.model) if table.is_sampled else own_table.unchecked(table, coded)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        target = run_controls.ask_target(subject)
        test = TABLE_TEST if table.is_sampled else run_controls.ask_table_test()
        if not table.is_sampled:
            TableSettings.seed.input(width=90, help="The same seed gives the same resamples.")
            table.show_summary(coded)

    def selected(resamples: int) -> Selection:
        title, slot = ("Resampling", "stability") if resamples else ("Selecting", "selection")
        inputs = target, test, resamples, TableSettings.seed.value
        return table.run(title, slot, inputs, select_in, coded.datasets[0], *inputs)

    # The boundary shows at once, while the resamples are still being drawn.
    result = selected(0)
    [run] = result.runs
    left, right = st.columns(2, gap="medium")
    with left, st.container(gap="xsmall"):
        _answer(subject, run)
        for doubt in filter(None, [run.warning, *result.notes]):
            notice(doubt, "warning")
        notice(NOT_CAUSES)
        show(result.method, css="muted")
        if st.button("Open as a trace"):
            open_trace(table, subject, result)
        uploads.show_notes(coded.notes if TESTS[test].needs_levels else coded.number_notes)
    with right, st.container(gap="xsmall"):
        resamples = SelectSettings.resamples.segments(
            "Stability: how many resamples?",
            help="Each resample selects again from about two thirds of the rows, drawn at random.",
        )
        if resamples:
            _stability(selected(resamples).runs[0], resamples)
        else:
            show(
                f"Would other rows give the same boundary? Try {RESAMPLES[1]} resamples, to see"
                " how often each column is selected, and which ones stand in for each other.",
                css="muted",
            )


def _answer(subject: Subject, run: SelectedBoundary) -> None:
    sentence = f"No column was found to tell anything about {run.target}."
    if run.boundary:
        these = "this column" if len(run.boundary) == 1 else f"these {len(run.boundary)} columns"
        sentence = f"Given {these}, no other was found to tell more about {run.target}."
    truth = None
    if subject.has_truth:
        names = markov_boundary(subject.model, run.target)
        fate = "this one" if names == run.boundary else shown_set(names)
        truth = tag("div", f"The model's true boundary is {fate}.")
    card = tag(
        "div",
        tag("h4", f"The Markov boundary of {run.target}"),
        tag("div", *(tag("b", name) for name in run.boundary), css="chips"),
        tag("div", sentence),
        truth,
        css="card",
        style=f"--mark:{styles.BOUNDARY.color};overflow-wrap:anywhere",
    )
    show(card)


def _stability(run: SelectedBoundary, resamples: int) -> None:
    def bar(share: float, is_member: bool) -> str:
        color = styles.BOUNDARY.color if is_member else styles.GRAY
        meter = tag("span", css="meter", style=f"--mark:{color};--share:{share:.0%}")
        return tag("span", meter, f"{share:.0%}")

    rows = stability_rows(run.boundary, run.stability)
    if not rows:
        return show(f"No column was selected often in {counted(resamples, 'resample')}.")
    cells = ([name, "yes" if kept else "no", bar(share, kept)] for name, share, kept in rows)
    show(text.table(["Column", "Member", "Resamples that select it"], cells, "stability"))
    if sentences := stand_in_sentences(run.stand_ins, run.stability):
        notice(" ".join([*sentences, "The data cannot tell a stand-in from its member."]))
    return None


def open_trace(table: SharedTable, subject: Subject, found: Selection | LearnedGraph) -> None:
    settings = TraceSettings
    for setting in (settings.algorithm, settings.alpha, settings.df, settings.rank, settings.order):
        setting.clear()
    controls.set_private_choice(f"{settings.order.key}--table", [])
    if table.is_sampled:
        settings.test.clear()
        settings.rows.store(table.size)
        settings.seed.store(table.seed)
    else:
        settings.test.store("table")
        controls.set_private_choice(own_table.IS_CHECKED, False)
    method = [found.algorithm, found.alpha, found.test, found.df]
    workspace().settings[settings.selected.key] = [subject.key(), *method]
    settings.view.store("trace")
    switch_to("traces")
