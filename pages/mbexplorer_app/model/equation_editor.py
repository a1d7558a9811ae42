"""A linear model's equations: one to edit, and all of them with what they imply."""

from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.distributions import Moments, listing_order, moments
from mbexplorer.api.editing import Edit, edited
from mbexplorer.errors import InputError
from mbexplorer.explain.formula import equation_text
from mbexplorer.explain.provenance import numbers_note
from mbexplorer.graph.mixed import Variable, arrowhead_ends, edge_keys, edge_text, label
from mbexplorer.model.model import Model
from mbexplorer.wording import counted, number_text
from mbexplorer_app.state import editing
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice, show, table, tag
from mbexplorer_app.widgets import controls

_REFUSAL = "equation-refusal"
_WIDTH = 170


def render(model: Model, variable: Variable, row: DeltaGenerator) -> None:
    """It takes the `row` of menus as the table editor does, and adds none to it."""
    name, equations = label(variable), model.numbers.equations
    show(equation_text(model.graph, equations, name), css="answer")
    with st.container(horizontal=True):
        edges = (edge for edge in edge_keys(model.graph) if name in arrowhead_ends(edge))
        for number, edge in enumerate(edges, 1):
            kind = "Covariance" if edge[2] else "Coefficient"
            _field(
                f"{kind} of {edge_text(edge)}",
                repr(edge),
                equations.coefficients.get(edge),
                {"op": "weigh", "start": edge[0], "end": edge[1], "bidirected": edge[2]},
                f"{kind} {number}",
            )
    with st.container(horizontal=True):
        variance, intercept = equations.variances.get(name), equations.intercepts.get(name, 0.0)
        _field("Noise variance", f"noise {name}", variance, {"op": "variance", "name": name})
        if not (model.is_fitted and name in model.equations.made_up):
            _field("Intercept", f"intercept {name}", intercept, {"op": "intercept", "name": name})
    # The field goes back to its old number, so the refusal is told once.
    if refusal := st.session_state.pop(_REFUSAL, None):
        notice(f"{refusal} The model is unchanged.", "error")
    elif note := editing.note():
        notice(note)
    cases = equations.cases.get(name)
    show(
        f"Fitted to {counted(cases, 'case')}. " if cases else "",
        "A number that is left empty is unknown, and no result uses it."
        if model.is_fitted
        else f"With no noise variance, {name} gets the noise that makes its own variance 1.",
        " Coefficients can also be edited on the edges, on the Boundaries page.",
        css="muted",
    )


def summary(model: Model, first: Variable) -> None:
    if fault := model.numbers.impossibility:
        return notice(fault, "warning")
    x = model.treatments
    columns = ["Mean", "Variance", "Noise variance", *(f"Effect of {name}" for name in x)]

    def cells(found: Moments | None) -> list[str]:
        values = [found.mean, found.variance, found.noise_variance, *found.effects] if found else []
        return [*map(number_text, values), *["?"] * (len(columns) - len(values))]

    by_name = moments(model, listing_order(model, first))
    rows = ([tag("b", name), *cells(found)] for name, found in by_name.items())
    show(table(["Variable", *columns], rows, "marginals"))
    show(
        numbers_note(model) or "These are exact, for the whole population.",
        f" An effect is how far the mean moves when {model.treatment or 'that treatment'} is set"
        f" one unit higher{', and the others are held' * (len(x) > 1)}." * bool(x),
        css="muted",
    )
    return None


def _field(title: str, name: str, value: float | None, edit: Edit, plain: str = "") -> None:
    """A `title` with the user's names needs a `plain` one too, as a widget's label is Markdown."""
    text = "" if value is None else f"{value:.10g}"
    with st.container(width=_WIDTH, gap=None):
        show(title, css="muted")
        st.text_input(
            plain or title,
            text,
            label_visibility="collapsed",
            placeholder="unknown" if workspace().model.is_fitted else "automatic",
            **controls.bound(f"equation-{name.encode().hex()}", text, partial(_apply, edit)),
        )


def _apply(edit: Edit, text: str) -> None:
    model = workspace().model
    try:
        editing.apply(edited(model, {**edit, "text": text}))
    except InputError as error:
        st.session_state[_REFUSAL] = str(error)
