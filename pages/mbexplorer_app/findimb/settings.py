"""The settings of the FindIMB page, and the controls for its priors."""

from typing import Any

from mbexplorer.api.simulation import (
    DIRICHLET_RANGE,
    ESTIMATORS,
    OBSERVATIONAL_SIZES,
    PAPER_PRIORS,
    TRIAL_SIZES,
    Claim,
    Priors,
)
from mbexplorer.render.sliders import START_OBSERVED, START_TRIAL
from mbexplorer_app.widgets.settings import Choice, Number, Parsed, Seed, Settings

_VIEWS = ("graph", "estimates", "curves", "map", "methods", "sum")
_OMB_RULES = {"commit": "Commit to one (Eq. 7)", "average": "Average over all (Eq. 6)"}
_CAUSAL_RANGE = (0.01, 0.99)
PriorFields = tuple[Choice[str], Number[float], Number[float]]


def _outcomes(record: Settings) -> tuple[str, ...]:
    model = record.model
    return model.levels_of(model.outcome) if model.outcome else ()


def _claim(stored: Any) -> Claim | None:
    match stored:
        case [list(names), bool(causal)] if all(isinstance(name, str) for name in names):
            return tuple(names), causal
    return None


class FindIMBSettings(Settings, page="findimb"):
    seed = Seed()
    treatment = Choice[str]()
    omb = Choice[str](_OMB_RULES)
    dirichlet = Number(*DIRICHLET_RANGE, PAPER_PRIORS.dirichlet)
    causal = Number(*_CAUSAL_RANGE, PAPER_PRIORS.causal)
    level = Choice[str](_outcomes, lambda record: _outcomes(record)[-1])

    # The chart reports these.
    observed = Choice[int](OBSERVATIONAL_SIZES, START_OBSERVED)
    trial = Choice[int](TRIAL_SIZES, START_TRIAL)
    view = Choice[str](_VIEWS)
    estimator = Choice[str](ESTIMATORS)
    opened = Parsed(_claim)

    own_omb = Choice[str](_OMB_RULES, key="own.omb")
    own_dirichlet = Number(*DIRICHLET_RANGE, PAPER_PRIORS.dirichlet, key="own.dirichlet")
    own_causal = Number(*_CAUSAL_RANGE, PAPER_PRIORS.causal, key="own.causal")


SIMULATED_PRIORS = (FindIMBSettings.omb, FindIMBSettings.dirichlet, FindIMBSettings.causal)


OWN_PRIORS = (FindIMBSettings.own_omb, FindIMBSettings.own_dirichlet, FindIMBSettings.own_causal)


def ask_priors(fields: PriorFields) -> Priors:
    omb_field, dirichlet_field, causal_field = fields
    rule = omb_field.segments(
        "The OMB",
        help="The observational Markov boundary limits which sets may be the IMB. Averaging over"
        " every possible OMB matters when observational rows are few.",
    )
    dirichlet = dirichlet_field.input(
        "Dirichlet prior",
        step=0.5,
        help="Rows imagined for each outcome in each stratum, before any data. The paper has 1.",
    )
    causal = causal_field.input(
        "Prior on “causal”",
        step=0.05,
        help="A causal hypothesis starts with this weight, and each of the others with 1 minus"
        " it. At 0.5 they all start equal, as in the paper.",
    )
    return Priors(dirichlet, causal, rule == "average")
