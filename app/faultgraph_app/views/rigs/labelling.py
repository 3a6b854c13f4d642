"""What people say of a rig's run, and correcting how it is filed."""

from functools import partial

import pandas as pd
import streamlit as st

from faultgraph import FaultgraphError
from faultgraph_app import forms, problems, text
from faultgraph_app.connection import workspace

_in_a_row = partial(st.container, horizontal=True, vertical_alignment="bottom")


def confirm_form(rig: str, run: pd.Series) -> None:
    rudder = workspace().rudder
    meaning = rudder.description(rig).meaning

    def named(label: str) -> str:
        return label if meaning(label).name == label else f"{label}: {meaning(label).name}"

    said = rudder.confirmations(rig, run.run, history=True)
    with st.container():
        if len(said):
            _history(said)
    key = forms.fresh(f"confirm {rig} {run.run}")
    with st.expander("Confirm or correct"), st.form(key, border=False):
        what, start, end = st.columns([2, 1, 1])
        label = what.selectbox(
            "What it was", rudder.classes(rig), None, named, accept_new_options=True
        )
        first = start.number_input("From moment", 1, int(run.moments), 1)
        last = end.number_input("To moment", 1, int(run.moments), int(run.moments))
        remark, who = st.columns(2)
        note = remark.text_input("Note", key=f"{key} note")
        with who:
            by = forms.signer(key)
        if st.form_submit_button("Record", type="primary"):
            with problems.in_place():
                if not label:
                    raise FaultgraphError("Choose or type a label (“What it was”).")
                rudder.confirm(rig, run.run, label, first=first, last=last, note=note, by=by)
                forms.finish(f"Recorded: {label}, in moments {first} to {last}.")
    with st.container():
        if len(in_force := said[said["state"] != "withdrawn"]):
            _withdraw_form(rig, run.run, in_force.set_index("number"))


def _history(said: pd.DataFrame) -> None:
    text.heading("Confirmations")
    why = (" by " + said["withdrawn_by"]).fillna("") + (
        ": " + said["reason"].replace("", None).astype("str")
    ).fillna("")
    rows = {
        "No.": said["number"],
        "What it was": said["label"],
        "Moments": said["first"].astype(str) + " to " + said["last"].astype(str),
        "Note": said["note"],
        "By": said["by"],
        "On": said["confirmed"].dt.date,
        "State": said["state"] + why,
    }
    text.table(pd.DataFrame(rows), "Confirmations")


def _withdraw_form(rig: str, run: str, in_force: pd.DataFrame) -> None:
    key = forms.fresh(f"withdraw {rig} {run}")
    with st.expander("Withdraw a confirmation"), st.form(key, border=False):
        which, why, who = st.columns(3)
        number = which.selectbox(
            "Confirmation",
            in_force.index,
            None,
            lambda n: "{0}. {label}, moments {first} to {last}".format(n, **in_force.loc[n]),
            key=f"{key} which",
        )
        reason = why.text_input(problems.label("reason"), key=f"{key} reason")
        with who:
            by = forms.signer(key)
        if st.form_submit_button("Withdraw", type="primary"):
            with problems.in_place():
                if number is None:
                    raise FaultgraphError("Choose the one to withdraw (“Confirmation”).")
                workspace().rudder.withdraw(rig, run, number, reason=reason, by=by)
                forms.finish(f"Confirmation {number} is withdrawn. It stays in the history.")


def failure_form(rig: str, run: pd.Series) -> None:
    unit, has_failed = run.unit, bool(run.failed)
    key = forms.fresh(f"failed {rig} {unit}")
    title = "Take back the unit's failure" if has_failed else "Record that the unit failed"
    with st.expander(title), st.form(key, border=False):
        text.quiet("At the end of its last run. Training learns life left from such units.")
        by = forms.signer(key)
        if st.form_submit_button("Take it back" if has_failed else "It failed"):
            with problems.in_place():
                meant = run.run if has_failed else None
                workspace().rudder.failed(rig, unit, undo=has_failed, run=meant, by=by)
                forms.finish(f"{unit} {'has not ' * has_failed}failed. Train again to use this.")


def reset_form(rig: str, run: pd.Series) -> None:
    rudder, key = workspace().rudder, forms.fresh(f"reset {rig} {run.run}")
    with st.expander("Record an overhaul or a recalibration"), st.form(key, border=False):
        text.quiet("Runs from that day on start a new baseline, and earlier warnings end.")
        whose, what, when = st.columns(3)
        units = [None] if pd.isna(run.unit) else [run.unit, None]
        unit = whose.selectbox("Of", units, format_func=lambda name: name or "every unit")
        parameters = [None, *rudder.layout(rig).parameters]
        parameter = what.selectbox(
            "In", parameters, format_func=lambda name: name or "every parameter"
        )
        day = when.date_input("From", run.date.date() if pd.notna(run.date) else "today")
        reason = st.text_input("What was done", key=f"{key} done")
        by = forms.signer(key)
        if st.form_submit_button("Start a new baseline"):
            with problems.in_place():
                rudder.reset(rig, date=day, reason=reason, unit=unit, parameter=parameter, by=by)
                forms.finish(f"A new baseline starts on {day}.")


def correct_form(rig: str, run: pd.Series) -> None:
    rudder = workspace().rudder
    key = forms.fresh(f"correct {rig} {run.run}")
    stays = " Its unit's failure stays with that unit, at its last run." if run.failed else ""
    was = run.date.date() if pd.notna(run.date) else None
    # A form each, since Enter presses a form's first button.
    with st.expander("Move, rename or remove this run"):
        with st.form(f"{key} move", border=False), _in_a_row():
            unit = st.text_input("Unit", run.unit if pd.notna(run.unit) else "").strip() or None
            day = st.date_input("Date", was)
            move = st.form_submit_button("Move", width=90)
        with st.form(f"{key} rename", border=False), _in_a_row():
            name = st.text_input("Name", run.run).strip()
            rename = st.form_submit_button("Rename", width=90)
        remove = st.button("Remove the run")
        with problems.in_place():
            if move:
                # An unchanged day keeps its time.
                rudder.move_run(rig, run.run, unit, date=None if day == was else day)
                forms.finish(f"{run.run} is moved.{stays}")
            if rename:
                rudder.rename_run(rig, run.run, name)
                forms.finish(f"{run.run} is now {name}.", {"rig": rig, "run": name})

    def remove_run() -> None:
        rudder.remove_run(rig, run.run)
        is_last = rudder.runs(rig).empty
        forms.finish(f"{run.run} is removed.", {} if is_last else {"rig": rig})

    if remove:
        forms.ask_to_remove(
            f"{run.run} goes with its diagnoses and confirmations.{stays}", remove_run
        )
