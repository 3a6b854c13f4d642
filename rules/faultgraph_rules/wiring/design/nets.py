"""A net: the nodes that the design joins, by wires, splices, shared pins and zero-ohm parts."""

import re
from functools import lru_cache

import numpy as np
import pandas as pd

from faultgraph_schema.wiring.parts import GROUND_STUD, MATE, ZERO_OHM
from faultgraph_schema.wiring.tables import NO_ACCESS, SPLICE, Topology

NO_NET = -1
# The kinds of conductor that are no parts.
WIRE, STRUCTURE = "wire", "structure"
# A terminal of such a name is the structure, which a tester can clip to.
GROUND_NAME = re.compile(r"(?i)(?:gnd|ground|earth|chassis|structure|airframe|masse)[ _]?[0-9]*")


def testable_nodes(topology: Topology) -> pd.DataFrame:
    return topology.nodes[conductors(topology).reachable]


def nets(topology: Topology) -> pd.Series:
    """The number of each reachable pin's net, by its name. NO_NET where nothing is on the pin."""
    return conductors(topology).by_pin(conductors(topology).net)


def joined(nodes: int, ends: np.ndarray) -> np.ndarray:
    """A number for each of that many nodes, shared by those that these wire ends join."""
    size = nodes + ends[1].max(initial=-1) + 1
    return components(size, ends[0], nodes + ends[1])[:nodes]


def components(size: int, first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """A number for each of that many points, shared by those that these pairs link."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array((np.ones(len(first)), (first, second)), shape=(size, size))
    return connected_components(links, directed=False)[1].astype(int)


class Conductors:
    """The wires in the order of their names, then the two-pin zero-ohm parts, then the structure.

    Points are numbered: first the rows of `topology.nodes`, and then each conductor.
    """

    def __init__(self, topology: Topology) -> None:
        nodes, wires, parts = topology.nodes, topology.wires, topology.parts
        self.nodes, self.first = pd.Index(nodes["node"]), len(nodes)
        plug, plugs = pd.factorize(nodes["plug"].fillna(""))
        names, kinds = (parts[name].to_numpy(dtype=object) for name in ("part", "kind"))
        near, far = (self.nodes.get_indexer(parts[end]) for end in ("node", "other"))

        splices = topology.plugs["plug"][topology.plugs["type"] == SPLICE]
        on_splice = plugs.isin(splices)[plug]
        mated = np.concatenate([near[kinds == MATE], far[kinds == MATE]])
        hidden = on_splice | plugs.isin(names)[plug] | np.isin(plug, plug[mated])
        lone = np.flatnonzero(np.bincount(plug) == 1)
        is_structure = np.isin(plug, [at for at in lone if GROUND_NAME.fullmatch(plugs[at])])
        self.reachable = (~hidden | is_structure) & (
            nodes["access"].to_numpy(dtype=object) != NO_ACCESS
        )

        # A splice or a terminal block is one joint, so its first node stands for all of them.
        self.joint = np.arange(self.first)
        for rows, owner in (
            (np.flatnonzero(on_splice), plug[on_splice]),
            (near[far < 0], names[far < 0]),
        ):
            _, first, number = np.unique(owner, return_index=True, return_inverse=True)
            self.joint[rows] = rows[first][number]

        wire, wire_names = pd.factorize(wires["wire"], sort=True)
        links = np.flatnonzero(np.isin(kinds, ZERO_OHM) & (far >= 0))
        self.names = np.array([*wire_names, *names[links], STRUCTURE], dtype=object)
        self.kinds = np.array([*[WIRE] * len(wire_names), *kinds[links], STRUCTURE], dtype=object)
        # For each wire, one of its rows in `topology.wires`.
        self.wire_rows = np.unique(wire, return_index=True)[1]
        self.structure = self.first + len(self.names) - 1

        studs = np.append(near[kinds == GROUND_STUD], np.flatnonzero(is_structure))
        link = len(wire_names) + np.arange(len(links))
        node = np.concatenate(
            [self.nodes.get_indexer(wires["node"]), near[links], far[links], studs]
        )
        conductor = np.concatenate([wire, link, link, np.full(len(studs), len(self.names) - 1)])
        # [2, ends]: a node, and a conductor's number.
        codes = np.unique(self.joint[node] * len(self.names) + conductor)
        self.ends = np.array(np.divmod(codes, len(self.names)), dtype=int)

        self.size = self.structure + 1
        # By point.
        self.net = components(self.size, self.ends[0], self.first + self.ends[1])
        self.net[: self.first] = self.net[self.joint]
        used = np.concatenate([self.ends[0], near, far[far >= 0]])
        self.wired = np.isin(self.net[: self.first], self.net[used])

    def by_pin(self, groups: np.ndarray) -> pd.Series:
        """Groups of points, numbered afresh for the reachable pins. NO_NET for an empty pin."""
        wired = self.wired[self.reachable]
        numbers = np.full(len(wired), NO_NET)
        numbers[wired] = pd.factorize(groups[: self.first][self.reachable][wired])[0]
        return pd.Series(numbers, index=self.nodes[self.reachable])


# A topology never changes, and most commands ask many questions of one.
conductors = lru_cache(maxsize=4)(Conductors)
