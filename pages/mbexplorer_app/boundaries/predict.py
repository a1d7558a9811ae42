"""The Predict panel: what conditioning on a set does to the prediction of the outcome."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import streamlit as st

from mbexplorer.api.adjusting import analyze_adjustment
from mbexplorer.api.graphs import Boundaries, Conditions, Formula, Hedge
from mbexplorer.api.predicting import (
    Contrast,
    PredictionAnalysis,
    UnfittedError,
    analyze_predictions,
)
from mbexplorer.catalog import m_bias
from mbexplorer.errors import LimitError
from mbexplorer.explain.adjustment import validity_sentence
from mbexplorer.explain.boundaries import selection_clause
from mbexplorer.explain.edits import describe_idle_edges
from mbexplorer.explain.effects import bias_sentence, stratum_text
from mbexplorer.explain.formula import SEEING, spell_query
from mbexplorer.explain.provenance import basis_note
from mbexplorer.render import styles
from mbexplorer.render.highlights import add_hedge
from mbexplorer.wording import do_text, listing, name_text, shown_set
from mbexplorer_app import components
from mbexplorer_app.boundaries import cards
from mbexplorer_app.boundaries.path_list import HEDGE, PathList
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View, progress_bar
from mbexplorer_app.state import cache
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import Html, notice, show, table, tag

_HINT = "Click a measured node to put it into the conditioning set, or to take it out."
_MOST_STRATA = 64
_MOST_RANKED = 12
_ALPHAS = [step / 100 for step in range(50, 101)]

_shared = cache.shared("Computing exact probabilities…")
_by_strata, _log_loss = _shared(PredictionAnalysis.by_strata), _shared(PredictionAnalysis.log_loss)


@dataclass(frozen=True)
class ConditioningSet:
    given: tuple[str, ...]
    answer: Formula | Hedge | None
    paths: PathList


def _ask_and_draw(view: View, *, with_hedge: bool = False) -> ConditioningSet:
    boundaries = view.boundaries
    x, y = boundaries.treatments, boundaries.outcome
    options = [name for name in view.model.graph.varying if name not in (*x, y)]
    chosen = BoundariesSettings.tried.among(options).multiselect_names(
        "Conditioning set",
        label_visibility="collapsed",
        placeholder="Conditioning on nothing. Pick nodes here or in the graph.",
    )
    given = tuple(sorted(chosen))
    answer = boundaries.identify(given)
    paths = PathList.of(view.graph, x, y, given, has_hedge=with_hedge and isinstance(answer, Hedge))
    highlights = paths.highlights()
    if with_hedge and isinstance(answer, Hedge):
        add_hedge(highlights, answer, edges=paths.focus == HEDGE)
        view.projected |= paths.focus == HEDGE
    # These paths are what observed data suffer from, so the edges into X stay.
    view.intervened = False
    view.draw(highlights, _HINT)
    return ConditioningSet(given, answer, paths)


def is_it_a_cmb(view: View) -> None:
    """The set's paths, whether its prediction is identifiable, and Definition 3.2."""
    boundaries = view.boundaries
    tried = _ask_and_draw(view, with_hedge=True)
    given, answer = tried.given, tried.answer
    x, y = boundaries.treatments, boundaries.outcome
    later = [name_text(name) for name in given if name in boundaries.post_treatment]
    tried.paths.render()
    query = spell_query(x, y, given)
    if isinstance(answer, Hedge):
        forests = f"{shown_set(answer.inner)} inside {shown_set(answer.outer)}"
        identified = cards.check(False, "Not identifiable.", f"{query} has a hedge: {forests}.")
    elif answer is None:
        why = selection_clause(boundaries, given)
        other = "The search for another formula does not apply under selection."
        identified = cards.check(None, "No formula found.", f"{why} {other}")
    else:
        identified = cards.check(True, "Identifiable", "from observed data:")
    show(_backdoor(boundaries, given, later), identified)
    if isinstance(answer, Formula):
        cards.formula(x, y, given, answer)
    estimate = st.container()
    if boundaries.graph.selected:
        notice("The three conditions of Definition 3.2 cannot be checked under selection.")
    elif later:
        notice(f"Definition 3.2 is for covariates, and {listing(later)} came after the treatment.")
    else:
        try:
            with progress_bar("Looking for a better set…") as progress:
                conditions = view.analysis.conditions(given, progress)
            show(*_definition(boundaries, given, conditions))
        except LimitError as error:
            notice(f"Whether this set is a CMB was not decided. {error}", "warning")
    with estimate:
        show(_strata_check(view, given), _average_effect_check(view, given))


