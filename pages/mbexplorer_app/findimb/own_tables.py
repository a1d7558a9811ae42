"""FindIMB on the user's tables: which they are, and what must be asked about their columns."""

from collections.abc import Callable, Sequence

import streamlit as st

from mbexplorer.api.column_plans import ROLES, Edits, PlannedTable, Role, Sources
from mbexplorer.api.findimb import FitOptions, LaterColumnError, Priors, findimb_computed
from mbexplorer.api.tables import UploadedTable
from mbexplorer.catalog.simulated_study import simulated_pair
from mbexplorer.errors import InputError
from mbexplorer.wording import counted, listing
from mbexplorer_app.findimb import own_results
from mbexplorer_app.findimb.settings import OWN_PRIORS, ask_priors
from mbexplorer_app.state import cache
from mbexplorer_app.tables import shared, uploads
from mbexplorer_app.tables.column_table import ColumnTable
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.widgets import controls

_PAIR = {"imb-observational": "Observational table", "imb-trial": "Trial table"}
_SINGLE = {"imb-both": "Table with both kinds of row"}
_SIMULATED = "imb-simulated"
_MATCHES = "imb-matches"
_CONFIRMED = "imb-confirmed"
_SHARED = "imb-shared"
# To use a column elsewhere is not to say that it was measured before the treatment.
_NOT_SHARED = (("gaps", "skip"), ("role", "covariate"))


def render(switch: Callable[[], object]) -> None:
    inputs, results = st.columns([1, 1.05], gap="small")
    with inputs, st.container(gap="xsmall", key="imb-inputs"):
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            switch()
            with st.popover("Settings"), st.container(width=400):
                priors, interval = ask_priors(OWN_PRIORS), _ask_interval()
            is_single = controls.private_choice("imb-single", False)
            st.toggle(
                "Both are in one table",
                is_single,
                **controls.bound_private("imb-single", is_single),
            )
        slots = _slots(_SINGLE if is_single else _PAIR)
        tables = [table for key, label in slots.items() if (table := uploads.table(key, label))]
        leading: list[Role] = ["indicator"] if is_single else []
        leading += ["treatment", "outcome"]
        columns = _ask_columns(tables, leading) if len(tables) == len(slots) else None
    with results, st.container(gap="xsmall", key="imb-results"):
        if columns is None:
            _welcome()
            return
        if [table.token for table in tables] == st.session_state.get(_SIMULATED):
            notice("These rows are simulated. They describe no real patients or drug.", "warning")
        try:
            planned = columns.planned()
            if planned.coded is None:
                raise InputError(planned.failure)
            if are_roles_settled(columns, planned, leading):
                _show_results(tables, columns, priors, interval)
        except LaterColumnError as question:
            ask_about_later_column(columns, question)
        except InputError as error:
            notice(str(error), "error")


def _slots(own: dict[str, str]) -> dict[str, str]:
    """The uploads by key. The Data page's table stands in for a first one that is not there."""
    (first, label), *others = own.items()
    if uploads.held(first) or not uploads.held(shared.UPLOAD):
        return own
    is_shared = controls.private_choice(_SHARED, True)
    st.toggle("Use the Data page's table", is_shared, **controls.bound_private(_SHARED, is_shared))
    return {shared.UPLOAD: label, **dict(others)} if is_shared else own


def _shared_edits(first: UploadedTable) -> Edits:
    """The Data page's plan, if this is its table. FindIMB cannot skip a missing value."""
    table = shared.of_upload()
    if table is None or table.file is not first:
        return {}
    return {
        name: {key: value for key, value in edit.items() if (key, value) not in _NOT_SHARED}
        for name, edit in table.columns.edits.items()
    }


def _ask_interval() -> float:
    masses = {str(mass): f"{mass:.0%}" for mass in (0.8, FitOptions.interval, 0.95, 0.99)}
    return float(
        controls.private_segments("imb-interval", "Intervals", masses, str(FitOptions.interval))
    )


def _ask_columns(tables: Sequence[UploadedTable], leading: Sequence[Role]) -> ColumnTable:
    columns = ColumnTable("imb", tables, leading, matches(tables), start=_shared_edits(tables[0]))
    columns.show("max(20rem, 100vh - 19.5rem)")
    ask_matches(tables)
    notice("A covariate must be measured before the treatment. Leave out any that was not.")
    uploads.show_notes(columns.planned().notes_for(needs_levels=True))
    return columns


def _show_results(
    tables: Sequence[UploadedTable], columns: ColumnTable, priors: Priors, interval: float
) -> None:
    planned = columns.planned()
    plan = planned.plan
    options = FitOptions(
        str(plan.named("treatment")),
        str(plan.named("outcome")),
        trial_column=plan.named("indicator"),
        trial_level=planned.trial_level,
        keep_column=sorted(planned.kept),
        omb=None if priors.average else own_results.fixed_omb(plan, tables),
        average=priors.average,
        dirichlet=priors.dirichlet,
        causal_prior=priors.causal,
        interval=interval,
    )
    inputs, arguments = (planned, vars(options)), (columns.sources, plan, options)
    findings = own_results.run_on_tables(
        "Fitting both methods", "imb-findings", inputs, findimb_computed, *arguments
    )
    own_results.render(findings, tables)


