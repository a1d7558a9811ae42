import re
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from mbexplorer import load_model
from mbexplorer.api.links import LINK_FRAGMENT, pack, unpack
from mbexplorer.discovery.algorithms.catalog import BUILT_IN
from mbexplorer.discovery.metrics import parting, summarize
from mbexplorer.discovery.recorder import Override
from mbexplorer.discovery.running import Options, Tracer
from mbexplorer.explain.traces import sparse_warning
from mbexplorer.io.project import Project
from mbexplorer.io.tables.csv_writing import write_csv
from mbexplorer.io.traces import read_traces
from mbexplorer.model.sampling import sample
from mbexplorer.wording import set_text
from support.browser import Server

ALARM = load_model("alarm")
IAMB, IPC_MB = BUILT_IN["iamb"], BUILT_IN["ipc-mb"]


def alarm_tracer(rows):
    return Tracer.of(ALARM.graph, sample(ALARM, rows), Options())


def open_on(app, example, **settings):
    settings = {f"traces.{key}": value for key, value in settings.items()} | {"example": example}
    app.open(f"traces{LINK_FRAGMENT}{pack(Project(load_model(example), settings))}")
    expect(app.widget("example").locator("input")).to_have_value(example)
    return app


def part(app, selector):
    return app.page.locator(f".player {selector}")


def click(app, name, role="button"):
    app.page.get_by_role(role, name=name, exact=True).first.click()


def expect_position(app, position):
    expect(part(app, "h3").first).to_contain_text(f"Test {position + 1:,} of")


def test_from_a_wrong_boundary_on_alarm_to_the_test_to_blame_and_a_better_result(app):
    tracer = alarm_tracer(2000)
    trace = tracer.run(IPC_MB, "HR")
    open_on(app, "alarm", algorithm="ipc-mb", target="HR", rows=2000)
    card, outlook = part(app, ".card"), part(app, ".outlook")
    expect(outlook).to_contain_text("It misses CATECHOL.")
    click(app, "Why?")
    [name] = set(trace.true_boundary) ^ set(trace.boundary)
    visit = card.get_by_label(name, exact=True).get_by_role("button", name="Go to test").first
    at = int(re.sub(r"\D", "", visit.inner_text())) - 1
    assert app.marked("missed") == [name]
    visit.click()

    step = trace.steps[at]
    expect_position(app, at)
    expect(card).to_contain_text(f"Is {step.x} independent of {step.y}")
    expect(card.locator(".verdict")).to_contain_text(
        re.compile(r"false \w*dependence\. (Chance|A weak|Too few rows)")
    )
    click(app, "Use the oracle's answer")
    mended = tracer.run(IPC_MB, "HR", [Override.of(step)])
    assert name in mended.boundary
    expect(outlook).to_contain_text(f"the result gains {name}")
    expect(outlook).to_contain_text(f"Parts at test {at + 1}")
    app.page.keyboard.press("End")
    expect(card).to_contain_text(f"Found{set_text(mended.boundary)}")
    assert name in app.marked("rightly found")

    app.settle().page.reload()
    expect(card).to_contain_text(f"Found{set_text(mended.boundary)}")
    click(app, "Side by side")
    expect(part(app, ".parting")).to_contain_text(f"The runs part at test {at + 1}, of")
    app.press("One run").press("Undo overrides")
    expect(card).to_contain_text(f"Found{set_text(trace.boundary)}")


def test_from_a_wrong_arrowhead_to_its_rule_and_its_test_and_on_to_the_true_class(app):
    def marks(a, b):
        script = "(view, id) => view.edges.get(id).weight !== 0 && view.edges.get(id).marks"
        return app.view(script, f'["{a}","{b}",false]')

    open_on(app, "sachs", algorithm="pc", rows=2000)
    card = part(app, ".card")
    expect_position(app, 0)
    expect(app.widget("traces.target")).to_have_count(0)
    assert marks("Akt", "PKA") == marks("Akt", "Erk") == ["tail", "tail"]
    click(app, "Why?")
    blame = card.get_by_label("Akt → Erk", exact=True)
    blame.get_by_role("button", name="Go to orientation").click()
    expect(card).to_contain_text("That makes Erk a collider.")
    assert (marks("Akt", "PKA"), marks("Akt", "Erk")) == (False, ["tail", "arrow"])
    card.get_by_role("button", name="Go to test").first.click()
    expect(card).to_contain_text("the edge between Akt and PKA is removed")
    expect(card.locator(".verdict")).to_contain_text("false independence")
    click(app, "For the whole pair")
    expect(part(app, ".outlook")).to_contain_text("It finds the true class.")