def _strata_check(view: View, given: tuple[str, ...]) -> Html | None:
    try:
        return None if view.model.is_linear else _verdict(view, given)
    except LimitError:
        return tag("p", "This model is too large for the exact bias.", css="muted")


def _backdoor(boundaries: Boundaries, given: tuple[str, ...], later: list[str]) -> Html:
    x = " or ".join(boundaries.treatments)
    if later:
        return cards.check(
            False, "Not a backdoor set.", f"It holds {listing(later)}, post-treatment."
        )
    if boundaries.is_backdoor(given):
        return cards.check(True, "A backdoor set.", f"It blocks every path that enters {x}.")
    return cards.check(False, "Not a backdoor set.", f"A path that enters {x} is open.")


def _definition(boundaries: Boundaries, given: tuple[str, ...], found: Conditions) -> list[Html]:
    def full(covariates: tuple[str, ...]) -> str:
        return shown_set(boundaries.with_treatment(covariates))

    first = (
        "The prediction is identifiable." if found.identifiable else "The hedge above breaks it."
    )
    second = "No larger set is both identifiable and better."
    if found.better is not None:
        second = f"{full(found.better)} is identifiable and predicts better."
    third = "Every member adds information."
    if found.smaller is not None:
        third = f"{full(found.smaller)} predicts just as well."
    return [
        tag(
            "h5",
            f"{full(given)} is {'a' if found.is_cmb else 'not a'} CMB (Definition 3.2)",
            title="Of the paper Causal Markov Boundaries",
        ),
        cards.check(found.identifiable, "1.", first),
        cards.check(found.better is None, "2.", second),
        cards.check(found.smaller is None, "3.", third),
    ]


def seeing_and_doing(view: View) -> None:
    """Exact P(Y | do(X), W) against P(Y | X, W), and what each boundary is worth."""
    boundaries, cmbs = view.boundaries, view.searched_cmbs()
    x, y = boundaries.treatments, boundaries.outcome
    given = _ask_and_draw(view).given
    model = view.model
    model.require_levels("The comparison by strata")
    question = f"Do observed rows predict {y} under {do_text(x)} in each stratum?"
    show(tag("h5", question, title="A stratum is one level of the treatment and of each member"))
    levels = model.levels_of(y)
    level = levels[-1]
    if len(levels) > 2:
        level = BoundariesSettings.level.among(levels, level).select("Level of the outcome")
    predictions = analyze_predictions(model)
    exact = _by_strata((predictions.key, given), predictions, given)
    strata = _strata_to_show(exact)
    alpha = m_bias.alpha_of(model)
    frames = [exact]
    if alpha in _ALPHAS:
        frames = [
            analyze_predictions(m_bias.with_alpha(model, a)).by_strata(given) for a in _ALPHAS
        ]
    data = {
        "labels": [stratum_text(model, (*x, *given), exact, stratum) for stratum in strata],
        "frames": [_frame(frame, strata, levels.index(level)) for frame in frames],
        "alphas": _ALPHAS if alpha in _ALPHAS else None,
        "alpha": alpha,
        "event": f"{y} = {level}",
        "doing": {"text": spell_query(x, y, given), "color": styles.IMB.color},
        "seeing": {"text": spell_query(x, y, given, SEEING), "color": styles.OMB.color},
    }
    if label := basis_note(model, predictions.basis):
        show(label, css="muted")
    components.mount("bias", data, "bias/bias")
    show(_average_effect_check(view, given))
    if len(strata) < np.count_nonzero(exact.weights):
        show(f"These are the {len(strata)} strata that add most to the bias.", css="muted")
    if idle := describe_idle_edges(model):
        notice(idle, "warning")
    sets = {cmb.set: "CMB" for cmb in (cmbs or ())[:_MOST_RANKED]}
    _ranking(view, sets)


def receive_alpha(sent: dict[str, Any]) -> None:
    work = workspace()
    alpha = sent.get("alpha")
    if alpha in _ALPHAS and alpha is not None and m_bias.alpha_of(work.model) is not None:
        work.edit(m_bias.with_alpha(work.model, alpha))


