"""Checks of a column plan before any effect is estimated: the trial's rows, and later columns.

A covariate must be measured before the treatment. Two kinds of column show that they were not.
One differs between the trial's arms, alone or with others, which randomization rules out. The other
is part of the outcome, as follow-up time is, or all but tells it.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import chdtrc, fdtrc

from mbexplorer.data.cells import ColumnPart
from mbexplorer.data.column_plan import BLANK, ColumnPlan, Plan
from mbexplorer.data.counting import Ints
from mbexplorer.data.dataset import Floats
from mbexplorer.data.levels import level_counts
from mbexplorer.data.proposal import words_of
from mbexplorer.data.roles import clear_trial_level, indicator_counts
from mbexplorer.data.sources import Sources
from mbexplorer.data.spelling import meaning
from mbexplorer.errors import InputError
from mbexplorer.estimation.findimb.features import center_and_spread
from mbexplorer.estimation.findimb.study import Design
from mbexplorer.wording import counted, listing

CHANGED = "it differs between the trial's arms far beyond chance"
TELLS = "it tells every row's outcome"
# The chance that any column at all is left out though the treatment changed none.
_FALSE_ALARM = 0.001
_FEWEST_EXPECTED = 5
_FEW_TIMES = 5
# A column that explains this share of a categorical outcome is asked about. For two even levels,
# that is an odds ratio of 26. A numeric outcome's own earlier value often explains as much.
_TELLING_SHARE = 0.45
# Once columns are found to differ together, they are taken out until the rest look this ordinary.
_BALANCED = 0.3
_MOST_LEVELS, _MOST_FEATURES, _ROWS_PER_FEATURE = 20, 200, 3

_FOLLOW_UP = re.compile(
    r"\b(follow ?up|fu|fup|lenfol|tte|pyears|pyrs|person ?(years|time))\b"
    r"|\b(time (to|until)|(days|weeks|months|years) (to|until)"
    r"|(surv|survival|os|pfs|dfs|rfs|efs|event|obs|fu|[dr]|stop|end) ?(time|days|months|years))\b"
    r"|^(time|survival)( in)?( (days|weeks|months|years))?$"
)
_MAYBE_TIME = re.compile(r"time\b|^(t ?\d*|days|weeks|months|years|duration|os|pfs|dfs|rfs|stop)$")
_EVENT = re.compile(r"\b(status|event|censor(ed)?|cens|dead|died|death|relapsed?|recur(rence)?)\b")


class UnclearIndicatorError(InputError):
    """The data do not say which value of the indicator stands for the trial's rows."""


class LaterColumnError(InputError):
    """`column` may have been measured after the treatment, and the user has not said."""

    def __init__(self, message: str, column: str) -> None:
        super().__init__(message)
        self.column = column

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """It may be raised in a worker process."""
        return type(self), (str(self), self.column)


def trial_level(sources: Sources, plan: Plan, design: Design) -> str | None:
    """The indicator's value in the trial's rows, as the table spells it. None for two tables."""
    if (name := design.trial_column) is None:
        return None
    counts, given = indicator_counts(sources.cells(name), plan[name]), design.trial_level
    wanted = clear_trial_level(name, list(counts)) if given is None else given.strip() or BLANK
    for level in counts:
        if wanted is not None and meaning(level) == meaning(wanted):
            return level
    fault = "tells the two kinds of row apart" if given is None else f"has no '{wanted}'"
    levels = listing((f"{level!r} ({counted(n, 'row')})" for level, n in counts.items()), 10)
    raise UnclearIndicatorError(
        f"{next(iter(sources.frames))}: Column '{name}' {fault}. Say which of its values marks"
        f" the trial's rows: {levels.replace(') and ', ') or ') or 'it has none'}."
    )


def trial_rows(sources: Sources, plan: Plan, design: Design) -> NDArray[np.bool_]:
    """Which rows of the last table are the trial's."""
    if (level := trial_level(sources, plan, design)) is None:
        return np.ones(len(list(sources.frames.values())[-1]), dtype=bool)
    column = plan[str(design.trial_column)]
    cells = sources.cells(column.name).parts[-1].spelled
    is_trial = [meaning(column.read(text) or BLANK) == meaning(level) for text in cells.texts]
    return np.array(is_trial)[cells.codes]


