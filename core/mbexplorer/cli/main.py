"""The `mbexplorer` command. Bad input exits with 2 and a message, never a traceback."""

import atexit
import gc
import io
import sys
import warnings
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from typing import NoReturn

import typer

from mbexplorer.api.saving import protecting_inputs
from mbexplorer.cli.output import warn, with_matrix_options
from mbexplorer.errors import InputError

# Each command is a function of its name, in one of this folder's modules.
_MODULES = {
    "app": "serve",
    "examples": "models",
    "convert": "convert",
    "boundaries": "models",
    "adjust": "adjust",
    "implied": "implied",
    "estimate": "estimate",
    "sample": "fit",
    "fit": "fit",
    "trace": "trace",
    "select": "select",
    "learn": "learn",
    "check": "check",
    "findimb": "findimb",
    "sliders": "sliders",
    "reproduce": "reproduce",
    "grade": "grade",
}


def commands(only: str | None = None) -> typer.Typer:
    """Given a command's name, leaves out the others, whose libraries take a second to import."""
    group = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    group.callback(invoke_without_command=True)(default)
    for name in [only] if only in _MODULES else _MODULES:
        group.command()(_command(name))
    return group


def _command(name: str) -> Callable[..., None]:
    command: Callable[..., None] = getattr(import_module(f".{_MODULES[name]}", __package__), name)
    return with_matrix_options(command)


def default(context: typer.Context) -> None:
    """Markov Boundary Explorer. With no command, it serves the app."""
    if context.invoked_subcommand is None:
        _command("app")()


def main() -> None:
    # At exit, a last search for garbage would take a sixth of a short command's time.
    atexit.register(gc.freeze)
    if isinstance(getattr(sys.stdout, "buffer", None), io.FileIO):
        # With PYTHONUNBUFFERED, Python drops the rest of a write that the system takes in part.
        sys.stdout = open(sys.stdout.fileno(), "w", buffering=1, closefd=False)  # noqa: SIM115
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # The same bytes on every system: a Windows console's default cannot write ↔.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")
    with warnings.catch_warnings(), protecting_inputs():
        warnings.simplefilter("default", UserWarning)  # PYTHONWARNINGS must not hide a note.
        warnings.showwarning = lambda message, *_: warn(str(message))
        try:
            try:
                commands(next(iter(sys.argv[1:]), "app"))(prog_name="mbexplorer")
            finally:
                sys.stdout.flush()  # A short output meets a full disk only now.
        except InputError as error:
            _fail(str(error))
        except OSError as error:
            # Closing drops what is unwritten. Python would try again at exit, and complain.
            with suppress(OSError):
                sys.stdout.close()
            if isinstance(error, BrokenPipeError):  # The reader, such as `head`, has had enough.
                sys.exit(1)
            subject = f"{error.filename}: " if error.filename else "The output is incomplete: "
            _fail(f"{subject}{error.strerror or error}.")


def _fail(message: str) -> NoReturn:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(2)
