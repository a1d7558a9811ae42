"""Proposes a column plan from the data, wherever the user has not said what they want."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from mbexplorer import limits
from mbexplorer.data.binning import Cuts
from mbexplorer.data.cells import SAMPLE_ROWS, ColumnCells
from mbexplorer.data.column_plan import BLANK, ColumnPlan, Gaps, Kind, Plan, Readings, Role
from mbexplorer.data.dataset import Floats
from mbexplorer.data.levels import FEW_LEVELS
from mbexplorer.data.sources import Sources
from mbexplorer.data.spelling import as_number, is_missing_text, meaning
from mbexplorer.errors import InputError
from mbexplorer.wording import shown

BINS = 3
# So few different numbers are more often codes than measurements.
_FEW_NUMBERS = 5
# The share of a table's rows that a proposal may drop for missing covariates.
_MOST_DROPPED = 0.2
# Fewer empty cells beside one value are more likely slips than answers.
_FEWEST_BLANKS = 5
# What people type in a column that they otherwise leave blank.
TICKS = {"yes", "y", "true", "t", "1", "x", "✓", "✔", "checked"}


@dataclass(frozen=True)
class ColumnChoices:
    """What the user has said about a column. Whatever is None is proposed from the data."""

    role: Role | None = None
    kind: Kind | None = None
    bins: int | Cuts | None = None
    gaps: Gaps | None = None
    readings: Readings = ()


@dataclass(frozen=True)
class _Content:
    """The numbers of a column, how many cells hold them, and its other texts."""

    held: Floats
    numbers: int
    words: Counter[str]

    @classmethod
    def of(cls, cells: ColumnCells, draft: ColumnPlan) -> "_Content":
        words: Counter[str] = Counter()
        for text, count in cells.tally(draft).items():
            if (read := draft.read(text)) and as_number(read) is None:
                words[read] += count
        numbers, counts = cells.weighted_numbers(draft)
        return cls(numbers, int(counts.sum()), words)

    @cached_property
    def values(self) -> Floats:
        """The different numbers. Sorting them all is slow, and `has_over` seldom needs to."""
        return np.unique(self.held)

    @cached_property
    def _early_values(self) -> int:
        return len(np.unique(self.held[: 2 * limits.LEVELS]))

    def has_over(self, count: float) -> bool:
        """Whether there are more different numbers than this."""
        return self._early_values > count or len(self.values) > count

    @property
    def is_mostly_numbers(self) -> bool:
        return self.numbers > self.words.total() and self.has_over(len(self.words))

    @cached_property
    def is_fractional(self) -> bool:
        return bool((self.held != np.floor(self.held)).any())


def propose(
    sources: Sources, choices: Mapping[str, ColumnChoices], *, settles_gaps: bool = False
) -> Plan:
    """A plan for the columns of `choices`, in their order.

    A plan that `settles_gaps` also says what is done about missing values, which is for a user
    who has it in view. Otherwise they are refused until the user has chosen.
    """
    columns = [
        ColumnPlan(name, "out") if chosen.role == "out" else _column(sources, name, chosen)
        for name, chosen in choices.items()
    ]
    return Plan(tuple(_with_gaps(sources, columns) if settles_gaps else columns))


def _column(sources: Sources, name: str, chosen: ColumnChoices) -> ColumnPlan:
    cells, role = sources.cells(name), chosen.role or "covariate"
    gaps: Gaps = "level" if role == "indicator" else chosen.gaps or "refuse"
    readings = cells.with_no_answers(chosen.readings)
    draft = ColumnPlan(name, role, gaps=gaps, readings=readings, has_missing_texts=True)
    draft = replace(draft, readings=_with_implied_readings(cells, draft, chosen))
    content = _Content.of(cells, draft)
    if chosen.kind in (None, "categorical") and _is_ticked(cells, draft, content):
        draft = replace(draft, readings=(*draft.readings, ("", BLANK)))
        content = _Content.of(cells, draft)
    kind = chosen.kind or ("binned" if chosen.bins is not None else _kind(cells, draft, content))
    is_unsaid = chosen.role is None and chosen.kind is None and chosen.bins is None
    if is_unsaid and (reason := _why_unusable(sources, replace(draft, kind=kind), content)):
        return ColumnPlan(name, "out", reason=reason)
    if kind == "categorical":
        keeps_missing_texts = role == "covariate" and (content.words or not content.numbers)
        return replace(draft, has_missing_texts=not keeps_missing_texts)
    # Few enough numbers are levels as they stand, unless the user has called them numeric.
    has_many = content.has_over(_FEW_NUMBERS if chosen.kind else FEW_LEVELS)
    bins = BINS if kind == "binned" or has_many or not cells.is_listed else None
    return replace(draft, kind=kind, bins=bins if chosen.bins is None else chosen.bins)


def _with_implied_readings(
    cells: ColumnCells, draft: ColumnPlan, chosen: ColumnChoices
) -> Readings:
    """Adds what follows from the kind that the user has asked for."""
    if chosen.kind == "categorical":  # as a level, a code such as 99 can ruin no slope
        kept = ((found.code, found.code) for found in cells.likely_codes(draft))
        return cells.with_no_answers((*kept, *draft.readings))
    if chosen.kind is None and chosen.bins is None:
        return draft.readings
    # A label gives way to its code, unless that is still to be asked about.
    asked = {text for text in cells.no_answers if draft.reading_of(text) is None}
    codes = {
        label: draft.read(code) for label, code in cells.label_codes.items() if label not in asked
    }
    own = (pair for pair in draft.readings if pair[0] != pair[1] or pair[0] not in codes)
    return (*codes.items(), *own)


def _is_ticked(cells: ColumnCells, draft: ColumnPlan, content: _Content) -> bool:
    """Whether the column is one value or blank. Without its blank rows it would tell nothing."""
    if draft.role == "indicator" or draft.reading_of("") is not None or content.has_over(1):
        return False
    values = {*map(meaning, content.words), *(f"{number:g}" for number in content.values)}
    blanks = sum(count for text, count in cells.tally(draft).items() if not text.strip())
    has_blanks = blanks >= _FEWEST_BLANKS
    return len(values) == 1 and has_blanks and (draft.role != "covariate" or values <= TICKS)


def _why_unusable(sources: Sources, draft: ColumnPlan, content: _Content) -> str:
    """Why a column that the user has said nothing about is left out, if it is."""
    name, cells = draft.name, sources.cells(draft.name)
    # No date is as short as a code such as 0 or 1, which spares a wide table most of this work.
    is_short = cells.is_listed and all(len(t) < 4 for p in cells.parts for t in p.spelled.texts)
    if not is_short and any(holds_dates(name, column) for column in sources.series(name)):
        return "it holds dates"
    words = len(set(map(meaning, content.words)))
    rows = max(map(len, sources.frames.values()))
    if content.has_over(FEW_LEVELS - words):
        is_id = is_named_id(name) and not content.is_fractional
        if not is_id and (draft.kind == "categorical" or not content.is_fractional):
            is_id = content.has_over(0.9 * rows - words)
            if is_id and draft.kind != "categorical":
                longest = max((part.numbers(draft) for part in cells.parts), key=len)
                is_id = is_numbering(name, longest, content.values)
        if is_id:
            return LOOKS_LIKE_ID
    if draft.kind == "categorical" and (
        not cells.is_listed or content.has_over(limits.LEVELS - words)
    ):
        return "it is free text, or has too many levels"
    return "" if words or len(content.held) else "it is empty"


def _kind(cells: ColumnCells, draft: ColumnPlan, content: _Content) -> Kind:
    has_many = content.has_over(FEW_LEVELS)
    # The IDs of a few sites or wards are groups, and their order means nothing.
    if draft.role == "indicator" or cells.is_padded or (is_named_id(draft.name) and not has_many):
        return "categorical"
    if content.words:
        # A few numbers beside "7 or more" are levels. So are any that the user has given a name.
        is_named = any(reading in content.words for _, reading in draft.readings)
        is_numeric = has_many and content.is_mostly_numbers and not is_named
    elif draft.role == "treatment":
        is_numeric = has_many
    else:
        is_numeric = content.has_over(_FEW_NUMBERS)
    return "numeric" if is_numeric else "categorical"


def check_numbers(cells: ColumnCells, plan: ColumnPlan) -> None:
    """Refuse to read numbers from a column that is mostly something else."""
    if cells.parts and not cells.tally(plan):
        return
    content = _Content.of(cells, replace(plan, kind="categorical"))
    if not cells.parts or (content.words and not content.is_mostly_numbers):
        fault = (
            f"{shown(next(iter(content.words)))} is not a number" if cells.parts else "it is text"
        )
        raise InputError(f"Column '{cells.name}' cannot be numeric or binned: {fault}.")


def _with_gaps(sources: Sources, columns: list[ColumnPlan]) -> list[ColumnPlan]:
    """Drops rows for the columns with the fewest gaps, and gives the others a level for theirs."""
    rows = np.array([max(len(frame), 1) for frame in sources.frames.values()])

    def shares(column: ColumnPlan) -> Floats:
        gaps = [part.gaps(column) for part in sources.cells(column.name).parts]
        return np.asarray(np.array(gaps or 0) / rows)

    undecided = {c: shares(c) for c in columns if c.gaps == "refuse" and c.role != "out"}
    dropped, settled = np.zeros(len(rows)), {}
    for column in sorted(undecided, key=lambda column: undecided[column].max()):
        can_drop = (dropped + undecided[column]).max() <= _MOST_DROPPED
        if column.role == "covariate":
            dropped += undecided[column] * can_drop
        settled[column] = can_drop or column.role != "covariate"
    return [
        replace(c, gaps="drop" if settled[c] else "level") if c in settled else c for c in columns
    ]


LOOKS_LIKE_ID = "it looks like an ID"

_ID_WORDS = {"id", "ids", "seqn", "rowname", "rownames", "mrn", "ssn", "uuid"}
_ID_WORDS |= {"pid", "uid", "ptid", "patid", "subjid", "usubjid", "caseid"}
# These may also name a measurement, as in "body mass index" or "platelet number".
_NUMBERING_WORDS = {"index", "key", "no", "nr", "num", "number", "code"}
_NUMBERING_WORDS |= {"patient", "subject", "participant", "respondent", "record", "case"}
_DATE_WORDS = {"date", "datetime", "timestamp", "dob", "datum"}

_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3\d\d(\d\d)?"
    rf"|\d\d?[- ]?{_MONTH}[- ]?\d\d(\d\d)?|{_MONTH} \d\d?,? \d{{4}})([ T,]+\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_DAY_AS_NUMBER = re.compile(r"(19|20)\d\d(0[1-9]|1[0-2])(0[1-9]|[12]\d|3[01])(\.0)?")
_LOOKED_AT = 50


def words_of(name: str) -> list[str]:
    """`patientID`, `patient_id` and `Patient ID` all give "patient" and "id"."""
    return re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())


def is_named_id(name: str, or_number: bool = False) -> bool:
    """With `or_number`, a name such as "Patient" or "Study no." counts too."""
    return bool((_ID_WORDS | (_NUMBERING_WORDS if or_number else set())) & {*words_of(name)[-1:]})


def is_numbering(name: str, in_order: Floats, values: Floats) -> bool:
    """Whether whole numbers that hardly repeat only tell the rows apart. `values` are sorted."""
    steps = np.diff(in_order[:SAMPLE_ROWS])
    # A few may have been taken out of a long series.
    spacing = np.median if len(values) > limits.LEVELS else np.max
    if spacing(np.diff(values)) == 1:
        return True
    words = words_of(name)
    is_named = bool(_NUMBERING_WORDS.intersection(words[-1:]))
    # A table may be sorted by a measurement, whose steps are uneven.
    if (steps > 0).all() and (is_named or np.median(steps) == 1 or (steps == steps[0]).all()):
        return True
    digits = len(f"{values[-1]:.0f}")
    has_one_width = values[0] > 0 and len(f"{values[0]:.0f}") == digits
    if is_named:
        return len(words) == 1 or (has_one_width and digits >= 5)
    return bool(has_one_width and digits >= 7 and _is_evenly_spread(in_order))


def _is_evenly_spread(numbers: Floats) -> bool:
    """Measurements heap up somewhere. The margin is Kolmogorov's for a level of about 0.1%."""
    ranked = np.sort(numbers[~np.isnan(numbers)])
    places = (ranked - ranked[0]) / (ranked[-1] - ranked[0])
    return bool(abs(places - np.linspace(0, 1, len(ranked))).max() < 1.95 / np.sqrt(len(ranked)))


def holds_dates(name: str, column: "pd.Series[Any]") -> bool:
    if pd.api.types.is_datetime64_any_dtype(column):
        return True
    is_named = bool(_DATE_WORDS.intersection(words_of(name)))
    if not is_named and column.dtype.kind in "fb":
        return False
    if (first := column.iloc[: 4 * _LOOKED_AT]).hasnans:
        first = column.iloc[:SAMPLE_ROWS].dropna().iloc[: 4 * _LOOKED_AT]
    written = (str(cell).strip() for cell in first.tolist())
    texts = [*islice((text for text in written if text and not is_missing_text(text)), _LOOKED_AT)]
    # Excel, Stata and SAS count a date in days or seconds, which leaves only the name to go by.
    is_count = is_named and all(re.fullmatch(r"-?\d{4,}(\.\d+)?", text) for text in texts)
    dated = sum(bool(_DATE.fullmatch(text) or _DAY_AS_NUMBER.fullmatch(text)) for text in texts)
    return bool(texts) and (is_count or dated >= 0.9 * len(texts))
