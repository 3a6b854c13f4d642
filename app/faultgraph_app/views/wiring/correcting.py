"""Mending how a run is filed: its serial, its name, its time, or that it is there at all."""

import streamlit as st

from faultgraph.words import Run
from faultgraph_app import forms, links, problems
from faultgraph_app.connection import workspace


def correct_form(run: Run) -> None:
    wiring = workspace().wiring
    key = forms.fresh(f"correct {run.key}")
    with st.expander("Move, rename or remove this run"), st.form(key, border=False):
        why, who = st.columns([2, 1])
        reason = why.text_input("Reason for the change").strip() or None
        with who:
            by = forms.signer(key)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            serial = st.text_input("Serial", run.serial or "")
            move = st.form_submit_button("Move", width=90)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            name = st.text_input("Name", run.name)
            rename = st.form_submit_button("Rename", width=90)
        with st.container(horizontal=True, vertical_alignment="bottom"):
            day, time = st.date_input("Date", run.date), st.time_input("Time", run.time)
            retime = st.form_submit_button("Set time", width=90)
        remove = st.form_submit_button("Remove the run")
        with problems.in_place():
            if move:
                _finish(run, wiring.move_run(run, serial, by=by, reason=reason))
            if rename:
                _finish(run, wiring.rename_run(run, name, by=by))
            if retime:
                _finish(run, wiring.retime_run(run, day, time, by=by, reason=reason))

    def remove_run() -> None:
        wiring.remove_run(run, by=by, reason=reason)
        forms.finish(f"{run} is removed.", {})

    if remove:
        loss = f"{run} goes with its diagnoses, and with the faults and repairs recorded on it."
        forms.ask_to_remove(loss, remove_run)


def _finish(before: Run, now: Run) -> None:
    forms.finish(
        f"{before} is now {now}, of {now.date} {now.time or ''}".strip(), links.of_run(now)
    )
