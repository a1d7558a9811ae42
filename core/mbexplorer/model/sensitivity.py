"""Sensitivity analysis: the three effects over the whole range of one or two parameters.

A parameter is a number that a slider can vary: an edge's coefficient, or one cell of a probability
table. All of the effects are exact.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from itertools import count, product
from math import floor, log10, prod

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.graph.mixed import (
    EdgeKey,
    Named,
    Variable,
    arrowhead_ends,
    as_names,
    edge_keys,
    edge_text,
    label,
)
from mbexplorer.model.average_effects import Levels, Scale, choose_levels, effects_of
from mbexplorer.model.edits import set_coefficients
from mbexplorer.model.inference import joint, seen_joint
from mbexplorer.model.linear_effects import effects_at, relevant_graph
from mbexplorer.model.model import Model


@dataclass(frozen=True)
class Coefficient:
    edge: EdgeKey

    def title(self, model: Model) -> str:
        return edge_text(self.edge)

    def value(self, model: Model) -> float:
        return model.equations.coefficients[self.edge]

    def set_to(self, model: Model, value: float) -> Model:
        return set_coefficients(model, {self.edge: value})


@dataclass(frozen=True)
class Probability:
    """A cell of the table's `rows`. The rest of its row keeps its proportions as it changes."""

    variable: Variable
    row: int
    level: int

    def title(self, model: Model) -> str:
        parents = _parents(model, self.variable)
        places = np.unravel_index(self.row, model.shape_of(self.variable, parents)[:-1] or 1)
        cells = zip((self.variable, *parents), (self.level, *map(int, places)), strict=False)
        own, *given = (f"{_name(v)} = {model.levels_of(v)[at]}" for v, at in cells)
        return f"P({' | '.join(filter(None, [own, ', '.join(given)]))})"

    def value(self, model: Model) -> float:
        row = model.table_of(self.variable).rows[self.row]
        return float(row[self.level] / row.sum())

    def set_to(self, model: Model, value: float) -> Model:
        table = model.table_of(self.variable)
        rows = table.rows.copy()
        others = np.arange(rows.shape[1]) != self.level
        shares = rows[self.row] * others if rows[self.row, others].any() else others
        rows[self.row] = np.where(others, (1 - value) * shares / shares.sum(), value)
        changed = replace(table, values=rows.reshape(table.values.shape), cases=None)
        return replace(model, tables={**model.tables, self.variable: changed})


Parameter = Coefficient | Probability


def can_pair(first: Parameter, second: Parameter) -> bool:
    """Two cells of one row cannot vary independently, since the row must sum to 1."""
    if isinstance(first, Probability) and isinstance(second, Probability):
        return (first.variable, first.row) != (second.variable, second.row)
    return first != second


def with_values(model: Model, parameters: Sequence[Parameter], values: Sequence[float]) -> Model:
    """Coefficients change together, since one alone might be impossible."""
    moved = {
        p: value for p, value in zip(parameters, values, strict=True) if value != p.value(model)
    }
    if edges := {p.edge: value for p, value in moved.items() if isinstance(p, Coefficient)}:
        return set_coefficients(model, edges)
    for parameter, value in moved.items():
        model = parameter.set_to(model, value)
    return model


def ranked_coefficients(
    model: Model, x: Named, y: str, given: tuple[str, ...]
) -> list[Coefficient]:
    """First the edges by which the given variables confound, and then the edges into them."""
    held, roles = {*given, *model.selected}, {*as_names(x), y}

    def rank(edge: EdgeKey) -> tuple[bool, ...]:
        into = set(arrowhead_ends(edge))
        return not (edge[0] in held and into & roles), not into & held, not into & roles

    return [Coefficient(edge) for edge in sorted(edge_keys(model.graph), key=rank)]


def tabled_variables(model: Model, x: Named, y: str, given: tuple[str, ...]) -> list[Variable]:
    """Those with a probability to vary, starting with the ones that the query names."""
    ordered = dict.fromkeys([*given, *sorted(model.selected), *as_names(x), y, *model.variables])
    return [variable for variable in ordered if len(model.levels_of(variable)) > 1]


def probability_count(model: Model, variable: Variable) -> int:
    *sizes, levels = model.shape_of(variable, model.causes[variable])
    return prod(sizes) * _offered(levels)


def probability_at(model: Model, variable: Variable, index: int) -> Probability:
    """One of the variable's `probability_count` parameters. They start at the table's last cell."""
    levels = len(model.levels_of(variable))
    row, back = divmod(probability_count(model, variable) - 1 - index, _offered(levels))
    return Probability(variable, row, levels - _offered(levels) + back)


