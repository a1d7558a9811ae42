"""The logs in bnlearn/ were printed by bnlearn itself: see make.R there."""

import json
import re
from dataclasses import replace
from pathlib import Path

import networkx as nx
import pandas as pd
import pytest

import mbexplorer as api
from mbexplorer import limits, load_model
from mbexplorer.discovery.blame import assign_blame
from mbexplorer.explain.traces import blame_sentence
from mbexplorer.independence.gtest import GTest
from mbexplorer.io.trace_logs import read_log, traces_of
from mbexplorer.io.traces import read_traces
from mbexplorer.model.sampling import sample
from support import reference
from support.commands import mbexplorer

LOGS = Path(__file__).parent / "bnlearn"
COUNTS = pd.read_csv(LOGS / "counts.csv", index_col="log")["tests"]
CHILD = load_model("child")
TARGET = "HypDistrib"
TABLE = "x,y,given,p\nlung,smoke,,1e-9\nlung,tub,either; smoke,0.2\nlung,asia,smoke,NA\n"


def text_of(name):
    return (LOGS / f"{name}.txt").read_text(encoding="utf-8")


def opened(text, model=CHILD, target=None, alpha=0.05):
    return traces_of(read_log(text.encode(), "log.txt"), model, target, alpha).traces


@pytest.mark.parametrize("name", ["iamb", "gs", "inter.iamb", "fast.iamb", "whitelist"])
def test_each_test_is_the_one_that_bnlearn_ran(name):
    [run] = opened(text_of(name))
    test, dag = GTest(sample(CHILD, 2000), df="classical"), reference.explicit_dag(CHILD.graph)
    for step in run.steps:
        # Only the right given set, which most lines leave out, gives the logged p again.
        p = test.measure(step.x, step.y, step.given)[2]
        assert step.p == pytest.approx(p, rel=1e-4, abs=1e-300)
        assert step.separated == nx.is_d_separator(dag, step.x, step.y, set(step.given))
    assert set(run.boundary) == set(re.findall(r'"(\w+)"', text_of(name)))
    unprinted = 19 - len(run.boundary) if name == "inter.iamb" else 0
    assert run.statistics == len(run.steps) == COUNTS[name] - unprinted


@pytest.mark.filterwarnings("ignore:.*too sparse")
def test_our_iamb_computes_as_many_statistics_as_bnlearn_counts():
    options = {"rows": 2000, "df": "classical", "skip": False}
    # bnlearn ranks by p and we by information, so for some targets the two part ways.
    runs = (api.trace(CHILD, target, "iamb", **options) for target in CHILD.graph.nodes)
    alike = {
        key: run for run in runs if (key := f"{run.target}: {' '.join(run.boundary)}") in COUNTS
    }
    assert len(alike) > 10
    assert {key: run.statistics for key, run in alike.items()} == dict(COUNTS[list(alike)])


@pytest.mark.parametrize("name", ["iamb", "gs", "whitelist"])
def test_the_boundary_is_known_once_the_log_has_ended_and_not_before(name):
    *lines, _ = text_of(name).splitlines()
    assert opened("\n".join(lines))[0].boundary == opened(text_of(name))[0].boundary
    for length in range(2, len(lines)):
        assert opened("\n".join(lines[:length]))[0].boundary is None, length


def test_a_whole_network_gives_a_run_for_each_target_whatever_spaces_its_names_hold():
    assert {run.target: run.boundary for run in opened(text_of("network"), None)} == {
        "left heart": ("left", "left heart report"),
        "left heart report": ("left heart",),
        "left": ("left heart",),
    }


def test_a_console_transcript_and_a_knitted_report_read_like_the_bare_log():
    text = text_of("gs")
    transcript = f"> library(bnlearn)\n> learn.mb(d)\n{text}> test.counter()\n[1] 9\n> \n"
    for other in (transcript.replace("\n", "\r\n"), re.sub("(?m)^", "## ", text)):
        assert list(opened(other)[0].steps) == list(opened(text)[0].steps)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("has p-value", "has pee", r"log.txt: Line 4: '> \w+ has pee .*cannot be read"),
        ("has p-value ", "has p-value 7", "Line 4: The p-value must be a number from 0 to 1"),
        ("> BirthAsphyxia", "> BirthAsfyxia", r"Line \d+: .* Did you mean 'BirthAsphyxia'\?"),
        ("now is ' ", "now is ' Age Sick ' ", r"Line \d+: "),
    ],
)
def test_a_damaged_log_is_refused_with_its_line(old, new, message):
    with pytest.raises(api.InputError, match=message):
        opened(text_of("iamb").replace(old, new, 1))


