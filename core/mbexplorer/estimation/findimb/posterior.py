"""FindIMB (Paper 1, Algorithm 1): which set is the IMB, and may observed rows join the trial's?

P(H | De, Do) ∝ P(De | Do, H) · P(Do | H) · P(H)

Given the OMB U, the hypotheses are (U, causal) and (Z, not causal) for each Z ⊆ U that holds
the treatment. "Causal" says that P(Y | do(X), U) = P(Y | X, U), so both tables share parameters.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import numpy as np
from scipy.special import logsumexp, softmax

from mbexplorer import limits, progress
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats, stack
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.counts import Matches, OutcomeCounts, distinct, size_groups
from mbexplorer.estimation.findimb.fgesmb import bd_score, learn_omb, pooled_scores, stratum_scores
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study
from mbexplorer.graph.boundaries import Members

# A hypothesis: a set, and whether it is causal.
Claim = tuple[Members, bool]
__all__ = ["Hypothesis", "Posterior", "Priors", "Study", "find_imb", "posterior_mean"]
# The least probable hypotheses are passed over while together they stay below this.
_NEGLIGIBLE = 1e-10


@dataclass(frozen=True, eq=False)
class Terms:
    """In logs, with a row for each claim. `trial` has a column for each trial size."""

    omb: Members
    claims: tuple[Claim, ...]
    prior: Floats
    observational: Floats
    trial: Floats

    @property
    def numerators(self) -> Floats:
        return (self.prior + self.observational)[:, None] + self.trial

    @cached_property
    def posteriors(self) -> Floats:
        # P(Do | H) is shifted first: its size would cost the sum digits.
        before = self.prior + (self.observational - self.observational.max())
        posteriors: Floats = softmax(before[:, None] + self.trial, axis=0)
        return posteriors

    @property
    def pooling(self) -> Floats:
        """P(causal) at each trial size."""
        pooling: Floats = self.posteriors[[causal for _, causal in self.claims]].sum(axis=0)
        return pooling

    def inclusion(self, names: Sequence[str]) -> Floats:
        """The probability that each variable is in the IMB, at each trial size."""
        inclusion: Floats = _membership(tuple(names), self.claims) @ self.posteriors
        return inclusion


@lru_cache(maxsize=1)  # Under Eq. 6, every observational size has the same claims.
def _membership(names: Members, claims: tuple[Claim, ...]) -> Floats:
    holds = [[name in members for members, _ in claims] for name in names]
    return np.reshape(holds, (len(names), len(claims))).astype(float)


def candidate_sets(omb: Members, treatment: str) -> Iterator[Members]:
    """Each subset of the OMB that holds the treatment, which comes first in it.

    A set follows the set that it extends, so that their counting is shared.
    """
    covariates = [name for name in omb if name != treatment]
    limits.check_search_size(len(covariates))

    def extensions(base: Members, start: int) -> Iterator[Members]:
        yield base
        for i in range(start, len(covariates)):
            yield from extensions((*base, covariates[i]), i + 1)

    return extensions((treatment,), 0)


class Likelihoods:
    """Each sample is the first rows of the study's table. Sizes rise."""

    def __init__(self, study: Study, priors: Priors, trial_sizes: Sequence[int]) -> None:
        self._study, self._priors, self._trial_sizes = study, priors, trial_sizes
        self._trial = study.experimental.head(trial_sizes[-1])
        counts = OutcomeCounts(
            self._trial, study.outcome, size_groups(trial_sizes), len(trial_sizes)
        )

        @cache
        def alone(members: Members) -> Floats:
            progress.report()
            return self._score(counts(members).cumsum(axis=0))

        self._alone = alone

    def committed(self, omb: Members, size: int) -> Terms:
        """Eq. 7: the OMB is taken as known, so P(Do | H) is the same for all hypotheses."""
        sets = list(candidate_sets(omb, self._study.treatment))
        [observed], [pooled] = self._pool(self._both(omb, [size])(omb), 1)
        claims = ((omb, True), *((tuple(sorted(members)), False) for members in sets))
        prior = self._log_prior(np.ones(1), np.ones(len(sets)))
        trial = np.array([pooled, *map(self._alone, sets)])
        return Terms(omb, claims, prior, np.full(len(claims), observed), trial)

    def averaged(self, sizes: Sequence[int]) -> list[Terms]:
        """Eq. 6, for each observational size. `omb` is then the set with the best BD score.

        Before the data, each triple of an OMB U, an IMB Z ⊆ U and "causal or not" has the
        weight of its kind. Only Z = U can be causal.
        """
        study = self._study
        limits.check_limit(
            len(study.covariates),
            limits.SEARCH_COVARIATES,
            "covariates when every set of them may be the OMB (Eq. 6)",
        )
        sets = list(candidate_sets(study.covariates, study.treatment))
        scores = {}
        for members, counts in self._both(study.covariates, sizes).of_subsets(sets):
            trial = counts[len(sizes) :].cumsum(axis=0)
            scores[members] = *self._pool(counts, len(sizes)), self._score(trial)
            progress.report()
        observed, pooled, alone = map(np.array, zip(*(scores[s] for s in sets), strict=True))
        supersets = 2.0 ** np.array([len(study.covariates) + 1 - len(s) for s in sets])
        spread = _over_supersets(observed, sets, study.covariates) - np.log(supersets)[:, None]
        prior = self._log_prior(np.ones(len(sets)), supersets)
        named = [tuple(sorted(members)) for members in sets]
        claims = tuple((members, causal) for causal in (True, False) for members in named)
        # Of sets with the same score, as they all have with no rows, the smallest is named.
        best = (observed.round(9) + 1e-11 * np.log2(supersets)[:, None]).argmax(axis=0)
        return [
            Terms(
                named[best[i]],
                claims,
                prior,
                np.concatenate([observed[:, i], spread[:, i]]),
                np.concatenate([pooled[:, i], alone]),
            )
            for i in range(len(sizes))
        ]

    def _score(self, counts: Ints) -> Floats:
        return bd_score(counts, self._priors.dirichlet)

    def _both(self, names: Members, sizes: Sequence[int]) -> OutcomeCounts:
        """A group for each observational size, then one for each trial size."""
        study = self._study
        observed = study.observational.select([study.outcome, study.treatment, *names])
        groups = [size_groups(sizes), len(sizes) + size_groups(self._trial_sizes)]
        both = stack([observed.head(sizes[-1]), self._trial])
        count = len(sizes) + len(self._trial_sizes)
        return OutcomeCounts(both, study.outcome, np.concatenate(groups), count)

    def _pool(self, counts: Ints, sizes: int) -> tuple[Floats, Floats]:
        """ln P(Do | the set is the OMB) by size, and Eq. 5 by both sizes."""
        observed, trial = counts[:sizes].cumsum(axis=0), counts[sizes:].cumsum(axis=0)
        # Strata without a trial row add the same to both scores of Eq. 5.
        tried = np.flatnonzero(trial[-1].any(axis=-1))
        before, trial = observed.take(tried, axis=1), trial.take(tried, axis=1)
        pooled = pooled_scores(before, trial, self._priors.dirichlet)
        return self._score(observed), pooled - self._score(before)[:, None]

    def _log_prior(self, causal: Floats, others: Floats) -> Floats:
        """From how many OMBs go with each causal hypothesis, and with each of the others."""
        share = self._priors.causal
        weights = np.concatenate([share * causal, (1 - share) * others])
        prior: Floats = np.log(weights / weights.sum())
        return prior


