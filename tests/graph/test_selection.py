"""Under selection, every answer is checked against the exact distribution of the selected rows."""

from collections import Counter
from dataclasses import replace
from itertools import combinations

import numpy as np
import pytest
from scipy.stats import chisquare

import mbexplorer
from mbexplorer import InputError, LimitError, Model, limits, markov_boundary, separated
from mbexplorer.discovery.checker import random_graphs
from mbexplorer.estimation.findimb.simulation import simulate
from mbexplorer.explain.boundaries import Explainer, boundary_reason, deciding_clause
from mbexplorer.graph.boundaries import Boundaries, check_conditions
from mbexplorer.graph.paths import judge, open_path
from mbexplorer.graph.separation import without_latents
from mbexplorer.independence.oracle import Oracle
from mbexplorer.lessons.boundaries import Cmb, MarkovBoundary
from mbexplorer.lessons.conditioning import Identifiable, Separated, Unbiased
from mbexplorer.model import edits
from mbexplorer.model.inference import joint
from mbexplorer.model.sampling import check_sample, sample
from mbexplorer.model.strata import contrast
from support.adjusting import binary, generic_model, random_question, seen_joint
from support.graphs import subsets
from support.reference import Definition

GRAPHS = [drawn for seed in range(240) if (drawn := random_question(seed, 6)).selected]
BERKSON = replace(binary("X->S<-Y", "S"), treatments=("X",), outcome="Y")


def is_independent(model, a, others, given, randomize=None):
    p = seen_joint(model, [a, *others, *given], randomize)
    rest = tuple(range(1, 1 + len(others)))
    margins = p.sum(0, keepdims=True) * p.sum(rest, keepdims=True)
    return np.allclose(p * p.sum((0, *rest), keepdims=True), margins, rtol=0, atol=1e-14)


def smallest_boundary(model, target, among, always=(), randomize=None):
    def screens(given):
        rest = sorted(set(among) - {*given})
        return is_independent(model, target, rest, [*given, *always], randomize)

    return tuple(sorted({*next(filter(screens, subsets(among))), *always}))


def test_separation_paths_and_the_oracle_match_the_selected_rows():
    changed = 0
    for seed, drawn in enumerate(GRAPHS[:25]):
        model, oracle = generic_model(drawn, seed), Oracle(drawn)
        projected, everyone = Model(without_latents(drawn)), Model(drawn.population)
        for a, b in combinations(drawn.varying, 2):
            for given in subsets(set(drawn.varying) - {a, b})[::2]:
                truth = is_independent(model, a, [b], given)
                assert separated(model, a, b, given) == truth, (seed, a, b, given)
                assert separated(projected, a, b, given) == truth
                assert bool(oracle(a, b, frozenset(given))) == truth
                path = open_path(drawn, a, b, given)
                assert truth if path is None else judge(drawn, path, given).is_open and not truth
                changed += separated(everyone, a, b, given) != truth
    assert changed > 20


@pytest.mark.slow
def test_boundaries_are_the_smallest_sets_that_screen_off_in_the_selected_rows():
    for seed, drawn in enumerate(GRAPHS):
        model, found = generic_model(drawn, seed), Boundaries(drawn, "X", "Y")
        others = set(drawn.varying) - {"Y"}
        assert markov_boundary(model, "Y") == smallest_boundary(model, "Y", others), seed
        assert found.omb == smallest_boundary(model, "Y", found.covariates, "X"), seed
        assert found.imb == smallest_boundary(model, "Y", found.covariates, "X", "X"), seed


def test_a_listed_cmb_is_the_populations_and_the_selected_rows_give_its_prediction():
    seen = Counter()
    for seed, drawn in enumerate(GRAPHS):
        model, found = generic_model(drawn, seed), Boundaries(drawn, "X", "Y")
        listed = [cmb.set for cmb in found.cmbs]
        everyones = Definition(drawn.population).cmbs()
        assert set(listed) <= set(everyones)
        for members in everyones:
            exact = contrast(model, "X", "Y", found.without_treatment(members))
            assert (exact.gaps.max() < 1e-12) == (members in listed), seed
            seen[members in listed] += 1
    assert min(seen[True], seen[False]) > 10


def test_every_node_has_a_reason_that_agrees_with_the_boundaries():
    for drawn in GRAPHS:
        found, plain = Boundaries(drawn, "X", "Y"), markov_boundary(Model(drawn), "Y")
        for shown in (drawn, found.observed):
            explainer = Explainer(found, shown)
            for name in shown.nodes:
                assert boundary_reason(shown, name, "Y", plain).member == (name in plain)
                assert explainer.omb(name).member == (name in found.omb)
                assert explainer.imb(name).member == (name in found.imb)
                for cmb in found.cmbs or [None]:
                    assert explainer.cmb(name, cmb).member == (name in (cmb.set if cmb else ()))


