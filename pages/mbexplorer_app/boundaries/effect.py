"""The Effect panel: the true, crude and adjusted effects, and how they follow from the model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from math import isnan
from typing import Any

import numpy as np
import streamlit as st
from numpy.typing import NDArray
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.adjusting import (
    AdjustmentAnalysis,
    AverageEffect,
    Coordinates,
    Dilemma,
    EffectSplit,
    Flaw,
    Parameter,
    PathShare,
    Tracing,
)
from mbexplorer.api.editing import edited
from mbexplorer.errors import InputError
from mbexplorer.explain.adjustment import baseline_sentence, has_g_formula
from mbexplorer.explain.boundaries import deciding_clause
from mbexplorer.explain.direct import split_sentence
from mbexplorer.explain.edits import describe_idle_edges
from mbexplorer.explain.effects import (
    effect_text,
    slopes_sentence,
    truth_word,
    what_happened,
    why_no_numbers,
)
from mbexplorer.explain.provenance import basis_note
from mbexplorer.graph.mixed import Variable, menu_name
from mbexplorer.model.model import Model
from mbexplorer.render import styles
from mbexplorer.render.highlights import add_paths, telling_paths
from mbexplorer.render.line_styles import effect_styles
from mbexplorer.render.picture import Highlights
from mbexplorer.wording import listing, name_text, number_text
from mbexplorer_app import components
from mbexplorer_app.boundaries import cards, direct
from mbexplorer_app.boundaries.adjustment_set import (
    AdjustmentSet,
    settings_compared,
    show_other_formula,
)
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.boundaries.view import View
from mbexplorer_app.frame import kinds
from mbexplorer_app.state import cache
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import Html, notice, show, table, tag
from mbexplorer_app.widgets.settings import Choice

# Doing and seeing have the colors that they have in the comparison by strata.
_ROWS = {
    "true": ("True", styles.IMB.color, "What setting the treatment does in the whole population"),
    "crude": ("Crude", styles.OMB.color, "The plain comparison in the rows that are seen"),
    "adjusted": ("Adjusted", styles.GIVEN.color, "The comparison within strata, averaged"),
    "by_formula": ("Formula", styles.PURPLE, "The value of the formula below"),
}
_SHOWN = "parameters-shown"
_ROUNDING = 1e-12
# A menu holds no more. Past it, a table is chosen first, and then a stretch of that table.
_MOST_LISTED = 300
_LABELS = ("Number to vary", "Second number to vary")
_TABLE_LABELS = ("In the table of", "The second in the table of")
_STRETCH_LABELS = ("Among its probabilities", "Among the second table's probabilities")
_POINTS = 400


def three_effects(view: View) -> None:
    """How wrong am I if I adjust for this set? The three effects on one axis."""
    tried = AdjustmentSet.ask(view)
    numbers, adjustment, dilemma = tried.numbers, tried.adjustment, tried.analysis.dilemma
    choices = _choices(dilemma).values() if dilemma else ()
    spoilers = [flaw.path for given, flaw in choices if given == tried.given]
    tried.draw(tried.highlights([*telling_paths(adjustment, tried.validity), *spoilers]))
    direct.show_held_levels(tried)
    if numbers.true or numbers.crude:
        components.mount("effects", _axis_data(tried), "effects/effects")
    story = what_happened(adjustment, tried.validity, tried.overall, tried.scale)
    show(cards.check(tried.validity.valid, f"{story.headline}.", story.sentence))
    if parts := slopes_sentence(adjustment.treatments, numbers):
        show(parts)
    if dilemma:
        show_other_formula(tried)
        _show_dilemma(tried, dilemma)
    direct.show_parts(tried)
    tried.show_caveats()
    if tried.analysis.levels and (numbers.basis or not numbers.is_withheld or view.model.tables):
        _ask_measure(tried)
    if not dilemma:
        show_other_formula(tried)
    if tried.given and not tried.validity.valid and numbers.adjusted:
        question = "When is adjusting the lesser evil?"
        st.button(question, on_click=BoundariesSettings.panel.store, args=("map",))
    if idle := describe_idle_edges(view.model):
        notice(idle, "warning")


def _choices(dilemma: Dilemma) -> dict[str, tuple[tuple[str, ...], Flaw]]:
    name, baseline = dilemma.name, dilemma.baseline
    return {
        f"Without {name}": (baseline, dilemma.without),
        f"With {name}": (tuple(sorted((*baseline, name))), dilemma.with_it),
    }


def _show_dilemma(tried: AdjustmentSet, dilemma: Dilemma) -> None:
    """The path that spoils each choice. A click tries it, and so draws that path."""
    options = []
    for text, (given, flaw) in _choices(dilemma).items():
        effect = tried.overall_with(given).adjusted
        value = effect.on(tried.scale) if effect else None
        title = text if value is None else f"{text}: {effect_text(value)}"
        detail = str(flaw.path.path)
        options.append(cards.Option(title, {"tried": given}, given == tried.given, detail=detail))
    meaning = f"An earlier treatment changes {dilemma.name}, which confounds a later one"
    note = baseline_sentence(dilemma)
    cards.show_options([cards.Section("Each choice has a bad path", meaning, options, note, True)])


def _truth_name(tried: AdjustmentSet) -> str:
    return "direct" if tried.adjustment.is_direct else truth_word(tried.numbers.basis)


def _axis_data(tried: AdjustmentSet) -> dict[str, Any]:
    """What `EffectAxis` in assets/components/effects/axis.js draws."""
    adjustment, scale = tried.adjustment, tried.scale
    rows = []
    for kind, (label, color, meaning) in _ROWS.items():
        label = _truth_name(tried).capitalize() if kind == "true" else label
        if kind == "true" and adjustment.is_direct:
            meaning = "What setting the treatment does with the mediators held"
        if kind == "by_formula" and has_g_formula(adjustment):
            label = "G-formula"
        effect = getattr(tried.numbers, kind)
        if effect or kind != "by_formula":
            look = {"kind": kind, "label": label, "color": color, "meaning": meaning}
            rows.append({**look, "value": effect and effect.on(scale)})
    caption = tried.analysis.measure(scale, tried.numbers.basis)
    return {"rows": rows, "isRatio": scale == "ratio", "caption": caption}


def _ask_measure(tried: AdjustmentSet) -> None:
    levels = tried.analysis.levels
    assert levels is not None
    model, settings = tried.view.model, BoundariesSettings
    outcomes = model.levels_of(tried.adjustment.outcome)
    is_one = len(tried.adjustment.treatments) == 1
    rows: dict[str, DeltaGenerator] = {}

    def ask(choice: Choice[str], name: str, label: str) -> str:
        if is_one:
            return choice.select(label)
        if name not in rows:
            show(tag("b", name))  # a widget's label is Markdown, so it cannot hold the name
            rows[name] = st.container(horizontal=True, width=340)
        with rows[name]:
            return choice.select(label)

    with st.container(horizontal=True, vertical_alignment="center"):
        settings.scale.segments("Measure", label_visibility="collapsed")
        with st.popover("Levels", key="effect-levels"):
            settings_compared(tried.analysis, ask)
            settings.level.among(outcomes, levels.outcome).select("Level of the outcome")


@dataclass(frozen=True)
class _Shown:
    """The parameters that the browser has, which its message is about."""

    subject: str
    parameters: Sequence[Parameter]


def curve(view: View) -> None:
    """What if one of the model's parameters were different?"""
    _vary(view, 1)


