"""Counts of the outcome by stratum, in the first rows of a table at several sizes at once."""

from collections.abc import Iterable, Iterator, Sequence
from math import prod

import numpy as np

from mbexplorer.data.counting import Ints, Stratifier
from mbexplorer.data.dataset import Dataset, stack
from mbexplorer.graph.boundaries import Members

# So many rows stay in the processor's cache, which keeps the time linear in the rows.
_BLOCK = 32_768
_MOST_DENSE_CELLS = 4_000_000


def size_groups(sizes: Sequence[int]) -> Ints:
    """For each row, the first of the rising `sizes` that includes it."""
    return np.repeat(np.arange(len(sizes)), np.diff(sizes, prepend=0))


class OutcomeCounts:
    """Counts of the outcome in the strata of any set, for each of several groups of rows."""

    def __init__(
        self, data: Dataset, outcome: str, groups: Ints | None = None, group_count: int = 1
    ) -> None:
        self.stratifier = Stratifier(data)
        self._data = data
        self._levels = len(data.levels[outcome])
        self._group_count = group_count
        codes = data.codes[outcome]
        self._cell = codes if groups is None else groups * self._levels + codes

    def __call__(self, parents: Iterable[str]) -> Ints:
        """Axes: group, stratum, outcome level."""
        strata = self.stratifier.strata(parents)
        cells = strata.split(self._cell, self._group_count * self._levels)
        counts = np.bincount(cells.keys, minlength=cells.size)
        return counts.reshape(strata.size, self._group_count, self._levels).swapaxes(0, 1)

    def once(self, parents: Sequence[str]) -> Ints:
        """The same for a set that will not be extended, whose own strata need not be kept."""
        strata, codes = self.stratifier.strata(parents[:-1]), self._data.codes[parents[-1]]
        levels, cells = len(self._data.levels[parents[-1]]), self._group_count * self._levels
        size = strata.size * levels * cells
        if size > min(_BLOCK, 4 * len(codes)):
            return self(parents)
        counts = np.zeros(size, dtype=np.intp)
        for start in range(0, len(codes), _BLOCK):
            rows = slice(start, start + _BLOCK)
            keys = (strata.keys[rows].astype(np.uint16) * levels + codes[rows]) * cells
            counts += np.bincount(keys + self._cell[rows], minlength=size)
        return counts.reshape(-1, self._group_count, self._levels).swapaxes(0, 1)

    def of_subsets(self, sets: Sequence[Members]) -> Iterator[tuple[Members, Ints]]:
        """The counts of each set, in any order. They are all the subsets with one first member.

        If the largest set's table is small, the others are sums of it, and no row is read again.
        """
        whole = max(sets, key=len)
        shape = [*(len(self._data.levels[n]) for n in whole), self._group_count * self._levels]
        if prod(shape) > min(_MOST_DENSE_CELLS, 16 * self._data.rows):
            return ((members, self(members)) for members in sets)

        def sums(members: Members, table: Ints, start: int) -> Iterator[tuple[Members, Ints]]:
            yield members, table.reshape(-1, self._group_count, self._levels).swapaxes(0, 1)
            for i in range(start, len(members)):
                yield from sums(members[:i] + members[i + 1 :], table.sum(axis=i), i)

        keys = np.ravel_multi_index([*(self._data.codes[n] for n in whole), self._cell], shape)
        return sums(whole, np.bincount(keys, minlength=prod(shape)).reshape(shape), 1)


class Matches:
    """The outcomes of the rows that are like each unit in a set of covariates, in each arm."""

    def __init__(
        self,
        data: Dataset,
        treatment: str,
        outcome: str,
        units: Dataset,
        sizes: Sequence[int] | None = None,
    ) -> None:
        sizes = [data.rows] if sizes is None else sizes
        self._treatment, self._rows = treatment, sizes[-1]
        self._shape = (len(sizes), len(data.levels[treatment]))
        covariates = [n for n in data.names if n in units.codes and n not in (treatment, outcome)]
        data = data.select([treatment, outcome, *covariates]).head(sizes[-1])
        blank = np.zeros(units.rows, dtype=np.uint8)
        padded = Dataset(data.levels, {**units.codes, treatment: blank, outcome: blank})
        # The units get strata with the rows, but are counted in a last group of their own.
        last = len(sizes) * self._shape[1]
        groups = size_groups(sizes) * self._shape[1] + data.codes[treatment]
        groups = np.concatenate([groups, np.full(units.rows, last)])
        self._counts = OutcomeCounts(stack([data, padded]), outcome, groups, last + 1)

    def __call__(self, members: Iterable[str]) -> Ints:
        """Axes: size, unit, arm, outcome level."""
        covariates = [name for name in members if name != self._treatment]
        strata = self._counts.stratifier.strata(covariates).keys[self._rows :]
        counts = self._counts(covariates)[:-1, strata]
        return counts.reshape(*self._shape, *counts.shape[1:]).swapaxes(1, 2).cumsum(axis=0)


class MatchesInEverySet:
    """`Matches` for a few units in every subset of a few `names`, from one pass over the rows."""

    def __init__(
        self,
        data: Dataset,
        treatment: str,
        outcome: str,
        units: Dataset,
        sizes: Sequence[int],
        names: Sequence[str],
    ) -> None:
        data, self._bits = data.head(sizes[-1]), {name: 1 << i for i, name in enumerate(names)}
        shape = (1 << len(names), len(sizes), *(len(data.levels[n]) for n in (treatment, outcome)))
        cells = size_groups(sizes), data.codes[treatment], data.codes[outcome]
        tables = []
        for unit in range(units.rows):
            agreed = np.zeros(data.rows, dtype=np.intp)
            for name, bit in self._bits.items():
                agreed += bit * (data.codes[name] == units.codes[name][unit])
            keys = np.ravel_multi_index((agreed, *cells), shape)
            tables.append(np.bincount(keys, minlength=prod(shape)).reshape(shape))
        self._counts = np.stack(tables, axis=2).cumsum(axis=1)
        # A row that agrees with a unit in a set also agrees in its subsets.
        for bit in self._bits.values():
            halves = self._counts.reshape(-1, 2, bit, *self._counts.shape[1:])
            halves[:, 0] += halves[:, 1]

    def __call__(self, members: Iterable[str]) -> Ints:
        counts: Ints = self._counts[sum(self._bits.get(name, 0) for name in members)]
        return counts


def distinct(data: Dataset, names: Sequence[str]) -> tuple[Dataset, Ints]:
    """One row for each configuration of `names`, in order; and which one each row has."""
    keys = Stratifier(data).strata(names).keys
    _, first, place = np.unique(keys, return_index=True, return_inverse=True)
    return data.take(first), place
