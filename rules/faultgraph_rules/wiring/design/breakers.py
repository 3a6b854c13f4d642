"""Where to read each breaker and fuse while it is pulled.

Closed, a breaker reads as a wire does. So two that are crossed, or one that is bypassed, change no
reading until one of them is pulled.
"""

from collections import defaultdict
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from faultgraph_rules.wiring.design.connectivity import bridges
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_schema.wiring.parts import BREAKER, FUSE


class Pole(NamedTuple):
    """One path through a breaker or a fuse."""

    part: str
    # One of its terminals.
    terminal: str
    # Two pins that only it joins. None where no reading can show it, so that it is inspected.
    node: str | None
    other: str | None


@lru_cache(maxsize=8)
def poles(netlist: Netlist) -> list[Pole]:
    """Of all breakers and fuses."""
    conductors = np.flatnonzero(np.isin(netlist.conductor_kinds, [BREAKER, FUSE]))
    points = (netlist.pin_count + conductors).tolist()
    links = _links(netlist, netlist.point_group[points])
    reachable = np.flatnonzero(netlist.reachable)[::-1]
    pin_at = dict(zip(netlist.joint[reachable].tolist(), netlist.pins[reachable], strict=True))
    probed = np.isin(np.arange(netlist.point_count), list(pin_at))

    sides: dict[int, tuple[list[int], list[int]]] = {}
    wanted = set(points)
    for root in {netlist.point_group[at]: at for at in links if probed[at]}.values():
        order, found = bridges(links, root, probed)
        for start, stop, (_, point) in found:
            if point in wanted:
                sides[point] = order[:start] + order[stop:], order[start:stop]

    def nearest(side: list[int], point: int) -> str | None:
        for alike in (netlist.point_net, netlist.point_ohmic):
            if pins := [pin_at[at] for at in side if alike[at] == alike[point]]:
                return min(pins)
        return None

    listed = []
    for point in points:
        part = netlist.conductor_names[point - netlist.pin_count]
        node, other = (nearest(side, point) for side in sides.get(point, ([], [])))
        ends = sorted([node, other]) if node and other else [None, None]
        listed.append(Pole(part, netlist.pins[links[point][0]], ends[0], ends[1]))
    return listed


def _links(netlist: Netlist, groups: np.ndarray) -> dict[int, list[int]]:
    """Each point's neighbours by wires and parts, within those groups."""
    pin, conductor = netlist.ends
    near = np.append(pin, netlist.parts.near)
    far = np.append(netlist.pin_count + conductor, netlist.parts.far)
    links = defaultdict(list)
    for one, other in np.array([near, far]).T[np.isin(netlist.point_group[near], groups)].tolist():
        links[one].append(other)
        links[other].append(one)
    return links
