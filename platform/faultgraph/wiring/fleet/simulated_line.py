"""A simulated production line, as files or in the workspace."""

from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph.wiring.diagnosis.diagnosing import diagnose_runs
from faultgraph.wiring.intake.adding import store_simulated
from faultgraph.wiring.store import WiringStore
from faultgraph_schema.errors import ConflictError, FaultgraphError
from faultgraph_schema.wiring.tables import Results

DEMO_LINE = "demo-line"
_FEWEST_NODES, _MOST_NODES, _MOST_AIRFRAMES = 500, 200_000, 1000


def simulate_line(
    store: WiringStore,
    folder: str | Path,
    *,
    nodes: int = 2000,
    airframes: int = 20,
    quiet: bool = False,
    seed: int = 0,
) -> list[Path]:
    """Write a made-up aircraft and a log of each airframe, and return the logs.

    Unless it is `quiet`, the line has standing causes and poor crimps, which `truth/` lists.
    """
    from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
    from faultgraph_ingestion.wiring.simulator.files import write_topology
    from faultgraph_ingestion.wiring.simulator.line import CAUSES, SimulatedLine

    folder, rng = Path(folder), np.random.default_rng(seed)
    if folder.is_dir() and any(folder.iterdir()):
        raise ConflictError(f"{folder} isn't empty. Give a new folder.")
    if not (_FEWEST_NODES <= nodes <= _MOST_NODES and 0 < airframes <= _MOST_AIRFRAMES):
        raise FaultgraphError(
            f"Give {_FEWEST_NODES} to {_MOST_NODES:,} nodes, and 1 to {_MOST_AIRFRAMES} airframes."
        )
    topology = simulate_aircraft(AircraftLayout(nodes=nodes), rng)
    line = SimulatedLine(topology, airframes, rng, () if quiet else CAUSES)
    write_topology(topology, folder / "aircraft")
    logs, crimps = [], []
    for airframe in line.airframes():
        logs.append(airframe.write(folder / "logs"))
        crimps.append(airframe.crimps.assign(serial=airframe.serial))
        store.progress("Simulating airframes", len(logs) / airframes)
    (folder / "truth").mkdir()
    causes = [(one.kind, " ".join(one.where), f"{one.since + 1:04}") for one in line.causes]
    listed = pd.DataFrame(causes, columns=["kind", "where", "since"])
    listed.to_csv(folder / "truth" / "patterns.csv", index=False)
    poor = pd.concat(crimps).rename(columns={"node": "from", "other": "to"})
    poor[["serial", "from", "to"]].to_csv(folder / "truth" / "marginal.csv", index=False)
    return logs


def store_demo_line(store: WiringStore) -> None:
    from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
    from faultgraph_ingestion.wiring.simulator.line import SimulatedLine

    rng, stored = np.random.default_rng(0), []
    topology = simulate_aircraft(AircraftLayout(nodes=1000), rng)
    line = SimulatedLine(topology, 14, rng)
    for one in line.airframes():
        results = Results(one.run.results().readings, serial=one.serial, date=one.date)
        stored += store_simulated(store, DEMO_LINE, topology, {"final-test": results})
        store.progress("Simulating a production line", len(stored) / line.size)
    diagnose_runs(store, stored)
