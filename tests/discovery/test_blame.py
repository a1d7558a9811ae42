from collections import Counter
from functools import partial
from math import inf

import networkx as nx
import pytest

from mbexplorer import Model, load_model
from mbexplorer.discovery.algorithms.catalog import BUILT_IN, resolve
from mbexplorer.discovery.blame import assign_blame
from mbexplorer.discovery.metrics import parting
from mbexplorer.discovery.recorder import EVERY_TEST, Override
from mbexplorer.discovery.running import Options, Tracer
from mbexplorer.explain.traces import blame_sentence, parting_sentence, what_if_sentence
from mbexplorer.independence.oracle import Oracle
from mbexplorer.independence.verdict import Verdict
from mbexplorer.model.sampling import sample
from support import reference
from support.graphs import graph, random_graph


def on_rows(seed, **options):
    g = random_graph(seed, size=7, arrows=0.35, arcs=0.1 * (seed % 2))
    data = sample(Model(g, seed=seed), [25, 80, 300][seed % 3], seed)
    df = "classical" if seed % 4 < 2 else "structural"
    return g, Tracer.of(g, data, Options(alpha=0.15, df=df, **options))


def lying(g, lies):
    """The oracle, but for the answers in `lies`, by the pair's second name and the given set."""
    oracle = Oracle(g)

    def test(x, y, given):
        separated = oracle(x, y, given).separated
        return Verdict(lies.get((y, *given), separated), separated)

    return Tracer(g, g.nodes, test, oracle.associations, None)


def blames_of(tracer, algorithm, target):
    rerun = partial(tracer.run, algorithm, target)
    trace = rerun()
    return trace, assign_blame(trace, tracer.graph, rerun, seconds=inf)


def asked(trace):
    return [(s.phase, s.x, s.y, s.given, s.independent) for s in trace.steps]


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.slow
def test_overriding_every_wrong_or_skipped_test_gives_the_oracles_run(name):
    algorithm, overridden = BUILT_IN[name], Counter()
    for seed in range(21):
        g, tracer = on_rows(seed, rank="graph")
        target, overrides = g.nodes[seed % 7], []
        trace = tracer.run(algorithm, target)
        # As a user would: each rerun may ask new questions, and get some of those wrong.
        while faults := [s for s in trace.steps if s.independent != s.separated]:
            overrides += map(Override.of, faults)
            overridden.update(s.independent for s in faults)
            trace = tracer.run(algorithm, target, overrides)
        ideal = Tracer.of(g, None, Options()).run(algorithm, target)
        assert (asked(trace), trace.boundary) == (asked(ideal), ideal.boundary), seed
        assert parting(trace, ideal) is None
        assert asked(tracer.run(algorithm, target, [EVERY_TEST])) == asked(ideal)
    assert min(overridden[answer] for answer in (True, False, None)) > 0


def test_an_override_changes_one_question_and_the_runs_part_there():
    tracer = lying(graph("A -> T <- B"), {("A",): True, ("A", "B"): True})
    run = partial(tracer.run, BUILT_IN["ipc-mb"], "T")
    original, once, whole = run(), run([Override("T", "A", ())]), run([Override("A", "T")])
    assert (original.boundary, once.boundary, whole.boundary) == (("B",), ("B",), ("A", "B"))
    assert (once.overridden, parting(original, once)) == ((0,), 0)
    assert parting_sentence(original, once, 0, ("A", "B")) == (
        "The runs part at test 1, of T and A given nothing: independent in A, dependent in B."
    )
    assert what_if_sentence(original, once) == "With 1 test overridden, the result stays the same."
    assert what_if_sentence(original, whole) == "With 2 tests overridden, the result gains A."


