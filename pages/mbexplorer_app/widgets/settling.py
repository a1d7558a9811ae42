"""A class of graphs whose open edges the user settles, until it can become the model.

The choices are kept in the browser's tab for each of the last few classes. So they outlast a
reload, and a change of settings that gives another class for a while.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import astuple, replace
from hashlib import blake2b
from typing import Any, TypeVar

import streamlit as st

from mbexplorer.api.class_files import write_class
from mbexplorer.api.classes import (
    ClassEdge,
    EdgeChoice,
    EquivalenceClass,
    Objection,
    Obstacle,
    Settling,
)
from mbexplorer.api.projects import Project
from mbexplorer.errors import InputError
from mbexplorer.explain import classes as explain
from mbexplorer.graph.mixed import Edge, pair
from mbexplorer.render import styles
from mbexplorer.render.classes import class_layout, edge_key
from mbexplorer.render.picture import Highlights, Picture
from mbexplorer.wording import in_reading_order
from mbexplorer_app import components, text
from mbexplorer_app.server import background
from mbexplorer_app.server.background import Halted
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.text import notice, tag
from mbexplorer_app.widgets import controls, figure

T = TypeVar("T")

_KEPT, _KEPT_CLASSES = "settled-edges", 8
_HINTS = {
    "cpdag": "Click an open edge near the end that should get the arrowhead.",
    "pag": "Click an edge to settle it, or to see why it is as it is.",
}
_CHOSEN = styles.Style("band", "this edge", styles.YELLOW)
_FOLLOWED = styles.Style("band", "followed from your choice", styles.GREEN, (6, 4))


class _Work:
    """One class with the user's choices. `stages` has the class after each of them.

    In a large PAG a choice takes seconds, so it waits in `pending` until `catch_up` has made it.
    """

    def __init__(self, start: Settling, digest: str) -> None:
        self.digest, self.stages, self.refusal = digest, [start], ""
        self.edge: Edge | None = None
        self.pending: list[EdgeChoice | None] = []
        # What the browser kept may be anything.
        with suppress(LookupError, TypeError):
            self.pending = [each and EdgeChoice(*each) for each in kept(_KEPT)[digest]]

    @property
    def now(self) -> Settling:
        return self.stages[-1]

    def run(self, title: str, function: Callable[..., T], stage: Settling, *arguments: object) -> T:
        key, slot = repr((self.digest, stage.choices, arguments)), function.__name__
        return background.run(title, key, function, stage, *arguments, slot=slot, private=True)

    def before_changing(self, edge: Edge) -> Settling:
        """The last choice can be replaced by another for the same edge."""
        return (
            self.stages[-2] if self.now.choices and _is_on(self.now.choices[-1], edge) else self.now
        )

    def choose(self, choice: EdgeChoice | None) -> None:
        self.pending, self.refusal = [choice], ""
        if choice:
            self.edge = pair(choice.a, choice.b)

    def catch_up(self) -> None:
        while self.pending:
            with suppress(InputError, LookupError, TypeError):  # It is no choice for this class.
                self._make(self.pending[0])
            del self.pending[0]
            self._keep()

    def _make(self, choice: EdgeChoice | None) -> None:
        if choice is None:
            self.stages.append(self.run("Settling", Settling.rule_out_hidden_causes, self.now))
            return
        before = self.before_changing(pair(choice.a, choice.b))
        if isinstance(after := self.run("Settling", Settling.settle, before, choice), Objection):
            self.refusal = explain.refusal_sentence(before, choice, after)
            return
        is_news = (after.now, after.maybe_confounded) != (before.now, before.maybe_confounded)
        self.stages[len(before.choices) + 1 :] = [after] * is_news

    def undo(self) -> None:
        self._go_back(max(1, len(self.stages) - 1), [])

    def reopen(self, edge: Edge) -> None:
        choices = self.now.choices
        first = next((i for i, each in enumerate(choices) if _is_on(each, edge)), len(choices))
        self._go_back(first + 1, [each for each in choices[first:] if not _is_on(each, edge)])

    def _go_back(self, stages: int, pending: list[EdgeChoice | None]) -> None:
        del self.stages[stages:]
        self.pending, self.refusal = pending, ""
        self._keep()

    def look_at(self, edge: Edge) -> None:
        self.edge, self.refusal = edge, ""

    def _keep(self) -> None:
        held = kept(_KEPT) if isinstance(kept(_KEPT), dict) else {}
        others = [item for item in held.items() if item[0] != self.digest][1 - _KEPT_CLASSES :]
        choices = [each and list(astuple(each)) for each in (*self.now.choices, *self.pending)]
        tab_memory().keep(_KEPT, dict(others) | {self.digest: choices})


def _is_on(choice: EdgeChoice | None, edge: Edge) -> bool:
    return choice is not None and pair(choice.a, choice.b) == edge


def _work(found: EquivalenceClass, key: str) -> _Work:
    start = found.graph
    described = repr((start.kind, start.nodes, start.edges, sorted(start.ambiguous)))
    digest = blake2b(described.encode(), digest_size=8).hexdigest()
    work: _Work | None = st.session_state.get(f"{key}-work")
    if work is None or work.digest != digest:
        work = st.session_state[f"{key}-work"] = _Work(Settling.of(start), digest)
    return work


def show(
    found: EquivalenceClass,
    key: str,
    weights: dict[Edge, float] | None = None,
    name: str = "Learned graph",
) -> Picture:
    """Draws the class beside its controls, and returns the picture. `name` is the new model's."""
    work = _work(found, key)
    _receive(work, key)
    stage, side = st.columns([65, 35], gap="small")
    with side, st.container(key="panel", gap="xsmall"):
        with suppress(Halted):
            work.catch_up()
        found = replace(found, settling=work.now)
        _state(work)
        edge = _ask_edge(work, key) if found.edges else None
        _actions(work, key)
        if found.kind == "cpdag" and len(found.graph.nodes) > 1:
            found = _sets(work, found, key)
        _finish(found, key, name)
    picture = found.picture(_highlights(work, edge), weights)
    with stage:
        edges = [(each.a, each.b) for each in found.edges]
        figure.show(f"{key}-figure", picture, work.digest, edges, _HINTS[found.kind])
    return picture


