"""The package as users install it, run from a folder that is not the checkout."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from playwright.sync_api import expect

from support.browser import ROOT, App, Server

SCRIPTS = "Scripts" if os.name == "nt" else "bin"
TOP_LEVEL = {"mbexplorer", "mbexplorer_app", SCRIPTS}
# Where the wheel puts each part of the checkout.
PLACES = {"core": "", "pages/mbexplorer_app": "mbexplorer_app"} | {
    part: f"mbexplorer/share/{part}" for part in ("app.py", "assets", ".streamlit")
}
PICTURES = {
    "Model": ".stDataFrame",
    "Data": "canvas",
    "Traces": ".player",
    "FindIMB": "input[type=range]",
    "Experiments": "table",
    "Lessons": "canvas",
}


def install(source, target):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--no-index"]
    options = ["--no-compile", "--no-build-isolation", "--target", target]
    subprocess.run([*pip, *options, source], check=True)
    assert {p.name.partition("-")[0] for p in target.iterdir()} <= TOP_LEVEL
    return target


def files_in(folder):
    return {p.relative_to(folder) for p in folder.rglob("*") if p.is_file() and p.suffix != ".pyc"}


@pytest.fixture(scope="module")
def from_wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True, cwd=folder)
    return install(next(folder.glob("*.whl")), folder / "site")


def test_the_wheel_serves_the_app_from_any_folder(from_wheel, browser, tmp_path, monkeypatch):
    for part, place in PLACES.items():
        assert files_in(ROOT / part) <= files_in(from_wheel / place)
    monkeypatch.setenv("PYTHONPATH", str(from_wheel))
    (tmp_path / "mbexplorer_app.py").write_text(
        "raise SystemExit('the user has a file of this name')"
    )
    program = "import mbexplorer as m; print(m.__file__, m.boundaries(m.load_model('m-bias')).imb)"
    printed = subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True)
    assert printed == f"{from_wheel / 'mbexplorer' / '__init__.py'} ('M', 'X')\n"

    with Server([from_wheel / SCRIPTS / "mbexplorer", "app", "--port"], tmp_path) as server:
        app = App(browser, server.url).open()
        assert app.marked("CMB") == ["B", "X"]
        # These show that the packaged configuration was read.
        expect(app.page.get_by_role("button", name="Deploy")).to_have_count(0)
        for title, picture in PICTURES.items():
            expect(app.go(title).page.locator(picture).first).to_be_visible()
        assert (app.errors, app.outside_requests) == ([], [])
        app.context.close()


@pytest.mark.slow
@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This is not a git checkout.")
def test_a_git_url_installs_every_committed_part(tmp_path, monkeypatch):
    """pip builds the same wheel from it, so these files serve the pages as the wheel's do."""
    site = install(f"git+{ROOT.as_uri()}", tmp_path / "site")
    for part, place in PLACES.items():
        listing = ["git", "ls-tree", "-r", "--name-only", "HEAD", part]
        for path in subprocess.check_output(listing, cwd=ROOT, text=True).splitlines():
            assert (site / place / Path(path).relative_to(part)).is_file()
    monkeypatch.setenv("PYTHONPATH", str(site))
    command = [site / SCRIPTS / "mbexplorer", "boundaries", "m-bias", "--json"]
    assert json.loads(subprocess.check_output(command, cwd=tmp_path))["imb"] == ["M", "X"]
