"""Each job answers alike on the page, on the command line and in Python."""

import re
from base64 import b64decode
from dataclasses import replace
from html import unescape

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import mbexplorer as api
from mbexplorer.api.links import pack, unpack
from mbexplorer.io.project import Project
from mbexplorer_app import components
from mbexplorer_app.state.workspace import ShelfLabel, Version, Workspace
from mbexplorer_app.tables.shared import UPLOAD
from support.commands import mbexplorer

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

ROWS = 600
GRAPH = "b -> a -> outcome; c -> outcome; d"


def table_of(kind):
    """Rows from GRAPH."""
    rng = np.random.default_rng(3)
    b, c, d, e, f = rng.normal(size=(5, ROWS))
    a = b + e
    if kind == "categorical":
        a, c = np.sign(np.sign(b) + e), np.sign(c)
        frame = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "outcome": a + c + f})
        return frame.map(lambda value: "yes" if value > 0 else "no")
    if kind == "ages":
        a = np.clip(np.round(50 + 8 * a), 18, 90).astype(int)
    if kind in ("mixed", "gaps"):
        c = np.sign(c)
    outcome = ((a - a.mean()) / a.std()) ** 2 + c + f / 2
    frame = pd.DataFrame({"a": a, "b": b, "c": c, "d": d, "outcome": outcome}).round(3)
    if kind in ("mixed", "gaps"):
        frame["c"] = np.where(c > 0, "north", "south")
    if kind == "id":
        frame = frame.sort_values("outcome")
        frame.insert(0, "patient", 7_000_000 + np.arange(ROWS))
    if kind == "gaps":
        frame = frame.mask(rng.random(frame.shape) < [0.25, 0.05, 0.1, 0.4, 0.03])
    return frame


KINDS = ["categorical", "numeric", "mixed", "ages", "id"]


@pytest.fixture(params=[*(pytest.param(kind, marks=pytest.mark.slow) for kind in KINDS), "gaps"])
def path(request, tmp_path):
    table_of(request.param).to_csv(file := tmp_path / "rows.csv", index=False, na_rep="NA")
    return file


def script():
    import streamlit as st

    from mbexplorer_app.frame import navigation
    from mbexplorer_app.tables import uploads

    for key, content in st.session_state.pop("files", {}).items():
        uploads.hold(key, "rows.csv", content)
    navigation.show(lambda: navigation.render(st.session_state["page"]))


@pytest.fixture
def mounted(monkeypatch):
    """What each component was last given."""
    given = {}
    monkeypatch.setattr(components, "mount", lambda name, data, *_: given.update({name: data}))
    return given


def visit(page, model, files=None, **settings):
    work = Workspace(Version(model, None), restored=True)
    work.open_view(page, settings)
    app = AppTest.from_function(script, default_timeout=120)
    app.session_state["workspace"], app.session_state["page"] = work, page
    app.session_state["files"] = {key: file.read_bytes() for key, file in (files or {}).items()}
    assert not app.run().exception, app.exception[0].stack_trace
    return app, work


def on_table(path, model=None, **settings):
    model = model or api.load_model("asia")
    return visit("traces", model, {UPLOAD: path}, test="table", **settings)[0]


def html_of(app):
    return unescape(" ".join(element.proto.body for element in app.get("html")))


def press(app, label):
    [button] = [button for button in app.button if button.label == label]
    assert not button.click().run().exception


def test_select(path, mounted):
    found = api.select(path, "outcome")
    [run] = found.runs
    assert (found.test, run.boundary) == ("flexible", ("a", "c"))
    printed = mbexplorer("select", "--data", path, "--target", "outcome", "--json").json
    assert (printed["alpha"], printed["algorithm"]) == (found.alpha, found.algorithm)
    assert (printed["runs"][0]["boundary"], printed["runs"][0]["rows"]) == (["a", "c"], run.rows)
    page = html_of(visit("data", api.load_model("asia"), {UPLOAD: path}, tab="select")[0])
    assert '<div class="chips"><b>a</b><b>c</b></div>' in page
    text = mbexplorer("select", "--data", path, "--target", "outcome").out
    assert re.search("^Found by .*", text, re.MULTILINE)[0] in page
    X = pd.read_csv(path)
    y = X.pop("outcome")
    [fitted] = api.BoundarySelector().fit(X, y).selection_.runs
    assert (fitted.boundary, fitted.rows) == (run.boundary, run.rows)


