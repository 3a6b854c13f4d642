"""One serial's share of a design, one run's hook-up, and which nets two designs have in common."""

import re
from dataclasses import replace
from functools import lru_cache

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.nets import conductors
from faultgraph_schema.errors import FaultgraphError, Remedy
from faultgraph_schema.wiring.tables import CONTINUITY, INSULATION, NO_ACCESS, HookUp, Topology


def has_effectivity(topology: Topology) -> bool:
    return any(rows["effectivity"].notna().any() for rows in (topology.wires, topology.parts))


def for_serial(topology: Topology, serial: str | None) -> Topology:
    """The same nodes, with only the wires and parts that this serial has."""
    if not has_effectivity(topology):
        return topology
    if not re.fullmatch(r"[0-9]{1,18}", (serial or "").strip()):
        given = f"'{serial}' isn't a number" if serial else "no serial is given"
        raise FaultgraphError(
            f"This design's wires differ by serial number, and {given}",
            Remedy("Give the number that its effectivity uses", "serial"),
        )
    texts = pd.concat([topology.wires["effectivity"], topology.parts["effectivity"]]).dropna()
    number = int(serial or 0)
    built = _without(topology, frozenset(t for t in texts.unique() if not covers(t, number)))
    if built.wires.empty:
        raise FaultgraphError(f"No wire of this design is effective for serial {serial}.")
    return built


def covers(effectivity: str, serial: int) -> bool:
    """For a text such as `1-4,9,15+`."""
    for span in effectivity.split(","):
        first, _, last = span.removesuffix("+").partition("-")
        if int(first) <= serial and (span.endswith("+") or serial <= int(last or first)):
            return True
    return False


@lru_cache(maxsize=8)
def _without(topology: Topology, effectivities: frozenset[str]) -> Topology:
    wires, parts = (
        rows[~rows["effectivity"].isin(effectivities)].reset_index(drop=True)
        for rows in (topology.wires, topology.parts)
    )
    # The pins of a part that this serial lacks are still no test points.
    access = topology.nodes["access"].where(conductors(topology).reachable, NO_ACCESS)
    return replace(topology, nodes=topology.nodes.assign(access=access), wires=wires, parts=parts)


def with_hook_up(topology: Topology, hook_up: HookUp) -> Topology:
    """The same nodes. Those that the hook-up leaves out are on no tester connector."""
    pins = hook_up.pins.set_index("node").reindex(topology.nodes["node"])
    nodes = topology.nodes.assign(**pins.set_axis(topology.nodes.index).to_dict("series"))
    return replace(topology, nodes=nodes, equipment=hook_up.equipment)


def net_signatures(topology: Topology) -> pd.Series:
    """By reachable pin, a hash of its net's pins, wires, parts and stated limits."""
    wiring = conductors(topology)
    nodes = topology.nodes[["node", "max_resistance_ohms", "min_insulation_ohms"]]
    limits = {kind: topology.stated_limit(kind) for kind in (CONTINUITY, INSULATION)}
    # A spare cavity of a terminal block is no change to the net.
    pins = nodes.assign(**limits)[wiring.reachable | nodes.iloc[:, 1:].notna().any(axis=1)]
    wires, parts = (rows.drop(columns="effectivity") for rows in (topology.wires, topology.parts))
    totals = np.zeros(wiring.size, dtype=np.uint64)
    for rows, end in (
        (pins, "node"),
        (wires, "node"),
        (parts, "node"),
        (parts.dropna(subset="other"), "other"),
    ):
        # Every NaN must hash alike, whatever its bits.
        rows = rows.fillna(dict.fromkeys(rows.select_dtypes("number"), -1.0))
        hashes = pd.util.hash_pandas_object(rows, index=False, categorize=False).to_numpy()
        np.add.at(totals, wiring.net[wiring.nodes.get_indexer(rows[end])], hashes)
    signatures = totals[wiring.net[: wiring.first][wiring.reachable]].view(np.int64)
    return pd.Series(signatures, index=wiring.nodes[wiring.reachable])
