"""The dialogs that search the gallery of paradoxes and the library of published models."""

from itertools import groupby

import streamlit as st

from mbexplorer.catalog.gallery import GalleryEntry, gallery, search_gallery
from mbexplorer.catalog.library import LibraryEntry, library, missing_library, search_library
from mbexplorer.errors import InputError
from mbexplorer_app.frame.navigation import HOME, switch_to
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice, show, tag

GALLERY_TITLE = "Browse the gallery…"
GALLERY_OPEN = "gallery-open"
_LIBRARY_OPEN = "library-open"


def open_gallery() -> None:
    st.session_state.update({"open-menu": False, GALLERY_OPEN: True})


def gallery_button() -> None:
    title = f"Browse the gallery of {len(gallery())} paradoxes and controls"
    st.button(title, icon=":material/school:", width="stretch", on_click=open_gallery)


def gallery_if_open() -> None:
    if st.session_state.get(GALLERY_OPEN):
        _gallery()


def story() -> None:
    """An edit hides it, since its numbers are those of the unedited model."""
    work = workspace()
    if work.is_unedited_example and (entry := gallery().get(str(work.current.example))):
        text = tag("p", tag("b", f"{entry.title}. "), entry.story)
        show(text, tag("p", f"{entry.credit}.", css="muted"), css="story")


def _close_gallery() -> None:
    st.session_state[GALLERY_OPEN] = False


@st.dialog("Gallery", width="medium", on_dismiss=_close_gallery)
def _gallery() -> None:
    found, chosen = search_gallery(_search_box("gallery")), []
    with st.container(height=460, border=False, gap="xsmall"):
        for group, entries in groupby(found, lambda entry: entry.group):
            show(tag("b", group))
            chosen += [entry.name for entry in entries if _gallery_row(entry)]
        if not found:
            notice("No entry matches all of these words.")
    if chosen:
        workspace().load_example(chosen[0])
        _close_gallery()
        switch_to(HOME)


def _gallery_row(entry: GalleryEntry) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button(entry.name, key=f"gallery-{entry.name}", width=160)
        show(tag("b", entry.title), tag("div", entry.point, css="muted"))
    return clicked


def library_button(menu_key: str) -> None:
    """Closes the menu that it stands in, and opens the library."""
    st.button(
        f"Browse {len(library())} published networks and DAGs",
        icon=":material/local_library:",
        key="library-button",
        width="stretch",
        on_click=st.session_state.update,
        args=({menu_key: False, _LIBRARY_OPEN: True},),
    )


def library_if_open() -> None:
    if st.session_state.get(_LIBRARY_OPEN):
        _library()


def _search_box(what: str) -> str:
    return st.text_input(
        f"Search the {what}",
        placeholder="Search by name, topic or author",
        label_visibility="collapsed",
        icon=":material/search:",
        live=True,
    )


def _close_library() -> None:
    st.session_state[_LIBRARY_OPEN] = False


@st.dialog("Library of published models", width="medium", on_dismiss=_close_library)
def _library() -> None:
    words = _search_box("library")
    if missing := missing_library():
        notice(missing, "warning")
    messages = st.container()
    found = search_library(words)
    with st.container(height=420, border=False, gap="xsmall"):
        chosen = [entry.name for entry in found if _library_row(entry)]
        if not found:
            notice("No model matches all of these words.")
    show(
        "A network has published numbers. A DAG is a graph only, so it gets random probabilities.",
        css="muted",
    )
    if chosen:
        try:
            with messages, st.spinner("Opening…"):
                workspace().load_example(chosen[0])
        except InputError as error:
            with messages:
                return notice(str(error), "error")
        _close_library()
        st.rerun()
    return None


def _library_row(entry: LibraryEntry) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button(entry.name, key=f"library-{entry.name}", width=150)
        size = f"{entry.kind}, {entry.nodes:,} variables, {entry.edges:,} edges"
        show(tag("b", entry.topic), f" · {size}", tag("div", entry.source, css="muted"))
    return clicked
