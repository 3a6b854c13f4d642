"""A technician's forms: what a check found, its repair, set-up faults, and other work."""

import re
from typing import Any

import pandas as pd
import streamlit as st

from faultgraph.wiring.record.confirming import CAUSES
from faultgraph.words import PLAIN_NAMES, Airframe, Run, Verdict, counted
from faultgraph_app import forms, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.views.wiring.proposals import as_seen, propose, propose_entry

_MOST_LISTED = 20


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
        given["repaired_on"] = forms.moment(problems.label("repaired-on"), key)
        disturbed = forms.text_field("on", key, placeholder="Other plugs, wires or parts: P3, W12")
        given["on"] = [name.strip() for name in re.split("[,;]", disturbed or "") if name.strip()]
        given["note"] = forms.text_field("note", key)
        given["reason"] = forms.text_field(
            "reason", key, help="Needed to call a real fault a set-up one, or none."
        )
        submitted = st.form_submit_button("Record", type="primary")
    if submitted:
        what = f"F{fault.number}, {fault['where']}: {PLAIN_NAMES.get(cause or '', fault.cause)}."
        what += f" {'Corrected repair' if corrects else 'Repair'}: {repair}" if repair else ""
        if pd.notna(fault.repair) and not repair and cause != fault.diagnosis:
            what += f" Another cause drops the recorded repair, “{fault.repair}”."
        propose(
            what,
            [run],
            lambda wiring: wiring.confirm(run, fault.fault, cause, **given),
            lambda it: forms.finish(f"Recorded as {it.id}: {PLAIN_NAMES[it.cause]}, {it.where}."),
            recorded={
                "Repaired": repair and not corrects and (given["repaired_on"] or "now"),
                problems.label("on"): ", ".join(given["on"]),
                "Note": given["note"],
                "Reason": given["reason"],
                "By": given["by"],
            },
        )


def set_up_button(of: Run | Airframe, verdict: Verdict) -> None:
    """One button for all the open set-up faults that have nobody's word, if there are any."""
    waiting = verdict.faults[~verdict.faults["real"] & verdict.faults["confirmed"].isna()]
    if waiting.empty:
        return
    key, faults = forms.fresh(f"set-up {of.airframe}"), counted(len(waiting), "set-up fault")
    seen = as_seen(key, verdict.digest)
    with st.form(key, border=False):
        by = forms.signed(key, f"Confirm {faults}")
    if by is None:
        return
    listed = {
        f"F{fault.number}": f"{fault.cause}, {fault.where}"
        for fault in waiting.head(_MOST_LISTED).itertuples()
    }
    propose(
        "You say that the test set-up caused these. Each still owes a passing retest.",
        [of],
        lambda wiring: wiring.confirm_set_up(of, by=by, seen=seen),
        lambda _: forms.finish(f"Confirmed: {faults}."),
        recorded=listed | {"More": len(waiting[_MOST_LISTED:]) or None, "By": by},
    )


def work_form(of: Run | Airframe, revision: int) -> None:
    """For work that no fault called for."""
    key = forms.fresh(f"work {of.airframe}")
    design = workspace().wiring.topology(of.aircraft, revision)
    names = pd.concat([design.nodes["plug"], design.parts["part"], design.wires["wire"]])
    with st.form(key, border=False):
        text.quiet("Record that something was disturbed. All of its nets are then owed again.")
        on = st.multiselect(
            problems.label("on"), names.dropna().unique(), key=f"{key} on", select_all=False
        )
        what = forms.text_field("what", key) or ""
        at = forms.moment("Done on", key)
        by = forms.signed(key, "Record the work")
    if by is None:
        return
    propose_entry(
        f"Work on {', '.join(on)}: {what}",
        of,
        lambda wiring: wiring.work(of, on, what, at=at, by=by),
        {"Done": at or "now", "By": by},
    )
