"""The Traces page: step through a discovery algorithm, and find out why it went wrong."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.methods import CALIBRATED, LEARNERS
from mbexplorer.explain.traces import wrong_test_hint
from mbexplorer_app import components, text
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.frame.navigation import open_tab
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.tables.shared import TableSettings
from mbexplorer_app.text import notice, show
from mbexplorer_app.traces import (
    all_targets,
    check,
    compare,
    own_table,
    player,
    run_controls,
    saved,
)
from mbexplorer_app.traces.runs import Run, Subject, run_of
from mbexplorer_app.traces.settings import VIEWS, TraceSettings


def render() -> None:
    _follow_old_link()
    opened = saved.opened()
    sent = player.receive(TraceSettings) | components.news("targets")
    if sent.get("calibrate"):
        TraceSettings.df.store(CALIBRATED)
    if sent.get("compare"):
        TraceSettings.view.store("compare")
        TraceSettings.differences.store(())
    if clicked := sent.get("target"):
        TraceSettings.view.store("trace")
    with ModelBar() as bar:
        with st.container(
            horizontal=True, horizontal_alignment="distribute", vertical_alignment="center"
        ):
            views = VIEWS | ({"file": saved.view_title(opened)} if opened else {})
            if TraceSettings.algorithm.value in LEARNERS:
                del views["all"]
            view = TraceSettings.view.among(views).segments("View", label_visibility="collapsed")
            row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
            menus = st.container(horizontal=True, width="content", gap="xsmall")
        if view == "check":
            if run := check.ask(bar.row, row):
                bar.picture = player.show(run, start=player.END)
                bar.project = check.as_project(run)
        elif view == "file" and opened:
            if run := saved.ask(opened, bar.row, row):
                bar.picture = player.show(run)
            bar.caveat = (
                "Only the picture shows the opened trace. To share the trace, send its file."
            )
        else:
            run = _live(view, bar, row, menus, clicked)
        with menus:
            saved.menu(run)


def _live(
    view: str, bar: ModelBar, row: DeltaGenerator, menus: DeltaGenerator, clicked: str | None
) -> Run | None:
    """Shows a view of runs that are made now, and returns the one to save."""
    model = workspace().model
    subject = Subject(model) if model.graph.varying else None
    if TraceSettings.test.value == "table":
        subject = own_table.ask(menus)
    elif subject is None:
        notice("This model has no measured variable. Draw one, or pick an example.")
    with bar.row:
        if subject is None:
            run_controls.ask_test()
            return None
        if clicked:
            run_controls.choose_target(subject, clicked)
    with bar.row:
        chosen = run_controls.ask(subject, with_target=view != "all")
    if chosen.rows is not None and subject.table is None:
        text.show_simulation_note(model)
    with row:
        check.caution(chosen.algorithm, subject)
        if subject.table is None and run_controls.as_selected(subject):
            tab = "Learn" if chosen.algorithm in LEARNERS else "Select"
            show(f"As in {tab}, at α = {chosen.options.alpha:g}.", css="muted")
    if view == "all":
        all_targets.show(subject, chosen)
        return None
    run = player.resumed(run_of(subject, chosen))
    if view == "compare":
        bar.picture = compare.show(run, chosen, row)
    else:
        if TraceSettings.opening_seed.value and (hint := wrong_test_hint(run.trace)):
            with row:
                show(hint)
        bar.picture = player.show(run, can_compare=True)
    return run


def _follow_old_link() -> None:
    """Select was a view of the Traces page, and stored work may still ask for it there."""
    old = TraceSettings.read()
    if old.stored.get(TraceSettings.view.key) == "select":
        TraceSettings.view.clear()
        TableSettings.origin.store("upload" if old.test == "table" else "sampled")
        TableSettings.rows.store(old.rows)
        TableSettings.seed.store(old.seed)
        open_tab("select")
