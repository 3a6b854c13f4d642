"""Which readings show each part, and what no reading can show."""

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations

import numpy as np
import pandas as pd

from faultgraph_rules.wiring.design.bridges import bridges
from faultgraph_rules.wiring.design.circuit import Circuit, circuit_of
from faultgraph_rules.wiring.design.nets import STRUCTURE, WIRE, components
from faultgraph_rules.wiring.design.network import Network
from faultgraph_schema.tables import Columns, table
from faultgraph_schema.wiring.parts import GROUND_STUD
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, ISOLATION, Topology

# With no `other`, the reading is against the structure.
PART_CHECKS: Columns = dict.fromkeys(["part", "node", "other", "kind"], "str")

_DEAD_END = "it leads to a point that the tester can't reach"
_PARALLEL = "another path lies beside it, so a break in it changes no reading"
_HIDDEN = "no reading between pins that the tester reaches shows its value"

# Where more diodes than this meet, they are inspected: each two would need a reading.
_MOST_MEETING = 8

# A valued part's number, and the two points between which it is read.
_Check = tuple[int, int, int]


def part_checks(topology: Topology) -> pd.DataFrame:
    """The readings that show the parts. Any pins of the same two nets will do as well."""
    circuit = circuit_of(topology)
    wiring = circuit.conductors
    rows = [
        (circuit.names[part], one, other, DIODE if circuit.diode[part] else CONTINUITY)
        for part, one, other in _checks(circuit)
    ]
    rows += [(circuit.names[p], one, other, ISOLATION) for p, one, other in _diodes_apart(circuit)]
    if (pin := _unbonded_pin(circuit)) is not None:
        studs = topology.parts["part"][topology.parts["kind"] == GROUND_STUD]
        rows.append((studs.min(), pin, wiring.structure, CONTINUITY))

    def named(part: str, one: int, other: int, kind: str) -> tuple[str, str, str | None, str]:
        if one == wiring.structure:
            one, other = other, one
        return part, wiring.nodes[one], wiring.nodes[other] if other < wiring.first else None, kind

    checks = pd.DataFrame([named(*row) for row in rows], columns=list(PART_CHECKS))
    return table(PART_CHECKS, checks)


def unprovable(topology: Topology) -> pd.DataFrame:
    """Each wire or part (`item`) that owes an inspection: `why`, and a tuple of its `nodes`.

    A wire with one end, such as a spare, is meant to lead nowhere, and isn't among them.
    """
    circuit = circuit_of(topology)
    wiring = circuit.conductors
    shown = np.isin(np.arange(len(circuit.names)), [part for part, _, _ in _checks(circuit)])
    found: dict[str, tuple[str, set[int]]] = {}
    for part in np.flatnonzero(~shown):
        nodes = found.setdefault(circuit.names[part], (_HIDDEN, set()))[1]
        nodes.update((circuit.near[part], circuit.far[part]))
    probed = np.zeros(wiring.size, dtype=bool)
    probed[wiring.joint[wiring.reachable]] = probed[wiring.structure] = True
    probed[circuit.near[shown]] = probed[circuit.far[shown]] = True
    for conductor, why, ends in _unshown_conductors(circuit, probed):
        found.setdefault(wiring.names[conductor], (why, set()))[1].update(ends)
    rows = [(item, why, tuple(wiring.nodes[sorted(at)])) for item, (why, at) in found.items()]
    return pd.DataFrame(sorted(rows), columns=["item", "why", "nodes"])


