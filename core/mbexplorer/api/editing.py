"""Editing a model, as the canvas, the forms, the text box and the Model page do.

An edit returns a new model, or raises InputError and so leaves the old one as it was.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from mbexplorer.errors import InputError
from mbexplorer.explain.edits import describe_retyping
from mbexplorer.graph.mixed import Graph, edge_key
from mbexplorer.graph.renaming import is_another_graph, is_small_edit, renamed_nodes
from mbexplorer.io.models import dagitty
from mbexplorer.io.models.matrix import AmbiguousMatrixError
from mbexplorer.io.models.network import NetworkDraft
from mbexplorer.io.models.reading import read_draft
from mbexplorer.model import edits, probability_edits
from mbexplorer.model.edits import (
    NODE_ROLES,
    set_coefficients,
    set_noise,
    with_random_coefficients,
    with_typed_equations,
)
from mbexplorer.model.linear.equations import read_coefficient, read_number
from mbexplorer.model.model import MAX_SEED, Model
from mbexplorer.model.provenance import graph_alone, shown_equations
from mbexplorer.model.random_models import random_model
from mbexplorer.model.sensitivity import with_values

__all__ = [
    "NODE_ROLES",
    "AmbiguousMatrixError",
    "Edit",
    "TypedModel",
    "edited",
    "graph_only",
    "model_text",
    "random_replacement",
    "renamed_nodes",
    "typed_model",
]

# One edit, named by its "op". The canvas (assets/components/editor) sends these as JSON.
Edit = Mapping[str, Any]


def edited(model: Model, edit: Edit) -> Model:
    for apply in (_edit_graph, _edit_equations, _edit_tables):
        if (result := apply(model, edit)) is not None:
            return result
    raise InputError("That is not an edit of the graph.")


def _edit_graph(model: Model, edit: Edit) -> Model | None:
    match edit:
        case {"op": "add", "name": name, "at": [x, y]}:
            return edits.add_node(model, name, (x, y))
        case {"op": "add", "name": name}:
            return edits.add_node(model, name)
        case {"op": "move", "name": name, "at": [x, y]}:
            return edits.move_nodes(model, {name: (x, y)})
        case {"op": "rename", "name": name, "to": new}:
            return edits.rename_node(model, name, new)
        case {"op": "remove", "name": name}:
            return edits.remove_node(model, name)
        case {"op": "join", "start": a, "end": b, "bidirected": bidirected}:
            return edits.add_edge(model, a, b, bidirected)
        case {"op": "unjoin", "start": a, "end": b, "bidirected": bidirected}:
            if (parted := edits.remove_edge(model, a, b, bidirected)) is model:
                raise InputError("That edge stands for latent nodes. Show them to edit it.")
            return parted
        case {"op": "role", "role": role, "name": name}:
            return edits.toggle_role(model, role, name)
        case {"op": "vary", "parameters": parameters, "values": values}:
            return with_values(model, parameters, values)
        case {"op": "treatments", "names": names}:
            return edits.set_treatments(model, names)
        case {"op": "assign", "role": role, "name": name}:
            return edits.set_role(model, role, name)
    return None


def _edit_equations(model: Model, edit: Edit) -> Model | None:
    """Numbers come as the user typed them."""
    match edit:
        case {"op": "weigh", "start": a, "end": b, "bidirected": bidirected, "text": text}:
            edge = edge_key(a, b, bidirected)
            return set_coefficients(model, {edge: read_coefficient(edge, text)})
        case {"op": "variance", "name": name, "text": text}:
            variance = read_number(text, "The noise variance") if text.strip() else None
            return set_noise(
                model, name, variance, shown_equations(model).intercepts.get(name, 0.0)
            )
        case {"op": "intercept", "name": name, "text": text}:
            intercept = read_number(text.strip() or 0, "The intercept")
            return set_noise(model, name, model.equations.variances.get(name), intercept)
        case {"op": "random coefficients"}:
            return with_random_coefficients(model, (model.seed + 1) % MAX_SEED)
    return None


def _edit_tables(model: Model, edit: Edit) -> Model | None:
    match edit:
        case {"op": "levels", "variable": variable, "levels": levels}:
            return probability_edits.set_levels(model, variable, levels)
        case {"op": "rows", "variable": variable, "rows": rows}:
            return probability_edits.set_rows(model, variable, rows)
        case {"op": "and" | "or" as gate, "variable": variable, "alpha": alpha, "leak": leak}:
            return probability_edits.set_gate(model, variable, gate, alpha, leak)
        case {"op": "random table", "variable": variable}:
            return probability_edits.make_random(model, [variable])
        case {"op": "seed", "seed": seed}:
            return replace(model, seed=seed)
        case {"op": "strength", "strength": strength}:
            return replace(model, strength=strength)
        case {"op": "random tables"}:
            return graph_alone(model) if model.is_fitted else replace(model, tables={})
    return None


def graph_only(model: Model, graph: Graph) -> Model:
    """The model's roles and positions on another graph, such as its projection, for drawing."""
    return edits.with_graph(replace(model, levels={}, tables={}, kind="categorical"), graph)


