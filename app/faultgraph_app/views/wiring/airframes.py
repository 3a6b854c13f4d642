"""The airframes at a glance: how far each is from its release."""

from typing import Any

import pandas as pd
import streamlit as st

from faultgraph.layout import Badge, Link, Links, Steps
from faultgraph.wiring.reports.links import airframe_link
from faultgraph.wiring.reports.verdict import TONES
from faultgraph.words import counted
from faultgraph_app import text
from faultgraph_app.connection import workspace

_STAGES = ("open", "incomplete", "clear", "released")
_MOST_LISTED = 200


def figures(airframes: pd.DataFrame) -> None:
    yields = pd.concat(
        workspace().query("first-pass-yield", {"aircraft": aircraft})
        for aircraft in airframes["aircraft"].unique()
    )
    counted, passed = yields[["airframes", "first_pass"]].sum()
    shown = {
        "Airframes clear": f"{(airframes['verdict'] == 'clear').sum():,} of {len(airframes):,}",
        "Open real faults": f"{airframes['open_real'].sum():,}",
        "Open set-up faults": f"{airframes['open_pseudo'].sum():,}",
        "First-pass yield": f"{passed / counted:.0%}" if counted else "none yet",
    }
    for column, (label, figure) in zip(
        st.container(key="figures").columns(4), shown.items(), strict=True
    ):
        column.metric(label, figure, border=True)


def show(airframes: pd.DataFrame, search: str) -> None:
    stage = airframes["verdict"].mask(airframes["released_by"].notna(), "released")
    listed = airframes.assign(stage=pd.Categorical(stage, _STAGES))
    listed = text.matching(listed, ["serial", "run", "aircraft", "rests_on"], search)
    counts = listed["stage"].value_counts()
    with st.container(horizontal=True, vertical_alignment="center"):
        text.heading("Airframes")
        chosen = st.pills(
            "Show",
            _STAGES,
            format_func=lambda one: f"{one.capitalize()} {counts[one]}",
            label_visibility="collapsed",
            key="stage",
        )
    listed = listed[listed["stage"] == chosen] if chosen else listed
    if listed.empty:
        text.quiet("No airframe fits.")
        return
    first = listed.sort_values("stage", kind="stable").head(_MOST_LISTED)
    text.table(pd.DataFrame(list(map(_row, first.itertuples()))), "Airframes")
    if len(listed) > len(first):
        text.quiet(f"The first {len(first)} of {len(listed):,}. Search for the others.")
    recurring = workspace().wiring.recurring()["aircraft"].value_counts()
    if len(recurring):
        onward = [
            Link(f"{name} has {n}", "fleet", {"aircraft": name}) for name, n in recurring.items()
        ]
        text.block(Links("Patterns of real faults:", onward))


def _row(one: Any) -> dict[str, object]:
    name = one.serial if pd.notna(one.serial) else f"{one.run} (no serial)"
    owes = {
        f"{one.open_pseudo:,} set-up": one.open_pseudo,
        f"{one.open_real:,} real": one.open_real,
        f"{counted(one.inconclusive, 'pin')} inconclusive": one.inconclusive,
        f"{counted(one.untested, 'pin')} untested": one.untested,
    }
    released = one.stage == "released"
    steps = {
        f"{int(100 * one.progress)}% shown": one.progress,
        "no open fault": one.verdict != "open",
        "clear": one.verdict == "clear",
        f"released by {one.released_by}" if released else "released": released,
    }
    verdict = f"{one.verdict}, released" if released else one.verdict
    return {
        "Serial": airframe_link(name, one.aircraft, one.serial, one.run),
        "Aircraft": one.aircraft,
        "Verdict": Badge(verdict, TONES[one.verdict], one.rests_on),
        "Shown, no fault, clear, released": Steps(steps),
        "Owes": ", ".join(words for words, count in owes.items() if count),
        "Last tested": one.date,
    }
