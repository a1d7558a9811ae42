"""What every panel is given: the model's boundaries, and the canvas to draw on."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from mbexplorer.api.adjusting import has_mediator
from mbexplorer.api.editing import graph_only
from mbexplorer.api.graphs import (
    Boundaries,
    BoundaryAnalysis,
    CausalBoundary,
    Progress,
    analyze_boundaries,
    shown_graph,
)
from mbexplorer.errors import InputError, LimitError
from mbexplorer.graph.mixed import Graph
from mbexplorer.model.model import Model
from mbexplorer.render.highlights import add_cut, boundary_highlights, default_highlights
from mbexplorer.render.picture import Highlights, Picture
from mbexplorer_app.boundaries.settings import BoundariesSettings
from mbexplorer_app.frame import kinds
from mbexplorer_app.frame.model_bar import ModelBar
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice
from mbexplorer_app.widgets import canvas, nearby
from mbexplorer_app.widgets.node_clicks import PANELS

_QUICK_NODES = 60


def is_quick(model: Model) -> bool:
    """Whether drawing the model and searching for its CMBs take milliseconds."""
    if len(model.graph.nodes) > _QUICK_NODES:
        return False
    if not model.treatments or model.outcome is None:
        return True
    try:
        return analyze_boundaries(model).is_small
    except InputError:
        return True


def opening_picture(model: Model) -> Picture | None:
    """What the page draws while `_is_opening_view` holds and no node is chosen."""
    return nearby.whole(model).draw(model, default_highlights(model)) if is_quick(model) else None


def _is_opening_view() -> bool:
    stored, settings = workspace().settings, BoundariesSettings
    changes = (settings.cmb.key, settings.intervened.key, settings.projected.key, nearby.SETTING)
    is_overview = (settings.panel.value, settings.show.value) == ("boundaries", "all")
    return is_overview and not any(map(stored.get, changes))


def is_direct_offered(model: Model) -> bool:
    """Only where there is a mediator, and a question that the choice would change."""
    settings = BoundariesSettings.read()
    if settings.panel not in (*PANELS["Effect"], "controls", "sets"):
        return False
    return settings.effect == "direct" or has_mediator(model)


def ask_graph_options() -> tuple[bool, bool]:
    settings = BoundariesSettings.read()
    model = settings.model
    # Adjustment's paths run through latent nodes and into the treatment, so both must be drawn.
    # The independencies that a table is tested for are also those of the graph as it is.
    if settings.panel in (*PANELS["Effect"], *PANELS["Adjust"], "fit", "class"):
        if is_direct_offered(model):
            BoundariesSettings.effect.segments("Effect", label_visibility="collapsed")
        return False, False
    # A switch that is on can always be turned off, even when it has nothing left to act on.
    intervened = projected = False
    with st.container(width="content", gap=None, key="graph-options"):
        if model.treatments or settings.intervened:
            intervened = BoundariesSettings.intervened.toggle(
                "After do(X)", help="Setting the treatment by intervention cuts every edge into it."
            )
        if model.graph.latent or settings.projected:
            projected = BoundariesSettings.projected.toggle(
                "Latents as ↔",
                help="Projects the latent nodes out, as is done before any boundary is computed.",
            )
    return intervened and bool(model.treatments), projected


@contextmanager
def progress_bar(text: str) -> Iterator[Progress]:
    """Appears only if the work reports. Each report also lets a new edit interrupt the work."""
    slot = st.empty()
    yield lambda share: slot.progress(share, text)
    slot.empty()


@dataclass
class View:
    stage: DeltaGenerator
    bar: ModelBar
    intervened: bool
    projected: bool
    model: Model = field(default_factory=lambda: workspace().model)
    _drawn: bool = False

    def run(self, panel: Callable[["View"], None]) -> None:
        """Whatever the panel refuses, the canvas is there to mend the model with."""
        try:
            with kinds.needing_levels("panel"):
                panel(self)
        except InputError as error:
            notice(str(error), "warning")
        if not self._drawn:
            self.draw(Highlights())

    @property
    def graph(self) -> Graph:
        """The graph on the canvas, in which paths must be found."""
        return shown_graph(self.model, projected=self.projected)

    @property
    def drawn_treatments(self) -> list[str]:
        """A latent one is not on the canvas while latent nodes are projected out."""
        graph = self.graph
        return [name for name in self.model.treatments if name in graph.index]

    @property
    def analysis(self) -> BoundaryAnalysis:
        self.require_roles("The three boundaries")
        return analyze_boundaries(self.model)

    @property
    def boundaries(self) -> Boundaries:
        return self.analysis.boundaries

    @property
    def chosen_node(self) -> str | None:
        name = canvas.chosen_node()
        return name if name in self.graph.index else None

    def cmbs(self) -> tuple[CausalBoundary, ...]:
        """Call this before `draw`. A long search shows the other two boundaries meanwhile."""
        analysis = self.analysis
        if not analysis.is_searched and not is_quick(self.model):
            with progress_bar("Searching the IMB's subsets for CMBs…") as report:

                def progress(share: float) -> None:
                    if not self._drawn:
                        self.draw(boundary_highlights(analysis.boundaries))
                    report(share)

                analysis.cmbs(progress)
            if self._drawn:
                st.rerun()
        return analysis.cmbs()

    def searched_cmbs(self) -> tuple[CausalBoundary, ...] | None:
        """None if there are too many subsets to search."""
        try:
            return self.cmbs()
        except LimitError:
            return None

    def chosen_cmb(self) -> CausalBoundary | None:
        cmbs = self.searched_cmbs()
        return cmbs[BoundariesSettings.cmb.among(range(len(cmbs))).value] if cmbs else None

    def draw(self, highlights: Highlights, click_hint: str = "") -> None:
        """With a `click_hint`, a click on a node goes to the panel, as the hint says."""
        graph, model = self.graph, self.model
        if self.intervened:
            add_cut(highlights, graph, self.drawn_treatments)
        if graph is not model.graph:
            model = graph_only(model, graph)
        picture = nearby.picture(model, highlights)
        self.bar.picture = lambda: picture
        self._drawn = True
        with self.stage:
            is_previewed = _is_opening_view() and is_quick(self.model)
            canvas.show(picture, click_hint, opening_picture if is_previewed else None)

    def instead_of_canvas(self, picture: Picture) -> DeltaGenerator:
        """The stage, for a panel that draws its own pictures. Exports show this one."""
        self.bar.picture, self._drawn = lambda: picture, True
        return self.stage

    def require_roles(self, answers: str) -> None:
        """`answers` names what needs a treatment and an outcome, for the message."""
        model = self.model
        if model.possible_outcomes:
            raise model.missing_role("outcome")
        if not model.treatments or model.outcome is None:
            raise InputError(
                f"{answers} need a treatment and an outcome. Choose them above, or"
                " click a node and press As treatment or As outcome."
            )
