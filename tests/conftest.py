import gc
import os
import sys
from functools import cache
from importlib.util import find_spec

import pytest

HAS_PGMPY = find_spec("pgmpy") is not None
# A test's page lives for seconds, so a GPU's emulation and optimized scripts do not pay.
FRUGAL_CHROMIUM = (
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--js-flags=--no-turbofan --no-maglev --no-flush-bytecode"
    " --min-semi-space-size=64 --single-threaded-gc",
)

# The cores are shared out among processes already. This must be set before NumPy is imported.
for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")
# Python would otherwise search all the libraries' objects for garbage, again and again.
gc.set_threshold(50_000, 10, 10)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if "browser" in item.fixturenames:
            item.add_marker("browser")


def pytest_collection_finish():
    gc.freeze()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    """Where pgmpy cannot be installed, a test that fails for want of it is skipped."""
    report = yield
    lacks = ("No module named 'pgmpy'", "was found for pgmpy", "pgmpy is not installed")
    may_skip = not HAS_PGMPY and item.path.name != "test_without_pgmpy.py"
    if may_skip and report.failed and any(lack in report.longreprtext for lack in lacks):
        report.outcome = "skipped"
        report.longrepr = (str(item.path), item.location[1], "Skipped: It needs pgmpy.")
    return report


@pytest.fixture(scope="session", autouse=True)
def _one_search_for_components():
    """Each AppTest would read the metadata of every installed package, which takes 0.2 s."""
    from streamlit.components.v2 import manifest_scanner

    manifest_scanner.scan_component_manifests = cache(manifest_scanner.scan_component_manifests)


@pytest.fixture(autouse=True)
def _same_main_module(monkeypatch):
    """AppTest leaves its script as __main__, which processes that later tests spawn would run."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    from support.browser import find_chromium, launch

    if find_chromium() is None:
        reason = "Browser tests need Chromium on PATH (on Debian: apt-get install chromium)."
        if os.environ.get("CI"):
            pytest.fail(reason)
        pytest.skip(reason)
    with sync_playwright() as playwright:
        yield launch(playwright, *FRUGAL_CHROMIUM)
