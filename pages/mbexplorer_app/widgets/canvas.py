"""The drawing canvas: applies the edits that it sends, and sends it the picture."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import streamlit as st

from mbexplorer.api.editing import Edit, edited
from mbexplorer.api.projects import Project
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer.render.layout import tidy_layout
from mbexplorer.render.picture import Picture
from mbexplorer_app import components
from mbexplorer_app.server import preview
from mbexplorer_app.state import editing
from mbexplorer_app.state.workspace import CHOSEN_NODE, Workspace, workspace
from mbexplorer_app.widgets.node_clicks import receive_click


@dataclass
class _Inbox:
    """The number of the last edit applied, by the mount of the canvas that sent it."""

    acknowledged: dict[str, int] = field(default_factory=dict)
    refusal: str = ""
    # A refusal is shown until the model changes or another node is chosen.
    refused_at: Model | None = None
    # That of the page that last showed the canvas.
    on_click: Callable[[str], None] = receive_click


def _inbox() -> _Inbox:
    inbox: _Inbox = st.session_state.setdefault("canvas-inbox", _Inbox())
    return inbox


def receive_edits() -> None:
    """Runs on every page, so that an edit made just before a page switch still arrives."""
    work, inbox, message = workspace(), _inbox(), components.message("editor")
    if message.get("session") != work.session:
        return
    done = inbox.acknowledged.get(message["mount"], 0)
    fresh = [edit for edit in message["edits"] if edit["number"] > done]
    for edit in fresh:
        inbox.acknowledged = {message["mount"]: edit["number"]}
        try:
            _apply(work, edit)
        except InputError as error:
            inbox.refusal, inbox.refused_at = str(error), work.model
        else:
            if edit.get("name") or edit["op"] == "weigh":
                inbox.refused_at = None


def chosen_node() -> str | None:
    name = workspace().settings.get(CHOSEN_NODE)
    return name if isinstance(name, str) else None


def show(
    picture: Picture,
    click_hint: str = "",
    drawing: preview.Drawing | None = None,
    on_click: Callable[[str], None] = receive_click,
) -> None:
    """With a `click_hint`, a click on a node goes to `on_click`, and starts no edge.

    With a `drawing`, the canvas shows an edit's highlights without waiting for the page.
    """
    work, inbox, node = workspace(), _inbox(), chosen_node()
    inbox.on_click = on_click
    base = preview.Base(work.model, node, inbox.acknowledged, drawing) if drawing else None
    data = {
        "picture": picture,
        "epoch": work.current.epoch,
        "session": work.session,
        "acknowledged": inbox.acknowledged,
        "refusal": inbox.refusal if inbox.refused_at is work.model else "",
        "note": editing.note(),
        "canUndo": bool(work.past),
        "canRedo": bool(work.undone),
        "picking": click_hint,
        "chosen": node,
        "preview": base and preview.offer(base),
    }
    components.mount("editor", data, "editor/editor")


def _apply(work: Workspace, edit: Edit) -> None:
    model = work.model
    match edit:
        case {"op": "move" | "rename"}:  # no table changes, so there is nothing to note
            work.edit(edited(model, edit))
        case {"op": "tidy"}:
            work.edit(replace(model, positions=tidy_layout(model.graph)), refit=True)
        case {"op": "blank"}:
            work.load(Project(Model(Graph.of())))
        case {"op": "undo"}:
            work.undo()
        case {"op": "redo"}:
            work.redo()
        case {"op": "select", "name": None}:
            work.settings.pop(CHOSEN_NODE, None)
        case {"op": "select", "name": name}:
            work.settings[CHOSEN_NODE] = name
        case {"op": "pick", "name": name}:
            _inbox().on_click(name)
        case _:
            editing.apply(edited(model, edit))
