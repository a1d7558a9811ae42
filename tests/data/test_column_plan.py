"""What is proposed for a column, and what a plan makes of it."""

import numpy as np
import pandas as pd
import pytest

from mbexplorer import InputError
from mbexplorer.api.column_plans import to_datasets
from mbexplorer.api.tables import TableOptions
from mbexplorer.data.binning import read_cuts
from mbexplorer.data.coding import MissingValuesError, carry_out
from mbexplorer.data.dataset import stack
from mbexplorer.data.proposal import ColumnChoices, propose
from mbexplorer.data.sources import Sources
from mbexplorer.data.spelling import likely_matches
from mbexplorer.explain.columns import left_out_notes

RANDOM = np.random.default_rng(0)
AGES = [str(age) for age in RANDOM.integers(18, 90, 600)]


def coded(cells, role="covariate", needs_levels=True, **options):
    frames = {"t": pd.DataFrame({"a": cells})}
    return to_datasets(
        frames, None, TableOptions(**options), {"a": role}, needs_levels=needs_levels
    )


def levels(cells, role="covariate", **options):
    return coded(cells, role, **options).datasets[0].levels["a"]


@pytest.mark.parametrize("mark", ["NA", "*", "?", "#DIV/0!", " n/a "])
@pytest.mark.parametrize(
    ("role", "cells"),
    [
        ("treatment", ["drug", "placebo"]),
        ("outcome", ["alive", "dead"]),
        ("target", ["no", "yes"]),
        ("covariate", ["0", "1"]),
    ],
)
def test_a_mark_is_missing_in_a_leading_column_and_among_numbers(mark, role, cells):
    with pytest.raises(MissingValuesError, match="1 of 3 rows") as refusal:
        coded([*cells, mark], role)
    assert f"'{mark.strip()}' was read as a missing value" in str(refusal.value)
    assert levels([*cells, mark], role, drop_missing=True) == tuple(cells)
    kept = coded([*cells, mark], role, keep_level={"a": mark.strip()})
    assert set(kept.datasets[0].levels["a"]) == {*cells, mark.strip()}
    assert "read as a level" not in " ".join(kept.notes)


def test_a_mark_among_words_stays_a_level_with_a_note_unless_it_is_called_missing():
    regions = ["EU", "NA", "*"]
    assert levels(regions) == ("*", "EU", "NA")
    assert sum("was read as a level" in note for note in coded(regions).notes) == 2
    assert levels(regions, missing="*", keep_missing=True) == ("(missing)", "EU", "NA")


@pytest.mark.parametrize("rows", [300, 30_000])
@pytest.mark.parametrize("spell", [float, repr, lambda x: f" {x!r} ".replace(".", ",")])
def test_measurements_stay_numbers_and_are_binned_only_for_levels(rows, spell):
    numbers = np.random.default_rng(1).normal(size=rows).tolist()
    cells = [*map(spell, numbers), spell(-99.0), None]
    result = coded(cells, missing=[-99], drop_missing=True)
    [data] = result.datasets
    assert data.numbers["a"].tolist() == numbers
    assert data.codes["a"].tolist() == pd.qcut(numbers, 3, labels=False).tolist()
    assert "for methods that need levels" in result.notes[-1]
    assert max(len(repr(cut)) for cut in result.plan.cuts["a"]) < 10
    assert "binned" not in str(
        coded(cells, needs_levels=False, missing=-99, drop_missing=True).notes
    )
    binned = coded(cells, bins={"a": [0]}, missing=[-99], drop_missing=True).datasets[0]
    assert (binned.numbers, binned.codes["a"].tolist()) == ({}, [x > 0 for x in numbers])


def test_whole_numbers_are_numbers_unless_they_are_called_categorical():
    [data] = coded(AGES).datasets
    assert (len(data.levels["a"]), data.numbers["a"][0]) == (3, float(AGES[0]))
    assert coded(AGES, categorical="a").datasets[0].numbers == {}


@pytest.mark.parametrize("ages", [AGES, [f"{age:.3f}" for age in RANDOM.uniform(18, 89, 9000)]])
def test_words_among_ages_are_named_and_can_be_given_a_number(ages):
    cells = [*ages, "unknown", ">89", ">89"]
    with pytest.raises(MissingValuesError, match="'unknown' and '>89' were read as missing"):
        coded(cells)
    [data] = coded(cells, recode={"a": {">89": 90}}, drop_missing=True).datasets
    assert data.numbers["a"].tolist() == [*map(float, ages), 90, 90]


