"""Average effects: one treatment's mean outcome minus another's, over the trial's units."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import ndtri

from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.data.roles import control_of
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.borrowing.arm_means import ArmMeans, arm_means
from mbexplorer.estimation.findimb.borrowing.grading import Estimate, Normals
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.estimators.estimator import Average
from mbexplorer.estimation.findimb.posterior import Posterior
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.wording import listing

COLUMNS = ("method", "treatment", "against", "outcome", "estimate", "interval")
# A two-sided test at 5% finds a difference of this many standard errors 80% of the time.
_DETECTABLE = float(ndtri(0.975) + ndtri(0.8))


@dataclass(frozen=True)
class EstimatedEffect:
    """`outcome` is a level, or None for a number. `positive` is the chance of being above 0."""

    method: str
    treatment: str
    against: str
    outcome: str | None
    estimate: float
    interval: tuple[float, float]
    positive: float
    variance: float

    @property
    def direction(self) -> int:
        """1 or −1 if the interval lies wholly on that side of 0, and else 0."""
        low, high = self.interval
        return (low > 0) - (high < 0)

    def record(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in COLUMNS}


def averages() -> dict[str, Average]:
    """The estimators that give average effects, by name."""
    found = [(name, each.average) for name, each in ESTIMATORS.items() if each.average]
    return dict(sorted(found, key=lambda pair: pair[1].uses_both))


def baseline(study: Study, against: str | None) -> str:
    """The treatment that the others are set against: by default, the one named like a control."""
    tried = study.experimental.seen(study.treatment)
    if against is not None and against not in tried:
        raise InputError(
            f"No trial row has {study.treatment} = {against}, so nothing can be set against it."
            f" The trial has {listing(map(repr, tried))}."
        )
    return control_of(tried) if against is None else against


@dataclass(frozen=True, eq=False)
class EstimatedEffects:
    """Every method's effects. A method has none for a treatment that its rows lack."""

    study: Study
    against: str
    means: ArmMeans
    posterior: Posterior | None = None
    interval: float = INTERVAL
    # The trial with the rows that lack a covariate, which its plain difference does not need.
    randomized: Dataset | None = None

    @classmethod
    def of(
        cls,
        study: Study,
        against: str,
        posterior: Posterior | None = None,
        interval: float = INTERVAL,
    ) -> "EstimatedEffects":
        return cls(study, against, arm_means(study), posterior, interval)

    @property
    def levels(self) -> Sequence[str | None]:
        return [None] if self.study.has_numeric_outcome else self.study.outcomes

    @cached_property
    def compared(self) -> list[str]:
        """The trial's other treatments."""
        return [a for a in self.study.experimental.seen(self.study.treatment) if a != self.against]

    @cached_property
    def borrowed(self) -> list[str]:
        """The treatments that both tables have."""
        shared = np.isfinite(self.means.trial.variance[0] + self.means.observed.variance[0])
        return [arm for arm, is_shared in zip(self.study.arms, shared, strict=True) if is_shared]

    def borrows(self, treatment: str) -> bool:
        return bool({treatment, self.against} & set(self.borrowed))

    def __iter__(self) -> Iterator[EstimatedEffect]:
        for treatment in self.study.arms:
            for level in self.levels if treatment != self.against else ():
                yield from self.by_method(treatment, level).values()

    def to_frame(self) -> pd.DataFrame:
        return pd.DataFrame([effect.record() for effect in self], columns=list(COLUMNS))

    def by_method(self, treatment: str, level: str | None) -> dict[str, EstimatedEffect]:
        found = (self._effect(m, arms, treatment, level) for m, arms in self._arms.items())
        return {effect.method: effect for effect in found if effect}

    def plain(self, treatment: str, level: str | None) -> EstimatedEffect:
        """The difference between the trial's two arms, adjusted for nothing."""
        effect = self._effect("plain", self._plain_arms, treatment, level)
        assert effect is not None
        return effect

    def differences(self) -> list[EstimatedEffect]:
        return [self.plain(arm, level) for arm in self.compared for level in self.levels]

    def arm_averages(self, method: str) -> Floats | None:
        """What the method's effects are differences of. Axes: arm, level. NaN if it has none."""
        if (arms := self._arms.get(method)) is None:
            return None
        return np.where(np.isfinite(arms.variances).all(axis=-1), arms.mean, np.nan).T

    def at_bias(self, size: float, treatment: str, level: str | None) -> EstimatedEffect:
        """Graded borrowing's effect if τ were known."""
        effect = self._effect("graded", self.means.graded([size]), treatment, level)
        assert effect is not None
        return effect

    def bias_weights(self, level: str | None) -> list[float]:
        """The posterior probability of each of `BIAS_SIZES`."""
        return list(self._arms["graded"].weights[self.levels.index(level), 0].tolist())

    def bias_unit(self, treatment: str, level: str | None) -> float:
        """The bias in the effect that τ = 1 stands for, in the outcome's units."""
        return float(np.sqrt(self._shared_variance(self.means.trial, treatment, level)))

    def detectable_bias(self, treatment: str, level: str | None) -> float:
        """The least bias in what was borrowed that comparing the tables would probably reveal."""
        variance = sum(self._shared_variance(table, treatment, level) for table in self.means)
        return _DETECTABLE * float(np.sqrt(variance))

    def rows_gained(self, treatment: str, level: str | None) -> int:
        """How many more rows the trial alone would need in these two arms, to be as precise."""
        study, found = self.study, self.by_method(treatment, level)
        sizes = np.bincount(study.experimental.codes[study.treatment])
        rows = sizes[self._pair(treatment)].sum()
        return max(0, round(rows * (found["trial"].variance / found["graded"].variance - 1)))

    def _pair(self, treatment: str) -> list[int]:
        return [self.study.arms.index(treatment), self.study.arms.index(self.against)]

    def _shared_variance(self, table: Estimate, treatment: str, level: str | None) -> float:
        arms = [arm for arm in self._pair(treatment) if self.study.arms[arm] in self.borrowed]
        return float(table.variance[self.levels.index(level), arms].sum())

    @cached_property
    def _arms(self) -> dict[str, Normals]:
        """By level and arm. The arms share their weights, and are independent in a component."""
        found = {name: each.arms(self.means, self.posterior) for name, each in averages().items()}
        return {method: arms for method, arms in found.items() if arms}

    @cached_property
    def _plain_arms(self) -> Normals:
        study = self.study
        trial = (self.randomized or study.experimental).select([study.treatment, study.outcome])
        trial = replace(
            trial,
            numbers={n: c for n, c in trial.numbers.items() if n in study.experimental.numbers},
        )
        return Normals.single(
            *arm_means(replace(study, observational=trial.head(0), experimental=trial)).trial
        )

    def _effect(
        self, method: str, arms: Normals, treatment: str, level: str | None
    ) -> EstimatedEffect | None:
        one, other = (arms[self.levels.index(level), arm] for arm in self._pair(treatment))
        gap = Normals(one.weights, one.means - other.means, one.variances + other.variances)
        if not np.isfinite(gap.variances).all():
            return None
        most = np.inf if level is None else 1
        estimate, low, high = np.clip(
            [gap.mean, *gap.interval(self.interval)], -most, most
        ).tolist()
        spread = 1 - float(gap.below(0)), float(gap.variance)
        return EstimatedEffect(
            method, treatment, self.against, level, estimate, (low, high), *spread
        )
