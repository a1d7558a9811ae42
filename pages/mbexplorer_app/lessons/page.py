"""The Lessons page: predict, then see what the engine says and why."""

import re
from functools import partial

import streamlit as st

from mbexplorer.api.homework import lesson_text
from mbexplorer.api.projects import Project
from mbexplorer.assets import ASSETS
from mbexplorer.lessons.homework import OWN, question_digest
from mbexplorer.lessons.lesson import LessonStep, glossary, with_terms
from mbexplorer.lessons.question import Feedback, Judgment, PageView, Question, toggled
from mbexplorer.render import styles
from mbexplorer_app import components
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.frame.navigation import switch_to
from mbexplorer_app.lessons import course, homework, own
from mbexplorer_app.lessons.answers import Slot, first_answers, practice_scores, round_number, slots
from mbexplorer_app.lessons.course import HAND_IN, Place, go, open_own
from mbexplorer_app.lessons.own import LessonSettings
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.text import Html, notice, show, tag
from mbexplorer_app.widgets import uploader


def render() -> None:
    st.html(ASSETS / "components" / "page" / "lessons.css")
    with ModelBar(of_model=False) as bar:
        with bar.row:
            place = course.ask()
        with bar.menus:
            homework.button(place)
            _glossary_menu()
            _own_lesson_menu()
    if not place.homework or place.homework == course.HAND_OUT:
        for problem in place.problems.values():
            notice(problem, "warning")
    if place.lesson and place.homework not in ("", course.DOING):
        homework.render(place, place.lesson)
    else:
        _show_step(place)


def _show_step(place: Place) -> None:
    _receive_choice(place)
    if place.number in place.problems:
        _show_unanswerable(place)
        return
    step, answered = place.step, Slot(place).judgment
    question, clicks = step.question, _clicks(place)
    side, stage = st.columns([35, 65], gap="small")
    feedback = answered.feedback if answered else question.before()
    explained: set[str] = set()
    with side, st.container(key="lesson-side", gap="xsmall"):
        if place.homework:
            _homework_line(place)
        with st.container(key="lesson-text", gap="xsmall"):
            show(tag("h3", step.title), *_paragraphs(step.text, explained))
            if question.prompt:
                show(question.prompt, css="prompt")
            if answered:
                _show_judgment(answered)
                show(*_paragraphs(step.after, explained))
            elif question.prompt:
                _ask(place, question)
        _way_on(place, is_done=bool(answered) or not question.prompt)
    with stage:
        if answered and (view := question.view()).page in ("findimb", "traces"):
            _show_live(view)
        else:
            _show_picture(place, feedback, clicks, is_revealed=bool(answered))


def _show_unanswerable(place: Place) -> None:
    show(tag("h3", place.step.title), *_paragraphs(place.step.text, set()))
    notice("This step's question cannot be answered, and does not count.")
    st.button("Skip", on_click=place.go_on, key="once-skip")


def _paragraphs(source: str, explained: set[str]) -> list[Html]:
    def paragraph(words: str) -> Html:
        pieces = with_terms(words, explained)
        return tag("p", *(tag("abbr", p, title=meaning) if meaning else p for p, meaning in pieces))

    return [paragraph(words) for words in re.split(r"\n\s*\n", source) if words.strip()]


def _picture_id(place: Place) -> str:
    return f"{place.id}/{question_digest(place.step.question)}/{round_number()}"


def _clicks(place: Place) -> tuple[str, ...]:
    sent = components.message("quiz")
    clicks = sent["clicks"] if sent.get("id") == _picture_id(place) else ()
    return tuple(name for name in clicks if name in place.step.question.clickable)


def _ask(place: Place, question: Question) -> None:
    with st.container(horizontal=True, gap="xsmall", key="lesson-choices"):
        if question.is_picked and st.button("Check my answer", type="primary"):
            _answer(place, None)
            st.rerun()
        if question.choices:
            data = {"id": _picture_id(place), "choices": question.choices}
            # Not buttons of Streamlit's, whose labels are Markdown: a choice may hold names.
            components.mount("choices", data, "choices/choices")


def _receive_choice(place: Place) -> None:
    sent = components.news("choices")
    if sent.get("id") == _picture_id(place) and sent["choice"] in place.step.question.choices:
        _answer(place, sent["choice"])


def _answer(place: Place, choice: str | None) -> None:
    Slot(place).give(choice or toggled((), _clicks(place)))


