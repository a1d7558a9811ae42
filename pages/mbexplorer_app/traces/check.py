"""The checker's button, and the counterexample that it finds, as a trace."""

from collections.abc import Callable

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.checking import FEWEST_NODES, GRAPHS, MOST_NODES, Counterexample, check
from mbexplorer.api.methods import ENTRIES, LEARNERS, is_own, loaded, title_of, traceable
from mbexplorer.api.projects import Project
from mbexplorer.api.trace_jobs import Recording
from mbexplorer.model.model import Model
from mbexplorer.render.picture import laid_out
from mbexplorer.wording import counted
from mbexplorer_app.server import background
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.text import show, tag
from mbexplorer_app.traces import player
from mbexplorer_app.traces.run_controls import ask_algorithm
from mbexplorer_app.traces.runs import Run, RunSettings, Subject, run_of
from mbexplorer_app.traces.settings import TraceSettings

# The search is seeded, so after a reload the question alone brings back its counterexample.
_ASKED = "check"


def ask(bar_row: DeltaGenerator, row: DeltaGenerator) -> Run | None:
    """The run on the counterexample, if the check has been made and found one."""
    with bar_row:
        algorithm = ask_algorithm(TraceSettings.algorithm)
        meaning = "A latent confounder is a ↔ edge."
        latents = TraceSettings.latents.segments("Random graphs", help=meaning)
        seed = TraceSettings.check_seed.input("Seed", width=90)
        question = [algorithm, latents, seed]
        if st.button("Run the check", type="primary"):
            tab_memory().keep(_ASKED, question)
    title = title_of(algorithm)
    graphs = f"{GRAPHS} random {'graphs with latent confounders' if latents else 'DAGs'}"
    graphs += f", of {FEWEST_NODES} to {MOST_NODES} nodes"
    is_whole = algorithm in LEARNERS
    if kept(_ASKED) != question:
        show(
            tag("b", "A correct algorithm never errs when the oracle answers. "),
            f"The check runs {title} on {'every target of ' * (not is_whole)}{graphs}. If it fails,"
            " the graph is shrunk until no node or edge can be removed, and opens here as a trace.",
            css="answer",
        )
        return None

    reference = traceable()[algorithm]
    failure = background.run(
        "Trying graphs",
        repr(question),
        _search,
        reference,
        latents,
        seed,
        slot="traces-check",
        foreign=is_own(reference),
    )
    if failure is None:
        what = "class of each of" if is_whole else "boundary of every target in"
        passed = f"{title} found the true {what} {graphs}."
        show(tag("b", "No counterexample. "), passed, " That is evidence, not proof.", css="answer")
        return None
    model, graph = laid_out(failure.model), failure.model.graph
    with row:
        edges = counted(len(graph.directed) + len(graph.bidirected), "edge")
        size = f"{counted(len(graph.nodes), 'node')} and {edges}; none can be removed."
        show(tag("b", f"{title} fails here. "), size)
        st.button("Make it the model", on_click=_adopt(model), help="Yours stays on the shelf.")
    if (entry := ENTRIES.get(algorithm)) and entry.flaw and not latents:
        published = f" It is kept as published ({entry.source})." if entry.source else ""
        show(f"{title} is unsound: {entry.flaw}.{published}", css="muted")
    return player.resumed(run_of(Subject(model), RunSettings(algorithm, failure.target)))


def caution(algorithm: str, subject: Subject) -> None:
    """Says so if the algorithm can be wrong on such a model even when every test is right."""
    entry = ENTRIES.get(algorithm) or LEARNERS.get(algorithm)
    if entry is None or not entry.can_err_on(subject.graph):
        return
    latents = entry.exact_on == "DAGs"

    def open_check() -> None:
        TraceSettings.view.store("check")
        TraceSettings.latents.store(latents)
        tab_memory().keep(_ASKED, [algorithm, latents, TraceSettings.check_seed.value])

    label = "Unsound with latents: see why" if latents else "Unsound: see its counterexample"
    meaning = f"{entry.title} can be wrong even when every test is right."
    st.button(label, on_click=open_check, icon=":material/warning:", type="tertiary", help=meaning)


def _search(reference: str, latents: bool, seed: int) -> Counterexample | None:
    return check(loaded(reference), latents=latents, seed=seed)


def as_project(run: Run) -> Project:
    """The counterexample, with the settings that open its run as an ordinary trace."""
    view = {TraceSettings.algorithm.key: run.setup.algorithm, TraceSettings.test.key: "oracle"}
    if isinstance(run.trace, Recording):
        view[TraceSettings.target.key] = run.trace.target
    return Project(run.subject.model, view)


def _adopt(model: Model) -> Callable[[], None]:
    def adopt() -> None:
        work = workspace()
        work.load(Project(model), ShelfLabel(name="Counterexample"))
        TraceSettings.view.store("trace")
        TraceSettings.test.store("oracle")
        TraceSettings.order.store(())
        TraceSettings.target.clear()  # The default is the model's outcome.

    return adopt
