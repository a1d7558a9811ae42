"""What the browser needs to draw FindIMB's sliders, in the app and as a file."""

from collections import defaultdict
from itertools import chain
from typing import Any

import numpy as np

from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.estimation.findimb.estimators import findimb
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.estimation.findimb.posterior import Claim, Terms
from mbexplorer.estimation.findimb.predictions import INTERVAL
from mbexplorer.estimation.findimb.simulation import (
    OBSERVATIONAL_SIZES,
    TRIAL_SIZES,
)
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study
from mbexplorer.graph.boundaries import Boundaries
from mbexplorer.model.model import Model
from mbexplorer.render import styles
from mbexplorer.render.offline import offline_page
from mbexplorer.render.picture import Framing, Highlights, Picture

_BARS = 7
UNITS = 8
ARMS = 4
START_OBSERVED = 10_000
START_TRIAL = 200
STYLES = ("posterior/posterior", "posterior/views")
COLORS = {"causal": styles.CMB.color, "confounded": styles.IMB.color, "interval": styles.SKY}
RINGS = {
    "learned": styles.LEARNED_OMB,
    "missed": styles.Style("ring", "true OMB, missed", styles.MISSED.color, styles.MISSED.dash),
    "extra": styles.Style(
        "ring", "learned, not in the true OMB", styles.EXTRA.color, styles.EXTRA.dash
    ),
    "inclusion": styles.Style(
        "ring", "probability of being in the IMB", styles.IMB.color, (50, 30)
    ),
}
# The others are computed for the place where the sliders rest, which takes a server.
OFFLINE_VIEWS = ("graph", "estimates", "curves", "map")


def chart_data(
    boundaries: Boundaries, study: Study, grid: list[Terms], truth: Claim, priors: Priors
) -> dict[str, Any]:
    """The posterior at every position of the sliders."""
    shown = _worth_a_bar(grid, truth, priors.average)
    # Under Eq. 7 just one hypothesis is causal, so the first bar is always the learned OMB's.
    rows = [[(part.omb, True)] * (not priors.average) + shown for part in grid]
    leaders = (part.claims[i] for part in grid for i in part.posteriors.argmax(axis=0))
    numbers = {claim: i for i, claim in enumerate(dict.fromkeys(chain([truth], *rows, leaders)))}
    slices = [_slice(*pair, numbers, study) for pair in zip(grid, rows, strict=True)]
    return {
        "claims": list(numbers),
        "grouped": any(part["bars"][-1] for part in slices),
        "truth": numbers[truth],
        "omb": boundaries.omb,
        "covariates": boundaries.covariates,
        "average": priors.average,
        "observedSizes": OBSERVATIONAL_SIZES,
        "trialSizes": TRIAL_SIZES,
        "slices": slices,
    }


def rounded(values: Floats) -> Any:
    """Short in JSON, and finer than anything that the page prints."""
    return values.round(6).tolist()


def ten_thousandths(values: Floats) -> Any:
    return (10_000 * values).round().astype(int).tolist()


def _worth_a_bar(grid: list[Terms], truth: Claim, with_causal: bool) -> list[Claim]:
    """The true hypothesis and those with the most probability over the grid, in a fixed order."""
    mass: dict[Claim, float] = defaultdict(float)
    for part in grid:
        for claim, total in zip(part.claims, part.posteriors.sum(axis=1).tolist(), strict=True):
            mass[claim] += total
    mass[truth] = np.inf
    eligible = (claim for claim in mass if with_causal or not claim[1])
    chosen = sorted(eligible, key=lambda claim: -mass[claim])[: _BARS - (not with_causal)]
    return sorted(chosen, key=lambda claim: (not claim[1], -len(claim[0]), claim[0]))


def _slice(part: Terms, shown: list[Claim], numbers: dict[Claim, int], study: Study) -> Any:
    rows = dict(zip(part.claims, part.posteriors, strict=True))
    bars = [rounded(rows.pop(claim)) if claim in rows else None for claim in shown]
    bars.append(rounded(np.sum(list(rows.values()), axis=0)) if rows else None)
    best = part.posteriors.max(axis=0)
    held = {name for members, _ in part.claims for name in members}
    names = [name for name in study.covariates if name in held]
    return {
        "omb": part.omb,
        "rows": [numbers[claim] for claim in shown],
        "bars": bars,
        "leaders": [numbers[part.claims[i]] for i in part.posteriors.argmax(axis=0)],
        "best": rounded(best),
        "tied": (np.isclose(part.posteriors, best, 1e-9, 0).sum(axis=0) > 1).tolist(),
        "pooling": rounded(part.pooling),
        "inclusion": list(zip(names, rounded(part.inclusion(names)), strict=True)),
    }


def estimates_data(
    boundaries: Boundaries,
    study: Study,
    units: Dataset,
    level: int,
    truth: Floats | None,
    values: Floats,
) -> dict[str, Any]:
    arms = study.arms[:ARMS]
    named = boundaries.without_treatment(boundaries.omb)
    return {
        "event": f"{study.outcome} = {study.outcomes[level]}",
        "arms": [f"do({study.treatment} = {arm})" for arm in arms],
        "names": named,
        "units": [[units.levels[n][units.codes[n][i]] for n in named] for i in range(units.rows)],
        "titles": [_unit_text(units, study.covariates, i) for i in range(units.rows)],
        "truth": None if truth is None else rounded(truth),
        "interval": f"{INTERVAL:.0%}",
        "estimator": findimb.ESTIMATOR.name,
        "grid": ten_thousandths(values),
    }


def _unit_text(units: Dataset, names: tuple[str, ...], row: int) -> str:
    return ", ".join(f"{name} = {units.levels[name][units.codes[name][row]]}" for name in names)


def with_grids(grids: dict[str, Any]) -> dict[str, Any]:
    """For a chart with no server behind it, which offers only the estimators that it holds."""
    names = findimb.ESTIMATOR.name, *grids
    return {"grids": grids, "estimators": [[name, ESTIMATORS[name].title] for name in names]}


def _of(priors: Priors) -> str:
    """Where they differ from the paper's."""
    text = " Every possible OMB is averaged over (Eq. 6)." * priors.average
    if priors.dirichlet != PAPER_PRIORS.dirichlet:
        text += f" The Dirichlet prior is {priors.dirichlet:g}."
    if priors.causal != PAPER_PRIORS.causal:
        text += f" The prior on “causal” is {priors.causal:g}."
    return text


def sliders_picture(model: Model, boundaries: Boundaries, framing: Framing) -> Picture:
    """With room for what the browser draws: two rings, and a probability by each covariate."""
    highlights = Highlights()
    for ring in ("inclusion", "learned"):
        highlights.add(boundaries.with_treatment(boundaries.covariates), RINGS[ring])
    captions = dict.fromkeys(boundaries.covariates, ">99%")
    roles = {boundaries.treatment: "treatment", boundaries.outcome: "outcome"}
    return framing.draw(model, highlights, captions | roles)


def sliders_page(
    data: dict[str, Any], boundaries: Boundaries, seed: int, priors: Priors, cautions: list[str]
) -> str:
    return offline_page(
        "sliders",
        data | {"views": OFFLINE_VIEWS, "rings": RINGS, "colors": COLORS},
        STYLES,
        title=f"FindIMB for the effect of {boundaries.treatment} on {boundaries.outcome}",
        subtitle=f"The rows are simulated from the model (seed {seed}).{_of(priors)}",
        cautions=cautions,
    )
