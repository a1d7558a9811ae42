"""A file that holds a class of graphs. It is settled in the place of the page that opened it.

The model is untouched meanwhile. The class is kept in the browser's tab, and the Open menu leads
back to it.
"""

from typing import TYPE_CHECKING, Any

import streamlit as st

from mbexplorer.api.projects import ClassFile
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer_app.state import cache
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice, show, tag

if TYPE_CHECKING:
    from mbexplorer.api.classes import EquivalenceClass

# The second says where the class is shown: over which page, and over which model.
_CLASS, _PLACE = "opened-class", "opened-class-place"
_MEANINGS = {
    "cpdag": "is a CPDAG: a class of graphs without hidden causes, which data cannot tell apart.",
    "pag": "is a PAG: a class of graphs that may have hidden causes, which data cannot tell apart.",
}


def take(read: ClassFile, name: str) -> None:
    found, like = read.graph_class, read.like
    stored = {
        "name": name,
        "notes": read.notes,
        "kind": found.kind,
        "nodes": found.nodes,
        "edges": [(edge.a, edge.b, edge.ends) for edge in found.edges],
        "ambiguous": sorted(found.ambiguous),
        "treatments": like.treatments,
        "outcome": like.outcome,
        "positions": dict(like.positions),
    }
    tab_memory().keep(_CLASS, stored)
    _resume()


def _resume() -> None:
    tab_memory().keep(_PLACE, True)
    st.session_state["open-menu"] = False


def _leave() -> None:
    tab_memory().keep(_PLACE, None)


def resume_button() -> None:
    if kept(_CLASS):
        st.button("Go back to the class that you opened", width="stretch", on_click=_resume)


def covers(page: str) -> bool:
    """Whether the class is to be shown. Another page, or another model, puts it away."""
    if not (place := kept(_PLACE)):
        return False
    here = [page, workspace().current.label.line]
    tab_memory().keep(_PLACE, here if place in (True, here) else None)
    return kept(_PLACE) is not None


def render() -> None:
    from mbexplorer_app.widgets import settling

    stored = kept(_CLASS)
    try:
        found, name = cache.remembered(_CLASS, stored, lambda: _restored(stored))
    except (InputError, LookupError, TypeError, ValueError):
        tab_memory().keep(_CLASS, None)
        _leave()
        st.rerun()
    with st.container(horizontal=True, vertical_alignment="center", wrap=False):
        show(tag("b", name), f" {_MEANINGS[found.kind]} Settle its open edges to get a model.")
        st.button("Back to your model", on_click=_leave)
    if found.notes:
        notice(" ".join(found.notes), "warning")
    settling.show(found, "opened-class", name=name)


def _restored(stored: dict[str, Any]) -> "tuple[EquivalenceClass, str]":
    from mbexplorer.api.classes import EquivalenceClass, GraphClass

    found = GraphClass.of(stored["kind"], stored["nodes"], stored["edges"], stored["ambiguous"])
    positions = {name: (x, y) for name, (x, y) in dict(stored["positions"]).items()}
    like = Model(Graph.of(found.nodes), tuple(stored["treatments"]), stored["outcome"], positions)
    return EquivalenceClass.of(found, like, map(str, stored["notes"])), str(stored["name"])
