"""Questions on the road from a graph and a table to an estimate."""

from dataclasses import dataclass, replace
from functools import cached_property

from mbexplorer.catalog import nhefs
from mbexplorer.data.dataset import Dataset
from mbexplorer.errors import InputError
from mbexplorer.estimation.observational.records import TableEstimate
from mbexplorer.estimation.observational.strategy import Strategy, choose_strategy
from mbexplorer.explain import estimate as sentences
from mbexplorer.explain import estimate_checks
from mbexplorer.explain.effects import effect_text, why_no_numbers
from mbexplorer.graph.boundaries import Members, only_treatment
from mbexplorer.lessons.question import (
    NO,
    YES,
    Answer,
    Feedback,
    Judgment,
    PageView,
    Question,
    boundaries_of,
)
from mbexplorer.model.average_effects import compare, effects_of
from mbexplorer.model.sampling import check_sample, sample
from mbexplorer.render.estimate_picture import strategy_highlights
from mbexplorer.render.highlights import set_highlights
from mbexplorer.wording import counted, listing, shown_names

_MASS = 0.95
_WAYS = {
    "adjustment": "Adjust for a set",
    "formula": "Use a formula",
    "instrument": "Use an instrument",
    None: "There is no way",
}
_STUDIES, _SIZES = 20, (250, 4000)
_MOST_ROWS = 20_000


@dataclass(frozen=True)
class _Estimating(Question):
    def __post_init__(self) -> None:
        boundaries_of(self.model)

    @property
    def _effect(self) -> str:
        return f"the effect of {listing(self.model.treatments)} on {self.model.outcome}"

    def _strategy(self, columns: Members, given: Members | None = None) -> Strategy:
        model = self.model
        return choose_strategy(model.graph, model.treatments, str(model.outcome), columns, given)

    def view(self) -> PageView:
        return PageView("data", self.model, {"tab": "estimate"})


@dataclass(frozen=True, kw_only=True)
class WhichWay(_Estimating):
    """The table has a column for each measured node but those that it is `without`."""

    without: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        self.model.graph.mask(self.without)
        if {*self.model.treatments, self.model.outcome} & {*self.without}:
            raise InputError("'without' cannot hold the treatment or the outcome.")

    @property
    def prompt(self) -> str:
        lack = f" that has no column for {listing(self.without)}" if self.without else ""
        return f"What is the first way that works to estimate {self._effect} from a table{lack}?"

    @property
    def choices(self) -> tuple[str, ...]:
        return tuple(_WAYS.values())

    def judge(self, answer: Answer) -> Judgment:
        way = self._strategy(tuple(n for n in self.model.graph.varying if n not in self.without))
        sentence = sentences.way_sentence(TableEstimate(strategy=way, rows=0, mass=_MASS))
        truth = _WAYS[way.method]
        return Judgment(answer == truth, truth, Feedback(sentence, strategy_highlights(way)))

    def view(self) -> PageView:
        # The Data page's rows would have every column.
        return (
            PageView("boundaries", self.model, {"panel": "sets"})
            if self.without
            else super().view()
        )


@dataclass(frozen=True, kw_only=True)
class _OnRows(_Estimating):
    """So many `rows` are sampled from the model. Without them, they are the real ones of NHEFS."""

    rows: int = 0
    seed: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.rows:
            if not 10 <= self.rows <= _MOST_ROWS:
                raise InputError(f"'rows' must be from 10 to {_MOST_ROWS:,}.")
            check_sample(self.model, self.rows, None, self.model.graph.measured)
        elif not {*self.model.treatments, self.model.outcome} <= {*nhefs.dataset().names}:
            raise InputError("It needs the key 'rows', unless its nodes are columns of nhefs.")

    @cached_property
    def _found(self) -> TableEstimate:
        # Imported on use, so that the other lessons do not wait for the regressions' libraries.
        from mbexplorer.estimation.observational.analysis import estimate_effect

        model = self.model
        data: Dataset = sample(model, self.rows, self.seed) if self.rows else nhefs.dataset()
        roles = model.treatments, str(model.outcome)
        found = estimate_effect(model.graph, data, *roles, None, {}, _MASS)
        if not found.effects:
            raise InputError(sentences.lead_sentence(found))
        return found

    @property
    def _source(self) -> str:
        return f"{counted(self.rows, 'sampled row')}" if self.rows else "the rows of NHEFS"

    def view(self) -> PageView:
        rows = {"origin": "sampled", "rows": self.rows, "seed": self.seed}
        settings = rows if self.rows else {"origin": "example"}
        return PageView("data", self.model, {"tab": "estimate", **settings})


