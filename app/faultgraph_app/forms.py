"""What the forms share: who is recording, asking before a change, and saying what was done."""

import datetime
import getpass
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, NoReturn
from urllib.parse import quote, unquote

import streamlit as st

from faultgraph import FaultgraphError
from faultgraph_app import connection, jobs, problems, text, uploads

_SIGNER, _FIELD = "faultgraph_name", "form: "


def signer(form: str) -> str:
    """Who is signed in. Or a field for the name, which starts as this browser's last."""
    if person := connection.person():
        st.text_input(problems.label("by"), person.name, disabled=True, key=f"signed in {form}")
        return person.name
    if _SIGNER not in st.session_state:
        with suppress(KeyError, OSError):  # as in a container whose user has no name
            st.session_state[_SIGNER] = unquote(st.context.cookies.get(_SIGNER, "")) or (
                getpass.getuser()
            )
    key, last = f"{form} signer", st.session_state.get(_SIGNER, "")
    name = st.text_input(problems.label("by"), last, key=key)
    if name != st.session_state.get(f"last {key}", last):
        st.session_state[_SIGNER] = st.session_state["name to remember"] = name
    st.session_state[f"last {key}"] = name
    return name


def signed(form: str, button: str) -> str | None:
    """The end of a form: the name, once its button is pressed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = signer(form)
        return by if st.form_submit_button(button, type="primary") else None


def moment(label: str, form: str) -> datetime.date | None:
    """Fields for when something was done: a day, a day and a time, or None for just now."""
    on, at = st.columns(2)
    day = on.date_input(label, None, help="If it wasn't just now.", key=f"{form} day")
    time = at.time_input(problems.label("at"), None, key=f"{form} time")
    return datetime.datetime.combine(day or datetime.date.today(), time) if time else day


def text_field(setting: str, form: str, **options: Any) -> str | None:
    return (
        st.text_input(problems.label(setting), key=f"{form} {setting}", **options).strip() or None
    )


def remember_signer() -> None:
    """A link loads the app anew, and only a cookie outlasts that."""
    if name := st.session_state.get("name to remember"):
        cookie = f"{_SIGNER}={quote(name, '')}; path=/; max-age=43200; samesite=lax"
        st.html(f'<script>document.cookie = "{cookie}"</script>', unsafe_allow_javascript=True)


def fresh(form: str) -> str:
    """How the keys of a form's fields begin. It changes when something is done, to empty them."""
    return f"{_FIELD}{form} {st.session_state.get('done', 0)}"


def empty_all() -> None:
    uploads.forget_all()
    st.session_state["done"] = st.session_state.get("done", 0) + 1


def keep_typed() -> None:
    """Streamlit forgets a field that isn't drawn, as while the database is away."""
    typed = {
        key: value
        for key, value in st.session_state.items()
        if str(key).startswith(_FIELD) and isinstance(value, str | datetime.date | datetime.time)
    }
    st.session_state.setdefault("typed", typed)
    if any(typed.values()):
        text.warning("Your entry isn't recorded. What you typed is kept in its form.")


def restore_typed() -> None:
    st.session_state.update(st.session_state.get("typed", {}))


def drop_typed() -> None:
    if any(st.session_state.pop("typed", {}).values()):
        st.toast("The database is back. Your entry is still in its form, and isn't recorded yet.")


def finish(words: str, address: Mapping[str, str] | None = None) -> NoReturn:
    """Show the page anew, at another address if one is given, with a notice of what was done."""
    st.session_state["notice"] = words
    jobs.forget_notices()
    empty_all()
    if address is not None:
        st.query_params.from_dict(address)
    st.rerun()


def show_notice() -> None:
    if words := st.session_state.pop("notice", None):
        text.done(words)


@st.dialog("Go on?")
def ask(explain: Callable[[], object], yes: str, do: Callable[[], object]) -> None:
    explain()
    with st.container(horizontal=True):
        agreed = st.button(yes, type="primary")
        if st.button("Cancel"):
            st.rerun()
    if agreed:
        try:
            do()
        except FaultgraphError as error:
            text.problem(problems.worded(error))
        else:
            st.rerun()


def ask_to_remove(loss: str, remove: Callable[[], object]) -> None:
    ask(lambda: text.line(f"{loss} Only a backup can bring it back."), "Yes, remove it", remove)
