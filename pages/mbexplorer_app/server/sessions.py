"""How long a session outlives its connection, and how much all sessions together may hold.

A session whose tab is away, as in a closed laptop, waits for it. It ends sooner if the tab is
closed, or if someone else's upload needs its room. assets/components/session is the browser's half.
"""

import asyncio
import os
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager
from dataclasses import dataclass, field
from secrets import token_urlsafe
from threading import RLock
from time import monotonic

import streamlit as st
from starlette.requests import Request
from starlette.responses import Response
from streamlit.runtime import Runtime
from streamlit.runtime.scriptrunner import get_script_run_ctx

from mbexplorer import limits
from mbexplorer.errors import LimitError
from mbexplorer.workers import MEMORY_VARIABLE, return_memory
from mbexplorer_app import components
from mbexplorer_app.server.addresses import address

_ROUND_SECONDS = 5
_ARRIVING = "arriving"
_MUCH_BYTES = 200_000_000


@dataclass(eq=False)
class Session:
    """`held` has the bytes that each of its uploads takes, with all that is computed from it."""

    id: str
    clear_state: Callable[[], None] = lambda: None
    token: str = field(default_factory=token_urlsafe)
    held: dict[str, int] = field(default_factory=dict)
    seen: float = field(default_factory=monotonic)
    is_closed: bool = False


@dataclass
class Register:
    """A server's sessions. The two functions ask and tell Streamlit."""

    most_bytes: int
    away_seconds: float
    is_connected: Callable[[str], bool]
    end: Callable[[Session], object]
    sessions: dict[str, Session] = field(default_factory=dict)
    # When an upload was last let go of.
    released: float = float("-inf")
    _lock: RLock = field(default_factory=RLock)

    def enter(self, session: Session) -> None:
        with self._lock:
            session.seen, session.is_closed = monotonic(), False
            self.sessions[session.token] = session

    def hold(self, session: Session, key: str, size: int) -> None:
        """Makes room by ending the sessions that have been away longest, or else refuses."""
        with self._lock:
            holders = [each for each in self.sessions.values() if _bytes_of([each])]
            away = [each for each in holders if each is not session and self._is_away(each)]
            lacking = _bytes_of(holders) - session.held.get(key, 0) + size - self.most_bytes
            if size and lacking > _bytes_of(away):
                free = max(0, size - lacking + _bytes_of(away))
                raise LimitError(
                    f"This needs about {size / 1e6:,.0f} MB of the server's memory, and"
                    f" {free / 1e6:,.0f} MB is free for uploads. Remove a table that you no longer"
                    " need, upload fewer rows or columns, or use the command line."
                )
            for other in sorted(away, key=lambda each: each.seen):
                if lacking > 0:
                    lacking -= _bytes_of([other])
                    self._end(other)
            session.held[key] = size

    def end_the_gone(self, now: float) -> None:
        with self._lock:
            for session in list(self.sessions.values()):
                if not self._is_away(session):
                    session.seen = now
                elif session.is_closed or now - session.seen > self.away_seconds:
                    self._end(session)

    def _is_away(self, session: Session) -> bool:
        return not self.is_connected(session.id)

    def _end(self, session: Session) -> None:
        del self.sessions[session.token]
        self.end(session)
        if session.held:
            self.released = monotonic()


def _bytes_of(sessions: list[Session]) -> int:
    return sum(sum(list(session.held.values())) for session in sessions)


# None when a page is run with no server, as by Streamlit's AppTest.
register: Register | None = None


@asynccontextmanager
async def serving(renew_workers: Callable[[], None]) -> AsyncIterator[None]:
    global register
    runtime, loop = Runtime.instance(), asyncio.get_running_loop()

    def end(session: Session) -> None:
        if not runtime.is_active_session(session.id):  # it may have come back just now
            runtime.close_session(session.id)
            session.clear_state()  # Streamlit refers to its last session until another comes

    register = Register(
        1_000_000 * int(os.environ.get(MEMORY_VARIABLE) or limits.HELD_MEGABYTES),
        # Past this time Streamlit hides a session, but frees it only when another one leaves.
        st.get_option("server.disconnectedSessionTTL") - 2 * _ROUND_SECONDS,
        runtime.is_active_session,
        lambda session: loop.call_soon_threadsafe(end, session),
    )
    rounds = asyncio.create_task(_make_rounds(register, renew_workers))
    try:
        yield
    finally:
        rounds.cancel()
        register = None


async def _make_rounds(register: Register, renew_workers: Callable[[], None]) -> None:
    renewed = register.released
    renewal: asyncio.Task[None] | None = None
    while True:
        await asyncio.sleep(_ROUND_SECONDS)
        register.end_the_gone(now := monotonic())
        # The run that removed an upload, or the pool, may hold it for a moment more.
        if now < max(register.released, renewed) + 3 * _ROUND_SECONDS:
            return_memory()
        if renewed < register.released and (renewal is None or renewal.done()):
            renewed, renewal = monotonic(), asyncio.create_task(asyncio.to_thread(renew_workers))


async def respond(request: Request) -> Response:
    """A tab says that it is being closed."""
    if register and (session := register.sessions.get(request.path_params["token"])):
        session.is_closed = True
    return Response(status_code=204)


def _current() -> Session:
    context = get_script_run_ctx(suppress_warning=True)
    new = Session(context.session_id if context else "")
    session: Session = st.session_state.setdefault("this-session", new)
    return session


def attend() -> None:
    """Is called in every run of the whole page."""
    session = _current()
    if register:
        if served := Runtime.instance().get_app_session(session.id):
            session.clear_state = served.session_state.clear
        register.enter(session)
    components.mount("session", {"farewell": address("farewell", session.token)})


def hold(key: str, size: int) -> None:
    """Counts `size` bytes for the upload `key`, in the place of the one before, or refuses them."""
    if register:
        session = _current()
        session.held.pop(_ARRIVING, None)
        is_replacing = session.held.get(key)
        register.hold(session, key, size)
        if is_replacing:
            register.released = monotonic()


def holds_much() -> bool:
    return _bytes_of([_current()]) > _MUCH_BYTES


def release(key: str) -> None:
    hold(key, 0)


@contextmanager
def room_for(key: str, size: int) -> Iterator[None]:
    """Sets `size` bytes aside while a file is read. They count unless the reader calls `hold`."""
    session = _current()
    if register:
        register.hold(session, _ARRIVING, size)
    try:
        yield
        if _ARRIVING in session.held:
            session.held[key] = size
    finally:
        session.held.pop(_ARRIVING, None)
