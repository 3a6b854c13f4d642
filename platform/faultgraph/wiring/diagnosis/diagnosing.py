"""Neo4j to a graph, the graph to a diagnosis, and the diagnosis back to Neo4j."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from faultgraph.wiring.catalogue import MODEL_SCOPE, stored_runs, summaries
from faultgraph.wiring.design.loading import Paths
from faultgraph.wiring.diagnosis.graphs import read_run_graph, run_graph
from faultgraph.wiring.fleet.upkeep import update_fleet
from faultgraph.wiring.intake.adding import add
from faultgraph.wiring.record.assessing import update_airframe
from faultgraph.wiring.run_options import RunOptions
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.claims import claim_each
from faultgraph_cypher.model_store import StoredModel
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import diagnoses, runs
from faultgraph_cypher.wiring.aircraft import lock_aircraft
from faultgraph_cypher.wiring.diagnoses import Standing
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.errors import ConflictError
from faultgraph_schema.wiring.findings import Diagnosis

if TYPE_CHECKING:
    from faultgraph_models.wiring.run_graph import RunGraph
    from faultgraph_models.wiring.tn_gtn import TnGtn


def diagnose(
    store: WiringStore, aircraft: str, paths: Paths = (), options: RunOptions | None = None
) -> pd.DataFrame:
    """Store and diagnose these files or, with none, all the aircraft's runs. Summarise them."""
    asked = add(store, aircraft, paths, options) if paths else stored_runs(store, aircraft)
    diagnose_runs(store, asked)
    return summaries(store, asked)


def diagnose_runs(store: WiringStore, asked: Sequence[Run], *, fleet: bool = True) -> list[Run]:
    """Diagnose those that the current model hasn't, and return the ones that this call did.

    Each run is written back whole as it is done, so an interrupted batch resumes. Without `fleet`,
    the fleet's advice waits for `update_fleet`, or for the next diagnosis.
    """
    work = store.database.read(partial(_read_work, asked=asked))
    done = list(_diagnose(store, work)) if work.runs else []
    for aircraft in {run.aircraft for run in asked if fleet}:
        update_fleet(store, aircraft)
    return done


def diagnose_again(store: WiringStore, airframe: str) -> None:
    """Diagnose its runs whose findings are outdated, since other readings are now deferred."""
    for run in store.database.read(lambda tx: runs.outdated_runs(tx, airframe)):
        diagnose_runs(store, [run])


@dataclass(frozen=True)
class _Work:
    """The runs that await the current model, and what could be read with them."""

    runs: dict[str, Run]
    model: "tuple[StoredModel, TnGtn] | None" = None
    # Of the only run. A batch reads each as its turn comes.
    graph: "RunGraph | None" = None


def _read_work(tx: Transaction, asked: Sequence[Run]) -> _Work:
    waiting = {run.key: run for run in asked}
    if current := model_store.current_model(tx, MODEL_SCOPE):
        waiting = {key: waiting[key] for key in diagnoses.pending(tx, waiting, current.key)}
    if not waiting:
        return _Work(waiting)

    from faultgraph.wiring.learning.current_model import read_current

    model = read_current(tx, current) if current else None
    graph = read_run_graph(tx, *waiting.values()) if len(waiting) == 1 else None
    return _Work(waiting, (current, model) if current and model else None, graph)


def _diagnose(store: WiringStore, work: _Work) -> Iterator[Run]:
    from faultgraph.wiring.learning.current_model import load_current
    from faultgraph_models.wiring import diagnosis

    stored, model = work.model or load_current(store)

    def is_pending(run_key: str) -> bool:
        return bool(store.database.read(lambda tx: diagnoses.pending(tx, [run_key], stored.key)))

    with closing(claim_each(store.database, list(work.runs), is_pending)) as claimed:
        for number, run_key in enumerate(claimed, 1):
            run = work.runs[run_key]
            found = diagnosis.diagnose(model, work.graph or run_graph(store, run))
            if store.database.write(partial(_write_back, run=run, model=stored, diagnosis=found)):
                store.progress(f"Diagnosed run {run}: {number} of {len(work.runs)}")
                yield run


def _write_back(tx: Transaction, run: Run, model: StoredModel, diagnosis: Diagnosis) -> bool:
    """False if another worker has done it meanwhile."""
    lock_aircraft(tx, run.aircraft)
    match diagnoses.standing(tx, run, model.key):
        case Standing.DONE:
            return False
        case Standing.CHANGED:
            raise ConflictError(
                f"{run} or the model was replaced or removed meanwhile. Repeat the command."
            )
        case Standing.OUTDATED:
            diagnoses.delete_diagnoses(tx, run.key, model.key)
    diagnoses.write_diagnosis(tx, run, model.key, diagnosis)
    update_airframe(tx, run.airframe)
    return True
