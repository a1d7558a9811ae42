"""A visit to the app without a browser, in which a table can be uploaded and its plan edited."""

import re
import sys
from html import unescape
from pathlib import Path

from streamlit.testing.v1 import AppTest

from mbexplorer.api.links import LINK_FRAGMENT, unpack
from mbexplorer_app import components
from mbexplorer_app.state.workspace import ShelfLabel, Version, Workspace

STORED = Path(__file__).parents[1] / "stored"


def script():
    import streamlit as st

    from mbexplorer_app.frame import navigation
    from mbexplorer_app.tables import shared, uploads

    state = st.session_state
    if content := state.pop("file", None):
        uploads.hold(shared.UPLOAD, "days.csv", content)
    for name, edit in state.pop("edits", {}).items():
        shared.of_upload().columns.change(name, **edit)
    state.update(state.pop("menus", {}))
    navigation.show(lambda: navigation.render(state["page"]))


class Visit:
    def __init__(self, model, monkeypatch):
        # AppTest leaves its script as __main__, which processes that later tests spawn would run.
        monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
        monkeypatch.setattr(
            components, "mount", lambda n, data, *_, **__: self.mounted.update({n: data})
        )
        self.work = Workspace(Version(model, None), restored=True)
        self.app = AppTest.from_function(script, default_timeout=120)
        self.app.session_state["workspace"] = self.work
        self.mounted = {}

    def show(self, page, settings=None, table=None, **state):
        self.work.settings |= settings or {}
        if table is not None:
            state["file"] = table.to_csv(index=False).encode()
        for key, value in {"page": page, **state}.items():
            self.app.session_state[key] = value
        return self.after(self.app)

    def after(self, changed):
        """The page's text, once the change has been run."""
        self.mounted.clear()
        assert not changed.run().exception, self.app.exception[0].stack_trace
        html = " ".join(each.proto.body for each in self.app.get("html"))
        return " ".join(unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", html)).split())

    def follow(self, name):
        page, _, packed = (STORED / f"link-1-{name}.txt").read_text().partition(LINK_FRAGMENT)
        self.work.resume(unpack(packed.strip()), ShelfLabel())
        return self.show(page or "boundaries")
