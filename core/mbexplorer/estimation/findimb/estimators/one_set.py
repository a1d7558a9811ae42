"""The fit of every estimator that settles on one set of covariates and one table."""

from dataclasses import dataclass

import numpy as np

from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.counts import Matches
from mbexplorer.estimation.findimb.fgesmb import learn_omb
from mbexplorer.estimation.findimb.posterior import posterior_mean
from mbexplorer.estimation.findimb.predictions import credible_intervals
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.graph.boundaries import Members


@dataclass(frozen=True)
class OneSet:
    """The Dirichlet posterior in the strata of one set, from the rows of `data`."""

    study: Study
    data: Dataset
    set: Members
    prior: float

    @classmethod
    def learned(cls, study: Study, data: Dataset, prior: float) -> "OneSet":
        """The set is the outcome's Markov boundary in `data`."""
        members = learn_omb(data, study.treatment, study.outcome, study.covariates, prior)
        return cls(study, data, members, prior)

    def predict(self, units: Dataset) -> Floats:
        """A prior of 0 gives raw frequencies, which are equal in a stratum that has no rows."""
        counts = self._counts(units)
        return posterior_mean(np.where(counts.any(axis=-1, keepdims=True), counts, 1), self.prior)

    def intervals(self, units: Dataset, mass: float) -> tuple[Floats, Floats]:
        return credible_intervals(np.ones(1), self._counts(units)[None], self.prior, mass)

    def _counts(self, units: Dataset) -> Ints:
        matches = Matches(self.data, self.study.treatment, self.study.outcome, units)
        counts: Ints = matches(self.set)[0]
        return counts
