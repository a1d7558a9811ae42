"""An estimator that is added to the list reaches every place that offers estimators."""

from dataclasses import dataclass

import numpy as np
import pytest
from streamlit.testing.v1 import AppTest

from mbexplorer import InputError
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.estimators.estimator import Estimator
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.experiments.results import stored_results
from mbexplorer.experiments.simulations import Simulation
from support.commands import mbexplorer


@dataclass
class Guess:
    study: Study

    def predict(self, units):
        rows = self.study.experimental.rows
        share = rows / (rows + 100)
        return np.broadcast_to([1 - share, share], (units.rows, len(self.study.arms), 2))

    def intervals(self, units, mass):
        return self.predict(units) * mass, self.predict(units)


@pytest.fixture(autouse=True)
def guess(monkeypatch):
    monkeypatch.setitem(ESTIMATORS, "guess", Estimator("guess", "Guess", lambda s, _: Guess(s)))


def test_the_findimb_command_compares_it(tmp_path):
    for name, more in (("seen", []), ("trial", ["--randomize", "X"])):
        (tmp_path / name).write_text(mbexplorer("sample", "confounder", "--rows", 300, *more).out)
    files = ["--observational", tmp_path / "seen", "--experimental", tmp_path / "trial"]
    outcome = mbexplorer(
        "findimb", *files, "--treatment", "X", "--outcome", "Y", "--estimator", "guess"
    )
    assert outcome.out.splitlines()[-1].split() == ["Guess", "1", "0.250", "0.750"]


@pytest.mark.slow
def test_a_figure_takes_it_on_request_and_otherwise_keeps_the_papers_runs(tmp_path):
    command = ["reproduce", "figure5", "--seeds", 1, "--out", tmp_path, "--json"]
    plain = mbexplorer(*command).json["runs"]
    stored = next(each for each in stored_results().values() if each.name == "figure5")
    assert plain == [pytest.approx(run, abs=1e-8) for run in stored.runs if run["seed"] == 0]
    wider = mbexplorer(*command, "--estimator", "guess").json
    assert [run for run in wider["runs"] if run["method"] != "Guess"] == plain
    assert len(wider["runs"]) == len(plain) + 11
    assert wider["command"].endswith("--estimator guess")
    assert "Guess" in (tmp_path / "figure5.html").read_text("utf-8")


@pytest.mark.parametrize(("name", "cause"), [("trial", "already"), ("fcit-imb", "too slow")])
def test_a_figure_refuses_an_estimator_that_it_has_or_cannot_afford(name, cause):
    with pytest.raises(InputError, match=cause):
        Simulation("figure4", 1, (name,))


def pages():
    from unittest.mock import patch

    import streamlit as st

    from mbexplorer import load_model
    from mbexplorer.api.simulation import simulated_study
    from mbexplorer_app.experiments import choosing
    from mbexplorer_app.findimb import simulation
    from mbexplorer_app.state.workspace import workspace

    model = load_model("confounder")
    setup = simulated_study(model, seed=9731)
    for view in ("estimates", "methods"):
        chosen = {"view": view, "estimator": "guess", "observed": 100}
        workspace().settings.update({f"findimb.{key}": value for key, value in chosen.items()})
        with patch.object(simulation.components, "mount") as mount:
            simulation.show_chart(setup, -1)
        st.session_state[view] = mount.call_args.args[1]
    workspace().settings["experiments.name"] = "figure3"
    st.session_state["experiment"] = choosing.ask(st.container())


@pytest.mark.slow
def test_the_pages_offer_it():
    app = AppTest.from_function(pages, default_timeout=120).run()
    assert not app.exception
    estimates, methods = app.session_state["estimates"], app.session_state["methods"]
    assert ["guess", "Guess"] in estimates["estimators"]
    at = estimates["detail"]["sizes"].index(100)
    assert estimates["detail"]["values"][at][0][0] == [5000, 4500, 5000]
    assert [title for title, _ in methods["detail"]["errors"]] == list(methods["lineStyles"])
    assert len(set(methods["lineStyles"].values())) == len(ESTIMATORS)
    app.multiselect[0].select("guess").run()
    assert app.session_state["experiment"].added == ("guess",)
