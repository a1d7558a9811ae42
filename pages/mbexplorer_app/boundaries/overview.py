"""The Overview panel: the three boundaries, side by side."""

import streamlit as st

from mbexplorer.api.graphs import Boundaries, CausalBoundary, markov_boundary
from mbexplorer.catalog.examples import all_descriptions
from mbexplorer.explain.boundaries import boundary_reason
from mbexplorer.explain.formula import spell_query
from mbexplorer.render import styles
from mbexplorer.render.highlights import ALL, add_reason, boundary_highlights
from mbexplorer.render.picture import Highlights
from mbexplorer.wording import is_or_are, reading_key, shown_set
from mbexplorer_app.boundaries import cards, why
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import Html, notice, show, tag


def render(view: View) -> None:
    model = view.model
    if model.outcome is not None and not model.treatments:
        return _plain_boundary(view, model.outcome)
    boundaries, cmbs, cmb = view.boundaries, view.searched_cmbs(), view.chosen_cmb()
    with st.container(horizontal=True, vertical_alignment="center"):
        only = BoundariesSettings.show.segments("Show", label_visibility="collapsed")
        _ask_cmb(cmbs)
    shown = ALL if only == "all" else (only,)
    highlights = boundary_highlights(boundaries, shown, cmb.set if cmb else ())
    name = view.chosen_node
    reasons = why.reasons(view, name) if name else {}
    if reasons:
        add_reason(highlights, reasons[why.most_telling(reasons) if only == "all" else only])
    view.draw(highlights)

    x, y = boundaries.treatments, boundaries.outcome
    # Shared members come first, so that the three rows line up and their differences stand out.
    inner = cmb.set if cmb else ()
    order = sorted(
        {*boundaries.omb, *inner},
        key=lambda n: (n not in x, n not in inner, n not in boundaries.imb, reading_key(n)),
    )

    def chips(members: tuple[str, ...]) -> Html:
        return cards.chips(name for name in order if name in members)

    absent = "None found" if model.selected else "None exists"
    contents = {
        styles.OMB: (
            chips(boundaries.omb),
            f"Predicts {y} best when {is_or_are(x)} only observed.",
        ),
        styles.IMB: (
            chips(boundaries.imb),
            f"Predicts {y} best once {is_or_are(x)} set, as in a trial.",
        ),
        styles.CMB: (
            chips(inner)
            if cmb
            else tag("div", "Not searched" if cmbs is None else absent, css="none"),
            _cmb_meaning(boundaries, cmbs, cmb),
        ),
    }
    show(
        *(
            cards.card(
                style,
                members,
                why.sentence(reasons[style.label]) if style.label in reasons else tag("p", meaning),
                dimmed=style.label not in shown,
            )
            for style, (members, meaning) in contents.items()
        ),
        css="cards",
    )
    if cmb:
        cards.formula(x, y, boundaries.without_treatment(cmb.set), cmb.expression)
        _theorem_notice(view, cmb)
    cards.assumption_notices(boundaries)
    if workspace().is_unedited_example:
        show(all_descriptions()[str(workspace().current.example)], css="muted")
    return None


def _ask_cmb(cmbs: tuple[CausalBoundary, ...] | None) -> None:
    if cmbs and len(cmbs) > 1:
        BoundariesSettings.cmb.among(range(len(cmbs))).select(
            "Which CMB",
            format_func=lambda i: f"CMB {i + 1}: {shown_set(cmbs[i].set)}",
            label_visibility="collapsed",
        )


def _cmb_meaning(
    boundaries: Boundaries, cmbs: tuple[CausalBoundary, ...] | None, cmb: CausalBoundary | None
) -> str:
    x, y = boundaries.treatments, boundaries.outcome
    if cmbs is None:
        return cards.not_searched(boundaries)
    if cmb is None and boundaries.graph.selected:
        return f"None is known to predict {y} for the whole population from the selected rows."
    if cmb is None:
        return (
            f"Observed data cannot give {spell_query(x, y, ())}, whatever is conditioned on."
            " It takes a trial."
        )
    among = f"One of {len(cmbs)}. " if len(cmbs) > 1 else ""
    kind = "a backdoor set" if cmb.backdoor else "not a backdoor set"
    return (
        f"{among}Predicts {y} best once {is_or_are(x)} set, from observed data alone. It is {kind}."
    )


def _theorem_notice(view: View, cmb: CausalBoundary) -> None:
    boundaries = view.boundaries
    if len(boundaries.treatments) > 1:  # the theorem is about one
        return
    x, y = boundaries.treatment, boundaries.outcome
    if cmb.backdoor or boundaries.post_treatment or not boundaries.treatment_is_cause:
        return
    path = view.analysis.open_backdoor_path(cmb, view.graph)
    notice(
        "Theorem 3.3 of the paper, that every CMB is a backdoor set, fails here. The backdoor path"
        f" {path} is open, yet the formula corrects for it. The proof takes a chain of ↔ from {x}"
        f" to {y} for a hedge, but it is none if a node on it reaches {y} only through {x}.",
        "warning",
    )


def _plain_boundary(view: View, outcome: str) -> None:
    boundary = markov_boundary(view.model, outcome)
    highlights = Highlights()
    highlights.add(boundary, styles.BOUNDARY)
    explanation = tag("p", f"Given these, no other measured variable tells more about {outcome}.")
    if name := view.chosen_node:
        reason = boundary_reason(view.graph, name, outcome, boundary)
        add_reason(highlights, reason)
        explanation = why.sentence(reason)
    view.draw(highlights)
    members = (
        cards.chips(sorted(boundary, key=reading_key))
        if boundary
        else tag("div", "Empty", css="none")
    )
    show(cards.card(styles.BOUNDARY, members, explanation, title=f"of {outcome}"), css="cards")
    notice("Choose a treatment as well to see the OMB, the IMB and the CMBs.")
