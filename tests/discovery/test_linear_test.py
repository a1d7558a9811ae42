"""The linear test against known answers and determinants, and log p against exact tails."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import chdtrc, gammaln, log_ndtr, logsumexp

from mbexplorer.api.column_plans import to_datasets
from mbexplorer.api.tables import TableOptions
from mbexplorer.independence.linear import LinearTest
from mbexplorer.independence.verdict import log_p

KNOWN = {
    "X": range(1, 11),
    "Y": [2, 1, 4, 3, 7, 5, 8, 6, 12, 9],
    "Z": [1, 1, 2, 3, 3, 5, 4, 6, 8, 7],
    "C": list("aabcbcabca"),
}


def linear(columns, numeric=()):
    frames = {"table": pd.DataFrame(columns)}
    return LinearTest(to_datasets(frames, options=TableOptions(numeric=numeric)).datasets[0])


def mixed(rows=300):
    rng = np.random.default_rng(0)
    a, b, c = rng.normal(size=(3, rows))
    kinds = np.array(list("pqrs"))
    return {
        "a": a,
        "b": a + b,
        "c": b + c,
        "k": kinds[np.digitize(a + c, [-1, 0, 1])],
        "m": kinds[np.digitize(b + c, [-1, 1])],
    }


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        (("X", "Y", ()), (11.134642547, 1, 0.000847303)),
        (("X", "Y", ("Z",)), (0.800401765, 1, 0.370973276)),
        (("C", "Y", ("X",)), (0.074110460, 2, 0.963622913)),
    ],
)
def test_known_answers(question, answer):
    assert linear(KNOWN, [*"XYZ"]).measure(*question) == pytest.approx(answer, abs=1e-9)


@pytest.mark.parametrize("is_wide", [False, True])
@pytest.mark.parametrize(("x", "given"), [("a", ()), ("k", ("b",)), ("c", ("a", "m"))])
def test_a_batch_gives_the_ratio_of_determinants(x, given, is_wide):
    frame = pd.DataFrame(mixed())
    # With so many levels, each covariance is worked out only when it is asked for.
    padding = {f"p{i}": [f"s{row % 60}" for row in range(300)] for i in range(26 * is_wide)}
    test = linear(frame.assign(**padding))
    assert test.covariance.is_held != is_wide

    def columns(*names):
        return pd.get_dummies(frame[list(names)], drop_first=True, dtype=float) if names else []

    def volume(*names):
        return np.linalg.det(columns(*names).cov()) if names else 1

    others = [name for name in frame if name not in (x, *given)]
    for y, found in zip(others, test.measure_many(x, others, given), strict=True):
        a, b, z = (np.shape(columns(*names))[-1] for names in ([x], [y], given))
        wilks = volume(x, y, *given) * volume(*given) / (volume(x, *given) * volume(y, *given))
        expected = -(len(frame) - 1 - z - (a + b + 1) / 2) * np.log(wilks)
        assert found[:2] == pytest.approx((expected, a * b))


def test_constant_duplicate_and_collinear_columns_add_nothing():
    table = mixed()
    odd = {"same": table["a"] * 1e200, "sum": table["a"] + table["b"], "flat": 3.5}
    test = linear(table | odd | {"k2": table["k"]})
    plain = test.measure("c", "m", ("a", "b", "k"))
    assert test.measure("c", "m", ("a", "b", "k", "k2", *odd)) == pytest.approx(plain)
    for question in [("flat", "c", ()), ("c", "same", ("a",)), ("sum", "c", ("a", "b"))]:
        assert test.measure(*question) == (0, 1, 1)
    assert -np.inf < test("a", "same", ()).log_p < test("a", "b", ()).log_p


def test_with_more_columns_than_rows_a_perfect_fit_shows_nothing():
    test = linear({n: np.random.default_rng(i).normal(size=8) for i, n in enumerate("abcdefgh")})
    assert test.measure("a", "b", tuple("cdefgh")) == (0, 1, 1)


@pytest.mark.parametrize("statistic", [3.0, 1300.0, 1500.0, 9000.0, 4e6])
def test_log_p_is_exact_where_p_underflows(statistic):
    exact = {1: np.log(2) + log_ndtr(-np.sqrt(statistic))}
    for df in (2, 40, 3000):
        k = np.arange(df // 2)
        exact[df] = logsumexp(k * np.log(statistic / 2) - gammaln(k + 1)) - statistic / 2
    for df, expected in exact.items():
        found = log_p(statistic, df, chdtrc(df, statistic))
        assert found == pytest.approx(expected, rel=1e-10, abs=1e-10)