def effect_map(view: View) -> None:
    """Where adjusting is the lesser evil, over the range of two parameters."""
    _vary(view, 2)


def receive_parameters(message: dict[str, Any]) -> None:
    """A slider that is let go edits the model."""
    work = workspace()
    shown: _Shown | None = st.session_state.get(_SHOWN)
    if shown and message.get("subject") == shown.subject == _subject(work.model, shown.parameters):
        try:
            edit = {"op": "vary", "parameters": shown.parameters, "values": message["values"]}
            work.edit(edited(work.model, edit))
        except InputError as error:
            work.tell(str(error))


def _vary(view: View, count: int) -> None:
    row = st.container(horizontal=True, gap="xsmall")
    with row:
        tried = AdjustmentSet.ask(view)
    model, analysis = view.model, tried.analysis
    if tried.numbers.is_withheld:
        tried.draw()
        return tried.show_caveats()
    if model.is_linear:
        with st.container(horizontal=True, gap="xsmall"):
            parameters = _ask_parameters(analysis, count)
    else:
        # The name of a probability needs more room than the panel has.
        with row, st.popover("Vary", key="parameter-menu"), st.container(width=620, gap="xsmall"):
            parameters = _ask_parameters(analysis, count)
    tried.draw()
    if not (tried.numbers.true and tried.numbers.crude) and model.is_linear:
        return notice(" ".join(why_no_numbers(model, tried.numbers)), "warning")
    if len(parameters) < count:
        return notice(f"This model has {'only one number' if parameters else 'no number'} to vary.")
    direct.show_held_levels(tried)
    subject, key = _subject(model, parameters), f"{analysis.key} {tried.scale} {parameters}"
    st.session_state[_SHOWN] = _Shown(subject, parameters)
    data = _grid_data(key, tried, parameters)
    ticket = components.message("sensitivity").get("ticket")
    sent = {**data, "id": key, "subject": subject, "ticket": ticket}
    components.mount("sensitivity", sent, "shared/chart", "sensitivity/sensitivity")
    if label := basis_note(model, tried.numbers.basis):
        show(label, css="muted")
    return None


