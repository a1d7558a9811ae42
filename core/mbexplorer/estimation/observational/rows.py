"""The rows behind an estimate: which are complete, which arm each is in, and how groups differ."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from mbexplorer import progress
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.data.roles import control_of
from mbexplorer.data.spelling import as_number
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.features import center_and_spread
from mbexplorer.estimation.observational.records import (
    ColumnContrast,
    DroppedRows,
    Setting,
    Shortfall,
    ShortfallError,
)
from mbexplorer.estimation.observational.regressions import Mask
from mbexplorer.graph.boundaries import Members
from mbexplorer.graph.mixed import unknown_name
from mbexplorer.wording import listing

FEWEST_IN_ARM = 5
MOST_LEVELS = 20
# A standardized difference under this is taken for none, by custom.
NOTABLE = 0.1


def gaps_in(data: Dataset, name: str) -> Mask | None:
    """The rows to drop for this column. None are if the user made a level of its missing values."""
    return data.missing(name) if name in data.skipping else None


def complete_in(data: Dataset, names: Sequence[str]) -> Mask:
    complete = np.ones(data.rows, bool)
    for name in names:
        if (gaps := gaps_in(data, name)) is not None:
            complete &= ~gaps
    return complete


def taken(data: Dataset, names: Sequence[str], rows: Mask) -> Dataset:
    """These columns and rows, with only the levels that occur there."""
    data = data.select(names)
    data = data if rows.all() else data.take(rows)
    levels, codes = dict(data.levels), dict(data.codes)
    for name in names:
        occurs = np.bincount(codes[name], minlength=len(levels[name])) > 0
        if not occurs.all():
            levels[name] = tuple(
                level for level, has in zip(levels[name], occurs, strict=True) if has
            )
            codes[name] = (occurs.cumsum() - 1).astype(np.uint8)[codes[name]]
    return Dataset(levels, codes, data.numbers, data.binned)


def with_measured_outcome(data: Dataset, outcome: str) -> Dataset:
    """A few numbers such as 44, 52 and 84 are measurements, while 1 to 5 may be codes."""
    gap = data.gap_codes.get(outcome)
    values = [
        np.nan if k == gap else as_number(text) for k, text in enumerate(data.levels[outcome])
    ]
    if outcome in data.numbers or None in values:
        return data
    numbers = np.array(values, float)
    known = np.sort(numbers[~np.isnan(numbers)])
    if len(known) < 3 or ((known % 1 == 0).all() and np.median(np.diff(known)) <= 1):
        return data
    return replace(data, numbers={**data.numbers, outcome: numbers[data.codes[outcome]]})


def shuffled(data: Dataset) -> Ints:
    """An order of the rows that looks random, and is the same however the table was sorted."""
    key, generator = np.zeros(data.rows), np.random.default_rng(0)
    for name in sorted(data.names):
        progress.report()
        # Levels go by their names, since their order is lost when a table is saved as text.
        places = np.argsort(np.argsort(data.levels[name])).astype(float)
        column = (
            np.nan_to_num(data.numbers[name]) if name in data.numbers else places[data.codes[name]]
        )
        key += column / (np.abs(column).max() or 1) * generator.uniform(1, 2)
    return np.argsort(key)[generator.permutation(data.rows)]


@dataclass(frozen=True, eq=False)
class AskedRows:
    """Complete rows, and what is asked of them. The levels are those that the user chose."""

    data: Dataset
    treatments: Members
    outcome: str
    mass: float
    against: Mapping[str, str]
    treated: Mapping[str, str]
    level: str | None
    # Arms that proved too thin to compare.
    skipped: tuple[Setting, ...] = ()
    # Each row's unit, if several rows share one.
    units: Ints | None = None

    @cached_property
    def order(self) -> Ints:
        return shuffled(self.data)

    @property
    def is_event(self) -> bool:
        return self.outcome not in self.data.numbers

    @property
    def has_arms(self) -> bool:
        return not any(name in self.data.numbers for name in self.treatments)

    @cached_property
    def unit(self) -> tuple[float, float]:
        """The center and the spread by which a numeric outcome is scaled, lest squares overflow."""
        return (0, 1) if self.is_event else center_and_spread(self.data.numbers[self.outcome])

    @property
    def outcome_levels(self) -> Sequence[str | None]:
        """By default the last level leads. Of two levels, the other tells nothing more."""
        if not self.is_event:
            return [None]
        levels = sorted(self.data.levels[self.outcome], key=lambda each: each == self.level)[::-1]
        return levels[:1] if len(levels) == 2 else levels

    def outcomes(self, level: str | None) -> Floats:
        """Whether each row has this level, or else its scaled number."""
        if level is None:
            return (self.data.numbers[self.outcome] - self.unit[0]) / self.unit[1]
        code = self.data.levels[self.outcome].index(level)
        return np.asarray(self.data.codes[self.outcome] == code, float)

    @cached_property
    def baseline(self) -> dict[str, str | None]:
        """By default each treatment's level that is named like a control, or else its first."""
        found: dict[str, str | None] = dict.fromkeys(self.treatments)
        for name in (name for name in self.treatments if name not in self.data.numbers):
            rest = [level for level in self.data.levels[name] if level != self.treated.get(name)]
            found[name] = self.against.get(name) or control_of(rest)
        return found

    @cached_property
    def compared(self) -> list[dict[str, str | None]]:
        """One treatment's other levels, the last first, or else all treatments at their last."""
        others: dict[str, list[str | None]] = {}
        for name, base in self.baseline.items():
            chosen = [self.treated[name]] if name in self.treated else []
            rest = [level for level in self.data.levels[name][::-1] if level not in (base, *chosen)]
            others[name] = [None] if base is None else [*chosen, *rest]
        if len(others) > 1:
            return [{name: levels[0] for name, levels in others.items()}]
        return [{name: level} for name, levels in others.items() for level in levels]

    def setting(self, levels: dict[str, str | None]) -> Setting:
        return levels if len(levels) > 1 else levels[self.treatments[0]]

    def rows_at(self, levels: dict[str, str | None]) -> Mask:
        rows = np.ones(self.data.rows, bool)
        for name, level in levels.items():
            if level is not None:
                rows &= self.data.codes[name] == self.data.levels[name].index(level)
        return rows

    @cached_property
    def settings(self) -> list[dict[str, str | None]]:
        """Those of `compared` that have enough rows, and then the baseline."""
        large = [at for at in self.compared if self.rows_at(at).sum() >= FEWEST_IN_ARM]
        large = [at for at in large if self.setting(at) not in self.skipped]
        # No other arm may lead in the place of one that the user chose.
        is_short = not large or (bool(self.treated) and large[0] != self.compared[0])
        return [*(self.compared[:1] if is_short else large), self.baseline]

    @cached_property
    def arms(self) -> list[Mask]:
        return [self.rows_at(levels) for levels in self.settings]

    def may_be_code(self, name: str) -> bool:
        """Whether a numeric covariate may only name groups, as a site's number does."""
        values = self.data.numbers[name]
        return not (values > np.floor(values)).any()

    @cached_property
    def searched(self) -> Mask:
        """The rows in which to look for curves: one of each unit, if whole units were treated.

        Its other rows would make a unit's own quirks pass for a curve.
        """
        rows = np.ones(self.data.rows, bool)
        if self.units is None:
            return rows
        _, first, places = np.unique(self.units[self.order], return_index=True, return_inverse=True)
        for name in self.treatments:
            values = self.data.numbers.get(name, self.data.codes[name])[self.order]
            if (values != values[first][places]).any():
                return rows
        return np.isin(np.arange(self.data.rows), self.order[first])

    def check(self) -> None:
        """Raises a ShortfallError if these rows cannot give even a crude difference."""
        data = self.data
        if data.rows < 2 * FEWEST_IN_ARM:
            raise ShortfallError(Shortfall("few rows", count=data.rows))
        for name in (*self.treatments, self.outcome):
            if data.is_constant(name):
                raise ShortfallError(Shortfall("one value", (name,)))
            if name not in data.numbers and len(data.levels[name]) > MOST_LEVELS:
                raise ShortfallError(Shortfall("many levels", (name,), count=MOST_LEVELS))
        of_outcome = [] if self.level is None else [(self.outcome, self.level)]
        for name, level in (*self.against.items(), *self.treated.items(), *of_outcome):
            if name in data.numbers:
                raise InputError(f"'{name}' is a number, so it has no level '{level}'.")
            if level not in data.levels[name]:
                raise unknown_name(level, data.levels[name], f"level of '{name}'")
        if self.has_arms and self.compared[0] == self.baseline:
            raise InputError(f"An effect compares different levels of {listing(self.treatments)}.")
        for levels, rows in zip(self.settings, self.arms, strict=True):
            if (count := int(rows.sum())) < FEWEST_IN_ARM:
                raise ShortfallError(Shortfall("small arm", (), self.setting(levels), count))


