"""What the Boundaries and Model pages keep, and say, when the model is edited."""

from contextlib import suppress
from dataclasses import replace
from unittest.mock import patch

import numpy as np
import pytest
import streamlit as st

from mbexplorer import load_model
from mbexplorer.api.probabilities import addressed, placed, read_cells
from mbexplorer.io.models.reading import parse_project
from mbexplorer.model import edits
from mbexplorer.model.probability_edits import set_levels
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.model.settings import ModelSettings
from mbexplorer_app.state.workspace import NAMING_SETTINGS, Version, Workspace
from mbexplorer_app.traces.settings import OtherRunSettings, TraceSettings
from mbexplorer_app.widgets.settings import Setting


def text_of(app):
    return " ".join(each.proto.body for each in app.get("html"))


def retype(app, old, new):
    app.session_state["Edit as text"] = True
    app.run()
    [text] = (area for area in app.text_area if "dagitty" in area.label)
    app.session_state["Edit as text"] = True  # AppTest does not send an expander's state back
    assert not text.set_value(text.value.replace(old, new)).run().exception


def fields(record):
    found = (getattr(record, name, None) for name in dir(record))
    return [field for field in found if isinstance(field, Setting)]


def test_the_released_keys_are_still_the_keys():
    boundaries = "a b cmb do evidence focus given level panel paths projected selected show tried"
    assert {f.key for f in fields(BoundariesSettings)} >= {
        f"boundaries.{k}" for k in boundaries.split()
    }
    assert {f.key for f in fields(ModelSettings)} >= {
        *("model.variable", "model.do", "model.page", "sample.rows", "sample.seed"),
        *("random.size", "random.latents", "random.density", "random.seed"),
    }


def test_another_model_does_not_inherit_the_last_ones_sets_and_undo_brings_them_back():
    work = Workspace(Version(load_model("confounder"), None))
    general = {"boundaries.panel": "effect", "traces.rows": 200}
    own = {"boundaries.tried": ["Z"], "boundaries.treated": "0", "traces.target": "Z"}
    work.settings = general | own
    work.load_example("instrument")
    assert work.settings == general
    work.undo()
    assert work.settings == general | own


def test_settings_follow_a_renamed_node_and_its_undoing():
    work = Workspace(Version(load_model("three-boundaries"), None))
    before = {
        "boundaries.tried": ["B", "M"],
        "traces.target": "M",
        "traces.other.order": ["M", "W"],
        "model.variable": "hidden cause of M ↔ X",
        "boundaries.level": "M",
    }
    work.settings = dict(before)
    work.edit(edits.rename_node(work.model, "M", "Z"))
    assert list(work.settings.values()) == [
        ["B", "Z"],
        "Z",
        ["Z", "W"],
        "hidden cause of X ↔ Z",
        "M",
    ]
    work.undo()
    assert work.settings == before


@pytest.mark.parametrize(
    "record", [BoundariesSettings, ModelSettings, TraceSettings, OtherRunSettings]
)
def test_every_setting_that_takes_a_node_is_known_to_follow_it(record):
    model = load_model("asia")
    taking = set()
    for field in fields(record):
        for stored, read in (("lung", "lung"), (["lung"], ("lung",))):
            with suppress(ValueError):  # Only the page knows its options.
                if field.checked(stored, record(model, {})) == read:
                    taking.add(field.key)
    assert taking
    assert taking <= set(NAMING_SETTINGS)


def test_renaming_in_the_text_keeps_tables_and_settings_and_says_so(boundaries_page):
    model = load_model("confounder")
    app, work = boundaries_page(model, tried=["Z"])
    retype(app, "Z", "Age")
    assert np.array_equal(work.model.tables["Age"].values, model.table_of("Z").values)
    assert np.array_equal(work.model.tables["Y"].values, model.table_of("Y").values)
    assert work.settings["boundaries.tried"] == ["Age"]
    assert "read as renaming" in text_of(app)


def test_an_edge_in_the_text_keeps_the_table_and_a_lost_table_is_named(boundaries_page):
    model = edits.add_node(load_model("asia"), "age")
    app, work = boundaries_page(model)
    retype(app, "}", "age -> lung }")
    table = work.model.tables["lung"]
    for rows in np.moveaxis(table.values, table.parents.index("age"), 0):
        assert np.array_equal(rows, model.tables["lung"].values)
    assert "repeated over age" in text_of(app)
    retype(app, "xray", "dysp")
    assert "The probabilities of xray are gone" in text_of(app)


def test_the_text_says_what_its_reader_assumed_and_takes_an_adjusted_set(boundaries_page):
    app, work = boundaries_page(load_model("confounder"))
    retype(app, "}", "Z [adjusted]\nblood pressure -> Y }")
    assert "A name with a space needs double quotes" in text_of(app)
    assert work.settings["boundaries.tried"] == ["Z"]


def test_a_switch_that_is_on_can_be_turned_off_with_nothing_to_act_on(boundaries_page):
    app, _ = boundaries_page(parse_project("X -> Y").model, projected=True, do=True)
    assert [switch.disabled for switch in app.toggle if switch.value] == [False, False]


def test_no_panel_takes_unsearched_cmbs_for_none(boundaries_page, monkeypatch):
    monkeypatch.setattr("mbexplorer.limits.SEARCH_COVARIATES", 0)
    model = parse_project("dag { T [exposure]; O [outcome]; T -> O; T <-> K; K <-> O }").model
    for panel in ("boundaries", "why", "bias"):
        text = text_of(boundaries_page(model, panel=panel)[0])
        assert "The CMBs were not searched" in text
        assert "no CMB" not in text


def test_the_bias_panel_points_out_an_edge_without_effect(boundaries_page):
    model = edits.add_edge(load_model("three-boundaries"), "W", "Y")
    assert "No effect passes along W → Y" in text_of(boundaries_page(model, panel="bias")[0])


def test_finished_rows_are_taken_and_the_rest_waits():
    model = load_model("confounder")
    reading = read_cells(model, "X", {(0, 0): "1/4", (0, 1): "0,75", (1, 0): "half"})
    assert reading.model.tables["X"].rows.tolist() == [[0.25, 0.75], [*model.table_of("X").rows[1]]]
    assert reading.unfinished == {(1, 0): "half"}
    assert "'half' is not a probability" in reading.fault


def test_an_unfinished_cell_follows_its_levels():
    model = replace(load_model("confounder"), tables={})
    typed = addressed(model, "X", {(1, 0): "0.3"})
    assert placed(set_levels(model, "Z", ["1", "0"]), "X", typed) == ({(0, 0): "0.3"}, 0)
    wider = edits.add_edge(edits.add_node(model, "A"), "A", "X")
    assert placed(wider, "X", typed) == ({(1, 0): "0.3", (3, 0): "0.3"}, 0)
    assert placed(edits.remove_node(model, "Z"), "X", typed) == ({}, 1)


def test_a_change_arrives_even_if_its_callback_was_cut_short(boundaries_page):
    toggle, dropped = st.toggle, []

    def without_callback(*arguments, on_change=None, **options):
        dropped.append((options.get("key"), callable(on_change)))
        return toggle(*arguments, **options)

    with patch("streamlit.toggle", without_callback):
        app, work = boundaries_page(load_model("m-bias"))
        app.toggle(key="boundaries.do").set_value(True).run()
    assert ("boundaries.do", True) in dropped
    assert work.settings["boundaries.do"] is True
