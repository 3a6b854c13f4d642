"""Many different aircraft and test days, for a model that must suit an aircraft it never saw."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from faultgraph_ingestion.wiring.simulator.aircraft import simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import (
    BY_NODE,
    SCAN,
    varied_conditions,
    varied_layout,
)
from faultgraph_ingestion.wiring.simulator.run import SimulatedRun, simulate_run
from faultgraph_schema.wiring import tables
from faultgraph_schema.wiring.tables import Topology


def simulate_fleet(
    aircraft: int, runs_each: int, seed: int
) -> Iterator[tuple[Topology, list[SimulatedRun]]]:
    """Each topology is as a user might know it: some lack hook-up, positions or plug types."""
    for rng in np.random.default_rng(seed).spawn(aircraft):
        built = known = simulate_aircraft(varied_layout(rng), rng)
        if rng.random() < 0.12:
            nodes = tables.table(tables.NODES, built.nodes.drop(columns="equipment"))
            known = replace(known, nodes=nodes, equipment=tables.table(tables.EQUIPMENT))
            # Tester faults happen whether or not the hook-up is known, but not on every site.
            built = built if rng.random() < 0.5 else known
        if rng.random() < 0.15:
            unknown = ["x", "y", "z", *(["type"] if rng.random() < 0.4 else [])]
            plugs = tables.table(tables.PLUGS, known.plugs.drop(columns=unknown))
            known = replace(known, plugs=plugs)
            # Without positions, plugs are swapped with their neighbours in the hook-up.
            built = replace(built, plugs=plugs) if rng.random() < 0.7 else built
        days = [varied_conditions(rng, wired=len(built.wires) > 0) for _ in range(runs_each)]
        # A row for each node has no place for a reading through a part.
        days = [
            day.tested(SCAN) if day.way == BY_NODE and len(built.parts) else day for day in days
        ]
        yield known, [simulate_run(built, conditions, rng) for conditions in days]
