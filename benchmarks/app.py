"""The app on loopback, beside the released one: start-up, an edit in Chromium, and a full class.

The released app is taken from this repository's history. START=1 measures the start-up alone, and
SOAK=1 memory alone.
"""

import asyncio
import compileall
import json
import os
import subprocess
import sys
import tempfile
import tomllib
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from time import perf_counter

import psutil
from playwright.sync_api import sync_playwright
from students import a_class, keep_sweeping

from support.browser import ROOT, App, Server, launch

RELEASED = "dd95cc6"
STUDENTS, PAUSE = 100, 3
# Checked at each frame. A locator would look only every half second.
HAS_PICTURE = """() => [...document.querySelectorAll(".st-key-editor *")].some(
  (element) => element.shadowRoot?.querySelector(".surface[aria-label]"))"""
TIME_AN_EDIT = """async (surface) => {
  const editor = surface.getRootNode().widget;
  // The released canvas calls them marks.
  const styles = () =>
    JSON.stringify([...editor.view.nodes.values()].map((node) => node.styles ?? node.marks));
  const [before, start] = [styles(), performance.now()];
  editor.edit(%s);
  while (styles() === before) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def compare(what, measure, folders, rounds, goal):
    """Takes turns, so that a change in the machine's speed falls on both alike."""
    turns = [[measure(folder) for folder in folders] for _ in range(rounds)]
    for number, title in enumerate(what):
        then, now = (median(turn[side][number] for turn in turns) for side in (0, 1))
        print(f"{title}: {now:.0f}, released {then:.0f}; {now / then:.2f}× (goal {goal[number]})")


def command(folder):
    project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
    program = "from {0} import {1}; {1}()".format(*project["scripts"]["mbexplorer"].split(":"))
    start = perf_counter()
    subprocess.run(
        [sys.executable, "-c", program, "boundaries", "m-bias"],
        cwd=ROOT / "core" if folder == ROOT else folder.parent,
        check=True,
        capture_output=True,
    )
    return [1000 * (perf_counter() - start)]


def processor_seconds(processes):
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def start_up(folder):
    """A browser that is open, with an empty cache, asks for the page once the server answers."""
    with sync_playwright() as playwright:
        page = launch(playwright).new_page(viewport={"width": 1366, "height": 768})
        browser = psutil.Process().children(recursive=True)
        idle, launched = processor_seconds(browser), perf_counter()
        with Server(cwd=folder) as server:
            page.goto(server.url, wait_until="commit")
            page.wait_for_function(HAS_PICTURE, timeout=120_000)
            wall = perf_counter() - launched
            ours = processor_seconds([psutil.Process(server.process.pid)])
            theirs = processor_seconds(p for p in browser if p.is_running()) - idle
            return [1000 * seconds for seconds in (wall, ours, theirs)]


def edit_times(folder):
    with sync_playwright() as playwright, Server(cwd=folder) as server:
        app, times = App(launch(playwright), ""), []
        app.page.goto(server.url)
        app.page.locator(".surface[aria-label]").wait_for()
        for example, name in (("three-boundaries", "B"), ("alarm", "TPR")):
            if example == "alarm":
                app.choose("example", example)
            script = TIME_AN_EDIT % json.dumps({"op": "role", "role": "latent", "name": name})
            surface = app.page.locator(".surface")
            times.append(median(app.settle() and surface.evaluate(script) for _ in range(20)))
        return times


def edits_a_second(folder):
    with Server(cwd=folder) as server:
        asyncio.run(a_class(server, [0], pause=0))
        starts, ends = zip(*asyncio.run(a_class(server, range(1, 31), pause=0)), strict=True)
        return [len(starts) / (max(ends) - min(starts))]


def megabytes(server):
    """With the workers. Pages that processes share are counted once."""
    process = psutil.Process(server.process.pid)
    memories = [each.memory_full_info() for each in (process, *process.children(recursive=True))]
    return round(sum(getattr(memory, "pss", memory.rss) for memory in memories) / 1e6)


async def lecture(server, title, seeds, goal):
    times = [1000 * (end - start) for start, end in await a_class(server, seeds, PAUSE)]
    print(
        f"{STUDENTS} students, an edit every {PAUSE} s, {title}: median {median(times):.0f} ms,"
        f" p95 {quantiles(times, n=20)[-1]:.0f} ms (goal {goal} ms), {megabytes(server)} MB"
    )


async def lectures(server):
    await lecture(server, "alone", range(STUDENTS), 500)
    sweep = asyncio.create_task(keep_sweeping(server))
    await lecture(server, "beside a sweep", range(STUDENTS, 2 * STUDENTS), 1000)
    assert not sweep.done(), sweep.exception()
    sweep.cancel()


def soak(server):
    sizes = []
    for first in range(0, 20 * STUDENTS, STUDENTS):
        asyncio.run(a_class(server, range(first, first + STUDENTS), pause=0))
        sizes.append(megabytes(server))
    print(f"MB after each class of {STUDENTS} new students: {sizes} (goal 1.5 GB, no growth)")


@contextmanager
def both_apps():
    """The folders of the released app and of this one. Both are compiled, as after a first run."""
    with tempfile.TemporaryDirectory() as parent:
        released = Path(parent, "mbexplorer")
        released.mkdir()
        archive = subprocess.check_output(["git", "archive", RELEASED], cwd=ROOT)
        subprocess.run(["tar", "x"], input=archive, cwd=released, check=True)
        for folder in (released, ROOT):
            for sources in ("core", "pages"):
                compileall.compile_dir(folder / sources, quiet=1)
        yield released, ROOT


def compare_starts(folders):
    titles = ["From the server's start to the first picture, ms"]
    titles += ["The server's processor time, ms", "The browser's processor time, ms"]
    compare(titles, start_up, folders, int(os.environ.get("ROUNDS", "7")), ["0.7×", "none", "none"])


def compare_the_rest(folders):
    compare(["`boundaries m-bias`, ms"], command, folders, 7, ["1×"])
    titles = ["An edit to new highlights, ms", "The same on ALARM, ms"]
    compare(titles, edit_times, folders, 3, ["1×", "1×"])
    compare(["Edits a second"], edits_a_second, folders, 3, ["1×"])


if __name__ == "__main__":
    # Each server must import its own folder's code.
    os.environ.pop("PYTHONPATH", None)
    if os.environ.get("SOAK"):
        with Server() as running:
            soak(running)
        sys.exit()
    with both_apps() as apps:
        compare_starts(apps)
        if not os.environ.get("START"):
            compare_the_rest(apps)
            with Server() as running:
                asyncio.run(lectures(running))
