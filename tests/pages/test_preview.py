"""A preview is either the picture that the page goes on to draw, or nothing."""

import json
import random

import pytest

from mbexplorer import InputError
from mbexplorer.api.editing import edited
from mbexplorer.catalog.examples import drawn_example
from mbexplorer_app.components import as_json


def sent_to_canvas(app):
    [editor] = (each for each in app.get("bidi_component") if each.proto.component_name == "editor")
    return json.loads(json.loads(editor.proto.json)[0])


def message(*edits):
    return {"mount": "m", "edits": [edit | {"number": i + 1} for i, edit in enumerate(edits)]}


def random_edit(model, rng):
    a, b = rng.sample(model.graph.nodes, 2)
    role = {
        "op": "role",
        "name": a,
        "role": rng.choice(["latent", "selected", "treatment", "outcome"]),
    }
    join = {"op": "join", "start": a, "end": b, "bidirected": rng.random() < 0.4}
    return rng.choice([role, role, join, join, join | {"op": "unjoin"}])


@pytest.mark.parametrize("name", ["three-boundaries", "linear-butterfly", "child"])
@pytest.mark.slow
def test_a_preview_is_the_next_picture(boundaries_page, name):
    app, work = boundaries_page(drawn_example(name))
    rng, compared = random.Random(0), 0
    for _ in range(30):
        edit, before = random_edit(work.model, rng), work.model
        try:
            early = app.session_state["preview-base"].after(message(edit))
        except InputError:
            continue
        assert work.model is before
        work.edit(edited(before, edit))
        if early is None:
            work.undo()
            continue
        assert json.loads(as_json(early)) == sent_to_canvas(app.run())["picture"], edit
        compared += 1
    assert compared >= 10


@pytest.mark.parametrize(
    "settings",
    [{"panel": "why"}, {"show": "OMB"}, {"do": True}, {"projected": True}, {"cmb": 1}],
)
def test_another_view_has_no_preview(boundaries_page, settings):
    assert (
        sent_to_canvas(boundaries_page(drawn_example("m-bias"), **settings)[0])["preview"] is None
    )


def test_there_is_none_while_a_node_is_explained_or_for_a_large_model(boundaries_page):
    base = boundaries_page(drawn_example("m-bias"), node="M")[0].session_state["preview-base"]
    hide = {"op": "role", "role": "latent", "name": "M"}
    assert base.after(message(hide)) is None
    assert base.after(message(hide, {"op": "select", "name": None})) is not None
    assert sent_to_canvas(boundaries_page(drawn_example("andes"))[0])["preview"] is None
