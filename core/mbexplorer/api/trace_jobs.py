"""The one way from a user's choices to a trace, for the page, the command and `trace`.

`prepare_trace` settles the defaults and gives a job, and `TraceJob.start` gives what runs it.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from time import perf_counter
from typing import Any

from mbexplorer import progress
from mbexplorer.api.column_plans import tested_dataset
from mbexplorer.api.tables import TableOptions, TableSource
from mbexplorer.data.dataset import Dataset
from mbexplorer.discovery.algorithms.algorithm import Algorithm
from mbexplorer.discovery.algorithms.catalog import (
    DEFAULT_ALGORITHM,
    ENTRIES,
    UserAlgorithm,
    resolve,
)
from mbexplorer.discovery.blame import Blame, assign_blame
from mbexplorer.discovery.edge_blame import EdgeBlame, blame_edges
from mbexplorer.discovery.learners import LEARNERS, learning_options
from mbexplorer.discovery.metrics import Summary, parting, summarize
from mbexplorer.discovery.recorder import Override
from mbexplorer.discovery.running import Options, Ranking, Replay, Tracer, TraceSetup
from mbexplorer.discovery.select import safe_algorithm, safe_options
from mbexplorer.discovery.structure import GraphEntry
from mbexplorer.discovery.timeline import Timeline
from mbexplorer.discovery.trace import AnyRecording, GraphRecording, Recording
from mbexplorer.errors import InputError
from mbexplorer.explain.provenance import simulation_note
from mbexplorer.explain.traces import classes_by_size
from mbexplorer.independence.catalog import (
    DEFAULT_TEST,
    TABLE_TEST,
    default_test,
    named_test,
    tests_for,
)
from mbexplorer.independence.complete_rows import make_test
from mbexplorer.independence.data_test import DataTest
from mbexplorer.independence.verdict import Step
from mbexplorer.model.model import Model, stored_key
from mbexplorer.model.sampling import sample
from mbexplorer.wording import in_reading_order

__all__ = [
    "AnyRecording",
    "Blame",
    "GraphRecording",
    "Override",
    "Recording",
    "Step",
    "Summary",
    "Timeline",
    "TraceChoices",
    "TraceJob",
    "TraceRunner",
    "TraceSetup",
    "blames",
    "edge_blames",
    "parting",
    "prepare_trace",
    "stored_key",
]


@dataclass(frozen=True)
class TraceChoices:
    """What the user has chosen for a trace. Whatever is None takes its default."""

    algorithm: str | None = None
    alpha: float | None = None
    test: str | None = None
    df: str | None = None
    skip: bool = True
    rank: Ranking | None = None
    order: tuple[str, ...] = ()

    def test_for(self, model: Model | None, has_table: bool) -> str:
        if self.test is not None:
            return self.test
        if not has_table:
            return default_test(model)
        # A rule for degrees of freedom asks for the test that has such rules.
        return TABLE_TEST if self.df is None else DEFAULT_TEST

    def settled(self, model: Model | None, table: Dataset | None) -> tuple[str, Options]:
        """The algorithm and its options.

        On the user's table a trace shows what `select` or `learn` does. On sampled rows, and with
        any other test than the one that those start from, the defaults are the papers'.
        """
        test = self.test_for(model, table is not None)
        algorithm, usual = DEFAULT_ALGORITHM, Options(test=test)
        if table is not None and test == TABLE_TEST:
            algorithm, usual = safe_algorithm(table, test), safe_options(table, test)
            if self.algorithm in LEARNERS:
                usual = learning_options(table, test, self.alpha)
        alpha = usual.alpha if self.alpha is None else self.alpha
        df = usual.df if self.df is None else self.df
        options = Options(alpha, df, self.skip, self.rank, self.order, test)
        return self.algorithm or algorithm, options


@dataclass(frozen=True)
class TraceJob:
    """A trace with every setting settled. With neither a table nor `rows`, the oracle answers.

    It holds no sampled rows, so it is cheap to keep and to send to a worker.
    """

    model: Model | None
    table: Dataset | None
    rows: int | None
    seed: int
    algorithm: str
    options: Options

    @property
    def note(self) -> str:
        """What to say beside the results, if the rows are drawn from made-up numbers."""
        return simulation_note(self.model) if self.model and self.rows is not None else ""

    def data(self, columns: Sequence[str] | None = None) -> Dataset | None:
        if self.table is not None:
            return self.table if columns is None else self.table.select(columns)
        if self.model is None or self.rows is None:
            return None
        return sample(self.model, self.rows, self.seed, columns=columns)

    def test_at(self, step: Step) -> DataTest | None:
        """The test on just this step's columns, which is all that its evidence needs."""
        if (data := self.data([step.x, step.y, *step.given])) is None:
            return None
        options = self.options
        return make_test(named_test(options.test), data, options.alpha, options.df, options.skip)

    def start(self, algorithm: str | UserAlgorithm | None = None) -> "TraceRunner":
        """Draws the rows. An algorithm that is not built in must be given here, as a function."""
        graph = None if self.model is None else self.model.graph
        tracer = Tracer.of(graph, self.data(), self.options)
        seed = None if self.rows is None else self.seed
        setup = TraceSetup.of(self.algorithm, tracer, self.options, seed)
        return TraceRunner(setup, tracer, resolve_any(algorithm or self.algorithm))


