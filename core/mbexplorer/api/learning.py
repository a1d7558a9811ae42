"""Learning the class of a whole graph, from a table or from a model."""

import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from mbexplorer import limits, progress
from mbexplorer.api.class_files import save_class
from mbexplorer.api.classes import EquivalenceClass
from mbexplorer.api.column_plans import tested_dataset
from mbexplorer.api.models import load_model
from mbexplorer.api.sampling import sample_dataset
from mbexplorer.api.tables import TableOptions, TableSource
from mbexplorer.data.dataset import Dataset
from mbexplorer.discovery.differences import Difference, differences, is_cause, true_class
from mbexplorer.discovery.knowledge import knowledge_of
from mbexplorer.discovery.learners import learning_options, named_learner
from mbexplorer.discovery.running import Options, Tracer
from mbexplorer.discovery.select import possible_codes, resample
from mbexplorer.discovery.structure import GraphEntry
from mbexplorer.discovery.trace import GraphRecording, Reset
from mbexplorer.errors import InputError, LimitError
from mbexplorer.explain import learning as explain
from mbexplorer.explain.classes import decided_sentence
from mbexplorer.explain.select import codes_notes
from mbexplorer.graph.classes import SIGNS, GraphClass, Mark
from mbexplorer.graph.equivalence import class_of, has_hidden_causes
from mbexplorer.graph.mixed import Edge, Graph, pair
from mbexplorer.graph.orientation import Knowledge, Orientation
from mbexplorer.independence.catalog import TABLE_TEST, named_test
from mbexplorer.independence.diagnosis import GOOD_POWER
from mbexplorer.independence.flexible import LEAST_ROWS
from mbexplorer.independence.power import power
from mbexplorer.io.files import protecting_inputs
from mbexplorer.model.model import Model, check_seed
from mbexplorer.render.notebook import class_output

__all__ = [
    "DEFAULT_LEARNER",
    "Background",
    "LearnedEdge",
    "LearnedGraph",
    "learn",
    "learn_in",
]

# Real tables have hidden causes.
DEFAULT_LEARNER = "fci"
# Past this many questions to the oracle, the class is read from the graph, which gives the same.
_ORACLE_TESTS = 50_000
# The chance that any of a table's independent pairs is called plainly dependent.
_PLAIN_DEPENDENCE = 0.001


@dataclass(frozen=True)
class LearnedEdge:
    """`ends` is read from a to b. `stability` is the share of resamples that join the two, and
    `same_ends` the share that also give these ends."""

    a: str
    b: str
    ends: str
    stability: float | None = None
    same_ends: float | None = None

    def __str__(self) -> str:
        return f"{self.a} {SIGNS[self.ends]} {self.b}"


@dataclass(frozen=True)
class LearnedGraph:
    """The class of graphs that `mbexplorer.learn` found, and how. A notebook draws it.

    Attributes
    ----------
    algorithm, test : str
        "pc" or "fci", and the test's name, which is "oracle" if a model's graph answered.
    alpha : float or None
        A test said "independent" when its p-value was larger than this.
    tests : int
        How many tests were asked, not counting resamples.
    edges : tuple
        Each has `a`, `b` and `ends`, which is read from a to b: "-->", "---", "<->", "o->" or
        "o-o". With a bootstrap, `stability` is the share of resamples that join a and b, and
        `same_ends` the share that also give these ends.
    equivalence_class : EquivalenceClass
        The same edges, ready to be settled and made into a model.
    sentence : str
        How much of the graph the data left open.
    rows : int or None
        How many rows were used.
    notes : tuple of str
        What to doubt: duplicate columns, untested pairs, contradictions and limits.
    differences : tuple or None
        With a model and rows: the pairs on which the result differs from the model's class.
    df : str or None
        The rule for degrees of freedom, which only the G-test has.
    method : str
        A sentence that says how the class was found.

    Examples
    --------
    >>> import mbexplorer
    >>> found = mbexplorer.learn(mbexplorer.parse_model("A -> C <- B; C -> D"))
    >>> found
    <PAG: A o→ C, B o→ C, C → D>
    >>> found.equivalence_class.rule_out_hidden_causes().to_model().graph.directed
    (('A', 'C'), ('B', 'C'), ('C', 'D'))
    """

    algorithm: str
    test: str
    alpha: float | None
    tests: int
    edges: tuple[LearnedEdge, ...]
    equivalence_class: EquivalenceClass
    sentence: str
    rows: int | None = None
    notes: tuple[str, ...] = ()
    differences: tuple[Difference, ...] | None = None
    df: str | None = None

    @property
    def nodes(self) -> tuple[str, ...]:
        return self.equivalence_class.graph.nodes

    @property
    def method(self) -> str:
        return explain.how_found(self.algorithm, self.test, self.alpha, self.rows, self.tests)

    @property
    def weights(self) -> dict[Edge, float] | None:
        shares = {pair(e.a, e.b): e.stability for e in self.edges if e.stability is not None}
        return shares or None

    def __repr__(self) -> str:
        return repr(self.equivalence_class)

    def _repr_html_(self) -> str:
        found = self.equivalence_class
        facts = {"Result": " ".join([self.sentence, *self.notes]), "Method": self.method}
        return class_output(found.graph, partial(found.picture, None, self.weights), facts)


