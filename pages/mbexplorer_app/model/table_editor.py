"""One variable's levels, and the grid in which its probability table is typed."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from secrets import token_hex
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.editing import Edit, edited
from mbexplorer.api.probabilities import FEW_CASES, Floats, Table, TypedCells, read_cells
from mbexplorer.errors import InputError, LimitError
from mbexplorer.explain.edits import describe_idle_parents, describe_new_levels
from mbexplorer.explain.provenance import describe_table
from mbexplorer.graph.mixed import Variable, label
from mbexplorer.model.model import Model
from mbexplorer.wording import counted
from mbexplorer_app.frame import navigation
from mbexplorer_app.state import editing
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice, show
from mbexplorer_app.widgets import controls

_MOST_CELLS_SHOWN = 300_000


def render(model: Model, variable: Variable, row: DeltaGenerator) -> None:
    with row:
        _levels_menu(model, variable)
        _fill_menu(variable)
    if refusal := st.session_state.pop("table-refusal", None):
        notice(refusal, "error")
    try:
        table = model.table_of(variable)
    except LimitError as error:
        notice(str(error), "warning")
        return
    if table.values.size > _MOST_CELLS_SHOWN:
        notice(f"Tables of up to {_MOST_CELLS_SHOWN:,} cells can be edited here.")
        return
    cells, homeless = editing.unfinished(variable)
    # Its height is fixed, so that a message does not move the grid from under the mouse.
    with st.container(key="table-message"):
        if cells:
            _offer_mending(model, variable, cells)
        elif homeless:
            lost = counted(homeless, "cell")
            notice(f"The changed table has no place for {lost} that you left unfinished.")
        elif model.is_fitted and table.made_up and not editing.note():
            _offer_assuming(variable, table)
        elif note := editing.note():
            notice(note)
        else:
            _describe(model, variable)
    _show_grid(model, variable, table, cells)


def _describe(model: Model, variable: Variable) -> None:
    hint = f"Each row is a distribution of {label(variable)}. Type 0.25, 1/4 or 25% in a cell."
    sentences = describe_table(model, variable), hint, describe_idle_parents(model, variable)
    show(" ".join(filter(None, sentences)), css="muted")


def _offer_assuming(variable: Variable, table: Table) -> None:
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        notice("These were not fitted, and no result uses them until you type or accept them.")
        st.button(
            "Accept",
            help="Takes them as your own assumption.",
            on_click=_mend,
            args=(variable, table.rows),
        )


def _offer_mending(model: Model, variable: Variable, cells: TypedCells) -> None:
    reading = read_cells(model, variable, cells)
    remedies: list[tuple[str, Floats | None, str]] = []
    if reading.balanced is not None:
        remedies += [
            ("Adjust the rest", reading.balanced, "Keeps what you typed."),
            ("Normalize", reading.normalized, "Divides each row by its sum."),
        ]
    remedies.append(("Discard", None, "Drops what you typed in the unfinished rows."))
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, gap="xsmall"):
        fault = reading.fault or "What you typed here earlier has not been taken."
        notice(f"{fault} Until that is mended, the old row holds.", "error")
        for title, mended, meaning in remedies:
            st.button(title, help=meaning, on_click=_mend, args=(variable, mended))


def _mend(variable: Variable, rows: Floats | None) -> None:
    if rows is None:
        editing.keep_unfinished(variable, {})
    else:
        _refill(variable, {"op": "rows", "rows": rows})


def _refill(variable: Variable, edit: Edit) -> None:
    with _refusing():
        editing.apply(edited(workspace().model, {**edit, "variable": variable}))
        editing.keep_unfinished(variable, {})


@contextmanager
def _refusing() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        st.session_state["table-refusal"] = str(error)


def _levels_menu(model: Model, variable: Variable) -> None:
    current = "\n".join(model.levels_of(variable))
    key = f"levels-{hash((variable, current))}"

    def apply() -> None:
        levels = [line.strip() for line in st.session_state[key].splitlines() if line.strip()]
        with _refusing():
            before = workspace().model
            after = edited(before, {"op": "levels", "variable": variable, "levels": levels})
            editing.apply(after, note=describe_new_levels(before, after, variable))

    with st.popover("Levels"), st.form("levels", border=False, width=320):
        st.text_area("One level a line", current, key=key)
        st.caption("Reorder, rename, add or remove levels. Probabilities follow their levels.")
        st.form_submit_button("Set the levels", on_click=apply)


def _fill_menu(variable: Variable) -> None:
    with st.popover("Fill the table"), st.container(width=340):
        st.caption(
            "For two levels, of which the second is *on*. Noisy-AND is on with probability α when"
            " all parents are on. In noisy-OR, each parent that is on turns it on with probability"
            " α. The leak is its chance of being on without them."
        )
        with st.container(horizontal=True):
            alpha = st.number_input("α", 0.0, 1.0, 0.8, 0.05, controls.EXACT)
            leak = st.number_input("Leak", 0.0, 1.0, 0.0, 0.05, controls.EXACT)
        recipes: dict[str, Edit] = {
            "Noisy-AND": {"op": "and", "alpha": alpha, "leak": leak},
            "Noisy-OR": {"op": "or", "alpha": alpha, "leak": leak},
            "Random": {"op": "random table"},
        }
        with st.container(horizontal=True):
            for title, recipe in recipes.items():
                st.button(title, on_click=_refill, args=(variable, recipe))


_GRID_PIXELS, _CHARACTER_PIXELS, _CASES_PIXELS = 720, 7, 130
_PHONE_PIXELS = 370


@dataclass
class _Grid:
    """The grid keeps its first data while the user types, or it would lose its scroll and focus."""

    variable: Variable
    levels: list[tuple[str, ...]]
    table: Table
    unfinished: TypedCells
    frame: pd.DataFrame
    first_cells: TypedCells
    key: str = field(default_factory=lambda: f"grid-{token_hex(4)}")


def _show_grid(model: Model, variable: Variable, table: Table, unfinished: TypedCells) -> None:
    levels = [model.levels_of(axis) for axis in (*table.parents, variable)]
    grid: _Grid | None = st.session_state.get("grid")
    shown = variable, levels, table, unfinished
    # Streamlit forgets the grid's edits while it is not drawn.
    if (
        not grid
        or grid.key not in st.session_state
        or (grid.variable, grid.levels, grid.table, grid.unfinished) != shown
    ):
        frame = _frame(table, levels, unfinished)
        grid = st.session_state["grid"] = _Grid(*shown, frame, unfinished)
    st.data_editor(
        grid.frame,
        column_config=_columns(variable, table.parents, levels[-1], "cases" in grid.frame),
        hide_index=True,
        height=round(navigation.type_scale() * min(35 * len(table.rows) + 38, 458)),
        **controls.watched("grid", grid.key, st.session_state.get(grid.key), partial(_take, grid)),
    )


def _take(grid: _Grid, state: Mapping[str, Any]) -> None:
    """A callback, so that the cells arrive even if the same run shows another variable or page."""
    model, variable = workspace().model, grid.variable
    if not state["edited_rows"]:
        return
    if variable not in model.causes or model.table_of(variable) != grid.table:
        return
    cells = dict(grid.first_cells)
    for row, changes in state["edited_rows"].items():
        for column, text in changes.items():
            cells[int(row), int(column.removeprefix("level "))] = text or ""
    reading = read_cells(model, variable, cells)
    editing.apply(reading.model)
    editing.keep_unfinished(variable, reading.unfinished)
    grid.table, grid.unfinished = reading.model.table_of(variable), reading.unfinished


def _frame(table: Table, levels: list[tuple[str, ...]], cells: TypedCells) -> pd.DataFrame:
    """Its cells are text, since a column of numbers drops "0,25" or "1/4" without a word."""
    shape = len(table.parents), len(table.rows)
    configurations = np.indices(table.values.shape[:-1]).reshape(shape)
    given = {f"given {i}": np.array(levels[i])[codes] for i, codes in enumerate(configurations)}
    texts = [
        [f"{p:.2g}" if 0 < p < 1e-4 else f"{p:.4f}" for p in column]
        for column in table.rows.T.tolist()
    ]
    for (row, column), text in cells.items():
        texts[column][row] = text
    chances = {f"level {i}": column for i, column in enumerate(texts)}
    cases = {} if table.cases is None else {"cases": list(map(_cases_text, table.cases.tolist()))}
    return pd.DataFrame({**given, **chances, **cases})


def _cases_text(count: int) -> str:
    return f"{count:,}" if count >= FEW_CASES else f"⚠ only {count}" if count else "⚠ none"


def _columns(
    variable: Variable, parents: Sequence[Variable], levels: Sequence[str], has_cases: bool
) -> dict[str, Any]:
    """No name is cut. A table that is too wide scrolls, and its probabilities stay in view."""
    titles = [f"P({label(variable)} = {level})" for level in levels]

    def pixels(texts: Iterable[str]) -> int:
        return _CHARACTER_PIXELS * sum(len(text) + 5 for text in texts)

    is_phone = "Mobi" in st.context.headers.get("User-Agent", "")
    width = _PHONE_PIXELS if is_phone else _GRID_PIXELS
    room = width - _CASES_PIXELS * has_cases - pixels(map(label, parents))
    if pixels(titles) > room:
        titles = [f"P({level})" for level in levels]
    is_pinned = room < pixels(titles) < width / 2
    given = (st.column_config.TextColumn(label(p), disabled=True) for p in parents)
    chances = (
        st.column_config.TextColumn(title, alignment="right", pinned=is_pinned) for title in titles
    )
    config = {f"given {i}": column for i, column in enumerate(given)}
    if has_cases:
        meaning = f"The table's rows that this row was fitted to. ⚠ marks fewer than {FEW_CASES}."
        config["cases"] = st.column_config.TextColumn(
            "Cases", width=80, help=meaning, disabled=True, alignment="right"
        )
    return config | {f"level {i}": column for i, column in enumerate(chances)}
