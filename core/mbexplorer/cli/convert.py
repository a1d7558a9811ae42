"""`mbexplorer convert`: a model, or a class of graphs, in another format."""

from dataclasses import replace
from typing import Annotated

import typer

from mbexplorer.api import models
from mbexplorer.api.class_files import write_class
from mbexplorer.api.classes import class_in
from mbexplorer.api.projects import (
    ClassNotModelError,
    Project,
    format_names,
    losses,
    readable_titles,
    write,
)
from mbexplorer.cli.output import (
    JsonFlag,
    OutOption,
    json_line,
    print_file,
    warn,
)
from mbexplorer.errors import InputError
from mbexplorer.model.model import Kind


def convert(
    source: Annotated[
        str,
        typer.Argument(
            metavar="MODEL",
            help=f"An example's name, a saved project, or a file of {readable_titles()}.",
        ),
    ],
    to: Annotated[str, typer.Option(metavar="|".join(format_names()), help="The format.")] = "json",
    kind: Annotated[
        Kind | None, typer.Option(help="Make it this kind. Numbers that it lacks are random.")
    ] = None,
    out: OutOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Print the model or class of graphs, or its picture, in another format."""
    try:
        project = models.load_project(source)
    except ClassNotModelError as error:
        if kind:
            raise InputError(
                f"{source}: A class of graphs has no numbers, so it has no kind. Leave out --kind."
            ) from None
        text = write_class(class_in(error.found) if error.found else source, to)
    else:
        text = _converted(project, to, kind)
    if as_json and to != "json":
        text = json_line({"format": to, "text": text})
    print_file(text, out)


def _converted(project: Project, to: str, kind: Kind | None) -> str:
    if kind and kind != project.model.kind:
        project = replace(project, model=project.model.as_kind(kind))
        warn(f"The {kind} model has the same graph. Its numbers do not follow from the old ones.")
    text = write(project, to)
    for loss in losses(project.model, to):
        warn(loss)
    return text
