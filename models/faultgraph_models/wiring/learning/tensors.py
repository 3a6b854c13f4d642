"""A run's graph as PyG's `HeteroData`, and the network's inputs as tensors made from that."""

import warnings
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import groupby
from typing import Self

import numpy as np
import torch
from torch import Tensor
from torch_geometric.data import HeteroData
from torch_geometric.utils import degree, scatter, to_torch_csr_tensor

from faultgraph_models.wiring.aircraft_graph import AircraftGraph
from faultgraph_models.wiring.meta_paths import MetaPath, MetaPaths
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_models.wiring.tn_gtn import (
    COUNTED,
    META_PATHS,
    SIGNALS,
    bands,
    matrices_of,
    partners_failing,
)
from faultgraph_schema.wiring import graph as g

_OF_A_READING = ("kind", "outcome", "value", "least", "most", "through", "recovered", "nowhere")


def hetero_data(
    run: RunGraph, queried: Mapping[g.EdgeType, np.ndarray] | None = None
) -> HeteroData:
    """`faultgraph_schema.wiring.graph` names its parts.

    `queried` has the pairs of NPN and NPE as the cookbook's Cypher gave them. One that it lacks,
    as for a run that is in no database, is multiplied out from the one-hop edges.
    """
    aircraft, netlist = run.aircraft, run.aircraft.netlist
    parts, conductors = netlist.parts, netlist.conductor_names
    gauges = np.full(len(conductors), None, dtype=object)
    gauges[: len(aircraft.gauges)] = aircraft.gauges
    equipment_types = aircraft.topology.equipment["type"].to_numpy(dtype=object, na_value=None)
    stores: dict[str | g.EdgeType, dict[str, np.ndarray]] = {
        g.NODE: {
            "name": aircraft.node_names,
            "pin": aircraft.pin_names,
            "net": netlist.net,
            "testable": netlist.reachable,
            "group": netlist.group,
            "partners": partners_failing(run),
            "bands": bands(run),
            "ohmic": netlist.point_ohmic[: netlist.pin_count],
            **{name: getattr(run, name) for name in ("x", "y", "result", "unsure")},
        },
        g.PLUG: {"name": aircraft.plug_names, "type": aircraft.plug_types},
        g.EQUIPMENT: {"name": aircraft.equipment_names, "type": equipment_types},
        g.CONDUCTOR: {"name": conductors, "kind": netlist.conductor_kinds, "gauge": gauges},
        g.PART: {
            "name": parts.names,
            "kind": parts.kinds,
            "value": parts.value,
            "ends": parts.ends,
        },
        g.BUNDLE: {"name": aircraft.bundle_names},
        g.IN_BUNDLE: {"edge_index": aircraft.bundle_pins},
        g.END_OF: {"edge_index": netlist.ends},
        g.READ: {"edge_index": run.read, **{name: getattr(run, name) for name in _OF_A_READING}},
        **{edge_type: {"edge_index": edges} for edge_type, edges in aircraft.edges.items()},
    }
    for path in (g.NPN, g.NPE):
        pairs = queried[path] if queried and path in queried else _multiplied_out(aircraft, path)
        stores[path] = {"edge_index": pairs}
    metres = [aircraft.metres_to[plug][other] for plug, other in aircraft.alike.T]
    stores[g.ALIKE]["metres"] = np.array(metres, float)

    graph = HeteroData()
    for key, store in stores.items():
        for name, values in store.items():
            graph[key][name] = values if values.dtype == object else torch.tensor(values)
        if "name" in store:
            graph[key].num_nodes = len(store["name"])
    graph.run = run
    return graph


def _multiplied_out(aircraft: AircraftGraph, path: g.EdgeType) -> np.ndarray:
    first, second = (matrices_of(aircraft)[hop] for hop in g.NAMED_META_PATHS[path[1]])
    pairs = np.array((first @ second).nonzero(), dtype=np.int64)
    # Cypher's paths never come back along the edge that they left by.
    return pairs[:, pairs[0] != pairs[1]] if path[2] == g.NODE else pairs


