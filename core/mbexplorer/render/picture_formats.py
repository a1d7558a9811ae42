"""The one list of picture formats. The Save menu, `convert` and `write_class` all read it."""

from collections.abc import Callable
from dataclasses import dataclass

from mbexplorer.model.model import Model
from mbexplorer.render.offline import write_html
from mbexplorer.render.picture import Picture
from mbexplorer.render.svg import write_svg
from mbexplorer.render.tikz import tikz_losses, write_tikz


@dataclass(frozen=True)
class PictureFormat:
    """`losses` gives sentences on what a model's picture has and the format cannot show."""

    title: str
    extension: str
    write: Callable[[Picture], str]
    losses: Callable[[Model], list[str]] = lambda _: []


PICTURE_FORMATS = {
    "svg": PictureFormat("SVG", "svg", write_svg),
    "tikz": PictureFormat("TikZ", "tex", write_tikz, tikz_losses),
    "html": PictureFormat("HTML", "html", write_html),
}
