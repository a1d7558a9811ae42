"""The trial alone, which Paper 1 calls "IMB". It is unbiased, but has few rows."""

from mbexplorer.estimation.findimb.borrowing.grading import Normals
from mbexplorer.estimation.findimb.estimators.estimator import Average, Estimator
from mbexplorer.estimation.findimb.estimators.one_set import OneSet
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study


def trial_only(study: Study, priors: Priors = PAPER_PRIORS) -> OneSet:
    return OneSet.learned(study, study.experimental, priors.dirichlet)


_AVERAGE = Average("Trial alone", lambda means, _: Normals.single(*means.trial), uses_both=False)
ESTIMATOR = Estimator("trial", "Trial only", trial_only, average=_AVERAGE)