def _over_supersets(scores: Floats, sets: Sequence[Members], covariates: Members) -> Floats:
    """For each set, the log of the sum of exp(score) over the sets that contain it."""
    bits = {name: 1 << i for i, name in enumerate(covariates)}
    masks = [sum(bits.get(name, 0) for name in members) for members in sets]
    sums = np.empty_like(scores)
    sums[masks] = scores
    for bit in bits.values():
        halves = sums.reshape(-1, 2, bit, scores.shape[1])
        halves[:, 0] = logsumexp(halves, axis=1)
    return sums[masks]


@dataclass(frozen=True)
class Hypothesis:
    """A claim about which set is the interventional Markov boundary (IMB), with its probability.

    Parameters
    ----------
    set : tuple of str
        The members, sorted. The treatment is always one of them.
    causal : bool
        Whether the claim is also that observational rows may be pooled with the trial's.
    posterior : float
        The probability of the claim, given both tables.

    Examples
    --------
    >>> from mbexplorer import FindIMB, sample
    >>> tables = sample("confounder", 5000), sample("confounder", 200, randomize="X")
    >>> leader = FindIMB("X", "Y").fit(*tables).hypotheses_[0]
    >>> leader.set, leader.causal
    (('X', 'Z'), True)
    """

    set: Members
    causal: bool
    posterior: float


