"""A causal model as the user holds it: a graph with roles, positions and numbers."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from math import isfinite
from typing import Literal, Self

import numpy as np

from mbexplorer import limits
from mbexplorer.errors import InputError
from mbexplorer.graph.mixed import (
    Graph,
    Point,
    Variable,
    as_names,
    check_name,
    label,
    pair,
    unknown_name,
)
from mbexplorer.model.kinds import CategoricalNumbers, LinearNumbers, Numbers
from mbexplorer.model.linear.equations import Equations
from mbexplorer.model.linear.random_coefficients import filled
from mbexplorer.model.linear.solving import Normal, solve
from mbexplorer.model.tables import Table, check_probabilities, check_table_size, seeded_table
from mbexplorer.wording import listing

Kind = Literal["categorical", "linear"]

KINDS: tuple[Kind, ...] = ("categorical", "linear")
BINARY = ("0", "1")
MAX_SEED = 2**32 - 1
MAX_STRENGTH = 5.0


class NeedsLevelsError(InputError):
    """A method for categorical models was given a linear one."""

    def __init__(self, what: str = "This") -> None:
        super().__init__(
            f"{what} needs variables with levels, and this model is linear. Make it categorical"
            " on the Model page, with `convert --kind categorical`, or with `Model.as_kind`."
        )
        self.what = what

    def __reduce__(self) -> tuple[type[Self], tuple[str]]:
        return type(self), (self.what,)


def check_seed(seed: int) -> None:
    if not 0 <= seed <= MAX_SEED:
        raise InputError(f"A seed must be a whole number from 0 to {MAX_SEED:,}.")


@dataclass(frozen=True)
class Model:
    """A causal graph with its roles and numbers. It is immutable.

    In a categorical model, a variable is binary unless the model gives it levels. One without a
    probability table gets a random one, which is the same every time. In a linear model, each
    variable is a weighted sum of its parents plus normal noise.

    Python's users get the subclass in `api.models`, which can also draw and export itself.
    """

    graph: Graph
    # They are set together, and kept sorted.
    treatments: tuple[str, ...] = ()
    outcome: str | None = None
    # Each mapping may leave variables out. Here y points down, and neighbors are about 1 apart.
    positions: Mapping[str, Point] = field(default_factory=dict)
    levels: Mapping[Variable, tuple[str, ...]] = field(default_factory=dict)
    tables: Mapping[Variable, Table] = field(default_factory=dict)
    # These two fix the random tables.
    seed: int = 0
    strength: float = 1.0
    # The set that a file calls adjusted.
    adjusted: frozenset[str] = frozenset()
    # The nodes that a file marks as outcomes, if it marks several. The choice is the user's.
    marked_outcomes: tuple[str, ...] = field(default=(), compare=False)
    # A model uses its levels and tables, or its equations. It keeps the others for a switch back.
    kind: Kind = "categorical"
    equations: Equations = field(default_factory=Equations)
    # The kinds whose numbers, and names of levels, came from a table. Edits do not change this.
    fitted_as: frozenset[Kind] = frozenset()

    def __post_init__(self) -> None:
        object.__setattr__(self, "treatments", as_names(self.treatments))
        roles = [*self.treatments, *as_names(self.outcome)]
        self.graph.mask([*roles, *self.positions, *self.adjusted])
        if len(set(roles)) < len(roles):
            raise InputError(f"'{self.outcome}' cannot be both the treatment and the outcome.")
        for name, point in self.positions.items():
            if not all(isfinite(value) and abs(value) < 1e9 for value in point):
                raise InputError(f"The position of '{name}' is not a pair of ordinary numbers.")
        check_seed(self.seed)
        if not 0 <= self.strength <= MAX_STRENGTH:
            raise InputError(f"The effect strength must be from 0 to {MAX_STRENGTH:g}.")
        if self.kind not in KINDS:
            raise unknown_name(str(self.kind), KINDS, "kind of model")
        for kind in self.fitted_as.difference(KINDS):
            raise unknown_name(kind, KINDS, "kind of model")
        self.equations.check(self.graph, complete=self.is_linear)
        for variable in (*self.levels, *self.tables):
            if variable not in self.causes:
                raise unknown_name(label(variable), map(label, self.causes))
        for variable, levels in self.levels.items():
            check_levels(label(variable), levels)
        for variable, table in self.tables.items():
            if not self.fits(variable, table):
                raise InputError(
                    f"The table of '{label(variable)}' does not match its parents and levels."
                )

    @cached_property
    def causes(self) -> Mapping[Variable, tuple[Variable, ...]]:
        """The parents of each variable, with each ↔ made a hidden cause; in causal order."""
        return _causes(self.graph)

    @property
    def treatment(self) -> str | None:
        """The treatment, if there is exactly one."""
        return self.treatments[0] if len(self.treatments) == 1 else None

    @property
    def is_linear(self) -> bool:
        return self.kind == "linear"

    @property
    def numbers(self) -> Numbers:
        if self.is_linear:
            return LinearNumbers(self.graph, self.equations, self.is_fitted)
        return CategoricalNumbers(self.graph, self.tables, self.is_fitted)

    @property
    def is_fitted(self) -> bool:
        """Whether the model was fitted to a table, wholly or in part."""
        return self.kind in self.fitted_as

    @property
    def normal(self) -> Normal:
        """A linear model's distribution. Raises ImpossibleCoefficientsError if it has none."""
        if not self.is_linear:
            raise InputError("This needs a linear model, and this model is categorical.")
        return solve(self.graph, self.equations)

    def require_levels(self, what: str = "This") -> None:
        if self.is_linear:
            raise NeedsLevelsError(what)

    def as_kind(self, kind: Kind) -> Self:
        """Make the model categorical or linear, on the same graph.

        Parameters
        ----------
        kind : {"categorical", "linear"}

        Returns
        -------
        Model
            It has the numbers that it last had as that kind, or else seeded random ones. They are
            not derived from the other kind's numbers.

        Examples
        --------
        >>> import mbexplorer
        >>> linear = mbexplorer.load_model("confounder").as_kind("linear")
        >>> str(mbexplorer.sample(linear, 10)["Y"].dtype)
        'float64'
        """
        if kind != "linear":
            return replace(self, kind=kind)
        return replace(self, kind=kind, equations=filled(self.graph, self.equations, self.seed))

    @property
    def selected(self) -> frozenset[str]:
        """The selected nodes: a row is seen only if each has its last level."""
        return self.graph.selected

    @property
    def variables(self) -> tuple[Variable, ...]:
        """The nodes by name, then the hidden causes."""
        return (*self.graph.nodes, *self.graph.bidirected)

    @property
    def possible_outcomes(self) -> tuple[str, ...]:
        """The nodes among which the outcome is still to be chosen."""
        names = tuple(name for name in self.marked_outcomes if name in self.graph.index)
        return names if self.outcome is None and len(names) > 1 else ()

    def missing_role(self, role: str) -> InputError:
        """The error for a "treatment" or an "outcome" that is needed and not set."""
        if role == "outcome" and (names := self.possible_outcomes):
            return InputError(
                f"The model marks {listing(names)} as outcomes, so one of them must be named."
            )
        return InputError(f"The model marks no {role}, so one must be named.")

    def levels_of(self, variable: Variable) -> tuple[str, ...]:
        self.require_levels()
        return self.levels.get(variable, BINARY)

    def shape_of(self, variable: Variable, parents: tuple[Variable, ...]) -> tuple[int, ...]:
        return tuple(len(self.levels.get(axis, BINARY)) for axis in (*parents, variable))

    def fits(self, variable: Variable, table: Table) -> bool:
        """Whether the table has this variable's parents, in any order, and their levels."""
        causes = self.causes[variable]
        return (
            len(table.parents) == len(causes)
            and set(table.parents) == set(causes)
            and table.values.shape == self.shape_of(variable, table.parents)
        )

    def table_of(self, variable: Variable) -> Table:
        """The variable's own table, or else a made-up one."""
        self.require_levels()
        if variable in self.tables:
            return self.tables[variable]
        parents = self.causes[variable]
        shape = self.shape_of(variable, parents)
        check_table_size(variable, shape)
        if self.is_fitted:
            # Random numbers among fitted ones would pass for findings.
            return Table(parents, np.full(shape, 1 / shape[-1]), made_up=True)
        return seeded_table(variable, parents, tuple(shape), self.seed, self.strength)

    @property
    def unseeded_tables(self) -> dict[Variable, Table]:
        """Its tables, but for those that hold just what the seed gives, as some examples' do.

        Processors differ in the last digit of exp, so a table from another machine is near enough.
        """
        bare = replace(self, tables={}, kind="categorical", fitted_as=frozenset())
        return {
            variable: table
            for variable, table in self.tables.items()
            if table.values.shape != (seeded := bare.table_of(variable).values).shape
            or not np.allclose(table.values, seeded, rtol=1e-12, atol=0)
        }

    def check_tables(self) -> None:
        """Refuse rows that are not distributions. Run where probabilities enter, not per edit."""
        for variable, table in self.tables.items():
            levels = [self.levels.get(parent, BINARY) for parent in table.parents]
            check_probabilities(variable, table, levels)


