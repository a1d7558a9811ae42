"""FindIMB on samples from a model: the sliders of the page, and the same as a file."""

from dataclasses import dataclass
from math import prod
from typing import Any

import numpy as np

from mbexplorer.api.graphs import roles_of
from mbexplorer.api.models import load_model
from mbexplorer.errors import InputError, LimitError
from mbexplorer.estimation.findimb.borrowing.units import GrowingSamples
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.posterior import Claim, find_imb, worksheet
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.simulation import (
    OBSERVATIONAL_SIZES,
    TRIAL_SIZES,
    check_simulation,
    estimate_grid,
    estimates_by_trial_size,
    exact_predictions,
    has_graded_grid,
    later_seeds,
    method_scores,
    method_seeds,
    posterior_grid,
    posteriors_over_seeds,
    simulate,
    true_claim,
    typical_units,
)
from mbexplorer.estimation.findimb.study import DIRICHLET_RANGE, PAPER_PRIORS, Priors, Study
from mbexplorer.explain.provenance import simulation_note
from mbexplorer.graph.boundaries import Boundaries, only_treatment
from mbexplorer.graph.mixed import unknown_name
from mbexplorer.model.model import Model, check_seed, fingerprint
from mbexplorer.render.picture import WHOLE, Framing
from mbexplorer.render.sliders import (
    ARMS,
    OFFLINE_VIEWS,
    START_OBSERVED,
    START_TRIAL,
    UNITS,
    chart_data,
    estimates_data,
    rounded,
    sliders_page,
    sliders_picture,
    ten_thousandths,
    with_grids,
)

__all__ = [
    "DIRICHLET_RANGE",
    "ESTIMATORS",
    "OBSERVATIONAL_SIZES",
    "PAPER_PRIORS",
    "TOO_MANY_SETS",
    "TRIAL_SIZES",
    "Claim",
    "Priors",
    "SimulatedStudy",
    "next_seed",
    "simulated_study",
    "sliders",
]

_BAND_SEEDS = 20
_SIZES = (0, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000)
_FEWER_SIZES = (0, 20, 200, 2000, 20_000)
_STRATA = 100
_LISTED = 50
# Eq. 6 scores every cell of every set at every position of the sliders. This many take seconds.
_AVERAGED_CELLS = 2_000_000
_AVERAGED_COVARIATES = 10
TOO_MANY_SETS = (
    "This model has too many sets to average over at every position of the sliders"
    f" (at most {_AVERAGED_COVARIATES} covariates with few levels)."
)


