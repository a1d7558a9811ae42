"""Runs an experiment's jobs in the pool, one at a time, so that users take turns."""

import json
from contextlib import suppress
from dataclasses import dataclass, field
from time import monotonic

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.links import pack_bytes, unpack_text
from mbexplorer.errors import InputError
from mbexplorer.experiments.jobs import Experiment, Finished, timed
from mbexplorer.experiments.results import Results, command_of, stored_for
from mbexplorer.version import VERSION
from mbexplorer.wording import counted
from mbexplorer.workers import Job
from mbexplorer_app.server import background
from mbexplorer_app.state import browser_storage
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.text import notice, show, tag

_REMEMBERED_RUNS = 10_000
_KEPT = "finished-runs"
# All of the runs are sent each time, so not after each of many short ones.
_KEEPING_SECONDS = 1


@dataclass
class _UserRuns:
    """This user's finished runs, and the command that is running now."""

    finished: dict[str, Finished] = field(default_factory=dict)
    running: str | None = None
    failure: str | None = None
    # The runs as the browser keeps them, and whether more have finished since.
    packed: str | None = None
    has_unsent: bool = False
    kept_at: float = 0

    def synchronize(self) -> None:
        """Takes the runs from before a reload, and hands the browser those finished since."""
        match kept(_KEPT):
            case [version, str(packed)] if version == VERSION and packed != self.packed:
                self.packed = packed
                with suppress(ValueError, TypeError):
                    runs = [Finished(**run) for run in json.loads(unpack_text(packed))]
                    self.finished = {run.key: run for run in runs} | self.finished
        if self.has_unsent:
            text = json.dumps(list(self.finished.values()), default=vars)
            self.packed, self.has_unsent = pack_bytes(text.encode()), False
            tab_memory().keep(_KEPT, [VERSION, self.packed])
            self.kept_at = monotonic()


class Rerun:
    def __init__(self, experiment: Experiment) -> None:
        self._runs: _UserRuns = st.session_state.setdefault("experiment-runs", _UserRuns())
        self._runs.synchronize()
        self._command, self._jobs = command_of(experiment), experiment.jobs()
        self._waiting = [job for job in self._jobs if job.key not in self._runs.finished]
        self._stored = stored_for(experiment)
        self.results = (
            self._stored if self._waiting else Results.of(experiment, self._runs.finished)
        )
        if self._runs.running != self._command or not self._waiting:
            self._runs.running = None

    def show_status(self) -> DeltaGenerator:
        """Where the results came from, and the button. Returns the place for the progress bar."""
        if self._runs.running:
            st.button("Cancel", key="cancel-experiment", on_click=self._cancel)
            return st.empty()
        total, left = len(self._jobs), len(self._waiting)
        title = "Resume" if 0 < left < total else "Rerun" if self.results else "Run"
        st.button(title, on_click=self._start, type="secondary" if self.results else "primary")
        if failure := self._runs.failure:
            self._runs.failure = None
            notice(failure, "error")
        elif self.results is None:
            show(f"These settings have no stored results: {counted(left, 'run')} to do.")
        else:
            origin = "Stored results of " if left else "Computed here, like "
            note = f" ({counted(self.results.seeds, 'seed')}, version {self.results.version})."
            if self._stored and not left:
                same = self._stored.runs == self.results.runs
                note += f" They {'equal' if same else 'differ from'} the stored results."
            show(origin, tag("code", self._command), note, css="muted")
        return st.empty()

    def advance(self, slot: DeltaGenerator) -> None:
        if not self._runs.running:
            return
        total = len(self._jobs)
        for done, job in enumerate(self._waiting, total - len(self._waiting)):

            def show_progress(running: Job[Finished], done: int = done) -> None:
                text = background.status(f"Run {done + 1:,} of {total:,}", running)
                slot.progress(done / total, text)
                if self._runs.has_unsent and monotonic() > self._runs.kept_at + _KEEPING_SECONDS:
                    self._runs.synchronize()
                    browser_storage.send_ahead()

            try:
                finished = background.wait_for(job.key, show_progress, timed, job)
            except InputError as error:
                self._runs.running, self._runs.failure = None, str(error)
                break
            self._runs.finished[finished.key] = finished
            self._runs.has_unsent = True
        st.rerun()

    def _start(self) -> None:
        if len(self._runs.finished) > _REMEMBERED_RUNS:
            self._runs.finished.clear()
        for job in [] if self._waiting else self._jobs:
            self._runs.finished.pop(job.key, None)
        self._runs.running = self._command

    def _cancel(self) -> None:
        background.cancel()
        self._runs.running = None
