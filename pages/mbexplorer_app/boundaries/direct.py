"""The parts of the Effect and Adjust panels for direct effects, and Table 2."""

from mbexplorer.api.adjusting import (
    AdjustmentAnalysis,
    DirectAdjustment,
    TermNumbers,
)
from mbexplorer.explain.direct import (
    TERM_TITLES,
    TERMS_WITH_LEVELS,
    controlled_sentence,
    levels_text,
    split_sentence,
    structure_note,
    term_sentence,
)
from mbexplorer.explain.effects import effect_text, truth_word
from mbexplorer.render.highlights import TERM_STYLES, term_highlights
from mbexplorer_app.boundaries import cards
from mbexplorer_app.boundaries.adjustment_set import AdjustmentSet
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.state import cache
from mbexplorer_app.text import notice, show, tag

_table2 = cache.shared("Computing exact effects…")(AdjustmentAnalysis.table2)


def show_held_levels(tried: AdjustmentSet) -> None:
    """Goes above numbers that would otherwise pass for the one direct effect."""
    if tried.overall != tried.numbers:
        at = tag("b", f"At {levels_text(tried.analysis.at)} only.")
        show(tag("p", at, " Other levels give other numbers."))


def show_parts(tried: AdjustmentSet) -> None:
    """A linear model's split, or a categorical one's effect at each level of the mediators."""
    adjustment, analysis = tried.adjustment, tried.analysis
    if not isinstance(adjustment, DirectAdjustment):
        return
    if note := structure_note(adjustment):
        notice(note)
    if adjustment.mediators and (split := analysis.split()):
        show(tag("p", split_sentence(split)))
    rows = tried.controlled
    if not rows.items:
        return
    options = []
    for row in rows.items:
        numbers = row.numbers
        named = {truth_word(numbers.basis): numbers.true, "by the formula": numbers.by_formula}
        named |= {"adjusted": numbers.adjusted} if tried.given else {}
        values = {name: effect.on(tried.scale) for name, effect in named.items() if effect}
        detail = ", ".join(f"{n} {effect_text(v)}" for n, v in values.items() if v is not None)
        stores = {"held": [*map(list, row.at.items())]}
        options.append(
            cards.Option(levels_text(row.at), stores, row.at == analysis.at, None, detail or "none")
        )
    meaning = "The effect of the treatment while the mediators are held at these levels"
    sentence = controlled_sentence(adjustment, rows, tried.scale)
    cards.show_options(
        [cards.Section("Controlled direct effects", meaning, options, sentence, True)]
    )


def table_two(view: View) -> None:
    """In a regression of the outcome on the treatment and the set, what is each coefficient?"""
    tried = AdjustmentSet.ask(view)
    terms = _table2(tried.analysis.key, tried.analysis)
    name = BoundariesSettings.control.among([term.name for term, _ in terms]).value
    term = next(term for term, _ in terms if term.name == name)
    tried.draw(term_highlights(term))
    options = [
        cards.Option(
            f"{each.name}: {TERM_TITLES[each.kind].lower()}",
            {"control": each.name},
            each is term,
            TERM_STYLES[each.kind],
            _figures(numbers),
        )
        for each, numbers in terms
    ]
    title = f"Coefficients in a regression of {term.outcome}"
    meaning = "A study's Table 2 often lists these as if each were that variable's total effect"
    cards.show_options([cards.Section(title, meaning, options, in_rows=True)])
    show(cards.card(TERM_STYLES[term.kind], tag("p", term_sentence(term)), title=term.name))
    if not tried.given:
        show("Pick nodes to put them in the regression.", css="muted")
    if view.model.is_linear:
        tried.show_caveats()
    else:
        show(TERMS_WITH_LEVELS, css="muted")


def _figures(numbers: TermNumbers) -> str:
    named = {"coefficient": numbers.coefficient, "total": numbers.total, "direct": numbers.direct}
    return ", ".join(f"{name} {effect_text(v)}" for name, v in named.items() if v is not None)