def test_keys_table_strip_and_graph_stay_in_step(app):
    steps = alarm_tracer(4000).run(IPC_MB, "CATECHOL").steps
    listed = list(steps)
    wrong = [i for i, s in enumerate(listed) if s.independent == (not s.separated)]
    open_on(app, "alarm", algorithm="ipc-mb", rows=4000)
    keys, card = app.page.keyboard, part(app, ".card")
    expect(part(app, "h3")).to_contain_text(f"Test 1 of {len(steps):,}")
    symmetry = next(i for i, s in enumerate(listed) if s.phase == "symmetry")
    for key, position in [
        ("ArrowRight", 1),
        ("c", next(i for i in range(99) if steps.working_set(i) != steps.working_set(0))),
        ("p", symmetry),
        ("w", next(i for i in wrong if i > symmetry)),
        ("Shift+W", max(i for i in wrong if i <= symmetry)),
    ]:
        keys.press(key)
        expect_position(app, position)
    step = listed[position]
    expect(card.locator(".figures b").first).to_have_text(f"{step.g:.2f}")
    expect(card).to_contain_text(f"neighbors of {step.x}, with sets of size {len(step.given)}")
    assert app.marked("conditioned on") == list(step.given)
    assert app.marked("working set") == sorted(steps.working_set(position))

    click(app, "Steps", "tab")
    part(app, "[aria-label=Variable]").select_option("tests SAO2")
    part(app, "[aria-label=Phase]").select_option("symmetry")
    part(app, "[aria-label=Class]").select_option("false independence")
    chosen = [i for i in wrong if i >= symmetry and not listed[i].separated]
    chosen = [i for i in chosen if "SAO2" in (listed[i].x, listed[i].y)]
    expect(card.get_by_role("status")).to_contain_text(f"{len(chosen)} of {len(steps):,} tests")
    card.locator("tbody tr").first.click()
    expect_position(app, chosen[0])
    keys.press("ArrowDown")
    expect(card.locator("[aria-current] td").first).to_have_text(f"{chosen[1] + 1:,}")
    strip = app.page.get_by_role("slider", name="Position")
    expect(strip).to_have_attribute("aria-valuenow", str(chosen[1] + 1))

    keys.press("+")
    first, last = map(
        int, re.findall(r"\d+", part(app, ".lanes div").inner_text().replace(",", ""))
    )
    assert first <= chosen[1] < last
    assert last - first == pytest.approx(len(steps) / 4, abs=2)
    box = strip.bounding_box()
    app.drag((box["x"] + 5, box["y"] + 5), (box["x"] + box["width"] / 2, box["y"] + 5))
    assert int(strip.get_attribute("aria-valuenow")) == pytest.approx((first + last) / 2, abs=2)


def test_one_test_in_depth_and_all_targets_and_two_runs(app):
    tracer = alarm_tracer(500)
    trace = tracer.run(IAMB, "CATECHOL")
    open_on(app, "alarm")
    card = part(app, ".card")

    def banded():
        return {name: edge["style"]["label"] for name, edge in app.edges().items() if edge["style"]}

    expect(card).to_contain_text("CATECHOL → HR is open")
    assert banded() == {"CATECHOL→HR": "open path"}
    click(app, "Counts", "tab")
    assert sum(map(int, card.locator("td[title]").all_inner_texts())) == 500
    for _ in range(3):
        click(app, "Next")
    expect(card.locator("td.sparse").first).to_be_visible()
    assert banded() == dict.fromkeys(["CATECHOL→HR", "HR→CO"], "blocked path")
    assert app.marked("blocks") == ["HR"]
    click(app, "Pseudocode", "tab")
    expect(card.locator("li[aria-current]").last).to_have_text("independent: stop")
    expect(card.locator(".ranking th")).to_have_text(trace.steps.rankings[-1].best_first()[:5])

    app.press("Compare")
    other = tracer.run(IPC_MB, "CATECHOL")
    for side, run in zip(part(app, ".side").all(), (trace, other), strict=True):
        expect(side).to_contain_text(set_text(run.boundary))
    click(app, "Go there")
    expect(part(app, ".line").last).to_contain_text(f"Test {parting(trace, other) + 1} of")

    app.press("All targets")
    summary = summarize(tracer.run(IAMB, target) for target in tracer.variables)
    figures = "{tests} {statistics:,} {mean_given:.2f} {agreement:.1%} {pr_distance:.3f}"
    figures = figures.format(**vars(summary))
    expect(app.page.locator(".targets header b")).to_have_text(figures.split())
    by_size = app.page.locator(".sizes td:last-child").all_inner_texts()
    assert sum(map(int, by_size)) == summary.tests
    click(app, "PVSAT")
    expect(card).to_contain_text("Is PVSAT independent of")


