"""Chooses the page, and draws it with what all pages have in common.

A cold link to a page runs that page's file and not app.py, so each of those files ends up here.
"""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from types import ModuleType
from typing import NoReturn

import streamlit as st

from mbexplorer.assets import ASSETS, COMPONENTS, styles
from mbexplorer.errors import InputError
from mbexplorer_app.frame import kinds, opened_class, script_run
from mbexplorer_app.server import addresses
from mbexplorer_app.server.background import Halted
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.state.workspace import CHOSEN_NODE, workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls

# The address of each page is the name of its file.
TITLES = {
    "boundaries": "Boundaries",
    "model": "Model",
    "data": "Data",
    "traces": "Traces",
    "findimb": "FindIMB",
    "experiments": "Experiments",
    "lessons": "Lessons",
}
HOME = "boundaries"
# How much the switch enlarges the type, as in presentation.css.
_LARGE = 19 / 15


def run() -> None:
    icon = str(ASSETS / "icon.svg")
    st.set_page_config("Markov Boundary Explorer", icon, layout="wide")
    st.logo(str(ASSETS / "logo.svg"), size="large")
    page = st.navigation(_pages(), position="top")
    st.session_state[addresses.OPEN_PAGE] = page.url_path
    show(page.run, page.title)


def show(page: Callable[[], None], title: str = "") -> None:
    """Draws a page, with what all pages have in common."""
    st.html(f"<style>{styles('page/page', 'page/phone')}</style>")
    script_run.receive()
    if st.session_state.setdefault("last-page", title) != title:
        st.session_state["last-page"] = title
        workspace().settings.pop(CHOSEN_NODE, None)  # or the next click would draw an edge from it
    _large_type_switch()
    with script_run.whole_page():
        script_run.show_notices(title)
        try:
            with suppress(Halted), kinds.needing_levels("page"):
                (opened_class.render if opened_class.covers(title) else page)()
        except InputError as error:
            notice(str(error), "error")


def switch_to(name: str, **address: str) -> NoReturn:
    page = next(page for page in _pages() if page.title == TITLES[name])
    st.switch_page(page, query_params=address)


def open_tab(tab: str) -> NoReturn:
    """Goes to a tab of the Data page."""
    workspace().settings["data.tab"] = tab
    switch_to("data")


def _pages() -> list[st.Page]:
    # Streamlit gives the default page no address but the root. So when the home page is asked
    # for by its name, a hidden twin is the default instead.
    by_name = (st.context.url or "").rstrip("/").endswith(f"/{HOME}")
    pages = [
        st.Page(
            partial(render, name), title=title, url_path=name, default=name == HOME and not by_name
        )
        for name, title in TITLES.items()
    ]
    if by_name:
        pages.append(
            st.Page(partial(render, HOME), title=TITLES[HOME], default=True, visibility="hidden")
        )
    return pages


def page_of(name: str) -> ModuleType:
    """Imported on use, so that the first picture does not wait for the other pages."""
    return import_module(f"mbexplorer_app.{name}.page")


def render(name: str) -> None:
    page_of(name).render()


def _is_large_type() -> bool:
    return kept("large-type") is True


def type_scale() -> float:
    """For text that no style sheet reaches, such as a Plotly chart's."""
    return _LARGE if _is_large_type() else 1


def _large_type_switch() -> None:
    """Not a setting, or a lecturer's links would give the students large type too."""
    with st.container(key="presentation", width="content"):
        is_on = _is_large_type()
        remember = partial(tab_memory().keep, "large-type", lasting=True)
        st.toggle("Large type", is_on, **controls.bound("type-switch", is_on, remember))
        if is_on:
            st.html(COMPONENTS / "page" / "presentation.css")
