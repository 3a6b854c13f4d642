"""Which readings show each part, and what no reading can show."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations
from typing import NamedTuple

import numpy as np

from faultgraph_rules.wiring.design.connectivity import bridges, components
from faultgraph_rules.wiring.design.netlist import STRUCTURE, WIRE, Netlist
from faultgraph_rules.wiring.design.resistances import Network, ValuedParts
from faultgraph_schema.wiring.parts import GROUND_STUD
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, ISOLATION

_DEAD_END = "it leads to a point that the tester can't reach"
_PARALLEL = "another path lies beside it, so a break in it changes no reading"
_HIDDEN = "no reading between pins that the tester reaches shows its value"

# Where more diodes than this meet, they are inspected: each two would need a reading.
_MOST_MEETING = 8

# A valued part's number, and the two points between which it is read.
_Check = tuple[int, int, int]


class PartCheck(NamedTuple):
    """A reading that shows a part. With no `other`, it is against the structure."""

    part: str
    node: str
    other: str | None
    kind: str


@lru_cache(maxsize=8)
def part_checks(netlist: Netlist) -> list[PartCheck]:
    """The readings that show the parts. Any pins of the same two nets will do as well."""
    parts = netlist.parts
    rows = [
        (parts.names[part], one, other, DIODE if parts.diode[part] else CONTINUITY)
        for part, one, other in _checks(netlist)
    ]
    rows += [(parts.names[p], one, other, ISOLATION) for p, one, other in _diodes_apart(netlist)]
    if (pin := _unbonded_pin(netlist)) is not None:
        listed = netlist.topology.parts
        stud = listed["part"][listed["kind"] == GROUND_STUD].min()
        rows.append((stud, pin, netlist.structure, CONTINUITY))

    def named(part: str, one: int, other: int, kind: str) -> PartCheck:
        if one == netlist.structure:
            one, other = other, one
        far_end = None if other == netlist.structure else netlist.pins[other]
        return PartCheck(part, netlist.pins[one], far_end, kind)

    return [named(*row) for row in rows]


@lru_cache(maxsize=8)
def unprovable(netlist: Netlist) -> dict[str, tuple[str, tuple[str, ...]]]:
    """Each wire or part that owes an inspection, with why no reading shows it, and its pins.

    A wire with one end, such as a spare, is meant to lead nowhere, and isn't among them.
    """
    parts = netlist.parts
    shown = np.isin(np.arange(len(parts.names)), [part for part, _, _ in _checks(netlist)])
    found: dict[str, tuple[str, set[int]]] = {}
    for part in np.flatnonzero(~shown):
        nodes = found.setdefault(parts.names[part], (_HIDDEN, set()))[1]
        nodes.update((parts.near[part], parts.far[part]))
    probed = np.zeros(netlist.point_count, dtype=bool)
    probed[netlist.joint[netlist.reachable]] = probed[netlist.structure] = True
    probed[parts.near[shown]] = probed[parts.far[shown]] = True
    for conductor, why, ends in _unshown_conductors(netlist, probed):
        found.setdefault(netlist.conductor_names[conductor], (why, set()))[1].update(ends)
    return {
        item: (why, tuple(netlist.pins[sorted(at)])) for item, (why, at) in sorted(found.items())
    }


@lru_cache(maxsize=8)
def _checks(netlist: Netlist) -> list[_Check]:
    """Of the parts that a reading would show to be open, and to be shorted."""
    parts, net = netlist.parts, netlist.point_net
    if not len(parts.names):
        return []
    one, other = _nearest_pins(netlist)
    shown = (one >= 0) & (other >= 0) & (net[one] != net[other])
    least, most = netlist.ohms_range(one, other)
    with np.errstate(divide="ignore", invalid="ignore"):
        whole, share, across = _share(netlist.lowest, parts, one, other)
        when_open = whole + share / (parts.least - across).clip(0)
        whole, share, across = _share(netlist.highest, parts, one, other)
        shown &= ~parts.resistive | ((when_open > most) & (whole - share / across < least))

    # A diode's drop is read only where it lies by itself between two nets with pins.
    ends = netlist.point_ohmic[[parts.near, parts.far]]
    _, pair, twins = np.unique(ends, axis=1, return_inverse=True, return_counts=True)
    direct = (net[[one, other]] == net[[parts.near, parts.far]]).all(axis=0)
    meeting = np.bincount(ends[:, parts.diode].ravel(), minlength=netlist.point_count)
    alone = (ends[0] != ends[1]) & (twins[pair] == 1) & (meeting[ends] <= _MOST_MEETING).all(axis=0)
    shown &= ~parts.diode | (direct & alone)
    one, other = np.where(parts.stated, [parts.near, parts.far], [one, other])
    return [(p, one[p], other[p]) for p in np.flatnonzero(shown | parts.stated).tolist()]


def _share(
    network: Network, parts: ValuedParts, one: np.ndarray, other: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each part's reading, the square of the volts that one amp puts on it, and its own reading."""
    volts = network.transfer(one, other, parts.near, parts.far)
    return network.between(one, other), volts**2, network.between(parts.near, parts.far)


