"""FindIMB on samples from the shared model: the controls, and the chart with its sliders."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mbexplorer.api.simulation import (
    ESTIMATORS,
    OBSERVATIONAL_SIZES,
    PAPER_PRIORS,
    TOO_MANY_SETS,
    TRIAL_SIZES,
    Claim,
    Priors,
    SimulatedStudy,
    next_seed,
    simulated_study,
)
from mbexplorer.catalog import m_bias
from mbexplorer.errors import LimitError
from mbexplorer.model.model import Model
from mbexplorer.render import styles
from mbexplorer.render.line_styles import estimator_styles
from mbexplorer.render.picture import Highlights, Picture
from mbexplorer.render.sliders import (
    COLORS,
    RINGS,
    START_OBSERVED,
    START_TRIAL,
    STYLES,
    sliders_picture,
    with_grids,
)
from mbexplorer_app import components, text
from mbexplorer_app.findimb.settings import SIMULATED_PRIORS, FindIMBSettings, ask_priors
from mbexplorer_app.frame import kinds
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.server import downloads
from mbexplorer_app.state import cache
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls, nearby, roles

_REPORTED = ("observed", "trial", "view", "estimator", "opened")


def render(switch: Callable[[], object]) -> None:
    model = workspace().model
    if model.is_linear:
        _offer_levels(switch)
        return
    with ModelBar(history=False) as bar:
        level = -1
        with bar.row:
            roles.ask()
            _ask_alpha()
            st.button("Resample", on_click=_resample, help="Draw new rows, with the next seed.")
            with st.popover("Settings"), st.container(width=400):
                seed = FindIMBSettings.seed.input()
                priors = ask_priors(SIMULATED_PRIORS)
                if model.outcome and len(levels := model.levels_of(model.outcome)) > 2:
                    level = levels.index(FindIMBSettings.level.select("Outcome level to estimate"))
            switch()
        if not model.treatments or model.outcome is None:
            notice("FindIMB needs a treatment and an outcome. Choose them above.")
            return
        if (treatment := model.treatment or _ask_treatment(model)) is None:
            return
        simulated = simulated_study(
            replace(model, treatments=(treatment,)), seed=seed, priors=priors
        )
        if simulated.no_cause_warning:
            notice(simulated.no_cause_warning, "warning")
        if priors.average and not simulated.can_average:
            notice(f"{TOO_MANY_SETS} Eq. 7 is shown.", "warning")
            simulated = replace(simulated, priors=replace(priors, average=False))
        text.show_simulation_note(model)
        bar.picture = show_chart(simulated, level)
        bar.offer = partial(offer_download, simulated, level)


def _ask_treatment(model: Model) -> str | None:
    """Of several. The model keeps them all, for the other pages."""
    name = FindIMBSettings.treatment.among(["", *model.treatments]).select(
        "FindIMB takes one treatment. Which does the trial randomize?",
        format_func=lambda name: name or "Choose one",
        width=420,
    )
    return name or None


def show_chart(simulated: SimulatedStudy, level: int) -> Callable[[], Picture]:
    """The chart with all its tabs. Returns a maker of the picture that it is showing."""
    key, work = simulated.key, workspace()
    chart = _chart((key, level), simulated, level)
    sent = components.news("posterior")
    for name in sent.keys() & _REPORTED:
        getattr(FindIMBSettings, name).store(sent[name])
    settings = FindIMBSettings.read()
    observed, trial, view = settings.observed, settings.trial, settings.view
    opened = _if_possible(settings.opened, simulated)
    part = chart["slices"][OBSERVATIONAL_SIZES.index(observed)]
    questions: dict[str, tuple[object, ...]] = {
        "curves": (observed, [chart["claims"][number] for number in part["rows"]]),
        "methods": (observed,),
        "sum": (observed, trial, opened),
    }
    grids = _grids((key, level), simulated, level) if view == "estimates" else {}
    estimator = ESTIMATORS[settings.estimator]
    # FindIMB's own estimates are in the chart already, for every position of the sliders.
    if estimator.name not in ("findimb", *grids):
        sizes = (trial,) if estimator.most_covariates else TRIAL_SIZES
        questions["estimates"] = (estimator.name, level, observed, sizes)
    asked = questions.get(view)
    data = chart | {
        "id": f"{key} {work.current.epoch}",
        "observed": observed,
        "trial": trial,
        "view": view,
        "opened": opened,
        "detail": _detail((key, view, repr(asked)), simulated, view, *asked) if asked else None,
        "grids": grids,
        "picture": sliders_picture(
            simulated.model, simulated.boundaries, nearby.framing(simulated.model)
        ),
        "epoch": work.current.epoch,
        "rings": RINGS,
        "colors": COLORS,
        "lineStyles": estimator_styles(),
        "estimator": estimator.name,
        "estimators": [[each.name, each.title] for each in ESTIMATORS.values()],
    }
    components.mount("posterior", data, *STYLES)

    def picture() -> Picture:
        column = TRIAL_SIZES.index(trial)
        highlights = Highlights()
        if not part["tied"][column]:
            highlights.add(chart["claims"][part["leaders"][column]][0], styles.FAVORED_IMB)
        highlights.add(part["omb"], styles.LEARNED_OMB)
        return nearby.picture(simulated.model, highlights)

    return picture


def embed(
    model: Model,
    seed: int = 0,
    observed: int = START_OBSERVED,
    trial: int = START_TRIAL,
    priors: Priors = PAPER_PRIORS,
    view: str | None = None,
) -> None:
    """The sliders with the bars, or with the `view` of the estimates. It reads no settings."""
    simulated = simulated_study(model, seed=seed, priors=priors)
    key, level = simulated.key, -1 if view else None
    data = _chart((key, level), simulated, level) | {
        "id": f"{key} {observed} {trial} {view}",
        "observed": observed,
        "trial": trial,
        "colors": COLORS,
    }
    if view:
        data |= with_grids(_grids((key, -1), simulated, -1))
        data |= {"view": view, "estimator": "findimb", "embedded": True}
    components.mount("posterior", data, *STYLES)


@cache.shared("Simulating both samples…")
def _chart(simulated: SimulatedStudy, level: int | None) -> dict[str, Any]:
    return simulated.chart(level)


@cache.shared()
def _grids(simulated: SimulatedStudy, level: int) -> dict[str, Any]:
    return simulated.graded_grids(level)


@cache.shared()
def _detail(simulated: SimulatedStudy, view: str, *question: Any) -> dict[str, Any]:
    answers: dict[str, Callable[..., dict[str, Any]]] = {
        "estimates": simulated.estimates,
        "curves": simulated.bands,
        "methods": simulated.method_errors,
        "sum": simulated.worksheet,
    }
    try:
        return answers[view](*question)
    except LimitError as error:
        return {"error": str(error)}


def offer_download(simulated: SimulatedStudy, level: int) -> None:
    now, framing = FindIMBSettings.read(), nearby.framing(simulated.model)
    write = partial(
        simulated.page, level, framing, observed=now.observed, trial=now.trial, view=now.view
    )
    downloads.text_button("Save the sliders for slides (HTML)", "findimb.html", write)


def _if_possible(claim: Claim | None, simulated: SimulatedStudy) -> Claim | None:
    """A stored claim may be about another model."""
    if claim is None:
        return None
    (names, causal), boundaries = claim, simulated.boundaries
    known = boundaries.with_treatment(boundaries.covariates)
    if boundaries.treatment in names and all(name in known for name in names):
        return boundaries.with_treatment(names), causal
    return None


def _offer_levels(switch: Callable[[], object]) -> None:
    with ModelBar(history=False) as bar:
        with bar.row:
            roles.ask()
            switch()
        with kinds.needing_levels("findimb", "“Your data” needs no model."):
            workspace().model.require_levels("FindIMB's simulation")


def _resample() -> None:
    FindIMBSettings.seed.store(next_seed(FindIMBSettings.seed.value))


def _ask_alpha() -> None:
    work = workspace()
    if (alpha := m_bias.alpha_of(work.model)) is None:
        return

    def change(new: float) -> None:
        work.edit(m_bias.with_alpha(work.model, round(new, 4)))

    st.number_input(
        "α",
        0.0,
        1.0,
        alpha,
        0.05,
        help="How surely each noisy-AND passes its causes on. The bias grows with it.",
        format=controls.EXACT,
        width=130,
        **controls.bound("findimb-alpha", alpha, change),
    )