def _welcome() -> None:
    show(
        tag("h3", "Combine a small trial with many observational rows"),
        tag(
            "p",
            "See the treatment's average effect by the trial alone, the records alone, FindIMB and"
            " graded borrowing, which trusts the records only as far as the trial bears them out."
            " Subgroups and each patient's predictions follow, with what the data cannot show.",
        ),
        tag(
            "p",
            "Upload CSV, Excel, Stata, SPSS, SAS, R or Parquet, with a row for each patient. The"
            " tables stay in this session: they are never put in a link or a saved project.",
        ),
        css="imb-welcome",
    )
    with st.container(horizontal=True, gap="xsmall"):
        st.button("Try a simulated pair", type="primary", on_click=_try_simulated)
        for name, text in simulated_pair().items():
            st.download_button(
                name, text, name, "text/csv", on_click="ignore", icon=":material/download:"
            )


def _try_simulated() -> None:
    controls.set_private_choice("imb-single", False)
    for key, (name, text) in zip(_PAIR, simulated_pair().items(), strict=True):
        uploads.hold(key, name, text.encode())
    tables = [table for table in map(uploads.held, _PAIR) if table]
    st.session_state[_SIMULATED] = [table.token for table in tables]
    own_results.choose_desired(tables, "outcome", "recovered")


def matches(tables: Sequence[UploadedTable]) -> dict[str, str]:
    """For columns of the trial, the names that the observational table gives them."""
    observed, trial = _lone_columns(tables)
    chosen: dict[str, str] = controls.private_choice(_MATCHES, {})
    return {old: new for old, new in chosen.items() if old in trial and new in observed}


def ask_matches(tables: Sequence[UploadedTable]) -> None:
    matched, (observed, trial) = matches(tables), _lone_columns(tables)
    if not (observed and trial):
        return
    observed = [name for name in observed if name not in matched.values()]
    trial = [name for name in trial if name not in matched]
    with st.expander("Match columns that the two tables name differently", expanded=True):
        if observed and trial:
            with st.container(horizontal=True, gap="xsmall"):
                old = controls.private_choice("imb-match-trial", trial[0], trial)
                picked = controls.bound_private("imb-match-trial", old)
                st.selectbox("The trial's column", trial, trial.index(old), **picked)
                st.selectbox(
                    "is the same as",
                    observed,
                    None,
                    placeholder="an observational column",
                    **controls.bound(
                        f"imb-match-{len(matched)}",
                        None,
                        lambda new: controls.set_private_choice(_MATCHES, matched | {old: new}),
                    ),
                )
        if matched:
            with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
                pairs = (f"'{old}' as '{new}'" for old, new in matched.items())
                show(f"Reading {listing(pairs, 20)}.", css="muted")
                st.button(
                    "Undo the matches", on_click=controls.set_private_choice, args=(_MATCHES, {})
                )


def _lone_columns(tables: Sequence[UploadedTable]) -> tuple[list[str], list[str]]:
    def find() -> tuple[list[str], list[str]]:
        both = Sources({"first": tables[0].frame, "last": tables[-1].frame})
        lone = set(both.names).difference(both.shared)
        first, last = ([str(n).strip() for n in table.frame] for table in (tables[0], tables[-1]))
        return [n for n in first if n in lone], [n for n in last if n in lone]

    return cache.remembered("imb-lone", [table.token for table in tables], find)


def are_roles_settled(columns: ColumnTable, planned: PlannedTable, leading: Sequence[Role]) -> bool:
    """If they are not, this asks."""
    plan = planned.plan
    if vacant := [f"the {ROLES[role]}" for role in leading if plan.named(role) is None]:
        show(f"Under Role, choose {listing(vacant)}.", css="answer")
        return False
    guesses = [f"'{column.name}' the {ROLES[column.role]}" for column in planned.guessed]
    confirmed: set[tuple[str, str]] = controls.private_choice(_CONFIRMED, set())
    if not (asked := {(columns.subject, guess) for guess in guesses}) <= confirmed:
        show(f"Is {listing(guesses)}?", css="answer")
        show("This is a guess. If it is wrong, choose the right column under Role.", css="muted")
        st.button(
            "Yes, use these roles",
            type="primary",
            on_click=controls.set_private_choice,
            args=(_CONFIRMED, confirmed | asked),
        )
        return False
    if (indicator := plan.named("indicator")) and planned.trial_level is None:
        counts = planned.indicator_counts
        show(f"Which value of '{indicator}' stands for the trial's rows?", css="answer")
        st.selectbox(
            "The trial's rows",
            list(counts),
            None,
            format_func=lambda level: f"{level}: {counted(counts[level], 'row')}",
            **controls.bound(
                "imb-trial-level", None, lambda level: columns.change(indicator, trialLevel=level)
            ),
        )
        return False
    return True


def ask_about_later_column(columns: ColumnTable, question: LaterColumnError) -> None:
    show(str(question), css="answer")
    with st.container(horizontal=True, gap="xsmall"):
        for label, role in {"Leave it out": "out", "It was known before": "covariate"}.items():
            st.button(
                label,
                type="primary" if role == "out" else "secondary",
                on_click=columns.change,
                args=(question.column,),
                kwargs={"role": role},
            )