def test_a_counterexample_opens_as_a_trace_and_saves_and_opens_again(app):
    open_on(app, "asia", algorithm="ipc-mb", view="check")
    app.press("With latents").press("Run the check")
    card = part(app, ".card")
    expect(card).to_contain_text("The algorithm is at fault")
    missed = app.marked("missed")
    assert (len(app.nodes()), len(missed)) == (4, 1)
    app.press("Make it the model")
    app.page.get_by_label("Speed").select_option("100")
    click(app, "Play")
    expect(card).to_contain_text(f"it misses {missed[0]} even when every test is right")

    app.menu("Trace file")
    with app.page.expect_download() as download:
        click(app, "Save as JSON")
    content = Path(download.value.path()).read_bytes()
    assert read_traces(content).setup.algorithm == "ipc-mb"
    menu = app.page.get_by_test_id("stPopoverBody")
    app.upload(menu, "cut.json", content[:-40])
    expect(menu).to_contain_text(re.compile("cut.json: Line .* Nothing has changed"))
    app.upload(menu, "*old*.json", (Path(__file__).parents[1] / "stored/trace-1.json").read_bytes())
    expect(app.page.get_by_text("*old*.json")).to_be_visible()
    expect(card).to_contain_text("Is dysp independent of bronc")
    app.press("One run")
    assert len(app.nodes()) == 4


def test_an_uploaded_table_with_a_model_and_without_and_never_in_the_settings(app):
    asia = load_model("asia")
    data = sample(asia, 900, seed=5)
    text = write_csv(data)
    papers = {"table-test": "g"}
    open_on(app, "asia", test="table", target="dysp", **papers)
    uploader = app.page.locator(".st-key-shared-table")
    app.upload(uploader, "rows.csv", text.encode())
    trace = Tracer.of(asia.graph, data, Options()).run(IAMB, "dysp")
    card = part(app, ".card")
    expect(card.locator(".figures b").first).to_have_text(f"{trace.steps[0].g:.2f}")
    expect(card).to_contain_text("Oracleconnected")

    app.menu("Your table")
    app.widget("shared-table-remove").get_by_role("button").first.click()
    expect(app.popover).to_have_count(0)
    app.upload(uploader, "rows.csv", text.replace("dysp", "<i>secret</i>").encode())
    expect(card).to_contain_text("No model can check this")
    app.choose("traces.target", "smoke").choose("traces.target", "<i>secret</i>").press("Result")
    expect(card).to_contain_text(f"Found{set_text(trace.boundary)}")
    assert (app.edges(), app.marked("found")) == ({}, list(trace.boundary))
    app.press("All targets")
    click(app, "lung")
    expect(card).to_contain_text("Is lung independent of")
    kept = app.settle().page.evaluate("sessionStorage.getItem('mbexplorer.project')")
    assert "secret" not in str(unpack(kept).settings)


OWN = """
def long(target, variables, independent):
    for number in range(100_000):
        independent("smoke", "asia" if number != 61_234 else "lung", ["lung"][: number != 61_234])
    raise ValueError("<b>oops</b>")
"""


