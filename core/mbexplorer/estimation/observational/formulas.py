"""A formula on a table: on its frequencies, or on its covariances if it has numbers.

The interval is from the Bayesian bootstrap, whose weights never empty a stratum. Arrays begin with
an axis for the resamples.
"""

from collections.abc import Iterator
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from mbexplorer import progress
from mbexplorer.data.dataset import Floats
from mbexplorer.estimation.findimb.features import center_and_spread
from mbexplorer.estimation.observational.differences import Measured
from mbexplorer.estimation.observational.records import Interval, Shortfall, ShortfallError
from mbexplorer.estimation.observational.rows import AskedRows
from mbexplorer.estimation.observational.slopes import Covariates
from mbexplorer.graph.boundaries import Members
from mbexplorer.graph.formula import Formula, Product, Ratio, Sum, Term

_RESAMPLES, _MOST_CELLS, _BATCH_CELLS, _GROUPS = 2000, 20_000, 1_000_000, 500
# The share of an arm's distribution that may fall in strata with no rows. The interval then
# widens by the most that those strata could change.
_MOST_UNSEEN = 0.02
# In so few rows a stratum's own variance is not to be trusted.
_FEW_ROWS = 5


class FormulaEffect(NamedTuple):
    difference: Measured
    means: tuple[float, float] | None = None
    ratio: tuple[float, Interval] | None = None
    parts: tuple[tuple[str, Measured], ...] = ()


def _summary(values: Floats, mass: float, slack: float = 0.0) -> Measured:
    """The first value is the table's own, and the others are the resamples'."""
    value, (low, high) = float(values[0]), np.quantile(values[1:], [(1 - mass) / 2, (1 + mass) / 2])
    interval = min(float(low), value) - slack, max(float(high), value) + slack
    return Measured(value, float(values[1:].std()), interval)


def by_frequencies(asked: AskedRows, formula: Formula, level: str | None) -> list[FormulaEffect]:
    """An effect for each arm but the baseline.

    A number between 0 and 1 is read as the chance of a yes, whose risk is then the number's mean.
    """
    data, outcomes = asked.data, asked.outcomes(level)
    names = (*sorted(set(data.names) - {asked.outcome}), asked.outcome)
    shape = tuple(len(data.levels[name]) for name in names[:-1])
    if prod(shape) > _MOST_CELLS:
        raise ShortfallError(Shortfall("empty stratum", names[:-1]))
    low, span = outcomes.min(), float(np.ptp(outcomes))
    cells = np.ravel_multi_index([data.codes[name] for name in names[:-1]], shape)
    tables = _tables(cells, prod(shape), (outcomes - low) / span, asked.is_event)
    risks, seen = np.concatenate(
        [_risks(asked, formula, names, table.reshape(-1, *shape, 2)) for table in tables], axis=-1
    )
    unseen = np.maximum(1 - seen[:, 0], 0).round(9)
    if unseen.max() > _MOST_UNSEEN:
        raise ShortfallError(Shortfall("empty stratum", names[:-1]))
    effects = []
    for own, lost in zip(risks[:-1], unseen[:-1], strict=True):
        found = _summary(own - risks[-1], asked.mass, float(lost + unseen[-1])).scaled(span)
        ratio = None
        if asked.is_event and min(own[0], risks[-1, 0]) > 1e-9 and not lost + unseen[-1]:
            ratios = _summary(own / np.maximum(risks[-1], 1e-12), asked.mass)
            ratio = ratios.value, ratios.interval
        means = float(low + span * own[0]), float(low + span * risks[-1, 0])
        effects.append(FormulaEffect(found, means, ratio))
    return effects


