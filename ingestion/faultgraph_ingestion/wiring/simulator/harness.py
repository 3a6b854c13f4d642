"""A harness on its tester, as a circuit that faults can edit."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.connectivity import joined
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_rules.wiring.design.resistances import Network
from faultgraph_schema.wiring.tables import Topology

NO_CAUSE = -1


@dataclass(frozen=True)
class PlantedCause:
    label: str
    kind: str
    # The nodes, plugs or equipment where it lies.
    at: tuple[str, ...]
    # The nodes that it acts on.
    pins: tuple[int, ...]
    # The chance that a reading that it fails passes the tester's second try.
    recovers: float = 0.0


class SimulatedHarness:
    """A channel's lead meets a cavity, which holds a contact, which is crimped to wires.

    All three are numbered as the design's node, so a sound harness maps each number to itself.
    """

    def __init__(self, topology: Topology) -> None:
        self.topology, self.size = topology, len(topology.nodes)
        self.names = topology.nodes["node"].to_numpy(dtype=object)
        self.netlist = netlist = netlist_of(topology)
        self.pins, self.ends = np.flatnonzero(netlist.reachable), netlist.ends
        self.net = joined(self.size, self.ends)
        self.pins_on_net = np.bincount(self.net[self.pins], minlength=self.size)[self.net]
        # The nets that parts tie together, each named by one of them.
        self.group = pd.Series(self.net).groupby(netlist.group).transform("min").to_numpy()
        self.grounded = netlist.grounded

        self.lead, self.held = np.arange(self.size), np.arange(self.size)
        # Added ohms, infinite where open: at each channel, each crimp and each wire's end.
        self.contact_ohms, self.crimp_ohms = np.zeros((2, self.size))
        self.end_ohms = np.zeros(self.ends.shape[1])
        self.leak_megohms = np.full(self.size, np.inf)  # by net
        # Ohms that the tester adds at each channel, and each net's insulation against its usual.
        self.offset_ohms, self.dampness = np.zeros(self.size), np.ones(self.size)
        self.bridges: list[tuple[int, int]] = []
        # Each valued part's ohms or volts. A diode that is open or reversed has infinite volts.
        self.part_values = netlist.parts.value.copy()

        # The cause of each edit above, by channel, cavity or net.
        self.causes: list[PlantedCause] = []
        self.contact_cause, self.lead_cause, self.held_cause = np.full((3, self.size), NO_CAUSE)
        self.wire_cause, self.leak_cause, self.bridge_cause = np.full((3, self.size), NO_CAUSE)
        self.part_cause = np.full(self.size, NO_CAUSE)  # by group
        self.offset_cause, self.damp_cause = np.full((2, self.size), NO_CAUSE)

    def add(self, cause: PlantedCause) -> int:
        self.causes.append(cause)
        return len(self.causes) - 1

    def reached(self) -> np.ndarray:
        """The contact that each channel's lead meets."""
        return self.held[self.lead]

    def pieces(self, most_ohms: float) -> np.ndarray:
        """A number for each contact, shared by those that are joined by no worse than that."""
        whole = (self.end_ohms <= most_ohms) & (self.crimp_ohms[self.ends[0]] <= most_ohms)
        wires = self.ends[1].max(initial=-1) + 1 + np.arange(len(self.bridges)).repeat(2)
        bridges = np.array([np.ravel(self.bridges), wires], dtype=int)
        return joined(self.size, np.hstack([self.ends[:, whole], bridges]))

    def through_parts(self, near: np.ndarray, far: np.ndarray) -> np.ndarray:
        """The ohms between two contacts, with wires as perfect. A program's range is a resistor."""
        parts, group, piece = self.netlist.parts, self.netlist.group, self.pieces(1e12)
        is_alone = ~np.isin(group[parts.near], group[parts.near[parts.resistive]])
        kept = (parts.resistive | (parts.stated & is_alone)) & np.isfinite(self.part_values)
        ends = piece[parts.near[kept]], piece[parts.far[kept]]
        network = Network(piece.max() + 1, *ends, self.part_values[kept])
        return network.between(piece[near], piece[far])
