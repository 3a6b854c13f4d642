"""Neo4j to a graph, the graph to a diagnosis, and the diagnosis back to Neo4j."""

from collections.abc import Sequence
from contextlib import closing
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.wiring.catalogue import current_model, stored_runs, summaries
from faultgraph.wiring.design.loading import Paths
from faultgraph.wiring.diagnosis.graphs import run_graph
from faultgraph.wiring.fleet.following import follow
from faultgraph.wiring.intake.adding import add
from faultgraph.wiring.intake.options import RunOptions
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher.claims import claim_each
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.records import update_records
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError

if TYPE_CHECKING:
    from faultgraph_models.wiring.tn_gtn import TnGtn


def diagnose(
    store: WiringStore, aircraft: str, paths: Paths = (), options: RunOptions | None = None
) -> pd.DataFrame:
    """Store and diagnose these files or, with none, all the aircraft's runs. Summarise them."""
    asked = add(store, aircraft, paths, options) if paths else stored_runs(store, aircraft)
    diagnose_runs(store, asked)
    return summaries(store, asked)


def diagnose_runs(store: WiringStore, asked: Sequence[Run]) -> list[Run]:
    """Diagnose those that the current model hasn't, and return the ones that this call did.

    Each run is written back whole as it is done, so an interrupted batch resumes.
    """
    pending = {run.key: run for run in asked}
    if current := current_model(store):
        pending = {key: pending[key] for key in _pending(store, list(pending), current.key)}
    if not pending:
        return []

    from faultgraph.wiring.learning.current_model import load_current

    stored, model = load_current(store)
    done = []
    claims = claim_each(
        store.database, list(pending), lambda k: bool(_pending(store, [k], stored.key))
    )
    with closing(claims):
        for run_key in claims:
            _diagnose_run(store, pending[run_key], model, stored.key)
            done.append(pending[run_key])
            store.progress(f"Diagnosed run {done[-1]}: {len(done)} of {len(pending)}")
    follow(store, done)
    return done


def diagnose_again(store: WiringStore, airframe: str) -> None:
    """Its runs whose findings are outdated, since other readings are now deferred."""
    diagnose_runs(store, store.database.read(lambda tx: runs.outdated_runs(tx, airframe)))


def _pending(store: WiringStore, run_keys: list[str], model_key: str) -> list[str]:
    return store.database.read(lambda tx: diagnoses.pending(tx, run_keys, model_key))


def _diagnose_run(store: WiringStore, run: Run, model: "TnGtn", model_key: str) -> None:
    from faultgraph_models.wiring.diagnosis import diagnose

    revision = store.find_revision(run.aircraft, run.revision)
    diagnosis = diagnose(model, run_graph(store, run))

    def write_back(tx: Transaction) -> None:
        lock_aircraft(tx, run.aircraft)
        if not diagnoses.pending(tx, [run.key], model_key):
            return
        if diagnoses.is_diagnosed(tx, run.key, model_key):
            diagnoses.delete_diagnoses(tx, run.key, model_key)
        unchanged = runs.get_run(tx, run.key) == run
        if not (
            unchanged and diagnoses.write_diagnosis(tx, revision, run.key, model_key, diagnosis)
        ):
            raise ConflictError(
                f"{run} or the model was replaced or removed meanwhile. Repeat the command."
            )
        update_records(tx, [run.key])

    store.database.write(write_back)
