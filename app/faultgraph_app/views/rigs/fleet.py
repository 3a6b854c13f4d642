"""Every rig unit at a glance: its latest verdict, and which way it is going."""

from typing import Any

import pandas as pd

from faultgraph_app import text
from faultgraph_app.connection import workspace
from faultgraph_app.links import Link


def show() -> None:
    units = workspace().rudder.units()
    if units.empty:
        return
    text.heading("Rig units")
    listed = list(units.sort_values(["healthy", "warning"], ascending=[True, False]).itertuples())
    runs = {rig: workspace().rudder.runs(rig).set_index("run") for rig in set(units["rig"])}
    rows = {
        "Latest run": [Link(it.run, "rudder", {"rig": it.rig, "run": it.run}) for it in listed],
        "Rig": [it.rig for it in listed],
        "Unit": [it.unit for it in listed],
        "Health": [health(runs[it.rig].loc[it.run]) for it in listed],
        "Trend": list(map(_outlook, listed)),
        "Runs": [it.runs for it in listed],
    }
    text.table(pd.DataFrame(rows), "Rig units")


def health(run: pd.Series) -> text.Badge:
    """People's word, in a confirmation or in the run's file, outranks the model's."""
    if run.healthy:
        return text.Badge("healthy", "good")
    if run.confirmed:
        return text.Badge(f"confirmed {', '.join(run.confirmed)}", "bad")
    if run.labels and run.verdict not in run.labels:
        said = "not diagnosed" if pd.isna(run.verdict) else run["name"]
        return text.Badge(f"{said}, labelled {', '.join(run.labels)}", "bad")
    if pd.isna(run.verdict):
        return text.Badge("not diagnosed", "unsure")
    return text.Badge(run["name"], "unsure" if run.verdict == "inconclusive" else "bad")


def _outlook(unit: Any) -> text.Badge | str:
    if not unit.warning:
        return "" if pd.isna(unit.distance) else "no warning"
    left = (
        f"about {unit.runs_left} runs left"
        if pd.notna(unit.runs_left) and unit.runs_left
        else "out of range"
    )
    return text.Badge(f"{', '.join(unit.moving[:3])} moving: {left}", "unsure")
