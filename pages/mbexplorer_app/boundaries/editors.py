"""The two editors below the canvas, which need no mouse: dagitty text, and a form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import streamlit as st

from mbexplorer.api.editing import (
    NODE_ROLES,
    AmbiguousMatrixError,
    Edit,
    TypedModel,
    edited,
    model_text,
    typed_model,
)
from mbexplorer.api.projects import Project
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import edge_keys, edge_text
from mbexplorer.model.model import Model
from mbexplorer.wording import in_reading_order
from mbexplorer_app.frame.model_bar import ask_about_matrix
from mbexplorer_app.state import editing
from mbexplorer_app.state.workspace import TRIED, ShelfLabel, workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls


@dataclass(frozen=True)
class _Draft:
    """What the user typed. Right or wrong, it stays until the graph is changed elsewhere."""

    text: str
    stands_for: str
    error: str | None
    notes: tuple[str, ...]
    question: AmbiguousMatrixError | None


def text_editor() -> None:
    current = model_text(workspace().model)
    draft: _Draft | None = st.session_state.get("text-draft")
    if draft and draft.stands_for != current:
        draft = st.session_state["text-draft"] = None
    shown = draft.text if draft else current
    st.text_area(
        "The graph in dagitty's syntax. Leaving the box, or Ctrl+Enter, applies a change.",
        shown,
        height=260,
        **controls.bound("model-text", shown, apply_text),
    )
    if draft and draft.notes:
        notice(" ".join(draft.notes), "warning")
    if draft and draft.question:
        ask_about_matrix("text-causes", draft.question, partial(apply_text, draft.text))
    elif draft and draft.error:
        notice(f"{draft.error} The model is unchanged.", "error")
    elif draft and (note := editing.note()):
        notice(note)


def apply_text(text: str) -> None:
    work, error, asked = workspace(), None, None
    notes: tuple[str, ...] = ()
    try:
        typed = typed_model(work.model, text)
        if typed.is_another:
            note = f"This was read as another model. {_whereabouts()}"
            work.load(Project(typed.model), ShelfLabel(name="Pasted model", own=True))
            editing.apply(work.model, note=note)
        else:
            _edit(typed)
        notes = typed.notes
    except AmbiguousMatrixError as question:
        asked = question
    except InputError as refusal:
        error = str(refusal)
    st.session_state["text-draft"] = _Draft(text, model_text(work.model), error, notes, asked)


def _edit(typed: TypedModel) -> None:
    work = workspace()
    # A pasted graph may share most of its names with the model, and must not take its place.
    apart = work.snapshot.belongs_on_shelf and not typed.is_small
    note = f"{typed.note} {_whereabouts()}".strip() if apart else typed.note
    editing.apply(typed.model, note=note, refit=typed.needs_refit, apart=apart)
    if typed.adjusted:
        work.settings[TRIED] = sorted(typed.adjusted)


def _whereabouts() -> str:
    old = workspace().snapshot
    if old.belongs_on_shelf:
        return f"“{old.name}” stays on the shelf as it was."
    return f"Undo brings back “{old.name}”."


_ARROWS = {"→ causes": False, "↔ shares a hidden cause with": True}


def _variable(model: Model, label: str = "Variable") -> str:
    key = f"form-{label}"
    return st.selectbox(label, controls.name_options(key, model.graph.nodes), key=key) or ""


def _add_variable(_: Model) -> Edit:
    return {"op": "add", "name": st.text_input("Name").strip()}


def _rename(model: Model) -> Edit:
    return {"op": "rename", "name": _variable(model), "to": st.text_input("New name").strip()}


def _move(model: Model) -> Edit:
    name = _variable(model)
    right, down = (st.number_input(label, -1e4, 1e4, 0.0, 0.5) for label in ("Right by", "Down by"))
    x, y = model.positions.get(name, (0, 0))
    return {"op": "move", "name": name, "at": (x + right, y + down)}


def _remove_variable(model: Model) -> Edit:
    return {"op": "remove", "name": _variable(model)}


def _add_edge(model: Model) -> Edit:
    a, arrow, b = _variable(model, "From"), st.selectbox("Edge", _ARROWS), _variable(model, "To")
    return {"op": "join", "start": a, "end": b, "bidirected": _ARROWS[arrow]}


def _edge(model: Model) -> Edit:
    """The part of an edit that names an edge. It is empty if the graph has none."""
    edges = {edge_text(edge): edge for edge in edge_keys(model.graph)}
    edge = edges.get(st.selectbox("Edge", in_reading_order(edges)) or "", ())
    return dict(zip(("start", "end", "bidirected"), edge, strict=False))


def _remove_edge(model: Model) -> Edit:
    return {"op": "unjoin", **edge} if (edge := _edge(model)) else {}


def _set_coefficient(model: Model) -> Edit:
    edge, text = _edge(model), st.text_input("Coefficient")
    return {"op": "weigh", **edge, "text": text} if edge else {}


def _toggle_role(model: Model) -> Edit:
    return {"op": "role", "name": _variable(model), "role": st.selectbox("Role", NODE_ROLES)}


_FORMS: dict[str, Callable[[Model], Edit]] = {
    "Add a variable": _add_variable,
    "Add an edge": _add_edge,
    "Set a coefficient": _set_coefficient,
    "Give or take away a role": _toggle_role,
    "Rename a variable": _rename,
    "Move a variable": _move,
    "Delete a variable": _remove_variable,
    "Delete an edge": _remove_edge,
}


def form_editor() -> None:
    work = workspace()
    offered = [a for a in _FORMS if work.model.is_linear or _FORMS[a] is not _set_coefficient]
    action = st.selectbox("Edit", offered, key="form-action")
    with st.form("edit", border=False):
        with st.container(horizontal=True):
            edit = _FORMS[action](work.model)
        submitted = st.form_submit_button("Apply")
    if submitted:
        try:
            model = edited(work.model, edit) if edit else work.model
            note = "" if _FORMS[action] is _rename else None  # No table changes, only its labels.
            editing.apply(model, note=note, refit=_FORMS[action] in (_add_variable, _move))
            st.rerun()
        except InputError as error:
            notice(str(error), "error")
