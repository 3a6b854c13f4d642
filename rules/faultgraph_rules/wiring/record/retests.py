"""What a later test says about a reading that is in doubt, though it may measure in another way."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof.evidence import APART, Evidence, limits_of, shown_range
from faultgraph_rules.wiring.proof.requirements import Required
from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.rows import Rows, by_reading, reading_of
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import (
    ALL,
    CONTINUITY,
    FAIL,
    HIPOT,
    IN_OHMS,
    ISOLATION,
    PASS,
)

# Where a reading must be, to be about the same thing as another.
_Place = tuple[object, ...]


class _Pass(NamedTuple):
    """How strict a passing row was."""

    reading: Reading
    # What it can have read, and the limits that it was held to.
    least: float
    most: float
    lower_limit: float
    upper_limit: float
    volts: float


@dataclass(frozen=True, eq=False)
class Retest:
    """One test, read against its own design, less the pins whose leads are in doubt."""

    test: LoggedTest
    design: Netlist
    required: Required
    # With the readings that are conceded.
    passes: Rows
    # The pins that a set-up fault of this test hid, and those that one of another test may have.
    hidden: frozenset[str]
    unproved: frozenset[str]
    # The pins that were on the tester, and whether a hook-up says so.
    reach: np.ndarray
    has_hook_up: bool

    @property
    def all_means(self) -> np.ndarray | None:
        """The pins that a reading against all was against. None for every pin.

        Within its hook-up, all is whatever was on. To count across zones, that must be known.
        """
        return self.reach if self.has_hook_up or self.required.across_zones else None

    @cached_property
    def evidence(self) -> Evidence:
        hidden = self.design.marked(self.hidden | self.unproved)
        return Evidence(self.design, self.passes, self.required.volts, None, hidden, self.all_means)

    @cached_property
    def doubts(self) -> dict[Reading, list[Any]]:
        """The rows that didn't pass, and those that only seemed to."""
        readings = self.test.readings
        if not self.hidden:
            return self.test.doubts
        hidden = np.append(self.design.marked(self.hidden), False)
        node, other = (self.design.places(readings[end]) for end in ("node", "other"))
        return self.test.doubts | by_reading(readings[hidden[node] | hidden[other]])

    def answer(self, reading: Reading, origin: "Retest", *, misplaced: bool = False) -> str | None:
        """PASS, FAIL or None. A `misplaced` wire or lead is what joined the reading's two nets."""
        if not self.test.counts or not self.hidden.isdisjoint(reading.ends):
            return None
        if result := self.test.results.get(reading):
            return FAIL if result == FAIL else None
        if all(self._shows(row, origin, misplaced) for row in origin.doubts[reading]):
            return PASS
        return FAIL if not self._failing.isdisjoint(self._subjects(reading)) else None

    def is_milder(self, reading: Reading, origin: "Retest") -> bool:
        """Whether it passed that failure by a looser limit, a lower voltage or against less."""
        is_newer = self.test.revision > origin.test.revision
        rewired = is_newer and not self._changed_since(origin).isdisjoint(reading.ends)
        for row in origin.test.doubts[reading]:
            if row.against == ALL and not self._reaches_as_far(origin):
                return True
            found = [self._passes.get(place, []) for place in self._places_for(row)]
            if row.kind == CONTINUITY:
                near = min(found, key=len)
                strict = all(
                    _is_as_strict(passed, row, rewired)
                    for passed in [p for p in near if p.reading == reading] or near
                )
            else:
                near = [passed for at_place in found for passed in at_place]
                strict = not near or any(_is_as_strict(passed, row, rewired) for passed in near)
            if not strict:
                return True
        return False

    def fails_as_strictly(self, reading: Reading, origin: "Retest") -> bool:
        """Whether whatever answers its own failure of that reading would answer the origin's."""
        own = [row for row in self.test.doubts.get(reading, ()) if row.result == FAIL]
        return all(
            any(_is_as_strict(_held_to(reading, mine), row, False) for mine in own)
            for row in origin.test.doubts[reading]
        )

    def applies_to(self, reading: Reading, design: Netlist) -> bool:
        """False where that design joins the reading's pins in another way, or has lost one."""

        def wiring(of: Netlist) -> object:
            if not all(name in of.position for name in reading.ends):
                return None
            pins = [of.position[name] for name in reading.ends]
            return of.wired[pins].tolist(), len(set(of.group[pins]))

        return design is self.design or wiring(self.design) == wiring(design)

    def _shows(self, row: Any, origin: "Retest", misplaced: bool) -> bool:
        reading = reading_of(row.node, row.other, row.kind)
        if not origin.applies_to(reading, self.design):
            # A test to an older design says nothing of what a newer one changed.
            is_newer = self.test.revision > origin.test.revision
            return is_newer and self.evidence.shows_whole(reading.ends)
        # A scan lists a pair only when it fails, so no log of that tester will show it passing.
        scanned = origin.test.failures_only and self.test.failures_only
        if (scanned or (misplaced and origin._is_astray(reading))) and self._is_short(row):
            return self.evidence.shows_whole(reading.ends) or self.evidence.shows(row)
        return self.evidence.shows(row)

    def _is_short(self, row: Any) -> bool:
        ends = reading_of(row.node, row.other, row.kind).ends
        known = all(pin in self.design.position for pin in ends)
        return row.kind in APART and not row.operated and known and len(self._nets(ends)) > 1

    def _is_astray(self, reading: Reading) -> bool:
        """A wire that is in the wrong place is also missing from its own."""
        return not self._nets(reading.ends).isdisjoint(self._broken_nets)

    def _reaches_as_far(self, origin: "Retest") -> bool:
        lacking = self.design.wired & ~self.evidence.present
        if not lacking.any():
            return True
        had = origin.design.pins[origin.evidence.present & origin.reach]
        return not self.design.pins[lacking].isin(had).any()

    def _changed_since(self, origin: "Retest") -> set[str]:
        return set(self.design.pins[self.design.differs_from(origin.design)])

    def _nets(self, pins: Collection[str]) -> frozenset[object]:
        position, net = self.design.position, self.design.net
        return frozenset(net[position[pin]] if pin in position else pin for pin in pins)

    def _subjects(self, reading: Reading) -> list[_Place]:
        if reading.kind == CONTINUITY:
            return [(CONTINUITY, node) for node in reading.ends]
        return [(ISOLATION if reading.kind in APART else reading.kind, self._nets(reading.ends))]

    def _places_for(self, row: Any) -> list[_Place]:
        """Where a pass may stand that answers this row."""
        reading = reading_of(row.node, row.other, row.kind)
        own = [(*subject, row.operated) for subject in self._subjects(reading)]
        if row.kind == CONTINUITY:
            return [(*place, None) for place in own]
        kind = own[0][0]
        against_all: list[_Place] = [
            (kind, self._nets([pin]), row.operated, ALL) for pin in reading.ends
        ]
        return against_all if row.against == ALL else [*against_all, (*own[0], None)]

    @cached_property
    def _broken_nets(self) -> frozenset[object]:
        broken = [r for r in self.test.failed if r.kind == CONTINUITY]
        return self._nets([pin for reading in broken for pin in reading.ends])

    @cached_property
    def _failing(self) -> set[_Place]:
        seen = (reading for reading in self.test.failed if self.hidden.isdisjoint(reading.ends))
        return {subject for reading in seen for subject in self._subjects(reading)}

    @cached_property
    def _passes(self) -> dict[_Place, list[_Pass]]:
        rows = np.append(self.evidence.readings, self.evidence.special)
        rows = rows[rows["result"] == PASS]
        numbers = np.array([*shown_range(rows), *limits_of(rows), rows["volts"]]).T.tolist()
        names = rows[["node", "other", "kind", "against", "operated"]].tolist()
        passes = defaultdict(list)
        for (node, other, kind, against, operated), strictness in zip(names, numbers, strict=True):
            reading = reading_of(node, other, kind)
            far_end = ALL if against == ALL and kind != CONTINUITY else None
            for subject in self._subjects(reading):
                passes[*subject, operated, far_end].append(_Pass(reading, *strictness))
        return passes


def _limits(row: Any) -> tuple[float, float]:
    """As `limits_of`, for one row."""
    in_ohms = row.kind in IN_OHMS
    least, most = (row.min_ohms, row.max_ohms) if in_ohms else (row.min_value, row.max_value)
    return float(np.fmax(least, -np.inf)), float(np.fmin(most, np.inf))


def _held_to(reading: Reading, row: Any) -> _Pass:
    return _Pass(reading, *_limits(row), *_limits(row), row.volts)


def _is_as_strict(passed: _Pass, failed: Any, rewired: bool) -> bool:
    """Limits went with the old wires, where a newer revision has `rewired` the net."""
    if failed.kind in (*APART, HIPOT) and np.nan_to_num(passed.volts) < failed.volts:
        return False
    lower, upper = _limits(failed)
    above = lower <= 0 or max(passed.least, passed.lower_limit) >= lower
    return rewired or (above and min(passed.most, passed.upper_limit) <= upper)
