"""The Check panel: what the graph says is independent."""

from collections.abc import Sequence
from dataclasses import replace

import streamlit as st

from mbexplorer.api.graphs import paths_between
from mbexplorer.api.implications import Implication, ImpliedReport, implied_in
from mbexplorer.api.methods import DEFAULT_ALPHA, TABLE_TEST
from mbexplorer.errors import InputError
from mbexplorer.explain.implications import cut_note, p_text
from mbexplorer.graph.mixed import Graph
from mbexplorer.render import styles
from mbexplorer.render.highlights import set_highlights
from mbexplorer.render.picture import Highlights
from mbexplorer.wording import counted, do_text, shown_set
from mbexplorer_app.boundaries import cards
from mbexplorer_app.boundaries.path_list import PathList
from mbexplorer_app.boundaries.settings import FEW_PATHS, BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.frame.navigation import open_tab
from mbexplorer_app.text import notice, show, tag


def separation(view: View) -> None:
    graph = view.graph
    if len(graph.nodes) < 2:
        raise InputError("Asking about independence takes two variables.")
    after = ""
    if view.intervened and (x := view.drawn_treatments):
        graph, after = graph.without_edges_into(x), f" after {do_text(x)}"

    with st.container(horizontal=True):
        a = BoundariesSettings.a.among(graph.nodes).select_name("Is")
        others = [name for name in graph.nodes if name != a]
        b = BoundariesSettings.b.among(others).select_name("separated from")
    given = BoundariesSettings.given.among(
        [name for name in others if name != b]
    ).multiselect_names("given", placeholder="Nothing. Pick nodes here or in the graph.")
    paths = PathList.of(graph, a, b, sorted(given))
    highlights = paths.highlights()
    highlights.add([a, b], styles.ASKED)
    view.draw(highlights, "Click a node to condition on it, or to stop conditioning on it.")
    condition = f" given {shown_set(given)}" if given else ""
    if paths.found.open:
        answer = tag("b", "No. "), f"{a} and {b} are connected{condition}{after}: a path is open."
    else:
        answer = (
            tag("b", "Yes. "),
            f"{a} and {b} are separated{condition}{after}, so they are independent.",
        )
    show(*answer, css="answer")
    paths.render()


def graph_fit(view: View) -> None:
    found = implied_in(view.model, None, DEFAULT_ALPHA, TABLE_TEST)
    if not (listed := found.independencies):
        notice(found.sentence)
        return
    view.draw(claim_highlights(view.graph, listed))
    noun = "this independency" if len(listed) == 1 else f"these {len(listed):,} independencies"
    reading = "A ⊥ B | C says that A is independent of B given C. Pick one to draw it."
    show(tag("p", tag("b", f"The graph implies {noun}. "), reading))
    if st.button("Test them on a table"):
        open_tab("test")
    list_claims(found)


def claim_highlights(graph: Graph, listed: Sequence[Implication]) -> Highlights:
    """The chosen claim's two variables, what is given, and their paths, which are all blocked."""
    claim = _chosen(listed)
    paths = paths_between(graph, claim.x, claim.y, claim.given, FEW_PATHS).blocked
    highlights = set_highlights(claim.given, paths)
    highlights.add([claim.x, claim.y], styles.REFUTED if claim.fails else styles.ASKED)
    return highlights


def list_claims(found: ImpliedReport) -> None:
    """A button for each claim, with its verdict if it was tested."""
    listed = found.independencies
    chosen = _chosen(listed)
    rows = [_row(each, _spelled(each), each == chosen) for each in listed]
    note = None if found.complete else cut_note(len(listed))
    cards.show_options([cards.Section("", "", rows, note, in_rows=True)])


def _spelled(claim: Implication) -> object:
    return [claim.x, claim.y, list(claim.given)]


def _chosen(listed: Sequence[Implication]) -> Implication:
    spelled = list(map(_spelled, listed))
    return listed[spelled.index(BoundariesSettings.claim.among(spelled).value)]


def _row(each: Implication, stored: object, chosen: bool) -> cards.Option:
    option = cards.Option(str(each.claim), {"claim": stored}, chosen)
    if (p := each.corrected_p) is None:
        return option
    parts = ["✗ " * each.fails + each.verdict, counted(each.rows or 0, "row")]
    if each.holds is not None:
        parts.append(f"corrected p {'= ' * (p >= 1e-99)}{p_text(p)}")
    return replace(option, style=styles.REFUTED if each.fails else None, detail=", ".join(parts))
