"""What a later test says about a reading that is in doubt, though it may measure in another way."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import APART, Evidence, linked
from faultgraph_rules.wiring.proof.rows import Rows, each, of_kind
from faultgraph_rules.wiring.record.events import LoggedTest, by_reading, ends, reading_of
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import (
    ALL,
    CONTINUITY,
    DIODE,
    EXACT,
    FAIL,
    GROUND,
    HIPOT,
    ISOLATION,
    PASS,
)


class Retest:
    """One test, read against its own design, less the pins that a set-up fault hid."""

    def __init__(
        self, test: LoggedTest, design: Netlist, passes: Rows, hidden: Collection[str]
    ) -> None:
        self.test, self.design, self.passes, self.hidden = test, design, passes, frozenset(hidden)

    @cached_property
    def evidence(self) -> Evidence:
        hidden = self.design.marked(self.hidden)
        return Evidence(self.design, self.passes, None, hidden, self.test.hooked_up)

    @cached_property
    def doubts(self) -> dict[Reading, list[Any]]:
        """The rows that didn't pass, and those that only seemed to."""
        readings = self.test.readings
        hidden = np.append(self.design.marked(self.hidden), False)
        behind = np.logical_or(
            *(hidden[self.design.places(readings[e])] for e in ("node", "other"))
        )
        return self.test.doubts | by_reading(readings[behind])

    def answer(self, reading: Reading, origin: "Retest", *, misplaced: bool = False) -> str | None:
        """PASS, FAIL or None. A `misplaced` wire or lead is what joined the reading's two nets."""
        if not self.test.counts or not self.hidden.isdisjoint(ends(reading)):
            return None
        if result := self.test.results.get(reading):
            return FAIL if result == FAIL else None
        if all(self._shows(row, origin, misplaced) for row in origin.doubts[reading]):
            return PASS
        return FAIL if not self._failing.isdisjoint(self._places(reading)) else None

    def reads_as_badly(self, reading: Reading, origin: "Retest") -> bool:
        """Whether it passed under looser limits, or a lower voltage, than the failure had."""
        volts = self._volts.get(self._places(reading)[0], np.nan)
        if any(volts < row.volts for row in origin.doubts[reading]):
            return True
        if self.test.revision != origin.test.revision:
            return False
        near = min((self._values.get(place, {}) for place in self._places(reading)), key=len)
        return any(
            ohms > row.max_ohms or ohms < row.min_ohms
            for ohms in ([near[reading]] if reading in near else near.values())
            for row in origin.doubts[reading]
        )

    def applies_to(self, reading: Reading, design: Netlist) -> bool:
        """False where that design joins the reading's pins in another way, or lacks one."""

        def wiring(of: Netlist) -> object:
            if not all(name in of.position for name in ends(reading)):
                return None
            pins = [of.position[name] for name in ends(reading)]
            return of.wired[pins].tolist(), len(set(of.group[pins]))

        here = wiring(self.design)
        return here is not None and (design is self.design or here == wiring(design))

    def _shows(self, row: Any, origin: "Retest", misplaced: bool) -> bool:
        design, reading = self.design, reading_of(row.node, row.other, row.kind)
        pins = [design.position[name] for name in ends(reading) if name in design.position]
        if not origin.applies_to(reading, design):
            return bool(self._whole[pins].all())
        a, b = pins[0], pins[-1]
        one_net = design.net[a] == design.net[b]
        to_structure = row.against == GROUND and row.kind in (CONTINUITY, DIODE)
        if to_structure or (row.kind in (CONTINUITY, DIODE) and not one_net):
            return self.evidence.shows_through(row.node, row.other, row.kind)
        if row.kind == CONTINUITY:
            return bool(self._piece[a] == self._piece[b] and self.evidence.continuous[a])
        if row.kind in APART and one_net:
            return bool((self._against_all if row.against == ALL else self.evidence.insulated)[a])
        if row.kind in APART:
            # A scan lists a pair only when it fails, so no log of that tester will show it passing.
            scanned = origin.test.failures_only and self.test.failures_only
            by_continuity = (misplaced or scanned) and self._whole[pins].all()
            return bool(by_continuity or self._apart(a, b))
        if row.kind == HIPOT and self._hipot_against_all[pins].any():
            return True
        return _manner(row) in self._manners

    def _apart(self, a: int, b: int) -> bool:
        design, present = self.design, self.evidence.present
        tied = design.group[a] == design.group[b]
        return any(
            (design.net[near], design.net[far]) in self._pairs
            or (self._against_all[near] and present[far] and not tied)
            or (self.evidence.insulated[near] and design.on_structure[far])
            for near, far in ((a, b), (b, a))
        )

    def _places(self, reading: Reading) -> list[tuple[str, object]]:
        """Where another reading must be, to be about the same thing."""
        if reading[2] == CONTINUITY:
            return [(CONTINUITY, node) for node in ends(reading)]
        position, net = self.design.position, self.design.net
        nets = frozenset(
            net[position[node]] if node in position else node for node in ends(reading)
        )
        return [(ISOLATION if reading[2] in APART else reading[2], nets)]

    @cached_property
    def _failing(self) -> set[tuple[str, object]]:
        seen = (reading for reading in self.test.failed if self.hidden.isdisjoint(ends(reading)))
        return {place for reading in seen for place in self._places(reading)}

    @cached_property
    def _values(self) -> dict[tuple[str, object], dict[Reading, float]]:
        rows = self.evidence.readings
        rows = rows[(rows["qualifier"] == EXACT) & (rows["result"] == PASS)]
        values: dict[tuple[str, object], dict[Reading, float]] = defaultdict(dict)
        for node, other, kind, ohms in rows[["node", "other", "kind", "ohms"]].tolist():
            reading = reading_of(node, other, kind)
            for place in self._places(reading):
                values[place][reading] = ohms
        return values

    @cached_property
    def _volts(self) -> dict[tuple[str, object], float]:
        rows = self.evidence.readings[self.evidence.readings["volts"] > 0]
        rows = rows[np.argsort(rows["volts"])]
        return {
            self._places(reading_of(node, other, kind))[0]: volts
            for node, other, kind, volts in rows[["node", "other", "kind", "volts"]].tolist()
        }

    @cached_property
    def _piece(self) -> np.ndarray:
        return linked(self.design, [self.evidence.links])

    @cached_property
    def _whole(self) -> np.ndarray:
        """The pins whose nets this test shows to be in one piece."""
        net, reachable = self.design.net, self.design.reachable
        pieces = np.unique(np.array([net, self._piece])[:, reachable], axis=1)
        return np.bincount(pieces[0], minlength=len(net))[net] <= 1

    @cached_property
    def _against_all(self) -> np.ndarray:
        return self.evidence.against_all(*APART)

    @cached_property
    def _hipot_against_all(self) -> np.ndarray:
        return self.evidence.against_all(HIPOT)

    @cached_property
    def _pairs(self) -> set[tuple[int, int]]:
        return set(map(tuple, self.design.net[self.evidence.pairs].T.tolist()))

    @cached_property
    def _manners(self) -> set[tuple[object, ...]]:
        rows = self.evidence.readings
        return set(map(_manner, each(rows[~of_kind(rows, CONTINUITY, *APART)])))


def _manner(row: Any) -> tuple[object, ...]:
    """A reading that no requirement speaks of is answered only by the same one again."""
    unit = row.unit if row.kind != HIPOT and isinstance(row.unit, str) else None
    return *reading_of(row.node, row.other, row.kind), row.against == ALL, unit
