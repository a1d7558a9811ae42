"""The commands that need only a model."""

from collections.abc import Sequence
from typing import Annotated

import typer

from mbexplorer.api import graphs, models
from mbexplorer.catalog.examples import descriptions
from mbexplorer.catalog.gallery import search_gallery
from mbexplorer.catalog.library import matches, missing_library, search_library
from mbexplorer.cli.output import (
    JsonFlag,
    ModelArgument,
    print_json,
    print_table,
    warn,
)
from mbexplorer.explain.boundaries import idle_clause
from mbexplorer.wording import listing, located, name_text, set_text

TreatmentsOption = Annotated[
    list[str] | None,
    typer.Option(metavar="NAME", help="By default, the model's. Repeat it to set several at once."),
]


def roles_text(treatments: Sequence[str], outcome: str) -> str:
    names = listing(treatments, len(treatments))
    return f"Treatment{'s' * (len(treatments) > 1)} {names}, outcome {outcome}"


def examples(
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]...", help="List only what has all these.")
    ] = None,
    as_json: JsonFlag = False,
) -> None:
    """List the examples, the gallery, and the library of published networks and DAGs."""
    search = " ".join(words or ())
    own = [(name, text) for name, text in descriptions().items() if matches(search, name, text)]
    keys = ("name", "kind", "nodes", "edges", "topic", "source")
    published = [{key: getattr(entry, key) for key in keys} for entry in search_library(search)]
    if published and (missing := missing_library()):
        warn(missing)
    entries = search_gallery(search)
    if as_json:
        listed = [{"name": name, "description": text} for name, text in own]
        keys = ("name", "title", "point", "story", "numbers", "credit")
        told = [{key: getattr(entry, key) for key in keys} for entry in entries]
        return print_json({"examples": listed, "gallery": told, "library": published})
    tables: dict[tuple[str, ...], Sequence[Sequence[object]]] = {
        ("Name", "Description"): own,
        ("Gallery", "Point"): [(entry.name, entry.point) for entry in entries],
        ("Library", "Kind", "Nodes", "Edges", "Topic", "Source"): [
            [*entry.values()] for entry in published
        ],
    }
    for number, header in enumerate(header for header, rows in tables.items() if rows):
        print(end="\n" if number else "")
        print_table(header, tables[header])
    if not any(tables.values()):
        warn(f"No example matches '{search}'.")
    return None


def boundaries(
    source: ModelArgument,
    treatment: TreatmentsOption = None,
    outcome: Annotated[str | None, typer.Option(help="By default, the model's.")] = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the observational, interventional and causal Markov boundaries."""
    model = models.load_model(source)
    with located(source):
        found = graphs.boundaries(model, treatment, outcome)
        question = graphs.analyze_boundaries(model, treatment, outcome).boundaries
        if idle := idle_clause(question):
            them = "it" if len(question.idle_treatments) == 1 else "them"
            warn(f"{idle}. Every set still lists {them}.")
        if found.selection_note:
            warn(found.selection_note)
        (_print_boundaries_json if as_json else _print_boundaries)(found)
        # Raises if the CMBs were not searched, so no script takes the answer for a whole one.
        len(found.cmbs)


def _print_boundaries_json(found: graphs.BoundaryReport) -> None:
    cmbs = None
    if found.cmbs_searched:
        cmbs = [{"set": c.set, "backdoor": c.backdoor, "formula": c.formula} for c in found.cmbs]
    print_json(vars(found) | {"cmbs": cmbs})


def _print_boundaries(found: graphs.BoundaryReport) -> None:
    cmbs = [["not searched", "", ""]]
    if found.cmbs_searched:
        cmbs = [[set_text(c.set), "yes" if c.backdoor else "no", c.formula] for c in found.cmbs]
    rows = [["OMB", set_text(found.omb), "", ""], ["IMB", set_text(found.imb), "", ""]]
    absent = "none found" if found.selection_note else "none exists"
    rows += [["CMB", *cells] for cells in cmbs or [[absent, "", ""]]]
    print(f"{roles_text(found.treatments, found.outcome)}\n")
    print_table(["Boundary", "Set", "Backdoor", "Formula"], rows)
    if later := found.post_treatment:
        print(f"\nPost-treatment, so in no set: {listing(map(name_text, later), len(later))}")
