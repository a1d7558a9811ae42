"""Homework: handing a lesson out as a link, handing one's answers in, and marking them."""

import re
from dataclasses import dataclass, field
from functools import partial
from uuid import uuid4

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer import limits
from mbexplorer.api.links import pack
from mbexplorer.api.saving import spreadsheet
from mbexplorer.lessons.grading import mark
from mbexplorer.lessons.homework import (
    FOR_PRACTICE,
    OWN,
    AnswerFile,
    lesson_digest,
    one_line,
    questions_of,
    write_answers,
)
from mbexplorer.lessons.lesson import Lesson
from mbexplorer.lessons.marks import Marks
from mbexplorer.wording import counted, listing
from mbexplorer_app.frame import sharing
from mbexplorer_app.lessons import answers, own
from mbexplorer_app.lessons.course import DOING, HAND_IN, HAND_OUT, MARK, Place
from mbexplorer_app.lessons.own import LessonSettings
from mbexplorer_app.server import background, sessions
from mbexplorer_app.state import browser_storage
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.text import notice, show, table, tag
from mbexplorer_app.widgets import controls, uploader

_VIEWS = {HAND_OUT: "Hand out", HAND_IN: "Hand in", MARK: "Mark"}
_NAME = "name"


def button(place: Place) -> None:
    if place.homework in _VIEWS:
        back = DOING if place.homework == HAND_IN else ""
        st.button("Back to the questions", on_click=partial(place.show, back))
    else:
        st.button("Homework", on_click=partial(place.show, HAND_IN if place.homework else HAND_OUT))


def render(place: Place, lesson: Lesson) -> None:
    bound = controls.bound("homework-view", place.homework, place.show)
    controls.draw_segments(
        "Homework", _VIEWS, place.homework, label_visibility="collapsed", **bound
    )
    left, right = st.columns([40, 60], gap="medium")
    with left:
        show(tag("h3", lesson.title), css="homework")
        if not questions_of(lesson):
            notice("This lesson asks no question, so it cannot be homework.")
            return
        views = {HAND_OUT: _hand_out, HAND_IN: _hand_in, MARK: _mark}
        views[place.homework](place, lesson, right)
        show(FOR_PRACTICE, css="muted")


Stage = DeltaGenerator


def _hand_out(place: Place, lesson: Lesson, stage: Stage) -> None:
    address, packed = {"lesson": place.name, "homework": DOING}, ""
    if place.name == OWN:
        address, packed = own.address() | address, pack(own.project(LessonSettings.read().own))
    link = sharing.link_to(address, packed)
    questions = counted(len(answers.slots(place)), "question")
    show(
        f"Send this link to your students. Each answers {questions}, and downloads a small file"
        " with their name and first answers. The server keeps nothing."
    )
    st.code(link, language=None)
    source = "LESSON.toml" if place.name == OWN else place.name
    command = tag("code", f"mbexplorer grade {source} FILE…")
    show("To mark the files, open this link and choose Homework, then Mark. Or run ", command, ".")
    with stage:
        sharing.show_qr(link)


def _hand_in(place: Place, lesson: Lesson, _: Stage) -> None:
    firsts, asked = answers.first_answers(place), answers.slots(place)
    sentence = f"You have answered {len(firsts)} of {counted(len(asked), 'question')}."
    if open_steps := [str(number) for number in asked if number not in firsts]:
        sentence += f" Still open: step{'s' * (len(open_steps) > 1)} {listing(open_steps, 12)}."
    show(sentence, css="answer")
    typed = held[: limits.STUDENT_NAME] if isinstance(held := kept(_NAME), str) else ""
    remember = partial(tab_memory().keep, _NAME, lasting=True)
    bound = controls.bound("student-name", typed, remember)
    st.text_input("Your name", typed, max_chars=limits.STUDENT_NAME, live=True, **bound)
    name = one_line(typed)
    file = AnswerFile(name, place.name, lesson.title, lesson_digest(lesson), firsts)
    stem = "-".join(re.findall(r"\w+", name))[:50]
    st.download_button(
        "Download my answers",
        write_answers(file),
        f"answers-{place.name}-{stem}.json",
        "application/json",
        on_click="ignore",
        type="primary",
        disabled=not name,
        key="hand-in",
    )
    show(
        "The file holds your name and your first answer to each question. Send it to your lecturer:"
        " the app sends nothing." + " Type your name first." * (not name)
    )
    if firsts:
        start_afresh(place, "Are these someone else's answers, or from an earlier time?")


