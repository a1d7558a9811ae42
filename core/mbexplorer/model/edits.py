"""Edits to a model's graph, roles and equations. Each returns a new model, or raises."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Literal, get_args

from mbexplorer.errors import InputError, LimitError
from mbexplorer.graph.mixed import (
    CyclicGraphError,
    Edge,
    EdgeKey,
    Graph,
    Named,
    Point,
    Variable,
    as_names,
    pair,
    renamed_variable,
)
from mbexplorer.model.linear.equations import Equations, owners
from mbexplorer.model.linear.random_coefficients import filled, with_stand_ins
from mbexplorer.model.linear.solving import impossibility, solve
from mbexplorer.model.model import Model
from mbexplorer.model.probability_edits import with_parents

# "treatment" takes the place of the others, and "another treatment" joins them.
NodeRole = Literal["treatment", "outcome", "latent", "selected", "another treatment"]
NODE_ROLES: tuple[NodeRole, ...] = get_args(NodeRole)


def add_node(model: Model, name: str, position: Point | None = None) -> Model:
    _check_unused(model, name)
    added = _rebuilt(model, nodes=[*model.graph.nodes, name])
    return added if position is None else move_nodes(added, {name: position})


def move_nodes(model: Model, positions: Mapping[str, Point]) -> Model:
    return replace(model, positions={**model.positions, **positions})


def remove_node(model: Model, name: str) -> Model:
    graph = model.graph
    return _rebuilt(
        model,
        nodes=graph.names(graph.mask(graph.nodes) & ~graph.mask([name])),
        directed=[edge for edge in graph.directed if name not in edge],
        bidirected=[edge for edge in graph.bidirected if name not in edge],
    )


def add_edge(model: Model, a: str, b: str, bidirected: bool = False) -> Model:
    graph = model.graph
    graph.mask([a, b])
    if bidirected:
        return _rebuilt(model, bidirected=[*graph.bidirected, (a, b)])
    try:
        return _rebuilt(model, directed=[*graph.directed, (a, b)])
    except CyclicGraphError as error:
        loop = error.cycle[:-1]
        start = loop.index(a)
        cycle = " → ".join([*loop[start:], *loop[:start], a])
        raise InputError(f"{a} → {b} was not added: it would close the cycle {cycle}.") from None


def remove_edge(model: Model, a: str, b: str, bidirected: bool = False) -> Model:
    if bidirected:
        return _rebuilt(model, bidirected=set(model.graph.bidirected) - {pair(a, b)})
    return _rebuilt(model, directed=set(model.graph.directed) - {(a, b)})


def set_treatments(model: Model, names: Named | None) -> Model:
    """A node that takes one role gives up the other."""
    treatments = as_names(names)
    outcome = None if model.outcome in treatments else model.outcome
    return replace(model, treatments=treatments, outcome=outcome)


def set_role(model: Model, role: Literal["treatment", "outcome"], name: str | None) -> Model:
    if role == "treatment":
        return set_treatments(model, name)
    return replace(model, treatments=tuple(x for x in model.treatments if x != name), outcome=name)


def set_latent(model: Model, names: Iterable[str]) -> Model:
    latent = frozenset(names)
    model.graph.mask(latent)
    return replace(model, graph=replace(model.graph, latent=latent))


def toggle_role(model: Model, role: NodeRole, name: str) -> Model:
    if role == "selected":
        model.graph.mask([name])
        return replace(model, graph=replace(model.graph, selected=model.graph.selected ^ {name}))
    if role == "latent":
        return set_latent(model, model.graph.latent ^ {name})
    if role == "outcome":
        return set_role(model, role, None if model.outcome == name else name)
    if role == "treatment" and name not in model.treatments:
        return set_treatments(model, name)
    return set_treatments(model, {name}.symmetric_difference(model.treatments))


def rename_node(model: Model, old: str, new: str) -> Model:
    if old == new:
        return model
    model.graph.mask([old])
    _check_unused(model, new)

    def name(node: str) -> str:
        return new if node == old else node

    def variable(key: Variable) -> Variable:
        return renamed_variable(key, {old: new})

    # Random tables follow from names, so those that the new name would change are written down.
    tables = dict(model.tables)
    for key, parents in model.causes.items():
        if not (model.is_linear or model.is_fitted) and any(
            variable(member) != member for member in (key, *parents)
        ):
            with suppress(LimitError):
                tables[key] = model.table_of(key)
    graph = model.graph
    return replace(
        model,
        graph=Graph.of(
            map(name, graph.nodes),
            ((name(a), name(b)) for a, b in graph.directed),
            ((name(a), name(b)) for a, b in graph.bidirected),
            map(name, graph.latent),
            map(name, graph.selected),
        ),
        treatments=tuple(map(name, model.treatments)),
        outcome=model.outcome and name(model.outcome),
        adjusted=frozenset(map(name, model.adjusted)),
        marked_outcomes=tuple(map(name, model.marked_outcomes)),
        equations=model.equations.renamed(name),
        positions={name(node): point for node, point in model.positions.items()},
        levels={variable(key): levels for key, levels in model.levels.items()},
        tables={
            variable(key): replace(table, parents=tuple(map(variable, table.parents)))
            for key, table in tables.items()
        },
    )


def with_graph(model: Model, graph: Graph) -> Model:
    """The model on another graph, with every role, position and level that still applies.

    A variable keeps its own table when its parents change; see `with_parents`. In a linear model
    an edge keeps its coefficient, and a new edge gets a seeded one.
    """
    bare = Model(graph)
    levels = {key: value for key, value in model.levels.items() if key in bare.causes}
    leveled = replace(bare, levels=levels)
    tables = {}
    for variable, table in model.tables.items():
        if variable in bare.causes:
            with suppress(LimitError):
                tables[variable] = with_parents(leveled, variable, table)
    equations = model.equations.within(graph)
    if "linear" in model.fitted_as:
        added = set(graph.nodes).difference(model.graph.nodes)
        equations = with_stand_ins(graph, equations, model.seed, added)
    return replace(
        model,
        graph=graph,
        equations=filled(graph, equations, model.seed) if model.is_linear else equations,
        treatments=tuple(name for name in model.treatments if name in graph.index),
        outcome=model.outcome if model.outcome in graph.index else None,
        adjusted=model.adjusted.intersection(graph.nodes),
        positions={name: at for name, at in model.positions.items() if name in graph.index},
        levels=levels,
        tables=tables,
    )


def _rebuilt(
    model: Model,
    nodes: Iterable[str] | None = None,
    directed: Iterable[Edge] | None = None,
    bidirected: Iterable[Edge] | None = None,
) -> Model:
    old = model.graph
    names = set(old.nodes if nodes is None else nodes)
    graph = Graph.of(
        names,
        old.directed if directed is None else directed,
        old.bidirected if bidirected is None else bidirected,
        old.latent & names,
        old.selected & names,
    )
    return model if graph == old else with_graph(model, graph)


def _check_unused(model: Model, name: str) -> None:
    if name in model.graph.index:
        raise InputError(f"There is already a variable named '{name}'.")


def set_coefficients(model: Model, values: Mapping[EdgeKey, float]) -> Model:
    old = model.equations
    changed = [e for e, value in values.items() if old.coefficients.get(e) != value]
    cases = old.cases_without(owners(changed))
    coefficients, made_up = {**old.coefficients, **values}, old.made_up.difference(values)
    return _with(model, replace(old, coefficients=coefficients, cases=cases, made_up=made_up))


def set_noise(model: Model, name: str, variance: float | None, intercept: float = 0.0) -> Model:
    """With no `variance`, the noise is whatever makes the variable's own variance 1."""
    old = model.equations
    rest = old.without([name])
    new = replace(
        rest,
        variances=rest.variances if variance is None else {**rest.variances, name: variance},
        intercepts={**rest.intercepts, name: intercept} if intercept else rest.intercepts,
    )
    return model if new == old else _with(model, replace(new, cases=old.cases_without([name])))


