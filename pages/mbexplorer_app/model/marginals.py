"""Exact marginals as observed, beside those under an intervention on the treatments."""

import streamlit as st

from mbexplorer.api.distributions import (
    EmptySelectionError,
    UnfittedError,
    listing_order,
    marginal,
    selection_text,
    setting_text,
)
from mbexplorer.errors import LimitError
from mbexplorer.explain.provenance import numbers_note
from mbexplorer.graph.mixed import Variable
from mbexplorer.model.model import Model, fingerprint
from mbexplorer.render import styles
from mbexplorer.wording import do_text, listing
from mbexplorer_app.model.settings import ModelSettings
from mbexplorer_app.state import cache
from mbexplorer_app.text import Html, breakable, notice, show, table, tag

_PAGE = 12


_marginal = cache.shared()(marginal)


def render(model: Model, first: Variable) -> None:
    x, key, names = model.treatments, fingerprint(model), listing_order(model, first)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        setting = tuple(_ask_level(model, place) for place in range(len(x)))
        starts = range(0, len(names), _PAGE)
        start = 0
        if len(starts) > 1:
            titles = {i: f"{i + 1} to {min(i + _PAGE, len(names))}" for i in starts}
            start = ModelSettings.first_marginal.among(titles).select("Variables", width=130)
    rows: list[list[str | Html]] = []
    with st.spinner("Computing exact marginals…"):
        for name in names[start : start + _PAGE]:
            try:
                found = _marginal((key, name, x, setting), model, name, setting)
            except LimitError:
                rows.append([name, "", "too large for exact inference"])
                continue
            except UnfittedError:
                rows.append([name, "", "needs numbers that were not fitted"])
                continue
            except EmptySelectionError as error:
                return notice(str(error), "warning")
            for i, value in enumerate(model.levels_of(name)):
                cells: list[str | Html] = [
                    tag("b", "" if i else breakable(name)),
                    value,
                    _meter(found.observed[i], styles.OMB.color),
                ]
                if found.intervened:
                    cells.append(_meter(found.intervened[i], styles.IMB.color))
                elif x:
                    cells.append("needs more bins")
                rows.append(cells)
    doing = [f"do({setting_text(x, setting)})"] * bool(x)
    show(table(["Variable", "Level", "Observed", *doing], rows, "marginals"))
    if label := numbers_note(model):
        show(label, css="muted")
    if model.selected:
        whole = f" The column for {do_text(x)} is that of the whole population." * bool(x)
        show(f"Only rows with {selection_text(model)} are observed.{whole}", css="muted")
    elif x:
        changed = f"{x[0]} and its" if len(x) == 1 else "them and their"
        show(
            f"Setting {listing(x)} changes only {changed} effects; the other marginals stay.",
            css="muted",
        )
    else:
        notice("Choose a treatment to compare these with an intervention.")
    return None


def _ask_level(model: Model, place: int) -> str:
    name = model.treatments[place]
    levels = model.levels_of(name)
    choice = ModelSettings.treatment_level.numbered(place).among(levels, levels[-1])
    if model.treatment:
        return choice.select("Exact marginals, with the treatment set to")
    return choice.select(
        "Exact marginals, with" if place == 0 else "and",
        format_func=lambda level: f"{name} = {level}",
    )


def _meter(p: float, color: str) -> Html:
    bar = tag("span", css="meter", style=f"--mark:{color};--share:{100 * p:.1f}%")
    return tag("span", bar, f"{p:.3f}", style="white-space:nowrap")
