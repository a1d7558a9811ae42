"""dagitty, DOT, Tetrad text and model strings."""

import gzip
import re

import pytest

from mbexplorer import InputError, load_model
from mbexplorer.io.models.reading import parse_project
from support.commands import mbexplorer
from support.models import graph_of, model_from, model_of, read_bytes


def graph(directed="", bidirected="", nodes="", latent=""):
    """One-letter names: "ab bc" is a → b and b → c."""
    return graph_of(nodes, map(tuple, directed.split()), map(tuple, bidirected.split()), latent)


TETRAD = "Graph Nodes:\na;b;c\n\nGraph Edges:\n"

READINGS = {
    "dag {}": graph(),
    "dag{a b}": graph(nodes="ab"),
    "a -> b <- c\nb -> d": graph("ab cb bd"),
    "{a b} -> c": graph("ac bc"),
    "dag g { a <- {b c} -> d\n {e <-> f} -> {a, b} }": graph("ba ca bd cd ea eb fa fb", "ef"),
    'dag { bb="0,0,1,1"\n a->b [beta=-.4]; a->b; a<->b }': graph("ab", "ab"),
    "dag { a [u] b [unobserved] c [latent=false] d [adjusted] }": graph(nodes="cd", latent="ab"),
    "dag { a -> b [latent] }": graph("ab"),
    "# why\ndag { // one\n a -> b /* two\n*/ }": graph("ab"),
    "```dot\ndigraph { a -> b }\n```": graph("ab"),
    "pdag { a -> b }": graph("ab"),
    "network -> {a}": graph_of(directed=[("network", "a")]),
    "dag -> node": graph_of(directed=[("dag", "node")]),
    "größe -> 年龄.1": graph_of(directed=[("größe", "年龄.1")]),
    "a 1\nb 1\nc U\n\na b @1,2\nb a\nc a b": graph("ca cb", "ab", latent="c"),
    "low%20dose 1\n": graph_of(["low dose"]),
    "digraph { rankdir=LR; node [shape=box]\n a -> b -> c; d }": graph("ab bc", nodes="d"),
    'strict digraph "g" { a -> b [dir=both] b -> c [dir=back] }': graph("cb", "ab"),
    "digraph { { edge [dir=both] a -> b } b -> c }": graph("bc", "ab"),
    "digraph { a; subgraph s { node [latent=true] a b } -> c }": graph("ac bc", latent="b"),
    'digraph { a:p:n -> "b":s, c [label=<<b>x</b>>][weight=1e-3] }': graph("ab ac"),
    "digraph { a -> b [style=invis] }": graph(nodes="ab"),
    "digraph { a -> b [dir=both, arrowtail=none] }": graph("ab"),
    'digraph { "a" + "b" }': graph_of(["ab"]),
    "digraph { a <-> b }": graph("", "ab"),
    TETRAD: graph(nodes="abc"),
    TETRAD + "1. a --> b dd nl\n2. c <-> b\n\nGraph Attributes:\nBIC: 1": graph("ab", "bc"),
    "Graph Nodes:\na,(b)\nGraph Edges:\n1. a <-- b [no edge]:0.1;": graph("ba", latent="b"),
    "Graph Nodes:\na b;c d\nGraph Edges:\n1. a b --> c d": graph_of(directed=[("a b", "c d")]),
    "[a][c|a:b]\n[b|a][d]": graph("ab ac bc", nodes="d"),
    '[1] "[M. Work][b|M. Work]"': graph_of(directed=[("M. Work", "b")]),
}


@pytest.mark.parametrize("text", READINGS)
def test_reads_the_graph_however_lines_end(text):
    assert model_from(text).graph == READINGS[text]
    assert {type(name) for name in model_from(text).graph.nodes} <= {str}  # no parser's tokens
    assert (
        model_from("\ufeff\r\n" + text.replace("\n", " \r\n\r\n") + "\r\n").graph == READINGS[text]
    )


@pytest.mark.parametrize(
    "text",
    [
        'dag { x [exposure,pos="-1.500,2"] y [outcome] x -> y [pos="9,9"] }',
        'x [e pos="-1.5,2"] y [o] x -> y',
        "x E @-1.5,2\ny O\n\nx y",
        'digraph { x [exposure=true, pos="-108,-144!"] y [outcome=true] x -> y }',
    ],
)
def test_reads_roles_and_positions(text):
    assert model_from(text) == model_of(
        directed=["xy"], treatment="x", outcome="y", positions={"x": (-1.5, 2)}
    )