def _offered(levels: int) -> int:
    """How many cells of a row can be varied. With two levels, one cell determines the other."""
    return 1 if levels == 2 else levels


def _parents(model: Model, variable: Variable) -> tuple[Variable, ...]:
    return model.tables[variable].parents if variable in model.tables else model.causes[variable]


def _name(variable: Variable) -> str:
    return variable if isinstance(variable, str) else f"[{label(variable)}]"


# The most steps along an axis, for one parameter and for two.
_STEPS = {1: 200, 2: 80}
_FEWEST_STEPS = 10
_ROUNDING = 1e-11


@dataclass(frozen=True)
class EffectQuery:
    """For a direct effect in a categorical model, `at` has the levels of the held mediators."""

    x: Named
    y: str
    given: tuple[str, ...] = ()
    levels: Levels | None = None
    scale: Scale = "difference"
    is_direct: bool = False
    at: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class EffectGrid:
    """Each effect has an axis for each parameter, and is NaN where it has no value.

    `axes` are the parameters' values: round numbers, and the model's own.
    """

    axes: tuple[Floats, ...]
    true: Floats
    crude: Floats
    adjusted: Floats
    scale: Scale

    @property
    def advantage(self) -> Floats:
        """Above 0 where the adjusted effect is nearer to the true one than the crude effect is.

        It runs from −1, where only the crude effect is right, to 1, where only the adjusted is.
        """
        effects = np.array([self.true, self.crude, self.adjusted])
        with np.errstate(divide="ignore", invalid="ignore"):
            true, *others = np.log(effects.clip(1e-300)) if self.scale == "ratio" else effects
            crude, adjusted = np.abs(np.array(others) - true)
            is_tie = np.isclose(crude, adjusted, rtol=1e-9, atol=_ROUNDING)
            return np.where(is_tie, 0, (crude - adjusted) / (crude + adjusted))


def effect_grid(model: Model, query: EffectQuery, parameters: Sequence[Parameter]) -> EffectGrid:
    if model.is_linear:
        edges = [parameter.edge for parameter in parameters if isinstance(parameter, Coefficient)]
        return _linear(model, query, edges)
    return _categorical(model, query, parameters)


