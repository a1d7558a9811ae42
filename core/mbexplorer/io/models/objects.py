"""Models from other libraries' objects, and from pgmpy's JSON. None of them is imported."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import unknown_name
from mbexplorer.io.models import matrix
from mbexplorer.io.models.draft import ModelDraft, is_true
from mbexplorer.io.models.network import NetworkDraft
from mbexplorer.io.project import Json, expect

_PGMPY_ROLES = {"exposures": "exposure", "outcomes": "outcome", "latents": "latent"}
_TABLE_KEYS = ("levels", "parents", "probabilities")
_LABEL_KEYS = ("name", "label")


def from_networkx(graph: Any) -> ModelDraft:
    """Nodes may have attributes such as a true `latent`, and edges a true `bidirected`.

    Tables and coefficients are read as `Model.to_networkx` stores them.
    """
    draft = NetworkDraft()
    _add_graph(graph, draft)
    nodes = {str(node): held for node, held in graph.nodes(data=True)}
    for name, held in nodes.items():
        if isinstance(held.get("levels"), list | tuple):
            draft.set_levels(name, map(str, held["levels"]))
    for name, held in nodes.items():
        if all(key in held for key in _TABLE_KEYS):
            parents = [str(parent) for parent in held["parents"]]
            _check_parents(name, parents, draft)
            shape = draft.begin_table(name, parents)
            try:
                draft.set_table(
                    name, parents, np.array(held["probabilities"], float).reshape(shape)
                )
            except (TypeError, ValueError):
                raise InputError(f"The probabilities of '{name}' need the shape {shape}.") from None
    return draft


def from_pgmpy(model: Any) -> ModelDraft:
    """A DAG, an ADMG, or a discrete or linear Gaussian Bayesian network."""
    draft = NetworkDraft()
    _add_graph(model, draft)
    cpds = getattr(model, "cpds", [])
    if cpds and all(hasattr(cpd, "std") for cpd in cpds):
        for cpd in cpds:
            name, *parents = map(str, cpd.variables)
            _check_parents(name, parents, draft)
            draft.annotate(name, {"eps": cpd.std**2, "intercept": cpd.beta[0]})
            for parent, beta in zip(parents, cpd.beta[1:], strict=True):
                draft.weigh(parent, name, False, beta)
        draft.is_linear = True
        return draft
    for cpd in cpds:
        if not hasattr(cpd, "state_names"):
            raise InputError(f"'{cpd.variable}' is neither discrete nor linear with normal noise.")
        draft.set_levels(str(cpd.variable), map(str, cpd.state_names[cpd.variable]))
    for cpd in cpds:
        _add_table(cpd, draft)
    return draft


def from_object(source: Any) -> ModelDraft:
    """A graph of networkx, pgmpy or causal-learn, the result of a search, or a matrix."""
    match source:
        case (graph, [*_]) if hasattr(graph, "get_node_names"):
            draft = from_causal_learn(graph)
            draft.open_edges.kind = "pag"  # FCI's result is one, even if it has no circle.
            return draft
        case {"G": graph} if hasattr(graph, "get_node_names"):  # GES's
            source = graph
    packages = {base.__module__.partition(".")[0] for base in type(source).__mro__}
    if "pgmpy" in packages:
        return from_pgmpy(source)
    if "networkx" in packages:
        return from_networkx(source)
    match getattr(source, "shape", None):
        case (rows, columns) if rows == columns > 0 and isinstance(source, np.ndarray):
            return matrix.FORMAT.read(str(source.tolist()))
        case (rows, columns) if rows == columns > 0 and "pandas" in packages:
            return matrix.FORMAT.read(source.to_csv(index={*source.index} == {*source.columns}))
    if not hasattr(graph := getattr(source, "G", source), "get_node_names"):
        raise InputError(f"A model cannot be made from a {type(source).__name__}.")
    return from_causal_learn(graph)


def from_causal_learn(graph: Any) -> ModelDraft:
    draft, names = ModelDraft(), [str(name) for name in graph.get_node_names()]
    for name in names:
        draft.declare(name)
    matrix.add_marked_edges(np.asarray(graph.graph), names, "causal-learn", {}, draft)
    return draft


def from_graph_file(graph: Any, *, labels_are_names: bool | None = None) -> ModelDraft:
    """From a graph that networkx has read, whose nodes may have their names as attributes."""
    draft, labels = NetworkDraft(), {}
    for node, held in graph.nodes(data=True):
        if key := next((key for key in _LABEL_KEYS if key in held), None):
            labels[str(node)] = str(held.pop(key))
        if str(held.get("id")) in (str(node), labels.get(str(node))):
            held.pop("id", None)
        draft.pass_over("node attributes", (key for key in _TABLE_KEYS if key in held))
    _add_graph(graph, draft)
    draft.label(labels, as_names=labels_are_names)
    return draft


def _add_graph(graph: Any, draft: NetworkDraft) -> None:
    if not hasattr(graph, "is_directed"):
        raise InputError(f"Expected a networkx or pgmpy graph, not a {type(graph).__name__}.")
    if not graph.is_directed():
        raise InputError("This graph is undirected. A causal graph needs → and ↔ edges.")
    for node, attributes in graph.nodes(data=True):
        draft.declare(str(node))
        held = {str(k): v for k, v in attributes.items() if v is not None and k not in _TABLE_KEYS}
        roles = held.pop("roles", ())
        roles = roles if isinstance(roles, set | list | tuple) else [roles]
        if is_true(held.pop("hidden_cause", False)):
            draft.hide(str(node))
        draft.describe(str(node), held | {_PGMPY_ROLES.get(str(r), str(r)): True for r in roles})
    for a, b, attributes in graph.edges(data=True):
        add_edge(str(a), str(b), attributes, draft)
    if hasattr(graph, "undirected_edges"):  # pgmpy's PDAG holds each of them both ways
        draft.merge_opposite_edges()


def add_edge(a: str, b: str, attributes: Mapping[Any, Any], draft: ModelDraft) -> None:
    """An edge with networkx's attributes."""
    held = {str(key): value for key, value in attributes.items() if value is not None}
    kind, direction = str(held.get("type")), str(held.pop("dir", "forward"))
    if kind == "undirected" or direction == "none":
        draft.marked_edge(a, "--", b)
        return
    if kind in ("directed", "bidirected"):
        del held["type"]
    flagged = is_true(held.pop("bidirected", False))
    cause, effect = (b, a) if direction == "back" else (a, b)
    is_arc = flagged or kind == "bidirected" or direction == "both"
    draft.edge(cause, effect, bidirected=is_arc)
    if (beta := str(held.pop("beta", ""))).lower() not in ("", "nan", "na"):
        draft.weigh(cause, effect, is_arc, beta)
    draft.pass_over("edge attributes", (key for key in held if key != "id"))