def test_an_alpha_that_bnlearn_cannot_have_used_is_refused():
    with pytest.raises(api.InputError, match=r"Line \d+: .* for dependent, so its α was above"):
        opened(text_of("gs"), alpha=1e-30)
    with pytest.raises(api.InputError, match=r"Line \d+: .* for independent, so its α was below"):
        opened(text_of("gs"), alpha=0.99)


@pytest.mark.parametrize(
    "text",
    [
        TABLE,
        'X;Y;Given;P\nlung;smoke;NA;1e-9\n\nlung;tub;"smoke;either";0,2\nlung;asia;smoke;\n',
        "x\ty\tgiven\tp\nlung\tsmoke\t[]\t1.0E-9\nlung\ttub\t[either, smoke]\t.2\n"
        "lung\tasia\t[smoke]\tNaN\n",
    ],
)
def test_a_plain_table(text):
    [run] = opened(text, load_model("asia"), "lung")
    assert [(s.y, s.given, s.p, s.independent, s.separated) for s in run.steps] == [
        ("smoke", (), 1e-9, False, False),
        ("tub", ("either", "smoke"), 0.2, True, False),
        ("asia", ("smoke",), None, None, True),
    ]
    assert (run.boundary, run.true_boundary) == (None, ("either", "smoke", "tub"))


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("lung,smok,,0.5", r"Line 6: .*'smok'\. Did you mean 'smoke'\?"),
        ("lung,smoke,,high", "Line 6: The p-value must be"),
        ("lung,,,0.5", "Line 6: A test needs a name"),
        ("lung,smoke,lung,0.5", "Line 6: .* names a variable twice"),
        ('lung,smoke,"tub,asia",0.5', "Line 6: Put ';' between"),
        ("lung,smoke,tub,asia,0.5", "Line 6"),
    ],
)
def test_a_bad_row_is_refused_with_its_line(row, message):
    with pytest.raises(api.InputError, match=message):
        opened(f"{TABLE}\n{row}\n", load_model("asia"), "lung")


def test_too_many_tests_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "TRACE_TESTS", 2)
    for text in (TABLE, text_of("gs")):
        with pytest.raises(api.InputError, match="past the limit"):
            read_log(text.encode(), "log")


def test_the_command_the_function_and_the_saved_file_agree(tmp_path):
    log, saved = LOGS / "gs.txt", tmp_path / "trace.json"
    run = api.trace("child", TARGET, log=log, save=saved)
    [printed] = mbexplorer("trace", "child", "--log", log, "--json").json["runs"]
    assert printed["steps"] == json.loads(json.dumps([vars(step) for step in run.steps]))
    assert list(read_traces(saved.read_bytes()).traces[0].steps) == list(run.steps)
    with pytest.raises(api.InputError, match="have been run already"):
        api.trace("child", TARGET, log=log, rows=100)


def test_a_dataframe_needs_no_model_and_a_stored_log_opens():
    frame = pd.DataFrame({"x": [1, 1], "y": [2, 3], "given": [None, 2], "p": [0.01, 0.5]})
    steps = api.trace(None, "1", log=frame).steps
    assert [(s.given, s.independent) for s in steps] == [((), False), (("2",), True)]
    stored = read_traces((LOGS.parents[1] / "stored" / "trace-1-log.json").read_bytes())
    assert [step.p for step in stored.traces[0].steps] == [1e-9, 0.2, None]


def test_blame_suspects_only_the_wrong_tests_that_bear_on_the_variable():
    tests = [
        ("T", "N", "", 0.01),  # A false dependence, which the next test mends.
        ("T", "N", "P", 0.6),
        ("T", "P", "", 1e-9),
        ("T", "C", "P", 0.3),  # This loses the child, and so the spouse.
        ("T", "S", "P", 0.5),
    ]
    model = api.parse_model("P -> T -> C; S -> C; N")
    log = pd.DataFrame(tests, columns=["x", "y", "given", "p"])
    run = replace(api.trace(model, "T", log=log), boundary=("P",))
    child, spouse = assign_blame(run, model.graph, None)
    assert [(b.name, b.tests) for b in (child, spouse)] == [("C", (3,)), ("S", (3,))]
    assert blame_sentence(spouse, run).startswith("Test 4, of ")
    unrelated = replace(api.trace(model, "T", log=log.head(3)), boundary=("P", "S"))
    [blame] = assign_blame(unrelated, model.graph, None)
    assert blame.tests == ()
    assert blame_sentence(blame, unrelated).startswith("No wrong test bears on C")
