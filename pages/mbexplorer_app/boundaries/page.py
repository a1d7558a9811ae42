"""The Boundaries page: draw a model, see its boundaries and its effect, and ask why."""

from functools import partial
from pkgutil import resolve_name
from typing import Any

import streamlit as st

from mbexplorer_app import components
from mbexplorer_app.boundaries import editors
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View, ask_graph_options, is_quick
from mbexplorer_app.frame import catalog, script_run
from mbexplorer_app.frame.model_bar import ModelBar, example_menu
from mbexplorer_app.frame.navigation import switch_to
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import tag
from mbexplorer_app.widgets import controls, roles
from mbexplorer_app.widgets.node_clicks import PANELS

# By module and function. They are imported on use, so that the first picture waits for one alone.
VIEWS = {
    "boundaries": "overview:render",
    "why": "why:render",
    "try": "predict:is_it_a_cmb",
    "bias": "predict:seeing_and_doing",
    "subsets": "predict:all_subsets",
    "effect": "effect:three_effects",
    "curve": "effect:curve",
    "map": "effect:effect_map",
    "paths": "effect:paths",
    "scatter": "effect:scatter_plot",
    "controls": "adjust:good_and_bad_controls",
    "sets": "adjust:valid_sets",
    "table2": "direct:table_two",
    "separation": "check:separation",
    "fit": "check:graph_fit",
    "class": "equivalence:render",
}
# What takes each component's messages.
_RECEIVERS = {
    "bias": "predict:receive_alpha",
    "lattice": "predict:receive_subset",
    "options": "cards:receive_option",
    "sensitivity": "effect:receive_parameters",
}
_INTRODUCTION = (
    "This is a causal graph: each arrow runs from a cause to its effect. A Markov boundary of the"
    " outcome is the smallest set of variables that predicts it best."
)
_EDITORS = {"Edit as text": editors.text_editor, "Edit with a form": editors.form_editor}


def _imported(function: str) -> Any:
    return resolve_name(f"{__package__}.{function}")


def render() -> None:
    for component, receiver in _RECEIVERS.items():
        if sent := components.news(component):
            _imported(receiver)(sent)
    _introduce()
    with ModelBar(history=False, examples=False) as bar:
        stage = st.container()
        with st.container(horizontal=True):
            for title, render_editor in _EDITORS.items():
                if (expander := st.expander(title, key=title, on_change="rerun")).open:
                    with expander:
                        render_editor()
        with stage:
            script_run.part(partial(_stage, bar), partial(_surroundings, bar))


def _introduce() -> None:
    with st.container(horizontal=True, vertical_alignment="center", key="introduction"):
        st.html(tag("span", _INTRODUCTION), width="content")
        if st.button("Start the first lesson", type="tertiary"):
            from mbexplorer.lessons.lesson import bundled

            switch_to("lessons", lesson=next(iter(bundled())))


def _stage(bar: ModelBar) -> None:
    with bar.row:
        example_menu()
        roles.ask()
        switches = ask_graph_options()
    stage, side = st.columns([65, 35], gap="small")
    with side:
        render_view = _imported(VIEWS[_ask_view()])
        view = View(stage, bar, *switches)
        with st.container(key="panel", gap="xsmall"):
            view.run(render_view)
            catalog.story()


def _surroundings(bar: ModelBar) -> object:
    is_editing = any(st.session_state.get(title) for title in _EDITORS)
    is_brief = BoundariesSettings.panel.value in ("boundaries", "why") and is_quick(
        workspace().model
    )
    return bar.shown() if is_brief and not is_editing else None


def _ask_view() -> str:
    setting = BoundariesSettings.panel
    view = setting.value
    panel = next(title for title, views in PANELS.items() if view in views)

    def open_panel(title: str) -> None:
        if setting.value not in PANELS[title]:
            setting.store(next(iter(PANELS[title])))

    look: dict[str, Any] = {"label_visibility": "collapsed", "width": "stretch"}
    with st.container(gap="xsmall"):
        titles = {title: title for title in PANELS}
        bound = controls.bound("boundaries.panels", panel, open_panel)
        controls.draw_segments("Panel", titles, panel, **bound, **look)
        if len(PANELS[panel]) > 1:
            bound = controls.bound(f"boundaries.panel-{panel}", view, setting.store)
            controls.draw_segments("Question", PANELS[panel], view, **bound, **look)
    return view
