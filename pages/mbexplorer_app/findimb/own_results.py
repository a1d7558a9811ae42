"""What was found in the user's tables: the average effects first, then the other views."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from hashlib import sha256
from typing import Any, TypeVar
from uuid import uuid4

import streamlit as st

from mbexplorer.api.column_plans import Plan
from mbexplorer.api.findimb import (
    BORROWING,
    DIRECTIONS,
    Findings,
    FitOptions,
    Forecast,
    forecast_frame,
    forecast_table,
    result_files,
    subgroup_columns,
    subgroups,
)
from mbexplorer.api.saving import spreadsheet
from mbexplorer.api.tables import UploadedTable
from mbexplorer.errors import InputError
from mbexplorer.explain.cautions import (
    column_warnings,
    effect_cautions,
    no_effects,
    no_posterior,
    study_notes,
)
from mbexplorer.explain.findimb import Conclusion, arms_table, bias_table, bins_table, overlap_table
from mbexplorer.explain.predictions import forecast_notes, posterior_sentence
from mbexplorer.render.findimb_report import forecast_html, posterior_html
from mbexplorer.render.forest import bias_stops, methods_forest, subgroups_forest
from mbexplorer.render.report import STYLES, forest_html, table_html
from mbexplorer.wording import TextTable, listing, shown_set
from mbexplorer_app import components
from mbexplorer_app.server import background
from mbexplorer_app.state import cache
from mbexplorer_app.tables import uploads
from mbexplorer_app.text import notice, show
from mbexplorer_app.widgets import controls

T = TypeVar("T")
_LEVEL = "imb-desired"
_SUBJECT = "imb-desired-of"
_FIXED = "imb-fixed-omb"
_VIEWS = {
    "subgroups": "Subgroups",
    "units": "Patients",
    "overlap": "Overlap",
    "bias": "Bias",
    "findimb": "FindIMB",
}
_ROWS = 200
_UNITS = {"strata": "These rows", "new": "New patients"}
_BARS = 4


def render(fitted: Findings, tables: Sequence[UploadedTable]) -> None:
    st.html(STYLES)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        desired = _ask_desired(tables, fitted)
        against = _ask_against(tables, fitted)
        st.space("stretch")
        downloads = st.popover("Download", icon=":material/download:")
    choices: dict[str, Any] = {"against": against, "prefers_graded": _prefers_graded()}
    findings = cache.remembered("imb-asked", (fitted, choices), lambda: replace(fitted, **choices))
    conclusion = _lead(findings, desired)
    for note in study_notes(findings):
        notice(note, "warning")
    _offer_omb(findings, tables)
    view = controls.private_segments(
        "imb-view", "View", _VIEWS, "subgroups", label_visibility="collapsed"
    )
    if view == "units":
        _patients(findings, desired)
    else:
        _show_view(view, findings, conclusion)
    try:
        forecasts = _forecasts(findings, desired)
    except InputError as error:
        if view != "units":  # which has said so
            notice(str(error), "error")
        return
    with downloads:
        _downloads(forecasts)


def _lead(findings: Findings, desired: str | None) -> Conclusion | None:
    if not findings.has_effects:
        notice(no_effects(findings), "warning")
        return None
    conclusion = Conclusion(findings.effects, desired)
    show(conclusion.sentence, css="answer")
    for warning in column_warnings(findings):
        notice(warning, "warning")
    st.html(forest_html(methods_forest(conclusion)))
    for warning in filter(None, [conclusion.disagreement, conclusion.partial_borrowing]):
        notice(warning, "warning")
    for remark in filter(None, [conclusion.blind_spot, *effect_cautions(findings)]):
        notice(remark)
    return conclusion


def run_on_tables(
    title: str, slot: str, inputs: object, function: Callable[..., T], *arguments: object
) -> T:
    """The function's result, which is computed again only when `inputs` differ."""
    key = cache.remembered(f"{slot}-key", inputs, lambda: uuid4().hex)
    return background.run(title, key, function, *arguments, slot=slot, private=True)


