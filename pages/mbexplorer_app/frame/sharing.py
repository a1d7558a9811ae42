"""Saving and sharing: the menu of files and exports, and links as text and as QR codes."""

from collections.abc import Callable, Mapping
from functools import partial
from urllib.parse import urlencode, urlsplit

import streamlit as st

from mbexplorer.api.links import LINK_FRAGMENT, pack_link
from mbexplorer.api.projects import Project, losses, write, written_formats
from mbexplorer.errors import InputError
from mbexplorer.model.model import Model, fingerprint
from mbexplorer.render.picture import Picture
from mbexplorer.render.picture_formats import PICTURE_FORMATS
from mbexplorer.render.qr import LONGEST_LINK, qr_image
from mbexplorer.render.svg import write_svg
from mbexplorer_app import components
from mbexplorer_app.server import addresses
from mbexplorer_app.state.workspace import workspace
from mbexplorer_app.text import notice, show, tag
from mbexplorer_app.widgets import controls

# Chromium opens longer links, but mail and chat programs cut them well before this.
_LONGEST_LINK = 500_000


def menu(
    picture: Callable[[], Picture] | None,
    other: Project | None,
    caveat: str,
    offer: Callable[[], None] | None,
) -> None:
    """With no picture, it offers only the link. `other` stands in for the user's project."""
    title = "Save and share" if picture else "Share"
    popover = st.popover(title, key="save-menu", on_change="rerun")
    if popover.open:
        with popover, st.container(width=440):
            work = workspace()
            project = other or work.project
            _link(project)
            if caveat:
                notice(caveat)
            if picture:
                stem = (
                    "model" if other else work.current.label.name or work.current.example or "model"
                )
                _project(stem, project)
                if offer:
                    offer()
                _picture(stem, picture(), project.model)
                _other_formats(stem, project)


def _link(project: Project) -> None:
    st.markdown("**Link to this view.** It holds the model and settings; the server keeps nothing.")
    packed = pack_link(project, with_fit=bool(project.model.fitted_as) and _ask_fit(project.model))
    if len(packed) > _LONGEST_LINK:
        notice("This model is too large for a link. Share the project file instead.")
    else:
        link = link_to(st.query_params.to_dict(), packed)
        st.code(link, language=None)
        if st.toggle("Show it as a QR code", key="share-qr"):
            show_qr(link)


def _ask_fit(model: Model) -> bool:
    """The box is cleared when the menu closes, and whenever the model changes."""
    with_fit = st.checkbox("Share the fitted numbers too", key=f"share-fit-{fingerprint(model)}")
    if with_fit:
        notice(
            "The link now holds your table's counts, names of levels and fitted numbers. A count"
            " of few cases can identify a person.",
            "warning",
        )
    else:
        notice(
            "This model was fitted to a table, so the link holds its graph alone. A saved project"
            " or an exported model holds the numbers too."
        )
    return with_fit


def _project(stem: str, project: Project) -> None:
    st.download_button(
        "Save the project (JSON)",
        lambda: write(project),
        f"{stem}.json",
        "application/json",
        on_click="ignore",
        type="primary",
        width="stretch",
    )


def _picture(stem: str, picture: Picture, model: Model) -> None:
    st.markdown("**The picture**, with its highlights and legend")
    png, *others = st.columns(1 + len(PICTURE_FORMATS), gap="xsmall")
    with png:
        components.mount("png-button", {"svg": write_svg(picture), "filename": f"{stem}.png"})
    for column, form in zip(others, PICTURE_FORMATS.values(), strict=True):
        text, filename = partial(form.write, picture), f"{stem}.{form.extension}"
        column.download_button(form.title, text, filename, on_click="ignore", width="stretch")
        for remark in form.losses(model):
            notice(f"For {form.title}: {remark}")


def _other_formats(stem: str, project: Project) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        titles = {name: entry.title for name, entry in written_formats().items()}
        form = controls.segments("export", "**The model**, for another tool", titles)
        filename = f"{stem}.{written_formats()[form].extensions[0]}"
        try:
            text, remarks = write(project, form), losses(project.model, form)
            st.download_button("Download", text, filename, on_click="ignore")
        except InputError as error:
            remarks = [str(error)]
    if remarks:
        notice(" ".join(remarks))


def link_to(query: Mapping[str, str], packed: str = "") -> str:
    """The open page's address with this query, and with a packed project if there is one."""
    page = urlsplit(addresses.of_open_page())._replace(query=urlencode(query)).geturl()
    return f"{page}{LINK_FRAGMENT}{packed}" if packed else page


def show_qr(link: str) -> None:
    if (image := qr_image(link)) is None:
        notice(
            f"This link has {len(link):,} characters, and a QR code that a phone can read holds"
            f" {LONGEST_LINK:,}. Send the link instead."
        )
        return
    show(tag("img", src=image, alt="The link as a QR code"), css="qr")
    if urlsplit(link).hostname in ("localhost", "127.0.0.1", "::1"):
        notice(
            "This link works only on this computer. For phones, open the app by an address that"
            " they can reach, and then make the link.",
            "warning",
        )
