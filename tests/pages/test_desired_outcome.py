import pytest
from streamlit.testing.v1 import AppTest


def results():
    from unittest.mock import patch

    import streamlit as st

    from mbexplorer.api.findimb import FitOptions, fit_frames
    from mbexplorer.api.sampling import sample
    from mbexplorer.api.tables import UploadedTable
    from mbexplorer_app.findimb import own_results
    from mbexplorer_app.widgets import controls

    frames = {"seen": sample("confounder", 500), "trial": sample("confounder", 100, 0, "X")}
    frames = {name: frame.rename(columns={"X": "médicament"}) for name, frame in frames.items()}
    outcome, upload = st.session_state["subject"]
    tables = [
        UploadedTable(name, b"", frame, True, f"{name}{upload}") for name, frame in frames.items()
    ]
    controls.set_private_choice("imb-view", "units")
    with patch.object(st, "download_button") as button:
        own_results.render(fit_frames(FitOptions("médicament", outcome), frames), tables)
    files = {call.args[2]: call.args[1]() for call in button.call_args_list}
    st.session_state["files"] = files


def names_a_best(app):
    assert not app.exception
    files = app.session_state["files"]
    # Without the byte order mark, Excel garbles the accent.
    assert files["predictions.csv"].startswith(b"\xef\xbb\xbf")
    assert "médicament" in files["predictions.csv"].decode()
    on_page = any("★" in element.proto.body for element in app.get("html"))
    return {on_page, "★" in str(files["report.html"]), "best" in str(files["predictions.csv"])}


@pytest.mark.parametrize("other", [("Z", 1), ("Y", 2)], ids=["another column", "other tables"])
def test_a_best_treatment_is_named_only_while_the_choice_is_about_these_data(other):
    app = AppTest.from_function(results, default_timeout=60)
    app.session_state["subject"] = ("Y", 1)
    assert names_a_best(app.run()) == {False}
    assert names_a_best(app.selectbox[0].select("1").run()) == {True}
    assert names_a_best(app.run()) == {True}
    app.session_state["subject"] = other
    assert names_a_best(app.run()) == {False}
    assert app.selectbox[0].value is None
