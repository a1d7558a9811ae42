"""A new test, algorithm, estimator and format, each declared once and added to its list.

test_plugging_in.py runs this as a program, since help and menus read the lists on import.
"""

from pathlib import Path

import mbexplorer as api
from mbexplorer.discovery.algorithms import catalog as algorithms
from mbexplorer.discovery.algorithms.algorithm import AlgorithmEntry, asking
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.estimators.estimator import Estimator
from mbexplorer.estimation.findimb.estimators.one_set import OneSet
from mbexplorer.independence.catalog import TESTS
from mbexplorer.independence.data_test import DataTest
from mbexplorer.io.models.catalog import MODEL_FORMATS
from mbexplorer.io.models.draft import ModelDraft
from mbexplorer.io.models.format import ModelFormat


class Agreeing(DataTest):
    name = "agree"
    title = "Agreement test"
    statistic = "A"

    def measure(self, x, y, given):
        share = (self.data.codes[x] == self.data.codes[y]).mean()
        return share, 1.5, 1 - share**0.05


def marginal(search):
    search.working("scan", ())
    others = [name for name in search.variables if name != search.target]
    return [name for name in others if search.test(search.target, name, ()).dependent]


def smoothed(study, priors):
    return OneSet.learned(study, study.experimental, 10 * priors.dirichlet)


def read(text):
    draft = ModelDraft()
    for line in text.splitlines():
        draft.edge(*line.split(" causes "))
    return draft


def write(model):
    return "".join(f"{a} causes {b}\n" for a, b in model.graph.directed)


TEST = Agreeing
ENTRY = AlgorithmEntry(
    name="marginal",
    title="Marginal scan",
    run=marginal,
    summary="keeps whatever depends on the target.",
    exact_on="neither",
    pseudocode=asking(0, "scan", "test T and V", dependent="keep V"),
)
ESTIMATOR = Estimator("smoothed", "Smoothed trial", smoothed)
FORMAT = ModelFormat(
    "prose", "Plain prose", ("prose",), lambda text: " causes " in text, read, write
)

TESTS[TEST.name] = TEST
algorithms.ENTRIES[ENTRY.name] = ENTRY
algorithms.BUILT_IN[ENTRY.name] = ENTRY.run
algorithms.TITLES[ENTRY.name] = ENTRY.title
ESTIMATORS[ESTIMATOR.name] = ESTIMATOR
MODEL_FORMATS.insert(0, FORMAT)


def traced():
    return api.trace("asia", "dysp", "marginal", rows=200, test="agree", save="saved.json")


def use_in_python():
    from mbexplorer.io.traces import read_traces

    run = traced()
    rows = api.sample(api.load_model("asia"), 200)
    first = run.steps[0]
    assert (first.g, first.df) == ((rows[first.x] == rows[first.y]).mean(), 1.5)
    saved = read_traces(Path("saved.json").read_bytes())
    assert (saved.setup.test, list(saved.traces[0].steps)) == ("agree", list(run.steps))


def use_in_commands():
    from support.commands import mbexplorer

    both = "--algorithm", "marginal", "--test", "agree", "--rows", 200
    text = mbexplorer("trace", "asia", "--target", "dysp", *both).out.splitlines()
    assert text[1].split()[6:8] == ["A", "df"]
    assert "1.5" in text[2]
    assert all(name in mbexplorer("trace", "--help").out for name in ("agree", "marginal"))
    assert mbexplorer("check", "marginal").status == 1
    assert mbexplorer("trace", "asia", *both, "--df", "classical").status == 2
    totals = mbexplorer("trace", "asia", *both, "--json").json["summary"]
    swept = mbexplorer("reproduce", "sweep", "--model", "asia", "--seeds", 1, *both, "--out", "out")
    assert "--test agree" in swept.out
    assert f"{totals['pr_distance']:.3f}" in swept.out, swept
    Path("asia.prose").write_text(mbexplorer("convert", "asia", "--to", "prose").out)
    entrants = "--model", "asia.prose", "--seeds", 1, *both, "--out", "out"
    assert "Marginal scan (agree" in mbexplorer("reproduce", "league", *entrants).out
    formats = " ".join(mbexplorer("convert", "--help").out.split())
    assert all(name in formats for name in ("|prose|", "Plain prose"))
    assert "smoothed" in mbexplorer("findimb", "--help").out


def script():
    import streamlit as st

    from mbexplorer_app.frame import navigation

    navigation.show(lambda: navigation.render(st.session_state["page"]))


def visit(page, **settings):
    from streamlit.testing.v1 import AppTest

    from mbexplorer_app.state.workspace import Version, Workspace

    app = AppTest.from_function(script, default_timeout=120)
    work = Workspace(Version(api.load_model("asia"), None), restored=True)
    work.open_view(page, settings)
    app.session_state["workspace"], app.session_state["page"] = work, page
    assert not app.run().exception, app.exception[0].stack_trace
    return {menu.label: menu.options for menu in [*app.selectbox, *app.multiselect]}


def use_in_pages():
    from mbexplorer_app import components

    run, mounted = traced(), {}
    components.mount = lambda name, data, *_: mounted.update({name: data})
    menus = visit("traces", algorithm="marginal", test="agree-test", target="dysp", rows=200)
    assert "Marginal scan" in menus["Algorithm"]
    assert "Agreement test" in menus["Test"]
    assert "df rule" not in menus
    [packed] = mounted["player"]["runs"]
    assert (packed["result"].found, packed["test"]["statistic"]) == (run.boundary, "A")
    assert packed["listing"][0].text == "test T and V"
    assert (
        mounted["player"]["details"][0]["evidence"]["sentence"]
        == "The Agreement test used 200 rows."
    )
    visit("traces", view="compare", differences=["test"], test="agree-test")
    assert "Agreement test" in mounted["comparison"]["titles"][0]
    menus = visit("experiments", name="sweep")
    assert "Marginal scan" in menus["Algorithms"]
    assert "Agreement test" in menus["Test"]
    assert "Agreement test" in visit("experiments", name="league")["Tests"]
    assert "Smoothed trial" in visit("experiments", name="figure5")["Also compare"]


if __name__ == "__main__":
    use_in_python()
    use_in_commands()
    use_in_pages()
