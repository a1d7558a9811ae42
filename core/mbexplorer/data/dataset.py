"""A table of data, held as small integer codes, and as floats where a column is numeric."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from mbexplorer import limits
from mbexplorer.graph.mixed import unknown_name

Codes = NDArray[np.uint8]
Floats = NDArray[np.float64]


def check_data_size(rows: int, columns: int) -> None:
    limits.check_limit(rows, limits.DATA_ROWS, "rows in a data set")
    limits.check_limit(rows * columns, limits.DATA_CELLS, "cells in a data set")


@dataclass(frozen=True, eq=False)
class Dataset:
    """Row i of column `name` holds the level `levels[name][codes[name][i]]`.

    A numeric column also has its `numbers`, with NaN for a missing one. Its levels are then its
    bins, for the methods that need levels. A column that the user cut into bins is its levels,
    and `binned` keeps the numbers behind them.

    Missing values have a level too, whose code is in `gap_codes`. In the columns of `skipping`
    it only holds their place, and a test of such a column must leave those rows out.
    """

    levels: Mapping[str, tuple[str, ...]]
    codes: Mapping[str, Codes]
    numbers: Mapping[str, Floats] = field(default_factory=dict)
    binned: Mapping[str, Floats] = field(default_factory=dict)
    gap_codes: Mapping[str, int] = field(default_factory=dict)
    skipping: frozenset[str] = frozenset()

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(self.codes)

    @property
    def rows(self) -> int:
        return len(next(iter(self.codes.values()), ()))

    def take(self, rows: NDArray[np.intp] | NDArray[np.bool_] | slice) -> "Dataset":
        if isinstance(rows, np.ndarray) and rows.dtype == bool:
            rows = np.flatnonzero(rows)  # once, and not again for each column
        return replace(
            self,
            codes={name: column[rows] for name, column in self.codes.items()},
            numbers={name: column[rows] for name, column in self.numbers.items()},
            binned={name: column[rows] for name, column in self.binned.items()},
        )

    def head(self, rows: int) -> "Dataset":
        return self.take(slice(rows))

    def select(self, names: Sequence[str]) -> "Dataset":
        for name in names:
            if name not in self.codes:
                raise unknown_name(name, self.names, "column")
        return Dataset(
            {name: self.levels[name] for name in names},
            {name: self.codes[name] for name in names},
            {name: self.numbers[name] for name in names if name in self.numbers},
            {name: self.binned[name] for name in names if name in self.binned},
            {name: self.gap_codes[name] for name in names if name in self.gap_codes},
            self.skipping.intersection(names),
        )

    def missing(self, name: str) -> NDArray[np.bool_] | None:
        """The rows that lack a value in this column, or None if none does."""
        if name not in self.gap_codes:
            return None
        rows = np.equal(self.codes[name], self.gap_codes[name])
        return rows if rows.any() else None

    def unbinned(self, names: Collection[str]) -> "Dataset":
        """The same rows, in which those of `names` that were cut into bins are numeric again."""
        restored = {name: self.binned[name] for name in names if name in self.binned}
        return replace(self, numbers={**self.numbers, **restored})

    def filled(self) -> "Dataset":
        """The same rows, with a column's first known value in each gap that it is `skipping`."""
        codes, numbers = dict(self.codes), dict(self.numbers)
        for name in self.skipping:
            if (gaps := self.missing(name)) is not None:
                codes[name] = np.where(gaps, codes[name][gaps.argmin()], codes[name])
                if name in numbers:
                    numbers[name] = np.where(gaps, numbers[name][gaps.argmin()], numbers[name])
        return replace(self, codes=codes, numbers=numbers)

    def is_constant(self, name: str) -> bool:
        column = self.numbers.get(name, self.codes[name])
        return bool((column == column[0]).all())

    def is_coarse(self, name: str) -> bool:
        """Whether some level of the column holds different numbers."""
        numbers = self.numbers.get(name, self.binned.get(name))
        return numbers is not None and len(np.unique(numbers)) > len(self.seen(name))

    def seen(self, name: str) -> list[str]:
        """The levels that some row has."""
        return [self.levels[name][code] for code in np.flatnonzero(np.bincount(self.codes[name]))]

    def matrix(self, name: str) -> Floats:
        """The column as a regression takes it: its numbers, or indicators of all levels but one.

        The indicators are of the levels that occur, after the first. Missing numbers are set to
        the mean, and a second column flags them.
        """
        if name not in self.numbers:
            codes = self.codes[name]
            return np.asarray(codes[:, None] == np.flatnonzero(np.bincount(codes))[1:], float)
        numbers = self.numbers[name]
        if not (gaps := np.isnan(numbers)).any():
            return numbers[:, None]
        mean = 0.0 if gaps.all() else numbers[~gaps].mean()
        return np.column_stack([np.where(gaps, mean, numbers), gaps])


def stack(tables: Sequence[Dataset]) -> Dataset:
    """The first table's columns, with the rows of all. The tables must share their levels."""
    first = tables[0]
    codes = {name: np.concatenate([table.codes[name] for table in tables]) for name in first.names}
    numbers = {
        name: np.concatenate([table.numbers[name] for table in tables])
        for name in first.numbers
        if all(name in table.numbers for table in tables)
    }
    return Dataset(first.levels, codes, numbers)
