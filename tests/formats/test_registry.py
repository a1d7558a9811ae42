"""A format is one entry in one list, and its notes reach the page, the commands and the API."""

import pytest
from streamlit.testing.v1 import AppTest

import mbexplorer as api
from mbexplorer import Model
from mbexplorer.io.models import catalog
from mbexplorer.io.models.draft import ModelDraft
from mbexplorer.io.models.format import ModelFormat
from mbexplorer.io.models.reading import parse_project
from mbexplorer_app.state.workspace import Version, Workspace
from support.commands import mbexplorer


def read_prose(text):
    draft = ModelDraft()
    for line in text.splitlines():
        draft.edge(*line.split(" causes "))
    draft.notes.append("Prose was read.")
    return draft


PROSE = ModelFormat(
    "prose",
    "Plain prose",
    ("prose",),
    recognizes=lambda start: " causes " in start,
    read=read_prose,
    write=lambda model: "".join(f"{a} causes {b}\n" for a, b in model.graph.directed),
)


@pytest.fixture
def prose():
    catalog.MODEL_FORMATS.insert(0, PROSE)
    yield
    catalog.MODEL_FORMATS.remove(PROSE)


@pytest.fixture
def page():
    """The Boundaries page, with its menus open."""
    app = AppTest.from_string(
        "from mbexplorer_app.frame import navigation\n"
        "navigation.show(lambda: navigation.render('boundaries'))",
        default_timeout=60,
    )
    work = Workspace(Version(Model(api.parse_model("dag {}").graph), None), restored=True)
    app.session_state["workspace"], app.session_state["save-menu"] = work, True
    return app


def shown(page):
    assert not page.exception
    return " ".join(element.proto.body for element in page.get("html"))


@pytest.mark.usefixtures("prose")
def test_a_new_format_is_read_and_written_by_the_commands_and_the_api(tmp_path):
    done = mbexplorer("convert", "bow", "--to", "prose")
    assert done.out == api.write_model("bow", "prose") == "X causes Y\n"
    assert "Plain prose cannot hold the treatment and the outcome." in done.err
    (file := tmp_path / "model").write_text(done.out)
    done = mbexplorer("convert", file)
    assert (done.json["directed"], done.err) == ([["X", "Y"]], f"Note: {file}: Prose was read.\n")
    with pytest.warns(UserWarning, match="Prose was read") as caught:
        api.load_model(file), api.parse_model("X causes Y")
    assert [warning.filename for warning in caught] == [__file__] * 2


@pytest.mark.slow
@pytest.mark.usefixtures("prose")
def test_a_new_format_is_in_the_menus_and_its_notes_are_shown(page):
    page.session_state["workspace"].load(parse_project("X causes Y"))
    assert "Prose was read." in shown(page.run())
    assert any("Plain prose" in group.options for group in page.get("button_group"))
    assert any("Plain prose" in box.proto.label for box in page.get("file_uploader"))
    assert "Prose was read." not in shown(page.button("dismiss-notes").click().run())


@pytest.mark.slow
def test_the_page_takes_up_a_files_adjusted_set_and_names_its_two_outcomes(page):
    work = page.session_state["workspace"]
    work.load(parse_project("a [o] b [o] x [e] z [adjusted] {x z} -> {a b}"))
    work.dismiss_notes()
    assert "marks a and b as outcomes" in shown(page.run())
    assert work.settings["boundaries.tried"] == ["z"]


def test_two_outcomes_are_named_where_one_is_needed_and_are_written_back(tmp_path):
    (file := tmp_path / "model").write_text("a [o] b [o] x [e] a <- x -> b")
    assert "Error: " in (done := mbexplorer("boundaries", file)).err
    assert "marks a and b as outcomes, so one of them must be named" in done.err
    assert mbexplorer("boundaries", file, "--outcome", "b", "--json").json["outcome"] == "b"
    assert mbexplorer("convert", file, "--to", "dagitty").out.count("[outcome]") == 2