def choose_desired(tables: Sequence[UploadedTable], column: str, level: str | None) -> None:
    controls.set_private_choice(_SUBJECT, _choice_subject(tables, column))
    controls.set_private_choice(_LEVEL, level)


def _ask_desired(tables: Sequence[UploadedTable], findings: Findings) -> str | None:
    """Nothing is chosen at first: the last level is as often "died" as "recovered"."""
    study = findings.study
    # "yes" may be the aim in one column, and the harm in the next.
    if controls.private_choice(_SUBJECT, None) != _choice_subject(tables, study.outcome):
        choose_desired(tables, study.outcome, None)
    aims = list(DIRECTIONS if study.has_numeric_outcome else study.outcomes)
    desired: str | None = controls.private_choice(_LEVEL, None, aims)
    st.selectbox(
        "Desired outcome",
        aims,
        None if desired is None else aims.index(desired),
        placeholder="Choose, to see which is best",
        help="The best treatment is the one that makes this outcome most probable. For a number,"
        " say whether higher or lower is desired.",
        width=250,
        **controls.bound_private(_LEVEL, desired),
    )
    return desired


def _ask_against(tables: Sequence[UploadedTable], findings: Findings) -> str:
    """The treatment that the others are set against: at first, one that is named like a control."""
    study = findings.study
    arms = study.experimental.seen(study.treatment)
    subject = repr(_choice_subject(tables, study.treatment))
    key = f"imb-against-{sha256(subject.encode()).hexdigest()[:8]}"
    against = controls.private_choice(key, findings.against, arms)
    st.selectbox(
        "Set against",
        arms,
        arms.index(against),
        help="Each effect is a treatment's outcome minus this one's.",
        width=150,
        **controls.bound_private(key, against),
    )
    return against


def _choice_subject(tables: Sequence[UploadedTable], column: str) -> tuple[str, ...]:
    return column, *(table.token for table in tables)


def fixed_omb(plan: Plan, tables: Sequence[UploadedTable]) -> tuple[str, ...] | None:
    """The set that the user took. It holds only for the tables and plan that it was found for."""
    taken: dict[object, tuple[str, ...]] = controls.private_choice(_FIXED, {})
    return taken.get(_omb_subject(plan, tables))


def _offer_omb(findings: Findings, tables: Sequence[UploadedTable]) -> None:
    if findings.safer_omb:
        taken = {_omb_subject(findings.plan, tables): findings.safer_omb.members}
        st.button(
            "Use that set as the OMB", on_click=controls.set_private_choice, args=(_FIXED, taken)
        )
    elif findings.design.omb:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            show(f"The OMB is fixed to {shown_set(findings.design.omb)}.", css="muted")
            st.button("Learn it again", on_click=controls.set_private_choice, args=(_FIXED, {}))


def _omb_subject(plan: Plan, tables: Sequence[UploadedTable]) -> object:
    return *plan.used, *(table.token for table in tables)


def _downloads(forecasts: Sequence[Forecast]) -> None:
    def for_excel(write: Callable[[], str]) -> bytes:
        return spreadsheet(write())

    for name, write in result_files(forecasts).items():
        stem, _, kind = name.partition(".")
        content = partial(for_excel, write) if kind == "csv" else write
        label = f"{stem.title()} ({kind.upper()})"
        st.download_button(label, content, name, f"text/{kind}", on_click="ignore", width="stretch")


def _prefers_graded() -> bool:
    return controls.private_choice("imb-method", FitOptions.borrow) == "graded"


