import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from mbexplorer import load_model
from mbexplorer_app.state.workspace import Version, Workspace
from support.visits import Visit, switch_page


def script():
    from mbexplorer_app.frame import navigation

    navigation.show(lambda: navigation.render("boundaries"))


@pytest.fixture
def switching(monkeypatch):
    """For a script that draws the page named in the session's "page": a switch changes that."""

    monkeypatch.setattr(st, "switch_page", switch_page)


@pytest.fixture
def visit(monkeypatch):
    return Visit(load_model("three-boundaries"), monkeypatch)


@pytest.fixture
def boundaries_page():

    def visit(model, **settings):
        work = Workspace(Version(model, None), restored=True)
        work.open_view("boundaries", settings)
        app = AppTest.from_function(script, default_timeout=120)
        app.session_state["workspace"] = work
        assert not app.run().exception
        return app, work

    return visit
