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
from faultgraph_rules.wiring.rows import each, is_open, nodes_of, of_kind, reading_of
from faultgraph_schema.times import LONG_AGO, instant
from faultgraph_schema.wiring.tables import CONTINUITY, DIODE, FAIL, PASS, UNDECIDED


def may_show_done(record: Record, deferral: Disposition, test: LoggedTest) -> bool:
    """Whether the test came after the deferral, and after all that was known then."""
    known = (t for t in record.standing_tests if t.received <= deferral.recorded)
    is_placed = test.span.earliest > LONG_AGO
    return is_placed and not _came_before(deferral, test) and all(t.before(test) for t in known)


def _came_before(deferral: Disposition, test: LoggedTest) -> bool:
    made = deferral.done or instant(deferral.recorded)
    return test.received <= deferral.recorded or test.span.before(made)


def with_deferred_readings(record: Record) -> Record:
    """The record, with each open reading that a deferral accounts for set aside.

    One from after the deferral is DEFERRED, until a test has passed its wire. One that stood before
    may have been a fault. It only waits, and is owed again once its wire has passed.
    """
    for deferral in record.decided(Decision.DEFERRAL):
        needs = {test: _needs(record, deferral, test) for test in record.tests}
        passed = {test: shown_fitted(record, deferral, test) for test in record.standing_tests}
        ending = [test for test in passed if may_show_done(record, deferral, test)]
        tests = []
        for test in record.tests:
            rows, waiting = test.readings.copy(), dict(test.waiting)
            fitted = [passed[t] for t in ending if t is not test and not test.before(t)]
            later = [pins for t, pins in passed.items() if t is not test and not t.before(test)]
            stood = _came_before(deferral, test)
            places = np.flatnonzero(needs[test] & (rows["result"] != PASS))
            for place, row in zip(places, each(rows[places]), strict=True):
                reading = reading_of(row.node, row.other, row.kind)
                if row.result == FAIL and row.kind == CONTINUITY and not is_open(row):
                    continue  # a wire that conducts is in
                if row.result == FAIL and stood:
                    if not any(pins.issuperset(reading.ends) for pins in later):
                        waiting[reading] = deferral
                elif not any(pins.issuperset(reading.ends) for pins in fitted):
                    rows["result"][place] = DEFERRED
            tests.append(replace(test, readings=rows, waiting=waiting))
        record = replace(record, tests=tests)
    return record


def shown_fitted(record: Record, deferral: Disposition, test: LoggedTest) -> set[str]:
    """The ends of its readings that can't have passed without those wires."""
    conducts = _needs(record, deferral, test) & (test.readings["result"] != UNDECIDED)
    rows = each(test.readings[conducts])
    return nodes_of(
        reading_of(row.node, row.other, row.kind)
        for row in rows
        if row.result == PASS or (row.kind == CONTINUITY and not is_open(row))
    )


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
    lacks_them = conducts & (touched[first] | touched[second]) & ~still_joined
    return (lacks_them | not_read) & (first >= 0)
