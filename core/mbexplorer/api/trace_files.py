"""Saving traces, and opening a saved one or another program's log of tests."""

import os
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from mbexplorer import limits
from mbexplorer.api.tables import TableSource
from mbexplorer.api.trace_jobs import TraceChoices, TraceRunner
from mbexplorer.discovery.metrics import Summary, summarize
from mbexplorer.discovery.trace import AnyRecording
from mbexplorer.errors import InputError
from mbexplorer.io.files import check_output, read_file, unpack, write_file
from mbexplorer.io.project import Json
from mbexplorer.io.trace_logs import Log, read_log, read_plain, row_places, traces_of
from mbexplorer.io.traces import TraceFile, read_traces, run_to_json, write_traces, write_traces_csv
from mbexplorer.model.model import Model
from mbexplorer.wording import located

__all__ = [
    "Log",
    "TraceFile",
    "TraceReport",
    "check_savable",
    "logged_trace",
    "open_traces",
    "report_on",
    "save_traces",
    "traces_of",
    "traces_text",
]

_PAGE_SUFFIXES = (".html", ".htm")


def open_traces(content: bytes, name: str) -> TraceFile | Log:
    """A saved trace is JSON. Anything else is read as a log, which `traces_of` then checks."""
    is_json = name.lower().endswith(".json") or re.match(rb"(\xef\xbb\xbf)?\s*\{", unpack(content))
    return read_traces(content, name) if is_json else read_log(content, name)


def logged_trace(
    model: Model | None,
    source: TableSource,
    target: str | None,
    choices: TraceChoices,
    has_rows: bool,
) -> TraceFile:
    """The runs in a log. Of the user's `choices`, only α applies to one."""
    algorithm, options = choices.settled(model, None)
    if has_rows or (algorithm, options) != TraceChoices(alpha=choices.alpha).settled(model, None):
        raise InputError(
            "A log's tests have been run already. Leave out the algorithm, the data, the rows and"
            " every setting of the test but α."
        )
    name = None
    if isinstance(source, pd.DataFrame):
        log = read_plain(source, row_places(len(source)))
    else:
        name = os.fspath(source)
        log = read_log(read_file(name), name)
    with located(name):
        file = traces_of(log, model, target, options.alpha)
    for note in log.notes:
        warnings.warn(note, stacklevel=3)
    return file


@dataclass(frozen=True)
class TraceReport:
    """Runs as JSON, with Paper 2's measures of them all. `traces` are those that were kept."""

    runs: list[Json]
    summary: Summary
    traces: list[AnyRecording]


def report_on(
    traces: Iterable[AnyRecording], model: Model | None, *, steps: bool, keep: bool
) -> TraceReport:
    """With neither `steps` nor `keep`, the memory that it takes does not grow with the tests."""
    runs, kept = [], []

    def noted(trace: AnyRecording) -> AnyRecording:
        runs.append(run_to_json(trace, model.graph if model else None, steps=steps))
        if keep:
            kept.append(trace)
        return trace

    return TraceReport(runs, summarize(map(noted, traces)), kept)


def traces_text(file: TraceFile, form: str) -> str:
    """As "csv", with a row for each test, or as the "json" that opens again."""
    return write_traces_csv(file.traces) if form == "csv" else write_traces(file)


def check_savable(path: Path, targets: int) -> None:
    check_output(path)
    if targets != 1 and path.suffix.lower() in _PAGE_SUFFIXES:
        raise InputError(f"{path}: An HTML file plays one target's trace. Name it with --target.")


def save_traces(path: Path, file: TraceFile, runner: TraceRunner | None = None) -> None:
    check_savable(path, len(file.traces))
    suffix = path.suffix.lower()
    is_json = suffix not in (".csv", *_PAGE_SUFFIXES)
    if suffix in _PAGE_SUFFIXES:
        from mbexplorer.render.graph_player import playback_of
        from mbexplorer.render.player import write_player

        replay = runner.replay() if runner else None
        text = write_player(playback_of(file.traces[0], file.setup, file.model), replay)
    else:
        text = traces_text(file, "json" if is_json else "csv")
    content = text.encode(errors="replace")
    write_file(path, content)
    if len(content) > limits.FILE_BYTES and is_json:
        warnings.warn(f"{path} is too large for the page to open. Save one target.", stacklevel=3)
