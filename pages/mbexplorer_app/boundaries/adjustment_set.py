"""The set that the user adjusts for, and its numbers. The Effect and Adjust panels share them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import streamlit as st

from mbexplorer.api.adjusting import (
    Adjustment,
    AdjustmentAnalysis,
    Comparison,
    ControlKind,
    ControlledEffect,
    DirectAdjustment,
    Listing,
    Scale,
    Validity,
    analyze_adjustment,
)
from mbexplorer.api.graphs import JudgedPath
from mbexplorer.explain.direct import controlled_sentence
from mbexplorer.explain.effects import (
    effect_text,
    no_set_sentence,
    truth_word,
    verdict_title,
    weights_sentence,
    why_no_numbers,
)
from mbexplorer.explain.provenance import basis_note
from mbexplorer.render.highlights import set_highlights, telling_paths
from mbexplorer.render.picture import Highlights
from mbexplorer_app.boundaries import cards
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View, is_direct_offered
from mbexplorer_app.state import cache
from mbexplorer_app.text import Html, notice, show, tag
from mbexplorer_app.widgets.settings import Choice

_HINT = "Click a measured node to adjust for it, or to stop adjusting for it."


_numbers_with = cache.shared("Computing exact effects…")(AdjustmentAnalysis.numbers_with)
_overall_with = cache.shared("Computing exact effects…")(AdjustmentAnalysis.overall_with)
_controlled = cache.shared("Computing exact effects…")(AdjustmentAnalysis.controlled)


def _analyze(view: View, given: Sequence[str]) -> AdjustmentAnalysis:
    """With the levels that the user chose, as far as this model has them."""
    model, settings = view.model, BoundariesSettings
    usual = _usual(view)
    y = usual.adjustment.outcome
    treated = untreated = level = None
    if usual.levels:
        treated, untreated = settings_compared(usual, lambda choice, *_: choice.value)
        level = settings.level.among(model.levels_of(y), usual.levels.outcome).value
    return analyze_adjustment(
        model,
        given=given,
        treated=treated,
        untreated=untreated,
        level=level,
        # The switch outlives a change of model, and must not make up numbers for a fitted one.
        random_numbers=settings.random_numbers.value and not model.is_fitted,
        direct=settings.effect.value == "direct" and is_direct_offered(model),
        hold=settings.held.value,
    )


def settings_compared(
    analysis: AdjustmentAnalysis, read: Callable[[Choice[str], str, str], str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The treated and the untreated levels. `read` takes a field, its treatment and its label."""
    levels, settings = analysis.levels, BoundariesSettings
    assert levels is not None
    x = analysis.adjustment.treatments
    varying = [name for name in x if len(analysis.model.levels_of(name)) > 1]
    treated: dict[str, str] = {}
    untreated: dict[str, str] = {}
    for place, name in enumerate(x):
        arms = analysis.model.levels_of(name)
        choice = settings.treated.numbered(place).among(arms, levels.treated[place])
        treated[name] = read(choice, name, "Treated level")
        if name not in varying:
            continue
        # A treatment may be held at one level, unless it is the last that could differ.
        must_differ = name == varying[-1] and untreated.items() <= treated.items()
        others = [arm for arm in arms if arm != treated[name]]
        usual = levels.untreated[place] if levels.untreated[place] in others else others[0]
        choice = settings.untreated.numbered(place).among(others if must_differ else arms, usual)
        untreated[name] = read(choice, name, "Compared with")
    return treated, untreated


def _usual(view: View) -> AdjustmentAnalysis:
    view.require_roles("Effects and adjustment sets")
    return analyze_adjustment(view.model, given=())


