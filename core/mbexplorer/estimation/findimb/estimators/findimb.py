"""FindIMB as one estimator among the others."""

from dataclasses import dataclass

import numpy as np

from mbexplorer.data.counting import Stratifier
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.borrowing.arm_means import ArmMeans
from mbexplorer.estimation.findimb.borrowing.grading import Normals
from mbexplorer.estimation.findimb.counts import distinct
from mbexplorer.estimation.findimb.estimators.estimator import Average, Estimator
from mbexplorer.estimation.findimb.posterior import Posterior, find_imb, posterior_mean
from mbexplorer.estimation.findimb.predictions import predict
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study

_NEGLIGIBLE = 1e-7


@dataclass(frozen=True)
class AveragedSets:
    """Predictions averaged over the hypotheses (Eq. 8)."""

    posterior: Posterior

    def predict(self, units: Dataset) -> Floats:
        return self.posterior.predict(units)

    def intervals(self, units: Dataset, mass: float) -> tuple[Floats, Floats]:
        found = predict(self.posterior, units, interval=mass)
        return found.low, found.high


def findimb(study: Study, priors: Priors = PAPER_PRIORS) -> AveragedSets:
    return AveragedSets(find_imb(study, None, priors))


def _arms(_: ArmMeans, posterior: Posterior | None) -> Normals | None:
    """Eq. 8 averaged over the trial's units. Each hypothesis has its exact mean and variance."""
    if posterior is None:
        return None
    study, prior = posterior.study, posterior.priors.dirichlet
    units, place = distinct(study.experimental, posterior.predictors)
    shares, stratifier = np.bincount(place) / len(place), Stratifier(units)
    parts: list[tuple[Floats, Floats, Floats]] = []
    for hypothesis, counts in posterior.counts(units, posterior.likely(_NEGLIGIBLE)):
        strata = stratifier.strata(name for name in hypothesis.set if name != study.treatment).keys
        mean = posterior_mean(counts, prior)
        variance = mean * (1 - mean) / ((counts + prior).sum(axis=-1, keepdims=True) + 1)
        # The units of one stratum share one probability, so their errors do not average out.
        together = shares * np.bincount(strata, shares)[strata]
        means, variances = np.tensordot(shares, mean, 1).T, np.tensordot(together, variance, 1).T
        parts.append((np.full_like(means, hypothesis.posterior), means, variances))
    weights, means, variances = (np.stack(part, axis=-1) for part in zip(*parts, strict=True))
    # An arm that the trial lacks would have the bare prior under every hypothesis but one.
    tried = np.bincount(study.experimental.codes[study.treatment], minlength=len(study.arms))
    variances[:, tried == 0] = np.inf
    return Normals(weights / weights.sum(axis=-1, keepdims=True), means, variances)


ESTIMATOR = Estimator("findimb", "FindIMB", findimb, average=Average("FindIMB", _arms))
