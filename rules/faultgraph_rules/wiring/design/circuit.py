"""The design as a circuit: what its wires and parts should read between two points."""

import math
from collections import defaultdict
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.nets import WIRE, components, conductors
from faultgraph_rules.wiring.design.network import Network
from faultgraph_schema.wiring import parts as kinds
from faultgraph_schema.wiring.tables import MAX_RESISTANCE_OHMS, Topology

# What contacts and a warm day may add to a path's own resistance.
ALLOWANCE_OHMS = 1.0


def wire_limit(own_ohms: np.ndarray) -> np.ndarray:
    """Our default for a path of wires that has this resistance itself."""
    return np.fmax(MAX_RESISTANCE_OHMS, ALLOWANCE_OHMS + own_ohms)


def wire_ohms(wires: pd.DataFrame) -> np.ndarray:
    """Each row's whole wire, from its gauge, length and material. NaN where one isn't known."""
    gauge, gauges = pd.factorize(wires["gauge"])
    area = np.array([*map(_square_millimetres, gauges), np.nan])[gauge]
    material, materials = pd.factorize(wires["material"])
    resistivity = [kinds.RESISTIVITY.get(name, np.nan) for name in (*materials, kinds.COPPER)]
    return np.array(resistivity)[material] * wires["length_metres"].to_numpy() / area


def _square_millimetres(gauge: str) -> float:
    size, unit = gauge.split()
    if unit != "AWG":
        return float(size)
    # 2/0 is the size after 0, which is 1/0.
    number = 1 - int(size[:-2]) if size.endswith("/0") else int(size)
    return math.pi / 4 * (0.127 * 92 ** ((36 - number) / 39)) ** 2


class Circuit:
    """Its points are those of `Conductors`. Its arrays have an entry for each valued part."""

    def __init__(self, topology: Topology) -> None:
        self.conductors = wiring = conductors(topology)
        self.net = wiring.net
        parts = topology.parts[topology.parts["kind"].isin(kinds.VALUED)]
        self.names, self.kinds = (parts[name].to_numpy(dtype=object) for name in ("part", "kind"))
        self.near, self.far = (
            wiring.joint[wiring.nodes.get_indexer(parts[end])] for end in ("node", "other")
        )
        self.resistive = np.isin(self.kinds, kinds.RESISTIVE)
        self.diode, self.stated = self.kinds == kinds.DIODE_PART, self.kinds == kinds.STATED_RANGE

        value, tolerance = parts["value"].to_numpy(), parts["tolerance"].to_numpy()
        self.has_tolerance = ~np.isnan(tolerance)
        usual = kinds.DEFAULT_DROP_TOLERANCE / np.where(np.isnan(value), 1, 2)
        usual = np.where(self.diode, usual, kinds.DEFAULT_TOLERANCE * value)
        self.value = np.where(self.diode & np.isnan(value), kinds.DEFAULT_DROP, value)
        tolerance = np.where(self.has_tolerance, tolerance, usual)
        self.least, self.most = (self.value - tolerance).clip(0), self.value + tolerance

        # By conductor.
        self.own_ohms = np.zeros(len(wiring.names))
        self.own_ohms[wiring.kinds == WIRE] = wire_ohms(topology.wires)[wiring.wire_rows]
        # By point: what current passes between either way, and what any part ties together.
        self.ohmic, self.group = self._tied(~self.diode), self._tied(np.ones_like(self.diode))

    def _tied(self, parts: np.ndarray) -> np.ndarray:
        if not parts.any():
            return self.net
        ends = self.net[self.near[parts]], self.net[self.far[parts]]
        return components(self.conductors.size, *ends)[self.net]

    def network(self, values: np.ndarray, parts: np.ndarray) -> Network:
        """With those parts at those values. A wire of unknown resistance counts for none."""
        wiring = self.conductors
        node, conductor = wiring.ends
        share = np.nan_to_num(self.own_ohms)[conductor] / np.bincount(conductor)[conductor]
        every = np.arange(wiring.first)
        return Network(
            wiring.size,
            np.concatenate([node, every, self.near[parts]]),
            np.concatenate([wiring.first + conductor, wiring.joint, self.far[parts]]),
            np.concatenate([share, np.zeros(wiring.first), values[parts]]),
        )

    @cached_property
    def nominal(self) -> Network:
        return self.network(self.value, self.resistive)

    @cached_property
    def lowest(self) -> Network:
        return self.network(self.least, self.resistive)

    @cached_property
    def highest(self) -> Network:
        return self.network(self.most, self.resistive)

    @cached_property
    def _wires_alone(self) -> Network:
        return self.network(np.zeros(len(self.value)), self.resistive)

    def ohms_range(self, first: np.ndarray, second: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Through parts. No resistance rises when one part's falls, so two solutions bound it."""
        wires = np.nan_to_num(self._wires_alone.between(first, second), posinf=0)
        # The wires' own share is known less well than the parts', so the least leaves it out.
        least = self.lowest.between(first, second) - wires
        return least, self.highest.between(first, second) + wire_limit(wires) - wires

    def conducts(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """Whether current can pass from the first point to the second."""
        start, end = self.ohmic[first], self.ohmic[second]
        passes = start == end
        onward = defaultdict(set)
        for anode, cathode in zip(*self.ohmic[[self.near, self.far]][:, self.diode], strict=True):
            onward[anode].add(cathode)
        for row in np.flatnonzero(~passes & (self.group[first] == self.group[second])):
            reached = [start[row]]
            for at in reached:
                reached.extend(onward[at].difference(reached))
            passes[row] = end[row] in reached
        return passes


circuit_of = lru_cache(maxsize=4)(Circuit)


def coupled(topology: Topology) -> pd.Series:
    """By reachable pin, one number for the nets that parts tie together. They owe no isolation."""
    return conductors(topology).by_pin(circuit_of(topology).group)


def grounded(topology: Topology) -> pd.Series:
    """By reachable pin: whether the design ties it to the structure, so it owes no insulation."""
    wiring, group = conductors(topology), circuit_of(topology).group
    on_structure = group[: wiring.first] == group[wiring.structure]
    return pd.Series(on_structure[wiring.reachable], index=wiring.nodes[wiring.reachable])
