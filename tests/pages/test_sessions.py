"""What sessions may hold, how long they last, and that a removed table leaves nothing behind."""

import gc
from time import monotonic

import pandas as pd
import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from mbexplorer.data.dataset import Dataset
from mbexplorer.errors import InputError, LimitError
from mbexplorer.io.models.reading import parse_project
from mbexplorer.io.tables.csv_writing import write_csv
from mbexplorer.model.sampling import sample
from mbexplorer_app.data.page import TABS
from mbexplorer_app.server import sessions
from mbexplorer_app.server.sessions import Register, Session
from mbexplorer_app.state.workspace import Version, Workspace
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.shared import UPLOAD

MB, HOUR = 1_000_000, 3600
# No other table in the tests has so many rows.
ROWS = 317


class Host:
    def __init__(self, megabytes):
        self.away, self.ended = set(), []
        self.register = Register(megabytes * MB, 1.5 * HOUR, self.is_connected, self.end)

    def is_connected(self, name):
        return name not in self.away

    def end(self, session):
        self.ended.append(session.id)

    def visit(self, name, megabytes=0, away=False):
        self.register.enter(session := Session(name))
        self.register.hold(session, "table", megabytes * MB)
        self.away |= {name} if away else set()
        return session


def test_a_session_waits_an_hour_for_its_tab_but_not_for_one_that_was_closed():
    host = Host(100)
    host.visit("working")
    host.visit("asleep", away=True)
    host.visit("closed", away=True).is_closed = True
    host.register.end_the_gone(monotonic() + HOUR)
    assert host.ended == ["closed"]
    host.register.end_the_gone(monotonic() + 2 * HOUR)
    assert host.ended == ["closed", "asleep"]


def test_the_longest_away_make_room_and_no_one_who_is_there_does():
    host = Host(100)
    host.visit("empty-handed", away=True)
    host.visit("first", 30, away=True)
    host.visit("second", 30, away=True)
    host.visit("working", 30)
    host.visit("newcomer", 30)
    assert host.ended == ["first"]
    with pytest.raises(LimitError, match=r"about 50 MB .* 40 MB is free"):
        host.visit("greedy", 50)
    assert host.ended == ["first"]


def test_a_refused_table_leaves_the_held_one_and_its_count(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})
    monkeypatch.setattr(sessions, "register", Host(1).register)
    sessions.register.enter(session := st.session_state.setdefault("this-session", Session("me")))
    with sessions.room_for("table", 100):
        uploads.hold("table", "small.csv", b"A,B\nyes,no\n")
    counted = dict(session.held)
    for content in (b"A,B\n" + b"yes,no\n" * 50_000, b"%PDF-1.7"):
        with pytest.raises(InputError), sessions.room_for("table", 100):
            uploads.hold("table", "other.csv", content)
        assert (uploads.held("table").name, session.held) == ("small.csv", counted)


def interrupted_reader():
    import streamlit as st

    from mbexplorer_app.widgets import uploader

    def take(name, content):
        st.session_state["taken"].append((name, content))
        if len(st.session_state["taken"]) == 1:
            st.rerun()  # as a click does

    st.session_state.setdefault("taken", [])
    uploader.receive()
    uploader.file("table", "Your table", take)


def test_a_click_during_the_reading_does_not_lose_the_upload():
    app = AppTest.from_function(interrupted_reader, default_timeout=120).run()
    assert not app.file_uploader[0].upload("a.csv", b"A,B").run().run().exception
    assert app.session_state["taken"] == [("a.csv", b"A,B")] * 2


def script():
    import streamlit as st

    from mbexplorer_app.frame import navigation
    from mbexplorer_app.tables import uploads
    from mbexplorer_app.widgets import controls

    for key, content in st.session_state.pop("files", {}).items():
        uploads.hold(key, f"{key}.csv", content)
    controls.set_private_choice("findimb-source", "own")
    st.session_state.update(st.session_state["menus"])
    navigation.show(lambda: navigation.render(st.session_state["page"]))


def copies_of_the_table():
    gc.collect()
    return [
        each
        for each in gc.get_objects()
        if (type(each) is Dataset and each.rows == ROWS)
        or (type(each) is pd.DataFrame and len(each) == ROWS)
    ]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "settings", "keys", "menus"),
    [
        ("traces", {"test": "table"}, [UPLOAD], ["trace-menu", "save-menu"]),
        *(("traces", {"test": "table", "view": view}, [UPLOAD], []) for view in ("compare", "all")),
        *(("data", {"tab": tab}, [UPLOAD], ["match-menu"]) for tab in TABS),
        ("findimb", {}, ["imb-observational", "imb-trial"], []),
    ],
)
def test_nothing_refers_to_a_removed_table(page, settings, keys, menus):
    model = parse_project("dag { X [exposure]; Y [outcome]; Z -> X -> Y }").model
    work = Workspace(Version(model, None), restored=True)
    work.open_view(page, settings)
    files = {key: write_csv(sample(model, ROWS, seed)).encode() for seed, key in enumerate(keys)}
    app = AppTest.from_function(script, default_timeout=120)
    state = {"workspace": work, "page": page, "files": files, "menus": dict.fromkeys(menus, True)}
    for key, value in state.items():
        app.session_state[key] = value
    assert not app.run().exception
    assert Dataset in map(type, copies_of_the_table())
    for key in keys:
        assert not app.button(key=f"{key}-remove").click().run().exception
    assert not copies_of_the_table()
