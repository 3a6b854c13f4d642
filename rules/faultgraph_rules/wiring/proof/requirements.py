"""What one serial's design requires to be shown."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.builds import net_signatures
from faultgraph_rules.wiring.design.circuit import coupled, grounded
from faultgraph_rules.wiring.design.nets import conductors
from faultgraph_rules.wiring.design.proofs import part_checks, unprovable
from faultgraph_schema.wiring.tables import CONTINUITY, HIPOT, INSULATION, ISOLATION, Topology

KINDS_OF_TEST = (CONTINUITY, INSULATION, ISOLATION, HIPOT)
# Two more kinds of requirement, which hold wherever the design gives rise to them.
PART, INSPECTION = "part", "inspection"
STRUCTURE = NO_PIN = -1


@dataclass(frozen=True)
class Required:
    """What an aircraft's owner asks of every airframe, beside continuity."""

    kinds: tuple[str, ...] = ()
    # The least test voltage, by the kind of test.
    volts: Mapping[str, float] = field(default_factory=dict)


class Design:
    """Its pins and nets. Each array has a value for each pin."""

    def __init__(self, topology: Topology, whole: "Design | None" = None) -> None:
        self.topology, wiring = topology, conductors(topology)
        # With the wires that `without` took out.
        self.whole = whole or self
        self.pins = pd.Index(wiring.nodes, dtype=object)
        # Only the pins that a tester reaches have requirements.
        self.reachable, self.wired = wiring.reachable, wiring.wired & wiring.reachable
        # A pin with no wire is a net by itself.
        self.net = pd.factorize(wiring.net[: wiring.first])[0]
        self.on_structure = wiring.net[: wiring.first] == wiring.net[wiring.structure]
        # The same as `net`, but for the one net that is the structure.
        self.side = np.where(self.on_structure, STRUCTURE, self.net)
        # A tester can't tell nets apart that parts tie together, or to the structure.
        tied = self._by_net(coupled(topology), -1)
        self.group = pd.factorize(np.where(tied < 0, -1 - self.net, tied))[0]
        self.grounded = self._by_net(grounded(topology), False)
        self._without: dict[frozenset[str], Design] = {}

    def _by_net(self, of_reachable: pd.Series, otherwise: int) -> np.ndarray:
        values = np.full(len(self.pins), otherwise, of_reachable.dtype)
        values[self.net[self.reachable]] = of_reachable.to_numpy()
        return values[self.net]

    @cached_property
    def position(self) -> dict[str, int]:
        return {pin: position for position, pin in enumerate(self.pins)}

    @cached_property
    def has_far_end(self) -> np.ndarray:
        return self.reachable & (np.bincount(self.net, self.reachable)[self.net] > 1)

    @cached_property
    def part_checks(self) -> list[list[Any]]:
        """Each as a part, two pins or one and None for the structure, and a kind of reading."""
        return part_checks(self.topology).to_numpy(object, na_value=None).tolist()

    @cached_property
    def unprovable(self) -> dict[str, tuple[str, Sequence[str]]]:
        """The wires and parts that no reading can show, each with why not and with its pins."""
        return {item: (why, pins) for item, why, pins in unprovable(self.topology).to_numpy()}

    @cached_property
    def wire_ends(self) -> np.ndarray:
        """[2, pairs] of pins that one wire joins directly."""
        wire = pd.factorize(self.topology.wires["wire"])[0]
        pin = self.pins.get_indexer(self.topology.wires["node"])
        ends = np.unique(np.array([wire, pin])[:, self.reachable[pin]], axis=1)
        same = ends[0, 1:] == ends[0, :-1]
        return np.array([ends[1, :-1], ends[1, 1:]])[:, same]

    def places(self, names: np.ndarray) -> np.ndarray:
        """The position of each, or NO_PIN."""
        return np.fromiter(map(self.position.get, names, repeat(NO_PIN)), int, len(names))

    def marked(self, names: Collection[str]) -> np.ndarray:
        mask = np.zeros(len(self.pins), bool)
        mask[[self.position[name] for name in names if name in self.position]] = True
        return mask

    def whole_nets(self, mask: np.ndarray) -> np.ndarray:
        return np.bincount(self.net, mask)[self.net] > 0

    def differs_from(self, other: "Design") -> np.ndarray:
        """The pins whose nets have other pins, wires, parts or limits there."""
        if other is self:
            return np.zeros(len(self.pins), bool)
        there = other.pins.get_indexer(self.pins)
        return (there < 0) | (other._signatures[there] != self._signatures)

    def without(self, wires: Collection[str]) -> "Design":
        absent = frozenset(wires)
        if absent not in self._without:
            rest = self.topology.wires[~self.topology.wires["wire"].isin(absent)]
            self._without[absent] = Design(replace(self.topology, wires=rest), self.whole)
        return self._without[absent]

    @cached_property
    def _signatures(self) -> np.ndarray:
        return self._by_net(net_signatures(self.topology), 0)
