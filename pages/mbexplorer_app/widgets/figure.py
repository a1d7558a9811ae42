"""A picture that cannot be edited, on which edges can be clicked."""

from collections.abc import Iterable

from mbexplorer.render.picture import Picture
from mbexplorer_app import components


def show(
    key: str,
    picture: Picture,
    epoch: int | str = 0,
    clickable: Iterable[tuple[str, str]] = (),
    hint: str = "",
    height: int | None = None,
) -> None:
    """A new `epoch` fits the view again. Without a `height` in pixels, it fills the window."""
    data = {
        "picture": picture,
        "epoch": epoch,
        "clickable": list(clickable),
        "hint": hint,
        "height": height,
    }
    components.mount("figure", data, "figure/figure", key=key)


def clicked_edge(key: str) -> tuple[str, str] | None:
    """Once for each click, and even before `show`. The click was nearer to the second name."""
    edge = components.news(key).get("edge")
    return (str(edge[0]), str(edge[1])) if edge else None
