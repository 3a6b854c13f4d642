"""What an aircraft requires, the program that proves it, and what another program leaves out."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import pandas as pd

from faultgraph.wiring.design.loading import filled, read_options
from faultgraph.wiring.record.assessing import read_state, update_airframe
from faultgraph.wiring.record.verdict_rows import owed_row
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs, verdicts
from faultgraph_cypher.wiring.aircraft import built_to, find_aircraft, lock_aircraft, store_required
from faultgraph_cypher.wiring.events import read_designs
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_ingestion.wiring.logs.runs import read_program
from faultgraph_ingestion.wiring.options import ReadOptions
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof import programs
from faultgraph_rules.wiring.proof.requirements import KINDS_OF_TEST, Required
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.rows import reading_of
from faultgraph_schema.errors import FaultgraphError, NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.listings import PROGRAM_VOLTS, RETEST_ROWS
from faultgraph_schema.wiring.record_tables import UNPROVED
from faultgraph_schema.wiring.tables import ALL, CONTINUITY, DIODE, GROUND


def required(store: WiringStore, aircraft: str) -> list[str]:
    return list(store.find_aircraft(aircraft).required.kinds)


def required_volts(store: WiringStore, aircraft: str) -> dict[str, float]:
    return dict(store.find_aircraft(aircraft).required.volts)


def require(
    store: WiringStore,
    aircraft: str,
    kinds: Sequence[str],
    volts: Mapping[str, float] | None = None,
) -> None:
    """Set the kinds of test that every airframe needs, beside those that it has had.

    `volts` gives a kind its least test voltage, which stays until it is given as 0.
    """
    if unknown := sorted({*kinds, *(volts or {})} - set(KINDS_OF_TEST)):
        raise FaultgraphError(f"'{unknown[0]}' isn't one of: {', '.join(KINDS_OF_TEST)}.")
    if CONTINUITY in (volts or {}) or not all(0 <= v < 1e6 for v in (volts or {}).values()):
        raise FaultgraphError("A test voltage is in volts, for insulation, isolation or hipot.")

    def write(tx: Transaction) -> None:
        lock_aircraft(tx, aircraft)
        given = {**find_aircraft(tx, aircraft).required.volts, **(volts or {})}
        least = {kind: float(value) for kind, value in given.items() if value}
        store_required(tx, aircraft, Required(tuple(sorted(set(kinds))), least))
        for airframe in verdicts.airframe_keys(tx, aircraft):
            update_airframe(tx, airframe)

    store.database.write(write)


def plan(
    store: WiringStore, aircraft: str, serial: str | None = None, revision: int | None = None
) -> pd.DataFrame:
    """A smallest program that proves an airframe, or what that serial still owes."""

    def read(tx: Transaction) -> pd.DataFrame:
        try:
            airframe = runs.airframe_key(aircraft, serial) if serial else ""
            return _owed(read_state(tx, airframe, revision))
        except NotFoundError:  # it has no record yet, and owes it all
            design, needs = _asked_of(tx, aircraft, serial, revision)
            return _as_rows(programs.smallest_program(design, needs.kinds, needs), serial, {})

    return store.database.read(read)


def retest_rows(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """What its airframe owes once its faults are repaired, as a program for the tester."""
    return _owed(store.database.read(lambda tx: read_state(tx, run.airframe)))


def _asked_of(
    tx: Transaction, aircraft: str, serial: str | None, revision: int | None
) -> tuple[Netlist, Required]:
    found = find_aircraft(tx, aircraft)
    number = found.revision(revision or (built_to(tx, aircraft, serial) if serial else None)).number
    return read_designs(tx, found, [number], serial)[number], found.required


def _owed(state: State) -> pd.DataFrame:
    faults = {reading: fault.id for fault in state.faults for reading in fault.owed}
    return _as_rows(state.program(), state.record.serial, faults)


def _as_rows(
    program: pd.DataFrame, serial: str | None, faults: Mapping[Reading, str]
) -> pd.DataFrame:
    readings = map(reading_of, program["node"], program["other"], program["kind"])
    diode = program["kind"] == DIODE
    rows = program.assign(
        to=program["other"].fillna(program["against"].map({ALL: "ALL", GROUND: "GND"})),
        min_volts=program["min_value"].where(diode),
        max_volts=program["max_value"].where(diode),
        serial=serial,
        fault=[faults.get(reading) for reading in readings],
    ).rename(columns={"node": "from", "kind": "test"})
    used = {name: dtype for name, dtype in PROGRAM_VOLTS.items() if rows[name].notna().any()}
    return table(RETEST_ROWS | used, rows)


def audit(
    store: WiringStore,
    aircraft: str,
    program: str | Path,
    serial: str | None = None,
    revision: int | None = None,
    *,
    columns: Mapping[str, str] | None = None,
    units: Mapping[str, str] | None = None,
) -> pd.DataFrame:
    """What a tester's program, or a log, can't show of a whole airframe.

    Rows whose `requirement` is "inspection" are what no program can.
    """
    design, needs = store.database.read(lambda tx: _asked_of(tx, aircraft, serial, revision))
    reading = read_options(store.find_aircraft(aircraft), ReadOptions(columns or {}, filled(units)))
    rows = read_program(Path(program), design.topology, reading)
    return table(UNPROVED, list(map(owed_row, programs.audit(design, needs, rows))))