def _show_judgment(judgment: Judgment) -> None:
    heading = f"✓ Right: {judgment.truth}"
    if not judgment.is_right:
        heading = f"✗ Not quite. The answer is: {judgment.truth}"
    kind = "right" if judgment.is_right else "wrong"
    content = tag("b", heading), tag("p", judgment.feedback.sentence)
    st.html(tag("div", *content, css=f"judgment {kind}", role="status"))


def _way_on(place: Place, *, is_done: bool) -> None:
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        title = ("Finish" if place.homework else "Next lesson") if place.is_last else "Next"
        if is_done:
            st.button(title, on_click=place.go_on, type="primary", key="once-next")
        else:
            st.button("Skip", on_click=place.go_on, key="once-skip")
        if is_done and place.step.question.prompt:
            st.button("Try again", on_click=partial(Slot(place).give, None))
        if st.button("Open in the full page", type="tertiary", icon=":material/open_in_new:"):
            open_in_full(place.step)
    if place.lesson is None and (scores := practice_scores()):
        right = sum(scores)
        show(f"So far {right} of {len(scores)} were right at the first try.", css="muted")


def _homework_line(place: Place) -> None:
    progress = f"{len(first_answers(place))} of {len(slots(place))} answered."
    with st.container(horizontal=True, vertical_alignment="center", wrap=False, key="homework"):
        notice(f"Homework for practice: {progress} Your first answer counts.")
        st.button("Hand in", on_click=partial(place.show, HAND_IN))
    if any(slot.may_be_from_class for slot in slots(place).values()):
        homework.start_afresh(place, "Some of these answers may be guesses from class.")


def open_in_full(step: LessonStep) -> None:
    work, view = workspace(), step.question.view()
    example = step.example if view.model.graph == step.question.model.graph else None
    work.load(
        Project(view.model, {"example": example}), ShelfLabel(name=None if example else step.title)
    )
    work.open_view(view.page, view.settings)
    switch_to(view.page)


def _show_picture(
    place: Place, feedback: Feedback, clicks: tuple[str, ...], *, is_revealed: bool
) -> None:
    question = place.step.question
    is_picking = question.is_picked and not is_revealed
    hint = "Click a node to choose it, and again to let it go." if is_picking else ""
    if is_revealed:
        feedback = question.explore(clicks) if clicks else feedback
        hint = feedback.sentence if clicks else question.invitation
    data = {
        "id": _picture_id(place),
        "picture": feedback.picture(question.model),
        "epoch": f"{place.id}/{hash(place.step)}/{feedback.projected}",
        "clicks": clicks,
        "clickable": question.clickable if is_picking or is_revealed else (),
        "pickMark": styles.CHOSEN if is_picking else None,
        "hint": hint,
    }
    components.mount("quiz", data, "quiz/quiz")


def _show_live(view: PageView) -> None:
    # Imported on use, as their own pages are.
    from mbexplorer_app.findimb import simulation
    from mbexplorer_app.traces import player
    from mbexplorer_app.traces.runs import RunSettings

    if view.page == "findimb":
        simulation.embed(view.model, **view.settings)
    else:
        settings = {key: value for key, value in view.settings.items() if key != "test"}
        player.embed(view.model, RunSettings(**settings), start=player.END)


def _glossary_menu() -> None:
    with st.popover("Glossary"), st.container(width=620):
        entries = ((tag("dt", term), tag("dd", meaning)) for term, meaning in glossary().items())
        show(tag("dl", *(part for entry in entries for part in entry)), css="glossary")


def _own_lesson_menu() -> None:
    with st.popover("Your lesson", key="lesson-menu", on_change="rerun"), st.container(width=420):
        st.caption(
            "A lesson is a text file. Start from the sample. Once yours is open, **Share** or"
            " **Homework** gives a link that holds all of it."
        )
        sample = (ASSETS / "lessons" / "4-m-bias.toml").read_bytes
        st.download_button("Download a sample", sample, "lesson.toml", on_click="ignore")
        uploader.file("lesson", "Open a lesson (TOML)", _open)
        if LessonSettings.read().own:
            st.button("Close your lesson", on_click=_close)


def _open(name: str, content: bytes) -> None:
    open_own(lesson_text(name, content))
    st.session_state["lesson-menu"] = False


def _close() -> None:
    own.close()
    if st.query_params.get("lesson") == OWN:
        go("separation")