def test_a_few_numbers_beside_a_word_are_levels():
    assert levels([*"0123456", "7+"] * 5) == (*"0123456", "7+")


def test_levels_are_renamed_merged_and_swapped_in_any_spelling():
    result = coded(["Y", "y", "yes", "a", "b"], recode={"a": {"Y": "yes", "a": "b", "b": "a"}})
    [data] = result.datasets
    assert [data.levels["a"][code] for code in data.codes["a"]] == ["yes"] * 3 + ["b", "a"]
    assert "'Y' was read as 'yes'" in result.notes[0]


@pytest.mark.parametrize(
    ("cells", "options", "reason"),
    [
        (["low", "high"], {"numeric": "a"}, "'low' is not a number"),
        (["low", "high"], {"recode": {"a": {"lwo": "x"}}}, "no level of 'a' named 'lwo'"),
        (["1", "2"], {"numeric": "A"}, "no column named 'A'"),
        (["1", "2"], {"numeric": "a", "categorical": "a"}, "cannot be categorical"),
        (["1,200", "3,400", "900"], {"bins": {"a": 2}}, "decimals or thousands"),
        ([f"{n:,}" for n in range(9000, 0, -3)], {"numeric": "a"}, "decimals or thousands"),
        ([f"note {n}" for n in range(3000)], {"numeric": "a"}, "it is text"),
    ],
)
def test_options_that_do_not_fit_the_column_are_refused(cells, options, reason):
    with pytest.raises(InputError, match=reason):
        coded(cells, **options)


def reason_for(name, cells, **options):
    frame = pd.DataFrame({name: cells, "other": "x"})
    return to_datasets({"t": frame}, None, TableOptions(**options)).plan[name].reason


def different(low, high, count=300):
    return low + np.random.default_rng(1).choice(high - low, count, replace=False)


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("a", [f"p{i}" for i in range(30)]),
        ("a", [1000 + 7 * i for i in range(30)]),
        ("a", np.random.default_rng(1).permutation(500)),
        ("a", different(10**6, 10**7)),
        ("Patient number", 4_000_000 + different(1, 1000) ** 2),
        ("subject", different(1, 10**5)),
        ("patientID", [*range(50)] * 4),
    ],
)
def test_an_id_is_left_out_until_its_kind_is_given(name, cells):
    assert reason_for(name, cells) == "it looks like an ID"
    assert not reason_for(name, cells[:100], categorical=name)


def test_several_columns_are_left_out_in_the_plural():
    frame = pd.DataFrame({"a": range(30), "b": range(30), "other": "x"})
    [note] = left_out_notes(to_datasets({"t": frame}).plan)
    assert note == "Left out 'a' and 'b': each looks like an ID."


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("income", different(0, 200_000)),
        ("income", np.sort(different(0, 200_000))),
        ("dose", np.arange(-3.5, 30)),
        ("revenue", np.random.default_rng(1).normal(5e6, 6e5, 500).astype(int)),
        ("body mass index", np.random.default_rng(1).normal(26, 4, 300).round(1)),
        ("Charlson index", [*range(30)] * 10),
        ("days to date of death", [*range(30)] * 10),
        ("year", [*range(1990, 2020)] * 10),
    ],
)
def test_a_measurement_is_neither_an_id_nor_a_date(name, cells):
    assert not reason_for(name, cells)


DAYS = pd.Series(pd.date_range("2019-01-01", periods=90).repeat(4))


@pytest.mark.parametrize(
    "cells",
    [
        DAYS,
        DAYS.dt.date,
        DAYS.dt.strftime("%Y%m%d").astype(int),
        *map(DAYS.dt.strftime, ["%d/%m/%Y", "%d.%m.%y", "%d%b%Y", "%B %d, %Y", "%Y-%m-%dT%H:%M"]),
    ],
)
def test_dates_are_left_out(cells):
    assert reason_for("admitted", cells) == "it holds dates"


