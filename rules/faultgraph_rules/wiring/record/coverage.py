"""Whether every pin that can be tested has passed each kind of test."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from faultgraph_rules.wiring.design.nets import NO_NET
from faultgraph_rules.wiring.record.events import Pins, Record, ends
from faultgraph_rules.wiring.record.retests import Retest
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.tables import CONTINUITY, INSULATION, ISOLATION, PASS

KINDS_OF_TEST = (CONTINUITY, INSULATION, ISOLATION)


@dataclass(frozen=True, eq=False)
class Coverage:
    kind: str
    testable: int
    passed: int
    # The pins that have neither passed nor are on the retest list.
    untested: list[str]


def coverage(
    record: Record, revision: int, retests: Sequence[Retest], owed: Collection[Reading]
) -> list[Coverage]:
    """Only tests of the revision that the airframe was last tested to count."""
    pins = record.pins[revision]
    voiding = [retest.test for retest in retests if retest.test.failed_unseen]
    alike = [
        retest
        for retest in retests
        if retest.test.revision == revision and all(test.before(retest.test) for test in voiding)
    ]
    passed = {kind: np.zeros(len(pins.names), bool) for kind in KINDS_OF_TEST}
    for retest in (retest for retest in alike if retest.counts):
        seen = ~pins.names.isin(retest.hidden)
        for kind, indexes in retest.test.passed.items():
            passed[kind][indexes] |= seen[indexes]
    joined, wired = _testable(pins, passed[CONTINUITY])
    passed[INSULATION] = _whole_nets(pins, passed[INSULATION])
    passed[ISOLATION] = _whole_nets(pins, passed[ISOLATION]) | passed[INSULATION]

    rows = []
    for kind in _kinds(record):
        testable = joined if kind == CONTINUITY else wired
        waiting = pins.names.isin({n for r in owed if r[2] == kind for n in ends(r)})
        if kind != CONTINUITY:
            waiting = _whole_nets(pins, waiting)
        untested = pins.names[testable & ~passed[kind] & ~waiting].tolist()
        good = testable & passed[kind] & ~waiting
        rows.append(Coverage(kind, int(testable.sum()), int(good.sum()), untested))
    return rows


def _kinds(record: Record) -> list[str]:
    """Pairs that a scan lists when they fail, and their retests, aren't owed by every pin."""
    tests = [test for test in record.standing_tests if not test.replaced_by]
    had = {kind for test in tests for kind in test.passed} - {ISOLATION}
    doubted = {
        node
        for test in record.tests
        for reading, result in test.results.items()
        if reading[2] == ISOLATION and result != PASS
        for node in ends(reading)
    }
    for test in tests:
        pins = record.pins[test.revision]
        isolated = pins.names[test.passed.get(ISOLATION, [])]
        if len(isolated) and not isolated.isin(pins.on_nets_of(doubted)).all():
            had.add(ISOLATION)
    kinds = had | set(record.required) or {CONTINUITY}
    return [kind for kind in KINDS_OF_TEST if kind in kinds]


def _testable(pins: Pins, continuous: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pins that can have a continuity test, and those that can have one of insulation."""
    wired = pins.net != NO_NET
    joined = wired & (np.bincount(pins.net + 1)[pins.net + 1] > 1)
    # A design may leave its wires out. It has, if a pin with no far end passed continuity.
    if not joined.any() or (continuous & pins.testable & ~joined).any():
        return pins.testable, pins.testable
    return joined, wired


def _whole_nets(pins: Pins, marked: np.ndarray) -> np.ndarray:
    return marked | np.isin(pins.net, pins.net[marked & (pins.net != NO_NET)])