@dataclass(frozen=True)
class SimulatedStudy:
    """Two samples from a model, at every pair of sizes. The methods give what the chart draws."""

    model: Model
    boundaries: Boundaries
    seed: int
    priors: Priors

    @property
    def can_average(self) -> bool:
        boundaries, levels_of = self.boundaries, self.model.levels_of
        cells = prod(1 + len(levels_of(name)) for name in boundaries.covariates)
        cells *= len(levels_of(boundaries.treatment)) * len(levels_of(boundaries.outcome))
        return len(boundaries.covariates) <= _AVERAGED_COVARIATES and cells <= _AVERAGED_CELLS

    @property
    def no_cause_warning(self) -> str:
        boundaries = self.boundaries
        return (
            f"{boundaries.treatment} is not a cause of {boundaries.outcome} here, though FindIMB"
            " assumes that it is. The treatment stays in every set."
        ) * (not boundaries.treatment_is_cause)

    @property
    def key(self) -> str:
        roles = self.boundaries.treatment, self.boundaries.outcome
        return fingerprint(self.model, roles, self.seed, self.priors)

    def study(self, observed: int = OBSERVATIONAL_SIZES[-1], trial: int = TRIAL_SIZES[-1]) -> Study:
        return simulate(self.model, self.boundaries, observed, trial, self.seed)

    def chart(self, level: int | None = -1) -> dict[str, Any]:
        """The estimates are for the outcome's `level`. With None there are none."""
        boundaries, study = self.boundaries, self.study()
        grid = posterior_grid(study, self.priors)
        chart = chart_data(boundaries, study, grid, true_claim(boundaries), self.priors)
        if level is None:
            return chart
        units, arms = typical_units(study, boundaries, UNITS), len(study.arms[:ARMS])
        try:
            truth = exact_predictions(self.model, boundaries, units)[:, :ARMS, level]
        except LimitError:
            truth = None
        values = estimate_grid(study, grid, units, arms, level, self.priors.dirichlet)
        return chart | {"estimates": estimates_data(boundaries, study, units, level, truth, values)}

    def graded_grids(self, level: int) -> dict[str, Any]:
        """Graded borrowing's estimates at every position, under its name, unless that is slow."""
        if not has_graded_grid(self.model, self.boundaries):
            return {}
        study = self.study()
        units = typical_units(study, self.boundaries, UNITS)
        found = GrowingSamples(study).grid(units, OBSERVATIONAL_SIZES, TRIAL_SIZES, INTERVAL)
        return {"graded": ten_thousandths(found[:, :, :, :ARMS, level])}

    def bands(self, observed: int, claims: list[Claim]) -> dict[str, Any]:
        """For each claim, the middle 80% of its posterior over repeated samples."""
        seeds = later_seeds(self.seed, _BAND_SEEDS)
        found = posteriors_over_seeds(
            self.model, self.boundaries, self.priors, observed, claims, seeds
        )
        ends = np.quantile(found, [0.1, 0.9], axis=0).swapaxes(0, 1)
        return {"seeds": len(seeds), "bands": rounded(ends)}

    def estimates(
        self, name: str, level: int, observed: int, sizes: tuple[int, ...]
    ) -> dict[str, Any]:
        """Another estimator's estimates for the chart's units, by trial size."""
        estimator = ESTIMATORS[name]
        if not estimator.can_simulate(len(self.boundaries.covariates)):
            return {"error": estimator.too_slow}
        study = self.study(observed, TRIAL_SIZES[-1])
        units = typical_units(study, self.boundaries, UNITS)
        found = estimates_by_trial_size(estimator, study, self.priors, units, sizes)
        return {"sizes": sizes, "values": ten_thousandths(found[:, :, :ARMS, level])}

    def method_errors(self, observed: int) -> dict[str, Any]:
        covariates = len(self.boundaries.covariates)
        refusals = {e: e.too_slow for e in ESTIMATORS.values() if not e.can_simulate(covariates)}
        empty = self.study(0, 0)
        for each in ESTIMATORS.values():
            try:
                if each not in refusals:
                    each.fits(empty, self.priors)
            except LimitError as error:
                refusals[each] = f"{each.title} is left out. {error}"
        run = [each for each in ESTIMATORS.values() if each not in refusals]
        seeds = method_seeds(self.boundaries, self.seed)
        is_slow = covariates > 8 and any(each.most_covariates for each in run)
        sizes = _FEWER_SIZES if is_slow else _SIZES
        found = method_scores(self.model, self.boundaries, self.priors, observed, sizes, run, seeds)
        return {
            "seeds": len(seeds),
            "sizes": sizes,
            "errors": list(zip((each.title for each in run), rounded(found[:, 0]), strict=True)),
            "coverage": None if np.isnan(found[:, 1]).any() else rounded(found[:, 1]),
            "remark": " ".join(refusals.values()),
        }

    def worksheet(self, observed: int, trial: int, claim: Claim | None) -> dict[str, Any]:
        """The worksheet of the claim, or of the leading one if none is asked for."""
        study = self.study(observed, trial)
        posterior = find_imb(study, None, self.priors)
        numerators = dict(
            zip(posterior.terms.claims, posterior.terms.numerators[:, 0], strict=True)
        )
        listed = [
            [h.set, h.causal, h.posterior, numerators[h.set, h.causal]]
            for h in posterior.hypotheses[:_LISTED]
        ]
        claim = claim or (posterior.hypotheses[0].set, posterior.hypotheses[0].causal)
        found: dict[str, Any] = {
            "claim": claim,
            "listed": listed,
            "count": len(posterior.hypotheses),
        }
        if claim not in posterior.terms.claims:
            return found
        sheet = worksheet(posterior, claim)
        strata = sheet.strata
        rows = [
            {
                "levels": [strata.levels[name][strata.codes[name][i]] for name in strata.names],
                "observed": sheet.observed[i].tolist(),
                "trial": sheet.trial[i].tolist(),
                "share": float(sheet.shares[i]),
            }
            for i in range(min(strata.rows, _STRATA))
        ]
        return found | {
            "names": strata.names,
            "outcomes": [f"{study.outcome} = {level}" for level in study.outcomes],
            "dirichlet": self.priors.dirichlet,
            "rows": rows,
            "rest": [strata.rows - len(rows), float(sheet.shares[_STRATA:].sum())],
            "terms": [sheet.trial_term, sheet.observational_term, sheet.prior_term],
            "total": sheet.total,
            "posterior": sheet.posterior,
        }

    def page(
        self,
        level: int = -1,
        framing: Framing = WHOLE,
        *,
        observed: int = START_OBSERVED,
        trial: int = START_TRIAL,
        view: str = OFFLINE_VIEWS[0],
    ) -> str:
        """The sliders as a file. The last three arguments say where it opens."""
        data = self.chart(level) | with_grids(self.graded_grids(level))
        data |= {
            "observed": observed,
            "trial": trial,
            "view": view if view in OFFLINE_VIEWS else OFFLINE_VIEWS[0],
            "picture": sliders_picture(self.model, self.boundaries, framing.fixed()),
            "estimator": "findimb",
        }
        cautions = [self.no_cause_warning, simulation_note(self.model)]
        return sliders_page(data, self.boundaries, self.seed, self.priors, cautions)


