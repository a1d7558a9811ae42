"""Tables on the pages, without a browser: what is held, and the plan that is proposed."""

import pandas as pd
import pytest
import streamlit as st

from mbexplorer import InputError
from mbexplorer.api.column_plans import TablePlanner, to_datasets
from mbexplorer.api.sampling import to_frame
from mbexplorer.api.tables import TableOptions, named_frames
from mbexplorer_app.tables import uploads

CLEAN = pd.DataFrame({"A": ["no", "yes"] * 12, "B": list("012") * 8, "C": list("1100") * 6})
NAMED_ROWS = CLEAN.set_axis(range(1, 25))
STARRED = pd.concat([CLEAN, CLEAN.head(2).assign(B="*")])


@pytest.fixture(autouse=True)
def session(monkeypatch):
    monkeypatch.setattr(st, "session_state", {})


def planned(text, leading=("target",), edits=None):
    uploads.hold("table", "t.txt", text.encode())
    return TablePlanner({"t.txt": uploads.held("table").frame}, leading).planned(edits or {})


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (CLEAN.to_csv(index=False, sep=" "), {}),
        (CLEAN.to_csv(), {}),
        (NAMED_ROWS.to_csv(sep=" ", quoting=1, index_label=False), {}),
        (CLEAN.to_csv(index=False, header=False), {"header": False}),
        (STARRED.to_csv(index=False, sep="\t"), {"drop_missing": True}),
    ],
    ids=["spaces", "index", "write.table", "no header", "stars"],
)
def test_the_page_proposes_what_the_api_reads(text, options, tmp_path):
    (path := tmp_path / "t.txt").write_text(text)
    options = TableOptions(**options)
    read = to_datasets(named_frames({"t": path}, options), None, options)
    for data in (*planned(text).coded.datasets, *read.datasets):
        assert to_frame(data).to_numpy().tolist() == CLEAN.to_numpy().tolist()


def test_a_blank_indicator_drops_no_row():
    text = CLEAN.assign(trial=["yes"] * 8 + [""] * 16).to_csv(index=False)
    found = planned(text, ["indicator", "treatment", "outcome"])
    assert (found.plan.named("indicator"), found.trial_level) == ("trial", "yes")
    assert found.coded.datasets[0].rows == 24


def test_rebinning_keeps_the_target_and_takes_a_decimal_comma():
    text = CLEAN.assign(dose=[step / 4 for step in range(24)]).to_csv(index=False)
    edits = {"B": {"role": "target"}, "dose": {"kind": "binned", "cuts": "1,5; 3,25"}}
    plan = planned(text, edits=edits).plan
    assert (plan.named("target"), plan["dose"].bins) == ("B", (1.5, 3.25))
    edits["dose"]["cuts"] = "2,5"
    assert "can be read in two ways" in planned(text, edits=edits).failure


@pytest.mark.parametrize("content", [b"%PDF-1.7", b"A,B\n", b"A,B\n1,2,3\n4,5\n6,7\n"])
def test_a_bad_file_leaves_the_held_table_in_place(content):
    planned(CLEAN.to_csv(index=False))
    before = uploads.held("table")
    with pytest.raises(InputError, match=r"bad\.csv"):
        uploads.hold("table", "bad.csv", content)
    assert uploads.held("table") is before


def test_each_question_about_a_table_holds_back_the_result_until_it_is_answered():
    rows = [f"{1000 + 7 * (step * 11 % 30):,}\t{step % 13}" for step in range(30)]
    text = "\n".join(["x\ty", "\tscore", *rows, *["1,100\t999"] * 2])

    def found(edits=None, **reading):
        uploads.hold("table", "t.txt", text.encode(), **reading)
        return TablePlanner({"t.txt": uploads.held("table").frame}, []).planned(edits or {})

    assert "a second header" in found().failure
    assert "decimal separator" in found(odd_rows="skip").failure
    assert uploads.held("table").ambiguity.question == "'1,000' may be 1.000 or 1000."
    asking = found(odd_rows="skip", decimal=".")
    assert (asking.coded, asking.rows[1]["overview"].codes) == (None, [("999", 2, "")])
    [data] = found({"y": {"readings": [["999", ""]]}}, odd_rows="skip", decimal=".").coded.datasets
    assert (data.rows, data.numbers["x"][0]) == (30, 1000)