@pytest.mark.parametrize(("test", "graph"), [(None, None), (None, GRAPH), ("g", None)])
def test_trace(path, mounted, test, graph):
    model = graph and api.parse_model(graph)
    run = api.trace(model, "outcome", data=path, test=test)
    assert test or run.boundary == ("a", "c")
    flags = ["--test", test] if test else []
    if graph:
        flags.append(path.with_name("graph.txt"))
        flags[-1].write_text(graph)
    printed = mbexplorer("trace", "--data", path, "--target", "outcome", *flags, "--json").json
    figures = [[step.g, step.df, step.p] for step in run.steps]
    assert [[s["g"], s["df"], s["p"]] for s in printed["runs"][0]["steps"]] == figures
    on_table(path, model, target="outcome", **({"table-test": test} if test else {}))
    [packed] = mounted["player"]["runs"]
    assert packed["result"].found == run.boundary
    assert np.frombuffer(b64decode(packed["columns"]["statistics"])) == pytest.approx(
        np.ravel(figures)
    )


def test_a_trace_of_pc_on_a_table_is_what_learn_does(path, mounted):
    learned = api.learn(data=path, algorithm="pc")
    on_table(path, algorithm="pc")
    [packed] = mounted["player"]["runs"]
    assert (packed["setup"].alpha, packed["computed"]) == (learned.alpha, learned.tests)
    drawn = {frozenset((edge.start, edge.end)) for edge in mounted["player"]["picture"].edges}
    assert drawn == {frozenset((edge.a, edge.b)) for edge in learned.edges} != set()


def test_implied(path, mounted):
    for graph, is_right in ((GRAPH, True), ("b -> a; c -> outcome; d", False)):
        model = api.parse_model(graph)
        found = api.implied(model, path)
        assert all(each.holds for each in found.independencies) == is_right
        (file := path.with_name("graph.txt")).write_text(graph)
        printed = mbexplorer("implied", file, "--data", path, "--json").json
        assert printed["sentence"] == found.sentence
        figures = [(each.p, each.rows) for each in found.independencies]
        assert [(each["p"], each["rows"]) for each in printed["independencies"]] == figures
        app, _ = visit("data", model, {UPLOAD: path}, tab="test")
        assert found.sentence.partition(". ")[2] in html_of(app)
        [section] = mounted["options"]["sections"]
        for option, each in zip(section.options, found.independencies, strict=True):
            assert option.text == str(each.claim)
            assert f"{each.verdict}, {each.rows:,} rows" in option.detail


@pytest.mark.usefixtures("switching")
def test_the_method_of_select_lasts_only_for_the_trace_that_it_opens(mounted):
    def method():
        setup = mounted["player"]["runs"][0]["setup"]
        return setup.algorithm, setup.test, setup.alpha

    found = api.select(api.sample("asia", 500), "dysp")
    for change in ("model", "algorithm"):
        app, work = visit("data", api.load_model("asia"), tab="select", rows=500)
        press(app, "Open as a trace")
        assert method() == (found.algorithm, "flexible", 0.002)
        if change == "model":
            work.load(Project(api.load_model("child")))
        else:
            work.settings["traces.algorithm"] = "iamb"
        assert not app.run().exception
        assert method() == ("iamb", "g", 0.05)


def test_traces_opens_on_a_wrong_test_and_stored_work_keeps_its_numbers(mounted):
    def shown(work):
        app = AppTest.from_function(script, default_timeout=120)
        app.session_state["workspace"], app.session_state["page"] = work, "traces"
        assert not app.run().exception
        [run] = mounted["player"]["runs"]
        return run["result"].found, "1 of this run's 7 tests is wrong" in html_of(app)

    def new_visit():
        app = AppTest.from_string(
            "from mbexplorer_app.state.workspace import workspace\nworkspace().restored = True"
        )
        return app.run().session_state["workspace"]

    work = new_visit()
    model, link = work.model, pack(work.project)
    assert shown(work) == (("B", "M", "X"), True)
    work.resume(unpack(link), ShelfLabel())
    assert shown(work) == (("B", "M", "X"), True)

    as_released = api.trace(model, "Y", rows=500).boundary, False
    assert as_released[0] == ("B", "M", "W", "X")
    linked, opened = new_visit(), new_visit()
    linked.resume(Project(model, {"example": "three-boundaries"}), ShelfLabel())
    opened.load(Project(model))
    assert shown(linked) == shown(opened) == as_released


@pytest.mark.parametrize("chosen", [{}, {"treated": "low"}, {"untreated": "mid", "level": "0"}])
def test_the_effect_panel_and_python_compare_the_same_levels(boundaries_page, chosen):
    model = api.parse_model("X [exposure]; Y [outcome]; Z -> X -> Y; Z -> Y")
    model = replace(model, levels={"X": ("low", "mid", "high")})
    settings = {"panel": "effect", "tried": ["Z"], "random-numbers": True, **chosen}
    drawn = boundaries_page(model, **settings)[0].get("bidi_component")
    [axis] = (each.proto.json for each in drawn if each.proto.component_name == "effects")
    found = api.adjust(model, given="Z", random_numbers=True, **chosen)
    assert found.measure in axis
    assert all(repr(value) in axis for value in found.effect.values())
