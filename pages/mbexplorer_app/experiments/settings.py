"""The settings of the Experiments page."""

from mbexplorer.api.experiments import DEFAULT_SEEDS, default_rank
from mbexplorer.api.methods import DEFAULT_DF_RULE, TESTS, Options, algorithms
from mbexplorer.catalog.examples import all_descriptions
from mbexplorer.experiments import league
from mbexplorer.experiments.explain import TEST_TITLES, algorithm_title
from mbexplorer.experiments.results import MEASURES
from mbexplorer.experiments.sweeps import ORACLE, PAPER_ALGORITHMS, TABLE_SIZES
from mbexplorer_app.widgets.settings import Choice, Choices, Number, Settings, Switch

OWN_MODEL = "your model"
_EXPERIMENTS = {
    "table1": "Table 1: IAMB and IPC-MB with the oracle",
    **{
        name: f"Table {name[-1]}: IAMB and IPC-MB on {rows:,} rows"
        for name, rows in TABLE_SIZES.items()
        if rows != ORACLE
    },
    "figure3": "Figure 3: FindIMB's error, 10 variables",
    "figure4": "Figure 4: FindIMB's AUC, 40 variables",
    "figure5": "Figure 5: FindIMB as m-bias grows",
    "league": "League table: algorithms and tests",
    "sweep": "A sweep of your own",
}
_SIZES = (100, 200, 500, 800, 1000, 2000, 4000, 8000, 10_000, 20_000, 50_000, 100_000, ORACLE)
_MOST_SEEDS = 500
_LEAGUE_TESTS = {name: TEST_TITLES.get(name) or TESTS[name].title for name in league.LEAGUE_TESTS}


def _algorithms(_: Settings) -> dict[str, str]:
    return {name: algorithm_title(name) for name in algorithms().values()}


def _models(_: Settings) -> list[str]:
    return [OWN_MODEL, *all_descriptions()]


class ExperimentSettings(Settings, page="experiments"):
    name = Choice[str](_EXPERIMENTS, "table2")
    measure = Choice[str](MEASURES)

    table_seeds = Number(1, _MOST_SEEDS, DEFAULT_SEEDS["table2"])
    table_graph = Switch(default_rank("table2") == "graph")
    table_skip = Switch(Options.skip)

    figure3_seeds = Number(1, _MOST_SEEDS, DEFAULT_SEEDS["figure3"])
    figure4_seeds = Number(1, _MOST_SEEDS, DEFAULT_SEEDS["figure4"])
    figure5_seeds = Number(1, _MOST_SEEDS, DEFAULT_SEEDS["figure5"])
    estimators = Choices[str]()

    sweep_seeds = Number(1, _MOST_SEEDS, DEFAULT_SEEDS["sweep"])
    sweep_graph = Switch(default_rank("sweep") == "graph")
    sweep_skip = Switch(Options.skip)
    sweep_test = Choice[str]({name: test.title for name, test in TESTS.items()})
    sweep_df = Choice[str](lambda s: list(TESTS[s.sweep_test].df_rules) or [DEFAULT_DF_RULE])
    models = Choices[str](_models, ["asia", "child"])
    algorithms = Choices[str](_algorithms, PAPER_ALGORITHMS)
    sizes = Choices[int](_SIZES, [200, 1000, 4000, ORACLE])

    league_seeds = Number(1, _MOST_SEEDS, DEFAULT_SEEDS["league"])
    league_models = Choices[str](_models, league.DEFAULT_MODELS)
    league_algorithms = Choices[str](_algorithms, league.DEFAULT_ALGORITHMS)
    league_tests = Choices[str](_LEAGUE_TESTS, league.DEFAULT_TESTS)
    league_sizes = Choices[int](_SIZES[:-1], league.DEFAULT_SIZES)
    league_cell = Choice[str]()
