"""FindIMB on simulated studies: its posterior, estimates and errors at each sample size."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from mbexplorer import progress
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.counts import Matches, MatchesInEverySet, distinct
from mbexplorer.estimation.findimb.estimators.estimator import Estimator, Predictor
from mbexplorer.estimation.findimb.fgesmb import learn_ombs
from mbexplorer.estimation.findimb.mixtures import BetaMixtures
from mbexplorer.estimation.findimb.posterior import Claim, Likelihoods, Terms
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study
from mbexplorer.graph.boundaries import Boundaries, Members
from mbexplorer.graph.mixed import refuse_selection
from mbexplorer.model.inference import joint
from mbexplorer.model.model import MAX_SEED, Model
from mbexplorer.model.sampling import sample
from mbexplorer.model.tables import conditional

_COVERAGE_ROWS = 200
_CERTAIN = 1e-9
# A probability that may be misplaced, and still move nothing that the page shows.
_SHOWN_TOLERANCE = 2e-4
_GRADED_FEATURES = 24
_GRADED_REGRESSIONS = 9


def _sizes(largest: int) -> tuple[int, ...]:
    """No rows, then round numbers that are about evenly spaced on a log scale."""
    steps = (10, 15, 20, 30, 40, 50, 70)
    return (0, *(n for power in range(5) for step in steps if (n := step * 10**power) <= largest))


OBSERVATIONAL_SIZES = _sizes(100_000)


TRIAL_SIZES = _sizes(20_000)


def true_claim(boundaries: Boundaries) -> Claim:
    """Pooling is right exactly when the IMB's covariates are a backdoor set."""
    imb = boundaries.imb
    return imb, boundaries.is_backdoor(boundaries.without_treatment(imb))


def check_simulation(model: Model) -> None:
    """Which hypothesis is true is known only if both samples stand for the whole population."""
    refuse_selection(model.graph, "FindIMB's simulation")


def simulate(model: Model, boundaries: Boundaries, observed: int, trial: int, seed: int) -> Study:
    """The treatment, the outcome and the covariates. A larger sample begins with a smaller one."""
    check_simulation(model)
    model.require_levels("Simulating FindIMB")
    x, y = boundaries.treatment, boundaries.outcome
    columns = [x, y, *boundaries.covariates]
    return Study(
        sample(model, observed, seed, None, columns), sample(model, trial, seed, x, columns), x, y
    )


def posterior_grid(
    study: Study,
    priors: Priors = PAPER_PRIORS,
    observational_sizes: Sequence[int] = OBSERVATIONAL_SIZES,
    trial_sizes: Sequence[int] = TRIAL_SIZES,
) -> list[Terms]:
    """For each observational size, the terms at all trial sizes, from the study's first rows."""
    evidence = Likelihoods(study, priors, trial_sizes)
    if priors.average:
        return evidence.averaged(observational_sizes)
    roles = study.treatment, study.outcome, study.covariates
    ombs = learn_ombs(study.observational, *roles, priors.dirichlet, observational_sizes)
    return [evidence.committed(*pair) for pair in zip(ombs, observational_sizes, strict=True)]


def exact_predictions(model: Model, boundaries: Boundaries, units: Dataset) -> Floats:
    """P(Y | do(X), V), which is P(Y | do(X), IMB). Axes: row, treatment, outcome level."""
    x, y = boundaries.treatment, boundaries.outcome
    given = boundaries.without_treatment(boundaries.imb)
    table = conditional(joint(model, [*given, x, y], randomize=x))
    chosen = table[tuple(units.codes[name] for name in given)]
    return np.broadcast_to(chosen, (units.rows, *table.shape[-2:]))