@dataclass(frozen=True, eq=False)
class Examples:
    """One row for each node. The sparse work is all done, so a training step is dense."""

    own: Tensor
    # See `path_table`.
    paths: Tensor
    # An index into FAULTS, or negative where no fault is confirmed.
    y: Tensor

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, rows: Tensor | np.ndarray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    def to(self, device: torch.device) -> Self:
        return type(self)(*(getattr(self, field.name).to(device) for field in fields(self)))

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(torch.cat([getattr(p, field.name) for p in parts]) for field in fields(cls)))


def examples_of(graph: HeteroData, rows: np.ndarray) -> Examples:
    """The network's inputs for those nodes."""
    nodes, at = graph[g.NODE], torch.from_numpy(rows)
    own = torch.cat([nodes.x, nodes.partners[:, None], nodes.bands, _group_shares(graph)], dim=1)
    signals = nodes.x[:, [g.READING_FEATURES.index(name) for name in SIGNALS]]
    return Examples(own[at], path_table(META_PATHS, graph, {g.NODE: signals}, at), nodes.y[at] - 1)


def _group_shares(graph: HeteroData) -> Tensor:
    """What `tn_gtn.group_shares` gives, by passing messages along the meta-paths' own edges."""
    counted = graph[g.NODE].x @ torch.from_numpy(COUNTED)

    def forth(values: Tensor, path: g.EdgeType) -> Tensor:
        source, target = graph[path].edge_index
        return scatter(values[source], target, dim_size=graph[path[2]].num_nodes)

    def worst(values: Tensor, path: g.EdgeType) -> Tensor:
        source, target = graph[path].edge_index
        return scatter(values[target], source, dim_size=graph[path[0]].num_nodes, reduce="max")

    def shares(sums: Tensor) -> Tensor:
        return sums[:, :3] / (sums[:, 3:] + 1)

    connectors = forth(counted, g.NE)
    columns = [
        shares(forth(counted, g.NPN)),
        worst(shares(connectors), g.NPE),
        worst(worst(shares(forth(connectors, g.UP)), g.UP), g.NE),
        worst(shares(forth(counted, g.IN_BUNDLE)), g.IN_BUNDLE),
        shares(counted.sum(0, keepdim=True)).expand(len(counted), -1),
    ]
    return torch.cat(columns, dim=1)


def mean_matrices(graph: HeteroData, edge_types: Sequence[g.EdgeType]) -> dict[g.EdgeType, Tensor]:
    """Sparse and row-normalised, so that `A @ x` is the mean of x over a source's targets."""
    matrices = {}
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sparse")  # torch calls the format a beta
        for of in edge_types:
            edges, size = graph[of].edge_index, graph[of].size()
            share = 1 / degree(edges[0], size[0])[edges[0]]
            matrices[of] = to_torch_csr_tensor(edges, share, size)
    return matrices


def path_table(
    meta_paths: MetaPaths, graph: HeteroData, features: Mapping[str, Tensor], rows: Tensor
) -> Tensor:
    """[X, 1] carried along each meta-path to `rows`, as [rows, paths, features + 1].

    A_P X is linear in these, so training does its sparse work once. `features` are by node type.
    """
    matrices, paths = mean_matrices(graph, meta_paths.edge_types), meta_paths.paths
    table = torch.empty(len(rows), len(paths), features[meta_paths.target].shape[1] + 1)

    def fill(carried: Tensor, depth: int, numbered: list[tuple[int, MetaPath]]) -> None:
        # Paths that end alike share their products.
        if len(numbered[0][1]) == depth:
            table[:, numbered.pop(0)[0]] = carried[rows]
        for edge_type, group in groupby(numbered, key=lambda entry: entry[1][-1 - depth]):
            fill(matrices[edge_type] @ carried, depth + 1, list(group))

    ends = [path[-1][2] if path else meta_paths.target for path in paths]
    for kind, x in features.items():
        ending_there = [entry for entry in enumerate(paths) if ends[entry[0]] == kind]
        fill(torch.cat([x, torch.ones(len(x), 1)], dim=1), 0, ending_there)
    return table
