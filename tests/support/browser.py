"""Serves the app on loopback and drives it in Chromium, as a user would."""

import os
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from pathlib import Path
from urllib.parse import urlsplit

from playwright.sync_api import expect

from mbexplorer.api.links import LINK_FRAGMENT, pack
from mbexplorer.catalog.examples import drawn_example
from mbexplorer.io.project import Project

ROOT = Path(__file__).resolve().parents[2]
SERVE_CHECKOUT = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]

# Repaints a graph, and notes the size and the place on the screen of each text that it writes.
_PAINTED_TEXTS = """(view) => {
  const context = view.surface.querySelector("canvas").getContext("2d");
  const texts = [];
  context.fillText = (text, x, y, widest = Infinity) => {
    const { a, e, f } = context.getTransform();
    const [zoom, left, top] = [a, e, f].map((value) => value / devicePixelRatio);
    const ink = context.measureText(text);
    const half = Math.min(ink.width, widest) / 2;
    texts.push({
      text,
      size: zoom * context.font.match(/([\\d.]+)px/)[1],
      is_name: widest < Infinity,
      left: left + zoom * (x - half),
      right: left + zoom * (x + half),
      top: top + zoom * (y - ink.actualBoundingBoxAscent),
      bottom: top + zoom * (y + ink.actualBoundingBoxDescent),
    });
  };
  view.redraw();
  delete context.fillText;
  view.redraw();
  return texts;
}"""

expect.set_options(timeout=20_000)


def find_chromium():
    # The headless shell draws no window around each profile, which saves a tenth of the time.
    names = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def launch(playwright, *options):
    """A Chromium that can reach no host but this one."""
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    local = ["--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE localhost"]
    even_letters = "--font-render-hinting=none"
    arguments = [*quiet, *local, even_letters, *options]
    return playwright.chromium.launch(executable_path=find_chromium(), args=arguments)


class Server:
    """`command` is followed by the port."""

    def __init__(self, command=SERVE_CHECKOUT, cwd=ROOT):
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            self.port = probe.getsockname()[1]
        self.url = f"http://localhost:{self.port}"
        self._command, self._cwd = [*command, str(self.port)], cwd

    def __enter__(self):
        environment = {**os.environ, "STREAMLIT_SERVER_HEADLESS": "true"}
        self.process = subprocess.Popen(self._command, cwd=self._cwd, env=environment)
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        for _ in range(600):
            try:
                direct.open(f"{self.url}/_stcore/health", timeout=5).close()
                return self
            except OSError:
                assert self.process.poll() is None, "the server stopped"
                time.sleep(0.1)
        self.__exit__()
        raise TimeoutError("the server did not start")

    def __exit__(self, *_):
        self.process.terminate()
        self.process.wait(timeout=30)


