"""A run's graph as PyG's `HeteroData`, whose parts `faultgraph_schema.wiring.graph` names."""

import numpy as np
import torch
from torch_geometric.data import HeteroData

from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import graph as g

_OF_A_READING = ("kind", "outcome", "value", "least", "most", "through", "recovered", "nowhere")


def hetero_data(run: RunGraph) -> HeteroData:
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
        g.END_OF: {"edge_index": netlist.ends},
        g.READ: {"edge_index": run.read, **{name: getattr(run, name) for name in _OF_A_READING}},
        **{edge_type: {"edge_index": edges} for edge_type, edges in aircraft.edges.items()},
    }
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
