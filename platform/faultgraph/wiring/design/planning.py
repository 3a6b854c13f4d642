"""The program that proves an airframe."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import pandas as pd

from faultgraph.wiring.record.assessing import read_state
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.aircraft import built_to, find_aircraft
from faultgraph_cypher.wiring.events import read_designs
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_rules.wiring.design.netlist import Netlist
from faultgraph_rules.wiring.proof import programs
from faultgraph_rules.wiring.proof.proof import Owed, all_owed, prove
from faultgraph_rules.wiring.proof.requirements import (
    BREAKER,
    INSPECTION,
    Demands,
    Required,
)
from faultgraph_rules.wiring.record.clearance import worst
from faultgraph_rules.wiring.record.state import State
from faultgraph_rules.wiring.rows import reading_of
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.findings import Reading
from faultgraph_schema.wiring.listings import PROGRAM_OPTIONS, RETEST_ROWS
from faultgraph_schema.wiring.record_tables import Needs
from faultgraph_schema.wiring.tables import ALL, DIODE, GROUND, ISOLATION
from faultgraph_schema.wording import counted, some

_MOST_NAMED = 20


def plan(
    store: WiringStore, aircraft: str, serial: str | None = None, revision: int | None = None
) -> pd.DataFrame:
    """A smallest program that proves an airframe, or what that serial still owes."""

    def read(tx: Transaction) -> pd.DataFrame:
        if state := state_of(tx, aircraft, serial, revision):
            return _owed(state)
        design, needs = asked_of(tx, aircraft, serial, revision)
        return _as_rows(programs.smallest_program(design, Demands.of(needs), needs), serial, {})

    return store.database.read(read)


def plan_notes(
    store: WiringStore, aircraft: str, serial: str | None = None, revision: int | None = None
) -> list[str]:
    """What that plan's readings can't give, in a sentence each."""

    def read(tx: Transaction) -> list[str]:
        if state := state_of(tx, aircraft, serial, revision):
            return [*_owed_by_people(state), *_beside_readings(state.owed), *_together(state)]
        design, needs = asked_of(tx, aircraft, serial, revision)
        return list(_beside_readings(all_owed(prove(design, Demands.of(needs), []))))

    return store.database.read(read)


def state_of(
    tx: Transaction, aircraft: str, serial: str | None, revision: int | None
) -> State | None:
    """None where it has no record yet, and owes it all."""
    try:
        return read_state(tx, runs.airframe_key(aircraft, serial), revision) if serial else None
    except NotFoundError:
        return None


def _owed_by_people(state: State) -> Iterator[str]:
    needs = Counter(worst(fault.owed).needs for fault in state.faults if fault.owed)
    if needs[Needs.REPAIR]:
        yield f"Before it is run, record the repair of {counted(needs[Needs.REPAIR], 'fault')}."
    if needs[Needs.CAUSE]:
        yield f"A person's word is owed for {counted(needs[Needs.CAUSE], 'set-up fault')}."
    if needs[Needs.TIME]:
        yield f"The times of the events are owed for {counted(needs[Needs.TIME], 'fault')}."
    if unread := [log.file for log in state.record.unread]:
        yield f"Store or withdraw {some(unread)}, which couldn't be read."
    if deferred := [wire for deferral in state.open_deferrals for wire in deferral.items]:
        yield f"Before it is run, fit the deferred {some(deferred)}."


def _beside_readings(owed: Sequence[Owed]) -> Iterator[str]:
    if items := dict.fromkeys(one.item for one in owed if one.requirement == INSPECTION):
        yield f"No reading can show {some(items, _MOST_NAMED)}. An inspection is owed."
    if items := dict.fromkeys(one.item for one in owed if one.requirement == BREAKER):
        yield f"Pull {some(items, _MOST_NAMED)} for the rows that name them, or inspect them."


def _together(state: State) -> Iterator[str]:
    """Across zones, a reading against all counts only against the plugs that are on."""
    design, hook_ups = state.design, [r for r in state.retests.values() if r.test.hook_up]
    if (state.record.required.across_zones or hook_ups) and (
        apart := [one for one in state.owed if one.requirement == ISOLATION]
    ):
        zones = state.demands.zones or [design.wired]
        read = design.marked([pin for one in apart for pin in (one.node, one.neighbour) if pin])
        needed = {
            tuple(sorted(set(design.topology.nodes["plug"][zone & design.wired].dropna())))
            for zone in zones
            if (zone & read).any()
        }
        for plugs in sorted(p for p in needed if not any({*p} < {*other} for other in needed)):
            yield f"For the rows against ALL, have these on together: {some(plugs, _MOST_NAMED)}."


def retest_rows(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """What its airframe owes once its faults are repaired, as a program for the tester."""
    return _owed(store.database.read(lambda tx: read_state(tx, run.airframe)))


def asked_of(
    tx: Transaction, aircraft: str, serial: str | None, revision: int | None
) -> tuple[Netlist, Required]:
    """That serial's design, and what its aircraft requires."""
    found = find_aircraft(tx, aircraft)
    number = found.revision(revision or (built_to(tx, aircraft, serial) if serial else None)).number
    return read_designs(tx, found, [number], serial)[number], found.required


def _owed(state: State) -> pd.DataFrame:
    faults = {reading: fault.id for fault in state.faults for reading in fault.owed}
    return _as_rows(state.program(), state.record.serial, faults)


def _as_rows(
    program: pd.DataFrame, serial: str | None, faults: Mapping[Reading, str]
) -> pd.DataFrame:
    readings = map(reading_of, *(program[name].tolist() for name in ("node", "other", "kind")))
    diode = program["kind"] == DIODE
    rows = program.assign(
        to=program["other"].fillna(program["against"].map({ALL: "ALL", GROUND: "GND"})),
        min_volts=program["min_value"].where(diode),
        max_volts=program["max_value"].where(diode),
        serial=serial,
        fault=[faults.get(reading) for reading in readings],
    ).rename(columns={"node": "from", "kind": "test"})
    used = {name: dtype for name, dtype in PROGRAM_OPTIONS.items() if rows[name].notna().any()}
    return table(RETEST_ROWS | used, rows)
