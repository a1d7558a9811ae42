"""Fitting on the Data page, and what the pages show of fitted and of made-up numbers."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

import mbexplorer as mb
from mbexplorer.api.links import LINK_FRAGMENT, unpack
from mbexplorer_app.state.workspace import Version, Workspace
from support.commands import mbexplorer as run

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

GRAPH = "dag { X [exposure] Y [outcome] X <- Z -> Y; X -> Y }"
LATENT_CAUSE = GRAPH.replace("}", "; U [latent] U -> Y }")


def tables():
    rng = np.random.default_rng(0)
    age, noise = rng.integers(25, 74, 600), rng.normal(size=(2, 600))
    arm = np.where(rng.random(600) < age / 100, "drug", "placebo")
    died = np.where(rng.random(600) < 0.3, "yes", "no")
    dose = (age / 10 + noise[0]).round(2)
    return {
        "words": {"X": arm, "Y": died, "Z": rng.choice(["north", "south", "west"], 600)},
        "whole-number ages": {"X": arm, "Y": died, "Z": age},
        "measurements": {"X": dose, "Y": (2 * dose + age + noise[1]).round(2), "Z": age},
        "codes and an ID": {"id": range(600), "X": age % 2, "Y": age % 3, "Z": age % 5},
        "other spelling": {"x": arm, "y": died, "z": dose},
    }


def script():
    import streamlit as st

    from mbexplorer_app.frame import navigation
    from mbexplorer_app.tables import shared, uploads

    if table := st.session_state.pop("table", None):
        uploads.hold(shared.UPLOAD, "rows.csv", table)
    navigation.show(lambda: navigation.render(st.session_state["page"]))


@pytest.fixture
def visit(switching):

    def visit(page, model, settings=None, **state):
        work = Workspace(Version(model, None), dict(settings or {}), restored=True)
        app = AppTest.from_function(script, default_timeout=120)
        for key, value in {"workspace": work, "page": page, **state}.items():
            app.session_state[key] = value
        assert not app.run().exception
        return app, work

    return visit


def text_of(app):
    bodies = (element.proto.body for element in app.get("html"))
    return re.sub("<[^>]*>", "", " ".join(body for body in bodies if "<style>" not in body))


def press(app, label):
    [button] = [button for button in app.button if button.label.startswith(label)]
    assert not button.click().run().exception


@pytest.mark.parametrize("name", tables())
def test_the_page_the_command_and_python_fit_alike(name, visit, tmp_path):
    frame = pd.DataFrame(tables()[name])
    frame.to_csv(table := tmp_path / "rows.csv", index=False)
    (path := tmp_path / "graph.txt").write_text(GRAPH)
    app, work = visit("data", mb.parse_model(GRAPH), {"data.tab": "fit"}, table=table.read_bytes())
    press(app, "Fit ")
    by_page = json.loads(mb.write_model(work.model)) | {"positions": {}}
    by_python = json.loads(mb.write_model(mb.fit(path, frame)))
    assert by_page == by_python == run("fit", path, "--data", table, "--json").json
    assert by_page["fitted_as"] == ["linear" if name == "measurements" else "categorical"]
    assert all(len(variable["levels"]) <= 5 for variable in by_page["variables"])


def test_numbered_sites_are_not_fitted_as_amounts(visit, tmp_path):
    frame = pd.DataFrame(tables()["measurements"] | {"Z": [1, 2, 3] * 200})
    frame.to_csv(table := tmp_path / "rows.csv", index=False)
    (path := tmp_path / "graph.txt").write_text(GRAPH)
    cause = "3 levels that are categories"
    refused = run("fit", path, "--data", table, "--kind", "linear")
    assert (refused.status, refused.out, cause in refused.err) == (2, "", True)
    for rows, options in (
        (frame, {}),
        (frame, {"categorical": "Z"}),
        (frame.astype({"Z": "category"}), {}),
    ):
        with pytest.raises(mb.InputError, match=cause):
            mb.fit(path, rows, kind="linear", **options)
    linear = mb.parse_model(GRAPH).as_kind("linear")
    app, _ = visit("data", linear, {"data.tab": "fit"}, table=table.read_bytes())
    assert cause in text_of(app)
    assert mb.fit(linear, frame, numeric="Z").is_fitted


@pytest.mark.parametrize(
    "panel", ["effect", "curve", "map", "paths", "scatter", "controls", "sets"]
)
@pytest.mark.slow
def test_one_click_gives_a_bare_graph_an_illustration(panel, visit):
    model = mb.parse_model(GRAPH).as_kind("linear")
    app, work = visit("boundaries", model, {"boundaries.panel": panel})
    assert "nobody gave" in text_of(app)
    assert "0." not in text_of(app)
    press(app, "Illustrate with random numbers")
    for shown in (app, visit("boundaries", work.model, work.settings)[0]):
        assert "only an illustration" in text_of(shown)
        assert "true" not in text_of(shown).lower()


@pytest.mark.parametrize("page", ["traces", "findimb", "model"])
def test_other_pages_open_at_once_with_the_label(page, visit):
    assert "only an illustration" in text_of(visit(page, mb.parse_model(GRAPH))[0])


@pytest.mark.parametrize("name", ["words", "measurements"])
@pytest.mark.slow
def test_no_page_shows_what_needs_an_unfitted_mechanism(name, visit):
    fitted = mb.fit(mb.parse_model(LATENT_CAUSE), pd.DataFrame(tables()[name]))
    panels = ["effect", "curve", "map", "controls", "sets"]
    panels += ["paths", "scatter"] if fitted.is_linear else ["bias", "try"]
    screens = [("boundaries", {"boundaries.panel": panel}) for panel in panels]
    screens += [("traces", {}), ("model", {}), *[("findimb", {})] * (not fitted.is_linear)]
    for page, settings in screens:
        app, _ = visit(page, fitted, {**settings, "boundaries.random-numbers": True})
        assert "which were not fitted" in text_of(app), (page, settings)
        drawn = {element.proto.component_name for element in app.get("bidi_component")}
        assert drawn.isdisjoint(
            {"effects", "sensitivity", "scatter", "bias", "player", "posterior"}
        )
        assert drawn


def test_no_marginal_under_an_intervention_rests_on_a_row_with_no_cases(visit):
    frame = pd.DataFrame(tables()["words"]).query("X == 'drug' or Z != 'north'")
    text = text_of(visit("model", mb.fit(mb.parse_model(GRAPH), frame))[0])
    assert text.count("needs numbers that were not fitted") == 1
    assert "Yneeds numbers" in text


def test_the_verdict_agrees_with_the_numbers_beside_it(visit):
    edges = "X -> Y [beta=.3] Z -> Y [beta=.4] Z -> S [beta=.5]"
    model = mb.parse_model(f"dag {{ X [exposure] Y [outcome] S [selected] {edges} }}")
    text = text_of(visit("boundaries", model, {"boundaries.panel": "sets"})[0])
    assert "The crude effect is right in this model" in text
    assert "True effect 0.300, crude 0.300" in text
    model = mb.parse_model(
        f"dag {{ X [exposure] Y [outcome] {edges} I -> X [beta=.5] X <-> Y [beta=.2] }}"
    )
    view = {"boundaries.panel": "sets", "boundaries.instrument": "I"}
    text = text_of(visit("boundaries", model, view)[0])
    assert ("0.150 / 0.500 = 0.300" in text, "no formula" in text) == (True, False)


def test_the_share_menu_leaves_out_the_fit_until_its_box_is_ticked(visit):
    fitted = mb.fit(mb.parse_model(GRAPH), pd.DataFrame(tables()["words"]))
    app, _ = visit("model", fitted, **{"save-menu": True})

    def linked():
        return unpack(app.code[0].value.partition(LINK_FRAGMENT)[2]).model

    assert linked() == mb.parse_model(GRAPH)
    assert "holds its graph alone" in text_of(app)
    app.session_state["save-menu"] = True
    app.checkbox[0].check().run()
    assert linked() == fitted


def test_the_equation_editor_asks_about_a_comma_and_then_forgets_the_error(visit):
    app, work = visit("model", mb.parse_model("X -> Y [beta=0.5]"), {"model.variable": "Y"})

    def type_intercept(text):
        next(box for box in app.text_input if box.label == "Intercept").input(text).run()

    type_intercept("1,200")
    assert "could be 1200 or 1.2" in text_of(app)
    assert not work.model.equations.intercepts
    app.session_state["workspace"].settings["model.variable"] = "X"
    assert "could be" not in text_of(app.run())
    type_intercept("1,25")
    assert work.model.equations.intercepts == {"X": 1.25}


@pytest.mark.parametrize("kind", ["categorical", "linear"])
def test_no_page_shows_an_effect_that_the_fit_would_bias(kind, visit):
    rng = np.random.default_rng(0)
    z = rng.uniform(-2, 2, 3000)
    x, y = (z**2 + rng.normal(size=3000) for _ in "xy")
    rows = pd.DataFrame({"Z": z, "X": (x > 1).astype(int), "Y": y})
    model = mb.fit(mb.parse_model(GRAPH), rows, kind=kind)
    assert "is not given" in text_of(visit("model", model)[0])
    panels = ["effect", "curve", "map", "controls", *["paths", "scatter"] * (kind == "linear")]
    for panel in panels:
        text = text_of(visit("boundaries", model, {"boundaries.panel": panel})[0])
        assert "has no number" in text, panel
        assert "removed" not in text