def without_changed(sources: Sources, plan: Plan, design: Design) -> Plan:
    """The plan less the covariates that the treatment changed, unless the user has kept them.

    All of the trial's rows count, since the treatment may also change whether a value is missing.
    """
    candidates = [
        column
        for column in plan.used
        if column.role == "covariate" and column.name not in design.kept
        if sources.cells(column.name).parts
    ]
    treatment, cells = plan[design.treatment], sources.cells(design.treatment)
    if not (candidates and cells.parts):
        return plan
    rows = trial_rows(sources, plan, design) & ~cells.parts[-1].blank(treatment)
    arms = _groups(cells.parts[-1], treatment, rows)
    parts = {column: sources.cells(column.name).parts[-1] for column in candidates}
    reasons = {
        column.name: CHANGED
        for column, part in parts.items()
        if _p_value(part, column, rows, arms) * len(candidates) < _FALSE_ALARM
    }
    outcome = plan[design.outcome]
    for of_outcome in sources.cells(outcome.name).parts[-1:]:
        rows = rows & ~of_outcome.blank(outcome)
        reasons |= {c.name: TELLS for c in parts if _tells_outcome(sources, c, outcome)}
        rest = {
            c.name: _features(part, c, rows) for c, part in parts.items() if c.name not in reasons
        }
        arms = _groups(cells.parts[-1], treatment, rows)
        together = _changed_together(rest, _features(of_outcome, outcome, rows), arms)
        reasons |= dict.fromkeys(together, CHANGED)
    columns = (
        ColumnPlan(c.name, "out", reason=reasons[c.name]) if c.name in reasons else c
        for c in plan.columns
    )
    return Plan(tuple(columns))


def _tells_outcome(sources: Sources, column: ColumnPlan, outcome: ColumnPlan) -> bool:
    """Whether in every table each of a few levels has one outcome, as a cause of death has."""
    if column.kind != "categorical" or outcome.kind != "categorical":
        return False
    is_telling = False
    for table in _against_outcome(sources, column, outcome):
        if (pairs := np.count_nonzero(table)) > len(table):
            return False
        rarest = table.sum(axis=0).min() if table.shape[1] > 1 else 0
        is_telling |= bool(rarest >= 2 * _FEWEST_EXPECTED and 10 * pairs <= table.sum())
    return is_telling


def _explained_share(sources: Sources, column: ColumnPlan, outcome: ColumnPlan) -> float:
    """Goodman and Kruskal's τ, adjusted as R² is, in the table where it is least."""
    shares = []
    for table in _against_outcome(sources, column, outcome):
        sizes, outcomes, count = table.sum(axis=1), table.sum(axis=0), int(table.sum())
        if np.count_nonzero(outcomes >= 2 * _FEWEST_EXPECTED) < 2:
            continue
        within = (count - ((table**2).sum(axis=1) / sizes).sum()) / max(count - len(table), 1)
        total = (count - (outcomes**2).sum() / count) / (count - 1)
        shares.append(1 - within / total if count >= 2 * len(table) else 0.0)
        if shares[-1] < _TELLING_SHARE:
            break
    return float(min(shares, default=0))


def _against_outcome(sources: Sources, column: ColumnPlan, outcome: ColumnPlan) -> Iterator[Ints]:
    """Each table's counts by the column's group and the outcome. Free text has none.

    The trial comes first, since it is the small table and settles most columns.
    """
    parts = (sources.cells(each.name).parts[::-1] for each in (column, outcome))
    for part, of_outcome in zip(*parts, strict=False):
        if (rows := ~of_outcome.blank(outcome)).any():
            yield _cross_table(_groups(part, column, rows), _groups(of_outcome, outcome, rows))


def _cross_table(levels: Ints, groups: Ints) -> Ints:
    width = int(groups.max()) + 1
    counts = np.bincount(levels * width + groups, minlength=(levels.max() + 1) * width)
    return counts.reshape(-1, width)


def _features(part: ColumnPart, column: ColumnPlan, rows: NDArray[np.bool_]) -> Floats:
    """The column as a regression takes it, centered. Axes: row, feature."""
    if column.kind == "categorical" and part.parsed is None:
        levels = _groups(part, column, rows)
        count = levels.max(initial=0)
        features = levels[:, None] == np.arange(1, count + 1 if count < _MOST_LEVELS else 0)
        return np.asarray(features - features.sum(axis=0) / max(len(levels), 1))
    numbers = part.numbers(column)[rows]
    center, spread = center_and_spread(numbers)
    scaled, gaps = np.nan_to_num((numbers - center) / spread), np.isnan(numbers)
    return np.column_stack([scaled, gaps - gaps.mean()]) if gaps.any() else scaled[:, None]


