"""Correcting how a run is filed: its serial, its name, its time, or that it is there at all."""

from collections.abc import Iterator
from contextlib import contextmanager

import streamlit as st

from faultgraph.words import Airframe, Run
from faultgraph_app import forms, links, text
from faultgraph_app.views.wiring.proposals import propose


@contextmanager
def _row(key: str) -> Iterator[None]:
    """A form each, since Enter presses a form's first button."""
    with st.form(key, border=False), st.container(horizontal=True, vertical_alignment="bottom"):
        yield


def correct_form(run: Run) -> None:
    key = forms.fresh(f"correct {run.key}")
    with st.expander("Move, rename or remove this run"):
        why, who = st.columns([2, 1])
        reason = why.text_input("Reason for the change", key=f"{key} reason").strip() or None
        with who:
            by = forms.signer(key)
        with _row(f"{key} move"):
            serial = st.text_input("Serial", run.serial or "", key=f"{key} serial").strip()
            move = st.form_submit_button("Move", width=90)
        with _row(f"{key} rename"):
            name = st.text_input("Name", run.name, key=f"{key} name")
            rename = st.form_submit_button("Rename", width=90)
        with _row(f"{key} retime"):
            day = st.date_input("Date", run.date, key=f"{key} day")
            time = st.time_input("Time", run.time, key=f"{key} time")
            retime = st.form_submit_button("Set time", width=90)
        remove = st.button("Remove the run")

        signed = {"Reason": reason, "By": by}

        def done(now: Run) -> None:
            tested = f", of {now.date} {now.time or ''}" if now.date else ""
            forms.finish(f"{run} is now {now}{tested}".strip(), links.of_run(now))

        if move:
            affected: list[Run | Airframe] = [run]
            if serial not in ("", run.serial):
                affected.append(Airframe.of(run.aircraft, serial))
            propose(
                f"{run} moves to serial {serial}.",
                affected,
                lambda wiring: wiring.move_run(run, serial, by=by, reason=reason),
                done,
                recorded=signed,
            )
        if rename:
            what = f"{run} is renamed {name}."
            propose(
                what,
                [run],
                lambda wiring: wiring.rename_run(run, name, by=by),
                done,
                recorded={"By": by},
            )
        if retime and day is None:
            text.problem("Give the day of the test (“Date”).")
        elif retime:
            propose(
                f"{run} was tested on {day} {time or ''}",
                [run],
                lambda wiring: wiring.retime_run(run, day, time, by=by, reason=reason),
                done,
                recorded=signed,
            )
        if remove:
            propose(
                f"{run} goes with its diagnoses, and with the faults and repairs recorded on it. "
                "Only a backup can bring it back.",
                [run],
                lambda wiring: wiring.remove_run(run, by=by, reason=reason),
                lambda _: forms.finish(f"{run} is removed.", {}),
                recorded=signed,
                yes="Yes, remove it",
            )
