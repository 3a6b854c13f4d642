"""Findings on simulated aircraft of the paper's size, where a tenth of the nets have parts."""

import datetime
import sys
from collections import Counter

import numpy as np
import pandas as pd

from benchmarks import wiring_truth as truth
from benchmarks.wiring_circuit import pooled
from benchmarks.wiring_graphs import graph_of
from faultgraph_ingestion.wiring.simulator.aircraft import AircraftLayout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import RunConditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_models.wiring.tn_gtn import TnGtn
from faultgraph_rules.wiring.design.netlist import Netlist, nets
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_rules.wiring.record.events import LoggedTest, Record
from faultgraph_rules.wiring.record.state import assess
from faultgraph_rules.wiring.rows import as_rows
from faultgraph_schema.wiring.findings import PART
from faultgraph_schema.wiring.tables import Topology

# The search was written against seeds 0 to 2.
SEEDS = range(100, 105)


def verdict_when_sound(topology: Topology, rng: np.random.Generator) -> str:
    readings = judge(simulate_run(topology, RunConditions().scaled(0), rng).logged(), topology)
    test = LoggedTest("T", "sound", 1, as_rows(readings), datetime.datetime.now(datetime.UTC))
    state = assess(Record("A", "1", [test], {1: Netlist(topology)}))
    return f"{state.verdict} {dict(Counter(owed.requirement for owed in state.owed))}"


def main(data: object = None, seeds: range = SEEDS) -> None:
    matches, sound = [], []
    for rng in map(np.random.default_rng, seeds):
        topology = simulate_aircraft(AircraftLayout(parts=0.1), rng)
        run = simulate_run(topology, RunConditions(), rng)
        found = diagnose(TnGtn.starter(), graph_of(topology, run.readings)).findings
        matches.append(truth.matched(found, run.causes, nets(topology).to_dict()))
        sound.append(verdict_when_sound(topology, rng))
    of_parts = [tuple(rows[rows["kind"] == PART] for rows in pair) for pair in matches]
    figures = {"all": pooled(matches), "parts alone": pooled(of_parts)}
    print(f"With a scan (simulated)\n{pd.DataFrame(figures).round(3).to_string()}")
    print(f"The same aircraft with no fault: {', '.join(sound)}")


if __name__ == "__main__":
    main(None, range(*map(int, sys.argv[1:])) if sys.argv[1:] else SEEDS)
