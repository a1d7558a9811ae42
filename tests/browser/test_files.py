import json
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

from mbexplorer.graph.mixed import Graph
from mbexplorer.io.project import Project, write_project
from mbexplorer.model.model import Model
from support.browser import ROOT, Server

HOSTILE = ["</script><img src=x onerror=window.hacked=1>", "$x_1$", "[a](b)", "=1+1", "__proto__"]


def upload(app, name, content):
    return app.menu("Open").upload(app.popover, name, content)


@pytest.mark.parametrize(
    ("path", "sign"),
    [
        ("boundaries", "Observational Markov boundary"),
        ("lessons?lesson=m-bias&step=3", "Adjusting for it"),
    ],
)
def test_a_page_opens_from_a_cold_link_to_a_new_server(new_app, path, sign):
    with Server() as server:
        app = new_app(server.url).open(path)
        expect(app.page.get_by_text(sign)).to_be_visible()
        expect(app.page.get_by_role("dialog")).to_have_count(0)
        expect(app.page.get_by_role("link", name="Traces")).to_be_visible()
        app.page.close()


def test_a_share_link_shows_the_same_numbers_in_a_fresh_browser(app, new_app):
    app.open().add_node("Q", 0.5, 0.08).click("Q").click("Y").go("FindIMB").press("Resample")
    app.page.get_by_role("slider", name="Trial rows").press("ArrowLeft")
    shown = app.settle().page.locator(".posterior .main").inner_text()
    other = new_app().open(app.share_link())
    expect(other.page.locator(".posterior .main")).to_have_text(shown, use_inner_text=True)
    assert "150" in shown
    assert other.nodes()["Q"]["x"] == app.nodes()["Q"]["x"]


def test_a_link_reopens_a_trace_at_its_step(app, new_app):
    app.open_example("mildew", "traces", **{"traces.test": "oracle"})
    kept = "sessionStorage.getItem('mbexplorer.project')"
    for _ in range(2):
        before = app.page.evaluate(kept)
        # The player reports its position only once the user rests.
        app.press("Next").page.wait_for_function(f"(before) => {kept} !== before", arg=before)
    link = app.settle().share_link()
    assert len(link) < 8000
    expect(new_app().open(link).page.locator(".player h3")).to_contain_text("Test 3 of")


def test_undo_leads_from_a_links_model_back_to_ones_own(app):
    app.open().add_node("Mine", 0.5, 0.08).settle()
    app.leave().open((ROOT / "tests/stored/link-1.txt").read_text().strip())
    expect(app.card("OMB")).to_contain_text("Dose (mg)")
    assert "#" not in app.page.url
    assert "Mine" in app.press("Undo").nodes()


def test_a_damaged_link_says_so(app):
    app.open("#project=H4sIAAAA")
    expect(app.page.get_by_role("alert")).to_contain_text("damaged or cut short")
    assert app.marked("CMB") == ["B", "X"]


def test_names_stay_text_on_every_page_and_in_every_export(app, new_app, tmp_path):
    x, y, a, b, c = HOSTILE
    graph = Graph.of(directed=[(x, y), (a, x), (a, y), (b, y), (c, y)])
    model = Model(graph, x, y, levels={a: (x, b), x: (a, y)})
    upload(app.open(), "names.json", write_project(Project(model)).encode())
    expect(app.card("CMB")).to_contain_text(x)
    assert sorted(app.members("CMB")) == sorted([x, a, b, c])
    assert set(app.nodes()) == set(HOSTILE)
    expect(app.page.locator(".katex-html")).to_contain_text("$x_1$")

    app.menu("Save and share")
    texts = {e.text for e in ElementTree.fromstring(app.download("SVG")).iter() if e.text}
    assert {y, a, b, c, "OMB", "causes"} <= texts
    assert rb"\$x\_1\$" in app.download("TikZ")
    assert app.download("PNG").startswith(b"\x89PNG")
    assert json.loads(app.download("Save the project (JSON)"))["treatment"] == x
    (tmp_path / "picture.html").write_bytes(app.download("HTML"))
    app.page.keyboard.press("Escape")

    def assert_inert(page):
        assert page.locator("img[src=x], a[href=b], .katex-error").count() == 0
        assert page.evaluate("window.hacked") is None

    predict, adjust = ("Predict", "Is seeing doing?", "All subsets"), ("Adjust", "Which sets work?")
    for panel in ("Why", *predict, "Effect", *adjust, "Check"):
        assert_inert(app.press(panel).click(a).settle().page)
        expect(app.panel).to_contain_text(a)
    for title, name in (("Model", a), ("Traces", y), ("FindIMB", a)):
        assert_inert(app.go(title).page)
        expect(app.page.get_by_text(name).filter(visible=True).first).to_be_visible()

    offline = new_app()
    offline.page.goto((tmp_path / "picture.html").as_uri())
    expect(offline.page.locator(".legend")).to_contain_text("CMB")
    assert offline.marked("CMB") == sorted([x, a, b, c])
    assert_inert(offline.page)


def test_the_model_page_checks_a_row_and_samples_what_was_typed(app):
    app.open("model").choose("model.variable", "B")
    grid = app.page.get_by_test_id("data-grid-canvas")
    expect(grid).to_be_visible()
    box = grid.bounding_box()
    app.page.mouse.dblclick(box["x"] + 60, box["y"] + 52)
    cell = app.page.locator("#portal textarea")
    cell.fill("0")
    cell.press("Enter")
    expect(app.page.get_by_role("alert")).to_contain_text("sum to 0.3, not 1")
    app.settle().go("Boundaries").go("Model")
    expect(app.page.get_by_role("alert")).to_contain_text("sum to 0.3, not 1")
    app.press("Normalize")
    expect(app.page.locator(".marginals tbody tr").nth(1)).to_contain_text("1.000")
    header, *rows = app.menu("Samples").download("Trial CSV").decode().splitlines()
    assert (header, len(rows)) == ("B,M,W,X,Y", 1000)
    assert {row[0] for row in rows} == {"1"}
