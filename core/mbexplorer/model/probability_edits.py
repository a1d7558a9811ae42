"""Edits to a model's levels and probabilities. A table keeps all that can be kept."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Literal

import numpy as np

from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError, LimitError
from mbexplorer.graph.mixed import Variable, label
from mbexplorer.model.model import Model
from mbexplorer.model.tables import (
    Table,
    check_probabilities,
    check_table_size,
    noisy_and_values,
    noisy_or_values,
    normalized,
)

# For each new level, the position of the old level that it continues, or None if it is new.
Origins = list[int | None]


def with_parents(model: Model, variable: Variable, table: Table) -> Table:
    """`table` for the parents that the variable has in `model`.

    Rows are averaged over a parent that is gone, and repeated over one that is new. Raises
    LimitError if the table would be too large.
    """
    parents = model.causes[variable]
    if set(parents) == set(table.parents):
        return table
    kept = tuple(parent for parent in table.parents if parent in parents)
    added = tuple(parent for parent in parents if parent not in kept)
    shape = model.shape_of(variable, kept + added)
    check_table_size(variable, shape)
    values = table.values
    for axis in reversed(range(len(table.parents))):
        if table.parents[axis] not in kept:
            values = _averaged(values, axis)
    values = np.expand_dims(values, tuple(range(len(kept), len(parents))))
    return _remade(table, kept + added, np.broadcast_to(values, shape).copy())


def level_origins(old: Sequence[str], new: Sequence[str]) -> Origins:
    """Levels are matched by name. If as many went as came, those were renamed, in order."""
    gone = [i for i, level in enumerate(old) if level not in new]
    renamed = iter(gone if len(old) == len(new) else ())
    return [old.index(level) if level in old else next(renamed, None) for level in new]


def with_own_levels(table: Table, origins: Origins) -> Table:
    """A new level has probability 0. The others share that of a level that is gone."""
    padded = np.concatenate([table.values, np.zeros((*table.values.shape[:-1], 1))], axis=-1)
    values = padded.take([-1 if at is None else at for at in origins], axis=-1)
    if set(range(table.values.shape[-1])) - set(origins):
        values = normalized(values.reshape(-1, len(origins))).reshape(values.shape)
    if _is_reordering(origins, table.values.shape[-1]):
        return replace(table, values=values)
    return _remade(table, table.parents, values)


def with_parent_levels(table: Table, parent: Variable, origins: Origins) -> Table:
    """The rows of a new level start as the average of the old rows."""
    axis = table.parents.index(parent)
    average = np.expand_dims(_averaged(table.values, axis), axis)
    padded = np.concatenate([table.values, average], axis=axis)
    places = [-1 if at is None else at for at in origins]
    if table.cases is None or not _is_reordering(origins, table.values.shape[axis]):
        return _remade(table, table.parents, padded.take(places, axis))
    cases = table.cases.reshape(table.values.shape[:-1]).take(places, axis).ravel()
    return replace(table, values=padded.take(places, axis), cases=cases)


def _remade(old: Table, parents: tuple[Variable, ...], values: Floats) -> Table:
    """What is made from a fitted table no longer says what the data said."""
    made_up = old.made_up or old.cases is not None
    return replace(old, parents=parents, values=values, cases=None, made_up=made_up)


def _is_reordering(origins: Origins, old_count: int) -> bool:
    return len(origins) == old_count and None not in origins


def _averaged(values: Floats, axis: int) -> Floats:
    # Rounding in a mean must not change rows that agree, such as those that were only repeated.
    return np.asarray(
        values.mean(axis) if np.ptp(values, axis=axis).any() else values.take(0, axis)
    )


Gate = Literal["and", "or"]


def set_levels(model: Model, variable: Variable, levels: Sequence[str]) -> Model:
    """Probabilities follow their levels, in the variable's table and in its children's.

    If no level carries over, those tables become random. `describe_new_levels` says what happened.
    """
    leveled = replace(model, levels={**model.levels, variable: tuple(levels)}, tables={})
    old = model.levels_of(variable)
    origins = level_origins(old, levels)
    if origins == list(range(len(old))):
        return replace(leveled, tables=model.tables)
    listing_it = tables_listing(model, variable)
    tables = {key: table for key, table in model.tables.items() if key not in listing_it}
    if set(origins) != {None}:
        # A random table goes by position, so it is written down when its levels change places.
        for key in (k for k in listing_it if k in model.tables or len(levels) == len(old)):
            with suppress(LimitError):
                check_table_size(key, leveled.shape_of(key, model.causes[key]))
                table = model.table_of(key)
                tables[key] = (
                    with_own_levels(table, origins)
                    if key == variable
                    else with_parent_levels(table, variable, origins)
                )
    return replace(leveled, tables=tables)


def tables_listing(model: Model, variable: Variable) -> list[Variable]:
    return [key for key, parents in model.causes.items() if variable in (key, *parents)]


def set_rows(model: Model, variable: Variable, rows: Floats) -> Model:
    """New probabilities, in the layout of `model.table_of(variable).rows`."""
    old = model.table_of(variable)
    values = np.array(rows, dtype=float).reshape(old.values.shape)
    table = replace(old, values=values, cases=None, made_up=False)
    check_probabilities(variable, table, [model.levels_of(parent) for parent in old.parents])
    return replace(model, tables={**model.tables, variable: table})


def balanced(rows: Floats, before: Floats) -> Floats:
    """Like `normalized`, but where it can, only the cells that still equal `before` give way."""
    filled, is_free = np.nan_to_num(rows).clip(min=0), rows == before
    room = 1 - (filled * ~is_free).sum(axis=1, keepdims=True)
    weights = np.where((filled * is_free).any(axis=1, keepdims=True), filled * is_free, is_free)
    shares = room.clip(min=0) * weights / weights.sum(axis=1, keepdims=True).clip(min=1e-300)
    return normalized(np.where(is_free, shares, filled))


def set_gate(model: Model, variable: Variable, gate: Gate, alpha: float, leak: float = 0) -> Model:
    """Noisy-AND or noisy-OR. A variable is on at its second level."""
    parents = model.causes[variable]
    for member in (variable, *parents):
        if len(model.levels_of(member)) != 2:
            raise InputError(
                f"Noisy-{gate.upper()} needs two levels, and '{label(member)}' differs."
            )
    check_table_size(variable, model.shape_of(variable, parents))
    values = (noisy_and_values if gate == "and" else noisy_or_values)(len(parents), alpha, leak)
    return replace(model, tables={**model.tables, variable: Table(parents, values.round(12))})


def make_random(model: Model, variables: Sequence[Variable]) -> Model:
    return replace(model, tables={k: t for k, t in model.tables.items() if k not in variables})