@dataclass(frozen=True)
class Background:
    """What is known beforehand, as `learn` takes it."""

    tiers: Iterable[str | Iterable[str]] = ()
    forbid: Iterable[Sequence[str]] = ()
    require: Iterable[Sequence[str]] = ()

    def about(self, names: Sequence[str]) -> Knowledge:
        return knowledge_of(names, self.tiers, self.forbid, self.require)


@protecting_inputs()
def learn(
    model: Model | str | pd.DataFrame | None = None,
    data: TableSource | None = None,
    *,
    rows: int | None = None,
    algorithm: str = DEFAULT_LEARNER,
    tiers: Iterable[str | Iterable[str]] = (),
    forbid: Iterable[Sequence[str]] = (),
    require: Iterable[Sequence[str]] = (),
    test: str = TABLE_TEST,
    alpha: float | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    save: str | PathLike[str] | None = None,
    **table_options: Any,
) -> LearnedGraph:
    """Learn a whole graph from a table, as far as data can decide it.

    Many graphs imply the same independencies, so the result is their class, in which some edges
    are open. It depends on neither the order nor the names of the columns. Each test uses the rows
    that are complete in its own columns.

    Parameters
    ----------
    model : Model or str, optional
        Alone, its graph answers each test, which gives its own class. With `data`, only its
        variables are read. A DataFrame in this place is taken as `data`.
    data : DataFrame or path, optional
        A row for each case.
    rows : int, optional
        Learn from this many rows, sampled from the model.
    algorithm : {"fci", "pc"}
        FCI allows for hidden causes, and gives a PAG. PC assumes none, and gives a CPDAG.
    tiers : list of lists of str
        Groups of variables, the earliest first. Nothing causes a variable of an earlier tier. A
        single tier comes before all other variables. With several, those in none are free.
    forbid, require : list of (cause, effect)
        Edges that cannot be there, and edges that must be.
    test : str
        "flexible", "g" or "linear", as for `select`.
    alpha : float, optional
        By default it is chosen from the table: the fewer pairs are dependent, the smaller it is.
    bootstrap : int
        Learn again on this many resamples, to give each edge's stability.
    seed : int
        The same seed gives the same rows and resamples.
    save : path, optional
        Write the class to this file, as `save_class` does.
    **table_options
        How `data` is read, as for `select`.

    Returns
    -------
    LearnedGraph

    Raises
    ------
    InputError
        If the tiers and edges contradict each other, or the rows are too few to test anything.

    Examples
    --------
    >>> import mbexplorer
    >>> table = mbexplorer.sample("asia", 5000)[["smoke", "lung", "bronc"]]
    >>> mbexplorer.learn(data=table)
    <PAG: bronc o–o smoke, lung o–o smoke>
    >>> mbexplorer.learn(data=table, algorithm="pc", tiers=[["smoke"], ["lung", "bronc"]])
    <CPDAG: smoke → bronc, smoke → lung>
    """
    if isinstance(model, pd.DataFrame) and data is None:
        model, data = None, model
    entry, needs_levels = named_learner(algorithm), named_test(test).needs_levels
    options, background = TableOptions(**table_options), Background(tiers, forbid, require)
    known = None if model is None else load_model(model)
    if data is not None and rows is not None:
        raise InputError("Give a table or a number of rows to sample, not both.")
    if data is not None:
        columns = known.graph.varying if known else None
        table = tested_dataset(data, options, columns, None, needs_levels)
    elif known is None:
        raise InputError("Learning needs a table, or a model.")
    elif rows is not None:
        limits.check_learned_size(len(known.graph.varying), rows)
        table = sample_dataset(known, rows, seed)
    elif bootstrap:
        raise InputError("A bootstrap needs rows: give a table, or a number of rows to sample.")
    else:
        table = None
    if table is not None:
        is_truth = rows is not None
        result = learn_in(
            table, algorithm, background, test, alpha, bootstrap, seed, known, is_truth
        )
        if known and not is_truth:
            result = _compared(result, known)
    elif known is not None:
        result = _by_oracle(known, entry, background)
    for note in result.notes:
        warnings.warn(note, stacklevel=2)
    if save is not None:
        save_class(result.equivalence_class, Path(save))
    return result


