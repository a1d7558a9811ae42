"""Keeps long work out of the server's own process, where it would slow every other user."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, TypeVar, cast

import streamlit as st

from mbexplorer import limits, progress
from mbexplorer.workers import Job, Pool, WorkStopped, return_memory, worker_count
from mbexplorer_app.server import sessions
from mbexplorer_app.state import browser_storage, cache
from mbexplorer_app.text import notice

T = TypeVar("T")

# Work that takes less computing time than this is done on the spot, and never waits in the queue.
_QUICK_SECONDS = 0.3
# A job outlives its page by this much, so that an unrelated click does not start it anew.
_GRACE_SECONDS = 0.8
_POLL_SECONDS = 0.2
_PRELOADED = ["mbexplorer_app.traces.runs", "mbexplorer.experiments.sweeps"]

# None when a page is run with no server, as by Streamlit's AppTest. Work is then done on the spot.
pool: Pool | None = None


class Halted(Exception):
    """The page cannot go on without work that was canceled or failed. It has said so."""


@dataclass
class _UserJob:
    """A page waits for its work, so a user has one job at most.

    `halted` has the reason for each piece of work that was canceled or failed.
    """

    key: str | None = None
    job: Job[Any] | None = None
    abandoning: threading.Timer | None = None
    halted: dict[str, str] = field(default_factory=dict)


def _user_job() -> _UserJob:
    return cast(_UserJob, st.session_state.setdefault("background", _UserJob()))


@contextmanager
def serving() -> Iterator[Pool]:
    """The pool lasts as long as the server. Its processes start when a page may need them."""
    global pool
    pool = Pool(worker_count(), _PRELOADED)
    try:
        yield pool
    finally:
        pool.close()
        pool = None


def run(
    title: str,
    key: str,
    function: Callable[..., T],
    *arguments: object,
    slot: str,
    private: bool = False,
    foreign: bool = False,
) -> T:
    """The result of a top-level function, which `key` identifies among those of `slot`.

    The session holds the last result of each slot. Other users get it too, unless it is `private`,
    as all that comes from an upload is. The function is first tried here, and is moved to a worker
    if it is still calling `progress.report` after a moment. `foreign` code, which may never
    report, goes straight to a worker.
    """
    name = f"{slot} {key}"

    def compute() -> T:
        if pool is None:
            return function(*arguments)
        pool.warm_up()
        mine = _user_job()
        # On a large table, even the steps between two reports take seconds and much memory.
        if is_large := private and sessions.holds_much():
            return_memory()
        if not (foreign or is_large) and mine.key != name and name not in mine.halted:
            with suppress(progress.OutOfPatience), progress.patience(_QUICK_SECONDS):
                return function(*arguments)
        seconds = limits.OWN_ALGORITHM_SECONDS if foreign else limits.JOB_SECONDS
        return _with_controls(title, name, function, arguments, seconds, private)

    def fetch() -> T:
        if private:
            return compute()
        with suppress(KeyError):
            return cast(T, cache.find(name))
        # Not `cache.shared`, which would make others wait with no progress and no Cancel.
        cache.keep(name, result := compute())
        return result

    return cache.remembered(slot, key, fetch)


def _with_controls(
    title: str,
    name: str,
    function: Callable[..., T],
    arguments: tuple[object, ...],
    seconds: float,
    private: bool,
) -> T:
    mine = _user_job()
    if name not in mine.halted:
        place = st.empty()
        with place.container(horizontal=True, vertical_alignment="center"):
            bar = st.empty()
            st.button("Cancel", key=f"cancel-{name}", on_click=_cancel, args=(name,))
        began = monotonic()

        def show(job: Job[T]) -> None:
            if not private:
                with suppress(KeyError):
                    raise _DoneElsewhere(cache.find(name))
            bar.progress(job.share or 0.0, status(f"{title}… {monotonic() - began:.0f} s", job))

        try:
            return wait_for(name, show, function, *arguments, seconds=seconds)
        except _DoneElsewhere as done:
            cancel()
            return cast(T, done.args[0])
        except WorkStopped as error:
            mine.halted[name] = str(error)
        finally:
            place.empty()
    with st.container(horizontal=True, vertical_alignment="center"):
        notice(mine.halted[name], "warning")
        st.button("Try again", key=f"again-{name}", on_click=mine.halted.clear)
    raise Halted


class _DoneElsewhere(Exception):
    """A whole class may ask the same question at once, and one answer serves them all."""


def status(running: str, job: Job[Any]) -> str:
    return f"Waiting for a free worker: number {job.place} in the queue." if job.place else running


def wait_for(
    key: str,
    show: Callable[[Job[T]], object],
    function: Callable[..., T],
    *arguments: object,
    seconds: float = limits.JOB_SECONDS,
) -> T:
    """Runs the function in a worker. `show` must draw something each time it is called.

    Drawing is where Streamlit interrupts a script, after a click or when the tab is closed.
    """
    if pool is None:
        return function(*arguments)
    mine = _user_job()
    if mine.abandoning:
        mine.abandoning.cancel()
    if mine.key != key or mine.job is None or mine.job.future.cancelled():
        cancel()
        mine.key, mine.job = key, pool.submit(function, *arguments, seconds=seconds)
    job: Job[T] = mine.job
    try:
        show(job)
        while not job.ends_within(_POLL_SECONDS):
            show(job)
            browser_storage.send_ahead()
    except BaseException:
        mine.abandoning = threading.Timer(_GRACE_SECONDS, job.cancel)
        mine.abandoning.start()
        raise
    mine.key = mine.job = None
    if job.future.cancelled():  # the timer went off just as the job was claimed
        return wait_for(key, show, function, *arguments, seconds=seconds)
    return job.result()


def cancel() -> None:
    mine = _user_job()
    if mine.job:
        mine.job.cancel()
    mine.key = mine.job = None


def _cancel(name: str) -> None:
    cancel()
    _user_job().halted[name] = "You canceled this run."
