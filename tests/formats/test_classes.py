"""CPDAGs and PAGs as other programs write them. The scripts in classes/ made the files."""

import pickle
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

import mbexplorer as mb
from mbexplorer.graph.classes import GraphClass
from support.commands import mbexplorer

FILES = Path(__file__).parent / "classes"
ASIA = "<CPDAG: A — T, B → D, B — S, E → D, E → X, L → E, L — S, T → E>"
PAG = "<PAG: A o→ C, A o–o E, B o→ C, C → D, D ↔ F, G o→ F>"

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.fixture
def read(tmp_path):
    def load(text, **options):
        (path := tmp_path / "found").write_text(text, encoding="utf-8")
        return mb.load_class(path, **options)

    return load


@pytest.mark.parametrize(
    "path", sorted({*FILES.iterdir()} - {*FILES.glob("make.*")}), ids=lambda path: path.name
)
def test_each_programs_file_gives_the_same_class_and_no_model(path):
    options = {"causes": "rows"} if "amat" in path.name else {}
    is_pag = "fci" in path.name or "pag" in path.name
    assert repr(mb.load_class(path, **options)) == (PAG if is_pag else ASIA)
    with pytest.raises(mb.InputError, match=r"Line \d+: .* class of graphs"):
        mb.load_model(path, **options)


def test_causal_learns_objects_are_read_without_importing_it():
    cells = pd.read_csv(FILES / "causal-learn-fci.csv", index_col=0)
    graph = SimpleNamespace(graph=cells.to_numpy(), get_node_names=lambda: list(cells))
    for source in (graph, SimpleNamespace(G=graph), (graph, []), {"G": graph}):
        assert repr(mb.load_class(source)) == PAG
    graph.graph = np.abs(graph.graph) * 4
    with pytest.raises(mb.InputError, match="no end of an edge"):
        mb.load_class(graph)


def test_a_typeset_minus_is_a_minus(read):
    assert repr(read(",A,B\nA,0,−1\nB,−1,0")) == "<CPDAG: A — B>"


def test_pcalgs_matrices_saved_and_printed(read):
    """In a PAG the cell holds the mark at its column. In a CPDAG the column is the cause."""
    rows = ["A,0,0,2,0", "B,0,0,2,0", "C,1,1,0,2", "D,0,0,3,0"]
    expected = "<PAG: A o→ C, B o→ C, C → D>"
    assert repr(read("\n".join([",A,B,C,D", *rows]))) == expected
    title = "Adjacency Matrix 'amat' (4 x 4) of type ‘{}’:\n  A B C D\n"
    printed = "\n".join(rows).replace(",", " ").replace("0", ".")
    assert repr(read(title.format("pag") + printed)) == expected
    cpdag = "A . . . 1\nB . . . .\nC 1 1 . .\nD 1 . . ."
    assert repr(read(title.format("cpdag") + cpdag)) == "<CPDAG: A → C, A — D, B → C>"
    with pytest.raises(mb.InputError, match="--causes rows or --causes columns"):
        read(f"  A B C D\n{cpdag}")


@pytest.mark.parametrize(
    ("code", "readings"),
    [
        (2, {"causal-learn": "<PAG: A o–o B>", "pcalg": "<PAG: A ↔ B>"}),
        (1, {"causal-learn": "<PAG: A ↔ B>", "pcalg": "<PAG: A o–o B>", "cpdag": "<CPDAG: A — B>"}),
    ],
)
def test_codes_that_programs_read_differently_are_asked_about(read, code, readings):
    text = f",A,B\nA,0,{code}\nB,{code},0"
    with pytest.raises(mb.InputError, match=f"what its {code} means") as asked:
        read(text)
    assert [*asked.value.answers] == [*readings]
    assert str(pickle.loads(pickle.dumps(asked.value))) == str(asked.value)
    assert {coding: repr(read(text, coding=coding)) for coding in readings} == readings


