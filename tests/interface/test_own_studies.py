"""FindIMB's defaults on studies whose tables invite a wrong answer."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from mbexplorer import FindIMB, InputError, sample
from support.commands import mbexplorer
from support.trials import patients

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

RECORDS, TRIAL = patients(3000, 0, is_trial=False), patients(400, 1, is_trial=True)
ROLES = "--treatment", "arm", "--outcome", "dead"


@pytest.fixture
def findimb(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*more, records=RECORDS, trial=TRIAL, both=None):
        tables = (
            {"observational": records, "experimental": trial} if both is None else {"data": both}
        )
        for flag, table in tables.items():
            table.to_csv(f"{flag}.csv", index=False)
        files = [word for flag in tables for word in (f"--{flag}", f"{flag}.csv")]
        return mbexplorer("findimb", *files, *ROLES, *more)

    return run


def effect(found, method="graded", level="yes"):
    [own] = [e for e in found["effects"] if (e["method"], e["outcome"]) == (method, level)]
    return own


def fitted(records=RECORDS, trial=TRIAL, **options):
    return FindIMB("arm", "dead", **options).fit(records, trial)


@pytest.mark.parametrize(
    ("treated", "control"),
    [
        ("drug", "placebo"),
        ("Intensive", "Standard care"),
        ("aspirin", "no aspirin"),
        ("Usual care + exercise", "usual_care"),
        ("Active", "Control group"),
    ],
)
def test_effects_are_set_against_the_arm_that_is_named_like_a_control(treated, control):
    names = {"arm": {"drug": treated, "placebo": control}}
    effects = fitted(RECORDS[:300].replace(names), TRIAL.replace(names)).effects_
    assert set(effects.against) == {control}


def test_an_estimators_averages_are_the_numbers_behind_its_effect(findimb):
    names = "trial", "observational", "graded"
    found = findimb("--json", *(word for name in names for word in ("--estimator", name))).json
    assert set(found["averages"]) == {"findimb", *names}
    for name, arms in found["averages"].items():
        gap = arms["drug"]["yes"] - arms["placebo"]["yes"]
        assert gap == pytest.approx(effect(found, name)["estimate"])


def test_the_interval_has_the_mass_that_was_asked_for(findimb):
    widths = [
        np.ptp(effect(findimb("--json", *mass).json, "trial")["interval"])
        for mass in ([], ["--interval", 0.99])
    ]
    assert widths[1] / widths[0] == pytest.approx(2.5758 / 1.6449, rel=1e-3)
    assert "99% interval" in findimb("--interval", 0.99).out
    assert findimb("--interval", 95).status == 2


def test_a_sentence_does_not_mix_signs_and_the_best_names_its_column():
    model = fitted()
    sentence = model.conclusion("no").splitlines()[0]
    size, low, high = re.search(
        r"lowers .* by (\S+) .*interval (\S+) to (\S+)\)", sentence
    ).groups()
    assert 0 < float(low) < float(size) < float(high)
    assert "Best for dead = no" in model.report(desired="no")


@pytest.mark.parametrize(
    ("name", "marks", "counts", "answer"),
    [
        ("cohort", (1, 2), "'1' (3,000 rows) or '2' (400 rows)", "2"),
        ("source", ("registry", ""), "'registry' (3,000 rows) or '(blank)' (400 rows)", ""),
        ("source", ("registry", "NA"), "'(blank)' (400 rows)", "(blank)"),
        ("trial", (1, 2), "'2' (400 rows)", "2"),
    ],
)
def test_an_unclear_marker_is_asked_about(findimb, name, marks, counts, answer):
    both = pd.concat([t.assign(**{name: m}) for t, m in zip((RECORDS, TRIAL), marks, strict=True)])
    refused = findimb("--trial-column", name, both=both)
    assert (refused.status, counts in refused.err, "--trial-level" in refused.err) == (2, 1, 1)
    answered = findimb("--trial-column", name, "--trial-level", answer, "--json", both=both)
    assert answered.json["effects"] == findimb("--json").json["effects"]


@pytest.mark.parametrize("borrow", ["paper", "graded"])
def test_an_arm_that_the_trial_lacks_is_never_the_best(borrow):
    # Most die under both arms, so the third one's bare prior of a half looks good.
    records, trial = (t.assign(dead=t.dead.mask(t.index % 3 > 0, "yes")) for t in (RECORDS, TRIAL))
    records = records.assign(dead=records.dead.mask(records.index % 2 == 0, "no"))
    third = RECORDS[:500].assign(arm="surgery", dead=["yes"] * 480 + ["no"] * 20)
    model = fitted(pd.concat([records, third]), trial, borrow=borrow, leave_out="age")
    table = model.predict_table(desired="no")
    assert set(table["best arm for dead = no"]) <= {"drug", "placebo"}
    assert table["P(it is best)"].min() > 0.45
    assert set(model.effects_.query("treatment == 'surgery'").method) == {"observational"}


def test_no_arm_is_the_best_in_a_stratum_where_one_has_no_rows():
    def rows(count, seed):
        table = patients(count, seed, is_trial=True).drop(columns="age")
        return table.assign(
            arm=table.arm.mask(table.severe == "yes", "drug"),
            dead=table.dead.mask(table.severe == "yes", "yes"),
        )

    model = fitted(rows(2000, 0), rows(300, 1), borrow="paper", omb="severe")
    best = model.predict_table(desired="no").set_index("severe")["best arm for dead = no"]
    assert (best["no"], pd.isna(best["yes"])) == ("placebo", True)


def with_response(table, seed):
    """The treatment acts through `response` alone."""
    rng = np.random.default_rng(seed)
    response = rng.random(len(table)) < np.where(table.arm == "drug", 0.85, 0.15)
    is_dead = rng.random(len(table)) < np.where(response, 0.8, 0.2)
    return table.assign(response=response, dead=np.where(is_dead, "yes", "no"))


def test_a_column_that_the_treatment_changed_is_left_out_and_can_be_put_back(findimb):
    tables = {"records": with_response(RECORDS, 0), "trial": with_response(TRIAL, 1)}
    found = findimb("--json", **tables).json
    assert effect(found)["estimate"] == pytest.approx(0.42, abs=0.06)
    assert "Not adjusted for 'response'" in found["sentence"]
    assert "Not adjusted for 'response'" in findimb(**tables).out
    risks = tables["trial"].dead.eq("yes").groupby(TRIAL.arm).mean()
    for back in (["--keep-column", "response"], ["--covariate", "response"]):
        kept = findimb("--json", *back, **tables).json
        assert abs(effect(kept)["estimate"]) < 0.1
        assert kept["differences"][-1]["estimate"] == pytest.approx(risks.drug - risks.placebo)


def test_a_column_that_is_missing_in_one_arm_costs_no_rows():
    def dosed(table):
        return table.assign(dose=(table.age / 7).where(table.arm == "drug"))

    found = fitted(dosed(RECORDS), dosed(TRIAL), drop_missing=True).effects_
    pd.testing.assert_frame_equal(found, fitted().effects_)


@pytest.mark.slow
def test_chance_alone_leaves_no_column_out():
    def noisy(table):
        rng = np.random.default_rng(len(table))
        columns = {f"skewed{n}": rng.lognormal(0, 2, len(table)) for n in range(40)}
        columns |= {f"rare{n}": rng.geometric(0.5, len(table)).astype(str) for n in range(40)}
        return pd.concat([table, pd.DataFrame(columns)], axis=1)

    assert "Not adjusted" not in fitted(noisy(RECORDS[:300]), noisy(TRIAL[:60])).conclusion()


@pytest.mark.parametrize("name", ["rfstime", "time", "FollowUp_days", "months", "v7"])
@pytest.mark.slow
def test_follow_up_time_is_asked_about_and_censoring_is_named(findimb, name):
    def followed(table):
        days = np.random.default_rng(len(table)).integers(1, 365, len(table))
        return table.assign(**{name: np.where(table.dead == "yes", days, 365)})

    rng = np.random.default_rng(0)
    tables = {
        "records": followed(RECORDS),
        "trial": followed(TRIAL.assign(arm=rng.permutation(TRIAL.arm))),
    }
    refused = findimb(**tables)
    assert (refused.status, f"'{name}' looks like the time" in refused.err) == (2, True)
    assert "Censoring is not modeled" in findimb("--leave-out", name, **tables).out
    assert "Censoring" not in findimb("--keep-column", name, **tables).out


def test_years_before_the_treatment_are_no_follow_up():
    def schooled(table):
        return table.assign(years_of_school=table.index % 17, protime=10 + table.index % 31 / 7)

    assert "Censoring" not in fitted(schooled(RECORDS), schooled(TRIAL)).conclusion()


def test_the_trials_units_keep_their_row_their_id_and_their_values(findimb):
    def counted(table, first):
        cells = 1_700_000_000_000 + np.random.default_rng(first).lognormal(20, 1, len(table))
        ids = [f"P{first + row}" for row in table.index]
        return table.assign(patient=ids, cells=cells.astype(np.int64))

    trial = counted(TRIAL, 90_000).astype({"age": object})
    trial.loc[2, "age"] = ""
    tables = {"records": counted(RECORDS, 0), "trial": trial}
    found = findimb("--drop-missing", "--json", "--out", "out", **tables).json
    assert [(unit["row"], unit["id"]) for unit in found["predictions"][1:3]] == [
        (2, "P90001"),
        (4, "P90003"),
    ]
    saved = pd.read_csv("out/predictions.csv").iloc[2]
    assert (saved.Row, saved.patient, saved.cells) == (4, "P90003", trial.cells[3])
    report = Path("out/report.html").read_text(encoding="utf-8")
    shown = report, findimb("--drop-missing", "--details", **tables).out
    assert all("P90003" in text and str(trial.cells[3]) in text for text in shown)


def coarse(table):
    return table.drop(columns="age")


def measured(table):
    return table.assign(weight=np.random.default_rng(len(table)).normal(80, 9, len(table)))


def numbered(table, ids):
    return coarse(table).assign(patient_id=ids)


def with_counts(table):
    rng, rows = np.random.default_rng(len(table)), len(table)
    counts = {name: rng.integers(20, size=rows) for name in ("nodes", "visits", "beds")}
    return coarse(table).assign(bmi=rng.normal(26, 4, rows), **counts)


SCATTERED = 10**6 + np.random.default_rng(0).choice(9 * 10**6, 3400, replace=False)
COUNTED_TWICE = {
    "one sheet": (coarse(TRIAL), coarse(TRIAL)),
    "one sheet, sorted": (coarse(TRIAL).sort_values("dead"), coarse(TRIAL)),
    "appended": (pd.concat([coarse(RECORDS), coarse(TRIAL)]), coarse(TRIAL)),
    "some mixed in": (
        pd.concat([measured(RECORDS), measured(TRIAL)[:40]]).sample(frac=1, random_state=0),
        measured(TRIAL),
    ),
    "rounded in one": (
        pd.concat([with_counts(RECORDS), with_counts(TRIAL)])
        .sample(frac=1, random_state=0)
        .round(1),
        with_counts(TRIAL),
    ),
    "scattered IDs": (numbered(RECORDS, SCATTERED[:3000]), numbered(TRIAL, SCATTERED[2950:3350])),
    "counted IDs": (
        numbered(TRIAL, range(400)),
        numbered(TRIAL, range(400)).sample(150, random_state=0).assign(dead=RECORDS.dead),
    ),
}
INDEPENDENT = {
    "each numbered from 1": (numbered(RECORDS, range(3000)), numbered(TRIAL, range(400))),
    "numbered and sorted": tuple(
        numbered(table.sort_values(["severe", "arm", "dead"]), range(400))
        for table in (RECORDS[:400], TRIAL)
    ),
    "scattered IDs": (numbered(RECORDS, SCATTERED[:3000]), numbered(TRIAL, SCATTERED[3000:])),
    "rounded in one": (with_counts(RECORDS).round(1), with_counts(TRIAL)),
    "a narrow trial": (RECORDS, patients(6000, 2, is_trial=True).query("age > 78")),
}


@pytest.mark.parametrize(("records", "trial"), COUNTED_TWICE.values(), ids=list(COUNTED_TWICE))
def test_rows_that_would_count_twice_are_refused(records, trial):
    with pytest.raises(InputError, match="count twice"):
        fitted(records, trial)


@pytest.mark.parametrize(("records", "trial"), INDEPENDENT.values(), ids=list(INDEPENDENT))
def test_tables_that_only_look_alike_pass(records, trial):
    assert len(fitted(records, trial).effects_) == 8


@pytest.mark.parametrize("model", ["confounder", "three-boundaries", "two-cmbs"])
def test_independent_samples_of_a_few_categorical_columns_pass(model):
    for seed, rows in enumerate([(60, 60), (300, 300), (5000, 40), (2000, 500)]):
        tables = sample(model, rows[0], seed), sample(model, rows[1], seed, "X")
        assert "X" in FindIMB("X", "Y").fit(*tables).omb_


def test_a_blank_outcome_is_a_level(findimb):
    ticked = [table.replace({"dead": {"yes": "x", "no": ""}}) for table in (RECORDS, TRIAL)]
    found = findimb("--json", records=ticked[0], trial=ticked[1]).json
    assert effect(found, level="x")["estimate"] == effect(findimb("--json").json)["estimate"]


def test_ids_and_dates_are_left_out_and_columns_can_be_matched(findimb):
    def admitted(table, ids):
        days = pd.Timestamp("2020-01-01") + pd.to_timedelta(table.index % 90, "D")
        return table.assign(**{"Hospital no": ids, "Admitted": days.strftime("%d/%m/%Y")})

    trial = admitted(TRIAL, SCATTERED[3000:]).rename(columns={"arm": "Allocation", "age": "Years"})
    tables = {"records": admitted(RECORDS, SCATTERED[:3000]), "trial": trial}
    matches = "--rename", "Allocation=arm", "--rename", "Years=age"
    assert (
        findimb("--json", *matches, **tables).json["effects"] == findimb("--json").json["effects"]
    )


@pytest.mark.slow
def test_a_wide_table_is_adjusted_for_its_confounder():
    def widened(table):
        noise = np.random.default_rng(len(table)).integers(2, size=(len(table), 250))
        return pd.concat([table, pd.DataFrame(noise).add_prefix("gene")], axis=1)

    model = fitted(widened(RECORDS), widened(TRIAL))
    wide, narrow = (
        m.effects_.query("method == 'observational'").estimate for m in (model, fitted())
    )
    assert list(wide) == pytest.approx(list(narrow), abs=0.02)
    assert int(re.search(r"the regressions use the (\d+)", model.conclusion())[1]) < 20


def test_many_columns_that_the_treatment_changed_a_little_are_left_out():
    def scored(table):
        rng = np.random.default_rng(len(table))
        changed = rng.normal(0.2 * (table.arm == "drug").to_numpy()[:, None], 1, (len(table), 12))
        pain = changed.sum(axis=1) + rng.normal(size=len(table))
        return pd.concat(
            [table.assign(dead=pain), pd.DataFrame(changed).add_prefix("sign")], axis=1
        )

    effects = fitted(scored(RECORDS), scored(TRIAL)).effects_.set_index("method")
    low, high = effects.interval["graded"]
    assert 1 < low < 2.4 < high + 0.5


def test_a_column_that_restates_the_outcome_is_left_out():
    def graded(table):
        return table.assign(grade=np.where(table.dead == "no", "none", table.index % 2))

    model = fitted(graded(RECORDS), graded(TRIAL))
    pd.testing.assert_frame_equal(model.effects_, fitted().effects_)
    assert "Not adjusted for 'grade'" in model.conclusion()


def with_autopsy(table, share):
    """The treatment has no effect here, so the arms do not differ in it."""
    is_dead, is_chosen = np.random.default_rng(len(table)).random((2, len(table))) < [
        [0.4],
        [share],
    ]
    return table.assign(dead=np.where(is_dead, "yes", "no"), autopsy=is_dead & is_chosen)


def test_a_column_that_all_but_tells_the_outcome_is_asked_about(findimb):
    tables = {"records": with_autopsy(RECORDS, 0.8), "trial": with_autopsy(TRIAL, 0.8)}
    refused = findimb(**tables)
    share = min(t.autopsy.corr(t.dead == "yes") ** 2 for t in tables.values())
    said = int(re.search(r"'autopsy' alone explains (\d+)%", refused.err)[1])
    assert (refused.status, said) == (2, pytest.approx(100 * share, abs=1))
    for answer in ("--leave-out", "--keep-column"):
        assert findimb(answer, "autopsy", **tables).status == 0
    assert findimb(records=with_autopsy(RECORDS, 0.2), trial=with_autopsy(TRIAL, 0.2)).status == 0


def test_a_column_whose_gaps_take_all_of_one_outcome_is_named():
    def dated(table):
        return table.assign(year=np.where(table.dead == "yes", 1985 + table.index % 7, np.nan))

    with pytest.raises(InputError, match="Every row that has a value for 'year' has dead = yes"):
        fitted(dated(RECORDS), dated(TRIAL), drop_missing=True, keep_column=["year"])


def test_follow_up_with_staggered_entry_is_asked_about_by_its_shape():
    def followed(table):
        rng = np.random.default_rng(len(table))
        survived, observed = rng.exponential(400, len(table)), rng.uniform(1200, 2000, len(table))
        return table.assign(
            v9=np.where(table.dead == "yes", survived, observed).round(), arm=table.index % 2
        )

    with pytest.raises(InputError, match="'v9' looks like the time"):
        fitted(followed(RECORDS), followed(TRIAL))


@pytest.mark.parametrize(("name", "second"), [("arm", "drug"), ("dead", "yes")])
def test_codes_that_are_shifted_between_the_tables_are_refused(name, second):
    records, trial = (
        t.assign(**{name: (t[name] == second) + start}) for start, t in enumerate([RECORDS, TRIAL])
    )
    with pytest.raises(InputError, match="0 and 1 in the observational rows, and 1 and 2"):
        fitted(records, trial)


def test_the_plain_difference_keeps_the_rows_that_lack_a_covariate():
    gapped = TRIAL.assign(age=TRIAL.age.mask(TRIAL.index % 3 == 0))
    found = fitted(trial=gapped, drop_missing=True).differences_
    pd.testing.assert_frame_equal(found, fitted().differences_)


def test_several_rows_of_one_patient_are_refused_but_those_of_one_site_are_not():
    with pytest.raises(InputError, match="400 rows are of only 200 units"):
        fitted(trial=TRIAL.assign(patient_id=TRIAL.index // 2))
    assert len(fitted(trial=TRIAL.assign(site_id=TRIAL.index // 10)).effects_) == 8
