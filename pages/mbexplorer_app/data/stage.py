"""The layout of a tab that has the graph on the left, where it can be edited."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Protocol

import streamlit as st

from mbexplorer.errors import InputError
from mbexplorer.model.model import Model
from mbexplorer.render.picture import Highlights
from mbexplorer_app import components
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.server.background import Halted
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import canvas, nearby


class Draw(Protocol):
    """A `supposed` model is drawn in the place of the user's, over a `caption`, and is fixed.

    A `chart` takes the graph's place on the page.
    """

    def __call__(
        self,
        highlights: Highlights,
        supposed: Model | None = None,
        chart: Callable[[], object] | None = None,
        caption: Sequence[str] = (),
    ) -> None: ...


@contextmanager
def beside_graph(
    model: Model,
    bar: ModelBar,
    *,
    is_wide: bool = False,
    toggle: Callable[[str], None] | None = None,
) -> Iterator[Draw]:
    """The block fills the panel, and may draw the graph once. Whatever it refuses, the graph is
    there to mend the model with. A panel that `is_wide` has room for a table. A click on a
    node goes to `toggle`, if there is a set to put it in."""
    left, right = st.columns([45, 55] if is_wide else [65, 35], gap="small")
    is_drawn = False

    def draw(
        highlights: Highlights,
        supposed: Model | None = None,
        chart: Callable[[], object] | None = None,
        caption: Sequence[str] = (),
    ) -> None:
        nonlocal is_drawn
        picture = nearby.picture(model, highlights)
        if supposed:
            picture = nearby.framing(supposed).fixed().draw(supposed, highlights)
        bar.picture, is_drawn = lambda: picture, True
        with left:
            if chart:
                chart()
            elif supposed:
                data = {"picture": picture, "epoch": workspace().current.epoch, "caption": caption}
                components.mount("graph-picture", data, "graph-picture/graph-picture")
            elif toggle:
                canvas.show(
                    picture, "Click a node to put it in the set, or take it out.", None, toggle
                )
            else:
                canvas.show(picture)

    with right, st.container(key=None if is_wide else "panel", gap="xsmall"), suppress(Halted):
        try:
            yield draw
        except InputError as error:
            notice(str(error), "warning")
    if not is_drawn:
        draw(Highlights())
