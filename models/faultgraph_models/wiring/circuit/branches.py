"""The ways in which one break can part a net."""

from collections import defaultdict
from dataclasses import dataclass
from itertools import pairwise
from weakref import WeakKeyDictionary

from faultgraph_models.wiring.circuit.hypothesis import Place
from faultgraph_rules.wiring.design.connectivity import bridges
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_schema.wiring import graph as g

# A contact that leaves its wires joined to each other, against a whole wire.
_CONTACT = 0.2


@dataclass(frozen=True, slots=True)
class Branch:
    """The pins from `start` to `stop`, in the net's order, are parted from the others."""

    start: int
    stop: int
    # Where a break would do that, and how many wires' worth of harness that is.
    places: tuple[Place, ...]
    length: float

    def is_leaf(self, pins: int) -> bool:
        return self.stop - self.start in (1, pins - 1)

    def side(self, order: list[int]) -> list[int]:
        """The smaller of the two parts."""
        if 2 * (self.stop - self.start) <= len(order) + 1:
            return order[self.start : self.stop]
        return order[: self.start] + order[self.stop :]


_known: WeakKeyDictionary[Netlist, dict[int, tuple[list[int], list[Branch]]]] = WeakKeyDictionary()


def branches(netlist: Netlist, net: int) -> tuple[list[int], list[Branch]]:
    """The net's pins in the order of a walk along it, and its branches."""
    known = _known.setdefault(netlist, {})
    if net not in known:
        known[net] = _branches(netlist, net)
    return known[net]


def _branches(netlist: Netlist, net: int) -> tuple[list[int], list[Branch]]:
    pins, links = netlist.net_pins[net], netlist.links
    if not pins:
        return [], []
    if len(pins) == 1 or (len(pins) == 2 and links[pins[0]] == links[pins[1]]):
        wire = links[pins[0]][0] - netlist.pin_count if links[pins[0]] else -1
        return pins, [Branch(0, 1, (Place(g.NODE, tuple(pins), wire),), 1.0)]

    order, found = bridges(links, pins[0], netlist.point_reachable)
    places: dict[tuple[int, int], dict[Place, float]] = defaultdict(dict)
    # The walk leaves the far links first, and a technician starts at the near ones.
    for start, stop, ends in reversed(found):
        if start < stop:
            places[start, stop][_place(netlist, *sorted(ends))] = 1.0
    for position, pin in enumerate(order):
        if len(links[pin]) > 1:
            span = (position, position + 1) if position else (1, len(order))
            places[span][Place(g.NODE, (pin,))] = _CONTACT
    return order, [Branch(*span, tuple(at), sum(at.values())) for span, at in places.items()]


def _place(netlist: Netlist, joint: int, link: int) -> Place:
    """A wire of many ends is a splice, so only its branch to this joint is meant."""
    wire, ends = link - netlist.pin_count, netlist.links[link]
    if wire == netlist.structure_conductor:
        return Place(g.NODE, (joint,), wire)
    pins = tuple(
        one for one in (ends if len(ends) == 2 else [joint]) if netlist.point_reachable[one]
    )
    return Place(g.NODE, pins, wire) if pins else Place(g.CONDUCTOR, (wire,), wire)


def wires_between(netlist: Netlist, start: int, goal: int | None) -> list[Place]:
    """The conductors from a node to another of its net, or to the structure."""
    structure = netlist.structure
    came_from, reached = {start: start}, [start]
    for at in reached:
        if at in (goal, structure):
            path = [at]
            while path[-1] != start:
                path.append(came_from[path[-1]])
            return list(dict.fromkeys(_place(netlist, *sorted(step)) for step in pairwise(path)))
        onward = [step for step in netlist.links[at] if step not in came_from]
        came_from.update(dict.fromkeys(onward, at))
        reached += onward
    return []
