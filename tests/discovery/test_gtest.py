from collections import Counter
from math import log

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from mbexplorer import InputError, load_model
from mbexplorer.data.dataset import Dataset
from mbexplorer.independence.contingency import Contingency
from mbexplorer.independence.gtest import GTest
from mbexplorer.model.sampling import sample
from support.data import from_counts

KNOWN = from_counts("MXY", [[[12, 3], [7, 0], [4, 6]], [[5, 9], [4, 10], [0, 0]]])


@pytest.mark.parametrize(
    ("rule", "df", "p"), [("structural", 3, 0.021140989), ("classical", 4, 0.045493000)]
)
def test_the_answer_that_r_bnlearn_gives(rule, df, p):
    verdict = GTest(KNOWN, df=rule)("X", "Y", ("M",))
    assert verdict.g == pytest.approx(9.716012184, abs=1e-9)
    assert verdict.p == pytest.approx(p, abs=1e-9)
    assert verdict.df == df
    assert verdict.dependent
    assert GTest(KNOWN, alpha=0.02, df=rule)("X", "Y", ("M",)).independent


def test_calibrated_degrees_of_freedom_are_fractional_and_never_skip():
    verdict = GTest(KNOWN, df="calibrated")("X", "Y", ("M",))
    assert (verdict.df, verdict.p) == pytest.approx((3.338225865, 0.027982890), abs=1e-9)
    assert GTest(from_counts("XY", [[1, 1], [1, 1]]), df="calibrated")("X", "Y", ()).independent


def test_matches_scipy_without_a_continuity_correction():
    counts = [[12, 5], [7, 9]]
    expected = chi2_contingency(counts, correction=False, lambda_="log-likelihood")
    verdict = GTest(from_counts("XY", counts))("X", "Y", ())
    assert (verdict.g, verdict.p) == pytest.approx((expected.statistic, expected.pvalue))


@pytest.mark.parametrize(("columns", "levels"), [(2, 3), (4, 3), (7, 4), (4, 150), (80, 2)])
def test_matches_the_formula_on_dense_and_sparse_tables(columns, levels):
    rng = np.random.default_rng(columns)
    # Rows repeat, or every stratum of a large set would hold one row and G would be 0.
    strata = rng.integers(levels, size=(40, columns - 2))[rng.integers(40, size=400)]
    rows = np.column_stack([rng.integers(levels, size=(400, 2)), strata]).astype(np.uint8)
    names = [f"V{i}" for i in range(columns)]
    data = Dataset(
        dict.fromkeys(names, tuple(map(str, range(levels)))), dict(zip(names, rows.T, strict=True))
    )
    cells = Counter((x, y, tuple(z)) for x, y, *z in rows.tolist())
    n_z, n_xz, n_yz = Counter(), Counter(), Counter()
    for (x, y, z), n in cells.items():
        n_z[z] += n
        n_xz[x, z] += n
        n_yz[y, z] += n
    g = 2 * sum(n * log(n * n_z[z] / (n_xz[x, z] * n_yz[y, z])) for (x, y, z), n in cells.items())
    xs, ys = (Counter(z for _, z in margin) for margin in (n_xz, n_yz))
    test = GTest(data)
    verdict = test("V0", "V1", tuple(names[2:]))
    assert verdict.g == pytest.approx(g)
    assert verdict.df == sum((xs[z] - 1) * (ys[z] - 1) for z in n_z)
    assert test.associations("V0", ["V1"], tuple(names[2:])) == pytest.approx([g / 800])


@pytest.mark.parametrize(("name", "rows"), [("alarm", 70_000), ("child", 3000), ("mildew", 500)])
def test_a_ranking_made_in_one_pass_is_each_pairs_own_g(name, rows):
    data = sample(load_model(name), rows)
    test, rng = GTest(data), np.random.default_rng(0)
    for size in (0, 1, 2, 4, 9, 15):
        x, *others = rng.permutation(data.names).tolist()
        given, candidates = tuple(others[:size]), others[size:]
        one_by_one = [test(x, y, given).g / (2 * rows) for y in candidates]
        assert test.associations(x, candidates, given) == pytest.approx(one_by_one, abs=1e-11)


def test_a_test_is_skipped_from_five_rows_per_degree_of_freedom_down():
    five, six = from_counts("XY", [[2, 1], [1, 1]]), from_counts("XY", [[2, 1], [1, 2]])
    assert GTest(five)("X", "Y", ()).skipped
    assert not GTest(five)("X", "Y", ())
    assert GTest(five, skip=False)("X", "Y", ()).independent
    assert GTest(six)("X", "Y", ()).independent


def test_a_constant_is_independent_with_one_degree_of_freedom():
    verdict = GTest(from_counts("XY", [[20, 10], [0, 0]]), df="classical")("X", "Y", ())
    assert (verdict.g, verdict.df, verdict.p, verdict.independent) == (0, 1, 1, True)


@pytest.mark.parametrize("settings", [{"alpha": 0}, {"alpha": float("nan")}, {"df": "other"}])
def test_bad_settings_are_refused(settings):
    with pytest.raises(InputError):
        GTest(KNOWN, **settings)


@pytest.mark.parametrize("rows", [60, 70_000])
def test_a_calibrated_batch_gives_the_hypergeometric_mean_and_each_single_answer(rows):
    from scipy.stats import hypergeom

    data = sample(load_model("child"), rows)
    test, x, given = GTest(data, df="calibrated"), "Disease", ("Age", "Sick")
    others = [name for name in data.names if name not in (x, *given)]
    for y, batched in zip(others, test.measure_many(x, others, given), strict=True):
        assert batched == pytest.approx(test.measure(y, x, given), abs=1e-6)
        assert batched[0] == pytest.approx(GTest(data).measure(x, y, given)[0], abs=1e-6)
    mean = 0
    for stratum in Contingency(data, x, y, given).largest_first():
        n, (r, c) = stratum.counts.sum(), (stratum.counts.sum(axis=axis) for axis in (1, 0))
        r, c = r[r > 0, None], c[c > 0]
        k = np.arange(1, min(r.max(), c.max()) + 1)[:, None, None]
        mean += 2 * (np.exp(hypergeom.logpmf(k, n, r, c)) * k * np.log(k * n / (r * c))).sum()
    assert batched[1] == pytest.approx(mean, rel=1e-9 if rows < 100 else 2e-3)
