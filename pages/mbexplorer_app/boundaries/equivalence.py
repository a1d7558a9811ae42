"""What data cannot decide: the model's class, beside one of its graphs at a time."""

import streamlit as st

from mbexplorer.api.classes import (
    EquivalenceClass,
    GraphAnswers,
    answers_in,
    listed_graphs,
    with_roles,
)
from mbexplorer.api.graphs import shown_graph
from mbexplorer.api.projects import Project
from mbexplorer.explain.classes import decided_sentence, graphs_sentence
from mbexplorer.explain.effects import effect_text
from mbexplorer.explain.provenance import basis_note
from mbexplorer.graph.mixed import edge_keys
from mbexplorer.model.model import Model, fingerprint
from mbexplorer.render import styles
from mbexplorer.render.picture import Highlights, Picture, draw, laid_out
from mbexplorer.wording import shown_set
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.server import background
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.text import show, table, tag
from mbexplorer_app.widgets import figure

_CHANGED = styles.Style("band", "differs from yours", styles.PURPLE)


def render(view: View) -> None:
    model = laid_out(view.model)
    hidden = BoundariesSettings.hidden_causes.toggle(
        "Allow hidden causes",
        help="With them the class is a PAG, in which a circle marks an end that data leave open."
        " Without them it is a CPDAG, in which an open edge has no arrowhead.",
    )
    asked = model.graph, hidden, model.treatments
    key = fingerprint(Model(model.graph), *asked[1:])
    graph_class, graphs = background.run(
        "Finding the class", key, listed_graphs, *asked, slot="class"
    )
    found, count = EquivalenceClass.of(graph_class, model), len(graphs.items)
    show(tag("p", tag("b", decided_sentence(found.graph)), " ", graphs_sentence(graphs)))
    number = _ask_graph(count) if count > 1 else 1
    other = with_roles(graphs.items[number - 1], model) if number > 1 else model
    _compare(model, other, number)
    if number > 1:
        st.button("Use this graph as the model", on_click=_use, args=(other,))

    picture, epoch = found.picture(), workspace().current.epoch
    left, right = view.instead_of_canvas(picture).columns(2, gap="xsmall")
    with left:
        figure.show("class", picture, epoch, hint=f"The class, as a {found.kind.upper()}")
    with right:
        title = f"Graph {number} of the class" if number > 1 else "Your graph"
        figure.show("member", _against(model, other), f"{epoch} {number > 1}", hint=title)


def _ask_graph(count: int) -> int:
    setting = BoundariesSettings.graph.between(1, count)
    number = setting.value
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        for label, step in (("Previous", -1), ("Next graph", 1)):
            st.button(label, on_click=setting.store, args=((number - 1 + step) % count + 1,))
        return setting.input("Graph", label_visibility="collapsed", width=70)


def _use(other: Model) -> None:
    workspace().load(Project(other), ShelfLabel(name="Equivalent graph", own=True))


def _against(model: Model, other: Model) -> Picture:
    highlights = Highlights()
    if other.graph != model.graph:
        own = set(edge_keys(shown_graph(model, projected=True)))
        highlights.add_edges(set(edge_keys(other.graph)) - own, _CHANGED)
    return draw(other, highlights)


def _compare(model: Model, other: Model, number: int) -> None:
    if not (model.treatments and model.outcome):
        show("Choose a treatment and an outcome to see what the graphs disagree on.", css="muted")
        return
    answers = [answers_in(model, each.graph) for each in [model, other][: 1 + (number > 1)]]
    titles = (f"Markov boundary of {model.outcome}", "CMBs", "Adjust for", "Effect")
    rows = [
        [title, *cells[:1], *(tag("b", cell) if cell != cells[0] else cell for cell in cells[1:])]
        for title, *cells in zip(titles, *map(_cells, answers), strict=True)
    ]
    show(table(["", "Your graph", f"Graph {number}"][: 1 + len(answers)], rows))
    note = "Every node has the same plain Markov boundary in all the graphs."
    if basis := next((each.basis for each in answers if each.basis), None):
        note += (
            f" Each graph reads its effect from your model's distribution. {answers[0].measure}."
        )
        note += f" {basis_note(model, basis)}"
    show(note, css="muted")


def _cells(answers: GraphAnswers) -> tuple[str, ...]:
    def sets(listed: tuple[tuple[str, ...], ...], otherwise: str) -> str:
        more = [f"{len(listed) - 3:,} more"] * (len(listed) > 3)
        return " or ".join([*map(shown_set, listed[:3]), *more]) or otherwise

    if not answers.is_cause:
        effect = "0: not a cause"
    elif answers.effect is None:
        effect = "identifiable" if answers.is_identified else "not identifiable"
    else:
        effect = effect_text(answers.effect)
    return (
        shown_set(answers.markov_boundary),
        "not searched" if answers.cmbs is None else sets(answers.cmbs, "none exists"),
        "nothing" if answers.minimal == ((),) else sets(answers.minimal, "no set is valid"),
        effect,
    )