def _causes(graph: Graph) -> dict[Variable, tuple[Variable, ...]]:
    causes: dict[Variable, tuple[Variable, ...]] = dict.fromkeys(graph.bidirected, ())
    for node in graph.causal_order:
        name = graph.nodes[node]
        hidden = (pair(name, other) for other in graph.names(graph.siblings[node]))
        causes[name] = (*graph.names(graph.parents[node]), *hidden)
    return causes


def check_levels(
    name: str, levels: tuple[str, ...], check_level: Callable[[str], object] = check_name
) -> None:
    limits.check_limit(len(levels), limits.LEVELS, f"levels of a variable ('{name}')")
    if not levels:
        raise InputError(f"'{name}' needs at least one level.")
    for level in levels:
        check_level(level)
    if len(set(levels)) < len(levels):
        raise InputError(f"Two levels of '{name}' have the same name.")


def fingerprint(model: Model, *settings: object) -> str:
    """A cache key. It differs whenever `stored_key` does, or the source of the numbers."""
    numbers = model.numbers
    source = (
        stored_key(model, *settings),
        model.is_fitted,
        numbers.made_up,
        sorted(numbers.residual_bias.items()),
    )
    digest = blake2b(repr(source).encode(), digest_size=16)
    for variable, table in sorted(numbers.tables.items(), key=lambda item: repr(item[0])):
        if table.cases is not None:
            digest.update(repr(variable).encode() + table.cases.tobytes())
    return digest.hexdigest()


def stored_key(model: Model, *settings: object) -> str:
    """Differs whenever the graph, the numbers or the settings do.

    Links, projects and the journals of sweeps hold these keys, so what is hashed must not change.
    """
    graph = model.graph
    parts = (graph.nodes, graph.parents, graph.siblings, sorted(graph.latent), model.seed)
    digest = blake2b(repr((parts, model.strength, settings)).encode(), digest_size=16)
    digest.update(repr(sorted(model.selected)).encode() if model.selected else b"")
    if model.is_linear:
        equations = model.equations
        numbers = (equations.coefficients, equations.variances, equations.intercepts)
        digest.update(repr([sorted(part.items()) for part in numbers]).encode())
        return digest.hexdigest()
    for variable in model.variables:
        table = model.tables.get(variable)
        digest.update(repr((model.levels_of(variable), table and table.parents)).encode())
        if table:
            digest.update(table.values.tobytes())
    return digest.hexdigest()
