"""The effect of a treatment with levels, given a set: augmented inverse probability weighting.

One regression gives each row's chance of each arm, and another its outcome under each arm. Each
gets the terms that either needs (Belloni, Chernozhukov and Hansen 2014), so that a confounder which
is weak on one side is not lost. The estimate is right if either regression is.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import log, sqrt
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from mbexplorer import progress
from mbexplorer.data.dataset import Floats
from mbexplorer.estimation.findimb.features import Features, blocks, center_and_spread
from mbexplorer.estimation.observational.differences import WeightedMean
from mbexplorer.estimation.observational.records import (
    ArmOverlap,
    CovariateBalance,
    OverlapCheck,
    PopulationName,
    Shortfall,
    ShortfallError,
)
from mbexplorer.estimation.observational.regressions import (
    FITTED_ROWS,
    SEARCHED_ROWS,
    Mask,
    Regressor,
    TermSearch,
    evaluate,
    fit_ridge,
    joined,
    lines,
    sample_of,
    without,
)
from mbexplorer.estimation.observational.rows import FEWEST_IN_ARM, AskedRows, contrasts, described
from mbexplorer.graph.boundaries import Members

# A row lacks counterparts in an arm if its chance is under this part of the arm's share, and all
# rows with so low a chance would together be expected to give the arm fewer than so many.
_THIN, _COUNTERPARTS = 0.05, 5
# Overlap fails if this share of the rows lack them, or this share have a level that bars an arm.
_MOST_LACKING, _MOST_BARRED = 0.05, 0.02
# The group that has overlap has at least this part of each arm's share: 0.1 to 0.9 for equal arms,
# which is the rule of Crump, Hotz, Imbens and Mitnik (2009).
_TRIMMED = 0.2
_FEWEST_WITH_OVERLAP = 10
_FEW_EFFECTIVE = 50
_BINS = 20


class ArmEstimates(NamedTuple):
    """Each arm's mean outcome, by three estimators."""

    doubly_robust: list[WeightedMean]
    standardized: list[WeightedMean]
    weighted: list[WeightedMean]


class Propensities(NamedTuple):
    """Each row's chance of each arm: from the fit to all rows, and with its own row left out."""

    fitted: Floats
    held_out: Floats


@dataclass(frozen=True, eq=False)
class TargetGroup:
    """The rows whose effect is estimated. `arm` is set if they are the rows of one arm."""

    name: PopulationName
    rows: Mask
    arm: int | None = None


