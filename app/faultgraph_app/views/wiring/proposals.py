"""Every change to an airframe's record first shows the verdict that it would lead to."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import pandas as pd
import streamlit as st

from faultgraph.wiring.api import Wiring
from faultgraph.wiring.reports.verdict import banner
from faultgraph.words import Airframe, Run, Verdict
from faultgraph_app import forms, problems, text
from faultgraph_app.connection import workspace

T = TypeVar("T")


def propose(
    what: str,
    airframes: Sequence[Run | Airframe],
    change: Callable[[Wiring], T],
    done: Callable[[T], object],
    *,
    recorded: Mapping[str, object],
    yes: str = "Yes, record it",
) -> None:
    """Ask before a change. `recorded` is what else it will record, by each field's label.

    A change that would be refused is refused here, while its form still holds its text.
    """
    wiring = workspace().wiring
    with problems.in_place():
        after = [wiring.preview(one, change) for one in airframes]
        before = [wiring.preview(one, lambda _: None) for one in airframes]

        def explain() -> None:
            text.line(what)
            text.facts(recorded)
            for was, will_be in zip(before, after, strict=True):
                _compare(was, will_be)

        forms.ask(explain, yes, lambda: done(change(workspace().wiring)))


def propose_entry(
    what: str,
    of: Run | Airframe,
    change: Callable[[Wiring], Any],
    recorded: Mapping[str, object],
    address: Mapping[str, str] | None = None,
) -> None:
    """As `propose`, for a change that makes one event. The page may go on at another address."""

    def done(event: Any) -> None:
        forms.finish(f"Recorded as {event.id}. {what}", address)

    propose(what, [of], change, done, recorded=recorded)


def _compare(before: Verdict | None, after: Verdict | None) -> None:
    if after is None:
        text.warning(f"No run of {before.name if before else 'it'} would be left.")
        return
    if before and before.verdict != after.verdict:
        text.block(banner(after, f"would turn from {before.verdict} to {after.verdict}"))
    else:
        text.block(banner(after, f"would {'stay' if before else 'be'} {after.verdict}"))
    # The banner tells of a release that would lapse, but not of one that would be withdrawn.
    if before and before.released and not (after.released or after.lapsed):
        text.warning(f"The release by {before.released['by']} would no longer hold.")


def as_seen(key: str, token: str) -> str:
    """A click is answered with what is stored now; the user had seen the drawing before it."""
    seen = st.session_state.get(f"seen {key}", token)
    st.session_state[f"seen {key}"] = token
    return seen


def choose_fault(faults: pd.DataFrame, form: str) -> pd.Series | None:
    """A field for one of these faults, the set-up's first."""
    by_id = faults.sort_values("real", kind="stable").set_index("fault", drop=False)
    chosen = st.selectbox(
        "Fault",
        by_id.index,
        None,
        lambda one: "F{number}: {cause}, {where}".format(**by_id.loc[one]),
        key=f"{form} fault",
    )
    return by_id.loc[chosen] if chosen else None
