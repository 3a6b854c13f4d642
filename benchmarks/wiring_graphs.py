"""A run's graph straight from its files or tables, with no database between."""

from pathlib import Path

import pandas as pd

from faultgraph_cypher.wiring.graph_arrays import Arrays, aircraft_arrays, run_arrays
from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.design.neighbours import adjacent_pins, look_alike_plugs
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import NODE_LABELS, Topology


def graph_of(
    topology: Topology, readings: pd.DataFrame, labels: pd.DataFrame | None = None
) -> Arrays:
    aircraft = aircraft_arrays(topology, adjacent_pins(topology), look_alike_plugs(topology))
    return run_arrays(aircraft, judge(readings, topology), table(NODE_LABELS, labels))


def graph_of_log(topology: Topology, log: Path, run: int = 0, **options: bool) -> Arrays:
    results, _ = find_runs([log], ReadOptions(**options))[run].read(topology)
    return graph_of(topology, results.readings, results.labels)
