"""The Model page: probabilities or equations, exact marginals, samples and random models."""

import streamlit as st

from mbexplorer.explain.provenance import shortcomings
from mbexplorer.graph.mixed import menu_name
from mbexplorer_app.frame import kinds
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.frame.navigation import open_tab
from mbexplorer_app.model import equation_editor, generators, marginals, table_editor
from mbexplorer_app.model.settings import ModelSettings
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import roles

# For each kind of model: its menu of random numbers, its editor, and what its numbers imply.
_PARTS = {
    "categorical": (generators.random_tables_menu, table_editor.render, marginals.render),
    "linear": (
        generators.random_coefficients_menu,
        equation_editor.render,
        equation_editor.summary,
    ),
}


def render() -> None:
    model = workspace().model
    random_menu, editor, summary = _PARTS[model.kind]
    with ModelBar() as bar:
        with bar.row:
            roles.ask()
            random_menu(model)
            generators.random_model_menu()
            generators.sample_menu(model)
        if not model.variables:
            notice("This model is empty. Draw it on the Boundaries page, or pick an example.")
            return
        left, right = st.columns([58, 42], gap="medium")
        with left:
            names = {menu_name(variable): variable for variable in model.numbers.variables}
            row = st.container(horizontal=True, vertical_alignment="bottom")
            with row:
                kinds.switch()
                chosen = ModelSettings.variable.select_name("Variable")
            editor(model, names[chosen], row)
            with row:
                if st.button("Fit to data"):
                    open_tab("fit")
        with right:
            if lacks := " ".join(shortcomings(model)):
                notice(lacks, "warning")
            summary(model, names[chosen])
