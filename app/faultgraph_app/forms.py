"""What the forms share: who is recording, asking before a loss, and saying what was done."""

import getpass
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NoReturn

import streamlit as st

from faultgraph_app import problems, text


def signer(form: str) -> str:
    """The field for a name, which starts as the last one given here, or the system's user's."""
    if "signer" not in st.session_state:
        with suppress(KeyError, OSError):
            st.session_state["signer"] = getpass.getuser()
    key, last = f"signer of {form}", st.session_state.get("signer", "")
    name = st.text_input(problems.label("by"), last, key=key)
    if name != st.session_state.get(f"last {key}", last):
        st.session_state["signer"] = name
    st.session_state[f"last {key}"] = name
    return name


def fresh(form: str) -> str:
    """A key for a form's fields that changes when something is done, which empties them."""
    return f"{form} {st.session_state.get('done', 0)}"


def empty_all() -> None:
    st.session_state["done"] = st.session_state.get("done", 0) + 1


def finish(words: str, address: Mapping[str, str] | None = None) -> NoReturn:
    """Show the page anew, at another address if one is given, with a notice of what was done."""
    st.session_state["notice"] = words
    empty_all()
    if address is not None:
        st.query_params.from_dict(address)
    st.rerun()


def show_notice() -> None:
    if words := st.session_state.pop("notice", None):
        text.done(words)


@st.dialog("Remove it for good?")
def ask_to_remove(loss: str, remove: Callable[[], object]) -> None:
    text.line(f"{loss} Only a backup can bring it back.")
    with st.container(horizontal=True):
        agreed = st.button("Yes, remove it", type="primary")
        if st.button("Keep it"):
            st.rerun()
    if agreed:
        with problems.in_place():
            remove()
            st.rerun()
