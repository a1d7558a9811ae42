import numpy as np
import pytest
from scipy import stats
from scipy.special import betaln

from mbexplorer import load_model
from mbexplorer.estimation.findimb.mixtures import BetaMixtures, chance_of_being_highest
from mbexplorer.estimation.findimb.posterior import find_imb, worksheet
from mbexplorer.estimation.findimb.predictions import predict
from mbexplorer.estimation.findimb.simulation import (
    OBSERVATIONAL_SIZES,
    TRIAL_SIZES,
    estimate_grid,
    posterior_grid,
    simulate,
    typical_units,
)
from mbexplorer.estimation.findimb.study import Priors, Study
from mbexplorer.graph.boundaries import Boundaries
from support.data import KNOWN_OBSERVATIONAL, KNOWN_POSTERIORS, KNOWN_TRIAL, from_counts


def counts_of_any_size(rng, shape):
    return (10 ** rng.uniform(-1, 6, shape)).astype(int)


@pytest.mark.parametrize("prior", [0.1, 1, 30])
def test_a_mixtures_quantile_has_that_much_probability_below_it(prior):
    rng = np.random.default_rng(0)
    owner = np.sort(np.concatenate([np.arange(400), rng.integers(0, 400, 800)]))
    hits, misses = counts_of_any_size(rng, (2, len(owner)))
    misses += 1  # or else, at a prior of 0.1, the quantile is too near 1 for a float
    weights = rng.random(len(owner)) ** 4
    mixtures = BetaMixtures.of(owner, weights, hits, misses, prior, 3)
    for share in (0.05, 0.5, 0.95):
        at = mixtures.quantile(share)[owner]

        def below(points):
            parts = weights * stats.beta.cdf(points, hits + prior, misses + 2 * prior)
            return np.bincount(owner, parts) / np.bincount(owner, weights)

        assert (below(at - 1e-11) < share + 1e-6).all()
        assert (below(at + 1e-11) > share - 1e-6).all()


def test_the_chance_that_one_arm_beats_another_matches_the_closed_form():
    rng = np.random.default_rng(0)
    totals, shares = counts_of_any_size(rng, (300, 2)) // 30, rng.random((300, 1))
    hits = rng.binomial(totals, np.where(rng.random((300, 1)) < 0.6, shares, rng.random((300, 2))))
    a, b = hits + 1.0, totals - hits + 1.0
    exact = []
    for (a0, a1), (b0, b1) in zip(a, b, strict=True):
        i = np.arange(a1)
        logs = betaln(a0 + i, b0 + b1) - np.log(b1 + i) - betaln(1 + i, b1) - betaln(a0, b0)
        exact.append(np.exp(logs).sum())
    assert chance_of_being_highest(a, b)[:, 1] == pytest.approx(exact, abs=1e-3)


@pytest.mark.parametrize("priors", [Priors(), Priors(0.3, 0.8, average=True)])
def test_predictions_match_draws_from_the_posterior(priors):
    """Three arms and three outcomes, with the counting and the mixing done from the raw tables."""
    rng = np.random.default_rng(1)
    observed, trial = (rng.poisson(mean, (2, 2, 3, 3)) for mean in (4, 0.8))
    study = Study(from_counts("ABXY", observed), from_counts("ABXY", trial), "X", "Y")
    posterior = find_imb(study, None if priors.average else "AB", priors)
    units = from_counts("AB", [[1, 2], [0, 1]])
    found = predict(posterior, units, "1", 0.8)
    for row, unit in enumerate(zip(units.codes["A"], units.codes["B"], strict=True)):
        draws = []
        for h in posterior.hypotheses:
            unused = tuple(axis for axis, name in enumerate("AB") if name not in h.set)
            counts = (trial + observed * h.causal).sum(axis=unused, keepdims=True)
            counts = np.broadcast_to(counts, trial.shape)[unit] + priors.dirichlet
            size = round(100_000 * h.posterior)
            draws.append(np.stack([rng.dirichlet(arm, size) for arm in counts], axis=1))
        draws = np.concatenate(draws)
        assert found.mean[row] == pytest.approx(draws.mean(axis=0), abs=0.004)
        assert found.low[row] == pytest.approx(np.quantile(draws, 0.1, axis=0), abs=0.006)
        assert found.high[row] == pytest.approx(np.quantile(draws, 0.9, axis=0), abs=0.006)
        assert found.best[row] == found.mean[row, :, 1].argmax()
        wins = draws[..., 1].argmax(axis=1) == found.best[row]
        assert found.sure[row] == pytest.approx(wins.mean(), abs=0.006)


@pytest.mark.slow
def test_intervals_cover_as_stated_when_the_truth_is_drawn_from_the_prior():
    rng, covered = np.random.default_rng(0), []
    for _ in range(250):
        seen = rng.random((2, 2))
        truth = [seen, rng.random((2, 2)), np.tile(rng.random(2), (2, 1))][rng.integers(3)]
        ones = [rng.binomial(rows, p) for rows, p in ((30, seen), (4, truth))]
        tables = [np.stack([n - k, k], axis=-1) for n, k in zip((30, 4), ones, strict=True)]
        study = Study(*(from_counts("MXY", table) for table in tables), "X", "Y")
        found = predict(find_imb(study, "M"), from_counts("M", [1, 1]))
        covered.append((found.low[..., 1] < truth) & (truth < found.high[..., 1]))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize("priors", [Priors(), Priors(2, 0.3, average=True)])
def test_the_estimates_under_the_sliders_are_those_of_the_first_rows(priors):
    model = load_model("three-boundaries")
    boundaries = Boundaries(model.graph, "X", "Y")
    study = simulate(model, boundaries, 100_000, 20_000, 0)
    units = typical_units(study, boundaries, 3)
    grid = estimate_grid(study, posterior_grid(study, priors), units, 2, 1, priors.dirichlet)
    for observed, trial in [(0, 0), (50, 30), (10_000, 700), (100_000, 20_000)]:
        found = predict(find_imb(study.head(observed, trial), None, priors), units)
        expected = np.stack([found.mean, found.low, found.high], axis=-1)[:, :, 1]
        shown = grid[OBSERVATIONAL_SIZES.index(observed), TRIAL_SIZES.index(trial)]
        assert shown == pytest.approx(expected, abs=5e-4)


@pytest.mark.parametrize("claim", KNOWN_POSTERIORS)
def test_a_worksheet_adds_up_to_the_known_posterior(claim):
    sheet = worksheet(find_imb(Study(KNOWN_OBSERVATIONAL, KNOWN_TRIAL, "X", "Y")), claim)
    assert sheet.trial.tolist() == (
        [[7, 3], [6, 4], [4, 6], [1, 9]] if "M" in claim[0] else [[13, 7], [5, 15]]
    )
    joint = sheet.prior_term + sheet.observational_term + sheet.shares.sum()
    assert np.exp(joint - sheet.total) == pytest.approx(KNOWN_POSTERIORS[claim], abs=1e-9)
