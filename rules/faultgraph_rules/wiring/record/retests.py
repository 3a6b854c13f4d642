"""What a later test says about a reading that is in doubt, though it may measure in another way."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import APART, Evidence
from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.rows import Rows, by_reading, reading_of
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import (
    CONTINUITY,
    EXACT,
    FAIL,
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
        if not self.test.counts or not self.hidden.isdisjoint(reading.ends):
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
            if not all(name in of.position for name in reading.ends):
                return None
            pins = [of.position[name] for name in reading.ends]
            return of.wired[pins].tolist(), len(set(of.group[pins]))

        here = wiring(self.design)
        return here is not None and (design is self.design or here == wiring(design))

    def _shows(self, row: Any, origin: "Retest", misplaced: bool) -> bool:
        reading = reading_of(row.node, row.other, row.kind)
        if not origin.applies_to(reading, self.design):
            return self.evidence.shows_whole(reading.ends)
        # A scan lists a pair only when it fails, so no log of that tester will show it passing.
        scanned = origin.test.failures_only and self.test.failures_only
        if (misplaced or scanned) and _is_between_nets(reading, self.design):
            return self.evidence.shows_whole(reading.ends) or self.evidence.shows(row)
        return self.evidence.shows(row)

    def _places(self, reading: Reading) -> list[tuple[str, object]]:
        """Where another reading must be, to be about the same thing."""
        if reading.kind == CONTINUITY:
            return [(CONTINUITY, node) for node in reading.ends]
        position, net = self.design.position, self.design.net
        nets = frozenset(net[position[node]] if node in position else node for node in reading.ends)
        return [(ISOLATION if reading.kind in APART else reading.kind, nets)]

    @cached_property
    def _failing(self) -> set[tuple[str, object]]:
        seen = (reading for reading in self.test.failed if self.hidden.isdisjoint(reading.ends))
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


def _is_between_nets(reading: Reading, design: Netlist) -> bool:
    nets = {design.net[design.position[node]] for node in reading.ends}
    return reading.kind in APART and len(nets) > 1
