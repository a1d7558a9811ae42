"""What several panels show: cards, checks, formulas, and lists of buttons."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import streamlit as st

from mbexplorer import limits
from mbexplorer.api.graphs import Boundaries, Formula
from mbexplorer.explain.boundaries import idle_clause, selection_note
from mbexplorer.explain.formula import (
    spare_note,
    spell_identity,
)
from mbexplorer.graph.mixed import Named, as_names
from mbexplorer.render.styles import Style
from mbexplorer.wording import shown_names
from mbexplorer_app import components
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.text import Html, notice, tag

TERMS = {
    "OMB": "Observational Markov boundary",
    "IMB": "Interventional Markov boundary",
    "CMB": "Causal Markov boundary",
}
_NOT_SEARCHED = (
    "The CMBs were not searched: the IMB has more than"
    f" {limits.SEARCH_COVARIATES} covariates, which is the limit for a search of its subsets."
)


def not_searched(boundaries: Boundaries) -> str:
    return _NOT_SEARCHED + " At least one exists." * (not boundaries.graph.selected)


def card(style: Style, *content: str | None, title: str = "", dimmed: bool = False) -> Html:
    """A box in a boundary's color and dash."""
    line = "solid" if not style.dash else "dashed" if style.dash[0] > 5 else "dotted"
    heading = tag(
        "h4",
        tag("i", style=f"border-style:{line}"),
        style.label,
        tag("small", title or TERMS.get(style.label)),
    )
    return tag(
        "section",
        heading,
        *content,
        css="card" + " dimmed" * dimmed,
        style=f"--mark:{style.color}",
        **{"aria-label": style.label},
    )


def chips(names: Iterable[str]) -> Html:
    return tag("div", *(part for name in names for part in (tag("b", name), " ")), css="chips")


def check(holds: bool | None, title: str, *detail: str) -> Html:
    symbol, kind = {True: ("✓", "holds"), False: ("✗", "fails"), None: ("–", "moot")}[holds]
    return tag(
        "p", tag("i", symbol), tag("span", tag("b", title), " ", *detail), css=f"check {kind}"
    )


def formula(x: Named, y: str, conditions: tuple[str, ...], expression: Formula) -> None:
    """Shows that P(y | do(x), conditions) equals the expression."""
    text, is_latex = spell_identity(x, y, conditions, expression)
    (st.latex if is_latex else st.text)(text)
    if note := spare_note(expression, (*as_names(x), y, *conditions)):
        st.html(tag("p", note, css="muted"))


def assumption_notices(boundaries: Boundaries) -> None:
    is_one = len(boundaries.treatments) == 1
    if note := selection_note(boundaries):
        notice(note)
    if idle := idle_clause(boundaries):
        them, they_are = (
            ("it", "It is") if len(boundaries.idle_treatments) == 1 else ("them", "They are")
        )
        notice(
            f"{idle}, so setting {them} changes nothing{'' if is_one else ' more'}. {they_are}"
            " listed in each set only because every prediction is made given the"
            f" treatment{'' if is_one else 's'}.",
            "warning",
        )
    if later := boundaries.post_treatment:
        notice(
            f"Post-treatment: {shown_names(later, 4)}. An effect of {'the' if is_one else 'a'}"
            " treatment or the outcome may not enter these sets, though a formula may use it."
        )


_STORED = ("tried", "control", "instrument", "claim", "held")


@dataclass(frozen=True)
class Option:
    """`stores` has the settings that a click sets. Only a row shows its `detail`."""

    text: str
    stores: Mapping[str, Any]
    chosen: bool = False
    style: Style | None = None
    detail: str = ""


@dataclass(frozen=True)
class Section:
    """`meaning` is the title's tooltip, and `note` follows the options."""

    title: str
    meaning: str
    options: Sequence[Option]
    note: str | None = None
    in_rows: bool = False


def show_options(sections: Iterable[Section]) -> None:
    components.mount("options", {"sections": list(sections)}, "options/options")


def receive_option(sent: dict[str, Any]) -> None:
    stores = sent.get("stores", {})
    for name in _STORED:
        if name in stores:
            getattr(BoundariesSettings, name).store(stores[name])
