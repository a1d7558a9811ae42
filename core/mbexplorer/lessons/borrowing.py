"""Questions about what FindIMB and graded borrowing do over repeated samples."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.estimators import findimb, graded
from mbexplorer.estimation.findimb.posterior import Posterior, find_imb
from mbexplorer.estimation.findimb.simulation import (
    OBSERVATIONAL_SIZES,
    TRIAL_SIZES,
    check_simulation,
    has_graded_grid,
    method_scores,
    method_seeds,
    simulate,
    true_claim,
)
from mbexplorer.estimation.findimb.study import PAPER_PRIORS
from mbexplorer.explain.predictions import claim_text
from mbexplorer.lessons.question import (
    Answer,
    Feedback,
    Judgment,
    PageView,
    Question,
    boundaries_of,
)
from mbexplorer.model.model import check_seed
from mbexplorer.wording import counted, percent

_MOST_HYPOTHESES = 5


@dataclass(frozen=True, kw_only=True)
class OfSamples(Question):
    """About simulated samples whose sizes are stops of the FindIMB sliders."""

    observed: int
    trial: int
    seed: int = 0

    def __post_init__(self) -> None:
        boundaries_of(self.model)
        check_simulation(self.model)
        check_seed(self.seed)
        for key, sizes in (("observed", OBSERVATIONAL_SIZES), ("trial", TRIAL_SIZES[1:])):
            if getattr(self, key) not in sizes:
                stops = ", ".join(map(str, sizes))
                raise InputError(f"'{key}' must be one of the slider's stops: {stops}.")

    @property
    def setting(self) -> str:
        return f"With {self.observed:,} observational rows and {self.trial:,} trial rows"

    def view(self) -> PageView:
        settings = {key: getattr(self, key) for key in ("observed", "trial", "seed")}
        return PageView("findimb", self.model, settings)


@dataclass(frozen=True, kw_only=True)
class Favors(OfSamples):
    @property
    def prompt(self) -> str:
        return f"{self.setting}, which hypothesis will FindIMB favor?"

    @property
    def choices(self) -> tuple[str, ...]:
        likely = self._posterior.hypotheses[:_MOST_HYPOTHESES]
        unranked = sorted(likely, key=lambda h: (not h.causal, -len(h.set), h.set))
        return tuple(claim_text(h.set, h.causal) for h in unranked)

    def judge(self, answer: Answer) -> Judgment:
        weights = {claim_text(h.set, h.causal): h.posterior for h in self._posterior.hypotheses}
        leader = next(iter(weights))
        sentence = f"FindIMB gives it a posterior of {percent(weights[leader], in_words=True)}"
        if answer != leader:
            chosen = percent(weights.get(str(answer), 0), in_words=True)
            sentence += f", against {chosen} for your choice"
        truth = claim_text(*true_claim(boundaries_of(self.model)))
        verdict = f"FindIMB is {'right' if leader == truth else 'wrong'}"
        sentence += f". {verdict}: the true hypothesis is {truth}."
        return Judgment(answer == leader, leader, Feedback(sentence))

    @cached_property
    def _posterior(self) -> Posterior:
        boundaries = boundaries_of(self.model)
        return find_imb(simulate(self.model, boundaries, self.observed, self.trial, self.seed))


_METHODS = findimb.ESTIMATOR, graded.ESTIMATOR
_ALIKE = "About the same"
# Smaller differences are within the noise of a few samples.
_ERROR_RATIO = 1.2
_COVERAGE_GAP = 0.15


@dataclass(frozen=True, kw_only=True)
class _Contest(OfSamples):
    def __post_init__(self) -> None:
        super().__post_init__()
        if not has_graded_grid(self.model, boundaries_of(self.model)):
            raise InputError("This question needs a model with fewer covariates or levels.")

    @property
    def choices(self) -> tuple[str, ...]:
        return *(method.title for method in _METHODS), _ALIKE

    def judge(self, answer: Answer) -> Judgment:
        errors, shares = self._scores
        samples = counted(len(method_seeds(boundaries_of(self.model), self.seed)), "sample")
        sentence = (
            f"Over {samples}, FindIMB's mean error is {errors[0]:.3f}, and graded borrowing's"
            f" {errors[1]:.3f}."
        )
        if not np.isnan(shares).any():
            sentence += (
                f" Of their 90% intervals, {shares[0]:.0%} and {shares[1]:.0%} hold the truth."
            )
        truth = self.choices[self._winner(errors, shares)]
        return Judgment(answer == truth, truth, Feedback(sentence))

    def view(self) -> PageView:
        view = super().view()
        return replace(view, settings=view.settings | {"view": "estimates"})

    def _winner(self, errors: Floats, shares: Floats) -> int:
        raise NotImplementedError

    @cached_property
    def _scores(self) -> Floats:
        """Axes: (error, coverage), method."""
        boundaries = boundaries_of(self.model)
        seeds, sizes = method_seeds(boundaries, self.seed), (self.observed, [self.trial])
        found = method_scores(self.model, boundaries, PAPER_PRIORS, *sizes, _METHODS, seeds)
        return found[..., 0].T


@dataclass(frozen=True, kw_only=True)
class Covers(_Contest):
    @property
    def prompt(self) -> str:
        return f"{self.setting}, whose 90% intervals will hold the truth more often?"

    def _winner(self, errors: Floats, shares: Floats) -> int:
        return int(shares.argmax()) if np.ptp(shares) > _COVERAGE_GAP else -1


@dataclass(frozen=True, kw_only=True)
class Closer(_Contest):
    @property
    def prompt(self) -> str:
        return f"{self.setting}, whose estimates will be closer to the truth?"

    def _winner(self, errors: Floats, shares: Floats) -> int:
        return int(errors.argmin()) if errors.max() > _ERROR_RATIO * errors.min() else -1
