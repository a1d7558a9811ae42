"""The Data page: one table with one plan and one set of matches, and links from before it."""

import warnings
from pathlib import Path

import pandas as pd
import pytest

import mbexplorer as mb
from mbexplorer.api.projects import Project
from support.commands import mbexplorer as command
from support.visits import Visit

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

CHAIN = "Rain -> Mud -> Fall"
with warnings.catch_warnings(action="ignore"):
    ROWS = mb.sample(mb.parse_model(CHAIN), 400)
# Two columns differ from their nodes in case, and one has another name.
DAYS = ROWS.rename(columns={"Rain": "RAIN", "Fall": "fall", "Mud": "secret"})


@pytest.fixture
def visit(monkeypatch):
    return Visit(mb.parse_model(CHAIN), monkeypatch)


@pytest.mark.slow
def test_released_links_to_select_show_the_same_rows_target_and_boundary(visit):
    assert "The Markov boundary of Y B M W X" in visit.follow("select")
    text = visit.follow("select-asia")
    assert "The Markov boundary of smoke bronc lung" in text
    assert ("on 700 rows" in text, "Resamples that select it" in text) == (True, True)
    assert (visit.app.session_state["page"], visit.work.settings["data.seed"]) == ("data", 3)
    visit.show("traces")
    assert "player" in visit.mounted

    visit.follow("select-table")
    assert "Your table" in [each.label for each in visit.app.file_uploader]
    assert visit.work.settings["data.tab"] == "select"


def test_a_released_link_to_the_independencies_stays_on_boundaries(visit):
    assert "The graph implies these 5 independencies" in visit.follow("implied")
    [section] = visit.mounted["options"]["sections"]
    assert [option.text for option in section.options if option.chosen] == ["B ⊥ M"]


def test_one_upload_and_one_match_serve_every_job_and_stay_out_of_the_settings(visit):
    opened = {"match-menu": True}
    assert "no column for Mud" in visit.show("data", {"data.tab": "test"}, DAYS, menus=opened)
    [menu] = [box for box in visit.app.selectbox if box.label == "The column of this node"]
    assert menu.options == ["secret"]
    text = visit.after(menu.select("secret"))
    found = mb.implied(mb.parse_model(CHAIN), DAYS, rename={"secret": "Mud"})
    assert found == mb.implied(mb.parse_model(CHAIN), ROWS)
    assert found.sentence in text

    visit.show("traces", {"traces.test": "table", "traces.target": "Mud"})
    [run] = visit.mounted["player"]["runs"]
    assert run["result"].found == mb.trace(mb.parse_model(CHAIN), "Mud", data=ROWS).boundary
    assert "days.csv Observational table" in visit.show(
        "findimb",
        **{
            "private-choices": {
                **visit.app.session_state["private-choices"],
                "findimb-source": "own",
            }
        },
    )

    visit.show("data", {"data.tab": "fit"})
    visit.after(visit.app.button(key="fit").click())
    fitted = mb.fit(mb.parse_model(CHAIN), ROWS)
    assert visit.work.model.tables == fitted.tables
    assert "secret" not in repr(visit.work.project)


def test_an_edit_of_the_plan_reaches_every_job(visit):
    table = ROWS.assign(Mud=ROWS["Mud"].mask(ROWS.index < 50))
    assert "Tested on the rows that have a value: Mud" in visit.show(
        "data", {"data.tab": "select"}, table
    )
    dropped = "50 of 400 rows are dropped"
    assert dropped in visit.show("data", edits={"Mud": {"gaps": "drop"}})
    assert dropped in visit.show("data", {"data.tab": "test"})
    assert dropped in visit.show("traces", {"traces.test": "table"})
    assert "no column for Mud" in visit.show("data", edits={"Mud": {"role": "out"}})


