"""An inspector's forms: concede, defer, inspect, release and withdraw."""

import re
from collections.abc import Callable
from typing import Any

import pandas as pd
import streamlit as st

from faultgraph.wiring.api import Wiring
from faultgraph.words import Airframe, Run, Verdict
from faultgraph_app import forms, problems, text
from faultgraph_app.views.wiring.changing import as_seen, choose_fault, propose


def _signed(key: str, button: str) -> str | None:
    """The end of a form: the name, once its button is pressed."""
    with st.container(horizontal=True, vertical_alignment="bottom"):
        by = forms.signer(key)
        return by if st.form_submit_button(button, type="primary") else None


def _record(what: str, of: Run | Airframe, change: Callable[[Wiring], Any]) -> None:
    propose(what, [of], change, lambda made: forms.finish(f"Recorded as {made.id}. {what}"))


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
        )
