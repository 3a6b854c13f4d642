"""Each airframe's verdict and the state of its faults, stored in the transaction that changes them.

Every command, page, report and query reads what is stored here, so they can't disagree.
"""

import json
from collections.abc import Collection, Iterable

import pandas as pd

from faultgraph_cypher.database import Transaction
from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.wiring.aircraft import aircraft_key
from faultgraph_cypher.wiring.events import read_record
from faultgraph_rules.wiring.record import wording
from faultgraph_rules.wiring.record.events import LoggedTest
from faultgraph_rules.wiring.record.faults import anchors
from faultgraph_rules.wiring.record.sightings import explanations, is_real
from faultgraph_rules.wiring.record.state import Fault, State, assess
from faultgraph_rules.wiring.record.wording import Row
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.tables import checked, table
from faultgraph_schema.wiring import record_tables as tables
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.record_tables import Verdict

_CYPHER = statements_beside(__file__)


def update_records(tx: Transaction, run_keys: Iterable[str]) -> None:
    """Bring the records of these runs' airframes up to date.

    Call it last in any transaction that changes which diagnosis a run shows, with the aircraft
    locked.
    """
    for airframe in tx.value(_CYPHER["outdated"], runs=list(run_keys)):
        update_airframe(tx, airframe)


def update_aircraft(tx: Transaction, aircraft: str) -> None:
    for airframe in airframe_keys(tx, aircraft):
        update_airframe(tx, airframe)


def airframe_keys(tx: Transaction, aircraft: str) -> list[str]:
    return tx.value(_CYPHER["of_aircraft"], aircraft=aircraft_key(aircraft))


def read_state(tx: Transaction, airframe: str) -> State:
    """Worked out afresh, down to each reading."""
    record = read_record(tx, airframe)
    if not record.tests:
        raise NotFoundError("That airframe's runs have been removed.")
    return assess(record)


def update_airframe(tx: Transaction, airframe: str) -> None:
    """Call it last in any transaction that changes its events, with the aircraft locked."""
    record = read_record(tx, airframe)
    if not record.tests:
        tx.run(_CYPHER["store_airframe"], airframe=airframe, row={}, faults=[])
        tx.run(_CYPHER["drop_unused"], airframe=airframe)
        return
    state = assess(record)
    tests = sorted((t for t in record.tests if not t.replaced_by), key=lambda test: test.order)
    row = wording.airframe_row(state) | _owed(state.undecided)
    row |= {
        "runs": [test.name for test in tests],
        "coverage": json.dumps(wording.coverage_rows(state)),
        "overrides": json.dumps(wording.override_rows(state)),
    }
    ids = [fault.id for fault in state.faults]
    tx.run(_CYPHER["store_airframe"], airframe=airframe, row=row, faults=ids)
    faults = [_fault_row(fault, order, state) for order, fault in enumerate(state.faults)]
    tx.write_rows(_CYPHER["store_faults"], pd.DataFrame(faults), airframe=airframe)

    counts = wording.run_counts(state)
    runs = [
        counts[test.id]
        | {
            "id": test.id,
            "withdrawn": test.id in record.withdrawn,
            "once_real": _once_real(test),
            "overruled": json.dumps(wording.overruled(state, test)),
        }
        for test in tests
    ]
    tx.run(_CYPHER["store_runs"], airframe=airframe, rows=runs)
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
    known_by = json.dumps(anchors(list(fault.sightings)))
    more = {"id": fault.id, "order": order, "anchors": known_by} | _owed(fault.owed)
    sightings = [
        {"test": sighting.test.id, "row": wording.sighting_row(sighting)}
        for sighting in fault.sightings
    ]
    return {
        "fault": wording.fault_row(fault, state) | more,
        "new": fault.id not in state.record.named,
        "sightings": sightings,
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


def list_airframes(tx: Transaction, aircraft: str | None = None) -> pd.DataFrame:
    """Newest first."""
    return checked(tables.AIRFRAMES, tx.frame(_CYPHER["airframes"], aircraft=aircraft))


def read_run_names(tx: Transaction, airframe: str) -> list[str]:
    """In the order in which they happened."""
    return (tx.value(_CYPHER["airframe"], airframe=airframe) or {}).get("runs", [])


def read_verdict(tx: Transaction, airframe: str) -> Verdict:
    stored = tx.value(_CYPHER["airframe"], airframe=airframe)
    if stored is None:
        raise NotFoundError("That airframe's runs have been removed.")
    serial = stored.get("serial")
    plain = "aircraft", "verdict", "summary", "revision", "runs", "inconclusive", "caveats"
    return Verdict(
        **{name: stored[name] for name in plain},
        serial=serial,
        retest_pins=stored["retest_pins"],
        name=f"serial {serial}" if serial else stored["runs"][0],
        faults=read_faults(tx, airframe, cleared=False),
        coverage=table(tables.COVERAGE, json.loads(stored["coverage"])),
        overrides=table(tables.OVERRIDES, json.loads(stored["overrides"])),
    )


def read_faults(tx: Transaction, airframe: str, *, cleared: bool = True) -> pd.DataFrame:
    return table(tables.FAULTS, tx.value(_CYPHER["faults"], airframe=airframe, cleared=cleared))


def read_recurring(tx: Transaction, aircraft: str | None) -> pd.DataFrame:
    return checked(tables.RECURRING, tx.frame(_CYPHER["recurring"], aircraft=aircraft))


def read_sightings(tx: Transaction, run_key: str) -> pd.DataFrame:
    return table(tables.SIGHTINGS, tx.value(_CYPHER["sightings"], run=run_key))


def read_overruled(tx: Transaction, run_key: str) -> dict[str, str]:
    """The cause of each failed node of which a person has said another thing than the model."""
    return json.loads(tx.value(_CYPHER["overruled"], run=run_key) or "{}")


def read_owed(tx: Transaction, airframe: str) -> pd.DataFrame:
    return checked(tables.OWED, tx.table(_CYPHER["owed"], tables.OWED, airframe=airframe))


def find_fault(
    tx: Transaction, aircraft: str, fault: str, serial: str | None
) -> list[tuple[str | None, str]]:
    """The serial and run of each fault with that id."""
    found = tx.value(
        _CYPHER["find_fault"], aircraft=aircraft_key(aircraft), fault=fault, serial=serial
    )
    return [(its_serial, run) for its_serial, run in found]
