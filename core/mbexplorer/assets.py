"""Finds the files in assets/, and the JavaScript library that draws graphs."""

from functools import cache
from importlib.util import find_spec
from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries app.py and assets/ in the package, and a clone has them at its top.
APP_FOLDER = _PACKAGE / "share" if (_PACKAGE / "share").is_dir() else _PACKAGE.parents[1]
ASSETS = APP_FOLDER / "assets"
COMPONENTS = ASSETS / "components"


@cache
def styles(*names: str) -> str:
    paths = (COMPONENTS / f"{name}.css" for name in names)
    return "\n".join(path.read_text(encoding="utf-8") for path in paths)


def vis_network_file() -> Path:
    """The vis-network build that pyvis carries. Importing pyvis itself would load IPython."""
    package = find_spec("pyvis")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("No module named 'pyvis'")
    return Path(package.origin).parent / "lib" / "vis-9.1.2" / "vis-network.min.js"


@cache
def vis_network() -> str:
    return vis_network_file().read_text(encoding="utf-8").replace("//# sourceMappingURL", "//")
