"""Refuses observational rows that are the trial's own, which would count twice."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import bdtrc, pdtrc

from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Dataset, Floats
from mbexplorer.data.proposal import words_of
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.study import Study
from mbexplorer.wording import counted, listing

Keys = NDArray[np.uint64]

_FAR_BEYOND_CHANCE = 1e-6
_FEWEST_ROWS, _LOOKED_AT = 10, 1000
# So many rows in one order are unique even in a table of a few columns with levels.
_RUN = 30
_MIXER = np.uint64(0x9E3779B97F4A7C15)
# What a double's mantissa has beyond a single's, and the rows that fit the processor's cache.
_SPARE_BITS, _BLOCK_ROWS = 29, 32_000
_UNIT_WORDS = {"id", "pid", "patid", "subjid", "usubjid", "mrn", "no", "number"}
_UNIT_WORDS |= {"patient", "subject", "participant", "person"}
_ADVICE = "A unit in both would count twice. Take the trial's units out of the observational rows."


def check_distinct_rows(study: Study) -> None:
    tables = study.observational, study.experimental
    if min(table.rows for table in tables) < _FEWEST_ROWS:
        return
    # One export may have rounded what the other did not, so rows are compared without that too.
    rounded = [n for n in study.experimental.names if any(_is_fractional(t, n) for t in tables)]
    whole = [name for name in study.experimental.names if name not in rounded]
    coarse = [_row_keys(table, whole, np.zeros(table.rows, np.uint64)) for table in tables]
    records, trial = (_row_keys(t, rounded, keys) for t, keys in zip(tables, coarse, strict=True))
    if len(records) == len(trial) and np.array_equal(np.sort(records), np.sort(trial)):
        raise InputError(
            "The observational rows and the trial's are the same rows, and would count twice."
            " Check that the two tables, or the two sheets, are different ones."
        )
    _check_shared(records, trial)
    if rounded:
        _check_shared(coarse[0], coarse[1], f" in all but {listing(map(repr, rounded))}")
    if _shares_too_many(_run_keys(records), _run_keys(trial)):
        raise InputError(f"The observational rows repeat the trial's, in their order. {_ADVICE}")


def _check_shared(records: Keys, trial: Keys, where: str = "") -> None:
    if _shares_too_many(records, trial):
        copies = counted(int(np.isin(trial, records).sum()), "row")
        raise InputError(
            f"The observational rows repeat {copies} of the trial{where}, far more than chance"
            f" would. {_ADVICE}"
        )


def _values(table: Dataset, name: str) -> NDArray[np.unsignedinteger]:
    """A level's code, or a number's bits as far as single precision has them.

    A copy may have passed through single precision, and a missing number must equal itself.
    """
    numbers = table.numbers.get(name, table.binned.get(name))
    if numbers is None:
        return table.codes[name]
    bits = np.where(np.isnan(numbers), np.pi, numbers + 0.0).view(np.uint64)
    # Rounded as a cast rounds, to even on a tie. A cast would lose very large and small numbers.
    bits += (bits >> _SPARE_BITS & 1) + (2 ** (_SPARE_BITS - 1) - 1)
    bits >>= _SPARE_BITS
    return bits


def _is_fractional(table: Dataset, name: str) -> bool:
    numbers = table.numbers.get(name, table.binned.get(name))
    return numbers is not None and bool((np.nan_to_num(numbers[:_LOOKED_AT]) % 1).any())


def _row_keys(table: Dataset, names: Sequence[str], earlier: Keys) -> Keys:
    """The `earlier` keys, which stand for other columns, with these columns mixed in."""
    keys = earlier.copy()
    for start in range(0, table.rows, _BLOCK_ROWS):
        rows = slice(start, start + _BLOCK_ROWS)
        block, own = table.take(rows), keys[rows]
        for name in names:
            own += _values(block, name)
            own *= _MIXER
            own ^= own >> 32
    return keys


def _run_keys(rows: Keys) -> Keys:
    """A key for each run of rows. Runs that are mostly one row are common in sorted tables."""
    count = max(len(rows) - _RUN + 1, 0)
    keys, changes = np.zeros(count, dtype=np.uint64), np.zeros(count, dtype=np.uint8)
    for step in range(_RUN):
        keys = keys * _MIXER + rows[step : step + count]
        if step:
            changes += rows[step : step + count] != rows[step - 1 : step - 1 + count]
    return keys[changes > _RUN // 3]


def _shares_too_many(first: Keys, second: Keys) -> bool:
    """Judges by the keys that occur exactly twice in all, which need no model of the rows.

    By the Cauchy–Schwarz inequality, two independent tables are expected to have at most 2√(ab)
    such pairs between them, where a and b are the pairs within each, however unlike they are.
    """
    if not (len(first) and len(second)):
        return False
    _, place, totals = np.unique(np.append(first, second), return_inverse=True, return_counts=True)
    in_second = np.bincount(place[len(first) :], minlength=len(totals))[totals == 2]
    a, between, b = np.bincount(in_second, minlength=3)
    small, large = sorted((len(first), len(second)))
    # The smaller table's few pairs say little, so what like tables would share is a floor.
    alike = 2 * (a if len(first) == large else b) * small / large
    expected = 1.5 * max(2 * np.sqrt((a + 1) * (b + 1)), alike)
    return bool(between and pdtrc(between - 1, expected) < _FAR_BEYOND_CHANCE)


def check_one_row_each(frame: pd.DataFrame, rows: Ints, source: str) -> None:
    """Visits of one patient are not independent. An ID with a few slips in it is let pass."""
    for label in frame.columns:
        words = set(words_of(str(label)))
        if words and words <= _UNIT_WORDS and not words <= {"no", "number"}:
            ids = frame[label].iloc[rows].dropna()
            units = ids[ids.astype(str).str.strip() != ""]
            if _FEWEST_ROWS < units.nunique() < 0.9 * len(units):
                raise InputError(
                    f"{source}: By '{label}', the {len(units):,} rows are of only"
                    f" {units.nunique():,} units, which would count twice or more. Keep one row for"
                    " each unit, such as its last visit."
                )


def check_distinct_ids(
    study: Study, column: str, of_records: "pd.Series[str]", of_trial: "pd.Series[str]"
) -> None:
    """Two studies that each number their rows share IDs by chance, so that alone is allowed."""
    first = pd.Series(np.arange(len(of_records)), of_records.to_numpy())
    first = first[~first.index.duplicated() & (first.index != "")]
    places = first.reindex(of_trial.to_numpy()).to_numpy()
    if not (shared := np.flatnonzero(~np.isnan(places))).size:
        return
    expected = _shared_by_chance(first.index.to_series(), of_trial.drop_duplicates())
    is_unlikely = pdtrc(of_trial.iloc[shared].nunique() - 1, expected) < _FAR_BEYOND_CHANCE
    if is_unlikely or _are_alike(study, places[shared].astype(np.intp), shared):
        raise InputError(
            f"By '{column}', {counted(len(shared), 'row')} of the trial, such as"
            f" {of_trial.iloc[shared[0]]}, are among the observational rows too. {_ADVICE}"
        )


def _shared_by_chance(of_records: "pd.Series[str]", of_trial: "pd.Series[str]") -> float:
    """How many IDs two separate numberings would share: that depends on how densely they run."""
    records, trial = _as_numbers(of_records), _as_numbers(of_trial)
    if len(records) < 2:
        return 0.0
    # The density is taken among the nearest few, since each site may have a range of its own.
    near = np.searchsorted(records, trial)
    low, high = (np.clip(near + reach, 0, len(records) - 1) for reach in (-5, 5))
    span = np.maximum(records[high], trial) - np.minimum(records[low], trial)
    places = span / np.diff(records).min() + 1
    return float(np.minimum(2 * (high - low + 1) / places, 1).sum())


def _as_numbers(ids: "pd.Series[str]") -> Floats:
    """Sorted. The digits of an ID such as S2-017 are its number, and a random code has none."""
    digits = ids.str.replace(r"\D", "", regex=True).str[-15:]
    numbers = pd.to_numeric(ids, errors="coerce").fillna(pd.to_numeric(digits, errors="coerce"))
    return np.unique(numbers.dropna().to_numpy(float))


def _are_alike(study: Study, in_records: Ints, in_trial: Ints) -> bool:
    """Whether rows with one ID agree far more often than each does with the other's neighbors."""
    names = study.covariates or (study.treatment, study.outcome)
    shifts = (0, 1, 2, 3, 5, 8)
    agreeing = np.zeros((len(shifts), len(in_trial)))
    for name in names:
        records = _values(study.observational, name)[in_records]
        trial = _values(study.experimental, name)[in_trial]
        agreeing += [np.roll(records, shift) == trial for shift in shifts]
    same, *by_chance = (agreeing >= 0.8 * len(names)).sum(axis=1)
    chance = (sum(by_chance) + 1) / (len(by_chance) * len(in_trial) + 2)
    # The chance is itself estimated, and is given room for that.
    chance = min(chance + 2 * np.sqrt(chance / len(by_chance) / len(in_trial)), 1)
    # If the tables share one numbering, nearly every shared ID is one unit.
    is_usual = same >= 0.8 * len(in_trial)
    return bool(is_usual and bdtrc(same - 1, len(in_trial), chance) < _FAR_BEYOND_CHANCE)
