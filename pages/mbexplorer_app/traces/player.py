"""Hands a run to the player in the browser, and keeps the user's place and overrides."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from mbexplorer.api.methods import (
    Options,
    can_calibrate,
    default_test,
)
from mbexplorer.api.trace_jobs import (
    Recording,
    TraceRunner,
)
from mbexplorer.model.model import Model
from mbexplorer.render.graph_player import playback_of
from mbexplorer.render.picture import WHOLE, Framing, Picture
from mbexplorer.render.player import STYLES, Json, Playback, write_player
from mbexplorer_app import components
from mbexplorer_app.server import downloads
from mbexplorer_app.state import cache
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.traces.runs import Run, RunRequest, RunSettings, Subject, run_of
from mbexplorer_app.traces.settings import EmbeddedSettings, TraceSettings
from mbexplorer_app.widgets import nearby

Memory = type[TraceSettings] | type[EmbeddedSettings]

# The position of the result, however long the run.
END = -1


def embed(
    model: Model, settings: RunSettings, *, start: int = 0, height: int = 560
) -> Callable[[], Picture]:
    """The player alone, for a page of text: one to a page.

    It uses the model's default test, and opens at position `start`.
    """
    settings = replace(settings, options=Options(test=default_test(model)))
    run = resumed(run_of(Subject(model), settings), EmbeddedSettings)
    return show(run, EmbeddedSettings, start=start, height=height)


def receive(memory: Memory) -> dict[str, Any]:
    """Stores what the player has sent."""
    sent = components.news("player")
    if "position" in sent:
        memory.position.store((sent["key"], sent["position"]))
    if "overrides" in sent:
        memory.overrides.store((sent["key"], sent["overrides"]))
    return sent


def resumed(run: Run, memory: Memory = TraceSettings) -> Run:
    """The run with the overrides that the user made in this very run."""
    receive(memory)
    key, overrides = memory.overrides.value or (None, ())
    return run.overriding(overrides) if key == run.key else run


def stored_position(place: tuple[str, int] | None, key: str, last: int, start: int) -> int:
    position = place[1] if place and place[0] == key else start
    return position if 0 <= position < last else last


def show(
    run: Run,
    memory: Memory = TraceSettings,
    *,
    start: int = 0,
    height: int | None = None,
    can_compare: bool = False,
) -> Callable[[], Picture]:
    """Returns a maker of the picture that the player is showing."""
    last = run.length
    position = stored_position(memory.position.value, run.key, last, start)
    data = unless_held("player", run.id, [run]) | {
        "key": run.key,
        "position": position,
        # With the next one too, so that stepping on shows its path at once.
        "details": [detail_at(run, at) for at in (position, position + 1) if at <= last],
        "picture": picture_at(run, last),
        "epoch": epoch_of(run),
        "height": height,
        "canCompare": can_compare,
        "canCalibrate": can_compare and can_calibrate(run.setup.test, run.setup.df),
    }
    components.mount("player", data, *STYLES)
    return lambda: picture_at(run, position)


def epoch_of(run: Run) -> str:
    """Changes when the drawing does, which makes the canvas fit it anew."""
    # With no model, a learned graph is laid out by its own edges.
    is_own_layout = not (run.subject.has_truth or isinstance(run.trace, Recording))
    return f"{hash(run.subject.model.graph):x}{workspace().current.epoch}{run.key * is_own_layout}"


def _playback(run: Run) -> Playback[Any]:
    trace, framing = run.trace, WHOLE
    if isinstance(trace, Recording):
        framing = nearby.framing(run.subject.model, trace.target, trace.boundary or ())
    return _framed(run, framing)


def _framed(run: Run, framing: Framing) -> Playback[Any]:
    return playback_of(run.trace, run.setup, run.subject.model, run.subject.has_truth, framing)


def unless_held(component: str, identity: str, runs: Sequence[Run]) -> Json:
    """The runs, unless the browser has said that it holds them. See reporter.js."""
    sent = components.message(component)
    whole = None if sent.get("id") == identity else [packed(run) for run in runs]
    return {"id": identity, "runs": whole, "ticket": sent.get("ticket")}


def packed(run: Run) -> Json:
    whole = _playback(run).packed(has_evidence=run.has_data, original=run.original)
    return whole | {"canRerun": run.can_override, "overrides": run.overrides}


def picture_at(run: Run, position: int) -> Picture:
    return _playback(run).picture_at(position)


def detail_at(run: Run, position: int) -> Json:
    playback = _playback(run)
    if position < len(playback.timeline):
        at, request = playback.timeline.test_at(position), run.request
        test = request.job.test_at(run.trace.steps[at]) if request and at is not None else None
        return playback.detail_at(position, test)
    if run.request is None or not playback.is_wrong:
        return cache.remembered("traces-blame", run.id, lambda: _ending(None, run))
    return run.request.compute("Finding the tests to blame", "blame", run.id, _ending, run)


def offer_download(run: Run) -> None:
    write = partial(_page, run, _playback(run))
    downloads.text_button("Save the player for slides (HTML)", "trace.html", write)


def _page(run: Run, playback: Playback[Any]) -> str:
    runner = _runner(run.request, run)
    return write_player(playback, runner.replay(run.overrides) if runner else None)


def _ending(request: RunRequest | None, run: Run) -> Json:
    runner = _runner(request, run)
    return _framed(run, WHOLE).ending(runner.replay(run.overrides) if runner else None)


def _runner(request: RunRequest | None, run: Run) -> TraceRunner | None:
    return request.start() if request and run.subject.has_truth else None
