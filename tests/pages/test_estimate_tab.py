"""The Estimate tab gives what Python gives, and a report whose command gives it again."""

import json
from pathlib import Path

import pandas as pd
import pytest

import mbexplorer as mb
from mbexplorer.api.estimating import EstimateQuestion
from mbexplorer.api.projects import Project
from mbexplorer.api.repeating import repeated_studies
from support.reports import reproduced
from support.visits import Visit, labeled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

VIEW, OWN = "data.estimate.view", "data.estimate.own"


@pytest.fixture
def visit(monkeypatch):
    return Visit(mb.load_model("bow"), monkeypatch)


@pytest.fixture
def downloads(visit, monkeypatch, tmp_path):
    """The maker of each file that the page offers."""
    monkeypatch.chdir(tmp_path)
    return visit.downloads


def test_sampled_rows_have_the_models_effect_beside_a_valid_set_and_an_invalid_one(visit):
    visit.work.load_example("m-bias")
    rows, true = mb.sample("m-bias", 5000), mb.adjust("m-bias").effect["true"]
    text = visit.show("data", {"data.rows": 5000})
    assert mb.estimate("m-bias", rows).sentence in text
    assert f"own effect is {100 * true:+.2f} percentage points, which the interval holds" in text

    text = visit.show("data", {OWN: True, "data.estimate.given": ["M"], VIEW: "hidden"})
    assert mb.estimate("m-bias", rows, given="M").sentence in text
    assert "Association, not an effect" in text
    assert "which the interval misses" in text
    assert "open path" in [style.label for style in visit.mounted["editor"]["picture"].legend]
    assert "hidden-cause" not in visit.mounted

    text = visit.after(labeled(visit.app.selectbox, "Set against").select("1"))
    assert f"own effect is −{100 * true:.0f}." in text


@pytest.mark.slow
def test_the_chosen_levels_lead_the_answer_and_the_repeated_studies(visit):
    visit.work.load_example("child")
    model, settings = visit.work.model, {"data.rows": 200}
    (x,), y = model.treatments, model.outcome
    treated, level = model.levels_of(x)[1], model.levels_of(y)[0]
    visit.show("data", settings)
    visit.after(labeled(visit.app.selectbox, "The effect of").select(treated))
    text = visit.after(labeled(visit.app.selectbox, "On the probability of").select(level))
    asked = {"treated": treated, "against": model.levels_of(x)[0], "level": level}
    assert mb.estimate(model, mb.sample(model, 200), **asked).sentence in text
    question = EstimateQuestion(given=(), treated={x: treated}, level=level)
    # Some studies of ten rows lack the level, and must not stop the others.
    levels = repeated_studies(model, 10, question=question).levels
    assert (levels.treated, levels.outcome) == ((treated,), level)


def test_the_report_of_sampled_rows_is_reproduced_from_the_pages_downloads(visit, downloads):
    visit.work.load_example("asia")
    visit.show("data")
    Path("sample.csv").write_bytes(downloads["sample.csv"]())
    [shown] = json.loads(downloads["estimate.json"]())["effects"]
    [again] = reproduced(downloads["report.html"]())["effects"]
    for key in ("treatment", "against", "outcome", "estimate", "interval"):
        assert again[key] == pytest.approx(shown[key], abs=1e-4)


def test_an_upload_is_estimated_as_planned_and_its_dropped_rows_are_counted(visit, downloads):
    graph = "dag { X [exposure]; Y [outcome]; X -> Y; Z -> X; Z -> Y; V -> Y; W -> Y }"
    model = mb.parse_model(graph)
    table = (
        mb.sample(model.as_kind("linear"), 400)
        .rename(columns={"Z": "z", "V": "v", "W": "w1"})
        .round(2)
    )
    table["X"] = pd.cut(table["X"], [-99, -1, 1, 99], labels=["low", "mid", "top"]).astype(str)
    table.loc[:6, "z"] = table.loc[10:12, "X"] = None
    table.to_csv("days.csv", index=False)
    visit.work.load(Project(model))
    edits = {
        "z": {"gaps": "drop"},
        "X": {"gaps": "level", "readings": [["top", "mid"]]},
        "v": {"role": "out"},
        "w1": {"kind": "binned", "cuts": "0"},
    }
    visit.show("data", {VIEW: "assumptions"}, table, edits=edits, menus={"match-menu": True})
    text = visit.after(labeled(visit.app.selectbox, "The column of this node").select("w1"))
    assert "Dropped 10 of 400 rows" in text
    assert "The dropped rows beside the rest" in text
    shown = json.loads(downloads["estimate.json"]())
    assert shown["given"] == ["W", "Z"]
    assert reproduced(downloads["report.html"]()) == shown


@pytest.mark.parametrize("example", ["confounder", "front-door", "instrument", "bow"])
def test_each_way_has_only_the_views_that_apply(visit, example):
    visit.work.load_example(example)
    found = mb.estimate(example, mb.sample(example, 1000))
    for view, check in (("overlap", "Overlap"), ("balance", "Balance")):
        text = visit.show("data", {VIEW: view})
        assert found.sentence in text
        assert found.checks.get(check, "Why:") in text
    text = visit.show("data", {VIEW: "hidden"})
    assert ("hidden-cause" in visit.mounted) == (found.method == "adjustment")
    assert ("do not apply" in text) == (found.method in ("formula", "instrument"))


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_the_page_reads_a_table_as_the_command_does(visit, downloads):
    """It has a treatment that is ticked or blank, repeated IDs, and a needless column of dates."""
    model = mb.parse_model("dag { X [exposure]; Y [outcome]; Z -> X -> Y; Z -> Y; Y -> D }")
    table = mb.sample(model.as_kind("linear"), 300).round(2)
    table["X"] = (table["X"] > 0).map({True: "aspirin", False: ""})
    table["D"] = pd.date_range("2020-01-01", periods=300).astype(str)
    table = pd.concat([table.assign(id=range(300))] * 2, ignore_index=True)
    table.to_csv("days.csv", index=False)
    visit.work.load(Project(model))
    text = visit.show("data", {}, table)
    assert mb.estimate(model, "days.csv").sentence in text
    assert "Several rows share a value of id" in text
    shown = json.loads(downloads["estimate.json"]())
    assert reproduced(downloads["report.html"]())["effects"] == shown["effects"]


def test_a_click_on_a_node_changes_the_users_own_set(visit):
    visit.work.load_example("m-bias")
    visit.show("data", {OWN: True})
    assert "given {M}" in visit.click("M").text
    assert "By the graph" in visit.click("M").text