def random_replacement(model: Model, size: int, density: float, latents: int, seed: int) -> Model:
    """A new model of the same kind, with a random graph and random numbers."""
    return random_model(size, density, latents, seed).as_kind(model.kind)


def model_text(model: Model) -> str:
    """The model as it stands in the text box, in dagitty's syntax."""
    if not model.is_fitted:
        # A tag that a coefficient is made up would stay when the user types another.
        model = replace(model, equations=replace(model.equations, made_up=frozenset()))
    bare = replace(model, positions={}, adjusted=frozenset(), marked_outcomes=())
    return dagitty.write_dagitty(bare, with_fit=False)


@dataclass(frozen=True)
class TypedModel:
    """What the text box's text does to a model.

    `notes` are the reader's, and `note` says what became of the old names and tables. A text that
    `is_another` model is no edit of the old one. `adjusted` is the set that the text adjusts for.
    An edit that `is_small` loses so little that it may take the old model's place.
    """

    model: Model
    notes: tuple[str, ...]
    is_another: bool = False
    note: str = ""
    is_small: bool = False
    needs_refit: bool = False
    adjusted: frozenset[str] = frozenset()


def typed_model(model: Model, text: str) -> TypedModel:
    """Raises AmbiguousMatrixError for an adjacency matrix that could be read either way."""
    draft = read_draft(text, otherwise=dagitty.FORMAT)
    if isinstance(draft, NetworkDraft) or is_another_graph(model.graph.nodes, draft.nodes):
        project = draft.project()
        return TypedModel(project.model, project.notes, is_another=True)
    draft.keep_coefficients(model.equations)
    project = draft.project()
    typed, renamed = project.model, model
    names = renamed_nodes(model.graph, typed.graph)
    for old, new in names.items():
        renamed = edits.rename_node(renamed, old, new)
    result = edits.with_graph(renamed, typed.graph)
    note = describe_retyping(names, renamed, result)
    if typed.is_linear:
        result, note = with_typed_equations(result, typed.equations), ""
    moved = not typed.positions.items() <= result.positions.items()
    positions = {**result.positions, **typed.positions}
    return TypedModel(
        replace(result, treatments=typed.treatments, outcome=typed.outcome, positions=positions),
        project.notes,
        note=note,
        is_small=is_small_edit(model.graph, typed.graph) and _keeps_fit(model, result),
        needs_refit=moved or len(positions) < len(typed.graph.nodes),
        adjusted=typed.adjusted,
    )


def _keeps_fit(before: Model, after: Model) -> bool:
    """Fitted numbers cannot be had again without the table that they were fitted to."""
    if not before.fitted_as:
        return True
    old, new = shown_equations(before), shown_equations(after)
    return (
        all(after.tables.get(variable) == table for variable, table in before.tables.items())
        and old.coefficients.items() <= new.coefficients.items()
        and old.variances.items() <= new.variances.items()
    )
