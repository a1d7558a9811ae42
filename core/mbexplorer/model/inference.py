"""Exact probabilities by variable elimination. Too large a job is refused before it starts."""

from collections.abc import Callable, Collection, Mapping, Sequence
from heapq import heappop, heappush
from math import prod
from string import ascii_letters

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.bitsets import closure
from mbexplorer.graph.formula import Formula, Product, Ratio, Sum, Term
from mbexplorer.graph.mixed import Named, Variable, as_names
from mbexplorer.model.model import Model
from mbexplorer.model.provenance import UnfittedError, require_fitted
from mbexplorer.model.tables import Table

Scope = tuple[Variable, ...]

# Rows with no cases that fewer units meet cannot move a risk in its third decimal.
NEGLIGIBLE_SHARE = 0.0005
# In cells. From here on, planning a matrix product costs less than writing the product out.
_LARGE_PRODUCT = 50_000


class EmptySelectionError(InputError):
    """No unit has the last level of every selected node."""

    def __init__(self, model: Model) -> None:
        super().__init__(
            f"No row is ever seen, because {selection_text(model)} has probability zero."
        )


def selection_text(model: Model) -> str:
    """What holds in every row that is seen, as in "S = 1"."""
    selected = sorted(model.graph.selected)
    return ", ".join(f"{name} = {model.levels_of(name)[-1]}" for name in selected)


def joint(
    model: Model, names: Sequence[str], randomize: Named = (), *, population: bool = False
) -> Floats:
    """P(names), an axis for each. With `randomize`, in a trial that sets those evenly.

    It is that of the rows that are seen, unless the whole `population` is asked for.
    """
    if population or not model.graph.selected:
        return _eliminate(model, names, randomize, ())
    seen = _eliminate(model, names, randomize, model.graph.selected)
    if not seen.any():
        raise EmptySelectionError(model)
    result: Floats = seen / seen.sum()
    return result


def seen_joint(model: Model, names: Sequence[str]) -> Floats:
    """P(names, and the unit is seen), which is linear in each row of each table."""
    return _eliminate(model, names, (), model.graph.selected)


def unseen_share(model: Model, names: Sequence[str], randomize: Named = ()) -> Floats:
    """In each stratum of `names` but the last, the share of units that meet a row with no cases."""
    tables = model.tables.values()
    if all(table.cases is None or table.cases.all() for table in tables):
        return np.zeros([len(model.levels_of(name)) for name in names[:-1]])
    selected = () if randomize else model.graph.selected
    every, backed = (
        _eliminate(model, names, randomize, selected, needs_cases=needs_cases).sum(axis=-1)
        for needs_cases in (False, True)
    )
    return np.asarray(1 - np.divide(backed, every, out=np.ones_like(every), where=every > 0))


def require_cases(model: Model, names: Sequence[str], randomize: Named = ()) -> None:
    """Refuses a distribution that rests on rows of a fitted table that have no cases."""
    if not model.is_fitted:
        return
    shares = unseen_share(model, names, randomize) * joint(model, names[:-1], randomize)
    if shares.sum() > NEGLIGIBLE_SHARE:
        raise UnfittedError(
            "This needs combinations of levels that the table has no case of. Fit the model with"
            " fewer bins or levels."
        )


def selected_tables(model: Model, randomize: Named = ()) -> dict[Variable, Table]:
    """Tables that draw the selected nodes and their ancestors as they are in the seen rows.

    Each step of elimination holds one variable's distribution given those eliminated after it, so
    the steps are drawn from in reverse. No row is thrown away, however rare selection is.
    """
    tables: dict[Variable, Table] = {}
    cells = 0

    def keep(variable: Variable, given: Scope, product: Floats) -> None:
        nonlocal cells
        cells += product.size
        limits.check_limit(cells, limits.INFERENCE_CELLS, "table cells in exact inference")
        # A row of zeros is never reached, and only has to be a distribution.
        weights = np.where(product.any(axis=0), product, 1.0)
        tables[variable] = Table(given, np.moveaxis(weights / weights.sum(axis=0), 0, -1))

    if not _eliminate(model, (), randomize, model.graph.selected, keep):
        raise EmptySelectionError(model)
    return dict(reversed(tables.items()))


def _eliminate(
    model: Model,
    names: Sequence[str],
    randomize: Named,
    selected: Collection[str],
    on_step: Callable[[Variable, Scope, Floats], None] | None = None,
    *,
    needs_cases: bool = False,
) -> Floats:
    """The probability of `names` and of the last level of each selected node, together."""
    randomized = as_names(randomize)
    graph = model.graph.without_edges_into(randomized) if randomized else model.graph
    nodes = graph.names(closure(graph.mask([*names, *selected]), graph.parents))
    parents = {name: () if name in randomized else model.causes[name] for name in nodes}
    hidden = [cause for causes in parents.values() for cause in causes if isinstance(cause, tuple)]
    scopes: list[Scope] = [(*causes, name) for name, causes in parents.items()]
    scopes += [(cause,) for cause in dict.fromkeys(hidden)]
    require_fitted(model, {scope[-1] for scope in scopes} - {*randomized})
    sizes = {scope[-1]: len(model.levels_of(scope[-1])) for scope in scopes}
    order = _plan(scopes, names, sizes)

    factors: list[tuple[Scope, Floats]] = []
    for *_, variable in scopes:
        if variable in randomized:
            factors.append(((variable,), np.full(sizes[variable], 1 / sizes[variable])))
        else:
            table = model.table_of(variable)
            values = table.values / table.values.sum(axis=-1, keepdims=True)
            if needs_cases and table.cases is not None:
                values = values * (table.cases > 0).reshape(*values.shape[:-1], 1)
            factors.append(((*table.parents, variable), values))
    factors += [((name,), np.eye(sizes[name])[-1]) for name in sorted(selected)]
    # Each factor waits for the first of its variables to go, and those with none for the end.
    step_of = {variable: step for step, variable in enumerate(order)}
    waiting: list[list[tuple[Scope, Floats]]] = [[] for _ in range(len(order) + 1)]

    def put(scope: Scope, values: Floats) -> None:
        step = min((step_of[v] for v in scope if v in step_of), default=len(order))
        waiting[step].append((scope, values))

    for factor in factors:
        put(*factor)
    for variable, touching in zip(order, waiting, strict=False):
        kept = tuple(dict.fromkeys(v for scope, _ in touching for v in scope if v != variable))
        if on_step or prod(sizes[v] for v in (variable, *kept)) < _LARGE_PRODUCT:
            product = _multiply(touching, (variable, *kept))
            if on_step:
                on_step(variable, kept, product)
            put(kept, product.sum(axis=0))
        else:
            put(kept, _contract(touching, variable, kept))
        touching.clear()
    return _multiply(waiting[-1], tuple(names))


