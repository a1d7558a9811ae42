"""The independencies that a model implies, and whether a table bears them out."""

import warnings
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from mbexplorer.api.column_plans import tested_dataset
from mbexplorer.api.models import load_model
from mbexplorer.api.tables import TableOptions, TableSource
from mbexplorer.data.dataset import Dataset
from mbexplorer.explain.implications import NOTHING_IMPLIED, conclusion, cut_note
from mbexplorer.graph.separators import implied_independencies
from mbexplorer.independence.catalog import TABLE_TEST, named_test
from mbexplorer.independence.data_test import DEFAULT_ALPHA, check_alpha
from mbexplorer.independence.graph_fit import Implication, check_fit
from mbexplorer.model.model import Model

__all__ = ["Implication", "ImpliedReport", "implied", "implied_in"]

# A page asks again at every click.
_claims = lru_cache(maxsize=16)(implied_independencies)


@dataclass(frozen=True)
class ImpliedReport:
    """What `implied` found.

    Attributes
    ----------
    independencies : tuple
        Each says that `x` is independent of `y` given the set `given`. With data, the smallest
        `p` comes first. Each then also has `corrected_p` after Holm's correction, the name of its
        `test`, the number of `rows` that were complete for it, and `holds`: False if it fails,
        and None if there are too few rows for a verdict. It is `doubtful` if it did not fail, and
        the rows could hardly have refuted it.
    complete : bool
        False if the list was cut at 1,000.
    sentence : str
        What the tests say of the graph. Without data, it is empty unless nothing is implied.

    Examples
    --------
    >>> import mbexplorer
    >>> found = mbexplorer.implied(mbexplorer.parse_model("A -> B -> C"))
    >>> [(each.x, each.y, each.given) for each in found.independencies], found.complete
    ([('A', 'C', ('B',))], True)
    """

    independencies: tuple[Implication, ...]
    complete: bool
    sentence: str


def implied(
    model: Model | str,
    data: TableSource | None = None,
    alpha: float = DEFAULT_ALPHA,
    *,
    test: str = TABLE_TEST,
    **table_options: Any,
) -> ImpliedReport:
    """List the independencies that a model implies, and test them on a table.

    The list has every minimal separating set of every pair of measured variables. A test that
    fails contradicts the graph. Passing does not prove it, since other graphs imply the same.

    Parameters
    ----------
    model : Model or str
        A model, an example's name or a file's path.
    data : DataFrame or path, optional
        Observational rows, with a column for each measured variable that is not selected.
    alpha : float
        The chance allowed that any test fails although the graph is right.
    test : str
        "flexible", "g" for the calibrated G-test, or "linear", as for `select`.
    **table_options
        How `data` is read, as for `select`.

    Returns
    -------
    ImpliedReport

    Warns
    -----
    UserWarning
        If the list is cut.

    Examples
    --------
    Rows in which B is a collider contradict a chain.

    >>> import mbexplorer
    >>> rows = mbexplorer.sample(mbexplorer.parse_model("A -> B; C -> B"), 20_000)
    >>> [each] = mbexplorer.implied(mbexplorer.parse_model("A -> B -> C"), rows).independencies
    >>> each.holds
    False
    """
    found = implied_in(load_model(model), data, alpha, test, TableOptions(**table_options))
    if not found.complete:
        warnings.warn(cut_note(len(found.independencies)), stacklevel=2)
    return found


def implied_in(
    model: Model,
    source: TableSource | Dataset | None,
    alpha: float,
    test: str,
    options: TableOptions | None = None,
) -> ImpliedReport:
    """`implied` without its warning, which a page shows beside the list."""
    check_alpha(alpha)
    needs_levels = named_test(test).needs_levels
    claims = _claims(model.graph)
    if source is None:
        listed = tuple(Implication(**vars(claim)) for claim in claims.items)
        return ImpliedReport(listed, claims.complete, "" if listed else NOTHING_IMPLIED)
    data = tested_dataset(source, options, model.graph.varying, None, needs_levels)
    tested = check_fit(claims.items, data, test, alpha)
    return ImpliedReport(tested, claims.complete, " ".join(conclusion(tested, alpha)))
