"""Conditioning against intervening, stratum by stratum, and the log-loss of a set."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mbexplorer.data.dataset import Floats
from mbexplorer.graph.mixed import Named, as_names
from mbexplorer.model.inference import NEGLIGIBLE_SHARE, joint, require_cases, unseen_share
from mbexplorer.model.model import Model
from mbexplorer.model.provenance import require_small_bias
from mbexplorer.model.tables import conditional


@dataclass(frozen=True)
class Contrast:
    """Each row is a stratum: a level of each treatment and of each given variable.

    `doing` is P(Y | do(X), W) and `seeing` is P(Y | X, W), a column per level of Y; both are NaN
    in a stratum that cannot occur, or that a fit had no cases for. `weights` are the strata's
    probabilities in a trial. Under selection, `seeing` is that of the selected rows, and the others
    are the whole population's.
    """

    shape: tuple[int, ...]
    doing: Floats
    seeing: Floats
    weights: Floats

    @property
    def gaps(self) -> Floats:
        """The largest difference in each stratum, and 0 where there is nothing to compare."""
        gaps: Floats = np.nan_to_num(np.abs(self.doing - self.seeing)).max(axis=1)
        return gaps


def contrast(model: Model, treatments: Named, outcome: str, given: Sequence[str]) -> Contrast:
    x = as_names(treatments)
    require_small_bias(model, x, outcome)
    names = [*x, *given, outcome]
    trial, observed = joint(model, names, x, population=True), joint(model, names)
    doing, seeing = (conditional(p).reshape(-1, p.shape[-1]) for p in (trial, observed))
    for risks, randomize in ((doing, x), (seeing, ())):
        risks[unseen_share(model, names, randomize).ravel() > NEGLIGIBLE_SHARE] = np.nan
    return Contrast(trial.shape[:-1], doing, seeing, trial.sum(axis=-1).ravel())


def log_loss(model: Model, treatments: Named, outcome: str, given: Sequence[str]) -> float:
    """The expected log-loss in nats of P(Y | do(X), given), in a trial with equal arms."""
    x = as_names(treatments)
    require_cases(model, [*x, outcome], x)
    trial = joint(model, [*x, *given, outcome], randomize=x)
    return _entropy(trial) - _entropy(trial.sum(axis=-1))


def _entropy(probabilities: Floats) -> float:
    possible = probabilities[probabilities > 0]
    return float(-(possible * np.log(possible)).sum())