def _receive(work: _Work, key: str) -> None:
    with suppress(InputError):  # It was meant for a class that has been replaced since.
        if ends := figure.clicked_edge(f"{key}-figure"):
            edge = work.before_changing(pair(*ends)).edge(*ends)
            work.look_at(pair(*ends))
            if edge.ends == "---":
                work.choose(EdgeChoice(*ends))
        if sent := components.news(f"{key}-options"):
            work.choose(EdgeChoice(*sent["stores"]))


def _state(work: _Work) -> None:
    news = explain.consequence_sentence(*work.stages[-2:]) if work.now.choices else ""
    text.show(tag("p", tag("b", explain.state_sentence(work.now)), " ", news, role="status"))


def _ask_edge(work: _Work, key: str) -> Edge:
    now = work.now
    doubtful = set(now.maybe_confounded)
    ranked = sorted(now.now.edges, key=lambda edge: (not edge.is_open, edge not in doubtful))
    titles = {pair(e.a, e.b): _title(e, e in doubtful) for e in ranked}
    chosen = work.edge if work.edge in titles else next(iter(titles))
    # A menu goes on showing the old title of a value that has not changed, so titles are values.
    by_title = {title: edge for edge, title in titles.items()}
    st.selectbox(
        "Edge",
        list(by_title),
        list(by_title).index(titles[chosen]),
        label_visibility="collapsed",
        **controls.bound(f"{key}-edge", titles[chosen], lambda t: work.look_at(by_title[t])),
    )
    with suppress(Halted):
        sections = [{"options": _options(work, chosen), "in_rows": True, "title": ""}]
        components.mount("options", {"sections": sections}, "options/options", key=f"{key}-options")
    if work.refusal:
        notice(work.refusal, "warning")
    return chosen


def _title(edge: ClassEdge, may_be_confounded: bool) -> str:
    return str(edge) + " (open)" * edge.is_open + " (maybe confounded)" * may_be_confounded


def _options(work: _Work, ends: Edge) -> list[dict[str, Any]]:
    """A way that would leave the class can be pressed too, and then says why."""
    before, edge = work.before_changing(ends), work.now.edge(*ends)
    options = []
    for way, objection in work.run("Checking", Settling.options, before, *ends).items():
        is_drawn = (edge.a, edge.b, edge.ends) == (way.a, way.b, way.ends)
        can_be_confounded = not objection and before.may_hide_a_cause(way)
        for choice in (way, replace(way, confounded=False))[: 1 + can_be_confounded]:
            is_as_now = not can_be_confounded or choice.confounded == (
                edge in work.now.maybe_confounded
            )
            options.append(
                {
                    "text": explain.choice_text(choice, can_be_confounded),
                    "stores": astuple(choice),
                    "chosen": is_drawn and is_as_now,
                    "detail": "✗ Why not?" if objection else "",
                }
            )
    return options


