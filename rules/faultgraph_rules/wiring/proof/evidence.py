"""What passing readings show: each is evidence for what it couldn't have passed without."""

from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from faultgraph_rules.wiring.design.netlist import NO_PIN, Netlist
from faultgraph_rules.wiring.proof.requirements import STRUCTURE, Required
from faultgraph_rules.wiring.rows import Rows, each, of_kind, reading_of
from faultgraph_schema.wiring.tables import (
    ABOVE,
    ALL,
    BELOW,
    CONTINUITY,
    DIODE,
    GROUND,
    HIPOT,
    IN_OHMS,
    INSULATION,
    ISOLATION,
    MIN_INSULATION_OHMS,
    OPEN,
)

# Both ask whether a net is kept from something else, so a reading of one serves for the other.
APART = (INSULATION, ISOLATION)
_ENDS = ("min", "max")
# A reading that shows at least this many ohms has no breaker in its path.
_PULLED_OHMS = 1e4


def at_test_voltage(readings: Rows, required: Required) -> np.ndarray:
    """Whether each was made at the voltage that is required of its own kind."""
    enough = np.ones(len(readings), bool)
    for kind, volts in required.volts.items():
        enough &= (readings["volts"] >= volts) | (readings["kind"] != kind)
    return enough


def shown_range(passes: Rows) -> tuple[np.ndarray, np.ndarray]:
    """The least and the most that each of these can have read. With no value, its limits."""
    qualifier, in_ohms = passes["qualifier"], of_kind(passes, *IN_OHMS)
    value = np.where(qualifier == OPEN, np.inf, np.where(in_ohms, passes["ohms"], passes["value"]))
    least, most = limits_of(passes)
    has_value = ~np.isnan(value)
    return (
        np.where(has_value & (qualifier != BELOW), value, least),
        np.where(has_value & (qualifier != ABOVE), value, most),
    )


