"""What the workspace holds of aircraft, runs and models. The other workflows build on this."""

import pandas as pd

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.database import Transaction
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.wiring.tables import Topology

MODEL_SCOPE = "wiring"

_COUNTS = [
    "passed",
    "inconclusive",
    "pseudo_nodes",
    "real_nodes",
    "pseudo_findings",
    "real_findings",
]


def list_aircraft(store: WiringStore) -> pd.DataFrame:
    """Each aircraft, with the size of its latest revision."""
    return store.database.read(aircraft_store.list_aircraft)


def find_topology(store: WiringStore, aircraft: str, revision: int | None = None) -> Topology:
    """The tables of that revision, or of the latest."""
    return store.topology_of(store.find_revision(aircraft, revision))


def find_run(store: WiringStore, aircraft: str, name: str, serial: str | None = None) -> Run:
    return store.database.read(lambda tx: runs.find_run(tx, aircraft, name, serial))


def stored_runs(store: WiringStore, aircraft: str | None = None) -> list[Run]:
    """An aircraft's runs, or all, oldest first."""
    if aircraft is not None:
        store.find_revision(aircraft)
    return store.database.read(lambda tx: runs.list_runs(tx, aircraft))


def list_runs(store: WiringStore, aircraft: str | None = None) -> pd.DataFrame:
    """A row for each run, with the counts of its diagnosis if it has one."""
    return summaries(store, stored_runs(store, aircraft))


def summaries(store: WiringStore, of: list[Run]) -> pd.DataFrame:
    rows = store.database.read(lambda tx: diagnoses.read_summaries(tx, [r.key for r in of]))
    return rows.astype(dict.fromkeys(_COUNTS, "Int64")).assign(
        tests=[", ".join(tests) for tests in rows["tests"]]
    )


def remove_run(store: WiringStore, run: Run) -> None:
    """Remove a run with its diagnoses and confirmed causes."""

    def remove(tx: Transaction) -> None:
        aircraft_store.lock_aircraft(tx, run.aircraft)
        if later := runs.retests(tx, run):
            raise ConflictError(f"Remove the retests of {run} first: {later[0]}.")
        runs.delete_run(tx, run)

    store.database.write(remove)


def remove_aircraft(store: WiringStore, aircraft: str) -> None:
    """Remove an aircraft and all its runs. Each run goes whole, one after another."""
    retests_first = sorted(stored_runs(store, aircraft), key=lambda run: run.retest_of is None)
    for done, run in enumerate(retests_first, 1):
        remove_run(store, run)
        store.progress("Removing runs", done / len(retests_first))

    def remove(tx: Transaction) -> None:
        aircraft_store.lock_aircraft(tx, aircraft)
        for added_meanwhile in runs.list_runs(tx, aircraft):
            runs.delete_run(tx, added_meanwhile)
        aircraft_store.delete_aircraft(tx, aircraft)

    store.database.write(remove)


def current_model(store: WiringStore) -> model_store.StoredModel | None:
    """None until something has been diagnosed or trained, when the starter model is stored."""
    return store.database.read(lambda tx: model_store.current_model(tx, MODEL_SCOPE))
