"""A net: the nodes that the design joins, by wires, splices and pins that wires share."""

import numpy as np
import pandas as pd

from faultgraph_schema.wiring.tables import SPLICE, Topology

NO_NET = -1


def testable_nodes(topology: Topology) -> pd.DataFrame:
    splices = topology.plugs.loc[topology.plugs["type"] == SPLICE, "plug"]
    return topology.nodes[~topology.nodes["plug"].isin(splices)]


def nets(topology: Topology) -> pd.Series:
    """The number of each testable node's net, by the node's name. NO_NET where it has no wire."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    joint, wire = wire_ends(topology)
    pins = pd.Index(testable_nodes(topology)["node"])
    joints = max(len(pins), joint.max(initial=-1) + 1)
    size = joints + wire.max(initial=-1) + 1
    links = coo_array((np.ones(len(wire)), (joint, joints + wire)), shape=(size, size))
    component = connected_components(links, directed=False)[1][: len(pins)]
    wired = np.isin(np.arange(len(pins)), joint)
    numbers = np.full(len(pins), NO_NET)
    numbers[wired] = pd.factorize(component[wired])[0]
    return pd.Series(numbers, index=pins)


def wire_ends(topology: Topology) -> tuple[np.ndarray, np.ndarray]:
    """The joint and the wire of each row of `topology.wires`, as numbers.

    A joint is a testable node, numbered as in `testable_nodes`, or after those a whole splice.
    """
    pins = pd.Index(testable_nodes(topology)["node"])
    joint = pins.get_indexer(topology.wires["node"])
    plug_of = topology.nodes.set_index("node")["plug"]
    spliced = joint < 0
    joint[spliced] = len(pins) + pd.factorize(topology.wires["node"][spliced].map(plug_of))[0]
    return joint, pd.factorize(topology.wires["wire"])[0]
