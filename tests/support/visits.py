"""A visit to the app without a browser. It stands in for the components, and sends as they do."""

import re
from html import unescape
from itertools import count
from pathlib import Path

import streamlit as st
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
    state.update(state.pop("menus", {}) | state["open"])
    navigation.show(lambda: navigation.render(state["page"]))


def switch_page(page, **_):
    st.session_state["page"] = page.title.lower()
    st.rerun()


def labeled(widgets, label):
    [found] = [each for each in widgets if each.label == label]
    return found


class Visit:
    """`text` is the page's own text, and `mounted` has the data of each component on it."""

    def __init__(self, model, monkeypatch):
        self.text, self.mounted, self.downloads, self._numbers = "", {}, {}, count(1)
        monkeypatch.setattr(
            components, "mount", lambda n, data, *_, **__: self.mounted.update({n: data})
        )
        monkeypatch.setattr(
            st, "download_button", lambda _, data, n, *__, **___: self.downloads.update({n: data})
        )
        monkeypatch.setattr(st, "switch_page", switch_page)
        self.work = Workspace(Version(model, None), restored=True)
        self.app = AppTest.from_function(script, default_timeout=120)
        self.app.session_state["workspace"] = self.work
        self.app.session_state["open"] = {}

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
        self.text = " ".join(unescape(re.sub(r"(?s)<style>.*?</style>|<[^>]*>", " ", html)).split())
        return self.text

    def follow(self, name):
        page, _, packed = (STORED / f"link-1-{name}.txt").read_text().partition(LINK_FRAGMENT)
        self.work.resume(unpack(packed.strip()), ShelfLabel())
        return self.show(page or "boundaries")

    def _then(self, changed):
        self.after(changed)
        return self

    def go(self, page):
        self.show(page)
        return self

    def menu(self, key):
        """Opens a popover or an expander. It stays open, though AppTest does not send that back."""
        self.app.session_state["open"] = {key: True}
        return self._then(self.app)

    def press(self, name):
        """A button, a segment, or an option in a panel's list."""
        sections = self.mounted.get("options", {}).get("sections", [])
        for option in (each for section in sections for each in section.options):
            if option.text == name:
                return self.send("options", stores=option.stores)
        for group in self.app.get("button_group"):
            if name in group.options:
                return self._then(group.set_value(name))
        return self._then(labeled(self.app.button, name).click())

    def _widget(self, kind, key):
        pattern = re.escape(key) + r"(--\d+|-file-\d+)?"
        [found] = [each for each in self.app.get(kind) if re.fullmatch(pattern, each.key or "")]
        return found

    def choose(self, key, option):
        return self._then(self._widget("selectbox", key).select(option))

    def chosen(self, key):
        return self._widget("selectbox", key).value

    def switch(self, label):
        box = labeled([*self.app.toggle, *self.app.checkbox], label)
        return self._then(box.set_value(not box.value))

    def paste(self, text):
        self.menu("open-menu").app.text_area(key="pasted").set_value(text)
        return self.press("Load")

    def upload(self, key, name, content):
        return self._then(self._widget("file_uploader", key).upload(name, content))

    def download(self, name):
        made = self.downloads[name]
        made = made() if callable(made) else made
        return made.encode() if isinstance(made, str) else made

    def send(self, component, **message):
        self.app.session_state[component] = {"message": {"id": next(self._numbers), **message}}
        return self._then(self.app)

    def click(self, name):
        """A node of the canvas: a question for the panel if it asks for one, or else a choice."""
        op = "pick" if self.mounted["editor"]["picking"] else "select"
        edit = {"op": op, "name": name, "number": next(self._numbers)}
        return self.send("editor", session=self.work.session, mount="canvas", edits=[edit])

    @property
    def picture(self):
        return next(data["picture"] for data in self.mounted.values() if "picture" in data)

    def nodes(self):
        return {node.name: node for node in self.picture.nodes}

    def edges(self):
        return {f"{e.start}{'↔' if e.bidirected else '→'}{e.end}": e for e in self.picture.edges}

    def marked(self, label):
        """The nodes, and then the edges, that are drawn in the style of this label."""
        nodes = [n.name for n in self.picture.nodes if label in [s.label for s in n.styles]]
        edges = [name for name, e in self.edges().items() if e.style and e.style.label == label]
        return sorted(nodes) + sorted(edges)
