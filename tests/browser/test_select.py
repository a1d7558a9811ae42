"""Select on the Data page, and the safe defaults and the two newer tests on Traces."""

import re

import pytest
from playwright.sync_api import expect

import mbexplorer
from mbexplorer import load_model
from mbexplorer.api.links import LINK_FRAGMENT, pack
from mbexplorer.io.project import Project
from mbexplorer.wording import set_text
from support.offline import data_of, saved


def open_on(app, example, **settings):
    settings = {f"traces.{key}": value for key, value in settings.items()}
    app.open(f"traces{LINK_FRAGMENT}{pack(Project(load_model(example), settings))}")


@pytest.mark.filterwarnings("ignore")
def test_a_numeric_table_is_selected_from_resampled_and_opened_as_a_trace(app):
    from sklearn.datasets import load_diabetes

    table = load_diabetes(as_frame=True, scaled=False).frame
    table["<b>twin"] = table["bmi"]
    [run] = mbexplorer.select(table, "target", bootstrap=20).runs
    open_on(app, "asia", view="select")
    expect(app.page.get_by_text("The model's true boundary is")).to_be_visible()
    assert app.page.url.endswith("/data")
    app.press("Your table")
    app.upload(app.widget("shared-table"), "t.csv", table.to_csv(index=False).encode())
    app.choose("traces.target", "target")
    expect(app.page.locator(".chips b")).to_have_text(list(run.boundary))
    expect(app.page.get_by_text("not a list of causes")).to_be_visible()
    app.press("20")
    bars = app.page.locator(".stability tr")
    expect(bars.filter(has_text="twin")).to_contain_text(f"{run.stability['<b>twin']:.0%}")
    expect(app.page.get_by_text("bmi can stand in for <b>twin.")).to_be_visible()

    app.press("Open as a trace")
    player = app.page.locator(".player")
    player.get_by_role("button", name="Next", exact=True).click()
    player.get_by_role("tab", name="Evidence").click()
    expect(player.locator(".residuals circle")).to_have_count(len(table))
    expect(player).to_contain_text(
        "A slope: target rises as <b>twin rises. The answer rests on 442"
    )
    # Those dots are the user's rows, so an exported player does without them.
    exported = data_of(saved(app.menu("Trace file"), "Save the player for slides"))
    assert exported["runs"][0]["setup"]["rows"] == len(table)
    assert [detail for detail in exported["details"] if "evidence" in detail] == []
    expect(player).to_contain_text(f"In the end: {set_text(run.boundary)}")


def test_the_sparse_warning_offers_the_calibrated_test(app):
    with pytest.warns(UserWarning, match="too sparse"):
        mbexplorer.trace("child", "Disease", rows=500)
    mended = mbexplorer.trace("child", "Disease", rows=500, df="calibrated")
    open_on(app, "child", target="Disease")
    expect(app.page.locator(".player .doubt")).to_be_visible()
    app.page.get_by_role("button", name=re.compile("Use the calibrated test")).click()
    expect(app.page.locator(".player .doubt")).to_have_count(0)
    expect(app.widget("traces.df").locator("input").first).to_have_value("calibrated")
    expect(app.page.locator(".player .figures b").nth(1)).to_have_text(f"{mended.steps[0].df:.2f}")
