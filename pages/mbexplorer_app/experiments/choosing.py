"""The controls that choose an experiment, and what "your model" stands for in a sweep."""

from contextlib import suppress
from functools import partial

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.experiments import set_up
from mbexplorer.api.links import pack, unpack
from mbexplorer.api.methods import DEFAULT_DF_RULE, DEFAULT_TEST, TESTS, Ranking, tests_for
from mbexplorer.api.projects import Project, write
from mbexplorer.catalog.examples import load_example
from mbexplorer.errors import InputError
from mbexplorer.experiments.explain import model_title, size_title
from mbexplorer.experiments.jobs import Experiment
from mbexplorer.experiments.league import League
from mbexplorer.experiments.results import Results
from mbexplorer.experiments.simulations import addable_estimators
from mbexplorer.experiments.sweeps import TABLE_SIZES
from mbexplorer.model.model import Model
from mbexplorer_app.experiments.settings import OWN_MODEL, ExperimentSettings
from mbexplorer_app.state import cache
from mbexplorer_app.state.browser_storage import kept, tab_memory
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.widgets.settings import Number, Switch

_OWN_FILE = "your-model.json"
_FILES = {OWN_MODEL: _OWN_FILE}
_SET_ASIDE = "model-for-sweeps"
_FIGURE_SEEDS = {
    "figure3": ExperimentSettings.figure3_seeds,
    "figure4": ExperimentSettings.figure4_seeds,
    "figure5": ExperimentSettings.figure5_seeds,
}


def ask(row: DeltaGenerator) -> Experiment:
    with row:
        name = ExperimentSettings.name.select(
            "Experiment",
            width=350,
            help="The tables are from *Analyzing Markov Boundary Discovery Algorithms in Ideal"
            " Conditions Using the d-Separation Criterion*, and the figures from *Causal Markov"
            " Boundaries*.",
        )
        if name == "table1":
            return set_up(name)
        if name == "league":
            return _league(_seeds(ExperimentSettings.league_seeds))
        if name in _FIGURE_SEEDS:
            return set_up(name, _seeds(_FIGURE_SEEDS[name]), estimators=_added_estimators(name))
        if name in TABLE_SIZES:
            seeds = _seeds(ExperimentSettings.table_seeds)
            rank, skip = _options(ExperimentSettings.table_graph, ExperimentSettings.table_skip)
            return set_up(name, seeds, rank=rank, skip=skip)
        seeds = _seeds(ExperimentSettings.sweep_seeds)
        rank, skip = _options(ExperimentSettings.sweep_graph, ExperimentSettings.sweep_skip)
    return _sweep(seeds, rank, skip)


def _seeds(setting: Number[int]) -> int:
    meaning = "Each seed draws new rows, and for Figures 3 and 4 a new graph."
    return setting.input("Seeds", width=130, help=meaning)


def _added_estimators(figure: str) -> tuple[str, ...]:
    if not (titles := addable_estimators(figure)):
        return ()
    return ExperimentSettings.estimators.among(titles).multiselect(
        "Also compare", placeholder="Only the paper's methods", width=280
    )


def _options(graph: Switch, skip: Switch) -> tuple[Ranking, bool]:
    with st.container(width="content", gap=None, key="graph-options"):
        by_graph = graph.toggle(
            "IAMB ranks by the true graph",
            help="The paper's code does so even on data, which flatters IAMB.",
        )
        skips = skip.toggle(
            f"Skip a test when {TESTS[DEFAULT_TEST].skip_rule}",
            help="Each skipped test makes IPC-MB discard a candidate, which ruins it on MILDEW.",
        )
    return "graph" if by_graph else "data", skips


def _sweep(seeds: int, rank: Ranking, skip: bool) -> Experiment:
    with st.container(horizontal=True):
        names = ExperimentSettings.models.multiselect(
            "Models",
            format_func=model_title,
            help="*Your model* is the one on the other pages. Opening a run does not change it.",
        )
        algorithms = ExperimentSettings.algorithms.multiselect("Algorithms")
        sizes = ExperimentSettings.sizes.multiselect("Rows", format_func=size_title)
        models = _models(names)
        suited = {name for model in models.values() or [None] for name in tests_for(model)}
        tests = ExperimentSettings.sweep_test.among(
            {n: TESTS[n].title for n in TESTS if n in suited}
        )
        test, df = tests.select("Test", width=150), DEFAULT_DF_RULE
        if TESTS[test].df_rules:
            df = ExperimentSettings.sweep_df.select("df rule", width=140)
    return set_up(
        "sweep",
        seeds,
        models=models,
        files=_FILES,
        algorithms=algorithms,
        sizes=sizes,
        tests=[test],
        df=df,
        skip=skip,
        rank=rank,
    )


def _league(seeds: int) -> Experiment:
    with st.popover("Who plays"), st.container(width=560):
        algorithms = ExperimentSettings.league_algorithms.multiselect("Algorithms")
        tests = ExperimentSettings.league_tests.multiselect("Tests")
        names = ExperimentSettings.league_models.multiselect("Models", format_func=model_title)
        sizes = ExperimentSettings.league_sizes.multiselect("Rows", format_func=size_title)
    models = _models(names)
    return set_up(
        "league",
        seeds,
        models=models,
        files=_FILES,
        algorithms=algorithms,
        sizes=sizes,
        tests=tests,
    )


def ask_league_part(league: League, results: Results) -> Results:
    """The runs that the sentence, the table and the plot all rank by."""
    parts: dict[str, dict[str, list[object]]] = {"All models and sizes": {}}
    sizes = {f"{size_title(rows)} rows": rows for rows in sorted(league.sizes)}
    parts |= {f"All models, {size}": {"rows": [rows]} for size, rows in sizes.items()}
    for model in league.models:
        title = model_title(model)
        parts[f"{title}, all sizes"] = {"model": [model]}
        parts |= {f"{title}, {size}": {"model": [model], "rows": [n]} for size, n in sizes.items()}
    setting = ExperimentSettings.league_cell.among(list(parts))
    return results.only(**parts[setting.select("Rank by", label_visibility="collapsed", width=240)])


def _models(names: tuple[str, ...]) -> dict[str, Model]:
    return {name: own_model()[1] if name == OWN_MODEL else load_example(name) for name in names}


def own_model() -> tuple[str, Model]:
    """Its name, and the model."""
    label, project = _own()
    return str(label.name), project.model


def _own() -> tuple[ShelfLabel, Project]:
    work = workspace()
    match kept(_SET_ASIDE):
        case {"for": work.current.label.line, "label": dict(fields), "project": str(packed)} if (
            work.is_unedited_example
        ):
            with suppress(InputError, TypeError):
                project = cache.remembered(_SET_ASIDE, packed, partial(unpack, packed))
                return ShelfLabel(**fields), project
    now = work.current
    label = ShelfLabel(now.label.line, work.snapshot.name, now.label.own)
    return label, Project(now.model, {"example": now.example})


def bring_in(model: str) -> None:
    """Makes the model of a sweep's row the one that the other pages show."""
    work, (label, project) = workspace(), _own()
    if model != OWN_MODEL:
        work.load_example(model, ShelfLabel(visit=True))
        aside = {"for": work.current.label.line, "label": vars(label), "project": pack(project)}
        tab_memory().keep(_SET_ASIDE, aside)
    elif label.line != work.current.label.line:
        work.load(project, label)


def own_model_download() -> None:
    text = partial(write, _own()[1])
    meaning = "The command reads your model from this file. Run it in the folder that holds it."
    st.download_button(
        _OWN_FILE, text, _OWN_FILE, on_click="ignore", icon=":material/download:", help=meaning
    )
