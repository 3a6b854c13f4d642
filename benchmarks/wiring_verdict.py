"""What one airframe's verdict costs as the fleet grows."""

import subprocess
import sys
import time
from collections.abc import Callable
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.scratch import scratch_workspace
from faultgraph import Workspace
from faultgraph.wiring.intake.adding import store_simulated
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_schema.wiring.tables import Results

NODES, FLEETS = 1500, (5, 100)


def seconds(work: Callable[[], object], rounds: int) -> float:
    """The median, after as many rounds to warm up."""
    times = []
    for _ in range(2 * rounds):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[rounds:])


def measure(workspace: Workspace) -> dict[str, float]:
    line = [sys.executable, "-m", "faultgraph", "--workspace", str(workspace.folder)]
    line += ["wiring", "verdict", "fleet", "--serial", "0", "--format", "json"]

    def command() -> None:
        if '"verdict": "open"' not in subprocess.run(line, capture_output=True, text=True).stdout:
            raise RuntimeError("The verdict should be open.")

    return {
        "command": seconds(command, 5),
        "API": seconds(lambda: workspace.wiring.verdict("fleet", "0"), 100),
    }


def main(data: object = None) -> None:
    rng = np.random.default_rng(0)
    topology = simulate_aircraft(AircraftLayout(NODES), rng)
    taken = {}
    with scratch_workspace() as workspace:
        wiring = workspace.wiring
        for serial in range(FLEETS[-1]):
            readings = simulate_run(topology, RunConditions(), rng).results().readings
            named = {"final": Results(readings, serial=str(serial))}
            wiring.diagnose_runs(store_simulated(wiring, "fleet", topology, named))
            if serial + 1 in FLEETS:
                taken[f"{serial + 1} serials"] = measure(workspace)
    table = pd.DataFrame(taken)
    table["ratio"] = table.iloc[:, 1] / table.iloc[:, 0]
    print(f"Seconds for one verdict, {NODES:,} nodes, simulated\n{table.round(3).to_string()}")
    print("Target: a ratio of at most 1.5.", "Met." if table["ratio"].max() <= 1.5 else "Not met.")


if __name__ == "__main__":
    main()
