"""A run's judged readings. In the graph, a from-to reading stands at both its ends."""

import threading
from contextlib import suppress

import numpy as np
import pandas as pd
from cachetools import LRUCache

from faultgraph_cypher.statements import statements_beside
from faultgraph_cypher.transaction import Transaction
from faultgraph_schema.tables import table
from faultgraph_schema.wiring.tables import JUDGED

_CYPHER = statements_beside(__file__)

_OF_A_ROW = ["node", "other", "ohms", "min_ohms", "max_ohms", "value", "expected"]

# A run's `readings` property is new each time that they are written, so an entry can't go stale.
_recent: LRUCache[str, pd.DataFrame] = LRUCache(500_000, getsizeof=lambda rows: len(rows) + 1_000)
_in_use = threading.Lock()


def write_readings(
    tx: Transaction, run_key: str, revision_key: str, version: str, judged: pd.DataFrame
) -> None:
    judged = table(JUDGED, judged)
    paired = judged["other"].notna()
    mirrored = judged[paired].rename(columns={"node": "other", "other": "node"}).assign(end="to")
    both = pd.concat([judged.assign(end=paired.map({True: "from"})), mirrored])
    tx.run(_CYPHER["delete"], run=run_key)
    tx.write_rows(_CYPHER["create"], both, run=run_key, revision=revision_key)
    _keep(version, judged)


def read_judged(tx: Transaction, run_key: str, version: str | None) -> pd.DataFrame:
    """Each reading once."""
    with _in_use:
        if version and version in _recent:
            return _recent[version]
    sorts = tx.run(_CYPHER["each_once"], run=run_key)
    rows = [sort.pop("rows") for sort in sorts]
    shared = pd.DataFrame(sorts).iloc[np.arange(len(sorts)).repeat(list(map(len, rows)))]
    own = pd.DataFrame([row for some in rows for row in some], columns=_OF_A_ROW)
    judged = table(JUDGED, own.join(shared.reset_index(drop=True)))
    if version and len(judged):
        _keep(version, judged)
    return judged


def read_at_nodes(tx: Transaction, run_key: str, nodes: list[str] | None = None) -> pd.DataFrame:
    return table(JUDGED, tx.table(_CYPHER["at_nodes"], JUDGED, run=run_key, nodes=nodes))


def _keep(version: str, judged: pd.DataFrame) -> None:
    with _in_use, suppress(ValueError):  # too large to keep
        _recent[version] = judged
