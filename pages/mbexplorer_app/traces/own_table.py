"""Tracing on the shared table, checked against the model or not."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.column_plans import Coded, Role
from mbexplorer.api.methods import TESTS
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer.render.picture import laid_out
from mbexplorer.wording import listing
from mbexplorer_app.frame.navigation import open_tab
from mbexplorer_app.state import cache
from mbexplorer_app.tables import shared, uploads
from mbexplorer_app.tables.shared import SharedTable
from mbexplorer_app.text import notice
from mbexplorer_app.traces.runs import Subject
from mbexplorer_app.traces.settings import TraceSettings
from mbexplorer_app.widgets import controls

IS_CHECKED = "traces-is-checked"


def ask(row: DeltaGenerator) -> Subject | None:
    """The uploader fills the page until there is a table. It is then in a menu."""
    if (table := shared.of_file()) is None:
        with st.container(width=560):
            shared.ask_upload()
        return None
    menu = row.popover("Your table", key="traces-table-menu", on_change="rerun")
    with menu, st.container(width=660, gap="xsmall"):
        table.show_file()
        roles = _ask_check(table)
        if st.button("Edit the column plan"):
            shared.choose_origin(table.origin)
            open_tab("columns")
    try:
        coded = table.coded(roles, target=None if roles else table.target)
    except InputError as error:
        notice(str(error), "error")
        return None
    if menu.open:
        with menu, st.container(width=660, gap="xsmall"):
            needs_levels = TESTS[TraceSettings.table_test.value].needs_levels
            uploads.show_notes(coded.notes if needs_levels else coded.number_notes)
    table.show_summary(coded)
    if roles is None:
        return unchecked(table, coded)
    return Subject(table.model, True, coded.datasets[0], table.key(roles))


def unchecked(table: SharedTable, coded: Coded) -> Subject:
    """All of the table's columns, with no model to say which answers are right."""
    [data] = coded.datasets
    bare = cache.remembered(
        "traces-bare", data.names, lambda: laid_out(Model(Graph.of(data.names)))
    )
    return Subject(bare, False, data, table.key(table.target), table.target)


def _ask_check(table: SharedTable) -> dict[str, Role] | None:
    """The roles of the model's variables, if the tests are to be checked against it."""
    if lacking := table.unmatched:
        notice(f"The model cannot check the tests: the table has no {listing(lacking, 3)}.")
        return None
    if not table.matches:
        return None
    is_checked = controls.private_choice(IS_CHECKED, True)
    st.toggle(
        "Check each test against the model",
        is_checked,
        help="Only the model's variables are then used.",
        **controls.bound_private(IS_CHECKED, is_checked),
    )
    if not is_checked:
        return None
    target = TraceSettings.target.value
    return {name: "target" if name == target else "covariate" for name in table.model.graph.varying}
