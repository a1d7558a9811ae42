"""A server with algorithms that misbehave, for the tests and the benchmark of the workers."""

import sys

import psutil

from mbexplorer import load_model
from mbexplorer.api.links import LINK_FRAGMENT, pack
from mbexplorer.io.project import Project

from .browser import Server

ALGORITHMS = """
import os, pathlib

def endless(target, variables, independent):
    pathlib.Path(__file__).with_name(f"{os.getpid()}.pid").touch()
    while True:
        pass

def fatal(target, variables, independent):
    os.abort()

def fine(target, variables, independent):
    return [name for name in variables if name != target and not independent(target, name, [])]
"""


def link_to(example, page, **settings):
    settings = {f"{page}.{key}": value for key, value in settings.items()}
    return f"{page}{LINK_FRAGMENT}{pack(Project(load_model(example), settings))}"


def running(app, folder):
    """The process that has begun the endless loop."""
    for _ in range(600):
        if found := next(folder.glob("*.pid"), None):
            found.unlink()
            return psutil.Process(int(found.stem))
        app.page.wait_for_timeout(50)
    raise TimeoutError("no worker began the job")


def server_with_one_worker(folder):
    (folder / "mine.py").write_text(ALGORITHMS)
    command = [sys.executable, "-c", "from mbexplorer.cli.main import main; main()", "app"]
    for name in ("endless", "fatal", "fine"):
        command += ["--algorithm", f"{folder / 'mine.py'}:{name}"]
    return Server([*command, "--workers", "1", "--port"])


def start_endless(app):
    app.page.goto(f"{app.url}/{link_to('asia', 'traces', algorithm='endless (your own)')}")
    return app
