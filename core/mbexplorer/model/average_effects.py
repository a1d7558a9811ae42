"""The average effect in three numbers: true, crude, and adjusted for a set. All are the model's.

Each kind of model supplies an `Effects`; everything that shows or explains effects reads only that.
"""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, Protocol

import numpy as np

from mbexplorer.data.dataset import Floats
from mbexplorer.errors import InputError, LimitError
from mbexplorer.graph.bitsets import closure
from mbexplorer.graph.boundaries import Members
from mbexplorer.graph.formula import Formula
from mbexplorer.graph.mixed import Named, Variable, as_names, unknown_name
from mbexplorer.model.inference import (
    NEGLIGIBLE_SHARE,
    EmptySelectionError,
    evaluate,
    joint,
    unseen_share,
)
from mbexplorer.model.linear.solving import ImpossibleCoefficientsError
from mbexplorer.model.linear_effects import slopes_by_formula
from mbexplorer.model.model import Model
from mbexplorer.model.provenance import (
    Basis,
    ResidualBiasError,
    behind,
    causes_text,
    require_small_bias,
)
from mbexplorer.model.tables import conditional
from mbexplorer.wording import listing

Scale = Literal["difference", "ratio"]
Memo = dict[Hashable, Floats]
# Levels of the treatments: one for all, one for each in their sorted order, or some by name.
Arm = str | Sequence[str] | Mapping[str, str]


class UndefinedEffectError(InputError):
    """The rows that are seen lack a stratum that the effect needs."""


class _NoCasesError(UndefinedEffectError):
    def __init__(self, model: Model, needed: set[Variable]) -> None:
        tables = (item for item in model.tables.items() if item[0] in needed)
        names = [
            name for name, table in tables if table.cases is not None and not table.cases.all()
        ]
        super().__init__(
            "An effect has no number, because it depends on combinations of the causes of"
            f" {causes_text(names)} that the table has no case of. Fit the model with fewer bins"
            " or levels."
        )


@dataclass(frozen=True)
class AverageEffect:
    """`risks` are the outcome's probabilities with the treatment and without, if it has levels.

    In a linear model, `slopes` are the treatments' own parts, which add up to the difference.
    """

    difference: float
    risks: tuple[float, float] | None = None
    slopes: tuple[float, ...] = field(default=(), compare=False)

    @classmethod
    def of_slopes(cls, slopes: Floats) -> "AverageEffect":
        return cls(float(slopes.sum()), slopes=tuple(slopes.tolist()))

    @classmethod
    def of_risks(cls, treated: float, untreated: float) -> "AverageEffect":
        return cls(float(treated - untreated), (float(treated), float(untreated)))

    @property
    def ratio(self) -> float | None:
        return self.risks[0] / self.risks[1] if self.risks and self.risks[1] > 0 else None

    def on(self, scale: Scale) -> float | None:
        return self.ratio if scale == "ratio" else self.difference


class ModelEffects(Protocol):
    """One model's effects of the treatments `x` on one outcome.

    A method raises UndefinedEffectError, CoarseBinsError, EmptySelectionError,
    ImpossibleCoefficientsError or LimitError if it has no number.
    """

    @property
    def model(self) -> Model: ...

    @property
    def x(self) -> Members: ...

    @property
    def y(self) -> str: ...

    def made_up_in_true(self) -> list[Variable]:
        """The variables whose made-up numbers the true effect depends on."""

    def true(self) -> AverageEffect: ...

    def adjusted(self, given: Sequence[str]) -> AverageEffect:
        """With nothing given, this is the crude effect."""

    def by_formula(self, formula: Formula) -> AverageEffect:
        """The value of a formula for P(Y | do(X)), from the observed distribution alone."""


@dataclass(frozen=True)
class Levels:
    """The effect is that of `treated` in place of `untreated`, on the probability of `outcome`.

    Each of the two has a level for every treatment, in their sorted order.
    """

    treated: tuple[str, ...]
    untreated: tuple[str, ...]
    outcome: str

    def places(self, model: Model, x: Members) -> tuple[list[int], ...]:
        """Picks the treated and the untreated from a table whose first axes are the treatments."""
        each = zip(x, self.treated, self.untreated, strict=True)
        return tuple([model.levels_of(name).index(arm) for arm in arms] for name, *arms in each)

    def holding(self, x: Members, at: Mapping[str, str]) -> "tuple[Members, Levels]":
        """With further treatments, which are `at` the same levels in both settings."""
        names = as_names([*x, *at])
        arms = (dict(zip(x, arm, strict=True)) | dict(at) for arm in (self.treated, self.untreated))
        treated, untreated = (tuple(arm[name] for name in names) for arm in arms)
        return names, Levels(treated, untreated, self.outcome)


