"""The controls that choose a run on the Traces page."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import streamlit as st

from mbexplorer.api.methods import (
    DEFAULT_DF_RULE,
    ENTRIES,
    LEARNERS,
    TESTS,
    DataTest,
    Options,
    Ranking,
)
from mbexplorer.api.trace_jobs import TraceChoices
from mbexplorer_app.state import cache
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.tables import shared
from mbexplorer_app.traces.runs import RunSettings, Subject
from mbexplorer_app.traces.settings import ALPHAS, TraceSettings
from mbexplorer_app.widgets import controls
from mbexplorer_app.widgets.settings import Choice, Choices, Number


def ask(subject: Subject, *, with_target: bool = True) -> RunSettings:
    """Each control starts from the default that the command has."""
    table, settings = subject.table, TraceSettings
    start = as_selected(subject) or TraceChoices(
        test=settings.read().data_test.name if table is None else settings.table_test.value
    )
    usual, defaults = start.settled(subject.model, table)
    algorithm = ask_algorithm(settings.algorithm.among(settings.algorithm.options, usual))
    # The result of PC or FCI depends on no target, ranking or order.
    is_whole = algorithm in LEARNERS
    if is_whole:
        # Their α on a table takes a pass over its rows.
        settle = partial(replace(start, algorithm=algorithm).settled, subject.model, table)
        defaults = cache.remembered("traces-defaults", subject.key(start), settle)[1]
    target = None if is_whole else ask_target(subject, disabled=not with_target)
    unused = ask_test(f"{defaults.test}-test") == "oracle"
    if table is None:
        rows = ask_rows(settings.rows, disabled=unused)
    else:
        rows = table.rows
        ask_table_test()
    test = TESTS[defaults.test]
    df = _ask_df(test, defaults.df, disabled=unused)
    with st.popover("More"):
        alpha = ask_alpha(settings.alpha.between(*ALPHAS, defaults.alpha), disabled=unused)
        seed = TraceSettings.seed.input(disabled=unused) if subject.table is None else 0
        skip = not (test.skip_rule and test.can_skip(df)) or TraceSettings.skip.toggle(
            f"Skip a test when {test.skip_rule}", disabled=unused
        )
        rank: Ranking = "data"
        if subject.has_truth and not is_whole:
            rank = TraceSettings.rank.segments("Ranking", disabled=unused)
        order = () if is_whole else ask_order(TraceSettings.order, subject)
        if order:
            st.text(f"Order: {', '.join(order)}", width=360)
    if unused:
        return RunSettings(algorithm, target, None, 0, Options(order=order))
    options = Options(alpha, df, skip, rank, order, test.name)
    return RunSettings(algorithm, target, rows, seed, options)


def ask_algorithm(setting: Choice[str], label: str = "Algorithm", **look: Any) -> str:
    entries = (entry for name, entry in (ENTRIES | LEARNERS).items() if name in setting.options)
    meaning = "\n\n".join(f"*{entry.title}* {entry.summary}" for entry in entries)
    return setting.select(label, width=150, help=meaning, **look)


def as_selected(subject: Subject) -> TraceChoices | None:
    """The method that Select handed over, until the data, the algorithm or the test is changed.

    It supplies only defaults, so that its α does not stay behind for the runs that follow.
    """
    settings, stored = TraceSettings, workspace().settings
    key, method = settings.selected.value or (None, None)
    if method is None or key != subject.key() or settings.algorithm.key in stored:
        return None
    if subject.table is None:
        return None if settings.test.key in stored else method
    return method if settings.table_test.value == method.test else None


def ask_table_test() -> str:
    meaning = "The flexible test finds curves and interactions too, among numbers and levels."
    return TraceSettings.table_test.select("Tested with", width=140, help=meaning)


def ask_test(default: str | None = None) -> str:
    return TraceSettings.test.among(TraceSettings.test.options, default).select(
        "Test",
        width=120,
        help="A test answers from rows sampled from the model, or from a table of yours. The"
        " oracle reads m-separation from the graph.",
    )


def ask_rows(setting: Number[int], label: str = "Rows", **look: Any) -> int:
    return setting.input(label, step=500, width=90, **look)


def ask_alpha(setting: Number[float], label: str = "Significance level α", **look: Any) -> float:
    meaning = "A test says independent when p > α."
    return setting.input(label, step=0.01, help=meaning, **look)


def _ask_df(test: type[DataTest], default: str, disabled: bool) -> str:
    if not test.df_rules:
        return DEFAULT_DF_RULE
    rules = "; ".join(f"*{rule}* {meaning}" for rule, meaning in test.df_rules.items())
    meaning = f"Degrees of freedom: {rules}. The papers use the first two."
    setting = TraceSettings.df.among(list(test.df_rules), default)
    return setting.select("df rule", width=118, disabled=disabled, help=meaning)


def ask_order(
    setting: Choices[str], subject: Subject, label: str = "Variable order", **look: Any
) -> tuple[str, ...]:
    names = subject.model.graph.varying
    look["placeholder"] = "Visit first; the rest follow by name"
    first: Sequence[str]
    if subject.has_truth:
        first = setting.multiselect_names(label, **look)
    else:
        key = f"{setting.key}--table"
        first = [name for name in controls.private_choice(key, list[str]()) if name in names]
        options = controls.name_options(key, names)
        st.multiselect(label, options, first, **controls.bound_private(key, first), **look)
    return tuple(dict.fromkeys([*first, *names]))


def ask_target(subject: Subject, disabled: bool = False) -> str:
    names = subject.model.graph.varying
    look: dict[str, Any] = {"disabled": disabled}
    look["help"] = "The variable whose Markov boundary the algorithm looks for."
    if subject.has_truth:
        width = controls.menu_width(TraceSettings.target.value)
        return TraceSettings.target.select_name("Target", width=width, **look)
    target = subject.target or names[0]
    look |= controls.bound(f"{TraceSettings.target.key}--table", target, shared.choose_target)
    options = controls.name_options(look["key"], names)
    st.selectbox(
        "Target", options, options.index(target), width=controls.menu_width(target), **look
    )
    return target


def choose_target(subject: Subject, name: str) -> None:
    if subject.has_truth:
        TraceSettings.target.store(name)
    else:
        shared.choose_target(name)
        st.rerun()
