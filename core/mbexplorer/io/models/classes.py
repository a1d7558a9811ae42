"""A file that holds a class of graphs, a CPDAG or a PAG, and not one graph.

Every reader notes the edges that only a class can have. They decide what the file is.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import combinations

from mbexplorer.errors import InputError
from mbexplorer.graph.classes import ClassKind, GraphClass, Mark, Triple, spelled
from mbexplorer.graph.mixed import Edge, pair
from mbexplorer.io.models.text import at_line
from mbexplorer.model.model import Model
from mbexplorer.wording import shown


@dataclass(frozen=True)
class ClassFile:
    """`like` has no edges, and holds the roles and the positions. `notes` are the reader's."""

    graph_class: GraphClass
    like: Model
    notes: tuple[str, ...] = ()


class ClassNotModelError(InputError):
    """One graph was asked for, and the file holds a class. A caller that can use one takes it."""

    def __init__(self, message: str, found: ClassFile | None = None) -> None:
        super().__init__(message)
        self.found = found


class OpenEdges:
    """What a file has beyond → and ↔, each with its line."""

    def __init__(self) -> None:
        # By the pair's names in sorted order: the marks at the first and at the second.
        self.edges: dict[Edge, tuple[Mark, Mark, int]] = {}
        self.ambiguous: set[Triple] = set()
        # "pag" or "mag", where a header or a matrix's coding says so. Otherwise the edges decide.
        self.kind, self.kind_line = "", 0

    def __bool__(self) -> bool:
        return bool(self.edges or self.kind)

    def add(self, a: str, b: str, at_a: Mark, at_b: Mark, line: int) -> None:
        spelled(a, b, at_a, at_b)
        marks = (at_a, at_b) if (a, b) == pair(a, b) else (at_b, at_a)
        if self.edges.setdefault(pair(a, b), (*marks, line))[:2] != marks:
            raise _twice(a, b)

    def rename(self, names: Mapping[str, str]) -> None:
        edges, self.edges = self.edges, {}
        for (a, b), marks in edges.items():
            self.add(names.get(a, a), names.get(b, b), *marks)

    def refusal(self, found: ClassFile) -> ClassNotModelError:
        if self.edges:
            (a, b), (*marks, line) = next(iter(self.edges.items()))
            fault = "has a circle, as in a PAG" if Mark.CIRCLE in marks else "is undirected"
            why = f"The edge between {shown(a)} and {shown(b)} {fault}, so this is"
            way = "Make each such edge → or ↔"
        else:
            line, why = self.kind_line, f"A {self.kind.upper()} stands for"
            way = "If its edges are meant as direct causes, change the header to 'dag'"
        return ClassNotModelError(
            f"{f'Line {line}: ' if line else ''}{why} a class of graphs and not one graph. {way},"
            " or settle the class: open it in the app, or with load_class in Python.",
            found,
        )

    def graph_class(
        self,
        nodes: Iterable[str],
        directed: Mapping[Edge, int],
        bidirected: set[Edge],
        notes: list[str],
    ) -> GraphClass:
        undirected = [ends for ends, (a, b, _) in self.edges.items() if a is b is Mark.TAIL]
        is_pag = bool(self.kind) or len(undirected) < len(self.edges)
        if is_pag and undirected:
            a, b = undirected[0]
            with at_line(self.edges[a, b][2]):
                raise InputError(
                    f"The edge between {shown(a)} and {shown(b)} is undirected, which in a PAG"
                    " only selection gives. No class is given under selection."
                )
        taken = {*self.edges, *bidirected}
        for (a, b), line in directed.items():
            if pair(a, b) in taken:
                with at_line(line):
                    raise _twice(a, b)
            taken.add(pair(a, b))
        kind: ClassKind = "pag" if is_pag or (bidirected and not undirected) else "cpdag"
        edges = [spelled(a, b, at_a, at_b) for (a, b), (at_a, at_b, _) in self.edges.items()]
        edges += ((a, b, "-->") for a, b in directed)
        edges += ((a, b, "<->" if kind == "pag" else "---") for a, b in bidirected)
        ambiguous = {*self.ambiguous}
        if kind == "cpdag" and bidirected:
            notes.append(
                "PC writes ↔ where its tests conflict. A CPDAG has no hidden causes, so each ↔ is"
                " read as an open edge. If hidden causes are possible, learn the graph with FCI."
            )
            ambiguous |= _triples_through(bidirected, taken)
        for a, b, c in ambiguous:
            if not {pair(a, b), pair(b, c)} <= taken:
                raise InputError(f"The ambiguous triple {shown(f'{a}, {b}, {c}')} is not a path.")
        return GraphClass.of(kind, nodes, edges, ambiguous)


def _twice(a: str, b: str) -> InputError:
    return InputError(f"A class has one edge at most between {shown(a)} and {shown(b)}.")


def _triples_through(conflicts: set[Edge], edges: set[Edge]) -> set[Triple]:
    """The unshielded triples that use one of the conflicting edges."""
    around: dict[str, list[str]] = {end: [] for edge in conflicts for end in edge}
    for a, b in edges:
        around.get(a, []).append(b)
        around.get(b, []).append(a)
    return {
        (a, b, c)
        for b, others in around.items()
        for a, c in combinations(sorted(others), 2)
        if (a, c) not in edges and {pair(a, b), pair(b, c)} & conflicts
    }
