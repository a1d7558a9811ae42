"""Which step is open. That lives in the page's address, so every step has a link of its own."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import pairwise
from operator import itemgetter
from typing import Any

import streamlit as st

from mbexplorer import limits
from mbexplorer.errors import InputError
from mbexplorer.lessons.homework import LAST_SEED, OWN, PracticeSet, named_lesson
from mbexplorer.lessons.lesson import Lesson, LessonStep, bundled, read_lesson
from mbexplorer.lessons.practice import MIXED, TOPICS, practice_step
from mbexplorer_app.lessons import own
from mbexplorer_app.lessons.own import LessonSettings
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls

PRACTICE = "practice"
# What "homework" may be in the address. A link that is handed out has the first.
DOING, HAND_IN, HAND_OUT, MARK = HOMEWORK = "do", "in", "out", "mark"
_LAST_ADDRESS, _OWN_STEP = "lesson-address", "own-lesson-step"
_LAST_SET = "practice-set"
_LAST_QUESTION = 1_000_000_000


@dataclass(frozen=True)
class Place:
    """In endless practice there is a `topic` and no `lesson`."""

    name: str
    number: int
    lesson: Lesson | None
    topic: str = MIXED
    homework: str = ""
    # Why each step that cannot be answered cannot.
    problems: Mapping[int, str] = field(default_factory=dict)

    @property
    def step(self) -> LessonStep:
        if self.lesson is None:
            return practice_step(self.topic, self.number)
        return self.lesson.steps[self.number - 1]

    @property
    def id(self) -> str:
        return f"{self.name}/{self.topic if self.lesson is None else ''}/{self.number}"

    @property
    def is_last(self) -> bool:
        return self.lesson is not None and self.number == len(self.lesson.steps)

    @property
    def is_lecturers(self) -> bool:
        return self.homework in (HAND_OUT, MARK)

    def at(self, number: int) -> "Place":
        return replace(self, number=number)

    def go_to(self, number: int) -> None:
        go(self.name, number, self.topic, DOING if self.homework in (DOING, HAND_IN) else "")

    def go_on(self) -> None:
        """After a lesson comes the next one, and after them all the practice."""
        if not self.is_last:
            self.go_to(self.number + 1)
        elif self.homework:
            self.show(HAND_IN)
        else:
            go(dict(pairwise(bundled())).get(self.name, PRACTICE))

    def show(self, homework: str) -> None:
        """Endless practice cannot be homework, so a set on its topic stands in for it."""
        if self.lesson is None:
            go(replace(_last_set() or PracticeSet(MIXED), topic=self.topic).name, homework=homework)
        else:
            go(self.name, self.number, homework=homework)

    def choose(self, name: str) -> None:
        if self.is_lecturers:
            chosen = _last_set() or PracticeSet(MIXED)
            go(chosen.name if name == PRACTICE else name, homework=self.homework)
        else:
            go(name, homework=HAND_IN if self.homework == HAND_IN and name != PRACTICE else "")


def go(name: str, number: int = 1, topic: str = MIXED, homework: str = "") -> None:
    address = {"lesson": name, "step": str(number)} | ({"topic": topic} if topic != MIXED else {})
    address |= {"homework": homework} if homework else {}
    st.query_params.from_dict(own.address() | address if name == OWN else address)


def open_own(text: str) -> None:
    """A file that replaces the user's lesson, or has the last one's title, opens at its step."""
    lesson = read_lesson(text)
    title, number = st.session_state.get(_OWN_STEP, (None, 1))
    is_corrected = LessonSettings.read().own or lesson.title == title
    LessonSettings.own.store(text)
    number = min(number, len(lesson.steps)) if is_corrected else 1
    go(OWN, number, homework=st.query_params.get("homework", ""))


def ask() -> Place:
    lessons = dict(bundled())
    titles = {name: f"{i}. {lessons[name].title}" for i, name in enumerate(lessons, 1)}
    titles[PRACTICE] = "Practice on random graphs"
    address = _address()
    if lesson := own.lesson(address):
        lessons[OWN], titles[OWN] = lesson, f"Yours: {lesson.title}"
    place = _addressed(address, lessons)
    if place.name == OWN:
        st.session_state[_OWN_STEP] = lessons[OWN].title, place.number
        place = replace(place, problems=own.problems(lessons[OWN]))
    practice_set = PracticeSet.named(place.name)
    if practice_set:
        tab_memory().keep(_LAST_SET, place.name)
    if (last := _last_set()) and not place.is_lecturers and (listing := named_lesson(last.name)):
        titles[last.name] = listing.title
    listed = PRACTICE if practice_set and place.is_lecturers else place.name
    # The browser reports a choice by its title, so another title must count as another choice.
    options = list(titles.items())
    chosen = listed, titles[listed]
    st.selectbox(
        "Lesson",
        options,
        options.index(chosen),
        format_func=itemgetter(1),
        width=310,
        **controls.bound("lesson", chosen, lambda option: place.choose(option[0])),
    )
    if place.lesson is None:
        _ask_topic(place.topic, partial(go, PRACTICE, 1))
    elif practice_set and place.is_lecturers:
        _ask_set(practice_set, place.homework)
    elif not place.is_lecturers:
        st.segmented_control(
            "Step",
            range(1, len(place.lesson.steps) + 1),
            default=place.number,
            required=True,
            **controls.bound(f"step-{place.name}", place.number, place.go_to),
        )
    return place


def _last_set() -> PracticeSet | None:
    """It stays in the menu while other lessons are open."""
    with suppress(InputError):
        return PracticeSet.named(str(kept(_LAST_SET)))
    return None


def _ask_topic(topic: str, on_change: Callable[[str], None]) -> None:
    st.selectbox(
        "Topic",
        list(TOPICS),
        list(TOPICS).index(topic),
        format_func=TOPICS.__getitem__,
        width=250,
        **controls.bound("topic", topic, on_change),
    )


def _ask_set(chosen: PracticeSet, homework: str) -> None:
    def change(key: str, value: Any) -> None:
        # Two fields may report in one run, so each changes what the address has by then.
        current = PracticeSet.named(st.query_params.get("lesson", "")) or chosen
        go(replace(current, **{key: value}).name, homework=homework)

    _ask_topic(chosen.topic, partial(change, "topic"))
    for key, label, low, high in (
        ("count", "Questions", 1, limits.PRACTICE_QUESTIONS),
        ("seed", "Seed", 0, LAST_SEED),
    ):
        value = getattr(chosen, key)
        bound = controls.bound(f"set-{key}", value, partial(change, key))
        st.number_input(label, low, high, value, width=90, **bound)


def _address() -> dict[str, str]:
    """Coming back through the menu, which drops the address, leads to the step that was left."""
    if "lesson" in st.query_params:
        tab_memory().keep(_LAST_ADDRESS, st.query_params.to_dict())
    elif isinstance(last := kept(_LAST_ADDRESS), dict):
        st.query_params.from_dict({key: str(value) for key, value in last.items()})
    return st.query_params.to_dict()


def _addressed(address: dict[str, str], lessons: dict[str, Lesson]) -> Place:
    first = next(iter(lessons))
    name, step, topic = address.get("lesson", first), address.get("step", ""), address.get("topic")
    number = max(int(step), 1) if step.isdecimal() and len(step) < 12 else 1
    if name == PRACTICE:
        topic = topic if topic and topic in TOPICS else MIXED
        return Place(name, min(number, _LAST_QUESTION), None, topic)
    lesson = None
    with suppress(InputError):
        lesson = lessons.get(name) or named_lesson(name)
    if lesson is None:
        notice("That link names a lesson that is not here, so this is the first one.")
        return Place(first, 1, lessons[first])
    homework = address["homework"] if address.get("homework") in HOMEWORK else ""
    return Place(name, min(number, len(lesson.steps)), lesson, homework=homework)
