"""A net: the nodes that the design joins, by wires, splices and pins that wires share."""

import numpy as np
import pandas as pd

from faultgraph_schema.wiring.tables import SPLICE, Topology

NO_NET = -1


def testable_nodes(topology: Topology) -> pd.DataFrame:
    return topology.nodes[~_on_splices(topology)]


def nets(topology: Topology) -> pd.Series:
    """The number of each testable node's net, by the node's name. NO_NET where it has no wire."""
    ends = wire_ends(topology)
    pins = ~_on_splices(topology)
    wired = np.isin(np.arange(len(pins)), ends[0])[pins]
    numbers = np.full(len(wired), NO_NET)
    numbers[wired] = pd.factorize(joined(len(pins), ends)[pins][wired])[0]
    return pd.Series(numbers, index=pd.Index(topology.nodes["node"][pins]))


def wire_ends(topology: Topology) -> np.ndarray:
    """[2, ends]: a row of `topology.nodes`, and a wire's number, in the order of wires' names.

    A splice is one joint, so its first node stands for all of its nodes.
    """
    rows = pd.Series(np.arange(len(topology.nodes)))
    first = rows.groupby(topology.nodes["plug"].to_numpy()).transform("first")
    joint = np.where(_on_splices(topology), first, rows)
    node = pd.Index(topology.nodes["node"]).get_indexer(topology.wires["node"])
    ends = np.array([joint[node], pd.factorize(topology.wires["wire"], sort=True)[0]], dtype=int)
    return np.unique(ends, axis=1)


def joined(nodes: int, ends: np.ndarray) -> np.ndarray:
    """A number for each of that many nodes, shared by those that these wire ends join."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    size = nodes + ends[1].max(initial=-1) + 1
    links = coo_array((np.ones(ends.shape[1]), (ends[0], nodes + ends[1])), shape=(size, size))
    return connected_components(links, directed=False)[1][:nodes]


def _on_splices(topology: Topology) -> np.ndarray:
    splices = topology.plugs.loc[topology.plugs["type"] == SPLICE, "plug"]
    return topology.nodes["plug"].isin(splices).to_numpy()