def learn_in(
    data: Dataset,
    algorithm: str = DEFAULT_LEARNER,
    background: Background | None = None,
    test: str = TABLE_TEST,
    alpha: float | None = None,
    bootstrap: int = 0,
    seed: int = 0,
    like: Model | None = None,
    is_truth: bool = False,
) -> LearnedGraph:
    """`learn` on a data set, without warnings. `like` lends its roles and positions, and
    `is_truth` if the rows were sampled from it."""
    entry, knowledge = named_learner(algorithm), (background or Background()).about(data.names)
    _check(data, bootstrap, seed)
    if like and is_truth and like.graph.selected:
        class_of(like.graph, entry.kind)  # It says why no class is given.
    options = learning_options(data, test, alpha)

    def run(tracer: Tracer, done: int) -> tuple[GraphClass, GraphRecording]:
        recording = tracer.learn(
            entry,
            knowledge=knowledge,
            report=lambda share: progress.report((done + share) / (bootstrap + 1)),
        )
        if recording.found is None:
            raise LimitError(
                f"This search is past the limit of {limits.TRACE_TESTS:,} tests. Leave out some"
                " columns, or give tiers."
            )
        return recording.found, recording

    tracer_for = partial(Tracer.of, None, options=options, for_numbers=named_test(TABLE_TEST))
    tracer = tracer_for(data)
    found, recording = run(tracer, 0)
    ready = EquivalenceClass.of(found, like)
    notes = (*_table_notes(tracer, data), *_search_notes(ready.graph, recording), *ready.notes)
    edges = _edges(ready.graph)
    if bootstrap:
        rng = np.random.default_rng(seed)
        tracers = (tracer_for(resample(data, rng)) for _ in range(bootstrap))
        again = [run(each, done)[0] for done, each in enumerate(tracers, 1)]
        edges = _with_stability(edges, again)
    shares = [edge.stability for edge in edges if edge.stability is not None]
    are_rows_few = power(1, data.rows, options.alpha) < GOOD_POWER
    fits = not _unexplained(ready.graph, recording)
    sentence = explain.open_sentence(ready.graph, shares, are_rows_few=are_rows_few, fits=fits)
    method = entry.name, options.test, options.alpha, len(recording.steps)
    df = options.df if named_test(test).df_rules else None
    result = LearnedGraph(*method, edges, ready, sentence, data.rows, notes, df=df)
    return _compared(result, like) if like and is_truth else result


def _check(data: Dataset, bootstrap: int, seed: int) -> None:
    if len(data.names) < 2:
        raise InputError("Learning a graph needs at least two columns.")
    limits.check_learned_size(len(data.names), data.rows)
    if not isinstance(bootstrap, int | np.integer) or bootstrap < 0:
        raise InputError("The number of resamples must be a whole number from 0 up.")
    limits.check_limit(bootstrap, limits.RESAMPLES, "resamples")
    check_seed(seed)
    # A resample holds about two thirds of the rows.
    if data.rows < (least := LEAST_ROWS * (2 if bootstrap else 1)):
        raise InputError(
            f"{'A bootstrap' if bootstrap else 'Learning a graph'} needs at least {least} rows, and"
            f" there are {data.rows}. On fewer, no test can show that an edge is absent."
        )


