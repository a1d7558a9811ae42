"""The app behind a proxy with a path of its own, and over a connection that breaks."""

import json

from playwright.sync_api import expect

from mbexplorer import load_model
from mbexplorer.io.tables.csv_writing import write_csv
from mbexplorer.model.sampling import sample
from support.browser import SERVE_CHECKOUT, Server
from support.jobs import link_to
from support.proxy import Proxy

ROWS = write_csv(sample(load_model("asia"), 200)).encode()
NOTE_EVERY_TEXT = """new MutationObserver(() => {
  window.texts ??= new Set();
  for (const card of document.querySelectorAll("section.card")) texts.add(card.textContent);
}).observe(document, { childList: true, subtree: true })"""


def test_links_previews_and_downloads_keep_the_proxys_path(server, new_app):
    with Proxy(server) as proxy:
        app = new_app(proxy.url)
        app.page.add_init_script(NOTE_EVERY_TEXT)
        app.open(link_to("asia", "boundaries"))
        # No other model's boundaries were ever on the page.
        shown = set(app.page.locator("section.card").all_text_contents())
        assert len(shown) == 3
        assert set(app.page.evaluate("[...texts]")) == shown

        app.choose("example", "three-boundaries").go("Model")
        app.menu("Samples").type("sample.rows", 200_000)
        with app.page.expect_download() as started:
            app.page.get_by_role("link", name="Observational CSV").click()
        assert started.value.path().read_text().count("\n") == 200_001
        app.page.keyboard.press("Escape")
        with app.go("Boundaries").page.expect_response("**/preview/*") as preview:
            app.key_over("M", "u")
        assert preview.value.ok
        link = app.settle().share_link()
        assert "M" in json.loads(app.download("Save the project"))["latent"]
        assert new_app(proxy.url).open(link).nodes() == app.nodes()
        assert not proxy.strays


def upload_and_take_a_break(app, proxy):
    app.open(link_to("asia", "data", tab="columns"))
    app.upload(app.widget("shared-table"), "clinic.csv", ROWS)
    connected = app.page.locator("[data-test-connection-state=CONNECTED]")
    proxy.cut()
    expect(connected).to_have_count(0)
    proxy.is_up = True
    expect(connected).to_have_count(1)
    return app.settle()


def test_a_page_carries_on_after_a_break(server, new_app):
    with Proxy(server) as proxy:
        app = upload_and_take_a_break(new_app(proxy.url), proxy)
        expect(app.widget("shared-table")).to_contain_text("200 rows")
        app.page.close()


def test_a_page_recovers_after_a_break_that_outlasts_its_session(new_app):
    command = [*SERVE_CHECKOUT[:-1], "--server.disconnectedSessionTTL", "0", "--server.port"]
    with Server(command) as server, Proxy(server) as proxy:
        app = upload_and_take_a_break(new_app(proxy.url), proxy)
        expect(app.page.get_by_text("Open your table “clinic.csv” again")).to_be_visible()
        project = json.loads(app.menu("Save and share").download("Save the project"))
        assert "lung" in project["nodes"]
        app.page.close()


def test_a_homework_answer_cannot_be_given_while_the_server_is_away(server, new_app):
    with Proxy(server) as proxy:
        app = new_app(proxy.url)
        app.page.goto(f"{proxy.url}/lessons?lesson=separation&homework=do")
        yes = app.page.get_by_role("button", name="Yes", exact=True)
        expect(yes).to_be_enabled()
        proxy.cut()
        expect(yes).to_be_disabled()
        proxy.is_up = True
        yes.click()
        expect(app.page.get_by_text("Homework for practice: 1 of")).to_be_visible()
        app.page.close()
