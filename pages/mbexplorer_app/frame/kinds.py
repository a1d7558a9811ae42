"""Switching the shared model between categorical and linear."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from mbexplorer.model.model import Kind, NeedsLevelsError
from mbexplorer_app.state import editing
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls

_TITLES: dict[Kind, str] = {"categorical": "Categorical", "linear": "Linear"}


def switch() -> None:
    kind = workspace().model.kind
    look = controls.bound("model-kind", kind, _become)
    controls.draw_segments("Kind of model", _TITLES, kind, label_visibility="collapsed", **look)


@contextmanager
def needing_levels(key: str, other_way: str = "") -> Iterator[None]:
    """If what is inside needs levels and the model is linear, says so and offers a way on."""
    try:
        yield
    except NeedsLevelsError as error:
        notice(
            f"{error.what} needs variables with levels, and this model is linear. You can go on"
            " with a categorical model on the same graph. The coefficients are kept for when you"
            f" switch back on the Model page. {other_way}".strip()
        )
        st.button("Make it categorical", f"{key}-levels", on_click=_become, args=("categorical",))


def offer_linear(what: str) -> None:
    notice(
        f"{what} needs a linear model, and this model is categorical. You can go on with a linear"
        " model on the same graph. The probabilities are kept for when you switch back on the"
        " Model page."
    )
    st.button("Make it linear", on_click=_become, args=("linear",))


def _become(kind: Kind) -> None:
    model = workspace().model
    if kind != model.kind:
        numbers = "coefficients" if kind == "linear" else "probabilities"
        is_kept = model.equations if kind == "linear" else model.tables
        source = "those that it had before" if is_kept else "random"
        note = f"The model is now {kind}, and its {numbers} are {source}."
        editing.apply(model.as_kind(kind), note=f"{note} Switching back restores the old numbers.")
