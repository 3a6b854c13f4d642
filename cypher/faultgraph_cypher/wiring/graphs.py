"""From Neo4j, through Cypher, to the arrays of a run's graph."""

import threading

import numpy as np
import pandas as pd
from cachetools import LRUCache, cached

from faultgraph_cypher.statements import cookbook_statement, statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import Revision, find_revision, read_topology
from faultgraph_cypher.wiring.events import as_readings
from faultgraph_cypher.wiring.graph_arrays import Arrays, aircraft_arrays, run_arrays
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.requirements import as_tested
from faultgraph_cypher.wiring.runs import Run, read_labels
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.record.events import reading_of
from faultgraph_schema.wiring.tables import UNDECIDED, Topology

_CYPHER = statements_beside(__file__)

# All runs of one design, in one hook-up, share these.
_aircraft: LRUCache[Topology, Arrays] = LRUCache(4)


@cached(_aircraft, key=lambda tx, revision, topology: topology, lock=threading.Lock())
def aircraft_graph(tx: Transaction, revision: Revision, topology: Topology) -> Arrays:
    links = (tx.value(_CYPHER[name], revision=revision.key) for name in ("adjacent", "alike"))
    return aircraft_arrays(topology, *map(pd.DataFrame, links))


def run_graph(tx: Transaction, run: Run) -> Arrays:
    """A reading that lacks a deferred wire decides nothing, so it makes no finding."""
    revision = find_revision(tx, run.aircraft, run.revision)
    topology = as_tested(read_topology(tx, revision), run.serial, run.hook_up)
    judged = with_limits(read_judged(tx, run.key, run.readings), topology)
    if deferred := set(as_readings(tx.value(_CYPHER["deferred"], key=run.key) or "[]")):
        readings = map(reading_of, judged["node"], judged["other"], judged["kind"])
        judged.loc[[reading in deferred for reading in readings], "result"] = UNDECIDED
    return run_arrays(aircraft_graph(tx, revision, topology), judged, read_labels(tx, run))


def meta_path_edges(tx: Transaction, revision: Revision, name: str) -> np.ndarray:
    """A named meta-path's pairs over the whole aircraft, as [2, pairs]."""
    statement = f"CALL () {{\n{cookbook_statement(name)}\n}}\n{_CYPHER['pairs']}"
    where = {"aircraft": revision.aircraft, "revision": revision.number, "node": None}
    return np.array(tx.value(statement, **where), dtype=np.int64)
