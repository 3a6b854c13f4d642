"""Diagnose a new run while Neo4j is storing it, since neither needs the other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from faultgraph.wiring.catalogue import current_model
from faultgraph.wiring.intake.filing import Arrival, Decided
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import graphs, runs
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.record.filing import Filing
from faultgraph_schema.wiring.findings import Diagnosis

# Of a large folder, the rest are diagnosed afterwards.
_MOST_WAITING_NODES = 1_000_000


def while_storing(store: WiringStore, arrival: Arrival, write: Callable[[], Decided]) -> Decided:
    key = runs.run_key(arrival.revision.aircraft, arrival.results.serial, arrival.receipt.run)
    waiting = sum(len(diagnosis.nodes) for diagnosis in list(store.diagnosed_early.values()))
    if waiting > _MOST_WAITING_NODES or store.database.read(lambda tx: runs.get_run(tx, key)):
        return write()
    with ThreadPoolExecutor(1) as pool:
        diagnosing = pool.submit(_diagnose, store, arrival)
        decided = write()
    # After an error, the usual way meets the same trouble and reports it.
    if decided.run and decided.filing == Filing.NEW and not diagnosing.exception():
        for model_key, diagnosis in diagnosing.result().items():
            store.diagnosed_early[decided.run, model_key] = diagnosis
    return decided


def take(store: WiringStore, run: Run, model_key: str) -> Diagnosis | None:
    """Only the record knows which readings are deferred, and those must make no findings."""
    diagnosis = store.diagnosed_early.pop((run, model_key), None)
    if diagnosis and store.database.read(lambda tx: graphs.deferred_readings(tx, run)):
        return None
    return diagnosis


def _diagnose(store: WiringStore, arrival: Arrival) -> dict[str, Diagnosis]:
    """By the current model's key, if that model is ready for use."""
    from faultgraph_models.wiring.diagnosis import diagnose
    from faultgraph_models.wiring.tn_gtn import TnGtn, is_outdated

    if (stored := current_model(store)) is None:
        return {}
    results = arrival.results

    def read(tx: Transaction) -> tuple[bytes, graphs.Arrays]:
        return model_store.read_weights(tx, stored.key), graphs.graph_of(
            tx, arrival.revision, results.serial, arrival.hook_up, arrival.judged, results.labels
        )

    weights, graph = store.database.read(read)
    return {} if is_outdated(weights) else {stored.key: diagnose(TnGtn.from_bytes(weights), graph)}