@lru_cache(maxsize=4)
def _checks(circuit: Circuit) -> list[_Check]:
    """Of the parts that a reading would show to be open, and to be shorted."""
    if not len(circuit.names):
        return []
    one, other = _nearest_pins(circuit)
    shown = (one >= 0) & (other >= 0) & (circuit.net[one] != circuit.net[other])
    least, most = circuit.ohms_range(one, other)
    with np.errstate(divide="ignore", invalid="ignore"):
        whole, share, across = _share(circuit.lowest, circuit, one, other)
        when_open = whole + share / (circuit.least - across).clip(0)
        whole, share, across = _share(circuit.highest, circuit, one, other)
        shown &= ~circuit.resistive | ((when_open > most) & (whole - share / across < least))

    # A diode's drop is read only where it lies by itself between two nets with pins.
    ends = circuit.ohmic[[circuit.near, circuit.far]]
    _, pair, twins = np.unique(ends, axis=1, return_inverse=True, return_counts=True)
    direct = (circuit.net[[one, other]] == circuit.net[[circuit.near, circuit.far]]).all(axis=0)
    meeting = np.bincount(ends[:, circuit.diode].ravel(), minlength=circuit.conductors.size)
    alone = (ends[0] != ends[1]) & (twins[pair] == 1) & (meeting[ends] <= _MOST_MEETING).all(axis=0)
    shown &= ~circuit.diode | (direct & alone)
    one, other = np.where(circuit.stated, [circuit.near, circuit.far], [one, other])
    return [(p, one[p], other[p]) for p in np.flatnonzero(shown | circuit.stated).tolist()]


def _share(
    network: Network, circuit: Circuit, one: np.ndarray, other: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each part's reading, the square of the volts that one amp puts on it, and its own reading."""
    volts = network.transfer(one, other, circuit.near, circuit.far)
    return network.between(one, other), volts**2, network.between(circuit.near, circuit.far)


def _nearest_pins(circuit: Circuit) -> np.ndarray:
    """[2, parts]: on each side, a pin of its net or else one beyond other parts. -1 for none."""
    wiring = circuit.conductors
    pins = [wiring.structure, *np.flatnonzero(wiring.reachable)[::-1].tolist()]
    pin_of = dict(zip(circuit.net[pins].tolist(), pins, strict=True))
    sides = circuit.net[[circuit.near, circuit.far]].T.tolist()
    beyond = defaultdict(list)
    for (near, far), resistive in zip(sides, circuit.resistive, strict=True):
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


def _diodes_apart(circuit: Circuit) -> Iterator[_Check]:
    """Two diodes that feed one net read the same whether or not their other ends are shorted."""
    meeting = defaultdict(list)
    for part, anode, cathode in _checks(circuit):
        if circuit.diode[part]:
            meeting["cathode", circuit.ohmic[cathode]].append((part, anode))
            meeting["anode", circuit.ohmic[anode]].append((part, cathode))
    for diodes in meeting.values():
        for (part, one), (_, other) in combinations(diodes, 2):
            if not circuit.conducts(np.array([one, other]), np.array([other, one])).any():
                yield part, one, other


def _unbonded_pin(circuit: Circuit) -> int | None:
    """Pins on two studs meet through the structure. Those of a lone stud must be read to it."""
    wiring = circuit.conductors
    on_ground = circuit.net[: wiring.first] == circuit.net[wiring.structure]
    pins = np.flatnonzero(on_ground & wiring.reachable)
    node, conductor = wiring.ends
    bonds = wiring.kinds[conductor] == STRUCTURE
    if not len(pins) or wiring.reachable[node[bonds]].any():
        return None
    sides = components(wiring.size, node[~bonds], wiring.first + conductor[~bonds])
    return int(pins[0]) if len(set(sides[wiring.joint[pins]])) == 1 else None


def _unshown_conductors(
    circuit: Circuit, probed: np.ndarray
) -> Iterator[tuple[int, str, list[int]]]:
    """A reading shows a conductor only where it is the one path between two probed points."""
    wiring, net = circuit.conductors, circuit.net
    node, conductor = wiring.ends
    points = np.unique(np.append(node, wiring.first + conductor))
    has_loop = np.bincount(net[node], minlength=wiring.size) >= np.bincount(
        net[points], minlength=wiring.size
    )
    doubtful = has_loop[net[node]] | np.isin(net[node], net[node[~probed[node]]])
    links: dict[int, list[int]] = defaultdict(list)
    for one, other in zip(
        node[doubtful].tolist(), (wiring.first + conductor[doubtful]).tolist(), strict=True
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
        kind = wiring.kinds[point - wiring.first] if point >= wiring.first else STRUCTURE
        if kind == STRUCTURE or (kind == WIRE and len(ends) == 1):
            continue
        shown = [is_shown.get(frozenset((point, end))) for end in ends]
        if not all(shown):
            on_loop = None in shown and net[point] in roots
            yield point - wiring.first, _PARALLEL if on_loop else _DEAD_END, ends