def choose_levels(
    model: Model,
    treatments: Named,
    y: str,
    treated: Arm | None = None,
    untreated: Arm | None = None,
    outcome: str | None = None,
) -> Levels:
    """By default each treatment's last level against its first, for the outcome's last level."""
    model.require_levels("A choice of levels")
    x = as_names(treatments)
    high, low = _by_treatment(x, treated), _by_treatment(x, untreated)
    for name, level in (*high.items(), *low.items(), (y, outcome)):
        if level is not None and level not in model.levels_of(name):
            raise unknown_name(level, model.levels_of(name), f"level of '{name}'")
    if high == low and len(high) == len(x):
        what = f"levels of '{x[0]}'" if len(x) == 1 else f"settings of {listing(x)}"
        raise InputError(f"An effect compares two different {what}.")
    for name in x:
        arms = model.levels_of(name)
        high.setdefault(name, next((a for a in reversed(arms) if a != low.get(name)), arms[-1]))
        low.setdefault(name, next((a for a in arms if a != high[name]), arms[0]))
    return Levels(
        tuple(high[name] for name in x),
        tuple(low[name] for name in x),
        model.levels_of(y)[-1] if outcome is None else outcome,
    )


def _by_treatment(x: Members, arm: Arm | None) -> dict[str, str]:
    if arm is None:
        return {}
    if isinstance(arm, Mapping):
        for name in sorted(arm.keys() - set(x)):
            raise unknown_name(name, x, "treatment")
        return dict(arm)
    if isinstance(arm, str) or not isinstance(arm, Sequence):
        return dict.fromkeys(x, str(arm))
    if len(arm) != len(x):
        raise InputError(f"One level is needed for each of {listing(x)}.")
    return dict(zip(x, arm, strict=True))


def setting_text(x: Sequence[str], levels: Sequence[str]) -> str:
    """As in "A0 = 1, A1 = 0"."""
    return ", ".join(f"{name} = {level}" for name, level in zip(x, levels, strict=True))


def effects_of(
    model: Model, treatments: Named, y: str, levels: Levels | None = None
) -> ModelEffects:
    x = as_names(treatments)
    if model.is_linear:
        return LinearEffects(model, x, y)
    return CategoricalEffects(model, x, y, levels or choose_levels(model, x, y))


@dataclass(frozen=True)
class LinearEffects:
    """Each is the change in the mean of Y with one more unit of every treatment."""

    model: Model
    x: Members
    y: str

    def made_up_in_true(self) -> list[Variable]:
        graph = self.model.graph.without_edges_into(self.x)
        below = closure(graph.mask(self.x), graph.children)
        causal = set(graph.names(below & closure(graph.mask([self.y]), graph.parents)))
        edges = (key for key in self.model.equations.made_up if not isinstance(key, str))
        ends = {b for a, b, is_arc in edges if not is_arc and {a, b} <= causal}
        return [*sorted(ends.difference(self.x))]

    def true(self) -> AverageEffect:
        require_small_bias(self.model, self.x, self.y)
        return AverageEffect.of_slopes(self.model.normal.effects(self.x, self.y))

    def adjusted(self, given: Sequence[str]) -> AverageEffect:
        """X's coefficients in the regression of Y on X, the given and the selected variables."""
        if given:
            require_small_bias(self.model, self.x, self.y)
        held = sorted({*given, *self.model.selected})
        if fixed := [name for name in (*self.x, self.y) if name in held]:
            raise UndefinedEffectError(
                f"Only the causal effect is defined, because {fixed[0]} has the same value in all"
                " the rows that are compared."
            )
        slopes = self.model.normal.regression(self.y, [*self.x, *held])
        return AverageEffect.of_slopes(slopes[: len(self.x)])

    def by_formula(self, formula: Formula) -> AverageEffect:
        require_small_bias(self.model, self.x, self.y)
        return AverageEffect.of_slopes(
            slopes_by_formula(self.model.normal, formula, self.x, self.y)
        )


def _last_given_rest(
    model: Model, names: Sequence[str], randomize: Members = (), *, population: bool = False
) -> Floats:
    return conditional(joint(model, names, randomize, population=population))