@dataclass(frozen=True)
class Holdout:
    """New rows of a trial, equally many in each arm."""

    model: Model
    boundaries: Boundaries
    rows: Dataset

    @cached_property
    def truth(self) -> Floats:
        """Raises LimitError if the IMB is too large for exact inference."""
        return self._in_own_arm(exact_predictions(self.model, self.boundaries, self.rows))

    @cached_property
    def _kinds(self) -> tuple[Dataset, Ints]:
        return distinct(self.rows, self.boundaries.covariates)

    def error(self, predictor: Predictor, arm: int | None = None) -> float:
        """The mean absolute error over rows and outcome levels; with `arm`, in that arm alone."""
        kinds, place = self._kinds
        errors = np.abs(self._in_own_arm(predictor.predict(kinds)[place]) - self.truth)
        arms = self.rows.codes[self.boundaries.treatment]
        return float((errors if arm is None else errors[arms == arm]).mean())

    def coverage(self, predictor: Predictor, mass: float, level: int = -1) -> float:
        """The share of some of the rows whose interval holds the truth; NaN if none can.

        A truth of 0 or 1 is not counted, since no central interval can hold it.
        """
        some = slice(None, None, max(1, self.rows.rows // _COVERAGE_ROWS))
        rows, truth = self.rows.take(some), self.truth[some, level]
        kinds, place = distinct(rows, self.boundaries.covariates)
        arms = rows.codes[self.boundaries.treatment]
        low, high = (end[place, arms, level] for end in predictor.intervals(kinds, mass))
        held = ((low <= truth) & (truth <= high))[(truth > _CERTAIN) & (truth < 1 - _CERTAIN)]
        return float(held.mean()) if held.size else float("nan")

    def auc(self, predictor: Predictor) -> float:
        """The area under the ROC curve for the outcome's last level; NaN if all rows agree."""
        scores = self._in_own_arm(predictor.predict(self.rows))
        is_last = self.rows.codes[self.boundaries.outcome] == scores.shape[1] - 1
        cases, others = scores[is_last, -1], np.sort(scores[~is_last, -1])
        if not cases.size or not others.size:
            return float("nan")
        # A tie counts as half.
        beaten = np.searchsorted(others, cases, "left") + np.searchsorted(others, cases, "right")
        return float(beaten.mean() / (2 * others.size))

    def _in_own_arm(self, predictions: Floats) -> Floats:
        return predictions[np.arange(self.rows.rows), self.rows.codes[self.boundaries.treatment]]


def holdout(model: Model, boundaries: Boundaries, seed: int, rows: int = 2000) -> Holdout:
    """Independent of the study that `simulate` draws with the same seed."""
    x = boundaries.treatment
    arms = len(model.levels_of(x))
    per_arm = rows // arms
    columns = [x, boundaries.outcome, *boundaries.covariates]
    # So many that no arm falls short by chance.
    trial = sample(model, arms * (2 * per_arm + 100), MAX_SEED - seed, x, columns)
    kept = [np.flatnonzero(trial.codes[x] == arm)[:per_arm] for arm in range(arms)]
    return Holdout(model, boundaries, trial.take(np.concatenate(kept)))


def later_seeds(seed: int, count: int) -> list[int]:
    return [(seed + step) % (MAX_SEED + 1) for step in range(count)]


def typical_units(study: Study, boundaries: Boundaries, most: int) -> Dataset:
    """A trial row from each of the commonest strata of the true OMB, in the strata's order."""
    names = boundaries.without_treatment(boundaries.omb)
    strata, place = distinct(study.experimental, names)
    return strata.take(np.sort(np.argsort(-np.bincount(place), kind="stable")[:most]))


def estimate_grid(
    study: Study, grid: Sequence[Terms], units: Dataset, arms: int, level: int, prior: float
) -> Floats:
    """Eq. 8 for one outcome level, with its credible interval, at every pair of sizes.

    Axes: observational size, trial size, unit, the first `arms` arms, and (mean, low, high).
    """
    observed = _hits_and_misses(study, study.observational, OBSERVATIONAL_SIZES, grid, units, level)
    trial = _hits_and_misses(study, study.experimental, TRIAL_SIZES, grid, units, level)
    places = {members: i for i, members in enumerate(_sets_of(grid))}
    shape, cells = (len(TRIAL_SIZES), units.rows, arms), units.rows * arms
    estimates = []
    for size, terms in enumerate(grid):
        progress.report()
        claims, columns = np.nonzero(_worth_counting(terms.posteriors))
        sets, causal = np.array([(places[s], causal) for s, causal in terms.claims])[claims].T
        hits, misses = (
            (own[sets, columns] + causal[:, None, None] * seen[sets, size])[..., :arms].ravel()
            for own, seen in zip(trial, observed, strict=True)
        )
        owner = (columns[:, None] * cells + np.arange(cells)).ravel()
        weights = terms.posteriors[claims, columns].repeat(cells)
        mixtures = BetaMixtures.of(owner, weights, hits, misses, prior, len(study.outcomes))
        ends = mixtures.interval(INTERVAL, _SHOWN_TOLERANCE)
        estimates.append(np.stack([mixtures.mean, *ends], axis=-1).reshape(*shape, 3))
    return np.array(estimates)


def _sets_of(grid: Sequence[Terms]) -> list[Members]:
    """In this order, sets that begin alike share their counting."""
    return sorted({members for terms in grid for members, _ in terms.claims})


def _hits_and_misses(
    study: Study,
    data: Dataset,
    sizes: Sequence[int],
    grid: Sequence[Terms],
    units: Dataset,
    level: int,
) -> tuple[Ints, Ints]:
    """Among the rows like each unit. Axes: set, size, unit, arm."""
    sets, roles = _sets_of(grid), (study.treatment, study.outcome)
    names = sorted({name for members in sets for name in members} - {study.treatment})
    data = data.select([*roles, *names])
    matches = (
        MatchesInEverySet(data, *roles, units, sizes, names)
        if len(sets) == 2 ** len(names)
        else Matches(data, *roles, units, sizes)
    )
    counts = np.array([matches(members) for members in sets])
    return counts[..., level], counts.sum(axis=-1) - counts[..., level]


def _worth_counting(posteriors: Floats) -> NDArray[np.bool_]:
    """At each trial size, all but the least probable hypotheses, which hold next to nothing."""
    rising = np.sort(posteriors, axis=0)
    least = np.where(rising.cumsum(axis=0) > _SHOWN_TOLERANCE, rising, np.inf).min(axis=0)
    return np.asarray(posteriors >= least)


def has_graded_grid(model: Model, boundaries: Boundaries) -> bool:
    """Whether graded borrowing can be fitted for every position of the sliders in a moment."""
    x, y = boundaries.treatment, boundaries.outcome
    features = sum(len(model.levels_of(name)) for name in boundaries.covariates)
    regressions = len(model.levels_of(x)) * len(model.levels_of(y))
    return features <= _GRADED_FEATURES and regressions <= _GRADED_REGRESSIONS


def estimates_by_trial_size(
    estimator: Estimator, study: Study, priors: Priors, units: Dataset, trial_sizes: Sequence[int]
) -> Floats:
    """Axes: trial size, unit, arm, outcome level, and (mean, low, high)."""
    heads = (study.head(study.observational.rows, size) for size in trial_sizes)
    fits = (estimator.fit(head, priors) for head in heads)
    return np.array([np.stack([f.predict(units), *f.intervals(units, INTERVAL)], -1) for f in fits])


def posteriors_over_seeds(
    model: Model,
    boundaries: Boundaries,
    priors: Priors,
    observed: int,
    claims: Sequence[Claim],
    seeds: Sequence[int],
) -> Floats:
    """Axes: seed, claim, trial size. A claim that a seed's learned OMB rules out has 0."""
    found = np.zeros((len(seeds), len(claims), len(TRIAL_SIZES)))
    for i, seed in enumerate(seeds):
        study = simulate(model, boundaries, observed, TRIAL_SIZES[-1], seed)
        [terms] = posterior_grid(study, priors, [observed])
        rows = dict(zip(terms.claims, terms.posteriors, strict=True))
        for j, claim in enumerate(claims):
            found[i, j] = rows.get(claim, 0)
    return found


def method_scores(
    model: Model,
    boundaries: Boundaries,
    priors: Priors,
    observed: int,
    trial_sizes: Sequence[int],
    methods: Sequence[Estimator],
    seeds: Sequence[int],
) -> Floats:
    """Against exact inference, averaged over seeds. Axes: method, (error, coverage), trial size.

    Coverage is NaN if every truth is 0 or 1.
    """
    scores = np.empty((len(seeds), len(methods), len(trial_sizes), 2))
    for i, seed in enumerate(seeds):
        study = simulate(model, boundaries, observed, trial_sizes[-1], seed)
        new = holdout(model, boundaries, seed)
        for j, method in enumerate(methods):
            fit_at = method.fits(study, priors)
            fits = (fit_at(observed, n) for n in trial_sizes)
            scores[i, j] = [(new.error(fit), new.coverage(fit, INTERVAL)) for fit in fits]
    means: Floats = np.ma.masked_invalid(scores).mean(axis=0).filled(np.nan)
    return means.swapaxes(1, 2)


def method_seeds(boundaries: Boundaries, seed: int) -> list[int]:
    """The time of some estimators, such as FCI, grows fast with the covariates."""
    covariates = len(boundaries.covariates)
    return later_seeds(seed, 10 if covariates <= 4 else 3 if covariates <= 6 else 1)
