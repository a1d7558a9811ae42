"""Two runs side by side. Run B is run A but for the settings that the user picks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.methods import (
    CALIBRATED,
    LEARNERS,
    TESTS,
    Options,
    tests_for,
    title_of,
)
from mbexplorer.api.trace_jobs import (
    GraphRecording,
    parting,
)
from mbexplorer.errors import InputError
from mbexplorer.explain.graph_traces import results_sentence
from mbexplorer.explain.traces import parting_sentence
from mbexplorer.model.model import MAX_SEED
from mbexplorer.render.picture import Picture
from mbexplorer.render.player import parting_position
from mbexplorer.wording import counted
from mbexplorer_app import components
from mbexplorer_app.state import cache
from mbexplorer_app.traces import player
from mbexplorer_app.traces.player import picture_at, unless_held
from mbexplorer_app.traces.run_controls import ask_algorithm, ask_alpha, ask_order, ask_rows
from mbexplorer_app.traces.runs import Run, RunSettings, Subject, run_of
from mbexplorer_app.traces.settings import (
    FACTORS,
    FEWEST_ROWS,
    MOST_ROWS,
    RANKINGS,
    OtherRunSettings,
    TraceSettings,
)


def show(first: Run, settings: RunSettings, row: DeltaGenerator) -> Callable[[], Picture]:
    subject = first.subject
    with row:
        other = _ask(subject, settings)
    second = run_of(subject, other, "run-other")
    runs, identity = [first, second], f"{first.id}-{second.id}"
    if "position" in (sent := components.news("comparison")):
        OtherRunSettings.position.store((sent["key"], sent["position"]))
    last = max(run.length for run in runs)
    key = first.key + second.key
    position = player.stored_position(OtherRunSettings.position.value, key, last, player.END)
    at = cache.remembered("traces-parting", identity, lambda: parting(first.trace, second.trace))
    sentence = parting_sentence(first.trace, second.trace, at, ("A", "B"))
    if isinstance(first.trace, GraphRecording) and isinstance(second.trace, GraphRecording):
        sentence += f" {results_sentence(first.trace, second.trace)}"
    data = unless_held("comparison", identity, runs) | {
        "key": key,
        "position": position,
        "parting": parting_position(first.trace.steps, second.trace.steps, at),
        "sentence": sentence,
        "titles": [f"A: {_title(first, second)}", f"B: {_title(second, first)}"],
        "pictures": [picture_at(run, last) for run in runs],
        "epoch": player.epoch_of(first) + player.epoch_of(second),
    }
    components.mount("comparison", data, "player/tracing", "player/player")
    return lambda: picture_at(first, position)


def _title(run: Run, other: Run) -> str:
    """The algorithm and its test, then whatever sets this run apart from the other."""
    mine, theirs = run.setup, other.setup
    parts = [title_of(mine.algorithm), counted(mine.rows, "row") if mine.rows else "oracle"]
    texts = {"order": f"order {', '.join(mine.order[:3])}, …"}
    if mine.rows and theirs.rows:
        texts |= {
            "test": TESTS[mine.test].title,
            "alpha": f"α = {mine.alpha:g}",
            "df": f"{mine.df} df",
            "skip": "skipping" if mine.skip else "no skipping",
            "rank": f"{mine.rank} ranking",
            "seed": f"seed {mine.seed}",
        }
    if not TESTS[mine.test].df_rules:
        texts.pop("df", None)
    parts += [text for name, text in texts.items() if getattr(mine, name) != getattr(theirs, name)]
    return " · ".join(parts + [counted(len(run.overrides), "override")] * bool(run.overrides))


def _ask(subject: Subject, first: RunSettings) -> RunSettings:
    barred = set() if subject.table is None else {"seed"}
    test = TESTS[first.options.test]
    skips = test.skip_rule and test.can_skip(first.options.df)
    barred |= {name for name, has in (("df", test.df_rules), ("skip", skips)) if not has}
    if not subject.has_truth:
        barred |= {"rank", "oracle"}
    if first.rows is None:
        barred = set(FACTORS) - {"algorithm", "rows", "order"}
    if first.algorithm in LEARNERS:
        barred |= {"rank", "order"}
    st.markdown("B differs in", width="content")
    factors = TraceSettings.differences.among(
        {name: title for name, title in FACTORS.items() if name not in barred}
    ).multiselect(
        "B differs in",
        placeholder="nothing",
        label_visibility="collapsed",
        width=330,
    )
    second = first
    for factor in factors:
        value = _ask_value(factor, subject, first)
        if factor in ("algorithm", "rows", "seed"):
            second = replace(second, **{factor: value})
        elif factor != "oracle":
            second = replace(second, options=replace(second.options, **{factor: value}))
    if subject.table is not None and not test.df_rules:
        second = replace(second, options=replace(second.options, df=CALIBRATED))
    if second.options.df not in TESTS[second.options.test].df_rules:
        second = replace(second, options=replace(second.options, df=Options.df))
    if "oracle" in factors:
        second = replace(second, rows=None, options=replace(second.options, rank=None))
    return second


def _ask_value(factor: str, subject: Subject, first: RunSettings) -> Any:
    """Each begins unlike run A's. A choice of two needs no control: B takes the other."""
    other, options = OtherRunSettings, first.options
    look: dict[str, Any] = {"label": f"Run B's {FACTORS[factor]}", "label_visibility": "collapsed"}
    match factor:
        case "algorithm":
            # A boundary and a whole graph do not compare.
            titles = {
                name: title_of(name)
                for name in other.algorithm.options
                if (name in LEARNERS) == (first.algorithm in LEARNERS)
            }
            unlike = next(name for name in titles if name != first.algorithm)
            return ask_algorithm(other.algorithm.among(titles, unlike), **look)
        case "test":
            suited = tests_for(subject.model if subject.table is None else None)
            tests = {name: test.title for name, test in suited.items() if name != options.test}
            if not tests:
                raise InputError(
                    "The other tests need variables with levels, and this model is linear. Let"
                    " run B differ in something else, or make the model categorical."
                )
            return other.test.among(tests).select(width=120, **look)
        case "rows" if subject.table is not None:
            most = subject.table.rows
            return ask_rows(
                other.rows.between(min(FEWEST_ROWS, most), most, (most + 1) // 2), **look
            )
        case "rows":
            usual = first.rows or 50
            more = 10 * usual if 10 * usual <= MOST_ROWS else usual // 10
            return ask_rows(other.rows.between(FEWEST_ROWS, MOST_ROWS, more), **look)
        case "alpha":
            return ask_alpha(other.alpha, width=90, **look)
        case "seed":
            return other.seed.between(0, MAX_SEED, first.seed ^ 1).input(width=90, **look)
        case "order":
            return ask_order(other.order, subject, width=270, **look)
        case "df":
            rules = [rule for rule in TESTS[options.test].df_rules if rule != options.df]
            if len(rules) > 1:
                return other.df.among(rules).select(width=118, **look)
            return rules[0] if rules else options.df
        case "rank":
            return next(ranking for ranking in RANKINGS if ranking != options.rank)
    return not options.skip