def _check_parents(name: str, parents: list[str], draft: ModelDraft) -> None:
    if {a for a, b in draft.directed if b == name} != set(parents):
        raise InputError(f"The table of '{name}' does not match its parents in the graph.")


def _add_table(cpd: Any, draft: NetworkDraft) -> None:
    name, *parents = map(str, cpd.variables)
    _check_parents(name, parents, draft)
    values = np.array(cpd.values, dtype=float)
    for axis, (variable, parent) in enumerate(zip(cpd.variables[1:], parents, strict=True), 1):
        levels = [str(level) for level in cpd.state_names[variable]]
        if parent not in draft.levels:
            draft.set_levels(parent, levels)
        if sorted(levels) != sorted(draft.levels[parent]):
            raise InputError(f"The table of '{name}' gives '{parent}' other levels than its own.")
        values = values.take([levels.index(level) for level in draft.levels[parent]], axis)
    draft.begin_table(name, parents)
    draft.set_table(name, parents, np.moveaxis(values, 0, -1))


def is_gaussian_network(saved: Json) -> bool:
    return "cpds" in saved and "version" not in saved


def read_gaussian_network(saved: Json) -> ModelDraft:
    draft, cpds = ModelDraft(), expect(saved["cpds"], dict, "'cpds'")
    draft.is_linear = True
    for name in expect(saved.get("nodes", [*cpds]), list, "'nodes'"):
        draft.declare(expect(name, str, "Each of 'nodes'"))
        if name not in cpds:
            raise InputError(f"'{name}' has no entry in 'cpds'.")
    for name, cpd in cpds.items():
        what = f"The entry of '{name}' in 'cpds'"
        terms = expect(
            expect(cpd, dict, what).get("coefficients"), dict, f"The coefficients of '{name}'"
        )
        intercept = _only(terms.pop("(Intercept)", 0))
        if strangers := {name, *terms} - draft.nodes.keys():
            raise unknown_name(min(strangers), draft.nodes, "listed node")
        draft.annotate(name, {"eps": _only(cpd.get("variance")), "intercept": intercept})
        for parent, beta in terms.items():
            draft.edge(parent, name)
            draft.weigh(parent, name, False, _only(beta))
    return draft


def _only(value: Any) -> Any:
    """R writes a number as a list of one."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value
