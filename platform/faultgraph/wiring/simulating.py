"""Simulated aircraft, runs and production lines, as a user's files or in the store."""

from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph.wiring.catalogue import find_topology
from faultgraph.wiring.store import WiringStore
from faultgraph_ingestion.wiring.simulator.aircraft import (
    PAPER_NODES,
    AircraftLayout,
    simulate_aircraft,
)
from faultgraph_ingestion.wiring.simulator.conditions import (
    BY_NODE,
    SCAN,
    WAYS_OF_TESTING,
    RunConditions,
)
from faultgraph_ingestion.wiring.simulator.files import write_run, write_topology
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_rules.wiring.design.builds import has_effectivity
from faultgraph_schema.errors import ConflictError, FaultgraphError

_FEWEST_NODES, _MOST_NODES, _MOST_FAULTS, _MOST_PARTS = 20, 1_000_000, 5, 0.5


def simulate(
    store: WiringStore,
    folder: str | Path,
    *,
    aircraft: str | None = None,
    nodes: int = PAPER_NODES,
    wired: bool = True,
    runs: int = 5,
    faults: float = 1.0,
    seed: int = 0,
    test: str = SCAN,
    parts: float = 0.1,
) -> list[Path]:
    """Write runs of a stored `aircraft`, or else of a made-up one, and return their files.

    All runs but the last are confirmed, and `truth/` holds the answers for the last. `faults`
    scales the paper's fault rates. `test` is continuity, insulation, scan or nodes. `parts` is the
    share of a made-up aircraft's wires that run through parts.
    """
    folder = Path(folder)
    if folder.is_dir() and any(folder.iterdir()):
        raise ConflictError(f"{folder} isn't empty. Give a new folder.")
    if not (_FEWEST_NODES <= nodes <= _MOST_NODES and 0 <= faults <= _MOST_FAULTS and runs > 0):
        raise FaultgraphError(
            f"Give {_FEWEST_NODES} to {_MOST_NODES:,} nodes, a fault scale of 0 to "
            f"{_MOST_FAULTS}, and at least one run."
        )
    if not 0 <= parts <= _MOST_PARTS:
        raise FaultgraphError(f"The share of wires with parts is 0 to {_MOST_PARTS}.")
    if test not in WAYS_OF_TESTING:
        raise FaultgraphError(f"The ways of testing are {', '.join(WAYS_OF_TESTING)}.")
    rng = np.random.default_rng(seed)
    if aircraft is None:
        topology = simulate_aircraft(
            AircraftLayout(nodes=nodes, wired=wired, parts=parts * (test != BY_NODE)), rng
        )
        write_topology(topology, folder / "aircraft")
    else:
        topology = find_topology(store, aircraft)
        if has_effectivity(topology):
            raise FaultgraphError(f"{aircraft} differs by serial, so it can't be simulated.")
    conditions = RunConditions().scaled(faults).tested(test if len(topology.wires) else BY_NODE)
    files = []
    for number in range(1, runs + 1):
        run = simulate_run(topology, conditions, rng)
        files.append(write_run(run, folder, f"run{number}", confirmed=number < runs))
        store.progress("Simulating runs", number / runs)
    return files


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
