"""Wires that are left for later. What fails for want of them is no fault, and is still owed."""

from dataclasses import replace

import numpy as np

from faultgraph_rules.wiring.record.events import (
    DEFERRED,
    Decision,
    Disposition,
    LoggedTest,
    Record,
)
from faultgraph_rules.wiring.rows import each, of_kind
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, PASS, UNDECIDED


def may_show_done(record: Record, deferral: Disposition, test: LoggedTest) -> bool:
    """Whether the test came after the deferral, and after all that was known then."""
    known = (t for t in record.standing_tests if t.received <= deferral.recorded)
    return all(earlier.before(test) for earlier in known)


def with_deferred_readings(record: Record) -> Record:
    """The record, with DEFERRED for the result of each reading that a deferral excuses.

    Once a later test has passed a wire, it is in, and a failure is a fault again.
    """
    for deferral in record.decided(Decision.DEFERRAL):
        needs = {test: _needs(record, deferral, test) for test in record.tests}
        installed = {
            test: {end for row in each(test.readings[needs[test] & passed]) for end in row[:2]}
            for test in record.standing_tests
            for passed in [test.readings["result"] == PASS]
            if may_show_done(record, deferral, test)
        }
        tests = []
        for test in record.tests:
            rows = test.readings.copy()
            since = [pins for t, pins in installed.items() if t is not test and not test.before(t)]
            for place in np.flatnonzero(needs[test] & (rows["result"] != PASS)):
                its_ends = {rows["node"][place], rows["other"][place]} - {None}
                if not any(its_ends <= pins for pins in since):
                    rows["result"][place] = DEFERRED
            tests.append(replace(test, readings=rows))
        record = replace(record, tests=tests)
    return record


def _needs(record: Record, deferral: Disposition, test: LoggedTest) -> np.ndarray:
    """The readings that can't pass without those wires. A short or a leak never needs one."""
    design, rows = record.designs[test.revision], test.readings
    rest = design.without(deferral.items)
    first, second = design.places(rows["node"]), design.places(rows["other"])
    second = np.where(second < 0, first, second)
    touched = design.differs_from(rest)
    still_joined = (first != second) & (rest.net[first] == rest.net[second])
    conducts = of_kind(rows, CONTINUITY, DIODE)
    bare = touched & ~rest.wired
    not_read = (rows["result"] == UNDECIDED) & (bare[first] | bare[second])
    return (conducts & (touched[first] | touched[second]) & ~still_joined) | not_read
