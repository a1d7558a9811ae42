"""Every page at 390 × 844, by touch alone."""

import pytest
from playwright.sync_api import expect

from support.phone import Phone


@pytest.fixture
def phone(new_app):
    return new_app(kind=Phone)


def expect_each_to_fit(phone, *views):
    for view in views:
        assert (view, phone.press(view).too_wide()) == (view, [])


def slide(phone, slider, start, end):
    slider.evaluate("(it) => it.scrollIntoView({ block: 'center' })")
    box = slider.bounding_box()
    y = box["y"] + box["height"] / 2
    phone.drag(*((box["x"] + share * box["width"], y) for share in (start, end)))


def test_a_graph_is_drawn_and_moved_and_a_swipe_scrolls_past_it(phone):
    page = phone.open().press("New").page
    phone.add_node("X", 0.15, 0.75).add_node("Y", 0.85, 0.75).add_node("Z", 0.5, 0.2)
    phone.click("X").click("Y").click("Z").click("X").press("↔ Confound")
    phone.drag(phone.spot("Z"), phone.spot("Y")).press("Move")
    phone.click("X").press("As treatment").click("Y").press("As outcome")
    assert sorted(phone.edges()) in (["X→Y", "Y↔Z", "Z→X"], ["X→Y", "Z→X", "Z↔Y"])
    assert phone.members("OMB") == ["X", "Z"]
    assert phone.too_wide() == []

    (x, y), (other_x, _) = phone.spot("X"), phone.spot("Y")
    phone.tap(((x + other_x) / 2, y)).press("Delete")
    assert "X→Y" not in phone.edges()
    x, y = phone.spot("Z")
    phone.drag((x, y), (x, y + 60)).settle()
    assert phone.spot("Z") == pytest.approx((x, y + 60), abs=3)

    size, (x, y) = phone.label_size(), phone.place(0.5, 0.08)
    phone.swipe(((x - 40, y), (x - 100, y)), ((x + 40, y), (x + 100, y)))
    assert phone.label_size() > 1.3 * size
    assert (len(phone.nodes()), page.locator(".name-box").count()) == (3, 0)
    main = page.get_by_test_id("stMain")
    phone.press("Show all")
    main.evaluate("(main) => main.scrollTo(0, 0)")
    x, y = phone.place(0.03, 0.3)
    phone.drag((x, y), (x, y - 150))
    page.wait_for_function("(main) => main.scrollTop > 50", arg=main.element_handle())


def test_a_set_is_tried_and_every_panel_fits(phone):
    phone.open().choose("example", "m-bias").press("Predict").click("M").settle()
    expect(phone.panel).to_contain_text("X ← A → M ← B → Y")
    expect_each_to_fit(phone, "Is seeing doing?")
    slide(phone, phone.page.locator(".alpha input"), 0.8, 0)
    expect(phone.page.locator(".alpha b")).not_to_contain_text("0.8")
    expect_each_to_fit(phone, "All subsets", "Why", "Effect", "Curve", "Map", "Adjust", "Check")
    assert phone.menu("Open").too_wide() == []
    assert phone.menu("Open").menu("Save and share").too_wide() == []
    copy = phone.popover.get_by_role("button", name="Copy to clipboard")
    assert copy.evaluate("(it) => it.checkVisibility({ opacityProperty: true })")


def test_a_probability_is_typed_and_an_experiment_is_opened(phone):
    page = phone.open().go("Model").choose("model.variable", "B").page
    assert phone.too_wide() == []
    grid = page.get_by_test_id("data-grid-canvas")
    grid.scroll_into_view_if_needed()
    box = grid.bounding_box()
    for _ in range(2):
        phone.tap((box["x"] + 60, box["y"] + 52)).settle()
    page.locator("#portal textarea").fill("1/4")
    page.get_by_text("Each row is a distribution").tap()
    phone.press("Adjust the rest")
    expect(page.locator(".marginals tbody tr").nth(1)).to_contain_text("0.750")

    phone.go("Experiments")
    expect(page.locator(".js-plotly-plot")).to_be_visible()
    expect_each_to_fit(phone, "Tests")
    phone.press("Open the run of IAMB on CHILD in Traces").press("HypDistrib")
    expect(page.locator(".player h3")).to_contain_text("Test 1 of")


def test_a_trace_is_stepped_and_scrubbed(phone):
    page = phone.open("traces").page
    heading = page.locator(".player h3")
    phone.press("Next").press("Next")
    expect(heading).to_contain_text("Test 3 of")
    page.get_by_role("button", name="Next", exact=True).evaluate(
        "(it) => it.scrollIntoView({ block: 'center' })"
    )
    for part in (".surface", ".verdict"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.9)
    assert phone.label_size() >= 12
    page.get_by_title("Degrees of freedom").tap()
    expect(page.get_by_role("tooltip")).to_have_text("Degrees of freedom")
    expect_each_to_fit(phone, "Answers", "Counts", "Pseudocode", "Steps")
    page.locator(".rows tbody tr").nth(4).tap()
    expect(heading).to_contain_text("Test 5 of")
    slide(phone, page.locator(".track"), 0.3, 0.99)
    expect(heading).to_contain_text("Result after")
    expect_each_to_fit(phone, "Compare", "All targets")


def test_the_sliders_of_findimb_follow_a_finger(phone):
    page = phone.open("findimb").page
    slide(phone, page.get_by_role("slider", name="Trial rows"), 0.42, 1)
    expect(page.locator(".sentence")).to_contain_text("That is the true hypothesis")
    expect(page.locator(".bar", has_text="★ true")).to_be_in_viewport()
    expect_each_to_fit(phone, "Estimates", "Curves", "Map", "Methods", "The sum", "Your data")


def test_a_lesson_is_answered_and_a_term_is_looked_up(phone):
    page = phone.open("lessons?lesson=seeing-and-doing&step=5").page
    phone.click("B").click("M").settle().press("Check my answer")
    expect(page.locator(".judgment")).to_contain_text("Right: {B, M, X}")
    assert phone.too_wide() == []
    term = page.locator("abbr").first
    term.tap()
    expect(page.get_by_role("tooltip")).to_have_text(term.get_attribute("title"))
    assert phone.menu("Glossary").too_wide() == []


def test_a_lesson_suits_a_finger(phone):
    page = phone.open("lessons?lesson=selection").page
    page.get_by_test_id("stExpandSidebarButton").tap()
    page.get_by_test_id("stSidebarCollapseButton").get_by_role("button").tap()
    expect(page.get_by_role("link", name="Traces")).not_to_be_in_viewport()

    phone.open("lessons?lesson=practice&topic=valid").press("Yes")
    page.locator(".quiz .toolbar button").first.tap()
    hint = page.locator(".hint")
    expect(hint).to_contain_text("valid")
    assert hint.evaluate("(it) => it.scrollHeight <= it.clientHeight")

    page.evaluate("""() => addEventListener("click", ({ clientX, clientY, timeStamp }) => {
      window.lastTap = { clientX, clientY, time: timeStamp };
    }, { once: true })""")
    page.get_by_role("button", name="Next").tap()
    expect(page.get_by_role("button", name="Skip")).to_be_visible()
    # The second tap of a pair, however long the page took to change.
    page.get_by_role("button", name="Skip").evaluate("""(skip) => {
      const tap = new MouseEvent("click", { bubbles: true, ...window.lastTap });
      skip.dispatchEvent(Object.defineProperty(tap, "timeStamp", { value: lastTap.time + 200 }));
    }""")
    assert "step=2" in phone.settle().page.url
