"""The groups that can fail as one, and which of a run's checks belong to each.

A group is the nodes that a meta-path links: through a plug (NPN), through a tester connector and
the equipment above it (NE, NPE), or through a bundle that their wires run in.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from faultgraph_models.wiring.circuit.checks import Checks
from faultgraph_models.wiring.circuit.hypothesis import Place
from faultgraph_models.wiring.run_graph import RunGraph
from faultgraph_schema.wiring import graph as g
from faultgraph_schema.wiring.findings import Level, Symptom

# Moisture never joins two pins better than this.
_WET_OHMS = 1e5


@dataclass(frozen=True, eq=False)
class Group:
    level: Level
    place: Place
    pins: list[int]
    # The checks that were read in it, and through how many of their ends.
    checks: np.ndarray
    ends: np.ndarray


class RunGroups:
    def __init__(self, run: RunGraph, checks: Checks) -> None:
        self.run, self.checks = run, checks
        netlist = run.netlist
        self.is_continuity = np.arange(checks.count) < checks.first_pair
        self.failed = checks.outcomes > g.GOOD

        # By check, its worst exact value, or NaN: in decades beyond its limit.
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.where(run.conducting, run.value / run.most, run.least / run.value)
            decades = np.where(run.in_ohms, np.log10(ratio), np.nan)
        rows = np.flatnonzero((checks.of_reading >= 0) & np.isfinite(decades))
        rows = rows[np.argsort(decades[rows], kind="stable")]
        self.decades = np.full(checks.count, np.nan)
        self.decades[checks.of_reading[rows]] = decades[rows]
        # A failure with no value to go by makes its whole check one.
        self.decades[self.failed & (self.decades < 0)] = np.nan
        self.decades[checks.outcomes == g.OPEN] = np.nan

        # A passed pair says little beside its nets' insulation, and nor does a pass through a part.
        is_pair = ~self.is_continuity & (np.arange(checks.count) < checks.first_net)
        has_insulation = (checks.outcomes[checks.first_net :] >= g.GOOD).any()
        self.through = np.array(checks.through, bool)
        says_little = (is_pair & has_insulation) | self.through
        self.counts = self.failed | ((checks.outcomes == g.GOOD) & ~says_little)
        self.showing = {
            Symptom.OPEN: np.isin(checks.outcomes, (g.OPEN, g.BAD)),
            Symptom.HIGH: checks.outcomes == g.HIGH,
            Symptom.LEAKS: self.failed & ~self.is_continuity,
        }
        # The checks of nets that a pair was found to join outright, or as equipment would.
        joined = ~run.conducting & (run.outcome == g.SHORTED) & ~(run.value > _WET_OHMS)
        joined &= run.read[0] != run.read[1]
        self.joined = checks.worst(joined) > 0
        self.joined[checks.first_net + netlist.net[run.read[:, joined]].ravel()] = True
        self.recovered = checks.worst(run.recovered) > 0
        self.net_of_check = np.append(netlist.net[checks.ends[0]], np.arange(netlist.net_count))
        pins = np.flatnonzero(netlist.reachable)
        self._pin_nets = _incidence(pins, netlist.net[pins], netlist.pin_count, netlist.net_count)
        self._members: dict[Level, tuple[list[Place], sparse.csr_array, sparse.csr_array]] = {}

    def members(self, level: Level) -> sparse.csr_array:
        """[groups, checks]: through how many of its ends each check lies in each group."""
        return self._of(level)[2]

    def group(self, level: Level, number: int) -> Group:
        places, pins, checks = self._of(level)
        at, row = (slice(*of.indptr[number : number + 2]) for of in (pins, checks))
        return Group(
            level, places[number], pins.indices[at].tolist(), checks.indices[row], checks.data[row]
        )

    def plugs_together(self, plugs: Sequence[int]) -> Group:
        pins = sorted(pin for plug in plugs for pin in self.run.aircraft.plug_pins(plug))
        holds = _incidence(np.zeros(len(pins), int), pins, 1, self.run.netlist.pin_count)
        checks = self._checks_of(holds @ self._pin_checks, holds @ self._pin_nets)
        place = Place(g.PLUG, tuple(sorted(plugs)))
        return Group(Level.NEAR_PLUGS, place, pins, checks.indices, checks.data)

    def _of(self, level: Level) -> tuple[list[Place], sparse.csr_array, sparse.csr_array]:
        if level not in self._members:
            places, pins = self._pins_of(level)
            if level == Level.BUNDLE:
                continuity, nets = self._in_bundles()
            else:
                continuity, nets = pins @ self._pin_checks, pins @ self._pin_nets
            self._members[level] = places, pins, self._checks_of(continuity, nets)
        return self._members[level]

    def _pins_of(self, level: Level) -> tuple[list[Place], sparse.csr_array]:
        aircraft, netlist = self.run.aircraft, self.run.netlist
        pins = np.arange(netlist.pin_count)
        if level == Level.TEST:
            places, group = [Place(g.EQUIPMENT, ())], np.zeros_like(pins)
        elif level == Level.PLUG:
            places, group = _each(g.PLUG, aircraft.plug_names), aircraft.plug
        elif level == Level.CONNECTOR:
            places, group = _each(g.EQUIPMENT, aircraft.equipment_names), aircraft.connector
        elif level == Level.BUNDLE:
            places, (pins, group) = _each(g.BUNDLE, aircraft.bundle_names), aircraft.bundle_pins
        else:
            boxes = self._boxes()
            places = [Place(g.EQUIPMENT, (box,)) for box in boxes]
            pins = np.array([pin for under in boxes.values() for pin in under], int)
            group = np.arange(len(boxes)).repeat([len(under) for under in boxes.values()])
        kept = (group >= 0) & netlist.reachable[pins]
        return places, _incidence(group[kept], pins[kept], len(places), netlist.pin_count)

    def _boxes(self) -> dict[int, list[int]]:
        """The pins under each piece of equipment where the tree forks, short of the whole test."""
        aircraft, boxes = self.run.aircraft, {}
        for at, children in enumerate(aircraft.children):
            if sum(bool(aircraft.connectors_under(child)) for child in children) > 1:
                under = [pin for c in aircraft.connectors_under(at) for pin in aircraft.channels[c]]
                if len(under) < sum(map(len, aircraft.channels)):
                    boxes[at] = under
        return boxes

    @cached_property
    def _pin_checks(self) -> sparse.csr_array:
        """[pins, continuity checks]. A pin that is read by itself counts once."""
        count = self.checks.first_pair
        ends, check = self.checks.ends[:, :count], np.tile(np.arange(count), 2)
        return _incidence(ends.ravel(), check, self.run.netlist.pin_count, count)

    @cached_property
    def _tied_nets(self) -> sparse.csr_array:
        """[nets, nets]. What leaks from one net also leaks from those that parts tie to it."""
        netlist = self.run.netlist
        pins = np.flatnonzero(netlist.has_parts & ~netlist.grounded)
        tied = _incidence(
            netlist.net[pins], netlist.group[pins], netlist.net_count, netlist.point_count
        )
        return tied @ tied.T + sparse.eye_array(netlist.net_count, format="csr")

    def _checks_of(self, continuity: sparse.csr_array, nets: sparse.csr_array) -> sparse.csr_array:
        """A pair belongs to a group that holds both its nets, or one and the other is ground."""
        netlist, checks, nets = self.run.netlist, self.checks, (nets @ self._tied_nets).sign()
        pairs = netlist.net[checks.ends[:, checks.first_pair :]]
        pairs = np.where(pairs == netlist.ground_net, pairs[::-1], pairs)
        both = nets[:, pairs[0]].multiply(nets[:, pairs[1]])
        found = sparse.hstack([continuity, both, nets], format="csr")
        found.data *= self.counts[found.indices]
        found.eliminate_zeros()
        found.sort_indices()
        return found

    def _in_bundles(self) -> tuple[sparse.csr_array, sparse.csr_array]:
        """[bundles, continuity checks] and [bundles, nets], by the wires that each runs through."""
        aircraft, netlist = self.run.aircraft, self.run.netlist
        conductors, count = len(netlist.conductor_names), self.checks.first_pair
        wire, bundle = aircraft.routes
        holds = _incidence(bundle, wire, len(aircraft.bundle_names), conductors)
        if not holds.nnz:
            shapes = (holds.shape[0], count), (holds.shape[0], netlist.net_count)
            return sparse.csr_array(shapes[0]), sparse.csr_array(shapes[1])
        pin, conductor = netlist.ends
        nets = _incidence(conductor, netlist.net[pin], conductors, netlist.net_count)
        on_way = [(c, check) for check in range(count) for c in self._conductors_of(check)]
        passed_through, by_check = np.array(on_way, int).reshape(-1, 2).T
        ways = _incidence(passed_through, by_check, conductors, count)
        return (holds @ ways).sign(), holds @ nets

    def _conductors_of(self, check: int) -> list[int]:
        """Those between a check's two pins. Failing one way between them, those at its pins."""
        netlist, (near, far) = self.run.netlist, self.checks.pins[check]
        near, far = netlist.joint[near], netlist.joint[far]
        links, points = netlist.links, []
        if near == far or links[near] == links[far] or netlist.net_of[near] != netlist.net_of[far]:
            points = [*links[near], *links[far]]
        else:
            depth, above = self._tree
            while near != far:
                near, far = (near, far) if depth[near] >= depth[far] else (far, near)
                near = above[near]
                points.append(near)
        return [point - netlist.pin_count for point in points if point >= netlist.pin_count]

    @cached_property
    def _tree(self) -> tuple[list[int], list[int]]:
        """By point: its depth in a walk of its net, and the point before it."""
        links = self.run.netlist.links
        depth, above = [-1] * len(links), [-1] * len(links)
        for root in range(len(links)):
            if depth[root] < 0:
                depth[root], reached = 0, [root]
                for at in reached:
                    for step in links[at]:
                        if depth[step] < 0:
                            depth[step], above[step] = depth[at] + 1, at
                            reached.append(step)
        return depth, above


def _each(of: str, names: np.ndarray) -> list[Place]:
    return [Place(of, (number,)) for number in range(len(names))]


def _incidence(
    rows: np.ndarray, columns: np.ndarray | list[int], height: int, width: int
) -> sparse.csr_array:
    return sparse.csr_array((np.ones(len(rows)), (rows, columns)), (height, width)).sign()