def test_a_count_of_days_is_a_date_only_by_its_name():
    days = [*range(43_000, 43_090)] * 4
    assert [reason_for(name, days) for name in ("AdmissionDate", "pay")] == ["it holds dates", ""]


def test_a_few_ids_of_sites_are_levels():
    frame = pd.DataFrame({"site_id": [*range(12)] * 10})
    assert to_datasets({"t": frame}).datasets[0].numbers == {}


@pytest.mark.parametrize(("role", "tick"), [("outcome", "died"), ("covariate", "x")])
def test_blank_is_a_level_beside_a_single_value(role, tick):
    assert set(levels([tick, "", ""] * 20, role)) == {"(blank)", tick}
    assert set(levels([tick, "", ""] * 20, role, recode={"a": {"": "no"}})) == {"no", tick}


def test_a_plan_in_view_leaves_nothing_to_ask():
    columns = {
        "PatientID": RANDOM.choice(10**6, 600),
        "remark": [f"note {n}" for n in range(600)],
        "unused": "",
        "age": AGES,
        "seldom": ["", "a", "b"] * 10 + ["a", "b"] * 285,
        "often": ["a", "b", ""] * 200,
    }
    sources = Sources({"t": pd.DataFrame(columns)})
    result = carry_out(
        propose(sources, dict.fromkeys(columns, ColumnChoices()), settles_gaps=True), sources
    )
    [data] = result.datasets
    assert (data.names, data.rows) == (("age", "seldom", "often"), 590)
    assert (len(data.levels["age"]), data.levels["often"]) == (3, ("(missing)", "a", "b"))
    assert hash(result.plan) == hash(carry_out(result.plan, sources).plan)


def test_a_regression_gets_numbers_and_indicators():
    frame = pd.DataFrame({"x": [1.5, 2.5, None, 8], "c": ["b", "a", "c", "b"]})
    [data] = to_datasets({"t": frame}, None, TableOptions(numeric="x", keep_missing=True)).datasets
    assert data.matrix("c").tolist() == pd.get_dummies(frame.c, drop_first=True).values.tolist()
    assert data.matrix("x").tolist() == [[1.5, 0], [2.5, 0], [4, 1], [8, 0]]
    twice = stack([data.head(2), data.select(["x", "c"]).take(np.array([3]))])
    assert twice.matrix("x").tolist() == [[1.5], [2.5], [8]]


@pytest.mark.parametrize(
    ("typed", "cuts"),
    [
        ("40, 55.5, 70", (40, 55.5, 70)),
        ("40,55.5,70", (40, 55.5, 70)),
        ("40,55,70", (40, 55, 70)),
        ("18,5; 25", (18.5, 25)),
        ("1,5;2,5", (1.5, 2.5)),
        ("1,5 2,5", (1.5, 2.5)),
        ("18,5, 25, 30", (18.5, 25, 30)),
        ("37,5", (37.5,)),
        ("0,05", (0.05,)),
    ],
)
def test_cut_points_with_decimal_commas(typed, cuts):
    assert read_cuts(typed) == read_cuts(typed, commas_separate=True) == cuts


def test_cut_points_that_can_be_read_in_two_ways():
    with pytest.raises(InputError, match=r"2; 5 or 2\.5"):
        read_cuts("2,5")
    with pytest.raises(InputError, match="thousands"):
        read_cuts("1,000; 2,000")
    cuts = read_cuts("0,5", commas_separate=True)
    assert "If a comma in the cut points" in coded([0.2, 0.7], bins={"a": cuts}).notes[-1]


def test_only_clear_matches_are_suggested():
    assert likely_matches(["no", "yes"], ["N", "Y"]) == {"N": "no", "Y": "yes"}
    assert likely_matches(["female", "male"], ["F", "M"]) == {"F": "female", "M": "male"}
    assert likely_matches(["mild", "moderate"], ["M"]) == {}
    assert likely_matches(["F", "M"], ["0", "1"]) == likely_matches(["1"], ["10"]) == {}


def test_a_table_with_nothing_to_use_says_why():
    with pytest.raises(InputError, match=r"left out\. For 'a', it looks like an ID"):
        to_datasets({"t": pd.DataFrame({"a": [f"p{n}" for n in range(300)]})}, None, TableOptions())
