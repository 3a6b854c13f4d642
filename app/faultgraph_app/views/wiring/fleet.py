"""The airframes at a glance: their verdicts, the first-pass yield, and what recurs."""

import pandas as pd
import streamlit as st

from faultgraph_app import links, text
from faultgraph_app.connection import workspace
from faultgraph_app.views.wiring.owed import TONES

_WORST_FIRST = {"open": 0, "incomplete": 1, "clear": 2}


def show(airframes: pd.DataFrame) -> None:
    figures = {
        "Airframes clear": f"{(airframes['verdict'] == 'clear').sum():,} of {len(airframes):,}",
        "Open real faults": f"{airframes['open_real'].sum():,}",
        "Open set-up faults": f"{airframes['open_pseudo'].sum():,}",
        "First-pass yield": f"{airframes['first_pass'].mean():.0%}",
    }
    for column, (label, figure) in zip(st.columns(4), figures.items(), strict=True):
        column.metric(label, figure, border=True)

    text.heading("Airframes")
    listed = airframes.sort_values("verdict", key=lambda it: it.map(_WORST_FIRST), kind="stable")
    names = listed["serial"].fillna(listed["run"] + " (no serial)")
    rows = {
        "Serial": list(
            map(links.to_airframe, names, listed["aircraft"], listed["serial"], listed["run"])
        ),
        "Aircraft": listed["aircraft"],
        "Verdict": [text.Badge(verdict, TONES[verdict]) for verdict in listed["verdict"]],
        "Open real": listed["open_real"],
        "Open set-up": listed["open_pseudo"],
        "Inconclusive pins": listed["inconclusive"],
        "Untested pins": listed["untested"],
        "Runs": listed["runs"],
        "Last tested": listed["date"],
    }
    text.table(pd.DataFrame(rows), "Airframes")
    if len(recurring := workspace().wiring.recurring()):
        text.heading("Real faults that recur")
        text.table(recurring.rename(columns=str.capitalize), "Recurring faults")
