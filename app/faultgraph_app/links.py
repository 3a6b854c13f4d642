"""Links between pages. A page's whole choice is in its URL, so that it can be shared."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import streamlit as st

from faultgraph.layout import Link
from faultgraph.words import NotFoundError, Run

T = TypeVar("T")


def show(link: Link) -> None:
    """A link on a line of its own. Its label is Markdown here, so it must be our own words."""
    # Streamlit knows a page by its path, so the one here needn't import the other's code.
    page = st.Page(lambda: None, title=link.page, url_path=link.page)
    icon = ":material/arrow_forward:"
    st.page_link(page, label=link.label, icon=icon, query_params=dict(link.address))


def of_run(run: Run) -> dict[str, str]:
    serial = {"serial": run.serial} if run.serial else {}
    return {"aircraft": run.aircraft, "run": run.name, **serial}


def choose(
    label: str,
    options: Sequence[T],
    address: Callable[[T], dict[str, str]],
    *,
    shown: Callable[[T], str] = str,
    keep: Sequence[str] = (),
) -> T:
    """A select box that follows the URL. A new choice drops all of the URL but `keep`."""
    addresses = list(map(address, options))
    names = {name for one in addresses for name in one}
    asked = {name: st.query_params[name] for name in names if name in st.query_params}
    fitting = [at for at, one in enumerate(addresses) if asked.items() <= one.items()]
    if not fitting:
        # Showing another run under a shared link would be worse than showing none.
        raise NotFoundError(f"This link names what isn't stored: {', '.join(asked.values())}.")
    current = addresses.index(asked) if asked in addresses else fitting[0]
    key = f"choice of {label}"

    def follow() -> None:
        kept = {name: st.query_params[name] for name in keep if name in st.query_params}
        st.query_params.from_dict(kept | addresses[st.session_state[key]])

    st.session_state[key] = current
    st.selectbox(
        label,
        range(len(options)),
        format_func=lambda at: shown(options[at]),
        key=key,
        on_change=follow,
    )
    if asked != addresses[current]:
        st.query_params.update(addresses[current])
    return options[current]


def field(
    widget: Callable[..., Any], label: str, name: str, default: str, *, drops: str, **options: Any
) -> str:
    """A text field that follows the URL. An edit drops what the old text had led to."""
    key = f"field of {name}"

    def follow() -> None:
        st.query_params[name] = st.session_state[key]
        st.query_params.pop(drops, None)

    st.session_state[key] = st.query_params.get(name, default)
    return widget(label, key=key, on_change=follow, **options)


def choose_run(runs: Sequence[Run]) -> Run:
    """The newest is the default."""
    return choose(
        "Run", runs[::-1], of_run, shown=lambda run: f"{run.aircraft} · {run} · {run.date}"
    )


def offer_import(message: str, **address: str) -> None:
    st.info(message)
    show(Link("Import files", "import", address))
