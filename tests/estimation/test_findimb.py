from collections import Counter
from fractions import Fraction
from math import comb, log

import numpy as np
import pytest

from mbexplorer import LimitError, load_model
from mbexplorer.catalog.examples import is_network
from mbexplorer.estimation.findimb.fgesmb import bd_score, fgesmb, learn_omb, learn_ombs
from mbexplorer.estimation.findimb.posterior import candidate_sets, find_imb
from mbexplorer.estimation.findimb.simulation import (
    TRIAL_SIZES,
    posterior_grid,
    simulate,
    true_claim,
)
from mbexplorer.estimation.findimb.study import Priors, Study
from mbexplorer.graph.boundaries import Boundaries
from mbexplorer.model.sampling import sample
from support.data import KNOWN_OBSERVATIONAL, KNOWN_POSTERIORS, KNOWN_TRIAL, from_counts
from support.graphs import subsets
from support.models import own_examples

KNOWN = Study(KNOWN_OBSERVATIONAL, KNOWN_TRIAL, "X", "Y")


def by_claim(posterior):
    return {(h.set, h.causal): h.posterior for h in posterior.hypotheses}


@pytest.mark.parametrize("omb", [None, ["M"]])
def test_the_known_posterior(omb):
    posterior = find_imb(KNOWN, omb)
    assert posterior.omb == ("M", "X")
    assert by_claim(posterior) == pytest.approx(KNOWN_POSTERIORS, abs=1e-9)


def test_a_prediction_averages_the_hypotheses():
    pooled, trial, alone = KNOWN_POSTERIORS.values()
    expected = pooled * 32 / 62 + trial * 7 / 12 + alone * 16 / 22
    units = from_counts("M", [1, 1])
    assert find_imb(KNOWN).predict(units)[0, 1] == pytest.approx([1 - expected, expected], abs=1e-8)


def likelihood_row_by_row(trial, members, prior, earlier=None):
    """The marginal likelihood as a product of predictions, in exact fractions."""
    cells, strata, likelihood = Counter(), Counter(), Fraction(1)
    for data in filter(None, [earlier, trial]):
        for y, *stratum in zip(*(data.codes[n].tolist() for n in ("Y", *members)), strict=True):
            if data is trial:
                total = strata[*stratum] + prior * len(data.levels["Y"])
                likelihood *= (cells[y, *stratum] + prior) / total
            cells[y, *stratum] += 1
            strata[*stratum] += 1
    return likelihood


@pytest.mark.parametrize("average", [False, True], ids=["Eq. 7", "Eq. 6"])
def test_posteriors_match_exact_arithmetic_on_random_tables(average):
    for seed in range(20):
        rng = np.random.default_rng(seed)
        shape = rng.integers(2, 4, size=4)
        observed, trial = (from_counts("ABXY", rng.poisson(mean, shape)) for mean in (2, 0.7))
        prior, causal = Fraction([2, 1, 5][seed % 3], 2), Fraction([5, 1][seed % 2], 10)
        weights = Counter()
        for u in subsets("AB") if average else [("A", "B")]:
            omb = (*u, "X")
            fit = likelihood_row_by_row(observed, omb, prior)
            weights[omb, True] += causal * fit * likelihood_row_by_row(trial, omb, prior, observed)
            for z in subsets(u):
                alone = likelihood_row_by_row(trial, (*z, "X"), prior)
                weights[(*z, "X"), False] += (1 - causal) * fit * alone
        expected = {claim: float(w / weights.total()) for claim, w in weights.items()}
        priors = Priors(float(prior), float(causal), average)
        found = find_imb(Study(observed, trial, "X", "Y"), None if average else "AB", priors)
        assert by_claim(found) == pytest.approx(expected, abs=1e-9)
        assert found.pooling == pytest.approx(sum(p for (_, c), p in expected.items() if c))
        holding_a = sum(p for (members, _), p in expected.items() if "A" in members)
        assert found.inclusion["A"] == pytest.approx(holding_a)


def test_counts_too_large_for_the_table_of_logs_score_the_same():
    a, b = 200_000, 3
    exact = -log(a + b + 1) - log(comb(a + b, b))
    assert bd_score(np.array([[a, b]])) == pytest.approx(exact, abs=1e-8)


def test_fgesmb_drops_an_early_choice_that_later_ones_make_useless():
    scores = {"X": 0, "AX": 5, "ABX": 6, "ABCX": 9, "BCX": 10}
    assert fgesmb(lambda s: scores.get("".join(sorted(s)), 1), "X", "ABC") == ("B", "C", "X")


def test_too_large_an_omb_is_refused():
    with pytest.raises(LimitError, match="16 covariates"):
        candidate_sets(("X", *map(str, range(17))), "X")


@pytest.mark.parametrize("priors", [Priors(), Priors(0.5, 0.2), Priors(2, 0.7, average=True)])
def test_each_slider_position_is_findimb_on_the_first_rows_of_both_samples(priors):
    model = load_model("three-boundaries")
    sizes, trial_sizes = (0, 30, 5000), (0, 10, 700)
    grid = posterior_grid(
        simulate(model, Boundaries(model.graph, "X", "Y"), 5000, 700, 4), priors, sizes, trial_sizes
    )
    for size, part in zip(sizes, grid, strict=True):
        for column, trial_size in enumerate(trial_sizes):
            study = Study(sample(model, size, 4), sample(model, trial_size, 4, "X"), "X", "Y")
            shown = dict(zip(part.claims, part.posteriors[:, column], strict=True))
            assert shown == pytest.approx(by_claim(find_imb(study, None, priors)), abs=1e-9)


@pytest.mark.parametrize(
    ("name", "claim"),
    [
        ("confounder", (("X", "Z"), True)),
        ("m-bias", (("M", "X"), False)),
        ("front-door", (("X",), False)),
    ],
)
def test_the_true_hypothesis(name, claim):
    assert true_claim(Boundaries(load_model(name).graph, "X", "Y")) == claim


def winners(name):
    model = load_model(name)
    boundaries = Boundaries(model.graph, "X", "Y")
    [part] = posterior_grid(simulate(model, boundaries, 10_000, 20_000, 0), Priors(), [10_000])
    leaders = [part.claims[i] for i in part.posteriors.argmax(axis=0)]
    assert part.omb == boundaries.omb
    return dict(zip(TRIAL_SIZES, leaders, strict=True)), true_claim(boundaries)


@pytest.mark.parametrize(
    "name", [n for n in own_examples() if not (is_network(n) or n.startswith(("linear", "nhefs")))]
)
def test_the_truth_wins_at_the_end_of_the_slider(name):
    leaders, truth = winners(name)
    assert leaders[20_000] == truth


@pytest.mark.parametrize("name", ["three-boundaries", "m-bias"])
def test_the_winner_changes_within_the_slider(name):
    leaders, truth = winners(name)
    assert leaders[200] != truth == leaders[10_000]


@pytest.mark.parametrize("name", ["alarm", "mildew", "m-bias"])
def test_counts_kept_from_size_to_size_find_the_ombs_of_a_fresh_search(name):
    model = load_model(name)
    boundaries = Boundaries(model.graph, model.treatment, model.outcome)
    study, sizes = simulate(model, boundaries, 3000, 0, 1), (0, 10, 15, 40, 200, 700, 3000)
    roles = study.treatment, study.outcome, study.covariates, 0.5
    fresh = [learn_omb(study.observational.head(size), *roles) for size in sizes]
    assert list(learn_ombs(study.observational, *roles, sizes)) == fresh
    assert len(set(fresh)) > 1
