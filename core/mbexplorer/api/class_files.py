"""Reading and writing a class of graphs: a CPDAG or a PAG."""

import os
from pathlib import Path

from mbexplorer.api.classes import EquivalenceClass, class_in
from mbexplorer.errors import InputError
from mbexplorer.io.files import read_file, write_file
from mbexplorer.io.models.catalog import written_formats
from mbexplorer.io.models.classes import ClassFile
from mbexplorer.io.models.format import Causes, Coding, reading_with
from mbexplorer.io.models.objects import from_object
from mbexplorer.io.models.reading import class_from_bytes
from mbexplorer.render.picture_formats import PICTURE_FORMATS

_BY_EXTENSION = {".txt": "tetrad"} | {
    f".{f.extension}": name for name, f in PICTURE_FORMATS.items()
}


def load_class(
    source: object, *, causes: Causes | None = None, coding: Coding | None = None
) -> EquivalenceClass:
    """Get a CPDAG or a PAG from a file or from another library.

    Whatever a reader passes over or has to assume is reported as a warning.

    Parameters
    ----------
    source : str, path, or an object of causal-learn or pgmpy
        A file that dagitty, Tetrad, causal-learn, pcalg or bnlearn wrote, or what causal-learn's
        `pc`, `fci` or `ges` returned, or pgmpy's `PDAG`, or a matrix as an array or a DataFrame.
        For a model's own class, use `equivalence_class`.
    causes, coding : str, optional
        How an adjacency matrix is read, as for `load_model`.

    Returns
    -------
    EquivalenceClass

    Raises
    ------
    InputError
        If the source cannot be used. The message names the file, the line and the cause.

    Examples
    --------
    >>> import pathlib, tempfile, mbexplorer
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "found.txt")
    ...     _ = path.write_text("pag { A @-> C; B @-> C; C -> D }")
    ...     mbexplorer.load_class(path)
    <PAG: A o→ C, B o→ C, C → D>
    """
    if isinstance(source := getattr(source, "equivalence_class", source), EquivalenceClass):
        return source
    with reading_with(causes, coding):
        if isinstance(source, str | os.PathLike):
            read = class_from_bytes(read_file(Path(source)), os.fspath(source))
        else:
            read = from_object(source).class_file()
    return class_in(read, stacklevel=3)


def class_formats() -> list[str]:
    texts = (name for name, form in written_formats().items() if form.write_class)
    return [*texts, *PICTURE_FORMATS]


def write_class(found: object, to: str = "dagitty") -> str:
    """Write a CPDAG or a PAG, or its picture, as text.

    Parameters
    ----------
    found : EquivalenceClass, or anything that `load_class` takes
        It is written as it is now, with the edges that were settled.
    to : str, default "dagitty"
        "dagitty" or "tetrad" for the class, and "svg", "tikz" or "html" for its picture.

    Returns
    -------
    str

    Examples
    --------
    >>> import mbexplorer
    >>> print(mbexplorer.write_class(mbexplorer.equivalence_class("bow"), "tetrad"), end="")
    Graph Nodes:
    X;Y
    <BLANKLINE>
    Graph Edges:
    1. X o-o Y
    """
    found = load_class(found)
    if to in PICTURE_FORMATS:
        return PICTURE_FORMATS[to].write(found.picture())
    if (form := written_formats().get(to)) and form.write_class:
        return form.write_class(ClassFile(found.graph, found.like))
    raise InputError(
        f"A class of graphs cannot be written as '{to}'. Choose from {', '.join(class_formats())}."
    )


def save_class(found: object, path: Path) -> None:
    """As Tetrad text for `.txt`, as a picture for its extension, and otherwise as dagitty."""
    write_file(path, write_class(found, _BY_EXTENSION.get(path.suffix.lower(), "dagitty")))
