"""The Columns tab: how the table is read, which column holds each node, and a graph to start."""

from functools import partial
from math import cos, sin, tau

import streamlit as st

from mbexplorer.api.projects import Project
from mbexplorer.api.sampling import to_frame
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer.render.picture import Highlights
from mbexplorer.wording import counted, listing, name_text
from mbexplorer_app import text
from mbexplorer_app.data import stage
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.shared import SharedTable, TableSettings
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.widgets import controls, uploader

_MOST_ASKED = 12
# A graph of more nodes than this is hardly drawn by hand, so the user picks its columns.
_MOST_PROPOSED = 30
_ROWS_SHOWN, _COLUMNS_SHOWN = 8, 10
_START = "start-graph"


def render(table: SharedTable, bar: ModelBar) -> None:
    with stage.beside_graph(table.model, bar, is_wide=True) as draw:
        draw(Highlights())
        table.show_file()
        if table.is_sampled:
            _first_rows(table)
            return
        planned = table.columns.planned()
        if planned.failure:
            notice(planned.failure, "error")
        table.columns.show("max(16rem, 100vh - 21rem)")
        uploads.show_notes(planned.notes_for(needs_levels=False))


def _first_rows(table: SharedTable) -> None:
    data = table.dataset().head(_ROWS_SHOWN)
    frame = to_frame(data.select(data.names[:_COLUMNS_SHOWN])).round(2).astype(str)
    size = f"{counted(table.rows, 'row')} and {counted(len(data.names), 'column')}"
    show(f"Until you give a table, {size} are sampled from the model. They begin:", css="muted")
    show(text.table(frame.columns, frame.to_numpy().tolist()))


def match_menu(table: SharedTable) -> None:
    """Matches nodes to columns by hand, or starts a graph from the columns."""
    lacking = len(table.unmatched)
    title = f"Match {counted(lacking, 'node')}" if lacking else "Nodes"
    if st.session_state.pop(f"{_START}-done", False):
        st.session_state["match-menu"] = False
    menu = st.popover(title, key="match-menu", on_change="rerun")
    if menu.open:
        with menu, st.container(width=640, gap="xsmall"):
            _ask_matches(table)
            show(tag("b", "Or start a new graph."), " Your own model stays on the shelf.")
            _ask_start(table)
    uploader.show_failure(_START)


def offer_start(table: SharedTable) -> None:
    """For a table that has nothing to do with the current graph."""
    with st.container(width=640, gap="xsmall"):
        show("No column of this table is a node of the current graph.", css="answer")
        show("Open its graph, match the nodes to columns, or start a new graph.", css="muted")
        _ask_start(table, "first")


def _ask_matches(table: SharedTable) -> None:
    named = table.namesakes
    asked = [node for node in table.model.graph.varying if node not in named]
    if left_out := [node for node in table.unmatched if node in named or node in table.chosen]:
        notice(f"The column of {listing(map(name_text, left_out), 4)} is left out under Columns.")
    if not asked:
        show("Each measured node has the column of its name.")
        return
    show("No column is named after these nodes. Estimate takes a node without one as latent.")
    taken = set(named.values())
    free = [name for name in table.columns.sources.names if name not in taken]
    unanswered = [node for node in asked if node not in table.chosen]
    later = set(unanswered[_MOST_ASKED:])
    with st.container(horizontal=True, gap="xsmall"):
        for node in (node for node in asked if node not in later):
            column = table.chosen.get(node)
            with st.container(width=200, gap=None):
                show("The column of ", tag("b", node))
                st.selectbox(
                    "The column of this node",
                    free,
                    None if column is None else free.index(column),
                    placeholder="None",
                    label_visibility="collapsed",
                    **controls.bound(f"match-{node.encode().hex()}", column, table.matcher(node)),
                )
    if later:
        show(f"{len(later):,} more follow as these are matched.", css="muted")


def _ask_start(table: SharedTable, place: str = "menu") -> None:
    used = [column.name for column in table.columns.planned().plan.used]
    key = f"{_START}-{place}-{table.columns.subject}"
    proposed = used if len(used) <= _MOST_PROPOSED else []
    names = [name for name in controls.private_choice(key, proposed) if name in used]
    st.multiselect(
        "The columns of a new graph",
        used,
        names,
        help="Their names become the nodes' names, so they are in the model's links.",
        **controls.bound_private(key, names),
    )
    st.button(
        "Start a graph from these columns",
        key=f"{_START}-{place}",
        type="primary" if place == "first" else "secondary",
        disabled=not names,
        on_click=uploader.attempt,
        args=(_START, partial(_start, names)),
    )


def _start(names: list[str]) -> None:
    work, origin = workspace(), TableSettings.origin.value
    # On a circle, no arrow has to pass behind a node.
    radius, turn = max(1.5, 0.3 * len(names)), tau / len(names)
    ring = {n: (radius * sin(i * turn), -radius * cos(i * turn)) for i, n in enumerate(names)}
    work.load(Project(Model(Graph.of(names), positions=ring)), ShelfLabel(own=True))
    TableSettings.origin.store(origin)
    work.settings["data.tab"] = "columns"
    st.session_state[f"{_START}-done"] = True
    work.tell(
        "The new graph has no edges, which says that nothing causes anything. Draw an arrow from"
        " each cause to its effect, and choose the treatment and the outcome."
    )
