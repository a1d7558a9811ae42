"""Bringing a model in: pasted, uploaded, from the library or the gallery, or at random."""

import gzip

import pytest

from mbexplorer import load_model, write_model
from mbexplorer.api.links import pack_link, unpack
from mbexplorer_app.state.workspace import ShelfLabel
from support.visits import labeled


@pytest.fixture
def home(visit):
    return visit.go("boundaries")


def test_pasting_and_uploading_and_a_refusal_keeps_the_model(home):
    home.paste('dag { "Salt intake" [e] BP [o] "Salt intake" -> BP <- Age }')
    assert home.marked("CMB") == ["Age", "Salt intake"]
    assert "Line 3" in home.paste("dag {\n A -> B\n B -> A }").text
    assert "Age" in home.nodes()
    content = gzip.compress(write_model(load_model("asia"), "bif").encode())
    assert "either" in home.upload("model", "asia.bif.gz", content).marked("OMB")


def test_a_matrix_is_asked_about_wherever_it_is_opened(home):
    matrix, before = ",A,B\nA,0,0\nB,1,0", home.edges()
    assert "its rows or its columns are the causes" in home.paste(matrix).text
    assert home.edges() == before
    assert list(home.press("The columns are the causes").edges()) == ["A→B"]
    home.upload("model", "matrix.csv", matrix.encode())
    assert list(home.press("The rows are the causes").edges()) == ["B→A"]
    [text] = (area for area in home.menu("Edit as text").app.text_area if "dagitty" in area.label)
    home.after(text.set_value(matrix))
    assert list(home.press("The columns are the causes").edges()) == ["A→B"]


def test_a_published_model_is_found_opened_and_shared(home):
    home.after(home.app.button(key="library-button").click())
    text = home.after(labeled(home.app.text_input, "Search the library").set_value("platt"))
    assert "hepar2" not in [button.label for button in home.app.button]
    assert "DAG, 13 variables, 19 edges" in text
    assert "DAG, 13 variables" not in home.press("shrier-2008").text
    assert "WarmUpExercises" in home.marked("OMB")
    assert (home.chosen("example"), len(home.nodes())) == ("shrier-2008", 13)
    assert unpack(pack_link(home.work.project)).model == home.work.model


def test_a_gallery_entry_tells_its_story_until_another_model_comes(home):
    home.choose("example", "Browse the gallery…").press("simpson")
    for words in ("0.0537", "reversed", "Charig"):
        assert words in home.text
    home.work.resume(unpack(pack_link(home.work.project)), ShelfLabel(visit=True))
    assert "Charig" in home.show("boundaries")
    assert "Charig" not in home.paste("X -> Y").text


def test_a_random_model_can_be_made_and_simulated(visit):
    nodes = visit.go("model").menu("random-menu").press("Generate").go("findimb").nodes()
    assert (len(nodes), sum(node.latent for node in nodes.values())) == (13, 3)
    assert visit.mounted["posterior"]["truth"] is not None
