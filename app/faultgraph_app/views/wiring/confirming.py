"""The form that records what the check of a fault found, and its repair."""

import datetime
from typing import Any

import pandas as pd
import streamlit as st

from faultgraph.wiring.record.confirming import CAUSES
from faultgraph.words import PLAIN_NAMES, Run
from faultgraph_app import forms, problems, text
from faultgraph_app.views.wiring.changing import as_seen, propose


def show_confirmed(fault: pd.Series) -> None:
    if pd.notna(fault.confirmed):
        said = {"Repair": fault.repair, "Note": fault.note}
        more = "".join(f" {name}: {words}" for name, words in said.items() if pd.notna(words))
        by = f" by {fault.confirmed_by}" if pd.notna(fault.confirmed_by) else ""
        text.line(f"Confirmed{by}: {PLAIN_NAMES[fault.confirmed]}.{more}", "said")


def confirm_form(run: Run, fault: pd.Series) -> None:
    """Each entry is a new event, so its fields start empty and keep their text if it is refused."""
    key = forms.fresh(f"confirm {run.airframe} {fault.fault}")
    given: dict[str, Any] = {"seen": as_seen(key, fault.token)}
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
            given["by"] = forms.signer(key)
        repair = forms.text_field("repair", key, help="A new repair owes a retest.")
        corrects = pd.notna(fault.repair) and st.checkbox(
            problems.label("correct-repair"), key=f"{key} corrects"
        )
        given["correct_repair" if corrects else "repair"] = repair
        on, at = st.columns(2)
        day = on.date_input(
            problems.label("repaired-on"), None, help="If it wasn't just now.", key=f"{key} day"
        )
        time = at.time_input("At", None, key=f"{key} time")
        given["repaired_on"] = (
            datetime.datetime.combine(day or datetime.date.today(), time) if time else day
        )
        given["note"] = forms.text_field("note", key)
        given["reason"] = forms.text_field(
            "reason", key, help="Needed to call a real fault a set-up one, or none."
        )
        submitted = st.form_submit_button("Record", type="primary")
    if submitted:
        what = f"{fault['where']}: {PLAIN_NAMES.get(cause or '', fault.cause)}."
        what += f" Repair: {repair}" if repair else ""
        if pd.notna(fault.repair) and not repair and cause != fault.diagnosis:
            what += f" Another cause drops the recorded repair, “{fault.repair}”."
        propose(
            what,
            [run],
            lambda wiring: wiring.confirm(run, fault.fault, cause, **given),
            lambda it: forms.finish(f"Recorded as {it.id}: {PLAIN_NAMES[it.cause]}, {it.where}."),
        )
