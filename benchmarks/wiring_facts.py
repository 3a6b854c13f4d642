"""Patterns by what the logs state: how often one is found, and how often one is false.

Each line's faults are drawn outright. Its logs state six facts, of which one may bear on them.
"""

from pathlib import Path

import numpy as np
import pandas as pd

from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_models.wiring.fleet.line import Line, sample
from faultgraph_models.wiring.fleet.patterns import find_patterns
from faultgraph_schema.tables import table
from faultgraph_schema.wiring import fleet as f
from faultgraph_schema.wiring.tables import Topology

# Each kind's class, and its faults on a usual airframe.
_KINDS = {"wire": ("Fault4", 2.0), "crossing": ("Fault3", 1.0), "leak": ("Fault4", 0.2)}
_VALUES = {"Shift": 3, "Station": 2, "Fixture": 4, "Wire lot": 6}


def main(data: Path | None = None, quiet: int = 50, planted: int = 20) -> None:
    design = simulate_aircraft(AircraftLayout(nodes=600, spliced=0), np.random.default_rng(0))
    figures = {}
    for size in (20, 40, 80):
        false = [_facts_found(design, size, 1, seed) for seed in range(quiet)]
        found = [_facts_found(design, size, 4, 1000 + seed) for seed in range(planted)]
        figures[size] = {
            f"quiet lines with a fact pattern, of {quiet}": sum(map(bool, false)),
            f"a shift with 4 times the crossed pins found, of {planted}": sum(
                "Shift: no. 0" in listed for listed in found
            ),
            "other fact patterns on those lines": sum(
                len(listed - {"Shift: no. 0"}) for listed in found
            ),
        }
    print(pd.DataFrame(figures).to_string())


def _facts_found(design: Topology, size: int, times: float, seed: int) -> set[object]:
    rng = np.random.default_rng(seed)
    wires = np.array(design.wires.groupby("wire")["node"].agg(sorted).tolist())
    readings = pd.DataFrame({"node": wires[:, 0], "other": wires[:, 1], "kind": "continuity"})
    readings = pd.concat(
        [readings, readings.assign(other=None, kind="insulation")], ignore_index=True
    )
    passed = sample(readings.assign(ohms=1.0, qualifier="=", result="pass"), design)
    names, facts, faults = [str(number) for number in range(size)], [], []
    for name in names:
        values = {fact: rng.integers(count) for fact, count in _VALUES.items()}
        amounts = {"Humidity": round(rng.uniform(30, 80)), "Temperature": round(rng.normal(21, 2))}
        facts.append(
            [[fact, f"no. {value}", None, None] for fact, value in values.items()]
            + [[fact, str(amount), amount, "%"] for fact, amount in amounts.items()]
        )
        build = rng.lognormal(0, 0.5)
        for kind, (diagnosis, rate) in _KINDS.items():
            raised = times if kind == "crossing" and values["Shift"] == 0 else 1
            for ends in rng.choice(wires, rng.poisson(rate * build * raised)):
                said = {"kind": kind, "diagnosis": diagnosis, "predicted": diagnosis}
                where = {"at": [(f.PIN, node) for node in ends], "nodes": list(ends)}
                faults.append(
                    said | where | {"key": str(len(faults)), "airframe": name, "confirmed": False}
                )
    runs = pd.DataFrame(
        {"airframe": names, "name": names, "run": "final", "tester": None, "facts": facts}
    )
    line = Line([design], runs, [passed] * size, table(f.FAULTS, faults))
    return {found.row["where"] for found in find_patterns(line) if found.row["kind"] == f.FACT}


if __name__ == "__main__":
    main()
