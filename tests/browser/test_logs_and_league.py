from pathlib import Path

from playwright.sync_api import expect

from support.jobs import link_to

LOG = Path(__file__).parents[1] / "formats" / "bnlearn" / "gs.txt"


def test_a_log_is_checked_against_the_model_and_steps_on_the_graph(app):
    page = app.open("traces").menu("Trace file").page
    app.upload(app.popover, "notes.txt", LOG.read_bytes() + b"Execution halted\n")
    expect(app.popover).to_contain_text("notes.txt: Line 74: 'Execution halted' cannot be read")
    app.upload(app.popover, "gs.txt", LOG.read_bytes())
    expect(page.get_by_role("alert")).to_contain_text("Choose the log's model above")
    app.choose("example", "child")
    player = page.locator(".player")
    expect(player).to_contain_text("Test 1 of 29 · grow")
    expect(player).to_contain_text("The logdependent (p ≤ 0.05)")
    expect(player).not_to_contain_text("NaN")
    player.get_by_role("button", name="Why?").click()
    expect(player).to_contain_text("It misses HypoxiaInO2 and LowerBodyO2")
    expect(page.get_by_text("it has no overrides")).to_be_visible()


def test_the_league_opens_a_run_and_an_unsound_algorithm_its_counterexample(app):
    page = app.open(link_to("asia", "experiments", name="league")).page
    expect(page.get_by_text("Stored results of")).to_be_visible()
    row = page.get_by_role("row").filter(has_text="MMMB †").filter(has_text="calibrated")
    row.get_by_role("button").click()
    expect(page.get_by_text("MMMB found the true boundary of")).to_be_visible()
    expect(app.settle().widget("traces.df").locator("input")).to_have_value("calibrated")
    page.get_by_role("button", name="see its counterexample").click()
    expect(page.get_by_text("MMMB fails here")).to_be_visible()
    expect(page.locator(".player")).to_contain_text("The algorithm is at fault")