def _verdict(view: View, given: tuple[str, ...]) -> Html:
    """One line on how wrong it is to read each stratum's prediction from observed rows."""
    model, x, y = view.model, view.boundaries.treatments, view.boundaries.outcome
    predictions = analyze_predictions(model)
    try:
        exact = _by_strata((predictions.key, given), predictions, given)
    except UnfittedError as error:
        return cards.check(None, "Seeing and doing cannot be compared.", str(error))
    label = basis_note(model, predictions.basis)
    if detail := bias_sentence(model, x, y, given, exact):
        return cards.check(False, "Seeing is not doing.", f"{detail} {label}".strip())
    agreement = f"Each stratum that is seen predicts {y} as it would if {listing(x)} were set. "
    return cards.check(
        None, "Seeing is doing here.", agreement, f"{describe_idle_edges(model)} {label}".strip()
    )


def _average_effect_check(view: View, given: tuple[str, ...]) -> Html:
    """Right predictions in each stratum do not make a set safe to adjust for: take a mediator."""
    validity = analyze_adjustment(view.model, given=given).validity
    if validity.valid:
        return cards.check(True, "Valid for the average effect.", "The Effect panel says more.")
    return cards.check(False, "Not valid for the average effect.", validity_sentence(validity))


def _strata_to_show(exact: Contrast) -> list[int]:
    possible = np.flatnonzero(exact.weights)
    order = np.lexsort((-exact.weights[possible], -(exact.gaps * exact.weights).round(9)[possible]))
    return sorted(possible[order[:_MOST_STRATA]].tolist())


def _frame(exact: Contrast, strata: list[int], level: int) -> list[list[Any]]:
    pairs = np.stack([exact.doing[strata, level], exact.seeing[strata, level]], axis=1)
    return [[None if np.isnan(p) else p for p in pair] for pair in pairs.tolist()]


def _ranking(view: View, cmbs: dict[tuple[str, ...], str]) -> None:
    model, boundaries = view.model, view.boundaries
    x, predictions = boundaries.treatments, analyze_predictions(model)
    kinds = {members: [kind] for members, kind in cmbs.items()}
    kinds.setdefault(boundaries.imb, []).append("IMB")
    kinds.setdefault(x, []).append(f"treatment{'s' * (len(x) > 1)} alone")
    losses = {
        s: _log_loss((predictions.key, s), predictions, boundaries.without_treatment(s))
        for s in kinds
    }
    best = losses[boundaries.imb]
    rows = (
        [shown_set(s), ", ".join(kinds[s]), f"{losses[s]:.4f}", f"+{max(losses[s] - best, 0):.4f}"]
        for s in sorted(losses, key=lambda s: round(losses[s], 12))
    )
    if view.searched_cmbs() is None:
        sentence = cards.not_searched(boundaries)
    elif model.selected:
        sentence = "These are the losses in a trial's selected rows, and other CMBs may exist."
    elif not cmbs:
        sentence = "With no CMB, each of these predictions takes a trial."
    elif boundaries.imb in cmbs:
        sentence = "The IMB is identifiable, so observed data lose nothing."
    else:
        winner = min(cmbs, key=losses.__getitem__)
        sentence = (
            f"The best CMB is {shown_set(winner)}. That the IMB is not identifiable costs"
            f" {max(losses[winner] - best, 0):.4f} nats a prediction."
        )
    meaning = "Minus the log of the probability given to what happens, in a trial with equal arms"
    show(
        tag("h5", "Expected log-loss after the intervention", title=meaning),
        table(["Set", "Kind", "Nats", "Over the IMB"], rows),
        tag("p", sentence),
    )


def receive_subset(sent: dict[str, Any]) -> None:
    if "given" in sent:
        BoundariesSettings.tried.store(sent["given"])


def all_subsets(view: View) -> None:
    """Whether each subset of a small boundary is identifiable, a backdoor set or a CMB."""
    view.searched_cmbs()  # before drawing, so that a long search shows its progress
    given = _ask_and_draw(view).given
    kind, subsets = view.analysis.subsets()
    levels = [[asdict(each) | {"tried": each.given == given} for each in row] for row in subsets]
    pool = subsets[0][0].given
    title = f"Each subset of the {kind}'s covariates. Pick one to try it."
    data = {"title": title, "pool": pool, "levels": levels, "color": styles.CMB.color}
    components.mount("lattice", data, "lattice/lattice")
