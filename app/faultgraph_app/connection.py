"""The workspace behind the pages, and what they show while its database is away."""

from functools import cache

import streamlit as st

from faultgraph import Workspace
from faultgraph.roles import ForbiddenError, Person, as_person
from faultgraph.words import ServerError
from faultgraph_app import problems, sign_in, text


@cache
def _shared() -> Workspace:
    # An open tab mustn't undo `faultgraph db stop`.
    return Workspace(autostart=False)


def person() -> Person | None:
    """Who is signed in. None where the app has no sign-in, and its token opens everything."""
    if not sign_in.is_in_use():
        return None
    if found := sign_in.signed_in(st.user.to_dict()):
        return found
    raise ForbiddenError("Sign in again.")


def workspace() -> Workspace:
    """The only way from a page to the store, so that no change gets past the role's check."""
    return as_person(_shared(), signed_in) if (signed_in := person()) else _shared()


def wait_for_database(error: ServerError) -> None:
    text.problem(str(error))
    if workspace().is_private and st.button("Start the database"):
        with problems.in_place(), st.spinner("Starting Neo4j"):
            workspace().server.start()
            st.rerun()
    if not _answers():
        st.caption("This page will load again when the database is back.")
        _poll()


def _answers() -> bool:
    try:
        _shared().query("RETURN 1")
    except ServerError:
        return False
    return True


@st.fragment(run_every=2)
def _poll() -> None:
    if _answers():
        st.rerun()
