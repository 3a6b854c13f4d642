"""Renaming, moving and removing runs, and removing rigs."""

import datetime
from collections.abc import Callable

from faultgraph.rudder.catalogue import in_batches
from faultgraph.rudder.events import keep_failures
from faultgraph.rudder.units import record_units, units_of
from faultgraph.store import Store
from faultgraph_cypher import model_store
from faultgraph_cypher.rudder import rigs, runs
from faultgraph_cypher.rudder.runs import RigRun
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

    _change_run(store, rig, run, lambda tx, stored: runs.place_run(tx, stored, *to))


def remove_run(store: Store, rig: str, run: str) -> None:
    """With its diagnoses and confirmations. Models that learned from it stay."""

    _change_run(store, rig, run, runs.delete_run)


def _change_run(
    store: Store, rig: str, run: str, change: Callable[[Transaction, RigRun], None]
) -> None:
    def work(tx: Transaction) -> list[str]:
        found = rigs.lock_rig(tx, rig)
        stored, before = runs.require_run(tx, found, run), runs.list_runs(tx, found)
        change(tx, stored)
        said = keep_failures(tx, found, before)
        # A run with the same readings may be a copy now, or no longer.
        twins = [other for other in before if other.fingerprint == stored.fingerprint]
        record_units(tx, found, units_of([*twins, *runs.find_runs(tx, found, [run]).values()]))
        return said

    for sentence in store.database.write(work):
        store.progress(sentence)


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
