"""The harness as designed and hooked up, as lists that the search can index quickly."""

from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from faultgraph_models.wiring.run_view import RunView, members
from faultgraph_rules.wiring.design.connectivity import joined
from faultgraph_rules.wiring.design.neighbours import pin_order
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.parts import SWITCHING

# Work on a larger net, such as a ground, keeps to the pins that a fault touches.
SMALL_NET = 16


class Design:
    """A channel, the cavity that it should meet and the contact there share their node's number."""

    def __init__(self, view: RunView) -> None:
        self.view = view
        self.ends = _with_implied_wires(view)
        self.nets = joined(view.size, self.ends)
        self.net: list[int] = self.nets.tolist()
        self.net_count = int(self.nets.max(initial=-1)) + 1
        self.plug: list[int] = view.plug.tolist()
        self.connector: list[int] = view.connector.tolist()

        # The net that the structure is part of, and the group that parts widen it to, or -1.
        self.structure = len(view.wire_names) - 1
        studs, groups = (
            self.ends[0, self.ends[1] == self.structure],
            np.asarray(view.graph[g.NODE].group),
        )
        self.ground, self.ground_group = (
            int(of[studs].max(initial=-1)) for of in (self.nets, groups)
        )
        self.part_pins = np.asarray(view.graph[g.PART].ends)
        self.is_tied = np.isin(self.nets, self.nets[self.part_pins])
        # For each breaker, mate and the like: its conductors, each with its net.
        self.switching: dict[str, dict[int, int]] = defaultdict(dict)
        links = np.isin(self.ends[1], np.flatnonzero(np.isin(view.wire_kinds, SWITCHING)))
        for node, link in self.ends[:, links].T.tolist():
            self.switching[view.wire_names[link]][link] = self.net[node]
        self.branches: dict[int, Any] = {}

        pins = np.flatnonzero(view.testable)
        self.net_pins = members(self.nets[pins], self.net_count, pins)
        self.net_sizes = np.bincount(self.nets[pins], minlength=self.net_count)
        self.channels = members(view.connector[pins], len(view.equipment_names), pins)
        self.children = members(view.parent, len(view.equipment_names))
        self.beside = members(view.adjacent[0], view.size, view.adjacent[1])
        self._plug_pins = members(view.plug[pins], len(view.plug_names), pins)
        self._in_order: dict[int, list[int]] = {}

        self.alike: list[dict[int, float]] = [{} for _ in view.plug_names]
        metres = view.alike_metres.tolist()
        for plug, other, apart in zip(*view.alike.tolist(), metres, strict=True):
            self.alike[plug][other] = apart

    def plug_pins(self, plug: int) -> list[int]:
        """As they lie on the insert."""
        if plug not in self._in_order:
            names = self.view.pins
            self._in_order[plug] = sorted(self._plug_pins[plug], key=lambda p: pin_order(names[p]))
        return self._in_order[plug]

    def connectors_under(self, equipment: int) -> list[int]:
        """Those with channels, at or below a piece of equipment."""
        found = [equipment]
        for at in found:
            found.extend(self.children[at])
        return [at for at in found if self.channels[at]]

    @cached_property
    def links(self) -> list[list[int]]:
        """The wires at each node, and then the nodes of each wire. Wires count on from nodes."""
        node, wire = self.ends[0], self.view.size + self.ends[1]
        count = max(self.view.size, wire.max(initial=0) + 1)
        return members(np.append(node, wire), count, np.append(wire, node))

    @cached_property
    def is_pin(self) -> np.ndarray:
        """For each entry of `links`."""
        return np.append(self.view.testable, np.zeros(len(self.links) - self.view.size, dtype=bool))


def _with_implied_wires(view: RunView) -> np.ndarray:
    """A test of continuity between two nets says that they should be one."""
    ends = view.edges(g.END_OF)
    net = joined(view.size, ends)
    across = view.read[
        :, (view.kind == 0) & ~view.through & (net[view.read[0]] != net[view.read[1]])
    ]
    across = np.unique(np.sort(across, axis=0), axis=1)
    wires = len(view.wire_names) + np.arange(across.shape[1])
    return np.hstack([ends, [across.ravel(), np.tile(wires, 2)]])
