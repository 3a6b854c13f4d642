"""Moving, renaming, dating and removing what is stored. The airframe's record notes each."""

import datetime
from functools import partial
from typing import Any

from faultgraph.wiring.catalogue import stored_runs
from faultgraph.wiring.record.assessing import read_state, update_airframe
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.time_zone import kept_zone
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import events, receipts, runs, storing
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.record import decisions
from faultgraph_rules.wiring.record.events import Change, ChangeKind, signed
from faultgraph_schema.errors import ConflictError, FaultgraphError, Remedy
from faultgraph_schema.signatures import Signature, sign
from faultgraph_schema.times import stated, time_text
from faultgraph_schema.wording import counted


def move_run(
    store: WiringStore, run: Run, serial: str, *, by: str | None = None, reason: str | None = None
) -> Run:
    """File a run under another serial, with all that hangs on it. A first run takes its retests.

    Moving a run to its own serial says that it does belong there.
    """
    serial, signature = _given(serial, "serial"), sign(by)

    def write(tx: Transaction) -> Run:
        now = runs.lock_run(tx, run)
        state = read_state(tx, now.airframe)
        moving = [now, *runs.retests(tx, now)]
        for one in moving:
            storing.set_properties(tx, one, {"serial_in_doubt": None})
        if serial == now.serial:
            if any(test.serial_in_doubt and test.id == now.id for test in state.record.tests):
                _note(
                    tx,
                    now,
                    now.key,
                    ChangeKind.MOVE,
                    "is of this serial",
                    reason,
                    signature,
                    overrides=True,
                )
            return now
        aircraft = aircraft_store.find_aircraft(tx, now.aircraft)
        there = events.read_designs(tx, aircraft, [now.revision], serial)[now.revision]
        if there.differs_from(state.record.designs[now.revision]).any():
            raise ConflictError(
                f"Serial {serial} has other wires than those that {now} was read against. Remove "
                "the run, and add its log again under that serial."
            )
        leaving = decisions.leaving(state, {one.id for one in moving})
        if now.retest_of:
            storing.unlink(tx, now)
        moved, *_ = [storing.refile(tx, one, serial, one.name) for one in moving]
        storing.carry_faults(tx, leaving.faults, now.airframe, moved.airframe)
        for one in runs.airframe_runs(tx, now.airframe):
            if one.id in leaving.may_be_its_retests:
                storing.set_properties(tx, one, {"serial_in_doubt": True})

        what = f"was moved to serial {serial}{_with_faults(leaving.open_real)}"
        more = {"overrides": leaving.open_real > 0, "faults": leaving.faults}
        _note(tx, now, now.airframe, ChangeKind.MOVE, what, reason, signature, **more)
        source = f"serial {now.serial}" if now.serial else "no serial"
        _note(
            tx,
            moved,
            moved.key,
            ChangeKind.MOVE,
            f"was moved here from {source}",
            reason,
            signature,
        )
        return moved

    return store.database.write(write)


def rename_run(store: WiringStore, run: Run, name: str, *, by: str | None = None) -> Run:
    name, signature = _given(name, "name"), sign(by)

    def write(tx: Transaction) -> Run:
        now = runs.lock_run(tx, run)
        if name == now.name:
            return now
        renamed = storing.refile(tx, now, now.serial, name)
        _note(tx, now, renamed.key, ChangeKind.RENAME, f"was renamed {name}", None, signature)
        return renamed

    return store.database.write(write)


def retime_run(
    store: WiringStore,
    run: Run,
    date: datetime.date,
    time: datetime.time | None = None,
    *,
    by: str | None = None,
    reason: str | None = None,
) -> Run:
    """Say when it was really tested."""
    signature, when = sign(by), time_text(date, time)

    def write(tx: Transaction) -> Run:
        now, zone = runs.lock_run(tx, run), kept_zone(tx)
        test = next(t for t in events.read_record(tx, now.airframe).tests if t.id == now.id)
        span = stated(date, time, zone)
        if span.earliest > test.received:
            raise ConflictError(
                f"{now} came in at {test.received:%Y-%m-%d %H:%M}, so it wasn't tested at {when}."
            )
        storing.set_properties(tx, now, storing.dating(date, time, zone))
        overrules = decisions.overrules_time(test, span)
        what = f"was tested at {when}" + (f", not {test.when}" if overrules else "")
        _note(tx, now, now.key, ChangeKind.NEW_TIME, what, reason, signature, overrides=overrules)
        return runs.get_runs(tx, [now.key])[0]

    return store.database.write(write)


def remove_run(
    store: WiringStore, run: Run, *, by: str | None = None, reason: str | None = None
) -> None:
    """Remove a run with its diagnoses and confirmed causes. `withdraw` keeps it in the history."""
    signature, reason = sign(by), (reason or "").strip() or None

    def write(tx: Transaction) -> None:
        now = runs.lock_run(tx, run)
        if later := runs.retests(tx, now):
            raise ConflictError(f"Remove the retests of {now} first: {later[0]}.")
        leaving = decisions.leaving(read_state(tx, now.airframe), {now.id})
        if leaving.open_real and not reason:
            raise FaultgraphError(
                f"{now} would take {counted(leaving.open_real, 'open real fault')} with it",
                Remedy("Say why; the verdict will list it under your name", "reason"),
            )
        storing.delete_run(tx, now)
        what = f"was removed{_with_faults(leaving.open_real)}"
        _note(
            tx,
            now,
            now.airframe,
            ChangeKind.REMOVAL,
            what,
            reason,
            signature,
            overrides=leaving.takes_doubts,
        )

    store.database.write(write)


def remove_aircraft(store: WiringStore, aircraft: str) -> None:
    """Remove an aircraft and all its runs. Each airframe goes whole, one after another."""

    def remove_airframe(tx: Transaction, airframe: str) -> None:
        aircraft_store.lock_aircraft(tx, aircraft)
        for run in runs.airframe_runs(tx, airframe):
            storing.delete_run(tx, run)
        update_airframe(tx, airframe)

    def remove(tx: Transaction) -> None:
        aircraft_store.lock_aircraft(tx, aircraft)
        for added_meanwhile in runs.list_runs(tx, aircraft):
            storing.delete_run(tx, added_meanwhile)
        storing.delete_airframes_entries(tx, aircraft)
        receipts.delete_receipts(tx, aircraft)
        aircraft_store.delete_aircraft(tx, aircraft)

    airframes = dict.fromkeys(run.airframe for run in stored_runs(store, aircraft))
    for done, airframe in enumerate(airframes, 1):
        store.database.write(partial(remove_airframe, airframe=airframe))
        store.progress("Removing runs", done / len(airframes))
    store.database.write(remove)


def _note(
    tx: Transaction,
    run: Run,
    holder: str,
    kind: ChangeKind,
    what: str,
    reason: str | None,
    signature: Signature,
    **more: Any,
) -> None:
    """On the run or, where that has left, on its airframe."""
    change = Change(**signed("M", signature, reason), kind=kind, run=run.name, what=what, **more)
    events.store_entry(tx, holder, change)
    update_airframe(tx, run.airframe)


def _with_faults(open_real: int) -> str:
    return f", with {counted(open_real, 'open real fault')}" if open_real else ""


def _given(text: str, what: str) -> str:
    if not text.strip():
        raise FaultgraphError(f"The new {what} can't be empty.")
    runs.refuse_too_long(text)
    return text.strip()
