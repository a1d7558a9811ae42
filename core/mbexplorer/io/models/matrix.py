"""An adjacency matrix: a cell that is not 0 is an edge between its row and its column."""

import re
from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Self

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.classes import SIGNS
from mbexplorer.io.models.draft import ModelDraft
from mbexplorer.io.models.format import Causes, Coding, ModelFormat, conventions
from mbexplorer.io.models.text import Row, at_line, rows_of
from mbexplorer.wording import NUMBER, shown

_WORDS = {"": "0", "false": "0", ".": "0", "true": "1"}
_CELL = re.compile(rf"−?{NUMBER}|true|false|\.|", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"-?\d+,\d+")

# As NumPy prints a matrix, or as it is typed in Python: `B = np.array([[0, 1], [0, 0]])`.
_BRACKETS = re.compile(r"(?m)^[ \t]*+(?:\w++[ \t]*+=[ \t]*+)?(?:[\w.]++\(\s*+)?\[\s*+(?=\[)")
_BRACKETED_ROW = re.compile(r"\[([^\[\]]*+)\][\s,]*+")
_CLOSING = re.compile(r"\](?:[^()]*+\))?\s*+\Z")
# The corner cell names the rows, and may go on to name the columns, as in `from\to`.
_CORNERS: dict[Causes, str] = {
    "rows": r"(?:from|cause|parent|source)s?(?:\W++(?:to|effects?|child|children|targets?))?",
    "columns": r"(?:to|effects?|child|children|targets?)(?:\W++(?:from|cause|parent|source)s?)?",
}


# pcalg prints this above a matrix.
_PCALG_TITLE = re.compile(r"Adjacency Matrix 'amat' \(\d++ x \d++\) of type .(cpdag|pag).:[ \t]*+")
# A code for each end of an edge. causal-learn's cell has the mark at its row, and pcalg's the mark
# at its column. bnlearn, and pcalg for a CPDAG, put a 1 in both cells of an undirected edge.
_MARKS: dict[Coding, dict[float, str]] = {
    "causal-learn": {-1: "-", 1: ">", 2: "o"},
    "pcalg": {1: "o", 2: ">", 3: "-"},
    "cpdag": {1: "-"},
}
_CODINGS: dict[Coding, str] = {
    "causal-learn": "causal-learn",
    "pcalg": "a PAG of pcalg or Tetrad",
    "cpdag": "a CPDAG of bnlearn or pcalg",
}


class AmbiguousMatrixError(InputError):
    """The user must say how a matrix is read. `answers` has a label for each value of `option`."""

    def __init__(self, question: str, option: str = "", answers: Mapping[str, str] = {}) -> None:
        flags = " or ".join(f"--{option} {value}" for value in answers)
        values = " or ".join(f'{option}="{value}"' for value in answers)
        super().__init__(f"{question} Say which with {flags}, or in Python with {values}.")
        self.question, self.option, self.answers = question, option, answers

    def __reduce__(self) -> tuple[type[Self], tuple[object, ...], dict[str, object]]:
        return type(self), (self.question, self.option, self.answers), {"args": self.args}


def _is_value(cell: str) -> bool:
    return bool(_CELL.fullmatch(cell) or _DECIMAL_COMMA.fullmatch(cell))


def _recognizes(start: str) -> bool:
    """Square, as far as the start shows, with numbers after the first row and column."""
    if _BRACKETS.match(start) or _PCALG_TITLE.match(start):
        return True
    try:
        rows = [cells for _, cells in islice(rows_of(start), limits.NODES + 2)]
    except InputError:
        return False
    if len(rows) < 2 or len(rows[1]) < 2 or re.search(r"->|<-|\{", start):
        return False
    header, second = rows[:2]
    if not all(map(_is_value, second[1:])):
        return False
    if second[0] in header[:2] and not _is_value(second[0]) and not _is_value(header[-1]):
        return len(second) > 2  # the first row is named like the first column
    width = len(second)
    is_cut_short = len(start) >= 100_000 and len(rows) <= width
    fits = len(rows) in (width, width + 1) and (width > 2 or _has_no_loops(rows))
    return (fits or is_cut_short) and _could_head(header, second)


def _could_head(header: list[str], second: list[str]) -> bool:
    """Three weighted edges are square too, but name their nodes in two columns."""
    has_names = not any(map(_is_value, header[1:]))
    return has_names or not header[0] or all(map(_is_value, [*header, *second]))


def _has_no_loops(rows: list[list[str]]) -> bool:
    """Two rows of two numbers may be an edge list too."""
    return rows[-2][0] == rows[-1][-1] == "0" and {*rows[-2], *rows[-1]} <= {"0", "1"}


