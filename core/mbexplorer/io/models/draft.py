"""A model under construction, which checks each part as a reader adds it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import pairwise
from typing import TypeVar

from mbexplorer import limits
from mbexplorer.errors import InputError
from mbexplorer.graph.classes import Mark
from mbexplorer.graph.mixed import (
    CyclicGraphError,
    Edge,
    EdgeKey,
    Graph,
    Point,
    check_file_name,
    edge_key,
    edge_keys,
    edge_text,
    pair,
)
from mbexplorer.io.models.classes import ClassFile, OpenEdges
from mbexplorer.io.models.text import at_line, read_point
from mbexplorer.io.project import Project, impossibility_notes
from mbexplorer.model.linear.equations import Equations, read_coefficient, read_number
from mbexplorer.model.linear.random_coefficients import with_stand_ins
from mbexplorer.model.model import Model
from mbexplorer.wording import listing, shown

T = TypeVar("T")

ROLE_WORDS = {
    **dict.fromkeys(["exposure", "treatment"], "exposure"),
    **dict.fromkeys(["latent", "unobserved"], "latent"),
    **{flag: flag for flag in ("outcome", "selected", "adjusted")},
}
# dagitty's other spellings. Elsewhere these words may mean something else.
SHORT_ROLE_WORDS = {
    **dict.fromkeys(["source", "e"], "exposure"),
    **dict.fromkeys(["target", "o"], "outcome"),
    **dict.fromkeys(["l", "u"], "latent"),
    **{"s": "selected", "a": "adjusted"},
}


def flags_of(model: Model, name: str) -> list[str]:
    """The words by which files give a node its role."""
    holds = {
        "exposure": name in model.treatments,
        "outcome": name == model.outcome or name in model.possible_outcomes,
        "latent": name in model.graph.latent,
        "selected": name in model.selected,
        "adjusted": name in model.adjusted,
    }
    return [flag for flag in holds if holds[flag]]


FIT_KEYS = ("fitted", "cases", "residual_bias")


def is_true(value: object) -> bool:
    return str(value).strip().lower() not in ("false", "no", "0", "0.0", "none", "nan", "")


# How files spell an edge's two ends, as in `o->` and dagitty's `@->`. All else is a tail.
_MARKS = {"<": Mark.ARROW, ">": Mark.ARROW, "o": Mark.CIRCLE, "@": Mark.CIRCLE}


def quoted(names: Iterable[str]) -> str:
    return listing(map(shown, names))


class ModelDraft:
    """A reader keeps `line` up to date, so that faults found at the end can name theirs.

    It adds to `notes` what it assumed, and tells `pass_over` of whatever it does not keep.
    """

    def __init__(self) -> None:
        self.line = 0
        self.nodes: dict[str, int] = {}
        self.directed: dict[Edge, int] = {}
        self.bidirected: set[Edge] = set()
        self.open_edges = OpenEdges()
        # The → that a file says may have a hidden cause too. A PAG shows that by itself.
        self.maybe_confounded: set[Edge] = set()
        self._mentions = 0
        self.positions: dict[str, Point] = {}
        self.roles: dict[str, dict[str, int]] = {flag: {} for flag in ROLE_WORDS.values()}
        # Any coefficient makes the model linear. `noises` are read only if it is.
        self.coefficients: dict[EdgeKey, float] = {}
        self._made_up_edges: set[EdgeKey] = set()
        self.noises: dict[str, dict[str, tuple[object, int]]] = {"eps": {}, "intercept": {}}
        self.is_linear = False
        # What our own exports say of a fit, for each node: "fitted", "cases" and "residual_bias".
        self._fits: dict[str, dict[str, str]] = {}
        self.notes: list[str] = []
        self._passed: defaultdict[str, dict[str, None]] = defaultdict(dict)

    def node(self, name: str) -> None:
        if name not in self.nodes:
            check_file_name(name)
            self.nodes[name] = self.line
            limits.check_limit(len(self.nodes), limits.NODES, "nodes in a graph")

    def declare(self, name: str) -> None:
        """Add a node in a format that lists each one once."""
        if name in self.nodes:
            raise InputError(f"The variable '{name}' is declared twice.")
        self.node(name)

    @property
    def edges(self) -> list[Edge]:
        return [*self.directed, *self.bidirected, *self.open_edges.edges]

    def edge(self, a: str, b: str, bidirected: bool = False) -> None:
        self._mention(a, b)
        if bidirected:
            self.bidirected.add(pair(a, b))
        else:
            self.directed.setdefault((a, b), self.line)
        self._check_edges()

    def marked_edge(self, a: str, arrow: str, b: str) -> None:
        """An edge with any two ends, such as `<--`, `---` or `o->`."""
        at_a, at_b = (_MARKS.get(sign, Mark.TAIL) for sign in (arrow[0], arrow[-1]))
        if Mark.CIRCLE in (at_a, at_b) or at_a is at_b is Mark.TAIL:
            self._mention(a, b)
            self.open_edges.add(a, b, at_a, at_b, self.line)
            self._check_edges()
        else:
            self.edge(*((b, a) if at_b is Mark.TAIL else (a, b)), bidirected=at_a is at_b)

    def merge_opposite_edges(self) -> bool:
        """Reads A → B beside B → A as one undirected edge, and says whether there was one."""
        opposite = [(a, b) for a, b in self.directed if a < b and (b, a) in self.directed]
        for a, b in opposite:
            line = max(self.directed.pop((a, b)), self.directed.pop((b, a)))
            self.open_edges.add(a, b, Mark.TAIL, Mark.TAIL, line)
        return bool(opposite)

    def _mention(self, a: str, b: str) -> None:
        self.node(a)
        self.node(b)
        if a == b:
            raise InputError(f"An edge cannot join '{a}' to itself.")
        self._mentions += 1

    def _check_edges(self) -> None:
        count = len(self.directed) + len(self.bidirected) + len(self.open_edges.edges)
        # Repeats count a little, or a short text could join the same groups without end.
        limits.check_limit(max(count, self._mentions // 5), limits.EDGES, "edges in a graph")

    def weigh(
        self, a: str, b: str, bidirected: bool, beta: object, *, made_up: bool = False
    ) -> None:
        """Give an edge its coefficient."""
        edge = edge_key(a, b, bidirected)
        value = read_coefficient(edge, beta)
        if self.coefficients.setdefault(edge, value) != value:
            raise InputError(f"The edge {edge_text(edge)} has two different coefficients.")
        self._made_up_edges.update([edge] * made_up)
        self.is_linear = True

    def keep_coefficients(self, old: Equations) -> None:
        """An edge that is typed again without its coefficient keeps the one that it had."""
        for (a, b, is_arc), value in old.coefficients.items():
            if (a, b) in (self.bidirected if is_arc else self.directed):
                self.coefficients.setdefault((a, b, is_arc), value)

    def annotate(self, name: str, attributes: Mapping[str, object]) -> None:
        """Take up the attributes that give a role, such as `latent`, and pass over the others."""
        for key, value in attributes.items():
            if key == "observed":  # DoWhy's way
                key, value = "latent", not is_true(value)
            if key in self.noises:
                self.noises[key][name] = value, self.line
            elif key in FIT_KEYS:
                self._fits.setdefault(name, {})[key] = str(value)
            elif key not in ROLE_WORDS:
                self.pass_over("node attributes", [key])
            elif is_true(value):
                self.roles[ROLE_WORDS[key]][name] = self.line

    def place(self, name: str, point: Point | None) -> None:
        if point:
            if not all(abs(value) < 1e9 for value in point):
                raise InputError(f"The position of '{name}' is not a pair of ordinary numbers.")
            self.positions[name] = point

    def describe(
        self, name: str, attributes: Mapping[str, object], scale: int = 1, y_up: bool = False
    ) -> None:
        """Take up a node's role and its `pos`."""
        others = dict(attributes)
        if point := read_point(str(others.get("pos")), scale, y_up):
            self.place(name, point)
            del others["pos"]
        self.annotate(name, others)

    def pass_over(self, what: str, keys: Iterable[str]) -> None:
        """`what` is a plural, such as "edge attributes"."""
        self._passed[what].update(dict.fromkeys(keys))

    def rename(self, names: Mapping[str, str]) -> None:
        """Give the nodes that a file knows by an ID their names."""

        def rekeyed(held: dict[str, T]) -> dict[str, T]:
            return {names.get(key, key): value for key, value in held.items()}

        def ends(edge: Edge) -> Edge:
            return names.get(edge[0], edge[0]), names.get(edge[1], edge[1])

        nodes, self.nodes = self.nodes, {}
        for old, self.line in nodes.items():
            with at_line(self.line):
                self.declare(names.get(old, old))
        self.directed = {ends(edge): line for edge, line in self.directed.items()}
        self.bidirected = {pair(*ends(edge)) for edge in self.bidirected}
        self.open_edges.rename(names)
        self.coefficients = {
            edge_key(*ends((a, b)), arc): value for (a, b, arc), value in self.coefficients.items()
        }
        self.noises = {key: rekeyed(held) for key, held in self.noises.items()}
        self.positions, self._fits = rekeyed(self.positions), rekeyed(self._fits)
        self.roles = {flag: rekeyed(held) for flag, held in self.roles.items()}

    def label(self, labels: Mapping[str, str], *, as_names: bool | None = None) -> None:
        """By default, labels become the names only where the file numbers its nodes."""
        labels = {key: " ".join(text.split()) for key, text in labels.items() if key in self.nodes}
        labels = {
            key: text for key, text in labels.items() if text not in ("", " ".join(key.split()))
        }
        if as_names is None:
            as_names = all(re.fullmatch(r"n?\d+", key) for key in self.nodes)
        distinct = len({labels.get(key, key) for key in self.nodes}) == len(self.nodes)
        if as_names and distinct:
            self.rename(labels)
        elif labels:
            key, text = next(iter(labels.items()))
            self.notes.append(
                f"{'Two nodes have the same label, so nodes' if as_names else 'Nodes'} are named"
                f" by their IDs. Labels, such as {shown(text)} for {shown(key)}, are not kept."
            )

    def graph(self) -> Graph:
        try:
            return Graph.of(
                self.nodes,
                self.directed,
                self.bidirected | self.maybe_confounded,
                self.roles["latent"],
                self.roles["selected"],
            )
        except CyclicGraphError as error:
            with at_line(max(self.directed[edge] for edge in pairwise(error.cycle))):
                raise

    def _with_roles(self, graph: Graph) -> Model:
        treatments, outcomes = self.roles["exposure"], self.roles["outcome"]
        with at_line(max([0, *treatments.values(), *outcomes.values()])):
            return Model(
                graph,
                tuple(treatments),
                # A model has one outcome. Among several, the choice is the user's.
                min(outcomes) if len(outcomes) == 1 else None,
                self.positions,
                adjusted=frozenset(self.roles["adjusted"]),
                marked_outcomes=tuple(sorted(outcomes)) if len(outcomes) > 1 else (),
            )

    def model(self) -> Model:
        if self.open_edges:
            raise self.open_edges.refusal(self.class_file())
        model = self._with_roles(graph := self.graph())
        if self.maybe_confounded - self.bidirected:
            self.notes.append("An edge tagged 'pl' may have a hidden cause, so it also gets a ↔.")
        if not self.is_fitted:
            self.pass_over("node attributes", (key for fit in self._fits.values() for key in fit))
        if not self.is_linear:
            self.pass_over("node attributes", (key for key, held in self.noises.items() if held))
            return model
        lacking = [edge_text(e) for e in edge_keys(graph) if e not in self.coefficients]
        if lacking and not self.is_fitted:
            self.notes.append(
                f"The model is linear, but gives {listing(lacking)} no coefficient, so"
                f" {'it gets a random one' if len(lacking) == 1 else 'they get random ones'}."
            )
        equations = Equations(self.coefficients, self.numbers("eps"), self.numbers("intercept"))
        equations = replace(
            equations, made_up=frozenset(self._made_up_edges & self.coefficients.keys())
        )
        if self.is_fitted:
            cases = {name: n[0] for name in graph.nodes if len(n := self.cases(name)) == 1}
            biases = {name: bias for name in graph.nodes if (bias := self.residual_bias(name))}
            equations = replace(equations, cases=cases, residual_bias=biases)
            equations = with_stand_ins(graph, equations, 0, graph.nodes)
            model = replace(model, fitted_as=frozenset({"linear"}))
        return replace(model, equations=equations).as_kind("linear")

    @property
    def is_fitted(self) -> bool:
        return any(is_true(fit.get("fitted")) for fit in self._fits.values())

    def cases(self, name: str) -> list[int]:
        """The cases behind a fitted equation, or behind each row of a fitted table."""
        text = self._fits.get(name, {}).get("cases", "")
        return [*map(int, text.split(","))] if re.fullmatch(r"\d{1,9}(,\d{1,9})*+", text) else []

    def residual_bias(self, name: str) -> float:
        text = self._fits.get(name, {}).get("residual_bias", 0)
        return read_number(text, f"The 'residual_bias' of {shown(name)}")

    def numbers(self, key: str) -> dict[str, float]:
        """The nodes' noise variances ("eps") or their intercepts."""
        numbers = {}
        for name, (value, line) in self.noises[key].items():
            with at_line(line):
                numbers[name] = read_number(value, f"The '{key}' of {shown(name)}")
                if key == "eps" and numbers[name] <= 0:
                    raise InputError(f"The noise variance ('eps') of '{name}' must be above 0.")
        return {name: number for name, number in numbers.items() if number}

    def class_file(self) -> ClassFile:
        """A file with no open edge is a class too, in which all is decided."""
        for flag in ("latent", "selected"):
            for name, line in self.roles[flag].items():
                with at_line(line):
                    raise InputError(f"A class has measured nodes only, and '{name}' is {flag}.")
        if self.maybe_confounded:
            self.open_edges.kind = "pag"
        found = self.open_edges.graph_class(self.nodes, self.directed, self.bidirected, self.notes)
        self.pass_over("edge attributes", ["beta"] * self.is_linear)
        like = self._with_roles(Graph.of(self.nodes))
        return ClassFile(found, like, self._all_notes(like))

    def project(self) -> Project:
        model = self.model()
        return Project(model, notes=self._all_notes(model))

    def _all_notes(self, model: Model) -> tuple[str, ...]:
        notes = [*self.notes, *_name_notes(model.graph.nodes), *impossibility_notes(model)]
        if names := model.marked_outcomes:
            notes.append(
                f"The file names {quoted(names)} as outcomes. A model has one, so none is chosen."
            )
        notes += (
            f"These {what} are not kept: {quoted(keys)}."
            for what, keys in self._passed.items()
            if keys
        )
        return tuple(dict.fromkeys(notes))


def _bare(name: str) -> str:
    return "".join(unicodedata.normalize("NFC", name).split())


def _name_notes(names: Iterable[str]) -> list[str]:
    """Sentences on names that look like slips of the hand."""
    alike = defaultdict(list)
    for name in names:
        bare = _bare(name)
        # X beside x is a convention, and Age beside age a slip.
        alike[bare.casefold() if len(bare) > 2 else bare].append(name)
    notes = []
    for first, *others in alike.values():
        if others:
            how = "case" if _bare(first) != _bare(others[0]) else "how their letters are encoded"
            how = "spaces" if "".join(first.split()) == "".join(others[0].split()) else how
            notes.append(
                f"{quoted([first, *others])} differ only in {how}, and are read as separate nodes."
            )
        elif first != first.strip():
            notes.append(f"The name {shown(first)} starts or ends with a space, which is kept.")
    return notes[:5]
