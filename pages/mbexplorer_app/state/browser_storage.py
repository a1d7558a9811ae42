"""Keeps the workspace in the browser, and opens share links and models from the shelf.

The browser's half is assets/components/storage/tab.js. It alone reads and writes storage.
"""

from dataclasses import dataclass, field, replace
from secrets import token_hex
from time import sleep
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.links import digest, pack, unpack
from mbexplorer.api.projects import Project
from mbexplorer.errors import InputError
from mbexplorer.wording import counted, listing
from mbexplorer_app import components
from mbexplorer_app.state.workspace import OWN_LESSON, ShelfLabel, Snapshot, Workspace, workspace

Json = dict[str, Any]

_PRIVATE = "private"
_POLL_SECONDS, _POLLS = 0.02, 1500


@dataclass
class TabMemory:
    """What the browser keeps across a reload besides the project. It never travels in a link."""

    values: dict[str, Any] = field(default_factory=dict)
    # The names whose values the browser has yet to get, and whether each outlasts the tab.
    unsent: dict[str, bool] = field(default_factory=dict)

    def keep(self, name: str, value: object, *, lasting: bool = False) -> None:
        """`value` is anything that JSON can hold, and None forgets it. Never pass uploaded rows."""
        if value != self.values.get(name):
            self.values[name], self.unsent[name] = value, lasting

    def restore(self, kept: dict[str, Any]) -> list[str]:
        """Takes what the browser kept, and returns the uploads that have to be opened again."""
        lost = kept.get(_PRIVATE)
        self.values = kept | self.values
        if self.values.get(_PRIVATE) is lost:
            self.keep(_PRIVATE, None)
        return list(dict.fromkeys(map(str, lost.values()))) if isinstance(lost, dict) else []


def tab_memory() -> TabMemory:
    held: TabMemory = st.session_state.setdefault("tab-memory", TabMemory())
    return held


def kept(name: str) -> Any:
    """It may come from the browser, so check it before use."""
    return tab_memory().values.get(name)


def note_upload(key: str, what: str | None) -> None:
    """Notes an upload that is never stored, as in "your table", or with None that it is gone."""
    uploads = (kept(_PRIVATE) or {}) | {key: what}
    tab_memory().keep(_PRIVATE, {key: what for key, what in uploads.items() if what} or None)


