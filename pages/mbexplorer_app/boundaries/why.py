"""The Why panel: why one variable is in or out of each boundary."""

import streamlit as st

from mbexplorer.explain.boundaries import Reason
from mbexplorer.render import styles
from mbexplorer.render.highlights import reason_highlights
from mbexplorer.wording import in_reading_order
from mbexplorer_app.boundaries import cards
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.text import Html, breakable, notice, show, table, tag
from mbexplorer_app.widgets import controls

_STYLES = {"OMB": styles.OMB, "IMB": styles.IMB, "CMB": styles.CMB}
_MOST_CMB_COLUMNS = 6


def render(view: View) -> None:
    boundaries, cmbs = view.boundaries, view.searched_cmbs()
    # Opens on a variable about which the boundaries disagree, if there is one.
    cmb = view.chosen_cmb()
    telling = [name for name in boundaries.omb if cmb and name not in cmb.set]
    default = (telling or boundaries.without_treatment(boundaries.omb) or boundaries.omb)[0]
    with st.container(horizontal=True, vertical_alignment="bottom"):
        choice = BoundariesSettings.asked_about.among(view.graph.nodes, default)
        name = choice.select_name("Variable", width=controls.menu_width(choice.value))
        found = reasons(view, name)
        options = {"auto": "Deciding", **{kind: kind for kind in found}}
        kind = BoundariesSettings.evidence.among(options).segments("Evidence drawn")
    kind = most_telling(found) if kind == "auto" else kind
    reason = found[kind]
    view.intervened |= reason.intervened and reason.path is not None
    view.projected |= reason.hedge is not None and name not in view.model.graph.latent
    view.draw(reason_highlights(name, reason), "Click a node to ask why it is in or out.")
    show(
        *(
            cards.card(_STYLES[k], sentence(r), title="drawn" if k == kind else " ")
            for k, r in found.items()
        ),
        css="cards",
    )
    if cmbs is None:
        notice(cards.not_searched(boundaries))
    sets = {"OMB": boundaries.omb, "IMB": boundaries.imb}
    listed = (cmbs or ())[:_MOST_CMB_COLUMNS]
    sets |= {f"CMB {i}" if len(listed) > 1 else "CMB": c.set for i, c in enumerate(listed, 1)}
    show(_membership(view, sets))


def reasons(view: View, name: str) -> dict[str, Reason]:
    return view.analysis.reasons(name, view.graph, view.chosen_cmb())


def most_telling(found: dict[str, Reason]) -> str:
    """The first boundary that leaves the variable out, or else the OMB."""
    return next((kind for kind, reason in found.items() if not reason.member), "OMB")


def sentence(reason: Reason) -> Html:
    return tag("p", tag("b", "In. " if reason.member else "Out. "), reason.sentence)


def _membership(view: View, sets: dict[str, tuple[str, ...]]) -> Html:
    boundaries = view.boundaries
    kinds = dict.fromkeys(boundaries.post_treatment, "post-treatment")
    kinds |= dict.fromkeys(view.model.graph.latent, "latent")
    kinds |= dict.fromkeys(view.model.selected, "selected")
    kinds |= dict.fromkeys(boundaries.treatments, "treatment") | {boundaries.outcome: "outcome"}
    names = sorted(
        in_reading_order(view.model.graph.nodes),
        key=lambda name: [name not in s for s in sets.values()],
    )
    rows = (
        [
            breakable(name),
            kinds.get(name, "covariate"),
            *("✓" if name in s else "·" for s in sets.values()),
        ]
        for name in names
    )
    return table(["Variable", "Kind", *sets], rows, "membership")