class DoublyRobust:
    """The matrix holds the covariates' features, and then an indicator of each arm but the last."""

    def __init__(self, asked: AskedRows, given: Members) -> None:
        self._asked, self._given, self._arms = asked, given, asked.arms
        features = Features.among(given, asked.data)
        if sum(arm.sum() for arm in self._arms) < 2 * (features.terms + len(self._arms)):
            raise ShortfallError(Shortfall("few rows", given, count=asked.data.rows))
        self._numbers = [asked.may_be_code(name) for name in features.numbers]
        self._covariates = range(1, features.count)
        self._matrix = np.vstack([features.matrix(asked.data), *self._arms[:-1]], dtype=np.float32)
        self._treatment = range(features.count, len(self._matrix))
        rest = ~np.logical_or.reduce(self._arms)
        self._classes = [*self._arms, *([rest] if rest.any() else [])]
        self._largest = max(range(len(self._classes)), key=lambda k: self._classes[k].sum())
        self._shares = np.array([arm.mean() for arm in self._arms])

    def _sample(self, groups: Sequence[Mask], most: int, terms: int = 0) -> np.ndarray:
        return sample_of(
            self._asked.order, groups, most, terms or 25 * len(self._numbers) + len(self._matrix)
        )

    def _searched(self, groups: Sequence[Mask]) -> np.ndarray:
        return self._sample([group & self._asked.searched for group in groups], SEARCHED_ROWS)

    @cached_property
    def _outcome_terms(self) -> list[Regressor]:
        asked, rows = self._asked, self._searched(self._arms)
        if not self._given:
            return []
        search, factors = (
            TermSearch(self._matrix[:, rows], self._numbers),
            range(1, len(self._matrix)),
        )
        return joined(
            *(
                search.terms_for(asked.outcomes(level)[rows], asked.is_event, factors)
                for level in asked.outcome_levels
            )
        )

    @cached_property
    def curves(self) -> list[Regressor]:
        """The terms in the covariates that either regression needs, beyond their lines."""
        found = [without(self._outcome_terms, self._treatment)]
        for k, own in enumerate(self._classes):
            if k != self._largest:
                rows = self._searched([own, self._classes[self._largest]])
                search = TermSearch(self._matrix[:, rows], self._numbers)
                found.append(search.terms_for(own[rows] * 1.0, True, self._covariates))
        return joined(*found)

    @cached_property
    def propensities(self) -> Propensities:
        """Each arm is set against the largest, as by Begg and Gray (1984)."""
        terms, base = [*lines(self._covariates), *self.curves], self._classes[self._largest]
        fitted, held_out = np.zeros((2, len(self._classes), len(base)))
        for k, own in enumerate(self._classes):
            if k == self._largest:
                continue
            rows = self._sample([own, base], FITTED_ROWS, len(terms) + 1)
            fit = fit_ridge(terms, self._matrix[:, rows], own[rows] * 1.0, True)
            # A sample of a long table holds the two arms in other shares than the table does.
            offset = log(own.sum() / own[rows].sum() * base[rows].sum() / base.sum())
            pulls = np.zeros(len(base))
            pulls[rows] = fit.pulls * bool(terms)
            for part, block in blocks(self._matrix):
                values = evaluate(fit.terms, block)
                fitted[k, part] = fit.coefficients @ values + offset
                spreads = np.einsum("ij,ij->j", fit.inverse @ values, values)
                held_out[k, part] = fitted[k, part] - spreads * pulls[part]
        return Propensities(
            *(softmax(odds, axis=0)[: len(self._arms)] for odds in (fitted, held_out))
        )

    @cached_property
    def _barred(self) -> list[Mask]:
        """For each arm, the rows at a common level that it never has, which a ridge would blur."""
        data, barred = self._asked.data, [np.zeros(len(arm), bool) for arm in self._arms]
        for codes in (data.codes[name] for name in self._given if name not in data.numbers):
            sizes = np.bincount(codes)
            for rows, arm, share in zip(barred, self._arms, self._shares, strict=True):
                is_empty = np.bincount(codes[arm], minlength=len(sizes)) == 0
                rows |= (is_empty & (sizes * share >= _COUNTERPARTS + log(len(sizes))))[codes]
        return barred

    @cached_property
    def _lacking(self) -> list[Mask]:
        """For each arm, the rows that have no counterparts in it."""
        lacking = []
        for chances, share, barred in zip(
            self.propensities.fitted, self._shares, self._barred, strict=True
        ):
            thin = np.sort(chances[chances < _THIN * share])
            highest = thin[thin.cumsum() < _COUNTERPARTS].max(initial=-1)
            lacking.append(barred | (chances <= highest))
        return lacking

    @cached_property
    def target(self) -> TargetGroup:
        """Everyone if possible, else one of two arms, else the rows that could be in any arm."""
        arms, lacking = self._arms, self._lacking
        everyone = np.ones(len(arms[0]), bool)

        def serves(arm: int, rows: Mask) -> bool:
            barred = self._barred[arm][rows].mean()
            return bool(lacking[arm][rows].mean() <= _MOST_LACKING and barred <= _MOST_BARRED)

        if all(serves(arm, everyone) for arm in range(len(arms))):
            return TargetGroup("everyone", everyone)
        if self._is_separated():
            raise ShortfallError(Shortfall("no overlap", self._given))
        names: tuple[PopulationName, ...] = ("treated", "untreated")
        for own, name in enumerate(names if len(arms) == 2 else ()):
            if serves(1 - own, everyone) and serves(1 - own, arms[own]):
                return TargetGroup(name, arms[own], own)
        rows = (self.propensities.held_out >= _TRIMMED * self._shares[:, None]).all(axis=0)
        rows &= ~np.logical_or.reduce(lacking)
        if min((arm & rows).sum() for arm in arms) < _FEWEST_WITH_OVERLAP:
            raise ShortfallError(Shortfall("no overlap", self._given))
        return TargetGroup("overlap", rows)

    def _is_separated(self) -> bool:
        """Whether the covariates tell the arms apart, which a ridge would hide near the border."""
        terms = [*lines(self._covariates), *self.curves]
        for arm in self._arms[:-1]:
            rows = self._sample([arm, self._arms[-1]], SEARCHED_ROWS, len(terms) + 1)
            block, own = self._matrix[:, rows], arm[rows]
            fit = fit_ridge(terms, block, own * 1.0, True, penalty=1e-6)
            odds = fit.coefficients @ evaluate(fit.terms, block)
            mixed = (odds[own] <= odds[~own].max()).sum(), (odds[~own] >= odds[own].min()).sum()
            if min(mixed) < FEWEST_IN_ARM:
                return True
        return False

    def _weights(self, chances: Floats, target: TargetGroup) -> list[Floats]:
        """The floor falls as the rows grow (Gruber, Phillips, Lee and van der Laan 2022)."""
        rows = chances.shape[1]
        floors = self._shares * min(10 / (sqrt(rows) * log(rows)), _TRIMMED)
        chances = np.maximum(chances, floors[:, None])
        if target.arm is None:
            return [(arm & target.rows) / own for arm, own in zip(self._arms, chances, strict=True)]
        wanted = self.propensities.held_out[target.arm]
        return [
            arm * (1.0 if k == target.arm else wanted / chances[k])
            for k, arm in enumerate(self._arms)
        ]

    def check_weights(self) -> None:
        """Raises a ShortfallError if an arm's weight falls on a few of its rows."""
        asked, weights = self._asked, self._weights(self.propensities.held_out, self.target)
        for levels, own in zip(asked.settings, weights, strict=True):
            if (size := round(own.sum() ** 2 / (own @ own))) < FEWEST_IN_ARM:
                raise ShortfallError(
                    Shortfall("thin arm", self._given, asked.setting(levels), size)
                )

    def means(self, level: str | None) -> ArmEstimates:
        outcomes, target = self._asked.outcomes(level), self.target
        held_out, standardized = self._predictions(outcomes, target.rows)
        robust = []
        for predicted, weights in zip(
            held_out, self._weights(self.propensities.held_out, target), strict=True
        ):
            first = WeightedMean.of(predicted, target.rows)
            second = WeightedMean.of(outcomes - predicted, weights)
            # The search for terms saw every row, so those terms fit a held-out row too well.
            growth = 1 + len(self.curves) / second.size
            if second.size < _FEW_EFFECTIVE and (own := second.influence @ second.influence):
                # The few rows that carry the weight may happen to lie close to the regression.
                growth *= max((outcomes - predicted)[weights > 0].var() / second.size / own, 1)
            influence = first.influence + second.influence * sqrt(growth)
            robust.append(WeightedMean(first.value + second.value, influence, second.size))
        standardized = [
            WeightedMean(each.value, each.influence, own.size)
            for each, own in zip(standardized, robust, strict=True)
        ]
        weights_fitted = self._weights(self.propensities.fitted, target)
        return ArmEstimates(
            robust, standardized, [WeightedMean.of(outcomes, w) for w in weights_fitted]
        )

    def _predictions(self, outcomes: Floats, members: Mask) -> tuple[Floats, list[WeightedMean]]:
        """Each row's held-out outcome under each arm, and the members' mean of the fitted ones."""
        terms = joined(lines(range(1, len(self._matrix))), self._outcome_terms, self.curves)
        rows = self._sample(self._arms, FITTED_ROWS, len(terms) + 1)
        sample = self._matrix[:, rows]
        fit = fit_ridge(terms, sample, outcomes[rows], self._asked.is_event, self._treatment)
        changing = [
            k for k, term in enumerate(fit.terms) if any(s.feature in self._treatment for s in term)
        ]
        pulls, count = np.zeros(len(outcomes)), len(self._arms)
        pulls[rows] = fit.pulls
        fitted, held_out = np.zeros((2, count, len(outcomes)))
        gradients = np.zeros((count, len(fit.terms)))
        for part, block in blocks(self._matrix):
            values = evaluate(fit.terms, block)
            shifts = fit.inverse @ values * pulls[part]
            for k, indicators in enumerate(np.eye(count)[:, :-1]):
                block[self._treatment.start :] = indicators[:, None]
                values[changing] = evaluate([fit.terms[at] for at in changing], block)
                linear = fit.coefficients @ values
                fitted[k, part] = mean = fit.mean(linear)
                held_out[k, part] = fit.mean(linear - np.einsum("ij,ij->j", values, shifts))
                gradients[k] += values @ (
                    members[part] * (mean * (1 - mean) if fit.is_event else 1.0)
                )
        # By the delta method, a fitted row also moves the mean through the coefficients.
        moves = gradients / members.sum() @ fit.inverse @ evaluate(fit.terms, sample) * fit.pulls
        means = [WeightedMean.of(own, members) for own in fitted]
        for mean_of_arm, own in zip(means, moves, strict=True):
            mean_of_arm.influence[rows] += own
        # A curve can run wild at a row that lies far from all others.
        reach = np.ptp(outcomes) / 2
        return np.clip(held_out, outcomes.min() - reach, outcomes.max() + reach), means

    @property
    def supported(self) -> Mask:
        """The rows that bear on the estimate: the target's, and their counterparts."""
        target = self.target
        return target.rows if target.arm is None else target.rows | ~self._lacking[target.arm]

    def overlap(self) -> OverlapCheck:
        asked, target, chances = self._asked, self.target, self.propensities
        edges = np.linspace(0, 1, _BINS + 1)
        arms = tuple(
            ArmOverlap(
                asked.setting(levels),
                int(arm.sum()),
                int((arm & self.supported).sum()),
                float(weights.sum() ** 2 / (weights @ weights)),
                int(lacking.sum()),
                tuple(np.histogram(chances.fitted[0][arm], edges)[0].tolist()),
            )
            for levels, arm, weights, lacking in zip(
                asked.settings,
                self._arms,
                self._weights(chances.held_out, target),
                self._lacking,
                strict=True,
            )
        )
        profile = [] if target.rows.all() else contrasts(asked.data, self._given, target.rows)
        return OverlapCheck(
            tuple(edges.tolist()), arms, int(target.rows.sum()), tuple(each for each, _ in profile)
        )

    def balance(self) -> tuple[CovariateBalance, ...]:
        first, *_, last = self._arms
        weights = self._weights(self.propensities.fitted, self.target)
        before = first / first.sum() - last / last.sum()
        after = weights[0] / weights[0].sum() - weights[-1] / weights[-1].sum()
        found = []
        for name in self._given:
            for level, values in described(self._asked.data, name):
                progress.report()
                center, unit = center_and_spread(values)
                scaled = np.nan_to_num((values - center) / unit)
                spread = sqrt((scaled[first].var() + scaled[last].var()) / 2) or 1
                pair = (float(each @ scaled) / spread for each in (before, after))
                found.append(CovariateBalance(name, level, *pair))
        return tuple(found)
