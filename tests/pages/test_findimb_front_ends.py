"""FindIMB on your data: the page asks what the command refuses, and all answer alike."""

import io

import numpy as np
import pandas as pd
import pytest
from streamlit.testing.v1 import AppTest

from mbexplorer import FindIMB
from support.commands import mbexplorer
from support.trials import numeric_rows, patients

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RECORDS, TRIAL = patients(1500, 0, is_trial=False), patients(300, 1, is_trial=True)
PLAIN = {"arm": "treatment", "dead": "outcome"}


def script():
    from unittest.mock import patch

    import streamlit as st

    from mbexplorer_app import components
    from mbexplorer_app.findimb import own_tables
    from mbexplorer_app.tables import uploads
    from mbexplorer_app.widgets import controls

    for key, content in st.session_state.pop("uploads", {}).items():
        uploads.hold(key, f"{key}.csv", content)
        controls.set_private_choice("imb-single", key == "imb-both")
    with patch.object(st, "download_button") as button, patch.object(components, "mount"):
        own_tables.render(lambda: None)
    st.session_state["files"] = {call.args[2]: call.args[1]() for call in button.call_args_list}


@pytest.fixture
def page():

    def visit(*tables):
        keys = ["imb-observational", "imb-trial"] if len(tables) == 2 else ["imb-both"]
        app = AppTest.from_function(script, default_timeout=120)
        texts = (table.to_csv(index=False).encode() for table in tables)
        app.session_state["uploads"] = dict(zip(keys, texts, strict=True))
        assert not app.run().exception
        return app

    return visit


def shown(app):
    assert not app.exception
    return " ".join(element.proto.body for element in app.get("html"))


def press(app, label):
    return next(button for button in app.button if button.label == label).click().run()


def menu(app, label):
    return next(box for box in app.selectbox if box.label == label)


def effects(app):
    return pd.read_csv(io.BytesIO(app.session_state["files"]["effects.csv"]))


def messy(table):
    """With an ID, a date, a column that the treatment changed, and an outcome of x or blank."""
    rng = np.random.default_rng(len(table))
    return table.assign(
        dead=table.dead.map({"yes": "x", "no": ""}),
        mrn=10**6 + rng.choice(9 * 10**6, len(table), replace=False),
        admitted=pd.date_range("2020-01-01", periods=len(table)),
        nausea=rng.random(len(table)) < np.where(table.arm == "drug", 0.7, 0.1),
    )


STUDIES = {
    "drug and placebo, with whole ages": [t.rename(columns=PLAIN) for t in (RECORDS, TRIAL)],
    "levels only": [t.drop(columns="age").rename(columns=PLAIN) for t in (RECORDS, TRIAL)],
    "messy": [messy(t).rename(columns=PLAIN) for t in (RECORDS, TRIAL)],
    "a numeric outcome and three arms": [
        numeric_rows(rows, rows, arms=3).rename(columns={"X": "treatment", "Y": "outcome"})
        for rows in (900, 150)
    ],
}


@pytest.mark.parametrize("tables", STUDIES.values(), ids=list(STUDIES))
@pytest.mark.slow
def test_the_page_the_command_and_python_write_the_same_results(page, tables, tmp_path):
    paths = [tmp_path / name for name in ("records.csv", "trial.csv")]
    for table, path in zip(tables, paths, strict=True):
        table.to_csv(path, index=False)
    roles = "--treatment", "treatment", "--outcome", "outcome"
    files = "--observational", paths[0], "--experimental", paths[1]
    assert mbexplorer("findimb", *files, *roles, "--out", tmp_path).status == 0
    app = page(*tables)
    for name in ("effects.csv", "predictions.csv"):
        assert app.session_state["files"][name] == (tmp_path / name).read_bytes()
    fitted = FindIMB("treatment", "outcome").fit(*tables)
    assert list(fitted.effects_.estimate) == pytest.approx(list(effects(app).estimate), abs=1e-5)
    assert list(map(str, effects(app).against)) == list(fitted.effects_.against)
    saved = pd.read_csv(tmp_path / "predictions.csv").filter(like="do(")
    assert fitted.predict_table().filter(like="do(").values == pytest.approx(saved.values, abs=1e-4)


def test_guessed_roles_are_confirmed_before_any_result(page):
    def named(table):
        table = table.rename(columns={"arm": "Allocation", "dead": "Died at 30 days"})
        return table.assign(Group=table.index % 2, Class=table.index % 3)

    app = page(named(RECORDS), named(TRIAL))
    assert "Allocation&#x27; the treatment and &#x27;Died at 30 days&#x27; the outcome?" in shown(
        app
    )
    assert not app.session_state["files"]
    assert set(effects(press(app, "Yes, use these roles")).against) == {"placebo"}


@pytest.mark.parametrize(
    ("name", "marks", "answer"), [("cohort", (1, 2), "2"), ("source", ("registry", ""), "(blank)")]
)
def test_the_trials_mark_is_asked_for_with_its_count(page, name, marks, answer):
    tables = [table.rename(columns=PLAIN) for table in (RECORDS, TRIAL)]
    both = pd.concat(table.assign(**{name: m}) for table, m in zip(tables, marks, strict=True))
    app = press(page(both), "Yes, use these roles")
    assert not app.session_state["files"]
    assert f"{answer}: 300 rows" in menu(app, "The trial's rows").options
    menu(app, "The trial's rows").select(answer).run()
    pd.testing.assert_frame_equal(effects(app), effects(page(*tables)))


def test_follow_up_time_is_asked_about(page):
    tables = (t.assign(futime=t.index * 7 % 90).rename(columns=PLAIN) for t in (RECORDS, TRIAL))
    app = page(*tables)
    assert "looks like the time" in shown(app)
    assert not app.session_state["files"]
    assert "Censoring is not modeled" in shown(press(app, "Leave it out"))


def test_columns_of_different_names_can_be_matched(page):
    records, trial = (table.rename(columns=PLAIN) for table in (RECORDS, TRIAL))
    app = page(records, trial.rename(columns={"severe": "Critically ill"}))
    menu(app, "is the same as").select("severe").run()
    assert "--rename &#39;Critically ill=severe&#39;" in app.session_state["files"]["report.html"]
    pd.testing.assert_frame_equal(effects(app), effects(page(records, trial)))
