"""GeNIe's XDSL, for networks of chance and deterministic nodes.

pgmpy's reader is not used: it leaves out every node that is not a plain table, without a word.
"""

import re
from collections import defaultdict
from html import escape
from math import prod

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Point
from mbexplorer.io.models.format import NETWORK, ModelFormat, conventions
from mbexplorer.io.models.network import (
    PIXELS,
    NameSpelling,
    NetworkDraft,
    WrittenNetwork,
    first_parent_fastest,
    read_numbers,
)
from mbexplorer.io.models.text import at_line, read_point
from mbexplorer.io.models.xml_stream import XmlStream, has_root
from mbexplorer.model.model import Model
from mbexplorer.render.layout import complete_layout
from mbexplorer.wording import shown

_APP = "Markov Boundary Explorer"
_IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]*")
_SPELLING = NameSpelling("XDSL", name=_IDENTIFIER, level=_IDENTIFIER)
_FIELDS = ("state", "parents", "probabilities", "resultingstates", "property")
_AGRUM_NOTE = (
    "aGrUM wrote this file, so the first parent of a table is taken to change fastest, as in"
    " aGrUM 3.3. GeNIe has the last one change fastest. BIF leaves no such doubt."
)


class _XdslReader(XmlStream):
    def __init__(self) -> None:
        super().__init__()
        self.draft = NetworkDraft()
        self.labels: dict[str, str] = {}
        self.node = self.key = self.app = ""
        self.fields: defaultdict[str, list[str]] = defaultdict(list)
        # A table waits for the end, since a parent may be listed after its child.
        self.tables: list[tuple[int, str, dict[str, list[str]]]] = []

    def start(self, attributes: dict[str, str]) -> None:
        self.key = attributes.get("id", "")
        match self.path[1:]:
            case ["nodes", kind]:
                _check_kind(kind, self.key, attributes)
                self.draft.line, self.node, self.fields = self.line, self.key, defaultdict(list)
                self.draft.declare(self.node)
            case ["dynamic"]:
                raise InputError("This is a dynamic network. Unroll it in GeNIe, and save that.")
            case ["extensions", "genie"]:
                self.app = attributes.get("app", "")
            case ["extensions", *_, "node"]:
                self.node = self.key

    def end(self, text: str) -> None:
        draft = self.draft
        match self.path[1:]:
            case ["nodes", _, "state"]:
                self.fields["state"].append(self.key)
            case ["nodes", _, "property"]:
                with at_line(self.line):
                    draft.set_property(self.node, f"{self.key} = {text}")
            case ["nodes", _, field] if field in _FIELDS:
                self.fields[field].append(text)
            case ["nodes", _]:
                with at_line(draft.line):
                    draft.set_levels(self.node, self.fields["state"])
                self.tables.append((draft.line, self.node, self.fields))
            # In our own files the properties hold the names and positions exactly.
            case ["extensions", *_, "node", "name"] if self.app != _APP:
                self.labels[self.node] = text[:1000]
            case ["extensions", *_, "node", "position"] if self.app != _APP:
                if self.node in draft.nodes:
                    with at_line(self.line):
                        draft.place(self.node, _center(text))
            case ["nodes", _, other] | [other] if other not in ("nodes", "extensions"):
                draft.pass_over("elements", [other])


def _check_kind(kind: str, name: str, attributes: dict[str, str]) -> None:
    if "dynamic" in attributes:
        raise InputError("This is a dynamic network. Unroll it in GeNIe, and save that.")
    if kind in ("noisymax", "noisyadder"):
        raise InputError(
            f"{shown(name)} is a {kind} node, whose table is not in the file. In GeNIe, change"
            " its type to a general chance node."
        )
    if kind not in ("cpt", "deterministic"):
        raise InputError(
            f"{shown(name)} is of the kind {shown(kind)}. Only discrete chance and deterministic"
            " nodes are read."
        )


