from collections import defaultdict

import pytest

from support.browser import App, Server


@pytest.fixture(scope="session")
def server(browser):
    with Server() as running:
        yield running


@pytest.fixture(scope="session")
def spare():
    """Profiles that have compiled Streamlit's scripts, which is a third of loading a page."""
    return defaultdict(list)


@pytest.fixture
def new_app(browser, server, spare):
    """Makes empty browser profiles. None may meet a script error or reach another host.

    A test that adds a script to the profile needs one of its `own`.
    """
    apps, shared = [], []

    def make(url=server.url, kind=App, own=False):
        is_shared = url == server.url and not own
        apps.append(spare[kind].pop() if is_shared and spare[kind] else kind(browser, url))
        shared.extend(apps[-1:] * is_shared)
        return apps[-1]

    yield make
    faults = [fault for app in apps for fault in (*app.errors, *app.outside_requests)]
    for app in apps:
        if app in shared and not faults and not app.page.is_closed():
            app.forget()
            spare[type(app)].append(app)
        else:
            app.context.close()
    assert faults == []


@pytest.fixture
def app(new_app):
    return new_app()