@dataclass(frozen=True)
class Posterior:
    study: Study
    priors: Priors
    terms: Terms

    @property
    def omb(self) -> Members:
        return self.terms.omb

    @cached_property
    def hypotheses(self) -> tuple[Hypothesis, ...]:
        """In order of falling probability."""
        weighed = zip(self.terms.claims, self.terms.posteriors[:, 0].tolist(), strict=True)
        found = (Hypothesis(members, causal, p) for (members, causal), p in weighed)
        return tuple(sorted(found, key=lambda hypothesis: -hypothesis.posterior))

    @property
    def pooling(self) -> float:
        """The probability that the observational rows may be pooled with the trial's."""
        return min(float(self.terms.pooling[0]), 1.0)

    @property
    def predictors(self) -> Members:
        """The covariates that some hypothesis holds: all that a prediction asks of a unit."""
        return tuple(n for n in self.study.covariates if self.priors.average or n in self.omb)

    @property
    def inclusion(self) -> dict[str, float]:
        """Each covariate's probability of being in the IMB."""
        names = self.study.covariates
        return dict(zip(names, self.terms.inclusion(names)[:, 0].clip(0, 1).tolist(), strict=True))

    def likely(self, rest: float = _NEGLIGIBLE) -> tuple[Hypothesis, ...]:
        """The fewest hypotheses that leave out no more probability than `rest`."""
        left_out = np.cumsum([h.posterior for h in reversed(self.hypotheses)])
        return self.hypotheses[: np.count_nonzero(left_out > rest)]

    def counts(
        self, units: Dataset, hypotheses: Sequence[Hypothesis]
    ) -> Iterator[tuple[Hypothesis, Ints]]:
        """Each hypothesis, and the counts that it uses by unit, arm and outcome."""
        study = self.study
        units = Dataset(units.levels, {n: units.codes[n] for n in self.predictors} or units.codes)
        observed, trial = (
            Matches(data, study.treatment, study.outcome, units)
            for data in (study.observational, study.experimental)
        )
        # In this order, sets that begin alike follow each other and share their counting.
        for h in sorted(hypotheses, key=lambda h: [n for n in h.set if n != study.treatment]):
            yield h, (trial(h.set) + (observed(h.set) if h.causal else 0))[0]

    def predict(self, units: Dataset) -> Floats:
        """Eq. 8 for rows that hold the `predictors`. Axes: row, treatment, outcome level."""
        kinds, place = distinct(units, self.predictors)
        average = np.zeros((kinds.rows, len(self.study.arms), len(self.study.outcomes)))
        for hypothesis, counts in self.counts(kinds, self.likely()):
            average += hypothesis.posterior * posterior_mean(counts, self.priors.dirichlet)
        normalized: Floats = average / average.sum(axis=-1, keepdims=True)
        return normalized[place]


def posterior_mean(counts: Ints, prior: float) -> Floats:
    """The terms of Eq. 8, from counts whose last axis is the outcome's level."""
    mean: Floats = (counts + prior) / (counts + prior).sum(axis=-1, keepdims=True)
    return mean


def find_imb(
    study: Study, omb: Sequence[str] | None = None, priors: Priors = PAPER_PRIORS
) -> Posterior:
    """The posterior of Eq. 3. Pass `omb` to fix U instead of learning it."""
    evidence = Likelihoods(study, priors, [study.experimental.rows])
    rows = study.observational.rows
    if priors.average:
        if omb is not None:
            raise InputError("Either fix the OMB or average over OMBs, not both.")
        return Posterior(study, priors, evidence.averaged([rows])[0])
    if omb is None:
        omb = learn_omb(
            study.observational, study.treatment, study.outcome, study.covariates, priors.dirichlet
        )
    elif study.outcome in omb:
        raise InputError(f"The outcome '{study.outcome}' cannot be in its own OMB.")
    return Posterior(
        study, priors, evidence.committed(tuple(sorted({study.treatment, *omb})), rows)
    )


@dataclass(frozen=True, eq=False)
class Worksheet:
    """The terms of Eq. 3, as natural logs. `total` is its denominator.

    The arrays have a row for each of the `strata`; `shares` add up to `trial_term`.
    """

    strata: Dataset
    observed: Ints
    trial: Ints
    shares: Floats
    prior_term: float
    observational_term: float
    trial_term: float
    total: float
    posterior: float


def worksheet(posterior: Posterior, claim: Claim) -> Worksheet:
    study, terms, prior = posterior.study, posterior.terms, posterior.priors.dirichlet
    members, causal = claim
    names = [study.treatment, *(name for name in members if name != study.treatment)]
    both = stack([study.observational.select([*names, study.outcome]), study.experimental])
    strata, place = distinct(both, names)
    counts = np.zeros((2, strata.rows, len(study.outcomes)), dtype=np.intp)
    table = (np.arange(both.rows) >= study.observational.rows).astype(np.intp)
    np.add.at(counts, (table, place, both.codes[study.outcome]), 1)
    observed, trial = counts
    before = observed * causal
    row = terms.claims.index(claim)
    return Worksheet(
        strata.select(names),
        observed,
        trial,
        stratum_scores(before + trial, prior) - stratum_scores(before, prior),
        float(terms.prior[row]),
        float(terms.observational[row]),
        float(terms.trial[row, 0]),
        float(logsumexp(terms.numerators)),
        float(terms.posteriors[row, 0]),
    )
