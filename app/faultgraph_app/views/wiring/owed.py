"""An airframe's verdict, its faults and its files, as both its own page and a run's show them."""

from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from faultgraph.exports import csv_text
from faultgraph.layout import Link, Tone
from faultgraph.words import Airframe, Run, Verdict
from faultgraph_app import links, text
from faultgraph_app.connection import workspace

TONES = {"clear": Tone.GOOD, "open": Tone.BAD, "incomplete": Tone.UNSURE}


def banner(verdict: Verdict, foreseen: str | None = None) -> None:
    name = f"{verdict.name[0].upper()}{verdict.name[1:]}" if verdict.serial else verdict.name
    words = [verdict.summary]
    if verdict.rests_on:
        words.append(f"It rests on {verdict.rests_on}.")
    if verdict.released:
        words.append(f"Released by {verdict.released['by']}, {verdict.released['recorded']}.")
    word = f"{name} {foreseen}." if foreseen else f"{name}: {verdict.verdict}."
    text.verdict(word, " ".join(words), TONES[verdict.verdict])


def _in_order_of_work(faults: pd.DataFrame) -> pd.DataFrame:
    return faults.sort_values("real", kind="stable")


def choose_fault(faults: pd.DataFrame, form: str) -> pd.Series | None:
    by_id = _in_order_of_work(faults).set_index("fault", drop=False)
    chosen = st.selectbox(
        "Fault",
        by_id.index,
        None,
        lambda one: "F{number}: {cause}, {where}".format(**by_id.loc[one]),
        key=f"{form} fault",
    )
    return by_id.loc[chosen] if chosen else None


def fault_table(faults: pd.DataFrame, runs: Sequence[Run], name: str) -> None:
    """Set-up faults first. Each leads to the run in which it was last seen, if that is stored."""
    faults = _in_order_of_work(faults)
    stored = {run.name: links.of_run(run) for run in runs}
    rows = {
        "No.": "F" + faults["number"].astype(str),
        "Fault": [
            Link(one.fault, "work-list", stored[one.run] | {"fault": one.fault})
            if one.run in stored and pd.notna(one.rank)
            else one.fault
            for one in faults.itertuples()
        ],
        "Cause": (faults["cause"] + faults["recurring"].map({True: ", recurring", False: ""})),
        "Where": faults["where"],
        "State": faults["state"],
        "Why": faults["why"],
    }
    text.table(pd.DataFrame(rows), name)


def downloads(run: Run | Airframe, name: str | None = None) -> None:
    """Each says what the airframe owes now. A run's `name` stands beside the serial."""
    wiring = workspace().wiring
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report": ("report.html", lambda: wiring.report([run])),
        "Retest list": ("retest.csv", lambda: csv_text(wiring.retest_list(run))),
        "From-to retests": ("retest-rows.csv", lambda: csv_text(wiring.retest_rows(run))),
        "Workbook": ("findings.xlsx", lambda: wiring.workbook([run])),
    }
    text.downloads([run.aircraft, run.serial, name], files)