def _by_oracle(model: Model, entry: GraphEntry, background: Background) -> LearnedGraph:
    graph = model.graph
    knowledge = background.about(graph.varying)
    found, tests = class_of(graph, entry.kind, knowledge), 0
    notes: list[str] = []
    if len(graph.varying) <= limits.LEARNED_NODES:
        tracer = Tracer.of(graph, None, Options())
        recording = tracer.learn(entry, most=_ORACLE_TESTS, knowledge=knowledge, is_exhaustive=True)
        if recording.found is not None:
            found, tests = recording.found, len(recording.steps)
            notes += _search_notes(EquivalenceClass.of(found).graph, recording)
    if absent := sorted(edge for edge in knowledge.required if not found.edge(*edge)):
        raise InputError(f"{' → '.join(absent[0])} is required, but the model has no such edge.")
    if entry.kind == "cpdag" and has_hidden_causes(graph):
        notes.append(explain.HIDDEN_CAUSES)
    ready = EquivalenceClass.of(found, model)
    edges, sentence = _edges(ready.graph), decided_sentence(ready.graph)
    all_notes = (*notes, *ready.notes)
    return LearnedGraph(entry.name, "oracle", None, tests, edges, ready, sentence, None, all_notes)


def _compared(result: LearnedGraph, model: Model) -> LearnedGraph:
    found = result.equivalence_class.graph
    truth = true_class(model.graph, found.kind)
    return replace(result, differences=differences(found, truth, model.graph) if truth else None)


def _edges(found: GraphClass) -> tuple[LearnedEdge, ...]:
    return tuple(LearnedEdge(edge.a, edge.b, edge.ends) for edge in found.edges)


def _with_stability(
    edges: Iterable[LearnedEdge], resampled: Sequence[GraphClass]
) -> tuple[LearnedEdge, ...]:
    joined = Counter(pair(edge.a, edge.b) for found in resampled for edge in found.edges)
    same = Counter(edge for found in resampled for edge in _edges(found))
    count = len(resampled)
    return tuple(
        replace(e, stability=joined[pair(e.a, e.b)] / count, same_ends=same[e] / count)
        for e in edges
    )


def _table_notes(tracer: Tracer, data: Dataset) -> list[str]:
    if (test := tracer.data_test) is None:
        return []
    codes = codes_notes(possible_codes(data, test.name))
    return [*explain.redundancy_notes(test.redundancy()), *codes]


def _search_notes(found: GraphClass, recording: GraphRecording) -> list[str]:
    steps, joined = recording.steps, {pair(edge.a, edge.b) for edge in found.edges}
    skipped = [step for at in steps.faults() if (step := steps[at]).independent is None]
    untested = {pair(s.x, s.y) for s in skipped if not s.given} & joined
    undecided = {pair(s.x, s.y) for s in skipped} & joined - untested
    changes = [edit.what for edit in steps.edits]
    # What FCI oriented before it began anew no longer stands.
    start = max((i for i, what in enumerate(changes) if isinstance(what, Reset)), default=0)
    orientations = (what for what in changes[start:] if isinstance(what, Orientation))
    disputed = {pair(end.other, end.at) for step in orientations for end in step.refused}
    # An arrowhead at a cause of the other end contradicts the arrows that make it one.
    arrows = Graph.of(found.nodes, [(e.a, e.b) for e in found.edges if e.ends == "-->"])
    heads = (
        (a, b) for a in found.nodes for b, mark in found.marks[a].items() if mark is Mark.ARROW
    )
    disputed |= {pair(a, b) for a, b in heads if is_cause(arrows, b, a)}
    unsearched = recording.unsearched & joined
    unexplained = _unexplained(found, recording)
    return explain.search_notes(found, untested, undecided, unsearched, disputed, unexplained)


def _unexplained(found: GraphClass, recording: GraphRecording) -> list[Edge]:
    """The pairs that are plainly dependent, though no graph of the class lets them be.

    The most dependent come first. Each missed dependence can remove an edge or make a collider.
    """
    causes = {name: found.possible_ancestors([name]) for name in found.nodes}
    near = {name: each.union(*(found.marks[n] for n in each)) for name, each in causes.items()}
    # The tests of pairs alone are the first round.
    alone = list(takewhile(lambda step: not step.given, recording.steps))
    plain = ((s.p, s.x, s.y) for s in alone if s.independent is False and s.p is not None)
    apart = sorted((p, pair(x, y)) for p, x, y in plain if near[x].isdisjoint(causes[y]))
    return [ends for p, ends in apart if p * len(alone) < _PLAIN_DEPENDENCE]
