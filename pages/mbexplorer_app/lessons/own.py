"""A lesson of the user's own, or their lecturer's.

Its text comes with a file or a link, and the browser's history keeps only the link's address. So
the address names the lesson, and the browser keeps the last few texts under those names.
"""

from contextlib import suppress
from hashlib import sha256
from time import time

import streamlit as st

from mbexplorer.api.projects import Project
from mbexplorer.catalog.examples import load_example
from mbexplorer.errors import InputError
from mbexplorer.lessons.grading import bad_steps
from mbexplorer.lessons.homework import OWN
from mbexplorer.lessons.lesson import Lesson, read_lesson
from mbexplorer_app.server import background
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.widgets.settings import Parsed, Settings

_PREFIX, _WHICH, _LAST_WANTED = "lesson/", "which", "own-lesson-wanted"
_KEPT_LESSONS = 10
# A link holds a model beside the lesson, and a small one keeps it short.
_LINKED_EXAMPLE = "confounder"


class LessonSettings(Settings, page="lessons"):
    """The open step is no setting: it is in the address."""

    # The text of the user's lesson. As a setting it survives a reload, and travels in share links.
    own = Parsed(lambda text: text if isinstance(text, str) else None)


def _name(text: str) -> str:
    return sha256(text.encode()).hexdigest()[:8]


def address() -> dict[str, str]:
    """What tells the open lesson from others in the page's address."""
    text = LessonSettings.read().own
    return {_WHICH: _name(text)} if text else {}


def project(text: str | None) -> Project:
    """What a link to the lesson holds."""
    settings = {"example": _LINKED_EXAMPLE, LessonSettings.own.key: text}
    return Project(load_example(_LINKED_EXAMPLE), settings)


def lesson(query: dict[str, str]) -> Lesson | None:
    """The open one. On arriving at an address that names another, that one is opened first."""
    if query.get("lesson") == OWN and workspace().restored:
        wanted = query.get(_WHICH, "")
        if wanted != st.session_state.get(_LAST_WANTED) and not _recall(wanted):
            return None
        # The shelf may have brought in another lesson since, and the address follows it.
        if wanted and (now := address().get(_WHICH, wanted)) != wanted:
            wanted = st.query_params[_WHICH] = now
        st.session_state[_LAST_WANTED] = wanted
    with suppress(InputError):
        if text := LessonSettings.read().own:
            found = read_lesson(text)
            _remember(text)
            return found
    return None


def problems(found: Lesson) -> dict[int, str]:
    """What is wrong with each step that cannot be answered."""
    key = sha256(str(LessonSettings.read().own).encode()).hexdigest()
    steps = background.run("Trying each step", key, bad_steps, found, slot="bad-steps")
    return {each.step: str(each) for each in steps}


def close() -> None:
    if text := LessonSettings.read().own:
        tab_memory().keep(_PREFIX + _name(text), None, lasting=True)
    LessonSettings.own.clear()


def _texts() -> dict[str, str]:
    """By name, with the one that was opened last at the end."""
    found = []
    for key, value in tab_memory().values.items():
        match value:
            case {"opened": int(opened), "text": str(text)} if key.startswith(_PREFIX):
                found.append((opened, text))
    return {_name(text): text for _, text in sorted(found)}


def _remember(text: str) -> None:
    if kept(key := _PREFIX + _name(text)) is None:
        tab_memory().keep(key, {"opened": int(time()), "text": text}, lasting=True)
        for name in list(_texts())[:-_KEPT_LESSONS]:
            tab_memory().keep(_PREFIX + name, None, lasting=True)


def _recall(name: str) -> bool:
    """Whether the lesson is open afterward. An address without a name takes the latest."""
    text, texts = LessonSettings.read().own, _texts()
    if text and name in ("", _name(text)):
        return True
    if text := texts.get(name or next(reversed(texts), "")):
        workspace().resume(project(text), ShelfLabel(visit=True))
    return text is not None
