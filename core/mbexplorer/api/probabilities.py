"""A probability table as the user types it, with the rows that are not yet finished."""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Variable
from mbexplorer.model.model import Model
from mbexplorer.model.probability_edits import balanced, set_rows
from mbexplorer.model.provenance import FEW_CASES
from mbexplorer.model.tables import SUM_TOLERANCE, Table, normalized

__all__ = [
    "FEW_CASES",
    "CellAddress",
    "Floats",
    "Table",
    "TypedCells",
    "TypedTable",
    "addressed",
    "placed",
    "read_cells",
]

_DECIMAL = r"(?:\d{1,30}\.?\d{0,30}|\.\d{1,30})(?:[eE][-+]?\d{1,3})?"
_PROBABILITY = re.compile(rf"({_DECIMAL})\s*(?:(%)|/\s*({_DECIMAL}))?")


def read_probability(text: str) -> float:
    """From 0.25, 0,25, 1/4 or 25%."""
    typed = text.strip()
    found = _PROBABILITY.fullmatch(typed.replace(",", "."))
    divisor = Fraction(100 if found[2] else found[3] or 1) if found else 0
    if not found or not divisor:
        raise InputError(f"'{typed}' is not a probability. Type it as 0.25, 0,25, 1/4 or 25%.")
    value = Fraction(found[1]) / divisor
    if value > 1:
        raise InputError(f"'{typed}' is more than 1. A percentage needs its % sign.")
    return float(value)


# What was typed, by row and column of `Table.rows`.
TypedCells = Mapping[tuple[int, int], str]
# A cell by the levels that it stands for, which outlast a change in the table's layout.
CellAddress = frozenset[tuple[Variable, str]]


@dataclass(frozen=True)
class TypedTable:
    """`model` has the finished rows, and `fault` says what is wrong with the `unfinished` ones.

    If every cell holds a number, two ways of finishing them are offered: `balanced` keeps what was
    typed, and `normalized` divides each row by its sum.
    """

    model: Model
    unfinished: TypedCells
    fault: str
    balanced: Floats | None
    normalized: Floats | None


def read_cells(model: Model, variable: Variable, cells: TypedCells) -> TypedTable:
    old = model.table_of(variable).rows
    rows, faults = old.copy(), []
    for at, text in cells.items():
        try:
            rows[at] = read_probability(text) if text.strip() else np.nan
        except InputError as error:
            rows[at] = np.nan
            faults.append(str(error))
    all_numbers = not faults
    is_finished = np.abs(rows.sum(axis=1) - 1) <= SUM_TOLERANCE
    try:
        set_rows(model, variable, rows)
    except InputError as error:
        faults.append(str(error))
    taken = np.where(is_finished[:, None], rows, old)
    return TypedTable(
        model if np.array_equal(taken, old) else set_rows(model, variable, taken),
        {at: text for at, text in cells.items() if not is_finished[at[0]]},
        faults[0] if faults else "",
        balanced(rows, old) if all_numbers else None,
        normalized(rows) if all_numbers else None,
    )


def addressed(model: Model, variable: Variable, cells: TypedCells) -> dict[CellAddress, str]:
    if not cells:
        return {}
    table = model.table_of(variable)
    axes, shape = (*table.parents, variable), table.values.shape

    def address(row: int, column: int) -> CellAddress:
        codes = np.unravel_index(row * shape[-1] + column, shape)
        return frozenset((a, model.levels_of(a)[c]) for a, c in zip(axes, codes, strict=True))

    return {address(*at): text for at, text in cells.items()}


def placed(
    model: Model, variable: Variable, typed: Mapping[CellAddress, str]
) -> tuple[TypedCells, int]:
    """The cells in today's table, repeated over any new parent; and how many have no place."""
    table = model.table_of(variable)
    axes, shape = (*table.parents, variable), table.values.shape
    numbers = np.arange(table.values.size).reshape(shape)
    cells: dict[tuple[int, int], str] = {}
    homeless = len(typed)
    for address, text in typed.items():
        at: list[int | slice] = [slice(None)] * len(axes)
        with suppress(ValueError):  # The parent or the level is gone.
            for axis, level in address:
                at[axes.index(axis)] = model.levels_of(axis).index(level)
            cells |= {divmod(int(n), shape[-1]): text for n in np.ravel(numbers[tuple(at)])}
            homeless -= 1
    return cells, homeless