class AgainstCrude(_OnRows):
    @property
    def prompt(self) -> str:
        return (
            f"In {self._source}, is the estimate of {self._effect} above the crude difference,"
            " below it, or equal to it?"
        )

    @property
    def choices(self) -> tuple[str, ...]:
        return "Above", "Below", "Equal"

    def judge(self, answer: Answer) -> Judgment:
        found = self._found
        lead = found.effects[0]
        crude, own = (sentences.figure(lead, value) for value in (lead.crude, lead.estimate))
        truth = "Equal" if crude == own else "Above" if lead.estimate > lead.crude else "Below"
        unit = "" if lead.outcome is None else " points"
        sentence = f"{sentences.lead_sentence(found)} The crude difference is {crude}{unit}."
        highlights = strategy_highlights(found.strategy)
        return Judgment(answer == truth, truth, Feedback(sentence, highlights))


class ExplainedAway(_OnRows):
    @property
    def prompt(self) -> str:
        return (
            "Suppose that a hidden cause is as strong a confounder as the strongest measured"
            f" covariate. In {self._source}, could it bring the estimate of {self._effect} to zero?"
        )

    @property
    def choices(self) -> tuple[str, ...]:
        return YES, NO

    def view(self) -> PageView:
        return replace(full := super().view(), settings=full.settings | {"estimate.view": "hidden"})

    def judge(self, answer: Answer) -> Judgment:
        found = self._found
        if (fit := found.sensitivity.fit) is None or not fit.benchmarks:
            raise InputError("This question needs an estimate that adjusts for a covariate.")
        strongest = fit.benchmarks[0]
        bias = fit.bias(strongest.treatment_share, strongest.outcome_share)
        truth = YES if bias >= abs(fit.estimate) else NO
        highlights = set_highlights(found.given, ())
        return Judgment(
            answer == truth, truth, Feedback(estimate_checks.robustness_sentence(found), highlights)
        )


@dataclass(frozen=True, kw_only=True)
class ClosesIn(_Estimating):
    """The answer is exact. Repeated studies only show it."""

    given: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        super().__post_init__()
        only_treatment(self.model.treatments, "This question")
        self._strategy(self.model.graph.varying, self.given)

    @property
    def prompt(self) -> str:
        how = f"adjusts for {shown_names(self.given)}" if self.given else "adjusts for nothing"
        return f"A study {how}. With ever more rows, does its estimate close in on {self._effect}?"

    @property
    def choices(self) -> tuple[str, ...]:
        return YES, NO

    def before(self) -> Feedback:
        return Feedback("", set_highlights(self.given, ()))

    def view(self) -> PageView:
        own = {"estimate.view": "studies", "estimate.own": True, "estimate.given": [*self.given]}
        return PageView("data", self.model, {"tab": "estimate", "origin": "sampled", **own})

    def judge(self, answer: Answer) -> Judgment:
        truth, feedback = self._answer
        return Judgment(answer == truth, truth, feedback)

    @cached_property
    def _answer(self) -> tuple[str, Feedback]:
        from mbexplorer.estimation.observational.repeating import repeat_study
        from mbexplorer.explain.repeating import amount, way_sentence

        model, y = self.model, str(self.model.outcome)
        [x] = model.treatments
        exact = compare(effects_of(model, x, y), self.given, random_numbers=True)
        if exact.true is None or exact.adjusted is None:
            raise InputError(" ".join(why_no_numbers(model, exact)))
        limit = exact.adjusted.difference
        truth = YES if effect_text(limit - exact.true.difference) == "0" else NO
        found = repeat_study(model, x, y, [self.given], _SIZES, _STUDIES, 0, _MASS)
        [way] = found.ways
        sentence = (
            f"It closes in on {amount(found, limit)}. We ran {_STUDIES} such studies."
            f" {way_sentence(found, way)}"
        )
        return truth, Feedback(sentence, strategy_highlights(way.strategy))