@dataclass(frozen=True)
class AllTargets:
    """The measures of runs on every target, without their tests.

    `runs` has what the caller kept of each. `by_size` counts the tests for each size of given set
    and each class's code. `left` is how many targets there was no time for.
    """

    runs: list[dict[str, Any]]
    summary: Summary
    by_size: Counter[tuple[int, int]]
    left: int


@dataclass(frozen=True)
class TraceRunner:
    """A job that has its rows. Runs on several targets share its test's answers."""

    setup: TraceSetup
    tracer: Tracer
    algorithm: Algorithm | GraphEntry

    @property
    def is_whole(self) -> bool:
        """Whether the algorithm learns the whole graph, and so has no target."""
        return isinstance(self.algorithm, GraphEntry)

    def run(self, target: str, overrides: Sequence[Override] = ()) -> Recording:
        if isinstance(self.algorithm, GraphEntry):
            raise InputError(
                f"{self.algorithm.title} learns the whole graph. Leave out the target."
            )
        return self.tracer.reviewed(self.tracer.run(self.algorithm, target, overrides))

    def learn(self, overrides: Sequence[Override] = ()) -> GraphRecording:
        if not isinstance(self.algorithm, GraphEntry):
            whole = " or ".join(LEARNERS)
            raise InputError(
                f"Name a target, or an algorithm that learns the whole graph: {whole}."
            )
        return self.tracer.reviewed_graph(self.tracer.learn(self.algorithm, overrides))

    def run_all(self, keep: Callable[[Recording], dict[str, Any]], seconds: float) -> AllTargets:
        """Each run is measured, passed to `keep` and dropped. None begins after `seconds`."""
        targets, deadline = in_reading_order(self.setup.order), perf_counter() + seconds
        runs: list[dict[str, Any]] = []
        by_size: Counter[tuple[int, int]] = Counter()

        def traces() -> Iterator[Recording]:
            for target in targets:
                if perf_counter() > deadline:
                    return
                progress.report(len(runs) / len(targets))
                trace = self.run(target)
                runs.append(vars(summarize([trace])) | keep(trace))
                by_size.update(classes_by_size(trace))
                yield trace

        summary = summarize(traces())
        return AllTargets(runs, summary, by_size, len(targets) - len(runs))

    def replay(self, overrides: Sequence[Override] = ()) -> Replay:
        """What the player needs to show evidence, and to prove which tests are to blame."""
        return Replay(self.tracer, self.algorithm, overrides)


def blames(run: Recording, model: Model, runner: TraceRunner | None) -> list[Blame]:
    """Why each variable was missed or wrongly kept. With no runner, there are only suspects."""
    return assign_blame(
        run, model.graph, partial(runner.replay().run, run.target) if runner else None
    )


def edge_blames(run: GraphRecording, model: Model, runner: TraceRunner) -> list[EdgeBlame]:
    """Why each edge is missing, extra or wrongly oriented."""
    return blame_edges(run, model.graph, runner.replay().learn)


def resolve_any(algorithm: str | UserAlgorithm) -> Algorithm | GraphEntry:
    """An algorithm of either kind: for one target's boundary, or for the whole graph."""
    if not isinstance(algorithm, str) or algorithm in ENTRIES:
        return resolve(algorithm)
    if algorithm not in LEARNERS:
        known = ", ".join([*ENTRIES, *LEARNERS])
        raise InputError(
            f"There is no algorithm named '{algorithm}'. The built-in ones are {known}."
        )
    return LEARNERS[algorithm]


def prepare_trace(
    model: Model | None,
    source: TableSource | Dataset | None,
    rows: int | None,
    seed: int,
    choices: TraceChoices,
    table: TableOptions | None = None,
    target: str | None = None,
) -> TraceJob:
    """`table` says how `source` is read, if it is not a data set yet."""
    test = named_test(choices.test_for(model, source is not None))
    data = None
    if source is not None:
        if rows is not None:
            raise InputError("Give data or a number of rows to sample, but not both.")
        measured = None if model is None else model.graph.varying
        data = tested_dataset(source, table, measured, target, test.needs_levels)
    elif rows is not None:
        if model is None:
            raise InputError("Rows can only be sampled from a model.")
        if test.name not in tests_for(model):
            raise InputError(
                f"The {test.title} needs variables with levels, and this model is linear. Use the"
                f" test '{default_test(model)}', or make the model categorical."
            )
    return TraceJob(model, data, rows, seed, *choices.settled(model, data))
