"""Estimates a model's probabilities by maximum likelihood, or its coefficients by least squares.

A variable's table can be estimated when the variable and all of its causes are measured. The data
do not determine any other table, so those count as missing rather than being guessed.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import prod

import numpy as np

from mbexplorer import limits
from mbexplorer.data.column_plan import Role
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.data.levels import FEW_LEVELS, MISSING
from mbexplorer.data.roles import control_of
from mbexplorer.data.spelling import as_number, meaning
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import EdgeKey, Variable
from mbexplorer.model.linear.equations import Equations, owners
from mbexplorer.model.linear.random_coefficients import with_stand_ins
from mbexplorer.model.linear.solving import qr_triangle
from mbexplorer.model.model import Kind, Model
from mbexplorer.model.provenance import describe_obstacles, obstacles, with_rest_unfitted
from mbexplorer.model.tables import Table, check_table_size, normalized
from mbexplorer.wording import counted, listing, name_text


@dataclass(frozen=True)
class FittedModel:
    """A model, and what its fit did beside estimating numbers.

    The `lost` variables had numbers that no longer apply, and those with `new_levels` had other
    levels. In a linear model, `indicators` has the levels that count as 0 and 1, the `two_valued`
    columns hold only two values, and the equations of those `with_gaps` left out incomplete rows.
    """

    model: Model
    lost: Sequence[Variable] = ()
    new_levels: Sequence[str] = ()
    indicators: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    two_valued: Sequence[str] = ()
    with_gaps: Sequence[str] = ()


def needed_columns(model: Model) -> list[str]:
    """The variables that can be fitted, and their parents. Refuses a model that has none."""
    if not model.graph.nodes:
        raise InputError("The model has no variable to fit.")
    if not (families := _families(model)):
        raise InputError(
            f"No table can determine any number of this model. {describe_obstacles(model)}"
        )
    return sorted({member for family in families.values() for member in family})


def column_roles(model: Model) -> dict[str, Role]:
    """The `needed_columns`, each with the role by which its cells are read."""
    leading: dict[str | None, Role] = dict.fromkeys(model.treatments, "exposure")
    leading[model.outcome] = "outcome"
    return {name: leading.get(name, "covariate") for name in needed_columns(model)}


def kind_to_fit(model: Model, data: Dataset) -> Kind:
    """A bare graph is fitted as linear if its outcome is a measurement, which bins would blur.

    With no outcome, that goes for each variable that has causes and no effects. Every other column
    must hold numbers or have two levels.
    """
    if not _is_bare(model):
        return model.kind
    return (
        "linear"
        if _has_measured_outcome(model, data) and not _categories(model, data)
        else "categorical"
    )


def _categories(model: Model, data: Dataset) -> list[str]:
    """The columns that a linear model cannot take."""
    columns = needed_columns(model)
    return [name for name in columns if name not in data.numbers and len(_seen(data, name)) != 2]


def obstacles_to_linear(model: Model, data: Dataset) -> list[str]:
    """The columns for whose sake `kind_to_fit` has a measured outcome cut into bins."""
    return (
        _categories(model, data) if _is_bare(model) and _has_measured_outcome(model, data) else []
    )


def _is_bare(model: Model) -> bool:
    return not (model.is_linear or model.levels or model.unseeded_tables)


def _has_measured_outcome(model: Model, data: Dataset) -> bool:
    families = _families(model)
    if model.outcome and len(families.get(model.outcome, ())) > 1:
        return _is_measurement(data, model.outcome)
    causes = {cause for family in families.values() for cause in family[:-1]}
    ends = [name for name in families if name not in causes]
    return all(_is_measurement(data, n) for n in [n for n in ends if len(families[n]) > 1] or ends)


def _seen(data: Dataset, name: str) -> list[str]:
    return [level for level in data.seen(name) if level != MISSING]


def _is_measurement(data: Dataset, name: str) -> bool:
    if name not in data.numbers:
        return False
    return len(np.unique(data.numbers[name])) > min(len(data.levels[name]), FEW_LEVELS)


def fit_model(model: Model, data: Dataset) -> FittedModel:
    """`data` holds the `needed_columns`, as they were observed, with no intervention."""
    data = data.select(needed_columns(model))
    if not data.rows:
        raise InputError("The table has no rows to fit the model to.")
    return (_fit_equations if model.is_linear else _fit_tables)(model, data)


def _fit_tables(model: Model, data: Dataset) -> FittedModel:
    data = _in_final_levels(model, data)
    levels: dict[Variable, tuple[str, ...]] = dict(model.levels)
    levels.update(data.levels.items())
    leveled = replace(model, levels=levels, tables={})
    families = _families(model)
    shapes = {name: [len(data.levels[member]) for member in families[name]] for name in families}
    for name, shape in shapes.items():
        check_table_size(name, shape)
    cells = sum(map(prod, shapes.values()))
    limits.check_limit(cells, limits.TABLE_CELLS, "cells in the tables of a fitted model")

    changed = [name for name in data.names if data.levels[name] != model.levels_of(name)]
    others = {key: table for key, table in model.unseeded_tables.items() if key not in families}
    tables = {
        key: replace(table, cases=None)
        for key, table in others.items()
        if set(changed).isdisjoint((key, *table.parents))
    }
    lost = [key for key in others if key not in tables]
    for name, family in families.items():
        bias = _residual_bias(data, families, name)
        tables[name] = replace(_estimate(data, family), residual_bias=bias)
    new_levels = [name for name in changed if name in model.levels]
    return FittedModel(with_rest_unfitted(replace(leveled, tables=tables)), lost, new_levels)


def _families(model: Model) -> Mapping[str, tuple[str, ...]]:
    """For each variable that can be fitted, its parents and then itself."""
    graph, blocked = model.graph, obstacles(model)
    return {
        name: (*graph.names(graph.parents[node]), name)
        for node, name in enumerate(graph.nodes)
        if name not in blocked
    }


def _in_final_levels(model: Model, data: Dataset) -> Dataset:
    """Where the model has all of a column's levels, its spelling and order stay.

    But a level that is named like a control comes first, since effects are set against the first
    level. That is done for a treatment, and for any column that is merely in alphabetical order.
    """
    levels, codes = dict(data.levels), dict(data.codes)
    for name in data.names:
        own = model.levels_of(name)
        by_meaning = {meaning(level): place for place, level in enumerate(own)}
        places = [
            own.index(level) if level in own else by_meaning.get(meaning(level))
            for level in data.levels[name]
        ]
        is_covered = None not in places
        if is_covered:
            levels[name], codes[name] = own, np.array(places, np.uint8)[data.codes[name]]
        order = levels[name]
        is_alphabetical = [*order] == sorted(order, key=str.casefold) and order[0][:1].isalpha()
        is_free = is_alphabetical and not is_covered and name != model.outcome
        if (name in model.treatments or is_free) and not _is_binned(data, name):
            levels[name] = tuple(dict.fromkeys([control_of(order), *order]))
            codes[name] = np.array([*map(levels[name].index, order)], np.uint8)[codes[name]]
    return replace(data, levels=levels, codes=codes)


def _is_binned(data: Dataset, name: str) -> bool:
    return (name in data.numbers or name in data.binned) and data.is_coarse(name)


def _residual_bias(data: Dataset, families: Mapping[str, Sequence[str]], name: str) -> float:
    """About how many standard errors of bias can pass through a binned variable.

    Within a bin, let its numbers have the partial correlations r and s with two of its neighbors,
    of which one is a child. The model then misses a correlation of up to r·s between the two, and
    a correlation has a standard error of 1/√n.
    """
    if not _is_binned(data, name):
        return 0.0
    own = families[name]
    children = [
        _correlation_within(data, name, family[-1], family[:-1])
        for family in families.values()
        if name in family[:-1]
    ]
    if not children:
        return 0.0
    parents = [_correlation_within(data, name, p, [n for n in own if n != p]) for p in own[:-1]]
    *others, strongest = sorted(children)
    return round(float(np.sqrt(data.rows)) * strongest * max([0.0, *others, *parents]), 3)


def _correlation_within(data: Dataset, name: str, other: str, given: Sequence[str]) -> float:
    """Of the numbers of `name` with the levels of `other`, within the strata of `given`.

    Each bin has a slope of its own, so that a U shape counts.
    """
    numbers = data.numbers[name] if name in data.numbers else data.binned[name]
    known = np.isfinite(numbers)
    shape = [len(data.levels[column]) for column in given]
    cells = np.ravel_multi_index([data.codes[column][known] for column in given], shape)
    _, strata, sizes = np.unique(cells, return_inverse=True, return_counts=True)

    def centered(values: Floats) -> Floats:
        return np.asarray(values - (np.bincount(strata, values) / sizes)[strata])

    bins, levels, spread = (
        data.codes[name][known],
        data.codes[other][known],
        centered(numbers[known]),
    )
    squares = np.bincount(bins, spread**2)
    varies = squares > 1e-18 * np.bincount(bins, numbers[known] ** 2)
    explained = total = 0.0
    for level in np.unique(levels):
        indicator = centered((levels == level).astype(float))
        explained += (np.bincount(bins, spread * indicator)[varies] ** 2 / squares[varies]).sum()
        total += (indicator**2).sum()
    if not total:
        return 0.0
    return _beyond_chance(explained / total, int(varies.sum()), len(bins) - len(sizes))


def _beyond_chance(share: float, terms: int, freedom: int) -> float:
    """A partial correlation, from the `share` of a variance that some more `terms` explain.

    By chance, share · freedom has the mean `terms` and twice that variance. A share within two
    standard deviations of chance counts as none, and from any other the mean is taken off.
    """
    excess = share * freedom - terms
    return float(np.sqrt(excess / freedom)) if terms and excess > 2 * np.sqrt(2 * terms) else 0.0


def _estimate(data: Dataset, family: Sequence[str]) -> Table:
    """Each probability is a share of the matching cases. A row with none gets equal chances."""
    shape = [len(data.levels[name]) for name in family]
    cells = np.ravel_multi_index([data.codes[name] for name in family], shape)
    counts = np.bincount(cells, minlength=prod(shape)).reshape(-1, shape[-1])
    shares = normalized(counts.astype(float)).reshape(shape)
    return Table(tuple(family[:-1]), shares, counts.sum(axis=1))


# A column that the others give to within this share of its spread is their copy.
_COLLINEAR = 1e-7


def _fit_equations(model: Model, data: Dataset) -> FittedModel:
    families = _families(model)
    for name in _categories(model, data):
        is_text = None in map(as_number, seen := _seen(data, name))
        raise InputError(
            f"A linear model needs numbers, and the column '{name}' has"
            f" {counted(len(seen), 'level')} {'of text' if is_text else 'that are categories'}."
            " Make the model categorical to fit it"
            f"{'' if is_text else ', or the column numeric if its values are amounts'}."
        )
    indicators = {name: pair for name in data.names if (pair := _indicator(data, name))}
    columns = {name: _numbers(data, name, indicators.get(name)) for name in data.names}
    old = model.equations
    coefficients, intercepts = dict(old.coefficients), dict(old.intercepts)
    variances = dict(old.variances)
    cases = {}
    for name, family in families.items():
        table = np.column_stack([columns[member] for member in family])
        table = table[np.isfinite(table).all(axis=1)]
        slopes, intercepts[name], variances[name] = _least_squares(table, family)
        coefficients |= {(p, name, False): b for p, b in zip(family[:-1], slopes, strict=True)}
        cases[name] = len(table)
    biases = {name: bias for name in families if (bias := _curvature_bias(columns, families, name))}
    fitted = Equations(coefficients, variances, intercepts, cases, residual_bias=biases)
    rest: set[EdgeKey | str] = {name for name in model.graph.nodes if name not in cases}
    rest |= {edge for edge in coefficients if edge[2] or edge[1] not in cases}
    equations = with_stand_ins(model.graph, fitted.without(rest), model.seed, model.graph.nodes)
    given = [edge for edge in old.coefficients if edge in rest and edge not in old.made_up]
    return FittedModel(
        replace(model, equations=equations, fitted_as=model.fitted_as | {"linear"}),
        lost=sorted(owners(given)),
        indicators=indicators,
        two_valued=[name for name in families if _count_values(columns[name]) == 2],
        with_gaps=[name for name, count in cases.items() if count < data.rows],
    )


def _curvature_bias(
    columns: Mapping[str, Floats], families: Mapping[str, Sequence[str]], name: str
) -> float:
    """As `_residual_bias`, for a variable of which two children are curves, and not lines."""
    children = [family for family in families.values() if name in family[:-1]]
    if len(children) < 2 or _count_values(columns[name]) < 3:
        return 0.0
    found = ((_curvature(columns, family, name), len(family)) for family in children)
    # A child that follows from this variable alone, such as its square, is there to mend the line.
    *_, second, first = sorted([0.0, 0.0, *(r for r, size in found if size > 2 or r < 0.95)])
    return round(float(np.sqrt(len(columns[name]))) * first * second, 3)


def _curvature(columns: Mapping[str, Floats], family: Sequence[str], name: str) -> float:
    """The partial correlation of the family's child with the square of `name` and bends in it.

    The bends are at the quartiles.
    """
    table = np.column_stack([columns[member] for member in family])
    table = table[np.isfinite(table).all(axis=1)]
    table = (table - table.mean(axis=0)) / table.std(axis=0)
    values = table[:, [family.index(name)]]
    line = np.c_[table[:, :-1], np.ones(len(table))]
    curve = np.c_[line, values**2, (values - np.quantile(values, [0.25, 0.5, 0.75])).clip(min=0)]
    squares, ranks = [], []
    for design in (line, curve):
        weights, _, rank, _ = np.linalg.lstsq(design, table[:, -1])
        squares.append(((table[:, -1] - design @ weights) ** 2).sum())
        ranks.append(int(rank))
    return _beyond_chance(1 - squares[1] / squares[0], ranks[1] - ranks[0], len(table) - ranks[0])


def _count_values(column: Floats) -> int:
    return len(np.unique(column[np.isfinite(column)]))


def _indicator(data: Dataset, name: str) -> tuple[str, str] | None:
    """For a column with two levels of text, those that count as 0 and as 1. A control is 0."""
    if name in data.numbers or None not in map(as_number, seen := _seen(data, name)):
        return None
    return (seen[0], seen[1]) if control_of(seen) == seen[0] else (seen[1], seen[0])


def _numbers(data: Dataset, name: str, indicator: tuple[str, str] | None) -> Floats:
    if name in data.numbers:
        return data.numbers[name]
    values = {level: as_number(level) for level in _seen(data, name)}
    if indicator:
        values = {indicator[0]: 0.0, indicator[1]: 1.0}
    return np.array([values.get(level) for level in data.levels[name]], float)[data.codes[name]]


def _least_squares(table: Floats, family: Sequence[str]) -> tuple[list[float], float, float]:
    """The slopes, the intercept and the unbiased noise variance of the last column."""
    rows, size = table.shape
    if rows <= size:
        raise InputError(
            f"The equation of '{family[-1]}' needs at least {size + 1} complete rows, and the"
            f" table has {rows}."
        )
    if constant := [name for name, wide in zip(family, np.ptp(table, 0), strict=True) if not wide]:
        raise InputError(f"The column '{constant[0]}' is constant, so no line can be fitted to it.")
    means = table.mean(axis=0)
    spreads = np.linalg.norm(table - means, axis=0)
    triangle = qr_triangle((table - means) / spreads)
    if (copies := np.flatnonzero(np.abs(triangle.diagonal()) < _COLLINEAR)).size:
        raise InputError(
            f"The equation of '{family[-1]}' cannot be fitted, because the column"
            f" '{family[copies[0]]}' follows exactly from"
            f" {listing(map(name_text, family[: copies[0]]))}."
        )
    slopes = np.linalg.solve(triangle[:-1, :-1], triangle[:-1, -1]) * spreads[-1] / spreads[:-1]
    variance = (triangle[-1, -1] * spreads[-1]) ** 2 / (rows - size)
    return slopes.tolist(), float(means[-1] - slopes @ means[:-1]), float(variance)
