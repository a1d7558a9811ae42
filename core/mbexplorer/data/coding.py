"""Carries out a column plan: tables become data sets. Nothing changes without a note."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mbexplorer import limits
from mbexplorer.data.binning import bin_labels, bin_numbers, cut_points, cut_text, shortened
from mbexplorer.data.cells import MOST_TEXTS, ColumnCells, ColumnPart, TextColumn
from mbexplorer.data.column_plan import ColumnPlan, Plan, Role
from mbexplorer.data.dataset import Codes, Dataset, Floats, check_data_size
from mbexplorer.data.levels import FEW_LEVELS, MISSING, ManyLevelsError, known_codes, shared_levels
from mbexplorer.data.missing_codes import UNKNOWN, check_no_codes
from mbexplorer.data.notation import DecimalSeparatorError
from mbexplorer.data.proposal import check_numbers, holds_dates
from mbexplorer.data.sources import Sources, check_has_rows, check_odd_rows
from mbexplorer.data.spelling import NO_RESULT, as_number, cell_text
from mbexplorer.errors import InputError
from mbexplorer.wording import counted, listing, located, shown

Levels = tuple[str, ...]

SKIPPED_GAPS = "Each test uses the rows that are complete in its own columns."


class MissingValuesError(InputError):
    """Some rows have missing values, which `counts` tells of.

    `roles` are those of the columns that have them, and `costly` the covariates that are missing
    in most rows of a table. If `has_texts`, not all of the cells are empty.
    """

    def __init__(
        self,
        counts: str,
        has_texts: bool = False,
        roles: Collection[Role] = (),
        costly: Sequence[str] = (),
    ) -> None:
        remedy = "Fill them in, or have those rows dropped."
        if costly:
            names = listing(map(repr, costly))
            remedy += f" Most rows have no value in {names}, which may be better left out."
        super().__init__(f"{counts} {remedy}")
        self.counts, self.has_texts, self.roles, self.costly = counts, has_texts, roles, costly


@dataclass(frozen=True, eq=False)
class Coded:
    """`plan` is as it was carried out, with cut points for counts of bins."""

    datasets: list[Dataset]
    notes: list[str]
    plan: Plan
    # The notes on the bins of numeric columns, which matter only to methods that need levels.
    bin_notes: Sequence[str] = ()

    @property
    def binned(self) -> list[Mapping[str, Floats]]:
        """For each table, the numbers behind its binned columns."""
        return [data.binned for data in self.datasets]

    @property
    def number_notes(self) -> list[str]:
        return [note for note in self.notes if note not in self.bin_notes]


@dataclass(frozen=True)
class _ReadColumn:
    """One column of every table, as its plan reads it."""

    plan: ColumnPlan
    parts: list[TextColumn]
    numbers: list[Floats]


def carry_out(
    plan: Plan,
    sources: Sources,
    *,
    known: Mapping[str, Levels] | None = None,
    needs_levels: bool = True,
) -> Coded:
    """A data set for each table, all with the same levels.

    With `known`, the levels are those of tables read earlier, and any other is refused. Unless
    the method `needs_levels`, there is no note on the bins of numeric columns.
    """
    if known is None:
        check_has_rows(sources.frames)
    else:
        plan = Plan(
            tuple(c if c.role == "out" else _for_new_rows(sources, c) for c in plan.columns)
        )
    if not plan.used:
        reasons = [f" For '{c.name}', {c.reason}." for c in plan.columns if c.reason]
        raise InputError(f"Every column is left out.{''.join(reasons[:3])}")
    for source, frame in sources.frames.items():
        with located(source):
            check_data_size(len(frame), len(plan.used))
    _check_answered(sources, plan.used, is_new=known is not None)
    with located(" and ".join(sources.frames)):
        columns = [_read(sources.cells(c.name), c, is_new=known is not None) for c in plan.used]
    sources.check_distinct(column.name for column in plan.used)
    notes: list[str] = []
    bin_notes: list[str] = []
    kept = _complete_rows(sources, plan.used, notes)
    levels: dict[str, Levels] = {}
    codes: list[dict[str, Codes]] = [{} for _ in kept]
    numbers: list[dict[str, Floats]] = [{} for _ in kept]
    binned: list[dict[str, Floats]] = [{} for _ in kept]
    rows = [slice(None) if mask.all() else mask for mask in kept]
    for column in columns:
        name, own = column.plan.name, list[str]()
        parts = [
            TextColumn([text or MISSING for text in part.texts], part.codes[taken])
            for part, taken in zip(column.parts, rows, strict=True)
        ]
        with located(" and ".join(sources.frames)):
            if known is not None:
                levels[name], code_of = known[name], known_codes(name, known[name], parts, own)
            else:
                levels[name], code_of = _levels(sources.cells(name), column.plan, parts, own)
        notes += own if needs_levels or column.plan.kind != "numeric" else []
        bin_notes += own if column.plan.kind == "numeric" else []
        for table, part in enumerate(parts):
            codes[table][name] = part.coded(code_of)
            if column.plan.kind != "categorical":
                held = numbers if column.plan.kind == "numeric" else binned
                held[table][name] = column.numbers[table][rows[table]]
    settled = {column.plan.name: column.plan for column in columns}
    plan = Plan(tuple(settled.get(column.name, column) for column in plan.columns))
    gap_codes = {name: own.index(MISSING) for name, own in levels.items() if MISSING in own}
    skipping = frozenset(c.name for c in plan.used if c.gaps == "skip" and c.name in gap_codes)
    datasets = [
        Dataset(levels, *table, gap_codes, skipping)
        for table in zip(codes, numbers, binned, strict=True)
    ]
    return Coded(datasets, notes, plan, bin_notes)


def without_unknowns(coded: Coded) -> Coded:
    """One table, in which a level such as "unknown" is a gap to skip unless the user has kept it.

    Such a level serves a prediction well, but adjusting for it leaves confounding behind.
    """
    [data], notes = coded.datasets, list(coded.notes)
    for plan in coded.plan.used:
        name, kept = plan.name, {MISSING, *(to for _, to in plan.readings)}
        lost = [
            level
            for level in data.levels[name]
            if UNKNOWN.fullmatch(level) and level not in kept and not plan.reading_of(level)
        ]
        if not (lost and plan.has_missing_texts and plan.gaps != "level"):
            continue
        levels = (*(each for each in data.levels[name] if each not in (*lost, MISSING)), MISSING)
        places = [levels.index(each if each in levels else MISSING) for each in data.levels[name]]
        data = replace(
            data,
            levels={**data.levels, name: levels},
            codes={**data.codes, name: np.array(places, np.uint8)[data.codes[name]]},
            gap_codes={**data.gap_codes, name: len(levels) - 1},
            skipping=data.skipping | {name},
        )
        notes.append(_read_as_missing([name], [*map(shown, lost)]))
    return replace(coded, datasets=[data], notes=notes)


def _for_new_rows(sources: Sources, plan: ColumnPlan) -> ColumnPlan:
    """New rows may have a code for no answer that no fitted row had."""
    return replace(plan, readings=sources.cells(plan.name).with_no_answers(plan.readings))


def _check_answered(sources: Sources, columns: Sequence[ColumnPlan], is_new: bool) -> None:
    """Refuses to guess where a wrong guess would change the numbers."""
    for table, (source, frame) in enumerate(sources.frames.items()):
        with located(source):
            check_odd_rows(frame)
            for plan in columns:
                for part in sources.cells(plan.name).parts[table : table + 1]:
                    _check_part(part, plan)
    with located(" and ".join(sources.frames)):
        for plan in columns:
            _check_units(sources.cells(plan.name))
            _check_dates(sources, plan)
        # A few new rows say nothing of a column's range.
        if not is_new:
            check_no_codes(
                [code for c in columns for code in sources.cells(c.name).likely_codes(c)]
            )


def _check_dates(sources: Sources, plan: ColumnPlan) -> None:
    """A date may well be a confounder, so it must not be sent away as an ID."""
    cells = sources.cells(plan.name)
    if plan.kind != "categorical" or (
        cells.is_listed and all(len(part.spelled.texts) <= limits.LEVELS for part in cells.parts)
    ):
        return
    if any(holds_dates(plan.name, column) for column in sources.series(plan.name)):
        raise InputError(
            f"Column '{plan.name}' holds dates, which are not read. Save it as a number, such as"
            " the year or the days since the study began."
        )


def _check_units(cells: ColumnCells) -> None:
    units = {
        part.unit for part in cells.parts if len(part.spelled.codes) or part.parsed is not None
    }
    # A workbook holds 12% as 0.12.
    if len(units if "%" in units else units - {""}) > 1:
        named = listing(unit or "plain numbers" for unit in sorted(units))
        raise InputError(
            f"Column '{cells.name}' is in {named}. Write it in the same way in each table."
        )


def _check_part(part: ColumnPart, plan: ColumnPlan) -> None:
    if part.ambiguity and not part.ambiguity.decimal:
        raise DecimalSeparatorError(
            f"In column '{plan.name}', {part.ambiguity.question} The table does not show whether"
            " that sign separates decimals or thousands. Say which is its decimal separator."
        )
    if NO_RESULT in part.spelled.texts and plan.reading_of(NO_RESULT) is None:
        raise InputError(
            f"Column '{plan.name}' has {counted(part.tally(plan)[NO_RESULT], 'formula')} with no"
            " saved result. Open the workbook in Excel and save it, or leave the column out."
        )


def _read(cells: ColumnCells, plan: ColumnPlan, is_new: bool) -> _ReadColumn:
    numbers = []
    if plan.kind != "categorical":
        # A few new rows say nothing of what the column is.
        if not (is_new and cells.parts):
            check_numbers(cells, plan)
        numbers = [part.numbers(plan) for part in cells.parts]
    if plan.bins is None:
        if not cells.is_listed:
            raise ManyLevelsError(plan.name, MOST_TEXTS, bool(cells.parts))
        parts = [
            TextColumn([_level(plan, text) for text in part.spelled.texts], part.spelled.codes)
            for part in cells.parts
        ]
        return _ReadColumn(plan, parts, numbers)
    together = np.concatenate(numbers)
    cuts = cut_points(together, plan.bins, plan.name)
    if plan.kind == "numeric" and isinstance(plan.bins, int):
        cuts = shortened(cuts, together)
    parts = [TextColumn(["", *bin_labels(cuts)], bin_numbers(part, cuts)) for part in numbers]
    return _ReadColumn(replace(plan, bins=cuts), parts, numbers)


def _level(plan: ColumnPlan, text: str) -> str:
    """A measurement has one spelling, whether a program saved it as 1, 1.0 or 1.00."""
    level = plan.read(text)
    return cell_text(as_number(level)) if level and plan.kind == "numeric" else level


def _levels(
    cells: ColumnCells, plan: ColumnPlan, parts: Sequence[TextColumn], notes: list[str]
) -> tuple[Levels, dict[str, int]]:
    name = plan.name
    if not isinstance(plan.bins, tuple):
        meant = [to for _, to in plan.readings] + [text for p in cells.parts for text in p.order]
        levels, code_of = shared_levels(name, parts, cells.level_order(plan), meant, notes)
        if plan.kind == "numeric" and len(levels) > FEW_LEVELS:
            notes.append(
                f"Column '{name}' looks continuous, but each of its {len(levels)} numbers was"
                " read as a level of its own."
            )
        return levels, code_of
    counts = sum((part.counts() for part in parts), Counter())
    why = "" if plan.kind == "binned" else ", for methods that need levels"
    notes.append(f"Column '{name}' was binned at {', '.join(map(cut_text, plan.bins))}{why}.")
    if empty := [repr(label) for label in bin_labels(plan.bins) if label not in counts]:
        notes.append(
            f"In column '{name}', no row falls in {listing(empty)}. If a comma in the cut points"
            " separates decimals, write a point instead."
        )
    levels = bin_labels(plan.bins) + (MISSING,) * (MISSING in counts)
    return levels, {level: code for code, level in enumerate(levels)}


def _complete_rows(
    sources: Sources, columns: Sequence[ColumnPlan], notes: list[str]
) -> list[NDArray[np.bool_]]:
    """A refusal counts the gaps of every table, so that the user chooses once."""
    kept, faults, has_texts = [], [], False
    role_of = {plan.name: plan.role for plan in columns}
    shares: dict[str, float] = {}
    for table, (source, frame) in enumerate(sources.frames.items()):
        own = list(frame.attrs.get("notes", []))
        gaps: dict[str, dict[str, NDArray[np.bool_]]] = {"refuse": {}, "drop": {}}
        explained: list[str] = []
        as_missing: dict[tuple[str, ...], list[str]] = {}
        skipped: dict[str, NDArray[np.bool_]] = {}
        for plan in columns:
            cells = sources.cells(plan.name)
            part = cells.parts[table]
            tally = part.tally(plan)
            lost = [
                str(cells.no_answers.get(text) or shown(text.strip()))
                for text in tally
                if text.strip() and not plan.read(text)
            ]
            if (label := sources.label(source, plan.name)) != plan.name:
                own.append(f"The column '{label}' was read as '{plan.name}'.")
            if lost:
                as_missing.setdefault(tuple(lost), []).append(plan.name)
            own += _reading_notes(plan, tally, lost)
            own += [f"In column '{plan.name}', {part.ambiguity.note}."] if part.ambiguity else []
            own += [f"Column '{plan.name}' was read as numbers, in {part.unit}."] * bool(part.unit)
            if plan.gaps != "level" and any(not plan.read(text) for text in tally):
                (skipped if plan.gaps == "skip" else gaps[plan.gaps])[plan.name] = part.blank(plan)
            if plan.gaps == "refuse" and lost:
                explained.append(_read_as_missing([plan.name], lost))
                has_texts = True
        own += (_read_as_missing(names, texts) for texts, names in as_missing.items())
        if gaps["refuse"]:
            incomplete, rows, where = _counted(gaps["refuse"])
            faults.append(
                f"{source}: {rows} {'has' if incomplete.sum() == 1 else 'have'} missing values"
                f" ({where}), the first in data row {incomplete.argmax() + 1:,}."
            )
            faults += explained[:5]
            for name, blank in gaps["refuse"].items():
                shares[name] = max(shares.get(name, 0), blank.mean())
        incomplete = np.zeros(len(frame), dtype=bool)
        if gaps["drop"]:
            incomplete, rows, where = _counted(gaps["drop"])
            if incomplete.all() and not faults:
                raise InputError(
                    f"{source}: Every row has a missing value ({where}), so none would be left."
                )
            own.append(f"Dropped {rows} for missing values ({where}).")
        if skipped:
            _, rows, where = _counted(skipped)
            own.append(f"Values are missing in {rows} ({where}). {SKIPPED_GAPS}")
        kept.append(~incomplete)
        notes += (f"{source}: {note}" for note in own)
    if faults:
        costly = [n for n, share in shares.items() if share > 0.5 and role_of[n] == "covariate"]
        raise MissingValuesError(" ".join(faults), has_texts, {role_of[n] for n in shares}, costly)
    return kept


def _counted(gaps: Mapping[str, NDArray[np.bool_]]) -> tuple[NDArray[np.bool_], str, str]:
    """The rows that have a gap, how many they are, and in which columns the gaps lie."""
    incomplete = np.logical_or.reduce(list(gaps.values()))
    costliest = Counter({name: int(blank.sum()) for name, blank in gaps.items()}).most_common(10)
    where = ", ".join(f"{count:,} in '{name}'" for name, count in costliest)
    if others := len(gaps) - len(costliest):
        where += f", and no more than that in {counted(others, 'other column')}"
    return incomplete, f"{incomplete.sum():,} of {len(incomplete):,} rows", where


def _reading_notes(plan: ColumnPlan, tally: Counter[str], lost: Sequence[str]) -> list[str]:
    changed = [
        f"{shown(text) if text.strip() else 'an empty cell'} was read as '{plan.read(text)}'"
        for text in tally
        if plan.read(text) not in ("", text)
    ]
    notes = [f"In column '{plan.name}', {listing(changed)}."] if changed else []
    gaps = sum(count for text, count in tally.items() if not plan.read(text))
    if gaps and plan.gaps == "level" and plan.role != "indicator":
        cells = counted(gaps, "missing value" if lost else "empty cell")
        notes.append(f"In column '{plan.name}', {cells} became '{MISSING}'.")
    return notes


def _read_as_missing(names: Sequence[str], texts: Sequence[str]) -> str:
    fate = "was read as a missing value" if len(texts) == 1 else "were read as missing values"
    columns = "column" + "s" * (len(names) > 1) + " " + listing(f"'{name}'" for name in names)
    return f"In {columns}, {listing(texts)} {fate}."


@dataclass(frozen=True)
class Unusable:
    """`gaps` has the columns in which a row has no usable value, by the row's position."""

    gaps: dict[int, list[str]]
    notes: list[str]


