"""The flexible test on tables whose answer is known, through `select`, `trace` and `implied`."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import mbexplorer as api
from mbexplorer import Step
from mbexplorer.api.column_plans import to_datasets
from mbexplorer.api.tables import TableOptions
from mbexplorer.explain.independence import diagnosis_sentence, evidence_sentence
from mbexplorer.independence.catalog import TESTS

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table_of(recipe, rows=1000, noise=0, seed=0):
    """The recipe gets two standard normal columns, and `e`, which draws more."""
    rng = np.random.default_rng(seed)

    def e():
        return rng.normal(size=rows)

    return pd.DataFrame(recipe(e(), e(), e) | {f"noise{i}": e() for i in range(noise)})


def yes(is_so):
    return np.where(is_so, "yes", "no")


def made(table, test="flexible", **settings):
    return TESTS[test](to_datasets({"t": table}).datasets[0], **settings)


PLANTED = {
    "square": lambda a, b, e: {"a": a, "y": a**2 + 0.5 * e()},
    "sine": lambda a, b, e: {"a": a, "y": np.sin(3 * a) + 0.4 * e()},
    "product": lambda a, b, e: {"a": a, "b": b, "y": a * b + 0.5 * e()},
    "spread": lambda a, b, e: {"a": a, "b": b, "y": b + e() * np.exp(0.6 * a)},
    "noisy copy": lambda a, b, e: {"a": a, "copy": abs(a) + 0.3 * e(), "y": a**2 + 0.25 * e()},
    "one sign": lambda a, b, e: {"a": a, "b": b, "y": yes(np.sign(a * b) + e() > 0)},
    "exclusive or": lambda a, b, e: {
        "a": yes(a > 0),
        "b": yes(b > 0),
        "y": yes(np.sign(a * b) + e() > 0),
    },
    "level and number": lambda a, b, e: {"a": yes(a > 0), "b": b, "y": yes(np.sign(a) * b > e())},
}


@pytest.mark.parametrize("kind", PLANTED)
@pytest.mark.slow
def test_select_finds_a_planted_boundary_and_a_trace_agrees(kind):
    table = table_of(PLANTED[kind], noise=8)
    truth = tuple(name for name in "ab" if name in table)
    assert api.select(table, "y").runs[0].boundary == truth
    assert api.trace(None, "y", data=table).boundary == truth


def test_a_pair_is_stable_and_has_stand_ins_on_a_table_of_levels_with_gaps():
    table = table_of(PLANTED["exclusive or"], noise=5)
    table = table.assign(**{name: yes(table[name] > 0) for name in table.columns[3:]})
    table["twin"] = table["b"]
    table.loc[::7, "a"] = None
    [run] = api.select(table, "y", bootstrap=10).runs
    assert (run.boundary, run.stand_ins, run.rows) == (("a", "b"), {"b": ("twin",)}, 857)
    assert run.stability["a"] == 1
    assert run.stability["b"] + run.stability["twin"] == pytest.approx(1)


@pytest.mark.slow
def test_an_unrelated_number_changes_no_answer_on_levels():
    table = api.sample("alarm", 2000)
    numbers = np.random.default_rng(0).normal(size=len(table))
    plain, mixed = (api.select(each).runs for each in (table, table.assign(zz=numbers)))
    assert [run.boundary for run in mixed] == [*(run.boundary for run in plain), ()]
    assert [run.boundary for run in api.select(table, test="g").runs] == [r.boundary for r in plain]


def test_a_column_that_only_one_class_has_is_named_as_untested():
    table = table_of(lambda a, b, e: {"age": a, "cause": yes(b > 0), "died": yes(a > e())})
    table["cause"] = table["cause"].where(table["died"] == "yes")
    [run] = api.select(table, "died").runs
    assert run.boundary == ("age",)
    assert run.warning.startswith("cause could not be tested")


def test_columns_that_only_share_a_rare_level_are_not_called_collinear():
    table = table_of(lambda a, b, e: {"a": yes(a > 0), "b": yes(b > 0), "y": e()})
    table.loc[0, ["a", "b"]] = "other"
    assert not [note for note in api.select(table, "y").notes if "collinear" in note]


def test_iamb_finds_one_predictor_among_sixty_columns():
    table = table_of(lambda a, b, e: {"a": a, "y": a + e()}, noise=59)
    assert api.trace(None, "y", "iamb", data=table).boundary == ("a",)


EFFECTS = {
    "square": lambda a, b, e: a**2 + 0.5 * e(),
    "sine": lambda a, b, e: np.sin(3 * a) + 0.4 * e(),
    "jump": lambda a, b, e: 2.0 * (a > 0.3) + e(),
    "logistic": lambda a, b, e: yes(2 * a + 2 * b > e()),
    "rare": lambda a, b, e: yes(a + e() > 2.7),
    "product": lambda a, b, e: a * b + 0.5 * e(),
    "skewed": lambda a, b, e: np.exp(a + b + e()),
    "heavy tails": lambda a, b, e: a + e() / e(),
    "spread": lambda a, b, e: e() * np.exp(a),
}


@pytest.mark.parametrize("kind", EFFECTS)
@pytest.mark.slow
def test_two_effects_of_the_same_causes_are_independent_given_them(kind):
    def recipe(a, b, e):
        return {"a": a, "b": b, "x": EFFECTS[kind](a, b, e), "y": EFFECTS[kind](a, b, e)}

    tests = (made(table_of(recipe, 500, seed=seed)) for seed in range(20))
    # At a true rate of 5%, five of 20 would happen once in 400 times.
    assert sum(test("x", "y", ("a", "b")).dependent for test in tests) < 5


def test_a_dependence_shows_where_the_given_set_nearly_settles_the_classes():
    from sklearn.datasets import load_wine

    table = load_wine(as_frame=True).frame.astype({"target": str}).iloc[np.arange(178) % 5 > 0]
    assert made(table)("target", "color_intensity", ("flavanoids", "proline")).p < 1e-5


def test_a_right_graph_with_yes_no_effects_of_a_number_fits():
    table = table_of(lambda a, b, e: {"age": a, "a": yes(3 * a > e()), "b": yes(3 * a > e())}, 5000)
    graph = api.parse_model("dag { age -> a; age -> b }")
    assert api.implied(graph, table).independencies[0].p > 0.05
    assert api.implied(graph, table, test="linear").independencies[0].p < 1e-9


def test_on_a_weak_slope_p_is_pearsons_but_for_the_slopes_share_of_alpha():
    # Columns that are their own normal scores, so that the choice of scale makes no difference.
    x = stats.norm.ppf((np.arange(2000) + 0.5) / 2000)
    y = x[(0.07 * x + np.random.default_rng(0).normal(size=2000)).argsort().argsort()]
    pearson = stats.pearsonr(x, y).pvalue
    found = made(pd.DataFrame({"x": x, "y": y}))("x", "y", ())
    assert found.p == pytest.approx(1 - (1 - pearson) ** (1 / 0.7), rel=0.01)
    assert stats.chi2.sf(found.g, found.df) == pytest.approx(found.p)


def test_an_answer_depends_on_no_order_batch_or_unit():
    table = table_of(
        lambda a, b, e: {"z": a, "x": a + b, "g": yes(b > e()), "y": b**2 + e()}, 300, 2
    )
    test, others = made(table), ["x", "g", "noise0", "noise1"]
    alone = [test("y", name, ("z",)).p for name in others]
    assert [test(name, "y", ("z",)).p for name in others] == pytest.approx(alone, rel=1e-4)
    rescaled = made(table.assign(x=table["x"] * 1e150, z=table["z"] + 1e6).iloc[::-1])
    rescaled.prepare("y", others, ("z",))
    assert [rescaled("y", name, ("z",)).p for name in others] == pytest.approx(alone, rel=1e-4)


@pytest.mark.parametrize("as_levels", [False, True])
def test_on_twelve_rows_nothing_is_independent(as_levels):
    table = table_of(lambda a, b, e: {"x": a, "y": b}, 12)
    test = made(table > 0 if as_levels else table)
    assert test("x", "y", ()).skipped
    step = Step("x", "y", (), "", None, None, 0, 0, 1)
    why = test.diagnosis(step, None)
    assert "Too few rows" in diagnosis_sentence(why, step, test.alpha, is_sampled=False)


@pytest.mark.parametrize(
    ("kind", "x", "given", "sentence"),
    [
        ("square", "a", (), "A curve: y changes with a"),
        ("product", "a", ("b",), "An interaction: how y changes with a depends on b"),
        ("spread", "a", ("b",), "A change in spread: how much y varies depends on a"),
        ("spread", "b", ("a",), "A slope: y rises as b rises"),
        ("level and number", "a", ("b",), "An interaction: how the share of y = yes changes"),
    ],
)
def test_the_evidence_names_the_pattern_and_the_rows(kind, x, given, sentence):
    step = Step("y", x, given, "", False, None, 9, 1, 0)
    found = made(table_of(PLANTED[kind])).evidence(step)
    said = evidence_sentence(found, step, "test")
    assert said.startswith(sentence)
    assert "1,000 rows" in said
    assert len(found.series) == 1 + ("interaction" in sentence)


@pytest.mark.parametrize(("test", "given"), [("linear", ()), ("flexible", ("noise0",))])
def test_two_columns_with_levels_are_drawn_as_shares(test, given):
    table = table_of(lambda a, b, e: {"x": yes(a > 0), "y": yes(a > e())}, noise=1)
    found = made(table, test).evidence(Step("y", "x", given, "", False, None, 9, 1, 0))
    shares = 100 * (table["y"] == "yes").groupby(table["x"]).mean()
    assert (found.levels, found.points) == (["no", "yes"], [])
    assert [group[1] for group in found.series[0].summaries] == pytest.approx(list(shares), abs=1.5)


@pytest.mark.parametrize("rows", [2, 5, 40, 300])
def test_awkward_columns_get_an_answer_and_a_picture(rows):
    def recipe(a, b, e):
        return {
            "a": a,
            "twice": 2 * a,
            "flat": 0 * a + 0.5,
            "two": (b > 0) + 0.5,
            "mostly zero": np.where(b > 1.3, e(), 0.5),
            "gaps": np.where(a > 0.5, np.nan, b),
            "level": np.char.add("k", (abs(e()) * 4).astype(int).astype(str)),
        }

    table = table_of(recipe, rows)
    test = TESTS["flexible"](
        to_datasets({"t": table}, None, TableOptions(keep_missing=True)).datasets[0]
    )
    rng = np.random.default_rng(0)
    for _ in range(40):
        x, y, *given = map(str, rng.permutation(test.data.names)[: rng.integers(2, 6)])
        verdict = test(x, y, given := tuple(sorted(given)))
        assert 0 <= verdict.p <= 1
        found = test.evidence(Step(x, y, given, "", verdict.independent, None, 1, 1, verdict.p))
        assert all(np.isfinite(each.summaries).all() for each in getattr(found, "series", ()))