class App:
    """One browser profile. It notes script errors and requests to other hosts."""

    def __init__(self, browser, url, scheme="light", size=(1366, 768), **device):
        self.url = url
        self.context = browser.new_context(
            viewport={"width": size[0], "height": size[1]}, color_scheme=scheme, **device
        )
        self.outside_requests, self.errors = [], []
        self.context.on("request", self._note_if_outside)
        self.context.add_init_script(path=Path(__file__).with_name("settling.js"))
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error.stack or str(error)))

    def _note_if_outside(self, request):
        if urlsplit(request.url).hostname not in ("localhost", None):
            self.outside_requests.append(request.url)

    def open(self, path=""):
        self.page.goto(f"{self.url}/{path}")
        self.page.wait_for_function("sessionStorage.getItem('mbexplorer.project')", polling=50)
        expect(self.widget("save-menu")).to_be_visible()
        return self.settle()

    def leave(self):
        """Goes to a page of the same site that is not the app, so that a link loads it anew."""
        self.page.goto(f"{self.url}/_stcore/health")
        return self

    def forget(self):
        """Makes this a new profile again, but for the files and the code that it has cached."""
        for page in self.context.pages:
            if page is not self.page:
                page.close()
        self.context.set_offline(False)
        self.leave().page.evaluate("localStorage.clear(), sessionStorage.clear()")
        self.page.mouse.move(0, 0)

    def open_example(self, name, path="", **settings):
        project = Project(drawn_example(name), {"example": name, **settings})
        self.leave().open(f"{path}{LINK_FRAGMENT}{pack(project)}")
        expect(self.widget("example").locator("input")).to_have_value(name)
        return self.settle()

    def settle(self):
        """Waits until Python has answered everything, and the page shows the answer."""
        assert self.page.evaluate("settled()") == []
        return self

    def go(self, title):
        self.page.get_by_role("link", name=title).click()
        return self.settle()

    def press(self, name):
        page = self.page
        page.get_by_role("button", name=name, exact=True).or_(
            page.get_by_role("radio", name=name, exact=True)
        ).click()
        return self.settle()

    def menu(self, name):
        self.page.get_by_test_id("stPopoverButton").filter(has_text=name).click()
        return self.settle()

    def widget(self, key):
        name = f"st-key-{key.replace('.', '-')}"
        # Until a run ends, Streamlit retains a hidden copy of a widget that it has replaced.
        return self.page.locator(f":is(.{name}, [class*='{name}--']):not([data-retained])")

    def choose(self, key, option):
        box = self.widget(key).locator("input")
        box.click()
        # A scroll that brought the box into view is reported a frame later, and closes the list.
        # Typing would not open it again if the option is the one that the box already shows.
        box.evaluate("() => new Promise(requestAnimationFrame)")
        if box.get_attribute("aria-expanded") == "false":
            box.press("ArrowDown")
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        return self.settle()

    def type(self, key, value):
        box = self.widget(key).locator("input")
        box.fill(str(value))
        box.press("Enter")
        return self.settle()

    def paste(self, text):
        self.menu("Open")
        self.page.get_by_label("Or paste the text").fill(text)
        return self.press("Load")

    def download(self, button):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=button).filter(visible=True).last.click()
        return Path(started.value.path()).read_bytes()

    def upload(self, within, name, content):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        self.settle()  # a run under way may replace the uploader
        with self.page.expect_response("**/upload_file/**"):
            within.locator("input[type=file]").set_input_files(file)
        return self.settle()

    def share_link(self):
        self.widget("save-menu").get_by_test_id("stPopoverButton").click()
        return self.page.get_by_test_id("stCode").inner_text().removeprefix(f"{self.url}/")

    @property
    def popover(self):
        return self.page.get_by_test_id("stPopoverBody")

    def view(self, script, argument=None):
        """Evaluates `script`, a function of the canvas's GraphView and `argument`."""
        wrapped = f"(surface, argument) => ({script})(surface.graphView, argument)"
        return self.page.locator(".surface").evaluate(wrapped, argument)

    def nodes(self):
        return {n["name"]: n for n in self.view("(view) => [...view.nodes.values()]")}

    def painted_texts(self):
        return self.view(_PAINTED_TEXTS)

    def label_size(self):
        """Of the nodes' names, in pixels of the screen."""
        return min(text["size"] for text in self.painted_texts() if text["is_name"])

    def edges(self):
        edges = self.view("(view) => [...view.edges.values()]")
        return {f"{e['start']}{'↔' if e['bidirected'] else '→'}{e['end']}": e for e in edges}

    def marked(self, label):
        """The nodes that the canvas draws in the style of this label."""
        nodes = self.nodes().values()
        return sorted(n["name"] for n in nodes if any(m["label"] == label for m in n["styles"]))

    def spot(self, name):
        at = self.view("(view, name) => view.onStage(view.nodes.get(name))", name)
        box = self.page.locator(".surface").bounding_box()
        return box["x"] + at["x"], box["y"] + at["y"]

    def place(self, across, down):
        box = self.page.locator(".surface").bounding_box()
        return box["x"] + across * box["width"], box["y"] + down * box["height"]

    def click(self, name):
        self.page.mouse.click(*self.spot(name))
        return self

    def add_node(self, name, across, down):
        self.page.mouse.click(*self.place(across, down))
        self.page.keyboard.insert_text(name)
        self.page.keyboard.press("Enter")
        return self

    def drag(self, start, end):
        mouse = self.page.mouse
        mouse.move(*start)
        mouse.down()
        mouse.move(*end, steps=3)
        mouse.up()
        return self

    def key_over(self, name, key):
        self.page.mouse.move(*self.spot(name))
        self.page.keyboard.press(key)
        return self

    def card(self, boundary):
        return self.page.locator(f"section.card[aria-label='{boundary}']")

    def members(self, boundary):
        return self.card(boundary).locator(".chips b").all_inner_texts()

    @property
    def panel(self):
        return self.page.locator(".st-key-panel")
