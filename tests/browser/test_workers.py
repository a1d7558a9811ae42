"""Long work runs in processes that can be ended, and that no page waits behind."""

import psutil
from playwright.sync_api import expect

from mbexplorer import load_model
from mbexplorer.io.tables.csv_writing import write_csv
from mbexplorer.model.sampling import sample
from support.jobs import link_to, running, server_with_one_worker, start_endless


def test_a_job_ends_with_cancel_or_its_tab_and_a_dead_worker_is_survived(new_app, tmp_path):
    with server_with_one_worker(tmp_path) as server:
        first = start_endless(new_app(server.url))
        worker = running(first, tmp_path)
        second = start_endless(new_app(server.url))
        expect(second.page.get_by_text("number 1 in the queue")).to_be_visible()

        first.press("Cancel")
        assert psutil.wait_procs([worker], timeout=20)[1] == []
        expect(first.page.get_by_text("You canceled this run.")).to_be_visible()

        worker = running(second, tmp_path)
        first.choose("traces.algorithm", "IAMB")
        expect(first.page.locator(".player")).to_be_visible()
        second.page.close()
        assert psutil.wait_procs([worker], timeout=20)[1] == []

        first.choose("traces.algorithm", "fatal (your own)")
        expect(first.page.get_by_text("ended unexpectedly")).to_be_visible()
        first.choose("traces.algorithm", "fine (your own)")
        expect(first.page.locator(".player")).to_be_visible()

        first.page.close()
        worker = running(start_endless(new_app(server.url)), tmp_path)
        server.process.kill()
        assert psutil.wait_procs([worker], timeout=20)[1] == []


def test_a_large_sample_is_streamed_and_has_the_rows_on_screen(app):
    app.open(link_to("asia", "model")).menu("Samples")
    app.type("sample.rows", 100_000)
    app.widget("sample.rows").locator("input").fill("100001")
    with app.page.expect_download() as started:
        app.page.get_by_role("link", name="Observational CSV").click()
    assert started.value.suggested_filename == "observational.csv"
    expected = write_csv(sample(load_model("asia"), 100_001))
    assert started.value.path().read_text() == expected
    assert app.page.request.get(f"{app.url}/download/unknown").status == 404