def _subject(model: Model, parameters: Sequence[Parameter]) -> str:
    """Stays the same while the model changes only in its numbers."""
    shape = model.graph, model.kind, sorted(model.levels.items(), key=repr), parameters
    return f"{workspace().current.epoch}-{hash(repr(shape))}"


@cache.shared("Computing exact effects…")
def _grid_data(tried: AdjustmentSet, parameters: Sequence[Parameter]) -> dict[str, Any]:
    model, levels = tried.view.model, tried.analysis.levels
    scale, basis = tried.scale, tried.numbers.basis
    found, advantage = tried.analysis.grid(parameters, scale)
    is_linear = model.is_linear
    what = tried.analysis.measure(scale, basis)
    unit = f"Each effect is the {what[0].lower()}{what[1:]}."
    undefined = f"Here, a stratum{' or the outcome' * (scale == 'ratio')} has probability zero."
    tie = "Adjusting makes no difference here."
    return {
        "parameters": [
            {
                "title": parameter.title(model),
                "values": axis.tolist(),
                "value": parameter.value(model),
            }
            for parameter, axis in zip(parameters, found.axes, strict=True)
        ],
        "effects": [
            {"name": name, "pen": line, "values": _listed(values, 6)}
            for (name, line), values in zip(
                effect_styles(_truth_name(tried)).items(),
                (found.true, found.crude, found.adjusted),
                strict=True,
            )
        ],
        "advantage": _listed(found.advantage, 2),
        "verdicts": [
            "Here, adjusting is worse than not adjusting.",
            tie if tried.given else "Pick a node to adjust for it, and compare.",
            "Here, adjusting is better than not adjusting.",
            "These coefficients are impossible." if is_linear else undefined,
        ],
        "isLinear": is_linear,
        "measure": f"Risk {scale}" if levels else "Effect",
        "summary": f"{advantage} {unit}",
    }


def _listed(values: NDArray[np.float64], digits: int) -> list[float | None]:
    cells = np.where(np.abs(values) < _ROUNDING, 0, values).ravel().tolist()
    return [None if isnan(cell) else float(f"{cell:.{digits}g}") for cell in cells]


def _ask_parameters(analysis: AdjustmentAnalysis, count: int) -> list[Parameter]:
    """Fewer than `count` if the model has no more."""
    model, settings = analysis.model, BoundariesSettings
    chosen: list[Parameter] = []
    look = {"label_visibility": "collapsed" if model.is_linear else "visible"}
    for place in range(count):
        offered = analysis.parameters(chosen, _ask_places(analysis.probability_counts(), place))
        if titled := {parameter.title(model): parameter for parameter in offered}:
            setting = (settings.parameter, settings.second_parameter)[place]
            chosen.append(titled[setting.among([*titled]).select(_LABELS[place], **look)])
    return chosen


