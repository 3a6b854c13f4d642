"""Write simulated tables as the files that the readers take."""

from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.run import SimulatedRun
from faultgraph_schema.wiring import tables as t
from faultgraph_schema.wiring.classes import SUCCESS
from faultgraph_schema.wiring.parts import DIODE_PART
from faultgraph_schema.wiring.tables import Topology


def write_topology(topology: Topology, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    nodes = topology.nodes[["node", "plug", "pin", "equipment"]]
    if len(topology.wires):
        nodes = nodes.merge(topology.wires.dropna(axis=1, how="all"), on="node", how="left")
    topology.equipment.to_csv(folder / "equipment.csv", index=False)
    topology.plugs.to_csv(folder / "plugs.csv", index=False)
    nodes.rename(columns={"length_metres": "length (m)"}).to_csv(folder / "nodes.csv", index=False)
    if len(parts := topology.parts):
        unit = np.where(parts["kind"] == DIODE_PART, " V", " ohm")
        amounts = {
            name: parts[name].map("{:g}".format, na_action="ignore").astype("str") + unit
            for name in ("value", "tolerance")
        }
        listed = parts.assign(**amounts).rename(columns={"node": "from", "other": "to"})
        listed.drop(columns="effectivity").to_csv(folder / "parts.csv", index=False)


def write_run(run: SimulatedRun, folder: Path, name: str, *, confirmed: bool) -> Path:
    """A confirmed run has a label column. Any other has its answers written to `truth/`."""
    log = from_to(run) if run.readings["other"].notna().any() else _by_node(run)
    folder.mkdir(parents=True, exist_ok=True)
    if confirmed:
        file = folder / f"{name}-confirmed.csv"
    else:
        file, truth = folder / f"{name}.csv", folder / "truth"
        truth.mkdir(exist_ok=True)
        run.nodes.to_csv(truth / f"{name}-nodes.csv", index=False)
        run.causes.to_csv(truth / f"{name}-causes.csv", index=False)
        del log["label"]
    log.to_csv(file, index=False)
    return file


def _scale(readings: pd.DataFrame) -> np.ndarray:
    return np.where(readings["kind"] == t.INSULATION, 1e6, 1)


def _shown(readings: pd.DataFrame) -> pd.Series:
    number = (readings["ohms"].fillna(readings["value"]) / _scale(readings)).map("{:.6g}".format)
    marked = readings["qualifier"].replace(t.EXACT, "") + number
    return marked.mask(readings["qualifier"] == t.OPEN, "OL")


def _by_node(run: SimulatedRun) -> pd.DataFrame:
    readings = run.readings.assign(shown=_shown(run.readings)).set_index("node")
    continuity, insulation = (readings[readings["kind"] == k] for k in (t.CONTINUITY, t.INSULATION))
    log = pd.DataFrame({"resistance (ohm)": continuity["shown"]})
    if len(insulation):
        log["insulation (Mohm)"] = insulation["shown"]
    labels = run.results().labels.set_index("node")["label"]
    return log.assign(retest=continuity["retest"], label=labels).reset_index()


def from_to(run: SimulatedRun) -> pd.DataFrame:
    readings = run.readings
    labels = run.results().labels.set_index("node")["label"]
    near, far = (readings[end].map(labels) for end in ("node", "other"))
    # A row's label is that of both its ends, so it is given only where they agree.
    agreed = near.where((near == far) | readings["other"].isna())
    least, most = (
        readings[f"{end}_ohms"].fillna(readings[f"{end}_value"]) for end in ("min", "max")
    )
    units = readings["kind"].map({t.INSULATION: "Mohm", t.DIODE: "V"}).fillna("ohm")
    return pd.DataFrame(
        {
            "from": readings["node"],
            "to": readings["other"]
            .fillna(readings["against"].map({t.GROUND: "GND"}))
            .fillna("ALL"),
            "test": readings["kind"],
            "min": (least / _scale(readings)).astype(object).replace(np.inf, "OPEN"),
            "max": most,
            "measured": _shown(readings),
            "unit": units,
            "status": readings["result"],
            "retest": readings["retest"],
            "label": agreed.mask(readings["result"] == t.PASS, SUCCESS),
        }
    )
