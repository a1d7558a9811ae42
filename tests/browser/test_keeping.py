import json
from copy import copy

from playwright.sync_api import expect

from support.browser import ROOT

STORED = ROOT / "tests/stored"
FILL_STORAGE = """() => {
  for (let size = 1 << 22, n = 0; size; )
    try { localStorage.setItem(n++, "x".repeat(size)); } catch { size >>= 1; }
}"""


def second_tab(app):
    tab = copy(app)
    tab.page = app.context.new_page()
    return tab


def shelf(app):
    return app.page.locator(".shelf b")


def open_trace_and_reload(app, name, content, kept_name):
    expect(app.upload(app.popover, name, content).popover).to_have_count(0)
    app.page.wait_for_function(f"sessionStorage.getItem('mbexplorer.kept.{kept_name}')")
    app.page.reload()


def test_released_storage_opens_and_two_tabs_keep_both_their_edits(app):
    stored = json.loads((STORED / "storage-1.json").read_text())["localStorage"]
    app.leave().page.evaluate("(stored) => Object.assign(localStorage, stored) && null", stored)
    assert "Größe" in app.open().nodes()
    # The stored view is the Why panel, where a click adds no node.
    newer = second_tab(app).open().press("Overview").add_node("Newer", 0.3, 0.08).settle()
    assert "Newer" in newer.nodes()
    newer.page.close()
    app.page.reload()
    expect(app.page.get_by_text("Both versions are on the shelf")).to_be_visible()
    assert "Newer" not in app.settle().nodes()
    expect(shelf(app.menu("Shelf"))).to_have_text(["Your model (other version)", "Your model"])

    app.press("Rename Your model").page.keyboard.type("<b>due</b> order")
    app.page.keyboard.press("Enter")
    assert "Newer" in app.press("Open <b>due</b> order").nodes()
    expect(app.popover).to_have_count(0)
    expect(app.page.get_by_placeholder("<b>due</b> order")).to_be_visible()


def test_full_storage_says_so_and_takes_the_model_after_a_deletion(app):
    app.open((STORED / "link-1.txt").read_text().strip()).page.evaluate(FILL_STORAGE)
    warning = app.paste("dag { A -> B }").page.get_by_text("storage is full or switched off")
    expect(warning).to_be_visible()
    expect(shelf(app.menu("Shelf"))).to_have_text(["Pasted model", "Model from a link"])
    app.press("Delete Model from a link").press("Delete for good")
    expect(warning).to_have_count(0)
    assert sorted(second_tab(app).open().nodes()) == ["A", "B"]


def test_a_link_is_copied_without_the_clipboard_api_and_keeps_the_selection(new_app):
    app = new_app(own=True)
    # This is how a page that is served over plain HTTP finds the browser.
    app.page.add_init_script("delete Navigator.prototype.clipboard")
    link = app.open().click("M").settle().share_link()
    app.page.get_by_test_id("stCode").hover()
    app.page.get_by_role("button", name="Copy to clipboard").click()
    expect(app.popover).to_be_visible()
    app.page.keyboard.press("Escape")
    box = app.menu("Open").page.get_by_label("Or paste the text")
    box.press("ControlOrMeta+v")
    expect(box).to_have_value(f"{app.url}/{link}")
    expect(new_app().open(link).page.locator(".hint")).to_contain_text("to add M → it")


def test_a_link_from_the_check_holds_the_counterexample_and_its_trace_survives_a_reload(
    app, new_app
):
    app.open("traces").press("Check").choose("traces.algorithm", "Flawed IPC-MB")
    expect(app.press("Run the check").page.get_by_text("fails here")).to_be_visible()
    edges = set(app.edges())
    app.page.reload()
    expect(app.page.get_by_text("fails here")).to_be_visible()
    assert set(app.settle().edges()) == edges
    other = new_app().open(app.share_link())
    assert set(other.edges()) == edges

    saved = other.menu("Trace file").download("Save as JSON")
    open_trace_and_reload(other, "flaw.json", saved, "opened-trace")
    expect(other.page.get_by_text("flaw.json")).to_be_visible()

    # Rows that no seed drew came from the user's own table.
    of_a_table = json.loads((STORED / "trace-1.json").read_text())
    of_a_table["settings"]["seed"] = None
    private = json.dumps(of_a_table).encode()
    open_trace_and_reload(other.settle().menu("Trace file"), "mine.json", private, "private")
    expect(other.page.get_by_text("Open your trace file again")).to_be_visible()
