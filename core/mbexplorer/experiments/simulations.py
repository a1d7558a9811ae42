"""FindIMB against the other methods on simulated studies (Paper 1, Figures 3 to 5)."""

from dataclasses import dataclass, field, replace
from math import isnan

import numpy as np

from mbexplorer.catalog.examples import load_example
from mbexplorer.catalog.m_bias import with_alpha
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS, estimator_named
from mbexplorer.estimation.findimb.estimators.one_set import OneSet
from mbexplorer.estimation.findimb.simulation import holdout, simulate
from mbexplorer.estimation.findimb.study import PAPER_PRIORS
from mbexplorer.experiments.jobs import Row, check_seeds
from mbexplorer.graph.boundaries import Boundaries
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer.model.tables import Table

DEFAULT_SEEDS = dict.fromkeys(("figure3", "figure4", "figure5"), 50)
OBSERVED_ROWS = 10_000
TRIAL_ROWS = (100, 200, 1000)
ALPHAS = tuple(round(0.5 + 0.05 * step, 2) for step in range(11))
# The paper's own comparisons. Any other estimator joins a figure only when it is asked for.
_PAPER_ESTIMATORS = {
    "figure3": ("findimb", "trial", "observational", "fcit-imb"),
    "figure4": ("findimb", "trial", "observational"),
    "figure5": ("findimb", "trial", "observational"),
}


@dataclass(frozen=True)
class Recipe:
    """Random models as the authors' scripts draw them, which is not as the paper's text has it."""

    measured: int
    latent: int
    most_parents: int

    def model(self, seed: int) -> Model:
        """Every variable is binary, and every distribution is equally likely for a table's row."""
        rng = np.random.default_rng(seed)
        covariates = [f"V{number}" for number in range(1, self.measured - 1)]
        latents = [f"U{number}" for number in range(1, self.latent + 1)]
        order = [*map(str, rng.permutation(covariates + latents)), "X", "Y"]
        # The paper does not mention this confounder. Without it, observational rows alone suffice.
        edges = {("U1", "X"), ("U1", "Y"), ("X", "Y")}
        for place, child in enumerate(order):
            count = rng.integers(min(self.most_parents, place) + 1)
            edges |= {(order[parent], child) for parent in rng.permutation(place)[:count]}
        model, tables = Model(Graph.of(order, edges, (), latents), ("X",), "Y", seed=seed), {}
        for variable in model.variables:
            parents = model.causes[variable]
            tables[variable] = Table(parents, rng.dirichlet((1, 1), (2,) * len(parents)))
        return replace(model, tables=tables)


RECIPES = {"figure3": Recipe(10, 5, 5), "figure4": Recipe(40, 20, 3)}


@dataclass(frozen=True)
class SimulationJob:
    """One model and one pair of samples. Smaller trials are the start of the largest."""

    figure: str
    seed: int
    alpha: float | None = None
    added: tuple[str, ...] = field(default=(), repr=False)

    @property
    def key(self) -> str:
        return " + ".join([repr(self), repr(RECIPES.get(self.figure)), *self.added])

    @property
    def model(self) -> Model:
        if self.alpha is not None:
            return with_alpha(load_example("m-bias"), self.alpha)
        return RECIPES[self.figure].model(self.seed)

    def run(self) -> list[Row]:
        model = self.model
        boundaries = Boundaries(model.graph, ("X",), "Y")
        study = simulate(model, boundaries, OBSERVED_ROWS, TRIAL_ROWS[-1], self.seed)
        unseen = holdout(model, boundaries, self.seed)
        rows: list[Row] = []
        for trial_rows in TRIAL_ROWS if self.alpha is None else TRIAL_ROWS[-1:]:
            for method in map(estimator_named, (*_PAPER_ESTIMATORS[self.figure], *self.added)):
                fitted = method.fit(study.head(OBSERVED_ROWS, trial_rows), PAPER_PRIORS)
                is_baseline = self.figure in RECIPES and method.name not in self.added
                if is_baseline and isinstance(fitted, OneSet):
                    # The authors' baselines predict by raw frequencies.
                    fitted = replace(fitted, prior=0)
                row: Row = {"trial_rows": trial_rows, "method": method.title, "seed": self.seed}
                if self.alpha is not None:
                    row = {"alpha": self.alpha} | row | {"error": unseen.error(fitted, arm=1)}
                elif self.figure == "figure3":
                    row["error"] = unseen.error(fitted)
                else:
                    row["auc"] = None if isnan(auc := unseen.auc(fitted)) else auc
                rows.append(row)
        return rows


def addable_estimators(figure: str) -> dict[str, str]:
    """The titles, by name, of the estimators that the figure lacks and that are fast enough."""
    covariates = RECIPES[figure].measured - 2 if figure in RECIPES else 1
    return {
        name: estimator.title
        for name, estimator in ESTIMATORS.items()
        if name not in _PAPER_ESTIMATORS[figure] and estimator.can_simulate(covariates)
    }


@dataclass(frozen=True)
class Simulation:
    """`added` names the estimators to run beside the paper's."""

    name: str
    seeds: int
    added: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        check_seeds(self.seeds, len(self._alphas))
        for estimator in map(estimator_named, self.added):
            if estimator.name in _PAPER_ESTIMATORS[self.name]:
                raise InputError(f"{estimator.title} is part of {self.name} already.")
            if estimator.name not in addable_estimators(self.name):
                raise InputError(f"{estimator.too_slow} The models of {self.name} have more.")

    @property
    def arguments(self) -> list[str]:
        added = (word for name in self.added for word in ("--estimator", name))
        return [self.name, "--seeds", str(self.seeds), *added]

    def jobs(self) -> list[SimulationJob]:
        return [
            SimulationJob(self.name, seed, alpha, self.added)
            for alpha in self._alphas
            for seed in range(self.seeds)
        ]

    @property
    def _alphas(self) -> tuple[float | None, ...]:
        return ALPHAS if self.name == "figure5" else (None,)
