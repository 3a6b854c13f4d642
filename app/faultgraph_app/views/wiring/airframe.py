"""What an airframe owes now, why, what can be decided of it, and its history."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from faultgraph.exports import csv_file
from faultgraph.wiring.reports.links import airframe_link
from faultgraph.wiring.reports.verdict import (
    answer,
    cleared_faults,
    grounds,
    history_section,
    lacking,
    open_faults,
)
from faultgraph.words import Airframe, Run, Verdict
from faultgraph_app import forms, links, text
from faultgraph_app.connection import workspace
from faultgraph_app.views.wiring import decisions, entries
from faultgraph_app.views.wiring.proposals import choose_fault


def show() -> None:
    wiring = workspace().wiring
    airframes, aircraft = wiring.airframes(), wiring.aircraft()
    if airframes.empty:
        links.offer_import("No wiring test is stored yet.")
    else:
        _record(airframes, aircraft.set_index("aircraft")["revisions"])
    if len(aircraft):
        decisions.defer_before_a_test(aircraft)


def _record(airframes: pd.DataFrame, revisions: pd.Series) -> None:
    wiring = workspace().wiring
    chooser, files = st.columns([2, 3], vertical_alignment="bottom")
    with chooser:
        of = _choose(airframes)
    verdict, runs = wiring.verdict_of(of), wiring.attempts(of)
    with files:
        downloads(of, verdict)
    faults, history = wiring.faults(of), wiring.history(of)
    # Containers that are always there, so that a change above a form doesn't close it.
    with st.container():
        set_up, *real = open_faults(verdict)
        text.sections([answer(verdict), set_up])
        entries.set_up_button(of, verdict)
        text.sections([*real, *lacking(verdict), cleared_faults(verdict, faults)])
    with st.container(key="entries", gap="xsmall"):
        box = st.expander("Record an entry", key="record an entry", on_change="rerun")
        if box.open:  # its lists of wires are long
            with box:
                _entries(of, verdict, runs, faults, history, int(revisions[of.aircraft]))
    places = wiring.entry_places(of)
    text.sections([*grounds(verdict, places), history_section(verdict, history, places)])


def _choose(airframes: pd.DataFrame) -> Run | Airframe:
    wiring = workspace().wiring
    asked = st.query_params
    if {"aircraft", "run"} <= set(asked) and "serial" not in asked:
        # Any run stands for its airframe, and the list knows it by its latest.
        latest = wiring.attempts(wiring.run(asked["aircraft"], asked["run"]))[-1]
        asked.from_dict(airframe_link("", latest.aircraft, latest.serial, latest.name).address)
    rows = airframes.astype(object).where(airframes.notna(), None)
    one = links.choose(
        "Airframe",
        list(rows.itertuples()),
        lambda it: dict(airframe_link("", it.aircraft, it.serial, it.run).address),
        shown=lambda it: f"{it.aircraft} · {f'serial {it.serial}' if it.serial else it.run}",
    )
    if one.serial:
        return wiring.airframe(one.aircraft, one.serial)
    unnumbered = (run for run in wiring.stored_runs(one.aircraft) if run.serial is None)
    return next(run for run in unnumbered if run.name == one.run)


def _entries(
    of: Run | Airframe,
    verdict: Verdict,
    runs: list[Run],
    faults: pd.DataFrame,
    history: pd.DataFrame,
    latest_revision: int,
) -> None:
    real = verdict.faults[verdict.faults["real"]]
    tabs = ["Check or repair", "Work", "Concede", "Defer", "Inspect", "Release", "Withdraw"]
    check, work, concede, defer, inspect, release, withdraw = st.tabs(tabs)
    with check:
        if not (runs and len(faults)):
            text.quiet("It has had no fault.")
        elif (fault := choose_fault(faults, forms.fresh(f"check {of.airframe}"))) is not None:
            entries.confirm_form(runs[-1], fault)
    with work:
        entries.work_form(of, verdict.revision)
    with concede:
        if runs and len(real):
            decisions.concede_form(runs[-1], real)
        else:
            text.quiet("It has no open real fault.")
    with defer:
        decisions.defer_form(of, verdict.revision)
    with inspect:
        decisions.inspect_form(of, verdict)
    with release:
        decisions.release_form(of, verdict, latest_revision)
    with withdraw:
        decisions.withdraw_form(of, history[history["withdrawable"]])


def downloads(run: Run | Airframe, verdict: Verdict, name: str | None = None) -> None:
    """Each says what the airframe owes now. A run's `name` stands beside the serial."""
    wiring = workspace().wiring
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report": ("report.html", lambda: wiring.report([run])),
        "Retest list": ("retest.csv", lambda: csv_file(wiring.retest_list(run))),
        "From-to retests": ("retest-rows.csv", lambda: csv_file(wiring.retest_rows(run))),
        "Workbook": ("findings.xlsx", lambda: wiring.workbook([run])),
    }
    if verdict.lapsed:
        files["Lapsed release"] = "release.html", lambda: wiring.release_report(run)
    text.downloads([run.aircraft, run.serial, name], files)
