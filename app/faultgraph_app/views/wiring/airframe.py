"""What an airframe owes now, why, what can be decided of it, and its history."""

import pandas as pd
import streamlit as st

from faultgraph.layout import Link
from faultgraph.words import Airframe, Run, Verdict
from faultgraph_app import forms, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.views.wiring import deciding, owed
from faultgraph_app.views.wiring.confirming import confirm_form


def show() -> None:
    wiring = workspace().wiring
    airframes = wiring.airframes()
    if airframes.empty:
        links.offer_import("No wiring test is stored yet.")
        return
    chooser, files = st.columns([2, 3], vertical_alignment="bottom")
    with chooser:
        of = _choose(airframes)
    with files:
        owed.downloads(of)
    verdict, runs = wiring.verdict_of(of), wiring.attempts(of)
    faults, history = wiring.faults(of), wiring.history(of)
    # Containers that are always there, so that a change above a form doesn't close it.
    with st.container():
        owed.banner(verdict)
        for caveat in verdict.caveats:
            text.warning(caveat)
        _owes(verdict, runs)
        if len(cleared := faults[~faults["fault"].isin(verdict.faults["fault"])]):
            with st.expander(f"Cleared faults: {len(cleared)}"):
                owed.fault_table(cleared, runs, "Cleared faults")
    with st.container(key="entries", gap="xsmall"):
        _entries(of, verdict, runs, faults, history)
    with st.container():
        _grounds(verdict)
    text.heading("History")
    _history(history, runs)


def _choose(airframes: pd.DataFrame) -> Run | Airframe:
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
        return wiring.airframe(one.aircraft, one.serial)
    unnumbered = (run for run in wiring.stored_runs(one.aircraft) if run.serial is None)
    return next(run for run in unnumbered if run.name == one.run)


def _listed(title: str, rows: pd.DataFrame, name: str) -> None:
    if len(rows):
        text.heading(title)
        text.table(rows.dropna(axis=1, how="all").rename(columns=str.capitalize), name)


def _owes(verdict: Verdict, runs: list[Run]) -> None:
    if len(verdict.faults):
        text.heading(f"Faults to repair or retest: {len(verdict.faults):,}")
        owed.fault_table(verdict.faults, runs, "Open faults")
    _listed("Logs that couldn't be read", verdict.unread, "Unread logs")
    title = f"Not yet shown, of revision {verdict.revision}: {verdict.requirements_owed:,}"
    _listed(title, verdict.owed[["requirement", "what"]], "Owed")
    if verdict.requirements_owed > len(verdict.owed):
        text.quiet("These are the first. “From-to retests” holds the program for them all.")


def _entries(
    of: Run | Airframe,
    verdict: Verdict,
    runs: list[Run],
    faults: pd.DataFrame,
    history: pd.DataFrame,
) -> None:
    real = verdict.faults[verdict.faults["real"]]
    tabs = ["Check or repair", "Concede", "Defer", "Inspect", "Release", "Withdraw"]
    with st.expander("Record an entry", key="record an entry", on_change="rerun"):
        check, concede, defer, inspect, release, withdraw = st.tabs(tabs)
    with check:
        if not (runs and len(faults)):
            text.quiet("It has had no fault.")
        elif (fault := owed.choose_fault(faults, forms.fresh(f"check {of.airframe}"))) is not None:
            confirm_form(runs[-1], fault)
    with concede:
        if runs and len(real):
            deciding.concede_form(runs[-1], real)
        else:
            text.quiet("It has no open real fault.")
    with defer:
        deciding.defer_form(of)
    with inspect:
        deciding.inspect_form(of, verdict)
    with release:
        deciding.release_form(of, verdict)
    with withdraw:
        deciding.withdraw_form(of, history[history["withdrawable"]])


def _grounds(verdict: Verdict) -> None:
    _listed("Concessions", verdict.concessions, "Concessions")
    _listed("Deferred work", verdict.deferrals, "Deferrals")
    _listed("On a person's word", verdict.overrides, "Overrides")
    _listed("Marginal wires, as advice", verdict.marginal.drop(columns="serial"), "Marginal wires")
    if len(verdict.marginal):
        address = {"aircraft": verdict.aircraft, "view": "wires"}
        links.show(Link("See them against other airframes", "fleet", address))
    names = {"kind": "test", "testable": "pins", "examples": "such as"}
    _listed("Coverage", verdict.coverage.rename(columns=names), "Coverage")


def _history(history: pd.DataFrame, runs: list[Run]) -> None:
    stored = {run.name: Link(run.name, "work-list", links.of_run(run)) for run in runs}

    def said(lead: str, column: pd.Series) -> pd.Series:
        return (lead + column).fillna("")

    # To the minute, an entry that was made as it happened has one time.
    later = history["recorded"].where(history["recorded"].str[:16] != history["happened"].str[:16])
    rows = {
        "When": history["happened"],
        "Event": history["event"],
        "Run": [stored.get(name, name) for name in history["run"]],
        "What": history["withdrawn"].map({True: "Withdrawn. ", False: ""})
        + history["what"]
        + said(" Reason: ", history["reason"])
        + said(" Operator: ", history["operator"] + ".")
        + said(" Tester: ", history["tester"] + "."),
        "By": history["by"] + history["verified"].map({True: " (signed in)", False: " (typed)"}),
        "Entered": later,
    }
    text.table(pd.DataFrame(rows), "History")
