"""Names in sentences, messages and tables, and errors that say where."""

import json
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from decimal import ROUND_HALF_UP, Decimal
from typing import NamedTuple

from mbexplorer.errors import InputError


class TextTable(NamedTuple):
    caption: str
    header: list[str]
    rows: list[list[str]]


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=False)


def name_text(name: str) -> str:
    """A name as a member of a list: in quotes if it could be misread as several, or as the end."""
    return quoted(name) if any(sign in name for sign in ',{}"') else name


def set_text(names: Iterable[str]) -> str:
    """As in {A, B}, in the order given."""
    return f"{{{', '.join(map(name_text, names))}}}"


def reading_key(name: str) -> tuple[str, str]:
    """Sorts names as a reader would: C2 before C10, and capitals among small letters."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), name.lower()), name


def in_reading_order(names: Iterable[str]) -> list[str]:
    """For the screen. JSON, the API and an algorithm's visits go by Python's `sorted`."""
    return sorted(names, key=reading_key)


def shown_set(names: Iterable[str]) -> str:
    """A set on screen. `setText` in assets/components/shared/dom.js writes the same."""
    return set_text(in_reading_order(names))


def listing(names: Iterable[str], most: int = 6) -> str:
    """As in "A, B and C". A long list ends in a count of the rest."""
    items = list(names)
    if len(items) > most:
        items[most - 1 :] = [f"{len(items) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def do_text(treatments: Iterable[str]) -> str:
    return f"do({', '.join(treatments)})"


def is_or_are(names: Collection[str]) -> str:
    """As in "X is" and "A0 and A1 are"."""
    return f"{listing(names)} {'is' if len(names) == 1 else 'are'}"


def shown_names(names: Iterable[str], most: int = 6) -> str:
    """The members of a set in a sentence on screen, as in "C2, C10 and X"."""
    return listing(map(name_text, in_reading_order(names)), most)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def percent(p: float, in_words: bool = False) -> str:
    """A posterior probability. It is never 0% or 100%, which no finite sample justifies."""
    # Halves round up, as they do in the browser's twin of this function.
    rounded = Decimal(100 * p).quantize(Decimal("0.1"), ROUND_HALF_UP)
    if rounded >= 100:
        return "over 99.9%" if in_words else ">99.9%"
    if rounded <= 0:
        return "under 0.1%" if in_words else "<0.1%"
    return f"{rounded}%"


# The repeats are possessive, so that no input makes the pattern backtrack.
NUMBER = r"[-+]?(?:\d++\.?\d*+|\.\d++)(?:[eE][-+]?\d{1,3})?"


@contextmanager
def located(where: str | None) -> Iterator[None]:
    """Put `where` before the message of an `InputError`, which keeps its class."""
    try:
        yield
    except InputError as error:
        if where:
            error.args = (f"{where}: {error}",)
        raise


def unix_lines(text: str) -> str:
    text = text.removeprefix("\ufeff")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def shown(text: str) -> str:
    """Enough of a piece of input to recognize it in a message."""
    start = text[:60].partition("\n")[0]
    return repr(start if start == text else f"{start}…")


def number_text(value: float, digits: int = 3) -> str:
    """With a true minus sign, for reading and not for files."""
    return f"{value + 0.0:.{digits if abs(value) < 10**digits else 6}g}".replace("-", "−")
