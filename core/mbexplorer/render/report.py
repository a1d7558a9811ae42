"""What all reports share: the templates of assets/report, which print on A4, and their pieces."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import jinja2

from mbexplorer.assets import ASSETS
from mbexplorer.render import styles
from mbexplorer.render.forest import Forest
from mbexplorer.wording import TextTable, percent, set_text

STYLES = ASSETS / "report" / "results.css"
_COMMAND_WIDTH = 76


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(ASSETS / "report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(percent=percent, set_text=set_text, wrapped=_wrapped)
    environment.globals.update(causal_color=styles.CMB.color, confounded_color=styles.IMB.color)
    return environment


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


def forest_html(forest: Forest) -> str:
    return render("forest.html", forest=forest)


def table_html(table: TextTable) -> str:
    return render("table.html", table=table)


def _wrapped(pieces: Sequence[str]) -> str:
    """Short lines with backslashes, so that the command can be copied from paper too."""
    lines = [pieces[0]]
    for piece in pieces[1:]:
        if len(lines[-1]) + len(piece) < _COMMAND_WIDTH:
            lines[-1] += f" {piece}"
        else:
            lines.append(f"  {piece}")
    return " \\\n".join(lines)
