from playwright.sync_api import expect

from support.browser import Server


def test_the_home_page_opens_on_three_different_boundaries(app):
    app.open()
    for boundary, members in {"OMB": "BMWX", "IMB": "BMX", "CMB": "BX"}.items():
        assert app.marked(boundary) == sorted(app.members(boundary)) == list(members)
    app.press("IMB")
    assert (app.marked("OMB"), app.marked("IMB")) == ([], list("BMX"))


def test_a_second_treatment_is_added_on_the_canvas_and_survives_a_reload(app):
    app.open().click("W").press("Add to the treatments")
    app.page.reload()
    expect(app.card("IMB")).to_contain_text("once W and X are set")
    assert app.settle().marked("CMB") == list("BWX")
    app.key_over("B", "e").settle()
    assert [name for name, node in app.nodes().items() if node["role"] == "treatment"] == ["B"]


def test_drawing_the_m_bias_graph_with_the_mouse(app):
    app.open().press("New")
    places = {"X": (0.2, 0.8), "Y": (0.8, 0.8), "A": (0.2, 0.2), "B": (0.8, 0.2), "M": (0.5, 0.5)}
    for name, place in places.items():
        app.add_node(name, *place)
    app.click("X").click("Y").press("→ Cause")
    for start, end in ("AX", "AM", "BM", "BY"):
        app.drag(app.spot(start), app.spot(end))
    app.key_over("X", "e").key_over("Y", "o").key_over("A", "u").settle()
    assert app.marked("OMB") == app.marked("CMB") == ["B", "X"]
    app.click("B").press("Latent")
    assert set(app.edges()) == {"X→Y", "A→X", "A→M", "B→M", "B→Y"}
    for boundary, members in {"OMB": "MX", "IMB": "MX", "CMB": "X"}.items():
        assert app.marked(boundary) == sorted(app.members(boundary)) == list(members)
    app.press("↔ Confound").drag(app.spot("X"), app.spot("Y")).settle()
    assert "X↔Y" in app.edges()
    expect(app.card("CMB")).to_contain_text("None exists")


def test_a_newcomer_sees_only_what_can_be_used_and_is_led_to_the_first_lesson(app):
    buttons = app.open().page.get_by_role("toolbar", name="Drawing tools").get_by_role("button")
    tools, before = ["Move", "→ Cause", "↔ Confound"], app.spot("M")
    expect(buttons).to_have_text([*tools, "Tidy", "New", "Help"])
    expect(app.page.locator(":is(button, input):disabled").filter(visible=True)).to_have_count(0)
    app.click("M")
    roles = ["As treatment", "+", "As outcome", "Latent", "Selected"]
    expect(buttons).to_have_text([*tools, *roles, "Rename", "Delete"])
    assert app.settle().spot("M") == before
    app.press("Start the first lesson").page.wait_for_url("**/lessons?lesson=separation")


def test_a_cycle_is_refused_by_name_and_nothing_is_lost(app):
    before = app.open().edges()
    app.click("Y").click("W").settle()
    expect(app.page.locator(".hint")).to_contain_text("cycle Y → W → X → Y")
    assert app.edges() == before


def test_moving_renaming_deleting_and_undoing_each(app):
    start = app.open().nodes()
    others = app.spot("B")
    app.drag(app.spot("W"), app.place(0.1, 0.6)).settle()
    assert app.nodes()["W"]["y"] > start["W"]["y"] + 50
    app.key_over("M", "r").page.keyboard.type("Blood pressure\n")
    app.settle()
    assert "Blood pressure" in app.members("OMB")
    (x1, y), (x2, _) = app.spot("X"), app.spot("Y")
    app.page.mouse.click((x1 + x2) / 2, y)
    app.page.keyboard.press("Delete")
    assert "X→Y" not in app.settle().edges()
    assert "W" not in app.key_over("W", "d").settle().nodes()
    assert app.spot("B") == others
    for _ in range(4):
        app.page.keyboard.press("Control+z")
    assert app.settle().nodes() == start
    assert app.press("Redo").nodes()["W"]["y"] > start["W"]["y"] + 50


