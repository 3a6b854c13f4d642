"""Our traffic with Neo4j, against the barest way to do the same."""

import time
from collections.abc import Callable
from statistics import median

import numpy as np
import pandas as pd

from benchmarks.scratch import scratch_workspace
from faultgraph import Workspace
from faultgraph.wiring.current_model import load_current
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring import aircraft, arrivals, diagnoses, graphs, runs, tensors
from faultgraph_ingestion.wiring.simulator.aircraft import PAPER_NODES, Layout, simulate_aircraft
from faultgraph_ingestion.wiring.simulator.conditions import Conditions
from faultgraph_ingestion.wiring.simulator.run import simulate_run
from faultgraph_models.wiring.diagnosis import diagnose
from faultgraph_rules.wiring.outcomes import judge
from faultgraph_schema.wiring.tables import Results

Work = Callable[[Transaction, int], object]

BARE_NODES = "UNWIND $rows AS row CREATE (n:Faultgraph:Bare) SET n = row"
BARE_FROM_ONE = """MATCH (a:Faultgraph {key: $start}) UNWIND $rows AS row
MATCH (b:Faultgraph {key: row[0]}) CREATE (a)-[r:BARE]->(b) SET r = row[1]"""
BARE_BETWEEN = """UNWIND $rows AS row MATCH (a:Faultgraph {key: row[0]})
MATCH (b:Faultgraph {key: row[1]}) CREATE (a)-[r:BARE]->(b) SET r = row[2]"""
BY_RECORD = [
    """MATCH (:Faultgraph {key: $revision})-[:HAS_NODE|HAS_PLUG|HAS_EQUIPMENT]->(n)
    RETURN n.index, n.name, n.pin, n.type""",
    """MATCH (:Faultgraph {key: $revision})-[:HAS_NODE|HAS_PLUG|HAS_EQUIPMENT]->(a)
    MATCH (a)-[r:ON_PLUG|TESTED_BY|HOOKED_TO|PART_OF|WIRED_TO|ADJACENT_TO|LOOKS_LIKE]->(b)
    RETURN type(r), a.index, b.index""",
    """MATCH (:Faultgraph {key: $run})-[r:MEASURED]->(n)
    RETURN n.index, r.kind, r.result, r.ohms, r.max_ohms, r.min_ohms, r.qualifier, r.retest""",
]


def race(workspace: Workspace, ours: Work, bare: Work, rounds: int) -> dict[str, float]:
    """Medians of alternating turns. The first turn of each warms up."""
    times: dict[str, list[float]] = {"ours": [], "bare": []}
    for turn in range(1, rounds + 2):
        for name, work in (("ours", ours), ("bare", bare)):
            start = time.perf_counter()
            workspace.database.write(lambda tx, work=work, turn=turn: work(tx, turn))
            times[name].append(time.perf_counter() - start)
    medians = {name: median(taken[1:]) for name, taken in times.items()}
    return medians | {"ours / bare": medians["ours"] / medians["bare"]}


def bare_copy(workspace: Workspace, start: str, kinds: str) -> Work:
    """Create what hangs on a stored node again, from parameters that are ready beforehand."""

    def rows(statement: str) -> list[list[object]]:
        text = f"MATCH (start:Faultgraph {{key: $start}}) {statement}"
        return workspace.database.read(lambda tx: tx.value(text, start=start))

    nodes = rows("MATCH (start)-[:FOUND*0..1]->(n) RETURN collect(properties(n))")
    direct = rows(f"MATCH (start)-[r:{kinds}]->(b) RETURN collect([b.key, properties(r)])")
    further = rows(
        "MATCH (start)-[:FOUND]->(a)-[r]->(b) RETURN collect([a.key, b.key, properties(r)])"
    )
    scores = rows(
        "MATCH (start)-[:DIAGNOSED]->(a)-[r:ASSOCIATED_WITH {diagnosis: $start}]->(b) "
        "RETURN collect([a.key, b.key, properties(r)])"
    )

    def create(tx: Transaction, turn: int) -> None:
        tx.run(BARE_NODES, rows=[node | {"key": f"{node['key']}#{turn}"} for node in nodes])
        tx.run(BARE_FROM_ONE, start=f"{start}#{turn}", rows=direct)
        tx.run(BARE_BETWEEN, rows=further + scores)

    return create


def measure(workspace: Workspace, nodes: int, rounds: int) -> dict[str, dict[str, float]]:
    rng, database, wiring = np.random.default_rng(0), workspace.database, workspace.wiring
    topology = simulate_aircraft(Layout(nodes), rng)
    results = Results(simulate_run(topology, Conditions(), rng).results().readings)
    judged, name = judge(results.readings, topology), str(nodes)
    revision, _ = database.write(lambda tx: aircraft.store_topology(tx, name, topology))

    def store(tx: Transaction, turn: int) -> runs.Run:
        return arrivals.store_run(tx, arrivals.Arrival(revision, str(turn), results, judged))[0]

    run = database.write(lambda tx: store(tx, 0))
    wiring.diagnose_runs([run])
    model, network = load_current(wiring)
    diagnosis = diagnose(network, wiring.hetero_data(run))

    def write_back(tx: Transaction, turn: int) -> None:
        diagnoses.write_diagnosis(
            tx, revision, runs.run_key(name, None, str(turn)), model.key, diagnosis
        )

    def to_tensors(tx: Transaction, turn: int) -> None:
        aircraft._last_read.clear()
        tensors.hetero_data(graphs.run_graph(tx, run, graphs.aircraft_graph(tx, revision)))

    def by_record(tx: Transaction, turn: int) -> None:
        for statement in BY_RECORD:
            pd.DataFrame(map(tuple, tx.stream(statement, revision=revision.key, run=run.key)))

    written = diagnoses.diagnosis_key(run.key, model.key)
    return {
        "to HeteroData": race(workspace, to_tensors, by_record, rounds),
        "store a run": race(workspace, store, bare_copy(workspace, run.key, "MEASURED"), rounds),
        "write back": race(
            workspace, write_back, bare_copy(workspace, written, "DIAGNOSED|FOUND"), rounds
        ),
    }


def main(data: object = None) -> None:
    with scratch_workspace() as workspace:
        for nodes, rounds in ((PAPER_NODES, 5), (10 * PAPER_NODES, 2)):
            table = pd.DataFrame(measure(workspace, nodes, rounds)).T
            print(f"\n{nodes:,} nodes, seconds\n{table.round(3).to_string()}", flush=True)


if __name__ == "__main__":
    main()