def test_a_table_that_has_no_graph_starts_one_without_its_ids(visit):
    table = pd.DataFrame({"id": range(40), "dose": [1, 2] * 20, "cured": [0, 0, 1, 1] * 10})
    assert "No column of this table is a node" in visit.show("data", {"data.tab": "test"}, table)
    assert "has no edges" in visit.after(visit.app.button(key="start-graph-first").click())
    assert (visit.work.model.graph.nodes, visit.work.model.graph.directed) == (
        ("cured", "dose"),
        (),
    )
    assert [row["name"] for row in visit.mounted["columns"]["rows"]] == list(table)


def test_an_example_opens_on_rows_that_suit_it_and_the_upload_is_kept(visit):
    def origin():
        visit.show("data", {"data.tab": "columns"})
        return next(group.value for group in visit.app.button_group if group.label == "The rows")

    visit.show("data", table=ROWS)
    visit.work.load_example("m-bias")
    assert origin() == "sampled"
    visit.work.load_example("nhefs")
    assert origin() == "example"
    visit.work.load(Project(mb.parse_model("qsmk -> age")))
    assert origin() == "example"
    visit.work.settings["data.origin"] = "upload"
    assert "days.csv" in visit.show("data")


def test_no_model_is_fitted_to_its_own_sample(visit):
    assert "Sampled rows only repeat the model" in visit.show("data", {"data.tab": "fit"})
    assert "fit" not in [button.key for button in visit.app.button]


@pytest.mark.parametrize("job", ["implied", "fit", "trace"])
def test_each_command_matches_whatever_the_case_and_says_how_to_match_the_rest(job, tmp_path):
    (graph := tmp_path / "graph.txt").write_text(CHAIN)
    ROWS.to_csv(clean := tmp_path / "clean.csv", index=False)
    DAYS.to_csv(days := tmp_path / "days.csv", index=False)
    asked = job, graph, "--json", *["--target", "Mud"] * (job == "trace"), "--data"
    refused = command(*asked, days)
    assert (refused.status, "--rename COLUMN=Mud" in refused.err) == (2, True)
    matched, plain = (
        command(*asked, days, "--rename", "secret=Mud").json,
        command(*asked, clean).json,
    )
    assert (matched["runs"] == plain["runs"]) if job == "trace" else (matched == plain)


def test_one_column_is_never_two_nodes():
    model = mb.parse_model("age -> AGE -> y")
    for column in ("age", "Age"):
        with pytest.raises(mb.InputError, match="AGE"):
            mb.implied(model, pd.DataFrame({column: [0, 1] * 20, "y": [0, 1] * 20}))


def test_nhefs_has_the_published_rows_and_crude_difference():
    [run] = mb.select("nhefs", "wt82_71").runs
    assert (run.rows, "qsmk" in run.boundary) == (1566, True)
    table = pd.read_csv(Path(__file__).parents[2] / "assets" / "examples" / "nhefs.csv")
    gains = table.groupby("qsmk")["wt82_71"].mean()
    assert (table["qsmk"].sum(), round(gains[1] - gains[0], 3)) == (403, 2.541)
    assert mb.load_model("nhefs").graph.measured == tuple(sorted(table))


def test_a_lesson_opens_nhefs_and_a_table_with_no_graph_gets_one(visit):
    visit.app.query_params.update(lesson="estimating", step="2")
    visit.go("lessons").send("choices", id=visit.mounted["choices"]["id"], choice="Above")
    assert "The crude difference is +2.54" in visit.text
    assert "1,566 rows" in visit.press("Open in the full page").text

    rows = mb.sample("confounder", 500).rename(columns={"Z": "site"})
    visit.press("Your table").upload("shared-table", "t.csv", rows.to_csv(index=False).encode())
    assert sorted(visit.press("Start a graph from these columns").nodes()) == ["X", "Y", "site"]
    visit.choose("example", "confounder").press("Your table").press("Estimate")
    assert "There is no estimate" in visit.text
    visit.menu("match-menu").choose(f"match-{b'Z'.hex()}", "site")
    assert mb.estimate("confounder", rows, rename={"site": "Z"}).sentence in visit.text
