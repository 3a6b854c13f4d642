"""A run's graph as NumPy arrays, whether it came as arrays or as PyG tensors."""

from itertools import pairwise

import numpy as np

from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import DIODE, IN_OHMS


class RunView:
    def __init__(self, graph: g.Graph) -> None:
        self.graph = graph
        nodes, read = graph[g.NODE], graph[g.READ]
        self.size: int = nodes.num_nodes
        self.names, self.pins = nodes.name, nodes.pin
        self.plug_names, self.plug_types = graph[g.PLUG].name, graph[g.PLUG].type
        self.equipment_names, self.wire_names = graph[g.EQUIPMENT].name, graph[g.CONDUCTOR].name
        self.wire_kinds, self.gauges = graph[g.CONDUCTOR].kind, graph[g.CONDUCTOR].gauge
        self.x, self.y, self.result, self.unsure, self.testable = (
            np.asarray(getattr(nodes, name)) for name in ("x", "y", "result", "unsure", "testable")
        )
        self.feature = dict(zip(g.READING_FEATURES, self.x.T, strict=True))
        self.failed = np.flatnonzero(self.result == g.FAILED)

        self.plug = self._target_of(g.NP)
        # -1 where there is none.
        self.connector, self.parent = self._target_of(g.NE), self._target_of(g.UP)
        self.wires, self.adjacent, self.alike = map(self.edges, (g.WIRE, g.ADJACENT, g.ALIKE))
        self.alike_metres = np.asarray(graph[g.ALIKE].metres)

        # A column, or an entry, for each reading.
        self.read = self.edges(g.READ)
        self.kind, self.outcome, self.recovered, self.nowhere = (
            np.asarray(getattr(read, name)) for name in ("kind", "outcome", "recovered", "nowhere")
        )
        self.value, self.least, self.most, self.through = (
            np.asarray(getattr(read, name)) for name in ("value", "least", "most", "through")
        )
        self.in_ohms = self.kind < len(IN_OHMS)
        self.of_diode = self.kind == g.READ_KINDS.index(DIODE)
        # The readings that pass when current does.
        self.conducting = (self.kind == 0) | self.through

    def readings(self, rows: list[int]) -> tuple[Reading, ...]:
        ends, names = (
            zip(*self.read[:, rows].tolist(), self.kind[rows].tolist(), strict=True),
            self.names,
        )
        return tuple((names[a], names[b] if a != b else "", g.READ_KINDS[k]) for a, b, k in ends)

    def edges(self, edge_type: g.EdgeType) -> np.ndarray:
        return np.asarray(self.graph[edge_type].edge_index)

    def _target_of(self, edge_type: g.EdgeType) -> np.ndarray:
        targets = np.full(self.graph[edge_type[0]].num_nodes, -1)
        sources, linked = self.edges(edge_type)
        targets[sources] = linked
        return targets


def members(groups: np.ndarray, count: int, values: np.ndarray | None = None) -> list[list[int]]:
    """For each group from 0 to count - 1, its values, or else its positions."""
    order = np.argsort(groups, kind="stable")
    bounds = np.searchsorted(groups[order], np.arange(count + 1)).tolist()
    in_order = (order if values is None else values[order]).tolist()
    return [in_order[start:end] for start, end in pairwise(bounds)]


def total(groups: np.ndarray, values: np.ndarray) -> np.ndarray:
    """For each node, the sum of the values in its group; 0 where its group is -1."""
    sums = np.bincount(groups + 1, weights=values)
    sums[0] = 0
    return sums[groups + 1]
