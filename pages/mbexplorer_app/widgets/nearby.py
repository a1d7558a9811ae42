"""Draws a large model whole or, when the canvas's Nearby is pressed, around one node."""

from collections.abc import Iterable, Mapping

from mbexplorer.model.model import Model
from mbexplorer.render.picture import WHOLE, Framing, Highlights, Picture
from mbexplorer_app import components
from mbexplorer_app.state.workspace import workspace

# The node in the middle, or True for the page's target.
SETTING = "nearby"
_FEWEST_NODES = 16
_CANVASES = ("editor", "player", "comparison", "posterior")


def receive() -> None:
    settings = workspace().settings
    for canvas in _CANVASES:
        if sent := components.news(canvas, "nearby"):
            settings[SETTING] = sent["center"]


def picture(
    model: Model,
    highlights: Highlights,
    captions: Mapping[str, str] | None = None,
    *,
    target: str | None = None,
    also: Iterable[str] = (),
) -> Picture:
    return framing(model, target, also).draw(model, highlights, captions)


def whole(model: Model) -> Framing:
    return WHOLE if len(model.graph.nodes) < _FEWEST_NODES else Framing(narrows=True)


def framing(model: Model, target: str | None = None, also: Iterable[str] = ()) -> Framing:
    """The target is the outcome unless it is given. `also` has nodes to show with the target."""
    graph = model.graph
    if len(graph.nodes) < _FEWEST_NODES or not (wanted := workspace().settings.get(SETTING)):
        return whole(model)
    if target is None:
        target, also = model.outcome or next(iter(model.treatments), None), model.treatments
    is_name = isinstance(wanted, str) and wanted in graph.index
    center = str(wanted) if is_name else target or graph.nodes[0]
    return Framing(center, tuple(also) if center == target else (), narrows=True)