def _ask_places(counts: Mapping[Variable, int], place: int) -> dict[Variable, range]:
    """Which of the tables' probabilities the menu at `place` lists."""
    if sum(counts.values()) <= _MOST_LISTED:
        return {variable: range(count) for variable, count in counts.items()}
    settings, names = BoundariesSettings, {menu_name(variable): variable for variable in counts}
    table = (settings.parameter_table, settings.second_parameter_table)[place]
    default = [*names][min(place, len(names) - 1)]
    variable = names[table.among([*names], default).select(_TABLE_LABELS[place])]
    start, count = 0, counts[variable]
    if count > _MOST_LISTED:
        stretches = {
            first: f"{first + 1:,} to {min(first + _MOST_LISTED, count):,}"
            for first in range(0, count, _MOST_LISTED)
        }
        stretch = (settings.parameter_start, settings.second_parameter_start)[place]
        start = stretch.among(stretches).select(_STRETCH_LABELS[place])
    return {variable: range(start, min(start + _MOST_LISTED, count))}


def paths(view: View) -> None:
    """The crude effect of a linear model, path by path, or else the total effect."""
    tried = AdjustmentSet.empty(view)
    # With several treatments, a path's share of the crude effect is not its coefficients' product.
    is_causal = tried.adjustment.is_direct or len(tried.adjustment.treatments) > 1
    if is_causal and view.model.is_linear:
        if split := tried.analysis.split():
            return _direct_and_indirect(tried, split)
        notice("Splitting the total effect needs the coefficient of each edge on a causal path.")
        return tried.show_caveats()
    what = f"Splitting the {'total' if is_causal else 'crude'} effect by path"
    if not (effects := _effects(tried, what)):
        return view.draw(Highlights())
    true, crude, _ = (effect.difference for effect in effects)
    truth = truth_word(tried.numbers.basis)
    tracing = tried.analysis.path_shares()
    [x] = tried.adjustment.treatments
    highlights = Highlights()
    add_paths(highlights, [*tracing.blocked, *tracing.opened])
    for share in reversed(tracing.paths):
        highlights.add_edges(share.path.edges, _path_style(share))
    view.draw(highlights)
    show(
        f"The crude effect, {effect_text(crude)}, is the {truth} effect, {effect_text(true)},"
        f" plus a bias of {effect_text(crude - true)}.",
        css="answer",
    )
    show(table(["Path", "Carries"], _path_rows(tracing), "path-shares"))
    is_scaled = any(_is_scaled(share) for share in tracing.paths)
    show(
        "An open path carries the product of its coefficients. A path with a collider is blocked,"
        " and carries nothing",
        ", unless selection opens it." if tracing.opened else ".",
        ""
        if any(judged.path.is_directed for judged in tracing.blocked)
        else f" The causal paths add up to the {truth} effect.",
        f" A factor in brackets is the variance at the path's top (1 at a ↔) over {x}'s."
        if is_scaled
        else "",
        css="muted",
    )
    return tried.show_caveats()


def _direct_and_indirect(tried: AdjustmentSet, split: EffectSplit) -> None:
    own = replace(styles.CAUSAL_PATH, label=f"direct: {effect_text(split.direct)}")
    other = replace(styles.INDIRECT_PATH, label=f"indirect: {effect_text(split.indirect)}")
    highlights, parts = Highlights(), []
    for share in split.paths.items:
        kind, style = ("direct", own) if len(share.path.nodes) == 2 else ("indirect", other)
        highlights.add_edges(share.path.edges, style)
        detail = f"{kind}: {' × '.join(map(number_text, share.coefficients))}"
        parts.append((str(share.path), detail, share.value, style.color))
    if not split.paths.complete:
        rest = split.total - sum(share.value for share in split.paths.items)
        parts.append(("All other paths", f"the list is cut at {len(parts)}", rest, other.color))
    parts.append(("Total effect", "", split.total, styles.IMB.color))
    tried.view.draw(highlights)
    show(split_sentence(split), css="answer")
    show(table(["Path", "Carries"], _bar_rows(parts), "path-shares"))
    show(
        "Each directed path carries the product of its coefficients.",
        " One that passes another treatment carries nothing, since that treatment is set."
        * (len(tried.adjustment.treatments) > 1),
        css="muted",
    )
    if label := basis_note(tried.view.model, split.basis):
        show(label, css="muted")