def start_afresh(place: Place, why: str) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        show(why, css="muted")
        with st.popover("Start afresh"):
            st.button("Forget the name and the answers", on_click=partial(_forget, place))


def _forget(place: Place) -> None:
    tab_memory().keep(_NAME, None, lasting=True)
    for slot in answers.slots(place).values():
        slot.forget()
    place.go_to(1)


_ANSWER_FILES = "answer-files"


@dataclass
class _AnswerFiles:
    """The files stay when another lesson is chosen, and are then marked against that one."""

    files: list[tuple[str, bytes]] = field(default_factory=list)
    version: str = ""

    def add(self, files: list[tuple[str, bytes]]) -> None:
        limits.check_limit(len(self.files) + len(files), limits.ANSWER_FILES, "answer files")
        # One byte past the limit is enough for the reader to refuse a file.
        held = self.files + [(name, data[: limits.ANSWER_FILE_BYTES + 1]) for name, data in files]
        size = sum(len(data) for _, data in held)
        limits.check_limit(size, limits.HELD_ANSWER_BYTES, "bytes in all of the answer files")
        browser_storage.note_upload(_ANSWER_FILES, "the answer files")
        self.files, self.version = held, uuid4().hex

    def marks(self, lesson: Lesson) -> Marks:
        sources = [(name, partial(bytes, content)) for name, content in self.files]
        key = f"{self.version} {lesson_digest(lesson)} {lesson.title}"
        return background.run("Marking", key, mark, lesson, sources, slot="marks", private=True)


def _mark(place: Place, lesson: Lesson, stage: Stage) -> None:
    held: _AnswerFiles = st.session_state.setdefault(_ANSWER_FILES, _AnswerFiles())
    uploader.files(_ANSWER_FILES, "Drop your students' answer files here, all at once", held.add)
    if not held.files:
        show("The app judges every answer anew, and trusts no mark in a file.")
        return
    marks = held.marks(lesson)
    with st.container(horizontal=True, gap="xsmall"):
        if marks.students:
            _downloads(marks, f"marks-{place.name}")
        st.button(f"Remove {counted(len(held.files), 'file')}", on_click=_clear, type="tertiary")
    if marks.problems:
        listed = tag("ul", *(tag("li", problem) for problem in marks.problems))
        st.html(tag("div", listed, css="notice warning refused", role="note"))
    if not marks.students:
        notice(f"{marks.summary} Check that the lesson above is the one that you handed out.")
        return
    rows = ([each.name, f"{each.mark} of {len(marks.questions)}"] for each in marks.students)
    show(table([counted(len(marks.students), "student"), "Mark"], rows, css="marks"))
    stage.html(marks.to_html())


def _downloads(marks: Marks, stem: str) -> None:
    save = partial(st.download_button, on_click="ignore")
    save("Marks (Excel)", marks.to_excel, f"{stem}.xlsx", type="primary")
    save("CSV", lambda: spreadsheet(marks.to_csv()), f"{stem}.csv", "text/csv")
    save("Chart", marks.chart_page, f"{stem}.html", "text/html")


def _clear() -> None:
    st.session_state.pop(_ANSWER_FILES, None)
    sessions.release(_ANSWER_FILES)
    browser_storage.note_upload(_ANSWER_FILES, None)
