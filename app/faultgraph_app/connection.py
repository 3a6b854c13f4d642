"""The workspace behind the pages, and what they show while its database is away."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from faultgraph import Workspace
from faultgraph.words import ServerError
from faultgraph_app import text


@st.cache_resource(show_spinner=False)
def workspace() -> Workspace:
    # An open tab mustn't undo `faultgraph db stop`.
    return Workspace(autostart=False)


@contextmanager
def working(first_step: str) -> Iterator[Workspace]:
    """A workspace whose long jobs move a progress bar."""
    bar = st.progress(0.0, first_step)

    def progress(message: str, fraction: float | None = None) -> None:
        # Inside backticks, Markdown leaves a rig's or a run's name alone.
        bar.progress(fraction or 0.0, f"`{' '.join(message.replace('`', ' ').split())}`")

    try:
        with Workspace(progress=progress, autostart=False) as busy:
            yield busy
    finally:
        bar.empty()


def wait_for_database(error: ServerError) -> None:
    text.problem(str(error))
    if workspace().is_private and st.button("Start the database"):
        with st.spinner("Starting Neo4j"):
            workspace().server.start()
        st.rerun()
    if not _answers():
        st.caption("This page will load again when the database is back.")
        _poll()


def _answers() -> bool:
    try:
        workspace().query("RETURN 1")
    except ServerError:
        return False
    return True


@st.fragment(run_every=2)
def _poll() -> None:
    if _answers():
        st.rerun()
