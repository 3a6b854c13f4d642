"""An inspector's forms: concede, defer, inspect, release and withdraw."""

import pandas as pd
import streamlit as st

from faultgraph.wiring.reports.links import airframe_link
from faultgraph.words import Airframe, Run, Verdict
from faultgraph_app import forms, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.views.wiring.proposals import as_seen, choose_fault, propose, propose_entry

# What is owed of these kinds may be shown by a person's check.
_INSPECTED = ("inspection", "breaker")


def concede_form(run: Run, faults: pd.DataFrame) -> None:
    key = forms.fresh(f"concede {run.airframe}")
    tokens = {one.fault: as_seen(f"{key} {one.fault}", one.token) for one in faults.itertuples()}
    with st.form(key, border=False):
        text.quiet("Accept a fault's readings as they are. A worse one opens it again.")
        fault = choose_fault(faults, key)
        up_to = st.number_input(
            problems.label("up-to"),
            0.0,
            None,
            None,
            format="%g",
            placeholder="as shown now",
            key=f"{key} up to",
        )
        reference, reason = (forms.text_field(name, key) or "" for name in ("reference", "reason"))
        by = forms.signed(key, "Concede")
    if by is None:
        return
    if fault is None:
        text.problem("Choose the fault to concede (“Fault”).")
        return
    accepted = f"up to {up_to:g} ohm" if up_to else "the readings that it has now"
    propose_entry(
        f"F{fault.number}, {fault['where']}, is conceded under {reference}.",
        run,
        lambda wiring: wiring.concede(
            run, fault.fault, reference, reason, by=by, seen=tokens[fault.fault], up_to=up_to
        ),
        {"Accepted": accepted, "Reason": reason, "By": by},
    )


def defer_form(of: Run | Airframe, revision: int, *, is_new: bool = False) -> None:
    """`is_new` is for a serial that has no record yet, whose page is then opened."""
    key = forms.fresh(f"defer {'a new serial' if is_new else of.airframe}")
    names = workspace().wiring.topology(of.aircraft, revision).wires["wire"].dropna().unique()
    with st.form(key, border=False):
        text.quiet("Leave wires for later. Their readings make no findings, and stay owed.")
        wires = st.multiselect(problems.label("wire"), names, key=f"{key} wires", select_all=False)
        reference, reason = (forms.text_field(name, key) for name in ("reference", "reason"))
        at = forms.moment("Deferred on", key)
        by = forms.signed(key, "Defer")
    if by is None:
        return
    if not wires:
        text.problem(f"Choose the wires to defer (“{problems.label('wire')}”).")
        return
    built_to = revision if is_new else None
    propose_entry(
        f"{', '.join(wires)}: deferred under {reference}.",
        of,
        lambda wiring: wiring.defer(
            of, wires, reference or "", reason, by=by, revision=built_to, at=at
        ),
        {"Built to revision": built_to, "From": at or "now", "Reason": reason, "By": by},
        airframe_link("", of.aircraft, of.serial, "").address if is_new else None,
    )


def defer_before_a_test(aircraft: pd.DataFrame) -> None:
    """For any of these aircraft, and a serial that is typed."""
    box = st.expander(
        "Defer wires of a serial with no test yet", key="defer new", on_change="rerun"
    )
    if not box.open:
        return
    revisions, key = aircraft.set_index("aircraft")["revisions"], forms.fresh("new serial")
    with box:
        with st.container(horizontal=True):
            name = st.selectbox("Aircraft", revisions.index, key=f"{key} aircraft")
            serial = st.text_input("Serial", key=f"{key} serial").strip()
            numbers = range(revisions[name], 0, -1)
            # Among several, no revision is a safe default.
            first = 0 if len(numbers) == 1 else None
            revision = st.selectbox(problems.label("revision"), numbers, first, key=f"{key} {name}")
        if serial and revision:
            defer_form(Airframe.of(name, serial), revision, is_new=True)


def inspect_form(of: Run | Airframe, verdict: Verdict) -> None:
    key = forms.fresh(f"inspect {of.airframe}")
    due = verdict.owed.loc[verdict.owed["requirement"].isin(_INSPECTED), "item"].dropna().unique()
    with st.form(key, border=False):
        text.quiet("Record that you have checked what no reading can show, and found it sound.")
        items = st.multiselect("Inspected", due, accept_new_options=True, key=f"{key} items")
        reference, note = (forms.text_field(name, key) for name in ("reference", "note"))
        by = forms.signed(key, "Record the inspection")
    if by is None:
        return
    if not items:
        text.problem("Choose what you have inspected (“Inspected”).")
        return
    propose_entry(
        f"{', '.join(items)}: inspected and sound.",
        of,
        lambda wiring: wiring.inspect(of, items, reference=reference, note=note, by=by),
        {"Reference": reference, "Note": note, "By": by},
    )


def release_form(of: Run | Airframe, verdict: Verdict, latest_revision: int) -> None:
    key = forms.fresh(f"release {of.airframe}")
    seen, revision = as_seen(key, verdict.digest), None
    with st.form(key, border=False):
        text.quiet("Sign the record as it stands. A later event of this airframe ends the release.")
        reference = forms.text_field("reference", key)
        if latest_revision > verdict.revision:
            revision = st.selectbox(
                problems.label("revision"),
                range(latest_revision, 0, -1),
                None,
                help="Needed where a newer revision changes this airframe's design.",
                key=f"{key} revision",
            )
        deferred = bool(len(verdict.deferrals)) and st.checkbox(
            problems.label("with-deferred"), key=f"{key} deferred"
        )
        by = forms.signed(key, "Release")
    if by is None:
        return
    propose_entry(
        f"{by} releases {verdict.name}.",
        of,
        lambda wiring: wiring.release(
            of, by=by, with_deferred=deferred, reference=reference, seen=seen, revision=revision
        ),
        {
            "Revision": revision or verdict.revision,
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
        by = forms.signed(key, "Withdraw")
    if by is None:
        return
    if event is None:
        text.problem("Choose the entry to withdraw (“Entry”).")
        return
    propose(
        f"{event} is withdrawn: {what[event]}",
        [of],
        lambda wiring: wiring.withdraw(of.aircraft, event, reason, by=by),
        lambda _: forms.finish(f"{event} is withdrawn. It stays in the history."),
        recorded={"Reason": reason, "By": by},
    )
