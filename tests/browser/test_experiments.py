from playwright.sync_api import expect

from support.jobs import link_to


def test_a_row_opens_its_traces(app):
    app.open(link_to("asia", "experiments", name="table1"))
    row = app.page.get_by_role("row").filter(has_text="ALARM").first
    row.get_by_role("cell").first.click()
    assert app.settle().page.url.endswith("/experiments")
    row.get_by_role("button").click()
    expect(app.page.get_by_text("IAMB found the true boundary of 37 of 37")).to_be_visible()
    expect(app.page.get_by_text("319", exact=True)).to_be_visible()
