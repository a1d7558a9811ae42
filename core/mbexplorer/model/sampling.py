"""Drawing rows from a model, as observed or in a randomized trial."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from math import floor, log10
from statistics import NormalDist

import numpy as np

from mbexplorer import limits, progress
from mbexplorer.data.binning import bin_labels
from mbexplorer.data.dataset import Codes, Dataset, Floats, check_data_size
from mbexplorer.errors import InputError, LimitError
from mbexplorer.graph.bitsets import closure, members
from mbexplorer.graph.boundaries import Members, check_measured
from mbexplorer.graph.mixed import Named, Variable, as_names
from mbexplorer.model.inference import joint, selected_tables, selection_text
from mbexplorer.model.linear.solving import Normal, solve
from mbexplorer.model.model import Model, check_seed
from mbexplorer.model.provenance import behind, require_fitted
from mbexplorer.model.tables import Table, check_table_size

Streams = Mapping[Variable, np.random.Generator]

_BATCH = 20_000


def sample(
    model: Model,
    rows: int,
    seed: int = 0,
    randomize: Named | None = None,
    columns: Sequence[str] | None = None,
) -> Dataset:
    """`columns`, or all measured variables, of `rows` units.

    A trial sets the variables to `randomize` evenly, and independently of each other.

    Each variable has a random stream of its own, so a larger sample begins with the smaller
    one. A trial and an observational sample with the same seed are independent. Under
    selection, both have `rows` rows in which each selected node has its last level.
    """
    columns = model.graph.measured if columns is None else columns
    randomize = as_names(randomize)
    check_seed(seed)
    check_sample(model, rows, randomize, columns)
    if model.is_linear:
        return sample_numbers(model, rows, seed, randomize, columns)
    needed = _needed(model, columns)
    streams = {
        variable: np.random.default_rng([seed, stream, int(bool(randomize))])
        for stream, variable in enumerate(model.causes)
        if variable in needed
    }
    codes = _selected_rows(model, rows, randomize, streams) if model.graph.selected else {}
    for variable, rng in streams.items():
        progress.report()
        if variable not in codes:
            codes[variable] = _draw(_table(model, variable, randomize), codes, rows, rng)
    return Dataset({n: model.levels_of(n) for n in columns}, {n: codes[n] for n in columns})


def check_sample(
    model: Model, rows: int, randomize: Named | None = None, columns: Sequence[str] | None = None
) -> None:
    """Refuses, without drawing a row, a sample that cannot be drawn."""
    columns = model.graph.measured if columns is None else columns
    if not columns:
        raise InputError("The model has no measured variable to sample.")
    if rows < 0:
        raise InputError("The number of rows cannot be negative.")
    randomize = as_names(randomize)
    for name in randomize:
        check_measured(model.graph, name, "randomized variable")
    needed = _needed(model, columns)
    # A linear model's trial draws a treatment with the mean and variance that it had.
    drawn = behind(model, [*columns, *model.selected], () if model.is_linear else randomize)
    require_fitted(model, drawn, "A sample")
    # Latent and hidden causes are drawn too, and take the same memory.
    check_data_size(rows, len(needed))
    if model.is_linear:
        solve(model.graph, model.equations)
        return
    for variable in model.variables:
        if variable in needed and variable not in randomize:
            check_table_size(variable, model.shape_of(variable, model.causes[variable]))
    if model.graph.selected:
        with suppress(LimitError):
            joint(model, (), randomize)


def _needed(model: Model, columns: Sequence[str]) -> set[Variable]:
    graph = model.graph
    nodes = graph.names(closure(graph.mask(columns) | graph.selected_mask, graph.parents))
    return {*nodes, *(cause for name in nodes for cause in model.causes[name])}


def _table(model: Model, variable: Variable, randomize: Members) -> Table:
    if variable not in randomize:
        return model.table_of(variable)
    arms = len(model.levels_of(variable))
    return Table((), np.full(arms, 1 / arms))


def _selected_rows(
    model: Model, rows: int, randomize: Members, streams: Streams
) -> dict[Variable, Codes]:
    """The selected nodes and their ancestors. Selection tells nothing more about the others."""
    try:
        tables = selected_tables(model, randomize)
    except LimitError:
        return _by_rejection(model, rows, randomize, streams)
    codes: dict[Variable, Codes] = {}
    for variable, table in tables.items():
        codes[variable] = _draw(table, codes, rows, streams[variable])
    return codes


def _by_rejection(
    model: Model, rows: int, randomize: Members, streams: Streams
) -> dict[Variable, Codes]:
    """Draws units and keeps the selected ones, in a model too large for exact inference."""
    needed = _needed(model, ())
    tables = {v: _table(model, v, randomize) for v in streams if v in needed}
    kept: dict[Variable, list[Codes]] = {v: [np.zeros(0, np.uint8)] for v in tables}
    found = tried = 0
    while found < rows:
        if tried * len(tables) >= limits.REJECTED_CELLS:
            raise LimitError(
                f"Selection is too rare to sample in a model this large: of {tried:,} units drawn,"
                f" {found:,} had {selection_text(model)}, and {rows:,} are needed."
            )
        batch: dict[Variable, Codes] = {}
        for variable, table in tables.items():
            batch[variable] = _draw(table, batch, _BATCH, streams[variable])
        last = [batch[name] == len(model.levels_of(name)) - 1 for name in model.graph.selected]
        seen = np.logical_and.reduce(last)
        for variable, codes in batch.items():
            kept[variable].append(codes[seen])
        found, tried = found + int(seen.sum()), tried + _BATCH
    return {variable: np.concatenate(parts)[:rows] for variable, parts in kept.items()}


def _draw(table: Table, codes: dict[Variable, Codes], rows: int, rng: np.random.Generator) -> Codes:
    configuration = np.zeros(rows, dtype=np.intp)
    for parent, size in zip(table.parents, table.values.shape, strict=False):
        configuration *= size
        configuration += codes[parent]
    cumulative = table.rows.cumsum(axis=1)
    cumulative /= cumulative[:, -1:]
    uniform = rng.random(rows)
    drawn = np.zeros(rows, dtype=np.uint8)
    for threshold in cumulative.T[:-1]:
        drawn += uniform >= threshold.take(configuration)
    return drawn


_THIRD = NormalDist().inv_cdf(2 / 3)


def selected_values(model: Model) -> dict[str, float]:
    """In the rows that are seen, each selected variable is a standard deviation above its mean."""
    names, normal = sorted(model.selected), model.normal
    values = normal.means(names) + np.sqrt(normal.variances(names))
    return dict(zip(names, values.tolist(), strict=True))


def sample_numbers(
    model: Model, rows: int, seed: int, randomize: Members, columns: Sequence[str]
) -> Dataset:
    """Each column also has three levels, the population's thirds, for methods that need levels."""
    normal = model.normal.randomized(randomize) if randomize else model.normal
    selected = selected_values(model)
    drawn = _draw_numbers(normal, rows, [seed, int(bool(randomize))], [*columns, *selected])
    numbers = {name: drawn[name] for name in columns}
    if selected:
        # In a normal distribution, moving each row along the regression on S conditions on S.
        gaps = np.array([value - drawn[name] for name, value in selected.items()])
        for name in columns:
            numbers[name] = drawn[name] + normal.regression(name, [*selected]) @ gaps
        numbers |= {name: np.full(rows, selected[name]) for name in columns if name in selected}
    spreads = np.sqrt(normal.variances(columns))
    cuts = dict(zip(columns, map(_thirds, normal.means(columns), spreads), strict=True))
    return Dataset(
        {name: bin_labels(cuts[name]) for name in columns},
        {name: np.searchsorted(cuts[name], numbers[name]).astype(np.uint8) for name in columns},
        numbers,
    )