def _linear(model: Model, query: EffectQuery, edges: Sequence[EdgeKey]) -> EffectGrid:
    x, y, given = as_names(query.x), query.y, query.given
    effects_of(model, x, y).adjusted(given)  # raises if the model itself has no answer
    graph = relevant_graph(model, [*x, y, *given, *model.selected], edges)
    steps = _affordable_steps(len(graph.nodes) ** 2, len(edges))
    spans = [(-reach, reach) for reach in (_reach(model, query, edge) for edge in edges)]
    # A coarse look finds what is possible, so that the steps are spent there.
    coarse, _ = _possible_part(model, query, dict(zip(edges, spans, strict=True)), steps // 2, 1)
    spans = [(axis[0], axis[-1]) for axis in coarse]
    axes, effects = _possible_part(model, query, dict(zip(edges, spans, strict=True)), steps, 0)
    return EffectGrid(tuple(axes), effects[0], effects[1], effects[2], "difference")


def _possible_part(
    model: Model,
    query: EffectQuery,
    spans: Mapping[EdgeKey, tuple[float, float]],
    steps: int,
    margin: int,
) -> tuple[list[Floats], Floats]:
    """The axes and effects of a grid, cut off `margin` steps past the last possible values."""
    own = model.equations.coefficients
    axes = [_axis(*span, steps, own[edge]) for edge, span in spans.items()]
    mesh = dict(zip(spans, map(np.ravel, np.meshgrid(*axes, indexing="ij")), strict=True))
    effects = effects_at(model, query.x, query.y, query.given, mesh)
    if query.is_direct:
        edges = [(name, query.y, False) for name in as_names(query.x)]
        direct = sum(mesh.get(edge, own.get(edge, 0.0)) for edge in edges)
        effects[0] = np.where(np.isnan(effects[0]), np.nan, direct)
    effects = effects.reshape(3, *map(len, axes))
    for place, possible in enumerate(np.nonzero(np.isfinite(effects[0]))):
        axis = axes[place]
        kept = range(max(possible.min() - margin, 0), min(possible.max() + margin + 1, len(axis)))
        axes[place], effects = axis.take(kept), effects.take(kept, place + 1)
    return axes, effects


def _reach(model: Model, query: EffectQuery, edge: EdgeKey) -> float:
    """How far from 0 a coefficient is shown. It does not move with the coefficient's own value.

    That is as far as it is possible. If nothing bounds it, it is far enough for the cause to
    outweigh the noise of its effect.
    """
    (a, b, is_arc), normal, given = edge, model.normal, model.equations.variances
    own = abs(model.equations.coefficients[edge])
    if is_arc:
        reach = (given.get(a, 1.0) * given.get(b, 1.0)) ** 0.5
    else:
        reach = (4 * given[b] if b in given else 1) ** 0.5 / float(normal.variances([a])[0]) ** 0.5
    if b not in given:
        # Other causes that covary with this one can offset it.
        tried = reach * np.linspace(-8, 8, 65)
        effects = effects_at(model, query.x, query.y, (), {edge: tried})
        reach = max(reach, np.abs(tried[np.isfinite(effects[0])]).max(initial=0) + reach / 4)
    return _round_up(max(reach, own))


def _categorical(model: Model, query: EffectQuery, parameters: Sequence[Parameter]) -> EffectGrid:
    """Each joint probability is linear in each parameter, so the range's corners give them all."""
    x, y, at = as_names(query.x), query.y, query.at
    levels = query.levels or choose_levels(model, x, y)
    given = [name for name in query.given if name not in at]
    doing = levels.holding(x, at)
    seeing = levels.holding(x, {name: at[name] for name in query.given if name in at})
    event, strata = model.levels_of(y).index(levels.outcome), _strata(model, given)
    steps = _affordable_steps(40 * strata, len(parameters))
    axes = tuple(_axis(0, 1, steps, parameter.value(model)) for parameter in parameters)

    def counts(table: Floats, names: tuple[str, ...], compared: Levels) -> Floats:
        """Axes: the event and the total, the two arms, and the strata."""
        arms = table[compared.places(model, names)]
        return np.stack([arms[..., event], arms.sum(axis=-1)]).reshape(2, 2, -1)

    corners = []
    for ends in product((0.0, 1.0), repeat=len(parameters)):
        corner = with_values(model, parameters, ends)
        trial = counts(joint(corner, [*doing[0], y], randomize=doing[0], population=True), *doing)
        table = seen_joint(corner, names := [*seeing[0], *given, y])
        whole = table.sum(tuple(i for i, name in enumerate(names) if name not in (*x, y)))
        weights = joint(corner, given, population=True).ravel()
        corners.append((trial, counts(whole, x, levels), counts(table, *seeing), weights))
    tables = [*map(np.array, zip(*corners, strict=True))]
    mixing = reduce(np.kron, (np.c_[1 - axis, axis] for axis in axes))

    def effects(mix: Floats) -> Floats:
        trial, whole, seen, weights = (np.tensordot(mix, each, 1) for each in tables)
        by_stratum = np.where(weights[:, None] > 0, seen[:, 0] / seen[:, 1] * weights[:, None], 0)
        risks = [
            trial[:, 0, :, 0] / trial[:, 1, :, 0],
            whole[:, 0, :, 0] / whole[:, 1, :, 0],
            by_stratum.sum(-1),
        ]
        treated, untreated = np.moveaxis(np.array(risks), -1, 0)
        found = treated / untreated if query.scale == "ratio" else treated - untreated
        return np.where(np.isfinite(found), found, np.nan)

    with np.errstate(divide="ignore", invalid="ignore"):
        batches = np.array_split(mixing, min(len(mixing), 1 + len(mixing) * strata // 500_000))
        true, crude, adjusted = np.hstack([*map(effects, batches)]).reshape(3, *map(len, axes))
    return EffectGrid(axes, true, crude, adjusted, query.scale)


def _strata(model: Model, given: Sequence[str]) -> int:
    return prod(len(model.levels_of(name)) for name in given)


def _affordable_steps(cells: int, parameters: int) -> int:
    """A large model gets a coarser grid. `cells` is the work at one point."""
    what = "cells of work for a curve or a map of the effects"
    limits.check_limit(cells * _FEWEST_STEPS**parameters, limits.GRID_CELLS, what)
    return int(min(_STEPS[parameters], (limits.GRID_CELLS / cells) ** (1 / parameters)))


def _axis(low: float, high: float, steps: int, own: float) -> Floats:
    step = _round_up((high - low) / steps)
    multiples = range(-floor(-low / step + 1e-9), floor(high / step + 1e-9) + 1)
    values = [float(f"{step * multiple:.10g}") for multiple in multiples]
    return np.array(sorted([own, *(v for v in values if abs(v - own) > 1e-9 * step)]))


def _round_up(value: float) -> float:
    sizes = (m * 10.0**power for power in count(floor(log10(value))) for m in (1, 2, 2.5, 5))
    return next(size for size in sizes if size >= value * (1 - 1e-9))
