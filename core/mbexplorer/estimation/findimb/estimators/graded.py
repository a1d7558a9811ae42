"""Graded borrowing as one estimator among the others."""

from mbexplorer.estimation.findimb.borrowing.units import GradedUnits, GrowingSamples
from mbexplorer.estimation.findimb.estimators.estimator import Average, Estimator
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study


def graded(study: Study, priors: Priors = PAPER_PRIORS) -> GradedUnits:
    """It has no use for FindIMB's priors."""
    return GradedUnits.of(study)


ESTIMATOR = Estimator(
    "graded",
    "Graded borrowing",
    graded,
    most_covariates=60,
    growing=lambda study: GrowingSamples(study).at,
    average=Average("Graded borrowing", lambda means, _: means.graded()),
)
