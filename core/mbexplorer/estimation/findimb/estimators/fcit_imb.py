"""FCIt-IMB, Paper 1's constraint-based rival: FCI decides the set, and whether to pool."""

from collections.abc import Sequence

import numpy as np

from mbexplorer import limits
from mbexplorer.data.dataset import Dataset, stack
from mbexplorer.discovery.fci import fci
from mbexplorer.discovery.structure import GraphSearch
from mbexplorer.estimation.findimb.estimators.estimator import Estimator
from mbexplorer.estimation.findimb.estimators.one_set import OneSet
from mbexplorer.estimation.findimb.study import PAPER_PRIORS, Priors, Study
from mbexplorer.graph.boundaries import Members
from mbexplorer.graph.classes import GraphClass, Mark
from mbexplorer.graph.orientation import Knowledge
from mbexplorer.independence.data_test import cached
from mbexplorer.independence.gtest import GTest
from mbexplorer.independence.verdict import Given, Test, Verdict

# Larger conditioning sets take most of FCI's time, and the G-test has little power in them.
FCI_DEPTH = 4


def fcit_imb(study: Study, priors: Priors = PAPER_PRIORS) -> OneSet:
    """FCI with tiers on both tables together, with the G-test at its defaults."""
    both = stack([study.observational, study.experimental])
    if not both.rows:
        return OneSet(study, both, (study.treatment,), priors.dirichlet)
    in_trial = (np.arange(both.rows) >= study.observational.rows).astype(np.uint8)
    # The context variable takes a name that no column has, and that sorts first.
    context = " in trial"
    while context in both.names:
        context = f" {context}"
    test = GTest(Dataset({**both.levels, context: ("0", "1")}, {**both.codes, context: in_trial}))
    members, pool = fcit_boundary(
        cached(test), study.treatment, study.outcome, study.covariates, context, FCI_DEPTH
    )
    return OneSet(study, both if pool else study.experimental, members, priors.dirichlet)


def fcit_boundary(
    independent: Test,
    treatment: str,
    outcome: str,
    covariates: Sequence[str],
    context: str,
    depth: int | None = None,
) -> tuple[Members, bool]:
    """The outcome's boundary in the PAG without the edges into X, and whether to pool."""
    limits.check_limit(len(covariates), limits.SEARCH_COVARIATES, "covariates for FCIt-IMB")

    def ask(a: str, b: str, given: Given) -> Verdict:
        if context in (a, b) and outcome not in (a, b):
            # The trial changes the treatment, and no covariate.
            return Verdict(treatment not in (a, b))
        # X causes Y, so only a set that holds X can separate the context from Y.
        if context in (a, b) and treatment not in given:
            return Verdict(False)
        return independent(a, b, given)

    tiers = dict.fromkeys([context, *covariates], 0) | {treatment: 1, outcome: 2}
    # Each of these is an arrow if its edge stays, and the tests decide whether it does.
    causes = frozenset([(context, treatment), (context, outcome), (treatment, outcome)])
    known = Knowledge(tiers, causes)
    pag = fci(GraphSearch(list(tiers), ask, knowledge=known, depth=depth, first_wins=True))
    imb = {treatment, *collider_reach(pag, outcome, barred=treatment)} - {context}
    # The set blocks every backdoor path exactly when it separates the context from the outcome.
    return tuple(sorted(imb)), context not in collider_reach(pag, outcome)


def collider_reach(pag: GraphClass, start: str, barred: str | None = None) -> set[str]:
    """The nodes that an edge or a path of colliders joins to `start`, not through `barred`."""
    passed, queue = {start}, [start]
    reached: set[str] = set()
    while queue:
        node = queue.pop()
        for other, mark in pag.marks[node].items():
            if other != barred and (node == start or pag.marks[other][node] is Mark.ARROW):
                reached.add(other)
                if mark is Mark.ARROW and other not in passed:
                    passed.add(other)
                    queue.append(other)
    return reached - {start}


ESTIMATOR = Estimator("fcit-imb", "FCIt-IMB", fcit_imb, most_covariates=12)
