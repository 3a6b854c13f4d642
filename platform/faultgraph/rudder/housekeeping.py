"""Renaming, moving and removing runs, and removing rigs."""

import datetime

from faultgraph.rudder.catalogue import in_batches
from faultgraph.rudder.units import record_units, units_of
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.rudder import rigs, runs
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.errors import ConflictError, FaultgraphError, Remedy
from faultgraph_schema.rudder.recording import date_of
from faultgraph_schema.rudder.rig import check_name


def rename_run(store: Store, rig: str, run: str, name: str) -> None:
    """Its diagnoses and confirmations stay with it."""
    check_name(name, "A run's name")

    def rename(tx: Transaction) -> None:
        found = rigs.lock_rig(tx, rig)
        stored = runs.require_run(tx, found, run)
        if name != run and runs.find_runs(tx, found, [name]):
            raise ConflictError(f"The rig '{rig}' already has a run '{name}'.")
        runs.rename_run(tx, found, stored, name)

    store.database.write(rename)


def move_run(
    store: Store,
    rig: str,
    run: str,
    unit: str | None = None,
    *,
    date: str | datetime.date | None = None,
) -> None:
    """To another unit, to another date, or both."""
    if unit is None and date is None:
        remedies = Remedy("Name a unit", "unit"), Remedy("Or give a date", "date")
        raise FaultgraphError("There is nowhere to move the run to.", *remedies)
    to = (
        None if unit is None else check_name(unit, "A unit"),
        None if date is None else date_of(date),
    )

    def move(tx: Transaction) -> None:
        found = rigs.lock_rig(tx, rig)
        stored = runs.require_run(tx, found, run)
        runs.place_run(tx, stored, *to)
        record_units(tx, found, units_of([stored, runs.require_run(tx, found, run)]))

    store.database.write(move)


def remove_run(store: Store, rig: str, run: str) -> None:
    """With its diagnoses and confirmations. Models that learned from it stay."""

    def remove(tx: Transaction) -> None:
        found = rigs.lock_rig(tx, rig)
        runs.delete_run(tx, stored := runs.require_run(tx, found, run))
        record_units(tx, found, units_of([stored]))

    store.database.write(remove)


def remove_rig(store: Store, rig: str) -> None:
    """With all that it holds, a few runs at a time. If it is cut short, repeat it."""

    def remove_some(tx: Transaction) -> bool:
        found = rigs.lock_rig(tx, rig)
        if stored := runs.list_runs(tx, found):
            for run in in_batches(stored)[0]:
                runs.delete_run(tx, run)
            return True
        for model in model_store.list_models(tx, found.key):
            rigs.delete_relations(tx, model.key)
            model_store.delete_model(tx, model.key)
        record_units(tx, found)
        rigs.delete_rig(tx, found)
        return False

    while store.database.write(remove_some):
        pass