def test_several_exposures_are_all_treatments():
    model = model_from("dag { a [exposure] b [exposure] y [outcome] }")
    assert (model.treatments, model.treatment, model.outcome) == (("a", "b"), None, "y")


@pytest.mark.parametrize(
    ("text", "line", "reason"),
    [
        ("dag {\na -- b }", 2, "between 'a' and 'b' is undirected"),
        ("dag {\na @-> b }", 2, "has a circle"),
        ("\npag { a -> b }", 2, "PAG stands for a class"),
        ("mag { a <-> b }", 1, "MAG stands for a class"),
        ("pdag { a -> b\nb -- c }", 2, "undirected"),
        ("dag {\nb -> c\nc -> a\nx -> y\na -> b\ny -> z }", 5, "cycle"),
        ("dag {\n\na <-> a }", 3, "'a' to itself"),
        ("dag {\na [exposure,outcome] }", 2, "both the treatment and the outcome"),
        ('dag {\na [pos="1e999,0"] }', 2, "position of 'a'"),
        ("dag {\nil-6 -> b }", 2, "needs double quotes"),
        ("dag {\na:b }", 2, "needs double quotes"),
        ("dag {\na ⇒ b }", 2, "Edges are -> and <->"),
        ("dag {\na -> b, c }", 2, "comma"),
        ('dag {\n"a -> b\n}', 2, "closing quote"),
        ('dag {\n" " }', 2, "blank"),
        ("dag {\na -> b", 2, "ends too soon"),
        ("a 1\nb 1\n\na c", 4, "'c' is not in the list"),
        ("graph {\na -- b }", 2, "undirected"),
        ("digraph {\na -> b [dir=none] }", 2, "undirected"),
        ("digraph {\na -> b [dir=both, arrowtail=odot] }", 2, "has a circle"),
        ("digraph {\na -> b\nb -> a }", 3, "cycle"),
        (TETRAD + "1. a o-> b", 5, "PAG"),
        (TETRAD + "1. a --- b", 5, "undirected"),
        (TETRAD + "1. a --> b\n2. b --> a", 6, "cycle"),
        (TETRAD + "1. a --> z", 5, "'z' is not listed"),
        (TETRAD + "1. a b", 5, "Expected an edge"),
        ("Graph Nodes:\na;a", 2, "declared twice"),
        ("Graph Nodes:\na;b\n1. a --> b", 3, "'Graph Edges:'"),
        ("[a]\n[a]", 2, "declared twice"),
        ("[a]\n[b|z]", 2, "'z' has no brackets"),
        ("[a|b]\n[b|a]", 2, "cycle"),
        ("[a]\n[b|a", 2, "Expected"),
        ("age,sex\n1,2", 1, "known format"),
    ],
)
def test_refusals_name_the_file_the_line_and_the_reason(text, line, reason):
    with pytest.raises(InputError, match=rf"^my\.txt: Line {line}\b.*{re.escape(reason)}"):
        read_bytes(text.encode(), "my.txt")


def test_blank_text_is_refused():
    with pytest.raises(InputError, match="blank"):
        model_from(" \r\n")


def test_a_saved_project_is_recognized(tmp_path):
    path = tmp_path / "saved"
    path.write_text('{"version": 1, "nodes": ["a"], "settings": {"k": 1}}', encoding="utf-8-sig")
    assert model_from(path.read_text(encoding="utf-8")).graph.nodes == ("a",)
    assert mbexplorer("convert", path, "--to", "json").json["settings"] == {"k": 1}


def test_files_are_utf8_and_may_be_gzipped(tmp_path):
    packed = gzip.compress("é -> a".encode("utf-8-sig"))
    assert read_bytes(packed).model.graph.directed == (("é", "a"),)
    with pytest.raises(InputError, match="cut short"):
        read_bytes(packed[:-5])
    with pytest.raises(InputError, match="Line 2: This is not UTF-8"):
        read_bytes("a\né".encode("latin-1"))
    with pytest.raises(InputError, match="absent: The file cannot be read"):
        load_model(tmp_path / "absent")


def test_edges_that_meet_on_one_line_are_not_taken_for_a_name():
    edges = "age->dose age->death stage->dose age->stage dose->death"
    assert parse_project(f"dag {{ {edges} }}").notes == ()
    [note] = parse_project("dag { blood pressure -> death\n salt -> blood pressure -> age }").notes
    assert 'as in "blood pressure"' in note
