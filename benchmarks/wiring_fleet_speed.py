"""The fleet's commands on airframes of the paper's size, against diagnosing three more."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.measuring import command
from benchmarks.scratch import scratch_workspace
from faultgraph_ingestion.wiring.simulator.aircraft import PAPER_NODES


def main(data: Path | None = None, airframes: int = 100) -> None:
    figures = {}
    with scratch_workspace() as workspace, tempfile.TemporaryDirectory() as folder:
        wiring = workspace.wiring
        logs = wiring.simulate_line(folder, nodes=PAPER_NODES, airframes=airframes + 3)
        wiring.load("line", [Path(folder, "aircraft")])
        stored = 0
        for size in (airframes // 4, airframes):
            wiring.diagnose("line", logs[stored:size])
            for name in ("patterns", "marginal"):
                # So that each must store what it finds, as after a new run.
                workspace.query("MATCH (fleet:Fleet) REMOVE fleet.stamp", write=True)
                figures[size, name] = command(workspace.folder, "wiring", name, "line")
            stored = size + 3
            more = [
                command(workspace.folder, "wiring", "diagnose", "line", log)
                for log in logs[size:stored]
            ]
            figures[size, "diagnose, three times"] = (
                pd.DataFrame(more).agg({"seconds": "sum", "GB": "max"}).to_dict()
            )
    print(pd.DataFrame(figures).T.round(2).to_string())


if __name__ == "__main__":
    main(airframes=int(sys.argv[1]))
