"""The mathematics of graded borrowing, against known answers and other ways to compute it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from mbexplorer import load_model
from mbexplorer.api.findimb import FitOptions, fit_frames
from mbexplorer.estimation.findimb.borrowing.grading import Estimate, Normals, grade
from mbexplorer.estimation.findimb.borrowing.regression import Rows, fit
from mbexplorer.estimation.findimb.borrowing.units import GradedUnits, GrowingSamples
from mbexplorer.estimation.findimb.predictions import predict
from mbexplorer.estimation.findimb.simulation import holdout, simulate, typical_units
from mbexplorer.graph.boundaries import Boundaries
from mbexplorer.model.random_models import random_model
from support.trials import numeric_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def fitted(records, trial, **options):
    return fit_frames(FitOptions("X", "Y", borrow="graded", **options), {"a": records, "b": trial})


def effect_of(arms):
    first, second = arms[..., 0, :], arms[..., 1, :]
    return Normals(first.weights, second.means - first.means, first.variances + second.variances)


def test_the_known_answer():
    trial = Estimate(np.array([0.3, 0.5]), np.square([0.04, 0.05]))
    arms = grade(trial, Estimate(np.array([0.32, 0.62]), np.square([0.01, 0.01])))
    weights = [0.159406, 0.336114, 0.327832, 0.147775, 0.028872]
    assert arms.weights[0] == pytest.approx(weights, abs=1e-6)
    assert effect_of(arms).mean == pytest.approx(0.239311, abs=1e-6)
    assert effect_of(arms).interval(0.9) == pytest.approx((0.1363, 0.3188), abs=1e-4)


def test_the_price_that_users_are_told():
    noise = np.random.default_rng(0).normal(size=(4000, 2))
    errors, shares = [], []
    for bias in np.arange(0, 4.1, 0.5):
        records = Estimate(np.full_like(noise, bias) * [-1, 1], np.full_like(noise, 1e-6))
        effect = effect_of(grade(Estimate(noise, np.ones_like(noise)), records))
        errors.append(np.sqrt(np.mean(effect.mean**2) / 2))
        shares.append(np.mean(np.abs(effect.below(0) - 0.5) < 0.45))
    assert errors[0] == pytest.approx(0.5, abs=0.05)
    assert max(errors) == pytest.approx(1.3, abs=0.05)
    assert min(shares) == pytest.approx(0.77, abs=0.015)


def test_a_mixtures_quantiles_and_chances_match_draws_from_it():
    rng = np.random.default_rng(0)
    mixtures = Normals(rng.dirichlet([1] * 3, 4), rng.normal(size=(4, 3)), rng.random((4, 3)))
    draws = np.empty((4, 200_000))
    for i, draw in enumerate(draws):
        own = rng.choice(3, draws.shape[1], p=mixtures.weights[i])
        draw[:] = rng.normal(mixtures.means[i, own], np.sqrt(mixtures.variances[i, own]))
    assert (mixtures.quantile(0.05) > draws.T).mean(axis=0) == pytest.approx([0.05] * 4, abs=0.002)
    wins = np.bincount(draws.argmax(axis=0)) / draws.shape[1]
    assert mixtures[None].chances_of_being_highest()[0] == pytest.approx(wins, abs=0.01)


def test_each_tables_effect_is_the_interacted_regression_with_robust_errors():
    records, trial = numeric_rows(500, 0, bias=1), numeric_rows(120, 1)
    found = fitted(records, trial).effects.by_method("1", None)
    for method, table in (("trial", trial), ("observational", records)):
        centered = np.c_[
            table.age - trial.age.mean(), (table.sex == "f") - (trial.sex == "f").mean()
        ]
        base = np.c_[np.ones(len(table)), centered]
        design = np.c_[base * table[["X"]].to_numpy(), base]
        solver = np.linalg.pinv(design)
        hat = design @ solver
        noise = (table.Y - hat @ table.Y) ** 2 / (1 - hat.diagonal())
        assert found[method].estimate == pytest.approx(solver[0] @ table.Y, rel=1e-5)
        assert found[method].variance == pytest.approx(solver[0] ** 2 @ noise, rel=1e-5)


def test_findimbs_effect_is_its_predictions_averaged_over_the_trials_units():
    records, trial = (numeric_rows(n, n).assign(Y=lambda f: f.Y > 5) for n in (2000, 150))
    findings = fitted(records, trial)
    means = predict(findings.posterior, findings.study.experimental).mean[..., -1].mean(axis=0)
    effect = findings.effects.by_method("1", findings.study.outcomes[-1])["findimb"]
    assert effect.estimate == pytest.approx(means[1] - means[0], abs=1e-6)


def test_an_arm_that_the_records_lack_rests_on_the_trial():
    records, trial = numeric_rows(3000, 0, arms=2), numeric_rows(240, 1, arms=3)
    effects = fitted(records, trial).effects
    arms = grade(*effects.means)
    assert effects.borrowed == ["0", "1"]
    assert "observational" not in effects.by_method("2", None)
    assert arms.mean[0, 2] == pytest.approx(effects.means.trial.value[0, 2])
    assert arms.variance[0, 2] == pytest.approx(effects.means.trial.variance[0, 2])
    trial, records = (table.value[0, 0] for table in effects.means)
    assert 0.1 < (arms.mean[0, 0] - trial) / (records - trial) < 1


def test_the_logistic_regression_is_scikit_learns_under_the_same_priors():
    from sklearn.linear_model import LogisticRegression

    rng = np.random.default_rng(0)
    matrix = np.vstack([np.ones(600), rng.normal(size=(3, 600))]).astype(np.float32)
    strata = np.sort(rng.integers(5, size=600))
    events = (rng.random(600) < expit([0.3, 1, -1, 0] @ matrix + strata / 2 - 1)).astype(float)
    found = fit(Rows(matrix, strata), events, is_event=True, has_strata=True)
    spreads = np.sqrt([9, *[found.slope_prior] * 3, *[found.stratum_prior] * 5])
    design = np.c_[matrix.T, np.eye(5)[strata]] * spreads
    expected = LogisticRegression(fit_intercept=False, tol=1e-8).fit(design, events)
    assert found.values(Rows(matrix, strata)) == pytest.approx(
        expected.decision_function(design), abs=0.03
    )


@pytest.mark.slow
@pytest.mark.parametrize("bias", [0, 1, 10])
def test_intervals_for_a_numeric_outcome_hold_the_truth_whatever_the_bias(bias):
    held = []
    for seed in range(40):
        trial = numeric_rows(100, seed)
        findings = fitted(numeric_rows(1500, 100 + seed, bias=bias), trial)
        low, high = findings.regressions.units.intervals(findings.study.experimental, 0.9)
        truth = np.add.outer((trial.age / 10 + (trial.sex == "f")).to_numpy(), [0, 2])[..., None]
        held.append(np.mean((low < truth) & (truth < high)))
    assert np.mean(held) > 0.8


def test_probabilities_stay_probabilities_far_outside_the_rows():
    records, trial = (numeric_rows(n, n).assign(Y=lambda f: f.Y // 3 % 3) for n in (900, 90))
    findings = fitted(records, trial, categorical=["Y"])
    far = pd.DataFrame({"age": [-1e6, 50, 1e9], "sex": "f"})
    [units] = findings.code(far, "far", findings.predictors).datasets
    mean, low, high = pickle.loads(pickle.dumps(findings)).regressions.units.ranges(units, 0.9)
    assert ((low >= 0) & (low <= mean) & (mean <= high) & (high <= 1)).all()
    assert mean.sum(axis=-1) == pytest.approx(np.ones((3, 2)))


@pytest.mark.parametrize("model", [load_model("m-bias"), random_model(9, 2, 2, 0)])
def test_the_grid_under_the_sliders_is_graded_borrowing_on_the_first_rows(model):
    boundaries = Boundaries(model.graph, "X", "Y")
    study, sizes = simulate(model, boundaries, 3000, 700, 0), ((0, 50, 3000), (0, 30, 700))
    units = typical_units(study, boundaries, 3)
    grid = GrowingSamples(study).grid(units, *sizes, 0.9)
    for i, j in np.ndindex(3, 3):
        alone = GradedUnits.of(study.head(sizes[0][i], sizes[1][j])).ranges(units, 0.9)
        assert grid[i, j] == pytest.approx(np.stack(alone, axis=-1), abs=1e-6)


def test_coverage_counts_the_rows_whose_truth_is_not_certain():
    class Fixed:
        def intervals(self, units, mass):
            return np.full((units.rows, 2, 2), 0.7), np.ones((units.rows, 2, 2))

    model = load_model("m-bias")
    new = holdout(model, Boundaries(model.graph, "X", "Y"), 0, 200)
    # The untreated never have Y = 1. Of the treated, 0.8 do given M = 1, and 0.47 given M = 0.
    treated = new.rows.codes["M"][new.rows.codes["X"] == 1]
    assert new.coverage(Fixed(), 0.9) == pytest.approx(treated.mean())
