import io
import re
from urllib.parse import urlsplit

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from mbexplorer import load_model
from mbexplorer.api.findimb_estimator import FindIMB
from mbexplorer.api.links import LINK_FRAGMENT, unpack
from mbexplorer.api.sampling import sample
from mbexplorer.assets import ASSETS
from mbexplorer.explain.predictions import claim_text
from mbexplorer.wording import percent
from support.trials import numeric_rows


def test_the_posterior_changes_before_the_slider_is_released(app):
    app.open("findimb")
    sentence = app.page.locator(".sentence")
    true_bar = app.page.locator(".bar", has_text="★ true").locator(".fill")
    expect(sentence).to_contain_text("The truth is {B, M, X}, not causal")
    before = true_bar.bounding_box()["width"]
    box = app.page.get_by_role("slider", name="Trial rows").bounding_box()
    middle = box["y"] + box["height"] / 2
    app.page.mouse.move(box["x"] + 0.42 * box["width"], middle)
    app.page.mouse.down()
    app.page.mouse.move(box["x"] + box["width"], middle, steps=5)
    expect(sentence).to_contain_text("That is the true hypothesis")
    assert true_bar.bounding_box()["width"] > before + 200
    app.page.mouse.up()
    app.settle().go("Traces").go("FindIMB")
    expect(app.page.locator(".slider b").last).to_have_text("20,000")


def test_a_slider_plays_by_itself(app):
    app.open("findimb")
    app.page.locator(".slider button").last.click()
    expect(app.page.locator(".slider b").last).to_have_text("20,000")
    expect(app.page.locator(".sentence")).to_contain_text("That is the true hypothesis")


def test_another_estimators_estimates_and_no_pooling_without_observational_rows(app):
    page = app.open("findimb").page
    page.get_by_role("tab", name="Estimates").click()
    expect(page.locator(".legend span:has(> .hatched)")).to_have_text("Graded borrowing")
    page.get_by_label("Estimator").select_option("observational")
    expect(page.locator(".chooser")).to_contain_text("intervals hold the truth")
    values = page.locator(".estimate output")
    assert {text[:4] for text in values.all_inner_texts()} != {"0.50"}
    page.get_by_role("slider", name="Observational rows").press("Home")
    expect(page.locator(".sentence")).to_contain_text("only the trial counts")
    expect(page.get_by_text("pooled").filter(visible=True)).to_have_count(0)
    expect(values).to_have_text([re.compile("^0.50")] * values.count())


def test_the_browser_words_a_posterior_as_python_does(browser):
    page = browser.new_page()
    page.route(
        "**/*", lambda route: route.fulfill(path=ASSETS / urlsplit(route.request.url).path[1:])
    )
    page.goto("http://localhost/report/posterior.html")
    shares = [
        0,
        1,
        0.0005,
        0.9995,
        *(n / 2048 for n in range(2049)),
        *(n / 2000 for n in range(2001)),
    ]
    claims = [[["X"], True], [["M", "X", "é"], False]]
    worded = page.evaluate(
        """async ([shares, claims]) => {
          const { percent, claimText } = await import("/components/posterior/words.js");
          return [shares.map((p) => percent(p)), claims.map(claimText)];
        }""",
        [shares, claims],
    )
    page.close()
    assert worded == [list(map(percent, shares)), [claim_text(*claim) for claim in claims]]


@pytest.mark.parametrize("arms", [2, 3, 8])
def test_a_printed_report_keeps_the_predictions_of_wide_tables_on_the_paper(browser, arms):
    rng = np.random.default_rng(0)
    names = [f"baseline_measurement_{n}" for n in range(30)]
    table = pd.DataFrame(rng.choice(["below the median", "above"], (200, 30)), columns=names)
    table = table.assign(X=rng.integers(arms, size=200), Y=rng.integers(2, size=200))
    fitted = FindIMB("X", "Y", omb=names[:8]).fit(table[:100], table[100:])
    # A4's width within the margins.
    page = browser.new_page(viewport={"width": 680, "height": 900})
    page.emulate_media(media="print")
    page.set_content(fitted.report(table[:3], desired=1))
    right_edges = page.locator("td, .imb-range").evaluate_all(
        "(cells) => cells.map((cell) => cell.getBoundingClientRect().right)"
    )
    page.close()
    assert max(right_edges) <= 680.5