def scatter_plot(view: View) -> None:
    """The effects of a linear model, as lines through a sample."""
    tried = AdjustmentSet.ask(view)
    tried.draw()
    if not (effects := _effects(tried, "A scatter plot")):
        return
    across, up = tried.analysis.scatter(_POINTS)
    [x], y, given = tried.adjustment.treatments, tried.adjustment.outcome, tried.given
    lines = [
        {"name": name, "pen": line, "slope": round(effect.difference, 12)}
        for (name, line), effect in zip(
            effect_styles(_truth_name(tried)).items(), effects, strict=True
        )
    ]
    names = listing(map(name_text, given), 3)
    data = {
        "x": _axis(x, across),
        "y": _axis(y, up),
        "effects": lines if given else lines[:2],
        "removal": names and f"Take out what {names} explain{'s' * (len(given) == 1)}",
    }
    components.mount("scatter", data, "shared/chart", "scatter/scatter")
    show(
        f"The points are {_POINTS} sampled units, and the slopes are exact. The points follow the"
        " crude line. ",
        f"With the part of {names} taken out of both variables, they follow the adjusted line."
        if given
        else "Pick a node to add the adjusted line.",
        css="muted",
    )
    tried.show_caveats()


def _effects(
    tried: AdjustmentSet, what: str
) -> tuple[AverageEffect, AverageEffect, AverageEffect] | None:
    """The true, crude and adjusted effects. If they cannot be had, the page says why."""
    if not tried.view.model.is_linear:
        kinds.offer_linear(what)
        return None
    found = tried.numbers
    if found.true and found.crude and found.adjusted:
        return found.true, found.crude, found.adjusted
    tried.show_caveats()
    return None


def _axis(name: str, values: Coordinates) -> dict[str, Any]:
    return {"title": name, "seen": values.seen.tolist(), "rest": values.rest.tolist()}


def _path_style(share: PathShare) -> styles.Style:
    return styles.CAUSAL_PATH if share.path.is_directed else styles.OPEN_PATH


def _is_scaled(share: PathShare) -> bool:
    return abs(share.scale - 1) > 1e-9


def _path_rows(tracing: Tracing) -> list[list[str]]:
    parts: list[tuple[str, str, float, str]] = []
    for share in tracing.paths:
        factors = [*map(number_text, share.coefficients)]
        factors += [f"[{number_text(share.scale)}]"] * _is_scaled(share)
        kind = "causal" if share.path.is_directed else "confounding"
        detail = f"{kind}: {' × '.join(factors)}"
        parts.append((str(share.path), detail, share.value, _path_style(share).color))
    if tracing.others is not None:
        cut = f"the list is cut at {len(tracing.paths)}"
        parts.append(("All other open paths", cut, tracing.others, styles.GRAY))
    parts += [(str(each.path), deciding_clause(each), 0, styles.GRAY) for each in tracing.blocked]
    if tracing.selection is not None:
        opened = listing([str(each.path) for each in tracing.opened])
        how = "how seeing only the selected rows changes the slope"
        title = f"Selection opens {opened}" if opened else "Selection"
        if opened or effect_text(tracing.selection) != "0":
            parts.append((title, how, tracing.selection, styles.OPEN_PATH.color))
    parts.append(
        ("Crude effect", "" if parts else "no path is open", tracing.crude, styles.OMB.color)
    )
    return _bar_rows(parts)


def _bar_rows(parts: Sequence[tuple[str, str, float, str]]) -> list[list[str]]:
    """Each part is a title, a detail, a value and a color."""
    largest = max(abs(value) for _, _, value, _ in parts) or 1
    return [
        [tag("div", tag("b", title), tag("div", detail, css="muted")), _bar(value, largest, color)]
        for title, detail, value, color in parts
    ]


def _bar(value: float, largest: float, color: str) -> Html:
    style = f"--mark:{color};--share:{100 * abs(value) / largest:.1f}%"
    bar = tag("span", css="meter", style=style)
    return tag("span", bar, effect_text(value), style="white-space:nowrap")
