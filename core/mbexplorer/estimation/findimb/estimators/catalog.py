"""The one list of estimators. The pages, the commands and the experiments all read it."""

from importlib import import_module

from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.estimators.estimator import Estimator

# Each file declares its estimator as ESTIMATOR. Menus and legends keep this order.
_FILES = [
    "findimb",
    "trial_only",
    "observational_only",
    "fcit_imb",
    "graded",
]

ESTIMATORS: dict[str, Estimator] = {
    estimator.name: estimator
    for estimator in (import_module(f".{file}", __package__).ESTIMATOR for file in _FILES)
}


def estimator_named(name: str) -> Estimator:
    if name not in ESTIMATORS:
        known = ", ".join(ESTIMATORS)
        raise InputError(f"There is no estimator named '{name}'. Choose from {known}.")
    return ESTIMATORS[name]