def _actions(work: _Work, key: str) -> None:
    now, edge = work.now, work.edge
    with st.container(horizontal=True, gap="xsmall"):
        if edge and now.now.open_edges and not now.edge(*edge).is_open:
            st.button("Next open edge", key=f"{key}-next", on_click=_next, args=(work,))
        if now.choices:
            st.button("Undo", key=f"{key}-undo", on_click=work.undo)
        if edge and any(_is_on(choice, edge) for choice in now.choices[:-1]):
            st.button("Reopen this edge", key=f"{key}-reopen", on_click=work.reopen, args=(edge,))
        if now.maybe_confounded or any(each.ends == "o->" for each in now.now.edges):
            st.button(
                "Rule out hidden causes",
                key=f"{key}-rule-out",
                on_click=work.choose,
                args=(None,),
                help="Assumes no hidden cause beyond those that the data demand. Each o→ becomes →,"
                " and no → is confounded.",
            )


def _next(work: _Work) -> None:
    work.edge, work.refusal = None, ""


def _sets(work: _Work, found: EquivalenceClass, key: str) -> EquivalenceClass:
    """Returns the class with the roles that are chosen here."""
    like, nodes = found.like, in_reading_order(found.graph.nodes)
    if len(like.treatments) < 2:
        with st.container(horizontal=True, gap="xsmall", wrap=False):
            x = _ask_role("Treatment", key, nodes, like.treatment)
            y = _ask_role("Outcome", key, [n for n in nodes if n != x], like.outcome)
        like = replace(like, treatments=(x,) if x else (), outcome=y)
    found = replace(found, like=like)
    if not (like.treatments and like.outcome):
        text.show("Choose both to see what to adjust for.", css="muted")
        return found
    asked = repr((work.digest, work.now.choices, like.treatments, like.outcome))
    with suppress(Halted):
        answer = background.run("Finding sets", asked, found.adjustment, slot="valid", private=True)
        if isinstance(answer, Obstacle):
            notice(explain.obstacle_sentence(answer))
        else:
            notice(explain.sets_sentence(answer))
    return found


def _ask_role(label: str, key: str, nodes: list[str], default: str | None) -> str | None:
    key = f"{key}-{label.lower()}"
    held = controls.private_choice(key, default if default in nodes else None, nodes)
    index = nodes.index(held) if held else None
    st.selectbox(label, nodes, index, **controls.bound_private(key, held))
    return held


def _finish(found: EquivalenceClass, key: str, name: str) -> None:
    if sentence := explain.confounding_sentence(found.settling):
        text.show(sentence, css="muted")
    with st.container(horizontal=True, gap="xsmall"):
        if not found.open_edges and st.button("Use as the model", key=f"{key}-use", type="primary"):
            _use(found, name)
        menu = st.popover("Save the class", key=f"{key}-save", on_change="rerun")
        if menu.open:
            with menu:
                for title, to in (("dagitty", "dagitty"), ("Tetrad", "tetrad")):
                    saved = write_class(found, to), f"class-{to}.txt"
                    st.download_button(
                        f"As {title} text", *saved, on_click="ignore", width="stretch"
                    )


def _use(found: EquivalenceClass, name: str) -> None:
    work, positions = workspace(), class_layout(found.settling.start, found.like.positions)
    is_shelved = work.snapshot.belongs_on_shelf
    model = replace(found.to_model(), positions=positions)
    work.load(Project(model), ShelfLabel(name=name, own=True))
    work.tell("The settled graph is now the model." + " The last one is on the Shelf." * is_shelved)
    st.rerun()


def _highlights(work: _Work, edge: Edge | None) -> Highlights:
    highlights = Highlights()
    if work.now.choices:
        followed = explain.followed(*work.stages[-2:])
        highlights.add_edges((edge_key(each.a, each.b) for each in followed), _FOLLOWED)
    if edge:
        highlights.add_edges([edge_key(*edge)], _CHOSEN)
    return highlights
