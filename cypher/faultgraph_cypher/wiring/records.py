"""Storing each airframe's verdict and faults, in the transaction that changes them.

Every command, page, report and query reads what is stored here, so they can't disagree.
"""

import json
from collections.abc import Collection, Iterable

import pandas as pd

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.aircraft import aircraft_key, build_to, find_revision
from faultgraph_cypher.wiring.events import read_record
from faultgraph_rules.wiring.record.events import DEFERRED, LoggedTest
from faultgraph_rules.wiring.record.failures import explanations, is_real
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.faults import anchors
from faultgraph_rules.wiring.record.state import State, assess
from faultgraph_rules.wiring.wording import faults as wording
from faultgraph_rules.wiring.wording.airframes import airframe_row, airframe_tables
from faultgraph_rules.wiring.wording.faults import Row
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.classes import UNDIAGNOSED
from faultgraph_schema.wiring.findings import Reading

_CYPHER = statements_beside(__file__)


def update_records(tx: Transaction, run_keys: Iterable[str]) -> None:
    """Bring the records of these runs' airframes up to date.

    Call it last in any transaction that changes which diagnosis a run shows, with the aircraft
    locked.
    """
    for airframe in tx.value(_CYPHER["outdated"], runs=list(run_keys)):
        update_airframe(tx, airframe)


def airframe_keys(tx: Transaction, aircraft: str) -> list[str]:
    return tx.value(_CYPHER["of_aircraft"], aircraft=aircraft_key(aircraft))


def read_state(tx: Transaction, airframe: str, revision: int | None = None) -> State:
    """Worked out afresh, down to each reading; against that revision, if one is given."""
    record = read_record(tx, airframe, revision)
    if not (record.tests or record.unread_logs):
        raise NotFoundError("That airframe's runs have been removed.")
    return assess(record, revision)


def update_airframe(tx: Transaction, airframe: str) -> None:
    """Call it last in any transaction that changes its events, with the aircraft locked."""
    record = read_record(tx, airframe)
    if not (record.tests or record.unread):
        tx.run(_CYPHER["store_airframe"], airframe=airframe, row={}, faults=[])
        tx.run(_CYPHER["drop_unused"], airframe=airframe)
        return
    state = assess(record)
    record = state.record
    tests = sorted((t for t in record.tests if not t.replaced_by), key=lambda test: test.order)
    row = airframe_row(state) | _owed(state.undecided)
    row |= {name: json.dumps(rows) for name, rows in airframe_tables(state).items()}
    row["runs"] = [test.name for test in tests]
    if record.serial:
        # The index on `name` then finds the serials that are typed alike.
        row["name"] = runs.airframe_key(record.aircraft, runs.plain_serial(record.serial))
    if record.serial and tests:
        build_to(tx, find_revision(tx, record.aircraft, state.revision), record.serial)
    ids = [fault.id for fault in state.faults]
    tx.run(_CYPHER["store_airframe"], airframe=airframe, row=row, faults=ids)
    faults = [_fault_row(fault, order, state) for order, fault in enumerate(state.faults)]
    tx.write_rows(_CYPHER["store_faults"], pd.DataFrame(faults), airframe=airframe)
    tx.run(_CYPHER["number_faults"], airframe=airframe, undiagnosed=UNDIAGNOSED)

    counts = wording.run_counts(state)
    run_rows = [
        counts[test.id]
        | {
            "id": test.id,
            "withdrawn": test.id in record.withdrawn,
            "once_real": _once_real(test),
            "overruled": json.dumps(wording.overruled(state, test)),
            "deferred": json.dumps(sorted(r for r in test.results if test.results[r] == DEFERRED)),
        }
        for test in tests
    ]
    tx.run(_CYPHER["store_runs"], airframe=airframe, rows=run_rows)
    if record.confirmations:
        tx.run(
            _CYPHER["store_confirmations"],
            airframe=airframe,
            in_force=_in_force(state),
            withdrawn=list(record.withdrawn),
        )


def _owed(readings: Collection[Reading]) -> Row:
    ordered = sorted(readings)
    names = "owed_nodes", "owed_others", "owed_tests"
    return {name: [reading[part] for reading in ordered] for part, name in enumerate(names)}


def _fault_row(fault: Fault, order: int, state: State) -> Row:
    known_by = json.dumps(anchors(list(fault.failures)))
    more = {"id": fault.id, "order": order, "anchors": known_by} | _owed(fault.owed)
    return {
        "fault": wording.fault_row(fault, state) | more,
        "new": fault.id not in state.record.named,
        "failures": [{"test": s.test.id, "row": wording.failure_row(s)} for s in fault.failures],
    }


def _once_real(test: LoggedTest) -> str:
    real = {r for r, found in explanations(test).items() if found and is_real(found.diagnosis)}
    return json.dumps(sorted(test.once_real | real))


def _in_force(state: State) -> list[list[str]]:
    """The confirmations that label a run's present readings, or hold a repair that stands."""
    present = {test.id for test in state.record.tests if not test.replaced_by}
    latest = {(c.test, frozenset(c.nodes)): c for c in state.record.standing_confirmations}
    repairs = [repair.said for fault in state.faults for repair in fault.repairs]
    return [[said.id, said.test] for said in [*latest.values(), *repairs] if said.test in present]
