"""Keeping each airframe's stored verdict true, in the transaction that changes its record.

Every command, page, report and query reads what is stored, so they can't disagree.
"""

import json
from collections.abc import Collection, Iterable
from functools import partial

import pandas as pd

from faultgraph.wiring.intake.older_runs import complete_runs
from faultgraph.wiring.record import fault_rows
from faultgraph.wiring.record.verdict_rows import airframe_row, airframe_tables
from faultgraph_cypher.formats import Write
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses, readings, runs, verdicts
from faultgraph_cypher.wiring.aircraft import lock_aircraft, read_topology
from faultgraph_cypher.wiring.events import read_record
from faultgraph_cypher.wiring.runs import Run
from faultgraph_cypher.wiring.verdicts import Assessment, Row
from faultgraph_rules.wiring.record.events import DEFERRED
from faultgraph_rules.wiring.record.failures import ever_called_real
from faultgraph_rules.wiring.record.fault_states import Fault
from faultgraph_rules.wiring.record.faults import anchors
from faultgraph_rules.wiring.record.state import State, assess
from faultgraph_rules.wiring.record.validity import passes_lost
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.findings import Reading


def read_state(tx: Transaction, airframe: str, revision: int | None = None) -> State:
    """Worked out afresh, down to each reading; against that revision, if one is given."""
    record = read_record(tx, airframe, revision)
    if not (record.tests or record.unread_logs):
        raise NotFoundError("That airframe's runs have been removed.")
    return assess(record, revision)


def update_airframe(tx: Transaction, airframe: str) -> None:
    """Call it last in any transaction that changes its events, with the aircraft locked."""
    record = read_record(tx, airframe)
    if record.tests or record.unread:
        verdicts.store_assessment(tx, airframe, _assessment(assess(record)))
    else:
        verdicts.drop_assessment(tx, airframe)


def update_records(tx: Transaction, run_keys: Iterable[str]) -> None:
    """The same, for a transaction that changes which diagnosis these runs show."""
    for airframe in verdicts.with_new_diagnoses(tx, run_keys):
        update_airframe(tx, airframe)


def catch_up(write: Write) -> None:
    """Assess each airframe that a migration has marked, in a transaction of its own."""

    def assess_again(tx: Transaction, aircraft: str, airframe: str) -> None:
        lock_aircraft(tx, aircraft)
        for run in runs.take_runs_to_judge_again(tx, airframe):
            _judge_again(tx, run)
        complete_runs(tx, airframe)
        update_airframe(tx, airframe)

    for aircraft, airframe in write(verdicts.outdated_airframes):
        write(partial(assess_again, aircraft=aircraft, airframe=airframe))


def _judge_again(tx: Transaction, run: Run) -> None:
    before = readings.read_judged(tx, run.key, None)
    if len(lost := passes_lost(before, read_topology(tx, run.revision_key))):
        now = pd.concat([before.drop(index=lost.index), lost])
        readings.write_readings(tx, run.key, run.revision_key, run.readings or "", now)
        diagnoses.take_back_passes(tx, run.key, [*lost["node"], *lost["other"].dropna()])


def _assessment(state: State) -> Assessment:
    record = state.record
    tests = sorted((t for t in record.tests if not t.replaced_by), key=lambda test: test.order)
    airframe = airframe_row(state) | _owed(state.undecided)
    airframe |= {name: json.dumps(rows) for name, rows in airframe_tables(state).items()}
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
            "once_real": json.dumps(sorted(ever_called_real(test))),
            "overruled": json.dumps(fault_rows.overruled(state, test)),
            "deferred": json.dumps(sorted(r for r in test.results if test.results[r] == DEFERRED)),
        }
        for test in tests
    ]
    return Assessment(
        airframe,
        [_fault(fault, order, state) for order, fault in enumerate(state.faults)],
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
    return {
        "fault": fault_rows.fault_row(fault, state) | more,
        "new": fault.id not in state.record.named,
        "failures": [
            {"test": failure.test.id, "row": fault_rows.failure_row(failure)}
            for failure in fault.failures
        ],
    }


def _in_force(state: State) -> list[list[str]]:
    """The confirmations that label a run's present readings, or hold a repair that stands."""
    present = {test.id for test in state.record.tests if not test.replaced_by}
    latest = {(c.test, frozenset(c.nodes)): c for c in state.record.standing_confirmations}
    repairs = [repair.said for fault in state.faults for repair in fault.repairs]
    return [[said.id, said.test] for said in [*latest.values(), *repairs] if said.test in present]
