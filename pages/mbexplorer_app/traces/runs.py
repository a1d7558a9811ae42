"""Makes the runs that the page shows, and remembers them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import TypeVar

from mbexplorer.api.column_plans import Dataset
from mbexplorer.api.methods import (
    Options,
    is_own,
    loaded,
    traceable,
)
from mbexplorer.api.trace_jobs import (
    AnyRecording,
    Override,
    Timeline,
    TraceChoices,
    TraceJob,
    TraceRunner,
    TraceSetup,
    prepare_trace,
    stored_key,
)
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer_app.server import background

T = TypeVar("T")

_RUNNING = "Running the algorithm"


@dataclass(frozen=True)
class RunSettings:
    """With `rows` None the oracle answers. Of a user's table, the first `rows` are used.

    An algorithm that learns the whole graph has no `target`.

    Its repr is part of the key under which a link holds its overrides, so its names must stay.
    """

    algorithm: str
    target: str | None
    rows: int | None = None
    seed: int = 0
    options: Options = field(default_factory=Options)


@dataclass(frozen=True)
class Subject:
    """What is traced. Unless `has_truth`, the model is only the variables, to be drawn.

    A `token` stands for something that the user uploaded, which no shared cache may hold. `target`
    is the column that has that role in the plan of their table.
    """

    model: Model
    has_truth: bool = True
    table: Dataset | None = None
    token: str | None = None
    target: str | None = None

    @property
    def graph(self) -> Graph | None:
        return self.model.graph if self.has_truth else None

    def key(self, *settings: object) -> str:
        return stored_key(self.model, self.token, *settings)

    def remembered(
        self,
        title: str,
        slot: str,
        key: str,
        function: Callable[..., T],
        *arguments: object,
        foreign: bool = False,
    ) -> T:
        """`function(*arguments)`, run as a job that can be canceled."""
        # A partly fitted model has the key of its illustration, but gives no rows.
        key += " fitted" * self.model.is_fitted
        private = self.token is not None
        return background.run(
            title,
            key,
            function,
            *arguments,
            slot=f"traces-{slot}",
            private=private,
            foreign=foreign,
        )


@dataclass(frozen=True)
class RunRequest:
    """All that it takes to make a run again, here or in a worker. It holds no sampled rows."""

    subject: Subject
    settings: RunSettings
    reference: str

    @classmethod
    def of(cls, subject: Subject, settings: RunSettings) -> "RunRequest":
        return cls(subject, settings, traceable()[settings.algorithm])

    @property
    def job(self) -> TraceJob:
        subject, settings = self.subject, self.settings
        table, rows = None, settings.rows
        if subject.table is not None and rows is not None:
            table, rows = subject.table.head(rows), None
        choices = TraceChoices(settings.algorithm, **vars(settings.options))
        model = subject.model if subject.has_truth else None
        return prepare_trace(model, table, rows, settings.seed, choices)

    def start(self) -> TraceRunner:
        return self.job.start(loaded(self.reference))

    def compute(
        self, title: str, slot: str, key: str, function: Callable[..., T], *arguments: object
    ) -> T:
        """Remembers `function(self, *arguments)`, which may run the algorithm."""
        foreign = is_own(self.reference)
        return self.subject.remembered(
            title, slot, key, function, self, *arguments, foreign=foreign
        )


@dataclass(frozen=True)
class Run:
    """A trace, with what it takes to look into it. A saved one has no `request`.

    `key` leaves out the overrides, and `original` is the run without them.
    """

    key: str
    subject: Subject
    setup: TraceSetup
    trace: AnyRecording
    request: RunRequest | None = None
    overrides: tuple[Override, ...] = ()
    original: AnyRecording | None = None

    @property
    def id(self) -> str:
        return f"{self.key}{hash(self.overrides):x}"

    @property
    def length(self) -> int:
        """The number of steps, which is the position of the result."""
        return len(Timeline(self.trace.steps))

    @property
    def has_data(self) -> bool:
        return self.request is not None and self.setup.rows is not None

    @property
    def can_override(self) -> bool:
        return self.has_data and self.subject.has_truth

    def overriding(self, overrides: tuple[Override, ...]) -> "Run":
        if not (overrides and self.request and self.can_override):
            return self
        changed = replace(self, overrides=overrides, original=self.trace)
        _, trace = self.request.compute(_RUNNING, "what-if", changed.id, _trace, overrides)
        return replace(changed, trace=trace)


def run_of(subject: Subject, settings: RunSettings, slot: str = "run") -> Run:
    key, request = subject.key(settings), RunRequest.of(subject, settings)
    setup, trace = request.compute(_RUNNING, slot, key, _trace, ())
    return Run(key, subject, setup, trace, request)


def _trace(request: RunRequest, overrides: Sequence[Override]) -> tuple[TraceSetup, AnyRecording]:
    runner, target = request.start(), request.settings.target
    return runner.setup, runner.learn(overrides) if target is None else runner.run(
        target, overrides
    )
