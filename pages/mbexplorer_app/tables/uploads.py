"""The tables that the user uploads, and the questions about how to read them.

Tables stay in this user's session. They never enter settings, links or a shared cache.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import streamlit as st

from mbexplorer.api.tables import SheetError, UploadedTable, read_upload
from mbexplorer.wording import counted
from mbexplorer_app.server import sessions
from mbexplorer_app.state import browser_storage
from mbexplorer_app.state.cache import forget_remembered
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.widgets import controls, uploader

_NOTES_SHOWN = 2
_KEPT = "The table is unchanged."
# What the column plan and the data set add to each cell of a table.
_BYTES_PER_CELL = 16


@dataclass(frozen=True)
class _Refused:
    """A workbook whose likeliest sheet was refused. It waits for another to be picked."""

    name: str
    content: bytes
    reason: str
    sheets: Sequence[str]


def _private(shelf: str) -> dict[str, Any]:
    held: dict[str, Any] = st.session_state.setdefault(f"private-{shelf}", {})
    return held


def held(key: str) -> UploadedTable | None:
    """The table uploaded under `key`. It can be read before `table` is drawn."""
    return _private("tables").get(key)


def hold(key: str, name: str, content: bytes, header: bool | None = None, **reading: Any) -> None:
    """Takes a file as a table. `reading` has the other options of `read_upload`."""
    try:
        table = read_upload(name, content, header, needs_rows=bool(held(key)), **reading)
    except SheetError as error:
        if reading:
            raise
        sessions.hold(f"{key}-refused", len(content))
        _private("refused")[key] = _Refused(name, content, str(error), error.others)
        return
    frame = table.frame
    size = len(content) + int(frame.memory_usage(deep=True).sum()) + _BYTES_PER_CELL * frame.size
    sessions.hold(key, size)
    _forget(key)
    _private("tables")[key] = table
    browser_storage.note_upload(key, f"your table “{name}”")


def table(
    key: str, label: str, help: str | None = None, then: Callable[[], None] | None = None
) -> UploadedTable | None:
    """An uploader, or the table that it took with the ways to read it. `label` is Markdown.

    `then` is called when a file has been taken.
    """

    def take(name: str, content: bytes) -> None:
        hold(key, name, content)
        if then:
            then()

    with st.container(key=key, gap="xsmall"):
        if current := held(key):
            _show_held(key, label, current)
            if _private("replacing").get(key):
                uploader.file(key, "Another file in its place", take, _KEPT)
            uploader.show_failure(key)
        else:
            uploader.file(key, label, take, help=help)
        _offer_sheets(key)
    return current


def _offer_sheets(key: str) -> None:
    if refused := _private("refused").get(key):
        notice(f"{refused.reason} {_KEPT * bool(held(key))}".strip(), "error")
        st.selectbox(
            "Read another sheet",
            refused.sheets,
            None,
            **controls.bound(f"{key}-other-sheet", None, partial(_read_other_sheet, key)),
        )


def _read_other_sheet(key: str, sheet: str | None) -> None:
    if refused := _private("refused").get(key):
        uploader.attempt(key, partial(hold, key, refused.name, refused.content, sheet=sheet))


def _show_held(key: str, label: str, current: UploadedTable) -> None:
    rows, columns = current.frame.shape
    size = f"{label}: {counted(rows, 'row')}, {counted(columns, 'column')}"
    sheet, sheets = current.frame.attrs["sheet"], current.frame.attrs["sheets"]
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall", wrap=False):
        name = tag("b", current.name, style="overflow-wrap: anywhere")
        show(name, " ", tag("span", size, css="muted"))
        if len(sheets) > 1:
            st.selectbox(
                "Sheet",
                sheets,
                sheets.index(sheet),
                label_visibility="collapsed",
                format_func="Sheet: {}".format,
                width=160,
                **controls.bound(f"{key}-sheet", sheet, partial(_reread, key, "sheet")),
            )
        st.toggle(
            "Header",
            current.has_header,
            help="Whether the first row names the columns.",
            **controls.bound(f"{key}-header", current.has_header, partial(_reread, key, "header")),
        )
        st.button(
            "Replace",
            key=f"{key}-replace",
            type="tertiary",
            on_click=_private("replacing").__setitem__,
            args=(key, not _private("replacing").get(key)),
        )
        st.button(
            ":material/close:",
            key=f"{key}-remove",
            help="Remove this table",
            type="tertiary",
            on_click=_remove,
            args=(key,),
        )
    if rows_in_doubt := current.frame.attrs.get("odd_rows"):
        answers = {"skip": "Skip", "keep": "Keep as data"}
        answer = current.frame.attrs["odd_rows_answer"]
        _ask(key, "odd_rows", f"This table has what looks like {rows_in_doubt}.", answers, answer)
    if doubt := current.ambiguity:
        separators = {".": "Decimal point", ",": "Decimal comma"}
        _ask(key, "decimal", doubt.question, separators, doubt.decimal)


def _ask(
    key: str, option: str, question: str, answers: Mapping[Any, str], answer: str | None
) -> None:
    """A question about the file. It stays in view once it is answered, so that this can change."""
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        if answer is None:
            notice(question, "warning")
        else:
            show(question, css="muted")
        controls.draw_segments(
            "How to read it",
            answers,
            answer,
            label_visibility="collapsed",
            **controls.bound(f"{key}-{option}", answer, partial(_reread, key, option)),
        )


def _reread(key: str, option: str, value: object) -> None:
    """It looks the table up, since a widget's callback outlives the table that it was drawn for."""
    if current := held(key):
        read = partial(
            hold, key, current.name, current.content, **current.options_with(option, value)
        )
        uploader.attempt(key, read, _KEPT)


def _remove(key: str) -> None:
    _forget(key)
    sessions.release(key)
    browser_storage.note_upload(key, None)


def _forget(key: str) -> None:
    _private("replacing").pop(key, None)
    if _private("refused").pop(key, None):
        sessions.release(f"{key}-refused")
    if _private("tables").pop(key, None):
        forget_remembered()


def show_notes(notes: Sequence[str]) -> None:
    if len(notes) <= _NOTES_SHOWN:
        for note in notes:
            notice(note)
    else:
        with st.expander(f"{len(notes):,} notes on how the data were read"):
            show(*(tag("p", note, css="muted") for note in notes))
