"""What a click on a node means to the panel that is open on the Boundaries page."""

from mbexplorer_app.widgets.settings import Choice, Choices, Settings

# Each panel, with the question that each of its views answers. Links store the view as "panel".
PANELS = {
    "Overview": {"boundaries": "What predicts the outcome?"},
    "Why": {"why": "Why is it in or out?"},
    "Predict": {"try": "Is this set a CMB?", "bias": "Is seeing doing?", "subsets": "All subsets"},
    "Effect": {
        "effect": "How wrong?",
        "curve": "Curve",
        "map": "Map",
        "paths": "Paths",
        "scatter": "Scatter",
    },
    "Adjust": {"controls": "Good or bad control?", "sets": "Which sets work?", "table2": "Table 2"},
    "Check": {
        "separation": "Are two separated?",
        "fit": "What does the graph imply?",
        "class": "Equivalent graphs",
    },
}


class ClickSettings(Settings, page="boundaries"):
    """The part of the page's settings that the canvas writes, even after a switch of pages."""

    panel = Choice[str]([view for views in PANELS.values() for view in views])
    asked_about = Choice[str](lambda s: s.model.graph.nodes, key="selected")
    control = Choice[str](lambda s: s.model.graph.nodes)
    tried = Choices[str](lambda s: s.model.graph.nodes)
    given = Choices[str](lambda s: s.model.graph.nodes)


def receive_click(name: str) -> None:
    """Asks why about the node, or puts it in or out of the panel's conditioning set."""
    panel = ClickSettings.panel.value
    if panel == "why":
        ClickSettings.asked_about.store(name)
        return
    if panel != "separation":
        ClickSettings.control.store(name)
    setting = ClickSettings.given if panel == "separation" else ClickSettings.tried
    held = setting.value
    setting.store(tuple(n for n in held if n != name) if name in held else (*held, name))
