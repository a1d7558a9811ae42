"""Linear models on the canvas and the Model page, and the sliders of the Effect panel."""

import re

from playwright.sync_api import expect


def coefficients(app):
    return {name: edge["coefficient"]["value"] for name, edge in app.edges().items()}


def type_on_edge(app, start, end, text):
    find = """(view, ends) =>
      view.onStage(view.coefficientBoxes().find(({ edge }) => edge.start + edge.end === ends))"""
    at, (left, top) = app.view(find, start + end), app.place(0, 0)
    app.page.mouse.click(left + at["x"], top + at["y"])
    app.page.keyboard.insert_text(text)
    app.page.keyboard.press("Enter")
    app.settle()


def test_a_student_finds_where_adjusting_is_the_lesser_evil(app):
    app.open().choose("example", "linear-butterfly").press("Effect")
    page = app.press("When is adjusting the lesser evil?").page
    numbers, verdict = (
        page.locator(".sensitivity .numbers b"),
        page.locator(".sensitivity .verdict"),
    )
    expect(numbers).to_have_text(["0", "0.144", "−0.00955"])
    expect(verdict).to_contain_text("adjusting is better")
    expect(page.locator(".sensitivity")).to_contain_text("is the lesser evil on about 9")

    # The effects follow the hand, and the model changes only when it lets go.
    origin = """(picture) => {
      const { chart } = picture.closest(".sensitivity").parentNode.widget;
      const { x, y } = new DOMPoint(chart.x(0), chart.y(0)).matrixTransform(picture.getScreenCTM());
      return [x, y];
    }"""
    page.mouse.move(*page.locator(".sensitivity .chart").evaluate(origin))
    page.mouse.down()
    expect(page.locator(".sensitivity output")).to_have_text(["0", "0"])
    expect(numbers).to_have_text(["0", "0", "−0.00817"])
    expect(verdict).to_contain_text("adjusting is worse")
    assert coefficients(app)["M→X"] == 0.3
    page.mouse.up()
    app.settle()
    assert [coefficients(app)[edge] for edge in ("M→X", "M→Y")] == [0, 0]

    # Answers to earlier keys must not pull the slider back.
    for _ in range(4):
        page.get_by_role("slider", name="M → X").press("ArrowRight")
    shown = page.locator(".sensitivity output").first.inner_text()
    app.settle()
    assert coefficients(app)["M→X"] == float(shown) >= 0.1
    assert page.locator(".sensitivity output").first.inner_text() == shown

    type_on_edge(app, "M", "X", "0,3")
    type_on_edge(app, "M", "Y", "0.99")
    expect(page.locator(".hint.refusal")).to_contain_text("into 'Y' are too large")
    type_on_edge(app, "M", "Y", "0.3")
    expect(numbers).to_have_text(["0", "0.144", "−0.00955"])
    app.press("Paths")
    expect(app.panel.get_by_role("row").nth(1)).to_have_text(re.compile("X ← M → Y.*0.0900"))
    app.press("Scatter")
    expect(page.locator(".scatter circle")).to_have_count(400)


def test_a_model_keeps_both_kinds_of_numbers(app):
    page = app.open_example("m-bias", **{"boundaries.panel": "curve"}).page
    page.locator(".sensitivity input").press("Home")
    app.settle()
    turned = page.locator(".sensitivity .numbers b").all_inner_texts()
    app.go("Model").press("Linear")
    field = page.get_by_label("Coefficient").last
    field.fill("-0.25")
    field.press("Enter")
    expect(page.locator(".answer")).to_contain_text("− 0.25 · X")
    app.settle().go("FindIMB")
    expect(page.get_by_text("needs variables with levels")).to_be_visible()
    expect(page.get_by_role("radio", name="Your data")).to_be_visible()
    app.press("Make it categorical").go("Boundaries")
    expect(page.locator(".sensitivity output")).to_have_text("0")
    expect(page.locator(".sensitivity .numbers b")).to_have_text(turned)
    app.open().press("Paths").press("Make it linear")
    assert coefficients(app)["X→Y"] == -0.25
