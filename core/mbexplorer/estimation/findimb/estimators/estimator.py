"""What an estimator must provide."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol

from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.borrowing.arm_means import ArmMeans
from mbexplorer.estimation.findimb.borrowing.grading import Normals
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.study import Priors, Study


class Predictor(Protocol):
    """An estimator's result. Its arrays have the axes unit, treatment and outcome level."""

    def predict(self, units: Dataset) -> Floats:
        """P(Y | do(X), V) for rows of covariates."""

    def intervals(self, units: Dataset, mass: float) -> tuple[Floats, Floats]:
        """The low and the high ends of the central intervals that hold this probability."""


@dataclass(frozen=True)
class Average:
    """How an estimator gives each arm's mean outcome over the trial's units, with its doubt.

    `arms` takes each table's regressions and FindIMB's posterior, and gives a distribution by
    outcome level and arm, or None. In a list of effects, those that use one table come first.
    """

    title: str
    arms: Callable[[ArmMeans, Posterior | None], Normals | None]
    uses_both: bool = True


@dataclass(frozen=True)
class Estimator:
    """`name` is for commands, JSON and stored settings, and `title` is for readers.

    `fit` must accept a study in which either table, or both, has no rows. An estimator whose time
    grows fast with the covariates gives `most_covariates`. Simulations then fit it at fewer
    sample sizes, and not at all past that number. One that can share work among a study's first
    rows gives `growing`, which returns the fit for any numbers of observational and trial rows.
    One that has an `average` is among the average effects on the user's tables.
    """

    name: str
    title: str
    fit: Callable[[Study, Priors], Predictor]
    most_covariates: int | None = None
    growing: Callable[[Study], Callable[[int, int], Predictor]] | None = None
    average: Average | None = None

    def fits(self, study: Study, priors: Priors) -> Callable[[int, int], Predictor]:
        if self.growing:
            return self.growing(study)
        return lambda observed, trial: self.fit(study.head(observed, trial), priors)

    def can_simulate(self, covariates: int) -> bool:
        return self.most_covariates is None or covariates <= self.most_covariates

    @property
    def too_slow(self) -> str:
        """Why it cannot be simulated."""
        return f"{self.title} is too slow with over {self.most_covariates} covariates."
