"""The settings of the Traces page."""

from typing import Any

from mbexplorer.api.methods import (
    DEFAULT_ALGORITHM,
    DEFAULT_ALPHA,
    DEFAULT_DF_RULE,
    TABLE_TEST,
    TESTS,
    DataTest,
    Ranking,
    default_test,
    tests_for,
    title_of,
    traceable,
)
from mbexplorer.api.trace_jobs import Override, TraceChoices
from mbexplorer.graph.mixed import pair
from mbexplorer.model.model import MAX_SEED
from mbexplorer_app.widgets.settings import Choice, Choices, Number, Parsed, Seed, Settings, Switch

VIEWS = {
    "trace": "One run",
    "compare": "Compare",
    "all": "All targets",
    "check": "Check",
}
RANKINGS: dict[Ranking, str] = {"data": "By the data", "graph": "By the true graph"}
FEWEST_ROWS, MOST_ROWS = 10, 200_000
ALPHAS = 0.0001, 0.9999
# The Test menu: each test on sampled rows, the oracle, or a test on the user's table.
_SAMPLED = {f"{name}-test": test for name, test in TESTS.items()}
_OTHER_ANSWERERS = {"oracle": "Oracle", "table": "Your table"}
# What run B of a comparison may differ in.
FACTORS = {
    "algorithm": "algorithm",
    **({"test": "test"} if len(TESTS) > 1 else {}),
    "rows": "rows",
    "alpha": "α",
    "df": "df rule",
    "skip": "skip rule",
    "rank": "ranking",
    "order": "variable order",
    "seed": "seed",
    "oracle": "using the oracle",
}


def _titles(_: Settings) -> dict[str, str]:
    return {name: title_of(name) for name in traceable()}


def _answerers(record: Settings) -> dict[str, str]:
    suited = {f"{name}-test": test.title for name, test in tests_for(record.model).items()}
    return suited | _OTHER_ANSWERERS


def _place(stored: Any) -> tuple[str, int] | None:
    """The key of a run, and the position in it."""
    match stored:
        case [str(key), int(position)]:
            return key, position
    return None


def _selected(stored: Any) -> tuple[str, TraceChoices] | None:
    """The key of what Select ran on, and the method that it used."""
    match stored:
        case [str(key), str(algorithm), float(alpha), str(test), str() | None as df]:
            return (key, TraceChoices(algorithm, alpha, test, df)) if test in TESTS else None
    return None


def _overrides(stored: Any) -> tuple[str, tuple[Override, ...]] | None:
    """The key of a run, and the overrides made in it."""
    match stored:
        case [str(key), list(entries)]:
            return key, tuple(dict.fromkeys(filter(None, map(_override, entries))))
    return None


def _override(entry: object) -> Override | None:
    match entry:
        case [str(x), str(y), None] if x:
            return Override(*pair(x, y))
        case [str(x), str(y), list(given)] if all(type(name) is str for name in given):
            return Override(*pair(x, y), tuple(sorted(given)))
    return None


class TraceSettings(Settings, page="traces"):
    view = Choice[str](VIEWS)
    algorithm = Choice[str](_titles, DEFAULT_ALGORITHM)
    target = Choice[str](lambda s: s.model.graph.varying, lambda s: s.model.outcome)
    test = Choice[str](_answerers)
    table_test = Choice[str]({name: test.title for name, test in TESTS.items()}, TABLE_TEST)
    rows = Number(FEWEST_ROWS, MOST_ROWS, 500)
    # A new visitor's workspace holds one that gives a wrong test. Work that lacks it has seed 0.
    opening_seed = Number(0, MAX_SEED, 0)
    seed = Seed(lambda s: s.opening_seed)
    alpha = Number(*ALPHAS, DEFAULT_ALPHA)
    df = Choice[str](lambda s: list(s.data_test.df_rules) or [DEFAULT_DF_RULE])
    skip = Switch(True)
    rank = Choice[Ranking](RANKINGS)
    order = Choices[str](lambda s: s.model.graph.varying)

    position = Parsed(_place)
    overrides = Parsed(_overrides)

    selected = Parsed(_selected)

    latents = Choice[bool]({False: "DAGs", True: "With latents"})
    check_seed = Number(0, MAX_SEED, 0)

    differences = Choices[str](FACTORS, ["algorithm"])

    @property
    def data_test(self) -> type[DataTest]:
        """The test that answers, or that would if the oracle did not."""
        name = self.table_test if self.test == "table" else default_test(self.model)
        return _SAMPLED.get(self.test, TESTS[name])


class OtherRunSettings(Settings, page="traces.other"):
    """Run B of a comparison. The page gives each a default that differs from run A's value."""

    algorithm = Choice[str](_titles)
    test = Choice[str]()
    rows = Number(FEWEST_ROWS, MOST_ROWS, 500)
    seed = Number(0, MAX_SEED, 0)
    alpha = Number(
        *ALPHAS, lambda s: 0.05 if TraceSettings(s.model, s.stored).alpha == 0.01 else 0.01
    )
    df = Choice[str]()
    order = Choices[str](lambda s: s.model.graph.varying)
    position = Parsed(_place)


class EmbeddedSettings(Settings, page="player"):
    """A player inside a lesson keeps its place apart from the Traces page's."""

    position = Parsed(_place)
    overrides = Parsed(_overrides)
