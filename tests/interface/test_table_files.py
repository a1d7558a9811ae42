"""Tables as other programs save them, through the commands."""

import io
import warnings

import numpy as np
import pandas as pd
import pytest

import mbexplorer as mb
from mbexplorer.api import column_plans as planning
from mbexplorer.api.column_plans import TablePlanner
from mbexplorer.io.tables.catalog import read_table
from support.commands import mbexplorer

ROLES = ("--treatment", "X", "--outcome", "Y", "--desired", "1")


@pytest.mark.parametrize(
    "command",
    [
        ("trace", "--data"),
        ("findimb", *ROLES, "--trial-column", "Z", "--trial-level", "yes", "--data"),
    ],
)
def test_a_header_alone_is_refused_in_plain_words(command, tmp_path):
    path = tmp_path / "t.csv"
    path.write_text("X,Y,Z\n")
    result = mbexplorer(*command, path)
    assert result.status == 2
    assert f"{path}: The table has a header but no rows." in result.err


def test_row_names_can_still_be_left_out_by_name_and_label_the_predictions(tmp_path):
    seen, trial, new = (tmp_path / name for name in ("seen.csv", "trial.csv", "new.csv"))
    mb.sample("confounder", 300).to_csv(seen)
    rows = mb.sample("confounder", 100, randomize="X")
    rows.to_csv(trial)
    rows.head(2).set_axis(["Ann", "Bo"]).to_csv(new)
    files = ("--observational", seen, "--experimental", trial, "--predict", new, "--out", tmp_path)
    result = mbexplorer("findimb", *ROLES, *files, "--leave-out", "column 1")
    assert result.status == 0, result.err
    assert pd.read_csv(tmp_path / "predictions.csv").iloc[:, 0].tolist() == ["Ann", "Bo"]


@pytest.mark.parametrize(
    "command",
    [("convert", "--to", "dot"), ("sample", "--rows", 5), ("sample", "--rows", 5, "--json")],
)
def test_out_writes_as_utf8_what_would_be_printed(command, tmp_path):
    model, out = tmp_path / "model.txt", tmp_path / "out"
    model.write_text('"âge" -> "年"', encoding="utf-8")
    printed = mbexplorer(*command, model).out
    assert "年" in printed
    assert mbexplorer(*command, model, "--out", out).out == ""
    assert out.read_bytes() == printed.encode()
    refused = mbexplorer(*command, model, "--out", tmp_path / "nowhere" / "out")
    assert (refused.status, "cannot be written" in refused.err) == (2, True)


def test_a_workbook_beside_semicolons_gives_the_answer_of_two_plain_files(tmp_path):
    random = np.random.default_rng(0)

    def patients(rows):
        creatinine, arm = random.uniform(0.6, 2.4, rows).round(1), random.integers(0, 2, rows)
        cured = random.random(rows) < np.where((creatinine > 1.5) == arm, 0.9, 0.1)
        return pd.DataFrame({"creatinine": creatinine, "X": arm, "Y": cured.astype(int)})

    records, trial = patients(600), patients(150)
    records.to_csv(tmp_path / "records.csv", index=False)
    records.to_csv(tmp_path / "semicolons.csv", index=False, sep=";", decimal=",")
    trial.to_csv(tmp_path / "trial.csv", index=False)
    trial.to_excel(tmp_path / "trial.xlsx", index=False)

    def answers(*names):
        seen, tried = paths = [tmp_path / name for name in names]
        command = mbexplorer(
            "findimb", *ROLES, "--json", "--observational", seen, "--experimental", tried
        )
        with warnings.catch_warnings(action="ignore"):
            predicted = mb.FindIMB("X", "Y").fit(seen, tried).predict_proba(trial)
        frames = {path.name: read_table(path.read_bytes(), path.name) for path in paths}
        on_page = TablePlanner(frames, ["treatment", "outcome"]).planned({}).coded.datasets
        numbers = [data.numbers["creatinine"].tolist() for data in on_page]
        return command.json, np.asarray(predicted).tolist(), numbers

    mixed = answers("semicolons.csv", "trial.xlsx")
    assert mixed == answers("records.csv", "trial.csv")
    assert mixed[2] == [records.creatinine.tolist(), trial.creatinine.tolist()]


LINE = [
    (1000 + 7 * (step * 11 % 30), 2000 + 14 * (step * 11 % 30) + step % 2) for step in range(30)
]
PLAIN = "".join(f"{x}\t{y}\n" for x, y in LINE)


@pytest.mark.parametrize(
    ("body", "asked", "answer"),
    [
        ("".join(f"{x:,}\t{y}\n" for x, y in LINE), "--decimal point", []),
        ("\tscore\n" + PLAIN, "--odd-rows skip", []),
        (PLAIN + "-200\t5\n" * 3, "--missing -200", ["--drop-missing"]),
    ],
    ids=["decimal mark", "odd row", "code"],
)
def test_a_question_names_the_option_that_answers_it(body, asked, answer, tmp_path):
    (model := tmp_path / "model.txt").write_text("x -> y")

    def fit(rows, *options):
        (tmp_path / "t.tsv").write_text(f"x\ty\n{rows}")
        return mbexplorer("fit", model, "--data", tmp_path / "t.tsv", "--json", *options)

    refused = fit(body)
    assert (refused.status, asked in refused.err) == (2, True)
    assert fit(body, *asked.split(), *answer).json == fit(PLAIN).json


def test_a_dataframe_loses_its_row_of_units_too():
    frame = pd.read_csv(io.StringIO("x\ty\nkg\tcm\n" + PLAIN), sep="\t")
    with pytest.warns(UserWarning, match="a row of units"):
        assert planning.tested_dataset(frame, None, ["x"], None, False).rows == len(LINE)
