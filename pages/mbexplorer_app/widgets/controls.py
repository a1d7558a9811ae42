"""Widgets whose values outlast a run of the script.

Most values are settings: they live in the workspace, and survive page switches, reloads and links.
A setting may come from another model or from a link, so each is checked before use. A choice about
an upload is private instead: it survives a page switch, but never leaves the session.
"""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import ceil
from typing import Any, TypeVar

import streamlit as st

from mbexplorer.model.model import MAX_SEED
from mbexplorer.render.labels import text_width
from mbexplorer.wording import in_reading_order
from mbexplorer_app import components
from mbexplorer_app.state.workspace import workspace

T = TypeVar("T")
Number = TypeVar("Number", int, float)
# For number fields. By default they show 0.004 as 0.00, which is not the value that is used.
EXACT = "%g"
# For menus of names. The first turns a label's estimated width into pixels.
_PIXELS, _PADDING = 78, 52
_USUAL, _WIDEST = 150, 280


def bound(key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for a widget that reports a new value. Give it `value` as its default too.

    When the value is changed elsewhere, a new widget takes over. A busy browser may still send
    the old one's value, which would otherwise pass for the user's choice.
    """
    state = st.session_state
    replacements = _replacements()

    def current() -> str:
        return f"{key}--{replacements[key]}" if replacements[key] else key

    if state.get(current(), value) != value:
        replacements[key] += 1
    return watched(key, current(), value, on_change)


def _replacements() -> Counter[str]:
    replacements: Counter[str] = st.session_state.setdefault("widget-replacements", Counter())
    return replacements


def _replace_if_retitled(key: str, value: object, title: str) -> None:
    """A menu in the browser goes on showing the old title of a value that has not changed."""
    titles = st.session_state.setdefault("widget-titles", {})
    old_value, old_title = titles.get(key, (value, title))
    if old_value == value and old_title != title:
        _replacements()[key] += 1
    titles[key] = value, title


@dataclass
class _Watch:
    key: str
    reported: Any
    on_change: Callable[[Any], None]

    def report(self) -> None:
        value = st.session_state.get(self.key, self.reported)
        if value != self.reported:
            self.on_change(value)
            self.reported = value


def _watches() -> dict[str, _Watch]:
    watches: dict[str, _Watch] = st.session_state.setdefault("widget-watches", {})
    return watches


def watched(name: str, key: str, value: Any, on_change: Callable[[Any], None]) -> dict[str, Any]:
    """Arguments for the widget `key`, which holds `value`, and takes over from others of its name.

    `on_change` is told of every change, and may be told twice.
    """
    _watches()[name] = _Watch(key, value, on_change)
    return {"key": key, "on_change": lambda: _watches()[name].report()}


def catch_up() -> None:
    """Starts a run. A click right after a change stops the run that would report the change, even
    in the middle of its callback, and Streamlit does not call that again."""
    for watch in list(_watches().values()):
        watch.report()


def confirm_typing() -> None:
    """Ends a run. The browser holds back a click that follows typing until it gets this answer."""
    components.mount("typing", {"serial": components.message("typing").get("serial")})


def _setting(key: str, value: Any) -> dict[str, Any]:
    return bound(key, value, lambda new: workspace().settings.update({key: new}))


def stored_choice(key: str, options: Sequence[T], default: T) -> T:
    stored = workspace().settings.get(key, default)
    return next((option for option in options if option == stored), default)


def stored_names(key: str, options: Sequence[T], default: Sequence[T] = ()) -> list[T]:
    stored = workspace().settings.get(key)
    if type(stored) is not list:
        return list(default)
    return list(dict.fromkeys(options[options.index(n)] for n in stored if n in options))


def stored_number(key: str, low: Number, high: Number, default: Number) -> Number:
    stored: Any = workspace().settings.get(key)
    is_valid = type(stored) in (int, type(default)) and low <= stored <= high
    return type(default)(stored) if is_valid else default


def select(key: str, label: str, options: Sequence[T], default: T, **look: Any) -> T:
    """Its options are shown as plain text, so they may be the user's names."""
    value = stored_choice(key, options, default)
    _replace_if_retitled(key, value, look.get("format_func", str)(value))
    st.selectbox(label, options, options.index(value), **_setting(key, value), **look)
    return value


def segments(
    key: str, label: str, options: Mapping[T, str], default: T | None = None, **look: Any
) -> T:
    """With no default, it is the first option. The texts are Markdown, never the user's names."""
    value = stored_choice(key, list(options), next(iter(options)) if default is None else default)
    draw_segments(label, options, value, **_setting(key, value), **look)
    return value


def draw_segments(label: str, options: Mapping[T, str], value: T, **look: Any) -> None:
    texts = options.__getitem__
    st.segmented_control(
        label, list(options), default=value, format_func=texts, required=True, **look
    )


def names(
    key: str, label: str, options: Sequence[T], default: Sequence[T] = (), **look: Any
) -> list[T]:
    value = stored_names(key, options, default)
    st.multiselect(label, options, value, **_setting(key, value), **look)
    return value


def number(key: str, label: str, low: Number, high: Number, default: Number, **look: Any) -> Number:
    value = stored_number(key, low, high, default)
    if isinstance(value, float):
        look.setdefault("format", EXACT)
    st.number_input(label, low, high, value, **_setting(key, value), **look)
    return value


def seed(key: str, **look: Any) -> int:
    return number(key, "Seed", 0, MAX_SEED, 0, help="The same seed gives the same rows.", **look)


def toggle(key: str, label: str, default: bool = False, **look: Any) -> bool:
    value = stored_choice(key, [False, True], default)
    st.toggle(label, value, **_setting(key, value), **look)
    return value


def private_choice(key: str, default: T, options: Collection[Any] | None = None) -> T:
    """What the user last chose in the private widget `key`, if it still fits."""
    value: T = st.session_state.get("private-choices", {}).get(key, default)
    return value if options is None or value in options else default


def set_private_choice(key: str, value: object) -> None:
    st.session_state.setdefault("private-choices", {})[key] = value


def bound_private(key: str, value: object) -> dict[str, Any]:
    """Arguments for a widget whose value outlasts a page switch, but is no setting."""
    return bound(key, value, partial(set_private_choice, key))


def private_segments(
    key: str, label: str, options: Mapping[str, str], default: str, **look: Any
) -> str:
    """Like `segments`, for a choice that is no setting."""
    value = private_choice(key, default, options)
    draw_segments(label, options, value, **bound_private(key, value), **look)
    return value


def _needed(name: str) -> int:
    return ceil(_PIXELS * text_width(name)) + _PADDING


def menu_width(held: str) -> int:
    """Of the closed menu. It goes by the chosen name only, which keeps a row of menus short."""
    return min(max(_needed(held), _USUAL), _WIDEST)


def tags_width(held: Sequence[str]) -> int:
    """Of a menu that shows several chosen names in one line."""
    return min(max(sum(map(_needed, held)) + _PADDING, _USUAL + _PADDING), _WIDEST + 2 * _PADDING)


def name_options(key: str, names: Iterable[str]) -> list[str]:
    """The options for the widget `key`, whose open list is made as wide as the longest."""
    options = in_reading_order(names)
    needed = _needed(max(options, key=len, default="")) * 1.1
    if needed > _USUAL:
        # Streamlit's list is as wide as its box, and lies elsewhere in the page.
        opened = f'body:has([class*="st-key-{key.replace(".", "-")}"] [aria-expanded="true"])'
        width = f"min({needed / 15:.0f}rem, 100vw - 1rem)"
        rule = f'{opened} [data-testid$="Dropdown"] {{ min-width: {width}; }}'
        st.html(f"<style>{rule}</style>")
    return options