def test_an_own_algorithm_that_raises_and_one_wrong_test_among_100_000(new_app, tmp_path):
    (tmp_path / "mine.py").write_text(OWN)
    start = "from mbexplorer.cli.main import main; main()"
    command = [sys.executable, "-c", start, "app", "--algorithm", "mine.py:long", "--port"]
    with Server(command, tmp_path) as server:
        app = open_on(new_app(server.url), "asia", rows=30, algorithm="long (your own)")
        expect(part(app, ".outlook")).to_contain_text("ValueError: <b>oops</b> (mine.py, line 5)")
        expect(part(app, ".lanes b")).to_have_text(["99,999", "1", "0", "0"])
        columns = part(app, ".track canvas").evaluate(
            """(canvas) => {
              const row = canvas.getContext("2d").getImageData(0, 42, canvas.width, 1).data;
              const isVermilion = (x) => row.slice(4 * x, 4 * x + 3).join() === "213,94,0";
              return [...Array(canvas.width).keys()].filter(isVermilion);
            }"""
        )
        assert len(columns) >= 3
        part(app, ".track").click(position={"x": columns[1], "y": 42})
        expect_position(app, 61_234)
        expect(part(app, ".verdict")).to_contain_text("A weak dependence")
        app.context.close()


def test_quick_overrides_all_hold_and_are_named_when_the_saved_trace_is_opened(app):
    tracer = alarm_tracer(2000)
    trace = tracer.run(IPC_MB, "HR")
    wrong = [step for step in trace.steps if step.independent == (not step.separated)]
    mended = tracer.run(IPC_MB, "HR", [Override.of(step) for step in wrong[:2]])
    open_on(app, "alarm", algorithm="ipc-mb", target="HR", rows=2000).settle()
    outlook = part(app, ".outlook")
    expect(outlook).to_contain_text("In the end")
    # In one task, so that Python cannot answer the first override before the second is made.
    app.page.evaluate(
        """[..."owo"].forEach((key) =>
          document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true })))"""
    )
    assert mended.overridden[0] == 0 < mended.overridden[1]
    expect(outlook).to_contain_text(f"With {len(mended.overridden)} tests overridden")

    app.menu("Trace file")
    with app.page.expect_download() as download:
        click(app, "Save as JSON")
    content = Path(download.value.path()).read_bytes()
    app.upload(app.page.get_by_test_id("stPopoverBody"), "mine.json", content)
    expect(outlook).to_contain_text(f"data's at test {mended.overridden[0] + 1} ({wrong[0].x} and")
    click(app, f"Go to test {mended.overridden[0] + 1}")
    expect(part(app, ".verdict")).to_contain_text("overridden")
    said = "independent" if wrong[0].independent else "dependent"
    expect(part(app, ".answers")).to_contain_text(f"G-test{said} (p")


def test_keys_work_after_a_field_and_every_view_warns_of_sparse_tests(app):
    tracer = alarm_tracer(20_000)
    runs = [tracer.reviewed(tracer.run(IAMB, target)) for target in tracer.variables]
    trace = next(run for run in runs if run.doubtful)
    open_on(app, "alarm", rows=500)
    keys = app.page.keyboard
    app.type("traces.rows", 20_000)
    expect_position(app, 0)
    keys.press("ArrowRight")
    expect_position(app, 1)
    app.choose("traces.target", trace.target)
    expect(part(app, ".card")).to_contain_text(f"Is {trace.target} independent")
    keys.press("ArrowRight")
    expect_position(app, 1)
    speed = app.page.get_by_label("Speed")
    speed.focus()
    speed.select_option("3")
    keys.press("ArrowRight")
    expect_position(app, 2)
    expect(speed).to_have_value("3")

    expect(part(app, ".outlook .doubt")).to_contain_text("too sparse to trust")
    keys.press("End")
    expect(part(app, ".card .doubt")).to_contain_text(sparse_warning(trace))
    part(app, ".card .doubt button").first.click()
    expect_position(app, trace.doubtful[0])
    app.press("Compare")
    expect(part(app, ".side").first).to_contain_text(sparse_warning(trace))
    app.press("All targets")
    doubted = sum(bool(run.doubtful) for run in runs)
    expect(app.page.locator(".targets header")).to_contain_text(f"{doubted} of the 37 boundaries")
    expect(app.page.locator(".targets td .doubt")).to_have_count(doubted)
