"""FindIMB's speed and memory against their targets.

The page and the frame time need Chromium and Playwright. Exits with 1 if a target is missed.
"""

import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from statistics import median

from mbexplorer.api.links import LINK_FRAGMENT, pack
from mbexplorer.catalog.examples import load_example
from mbexplorer.estimation.findimb.posterior import find_imb
from mbexplorer.estimation.findimb.simulation import simulate
from mbexplorer.estimation.findimb.study import Priors
from mbexplorer.graph.boundaries import Boundaries
from mbexplorer.io.project import Project
from mbexplorer.model.random_models import random_model

LARGE_MODELS = ("andes", "pigs", "link", "munin")
# Moves a slider a step in each frame, and times the handler with the layout that it causes.
DRAG = """async (input) => {
  const work = [], frames = [];
  let last = await new Promise(requestAnimationFrame);
  for (let step = 0; step < 120; step++) {
    const start = performance.now();
    input.value = step % (Number(input.max) + 1);
    input.dispatchEvent(new Event("input"));
    input.getBoundingClientRect();
    work.push(performance.now() - start);
    const now = await new Promise(requestAnimationFrame);
    frames.push(now - last);
    last = now;
  }
  return [work, frames];
}"""


def paper_model(covariates, seed):
    """As in Paper 1's Section 6: two parents a node, and a third of the covariates latent."""
    model = random_model(covariates + 2, 2, covariates // 2, seed)
    return model, Boundaries(model.graph, "X", "Y")


def timed(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def report(what, value, target, unit, detail=""):
    verdict = (
        "" if target is None else f"target {target:g}: {'met' if value < target else 'MISSED'}"
    )
    print(f"{what:<64}{value:8.3f} {unit:<3}{verdict:<20}{detail}", flush=True)
    return target is None or value < target


def learning():
    studies = (simulate(*paper_model(40, seed), 10_000, 1000, seed) for seed in range(50))
    times = [timed(find_imb, study) for study in studies]
    what = "Learning on 40 covariates, 10,000 + 1,000 rows: median of 50"
    yield report(what, median(times), 0.1, "s", f"slowest {max(times):.3f} s")


def slider_grid():
    from mbexplorer.api.simulation import SimulatedStudy

    def build_chart(*setup):
        return SimulatedStudy(*setup).chart()

    times = [timed(build_chart, *paper_model(10, seed), seed, Priors()) for seed in range(20)]
    what = "The page's slider grid, 10 covariates: slowest of 20"
    yield report(what, max(times), 2, "s", f"median {median(times):.3f} s")
    times = [timed(build_chart, *paper_model(10, s), s, Priors(average=True)) for s in range(3)]
    yield report("The same with Eq. 6: median of 3", median(times), 2, "s")
    for name in LARGE_MODELS:
        model = load_example(name)
        arguments = model, Boundaries(model.graph, model.treatment, model.outcome), 0, Priors()
        what = f"The same on {name}, {len(model.graph.nodes):,} nodes: best of 3"
        yield report(what, min(timed(build_chart, *arguments) for _ in range(3)), 2, "s")


def time_and_memory(rows):
    studies = (simulate(*paper_model(40, seed), rows, 1000, seed) for seed in range(5))
    times = [min(timed(find_imb, study) for _ in range(3)) for study in studies]
    return sum(times) / len(times), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def scaling():
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        (small, _), (large, memory) = fresh.map(time_and_memory, [100_000, 1_000_000])
    what = "1,000,000 rows against 100,000, 40 covariates: mean of 5"
    yield report(what, large / small, 15, "×", f"{large:.2f} s and {small:.3f} s")
    yield report("Peak memory at 1,000,000 rows", memory, 2, "GB")


def large_page():
    """From a click on the page's link to its bars. Each seed is new, so nothing is cached."""
    from playwright.sync_api import sync_playwright

    from support.browser import App, Server, launch

    def opening(browser, url, name, seed):
        app = App(browser, url).open_example(name, **{"findimb.seed": seed})
        start = time.perf_counter()
        app.page.get_by_role("link", name="FindIMB").click()
        app.page.locator(".sentence", has_text="FindIMB").wait_for()
        seconds = time.perf_counter() - start
        app.context.close()
        return seconds

    with Server() as server, sync_playwright() as playwright:
        browser = launch(playwright)
        for name in LARGE_MODELS:
            times = [opening(browser, server.url, name, seed) for seed in range(3)]
            yield report(f"Opening the page on {name}: median of 3", median(times), 2, "s")


def dragging():
    from playwright.sync_api import sync_playwright

    from support.browser import App, Server, launch

    link = LINK_FRAGMENT + pack(Project(paper_model(10, 0)[0]))
    with Server() as server, sync_playwright() as playwright:
        app = App(launch(playwright), server.url).open(f"findimb{link}")
        for view in ("Graph", "Estimates", "Curves", "Map", "Methods"):
            app.page.get_by_role("tab", name=view).click()
            app.settle()
            sliders = app.page.locator(".slider input").all()
            runs = [slider.evaluate(DRAG) for slider in sliders]
            work, frames = (sorted(one + other) for one, other in zip(*runs, strict=True))
            what = f"A frame while dragging, {view}: 95th percentile"
            detail = f"script and layout {median(work):.1f} ms"
            yield report(what, frames[int(0.95 * len(frames))], 33, "ms", detail)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (learning, slider_grid, scaling, large_page, dragging)}
    results = [met for name in sys.argv[1:] or parts for met in parts[name]()]
    sys.exit(not all(results))