@dataclass(frozen=True)
class CategoricalEffects:
    """Those that differ only in their `levels` can share a `memo`, and so their inference."""

    model: Model
    x: Members
    y: str
    levels: Levels
    memo: Memo | None = field(default=None, compare=False)

    def made_up_in_true(self) -> list[Variable]:
        needed = behind(self.model, [self.y], self.x)
        return [variable for variable in self.model.numbers.made_up if variable in needed]

    def true(self) -> AverageEffect:
        require_small_bias(self.model, self.x, self.y)
        trial = self._infer(_last_given_rest, (*self.x, self.y), self.x, population=True)
        self._require_cases((), np.ones(()), self.x)
        return AverageEffect.of_risks(*self._risks(trial))

    def adjusted(self, given: Sequence[str]) -> AverageEffect:
        """Each stratum's risks come from the selected rows, and its weight from the population."""
        if given:
            require_small_bias(self.model, self.x, self.y)
        risks = self._risks(self._infer(_last_given_rest, (*self.x, *given, self.y)))
        weights = self._infer(joint, (*given,), population=True)
        if (lacking := np.argwhere(np.isnan(risks) & (weights > 0))).size:
            raise self._lacking(given, *lacking[0])
        self._require_cases(given, weights)
        return AverageEffect.of_risks(*(np.nan_to_num(risks) * weights).reshape(2, -1).sum(axis=1))

    def by_formula(self, formula: Formula) -> AverageEffect:
        require_small_bias(self.model, self.x, self.y)
        risks = self._risks(self._infer(evaluate, formula, (*self.x, self.y)))
        if np.isnan(risks).any():
            raise UndefinedEffectError(
                "The formula has no value in this model, because it conditions on a stratum of"
                " probability zero."
            )
        self._require_cases((), np.ones(()), self.x)
        return AverageEffect.of_risks(*risks)

    def _require_cases(
        self, given: Sequence[str], weights: Floats, randomize: Members = ()
    ) -> None:
        """A fitted table's row with no cases holds equal chances, which no data stand behind."""
        names = (*self.x, *given, self.y)
        shares = self._infer(unseen_share, names, randomize)[self._arms] * weights
        if shares.reshape(2, -1).sum(axis=1).max() > NEGLIGIBLE_SHARE:
            raise _NoCasesError(self.model, behind(self.model, names))

    def _infer(self, job: Callable[..., Floats], *question: Hashable, **how: Hashable) -> Floats:
        memo, key = {} if self.memo is None else self.memo, (job, *question, *how.items())
        if key not in memo:
            memo[key] = job(self.model, *question, **how)
        return memo[key]

    @property
    def _arms(self) -> tuple[list[int], ...]:
        return self.levels.places(self.model, self.x)

    def _risks(self, table: Floats) -> Floats:
        """From a table whose first axes are X and last is Y: the treated, then the untreated."""
        levels = self.levels
        if levels.treated == levels.untreated:
            who = self.x[0] if len(self.x) == 1 else f"Each of {listing(self.x)}"
            raise UndefinedEffectError(f"{who} has only one level, so it has no effect.")
        risks = table[..., self.model.levels_of(self.y).index(levels.outcome)]
        return risks[self._arms]

    def _lacking(self, given: Sequence[str], arm: int, *stratum: int) -> UndefinedEffectError:
        setting = (self.levels.treated, self.levels.untreated)[arm]
        at = [self.model.levels_of(name)[i] for name, i in zip(given, stratum, strict=True)]
        return UndefinedEffectError(
            f"The {'adjusted' if given else 'crude'} effect is not defined, because rows with"
            f" {setting_text([*self.x, *given], [*setting, *at])} are never seen."
        )


@dataclass(frozen=True)
class Comparison:
    """The effects side by side. One that has no number is None, and the last three fields say why.

    `basis` is what the numbers rest on, if there are any. An effect `is_withheld` if it would rest
    on numbers that were neither given nor fitted, such as those of the `lacking` variables.
    `errors` are the messages of effects that are not defined. `too_large` has the message of each
    limit that was met, with the effects that met it.
    """

    true: AverageEffect | None
    crude: AverageEffect | None
    adjusted: AverageEffect | None
    by_formula: AverageEffect | None
    basis: Basis | None
    is_withheld: bool
    errors: tuple[str, ...]
    too_large: Mapping[str, Sequence[str]]
    lacking: tuple[Variable, ...]


def compare(
    effects: ModelEffects,
    given: Sequence[str],
    formula: Formula | None = None,
    *,
    random_numbers: bool = False,
) -> Comparison:
    """With `random_numbers`, a model that was not fitted gives an illustration where it must."""
    model = effects.model
    errors: dict[str, None] = {}
    too_large: dict[str, list[str]] = {}
    lacking: dict[Variable, None] = {}
    bases: set[Basis] = set()
    random, is_supported = model.numbers.made_up, True

    def made_up_in(held: Sequence[str]) -> list[Variable]:
        needed = behind(model, [*effects.x, effects.y, *held, *model.selected])
        return [variable for variable in random if variable in needed]

    def attempt(
        what: str, made: list[Variable], compute: Callable[[], AverageEffect]
    ) -> AverageEffect | None:
        nonlocal is_supported
        if made and (model.is_fitted or not random_numbers):
            lacking.update(dict.fromkeys(made))
            return None
        try:
            effect = compute()
        except LimitError as error:
            too_large.setdefault(str(error), []).append(what)
        except (
            UndefinedEffectError,
            ResidualBiasError,
            EmptySelectionError,
            ImpossibleCoefficientsError,
        ) as error:
            errors[str(error)] = None
            is_supported &= not isinstance(error, _NoCasesError | ResidualBiasError)
        else:
            bases.add("illustration" if made else "fitted" if model.is_fitted else "given")
            return effect
        return None

    true = attempt("true", effects.made_up_in_true(), effects.true)
    crude = adjusted = attempt("crude", made_up_in(()), lambda: effects.adjusted(()))
    if given:
        adjusted = attempt("adjusted", made_up_in(given), lambda: effects.adjusted(given))
    value = None
    if formula:
        value = attempt("by_formula", made_up_in(()), lambda: effects.by_formula(formula))
    basis = "illustration" if "illustration" in bases else next(iter(bases), None)
    is_withheld = bool(lacking) or not is_supported
    return Comparison(
        true, crude, adjusted, value, basis, is_withheld, (*errors,), too_large, (*lacking,)
    )
