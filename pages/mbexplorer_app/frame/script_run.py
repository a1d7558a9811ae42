"""What begins and ends every run of the script, and how an edit reruns only a part of a page."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from threading import Lock

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.wording import counted
from mbexplorer_app import components
from mbexplorer_app.server import sessions
from mbexplorer_app.state import browser_storage
from mbexplorer_app.state.browser_storage import storage
from mbexplorer_app.state.workspace import Notice, workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import canvas, controls, nearby, uploader

# Python runs one thread at a time anyway, and brief runs end sooner if they do not interleave.
_turn = Lock()


@dataclass
class _Run:
    """A run of the whole page. `helpers` holds the components that show nothing."""

    helpers: DeltaGenerator
    has_part: bool = False
    is_over: bool = False


def receive() -> None:
    controls.catch_up()
    uploader.receive()
    browser_storage.receive()
    canvas.receive_edits()
    nearby.receive()


@contextmanager
def whole_page() -> Iterator[None]:
    run = st.session_state["script-run"] = _Run(st.container(key="helpers"))
    with run.helpers:
        components.preload()
        sessions.attend()
        browser_storage.begin_run()
        if sessions.register and not workspace().restored:
            browser_storage.wait_for_the_browser()
    try:
        with _keeping(run, lambda: not run.has_part):
            yield
        with run.helpers:
            controls.confirm_typing()
    finally:
        run.is_over = True


def part(draw: Callable[[], None], surroundings: Callable[[], object]) -> None:
    """Draws a part of the page that an edit reruns alone, which takes a fraction of the time.

    `surroundings` gives all that the rest of the page shows of the workspace. When that changes,
    the whole page reruns. It gives None to have every edit rerun the whole page, as it must if
    the part may take long: a widget in a Streamlit fragment cannot interrupt a run.
    """
    run: _Run = st.session_state["script-run"]

    def around() -> object:
        shown = surroundings()
        return None if shown is None else (shown, _notices_shown())

    if (drawn := around()) is None:
        with st.container():  # as a fragment has, so that the browser keeps the canvas as it is
            return draw()

    @st.fragment
    def alone() -> None:
        if run.is_over:
            receive()
            if around() != drawn:
                st.rerun()
        with _turn, _keeping(run):
            draw()

    run.has_part = True
    return alone()


@contextmanager
def _keeping(run: _Run, is_due: Callable[[], bool] = lambda: True) -> Iterator[None]:
    """Sends the work to the browser's storage. A fault must not cost the edit that led to it."""

    def keep() -> None:
        if is_due():
            with run.helpers:
                browser_storage.send()

    try:
        yield
    except Exception:
        keep()
        raise
    keep()


def show_notices(page: str) -> None:
    work = workspace()
    work.notices = [each for each in work.notices if each.page in (None, page)]
    with st.container(key="notices", gap="xsmall"):
        if waiting := storage().waiting:
            notice(
                f"The browser's storage is full or switched off, so {counted(waiting, 'model')}"
                " will be lost when this tab closes. Delete one from the Shelf to make room, or"
                " save the project under Save and share.",
                "warning",
            )
        for number, each in enumerate(work.notices):
            each.page = page
            with st.container(horizontal=True, vertical_alignment="center", wrap=False):
                notice(each.text, each.kind)
                st.button(
                    "Dismiss",
                    key=f"dismiss-{number}",
                    type="tertiary",
                    on_click=partial(_dismiss, each),
                )
        if work.current.notes:
            with st.container(horizontal=True, vertical_alignment="center", key="reader-notes"):
                notice(" ".join(work.current.notes), "warning")
                st.button("Dismiss", key="dismiss-notes", on_click=work.dismiss_notes)


def _notices_shown() -> object:
    """Changes whenever `show` would draw something else."""
    work = workspace()
    return storage().waiting, [each.text for each in work.notices], work.current.notes


def _dismiss(dismissed: Notice) -> None:
    work = workspace()
    work.notices = [each for each in work.notices if each is not dismissed]
