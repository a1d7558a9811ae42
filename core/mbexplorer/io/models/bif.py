"""The Bayesian Interchange Format, as bnlearn, pgmpy, aGrUM and JavaBayes write it."""

import re
from collections.abc import Iterator, Sequence
from itertools import count, islice, product

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.io.models.format import NETWORK, ModelFormat
from mbexplorer.io.models.network import NameSpelling, NetworkDraft, WrittenNetwork, read_numbers
from mbexplorer.io.models.text import NAMED_BLOCK, QUOTED, Scanner, at_line, unquote
from mbexplorer.model.model import Model
from mbexplorer.wording import shown

COMMENT = r"//[^\n]*+|/\*(?:[^*]++|\*(?!/))*+(?:\*/|\Z)"

_NAME = rf'{QUOTED}|(?:[^{{}};"\n/]++|/(?![/*]))*+'
_LIST = rf'(?:[^{{}};"]++|{QUOTED})*+'
_NUMBERS = rf"(?:[^{{}};/()]++|{COMMENT})*+"

_START = re.compile(rf"(?:network|variable)\b\s*+{NAMED_BLOCK}")
_BLOCK = re.compile(rf"(network|variable)\b\s*+({_NAME})|probability\s*+\(({_LIST})")
_OPEN = re.compile(r"\{")
_CLOSE = re.compile(r"\};?")
_PROPERTY = re.compile(rf'property\b((?:[^;"\n]++|{QUOTED})*+)\s*+;')
_TYPE = re.compile(rf"type\s++discrete\s*+\[\s*+(\d{{1,9}})\s*+\]\s*+\{{({_LIST})\}}\s*+;?")
_WHOLE = re.compile(rf"(table|default)\b({_NUMBERS});")
_ROW = re.compile(rf"\(({_LIST});")
_ITEM = re.compile(rf'{QUOTED}|[^\s,"][^,"]*+')
_CHILD = re.compile(rf'((?:[^|"]++|{QUOTED})*+)\|?(.*)', re.DOTALL)


def _read(text: str) -> NetworkDraft:
    scanner, draft = Scanner(text, COMMENT), NetworkDraft()
    try:
        for blocks in count():
            block = scanner.expect(_BLOCK, "'variable' or 'probability'")
            draft.line = scanner.line
            if block[1] == "variable":
                _read_variable(unquote(block[2].strip()), scanner, draft)
            elif block[1] is None:
                _read_probability(block[3], scanner, draft)
            elif blocks:
                raise InputError("A second network starts here. A file holds one.")
            else:
                scanner.expect(_OPEN, "'{'")
                _read_properties(None, scanner, draft)
                scanner.expect(_CLOSE, "a property or '}'")
            if scanner.done:
                break
    except InputError:
        with at_line(scanner.line):
            raise
    return draft


def _read_properties(name: str | None, scanner: Scanner, draft: NetworkDraft) -> None:
    while match := scanner.take(_PROPERTY):
        draft.set_property(name, match[1])


def _read_variable(name: str, scanner: Scanner, draft: NetworkDraft) -> None:
    draft.declare(name)
    scanner.expect(_OPEN, "'{'")
    _read_properties(name, scanner, draft)
    size, listed = scanner.expect(_TYPE, "'type discrete [n] { levels };'").groups()
    limits.check_limit(int(size), limits.LEVELS, f"levels of a variable ('{name}')")
    draft.set_levels(name, _names(listed, int(size)))
    if (found := len(draft.levels[name])) != int(size):
        raise InputError(f"'{name}' declares {size} levels but lists {found}.")
    _read_properties(name, scanner, draft)
    scanner.expect(_CLOSE, "a property or '}'")


def _names(text: str, expected: int = 1) -> list[str]:
    """Commas part names, which may then hold spaces. Older files part them by spaces alone."""
    words = [word[0].strip() for word in islice(_ITEM.finditer(text), limits.NODES)]
    if len(words) == 1 < expected and '"' not in text:
        return text.split(maxsplit=limits.NODES)
    return [unquote(word) for word in words]


def _read_probability(head: str, scanner: Scanner, draft: NetworkDraft) -> None:
    inside, closed, rest = head.rpartition(")")
    parts = _CHILD.fullmatch(inside)
    if not parts or not closed or scanner.without_comments(rest).strip():
        raise InputError("Expected 'probability ( variable | parents ) {'.")

    def variables(text: str) -> list[str]:
        return _names(text, 1 if text.strip() in draft.nodes else 2)

    name, *parents = [*(variables(parts[1]) or [""]), *variables(parts[2])]
    shape = draft.begin_table(name, parents)
    scanner.expect(_OPEN, "'{'")
    draft.set_table(name, parents, _read_rows(name, parents, shape, scanner, draft))


