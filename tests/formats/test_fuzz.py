"""Seeded fuzzing: any text gives a model or an InputError, and nothing else."""

import random
import re
from itertools import product

import pytest

from mbexplorer import InputError, write_model
from support.models import graph_of, model_from
from support.tables import coded, frame_from

PIECES = [
    *"{}[]()<>\"'\\|,;:=@#%+-.*/ \n\t\r\0é",
    *["->", "<-", "<->", "--", "@->", "o->", "dag", "graph", "subgraph", "node", "a", "b", "1"],
    *["pos=", "latent", "1e999", "nan", "-1", "table", "default", "/*", "//", "&x;", "\ud800"],
]
MODEL = model_from('a [exposure,pos="1,2"] b [outcome] "c d" [latent] "c d" -> a -> b a <-> b')
SEEDS = {
    "dagitty": write_model(MODEL, "dagitty"),
    "old dagitty": "a E @1,2\nb O\nc U\n\na b\nc a @0,0 b\n",
    "dot": write_model(MODEL, "dot"),
    "tetrad": write_model(MODEL, "tetrad"),
    "bif": write_model(MODEL, "bif"),
    "model string": "[a][b|a][c|a:b]",
    "xmlbif": "<BIF><NETWORK><VARIABLE><NAME>a</NAME><OUTCOME>x</OUTCOME></VARIABLE>"
    "<DEFINITION><FOR>a</FOR><TABLE>1</TABLE></DEFINITION></NETWORK></BIF>",
    "net": 'net {} node a { states = ("x" "y"); position = (1 2); } node b { states = ("z"); }'
    " potential (a) { data = (.5 .5); } potential (b | a) { data = ((1) (1)); }",
}
# networkx reads two of these, and does not always say where a fault is.
MORE_SEEDS = {
    "xdsl": write_model(model_from("a -> b"), "xdsl"),
    "uai": "BAYES\n2\n2 2\n2\n1 0\n2 0 1\n2 .5 .5\n4 .1 .9 .2 .8\n",
    "gml": 'graph [ directed 1 node [ id 0 label "a" ] node [ id 1 ] edge [ source 0 target 1 ] ]',
    "graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<key id="k" for="node" attr.name="latent" attr.type="boolean"/><graph edgedefault="directed">'
    '<node id="a"><data key="k">true</data></node><node id="b"/><edge source="a" target="b"/>'
    "</graph></graphml>",
    "mermaid": 'flowchart LR\n a["x y"] --> b((c)) & d\n b <-->|why| d',
    "dagify": 'dagify(y ~ x + z, x ~~ z, exposure = "x", coords = list(x = c(x = 1)))',
    "edge list": "a b {'weight': 1}\nb c {}\n",
    "edge table": '"","from","to"\n"1","a","b"\n"2","b","c"\n',
    "matrix": "from,a,b,c\na,0,1,1\nb,0,0,1\nc,0,0,0\n",
    "printed matrix": "array([[ 0, 0, -1],\n [0, 0, -1],\n [1, 1, 0]])",
    "lavaan": "f =~ a + 0*b\ny ~ c*f + a:b; a ~~ b\nd := c*2",
    "script": "# why\ng <- dagitty('dag { a -> b }')\nlatents(g) <- c('a')\nplot(g)",
    "note": "Title: t\n\n```dot\ndigraph { a -> b }\n```\nThe end.",
}


def mutated(text, rng):
    words = re.findall(r"\w+|\W", text)
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(words) + 1)
        words[at : at + rng.choice([0, 1, 1, 5])] = rng.choice(
            [[], [rng.choice(PIECES)], rng.choices(words or PIECES)]
        )
    return "".join(words)


def count_readable(texts, needs_line=True):
    """What is read must also survive a round trip, and what is refused must say where."""
    readable, refusals = 0, []
    for text in texts:
        try:
            graph = (model := model_from(text)).graph
        except InputError as error:
            refusals.append(str(error))
            continue
        assert model_from(write_model(model, "dagitty")).graph == graph, text
        readable += 1
    if needs_line:
        assert [r for r in refusals if not re.match("Line [1-9]|There is no model", r)] == []
    return readable


@pytest.mark.parametrize("form", SEEDS)
@pytest.mark.slow
def test_damaged_models(form):
    rng = random.Random(0)
    assert 0 < count_readable(mutated(SEEDS[form], rng) for _ in range(600)) < 600


@pytest.mark.parametrize("form", MORE_SEEDS)
@pytest.mark.slow
def test_damaged_models_in_the_other_formats(form):
    rng = random.Random(0)
    texts = (mutated(MORE_SEEDS[form], rng) for _ in range(400))
    assert 0 < count_readable(texts, needs_line=form not in ("gml", "graphml")) < 400


@pytest.mark.slow
def test_random_dagitty_signs():
    rng = random.Random(0)
    soups = ("".join(rng.choices(PIECES, k=rng.randint(0, 8))) for _ in range(3000))
    assert count_readable(f"dag {{{soup}}}" for soup in soups) > 100


def random_chain(rng, edges, depth=0):
    """Text from the dagitty grammar, and the nodes in it. Its edges go into `edges`."""
    text, mentioned, last = "", set(), set()
    for step in range(rng.randint(1, 3)):
        if depth < 3 and rng.random() < 0.25:
            inside = [random_chain(rng, edges, depth + 1) for _ in range(rng.randint(1, 2))]
            end = "{" + rng.choice([" ", ";", "\n"]).join(chain for chain, _ in inside) + "}"
            names = set().union(*(names for _, names in inside))
        else:
            name = f"v{rng.randrange(10**9)}"
            end, names = rng.choice([name, f'"{name}"']), {name}
        arrow = rng.choice(list(edges)) if step else ""
        edges.get(arrow, []).extend(product(last, names))
        text += rng.choice(["", " ", "\n"]).join(["", arrow, end])
        mentioned, last = mentioned | names, names
    return text, mentioned


def test_sentences_of_the_dagitty_grammar():
    rng = random.Random(0)
    for _ in range(300):
        edges = {"->": [], "<-": [], "<->": []}
        text, nodes = random_chain(rng, edges)
        directed = edges["->"] + [(b, a) for a, b in edges["<-"]]
        assert model_from(f"dag {{{text}}}").graph == graph_of(nodes, directed, edges["<->"])


@pytest.mark.slow
def test_damaged_tables():
    rng, readable = random.Random(0), 0
    for _ in range(250):
        text = mutated('Title\n\narm,"dose, mg"\nA,1\nB,"2,5"\nA,1.0\n', rng)
        try:
            frame = frame_from(text.encode(errors="replace"))
            (dataset,) = coded(frame).datasets
        except InputError:
            continue
        assert (dataset.rows, dataset.names) == (len(frame), tuple(frame.columns))
        readable += 1
    assert 0 < readable < 250
