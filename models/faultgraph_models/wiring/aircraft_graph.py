"""What all runs of one design in one hook-up share: the links between pins, plugs and tester."""

import threading
from functools import cached_property

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from faultgraph_rules.wiring.design import neighbours
from faultgraph_rules.wiring.design.connectivity import members
from faultgraph_rules.wiring.design.netlist import netlist_of
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.tables import Topology


class AircraftGraph:
    """Pins, plugs and equipment are numbered by their rows in the topology, and -1 is none."""

    def __init__(self, topology: Topology, alike: pd.DataFrame) -> None:
        nodes, plugs, equipment = topology.nodes, topology.plugs, topology.equipment
        self.topology, self.netlist = topology, netlist_of(topology)
        self.node_names, self.pin_names = _texts(nodes["node"]), _texts(nodes["pin"])
        self.plug_names, self.plug_types = _texts(plugs["plug"]), _texts(plugs["type"])
        self.equipment_names = _texts(equipment["equipment"])
        self.part_names = _texts(topology.parts["part"])
        self.counts = {g.NODE: len(nodes), g.PLUG: len(plugs), g.EQUIPMENT: len(equipment)}

        plug_at = pd.Index(plugs["plug"]).get_indexer
        equipment_at = pd.Index(equipment["equipment"]).get_indexer
        self.plug, self.connector = plug_at(nodes["plug"]), equipment_at(nodes["equipment"])
        self.parent = equipment_at(equipment["parent"])
        self.plug_of: list[int] = self.plug.tolist()
        self.connector_of: list[int] = self.connector.tolist()

        look_alikes = np.array([plug_at(alike["first"]), plug_at(alike["second"])])
        self.edges = self._edges(look_alikes)
        self.adjacent, self.alike = self.edges[g.ADJACENT], self.edges[g.ALIKE]
        # For each plug, its look-alikes and how far off they are. NaN where that isn't known.
        self.metres_to: list[dict[int, float]] = [{} for _ in self.plug_names]
        metres = np.tile(alike["metres"].to_numpy(float), 2).tolist()
        for plug, other, apart in sorted(
            zip(*_both_ways(look_alikes).tolist(), metres, strict=True)
        ):
            self.metres_to[plug][other] = apart
        self._in_order: dict[int, list[int]] = {}

    def _edges(self, look_alikes: np.ndarray) -> dict[g.EdgeType, np.ndarray]:
        """The one-hop factors of every meta-path, each as [2, edges]."""
        pins = np.arange(len(self.plug))
        forward = {
            g.NP: np.array([pins, self.plug]),
            g.NE: np.array([pins, self.connector]),
            g.PE: np.array([self.plug, self.connector]),
            g.UP: np.array([np.arange(len(self.parent)), self.parent]),
            g.WIRE: _both_ways(self._far_ends()),
            g.ADJACENT: _both_ways(neighbours.side_by_side(self.topology)),
            g.ALIKE: _both_ways(look_alikes),
        }
        edges = {}
        for edge_type, reverse in g.REVERSES.items():
            source, target = forward[edge_type][:, forward[edge_type][1] >= 0]
            width = max(self.counts[edge_type[2]], 1)
            distinct = np.array(np.divmod(np.unique(source * width + target), width))
            edges[reverse], edges[edge_type] = distinct[[1, 0]], distinct
        return edges

    def _far_ends(self) -> np.ndarray:
        net, pins = self.netlist.net, np.flatnonzero(self.netlist.reachable)
        pins = pins[np.argsort(net[pins], kind="stable")]
        steps = range(1, neighbours.MOST_FAR_ENDS + 1)
        pairs = np.hstack([[pins[:-step], pins[step:]] for step in steps])
        return pairs[:, net[pairs[0]] == net[pairs[1]]]

    @cached_property
    def bundle_names(self) -> np.ndarray:
        return np.array(self.topology.bundles["bundle"].unique().tolist(), dtype=object)

    @cached_property
    def routes(self) -> np.ndarray:
        """[2, pairs]: a wire of the netlist and a bundle, in their order along each wire."""
        rows, netlist = self.topology.bundles, self.netlist
        wire = pd.Index(netlist.conductor_names[: len(netlist.wire_rows)]).get_indexer(rows["wire"])
        return np.array([wire, pd.Index(self.bundle_names).get_indexer(rows["bundle"])])[
            :, wire >= 0
        ]

    @cached_property
    def bundles_of(self) -> list[list[int]]:
        """By wire, its route."""
        return members(self.routes[0], len(self.netlist.wire_rows), self.routes[1])

    @cached_property
    def bundle_pins(self) -> np.ndarray:
        """[2, pairs]: a pin, and a bundle that one of its wires runs in."""
        ends = pd.DataFrame(self.netlist.ends.T, columns=["pin", "wire"])
        pairs = ends.merge(pd.DataFrame(self.routes.T, columns=["wire", "bundle"]))
        return pairs[["pin", "bundle"]].drop_duplicates().to_numpy(np.int64).T

    @cached_property
    def gauges(self) -> np.ndarray:
        """By the netlist's named wires."""
        return _texts(self.topology.wires["gauge"])[self.netlist.wire_rows]

    @cached_property
    def channels(self) -> list[list[int]]:
        """By equipment, the pins that are hooked up to it directly."""
        pins = np.flatnonzero(self.netlist.reachable)
        return members(self.connector[pins], len(self.equipment_names), pins)

    @cached_property
    def children(self) -> list[list[int]]:
        return members(self.parent, len(self.equipment_names))

    @cached_property
    def beside(self) -> list[list[int]]:
        """By pin, its neighbours on the insert."""
        return members(self.adjacent[0], len(self.plug), self.adjacent[1])

    @cached_property
    def _plug_pins(self) -> list[list[int]]:
        pins = np.flatnonzero(self.netlist.reachable)
        return members(self.plug[pins], len(self.plug_names), pins)

    def plug_pins(self, plug: int) -> list[int]:
        """Those that a tester reaches, as they lie on the insert."""
        if plug not in self._in_order:
            self._in_order[plug] = sorted(
                self._plug_pins[plug], key=lambda pin: neighbours.pin_order(self.pin_names[pin])
            )
        return self._in_order[plug]

    def connectors_under(self, equipment: int) -> list[int]:
        """Those with channels, at or below a piece of equipment."""
        found = [equipment]
        for at in found:
            found.extend(self.children[at])
        return [at for at in found if self.channels[at]]


@cached(LRUCache(4), key=lambda topology, alike: topology, lock=threading.Lock())
def aircraft_graph(topology: Topology, alike: pd.DataFrame | None) -> AircraftGraph:
    """`alike` is the stored `look_alike_plugs`, which are worked out where it is None."""
    return AircraftGraph(
        topology, neighbours.look_alike_plugs(topology) if alike is None else alike
    )


def group_total(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of the values in its group; 0 where its group is -1."""
    sums = np.bincount(groups + 1, weights=values)
    sums[0] = 0
    return sums[groups + 1]


def _both_ways(pairs: np.ndarray) -> np.ndarray:
    return np.hstack([pairs, pairs[::-1]])


def _texts(column: pd.Series) -> np.ndarray:
    return column.to_numpy(dtype=object, na_value=None)