def test_your_data_leads_with_the_average_effects_and_says_what_was_borrowed(app):
    records, trial = numeric_rows(3000, 0).query("X == 0"), numeric_rows(200, 1)
    page = app.open("findimb").press("Your data").page
    for key, table in {"imb-observational": records, "imb-trial": trial}.items():
        app.upload(app.widget(key), f"{key}.csv", table.to_csv(index=False).encode())
    expect(page.locator(".answer")).to_contain_text("X = 1 probably raises the mean of Y")
    lines = page.locator(".imb-forest").first.locator(".imb-line")
    expect(lines).to_contain_text(
        ["Trial, unadjusted", "Trial alone", "they lack an arm", "Graded borrowing"]
    )

    effects = FindIMB("X", "Y").fit(records, trial).effects_.set_index("method")
    shown = [float(number) for number in re.findall(r"\d+\.\d+", lines.last.inner_text())]
    graded = effects.loc["graded"]
    assert shown == pytest.approx([graded["estimate"], *graded["interval"]], abs=0.005)
    remarks = map(page.get_by_text, ["Only controls (X = 0) were borrowed", "The smallest bias"])
    for part in (page.locator(".answer"), lines.last, *remarks):
        expect(part).to_be_in_viewport(ratio=1)


def test_markup_in_a_treatment_stays_text_under_the_bias_slider(app):
    arms = {0: "control", 1: "<u>new</u>"}
    page = app.open("findimb").press("Your data").page
    for key, rows in {"imb-observational": 3000, "imb-trial": 200}.items():
        table = numeric_rows(rows, rows)
        content = table.assign(X=table["X"].map(arms)).to_csv(index=False).encode()
        app.upload(app.widget(key), f"{key}.csv", content)
    app.press("Bias")
    expect(page.locator(".assumed .imb-contrast")).to_contain_text(arms[1])
    expect(page.locator(".imb-forest u")).to_have_count(0)


def test_uploading_two_files_and_downloading_predictions(app, new_app):
    model = load_model("confounder")
    observed, trial = sample(model, 3000), sample(model, 200, 0, "X")
    messy = trial.assign(ID=range(1000, 1200)).astype(object)
    messy.loc[0, "Z"] = None
    app.open("findimb").press("Your data")
    content = observed.assign(ID=range(3000)).to_csv(index=False).encode()
    app.upload(app.widget("imb-observational"), "records.csv", content)
    content = messy.to_csv(index=False, sep=";", lineterminator="\r\n").encode("utf-8-sig")
    app.upload(app.widget("imb-trial"), "trial.csv", content)
    expect(app.page.get_by_text("it looks like an ID")).to_be_visible()
    expect(app.page.get_by_label("Missing values of Z")).to_have_value("drop")
    expect(app.page.locator(".answer")).to_contain_text("the 3,000 records were worth about")

    slider = app.press("Bias").page.get_by_role("slider")
    assumed = app.page.locator(".assumed .leading")
    before = assumed.inner_text()
    slider.press("Home")
    expect(assumed).not_to_have_text(before, use_inner_text=True)

    expect(app.press("Patients").page.locator(".best")).to_have_count(0)
    expect(app.choose("imb-desired", "1").page.locator(".best")).to_have_count(2)

    expected = FindIMB("X", "Y").fit(observed, trial[1:]).predict_table(desired=1)
    app.menu("Download")
    downloaded = pd.read_csv(io.BytesIO(app.download("Predictions")))
    numbers = expected.select_dtypes(float)
    assert numbers.size >= 12
    assert downloaded[list(numbers)].to_numpy() == pytest.approx(numbers.to_numpy(), abs=1e-5)
    assert b"trial.csv" in app.download("Report")

    app.page.keyboard.press("Escape")
    link = app.press("Simulation").share_link()
    assert "trial.csv" not in str(unpack(link.partition(LINK_FRAGMENT)[2]))
    other = new_app().open(link).press("Your data")
    expect(other.page.get_by_role("button", name="Try a simulated pair")).to_be_visible()
