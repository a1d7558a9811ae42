"""The row at the top of every page: which model this is, and opening and saving it."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any, Self

import streamlit as st

from mbexplorer.api.projects import (
    AmbiguousMatrixError,
    ClassNotModelError,
    Project,
    open_project,
    readable_titles,
    reading_with,
)
from mbexplorer.catalog.examples import all_descriptions, descriptions
from mbexplorer.errors import InputError
from mbexplorer.render.highlights import default_highlights
from mbexplorer.render.picture import Picture, draw
from mbexplorer_app import components
from mbexplorer_app.frame import catalog, opened_class, sharing
from mbexplorer_app.server.background import Halted
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls, uploader

_KEPT = "The current model is unchanged."
_MATRIX = "unanswered-matrix"


class ModelBar:
    """A page puts its controls in `row`, and sets `picture` to what the exports should show.
    If that is not the user's model, the page sets `project` too, so that all exports agree.
    `offer` draws a download of the page's own in the menu.

    The menus are drawn on leaving the block, even if the page could not show its result.
    A page that is not `of_model` gets only the link to its view. Without `examples`, it
    draws `example_menu` in the row itself.
    """

    def __init__(
        self, *, history: bool = True, examples: bool = True, of_model: bool = True
    ) -> None:
        self.picture: Callable[[], Picture] = _boundaries_picture
        self.project: Project | None = None
        self.caveat = ""
        self.offer: Callable[[], None] | None = None
        self._of_model = of_model
        with st.container(horizontal=True, vertical_alignment="bottom", key="model-bar"):
            if of_model and examples:
                example_menu()
            self.row = st.container(horizontal=True, vertical_alignment="bottom", key="bar-row")
            self.menus = st.container(horizontal=True, width="content", gap="xsmall")
        if not of_model:
            return
        with self.menus:
            work = workspace()
            if history and (work.past or work.undone):
                _history_button("undo", work.undo, bool(work.past))
                _history_button("redo", work.redo, bool(work.undone))
            _shelf_menu()
            _open_menu()

    def shown(self) -> object:
        """What the bar shows outside its row, or None while a menu shows the model itself."""
        if st.session_state.get("save-menu"):
            return None
        return [
            bool(st.session_state.get(menu))
            for menu in ("shelf-menu", "open-menu", catalog.GALLERY_OPEN)
        ]

    def __enter__(self) -> Self:
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        if error is None or isinstance(error, InputError | Halted):
            with self.menus:
                sharing.menu(
                    self.picture if self._of_model else None, self.project, self.caveat, self.offer
                )


def _boundaries_picture() -> Picture:
    model = workspace().model
    return draw(model, default_highlights(model))


def _history_button(name: str, action: Callable[[], None], enabled: bool) -> None:
    icon = f":material/{name}:"
    st.button(icon, key=name, help=name.title(), on_click=action, disabled=not enabled)


def example_menu() -> None:
    work = workspace()
    shown = work.current.example if work.is_unedited_example else None
    names = list(dict.fromkeys([catalog.GALLERY_TITLE, *descriptions(), *filter(None, [shown])]))
    st.selectbox(
        "Current model",
        names,
        index=names.index(shown) if shown else None,
        placeholder=work.snapshot.name,
        help=all_descriptions()[shown]
        if shown
        else "Pick an example. Your model stays on the shelf.",
        width=190,
        **controls.bound("example", shown, _choose_example),
    )


def _choose_example(name: str | None) -> None:
    if name == catalog.GALLERY_TITLE:
        catalog.open_gallery()
    elif name:
        workspace().load_example(name)


def _shelf_menu() -> None:
    popover = st.popover("Shelf", key="shelf-menu", on_change="rerun")
    if popover.open:
        with popover, st.container(width=600, gap="xsmall"):
            components.mount("shelf", {}, "shelf/shelf")
            st.caption(
                "These models are kept in this browser only, and each change is saved as you work."
            )


def _open_menu() -> None:
    with st.popover("Open", key="open-menu", on_change="rerun"):
        if not st.session_state.get("open-menu"):  # Closing the menu declines to answer.
            st.session_state.pop(_MATRIX, None)
        if _MATRIX in st.session_state:
            with st.container(width=480):
                ask_about_matrix("open-causes", *st.session_state[_MATRIX])
        label = f"A saved project, a CPDAG or PAG, or a model as {readable_titles()}"
        uploader.file("model", label, _open, _KEPT, width=480)
        with st.form("paste", border=False):
            st.text_area("Or paste the text", placeholder="dag { X -> Y; X <-> Y }", key="pasted")
            st.form_submit_button("Load", on_click=uploader.attempt, args=("model", _paste, _KEPT))
        opened_class.resume_button()
        catalog.gallery_button()
        catalog.library_button("open-menu")
    catalog.gallery_if_open()
    catalog.library_if_open()


def _paste() -> None:
    _open(None, st.session_state["pasted"].encode())


def _open(filename: str | None, content: bytes) -> None:
    name = PurePath(filename.removesuffix(".gz")).stem if filename else "Pasted model"
    st.session_state.pop(_MATRIX, None)
    try:
        project = open_project(content, filename)
    except AmbiguousMatrixError as question:
        st.session_state[_MATRIX] = question, partial(_open, filename, content)
        return
    except ClassNotModelError as error:
        if error.found is None:
            raise
        opened_class.take(error.found, name if filename else "Pasted class")
        return
    workspace().load(project, ShelfLabel(name=name, own=True))
    st.session_state["open-menu"] = False


def ask_about_matrix(key: str, asked: AmbiguousMatrixError, read: Callable[[], None]) -> None:
    """Asks how a matrix is read, and then calls `read` again with the answer in force."""

    def answer(value: Any) -> None:
        with reading_with(**{asked.option: value}):
            uploader.attempt("model", read, _KEPT)

    notice(asked.question, "warning")
    with st.container(horizontal=True):
        for value, label in asked.answers.items():
            st.button(label, key=f"{key}-{value}", on_click=answer, args=(value,))