def _tables(cells: np.ndarray, count: int, chances: Floats, is_event: bool) -> Iterator[Floats]:
    """The weights of no and yes in each cell: in the table itself, and then in resamples."""
    sizes, yes = np.bincount(cells, minlength=count), np.bincount(cells, chances, count)
    counts = np.stack([sizes - yes, yes], axis=-1)
    yield counts[None]
    generator, rows, occupied = np.random.default_rng(0), np.maximum(sizes, 1), sizes > 0
    means = yes / rows
    squares = np.bincount(cells, (chances - means[cells]) ** 2, count)
    pooled = squares.sum() / max(len(cells) - occupied.sum(), 1)
    errors = np.sqrt(np.where(sizes < _FEW_ROWS, pooled, squares / np.maximum(sizes - 1, 1)) / rows)
    # A cell with no case yet may have some: a little of each outcome is shared among the cells.
    prior = occupied[:, None] * min(0.5, 2 / occupied.sum())
    batch = min(max(_BATCH_CELLS // count, 1), _RESAMPLES)
    for _ in range(0, _RESAMPLES, batch):
        progress.report()
        if is_event:
            yield generator.standard_gamma(counts + prior, (batch, count, 2))
        else:
            drawn = means + errors * generator.standard_normal((batch, count))
            weights = generator.standard_gamma(sizes, (batch, count))
            yield np.stack([1 - drawn, drawn], axis=-1) * weights[..., None]


def _risks(asked: AskedRows, formula: Formula, names: Members, counts: Floats) -> Floats:
    """Axes: the risk or the share of the distribution that is seen; arm; resample."""

    def axes(chosen: frozenset[str]) -> tuple[int, ...]:
        return tuple(place + 1 for place, name in enumerate(names) if name in chosen)

    def margin(kept: frozenset[str]) -> Floats:
        return np.asarray(counts.sum(axis=axes(frozenset(names) - kept), keepdims=True))

    def value(part: Formula) -> Floats:
        match part:
            case Term(of, given):
                return _quotient(margin(of | given), margin(given))
            case Sum(over, body):
                return np.asarray(value(body).sum(axis=axes(over), keepdims=True))
            case Ratio(above, below):
                return _quotient(value(above), value(below))
            case Product(factors):
                return reduce(np.multiply, map(value, factors))

    # Any value of a spare variable gives the same answer, so each counts by its rows.
    treatments = frozenset(asked.treatments)
    spare = formula.free - treatments - {asked.outcome}
    weights = margin(spare | treatments) if spare else np.ones_like(margin(treatments))
    weights = _quotient(weights, weights.sum(axis=axes(spare), keepdims=True))
    joint = (value(formula) * weights).sum(axis=axes(spare), keepdims=True)
    found = []
    for levels in asked.settings:
        place = (
            asked.data.levels[name].index(str(levels[name])) if name in levels else 0
            for name in names[:-1]
        )
        no, yes = joint[:, *place].T
        found.append([_quotient(yes, no + yes), no + yes])
    return np.array(found).swapaxes(0, 1)


def _quotient(above: Floats, below: Floats) -> Floats:
    """0 where the stratum has no rows, so that its share of the distribution is lost."""
    return np.asarray(above / np.where(below != 0, below, np.inf))


def by_covariances(asked: AskedRows, formula: Formula, level: str | None) -> list[FormulaEffect]:
    """The formula for a linear model. It is refused if the rows show a curve or a product."""
    data, names = asked.data, asked.data.names
    numeric = tuple(name for name in names if name in data.numbers and name != asked.outcome)
    refusal = ShortfallError(Shortfall("needs levels", numeric))
    if any(name not in data.numbers and len(data.levels[name]) != 2 for name in names):
        raise refusal
    columns, units = {}, {}
    for name in names:
        raw = data.numbers.get(name, data.codes[name]).astype(float)
        if name == asked.outcome:
            raw = asked.outcomes(level)
        elif name in asked.treatments and name not in data.numbers:
            raw = np.asarray(
                data.codes[name] != data.levels[name].index(str(asked.baseline[name])), float
            )
        center, units[name] = center_and_spread(raw)
        columns[name] = (raw - center) / units[name]
    values = np.array([np.ones(data.rows), *columns.values()])
    if np.isnan(values).any() or np.linalg.eigvalsh(values @ values.T)[0] < 1e-9 * data.rows:
        raise refusal
    for term in set(_terms(formula)):
        targets = np.array([columns[name] for name in sorted(term.of)])
        if Covariates(asked, tuple(sorted(term.given))).shows_curves(targets):
            raise refusal

    groups = np.array_split(asked.order, min(_GROUPS, data.rows))
    grams = np.array([values[:, rows] @ values[:, rows].T for rows in groups])
    weights = np.random.default_rng(0).standard_exponential((_RESAMPLES + 1, len(groups)))
    weights[0] = 1
    moments = np.tensordot(weights, grams, 1)
    moments /= moments[:, :1, :1].copy()
    precision = _precision(
        formula, names, moments[:, 1:, 1:] - moments[:, 1:, :1] * moments[:, :1, 1:]
    )
    y = names.index(asked.outcome)
    slopes = -precision[:, y] / precision[:, y, y, None] * units[asked.outcome]
    changed = [n for n, to in asked.settings[0].items() if to is None or to != asked.baseline[n]]
    own = {name: slopes[:, names.index(name)] / units[name] for name in changed}
    parts = tuple((name, _summary(values, asked.mass)) for name, values in own.items())
    return [FormulaEffect(_summary(np.sum([*own.values()], axis=0), asked.mass), parts=parts)]


def _terms(formula: Formula) -> Iterator[Term]:
    match formula:
        case Term():
            yield formula
        case Sum(_, body):
            yield from _terms(body)
        case Ratio(above, below):
            yield from (*_terms(above), *_terms(below))
        case Product(factors):
            for factor in factors:
                yield from _terms(factor)


def _precision(formula: Formula, names: Members, covariances: Floats) -> Floats:
    """The quadratic form in the formula's exponent, if the variables are jointly normal."""

    def places(chosen: frozenset[str]) -> list[int]:
        return [place for place, name in enumerate(names) if name in chosen]

    def of_margin(chosen: frozenset[str]) -> Floats:
        form, at = np.zeros_like(covariances), np.array(places(chosen), int)
        form[:, at[:, None], at] = np.linalg.inv(covariances[:, at[:, None], at])
        return form

    def value(part: Formula) -> Floats:
        match part:
            case Term(of, given):
                return of_margin(of | given) - of_margin(given)
            case Sum(over, body):
                form, out = value(body), places(over)
                summed = np.linalg.solve(form[:, out][:, :, out], form[:, out])
                return np.asarray(form - form[:, :, out] @ summed)
            case Ratio(above, below):
                return value(above) - value(below)
            case Product(factors):
                return reduce(np.add, map(value, factors))

    return value(formula)