def _nearest_pins(netlist: Netlist) -> np.ndarray:
    """[2, parts]: on each side, a pin of its net or else one beyond other parts. -1 for none."""
    parts = netlist.parts
    pins = [netlist.structure, *np.flatnonzero(netlist.reachable)[::-1].tolist()]
    pin_of = dict(zip(netlist.point_net[pins].tolist(), pins, strict=True))
    sides = netlist.point_net[[parts.near, parts.far]].T.tolist()
    beyond = defaultdict(list)
    for (near, far), resistive in zip(sides, parts.resistive, strict=True):
        if resistive:
            beyond[near].append(far)
            beyond[far].append(near)

    def nearest(start: int, avoided: int) -> int:
        reached = [start]
        for net in reached:
            if net in pin_of:
                return pin_of[net]
            reached.extend(n for n in beyond[net] if n != avoided and n not in reached)
        return -1

    return np.array([(nearest(near, far), nearest(far, near)) for near, far in sides]).T


def _diodes_apart(netlist: Netlist) -> Iterator[_Check]:
    """Two diodes that feed one net read the same whether or not their other ends are shorted."""
    meeting = defaultdict(list)
    for part, anode, cathode in _checks(netlist):
        if netlist.parts.diode[part]:
            meeting["cathode", netlist.point_ohmic[cathode]].append((part, anode))
            meeting["anode", netlist.point_ohmic[anode]].append((part, cathode))
    for diodes in meeting.values():
        for (part, one), (_, other) in combinations(diodes, 2):
            if not netlist.conducts(np.array([one, other]), np.array([other, one])).any():
                yield part, one, other


def _unbonded_pin(netlist: Netlist) -> int | None:
    """Pins on two studs meet through the structure. Those of a lone stud must be read to it."""
    pins = np.flatnonzero(netlist.on_structure & netlist.reachable)
    node, conductor = netlist.ends
    bonds = netlist.conductor_kinds[conductor] == STRUCTURE
    if not len(pins) or netlist.reachable[node[bonds]].any():
        return None
    sides = components(netlist.point_count, node[~bonds], netlist.pin_count + conductor[~bonds])
    return int(pins[0]) if len(set(sides[netlist.joint[pins]])) == 1 else None


def _unshown_conductors(
    netlist: Netlist, probed: np.ndarray
) -> Iterator[tuple[int, str, list[int]]]:
    """A reading shows a conductor only where it is the one path between two probed points."""
    net, first = netlist.point_net, netlist.pin_count
    node, conductor = netlist.ends
    points = np.unique(np.append(node, first + conductor))
    # A net with no loop has fewer links than points.
    has_loop = np.bincount(net[node]) >= np.bincount(net[points])
    doubtful = has_loop[net[node]] | np.isin(net[node], net[node[~probed[node]]])
    links: dict[int, list[int]] = defaultdict(list)
    for one, other in zip(
        node[doubtful].tolist(), (first + conductor[doubtful]).tolist(), strict=True
    ):
        links[one].append(other)
        links[other].append(one)

    roots = {net[point]: point for point in links if probed[point]}
    is_shown = {
        frozenset(link): start < stop
        for root in roots.values()
        for start, stop, link in bridges(links, root, probed)[1]
    }
    for point, ends in links.items():
        kind = netlist.conductor_kinds[point - first] if point >= first else STRUCTURE
        if kind == STRUCTURE or (kind == WIRE and len(ends) == 1):
            continue
        shown = [is_shown.get(frozenset((point, end))) for end in ends]
        if not all(shown):
            on_loop = None in shown and net[point] in roots
            yield point - first, _PARALLEL if on_loop else _DEAD_END, ends
