"""How each line looks, in every chart. For an estimator, its place in the list decides."""

from dataclasses import dataclass

from mbexplorer.estimation.findimb.estimators.catalog import ESTIMATORS
from mbexplorer.render import styles


@dataclass(frozen=True)
class LineStyle:
    """`dash` is in pixels, and `symbol` is the name of one of Plotly's markers."""

    color: str
    dash: tuple[int, ...]
    symbol: str
    width: float = 2.5


_LINE_STYLES = (
    LineStyle(styles.GREEN, (), "circle"),
    LineStyle(styles.IMB.color, styles.IMB.dash, "square"),
    LineStyle(styles.OMB.color, (2, 5), "diamond"),
    LineStyle(styles.PURPLE, (9, 4, 2, 4), "triangle-up"),
    LineStyle(styles.VERMILION, (18, 5), "x"),
    LineStyle(styles.SKY, (5, 5), "star"),
    LineStyle(styles.GRAY, (9, 3, 2, 3, 2, 3), "triangle-down"),
)


def effect_styles(truth: str) -> dict[str, LineStyle]:
    """`truth` names the causal effect. Its line is wide, to show under one that is right."""
    return {
        truth.capitalize(): LineStyle(styles.IMB.color, (), "diamond", 6),
        "Crude": LineStyle(styles.OMB.color, (2, 4), "circle"),
        "Adjusted": LineStyle(styles.GIVEN.color, (10, 4), "square", 3),
    }


def estimator_style(name: str) -> LineStyle:
    return _LINE_STYLES[list(ESTIMATORS).index(name) % len(_LINE_STYLES)]


def estimator_styles() -> dict[str, LineStyle]:
    """By title."""
    return {each.title: estimator_style(name) for name, each in ESTIMATORS.items()}
