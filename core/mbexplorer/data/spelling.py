"""Decides which spellings are one level, in a column and across two tables."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from decimal import Decimal
from math import inf, isfinite

import numpy as np

from mbexplorer.errors import InputError
from mbexplorer.wording import NUMBER

# What R, pandas, databases, Stata, Weka and Tetrad write for a missing value, and Excel's errors.
MISSING_TEXTS = frozenset(
    {"na", "n/a", "<na>", "nan", "null", ".", "?", "*"}
    | {"#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"}
)

# What a workbook's cell is read as if its formula was saved without a result.
NO_RESULT = "#NO RESULT"

_NUMBER = re.compile(NUMBER)
# Not `01`, which is a code, nor `1,000`, which may be a thousand.
_DECIMAL = re.compile(r"(-?(?:0|[1-9]\d*+))(?:\.|,(?!\d{3}$))(\d++)")
# As spreadsheets and NumPy write it. Not `1E5`, which may be a code.
_SCIENTIFIC = re.compile(r"-?[0-9](?:[.,][0-9]{1,20})?[eE][-+][0-9]{2}")


def as_number(text: str) -> float | None:
    text = text.strip().replace(",", ".").replace("\N{MINUS SIGN}", "-")
    return number if _NUMBER.fullmatch(text) and isfinite(number := float(text)) else None


def is_missing_text(text: str) -> bool:
    """Whether programs write this for a missing value."""
    return loose(text) in MISSING_TEXTS


def cell_text(value: object) -> str:
    # pandas turns whole numbers into floats wherever one is missing.
    text = str(value)
    return text.removesuffix(".0") if isinstance(value, float | np.floating) else text


def level_order(level: str) -> tuple[float, str]:
    """Numbers by value, then words."""
    number = as_number(level)
    return inf if number is None else number, level


def merge_spellings(counts: Counter[str], column: str) -> tuple[dict[str, str], list[str]]:
    """The level of each spelling, and a note for each level that had others."""
    groups: defaultdict[str, list[str]] = defaultdict(list)
    for spelling in sorted(counts):
        groups[meaning(spelling)].append(spelling)
    levels: dict[str, str] = {}
    notes = []
    for key, spellings in groups.items():
        tally: Counter[str] = Counter()
        for spelling in spellings:
            tally[_tidy(spelling)] += counts[spelling]
        level = tally.most_common(1)[0][0] if as_number(key) is None else min(tally, key=len)
        levels |= dict.fromkeys(spellings, level)
        if others := [repr(spelling) for spelling in spellings if spelling != level]:
            were = "was" if len(others) == 1 else "were"
            notes.append(f"In column '{column}', {' and '.join(others)} {were} read as '{level}'.")
    return levels, notes


def distinct_names(names: Sequence[str]) -> list[str]:
    """Columns that share a name are numbered, as `note #1` and `note #2`."""
    counts, taken, numbers = Counter(names), set(names), Counter[str]()

    def numbered(name: str) -> str:
        new = name
        while new in taken:
            numbers[name] += 1
            new = f"{name} #{numbers[name]}"
        return new

    return [numbered(name) if counts[name] > 1 else name for name in names]


def twins_of(name: str, names: Sequence[str]) -> list[str]:
    """The names that `distinct_names` gave the columns of this name."""
    return [each for each in names if re.fullmatch(rf"{re.escape(loose(name))} #\d+", loose(each))]


def loose(name: Hashable) -> str:
    return _tidy(str(name)).casefold()


def _tidy(spelling: str) -> str:
    return " ".join(spelling.split())


def meaning(spelling: str) -> str:
    """The same for all spellings of one level."""
    text = unicodedata.normalize("NFKC", _tidy(spelling)).replace("\N{MINUS SIGN}", "-")
    if _SCIENTIFIC.fullmatch(text):
        text = f"{Decimal(text.replace(',', '.')):f}"
    if number := _DECIMAL.fullmatch(text):
        return f"{number[1]}.{number[2]}".rstrip("0").removesuffix(".")
    if len(text) == 2 and text[0].lower() == text[1].lower():
        return text  # AA, Aa and aa are three genotypes
    return text.casefold()


_SYNONYMS = ({"y", "yes", "t", "true", "1"}, {"n", "no", "f", "false", "0"})


class UnmatchedLevelsError(InputError):
    """A column's levels in one table are all different from those in the other."""


def likely_matches(first: Sequence[str], second: Sequence[str]) -> dict[str, str]:
    """For levels that only the second table has, the one of the first that each seems to mean."""
    own = [level for level in first if level not in second]
    matches = {}
    for level in second:
        alike = [other for other in own if _are_alike(loose(level), loose(other))]
        if level not in first and len(alike) == 1:
            matches[level] = alike[0]
    return matches


def _are_alike(a: str, b: str) -> bool:
    if any({a, b} <= words for words in _SYNONYMS) and {a, b} != {"f", "0"}:  # F may be female
        return True
    are_words = as_number(a) is None and as_number(b) is None
    return are_words and (a.startswith(b) or b.startswith(a))
