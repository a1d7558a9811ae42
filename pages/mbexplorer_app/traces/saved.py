"""The view of a saved trace or of another program's log, and the menu that saves and opens them."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from secrets import token_hex

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.links import pack_bytes, unpack_bytes
from mbexplorer.api.methods import (
    DEFAULT_ALPHA,
    TESTS,
    title_of,
)
from mbexplorer.api.projects import Project
from mbexplorer.api.saving import spreadsheet
from mbexplorer.api.trace_files import Log, TraceFile, open_traces, traces_of, traces_text
from mbexplorer.api.trace_jobs import Recording
from mbexplorer.errors import InputError
from mbexplorer.explain.traces import NEEDS_A_RERUN
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer.render.picture import laid_out
from mbexplorer.wording import counted
from mbexplorer_app.state import cache
from mbexplorer_app.state.browser_storage import kept, note_upload, tab_memory
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.traces import player
from mbexplorer_app.traces.runs import Run, Subject
from mbexplorer_app.traces.settings import TraceSettings
from mbexplorer_app.widgets import controls, uploader

_OPENED, _MENU = "traces-opened", "trace-menu"
_KEPT, _MOST_KEPT_CHARACTERS = "opened-trace", 1_000_000


@dataclass(frozen=True)
class OpenedTrace:
    """It stays in this user's session, and leaves the current model alone."""

    name: str
    file: TraceFile
    subject: Subject


@dataclass(frozen=True)
class OpenedLog:
    name: str
    log: Log
    token: str


def opened() -> OpenedTrace | OpenedLog | None:
    match kept(_KEPT):
        case [str(name), str(packed)] if _OPENED not in st.session_state:
            with suppress(InputError):
                if isinstance(file := open_traces(unpack_bytes(packed), name), TraceFile):
                    _hold(name, file)
    held: OpenedTrace | OpenedLog | None = st.session_state.get(_OPENED)
    return held


def view_title(saved: OpenedTrace | OpenedLog) -> str:
    return "Log" if isinstance(saved, OpenedLog) else "Saved trace"


def menu(run: Run | None) -> None:
    with st.popover("Trace file", key=_MENU, on_change="rerun"), st.container(width=400):
        if run:
            _downloads(run)
        uploader.file("trace", "Open a saved trace or a log", _open, "Nothing has changed.")
        st.caption(
            "A log is what bnlearn prints with `debug = TRUE`, or a table of tests with the columns"
            " `x`, `y`, `given` (names separated by `;`) and `p`."
        )


def _downloads(run: Run) -> None:
    file = TraceFile([run.trace], run.subject.model if run.subject.has_truth else None, run.setup)
    writers: dict[str, Callable[[], str | bytes]] = {
        "json": lambda: traces_text(file, "json"),
        "csv": lambda: spreadsheet(traces_text(file, "csv")),
    }
    with st.container(horizontal=True):
        for form, write in writers.items():
            label = f"Save as {form.upper()}"
            st.download_button(label, write, f"trace.{form}", on_click="ignore", width="stretch")
    player.offer_download(run)
    st.caption("One file that steps with no network, and holds no rows of yours.")


def _open(name: str, content: bytes) -> None:
    file = open_traces(content, name)
    if isinstance(file, TraceFile):
        _hold(name, file)
        _keep(name, content, file)
    else:
        st.session_state[_OPENED] = OpenedLog(name, file, token_hex(8))
        tab_memory().keep(_KEPT, None)
        note_upload(_KEPT, "your log")
    st.session_state[_MENU] = False
    TraceSettings.view.store("file")


def _keep(name: str, content: bytes, file: TraceFile) -> None:
    """A trace of the user's own table tells about its rows, so it stays out of browser storage."""
    is_simulated = file.model is not None and (not file.setup.rows or file.setup.seed is not None)
    packed = pack_bytes(content) if is_simulated else ""
    is_kept = 0 < len(packed) <= _MOST_KEPT_CHARACTERS
    tab_memory().keep(_KEPT, [name, packed] if is_kept else None)
    note_upload(_KEPT, None if is_kept else "your trace file")


def _hold(name: str, file: TraceFile) -> None:
    model = laid_out(Project(file.model or Model(Graph.of(file.setup.order))).drawn())
    subject = Subject(model, file.model is not None, token=token_hex(8))
    st.session_state[_OPENED] = OpenedTrace(name, file, subject)


def ask(saved: OpenedTrace | OpenedLog, bar_row: DeltaGenerator, row: DeltaGenerator) -> Run | None:
    if isinstance(saved, OpenedLog):
        return _ask_log(saved, bar_row, row)
    setup = saved.file.setup
    traces = {run.target if isinstance(run, Recording) else "": run for run in saved.file.traces}
    if target := next(iter(traces)):
        key = f"saved-{saved.subject.token}"
        names, width = controls.name_options(key, traces), controls.menu_width(max(traces, key=len))
        target = bar_row.selectbox("Target", names, names.index(target), key=key, width=width)
    with row:
        test = f"α = {setup.alpha:g}" if setup.logged else "the oracle"
        if setup.rows:
            test = f"the {TESTS[setup.test].title} on {counted(setup.rows, 'row')}"
        if overridden := len(traces[target].overridden):
            test += f" and {counted(overridden, 'answer')} overridden"
        where = "on the file's own model" if saved.subject.has_truth else "with no model"
        show(tag("b", saved.name), f": {title_of(setup.algorithm)} with {test}, {where}.")
    return player.resumed(Run(saved.subject.key(target), saved.subject, setup, traces[target]))


def _ask_log(opened: OpenedLog, bar_row: DeltaGenerator, row: DeltaGenerator) -> Run | None:
    log, token = opened.log, opened.token
    with bar_row:
        names = log.targets or cache.remembered("log-names", token, lambda: log.names)
        target = st.selectbox("Target", names, key=f"log-target-{token}", width=150)
        alpha = st.number_input(
            "Its α",
            0.0,
            1.0,
            DEFAULT_ALPHA,
            0.01,
            format="%g",
            key=f"log-alpha-{token}",
            width=120,
            help="The significance level that the program ran with. A log does not hold it.",
        )
        is_checked = st.toggle("Check against the model", True, key=f"log-check-{token}")
    model = workspace().model if is_checked else None

    def make() -> Run:
        file = traces_of(log, model, target, alpha)
        drawn = model or laid_out(Model(Graph.of(file.setup.order)))
        subject = Subject(drawn, is_checked, token=token)
        return Run(subject.key(target, alpha, is_checked), subject, file.setup, file.traces[0])

    try:
        run = cache.remembered("log-run", (token, model, target, alpha), make)
    except InputError as error:
        advice = ""
        if model and not {*log.names} <= {*model.graph.varying}:
            advice = " Choose the log's model above, or turn off “Check against the model”."
        notice(f"{opened.name}: {error}{advice}", "error")
        return None
    with row:
        show(tag("b", opened.name), f", read as {'a log of ' * bool(log.targets)}{log.program}.")
    show(" ".join([*log.notes, NEEDS_A_RERUN]), css="muted")
    return run