def limits_of(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """In each row's own unit, and infinite where it has none."""
    in_ohms = of_kind(rows, *IN_OHMS)
    least, most = (np.where(in_ohms, rows[f"{end}_ohms"], rows[f"{end}_value"]) for end in _ENDS)
    return np.fmax(least, -np.inf), np.fmin(most, np.inf)


def pins_reached(design: Netlist, rows: Rows, hooked_up: np.ndarray) -> np.ndarray:
    """The pins that were on the tester. Where no hook-up says which, the plugs that were read."""
    ends = np.append(design.places(rows["node"]), design.places(rows["other"]))
    read = np.bincount(ends[ends != NO_PIN], minlength=design.pin_count) > 0
    if hooked_up.any():
        return hooked_up | read
    return np.isin(design.plug, design.plug[read])


class Evidence:
    """The passing readings of one test, as far as they hold for the pins that are `current`.

    A pin is current if its net hasn't changed since. It is `hidden` if its lead is in doubt. With
    `reach`, a reading against all is against those pins alone. `volts` are those that are required.
    """

    def __init__(
        self,
        design: Netlist,
        passes: Rows,
        volts: Mapping[str, float],
        current: np.ndarray | None = None,
        hidden: np.ndarray | None = None,
        reach: np.ndarray | None = None,
    ) -> None:
        everywhere = np.ones(design.pin_count, bool)
        current = everywhere if current is None else current
        reached = everywhere if hidden is None else ~hidden
        first, second = (design.places(passes[end]) for end in ("node", "other"))
        paired, operated = (passes[name].astype(bool) for name in ("other", "operated"))
        # The extra place is where a pin that the design lacks is looked up.
        good = np.append(current & reached, True)
        holds = good[first] & good[second]
        # Read with parts operated, or at pins that the design lacks, a row shows only itself.
        special = operated | (first == NO_PIN) | (paired & (second == NO_PIN))
        self.special, holds = passes[holds & special], holds & ~special
        self.design, self.readings, self._volts = design, passes[holds], volts
        self.first, self.second = first[holds], second[holds]
        self.kind = self.readings["kind"]
        # The pins whose nets were among the "all" of this test, as those nets are now.
        reached = reached if reach is None else reached & reach
        lost = design.whole_nets(design.reachable) & ~design.whole_nets(design.reachable & reached)
        self.present = current & ~lost
        self._far = np.where(self.second == NO_PIN, self.first, self.second)
        self._one_net = design.net[self.first] == design.net[self._far]
        # Continuity from a pin to the structure, which is through a part unless it is grounded.
        self._to_structure = self._of(CONTINUITY, DIODE) & (self.second == NO_PIN)
        grounded = design.on_structure[self.first]
        self._to_structure &= (self.readings["against"] == GROUND) | grounded
        self._one_net &= ~self._to_structure | grounded

    @cached_property
    def links(self) -> np.ndarray:
        """[2, links] between pins of one net.

        A row for one pin stands for that pin, on the tester's word. It leads to its net's number,
        counted on from the last pin.
        """
        design, rows = self.design, (self.kind == CONTINUITY) & self._one_net
        word = len(design.pins) + design.net[self.first]
        return np.array([self.first, np.where(self.second == NO_PIN, word, self.second)])[:, rows]

    @cached_property
    def continuous(self) -> np.ndarray:
        """The pins at which any reading of continuity passed."""
        return self._ends((self.kind == CONTINUITY) & (self._one_net | ~self._to_structure))

    @cached_property
    def _through(self) -> set[tuple[int, int, str]]:
        """Two nets, and the kind of reading that passed from the first to the second."""
        rows = (self._of(CONTINUITY, DIODE) & ~self._one_net) | self._to_structure
        near = self.design.side[self.first]
        far = np.where(self._to_structure, STRUCTURE, self.design.side[self._far])
        forward = set(zip(near[rows].tolist(), far[rows].tolist(), self.kind[rows], strict=True))
        apart = self.design.side[self.pairs].T.tolist()
        forward |= {(a, b, ISOLATION) for a, b in apart}
        return forward | {(b, a, kind) for a, b, kind in forward if kind != DIODE}

    def shows_through(self, node: str, other: str | None, kind: str) -> bool:
        """Whether that reading passed, between any pins of the same two nets."""
        side, position = self.design.side, self.design.position
        far = side[position[other]] if isinstance(other, str) else STRUCTURE
        if isinstance(other, str) and side[position[node]] == far:
            # Within one net, a range is stated for just those two pins.
            pins = [[position[node], position[other]], [position[other], position[node]]]
            return any((np.array(pair) == self.links.T).all(axis=1).any() for pair in pins)
        return (side[position[node]], far, kind) in self._through

    @cached_property
    def insulated(self) -> np.ndarray:
        """The pins whose nets were read against the structure, as strictly as insulation asks."""
        topology = self.design.topology
        limit = np.fmax(topology.nodes["min_insulation_ohms"], topology.stated_limit(INSULATION))
        limit = np.nan_to_num(limit.to_numpy(), nan=MIN_INSULATION_OHMS)[self.first]
        strict = (self.kind == INSULATION) | (shown_range(self.readings)[0] >= limit)
        return self._against_structure(self._of(*APART) & strict & self._at_volts_of(INSULATION))

    @cached_property
    def off_structure(self) -> np.ndarray:
        """The pins whose nets aren't shorted to the structure, which a mere scan shows too."""
        return self._against_structure(self._apart)

    @cached_property
    def withstands(self) -> np.ndarray:
        return self.design.whole_nets(self._ends(self._hipot))

    @cached_property
    def apart_from_all(self) -> np.ndarray:
        """The pins that were read against all others. A far end that isn't stated is not all."""
        return self._against_all(self._apart)

    @cached_property
    def pairs(self) -> np.ndarray:
        """[2, pairs] of pins on two nets, with a reading that found them apart."""
        return np.array([self.first, self.second])[:, self._apart & ~self._one_net]

    @cached_property
    def pulled(self) -> set[tuple[str, int]]:
        """Each part that opened a path when it alone was operated, with that path's number."""
        design, rows = self.design, self.special[of_kind(self.special, *APART)]
        first, second = (design.places(rows[end]) for end in ("node", "other"))
        path = design.point_ohmic[first]
        opened = (first != NO_PIN) & (second != NO_PIN) & (path == design.point_ohmic[second])
        opened &= shown_range(rows)[0] >= _PULLED_OHMS
        return set(zip(rows["operated"][opened].tolist(), path[opened].tolist(), strict=True))

    def keeps_apart(self, node: str, other: str) -> bool:
        """Whether these two pins were found apart. The design may lack either."""
        position = self.design.position
        if node in position and other in position:
            near, far = position[node], position[other]
            return self._kept_from(near, far) or self._kept_from(far, near)
        return any(
            {row.node, row.other} == {node, other}
            or (row.node in (node, other) and row.against == ALL)
            for row in each(self.special[of_kind(self.special, *APART)])
            if not row.operated
        )

    def shows(self, row: Any) -> bool:
        """Whether these readings show all that a pass of that row would, by whatever pins."""
        design, kind = self.design, row.kind
        ends = reading_of(row.node, row.other, kind).ends
        if row.operated or not all(name in design.position for name in ends):
            return _manner(row) in self._manners
        pins = [design.position[name] for name in ends]
        near, far = pins[0], pins[-1]
        one_net = design.net[near] == design.net[far]
        if kind in (CONTINUITY, DIODE) and (row.against == GROUND or not one_net):
            return self.shows_through(row.node, row.other, kind)
        if kind == CONTINUITY:
            return bool(self._piece[near] == self._piece[far] and self.continuous[near])
        if kind in APART and not one_net:
            return self.keeps_apart(*ends)
        if kind in APART:
            off_structure = self.insulated if kind == INSULATION else self.off_structure
            return bool(off_structure[near] and (row.against != ALL or self.apart_from_all[near]))
        if kind == HIPOT and self._withstands_all[pins].any():
            return True
        return _manner(row) in self._manners

    def shows_whole(self, pins: Collection[str]) -> bool:
        """Whether the nets of these pins are each in one piece."""
        position = self.design.position
        return all(self._whole[position[name]] for name in pins if name in position)

    def _kept_from(self, near: int, far: int) -> bool:
        design = self.design
        tied = design.group[near] == design.group[far]
        return bool(
            (design.net[near], design.net[far]) in self._nets_apart
            or (self.apart_from_all[near] and self.present[far] and not tied)
            or (self.off_structure[near] and design.on_structure[far])
        )

    @cached_property
    def _piece(self) -> np.ndarray:
        return linked(self.design, [self.links])

    @cached_property
    def _whole(self) -> np.ndarray:
        net, reachable = self.design.net, self.design.reachable
        pieces = np.unique(np.array([net, self._piece])[:, reachable], axis=1)
        return np.bincount(pieces[0], minlength=len(net))[net] <= 1

    @cached_property
    def _withstands_all(self) -> np.ndarray:
        return self._against_all(self._hipot)

    @cached_property
    def _apart(self) -> np.ndarray:
        return self._of(*APART) & self._at_volts_of(ISOLATION)

    @cached_property
    def _hipot(self) -> np.ndarray:
        return (self.kind == HIPOT) & self._at_volts_of(HIPOT)

    @cached_property
    def _nets_apart(self) -> set[tuple[int, int]]:
        return set(map(tuple, self.design.net[self.pairs].T.tolist()))

    @cached_property
    def _manners(self) -> set[tuple[object, ...]]:
        others = self.readings[~self._of(CONTINUITY, HIPOT, *APART) | self._hipot]
        return set(map(_manner, each(np.append(others, self.special))))

    def _at_volts_of(self, requirement: str) -> np.ndarray:
        """A reading whose voltage isn't known wasn't made at the one that is required."""
        return np.nan_to_num(self.readings["volts"]) >= self._volts.get(requirement, 0)

    def _against_all(self, rows: np.ndarray) -> np.ndarray:
        group = self.design.group
        return np.isin(group, group[self.first[rows & (self.readings["against"] == ALL)]])

    def _against_structure(self, rows: np.ndarray) -> np.ndarray:
        grounded = self.design.on_structure
        far_end_grounded = grounded[self.first] | grounded[self._far]
        return self.design.whole_nets(self._ends(rows & (self._one_net | far_end_grounded)))

    def _of(self, *kinds: str) -> np.ndarray:
        return of_kind(self.readings, *kinds)

    def _ends(self, rows: np.ndarray) -> np.ndarray:
        mask = np.zeros(len(self.design.pins), bool)
        mask[self.first[rows]] = mask[self._far[rows]] = True
        return mask


def _manner(row: Any) -> tuple[object, ...]:
    """A reading that no requirement speaks of is answered only by the same one again."""
    unit = row.unit if row.kind != HIPOT and isinstance(row.unit, str) else None
    return *reading_of(row.node, row.other, row.kind), row.against == ALL, unit, row.operated


def linked(design: Netlist, links: list[np.ndarray]) -> np.ndarray:
    """A number for each pin, shared by those that these links lead to each other."""
    ends, size = np.hstack([np.empty((2, 0), int), *links]), 2 * len(design.pins)
    graph = coo_array((np.ones(ends.shape[1]), tuple(ends)), shape=(size, size))
    return connected_components(graph, directed=False)[1][: len(design.pins)]
