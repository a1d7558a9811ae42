"""Text that may hold the user's names. It goes to the page as escaped HTML, never as Markdown."""

from collections.abc import Iterable
from html import escape
from typing import Literal

import streamlit as st

from mbexplorer.explain.provenance import simulation_note
from mbexplorer.model.model import Model
from mbexplorer.render.labels import words_of


class Html(str):
    """Markup that `tag` made. Any other string is escaped when it is put inside a tag."""


def tag(name: str, *children: str | None, **attributes: str) -> Html:
    """`css` stands for the class attribute."""
    listed = "".join(
        f' {"class" if key == "css" else key}="{escape(value)}"'
        for key, value in attributes.items()
    )
    inside = "".join(c if isinstance(c, Html) else escape(c) for c in children if c)
    return Html(f"<{name}{listed}>{inside}</{name}>")


def breakable(name: str) -> Html:
    """A name that a narrow column may wrap where a node's label would."""
    return Html("<wbr>".join(map(escape, words_of(name))))


def show(*children: str | None, css: str = "") -> None:
    st.html(tag("div", *children, css=css))


def notice(text: str, kind: Literal["info", "warning", "error"] = "info") -> None:
    st.html(tag("p", text, css=f"notice {kind}", role="alert" if kind == "error" else "note"))


def table(header: Iterable[str], rows: Iterable[Iterable[str]], css: str = "") -> Html:
    head = tag("thead", tag("tr", *(tag("th", cell) for cell in header)))
    body = tag("tbody", *(tag("tr", *(tag("td", cell) for cell in row)) for row in rows))
    return tag("div", tag("table", head, body), css=f"plain-table {css}")


def show_simulation_note(model: Model) -> None:
    if text := simulation_note(model):
        show(text, css="muted")
