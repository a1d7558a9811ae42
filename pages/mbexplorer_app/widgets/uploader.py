"""The one uploader of files, for models, lessons, traces and tables."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.typing import UploadedFile

from mbexplorer.errors import InputError
from mbexplorer_app.server import sessions
from mbexplorer_app.text import notice

# A guess at what a file becomes once it is read. A table is counted anew when its size is known.
_MEMORY_PER_BYTE = 5

Files = list[tuple[str, bytes]]


def file(
    key: str, label: str, take: Callable[[str, bytes], None], kept: str = "", **look: Any
) -> None:
    """An uploader that hands a file's name and bytes to `take`. `label` is Markdown.

    If `take` refuses the file, the reason is shown, followed by the sentence `kept`.
    """
    _uploader(key, label, lambda files: take(*files[0]), kept, **look)


def files(key: str, label: str, take: Callable[[Files], None]) -> None:
    """The same for any number of files at once."""
    _uploader(key, label, take, "", accept_multiple_files=True)


@dataclass(frozen=True)
class _Arrival:
    files: Files
    take: Callable[[Files], None]
    kept: str


def _arrivals() -> dict[str, _Arrival]:
    arrivals: dict[str, _Arrival] = st.session_state.setdefault("upload-arrivals", {})
    return arrivals


def _uploader(key: str, label: str, take: Callable[[Files], None], kept: str, **look: Any) -> None:
    uploads, arrivals = st.session_state.setdefault("upload-counts", {}), _arrivals()
    widget = f"{key}-file-{uploads.get(key, 0)}"

    def on_upload() -> None:
        value = st.session_state[widget]
        # Until this uploader is replaced, the browser goes on naming a file that has been taken.
        sent = value if isinstance(value, list) else [value]
        if new := [each for each in sent if isinstance(each, UploadedFile)]:
            arrivals[key] = _Arrival([(each.name, each.getvalue()) for each in new], take, kept)
            # A new uploader takes the same file again.
            uploads[key] = uploads.get(key, 0) + 1
        # Streamlit would hold the bytes until the session ends.
        context: Any = get_script_run_ctx()
        for each in new:
            context.uploaded_file_mgr.remove_file(context.session_id, each.file_id)

    st.file_uploader(label, key=widget, on_change=on_upload, **look)
    show_failure(key)


def receive() -> None:
    """Reads the files that have arrived. If a click cuts this short, the next run reads them."""
    arrivals = _arrivals()
    for key, arrival in list(arrivals.items()):
        try:
            attempt(key, partial(_read, key, arrival), arrival.kept)
        except Exception:
            del arrivals[key]
            raise
        del arrivals[key]


def _read(key: str, arrival: _Arrival) -> None:
    size = sum(len(content) for _, content in arrival.files)
    with sessions.room_for(key, _MEMORY_PER_BYTE * size):
        arrival.take(arrival.files)


def attempt(key: str, action: Callable[[], None], kept: str = "") -> None:
    """Runs a callback. A refusal is shown by the uploader `key`, when that is next drawn."""
    try:
        action()
    except InputError as error:
        st.session_state[f"{key}-failure"] = f"{error} {kept}".strip()


def show_failure(key: str) -> None:
    if failure := st.session_state.pop(f"{key}-failure", None):
        notice(failure, "error")
