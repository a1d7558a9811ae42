"""What the formats of Bayesian networks share, in reading and in writing."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, islice
from math import prod
from urllib.parse import quote as percent_encode
from urllib.parse import unquote as percent_decode

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import Variable, check_file_name, pair
from mbexplorer.io.models.draft import FIT_KEYS, ROLE_WORDS, ModelDraft, flags_of
from mbexplorer.io.models.exporting import fit_attributes, variable_names
from mbexplorer.io.models.text import at_line, read_point, write_point
from mbexplorer.model.model import Model, check_levels
from mbexplorer.model.tables import Table, check_probabilities, check_table_size
from mbexplorer.wording import shown

PIXELS = 100
# A one-line default row fills a table of any size, so the file's size does not bound memory.
NETWORK_CELLS = 5 * limits.TABLE_CELLS
PROPERTIES = 100_000

_WORD = re.compile(r"[^\s,()]+")


def read_numbers(text: str, count: int, name: str) -> list[float]:
    """Exactly `count` probabilities of the variable `name`."""
    numbers = []
    for word in islice(_WORD.finditer(text), count + 1):
        try:
            numbers.append(float(word[0]))
        except ValueError:
            raise InputError(
                f"{shown(word[0])} in the table of '{name}' is not a number."
            ) from None
    if len(numbers) != count:
        found = "more" if len(numbers) > count else f"{len(numbers):,}"
        raise InputError(f"'{name}' needs {count:,} probabilities here, but has {found}.")
    return numbers


def first_parent_fastest(numbers: Floats, shape: tuple[int, ...]) -> Floats:
    """A table from rows in aGrUM's order. Others have the last parent change fastest."""
    return np.moveaxis(numbers.reshape((shape[-1], *shape[:-1]), order="F"), 0, -1)


def check_network_size(cells: int) -> None:
    limits.check_limit(cells, NETWORK_CELLS, "cells in all of a network's probability tables")


