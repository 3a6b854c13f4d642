"""Diagnose a run while Neo4j is storing it, since neither needs the other."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from faultgraph.wiring.catalogue import current_model
from faultgraph.wiring.store import WiringStore
from faultgraph_cypher import model_store
from faultgraph_cypher.wiring import runs
from faultgraph_cypher.wiring.arrivals import Arrival
from faultgraph_cypher.wiring.graph_arrays import run_arrays
from faultgraph_cypher.wiring.graphs import aircraft_graph
from faultgraph_cypher.wiring.runs import Run
from faultgraph_schema.wiring.findings import Diagnosis

# The stored run, and what became of the arrival.
Stored = tuple[Run, str]


def beside(store: WiringStore, arrival: Arrival, write: Callable[[], Stored]) -> Stored:
    """Write the run, and keep its diagnosis for `take`. Only one run has a head start at a time."""
    key = runs.run_key(arrival.revision.aircraft, arrival.results.serial, arrival.name)
    namesake = store.database.read(lambda tx: runs.get_run(tx, key))
    if namesake or store.ahead:
        return write()
    with ThreadPoolExecutor(1) as pool:
        diagnosing = pool.submit(_diagnose, store, arrival)
        run, outcome = write()
    # After an error, the usual way meets the same trouble and reports it.
    if not diagnosing.exception():
        store.ahead.update({(run, model): one for model, one in diagnosing.result().items()})
    return run, outcome


def take(store: WiringStore, run: Run, model_key: str) -> Diagnosis | None:
    return store.ahead.pop((run, model_key), None)


def _diagnose(store: WiringStore, arrival: Arrival) -> dict[str, Diagnosis]:
    """By the current model's key, if that model is ready for use."""
    from faultgraph_models.wiring.diagnosis import diagnose
    from faultgraph_models.wiring.tn_gtn import TnGtn, is_outdated

    stored = current_model(store)
    weights = stored and store.database.read(lambda tx: model_store.read_weights(tx, stored.key))
    if not stored or not weights or is_outdated(weights):
        return {}
    aircraft = store.cached(aircraft_graph, arrival.revision)
    graph = run_arrays(aircraft, arrival.judged, arrival.results.labels)
    return {stored.key: diagnose(TnGtn.from_bytes(weights), graph)}