@dataclass(frozen=True)
class AdjustmentSet:
    view: View
    analysis: AdjustmentAnalysis

    @classmethod
    def ask(cls, view: View) -> "AdjustmentSet":
        candidates = _usual(view).adjustment.candidates
        given = BoundariesSettings.tried.among(candidates).multiselect_names(
            "Adjustment set",
            label_visibility="collapsed",
            placeholder="Adjusting for nothing. Pick nodes here or in the graph.",
        )
        return cls(view, _analyze(view, given))

    @classmethod
    def empty(cls, view: View) -> "AdjustmentSet":
        return cls(view, _analyze(view, ()))

    @property
    def adjustment(self) -> Adjustment:
        return self.analysis.adjustment

    @property
    def given(self) -> tuple[str, ...]:
        return self.analysis.given

    @property
    def validity(self) -> Validity:
        return self.analysis.validity

    @property
    def scale(self) -> Scale:
        return BoundariesSettings.scale.value if self.analysis.levels else "difference"

    @cached_property
    def numbers(self) -> Comparison:
        return self.numbers_with(self.given)

    def numbers_with(self, given: Sequence[str]) -> Comparison:
        return _numbers_with((self.analysis.key, *given), self.analysis, given)

    @cached_property
    def overall(self) -> Comparison:
        """`numbers`, without those that hold only at the chosen levels of the mediators."""
        return self.overall_with(self.given)

    def overall_with(self, given: Sequence[str]) -> Comparison:
        if not self.adjustment.is_direct:
            return self.numbers_with(given)
        key = self.analysis.key, self.scale, *given
        return _overall_with(key, self.analysis, given, self.scale)

    @cached_property
    def controlled(self) -> Listing[ControlledEffect]:
        return _controlled(self.analysis.key, self.analysis)

    def highlights(
        self,
        paths: Iterable[JudgedPath] | None = None,
        controls: Mapping[str, ControlKind] | None = None,
    ) -> Highlights:
        """By default, the paths that make the set valid or not."""
        paths = telling_paths(self.adjustment, self.validity) if paths is None else paths
        return set_highlights(self.given, paths, controls)

    def draw(self, highlights: Highlights | None = None) -> None:
        self.view.draw(highlights or self.highlights(), _HINT)

    def verdict(self) -> Html:
        """Whether the set is valid, with the three effects in a line."""
        numbers, truth = self.overall, truth_word(self.numbers.basis)
        truth += " direct" * self.adjustment.is_direct
        named = {
            f"{truth} {'risk ratio' if self.scale == 'ratio' else 'effect'}": numbers.true,
            "crude": numbers.crude,
        }
        named |= {"adjusted": numbers.adjusted} if self.given else {}
        values = {name: effect.on(self.scale) for name, effect in named.items() if effect}
        line = ", ".join(f"{n} {effect_text(v)}" for n, v in values.items() if v is not None)
        where = {"fitted": "in the fitted model: ", "illustration": "as an illustration: "}
        line = line and where.get(numbers.basis or "", "") + line
        title = verdict_title(self.validity, numbers, self.scale)
        detail = tag("span", f"{line[:1].upper()}{line[1:]}. ", css="muted") if line else ""
        weights = weights_sentence(self.adjustment, self.validity, numbers)
        spread = None
        if isinstance(self.adjustment, DirectAdjustment) and numbers.true is None:
            spread = controlled_sentence(self.adjustment, self.controlled, self.scale)
        notes = " ".join(filter(None, (spread, weights)))
        return cards.check(self.validity.valid, title, detail, notes)

    def show_caveats(self) -> None:
        """Why an effect has no number, and what stands behind those that do."""
        numbers, model, setting = self.numbers, self.view.model, BoundariesSettings.random_numbers
        can_illustrate = numbers.is_withheld and not model.is_fitted
        for note in why_no_numbers(self.view.model, numbers):
            if can_illustrate:
                notice(f"{note} The Model page sets or fits them.")
            else:
                notice(note, "warning")
        if can_illustrate:
            st.button("Illustrate with random numbers", on_click=setting.store, args=(True,))
        if label := basis_note(model, numbers.basis):
            show(label, css="muted")
        if numbers.basis == "illustration":
            st.button("Hide the illustration", on_click=setting.store, args=(False,))


def show_other_formula(tried: AdjustmentSet) -> None:
    """If no set is valid, says so, and gives any other formula."""
    adjustment = tried.adjustment
    if why := no_set_sentence(tried.view.model, adjustment):
        notice(why)
    if adjustment.formula:
        cards.formula(adjustment.set_by_formula, adjustment.outcome, (), adjustment.formula)
