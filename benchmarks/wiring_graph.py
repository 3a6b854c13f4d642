"""The cookbook's fleet queries on ten times the airframes."""

import sys
import tempfile
import time
from pathlib import Path

import pandas as pd

from benchmarks.scratch import scratch_workspace
from faultgraph import Workspace

QUERIES = (
    "faults-by-wire",
    "time-to-repair",
    "concessions",
    "connector-use",
    "failures-by-fact",
    "plugs-failing-together",
    "failing-connectors",
)


def main(data: Path | None = None, airframes: int = 200, nodes: int = 2000) -> None:
    figures = {}
    with scratch_workspace() as workspace, tempfile.TemporaryDirectory() as folder:
        wiring = workspace.wiring
        logs = wiring.simulate_line(folder, nodes=nodes, airframes=airframes)
        wiring.load("line", [Path(folder, "aircraft")])
        stored = 0
        for size in (airframes // 10, airframes):
            for number, log in enumerate(logs[stored:size], stored):
                stated = f"Shift: {number % 3 + 1}\nHumidity: {30 + number * 7 % 40} %\n"
                log.write_text(stated + log.read_text(encoding="utf-8"), encoding="utf-8")
            wiring.diagnose("line", logs[stored:size])
            for run in wiring.stored_runs("line")[stored:]:
                _concede_one(workspace, run)
            figures[size], stored = _times(workspace), size
    times = pd.DataFrame(figures)
    print(times.assign(ratio=times[airframes] / times[airframes // 10]).round(1).to_string())


def _concede_one(workspace: Workspace, run) -> None:
    faults = workspace.wiring.verdict_of(run).faults
    if len(broken := faults[faults["real"] & (faults["kind"] == "leak")]):
        workspace.wiring.concede(run, broken["fault"].iloc[0], "C-1", "A benchmark", by="bench")


def _times(workspace: Workspace) -> dict[str, float]:
    """The least of several tries, in milliseconds."""
    wiring = workspace.wiring
    wire = wiring.topology("line").wires["wire"].iloc[0]
    first = wiring.stored_runs("line")[0]
    asked = {name: (name, {}) for name in QUERIES} | {
        "faults-by-wire, one wire": ("faults-by-wire", {"wire": wire}),
        "concessions, one wire": ("concessions", {"wire": wire}),
        "time-to-repair, one serial": ("time-to-repair", {"serial": first.serial}),
        "release-evidence": ("release-evidence", {"serial": first.serial}),
    }
    work = {
        label: lambda name=name, more=more: workspace.query(name, {"aircraft": "line"} | more)
        for label, (name, more) in asked.items()
    }
    work["verdict, with seen_before"] = lambda: wiring.verdict_of(first)
    work["about, one wire"] = lambda: wiring.about("line", wire)
    least = dict.fromkeys(work, float("inf"))
    for _ in range(15):
        for label, ask in work.items():
            start = time.perf_counter()
            ask()
            least[label] = min(least[label], 1000 * (time.perf_counter() - start))
    return least


if __name__ == "__main__":
    main(None, *map(int, sys.argv[1:]))
