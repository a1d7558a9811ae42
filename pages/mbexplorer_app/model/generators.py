"""The Model page's menus that make things from a seed: tables, whole models and samples."""

from functools import partial

import streamlit as st

from mbexplorer.api.editing import edited, random_replacement
from mbexplorer.api.projects import Project
from mbexplorer.api.sampling import check_sample, sample_download
from mbexplorer.errors import InputError
from mbexplorer.model.model import MAX_SEED, MAX_STRENGTH, Model
from mbexplorer_app import text
from mbexplorer_app.model.settings import ModelSettings
from mbexplorer_app.server import downloads
from mbexplorer_app.state.workspace import ShelfLabel, workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import controls

_STREAMED_CELLS = 500_000


def random_tables_menu(model: Model) -> None:
    with st.popover("Random tables"), st.container(width=340):
        if model.is_fitted:
            st.caption("A fitted model has no random tables. This drops its numbers and levels.")
            st.button("Make every table random", on_click=lambda: _edit(op="random tables"))
            return
        random = len(model.variables) - len(model.tables)
        st.caption(
            f"These apply to the tables that are random: {random} of {len(model.variables)}."
        )
        st.slider(
            "Effect strength",
            0.0,
            MAX_STRENGTH,
            model.strength,
            step=0.1,
            help="At 0 no parent has any effect. At 1 a lone parent's odds ratio is 9 to 25.",
            **controls.bound(
                "strength", model.strength, lambda s: _edit(op="strength", strength=s)
            ),
        )
        st.number_input(
            "Seed of the tables",
            0,
            MAX_SEED,
            model.seed,
            **controls.bound("seed", model.seed, lambda s: _edit(op="seed", seed=s)),
        )
        st.button(
            "Make every table random",
            disabled=not model.tables,
            on_click=lambda: _edit(op="random tables"),
        )


def random_coefficients_menu(model: Model) -> None:
    with st.popover("Random numbers"), st.container(width=340):
        st.caption(
            "This replaces every coefficient, and gives each variable mean 0 and variance 1."
        )
        if st.button("Draw new coefficients", disabled=not model.equations.coefficients):
            _edit(op="random coefficients")
            st.rerun()


def random_model_menu() -> None:
    with st.popover("Random model"), st.container(width=340):
        with st.container(horizontal=True):
            size = ModelSettings.random_size.input("Measured variables")
            latents = ModelSettings.random_latents.input("Latent variables")
        with st.container(horizontal=True):
            density = ModelSettings.random_density.input("Parents per variable", step=0.25)
            seed = ModelSettings.random_seed.input()
        if st.button("Generate", type="primary"):
            try:
                model = random_replacement(workspace().model, size, density, latents, seed)
                workspace().load(Project(model), ShelfLabel(name=f"Random model, seed {seed}"))
                st.rerun()
            except InputError as error:
                notice(str(error), "error")


def sample_menu(model: Model) -> None:
    with st.popover("Samples"), st.container(width=340):
        with st.container(horizontal=True):
            rows = ModelSettings.sample_rows.input("Rows", step=1000)
            seed = ModelSettings.sample_seed.input()
        text.show_simulation_note(model)
        _download("Observational CSV", "observational.csv", model, rows, seed, ())
        if not model.treatments:
            notice("Choose a treatment to sample a trial.")
        else:
            _download("Trial CSV", "trial.csv", model, rows, seed, model.treatments)


def _download(
    title: str, file: str, model: Model, rows: int, seed: int, x: tuple[str, ...]
) -> None:
    try:
        check_sample(model, rows, x)
    except InputError as error:
        return notice(str(error), "warning")
    pieces = partial(sample_download, model, rows, seed, x)
    if rows * len(model.variables) > _STREAMED_CELLS:
        return downloads.button(title, file, pieces)
    st.download_button(
        title, lambda: b"".join(pieces()), file, "text/csv", on_click="ignore", width="stretch"
    )
    return None


def _edit(**edit: object) -> None:
    work = workspace()
    work.edit(edited(work.model, edit))
