"""The shortest open and blocked paths between two nodes, listed and drawn."""

from collections.abc import Sequence
from dataclasses import dataclass

import streamlit as st

from mbexplorer.api.graphs import Connection, JudgedPath, paths_between
from mbexplorer.explain.boundaries import deciding_clause
from mbexplorer.graph.mixed import Graph
from mbexplorer.render import styles
from mbexplorer.render.highlights import add_paths, path_style
from mbexplorer.render.picture import Highlights
from mbexplorer_app.boundaries.settings import FEW_PATHS, MOST_PATHS, BoundariesSettings
from mbexplorer_app.text import show, tag

HEDGE = "The hedge"
_ALL = "All paths listed"


@dataclass(frozen=True)
class PathList:
    found: Connection
    given: tuple[str, ...]
    has_hedge: bool

    @classmethod
    def of(
        cls,
        graph: Graph,
        a: str | tuple[str, ...],
        b: str,
        given: Sequence[str],
        has_hedge: bool = False,
    ) -> "PathList":
        count = BoundariesSettings.paths.value
        return cls(paths_between(graph, a, b, tuple(given), count), tuple(given), has_hedge)

    @property
    def paths(self) -> tuple[JudgedPath, ...]:
        return (*self.found.open, *self.found.blocked)

    @property
    def focus(self) -> str:
        return BoundariesSettings.focus.among(self._options()).value

    def highlights(self) -> Highlights:
        highlights = Highlights()
        highlights.add(self.given, styles.GIVEN)
        add_paths(highlights, (p for p in self.paths if self.focus in (_ALL, str(p.path))))
        return highlights

    def render(self) -> None:
        items = (
            tag(
                "li",
                tag("b", str(judged.path)),
                tag("span", deciding_clause(judged)),
                css="open" if judged.is_open else "blocked",
                style=f"--mark:{path_style(judged).color}",
            )
            for judged in self.paths
        )
        show(tag("ul", *items, css="paths") if self.paths else tag("p", "No path joins the two."))
        count = BoundariesSettings.paths.value
        store = BoundariesSettings.paths.store
        with st.container(horizontal=True, vertical_alignment="center"):
            if len(self.paths) > 1 or self.has_hedge:
                BoundariesSettings.focus.among(self._options()).select(
                    "Draw",
                    format_func=lambda option: f"Draw: {option}",
                    label_visibility="collapsed",
                )
            if not self.found.complete and count < MOST_PATHS:
                st.button("More paths", on_click=store, args=(2 * count,))
            if count > FEW_PATHS:
                st.button("Fewer", on_click=store, args=(FEW_PATHS,))
        if not self.found.complete:
            show("There may be more paths than these.", css="muted")

    def _options(self) -> list[str]:
        return [_ALL, *[HEDGE] * self.has_hedge, *(str(judged.path) for judged in self.paths)]
