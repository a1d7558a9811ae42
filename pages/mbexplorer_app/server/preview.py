"""Tells the canvas what its edits will look like, well before Streamlit has rerun the page.

A preview changes nothing. The same edits also go to the script, which alone applies them.
"""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from secrets import token_urlsafe
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response

from mbexplorer.api.editing import edited
from mbexplorer.errors import InputError
from mbexplorer.model.model import Model
from mbexplorer.render.picture import Picture
from mbexplorer_app import components
from mbexplorer_app.server.addresses import address

# Previews run on the server's event loop, where every page waits for them.
_MOST_EDITS, _MOST_BYTES = 8, 8000

# The picture that the page would draw if no node were selected, or None if that may take long.
Drawing = Callable[[Model], Picture | None]


@dataclass(frozen=True)
class Base:
    """What the canvas was last sent."""

    model: Model
    selected: str | None
    acknowledged: Mapping[str, int]
    draw: Drawing

    def after(self, message: Mapping[str, Any]) -> Picture | None:
        model, selected = self.model, self.selected
        if len(message["edits"]) > _MOST_EDITS:
            return None
        for edit in message["edits"]:
            if edit["number"] <= self.acknowledged.get(message["mount"], 0):
                continue
            if edit["op"] == "select":
                selected = edit["name"]
            else:
                model = edited(model, edit)
        return self.draw(model) if selected is None else None


# A base ends with the session that holds it.
_bases: WeakValueDictionary[str, Base] = WeakValueDictionary()


def offer(base: Base) -> str:
    """The address at which this session's canvas may ask."""
    token = st.session_state.setdefault("preview-token", token_urlsafe())
    st.session_state["preview-base"] = _bases[token] = base
    return address("preview", token)


async def respond(request: Request) -> Response:
    base, picture = _bases.get(request.path_params["token"]), None
    if base and 0 < int(request.headers.get("content-length", 0)) <= _MOST_BYTES:
        with suppress(InputError):  # the script will say why
            picture = base.after(await request.json())
    headers = {"Content-Encoding": "identity"}
    return Response(components.as_json(picture), 200, headers, "application/json")
