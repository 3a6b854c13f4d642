"""The ways in which one break can part a net."""

from collections import defaultdict
from dataclasses import dataclass

from faultgraph_models.wiring.circuit.design import Design
from faultgraph_models.wiring.circuit.fault import Place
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


def branches(design: Design, net: int) -> tuple[list[int], list[Branch]]:
    """The net's pins in the order of a walk along it, and its branches."""
    pins, links, size = design.net_pins[net], design.links, design.view.size
    if len(pins) == 1 or (len(pins) == 2 and links[pins[0]] == links[pins[1]]):
        return pins, [Branch(0, 1, (Place(g.NODE, tuple(pins)),), 1.0)]

    order, bridges = _walk(design, pins[0])
    places: dict[tuple[int, int], dict[Place, float]] = defaultdict(dict)
    for start, stop, ends in bridges:
        joint, wire = sorted(ends)
        # A wire of many ends is a splice, so only its branch to this joint is meant.
        joints = links[wire] if len(links[wire]) == 2 else [joint]
        at_pins = tuple(one for one in joints if design.view.testable[one])
        place = Place(g.NODE, at_pins) if at_pins else Place(g.CONDUCTOR, (wire - size,))
        if start < stop:
            places[start, stop][place] = 1.0
    for position, pin in enumerate(order):
        if len(links[pin]) > 1:
            span = (position, position + 1) if position else (1, len(order))
            places[span][Place(g.NODE, (pin,))] = _CONTACT
    return order, [Branch(*span, tuple(at), sum(at.values())) for span, at in places.items()]


def _walk(design: Design, root: int) -> tuple[list[int], list[tuple[int, int, tuple[int, int]]]]:
    """Depth first, by Tarjan's rule: the pins, and each link on no loop with the pins beyond it."""
    links, size, testable = design.links, design.view.size, design.view.testable
    order, bridges = [root], []
    entered, lowest = {root: 0}, {root: 0}
    stack = [(root, -1, 0, iter(links[root]))]
    while stack:
        at, parent, start, onward = stack[-1]
        step = next(onward, None)
        if step is None:
            stack.pop()
            if parent >= 0:
                lowest[parent] = min(lowest[parent], lowest[at])
                if lowest[at] > entered[parent]:
                    bridges.append((start, len(order), (parent, at)))
        elif step not in entered:
            entered[step] = lowest[step] = len(entered)
            stack.append((step, at, len(order), iter(links[step])))
            if step < size and testable[step]:
                order.append(step)
        elif step != parent:
            lowest[at] = min(lowest[at], entered[step])
    return order, bridges
