"""Average effects and graded borrowing through the command and the API, on good and bad input."""

import html
import json
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mbexplorer import FindIMB
from support.commands import mbexplorer
from support.trials import numeric_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RECORDS, TRIAL = numeric_rows(1500, 0), numeric_rows(160, 1)


def binary(table):
    return table.assign(Y=np.where(table.Y > 5.5, "yes", "no"))


def with_noise(table, columns):
    noise = np.random.default_rng(len(table)).integers(2, size=(len(table), columns))
    return pd.concat([table, pd.DataFrame(noise).add_prefix("noise")], axis=1)


@pytest.fixture
def findimb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*more, records=RECORDS, trial=TRIAL):
        records.to_csv("records.csv", index=False)
        trial.to_csv("trial.csv", index=False)
        files = "--observational", "records.csv", "--experimental", "trial.csv"
        return mbexplorer("findimb", *files, "--treatment", "X", "--outcome", "Y", *more)

    return run


def test_the_command_and_the_api_give_the_same_effects(findimb):
    tables = {"records": binary(RECORDS), "trial": binary(TRIAL)}
    effects = json.loads(findimb("--json", **tables).out)["effects"]
    frame = FindIMB("X", "Y").fit(*tables.values()).effects_
    assert list(frame) == ["method", "treatment", "against", "outcome", "estimate", "interval"]
    assert effects == json.loads(json.dumps(frame.to_dict("records")))
    assert [e["method"] for e in effects[:4]] == ["trial", "observational", "findimb", "graded"]
    printed = findimb(**tables).out
    assert printed.startswith("Against X = 0, X = 1 probably raises the probability of Y = yes")
    assert len(printed.splitlines()) < 25
    assert "smallest bias" in printed
    assert "not that there is none" in printed


def test_biased_records_are_called_out_and_barely_move_the_answer(findimb):
    printed = findimb("--desired", "lower", records=numeric_rows(1500, 0, bias=-6)).out
    assert "The methods disagree" in printed
    assert "makes it worse" in printed
    assert float(re.search(r"raises the mean of Y by ([\d.]+)", printed)[1]) > 1.4


def test_records_of_controls_alone_are_said_to_be_so(findimb):
    printed = findimb(records=RECORDS[RECORDS.X == 0]).out
    assert "Only controls (X = 0) were borrowed" in printed


def test_overlap_and_units_outside_either_table(findimb):
    pd.DataFrame({"age": [45, 500], "sex": "f"}).to_csv("new.csv", index=False)
    older = RECORDS[RECORDS.age > 40]
    result = findimb("--predict", "new.csv", "--json", records=older)
    found = json.loads(result.out)
    assert found["overlap"][0]["trial_outside"] == pytest.approx((TRIAL.age <= 40).mean())
    assert [unit["outside"] for unit in found["predictions"]] == ["", "trial: age; records: age"]
    assert "unlike the trial in 'age'" in result.err


def test_a_numeric_outcome_points_the_papers_method_to_graded_borrowing_or_bins(findimb):
    refused = findimb("--borrow", "paper")
    assert refused.status == 2
    assert "graded borrowing" in refused.err
    assert "--bins" in refused.err
    assert "with other numbers of equally full bins" in findimb("--bins", "Y=2", "--details").out


def separated(table):
    return table.assign(Y=np.where(table.age > 40, "yes", "no"))


HARD = {
    "separation": (separated(RECORDS), separated(TRIAL), "perfect separation"),
    "constant in the trial": (binary(RECORDS), TRIAL.assign(Y="no"), "same outcome"),
    "a constant number": (RECORDS, TRIAL.assign(Y=3.5), "same outcome"),
    "wide": (with_noise(RECORDS, 60), with_noise(TRIAL[:30], 60), "slopes were shrunk"),
    "one treated row": (RECORDS, TRIAL.assign(X=[1] + [0] * 159), "has 1 row in the trial"),
    "huge numbers": (RECORDS.eval("Y = Y * 1e100"), TRIAL.eval("Y = Y * 1e100"), ""),
}


@pytest.mark.parametrize(("records", "trial", "note"), HARD.values(), ids=list(HARD))
def test_hard_tables_get_a_finite_answer_with_a_note(findimb, records, trial, note):
    known = ("--keep-column", "age") if "separation" in note else ()
    result = findimb("--json", "--out", "results", *known, records=records, trial=trial)
    assert result.status == 0, result.err
    assert note in result.err
    found = json.loads(result.out, parse_constant=pytest.fail)
    assert all(e["interval"][0] < e["interval"][1] for e in found["effects"])
    assert pd.read_csv("results/predictions.csv").filter(like="do(").notna().all(axis=None)


@pytest.mark.parametrize("value", ["no", 2.5])
def test_a_constant_outcome_is_refused(findimb, value):
    result = findimb(records=RECORDS.assign(Y=value), trial=TRIAL.assign(Y=value))
    assert (result.status, "nothing to predict" in result.err) == (2, True)


@pytest.mark.slow
def test_an_omb_of_noise_is_warned_of_and_a_smaller_one_offered(findimb):
    records, trial = (with_noise(binary(table), 200) for table in (RECORDS[:300], TRIAL))
    result = findimb("--json", records=records, trial=trial)
    found = json.loads(result.out)
    assert "more than the rows can support" in result.err
    assert "X" in found["selected"]
    assert len(found["selected"]) < len(found["omb"])


def reproduce(report):
    command = html.unescape(re.search(r"<pre>(.*?)</pre>", report, re.DOTALL)[1])
    result = mbexplorer(*shlex.split(command.replace("\\\n", ""))[1:])
    assert result.status == 0, result.err
    return Path("results/report.html").read_text(encoding="utf-8")


def test_the_report_says_which_method_used_the_bins():
    def report(**options):
        fitted = FindIMB("X", "Y", **options).fit(binary(RECORDS), binary(TRIAL))
        return fitted.report()

    assert "took age as measured. Only FindIMB used the bins." in report()
    assert "took age as measured" not in report(bins={"age": 3})


def test_the_reports_command_reproduces_it(findimb, tmp_path):
    gapped = TRIAL.assign(age=TRIAL.age.mask(TRIAL.index < 7, -99))
    options = "--missing", -99, "--drop-missing", "--against", 1, "--desired", "higher"
    findimb(*options, "--out", "first", trial=gapped)
    report = (tmp_path / "first" / "report.html").read_text(encoding="utf-8")
    assert "7 of 160 in trial.csv" in report
    assert reproduce(report) == report


@pytest.mark.slow
def test_the_units_to_predict_may_be_on_a_sheet_of_their_own(findimb, tmp_path):
    with pd.ExcelWriter("all.xlsx") as book:
        for name, table in {"old": RECORDS[:300], "trial": TRIAL, "new": TRIAL[:3]}.items():
            table.to_excel(book, sheet_name=name, index=False)
    files = [
        w for flag in ("--observational", "--experimental", "--predict") for w in (flag, "all.xlsx")
    ]
    sheets = "--sheet", "old", "--sheet", "trial", "--sheet", "new"
    result = findimb(*files, *sheets, "--json", "--out", "first")
    assert len(json.loads(result.out)["predictions"]) == 3
    report = (tmp_path / "first" / "report.html").read_text(encoding="utf-8")
    assert reproduce(report) == report
    model = FindIMB("X", "Y", sheet=["old", "trial", "new"])
    assert model.fit("all.xlsx", "all.xlsx").predict("all.xlsx").shape == (3,)
    assert len(json.loads(findimb(*files[4:], *sheets[4:], "--json").out)["predictions"]) == 3
