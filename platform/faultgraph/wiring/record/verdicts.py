"""Airframes, and their verdicts as they are stored. Any one of its runs stands for an airframe."""

from collections.abc import Callable
from typing import TypeVar

import pandas as pd

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.database import Database
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import runs, verdicts
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.runs import Airframe, Run
from faultgraph_schema.errors import NotFoundError
from faultgraph_schema.wiring.record_tables import Verdict

W = TypeVar("W", bound=WiringStore)


def airframes(store: WiringStore, aircraft: str | None = None) -> pd.DataFrame:
    """Every airframe with its verdict, newest first."""
    if aircraft is not None:
        store.find_revision(aircraft)
    return store.database.read(lambda tx: verdicts.list_airframes(tx, aircraft))


def find_airframe(store: WiringStore, aircraft: str, serial: str) -> Airframe:
    """It has a run, or a log that couldn't be read."""
    key = runs.airframe_key(aircraft, serial.strip())
    try:
        return store.database.read(lambda tx: runs.get_airframe(tx, key))
    except NotFoundError:
        raise _no_run(store, aircraft, serial) from None


def latest_run(store: WiringStore, aircraft: str, serial: str) -> Run:
    if its_runs := attempts(store, find_airframe(store, aircraft, serial)):
        return its_runs[-1]
    raise _no_run(store, aircraft, serial)


def attempts(store: WiringStore, run: Run | Airframe) -> list[Run]:
    """All runs of its airframe, in the order in which they happened."""

    def read(tx: Transaction) -> list[Run]:
        named = {one.name: one for one in runs.airframe_runs(tx, run.airframe)}
        return [named[name] for name in verdicts.read_run_names(tx, run.airframe) if name in named]

    return store.database.read(read)


def verdict(store: WiringStore, aircraft: str, serial: str) -> Verdict:
    return verdict_of(store, find_airframe(store, aircraft, serial))


def verdict_of(store: WiringStore, run: Run | Airframe) -> Verdict:
    """The stored one. If a change of requirements hasn't reached it yet, it is assessed now."""
    can_write = isinstance(store.database, Database)
    try:
        return store.database.read(
            lambda tx: verdicts.read_verdict(tx, run.airframe, even_outdated=not can_write)
        )
    except verdicts.OutdatedError:
        from faultgraph.wiring.record.assessing import update_airframe

        def assess_again(tx: Transaction) -> Verdict:
            lock_aircraft(tx, run.aircraft)
            update_airframe(tx, run.airframe)
            return verdicts.read_verdict(tx, run.airframe)

        return store.database.write(assess_again)


def faults(store: WiringStore, run: Run | Airframe) -> pd.DataFrame:
    """All that its airframe has had, the cleared ones too."""
    return store.database.read(lambda tx: verdicts.read_faults(tx, run.airframe))


def _no_run(store: WiringStore, aircraft: str, serial: str) -> NotFoundError:
    store.find_revision(aircraft)
    return NotFoundError(
        f"{aircraft} has no run of serial '{serial}'. `faultgraph wiring verdict` lists them."
    )


def preview(store: W, run: Run | Airframe, change: Callable[[W], object]) -> Verdict | None:
    """The verdict that a change would lead to, which is made and rolled back. None for no run.

    As in `preview(run, lambda wiring: wiring.remove_run(run))`.
    """

    def rehearse(tx: Transaction) -> Verdict | None:
        rehearsal = store.inside(tx)
        change(rehearsal)
        try:
            return verdict_of(rehearsal, run)
        except NotFoundError:
            return None

    return store.database.read_with_locks(rehearse)