def _changed_together(columns: Mapping[str, Floats], outcome: Floats, arms: Ints) -> list[str]:
    """Columns that each differ a little between the arms, and all in the way that the outcome does.

    Adjusting moves the trial's estimate by the arms' difference in what the covariates predict.
    Randomization leaves that to chance too, so it is tested as one more column.
    """
    kept, sizes = dict(columns), np.bincount(arms)
    width = sum(features.shape[1] for features in kept.values())
    if len(sizes) < 2 or not 0 < width <= min(_MOST_FEATURES, len(arms) / _ROWS_PER_FEATURE):
        return []
    in_arm = np.asarray(arms[:, None] == np.arange(len(sizes)), float)
    level = _FALSE_ALARM / max(outcome.shape[1], 1)
    while kept and outcome.shape[1]:
        matrix = np.hstack(list(kept.values()))
        means = (in_arm / sizes).T @ matrix
        slopes = np.linalg.lstsq(matrix - means[arms], outcome, rcond=1e-8)[0]
        between = sizes @ (means @ slopes) ** 2 / (len(sizes) - 1)
        freedom = len(arms) - len(sizes)
        within = (((matrix - means[arms]) @ slopes) ** 2).sum(axis=0) / freedom
        ratios = between / np.maximum(within, 1e-12)
        if fdtrc(len(sizes) - 1, freedom, ratios.max()) >= level:
            break
        own = slopes[:, ratios.argmax()]
        pulls = (sizes * (means @ own)) @ means * own
        owners = np.repeat(np.arange(len(kept)), [features.shape[1] for features in kept.values()])
        del kept[list(kept)[np.bincount(owners, pulls, len(kept)).argmax()]]
        level = _BALANCED
    return [name for name in columns if name not in kept]


def _groups(part: ColumnPart, column: ColumnPlan, rows: NDArray[np.bool_]) -> Ints:
    """Each row's level, or its third of a number's range. Missing values are a group."""
    if column.kind == "categorical" and part.parsed is None:
        readings = [meaning(column.read(text)) for text in part.spelled.texts]
        keys = np.unique(readings, return_inverse=True)[1][part.spelled.codes[rows]]
    else:
        numbers = part.numbers(column)[rows]
        known = numbers[~np.isnan(numbers)]
        cuts = np.quantile(known, [1 / 3, 2 / 3]) if known.size else np.zeros(2)
        keys = np.searchsorted(cuts, numbers) + np.isnan(numbers)
    return np.asarray((np.bincount(keys) > 0).cumsum() - 1).take(keys)


def _p_value(part: ColumnPart, column: ColumnPlan, rows: NDArray[np.bool_], groups: Ints) -> float:
    """For the claim that the column is alike in all the groups."""
    p = _pearson(_groups(part, column, rows), groups)
    if column.kind == "categorical":
        return p
    return 2 * min(p, _kruskal_wallis(part.numbers(column)[rows], groups))


def _pearson(levels: Ints, groups: Ints) -> float:
    """Rare levels are taken together, since the χ² tail does not hold for them."""
    if not len(groups):
        return 1.0
    table = _cross_table(levels, groups)
    table = table[:, table.sum(axis=0) >= 2 * _FEWEST_EXPECTED]
    if table.shape[1] < 2:
        return 1.0
    shares = table.sum(axis=0) / table.sum()
    is_rare = table.sum(axis=1) * shares.min() < _FEWEST_EXPECTED
    table = np.vstack([table[~is_rare], table[is_rare].sum(axis=0)])
    table = table[table.sum(axis=1) * shares.min() >= _FEWEST_EXPECTED]
    if len(table) < 2 or not table.sum(axis=0).all():
        return 1.0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    freedom = (table.shape[0] - 1) * (table.shape[1] - 1)
    return float(chdtrc(freedom, ((table - expected) ** 2 / expected).sum()))


def _kruskal_wallis(numbers: Floats, groups: Ints) -> float:
    is_known = ~np.isnan(numbers)
    _, place, ties = np.unique(numbers[is_known], return_inverse=True, return_counts=True)
    sizes = np.bincount(groups[is_known])
    if len(ties) < 2 or np.count_nonzero(sizes) < 2:
        return 1.0
    ranks = (np.cumsum(ties) - ties / 2)[place]
    sums = np.bincount(groups[is_known], ranks - ranks.mean())[sizes > 0]
    statistic = (sums**2 / sizes[sizes > 0]).sum() / ranks.var(ddof=1)
    return float(chdtrc(len(sums) - 1, statistic))


def follow_up_columns(sources: Sources, plan: Plan, design: Design) -> dict[str, str]:
    """The columns that seem to go with a censored outcome, each with what it looks like."""
    return dict(_follow_up_columns(sources, plan, design))


