"""Write simulated tables as the files that the readers take."""

from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.run import SimulatedRun
from faultgraph_schema.wiring.tables import Topology


def write_topology(topology: Topology, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    nodes = topology.nodes[["node", "plug", "pin", "equipment"]]
    if len(topology.wires):
        nodes = nodes.merge(topology.wires, on="node", how="left")
    topology.equipment.to_csv(folder / "equipment.csv", index=False)
    topology.plugs.to_csv(folder / "plugs.csv", index=False)
    nodes.to_csv(folder / "nodes.csv", index=False)


def write_run(run: SimulatedRun, folder: Path, name: str, *, confirmed: bool) -> Path:
    """A confirmed run has a label column. Any other has its answers written to `truth/`."""
    nodes = run.nodes
    megohms = (nodes["insulation_ohms"] / 1e6).map("{:.6g}".format)
    readings = pd.DataFrame(
        {
            "node": nodes["node"],
            "resistance (ohm)": nodes["ohms"]
            .map("{:.6g}".format)
            .mask(np.isinf(nodes["ohms"]), "OL"),
            "insulation (Mohm)": megohms.mask(nodes["over_range"], ">" + megohms),
            "retest": nodes["retest"],
        }
    )
    folder.mkdir(parents=True, exist_ok=True)
    if confirmed:
        file = folder / f"{name}-confirmed.csv"
        readings["label"] = nodes["label"]
    else:
        file, truth = folder / f"{name}.csv", folder / "truth"
        truth.mkdir(exist_ok=True)
        nodes[["node", "label", "cause", "masked"]].to_csv(truth / f"{name}-nodes.csv", index=False)
        run.causes.to_csv(truth / f"{name}-causes.csv", index=False)
    readings.to_csv(file, index=False)
    return file
