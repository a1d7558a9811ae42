"""The Learn tab gives what `learn` gives, and keeps a table's names to itself."""

import pytest

import mbexplorer as mb
from support.visits import Visit, labeled

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_an_upload_is_learned_with_tiers_and_edges_that_stay_out_of_the_settings(monkeypatch):
    rows = mb.sample("asia", 3000)[["smoke", "lung", "bronc"]].add_prefix("secret ")
    visit = Visit(mb.parse_model("A -> B"), monkeypatch)
    assert mb.learn(rows).sentence in visit.show("data", {"data.tab": "learn"}, rows)

    text = visit.after(labeled(visit.app.multiselect, "Tier 1").select("secret smoke"))
    assert mb.learn(rows, tiers=[["secret smoke"]]).sentence in text
    visit.after(labeled(visit.app.selectbox, "Cause").select("secret lung"))
    visit.after(labeled(visit.app.selectbox, "Effect").select("secret smoke"))
    assert "is in an earlier tier" in visit.after(labeled(visit.app.button, "Require").click())
    assert "The data show 2 edges" in visit.after(labeled(visit.app.button, "Forbid").click())
    assert "secret" not in repr(visit.work.settings)


@pytest.mark.slow
def test_sampled_rows_open_as_the_same_run_on_traces(monkeypatch):
    visit = Visit(mb.load_model("asia"), monkeypatch)
    found = mb.learn("asia", rows=1000, algorithm="pc", bootstrap=20)
    settings = {"data.tab": "learn", "data.learn.algorithm": "pc", "data.learn.resamples": 20}
    text = visit.show("data", settings)
    assert (found.sentence in text, "With these ends" in text) == (True, True)
    visit.after(labeled(visit.app.button, "Open as a trace").click())
    assert f"As in Learn, at α = {found.alpha}." in visit.show("traces")
    assert len(visit.mounted["player"]["runs"]) == 1
