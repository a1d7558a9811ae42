import copy
import io
import json

import openpyxl
import zxingcpp
from PIL import Image
from playwright.sync_api import expect

from support.browser import ROOT

STORED = ROOT / "tests/stored"


def scanned(app):
    """What a phone would read off the screen."""
    picture = Image.open(io.BytesIO(app.page.locator(".qr img").screenshot()))
    (code,) = zxingcpp.read_barcodes(picture)
    return code.text


def test_homework_goes_out_as_a_qr_code_and_comes_back_as_marks(app, new_app):
    app.open("lessons?lesson=practice&topic=valid").press("Homework").type("set-count", 2)
    link = scanned(app)
    assert link == f"{app.url}/lessons?lesson=practice-valid-2-1&homework=do"

    student = new_app().open(link.removeprefix(f"{app.url}/")).press("Yes")
    is_right = "Right" in student.page.locator(".judgment b").inner_text()
    student.press("Try again").press("No").page.reload()
    expect(student.page.get_by_text("1 of 2 answered")).to_be_visible()
    expect(student.page.locator(".judgment")).to_contain_text("Not quite" if is_right else "Right")
    student.settle().press("Hand in").type("student-name", "=<b>Zoë")
    file = student.download("Download my answers")
    assert json.loads(file)["answers"] == [{"step": 1, "answer": "Yes"}]

    contents = {"zoe": file, "copy": file, "cut": file[:50]}
    contents["other"] = (STORED / "answers-1.json").read_bytes()
    files = [{"name": n, "mimeType": "text/plain", "buffer": c} for n, c in contents.items()]
    app.press("Mark").page.locator("input[type=file]").first.set_input_files(files)
    expect(app.page.locator(".refused li")).to_have_count(3)
    expect(app.page.locator(".marks")).to_contain_text("=<b>Zoë")
    expect(app.page.locator(".class-chart")).to_contain_text("1 unanswered")
    book = openpyxl.load_workbook(io.BytesIO(app.settle().download("Marks (Excel)")))
    assert [cell.value for cell in book["Marks"][2]][:5] == ["=<b>Zoë", is_right, 2, is_right, None]


def test_a_stored_link_and_stored_answers_give_the_stored_file(app):
    kept = json.loads((STORED / "storage-2-homework.json").read_text(encoding="utf-8"))
    app.leave()
    app.page.evaluate("(kept) => Object.assign(localStorage, kept) && null", kept["localStorage"])
    app.open((STORED / "link-1-homework.txt").read_text().strip())
    expect(app.page.get_by_text("6 of 7 answered")).to_be_visible()
    file = app.settle().press("Hand in").download("Download my answers")
    assert json.loads(file) == json.loads((STORED / "answers-1.json").read_bytes())
    app.press("Back to the questions").menu("Start afresh").press("Forget the name and the answers")
    expect(app.page.get_by_text("0 of 7 answered")).to_be_visible()


def another_tab(app, path):
    tab = copy.copy(app)
    tab.page = app.context.new_page()
    return tab.open(path)


def test_homework_starts_fresh_after_class_and_two_tabs_give_one_set_of_answers(app):
    app.open("lessons?lesson=separation").press("Yes")
    first = app.open("lessons?lesson=separation&homework=do")
    expect(first.page.get_by_text("0 of 6 answered")).to_be_visible()
    second = another_tab(app, "lessons?lesson=separation&homework=do")
    first.press("No")
    expect(second.page.get_by_text("1 of 6 answered")).to_be_visible()
    second.settle().press("Try again").press("Yes").press("Hand in").type("student-name", "Ada")
    file = json.loads(second.download("Download my answers"))
    assert file["answers"] == [{"step": 1, "answer": "No"}]


def own(title):
    steps = '[[step]]\nask = "backdoor"\n[[step]]\nask = "unbiased"'
    return f'title = "{title}"\nmodel = "linear-m-bias"\n{steps}'.encode()


def test_a_second_lesson_goes_on_and_the_history_brings_back_the_first(app):
    app.open("lessons").menu("Your lesson").upload(app.popover, "a.toml", own("One"))
    expect(app.page.get_by_text("Step 2 cannot be answered")).to_be_visible()
    link = app.press("Homework").page.get_by_test_id("stCode").inner_text()
    app.press("Back to the questions").menu("Your lesson").upload(app.popover, "b.toml", own("Two"))
    app.press("Yes").press("Next")
    expect(app.widget("lesson").locator("input")).to_have_value("Yours: Two")

    later = another_tab(app, link.removeprefix(f"{app.url}/").partition("#")[0])
    expect(later.widget("lesson").locator("input")).to_have_value("Yours: One")
    expect(later.page.get_by_text("0 of 1 answered")).to_be_visible()


def test_a_practice_set_outlasts_a_reload_on_another_page(app):
    app.open("lessons?lesson=practice-valid-3-7&step=2&homework=do").go("Model")
    app.open("model").go("Lessons")
    expect(app.page.get_by_text("0 of 3 answered")).to_be_visible()
    expect(app.widget("lesson").locator("input")).to_have_value("Is the set valid? (set 7)")


def test_a_models_link_scans(app):
    link = app.open_example("simpson").share_link()
    app.page.get_by_text("Show it as a QR code").click()
    assert scanned(app.settle()) == f"{app.url}/{link}"