def test_a_conflict_of_pc_is_left_open_and_may_be_a_collider(read):
    edges = "1. A --> B\n2. B <-> C\n3. D --> C\n4. E --- F"
    with pytest.warns(UserWarning, match="tests conflict"):
        found = read(f"Graph Nodes:\nA;B;C;D;E;F\n\nGraph Edges:\n{edges}")
    assert [str(edge) for edge in found.open_edges] == ["B — C", "E — F"]
    assert str(found.settle("C", "B").graph.edge("B", "C")) == "C → B"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("pag { a @-> b\nb -- c }", "Line 2: .* selection"),
        ("pag { a\nb --@ a }", "Line 2: .* selection"),
        ("pdag { a -- b\na -> b }", "Line 2: .* one edge at most"),
        ("pdag { a -- b\nu [latent] }", "Line 2: .* measured nodes only"),
        ('pdag { a -- b; a [ambiguous="b,c"] }', "not a path"),
    ],
)
def test_what_no_class_can_hold_is_refused(read, text, cause):
    with pytest.raises(mb.InputError, match=cause):
        read(text)


@pytest.mark.parametrize("to", ["dagitty", "tetrad"])
@pytest.mark.parametrize("hidden", [False, True])
def test_a_class_is_read_as_it_was_written(read, to, hidden):
    for name in ("alarm", "asia", "m-bias"):
        found = mb.equivalence_class(name, hidden_causes=hidden)
        assert read(mb.write_class(found, to)).graph == found.graph
    a, b, c = 'say "a", or; not', "<b>", "50% c"
    ends, kind = ("o-o", "pag") if hidden else ("---", "cpdag")
    odd = GraphClass.of(kind, (), [(a, b, ends), (b, c, ends)], [(a, b, c)])
    assert read(mb.write_class(mb.EquivalenceClass.of(odd), to)).graph == odd


def test_convert_writes_a_class_and_names_its_formats():
    path = FILES / "dagitty-pag.txt"
    assert "C --> D nl" in mbexplorer("convert", path, "--to", "tetrad").out
    refused = mbexplorer("convert", path, "--to", "bif")
    assert (refused.status, "Choose from dagitty, tetrad" in refused.err) == (2, True)
    refused = mbexplorer("convert", path, "--to", "tetrad", "--kind", "linear")
    assert (refused.status, "has no kind" in refused.err) == (2, True)


def test_a_matrix_in_memory_is_read_as_its_file_is():
    frame = pd.read_csv(FILES / "causal-learn-fci.csv")
    frame = frame[[name for name in frame if len(name) == 1]]
    assert repr(mb.load_class(frame)) == repr(mb.load_class(frame.set_axis(frame.columns))) == PAG
    collider = np.array([[0, 0, -1], [0, 0, -1], [1, 1, 0]])
    assert mb.load_model(collider).graph.directed == (("X1", "X3"), ("X2", "X3"))
    plain = np.array([[0, 1], [0, 0]])
    assert mb.load_model(plain, causes="columns").graph.directed == (("X2", "X1"),)
    with pytest.raises(mb.InputError, match="rows or its columns"):
        mb.load_model(plain)


def test_an_arrow_of_fci_may_be_confounded_even_where_no_circle_is_left(read):
    graph = SimpleNamespace(graph=np.array([[0, -1], [1, 0]]), get_node_names=lambda: ["X", "Y"])
    assert mb.load_class((graph, [])).to_model().graph.bidirected == (("X", "Y"),)
    assert mb.adjust((graph, []), "X", "Y").minimal == ()

    disputed = GraphClass.of("pag", [], [("Z", "X", "-->"), ("X", "Y", "-->")], [("Z", "X", "Y")])
    again = read(mb.write_class(mb.EquivalenceClass.of(disputed), "tetrad"))
    assert again.to_model().graph.bidirected == (("X", "Y"), ("X", "Z"))
