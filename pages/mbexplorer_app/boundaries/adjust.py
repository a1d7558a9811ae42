"""The Adjust panel: which variables and which sets to adjust for."""

from mbexplorer.api.adjusting import Control, ControlKind, Instrument
from mbexplorer.explain.adjustment import (
    TWO_QUESTIONS,
    cmb_against_sets,
    control_sentence,
    cut_instruments_note,
    cut_sets_note,
    instrument_reason,
    unsettled_note,
    why_no_instruments,
    why_no_optimal,
)
from mbexplorer.explain.effects import effect_text, instrument_sentence, unclear_sentence
from mbexplorer.render import styles
from mbexplorer.render.highlights import CONTROL_STYLES, control_paths
from mbexplorer.wording import in_reading_order, shown_set
from mbexplorer_app.boundaries import adjustment_set, cards
from mbexplorer_app.boundaries.adjustment_set import AdjustmentSet
from mbexplorer_app.boundaries.cards import Option, Section
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.text import Html, notice, show, tag

_MEANINGS: dict[ControlKind, str] = {
    "good": "It is part of a minimal addition that makes the set valid",
    "bad": "It spoils the set: it blocks the effect, follows from it, or opens a path",
    "neutral": "The set is valid with it and without it",
    "unclear": "The set is not valid either way, so the numbers decide",
}


def good_and_bad_controls(view: View) -> None:
    """Should I adjust for this variable? Each is a good, bad, neutral or unclear control."""
    tried = AdjustmentSet.ask(view)
    controls = tried.analysis.controls
    kinds = controls.kinds_with_members
    if not kinds:
        tried.draw()
        show(tried.verdict())
        notice("The model has no other measured variable to adjust for.")
        tried.show_caveats()
        return
    ordered = [
        name for kind in _MEANINGS for name in in_reading_order(kinds) if kinds[name] == kind
    ]
    control = controls.explain(BoundariesSettings.control.among(ordered).value)
    tried.draw(tried.highlights(control_paths(tried.adjustment, control), kinds))
    show(tried.verdict(), _control_card(tried, control))
    cards.show_options(
        cards.Section(
            kind.capitalize(),
            meaning,
            [
                cards.Option(name, {"control": name}, name == control.name, CONTROL_STYLES[kind])
                for name in ordered
                if kinds[name] == kind
            ],
        )
        for kind, meaning in _MEANINGS.items()
        if kind in kinds.values()
    )
    if note := unsettled_note(controls):
        notice(note)
    tried.show_caveats()


def _control_card(tried: AdjustmentSet, control: Control) -> Html:
    sentences: list[str | None] = [control_sentence(tried.adjustment, control)]
    if control.kind == "unclear":
        sentences += [unclear_sentence(tried.overall_with, tried.given, control.name, tried.scale)]
    title = control.name + ", as an addition to the rest of the set" * (
        control.name in tried.given and len(tried.given) > 1
    )
    text = tag("p", " ".join(filter(None, sentences)))
    return cards.card(CONTROL_STYLES[control.kind], text, title=title)


def valid_sets(view: View) -> None:
    """The minimal sets, the optimal one, the instruments and the CMBs."""
    tried = AdjustmentSet.ask(view)
    adjustment = tried.adjustment
    cmbs = [] if adjustment.is_direct else [_cmbs(tried)]
    name = BoundariesSettings.instrument.among(["", *adjustment.candidates]).value
    instrument = Instrument(name, tried.given)
    if instrument in adjustment.instruments:
        _show_instrument(tried, instrument)
    else:
        tried.draw()
        show(tried.verdict())
    instruments = [
        Option(
            each.name + f" given {shown_set(each.given)}" * bool(each.given),
            {"tried": each.given, "instrument": each.name},
            each == instrument,
        )
        for each in adjustment.instruments
    ]
    meaning = "Tied to the treatment, and to the outcome only through the treatment's effect"
    cards.show_options(
        [
            *_sets(tried),
            Section(
                "Instruments",
                meaning,
                instruments,
                cut_instruments_note(adjustment) or why_no_instruments(adjustment),
            ),
            *cmbs,
        ]
    )
    adjustment_set.show_other_formula(tried)
    found = tried.overall.by_formula
    if found and (value := found.on(tried.scale)) is not None:
        measure = "risk ratio" if tried.scale == "ratio" else "effect"
        show(tag("p", f"By this formula, the {measure} is {effect_text(value)}."))
    tried.show_caveats()


def _option(tried: AdjustmentSet, given: tuple[str, ...], text: str = "") -> Option:
    text = text or (shown_set(given) if given else "The empty set")
    return Option(text, {"tried": given, "instrument": ""}, given == tried.given)


def _sets(tried: AdjustmentSet) -> list[Section]:
    adjustment = tried.adjustment
    minimal, optimal = adjustment.minimal, adjustment.optimal
    meaning = "Valid sets that are no longer valid if any members are taken out"
    if not minimal.items:
        return [Section("Minimal sets", meaning, [], "None.")]
    listed = [_option(tried, given) for given in minimal.items]
    return [
        Section("Minimal sets", meaning, listed, cut_sets_note(adjustment)),
        Section(
            "Optimal set",
            "The valid set whose estimate varies least in large samples",
            [] if optimal is None else [_option(tried, optimal)],
            why_no_optimal(adjustment),
        ),
    ]


def _cmbs(tried: AdjustmentSet) -> Section:
    view, meaning = tried.view, cards.TERMS["CMB"]
    cmbs = view.searched_cmbs()
    if not cmbs:
        absent = "None found under selection." if view.model.selected else "None exists."
        return Section("CMBs", meaning, [], "Too many to search." if cmbs is None else absent)
    sets = {view.boundaries.without_treatment(cmb.set): cmb.set for cmb in cmbs}
    compared = tried.given if tried.given in sets else next(iter(sets))
    return Section(
        "CMBs",
        meaning,
        [_option(tried, given, shown_set(members)) for given, members in sets.items()],
        f"{TWO_QUESTIONS} {cmb_against_sets(tried.adjustment, compared)}"
        + " Under selection, other CMBs may exist." * bool(view.model.selected),
    )


def _show_instrument(tried: AdjustmentSet, instrument: Instrument) -> None:
    adjustment = tried.adjustment
    sentence, path = instrument_reason(adjustment, instrument)
    highlights = tried.highlights([])
    highlights.add([instrument.name], styles.INSTRUMENT)
    highlights.add_edges(path.path.edges, styles.INSTRUMENT_PATH)
    tried.draw(highlights)
    use = instrument_sentence(
        tried.view.model, adjustment, instrument, random_numbers=tried.analysis.random_numbers
    )
    show(cards.card(styles.INSTRUMENT, tag("p", f"{sentence} {use}"), title=instrument.name))