def _draw_numbers(
    normal: Normal, rows: int, seeds: list[int], names: Sequence[str]
) -> dict[str, Floats]:
    """The named variables and their ancestors. Each noise has a random stream of its own."""

    def standard(node: int) -> Floats:
        return np.random.default_rng([*seeds, node]).standard_normal(rows)

    graph, equations = normal.graph, normal.equations
    needed = closure(graph.mask(names), graph.parents)
    mixed = dict(zip(normal.correlated, normal.mixing, strict=True))
    values: dict[str, Floats] = {}
    for node in (node for node in graph.causal_order if needed >> node & 1):
        name = graph.nodes[node]
        column = np.full(rows, equations.intercepts.get(name, 0.0), float)
        if node in mixed:
            for place in np.flatnonzero(mixed[node]):
                column += mixed[node][place] * standard(normal.correlated[place])
        else:
            column += np.sqrt(normal.noise[node]) * standard(node)
        for parent in (graph.nodes[at] for at in members(graph.parents[node])):
            column += equations.coefficients[parent, name, False] * values[parent]
        values[name] = column
    return values


def _thirds(mean: float, spread: float) -> tuple[float, ...]:
    places = 2 - floor(log10(spread) + 1e-9)
    return tuple(round(float(mean + side * _THIRD * spread), places) for side in (-1, 1))
