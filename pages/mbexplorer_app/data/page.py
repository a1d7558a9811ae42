"""The Data page: one table, and a tab for each job that works on it."""

from pkgutil import resolve_name

import streamlit as st

from mbexplorer.explain.provenance import simulation_note
from mbexplorer.wording import counted
from mbexplorer_app.data import columns
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.tables import shared
from mbexplorer_app.tables.shared import SharedTable, TableSettings
from mbexplorer_app.text import show
from mbexplorer_app.widgets import controls, roles
from mbexplorer_app.widgets.settings import Choice, Settings

# Each tab is the module of its name, whose `render` takes the table and the bar. The first opens.
TABS = {
    "estimate": "Estimate",
    "test": "Test",
    "select": "Select",
    "learn": "Learn",
    "fit": "Fit",
    "columns": "Columns",
}
# These need no node to have a column.
_WITHOUT_GRAPH = ("select", "learn", "columns")
_SIZES = (50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000, 50_000, 100_000)


class DataSettings(Settings, page="data"):
    tab = Choice[str](TABS)


def render() -> None:
    with ModelBar() as bar:
        with bar.row:
            roles.ask()
        table = shared.current()
        with st.container(horizontal=True, vertical_alignment="center", key="data-bar"):
            tab = DataSettings.tab.segments("Job", label_visibility="collapsed")
            st.space("stretch")
            _ask_origin()
            if table:
                _describe(table)
        if table is None:
            with st.container(width=560):
                shared.ask_upload()
            return
        if table.is_sampled:
            if note := simulation_note(table.model):
                with st.container(key="data-note"):
                    show(note, css="muted")
        else:
            # A new graph must not take the example's rows away.
            TableSettings.origin.store(table.origin)
            if not (table.matches or tab in _WITHOUT_GRAPH):
                columns.offer_start(table)
                return
        resolve_name(f"{__package__}.{tab}:render")(table, bar)


def _ask_origin() -> None:
    setting = TableSettings.origin
    look = controls.bound(setting.key, setting.value, shared.choose_origin)
    controls.draw_segments(
        "The rows", shared.ORIGINS, setting.value, label_visibility="collapsed", **look
    )


def _describe(table: SharedTable) -> None:
    if not table.is_sampled:
        if DataSettings.tab.value != "columns":
            with st.popover(counted(table.rows, "row"), key="file-menu"), st.container(width=660):
                table.show_file()
        columns.match_menu(table)
        return
    st.select_slider(
        "Rows sampled from the model",
        sorted({*_SIZES, table.size}),
        table.size,
        format_func="{:,} rows".format,
        label_visibility="collapsed",
        width=190,
        **controls.bound(TableSettings.rows.key, table.size, TableSettings.rows.store),
    )
    TableSettings.seed.input(width=70, label_visibility="collapsed", icon=":material/casino:")
