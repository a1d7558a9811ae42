from playwright.sync_api import expect

from mbexplorer.wording import set_text


def edges_marked(app, label):
    return {name for name, e in app.edges().items() if e["style"] and e["style"]["label"] == label}


def test_the_bias_follows_its_slider_and_the_model_takes_the_last_value(app):
    app.open_example("m-bias", **{"boundaries.panel": "try"}).click("M").settle()
    heading = app.press("Is seeing doing?").page.locator(".bias h3")
    expect(heading).to_have_text("Seeing is off by up to 0.117")
    expect(app.panel).to_contain_text("The best CMB is {X}")
    box = app.page.get_by_role("slider", name="α").bounding_box()
    app.page.mouse.move(box["x"] + box["width"] - 2, box["y"] + box["height"] / 2)
    app.page.mouse.down()
    expect(heading).to_have_text("Seeing is off by up to 0.444")
    app.page.mouse.up()
    expect(app.settle().press("Is this set a CMB?").panel).to_contain_text(
        "as 0.000; under do(X) it is 0.444"
    )


def test_a_click_in_the_lattice_tries_that_set(app):
    app.open_example("two-cmbs", **{"boundaries.panel": "subsets"})
    assert app.page.locator("button.subset").count() == 16
    assert app.page.locator("button.cmb").all_inner_texts() == ["A D", "B C"]
    app.press("{A, C}: not identifiable")
    assert app.marked("conditioned on") == ["A", "C"]
    assert edges_marked(app, "open path") == {"A↔X", "A↔C", "C↔Y"}


def test_all_seven_sets_of_shrier_and_platt_are_in_view_and_a_click_tries_one(app):
    app.open_example("shrier-2008", **{"boundaries.panel": "sets"})
    sets = app.page.locator("section[aria-label='Minimal sets'] button")
    expect(sets).to_have_count(7)
    expect(sets.last).to_be_in_viewport(ratio=0.9)
    sets.first.click()
    assert set_text(app.settle().marked("conditioned on")) == sets.first.inner_text()