@dataclass
class BrowserStorage:
    """One session's conversation with its tab. It needs no Streamlit."""

    work: Workspace
    memory: TabMemory = field(default_factory=TabMemory)
    # How many models the browser has no room for.
    waiting: int = 0
    _answered: list[str] = field(default_factory=list)
    # Repeated until the browser has taken them, since it may never see the data of some runs.
    _deliveries: list[Json] = field(default_factory=list)
    _delivered: int = 0
    # Two components carry the work, and the one with the older copy may be the last to start.
    _sent: Json | None = None
    _revision: int = 0
    _packed: tuple[Project, str, str] | None = None

    def receive(self, message: Json) -> list[str]:
        """Carries out the browser's new requests, and returns their kinds."""
        if message.get("session") != self.work.session:
            return []
        fresh = [request for request in message["requests"] if request["id"] not in self._answered]
        self._answered = [request["id"] for request in message["requests"]]
        for request in fresh:
            self._answer(request)
        return [request["op"] for request in fresh]

    def data(self) -> Json:
        data: Json = {"session": self.work.session, "answered": self._answered}
        if not self.work.restored:
            return data
        self._deliver_left()
        for name, lasting in self.memory.unsent.items():
            self._deliveries = [each for each in self._deliveries if each.get("name") != name]
            self._deliver(op="keep", name=name, value=self.memory.values[name], lasting=lasting)
        self.memory.unsent.clear()
        if (work := self._described(self.work.snapshot)) != self._sent:
            self._sent, self._revision = work, self._revision + 1
        return data | {"work": work, "revision": self._revision, "deliveries": self._deliveries}

    def packed(self, project: Project) -> tuple[str, str]:
        """The project as text, and a digest of what the user made: the model and their lesson."""
        if self._packed is None or self._packed[0] != project:
            self._packed = project, pack(project), digest(project, OWN_LESSON)
        return self._packed[1:]

    def _answer(self, request: Json) -> None:
        work = self.work
        match request:
            case {"op": "restore", "kept": kept} if not work.restored:
                self._restore(request.get("work"), kept)
            case {"op": "link", "project": packed}:
                self._open(packed, ShelfLabel(visit=True), "The link")
            case {"op": "open", "work": held}:
                self._open(held["project"], _label(held), f"“{held['name']}”")
            case {"op": "close", "line": line} if line == work.current.label.line:
                self._deliver_left()
                work.close()
                self._deliver(op="discard", line=line, id=request.get("entry"))
            case {"op": "named", "line": line, "name": name}:
                work.rename(line, name)
            case {"op": "parted", "line": line, "name": name, "rival": rival}:
                work.rename(line, name)
                work.tell(
                    f"Another tab has changed “{rival}”. Both versions are on the shelf, and this"
                    f" tab's is “{name}”."
                )
            case {"op": "waiting", "count": count}:
                self.waiting = count
            case {"op": "kept", "name": name, "value": value}:
                self.memory.values[name] = value
            case {"op": "unkept", "name": name}:
                what = name.partition("/")[0].replace("-", " ")
                work.tell(f"The browser has no room for your {what}, so a reload will lose it.")
            case {"op": "taken", "number": number}:
                self._deliveries = [each for each in self._deliveries if each["number"] > number]

    def _restore(self, held: Json | None, kept: Json) -> None:
        work = self.work
        if held:
            self._open(held["project"], _label(held), "The work kept in this browser")
            work.past.clear()
        if lost := self.memory.restore(kept):
            work.tell(
                f"The browser does not keep private or large uploads. Open {listing(lost)} again."
            )
        work.restored = True

    def _open(self, packed: str, label: ShelfLabel, what: str) -> None:
        try:
            project = unpack(packed)
        except InputError as error:
            self.work.tell(f"{what} could not be opened. {error}", "error")
            return
        if label.visit and not label.name and not project.settings.get("example"):
            label = replace(label, name="Model from a link")
        self.work.resume(project, label)

    def _deliver_left(self) -> None:
        while self.work.left:
            self._deliver(op="shelve", work=self._described(self.work.left.pop(0)))

    def _deliver(self, **delivery: object) -> None:
        self._delivered += 1
        self._deliveries.append({"number": self._delivered, **delivery})

    def _described(self, snapshot: Snapshot) -> Json:
        packed, made = self.packed(snapshot.project)
        return vars(snapshot.version.label) | {
            "name": snapshot.name,
            "project": packed,
            "digest": made,
            "about": _about(snapshot.project),
            "shelved": snapshot.belongs_on_shelf,
        }


def _label(held: Json) -> ShelfLabel:
    return ShelfLabel(
        held["line"], held.get("name"), bool(held.get("own")), bool(held.get("visit"))
    )


def _about(project: Project) -> str:
    graph = project.model.graph
    edges = counted(len(graph.directed) + len(graph.bidirected), "edge")
    names = ", ".join(name[:30] for name in graph.nodes[:8]) + ", …" * (len(graph.nodes) > 8)
    return f"{counted(len(graph.nodes), 'node')}, {edges}: {names}".removesuffix(": ")


def storage() -> BrowserStorage:
    held: BrowserStorage | None = st.session_state.get("storage-state")
    if held is None or held.work is not workspace():
        held = st.session_state["storage-state"] = BrowserStorage(workspace(), tab_memory())
    return held


def receive() -> None:
    if "open" in storage().receive(components.message("storage")):
        st.session_state["shelf-menu"] = False


@dataclass
class _Ahead:
    place: DeltaGenerator
    sent: str = ""


def begin_run() -> None:
    """Begins a run, with the place for `send_ahead`."""
    st.session_state["storage-ahead"] = _Ahead(st.empty())


def send_ahead() -> None:
    """Stores the work while a run waits for long work, during which the user may reload."""
    ahead: _Ahead = st.session_state["storage-ahead"]
    data = storage().data() | {"isAhead": True}
    if (text := components.as_json(data)) != ahead.sent:
        ahead.sent = text
        with ahead.place:
            components.mount("storage", data, key=f"storage-{token_hex(4)}")


def send() -> None:
    """Ends a run."""
    ahead: _Ahead = st.session_state["storage-ahead"]
    if ahead.sent:
        ahead.sent = ""
        ahead.place.empty()
    components.mount("storage", storage().data())


def wait_for_the_browser() -> None:
    """A new session does not know its model until the browser answers, which ends this run.

    Drawing would show another model's numbers. Ending the run would clear the page of a session
    that was lost, and with it the edits that its canvas has yet to send.
    """
    send()
    for _ in range(_POLLS):
        sleep(_POLL_SECONDS)
        workspace()  # reading the session's state is where Streamlit can break in
    st.stop()
