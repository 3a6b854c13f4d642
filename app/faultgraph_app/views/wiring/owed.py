"""An airframe's verdict, its faults and its files, as both its own page and a run's show them."""

import re
from collections.abc import Callable, Sequence

import pandas as pd
import streamlit as st

from faultgraph.exports import csv_text
from faultgraph.words import Run, Verdict
from faultgraph_app import links, text
from faultgraph_app.connection import workspace
from faultgraph_app.links import Link

TONES = {"clear": "good", "open": "bad", "incomplete": "unsure"}


def banner(verdict: Verdict) -> None:
    word = f"{verdict.name[0].upper()}{verdict.name[1:]}" if verdict.serial else verdict.name
    text.verdict(f"{word}: {verdict.verdict}.", verdict.summary, TONES[verdict.verdict])


def fault_table(faults: pd.DataFrame, runs: Sequence[Run], name: str) -> None:
    """Real faults first. Each leads to the run in which it was last seen, if that is stored."""
    faults = faults.sort_values("real", ascending=False, kind="stable")
    stored = {run.name: links.of_run(run) for run in runs}
    rows = {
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


def downloads(run: Run, *, named: bool) -> None:
    """Each says what the airframe owes now. A `named` one has the run's name beside the serial."""
    wiring = workspace().wiring
    files: dict[str, tuple[str, Callable[[], str | bytes]]] = {
        "Report": ("report.html", lambda: wiring.report([run])),
        "Retest list": ("retest.csv", lambda: csv_text(wiring.retest_list(run))),
        "From-to retests": ("retest-rows.csv", lambda: csv_text(wiring.retest_rows(run))),
        "Workbook": ("findings.xlsx", lambda: wiring.workbook([run])),
    }
    parts = [run.aircraft, run.serial, run.name if named or not run.serial else None]
    stem = re.sub(r"[^\w.-]+", "_", "-".join(filter(None, parts)))
    with st.container(horizontal=True, gap="xsmall"):
        for label, (ending, make) in files.items():
            name = f"{stem}-{ending}"
            st.download_button(label, make, name, icon=":material/download:", on_click="ignore")
