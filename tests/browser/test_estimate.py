"""The Estimate tab in a browser: what fits on the screen, and the hidden cause's sliders."""

import pytest
from playwright.sync_api import expect

import mbexplorer as mb


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_a_hidden_cause_moves_the_estimate_with_no_help_from_the_server(app):
    fit, page = mb.estimate("nhefs", "nhefs").sensitivity.fit, app.page
    app.open_example("nhefs", "data", **{"data.estimate.view": "hidden"})
    tool = page.locator(".hidden-cause")
    for part in (page.locator(".answer"), page.locator(".picture.frame"), tool):
        expect(part).to_be_in_viewport(ratio=1)
    expect(page.locator(".caption")).to_contain_text("robustness value")

    app.context.set_offline(True)
    for slider, stop in zip(tool.get_by_role("slider").all(), ("20", "30"), strict=True):
        slider.fill(stop)
    shares = tool.locator("output").all_inner_texts()
    moved = fit.moved(*(float(share[:-1]) / 100 for share in shares))
    expect(tool.locator("p b")).to_contain_text(f"{moved:+.2f} (".replace("-", "−"))
    edges = app.edges()
    assert [edges[f"hidden cause→{end}"]["style"]["tag"] for end in ("qsmk", "wt82_71")] == shares

    field = tool.locator(".field").bounding_box()
    page.mouse.click(field["x"] + 1, field["y"] + field["height"] - 1)
    expect(tool.locator("p b")).to_contain_text(f"{fit.estimate:+.2f} (")
    mark = fit.benchmarks[0]
    tool.get_by_role("button", name=mark.name, exact=True).click()
    moved = fit.moved(mark.treatment_share, mark.outcome_share)
    expect(tool.locator("p b")).to_contain_text(f"{moved:+.2f} (")
