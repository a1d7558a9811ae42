"""How often 90% intervals for units hold the exact P(Y = 1 | do(X), V), and each method's error.

Shares and errors are over new trial rows, in both arms, and then over studies. Each study has
10,000 observational rows. Exits with 1 if graded borrowing misses a target.
"""

import sys
from dataclasses import replace

import numpy as np

from mbexplorer.catalog.examples import load_example
from mbexplorer.catalog.m_bias import with_alpha
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.fgesmb import learn_omb
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.simulation import exact_predictions, holdout, simulate
from mbexplorer.estimation.findimb.study import PAPER_PRIORS
from mbexplorer.experiments.simulations import OBSERVED_ROWS
from mbexplorer.graph.boundaries import Boundaries
from mbexplorer.model.random_models import random_model
from mbexplorer.model.tables import Table

STUDIES = 200
TRIAL_ROWS = (100, 1000, 10_000)
METHODS = ("findimb", "trial", "graded")
MODELS = {
    "confounder": lambda _: load_example("confounder"),
    "three-boundaries": lambda _: load_example("three-boundaries"),
    "m-bias": lambda _: with_alpha(load_example("m-bias"), 0.8),
    "random": lambda seed: mixed_model(10, 5, seed),
}


def mixed_model(measured, latent, seed):
    """As in Paper 1's text: mean in-degree 2, and binary or ternary covariates."""
    model = random_model(measured, 2.0, latent, seed)
    rng = np.random.default_rng([seed, 1])
    levels = {
        name: ("0", "1", "2")[: rng.integers(2, 4)]
        for name in model.graph.nodes
        if name not in (model.treatment, model.outcome)
    }
    model, tables = replace(model, levels=levels), {}
    for variable in model.variables:
        parents = model.causes[variable]
        *configurations, size = model.shape_of(variable, parents)
        tables[variable] = Table(parents, rng.dirichlet(np.ones(size), configurations))
    return replace(model, tables=tables)


def scores(model, seed, counts_certain):
    """By method, trial size and (coverage, error); and whether the learned OMB holds the IMB."""
    boundaries = Boundaries(model.graph, "X", "Y")
    study = simulate(model, boundaries, OBSERVED_ROWS, TRIAL_ROWS[-1], seed)
    units = holdout(model, boundaries, seed, 200).rows
    truth = exact_predictions(model, boundaries, units)[..., -1]
    counted = counts_certain | ~np.isclose(truth, truth.round())

    def score(method, rows):
        fit = ESTIMATORS[method].fit(study.head(OBSERVED_ROWS, rows), PAPER_PRIORS)
        low, high = (end[..., -1] for end in fit.intervals(units, INTERVAL))
        error = np.abs(fit.predict(units)[..., -1] - truth)[counted].mean()
        return ((low <= truth) & (truth <= high))[counted].mean(), error

    omb = learn_omb(study.observational, "X", "Y", study.covariates)
    found = [[score(method, rows) for rows in TRIAL_ROWS] for method in METHODS]
    return found, set(boundaries.imb) <= set(omb)


def report(name, runs):
    means, errors = runs.mean(axis=0), runs[..., 0].std(axis=0) / len(runs) ** 0.5
    print(f"\n{name}, {len(runs)} studies")
    for method, row, doubts in zip(METHODS, means, errors, strict=True):
        cells = (f"{c:.1%} ± {d:.1%}, {e:.3f}" for (c, e), d in zip(row, doubts, strict=True))
        print(f"  {ESTIMATORS[method].title:18}" + "".join(f"{cell:>22}" for cell in cells))
    _, trial, graded = means
    targets = {
        "Graded borrowing covers at least 80%": graded[:, 0].min() >= 0.8,
        "It has less error than the trial alone at 100 rows": graded[0, 1] < trial[0, 1],
    }
    for target, is_met in targets.items():
        print(f"  {target}: {'met' if is_met else 'MISSED'}", flush=True)
    return all(targets.values())


def studies(name, counts_certain=True):
    runs = (scores(MODELS[name](seed), seed, counts_certain) for seed in range(STUDIES))
    return map(np.array, zip(*runs, strict=True))


def measure(name):
    found, holds_imb = studies(name)
    yield report(name, found)
    if name == "m-bias":
        # FindIMB's central intervals can never hold a truth of 0 or 1, which this model has.
        yield report("… without truths of 0 or 1", next(studies(name, counts_certain=False)))
    if not holds_imb.all():
        yield report("… where the learned OMB holds the true IMB", found[holds_imb])
        yield report("… where it misses a member", found[~holds_imb])


if __name__ == "__main__":
    print(f"{'Coverage, error':20}" + "".join(f"{rows:>11,} trial rows" for rows in TRIAL_ROWS))
    results = [met for name in sys.argv[1:] or MODELS for met in measure(name)]
    sys.exit(not all(results))
