"""What FindIMB is given: two tables with their roles, and its priors."""

from collections.abc import Collection
from dataclasses import dataclass, replace

from mbexplorer.data.column_plan import Role
from mbexplorer.data.dataset import Dataset
from mbexplorer.errors import InputError
from mbexplorer.graph.boundaries import Members

DIRICHLET_RANGE = (0.01, 1000.0)


@dataclass(frozen=True)
class Design:
    """With one table, its trial rows are those whose `trial_column` holds `trial_level`.

    `kept` are the covariates that the user has vouched for as measured before the treatment.
    The outcome `is_censored` if the tables hold a follow-up time for it.
    """

    treatment: str
    outcome: str
    trial_column: str | None = None
    trial_level: str | None = None
    omb: tuple[str, ...] | None = None
    kept: frozenset[str] = frozenset()
    is_censored: bool = False

    def __post_init__(self) -> None:
        if self.treatment == self.outcome:
            raise InputError(f"'{self.outcome}' cannot be both the treatment and the outcome.")
        if self.trial_column in (self.treatment, self.outcome, *(self.omb or ())):
            raise InputError(
                f"'{self.trial_column}' is the trial indicator, and has no other role."
            )

    @property
    def roles(self) -> dict[str, Role]:
        roles: dict[str, Role] = {self.treatment: "treatment", self.outcome: "outcome"}
        if self.trial_column is not None:
            roles[self.trial_column] = "indicator"
        return roles


@dataclass(frozen=True)
class Study:
    """Two tables with the same columns and levels. All other columns are covariates."""

    observational: Dataset
    experimental: Dataset
    treatment: str
    outcome: str

    def __post_init__(self) -> None:
        if self.treatment == self.outcome:
            raise InputError(f"'{self.outcome}' cannot be both the treatment and the outcome.")
        self.observational.select([self.treatment, self.outcome])

    @property
    def covariates(self) -> Members:
        return tuple(sorted(set(self.observational.names) - {self.treatment, self.outcome}))

    @property
    def arms(self) -> tuple[str, ...]:
        return self.observational.levels[self.treatment]

    @property
    def outcomes(self) -> tuple[str, ...]:
        return self.observational.levels[self.outcome]

    @property
    def has_numeric_outcome(self) -> bool:
        """Its `outcomes` are then only its bins."""
        return self.outcome in self.experimental.numbers

    def as_levels(self, names: Collection[str]) -> "Study":
        """The same rows, in which these columns have their levels and no numbers."""
        observed, trial = (
            replace(table, numbers={n: c for n, c in table.numbers.items() if n not in names})
            for table in (self.observational, self.experimental)
        )
        return replace(self, observational=observed, experimental=trial)

    def head(self, observed: int, trial: int) -> "Study":
        return replace(
            self,
            observational=self.observational.head(observed),
            experimental=self.experimental.head(trial),
        )


@dataclass(frozen=True)
class Priors:
    """The defaults are Paper 1's.

    `dirichlet` is every α_jk. `causal` weighs a set's causal hypothesis, and 1 − `causal` each
    one that is not. With `average`, every set may be the OMB (Eq. 6), not just one (Eq. 7).
    """

    dirichlet: float = 1.0
    causal: float = 0.5
    average: bool = False

    def __post_init__(self) -> None:
        low, high = DIRICHLET_RANGE
        if not low <= self.dirichlet <= high:
            raise InputError(f"The Dirichlet prior must be from {low:g} to {high:,g}.")
        if not 0 < self.causal < 1:
            raise InputError("The prior on 'causal' must be above 0 and below 1.")


PAPER_PRIORS = Priors()