def _bracketed_rows(text: str, at: int) -> Iterator[Row]:
    """NumPy wraps a long row over several lines, so only the brackets tell the rows apart."""
    line = text.count("\n", 0, at) + 1
    while row := _BRACKETED_ROW.match(text, at):
        if "..." in row[1] or text.startswith("...", row.end()):
            raise InputError(
                f"Line {line}: The print has '...' in place of some cells. Save the whole matrix,"
                " as with numpy.savetxt."
            )
        yield line, row[1].replace(",", " ").split(maxsplit=limits.NODES + 1)
        line, at = line + row[0].count("\n"), row.end()
    if not _CLOSING.match(text, at):
        raise InputError(f"Line {line}: Expected a row in brackets, or the matrix's last ']'.")


def _read(text: str) -> ModelDraft:
    draft, rows, text = ModelDraft(), list[Row](), re.sub(r"−(?=\d)", "-", text)
    if title := _PCALG_TITLE.search(text, 0, 100_000):
        text = text.replace(title[0], "", 1)
    opening = _BRACKETS.search(text, 0, 100_000)
    for draft.line, cells in _bracketed_rows(text, opening.end()) if opening else rows_of(text):
        with at_line(draft.line):
            limits.check_limit(max(len(cells) - 1, len(rows)), limits.NODES, "nodes in a graph")
        rows.append((draft.line, cells))
    draft.line = rows[0][0]
    with at_line(draft.line):
        table = [cells for _, cells in rows]
        names, has_header, has_row_names = _unnamed(len(rows)) if opening else _layout(table)
        for name in names:
            draft.declare(name)
    values, lines = np.zeros((len(names), len(names))), {}
    index = {name: i for i, name in enumerate(names)}
    for i, (line, cells) in enumerate(rows[has_header:]):
        with at_line(line):
            # Row names that are the columns' own may come in any order. Others are row numbers.
            at = index.get(cells[0], -1) if has_row_names == "own" else i
            if at < 0 or at in lines:
                raise InputError(f"The row {shown(cells[0])} needs a column of its own name.")
            values[at], lines[at] = _numbers(cells[bool(has_row_names) :], len(names)), line
    corner = table[0][0] if has_row_names and len(table[0]) > len(names) else ""
    causes, coding = _causes(corner), conventions().coding
    if title:
        causes, coding = "columns", "pcalg" if title[1] == "pag" else "cpdag"
    _add_edges(values, names, lines, causes, coding, draft)
    if not has_header:
        draft.notes.append("The matrix has no names, so the variables are X1, X2 and so on.")
    return draft


def _causes(corner: str) -> Causes | None:
    """What the user said, or else what the corner cell shows."""
    named = (side for side, words in _CORNERS.items() if re.fullmatch(words, corner.lower()))
    return conventions().causes or next(named, None)


def _unnamed(size: int) -> tuple[list[str], bool, str]:
    return [f"X{i + 1}" for i in range(size)], False, ""


def _layout(rows: list[list[str]]) -> tuple[list[str], bool, str]:
    """The names, whether a header gave them, and whether rows start with their "own" names."""
    header, width = rows[0], len(rows[1])
    if len(rows) == width == len(header) and header[0] and all(map(_is_value, header)):
        return _unnamed(width)
    size = len(rows) - 1
    starts = [row[0] for row in rows[1:]]
    has_row_names = not header[0] or len(header) < width or not all(map(_is_value, starts))
    names = header[1:] if has_row_names and len(header) == width else header
    if len(names) != size:
        raise InputError(
            f"An adjacency matrix is square, but this has {len(names)} columns and {size} rows."
        )
    numbered = {*starts} != {*names} and all(re.fullmatch(r"\d+|\[\d+,\]", s) for s in starts)
    return names, True, "" if not has_row_names else "numbers" if numbered else "own"


def _numbers(cells: list[str], count: int) -> list[float]:
    if len(cells) != count:
        raise InputError(f"This row of the matrix has {len(cells)} cells, and needs {count}.")
    values = {}
    for cell in dict.fromkeys(cells):
        if not _is_value(cell):
            raise InputError(f"{shown(cell)} in the matrix is not a number.")
        values[cell] = float(_WORDS.get(cell.lower(), cell).replace(",", "."))
    return [values[cell] for cell in cells]


