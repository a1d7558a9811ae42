"""Mounts the browser components of assets/components, and reads their messages."""

import json
import re
from functools import cache
from hashlib import sha256
from typing import Any

import streamlit as st
from streamlit.components.v1 import declare_component

from mbexplorer.assets import COMPONENTS, styles, vis_network_file

_UNSEEN = ("storage", "session", "typing")


def preload() -> None:
    """Has the browser fetch what the first picture needs, while the run waits for its storage.

    It gets vis-network as a file, which it then keeps between visits.
    """
    script = f"""export default () => {{
      if (window.vis) return;
      const add = (tag, fields) =>
        document.head.append(Object.assign(document.createElement(tag), fields));
      for (const href of {json.dumps(_module_addresses("storage", "editor"))})
        add("link", {{ rel: "modulepreload", href }});
      const onload = () => window.dispatchEvent(new Event("vis-ready"));
      add("script", {{ src: {json.dumps(_vis_network_address())}, onload }});
    }};"""
    st.components.v2.component("vis-network", js=script)(key="vis-network")


@cache
def _module_addresses(*names: str) -> list[str]:
    """Of these components and all that they import. A browser would find them level by level."""
    folder = COMPONENTS.resolve()
    files = [folder / name / f"{name}.js" for name in names]
    for file in files:
        for imported in re.findall(r'from "(\.[^"]+)"', file.read_text(encoding="utf-8")):
            if (found := (file.parent / imported).resolve()) not in files:
                files.append(found)
    return [f"component/{_served_folder()}/{f.relative_to(folder).as_posix()}" for f in files]


@cache
def _vis_network_address() -> str:
    file = vis_network_file()
    return f"component/{declare_component(file.parent.name, file.parent).name}/{file.name}"


@cache
def _served_folder() -> str:
    """Has Streamlit serve assets/components, as it does a first-generation component's files.

    The name holds a digest, so that no browser keeps using a module after an upgrade.
    """
    sources = (path.read_bytes() for path in sorted(COMPONENTS.rglob("*.js")))
    return declare_component(sha256(b"".join(sources)).hexdigest()[:12], COMPONENTS).name


def _entry(name: str) -> str:
    """A module that hands over to the component's own, which the browser fetches by address."""
    address = json.dumps(f"component/{_served_folder()}/{name}/{name}.js")
    # Streamlit would take a single line for the name of a file.
    return (
        f"const loaded = await import(new URL({address}, document.baseURI));\n"
        "export default loaded.default;"
    )


def mount(name: str, data: dict[str, Any], *stylesheets: str, key: str | None = None) -> None:
    """Dataclasses in `data` arrive as objects."""
    css = styles("shared/base", *stylesheets) if name not in _UNSEEN else None
    component = st.components.v2.component(name, js=_entry(name), css=css)
    # Streamlit would search a dictionary for DataFrames, and import pandas to look at a string.
    sent = [as_json(data)]
    key = key or name
    component(key=key, data=sent, on_message_change=lambda: None, on_nearby_change=lambda: None)


def as_json(data: object) -> str:
    return json.dumps(data, default=vars, separators=(",", ":"))


def message(name: str, channel: str = "message") -> dict[str, Any]:
    """The component's latest message. It can be read before the component is mounted."""
    sent = st.session_state.get(name, {}).get(channel)
    return dict(sent) if sent else {}


def news(name: str, channel: str = "message") -> dict[str, Any]:
    """The latest message if it has not been read before, so that it cannot undo a newer change."""
    sent, read = message(name, channel), f"{name}-{channel}-read"
    if sent == st.session_state.get(read):
        return {}
    st.session_state[read] = sent
    return sent