class NetworkDraft(ModelDraft):
    def __init__(self) -> None:
        super().__init__()
        self.levels: dict[str, tuple[str, ...]] = {}
        self.tables: dict[str, Table] = {}
        self.table_lines: dict[str, int] = {}
        self._hidden: set[str] = set()
        self._made_up: set[str] = set()
        self._names: dict[str, str] = {}
        self._level_names: dict[str, tuple[str, ...]] = {}
        self._cells = self._properties = 0

    def set_levels(self, name: str, listed: Iterable[str]) -> None:
        levels = tuple(islice(listed, limits.LEVELS + 1))
        check_levels(name, levels, check_file_name)
        if name in self.levels:
            raise InputError(f"The levels of '{name}' are listed twice.")
        self.levels[name] = levels

    def count_property(self) -> None:
        self._properties += 1
        limits.check_limit(self._properties, PROPERTIES, "properties in a network")

    def set_property(self, name: str | None, text: str) -> None:
        """Take up a `key = value` that gives a variable's position, role or true names."""
        self.count_property()
        if name is None:
            return
        key, _, value = (part.strip().strip('"') for part in text[:2_000_000].partition("="))
        if key == "position":
            self.place(name, read_point(value, PIXELS))
        elif key == "hidden_cause" and value == "true":
            self.hide(name)
        elif key in FIT_KEYS:
            self.annotate(name, {key: value})
        elif key == "made_up":
            self._made_up.update([name] * (value == "true"))
        elif key == "original_name":
            self._names[name] = percent_decode(value)
        elif key == "original_levels":
            self._level_names[name] = tuple(map(percent_decode, value.split(",", limits.LEVELS)))
        elif key in ROLE_WORDS or key == "observed":
            self.annotate(name, {key: value})
        elif value.lower() not in ("none", "null"):
            self.pass_over("properties", [key[:100]])

    def hide(self, name: str) -> None:
        """Record a variable that stands for a ↔."""
        self._hidden.add(name)

    def rename(self, names: Mapping[str, str]) -> None:
        def named(key: Variable) -> str:
            return names.get(str(key), str(key))

        super().rename(names)
        self._names = {named(key): name for key, name in self._names.items()}
        self._level_names = {named(key): levels for key, levels in self._level_names.items()}
        self._hidden, self._made_up = set(map(named, self._hidden)), set(map(named, self._made_up))
        self.levels = {named(key): levels for key, levels in self.levels.items()}
        self.table_lines = {named(key): line for key, line in self.table_lines.items()}
        self.tables = {
            named(key): Table(tuple(map(named, table.parents)), table.values)
            for key, table in self.tables.items()
        }

    def _restore_names(self) -> None:
        """Take back the names that `NameSpelling` had to respell."""
        for name, levels in self._level_names.items():
            with at_line(self.nodes[name]):
                if len(levels) != len(self.levels.pop(name)):
                    raise InputError(f"The 'original_levels' of '{name}' do not match its levels.")
                self.set_levels(name, levels)
        self.rename(self._names)

    def begin_table(self, name: str, parents: Sequence[str]) -> tuple[int, ...]:
        """Add the edges into `name`, and return its table's shape if that is within limits."""
        for axis in (name, *parents):
            if axis not in self.levels:
                raise InputError(f"{shown(axis)} has no levels declared above.")
        if name in self.table_lines:
            raise InputError(f"'{name}' already has a table, on line {self.table_lines[name]}.")
        if len(set(parents)) < len(parents):
            raise InputError(f"A parent of '{name}' is listed twice.")
        shape = tuple(len(self.levels[axis]) for axis in (*parents, name))
        check_table_size(name, shape)
        self._cells += prod(shape)
        check_network_size(self._cells)
        for parent in parents:
            self.edge(parent, name)
        self.table_lines[name] = self.line
        return shape

    def set_table(self, name: str, parents: Sequence[str], values: Floats) -> None:
        self.tables[name] = Table(tuple(parents), np.ascontiguousarray(values))

    def model(self) -> Model:
        for name, line in self.nodes.items():
            if line and name not in self.table_lines:  # a file without it may be cut short
                with at_line(line):
                    raise InputError(f"'{name}' has no probability table.")
        self._restore_names()
        renamed = {name: self._restore_arc(name) for name in sorted(self._hidden)}
        model = super().model()
        for name, table in self.tables.items():
            with at_line(self.table_lines[name]):
                check_probabilities(name, table, [self.levels[str(p)] for p in table.parents])

        def variable(name: Variable) -> Variable:
            return renamed.get(str(name), name)

        return replace(
            model,
            levels={variable(name): levels for name, levels in self.levels.items()},
            tables={
                variable(name): self._with_origin(
                    name, replace(table, parents=tuple(map(variable, table.parents)))
                )
                for name, table in self.tables.items()
            },
            fitted_as=model.fitted_as
            | ({"categorical"} if self.is_fitted and self.levels else set()),
        )

    def _with_origin(self, name: str, table: Table) -> Table:
        """With what the file says of where its numbers came from."""
        table = replace(table, made_up=name in self._made_up)
        if self.is_fitted and len(cases := self.cases(name)) == len(table.rows):
            table = replace(table, cases=np.array(cases, np.intp))
        return replace(table, residual_bias=self.residual_bias(name) * self.is_fitted)

    def _restore_arc(self, name: str) -> Variable:
        """Turn a tagged hidden cause back into its ↔, or into a latent node if it was edited."""
        edges = [edge for edge in self.directed if name in edge]
        children = [child for _, child in edges]
        if len(children) != 2 or self._hidden & {*children} or pair(*children) in self.bidirected:
            self.annotate(name, {"latent": True})
            return name
        if self.is_linear:
            self._fold_into_noises(name, *children)
        for edge in edges:
            del self.directed[edge]
        self.positions.pop(name, None)
        for held in (self.nodes, *self.roles.values()):
            held.pop(name, None)
        self.bidirected.add(pair(*children))
        return pair(*children)

    def _fold_into_noises(self, hidden: str, a: str, b: str) -> None:
        """A linear hidden cause becomes a part of both children's noises, which then covary."""
        variances, intercepts = self.numbers("eps"), self.numbers("intercept")
        variance, mean = variances.get(hidden, 1.0), intercepts.get(hidden, 0.0)
        weights = {child: self.coefficients.pop((hidden, child, False), 0.0) for child in (a, b)}
        for child, weight in weights.items():
            self.annotate(child, {"intercept": intercepts.get(child, 0.0) + weight * mean})
            if child in variances:
                self.annotate(child, {"eps": variances[child] + weight**2 * variance})
        self.weigh(a, b, True, weights[a] * weights[b] * variance)
        for held in self.noises.values():
            held.pop(hidden, None)