def _follow_up_columns(sources: Sources, plan: Plan, design: Design) -> Iterator[tuple[str, str]]:
    def spoken(name: str) -> str:
        return " ".join(words_of(name))

    outcome, shared = plan[design.outcome], set(sources.shared)
    others = [c.name for c in plan.columns if c.role in ("covariate", "out")]
    if outcome.kind != "categorical":
        if _FOLLOW_UP.search(spoken(outcome.name)):
            what = f"the event that ended the follow-up time '{outcome.name}'"
            yield from ((name, what) for name in others if _EVENT.search(spoken(name)))
        return
    cells = sources.cells(outcome.name)
    if not cells.is_listed or len(level_counts(cells, outcome)) > 3:
        return
    # The larger table shows best whether a number goes with the outcome.
    table = int(np.argmax([len(frame) for frame in sources.frames.values()]))
    if not (rows := ~cells.parts[table].blank(outcome)).any():
        return
    events = _groups(cells.parts[table], outcome, rows)
    is_survival = any(_FOLLOW_UP.search(spoken(name)) for name in others)
    for name in others:
        is_time = bool(_FOLLOW_UP.search(spoken(name)))
        if name in shared and (parts := sources.cells(name).parts):
            if parts[table].parsed is None and len(parts[table].spelled.texts) <= _FEW_TIMES:
                continue
            as_number = ColumnPlan(name, kind="numeric", readings=plan[name].readings)
            numbers = parts[table].numbers(as_number)[rows]
            is_duration = len(np.unique(numbers[:1000])) > _FEW_TIMES and not (numbers < 0).any()
            is_hinted = bool(_MAYBE_TIME.search(spoken(name)))
            # Such as `edrel` for the outcome `rel`.
            is_named_after = len(outcome.name) > 2 and spoken(outcome.name) in spoken(name)
            is_time = is_duration and (
                is_time
                or (is_hinted and is_survival)
                or _stops_at_the_end(numbers, events)
                or _is_cut_short(numbers, events)
                or (
                    (is_hinted or is_named_after)
                    and _kruskal_wallis(numbers, events) < _FALSE_ALARM
                )
            )
        if is_time:
            yield name, f"the time for which '{outcome.name}' was followed up"


def _is_cut_short(numbers: Floats, events: Ints) -> bool:
    """Whether the numbers start at about 0, and only an event ends them early.

    The events then trail off as waiting times do, and the others heap up far beyond them.
    """
    is_known = ~np.isnan(numbers)
    numbers, events = numbers[is_known], events[is_known]
    if len(numbers) < 100 or numbers.min() > 0.05 * np.median(numbers):
        return False
    earliest = np.bincount(events[numbers <= np.quantile(numbers, 0.1)])
    ended, others = numbers[events == earliest.argmax()], numbers[events != earliest.argmax()]
    if earliest.max() < 0.85 * earliest.sum() or len(others) < 0.2 * len(numbers):
        return False
    is_heaped = others.std() < 0.35 * others.mean() and ended.std() > 0.6 * ended.mean()
    return bool(is_heaped and np.quantile(ended, 0.8) < np.quantile(others, 0.2))


def _stops_at_the_end(numbers: Floats, events: Ints) -> bool:
    """Whether many rows of one outcome, and hardly any others, share the largest number."""
    at_the_end = np.bincount(events[numbers == np.nanmax(numbers, initial=0)], minlength=1)
    most = int(at_the_end.max())
    is_many = most >= max(20, np.bincount(events)[at_the_end.argmax()] / 2)
    return bool(is_many and most >= 0.98 * at_the_end.sum() and len(np.unique(numbers)) > 10)


def settled(sources: Sources, plan: Plan, design: Design) -> tuple[Plan, Design]:
    """The plan and the design to estimate with. It refuses where it would have to guess."""
    design = replace(design, trial_level=trial_level(sources, plan, design))
    plan = without_changed(sources, plan, design)
    timed = follow_up_columns(sources, plan, design)
    unsaid = [c for c in plan.used if c.role == "covariate" and c.name not in design.kept]
    doubts = {c.name: f"looks like {timed[c.name]}" for c in unsaid if c.name in timed}
    if not doubts and (outcome := plan[design.outcome]).kind == "categorical":
        doubts = {
            c.name: f"alone explains {share:.0%} of the variation in '{outcome.name}', as a column"
            " from before the treatment seldom does"
            for c in unsaid
            if (share := _explained_share(sources, c, outcome)) >= _TELLING_SHARE
        }
    if doubts:
        first, *others = doubts
        raise LaterColumnError(
            f"'{first}' {doubts[first]}. Adjusting for it could hide or reverse the"
            " treatment's effect. Leave it out, unless it was known before the treatment."
            + f" The same goes for {listing(map(repr, others))}."
            * bool(others),
            first,
        )
    return plan, replace(design, is_censored=any(plan[name].role == "out" for name in timed))
