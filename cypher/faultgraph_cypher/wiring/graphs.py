"""What the models are given of a run, and the pairs of the named meta-paths."""

import numpy as np
import pandas as pd

from faultgraph_cypher.statements import cookbook_statement, statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_cypher.wiring.aircraft import Revision, read_topology
from faultgraph_cypher.wiring.events import as_readings
from faultgraph_cypher.wiring.readings import read_judged
from faultgraph_cypher.wiring.runs import Run
from faultgraph_rules.wiring.design.builds import as_tested, on_its_pins
from faultgraph_rules.wiring.design.limits import with_limits
from faultgraph_rules.wiring.rows import reading_of
from faultgraph_schema.wiring.tables import UNDECIDED, Topology

_CYPHER = statements_beside(__file__)


def read_look_alikes(tx: Transaction, revision_key: str) -> pd.DataFrame:
    """The revision's `look_alike_plugs`, as they were stored."""
    return pd.DataFrame(tx.value(_CYPHER["alike"], revision=revision_key))


def read_as_tested(tx: Transaction, run: Run) -> tuple[Topology, pd.DataFrame]:
    """The run's topology and readings. One that lacks a deferred wire is undecided."""
    topology = as_tested(read_topology(tx, run.revision_key), run.serial, run.hook_up)
    judged = with_limits(on_its_pins(read_judged(tx, run.key, run.readings), topology), topology)
    if deferred := set(as_readings(tx.value(_CYPHER["deferred"], key=run.key) or "[]")):
        readings = map(reading_of, judged["node"], judged["other"], judged["kind"])
        judged.loc[[reading in deferred for reading in readings], "result"] = UNDECIDED
    return topology, judged


def meta_path_edges(tx: Transaction, revision: Revision, name: str) -> np.ndarray:
    """A named meta-path's pairs over the whole aircraft, as [2, pairs]."""
    statement = f"CALL () {{\n{cookbook_statement(name)}\n}}\n{_CYPHER['pairs']}"
    where = {"aircraft": revision.aircraft, "revision": revision.number, "node": None}
    return np.array(tx.value(statement, **where), dtype=np.int64)
