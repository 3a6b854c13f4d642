"""The workspace behind the pages, and what they show while its database is away."""

from functools import cache

import streamlit as st

from faultgraph import Workspace
from faultgraph.words import ServerError
from faultgraph_app import text


@cache
def workspace() -> Workspace:
    # An open tab mustn't undo `faultgraph db stop`.
    return Workspace(autostart=False)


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
