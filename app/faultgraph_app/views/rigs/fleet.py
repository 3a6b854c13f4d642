"""Every rig unit at a glance: its latest verdict, and which way it is going."""

from typing import Any

import pandas as pd

from faultgraph.layout import Badge, Link, Tone
from faultgraph_app import text
from faultgraph_app.connection import workspace


def show(search: str) -> None:
    units = text.matching(workspace().rudder.units(), ["rig", "unit", "run"], search)
    if units.empty:
        return
    text.heading("Rig units")
    listed = list(units.sort_values(["failed", "healthy", "life_left"]).itertuples())
    rigs = workspace().rudder.rigs().set_index("rig")
    runs = {rig: workspace().rudder.runs(rig).set_index("run") for rig in set(units["rig"])}
    rows = {
        "Latest run": [Link(it.run, "rudder", {"rig": it.rig, "run": it.run}) for it in listed],
        "Rig": [it.rig for it in listed],
        "Unit": [it.unit for it in listed],
        "Health": [health(runs[it.rig].loc[it.run], rigs.at[it.rig, "healthy"]) for it in listed],
        "Trend": list(map(_outlook, listed)),
        "Runs": [it.runs for it in listed],
    }
    if units["life_left"].notna().any():
        rows["Life left"] = list(map(life_left, listed))
    text.table(pd.DataFrame(rows), "Rig units")


def health(run: pd.Series, healthy: str) -> Badge:
    """People's word, in a confirmation or in the run's file, outranks the model's."""
    if run.healthy:
        return Badge("healthy", Tone.GOOD)
    if faults := [label for label in run.confirmed if label != healthy]:
        return Badge(f"confirmed {', '.join(faults)}", Tone.BAD)
    said = "not diagnosed" if pd.isna(run.verdict) else run["name"]
    if faults := [label for label in run.labels if label not in (healthy, run.verdict)]:
        return Badge(f"{said}, labelled {', '.join(faults)}", Tone.BAD)
    if (run.outside_limits and run.verdict in (healthy, "inconclusive")) or run.failed:
        return Badge("failed" if run.failed else "out of limits", Tone.BAD)
    if run.verdict == healthy:
        return Badge("wearing" if run.outlook == "warning" else "to diagnose again", Tone.UNSURE)
    return Badge(said, Tone.UNSURE if pd.isna(run.verdict) or said == "inconclusive" else Tone.BAD)


def life_left(unit: Any) -> str:
    if pd.isna(unit.life_left):
        return ""
    return f"{unit.life_left:g} runs ({unit.life_left_least:g} to {unit.life_left_most:g})"


def _outlook(unit: Any) -> Badge | str:
    if not unit.warning:
        return "" if pd.isna(unit.outlook) else unit.outlook
    left = f"out of range in about {unit.runs_left} runs" if unit.runs_left else "out of range"
    return Badge("wearing", Tone.UNSURE, f"{', '.join(unit.moving[:3])} moving: {left}")