@pytest.mark.parametrize(
    ("edges", "algorithm", "lies", "name", "question"),
    [
        ("A -> T -> B", "iamb", {("A", "B"): True}, "A", ("A", ("B",))),
        ("A -> B -> T", "grow-shrink", {("A", "B"): False}, "A", ("A", ("B",))),
        ("A -> T -> B", "ipc-mb", {("B", "A"): None}, "B", ("B", ("A",))),
        # The spouse is lost with the child, though no test of the spouse is wrong.
        ("T -> C <- S", "ipc-mb", {("C",): True}, "S", ("C", ())),
    ],
)
def test_a_planted_wrong_test_is_the_one_blamed(edges, algorithm, lies, name, question):
    trace, blames = blames_of(lying(graph(edges), lies), BUILT_IN[algorithm], "T")
    [blame] = [blame for blame in blames if blame.name == name]
    assert {(trace.steps[at].y, trace.steps[at].given) for at in blame.tests} == {question}
    assert (blame.cause, blame.outcome) == ("tests", trace.true_boundary)
    assert blame_sentence(blame, trace).startswith(f"Test {blame.tests[0] + 1}, of T and")


def everything_else(target, variables, independent):
    others = set(variables) - {target}
    return [name for name in sorted(others) if not independent(target, name, others - {name})]


@pytest.mark.parametrize(
    ("algorithm", "causes"),
    [
        ("iamb", {"tests", "ranking"}),
        ("inter-iamb", {"tests", "ranking"}),
        ("grow-shrink", {"tests"}),
        ("ipc-mb", {"tests", "algorithm"}),
        (everything_else, {"tests"}),
    ],
)
@pytest.mark.slow
def test_every_blame_holds_when_it_is_put_to_the_test(algorithm, causes):
    algorithm, seen = resolve(algorithm), set()
    for seed in range(40):
        g, tracer = on_rows(seed)
        target = g.nodes[seed % 7]
        truth = reference.boundary(reference.explicit_dag(g), target, g.nodes)
        trace, blames = blames_of(tracer, algorithm, target)
        assert {blame.name for blame in blames} == set(truth) ^ set(trace.boundary)
        ideal = Tracer.of(g, None, Options()).run(algorithm, target).boundary
        for blame in blames:
            seen.add(blame.cause)
            fix = blame.fix if blame.cause == "tests" else [EVERY_TEST]
            rerun = tracer.run(algorithm, target, fix)
            assert ((blame.name in rerun.boundary) == blame.missed) == (blame.cause == "tests")
            if blame.cause == "tests":
                assert parting(trace, rerun) == blame.tests[0]
            else:
                assert ((blame.name in ideal) == blame.missed) == (blame.cause == "ranking")
    assert seen == causes


def test_the_algorithm_is_blamed_for_a_long_path_of_colliders():
    tracer = Tracer.of(graph("Y <-> A <-> B <-> C"), None, Options())
    trace, [blame] = blames_of(tracer, BUILT_IN["ipc-mb"], "Y")
    assert blame_sentence(blame, trace) == (
        "The algorithm is at fault: it misses C even when every test is right."
        " C belongs in the boundary because of Y ↔ A ↔ B ↔ C."
    )


def test_the_ranking_is_blamed_when_it_puts_an_independent_variable_first():
    model = load_model("alarm")
    tracer = Tracer.of(model.graph, sample(model, 500), Options())
    trace, blames = blames_of(tracer, BUILT_IN["iamb"], "CATECHOL")
    assert [(b.name, b.cause) for b in blames] == [("INSUFFANESTH", "ranking"), ("SAO2", "ranking")]
    assert trace.steps.faults() == []
    stop, dag = trace.steps[blames[0].stop.step], reference.explicit_dag(model.graph)
    rest = set(dag) - {stop.x, *stop.given}
    connected = {v for v in rest if not nx.is_d_separator(dag, stop.x, v, set(stop.given))}
    assert set(blames[0].stop.hidden) == connected
    assert stop.y not in connected
    assert f"The data put {stop.y} first" in blame_sentence(blames[0], trace)


def test_a_run_that_cannot_be_repeated_has_only_suspects():
    tracer = lying(graph("A -> T -> B"), {("A", "B"): True})
    trace = tracer.run(BUILT_IN["iamb"], "T")
    out_of_time = partial(tracer.run, BUILT_IN["iamb"], "T"), -1
    for rerun in ((None,), out_of_time):
        [blame] = assign_blame(trace, tracer.graph, *rerun)
        assert (blame.cause, blame.tests, blame.fix) == ("unknown", (2,), ())
