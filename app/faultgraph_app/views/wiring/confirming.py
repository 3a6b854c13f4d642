"""The form that records what the check of a fault found."""

import datetime

import pandas as pd
import streamlit as st

from faultgraph.wiring.confirming import CAUSES
from faultgraph.words import PLAIN_NAMES, Run
from faultgraph_app import forms, problems, text
from faultgraph_app.connection import workspace


def standing(fault: pd.Series) -> None:
    if pd.notna(fault.confirmed):
        said = {"Repair": fault.repair, "Note": fault.note}
        more = "".join(f" {name}: {words}" for name, words in said.items() if pd.notna(words))
        by = f" by {fault.confirmed_by}" if pd.notna(fault.confirmed_by) else ""
        text.line(f"Confirmed{by}: {PLAIN_NAMES[fault.confirmed]}.{more}", "said")


def confirm_form(run: Run, fault: pd.Series) -> None:
    """Each entry is a new event, so its fields start empty and keep their text if it is refused."""
    key = forms.fresh(f"confirm {run.airframe} {fault.fault}")
    # A click is answered with what is stored now; the user had seen the drawing before it.
    seen = st.session_state.get(f"{key} seen", fault.token)
    st.session_state[f"{key} seen"] = fault.token
    with st.form(key, border=False):
        found, signer = st.columns(2)
        cause = found.selectbox(
            "What the check found",
            CAUSES,
            CAUSES.index(fault.diagnosis) if fault.diagnosis in CAUSES else None,
            PLAIN_NAMES.__getitem__,
            key=f"{key} cause",
        )
        with signer:
            by = forms.signer(key)
        what, on, at = st.columns([2, 1, 1])
        repair = what.text_input("Repair", help="New words mend those of a recorded repair.")
        day = on.date_input(problems.label("repaired-on"), None, help="If it wasn't just now.")
        time = at.time_input("At", None)
        note = st.text_input("Note")
        reason = st.text_input(
            problems.label("reason"), help="Needed to call a real fault a set-up one, or none."
        )
        if st.form_submit_button("Record", type="primary"):
            with problems.in_place():
                said = workspace().wiring.confirm(
                    run,
                    fault.fault,
                    cause,
                    repair=repair.strip() or None,
                    repaired_on=datetime.datetime.combine(day or datetime.date.today(), time)
                    if time
                    else day,
                    note=note or None,
                    reason=reason or None,
                    by=by,
                    seen=seen,
                )
                forms.finish(f"Recorded as {said.id}: {PLAIN_NAMES[said.cause]}, {said.where}.")