def _multiply(factors: Sequence[tuple[Scope, Floats]], axes: Scope) -> Floats:
    result = np.ones([1] * len(axes))
    for scope, values in sorted(factors, key=lambda factor: factor[1].size):
        aligned = np.transpose(values, [scope.index(axis) for axis in axes if axis in scope])
        result = result * np.expand_dims(aligned, [i for i, a in enumerate(axes) if a not in scope])
    return result


def _contract(factors: Sequence[tuple[Scope, Floats]], variable: Variable, kept: Scope) -> Floats:
    """The product of the factors, summed over `variable`, without ever holding the product."""
    # einsum has 52 letters, and the limit on cells allows fewer variables than that.
    letter = dict(zip((variable, *kept), ascii_letters, strict=False))
    *small, (scope, largest) = sorted(factors, key=lambda factor: factor[1].size)
    axes = tuple(dict.fromkeys(v for own, _ in small for v in own))
    left, right, result = ("".join(letter[v] for v in each) for each in (axes, scope, kept))
    rest = _multiply(small, axes)
    return np.asarray(np.einsum(f"{left},{right}->{result}", rest, largest, optimize=True))


def _plan(
    scopes: list[Scope], keep: Sequence[str], sizes: Mapping[Variable, int]
) -> list[Variable]:
    """An order that always eliminates the variable whose table would be smallest."""

    def cells(scope: Sequence[Variable] | set[Variable]) -> int:
        return prod(max(sizes[variable], 2) for variable in scope)

    def check(count: int) -> None:
        limits.check_limit(count, limits.INFERENCE_CELLS, "table cells in exact inference")

    check(cells(keep))
    check(sum(map(cells, scopes)))
    around: dict[Variable, set[Variable]] = {variable: set() for variable in sizes}
    for scope in scopes:
        for variable in scope:
            around[variable].update(scope)
    cost = {variable: cells(around[variable]) for variable in sizes if variable not in keep}
    variables = list(cost)
    place = {variable: at for at, variable in enumerate(variables)}
    cheapest = sorted((cost[variable], place[variable]) for variable in variables)
    order = []
    while cost:
        size, at = heappop(cheapest)
        if cost.get(variable := variables[at]) != size:
            continue
        check(cost.pop(variable))
        order.append(variable)
        neighbors = around.pop(variable) - {variable}
        for other in neighbors:
            around[other] = (around[other] | neighbors) - {variable}
            if other in cost:
                cost[other] = cells(around[other])
                heappush(cheapest, (cost[other], place[other]))
    return order


def evaluate(model: Model, formula: Formula, names: Sequence[str]) -> Floats:
    """A table with an axis for each of `names`. NaN where a term that it needs is not defined.

    Any value of another free variable gives the same answer, so one with an answer is taken.
    """
    axes = [*names, *sorted(formula.free.difference(names))]
    values = np.broadcast_to(_aligned(model, formula, axes), _shape(model, axes))
    result: Floats = np.fmax.reduce(values.reshape(*_shape(model, names), -1), axis=-1)
    return result


def _value(model: Model, formula: Formula) -> Floats:
    """With an axis for each free variable, in sorted order."""
    axes = sorted(formula.free)
    shape = _shape(model, axes)
    match formula:
        case Term(of, _):
            table = joint(model, axes)
            return _divide(table, table.sum(tuple(map(axes.index, of)), keepdims=True))
        case Ratio(above, below):
            return _divide(_aligned(model, above, axes), _aligned(model, below, axes))
        case Sum(over, body):
            wider = [*axes, *over]
            terms = np.broadcast_to(_aligned(model, body, wider), _shape(model, wider))
            return np.asarray(terms.sum(tuple(range(len(axes), len(wider)))))
        case Product(factors):
            product = np.ones(shape)
            for factor in factors:
                values = _aligned(model, factor, axes)
                # A stratum of weight zero adds nothing, even if its other terms are not defined.
                product = np.where((product == 0) | (values == 0), 0.0, product * values)
            return product


def _aligned(model: Model, formula: Formula, axes: Sequence[str]) -> Floats:
    own = sorted(formula.free)
    values = _value(model, formula).transpose([own.index(name) for name in axes if name in own])
    return np.expand_dims(values, [i for i, name in enumerate(axes) if name not in own])


def _shape(model: Model, axes: Sequence[str]) -> list[int]:
    shape = [len(model.levels_of(name)) for name in axes]
    cells = prod(max(size, 2) for size in shape)
    limits.check_limit(cells, limits.INFERENCE_CELLS, "table cells in exact inference")
    return shape


def _divide(above: Floats, below: Floats) -> Floats:
    return above / np.where(below > 0, below, np.nan)
