"""From Neo4j, through Cypher, to the arrays of a run's graph."""

from itertools import chain

import numpy as np
import pandas as pd

from faultgraph_cypher.database import Transaction
from faultgraph_cypher.statements import cookbook_statement, statements_beside
from faultgraph_cypher.wiring.aircraft import Revision, read_topology
from faultgraph_cypher.wiring.graph_arrays import Arrays, aircraft_arrays, run_arrays
from faultgraph_cypher.wiring.runs import Run, read_labels

_CYPHER = statements_beside(__file__)

_OF_A_SORT = ("kind", "result", "qualifier", "retest", "found", "min_ohms", "max_ohms")


def aircraft_graph(tx: Transaction, revision: Revision) -> Arrays:
    """What all runs of the revision share."""
    links = (tx.value(_CYPHER[name], revision=revision.key) for name in ("adjacent", "alike"))
    return aircraft_arrays(read_topology(tx, revision), *map(pd.DataFrame, links))


def run_graph(tx: Transaction, run: Run, aircraft: Arrays) -> Arrays:
    sorts = tx.run(_CYPHER["readings"], key=run.key)
    counts = [len(sort["node"]) for sort in sorts]
    readings = pd.DataFrame(
        {
            name: np.array([s[name] for s in sorts], dtype=object).repeat(counts)
            for name in _OF_A_SORT
        }
        | {name: list(chain(*(s[name] for s in sorts))) for name in ("node", "other", "ohms")},
        dtype=object,
    )
    return run_arrays(aircraft, readings, read_labels(tx, run))


def meta_path_edges(tx: Transaction, revision: Revision, name: str) -> np.ndarray:
    """A named meta-path's pairs over the whole aircraft, as [2, pairs]."""
    statement = f"CALL () {{\n{cookbook_statement(name)}\n}}\n{_CYPHER['pairs']}"
    where = {"aircraft": revision.aircraft, "revision": revision.number, "node": None}
    return np.array(tx.value(statement, **where), dtype=np.int64)
