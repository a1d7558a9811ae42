from types import SimpleNamespace

import numpy as np
import pytest

from mbexplorer import load_model
from mbexplorer.catalog.m_bias import with_alpha
from mbexplorer.discovery.fci import fci
from mbexplorer.discovery.structure import GraphSearch
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.estimators.fcit_imb import (
    collider_reach,
    fcit_boundary,
    fcit_imb,
)
from mbexplorer.estimation.findimb.estimators.observational_only import observational_only
from mbexplorer.estimation.findimb.estimators.trial_only import trial_only
from mbexplorer.estimation.findimb.simulation import holdout, simulate, true_claim
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Study
from mbexplorer.graph.boundaries import Boundaries, markov_boundary
from mbexplorer.independence.oracle import Oracle
from mbexplorer.model.random_models import random_model
from support.data import KNOWN_OBSERVATIONAL, KNOWN_TRIAL, from_counts
from support.exact import full_joint
from support.graphs import random_graph, random_study, random_tangle, subsets
from support.models import graph_of


def with_oracle(g):
    """FCIt-IMB's answer, the true hypothesis, and the oracle."""
    boundaries = Boundaries(g, "X", "Y")
    oracle = Oracle(graph_of(g.nodes, [*g.directed, ("I", "X")], g.bidirected, g.latent))
    found = fcit_boundary(oracle, "X", "Y", boundaries.covariates, "I")
    return found, true_claim(boundaries), oracle


@pytest.mark.parametrize(
    ("name", "answer"),
    [
        ("confounder", (("X", "Z"), True)),
        ("m-bias", (("M", "X"), False)),
        ("three-boundaries", (("B", "M", "X"), False)),
        ("two-colliders", (("A", "B", "X"), False)),
        ("bow", (("X",), False)),
    ],
)
def test_fcit_imb_with_the_oracle(name, answer):
    assert with_oracle(load_model(name).graph)[0] == answer


@pytest.mark.slow
def test_fcit_imb_with_the_oracle_pools_rightly_and_misses_no_member():
    exact = 0
    for g in [*map(random_study, range(300)), *map(random_tangle, range(100))]:
        boundaries = Boundaries(g, "X", "Y")
        if not boundaries.treatment_is_cause:
            continue
        (members, pool), (imb, causal), oracle = with_oracle(g)
        assert pool == causal
        assert set(members) >= set(imb)
        # Otherwise an inducing path runs through X, and no PAG shows which edges the trial cuts.
        if any(oracle("I", "Y", ("X", *given)) for given in subsets(boundaries.covariates)):
            assert members == imb
            exact += 1
    assert exact > 150


def test_paths_of_colliders_in_the_pag_give_the_markov_boundary():
    for g in (random_graph(seed, 6, 0.3, 0.25) for seed in range(60)):
        pag = fci(GraphSearch(g.nodes, Oracle(g), first_wins=True))
        for name in g.nodes:
            assert collider_reach(pag, name) == set(markov_boundary(g, name))


def test_the_one_table_methods_are_posterior_means_of_their_own_table():
    study, units = Study(KNOWN_OBSERVATIONAL, KNOWN_TRIAL, "X", "Y"), from_counts("M", [1, 1])
    expected = [[21 / 102, 26 / 52], [21 / 52, 91 / 102]]
    assert observational_only(study).predict(units)[..., 1] == pytest.approx(np.array(expected))
    assert trial_only(study).set == ("X",)
    assert trial_only(study).predict(units)[0, :, 1] == pytest.approx([8 / 22, 16 / 22])


@pytest.mark.parametrize(("name", "rows"), [("confounder", 15_000), ("m-bias", 5000)])
def test_fcit_imb_on_data_pools_only_where_it_may(name, rows):
    model = load_model(name)
    model = with_alpha(model, 0.95) if name == "m-bias" else model
    boundaries = Boundaries(model.graph, "X", "Y")
    fitted = fcit_imb(simulate(model, boundaries, 10_000, 5000, 0))
    assert (fitted.set, fitted.data.rows) == (boundaries.imb, rows)


@pytest.mark.parametrize("method", ESTIMATORS.values(), ids=list(ESTIMATORS))
def test_with_no_rows_every_method_predicts_the_prior(method):
    model = load_model("confounder")
    study = simulate(model, Boundaries(model.graph, "X", "Y"), 0, 0, 0)
    fit, units = method.fit(study, PAPER_PRIORS), from_counts("Z", [1, 2])
    assert fit.predict(units) == pytest.approx(np.full((3, 2, 2), 0.5))
    # Graded borrowing rules out no probability that its rows have not ruled out.
    ends = np.multiply.outer([0, 1] if method.name == "graded" else [0.1, 0.9], np.ones((3, 2, 2)))
    assert np.array(fit.intervals(units, 0.8)) == pytest.approx(ends, abs=1e-6)


def test_one_tables_intervals_are_the_quantiles_of_its_betas():
    from scipy.stats import beta

    fit = observational_only(Study(KNOWN_OBSERVATIONAL, KNOWN_TRIAL, "X", "Y"))
    low, high = fit.intervals(from_counts("M", [0, 1]), 0.9)
    # With X = 1 and M = 1, 90 of 100 observational rows have Y = 1.
    assert (low[0, 1, 1], high[0, 1, 1]) == pytest.approx(beta(91, 11).interval(0.9), abs=1e-6)


def test_the_error_and_auc_match_the_whole_joint_and_scikit_learn():
    from sklearn.metrics import roc_auc_score

    model = random_model(6, 2, 2, seed=3)
    boundaries = Boundaries(model.graph, "X", "Y")
    new = holdout(model, boundaries, 0)
    x, y = new.rows.codes["X"], new.rows.codes["Y"]
    assert np.bincount(x).tolist() == [1000, 1000]
    cells = full_joint(model, "X")[tuple(new.rows.codes[n] for n in model.graph.measured[:-1])]
    truth = cells[:, 1] / cells.sum(axis=1)
    fitted = trial_only(simulate(model, boundaries, 0, 300, 0))
    guess = fitted.predict(new.rows)[np.arange(2000), x, 1]
    assert new.error(fitted) == pytest.approx(np.abs(guess - truth).mean())
    assert new.error(fitted, arm=1) == pytest.approx(np.abs(guess - truth)[x == 1].mean())
    assert new.auc(fitted) == pytest.approx(roc_auc_score(y, guess))
    assert new.auc(SimpleNamespace(predict=lambda _: np.full((2000, 2, 2), 0.5))) == 0.5


def test_under_strong_m_bias_only_the_observational_method_stays_wrong():
    model = with_alpha(load_model("m-bias"), 1.0)
    boundaries = Boundaries(model.graph, "X", "Y")
    study, new = simulate(model, boundaries, 10_000, 5000, 0), holdout(model, boundaries, 0)
    errors = {m.title: new.error(m.fit(study, PAPER_PRIORS), arm=1) for m in ESTIMATORS.values()}
    # Given M = 0, which has probability 0.36, the truth is 0.16 / 0.36 and observed rows say 0.
    assert errors.pop("Observational only") == pytest.approx(0.16, abs=0.02)
    assert errors.pop("Graded borrowing") < 0.04
    assert max(errors.values()) < 0.02
