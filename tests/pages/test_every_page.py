"""Every view of every page, with every example and with odd models.

A page turns an InputError into a notice, so a broken panel shows no traceback. These tests
note every error that reaches a page, and allow only those that the model gives a reason for.
"""

import sys
from dataclasses import replace
from pathlib import Path

import pytest
import streamlit as st
from streamlit.testing.v1 import AppTest

from mbexplorer import InputError
from mbexplorer.catalog.examples import descriptions, load_example
from mbexplorer.graph.mixed import Graph
from mbexplorer.io.project import Project
from mbexplorer.model.model import Model
from mbexplorer.model.random_models import random_model
from mbexplorer_app.boundaries.page import VIEWS as PANELS
from mbexplorer_app.data.page import TABS
from mbexplorer_app.frame.navigation import TITLES
from mbexplorer_app.state.workspace import Version, Workspace
from mbexplorer_app.traces.settings import VIEWS
from mbexplorer_app.widgets.node_clicks import PANELS as GROUPS

ENTRIES = Path(__file__).parents[2] / "pages"
BOW = Graph.of(directed=[("X", "Y")], bidirected=[("X", "Y")])
ODD = {
    "empty": lambda: Model(Graph.of()),
    "one node": lambda: Model(Graph.of(["Y"]), outcome="Y"),
    "no edges": lambda: Model(Graph.of("XYZ"), "X", "Y"),
    "no roles": lambda: Model(load_example("napkin").graph),
    "a treatment alone": lambda: Model(BOW, "X"),
    "roles reversed": lambda: Model(BOW, "Y", "X"),
    "all latent": lambda: Model(Graph.of("XYZ", [("X", "Y")], latent="XYZ"), "X", "Y"),
    "one level": lambda: replace(Model(BOW, "X", "Y"), levels={"X": ("a",), "Y": ("b",)}),
    "two treatments": lambda: Model(load_example("napkin").graph, ("W", "X"), "Y"),
    "two linear treatments": lambda: ODD["two treatments"]().as_kind("linear"),
    "1,000 nodes": lambda: random_model(1000, 1.5, 0, 0),
}
NO_ROLES = "need a treatment and an outcome"
NOTHING_TO_FIT = "No table can determine any number"
REASONS = {
    "empty": [NO_ROLES, "takes two variables", "no measured variable", "no variable to fit"],
    "one node": [NO_ROLES, "at least two columns", "takes two variables"],
    "no roles": [NO_ROLES],
    "a treatment alone": [NO_ROLES],
    "all latent": ["is latent", "no measured variable"],
    "two linear treatments": ["A scatter plot takes one treatment"],
    "one level": ["has one level"],
    "nhefs": ["subsets are drawn for up to"],
    "1,000 nodes": ["limit", "too large"],
}
CENTERPIECES = {
    "boundaries": {"editor", "figure"},
    "traces": {"player", "comparison", "targets"},
    "findimb": {"posterior"},
    "lessons": {"quiz"},
}
OWN_SWEEP = {"name": "sweep", "models": ["your model"]}
SCREENS = [
    *(("boundaries", {"panel": panel}) for panel in PANELS),
    ("boundaries", {"do": True, "projected": True}),
    ("model", {}),
    *(("data", {"tab": tab}) for tab in TABS),
    *(("traces", {"view": view}) for view in VIEWS),
    ("traces", {"algorithm": "ipc-mb", "test": "oracle"}),
    ("traces", {"algorithm": "pc", "view": "compare"}),
    ("findimb", {}),
    ("experiments", OWN_SWEEP),
    ("lessons", {}),
]


def script():
    import streamlit as st

    from mbexplorer_app.frame import navigation

    navigation.show(lambda: navigation.render(st.session_state["page"]))


def project_of(name):
    return Project(ODD[name]()) if name in ODD else Project(load_example(name), {"example": name})


def visit(app, project, page, settings, exports=True):
    work = Workspace(Version(Model(Graph.of()), None), restored=True)
    work.load(project)
    work.open_view(page, settings)
    for key, value in {"workspace": work, "page": page, "save-menu": exports}.items():
        app.session_state[key] = value
    app.run()


@pytest.fixture
def refusals(monkeypatch):
    """The message of each error that is being handled while something is put on the page."""
    noted, html = [], st.html

    def noting(*arguments, **options):
        if error := sys.exception():
            noted.append(str(error))
        return html(*arguments, **options)

    monkeypatch.setattr(st, "html", noting)
    return noted


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    [
        pytest.param(name, marks=() if name == "m-bias" else pytest.mark.slow)
        for name in [*descriptions(), *ODD]
    ],
)
def test_every_view_shows_its_result_or_a_due_refusal(name, refusals, monkeypatch):
    monkeypatch.setattr("mbexplorer.limits.ALL_TARGETS_SECONDS", 0.2)
    # Larger searches take seconds, and have tests of their own.
    monkeypatch.setattr("mbexplorer.limits.LEARNED_NODES", 20)
    model, seen = (project := project_of(name)).model, set()
    app = AppTest.from_function(script, default_timeout=120)
    for page, settings in SCREENS:
        # A large picture takes a second to export, so that is done once on each page.
        visit(app, project, page, settings, len(model.graph.nodes) < 100 or page not in seen)
        seen.add(page)
        assert not app.exception, (page, settings, app.exception[0].stack_trace)
        if model.is_linear and "needs variables with levels" in "".join(refusals):
            assert "Make it categorical" in [button.label for button in app.button]
            refusals.clear()
            continue
        if len(model.graph.nodes) > 20 and "variables for PC or FCI" in "".join(refusals):
            refusals.clear()
            continue
        reasons = REASONS.get(name, []) + [NOTHING_TO_FIT] * (settings.get("tab") == "fit")
        assert [r for r in refusals if not any(due in r for due in reasons)] == [], (page, settings)
        refusals.clear()
        if name not in ODD and page in CENTERPIECES:
            mounted = {each.proto.component_name for each in app.get("bidi_component")}
            is_plain = settings.get("view") == "check"
            assert mounted & CENTERPIECES[page] or is_plain, (page, settings)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize(
    "name",
    ["mediation", "birth-weight", "treatment-over-time", "two linear treatments", "one level"],
)
def test_every_view_of_an_effect_takes_the_direct_one(name, refusals):
    project = project_of(name)
    app = AppTest.from_function(script, default_timeout=120)
    for panel in (*GROUPS["Effect"], *GROUPS["Adjust"]):
        for effect in ("direct",) if name in ODD else ("direct", "total"):
            visit(app, project, "boundaries", {"panel": panel, "effect": effect})
            assert not app.exception, (panel, effect, app.exception[0].stack_trace)
            due = REASONS.get(name, [])
            assert [r for r in refusals if not any(d in r for d in due)] == [], (panel, effect)


def test_a_broken_panel_is_noticed(refusals, monkeypatch):
    def mount(name, *_):
        if name == "bias":
            raise InputError("broken")

    monkeypatch.setattr("mbexplorer_app.components.mount", mount)
    app = AppTest.from_function(script, default_timeout=120)
    visit(app, project_of("m-bias"), "boundaries", {"panel": "bias"})
    assert "broken" in refusals


def test_each_address_has_an_entry_and_all_entries_are_alike():
    """A cold link runs the page's own file. The browser's tests follow two such links."""
    entries = {path.stem: path.read_text().partition("\n")[2] for path in ENTRIES.glob("*.py")}
    assert set(entries) == set(TITLES)
    assert len(set(entries.values())) == 1
