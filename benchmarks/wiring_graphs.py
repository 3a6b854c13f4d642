"""A run's graph straight from its files or tables, with no database between."""

from pathlib import Path

import pandas as pd

from faultgraph_ingestion.wiring.logs.runs import find_runs
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.wiring.tables import Topology


def graph_of(
    topology: Topology, readings: pd.DataFrame, labels: pd.DataFrame | None = None
) -> RunGraph:
    return RunGraph(topology, judge(readings, topology), labels)


def graph_of_log(topology: Topology, log: Path, run: int = 0, **options: bool) -> RunGraph:
    results, _ = find_runs([log], ReadOptions(**options))[run].read(topology)
    return graph_of(topology, results.readings, results.labels)
