"""Moving, renaming, dating and removing what is stored. The airframe's record notes each."""

import datetime
from functools import partial

from faultgraph.wiring.catalogue import stored_runs
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import corrections, records, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import FaultgraphError
from faultgraph_schema.signatures import sign


def move_run(
    store: WiringStore, run: Run, serial: str, *, by: str | None = None, reason: str | None = None
) -> Run:
    """File a run under another serial, with its diagnoses, confirmations and retests."""
    serial, signature = _given(serial, "serial"), sign(by)
    return store.database.write(lambda tx: corrections.move_run(tx, run, serial, reason, signature))


def rename_run(store: WiringStore, run: Run, name: str, *, by: str | None = None) -> Run:
    name, signature = _given(name, "name"), sign(by)
    return store.database.write(lambda tx: corrections.rename_run(tx, run, name, signature))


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
    signature = sign(by)
    return store.database.write(
        lambda tx: corrections.retime_run(tx, run, date, time, reason, signature)
    )


def remove_run(
    store: WiringStore, run: Run, *, by: str | None = None, reason: str | None = None
) -> None:
    """Remove a run with its diagnoses and confirmed causes. `withdraw` keeps it in the history."""
    signature = sign(by)
    store.database.write(lambda tx: corrections.remove_run(tx, run, reason, signature))


def remove_aircraft(store: WiringStore, aircraft: str) -> None:
    """Remove an aircraft and all its runs. Each airframe goes whole, one after another."""

    def remove_airframe(tx: Transaction, airframe: str) -> None:
        aircraft_store.lock_aircraft(tx, aircraft)
        for run in runs.airframe_runs(tx, airframe):
            corrections.delete_run(tx, run)
        records.update_airframe(tx, airframe)

    def remove(tx: Transaction) -> None:
        aircraft_store.lock_aircraft(tx, aircraft)
        for added_meanwhile in runs.list_runs(tx, aircraft):
            corrections.delete_run(tx, added_meanwhile)
        aircraft_store.delete_aircraft(tx, aircraft)

    airframes = dict.fromkeys(run.airframe for run in stored_runs(store, aircraft))
    for done, airframe in enumerate(airframes, 1):
        store.database.write(partial(remove_airframe, airframe=airframe))
        store.progress("Removing runs", done / len(airframes))
    store.database.write(remove)


def _given(text: str, what: str) -> str:
    if not text.strip():
        raise FaultgraphError(f"The new {what} can't be empty.")
    return text.strip()