def test_twenty_rapid_edits_all_arrive_and_the_view_holds_still(app):
    app.open().press("New").press("Zoom in")
    view = "(view) => [view.network.getScale(), view.onStage({x: 0, y: 0})]"
    before = app.view(view)
    places = [(0.1 + 0.16 * (i % 6), 0.2 + 0.5 * (i // 6)) for i in range(11)]
    for i, place in enumerate(places):
        app.add_node(f"N{i}", *place)
    points = [app.place(*place) for place in places]
    for i in range(10):
        app.page.mouse.click(*points[i])
        app.page.mouse.click(*points[i + 1])
    app.settle()
    assert set(app.edges()) == {f"N{i}→N{i + 1}" for i in range(10)}
    assert app.view(view) == before
    for _ in range(20):
        app.page.keyboard.press("Control+z")
    assert list(app.settle().nodes()) == ["N0"]


def test_the_menus_do_not_take_back_quick_changes_of_role(app):
    app.open()
    for name in "WBMWBMWB":
        app.key_over(name, "e").page.wait_for_timeout(40)
    assert app.settle().nodes()["B"]["role"] == "treatment"
    for _ in range(8):
        app.page.keyboard.press("Control+z")
        app.page.wait_for_timeout(40)
    assert app.settle().nodes()["X"]["role"] == "treatment"
    expect(app.page.get_by_role("button", name="Undo")).to_be_disabled()


def test_a_wide_node_is_drawn_while_any_of_it_is_in_view(app):
    name = "Hypercholesterolemia"
    app.open().paste(f'dag {{ "{name}" }}')
    opacity = app.view(
        """(view, name) => {
          const { x, y } = view.nodes.get(name);
          const { clientWidth, clientHeight } = view.stage;
          view.network.moveTo({ position: { x: x + clientWidth / 2 + 60, y }, scale: 1 });
          view.redraw();
          const canvas = view.surface.querySelector("canvas").getContext("2d");
          return canvas.getImageData(10, clientHeight / 2, 1, 1).data[3];
        }""",
        name,
    )
    assert opacity == 255


def test_loading_a_model_can_be_undone(app):
    app.open().add_node("Mine", 0.5, 0.08).settle().choose("example", "alarm")
    assert len(app.nodes()) == 37
    assert "Mine" in app.press("Undo").nodes()


def test_the_text_view_edits_both_ways_and_keeps_a_mistake(app):
    app.open().add_node("Q", 0.5, 0.08).settle()
    app.page.get_by_text("Edit as text").click()
    text = app.widget("model-text").locator("textarea")
    expect(text).to_contain_text("Q")
    place = app.nodes()["W"]["x"]
    text.fill(text.input_value().replace("}", "Q -> Y }"))
    text.press("Control+Enter")
    assert "Q" in app.settle().members("CMB")
    assert app.nodes()["W"]["x"] == place
    text.fill("dag {\nA -- B }")
    text.press("Control+Enter")
    expect(app.page.get_by_role("alert")).to_contain_text("Line 2")
    expect(text).to_have_value("dag {\nA -- B }")
    assert "Q→Y" in app.edges()


def test_the_form_edits_without_the_canvas(app):
    app.open().page.get_by_text("Edit with a form").click()
    app.settle().page.get_by_label("Name", exact=True).fill("Age")
    app.press("Apply").choose("form-action", "Add an edge")
    app.choose("form-From", "Age").choose("form-To", "Y").press("Apply")
    assert "Age" in app.members("IMB")


def test_work_survives_a_page_switch_and_a_reload_and_is_private(app, new_app):
    app.open().add_node("Mine", 0.5, 0.08).click("Mine").click("Y")
    drawn = app.go("Traces").nodes()["Mine"]
    app.go("Boundaries").click("W").settle().go("Data").click("Y").settle()
    assert "W→Y" not in app.edges()
    app.go("Model")
    expect(app.widget("treatment").locator("input")).to_have_value("X")
    assert "Mine" not in new_app().open().nodes()
    app.open()
    expect(app.card("OMB")).to_contain_text("Mine")
    assert (app.nodes()["Mine"]["x"], app.nodes()["Mine"]["y"]) == (drawn["x"], drawn["y"])


def test_work_survives_a_server_restart(new_app):
    server = Server()
    with server:
        app = new_app(server.url).open().add_node("Before", 0.5, 0.08)
        app.click("Before").click("Y").settle()
    app.add_node("During", 0.3, 0.08).click("During").click("Y")
    with server:
        expect(app.card("OMB")).to_contain_text("During", timeout=90_000)
        assert {"Before→Y", "During→Y"} <= set(app.settle().edges())
        # The page would only report the next lost connection.
        app.page.close()