# Without these, the levels <140 and >140 would be respelled alike.
_SIGNS = {"<=": "le_", ">=": "ge_", "≤": "le_", "≥": "ge_", "<": "lt_", ">": "gt_", "+": "_plus_"}


@dataclass(frozen=True)
class NameSpelling:
    """The names and levels that a format's other readers accept."""

    title: str
    name: re.Pattern[str]
    level: re.Pattern[str]
    reserved: Collection[str] = ()

    def respelled(self, words: Sequence[str], *, levels: bool = False) -> list[str]:
        """Words that are accepted stay. Some readers ignore the case of a variable's name."""
        pattern = self.level if levels else self.name
        fold = str if levels else str.lower
        taken = set(self.reserved)

        def take(word: str) -> bool:
            is_free = bool(pattern.fullmatch(word)) and fold(word) not in taken
            taken.update([fold(word)] * is_free)
            return is_free

        def invent(word: str) -> str:
            stem = _plain(word)
            if not stem or not pattern.fullmatch(stem) or not pattern.fullmatch(f"{stem}_2"):
                stem = f"{'s' if levels else 'v'}{stem}"
            return next(filter(take, (f"{stem}_{i}" if i > 1 else stem for i in count(1))))

        accepted = set(filter(take, words))
        return [word if word in accepted else invent(word) for word in words]

    def losses(self, model: Model) -> list[str]:
        losses = []
        if model.graph.bidirected:
            losses.append(
                f"{self.title} has no ↔, so other programs see each one as a variable with two"
                " effects."
            )
        if model.selected:
            losses.append(
                f"{self.title} has no selection, so other programs describe the whole population"
                f" until '{min(model.selected)}' is set to its last level."
            )
        changes = [*zip(model.graph.nodes, self.respelled(model.graph.nodes), strict=True)]
        for levels in dict.fromkeys(map(model.levels_of, model.variables)):
            changes += zip(levels, self.respelled(levels, levels=True), strict=True)
        for old, new in [(old, new) for old, new in changes if old != new][:1]:
            losses.append(
                f"Some names are respelled so that other programs read the {self.title} file, as"
                f" '{old}' is to '{new}'. Opening it here restores them."
            )
        return losses


def _plain(word: str) -> str:
    word = re.sub("|".join(map(re.escape, _SIGNS)), lambda sign: _SIGNS[sign[0]], word)
    word = re.sub(r"^-(?=\d)", "minus_", word)
    unaccented = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", word))
    return "_".join(re.findall(r"[A-Za-z0-9]+", unaccented))[:100]


class WrittenNetwork:
    """Each ↔ becomes a variable. Properties let `NetworkDraft` undo that, and the respelling."""

    def __init__(self, model: Model, spelling: NameSpelling) -> None:
        shapes = {v: model.shape_of(v, parents) for v, parents in model.causes.items()}
        for variable, shape in shapes.items():
            check_table_size(variable, shape)
        check_network_size(sum(map(prod, shapes.values())))
        self.model = model
        self._own_names = own = variable_names(model)
        self.names = dict(zip(own, spelling.respelled([*own.values()]), strict=True))
        self.levels = {v: spelling.respelled(model.levels_of(v), levels=True) for v in own}

    def properties(self, variable: Variable) -> dict[str, str]:
        model, properties = self.model, {}
        if not isinstance(variable, str):
            properties["hidden_cause"] = "true"
        else:
            properties |= dict.fromkeys(flags_of(model, variable), "true")
            if point := model.positions.get(variable):
                properties["position"] = f"({', '.join(write_point(point, PIXELS))})"
        properties |= fit_attributes(model, variable)
        if model.table_of(variable).made_up:
            properties["made_up"] = "true"
        if self.names[variable] != self._own_names[variable]:
            properties["original_name"] = percent_encode(self._own_names[variable], safe="")
        if self.levels[variable] != [*model.levels_of(variable)]:
            encoded = (percent_encode(level, safe="") for level in model.levels_of(variable))
            properties["original_levels"] = ",".join(encoded)
        return properties
