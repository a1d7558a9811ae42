import sys

import pytest
from playwright.sync_api import expect

from support.browser import Server
from support.jobs import link_to

SERVE_HELD = [sys.executable, "-m", "tests.support.held"]


@pytest.fixture(scope="module")
def server():
    with Server(SERVE_HELD) as running:
        yield running


@pytest.fixture
def app(new_app):
    return new_app(own=True)


def test_a_long_search_shows_progress_and_an_edit_can_cut_in(app):
    chain = " <-> ".join(f"C{i}" for i in range(10))
    app.open().menu("Open")
    app.page.get_by_label("Or paste the text").fill(
        f"dag {{ X [e] Y [o] X -> Y X <-> {chain} <-> Y }}"
    )
    app.page.get_by_role("button", name="Load", exact=True).click()
    bar = app.page.get_by_text("Searching the IMB's subsets")
    expect(bar).to_be_visible()
    expect(app.page.get_by_role("img", name="A causal graph of 12 nodes")).to_be_visible()
    assert len(app.marked("IMB")) == 11
    app.key_over("C5", "d").settle()
    expect(bar).to_have_count(0)
    assert app.members("CMB") == ["X", "C6", "C7", "C8", "C9"]


def test_a_rerun_shows_progress_can_be_canceled_and_equals_the_stored_results(app):
    app.open(link_to("asia", "experiments", name="table1"))
    app.page.get_by_role("button", name="Rerun").click()
    expect(app.page.get_by_text("Run 3 of 6")).to_be_visible()
    app.page.wait_for_function("sessionStorage.getItem('mbexplorer.kept.finished-runs')")
    app.page.reload()
    app.page.get_by_role("button", name="Resume").click()
    expect(app.page.get_by_text("Run 3 of 6")).to_be_visible()
    app.press("Cancel")
    expect(app.page.get_by_text("Stored results of")).to_be_visible()
    app.page.get_by_role("button", name="Resume").click()
    expect(app.page.get_by_text("They equal the stored results.")).to_be_visible(timeout=90_000)
    app.settle().page.reload()
    expect(app.page.get_by_text("They equal the stored results.")).to_be_visible()
