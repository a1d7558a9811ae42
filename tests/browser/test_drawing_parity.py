"""The canvas's JavaScript agrees with the Python that writes the same things for exports."""

import json
from dataclasses import replace

import numpy as np
import pytest

from mbexplorer import load_model
from mbexplorer.assets import COMPONENTS
from mbexplorer.model import edits
from mbexplorer.render import sketch, styles
from mbexplorer.render.edges import curves
from mbexplorer.render.picture import Highlights, draw
from mbexplorer.render.shapes import PIXELS
from mbexplorer.wording import shown_set

# A canvas that notes each outline that is stroked.
OUTLINES = """(m, nodes) => nodes.map((node) => {
  const outlines = [];
  const pen = {
    roundRect(x, y, w, h, r) { this.shape = [x + w / 2, y + h / 2, w, h, r]; },
    setLineDash(dash) { this.dash = dash; },
    stroke() { outlines.push([...this.shape, this.lineWidth, ...this.dash]); },
    beginPath() {}, fill() {}, fillText() {},
  };
  m.drawNode(pen, node, {});
  return { outlines, halo: m.haloOf(node) };
})"""


def plain(value):
    return json.loads(json.dumps(value, default=vars))


@pytest.fixture(scope="module")
def run(browser):
    """Calls a function of a component's module and an argument. The files come from disk."""
    page = browser.new_page()

    def serve(route):
        path = route.request.url.removeprefix("http://localhost/")
        route.fulfill(**{"path": COMPONENTS / path} if path else {"body": ""})

    page.route("**/*", serve)
    page.goto("http://localhost/")
    yield lambda module, script, argument=None: page.evaluate(
        f"async (argument) => ({script})(await import('/{module}.js'), argument)", plain(argument)
    )
    page.close()


def test_sets_are_written_alike(run):
    sets = [
        [],
        ["C10", "b", "C2", "C02", "A", "a", "x_1", "x1"],
        ["a, b", "{c}", 'say "x"', "back\\slash,", "é, 年", "d e"],
    ]
    assert run("shared/dom", "(m, sets) => sets.map(m.setText)", sets) == [*map(shown_set, sets)]


def test_nodes_and_rings_have_the_same_outlines(run):
    highlights = Highlights()
    for names, style in (
        ("MX", styles.OMB),
        ("MX", styles.IMB),
        ("X", styles.CMB),
        ("M", styles.GIVEN),
    ):
        highlights.add(names, style)
    nodes = draw(
        edits.rename_node(load_model("m-bias"), "B", "A name of several lines"), highlights
    ).nodes
    for node, drawn in zip(nodes, run("shared/shapes", OUTLINES, nodes), strict=True):
        outlines = [
            pytest.approx([*s.center, s.width, s.height, s.radius, s.thickness, *s.dash])
            for s in sketch.node_strokes(node)
            if isinstance(s, sketch.Outline) and s.stroke
        ]
        assert drawn == {"outlines": outlines, "halo": node.halo}


@pytest.mark.parametrize(("bend", "twist"), [(0.1, 0), (-0.3, 0.25), (0, -0.6)])
def test_a_bent_edge_runs_where_it_was_routed(run, bend, twist):
    picture = draw(load_model("m-bias"))
    edge, steps = replace(picture.edges[0], bend=bend, twist=twist), np.linspace(0, 1, 11)
    ends = [node for name in (edge.start, edge.end) for node in picture.nodes if node.name == name]
    script = "(m, [ends, edge, steps]) => steps.map((t) => m.pointOn(ends, edge, t))"
    drawn = run("shared/edges", script, [ends, edge, steps.tolist()])
    assert np.allclose([(p["x"], p["y"]) for p in drawn], curves(ends, [edge], steps)[0])


@pytest.mark.parametrize(
    ("edit", "function", "arguments"),
    [
        ({"op": "add", "name": "Age", "at": [1, 2]}, edits.add_node, ("Age", (1, 2))),
        ({"op": "move", "name": "M", "at": [3, 1]}, edits.move_nodes, ({"M": (3, 1)},)),
        ({"op": "remove", "name": "M"}, edits.remove_node, ("M",)),
        ({"op": "rename", "name": "A", "to": "Smoking"}, edits.rename_node, ("A", "Smoking")),
    ],
)
def test_an_edit_is_shown_ahead_as_python_will_make_it(run, edit, function, arguments):
    model = load_model("m-bias")
    ahead = run("editor/outbox", "(m, both) => m.anticipate(...both)", [draw(model), edit])
    made = plain(draw(function(model, *arguments)))

    def layout(picture):
        places = {(n["name"], n["x"], n["y"], n["height"]) for n in picture["nodes"]}
        return places, {(edge["start"], edge["end"]) for edge in picture["edges"]}

    assert layout(ahead) == layout(made)
    widths = [{node["name"]: node["width"] for node in p["nodes"]} for p in (ahead, made)]
    assert widths[0] == pytest.approx(widths[1], abs=PIXELS / 10)
