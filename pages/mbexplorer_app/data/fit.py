"""The Fit tab: the model's probabilities or coefficients, estimated from the table."""

from dataclasses import replace

import streamlit as st

from mbexplorer.api.fitting import column_roles, describe_obstacles, fit_rows
from mbexplorer.explain.provenance import residual_bias_note
from mbexplorer.render.picture import Highlights
from mbexplorer.wording import counted, listing, name_text
from mbexplorer_app.data import stage
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.frame.navigation import switch_to
from mbexplorer_app.state import editing
from mbexplorer_app.tables import shared, uploads
from mbexplorer_app.tables.shared import SharedTable
from mbexplorer_app.text import notice, show

_PRIVACY = (
    "The names of the table's levels and the fitted numbers become part of the model, and stay out"
    " of its links unless you choose to share them."
)


def render(table: SharedTable, bar: ModelBar) -> None:
    with stage.beside_graph(table.model, bar) as draw:
        draw(Highlights())
        _offer(table)


def _offer(table: SharedTable) -> None:
    model = table.model
    roles = column_roles(model)
    show("Fitting replaces the model's numbers with estimates from a table.", css="answer")
    if obstacles := describe_obstacles(model):
        notice(obstacles, "warning")
    if table.is_sampled:
        # A fit to them would make the model's own numbers, even made-up ones, pass for findings.
        columns = listing(map(name_text, roles))
        show(f"Sampled rows only repeat the model. Give observed rows with columns for {columns}.")
        shared.ask_upload()
        return
    coded = table.coded(roles, complete=True)
    fitted = table.run("Fitting", "fit", None, fit_rows, model, coded)
    which = "a linear" if fitted.model.is_linear else "the"
    if st.button(f"Fit {which} model to {counted(fitted.rows, 'row')}", key="fit", type="primary"):
        editing.apply(replace(fitted.model, positions=model.positions), note=" ".join(fitted.notes))
        switch_to("model")
    show(_PRIVACY, css="muted")
    uploads.show_notes(
        [*fitted.reading, *fitted.notes, *filter(None, [residual_bias_note(fitted.model)])]
    )
