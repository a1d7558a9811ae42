"""The Test tab: whether the table bears out the independencies that the graph implies."""

import streamlit as st

from mbexplorer.api.implications import implied_in
from mbexplorer.api.methods import DEFAULT_ALPHA, TABLE_TEST, TESTS
from mbexplorer.explain.implications import conclusion
from mbexplorer_app import components
from mbexplorer_app.boundaries import cards, check
from mbexplorer_app.data import stage
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.tables import uploads
from mbexplorer_app.tables.shared import SharedTable
from mbexplorer_app.text import notice, show
from mbexplorer_app.widgets.settings import Choice, Settings


# Stored work has α under the page that the test used to be on, so the keys are given in full.
class GraphTestSettings(Settings, page=""):
    alpha = Choice[float]((DEFAULT_ALPHA, 0.01, 0.001, 0.1), key="boundaries.alpha")
    test = Choice[str]({name: t.title for name, t in TESTS.items()}, TABLE_TEST, key="data.test")


def render(table: SharedTable, bar: ModelBar) -> None:
    cards.receive_option(components.news("options"))
    model = table.model
    with stage.beside_graph(model, bar) as draw:
        untested = implied_in(model, None, DEFAULT_ALPHA, TABLE_TEST)
        if not untested.independencies:
            notice(untested.sentence)
            return
        coded = table.coded(dict.fromkeys(model.graph.varying, "covariate"))
        with st.container(horizontal=True):
            test = GraphTestSettings.test.select("Tested with", width=160)
            alpha = GraphTestSettings.alpha.select("α, for all the tests together", width=200)
        [data] = coded.datasets
        found = table.run("Testing", "test", (alpha, test), implied_in, model, data, alpha, test)
        listed = found.independencies
        draw(check.claim_highlights(model.graph, listed))
        holds = False if any(each.fails for each in listed) else None
        show(cards.check(holds, *conclusion(listed, alpha)))
        check.list_claims(found)
        if not table.is_sampled:
            table.show_summary(coded)
        uploads.show_notes(coded.notes if TESTS[test].needs_levels else coded.number_notes)
