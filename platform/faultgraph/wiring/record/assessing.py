"""Keeping each airframe's stored verdict true, in the transaction that changes its record.

Every command, page, report and query reads what is stored, so they can't disagree.
"""

import json
from collections.abc import Collection, Iterable
from functools import partial

from faultgraph.wiring.record import fault_rows, places
from faultgraph.wiring.record.history import why_lapsed
from faultgraph.wiring.record.verdict_rows import airframe_row
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs, verdicts
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.events import mark_lapsed, read_record
from faultgraph_cypher.wiring.verdicts import Assessment, Row
from faultgraph_rules.wiring.record.events import DEFERRED, Decision, Disposition, Record
from faultgraph_rules.wiring.record.failures import ever_contested
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.faults import anchors
from faultgraph_rules.wiring.record.releases import lapses
from faultgraph_rules.wiring.record.state import State, assess
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.findings import Reading


def read_state(tx: Transaction, airframe: str, revision: int | None = None) -> State:
    """Worked out afresh, down to each reading; against that revision, if one is given."""
    record = read_record(tx, airframe, revision)
    if not (record.tests or record.unread_logs or _has_decisions(record)):
        raise NotFoundError("That airframe's runs have been removed.")
    return assess(record, revision)


def update_airframe(tx: Transaction, airframe: str) -> list[str]:
    """Call it last in any transaction that changes its events, with the aircraft locked.

    It returns a sentence for each release that has lapsed just now.
    """
    record = read_record(tx, airframe)
    if not (record.tests or record.unread or _has_decisions(record)):
        verdicts.drop_assessment(tx, airframe)
        return []
    verdicts.store_assessment(tx, airframe, _assessment(assess(record)))
    new = {
        made: by
        for made, by in lapses(record).items()
        if not (made.signed and made.signed.lapsed_by)
    }
    if new:
        mark_lapsed(tx, {release.id: event for release, event in new.items()})
    whose = f"serial {record.serial}" if record.serial else "its airframe"
    return [
        f"The release of {whose} by {release.by} ({release.id}) has lapsed: "
        f"{why_lapsed(record, event)}."
        for release, event in new.items()
        if release.id not in record.withdrawn
    ]


def _has_decisions(record: Record) -> bool:
    """A release stays readable when its runs are gone, and a deferral may come before any run."""
    releases = [e for e in record.entries if isinstance(e, Disposition) and e.signed]
    return bool(releases or record.decided(Decision.DEFERRAL))


def update_records(tx: Transaction, run_keys: Iterable[str]) -> None:
    """The same, for a transaction that changes which diagnosis these runs show."""
    for airframe in verdicts.with_new_diagnoses(tx, run_keys):
        update_airframe(tx, airframe)


def assess_outdated(store: WiringStore, aircraft: str) -> None:
    """Each of its airframes that is waiting. Others can write between any two."""

    def assess_again(tx: Transaction, airframe: str) -> None:
        lock_aircraft(tx, aircraft)
        update_airframe(tx, airframe)

    waiting = [
        key for of, key in store.database.read(verdicts.outdated_airframes) if of == aircraft
    ]
    for done, airframe in enumerate(waiting, 1):
        store.database.write(partial(assess_again, airframe=airframe))
        store.progress("Assessing airframes", done / len(waiting))


def _assessment(state: State) -> Assessment:
    record = state.record
    tests = sorted((t for t in record.tests if not t.replaced_by), key=lambda test: test.order)
    airframe = airframe_row(state) | _owed(state.undecided)
    airframe["runs"] = [test.name for test in tests]
    if record.serial:
        # The index on `name` then finds the serials that are typed alike.
        airframe["name"] = runs.airframe_key(record.aircraft, runs.plain_serial(record.serial))
    counts = fault_rows.run_counts(state)
    run_rows = [
        counts[test.id]
        | {
            "id": test.id,
            "withdrawn": test.id in record.withdrawn,
            "once_real": json.dumps(sorted(ever_contested(test))),
            "overruled": json.dumps(fault_rows.overruled(state, test)),
            "deferred": json.dumps(sorted(r for r in test.results if test.results[r] == DEFERRED)),
        }
        for test in tests
    ]
    return Assessment(
        airframe,
        [_fault(fault, order, state) for order, fault in enumerate(state.faults)],
        list(places.entry_rows(state)),
        run_rows,
        _in_force(state) if record.confirmations else None,
        list(record.withdrawn),
    )


def _owed(owed: Collection[Reading]) -> Row:
    ordered = sorted(owed)
    return {
        "owed_nodes": [reading.node for reading in ordered],
        "owed_others": [reading.other for reading in ordered],
        "owed_tests": [reading.kind for reading in ordered],
    }


def _fault(fault: Fault, order: int, state: State) -> Row:
    known_by = json.dumps(anchors(list(fault.failures)))
    more = {"id": fault.id, "order": order, "anchors": known_by} | _owed(fault.owed)
    shown, revision = fault.shown, fault.shown.test.revision
    at = places.places_of(shown, state.record.designs[revision])
    return {
        "fault": fault_rows.fault_row(fault, state) | places.identity(shown, at) | more,
        "revision": revision,
        "places": places.as_stored(at),
        "new": fault.id not in state.record.named,
        "failures": [
            {"test": failure.test.id, "row": fault_rows.failure_row(failure) | {"first": not n}}
            for n, failure in enumerate(fault.failures)
        ],
    }


def _in_force(state: State) -> list[list[str]]:
    """The confirmations that label a run's present readings, or hold a repair that stands."""
    present = {test.id for test in state.record.tests if not test.replaced_by}
    latest = {(c.test, frozenset(c.nodes)): c for c in state.record.standing_confirmations}
    repairs = [repair.said for fault in state.faults for repair in fault.repairs]
    return [[said.id, said.test] for said in [*latest.values(), *repairs] if said.test in present]
