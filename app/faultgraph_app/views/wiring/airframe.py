"""What an airframe owes now, why, and its history."""

import pandas as pd
import streamlit as st

from faultgraph.words import Run, Verdict
from faultgraph_app import forms, links, problems, text
from faultgraph_app.connection import workspace
from faultgraph_app.links import Link
from faultgraph_app.views.wiring import owed
from faultgraph_app.views.wiring.confirming import confirm_form


def show() -> None:
    wiring = workspace().wiring
    airframes = wiring.airframes()
    if airframes.empty:
        links.offer_import("No wiring test is stored yet.")
        return
    chooser, files = st.columns([2, 3], vertical_alignment="bottom")
    with chooser:
        run = _choose(airframes)
    with files:
        owed.downloads(run, named=False)
    verdict = wiring.verdict_of(run)
    owed.banner(verdict)
    for caveat in verdict.caveats:
        text.warning(caveat)

    runs, faults = wiring.attempts(run), wiring.faults(run)
    if len(verdict.faults):
        text.heading(f"What it owes now: {len(verdict.faults):,} to mend or retest")
        owed.fault_table(verdict.faults, runs, "Open faults")
    if len(cleared := faults[~faults["fault"].isin(verdict.faults["fault"])]):
        with st.expander(f"Cleared faults: {len(cleared)}"):
            owed.fault_table(cleared, runs, "Cleared faults")
    if len(faults):
        with st.expander("Record a check or a repair"):
            _confirm(run, faults)
    _grounds(verdict)
    text.heading("History")
    history = wiring.history(run)
    _history(history, runs)
    _withdraw(run, history[history["withdrawable"]])


def _choose(airframes: pd.DataFrame) -> Run:
    wiring = workspace().wiring
    asked = st.query_params
    if {"aircraft", "run"} <= set(asked) and "serial" not in asked:
        # Any run stands for its airframe, and the list knows it by its latest.
        latest = wiring.attempts(wiring.run(asked["aircraft"], asked["run"]))[-1]
        asked.from_dict(links.to_airframe("", latest.aircraft, latest.serial, latest.name).address)
    rows = airframes.astype(object).where(airframes.notna(), None)
    one = links.choose(
        "Airframe",
        list(rows.itertuples()),
        lambda it: dict(links.to_airframe("", it.aircraft, it.serial, it.run).address),
        shown=lambda it: f"{it.aircraft} · {f'serial {it.serial}' if it.serial else it.run}",
    )
    if one.serial:
        return wiring.latest_run(one.aircraft, one.serial)
    unnumbered = (run for run in wiring.stored_runs(one.aircraft) if run.serial is None)
    return next(run for run in unnumbered if run.name == one.run)


def _confirm(run: Run, faults: pd.DataFrame) -> None:
    by_id = faults.set_index("fault", drop=False)
    chosen = st.selectbox(
        "Fault",
        by_id.index,
        None,
        lambda one: f"{one}: {by_id.at[one, 'cause']}, {by_id.at[one, 'where']}",
    )
    if chosen:
        confirm_form(run, by_id.loc[chosen])


def _grounds(verdict: Verdict) -> None:
    text.heading("Coverage")
    names = {
        "kind": "Test",
        "testable": "Pins",
        "passed": "Passed",
        "untested": "Untested",
        "examples": "Such as",
    }
    text.table(verdict.coverage[list(names)].rename(columns=names), "Coverage")
    if len(verdict.overrides):
        text.heading("On a person's word")
        text.table(verdict.overrides.rename(columns=str.capitalize), "Overrides")


def _history(history: pd.DataFrame, runs: list[Run]) -> None:
    stored = {run.name: Link(run.name, "work-list", links.of_run(run)) for run in runs}
    reasons = (" Reason: " + history["reason"]).fillna("")
    rows = {
        "When": history["happened"],
        "Event": history["event"],
        "Run": [stored.get(name, name) for name in history["run"]],
        "What": history["withdrawn"].map({True: "Withdrawn. ", False: ""})
        + history["what"]
        + reasons,
        "By": history["by"],
    }
    text.table(pd.DataFrame(rows), "History")


def _withdraw(run: Run, events: pd.DataFrame) -> None:
    what = events.set_index("event")["what"].iloc[::-1]
    key = forms.fresh(f"withdraw {run.airframe}")
    with st.expander("Withdraw an entry"), st.form(key, border=False):
        event = st.selectbox(
            "Entry", what.index, None, lambda one: f"{one}: {what[one]}", key=f"{key} entry"
        )
        why, who = st.columns([2, 1])
        reason = why.text_input(problems.label("reason"))
        with who:
            by = forms.signer(key)
        if st.form_submit_button("Withdraw", type="primary"):
            if event is None:
                text.problem("Choose the entry to withdraw (“Entry”).")
                return
            with problems.in_place():
                workspace().wiring.withdraw(run.aircraft, event, reason, by=by)
                forms.finish(f"{event} is withdrawn. It stays in the history.")
