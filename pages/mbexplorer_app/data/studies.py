"""Repeated studies of the model, which show an estimate's bias apart from its variance."""

from functools import partial

import streamlit as st

from mbexplorer.api.estimating import EstimateQuestion
from mbexplorer.api.repeating import repeated_studies
from mbexplorer.experiments.plots import CONFIG
from mbexplorer.explain.effects import describe_effect, why_no_numbers
from mbexplorer.explain.repeating import caption, way_name, way_sentence
from mbexplorer.render.estimate_picture import strategy_highlights
from mbexplorer.render.repeating import studies_figure, way_marks
from mbexplorer_app.data import stage
from mbexplorer_app.frame.navigation import type_scale
from mbexplorer_app.tables.shared import SharedTable
from mbexplorer_app.text import notice, show, tag


def render(table: SharedTable, draw: stage.Draw, question: EstimateQuestion) -> None:
    """The picture takes the place of the graph."""
    model, scale = table.model, type_scale()
    arguments = model, table.size, table.seed, question
    found = table.run("Repeating the study", "studies", question, repeated_studies, *arguments)
    measure = describe_effect(model.treatments, str(model.outcome), found.levels)
    figure = studies_figure(found, measure, scale)
    chart = partial(st.plotly_chart, figure, height=round(540 * scale), config=CONFIG)
    draw(strategy_highlights(found.ways[0].strategy), chart=chart)
    show(caption(found), css="muted")
    for way, (color, _) in zip(found.ways, way_marks(found), strict=True):
        title = way_name(way.strategy) + ", as the graph advises" * (not way.strategy.is_own)
        body = tag("h4", title), tag("div", way_sentence(found, way))
        show(tag("div", *body, css="card", style=f"--mark:{color}"))
    if found.truth is None:
        notice(" ".join(why_no_numbers(model, found.exact)), "warning")