def _read_rows(
    name: str, parents: list[str], shape: tuple[int, ...], scanner: Scanner, draft: NetworkDraft
) -> Floats:
    values, given = np.empty(shape), np.zeros(shape[:-1], dtype=bool)
    codes = [{level: i for i, level in enumerate(draft.levels[p])} for p in parents]
    default = None

    def numbers(text: str, size: int) -> list[float]:
        return read_numbers(scanner.without_comments(text), size, name)

    while True:
        if row := scanner.take(_ROW):
            condition, _, listed = row[1].rpartition(")")
            at = _row_index(_names(condition, len(parents)), parents, codes)
            if given[at]:
                raise InputError(f"The row {shown(condition)} of '{name}' is given twice.")
            values[at], given[at] = numbers(listed, shape[-1]), True
        elif whole := scanner.take(_WHOLE):
            if default if whole[1] == "default" else given.any():
                raise InputError(f"The probabilities of '{name}' are given twice.")
            if whole[1] == "default":
                default = numbers(whole[2], shape[-1])
            else:  # in a `table`, the variable's own level changes slowest
                listed = np.reshape(numbers(whole[2], values.size), (shape[-1], *shape[:-1]))
                values[...], given[...] = np.moveaxis(listed, 0, -1), True
        elif scanner.take(_PROPERTY):
            draft.count_property()
        else:
            scanner.expect(_CLOSE, "a row of probabilities that ends in ';', or '}'")
            break
    if default:
        np.copyto(values, default, where=~given[..., None])
    elif not given.all():
        missing = zip(parents, np.unravel_index(given.argmin(), given.shape), strict=True)
        condition = ", ".join(f"{p} = {draft.levels[p][i]}" for p, i in missing)
        raise InputError(f"'{name}' has no probabilities{condition and ' given '}{condition}.")
    return values


def _row_index(
    levels: list[str], parents: list[str], codes: list[dict[str, int]]
) -> tuple[int, ...]:
    if len(levels) != len(parents):
        raise InputError(f"This row names {len(levels)} levels for {len(parents)} parents.")
    for level, parent, known in zip(levels, parents, codes, strict=True):
        if level not in known:
            raise InputError(f"{shown(level)} is not a level of '{parent}'.")
    return tuple(map(dict.__getitem__, codes, levels))


def write_bif(model: Model) -> str:
    network = WrittenNetwork(model, _SPELLING)
    names = network.names
    lines = ["network unknown {", "}"]
    for variable, name in names.items():
        levels = network.levels[variable]
        properties = network.properties(variable).items()
        lines += [
            f"variable {name} {{",
            f"  type discrete [ {len(levels)} ] {{ {', '.join(levels)} }};",
            *(f"  property {key} = {_property_value(key, value)};" for key, value in properties),
            "}",
        ]
    for variable in names:
        table = model.table_of(variable)
        given = ", ".join(names[parent] for parent in table.parents)
        lines.append(f"probability ( {names[variable]}{given and ' | '}{given} ) {{")
        lines += _rows([network.levels[parent] for parent in table.parents], table.rows)
        lines.append("}")
    return "\n".join(lines) + "\n"


def _property_value(key: str, value: str) -> str:
    return f'"{value}"' if key.startswith(("original", "cases", "residual")) else value


def _rows(parent_levels: Sequence[Sequence[str]], rows: Floats) -> Iterator[str]:
    # bnlearn takes rows by their order, with the first parent changing fastest.
    sizes = [len(levels) for levels in parent_levels]
    order = np.arange(len(rows)).reshape(sizes).ravel(order="F")
    conditions = product(*reversed(parent_levels))
    for condition, row in zip(conditions, order, strict=True):
        start = f"({', '.join(reversed(condition))})" if condition else "table"
        yield f"  {start} {', '.join(map(repr, rows[row].tolist()))};"


# What pgmpy, pyAgrum and bnlearn all accept.
_SPELLING = NameSpelling(
    "BIF",
    name=re.compile(r"[A-Za-z_][A-Za-z0-9_.]*"),
    level=re.compile(r"(?!\d+[eE]\d)[A-Za-z0-9_]+|[A-Za-z_][A-Za-z0-9_.-]*"),
    reserved=(
        "default",
        "discrete",
        "network",
        "probability",
        "property",
        "table",
        "type",
        "variable",
    ),
)

FORMAT = ModelFormat(
    "bif", "BIF", ("bif",), _START.match, _read, write_bif, NETWORK, _SPELLING.losses
)