def _add_edges(
    values: Floats,
    names: list[str],
    lines: dict[int, int],
    causes: Causes | None,
    coding: Coding | None,
    draft: ModelDraft,
) -> None:
    present = values != 0
    with at_line(draft.line):
        limits.check_limit(int(present.sum()) // 2, limits.EDGES, "edges in a graph")
        if present.diagonal().any():
            raise InputError(
                f"The diagonal joins {shown(names[present.diagonal().argmax()])} to itself, so"
                " this is no adjacency matrix of a causal graph. Is it a table of data?"
            )
    joined = np.argwhere(present).tolist()
    if joined and (present == present.T).all():
        with at_line(min(lines.values())):
            coding = coding or _coding(values, names, *joined[0])
        add_marked_edges(values, names, coding, lines, draft)
        a, b = next(iter(draft.directed), (names[joined[0][0]], names[joined[0][1]]))
        edge = _edge_text(values, names, names.index(a), names.index(b), coding)
        draft.notes.append(f"The matrix is read as {_CODINGS[coding]} writes it, so {edge}.")
        return
    is_binary = (values[present] == 1).all()
    for i, j in joined:
        draft.line, a, b = lines[i], names[i], names[j]
        with at_line(draft.line):
            if present[j, i] and not is_binary:
                raise _joined_both_ways(a, b)
            draft.edge(*((b, a) if causes == "columns" else (a, b)))
    if draft.merge_opposite_edges():
        draft.notes.append("A 1 in both cells of a pair is an undirected edge.")
    if draft.directed:
        a, b = map(shown, next(iter(draft.directed)))
        if causes is None:
            draft.graph()  # A cycle is one either way, and then there is nothing to ask.
            with at_line(min(lines.values())):
                raise AmbiguousMatrixError(
                    "The matrix does not show whether its rows or its columns are the causes. In"
                    f" networkx, igraph and bnlearn the rows are, which gives {a} → {b}. In pcalg,"
                    f" LiNGAM and Tetrad's export the columns are, which gives {b} → {a}.",
                    "causes",
                    {side: f"The {side} are the causes" for side in _CORNERS},
                )
        draft.notes.append(f"The matrix is read with its {causes} as causes, so {a} → {b}.")
    if not is_binary:
        draft.notes.append("The matrix's weights are not kept: any number but 0 is an edge.")


def _joined_both_ways(a: str, b: str) -> InputError:
    return InputError(
        f"The matrix joins {shown(a)} and {shown(b)} both ways, with numbers that are no known"
        " code for the ends of an edge. Keep one direction, or write ↔ in dagitty."
    )


def _coding(values: Floats, names: list[str], i: int, j: int) -> Coding:
    """Which program's codes a matrix holds, if it has a number at both ends of every edge."""
    used = {*values[values != 0]}
    if not (possible := [coding for coding, marks in _MARKS.items() if used <= marks.keys()]):
        raise _joined_both_ways(names[i], names[j])
    # Two programs write o→ alike, so only an edge with equal ends shows that they differ.
    equal = np.argwhere((values == values.T) & (values != 0)).tolist()
    if len(possible) == 1 or not equal:
        return possible[0]
    i, j = equal[0]
    readings = (
        f"In {_CODINGS[coding]} it means {_edge_text(values, names, i, j, coding)}."
        for coding in possible
    )
    raise AmbiguousMatrixError(
        f"The matrix does not show what its {values[i, j]:g} means. {' '.join(readings)}",
        "coding",
        {coding: f"It is from {_CODINGS[coding]}" for coding in possible},
    )


def _arrow(values: Floats, i: int, j: int, coding: Coding) -> str:
    """The edge from node i to node j, such as `o->`."""
    at_i, at_j = (values[j, i], values[i, j])[:: 1 if coding == "pcalg" else -1]
    if strange := {at_i, at_j} - _MARKS[coding].keys():
        raise InputError(f"{min(strange):g} is no end of an edge in {_CODINGS[coding]}.")
    return f"{_MARKS[coding][at_i].replace('>', '<')}-{_MARKS[coding][at_j]}"


def _edge_text(values: Floats, names: list[str], i: int, j: int, coding: Coding) -> str:
    arrow = _arrow(values, i, j, coding)
    return f"{shown(names[i])} {SIGNS.get(arrow, arrow)} {shown(names[j])}"


def add_marked_edges(
    values: Floats, names: list[str], coding: Coding, lines: Mapping[int, int], draft: ModelDraft
) -> None:
    """From a matrix with a code for each end of each edge."""
    for i, j in np.argwhere(np.triu((values != 0) | (values.T != 0))).tolist():
        draft.line = lines.get(i, 0)
        with at_line(draft.line):
            draft.marked_edge(names[i], _arrow(values, i, j, coding), names[j])
    if coding == "pcalg":
        draft.open_edges.kind = "pag"


FORMAT = ModelFormat("matrix", "adjacency matrix", ("csv",), _recognizes, _read)
