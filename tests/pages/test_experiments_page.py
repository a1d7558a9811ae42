import csv
import io
import shlex

import pytest

from mbexplorer.experiments.results import stored_results
from support.commands import mbexplorer
from support.visits import labeled


def runs_of(visit, name):
    return list(csv.DictReader(io.StringIO(visit.download(f"{name}.csv").decode())))


def test_a_sweep_on_a_linear_model_does_not_offer_the_g_test(visit):
    visit.work.load_example("linear-m-bias")
    visit.show("experiments", {"experiments.name": "sweep", "experiments.models": ["your model"]})
    menu = labeled(visit.app.selectbox, "Test")
    assert menu.value == "linear"
    assert "G-test" not in menu.options


@pytest.mark.slow
def test_the_league_ranks_at_one_size_from_its_stored_runs(visit):
    def sentence(**settings):
        visit.work.settings = {f"experiments.{key}": value for key, value in settings.items()}
        visit.show("experiments", {"experiments.name": "league"})
        bodies = (each.proto.body for each in visit.app.get("html"))
        return next(body for body in bodies if "smallest mean PR distance" in body)

    by_menu = sentence(**{"league-cell": "All models, 800 rows"})
    assert by_menu == sentence(**{"league-sizes": [800]}) != sentence()


def test_the_two_switches_change_the_mildew_anomaly_and_the_runs_download(visit):
    assert "1.33 for IPC-MB and 0.78 for IAMB" in visit.show("experiments")
    [label] = [each.label for each in visit.app.toggle if each.label.startswith("Skip a test when")]
    assert "0.77 for IPC-MB" in visit.switch(label).text
    stored = stored_results()["mbexplorer reproduce table2 --seeds 5 --rank graph --no-skip"].runs
    assert [float(run["pr_distance"]) for run in runs_of(visit, "table2")] == [
        r["pr_distance"] for r in stored
    ]
    assert b"Plotly.newPlot" in visit.download("table2.html")


@pytest.mark.slow
def test_a_sweep_over_ones_own_model(visit, tmp_path, monkeypatch):
    visit.go("boundaries").paste("dag { A -> B -> C }")
    visit.show("experiments", {"experiments.sweep-seeds": 2})
    visit.choose("experiments.name", "A sweep of your own")
    visit.after(visit.app.multiselect(key="experiments.models").set_value(["asia", "your model"]))
    table = visit.press("Run").mounted["result-table"]
    assert sum("your model" in str(row) for row in table["lines"]) == 2 * 4

    monkeypatch.chdir(tmp_path)
    (tmp_path / "your-model.json").write_bytes(visit.download("your-model.json"))
    _, *command = shlex.split(table["id"])
    assert table["id"] in visit.text
    theirs = mbexplorer(*command, "--json", "--jobs", 1, "--out", ".").json["runs"]
    assert [int(run["tests"]) for run in runs_of(visit, "sweep")] == [
        run["tests"] for run in theirs
    ]

    assert "This is seed 0 alone" in visit.send("result-table", table=table["id"], line=0).text
    assert visit.work.current.example == "asia"
    assert visit.go("experiments").mounted["result-table"] == table
