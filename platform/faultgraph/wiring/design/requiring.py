"""What an aircraft requires of every airframe, and a person's word after the store lost writes."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

import pandas as pd

from faultgraph.wiring.record.assessing import assess_outdated
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import events, verdicts
from faultgraph_cypher.wiring.aircraft import (
    aircraft_key,
    find_aircraft,
    lock_aircraft,
    store_required,
)
from faultgraph_rules.wiring.proof.requirements import KINDS_OF_TEST, NONE, SHORTS, Required
from faultgraph_rules.wiring.record.events import Acknowledgement, RequirementChange, signed
from faultgraph_rules.wiring.record.state import assess
from faultgraph_schema.errors import ConflictError, FaultgraphError
from faultgraph_schema.signatures import sign
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.record_tables import VERDICT_CHANGES
from faultgraph_schema.wiring.tables import CONTINUITY
from faultgraph_schema.wording import counted

_WORDS = (*KINDS_OF_TEST, SHORTS, NONE)


def requirements(store: WiringStore, aircraft: str) -> Required:
    """Its `kinds` of test and their `volts`, and whether it asks for a test for `shorts`."""
    return store.find_aircraft(aircraft).required


def required(store: WiringStore, aircraft: str) -> list[str]:
    return list(requirements(store, aircraft).kinds)


def required_volts(store: WiringStore, aircraft: str) -> dict[str, float]:
    return dict(requirements(store, aircraft).volts)


def require(
    store: WiringStore,
    aircraft: str,
    kinds: Sequence[str] = (),
    volts: Mapping[str, float] | None = None,
    *,
    drop: Sequence[str] = (),
    by: str | None = None,
    reason: str | None = None,
    dry_run: bool = False,
) -> pd.DataFrame:
    """Add kinds of test that every airframe needs, and `drop` others. List what changes.

    "none" drops them all, and waives the test for shorts. `volts` gives a kind its least test
    voltage, and 0 takes that away. A released airframe keeps what it was signed to.
    """
    volts, signature = volts or {}, sign(by)
    _refuse_mistakes(kinds, drop, volts)
    before = requirements(store, aircraft)
    after = before.changed(kinds, drop, volts)
    changes = _foreseen(store, aircraft, after) if after != before else table(VERDICT_CHANGES)
    if after != before:
        store.progress(f"This changes {counted(len(changes), 'verdict')}.")
    if dry_run:
        return changes

    def write(tx: Transaction) -> None:
        lock_aircraft(tx, aircraft)
        now = find_aircraft(tx, aircraft).required
        if (wanted := now.changed(kinds, drop, volts)) != now:
            event = RequirementChange(**signed("Q", signature, reason), before=now, after=wanted)
            store_required(tx, aircraft, wanted)
            events.store_entry(tx, aircraft_key(aircraft), event)
            verdicts.mark_outdated(tx, aircraft)

    store.database.write(write)
    assess_outdated(store, aircraft)
    return changes


def _refuse_mistakes(kinds: Sequence[str], drop: Sequence[str], volts: Mapping[str, float]) -> None:
    if unknown := sorted({*kinds, *drop} - {*_WORDS} | volts.keys() - {*KINDS_OF_TEST}):
        raise FaultgraphError(f"'{unknown[0]}' isn't one of: {', '.join(_WORDS)}.")
    if CONTINUITY in volts or not all(0 <= least < 1e6 for least in volts.values()):
        raise FaultgraphError("A test voltage is in volts, for insulation, isolation or hipot.")
    if CONTINUITY in drop:
        raise FaultgraphError("Continuity is always required.")
    if both := {*kinds} & {*drop}:
        raise FaultgraphError(f"'{min(both)}' can't be both added and dropped.")


def _foreseen(store: WiringStore, aircraft: str, required: Required) -> pd.DataFrame:
    """It only reads, so it holds up nobody."""

    def assess_anew(tx: Transaction, airframe: str) -> dict[str, str | None]:
        record = events.read_record(tx, airframe)
        run = next((test.name for test in record.standing_tests), None)
        verdict = assess(replace(record, required=required)).verdict
        return {"serial": record.serial, "run": run, "after": str(verdict)}

    now, rows = store.database.read(lambda tx: verdicts.unreleased(tx, aircraft)), []
    for done, (airframe, verdict) in enumerate(now.items(), 1):
        row = store.database.read(partial(assess_anew, airframe=airframe))
        if row["after"] != verdict:
            rows.append(row | {"before": verdict})
        store.progress("Looking at airframes", done / len(now))
    return table(VERDICT_CHANGES, rows).sort_values(["serial", "run"], ignore_index=True)


def lost_writes(store: WiringStore) -> list[str]:
    """The aircraft of which nothing is clear until someone acknowledges a loss of writes."""
    return sorted(store.database.read(events.aircraft_with_lost_writes))


def acknowledge_loss(
    store: WiringStore, *, by: str | None = None, reason: str | None = None
) -> list[str]:
    """Say that what the store lost has been entered again. Return the aircraft that waited."""
    signature = sign(by)

    def write(tx: Transaction) -> list[str]:
        waiting = sorted(events.aircraft_with_lost_writes(tx))
        for aircraft in waiting:
            lock_aircraft(tx, aircraft)
            word = Acknowledgement(**signed("A", signature, reason))
            events.store_entry(tx, aircraft_key(aircraft), word)
            verdicts.mark_outdated(tx, aircraft)
        return waiting

    if not (waiting := store.database.write(write)):
        raise ConflictError("No loss of writes is waiting to be acknowledged.")
    for aircraft in waiting:
        assess_outdated(store, aircraft)
    return waiting
