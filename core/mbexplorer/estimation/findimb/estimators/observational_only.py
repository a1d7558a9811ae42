"""The observational rows alone, which Paper 1 calls "OMB". Confounding biases it."""

from mbexplorer.estimation.findimb.borrowing.grading import Normals
from mbexplorer.estimation.findimb.estimators.estimator import Average, Estimator
from mbexplorer.estimation.findimb.estimators.one_set import OneSet
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study


def observational_only(study: Study, priors: Priors = PAPER_PRIORS) -> OneSet:
    return OneSet.learned(study, study.observational, priors.dirichlet)


_AVERAGE = Average(
    "Records alone", lambda means, _: Normals.single(*means.observed), uses_both=False
)
ESTIMATOR = Estimator("observational", "Observational only", observational_only, average=_AVERAGE)