def unusable_rows(
    frame: pd.DataFrame,
    source: str,
    columns: Sequence[ColumnPlan],
    levels: Mapping[str, Sequence[str]],
) -> Unusable:
    """Rows with a missing value, or a level that no fitted row has. Refuses if all are such."""
    sources, gaps = Sources({source: frame}), dict[int, list[str]]()
    faults: list[tuple[list[int], str]] = []
    for plan in (_for_new_rows(sources, column) for column in columns):
        name, known = plan.name, levels[plan.name]
        for part in sources.cells(name).parts:
            blank = [] if MISSING in known else np.flatnonzero(part.blank(plan)).tolist()
            strangers = part.strangers(plan, known)
            for row in (*blank, *strangers):
                gaps.setdefault(row, []).append(name)
            if blank:
                faults.append((blank, f"a missing value in '{name}'"))
            if strangers:
                texts = listing(map(shown, dict.fromkeys(strangers.values())))
                fault = f"{texts} in '{name}', which no fitted row has"
                faults.append(
                    ([*strangers], f"{fault}: its levels are {listing(map(repr, known))}")
                )
    if gaps and len(gaps) == len(frame):
        causes = "; or ".join(fault for _, fault in faults[:5])
        raise InputError(f"{source}: Every row has {causes}. Mend those cells.")
    notes = [
        f"{source}: There is no prediction for {counted(len(rows), 'row')}"
        f" (data row {listing(f'{row + 1:,}' for row in rows)}) with {fault}."
        for rows, fault in faults
    ]
    return Unusable(gaps, notes)
