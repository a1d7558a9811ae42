"""The Boundaries page's settings. Where options are missing, the panel that asks knows them."""

from mbexplorer import limits
from mbexplorer.api.adjusting import Scale
from mbexplorer.api.links import held_levels
from mbexplorer.render.highlights import ALL
from mbexplorer_app.widgets.node_clicks import ClickSettings
from mbexplorer_app.widgets.settings import Choice, Number, Parsed, Switch

FEW_PATHS, MOST_PATHS = 3, 48


class BoundariesSettings(ClickSettings, page="boundaries"):
    intervened = Switch(key="do")
    projected = Switch()
    show = Choice[str]({"all": "All three", **{name: name for name in ALL}})
    cmb = Choice[int]()
    evidence = Choice[str]()
    level = Choice[str]()
    treated = Choice[str]()
    untreated = Choice[str]()
    scale = Choice[Scale]({"difference": "Risk difference", "ratio": "Risk ratio"})
    effect = Choice[str]({"total": "Total effect", "direct": "Direct effect"})
    held = Parsed(held_levels)
    random_numbers = Switch()
    parameter = Choice[str](key="dial")
    parameter_table = Choice[str](key="dial-table")
    parameter_start = Choice[int](key="dial-start")
    second_parameter = Choice[str](key="second-dial")
    second_parameter_table = Choice[str](key="second-dial-table")
    second_parameter_start = Choice[int](key="second-dial-start")
    instrument = Choice[str]()
    claim = Choice[object]()
    a = Choice[str](default=lambda s: next(iter(s.model.treatments), None))
    b = Choice[str](default=lambda s: s.model.outcome)
    hidden_causes = Switch(default=True)
    graph = Number(1, limits.LISTED_GRAPHS, 1)
    focus = Choice[str]()
    paths = Number(FEW_PATHS, MOST_PATHS, FEW_PATHS)
