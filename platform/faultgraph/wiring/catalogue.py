"""What the workspace holds of aircraft, runs and models. The other workflows build on this."""

import pandas as pd

from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.wiring import aircraft as aircraft_store
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.tables import Topology

MODEL_SCOPE = "wiring"
DEMO_AIRCRAFT, DEMO_LINE = "demo-aircraft", "demo-line"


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
    return store.database.read(lambda tx: runs.read_summaries(tx, [run.key for run in of]))


def current_model(store: WiringStore) -> model_store.StoredModel | None:
    """None until something has been diagnosed or trained, when the starter model is stored."""
    return store.database.read(lambda tx: model_store.current_model(tx, MODEL_SCOPE))
