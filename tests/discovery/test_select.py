"""`select` as a function, a command and a scikit-learn selector."""

import numpy as np
import pandas as pd
import pytest

import mbexplorer as api
from mbexplorer.discovery.metrics import pr_distance
from support.commands import mbexplorer


def noisy(numeric, rows=1000, noise=200, seed=0):
    """V0 to V3 drive T."""
    rng = np.random.default_rng(seed)
    shape = rows, 4 + noise
    columns = rng.normal(size=shape) if numeric else rng.integers(2, size=shape)
    score = columns[:, :4].sum(axis=1) + rng.normal(size=rows)
    return pd.DataFrame(columns).add_prefix("V").assign(T=score if numeric else score > 2)


TRUE = ("V0", "V1", "V2", "V3")


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.slow
def test_it_finds_four_columns_among_noise(numeric):
    found = api.select(noisy(numeric), "T")
    [run] = found.runs
    assert (found.test, found.alpha) == ("flexible", 0.001)
    assert set(TRUE) <= set(run.boundary)
    assert len(run.boundary) <= 7
    assert (run.warning, found.notes) == (None, ())


@pytest.mark.filterwarnings("ignore")
@pytest.mark.slow
def test_each_run_opens_as_a_trace_and_the_or_rule_helps():
    table = api.sample("child", 500)
    found = api.select(table)
    settings = {"data": table, "alpha": found.alpha, "test": found.test}
    for run in found.runs[::4]:
        assert api.trace(None, run.target, found.algorithm, **settings).boundary == run.boundary
    plain = [api.trace("child", run.target, "fbed", **settings) for run in found.runs]
    pairs = list(zip(found.runs, plain, strict=True))
    ours = sum(pr_distance(run.boundary, trace.true_boundary) for run, trace in pairs)
    assert ours < sum(pr_distance(trace.boundary, trace.true_boundary) for trace in plain)


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.slow
def test_a_duplicate_stands_in_and_splits_the_resamples(numeric):
    table = noisy(numeric, noise=6)
    table = table.assign(W=table["V0"] if numeric else 1 - table["V0"], flat=7)
    with pytest.warns(UserWarning, match="Column") as notes:
        first, *few = (api.select(table, "T", bootstrap=n, seed=1) for n in (30, 5, 5))
    assert few[0] == few[1]
    assert "'flat' is constant" in str(notes[0].message)
    assert "'V0' and 'W' are duplicates" in str(notes[1].message)
    [run] = first.runs
    assert (run.boundary, run.stand_ins) == (TRUE, {"V0": ("W",)})
    assert run.stability["V0"] + run.stability["W"] == pytest.approx(1)
    assert 0.2 < run.stability["W"] < 0.8
    assert run.stability["V1"] == 1
    # Rows that were drawn twice would let each noise column in several times as often.
    assert sum(share for name, share in run.stability.items() if name not in (*TRUE, "W")) < 0.15


def test_collinear_columns_are_named_and_every_target_gets_an_answer():
    table = noisy(True, 300, noise=1)
    with pytest.warns(UserWarning, match="'V1', 'V2' and 'sum' are collinear"):
        found = api.select(table.assign(sum=table["V1"] + 2 * table["V2"]))
    assert {run.target: run.boundary for run in found.runs}["sum"] == ("V1", "V2")


@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("rows", [1, 3, 60])
def test_it_says_when_the_rows_are_too_few(numeric, rows):
    with pytest.warns(UserWarning) as notes:  # noqa: PT030
        api.select(noisy(numeric, rows, noise=8), "T", bootstrap=2)
    assert f"too few to be sure that no member is missing: {rows} row" in str(notes[-1].message)


def test_a_rare_target_and_numbers_that_may_be_codes_are_pointed_out():
    table = noisy(False, noise=0).assign(T=np.arange(1000) < 6, code=np.arange(1000) % 9)
    with pytest.warns(UserWarning, match="in all but 6|'code' were read as measurements") as notes:
        api.select(table, "T")
    assert len(notes) == 2
    with pytest.warns(UserWarning, match="too few"):
        assert "measurements" not in str(api.select(table.head(9), "T").notes)


def test_the_command(tmp_path):
    file = tmp_path / "table.csv"
    noisy(False, noise=2).to_csv(file, index=False)
    every = mbexplorer("select", "--data", file, "--json").json
    assert (every["algorithm"], every["test"], every["alpha"]) == ("fbed-or", "flexible", 0.002)
    assert every["runs"][0] == {
        "target": "T",
        "boundary": list(TRUE),
        "warning": None,
        "rows": 1000,
    }
    one = "select", "--data", file, "--target", "T", "--bootstrap", 4
    assert mbexplorer(*one, "--json").json["runs"][0]["stability"]["V0"] == 1
    text = mbexplorer(*one).out
    assert "not a list of causes" in text
    assert "100%" in text
    flags = text.splitlines()[-1].partition(" with ")[2].split()
    traced = mbexplorer("trace", "--data", file, "--target", "T", *flags, "--json").json
    assert traced["runs"][0]["boundary"] == list(TRUE)
    for wrong in (["--target", "t1"], ["--bootstrap", -1], ["--bootstrap", 10**6], ["--seed", -1]):
        assert mbexplorer("select", "--data", file, *wrong).status == 2


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore")
def test_the_selector_passes_the_checks_of_scikit_learn():
    from sklearn.utils.estimator_checks import check_estimator

    results = check_estimator(api.BoundarySelector(), on_fail=None)
    assert len(results) > 40
    assert [(r["check_name"], r["exception"]) for r in results if r["status"] == "failed"] == []


@pytest.mark.slow
def test_the_selector_takes_text_gaps_any_index_and_a_column_named_y():
    X = noisy(True, 400, noise=1).set_axis(range(800, 0, -2)).rename(columns={"V0": "Y"})
    y = X.pop("T")
    X["V1"] = np.where(X["V1"] > 0, "high", "low")
    X["count"] = range(400)
    X.iloc[::9, 2] = np.nan
    with pytest.warns(UserWarning, match="rows that are complete"):
        assert api.BoundarySelector().fit(X, y).boundary_ == ("V1", "V2", "V3", "Y")
    with pytest.warns(UserWarning, match="became"):
        selector = api.BoundarySelector(keep_missing=True).fit(X, y.reset_index(drop=True))
    assert list(selector.get_feature_names_out()) == ["Y", "V1", "V2", "V3"]
    assert selector.set_output(transform="pandas").transform(X).equals(X.iloc[:, :4])
