"""What the app adds to Streamlit's server, and how the server starts.

The server answers before the app's modules are imported. A browser needs about as long to load
Streamlit's own script as Python needs for those imports, so the two are done at the same time.
That is why this module imports the rest of the app only inside its functions.
"""

import asyncio
import gc
import inspect
import os
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager
from importlib import import_module
from typing import Any

from starlette.formparsers import MultiPartParser
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route
from streamlit.components.v2 import manifest_scanner

from mbexplorer_app.server.addresses import pattern

# Each route's method, and the module in `server` whose `respond` answers it.
_ROUTES = {
    "download": ("GET", "downloads"),
    "preview": ("POST", "preview"),
    "farewell": ("POST", "sessions"),
}

# Clear only while a server is starting. Streamlit's AppTest runs pages without a server.
_ready = threading.Event()
_ready.set()


def main() -> None:
    """Every run of the script begins here."""
    _ready.wait()
    from mbexplorer_app.frame import navigation

    navigation.run()


def extensions() -> dict[str, Any]:
    """The arguments for `st.App`."""
    # Streamlit would read every installed package's metadata, for 0.2 s, in search of components.
    # Ours are in `assets`.
    manifest_scanner.scan_component_manifests = lambda max_workers=None: []
    return {"routes": list(map(_route, _ROUTES)), "lifespan": _lifespan}


def _route(name: str) -> Route:
    method, module = _ROUTES[name]

    async def respond(request: Request) -> Response:
        if not _ready.is_set():
            await asyncio.to_thread(_ready.wait)
        response: Response = await import_module(f"{__package__}.server.{module}").respond(request)
        return response

    return Route(pattern(name), respond, methods=[method])


@asynccontextmanager
async def _lifespan(_: object) -> AsyncIterator[None]:
    # Arrow's own allocator keeps what a thread freed, and each run of a page has a new thread.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Or an upload of over 1 MB would pass through a temporary file.
    MultiPartParser.spool_max_size = sys.maxsize
    gc.set_threshold(50_000, 10, 10)
    _ready.clear()
    async with AsyncExitStack() as services:
        starting = asyncio.create_task(_start(services))
        try:
            yield
        finally:
            await starting


async def _start(services: AsyncExitStack) -> None:
    """If an import fails, the first run of the script meets the same error, and shows it."""
    try:
        sys.setswitchinterval(0.0005)  # The imports must not hold up the files being served.
        await asyncio.to_thread(_prepare_first_page)
        from mbexplorer_app.server import background, sessions

        pool = services.enter_context(background.serving())
        await services.enter_async_context(sessions.serving(pool.renew))
        # Every run leaves garbage, and Python would search all the libraries' objects for it.
        gc.freeze()
    finally:
        # A run is quickest when it is not broken off for others, and most take less time than this.
        sys.setswitchinterval(0.03)
        _ready.set()


def _prepare_first_page() -> None:
    from mbexplorer.catalog.examples import OPENING_EXAMPLE, load_example
    from mbexplorer_app.frame import navigation

    navigation.page_of(navigation.HOME)
    load_example(OPENING_EXAMPLE)
    # Streamlit does these two in its first run. The second indexes the files of all modules.
    import_module("PIL.Image")
    inspect.stack()