def simulated_study(
    model: Model,
    treatment: str | None = None,
    outcome: str | None = None,
    seed: int = 0,
    priors: Priors = PAPER_PRIORS,
) -> SimulatedStudy:
    """FindIMB's simulation, for the page, the lessons, the command and Python alike."""
    treatments, outcome = roles_of(model, treatment, outcome)
    only_treatment(treatments, "FindIMB")
    check_seed(seed)
    check_simulation(model)
    model.require_levels("Simulating FindIMB")
    boundaries = Boundaries(model.graph, treatments, outcome)
    if len(model.levels_of(outcome)) < 2:
        raise InputError(f"{outcome} has one level, so there is nothing to predict.")
    return SimulatedStudy(model, boundaries, seed, priors)


def next_seed(seed: int) -> int:
    return later_seeds(seed, 2)[1]


def sliders(
    model: Model | str,
    treatment: str | None = None,
    outcome: str | None = None,
    *,
    seed: int = 0,
    level: str | None = None,
    average: bool = False,
    dirichlet: float = PAPER_PRIORS.dirichlet,
    causal_prior: float = PAPER_PRIORS.causal,
) -> str:
    """Write FindIMB's posterior, under sliders for both sample sizes, as one HTML page.

    The rows are simulated from the model, and every position of the sliders is computed now. The
    page then needs no server and no network.

    Parameters
    ----------
    model : Model or str
        A categorical model, an example's name or a file's path.
    treatment, outcome : str, optional
        Two measured variables. By default, those that the model marks.
    seed : int
        The same seed gives the same rows as on the FindIMB page.
    level : str, optional
        The level of the outcome whose probability is estimated. By default, the last.
    average : bool
        Average over every possible OMB (Eq. 6), instead of committing to one (Eq. 7).
    dirichlet : float
        The prior count in each cell.
    causal_prior : float
        A set's prior weight of being causal.

    Returns
    -------
    str
        The page. Save it as UTF-8.

    Examples
    --------
    >>> import mbexplorer
    >>> page = mbexplorer.sliders("m-bias")
    >>> "<title>FindIMB for the effect of X on Y</title>" in page
    True
    """
    priors = Priors(dirichlet, causal_prior, average)
    simulated = simulated_study(load_model(model), treatment, outcome, seed, priors)
    levels = simulated.model.levels_of(simulated.boundaries.outcome)
    if level is not None and str(level) not in levels:
        raise unknown_name(str(level), levels, "level of the outcome")
    if average and not simulated.can_average:
        raise LimitError(TOO_MANY_SETS)
    return simulated.page(-1 if level is None else levels.index(str(level)))
