"""Opening, saving and exporting a project."""

from mbexplorer.errors import InputError
from mbexplorer.io.models.catalog import readable_titles, written_formats
from mbexplorer.io.models.classes import ClassFile, ClassNotModelError
from mbexplorer.io.models.format import Causes, Coding, reading_with
from mbexplorer.io.models.matrix import AmbiguousMatrixError
from mbexplorer.io.models.reading import project_from_bytes
from mbexplorer.io.project import Json, Project, write_project
from mbexplorer.model.model import Model
from mbexplorer.model.provenance import require_fitted
from mbexplorer.render.highlights import default_highlights
from mbexplorer.render.picture import draw
from mbexplorer.render.picture_formats import PICTURE_FORMATS

__all__ = [
    "AmbiguousMatrixError",
    "Causes",
    "ClassFile",
    "ClassNotModelError",
    "Coding",
    "Json",
    "Project",
    "format_names",
    "losses",
    "open_project",
    "readable_titles",
    "reading_with",
    "write",
    "written_formats",
]


def open_project(content: bytes, filename: str | None = None) -> Project:
    """A saved project, or a model in any format that is read.

    Raises `AmbiguousMatrixError` until `reading_with` answers its question, and
    `ClassNotModelError` for a CPDAG or a PAG.
    """
    return project_from_bytes(content, filename)


def format_names() -> tuple[str, ...]:
    return ("json", *written_formats(), *PICTURE_FORMATS)


def write(project: Project, form: str = "json") -> str:
    """The saved project, its model for another tool, or a picture of its boundaries."""
    model = project.model
    if form == "json":
        return write_project(project)
    if (entry := written_formats().get(form)) and entry.write:
        if "tables" in entry.holds:
            model = model.as_kind("categorical")
            require_fitted(model, what=f"A file in {entry.title}")
        return entry.write(model)
    if form in PICTURE_FORMATS:
        return PICTURE_FORMATS[form].write(draw(project.drawn(), default_highlights(model)))
    choices = ", ".join(format_names())
    raise InputError(f"There is no format named '{form}' to write. Choose from {choices}.")


def losses(model: Model, form: str) -> list[str]:
    """Sentences on what the model has and the format cannot hold."""
    entry = written_formats().get(form) or PICTURE_FORMATS.get(form)
    return entry.losses(model) if entry else []