def described(data: Dataset, name: str) -> Iterator[tuple[str | None, Floats]]:
    """The column's numbers, or an indicator of each level worth a line. NaN marks a gap."""
    progress.report()
    if name in data.numbers:
        yield None, data.numbers[name]
        return
    gaps = gaps_in(data, name)
    codes = np.flatnonzero(
        np.bincount(data.codes[name] if gaps is None else data.codes[name][~gaps])
    )
    for code in codes[len(codes) <= 2 :]:
        values = np.asarray(data.codes[name] == code, float)
        yield data.levels[name][code], values if gaps is None else np.where(gaps, np.nan, values)


def contrasts(
    data: Dataset, names: Sequence[str], group: Mask
) -> list[tuple[ColumnContrast, float]]:
    """The group against the other rows, the largest difference first, each with its z."""
    found = []
    for name in names:
        for level, values in described(data, name):
            known = ~np.isnan(values)
            own, others = values[known & group], values[known & ~group]
            if len(own) and len(others):
                means = float(own.mean()), float(others.mean())
                difference = (means[0] - means[1]) / center_and_spread(values)[1]
                z = difference / (1 / len(own) + 1 / len(others)) ** 0.5
                found.append((ColumnContrast(name, level, *means, difference), z))
    return sorted(found, key=lambda pair: -abs(pair[0].difference))


def dropped_rows(data: Dataset, names: Sequence[str], complete: Mask) -> DroppedRows | None:
    if complete.all():
        return None
    counts = {name: int(rows.sum()) for name in names if (rows := gaps_in(data, name)) is not None}
    found = contrasts(data, names, ~complete)
    critical = -ndtri(0.025 / max(len(found), 1))
    return DroppedRows(
        int((~complete).sum()),
        dict(sorted(counts.items(), key=lambda pair: -pair[1])),
        tuple(each for each, _ in found),
        tuple(each for each, z in found if abs(z) > critical and abs(each.difference) > NOTABLE),
    )