def test_the_sentences_name_selection():
    drawn = BERKSON.graph
    assert boundary_reason(drawn, "X", "Y", ["X"]).sentence == (
        "Selection on S ties X to Y: X → S ← Y."
    )
    judged = judge(drawn, open_path(drawn, "X", "Y"), ())
    assert deciding_clause(judged) == "opened by selection on the collider S"
    assert "Others may exist" in mbexplorer.boundaries(BERKSON).selection_note


@pytest.mark.parametrize("randomize", [None, "X"])
@pytest.mark.parametrize("by_rejection", [False, True])
def test_samples_and_marginals_follow_the_selected_rows(randomize, by_rejection, monkeypatch):
    for seed, drawn in enumerate(GRAPHS[:12]):
        model, names = generic_model(drawn, seed), drawn.varying
        exact = seen_joint(model, names, randomize)
        assert joint(model, names, randomize) == pytest.approx(exact)
        with monkeypatch.context() as patch:
            if by_rejection:
                patch.setattr(limits, "INFERENCE_CELLS", 1)
            data, start = (sample(model, rows, seed, randomize) for rows in (30_000, 50))
        counts = np.zeros(exact.shape)
        np.add.at(counts, tuple(data.codes[name] for name in names), 1)
        expected = exact * data.rows
        rare = expected < 5
        pooled = [[*table[~rare], table[rare].sum() + 5] for table in (counts, expected)]
        assert chisquare(*pooled).pvalue > 1e-4, seed
        for name in drawn.measured:
            assert np.array_equal(start.codes[name], data.codes[name][:50])
        for name in drawn.selected - drawn.latent:
            assert set(data.codes[name]) == {len(model.levels_of(name)) - 1}


def test_rare_selection_is_sampled_exactly_or_refused_and_impossible_selection_is_refused(
    monkeypatch,
):
    rare = binary("X->S", "S", X=0.5, S=[1e-12, 3e-12])
    assert sample(rare, 20_000).codes["X"].mean() == pytest.approx(0.75, abs=0.01)
    for attempt in (sample, check_sample):
        with pytest.raises(InputError, match="S = 1 has probability zero"):
            attempt(binary("X->S", "S", S=[0, 0]), 10)
    monkeypatch.setattr(limits, "INFERENCE_CELLS", 1)
    monkeypatch.setattr(limits, "REJECTED_CELLS", 100_000)
    with pytest.raises(LimitError, match="too rare"):
        sample(rare, 10)


def test_a_trace_leaves_the_selected_node_out_and_finds_what_it_ties_together():
    for rows in (None, 2000):
        run = mbexplorer.trace(BERKSON, target="Y", rows=rows)
        assert run.boundary == run.true_boundary == ("X",)
        assert {step.y for step in run.steps} == {"X"}
    with pytest.raises(InputError, match="same in every row"):
        mbexplorer.trace(BERKSON, target="S")


def test_the_checker_can_select():
    assert all(len(drawn.selected) == 1 for drawn in random_graphs(20, False, 0, selection=True))
    assert mbexplorer.check("iamb", selection=True, latents=True, graphs=60) is None
    failure = mbexplorer.check(lambda *_: [], selection=True)
    assert failure.expected == markov_boundary(failure.model, failure.target)


def test_questions_respect_selection():
    assert Separated(BERKSON, pair=("X", "Y")).judge("No").is_right
    assert MarkovBoundary(BERKSON, target="Y").judge(("X",)).is_right
    biased = Unbiased(BERKSON).judge("No")
    assert biased.is_right
    assert "Selection on S" in biased.feedback.sentence


@pytest.mark.parametrize(
    "method",
    [
        Identifiable,
        Cmb,
        lambda model: check_conditions(Boundaries(model.graph, "X", "Y"), ()),
        lambda model: simulate(model, Boundaries(model.graph, "X", "Y"), 10, 10, 0),
    ],
)
def test_a_method_that_needs_the_whole_population_gives_no_answer(method):
    with pytest.raises(InputError, match="does not apply under selection"):
        method(BERKSON)


def test_the_mark_is_toggled_like_a_role():
    plain = edits.toggle_role(BERKSON, "selected", "S")
    assert (plain.selected, edits.toggle_role(plain, "selected", "S")) == (set(), BERKSON)
    assert separated(plain, "X", "Y")
