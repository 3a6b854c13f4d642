"""The limits that each reading is held to."""

import pandas as pd

from faultgraph_schema.wiring.tables import CONTINUITY, Topology


def with_limits(readings: pd.DataFrame, topology: Topology) -> pd.DataFrame:
    """A reading's own limit comes first, then its nodes' (the stricter), then the aircraft's."""
    by_node = topology.nodes.set_index("node")

    def of_both_ends(limit: str) -> pd.DataFrame:
        return pd.concat([readings[end].map(by_node[limit]) for end in ("node", "other")], axis=1)

    continuity = readings["kind"] == CONTINUITY
    most = of_both_ends("max_resistance_ohms").min(axis=1).fillna(topology.max_resistance_ohms)
    least = of_both_ends("min_insulation_ohms").max(axis=1).fillna(topology.min_insulation_ohms)
    return readings.assign(
        max_ohms=readings["max_ohms"].fillna(most.where(continuity)),
        min_ohms=readings["min_ohms"].fillna(least.where(~continuity)),
    )
