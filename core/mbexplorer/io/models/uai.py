"""Bayesian networks in the format of the UAI inference competitions.

pgmpy's reader is not used: it takes the numbers of a table in another order than the format's.
"""

import re
from math import prod

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.io.models.format import ModelFormat
from mbexplorer.io.models.network import NetworkDraft, first_parent_fastest, read_numbers
from mbexplorer.io.models.text import Scanner, at_line
from mbexplorer.model.tables import SUM_TOLERANCE
from mbexplorer.wording import unix_lines

_START = re.compile(r"BAYES\b(?=\s++[\d#]|\s*+\Z)")
_COUNT = re.compile(r"\d{1,9}(?!\S)")
_GAP = r"(?:\s++|#[^\n]*+)*+"
# aGrUM ends the line of each scope with the variable's name.
_NAMED_COUNT = re.compile(r"(\d{1,9})(?!\S)(?:[ \t]++# ([^\n]++))?")


def _read(text: str) -> NetworkDraft:
    scanner, draft = Scanner(unix_lines(text), comment=r"#[^\n]*+"), NetworkDraft()
    try:
        scanner.expect(_START, "'BAYES'")
        names = _read_variables(scanner, draft)
        if _count(scanner, "the number of tables") != len(names):
            raise InputError("A Bayesian network needs one table for each variable.")
        families, labels = _read_scopes(names, scanner, draft)
        tables = [_read_table(name, prod(shape), scanner) for name, _, shape in families]
        if not scanner.done:
            scanner.expect(re.compile(r"\Z"), "the end of the file")
    except InputError:
        with at_line(scanner.line):
            raise
    shapes = [shape for *_, shape in families]
    is_named = len(labels) == len(names)
    ordered = _in_our_order(tables, shapes, is_named, draft)
    for (name, parents, _), values in zip(families, ordered, strict=True):
        draft.set_table(name, parents, values)
    if is_named:
        draft.label(labels, as_names=True)
    else:
        draft.notes.append("A UAI file has no names, so the variables are var_0, var_1 and so on.")
    return draft


def _count(scanner: Scanner, what: str) -> int:
    return int(scanner.expect(_COUNT, what)[0])


def _read_variables(scanner: Scanner, draft: NetworkDraft) -> list[str]:
    count = _count(scanner, "the number of variables")
    limits.check_limit(count, limits.NODES, "nodes in a graph")
    names = [f"var_{i}" for i in range(count)]
    for name in names:
        size = _count(scanner, "the number of a variable's levels")
        draft.line = scanner.line
        draft.declare(name)
        draft.set_levels(name, map(str, range(size)))
    return names


def _read_scopes(
    names: list[str], scanner: Scanner, draft: NetworkDraft
) -> tuple[list[tuple[str, list[str], tuple[int, ...]]], dict[str, str]]:
    """A scope lists a variable's parents, and then the variable."""
    families, labels = [], {}
    for _ in names:
        size = _count(scanner, "the number of variables in a table")
        if not 0 < size <= len(names):
            raise InputError(f"A table cannot have {size} variables.")
        members = [scanner.expect(_NAMED_COUNT, "a variable's number") for _ in range(size)]
        if (last := max(int(member[1]) for member in members)) >= len(names):
            raise InputError(f"There is no variable {last}. They are numbered from 0.")
        *parents, name = (names[int(member[1])] for member in members)
        draft.line = scanner.line
        families.append((name, parents, draft.begin_table(name, parents)))
        if label := members[-1][2]:
            labels[name] = label
    return families, labels


def _read_table(name: str, cells: int, scanner: Scanner) -> Floats:
    if (found := _count(scanner, "the number of a table's cells")) != cells:
        raise InputError(f"'{name}' needs {cells:,} probabilities here, but has {found:,}.")
    listed = scanner.expect(re.compile(rf"(?:[^\s#]++{_GAP}){{1,{cells}}}+"), "probabilities")
    return np.array(read_numbers(scanner.without_comments(listed[0]), cells, name))


def _in_our_order(
    tables: list[Floats], shapes: list[tuple[int, ...]], is_named: bool, draft: NetworkDraft
) -> list[Floats]:
    """The format has a scope's last variable change fastest. Two common writers do otherwise."""

    def are_distributions(arrays: list[Floats]) -> bool:
        with np.errstate(all="ignore"):
            return all(np.all(abs(array.sum(axis=-1) - 1) <= SUM_TOLERANCE) for array in arrays)

    pairs = list(zip(tables, shapes, strict=True))
    if is_named:
        if any(len(shape) > 2 for shape in shapes):
            draft.notes.append(
                "The names in comments show this to be aGrUM's file, so the first parent of a table"
                " is taken to change fastest, as aGrUM writes it."
            )
        return [first_parent_fastest(table, shape) for table, shape in pairs]
    standard = [table.reshape(shape) for table, shape in pairs]
    turned = [table.reshape(shape, order="F") for table, shape in pairs]
    if are_distributions(standard) or not are_distributions(turned):
        return standard
    draft.notes.append(
        "The rows sum to 1 only if the first variable of a table changes fastest, as pgmpy writes"
        " it, so they are read that way."
    )
    return turned


FORMAT = ModelFormat("uai", "UAI", ("uai",), _START.match, _read)