def with_typed_equations(model: Model, typed: Equations) -> Model:
    """Makes the model linear. A number that was not changed is still as fitted, or as made up."""
    model = model.as_kind("linear")
    old = model.equations
    was, now = _numbers(old), _numbers(typed)
    same = {key for key in now if now[key] == was.get(key)}
    changed = (now.keys() | was.keys()) - same
    typed = replace(
        typed,
        cases=old.cases_without(owners(changed)),
        made_up=typed.made_up | old.made_up & same,
        residual_bias=old.residual_bias,
    )
    if model.is_fitted:
        unknown = (key for key in old.made_up if isinstance(key, str))
        typed = with_stand_ins(model.graph, typed, model.seed, unknown)
    return _with(model, typed)


def _numbers(equations: Equations) -> dict[EdgeKey | str, object]:
    variances, intercepts = equations.variances, equations.intercepts
    noises = {
        name: (variances.get(name), intercepts.get(name)) for name in {*variances, *intercepts}
    }
    return dict([*equations.coefficients.items(), *noises.items()])


def with_random_coefficients(model: Model, seed: int) -> Model:
    equations = filled(model.graph, Equations(), seed)
    return replace(model, seed=seed, equations=equations, fitted_as=model.fitted_as - {"linear"})


def _with(model: Model, equations: Equations) -> Model:
    """Refuses to make a possible model impossible. An impossible one may be mended in steps."""
    edited = replace(model, equations=equations)
    if not impossibility(model.graph, model.equations):
        solve(model.graph, equations)
    return edited
