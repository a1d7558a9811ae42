"""The options of every command that reads a table."""

from collections.abc import Callable, Iterator
from functools import wraps
from inspect import signature
from shlex import quote
from typing import Annotated, Any

import typer

from mbexplorer.api.column_plans import (
    LikelyCodeError,
    ManyLevelsError,
    MissingValuesError,
    UnmatchedLevelsError,
    UnmatchedNodeError,
)
from mbexplorer.api.tables import (
    Bins,
    DecimalSeparatorError,
    NoHeaderError,
    OddRowsError,
    SheetError,
    TableOptions,
    read_cuts,
)
from mbexplorer.cli.output import with_parameters
from mbexplorer.errors import InputError

Texts = list[str] | None

_REMEDIES: dict[type[InputError], str] = {
    NoHeaderError: "--no-header",
    UnmatchedLevelsError: "--recode",
    DecimalSeparatorError: "--decimal point or --decimal comma",
    OddRowsError: "--odd-rows skip or --odd-rows keep",
    SheetError: "--sheet",
}


def repeated(metavar: str, help: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(metavar=metavar, help=f"{help}; repeatable.")
    return option


def _options(
    leave_out: Annotated[Texts, repeated("NAME", "A column not to use")] = None,
    numeric: Annotated[Texts, repeated("NAME", "A column of measurements")] = None,
    categorical: Annotated[Texts, repeated("NAME", "A column whose values are levels")] = None,
    bins: Annotated[Texts, repeated("NAME=N", "Cut a column into N equally full bins")] = None,
    cuts: Annotated[Texts, repeated("NAME=A,B", "Cut a column at these points")] = None,
    missing: Annotated[Texts, repeated("TEXT", "A text that means a missing value")] = None,
    keep_level: Annotated[
        Texts, repeated("NAME=TEXT", "A text, such as NA, that is a real level of this column")
    ] = None,
    recode: Annotated[
        Texts, repeated("NAME:OLD=NEW", "Rename or merge a level, or give a cell a number")
    ] = None,
    rename: Annotated[
        Texts, repeated("OLD=NEW", "Rename a column, to match another table's or a variable")
    ] = None,
    drop_missing: Annotated[
        bool, typer.Option("--drop-missing", help="Leave out rows with missing values.")
    ] = False,
    keep_missing: Annotated[
        bool, typer.Option("--keep-missing", help="Make a covariate's missing values a level.")
    ] = False,
    keep_missing_in: Annotated[
        Texts, repeated("NAME", "Make this one covariate's missing values a level")
    ] = None,
    sheet: Annotated[
        Texts, repeated("NAME", "The workbook's sheet, or each table's in turn")
    ] = None,
    no_header: Annotated[
        bool, typer.Option("--no-header", help="The first row is data, so number the columns.")
    ] = False,
    decimal: Annotated[
        Texts, repeated("point|comma", "The decimal separator, if 1,234 is unclear; per table")
    ] = None,
    odd_rows: Annotated[
        Texts, repeated("skip|keep", "What to do with rows that may be units or totals; per table")
    ] = None,
) -> TableOptions:
    kept: dict[str, list[str]] = {}
    for name, text in _pairs(keep_level, "--keep-level", "region=NA"):
        kept.setdefault(name, []).append(text)
    recoded: dict[str, dict[object, object]] = {}
    for cell, new in _pairs(recode, "--recode", "smoker:Y=yes"):
        name, _, old = cell.rpartition(":")
        if not name:
            raise InputError(f"Write --recode as in smoker:Y=yes, not '{cell}={new}'.")
        recoded.setdefault(name, {})[old] = new
    return TableOptions(
        leave_out=leave_out or (),
        bins=dict(_binning(bins, cuts)),
        drop_missing=drop_missing,
        keep_missing=keep_missing or keep_missing_in or False,
        numeric=numeric or (),
        categorical=categorical or (),
        missing=missing or (),
        keep_level=kept,
        recode=recoded,
        rename=dict(_pairs(rename, "--rename", "Allocation=arm")),
        sheet=sheet,
        header=not no_header,
        decimal=decimal,
        odd_rows=odd_rows,
    )


def _pairs(given: Texts, option: str, example: str) -> Iterator[tuple[str, str]]:
    for text in given or ():
        name, _, value = text.rpartition("=")
        if not name:
            raise InputError(f"Write {option} as in {example}, not '{text}'.")
        yield name, value


def _binning(counts: Texts, cuts: Texts) -> Iterator[tuple[str, Bins]]:
    for name, count in _pairs(counts, "--bins", "age=3"):
        if not count.strip().isdecimal() or len(count) > 9:
            raise InputError(f"Write --bins as in age=3, not '{name}={count}'.")
        yield name, int(count)
    for name, points in _pairs(cuts, "--cuts", "age=40,65"):
        yield name, read_cuts(points, commas_separate=True)


def reads_tables(command: Callable[..., None]) -> Callable[..., None]:
    """Gives a command the table options, which arrive together as its parameter `table`."""
    shared = signature(_options).parameters

    @wraps(command)
    def run(**arguments: Any) -> None:
        table = _options(**{name: arguments.pop(name) for name in shared})
        try:
            command(table=table, **arguments)
        except InputError as error:
            if not (remedies := _remedies(error, table, "source" not in arguments)):
                raise
            raise InputError(f"{error} See {remedies}.") from None

    own = signature(command)
    parameters = [p for p in (*own.parameters.values(), *shared.values()) if p.name != "table"]
    return with_parameters(run, parameters)


def _remedies(error: InputError, table: TableOptions, may_leave_out: bool) -> str:
    """A model's variables cannot be left out."""
    if isinstance(error, ManyLevelsError):
        return "--leave-out, --numeric, --bins or --cuts" if error.numeric else "--leave-out"
    if isinstance(error, UnmatchedNodeError):
        return f"--rename {quote(f'COLUMN={error.node}')}, if another column holds it"
    if isinstance(error, MissingValuesError):
        costly = " ".join(f"--leave-out {quote(name)}" for name in error.costly if may_leave_out)
        cells = "--keep-level and --recode for a cell that is not missing" * error.has_texts
        return ", or ".join(filter(None, [costly, _missing_options(error, table), cells]))
    if isinstance(error, LikelyCodeError):
        first = error.found[:6]
        missing = " ".join(dict.fromkeys(f"--missing {each.code}" for each in error.found))
        kept = " ".join(f"--keep-level {quote(f'{each.column}={each.code}')}" for each in first)
        recoded = [f"--recode {quote(f'{c.column}:{c.code}=')}NUMBER" for c in first if c.label]
        return ", or ".join([missing, kept, *recoded[:1]])
    return _REMEDIES.get(type(error), "")


def _missing_options(error: MissingValuesError, table: TableOptions) -> str:
    leading = {"treatment", "exposure", "outcome"}
    if leading.isdisjoint(error.roles):
        return "--drop-missing and --keep-missing"
    if table.keep_missing:
        return "--drop-missing, which is needed too: --keep-missing covers no treatment or outcome"
    both = ", with --keep-missing to keep the rows that lack only a covariate"
    return "--drop-missing" + both * (not leading.issuperset(error.roles))
