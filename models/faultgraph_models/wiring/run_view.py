"""A run's graph as NumPy arrays, for the reasoning that needs no gradients."""

from functools import cached_property

import numpy as np
from torch_geometric.data import HeteroData

from faultgraph_schema.wiring import graph as g


class RunView:
    def __init__(self, graph: HeteroData) -> None:
        self.graph = graph
        nodes = graph[g.NODE]
        self.size: int = nodes.num_nodes
        self.names, self.pins = nodes.name, nodes.pin
        self.plug_names, self.equipment_names = graph[g.PLUG].name, graph[g.EQUIPMENT].name
        self.result = nodes.result.numpy()
        self.plug = self._target_of(g.NP)
        # -1 where there is none.
        self.connector, self.parent = self._target_of(g.NE), self._target_of(g.UP)
        self.wires, self.adjacent, self.alike = map(self.edges, (g.WIRE, g.ADJACENT, g.ALIKE))
        self.alike_metres = graph[g.ALIKE].metres.numpy()

        x = nodes.x.numpy().copy()
        # Where a log names one end of each wire, its reading speaks for the other end too.
        near, far = self.wires
        single = np.bincount(near, minlength=self.size) == 1
        unseen = single[near] & single[far] & ~x[near].any(axis=1)
        x[near[unseen]] = x[far[unseen]]
        self.x = x
        self.reading = dict(zip(g.READING_FEATURES, x.T, strict=True))
        self.tested = self.reading["continuity_tested"] > 0
        self.discontinuous = self.reading["continuity_failed"] > 0
        self.leaking = self.reading["insulation_failed"] > 0
        # The nodes that the model is asked about. Shorts follow by rule.
        measured = nodes.x[:, [g.READING_FEATURES.index(name) for name in _FAILURES]]
        self.failed = np.flatnonzero(measured.numpy().any(axis=1))

    def edges(self, edge_type: g.EdgeType) -> np.ndarray:
        return self.graph[edge_type].edge_index.numpy()

    def _target_of(self, edge_type: g.EdgeType) -> np.ndarray:
        targets = np.full(self.graph[edge_type[0]].num_nodes, -1)
        sources, linked = self.edges(edge_type)
        targets[sources] = linked
        return targets

    @cached_property
    def failed_wires(self) -> np.ndarray:
        """Wire edges whose far end fails too, and so may share a cause with the near end."""
        return self.wires[:, (self.discontinuous | self.leaking)[self.wires[1]]]

    @cached_property
    def far_ends(self) -> list[np.ndarray]:
        return members(self.wires[0], self.size, self.wires[1])

    @cached_property
    def neighbours(self) -> list[np.ndarray]:
        return members(self.adjacent[0], self.size, self.adjacent[1])

    @cached_property
    def channels(self) -> list[np.ndarray]:
        """The nodes on each piece of equipment."""
        return members(self.connector, len(self.equipment_names))

    @cached_property
    def plug_pins(self) -> list[np.ndarray]:
        return members(self.plug, len(self.plug_names))

    @cached_property
    def children(self) -> list[np.ndarray]:
        return members(self.parent, len(self.equipment_names))

    def with_far_ends(self, nodes: np.ndarray) -> np.ndarray:
        return np.unique(np.concatenate([nodes, *(self.far_ends[node] for node in nodes)]))


_FAILURES = ("continuity_failed", "insulation_failed")


def members(groups: np.ndarray, count: int, values: np.ndarray | None = None) -> list[np.ndarray]:
    """For each group from 0 to count - 1, its values, or else its positions."""
    order = np.argsort(groups, kind="stable")
    bounds = np.searchsorted(groups[order], np.arange(count + 1)).tolist()
    in_order = order if values is None else values[order]
    return [in_order[bounds[group] : bounds[group + 1]] for group in range(count)]


def total(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of the values in its group; 0 where its group is -1."""
    sums = np.bincount(groups + 1, weights=values)
    sums[0] = 0
    return sums[groups + 1]


def largest(edges: np.ndarray, values: np.ndarray, start: np.ndarray) -> np.ndarray:
    """For each source, the largest of its `start` and its targets' values."""
    result = start.astype(float)
    np.maximum.at(result, edges[0], values[edges[1]])
    return result