def _center(box: str) -> Point | None:
    sides = box.split(maxsplit=4)
    a, b = (read_point(" ".join(corner), PIXELS) for corner in (sides[:2], sides[2:]))
    return ((a[0] + b[0]) / 2, (a[1] + b[1]) / 2) if a and b else None


def _read(text: str) -> NetworkDraft:
    reader = _XdslReader()
    reader.walk(text)
    draft = reader.draft
    for draft.line, name, fields in reader.tables:
        with at_line(draft.line):
            parents = " ".join(fields["parents"]).split(maxsplit=limits.NODES)
            shape = draft.begin_table(name, parents)
            if results := " ".join(fields["resultingstates"]):
                values = _certain_rows(results, prod(shape[:-1]), name, draft.levels[name])
            else:
                numbers = " ".join(fields["probabilities"])
                values = np.array(read_numbers(numbers, prod(shape), name))
            if reader.app.startswith("aGrUM") and len(parents) > 1:
                values = first_parent_fastest(values.ravel(), shape)
                draft.notes.append(_AGRUM_NOTE)
            draft.set_table(name, parents, values.reshape(shape))
    draft.label(reader.labels, as_names=not conventions().literal)
    return draft


def _certain_rows(text: str, rows: int, name: str, levels: tuple[str, ...]) -> Floats:
    results = text.split(maxsplit=rows)
    if len(results) != rows:
        raise InputError(f"'{name}' needs {rows:,} resulting states.")
    if strangers := set(results).difference(levels):
        raise InputError(f"{shown(min(strangers))} is not a level of '{name}'.")
    return np.eye(len(levels))[[levels.index(result) for result in results]]


def write_xdsl(model: Model) -> str:
    network = WrittenNetwork(model, _SPELLING)
    names = network.names
    lines = ['<?xml version="1.0" encoding="UTF-8"?>', '<smile version="1.0" id="Model">']
    lines.append("  <nodes>")
    for variable in model.causes:  # GeNIe needs parents before their children
        table = model.table_of(variable)
        lines.append(f'    <cpt id="{names[variable]}">')
        lines += (f'      <state id="{level}" />' for level in network.levels[variable])
        if table.parents:
            lines.append(f"      <parents>{' '.join(names[p] for p in table.parents)}</parents>")
        numbers = " ".join(map(repr, table.values.ravel().tolist()))
        lines.append(f"      <probabilities>{numbers}</probabilities>")
        properties = network.properties(variable).items()
        lines += (f'      <property id="{key}">{value}</property>' for key, value in properties)
        lines.append("    </cpt>")
    lines += [
        "  </nodes>",
        "  <extensions>",
        f'    <genie version="1.0" app="{_APP}" name="Model">',
    ]
    lines += _drawing(network)
    return "\n".join([*lines, "    </genie>", "  </extensions>", "</smile>\n"])


def _drawing(network: WrittenNetwork) -> list[str]:
    graph = network.model.graph
    points = complete_layout(graph, network.model.positions)
    left, top = (min((point[axis] for point in points.values()), default=0) for axis in (0, 1))
    lines = []
    for variable, name in network.names.items():
        ends = [variable] if isinstance(variable, str) else variable
        x, y = np.mean([points[end] for end in ends], axis=0) - (left, top + (len(ends) - 1) / 2)
        x, y = round(PIXELS * (x + 1)), round(PIXELS * (y + 1))
        lines += [
            f'      <node id="{name}">',
            f"        <name>{escape(' ↔ '.join(ends))}</name>",
            '        <interior color="e5f6f7" />',
            '        <outline color="000080" />',
            '        <font color="000000" name="Arial" size="8" />',
            f"        <position>{x - 40} {y - 20} {x + 40} {y + 20}</position>",
            "      </node>",
        ]
    return lines


FORMAT = ModelFormat(
    "xdsl",
    "XDSL",
    ("xdsl",),
    lambda start: has_root(start, "smile"),
    _read,
    write_xdsl,
    NETWORK,
    _SPELLING.losses,
)
