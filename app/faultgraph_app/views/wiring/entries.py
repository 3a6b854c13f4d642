"""The forms for people's entries: confirm, concede, defer, inspect, release and withdraw."""

import datetime
import re
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd
import streamlit as st

from faultgraph.wiring.api import Wiring
from faultgraph.wiring.record.confirming import CAUSES
from faultgraph.words import PLAIN_NAMES, Airframe, Run, Verdict
from faultgraph_app import forms, problems, text
from faultgraph_app.views.wiring.proposals import as_seen, choose_fault, propose


def _signed(key: str, button: str) -> str | None:
    """The end of a form: the name, once its button is pressed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = forms.signer(key)
        return by if st.form_submit_button(button, type="primary") else None


def _record(
    what: str, of: Run | Airframe, change: Callable[[Wiring], Any], recorded: Mapping[str, object]
) -> None:
    def done(made: Any) -> None:
        forms.finish(f"Recorded as {made.id}. {what}")

    propose(what, [of], change, done, recorded=recorded)


def concede_form(run: Run, faults: pd.DataFrame) -> None:
    key = forms.fresh(f"concede {run.airframe}")
    tokens = {one.fault: as_seen(f"{key} {one.fault}", one.token) for one in faults.itertuples()}
    with st.form(key, border=False):
        text.quiet("Accept a fault's readings as they are. A worse one opens it again.")
        fault = choose_fault(faults, key)
        reference, reason = (forms.text_field(name, key) or "" for name in ("reference", "reason"))
        by = _signed(key, "Concede")
    if by is not None and fault is None:
        text.problem("Choose the fault to concede (“Fault”).")
    elif by is not None and fault is not None:
        _record(
            f"{fault['where']} is conceded under {reference}.",
            run,
            lambda wiring: wiring.concede(
                run, fault.fault, reference, reason, by=by, seen=tokens[fault.fault]
            ),
            {"Reason": reason, "By": by},
        )


def defer_form(of: Run | Airframe) -> None:
    key = forms.fresh(f"defer {of.airframe}")
    with st.form(key, border=False):
        text.quiet("Leave wires for later. Their readings make no findings, and stay owed.")
        typed = forms.text_field("wire", key, placeholder="W114, W115") or ""
        reference, reason = (
            forms.text_field("reference", key) or "",
            forms.text_field("reason", key),
        )
        by = _signed(key, "Defer")
    if by is not None:
        wires = [wire.strip() for wire in re.split("[,;]", typed) if wire.strip()]
        _record(
            f"{', '.join(wires)}: deferred under {reference}.",
            of,
            lambda wiring: wiring.defer(of, wires, reference, reason, by=by),
            {"Reason": reason, "By": by},
        )


def inspect_form(of: Run | Airframe, verdict: Verdict) -> None:
    key = forms.fresh(f"inspect {of.airframe}")
    due = verdict.owed.loc[verdict.owed["requirement"] == "inspection", "item"].dropna().unique()
    with st.form(key, border=False):
        text.quiet("Record that you have checked what no reading can show, and found it sound.")
        items = st.multiselect("Inspected", due, accept_new_options=True, key=f"{key} items")
        reference, note = (forms.text_field(name, key) for name in ("reference", "note"))
        by = _signed(key, "Record the inspection")
    if by is not None and not items:
        text.problem("Choose what you have inspected (“Inspected”).")
    elif by is not None:
        _record(
            f"{', '.join(items)}: inspected and sound.",
            of,
            lambda wiring: wiring.inspect(of, items, reference=reference, note=note, by=by),
            {"Reference": reference, "Note": note, "By": by},
        )


def release_form(of: Run | Airframe, verdict: Verdict) -> None:
    key = forms.fresh(f"release {of.airframe}")
    seen = as_seen(key, verdict.digest)
    with st.form(key, border=False):
        text.quiet("Sign the record as it stands. A later event that changes it ends the release.")
        reference = forms.text_field("reference", key)
        deferred = bool(len(verdict.deferrals)) and st.checkbox(
            problems.label("with-deferred"), key=f"{key} deferred"
        )
        by = _signed(key, "Release")
    if by is not None:
        _record(
            f"{by} releases {verdict.name}.",
            of,
            lambda wiring: wiring.release(
                of, by=by, with_deferred=deferred, reference=reference, seen=seen
            ),
            {
                "Reference": reference,
                "With deferred work": deferred and "; ".join(verdict.deferrals["what"]),
            },
        )


def withdraw_form(of: Run | Airframe, events: pd.DataFrame) -> None:
    what = events.set_index("event")["what"].iloc[::-1]
    key = forms.fresh(f"withdraw {of.airframe}")
    with st.form(key, border=False):
        event = st.selectbox(
            "Entry", what.index, None, lambda one: f"{one}: {what[one]}", key=f"{key} entry"
        )
        reason = forms.text_field("reason", key) or ""
        by = _signed(key, "Withdraw")
    if by is not None and event is None:
        text.problem("Choose the entry to withdraw (“Entry”).")
    elif by is not None and event is not None:
        propose(
            f"{event} is withdrawn: {what[event]}",
            [of],
            lambda wiring: wiring.withdraw(of.aircraft, event, reason, by=by),
            lambda _: forms.finish(f"{event} is withdrawn. It stays in the history."),
            recorded={"Reason": reason, "By": by},
        )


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
                "Note": given["note"],
                "Reason": given["reason"],
                "By": given["by"],
            },
        )