def _patients(findings: Findings, desired: str | None) -> None:
    with st.container(horizontal=True, gap="small"):
        units = controls.private_segments("imb-units", "Predict for", _UNITS, "strata")
        if findings.posterior and not findings.regressions.units_past_limit:
            controls.private_segments("imb-method", "By", BORROWING, str(FitOptions.borrow))
    table = uploads.table("imb-patients", "New patients") if units == "new" else None
    if units == "new" and table is None:
        needed = listing(map(repr, findings.predictors), 20)
        show(f"A row for each patient{needed and ', with the columns '}{needed}.", css="muted")
        return
    try:
        forecast = _for_patients(findings, desired, table) if table else _own(findings, desired)
    except InputError as error:
        notice(str(error), "error")
        return
    uploads.show_notes(forecast_notes(forecast))
    st.html(forecast_html(forecast, _ROWS))


def _forecasts(findings: Findings, desired: str | None) -> list[Forecast]:
    """What the downloads hold: the fitted rows' predictions, and then any new patients'."""
    own, table = _own(findings, desired), uploads.held("imb-patients")
    if table is None or controls.private_choice("imb-units", "strata") != "new":
        return [own]
    try:
        return [own, _for_patients(findings, desired, table)]
    except InputError:
        return [own]  # The view of the patients says why.


def _own(findings: Findings, desired: str | None) -> Forecast:
    inputs = findings, desired
    return run_on_tables(
        "Predicting", "imb-strata", inputs, forecast_table, findings, None, desired
    )


def _for_patients(findings: Findings, desired: str | None, table: UploadedTable) -> Forecast:
    inputs, arguments = (findings, desired, table), (findings, table.frame, table.name, desired)
    return run_on_tables("Predicting", "imb-forecast", inputs, forecast_frame, *arguments)


def _show_view(view: str, findings: Findings, conclusion: Conclusion | None) -> None:
    if view == "findimb" or conclusion is None:
        _findimb(findings, conclusion)
    elif view == "subgroups":
        _subgroups(findings, conclusion)
    elif view == "bias":
        _bias(conclusion)
    else:
        _table(arms_table(findings))
        _table(overlap_table(findings))


def _table(table: TextTable) -> None:
    if table.rows:
        st.html(table_html(table))


def _subgroups(findings: Findings, conclusion: Conclusion) -> None:
    if not (names := subgroup_columns(findings)):
        show("No covariate has few enough levels or bins to give subgroups.", css="muted")
        return
    name = controls.private_choice("imb-subgroups", names[0], names)
    st.selectbox(
        "Divide by",
        names,
        names.index(name),
        format_func="By {}".format,
        label_visibility="collapsed",
        width=250,
        **controls.bound_private("imb-subgroups", name),
    )
    inputs = findings, name
    groups = run_on_tables("Fitting the subgroups", "imb-groups", inputs, subgroups, *inputs)
    st.html(forest_html(subgroups_forest(conclusion, groups)))


def _bias(conclusion: Conclusion) -> None:
    if not any(map(conclusion.effects.borrows, conclusion.contrasts)):
        show("Nothing was borrowed, so there is no bias to assume.", css="muted")
        return
    stops = [stop | {"forest": forest_html(stop["forest"])} for stop in bias_stops(conclusion)]
    data = {"stops": stops, "styles": STYLES.read_text(encoding="utf-8")}
    components.mount("assumed-bias", data, "assumed-bias/assumed-bias")
    _table(bias_table(conclusion))


def _findimb(findings: Findings, conclusion: Conclusion | None) -> None:
    if (posterior := findings.posterior) is None:
        notice(no_posterior(findings))
        return
    show(posterior_sentence(posterior))
    if posterior.study.observational.rows:
        learned = "The most probable OMB" if posterior.priors.average else "The OMB"
        show(
            f"Which set is the IMB? {learned} of the observational rows is"
            f" {shown_set(posterior.omb)}. “Causal” means that those rows may be pooled: the trial"
            " found no bias, which is not to say that there is none.",
            css="muted",
        )
    if posterior.study.observational.rows or posterior.predictors:
        st.html(posterior_html(posterior, _BARS))
    if conclusion:
        inputs = findings, conclusion.level
        _table(
            run_on_tables("Trying other bins", "imb-bins", inputs, bins_table, findings, conclusion)
        )
