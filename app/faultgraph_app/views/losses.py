"""The form by which an inspector says that what the store lost has been entered again."""

from functools import partial

import streamlit as st

from faultgraph import Workspace
from faultgraph.losses import acknowledge_loss, lost_writes
from faultgraph_app import forms, jobs, text
from faultgraph_app.connection import workspace


def acknowledge_form() -> None:
    """Shown only while the store has lost writes, and nobody has said that they are back."""
    if not (waiting := lost_writes(workspace())):
        return
    text.problem(
        f"The store has lost writes, so nothing of {', '.join(waiting)} is clear. Enter the "
        "latest runs and events again, and then acknowledge the loss."
    )
    key = forms.fresh("acknowledge")
    with st.form(key, border=False):
        reason = forms.text_field("reason", key, placeholder="What was entered again")
        by = forms.signed(key, "Acknowledge")
    if by is None:
        return

    def explain() -> None:
        text.line("All that was lost is entered again, so airframes and units may be clear again.")
        text.facts({"For": ", ".join(waiting), "Reason": reason, "By": by})

    work = partial(_acknowledge, by, reason)
    forms.ask(explain, "Yes, acknowledge it", partial(jobs.start, "Acknowledging the loss", work))


def _acknowledge(by: str, reason: str | None, busy: Workspace) -> list[jobs.Notice]:
    waiting = acknowledge_loss(busy, by, reason)
    return [jobs.Notice(f"The loss is acknowledged, and {', '.join(waiting)} judged anew.")]
