"""The Learn tab: the class of graphs that the table supports, ready to be settled."""

import streamlit as st

from mbexplorer.api.learning import DEFAULT_LEARNER, Background, LearnedGraph, learn_in
from mbexplorer.api.methods import LEARNERS, TABLE_TEST, TESTS
from mbexplorer.explain.learning import ASSUMPTIONS, comparison_sentence
from mbexplorer.graph.mixed import Edge
from mbexplorer.wording import counted, in_reading_order
from mbexplorer_app import text
from mbexplorer_app.data.select import RESAMPLES, open_trace
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.shared import SharedTable, TableSettings
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.traces import own_table, run_controls
from mbexplorer_app.traces.runs import Subject
from mbexplorer_app.widgets import controls, settling
from mbexplorer_app.widgets.settings import Choice, Settings

_HIDDEN_CAUSES = {"pag": "allow hidden causes", "cpdag": "no hidden causes"}
_ALPHAS = (0.001, 0.01, 0.05, 0.1)
# These name a table's columns, so they stay out of the settings.
_TIERS, _EDGES = "learn-tiers", "learn-edges"
_ROLES = {"forbid": "Forbidden", "require": "Required"}


class LearnSettings(Settings, page="data.learn"):
    algorithm = Choice[str](
        {
            name: f"{LEARNERS[name].title}: {_HIDDEN_CAUSES[LEARNERS[name].kind]}"
            for name in dict.fromkeys([DEFAULT_LEARNER, *LEARNERS])
        }
    )
    resamples = Choice[int]({n: counted(n, "resample") if n else "No resamples" for n in RESAMPLES})
    alpha = Choice[float]({0.0: "From the table"} | {alpha: str(alpha) for alpha in _ALPHAS})


def render(table: SharedTable, bar: ModelBar) -> None:
    coded = table.coded()
    [data] = coded.datasets
    row = st.container(horizontal=True, vertical_alignment="center")
    with row:
        algorithm = LearnSettings.algorithm.segments("Algorithm", label_visibility="collapsed")
        background = _ask_background(in_reading_order(data.names))
        resamples = LearnSettings.resamples.select(
            "Resamples, for each edge's stability", label_visibility="collapsed", width=160
        )
        with st.popover("Settings"):
            test = TABLE_TEST if table.is_sampled else run_controls.ask_table_test()
            alpha = LearnSettings.alpha.select("α", help="A smaller α keeps fewer edges.")
            if not table.is_sampled:
                TableSettings.seed.input(help="The same seed gives the same resamples.")

    def learned(count: int) -> LearnedGraph:
        title, slot = ("Resampling", "edge-stability") if count else ("Learning", "learned")
        inputs = algorithm, background, test, alpha or None, count, TableSettings.seed.value
        known = table.model, table.is_sampled
        return table.run(title, slot, inputs, learn_in, data, *inputs, *known)

    result = learned(resamples)
    # A trace takes no background knowledge, so it would be another run.
    if background == Background() and row.button("Open as a trace"):
        subject = Subject(table.model) if table.is_sampled else own_table.unchecked(table, coded)
        open_trace(table, subject, result)
    comparison = ""
    if result.differences is not None:
        comparison = comparison_sentence(result.differences, is_true=True)
    if result.notes:
        comparison += f" See {counted(len(result.notes), 'caution')} below the graph."
    show(tag("p", tag("b", result.sentence), " ", comparison))
    picture = settling.show(result.equivalence_class, "learned", result.weights)
    bar.picture = lambda: picture
    for note in result.notes:
        notice(note, "warning")
    show(f"{result.method} {ASSUMPTIONS[result.equivalence_class.kind]}", css="muted")
    if not table.is_sampled:
        table.show_summary(coded)
    if result.weights:
        _stability(result)
    uploads.show_notes(coded.notes if TESTS[test].needs_levels else coded.number_notes)


def _stability(result: LearnedGraph) -> None:
    with st.expander("Each edge's stability"):
        show("Each resample learns again from about two thirds of the rows.", css="muted")
        edges = sorted(result.edges, key=lambda edge: edge.stability or 0)
        rows = ([str(e), f"{e.stability:.0%}", f"{e.same_ends:.0%}"] for e in edges)
        show(text.table(["Edge", "Resamples that join the two", "With these ends"], rows))


def _ask_background(names: list[str]) -> Background:
    known = set(names)
    stated = controls.private_choice(_TIERS, list[list[str]]())
    tiers = [kept for tier in stated if (kept := [name for name in tier if name in known])]
    edges = {
        role: [
            e for e in controls.private_choice(f"{_EDGES}-{role}", list[Edge]()) if {*e} <= known
        ]
        for role in _ROLES
    }
    count = len(tiers) + sum(map(len, edges.values()))
    icon = ":material/check:" if count else None
    with st.popover("What you know", key="learn-known", icon=icon), st.container(width=520):
        _ask_tiers(names, tiers)
        _ask_edges(names, edges)
    return Background(tuple(map(tuple, tiers)), tuple(edges["forbid"]), tuple(edges["require"]))


def _ask_tiers(names: list[str], tiers: list[list[str]]) -> None:
    """There is always one empty tier to go on with."""
    show(
        "Put what came first, such as all that came before the treatment, in tier 1. Nothing causes"
        " a variable of an earlier tier. A single tier comes before all the rest. With several,"
        " variables in none are free.",
        css="muted",
    )
    for place, tier in enumerate([*tiers, []]):

        def change(chosen: list[str], place: int = place) -> None:
            controls.set_private_choice(_TIERS, [*tiers[:place], chosen, *tiers[place + 1 :]])

        free = [name for name in names if name in tier or not any(name in t for t in tiers)]
        if free:
            look = controls.bound(f"{_TIERS}-{place}", tier, change)
            st.multiselect(f"Tier {place + 1}", free, tier, **look)


def _ask_edges(names: list[str], edges: dict[str, list[Edge]]) -> None:
    show("To forbid or require an edge, choose its two ends.", css="muted")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        cause = _ask_end("Cause", names)
        effect = _ask_end("Effect", [name for name in names if name != cause])
        for role in _ROLES if cause and effect else ():
            st.button(role.title(), on_click=_state, args=(edges, role, (cause, effect)))
    for role, label in _ROLES.items():
        if listed := edges[role]:
            look = controls.bound_private(f"{_EDGES}-{role}", listed)
            st.multiselect(label, listed, listed, format_func=" → ".join, **look)


def _ask_end(label: str, names: list[str]) -> str | None:
    key = f"{_EDGES}-{label.lower()}"
    held: str | None = controls.private_choice(key, None, names)
    index = names.index(held) if held else None
    st.selectbox(label, names, index, width=160, **controls.bound_private(key, held))
    return held


def _state(edges: dict[str, list[Edge]], role: str, edge: Edge) -> None:
    """The last word on an edge replaces an earlier one."""
    for each, listed in edges.items():
        others = [other for other in listed if other != edge]
        controls.set_private_choice(f"{_EDGES}-{each}", others + [edge] * (each == role))
